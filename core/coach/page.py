"""An assessment as one HTML page, which needs no other file and runs no script."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

import numpy as np

from ..arrays import Array
from ..plot.charts import Panel, Series, line_chart
from ..plot.scales import to_srgb
from ..plot.style import BLUE, INK, MUTED, PAPER, RULE
from ..plot.svg import to_svg
from . import joints, rules
from .assessing import Scorecard, ScoredRepetition
from .pattern import RATE
from .stamina import in_words

NOTICE = "Winded is not a medical device. It compares movements, and gives no diagnosis or advice."
_PLOTS = 3  # angles that are charted for each repetition, to keep the page short
_PAPER, _INK, _MUTED, _RULE = (f"#{bytes(c[:3]).hex()}" for c in (PAPER, INK, MUTED, RULE))
_STYLE = f"""
body {{ font: 15px/1.5 Inter, 'Segoe UI', Helvetica, Arial, sans-serif; color: {_INK};
  background: {_PAPER}; max-width: 960px; margin: 2em auto; padding: 0 1em }}
h1 {{ margin-bottom: 0; overflow-wrap: anywhere }}
h2 {{ margin-top: 1.6em }}
p.note {{ color: {_MUTED} }}
p.summary {{ font-size: 20px }}
table {{ border-collapse: collapse }}
th, td {{ text-align: left; padding: .25em 1.6em .25em 0; border-bottom: 1px solid {_RULE} }}
.dot {{ display: inline-block; width: .8em; height: .8em; border-radius: 50%; margin-right: .4em }}
svg {{ max-width: 100%; height: auto }}
section {{ border-top: 2px solid {_RULE}; margin-top: 2em }}
"""


def to_html(assessment: Scorecard) -> str:
    name = escape(assessment.script.name)
    tempo = f" · {assessment.tempo:.2f}× the coach's tempo" if assessment.repetitions else ""
    count = f"{assessment.count} repetition{'s' * (assessment.count != 1)}"
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{name}</title><style>{_STYLE}</style></head><body>",
        f'<h1>{name}</h1><p class="note">Difficulty: {assessment.difficulty}. {NOTICE}</p>',
        f'<p class="summary"><b>Score {assessment.score:.0%}</b> · {count}{tempo}</p>',
        *(f"<p>{escape(warning)}</p>" for warning in assessment.warnings),
        "<h2>Hints</h2>",
        _hints(assessment.hints),
        _overview(assessment.repetitions),
        _joints(assessment),
        *(_section(assessment, n, each) for n, each in enumerate(assessment.repetitions, 1)),
        "</body></html>\n",
    ]
    return "\n".join(parts)


def _overview(repetitions: list[ScoredRepetition]) -> str:
    rows = [
        (
            f'<a href="#repetition-{number}">{number}</a>',
            f"{each.start:.1f} to {each.end:.1f} s",
            f"{each.score:.0%}",
            f"{each.tempo:.2f}×",
            ", ".join(["partial"] * (not each.is_whole) + ["other side"] * each.is_mirrored),
        )
        for number, each in enumerate(repetitions, 1)
    ]
    return "<h2>Repetitions</h2>" + _table(("", "Time", "Score", "Tempo", ""), rows) if rows else ""


def _joints(assessment: Scorecard) -> str:
    endurance = {joint: in_words(count) for joint, count in assessment.endurance.items()}
    rows = [
        (joints.label(joint).capitalize(), _graded(grade), endurance.get(joint, ""))
        for joint, grade in assessment.joints.items()
    ]
    body = assessment.physique
    return (
        "<h2>Joints</h2>"
        + _table(("", "Match at its worst", "Repetitions it could sustain"), rows)
        + f'<p class="note">Endurance is the fatigue model\'s estimate for a healthy {body.sex} of'
        f" {body.height:.2f} m and {body.mass:.0f} kg, with no rest and no weights."
        " No limit means over an hour.</p>"
    )


def _section(assessment: Scorecard, number: int, repetition: ScoredRepetition) -> str:
    postures = zip(assessment.script.postures, repetition.postures, strict=True)
    rows = [(escape(p.name), _graded(grade)) for p, grade in postures if grade is not None]
    comparison = repetition.comparison
    times = repetition.start + np.arange(len(comparison.angles)) / RATE
    panels = [_panel(repetition, column) for column in _telling_angles(assessment, repetition)]
    chart = line_chart("Performer and coach, aligned in time", times, "Seconds", panels)
    return (
        f'<section id="repetition-{number}"><h2>Repetition {number}: {repetition.score:.0%}</h2>'
        f"{_hints(repetition.hints)}{_table(('Key posture', 'Match'), rows)}{to_svg(chart)}"
        "</section>"
    )


def _telling_angles(assessment: Scorecard, repetition: ScoredRepetition) -> list[int]:
    """Choose the angles to chart: of the worst joints, then of those that move most."""
    comparison = repetition.comparison
    script = assessment.script.mirrored() if repetition.is_mirrored else assessment.script
    seen = joints.visibility(comparison.wanted).min(axis=0)
    moved = np.ptp(comparison.wanted, axis=0) * seen
    strayed = np.ptp(comparison.corrections, axis=0) + np.abs(comparison.corrections).mean(axis=0)

    def largest(sizes: Array, joint: str) -> int:
        return int(max(joints.COLUMNS[joint], key=sizes.__getitem__))

    grades = repetition.joints
    wrong = sorted((j for j in grades if grades[j] < rules.GREEN), key=grades.__getitem__)
    working = [largest(moved, joint) for joint in script.important or joints.JOINTS]
    working.sort(key=lambda column: -moved[column])
    columns = [largest(strayed, joint) for joint in wrong[: _PLOTS - 1]] + working
    return list(dict.fromkeys(columns))[:_PLOTS]


def _panel(repetition: ScoredRepetition, column: int) -> Panel:
    angle, comparison = joints.ANGLES[column], repetition.comparison
    coach = np.degrees(comparison.wanted[:, column])
    performer = np.degrees(comparison.angles[:, column])
    tolerance = np.degrees(comparison.tolerances[:, joints.JOINTS.index(angle.joint)])
    series = [
        Series("Performer", performer, BLUE),
        Series("Coach", coach, INK),
        Series("Upper tolerance", coach + tolerance, MUTED.faded(0.5), is_dashed=True),
        Series("Lower tolerance", coach - tolerance, MUTED.faded(0.5), is_dashed=True),
    ]
    return Panel(f"{joints.label(angle.joint).capitalize()}: {angle.name}, °", series)


def _hints(hints: list[str]) -> str:
    items = "".join(f"<li>{escape(hint[0].upper() + hint[1:])}.</li>" for hint in hints)
    return f"<ol>{items}</ol>" if hints else "<p>Nothing to correct.</p>"


def _graded(grade: float) -> str:
    shade = np.round(255 * to_srgb(rules.COLOURS(np.array([grade])))[0, :3]).astype(np.uint8)
    return f'<span class="dot" style="background: #{shade.tobytes().hex()}"></span>{grade:.0%}'


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Write a table of cells that are HTML already."""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>\n" for row in rows)
    return f"<table><tr>{head}</tr>\n{body}</table>"
