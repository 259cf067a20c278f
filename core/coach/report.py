"""An assessment as JSON and as text, and saving it."""

from __future__ import annotations

from math import isinf
from pathlib import Path
from typing import Any

from .. import files
from ..errors import WindedError
from ..formats.documents import write_json
from .assessing import Scorecard, ScoredRepetition
from .page import NOTICE, to_html
from .stamina import in_words

_SUFFIXES = (".html", ".htm", ".json")
_VERSION = 1


def checked(path: files.StrPath) -> Path:
    """Return a report's path, or raise an error if its suffix is of no format for one."""
    file = files.expanded(path)
    if file.suffix.lower() not in _SUFFIXES:
        raise WindedError(f"A report cannot be written as '{file.name}'; end it in .html or .json.")
    return file


def save(assessment: Scorecard, path: files.StrPath) -> None:
    file = checked(path)
    if file.suffix.lower() == ".json":
        write_json(file, to_json(assessment))
        return
    with files.replacing(file) as scratch:
        scratch.write_text(to_html(assessment), "utf-8", "replace")


def to_json(assessment: Scorecard) -> dict[str, Any]:
    return {
        "format": "winded-assessment",
        "version": _VERSION,
        "notice": NOTICE,
        "exercise": assessment.script.name,
        "difficulty": assessment.difficulty,
        "score": assessment.score,
        "count": assessment.count,
        "tempo": round(assessment.tempo, 3),
        "is_mirrored": assessment.is_mirrored,
        "hints": assessment.hints,
        "warnings": assessment.warnings,
        "joints": _rounded(assessment.joints),
        "endurance": {j: None if isinf(n) else int(n) for j, n in assessment.endurance.items()},
        "repetitions": [_repetition(assessment, each) for each in assessment.repetitions],
    }


def to_text(assessment: Scorecard) -> str:
    lines = [f"score: {assessment.score:.3f}", f"repetitions: {assessment.count}"]
    for number, each in enumerate(assessment.repetitions, 1):
        lines.append(
            f"  {number}: {each.start:.1f} to {each.end:.1f} s, score {each.score:.3f},"
            f" tempo {each.tempo:.2f}" + ", partial" * (not each.is_whole)
        )
    lines += [f"hint: {hint}" for hint in assessment.hints]
    if endurance := assessment.endurance:
        joint = min(endurance, key=endurance.__getitem__)
        first = "" if isinf(endurance[joint]) else f" repetitions, then {joint} is exhausted"
        lines.append(f"endurance: {in_words(endurance[joint])}{first}")
    return "\n".join(lines)


def _repetition(assessment: Scorecard, repetition: ScoredRepetition) -> dict[str, Any]:
    postures = zip(assessment.script.postures, repetition.postures, strict=True)
    return {
        "start": round(repetition.start, 3),
        "end": round(repetition.end, 3),
        "score": repetition.score,
        "tempo": round(repetition.tempo, 3),
        "is_whole": repetition.is_whole,
        "is_mirrored": repetition.is_mirrored,
        "hints": repetition.hints,
        "joints": _rounded(repetition.joints),
        "postures": [
            {"name": posture.name, "score": None if grade is None else round(grade, 3)}
            for posture, grade in postures
        ],
    }


def _rounded(grades: dict[str, float]) -> dict[str, float]:
    return {joint: round(grade, 3) for joint, grade in grades.items()}
