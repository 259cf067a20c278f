"""The coach: how near its avatar stays to a demonstration, and how well and fast it scores."""

from __future__ import annotations

import time
from collections.abc import Callable, Container, Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from winded.core import rotation
from winded.core.arrays import Array, Z, angle_between
from winded.core.coach import joints
from winded.core.coach.assessing import assess
from winded.core.coach.avatar import perform
from winded.core.coach.live import LiveAssessor
from winded.core.coach.suggesting import suggest
from winded.core.demo.graph import demo_graph
from winded.core.motion.retargeting import retarget
from winded.core.skeleton.figure import Figure
from winded.core.skeleton.take import Take

from .datasets import UIPRMD_EXERCISES, RecordedRepetition, irds, uiprmd
from .tables import BenchRun, BenchTable, Measure, Rows, Value, by_case, listing
from .timing import medians

Judge = Callable[[Take], Callable[[Take], float]]
"""A function from a demonstration to a function that scores performances."""
Scored = list[tuple[RecordedRepetition, RecordedRepetition, float]]
"""Rows of a coach, a performance and its score."""

_UNSEEN = (5, 6, 7)  # the score's constants were chosen on UI-PRMD's other subjects
# For each joint, the ends of the segment that it turns.
_SEGMENTS = {"shoulder": ("upper_arm", "forearm"), "elbow": ("forearm", "hand")}
_SEGMENTS |= {"hip": ("thigh", "shin"), "knee": ("shin", "foot")}
_ABOVE = {"elbow": "upper_arm", "knee": "thigh"}


def avatar_errors(demonstration: Take) -> tuple[int, Array]:
    """Count the suggested key postures, and measure four RMS errors of the avatar, in degrees.

    The errors cover the important joints. They are in the script's own angles, in those of the
    worst joint alone, in three-point angles, and in the segments' directions.
    """
    script = suggest(demonstration)
    coach = perform(script, demonstration.figure, demonstration.rate)
    shown = demonstration[round(script.start * demonstration.rate) :][: len(coach)]
    parts = [joints.PARTS.index(joint) for joint in script.important]
    own = joints.errors(joints.angles_of(coach), joints.angles_of(shown))[:, parts]
    plain = [j for j in script.important if joints.kind_of(j) in (*_SEGMENTS, "trunk")]
    a, b = (np.array([_lines(take, j) for j in plain or ["trunk"]]) for take in (coach, shown))
    bends = angle_between(a[:, 0], a[:, 1]) - angle_between(b[:, 0], b[:, 1])
    errors = own, own[:, (own**2).sum(axis=0).argmax()], bends, angle_between(a[:, 1], b[:, 1])
    return len(script.postures), np.degrees([np.sqrt(np.mean(each**2)) for each in errors])


def _lines(take: Take, joint: str) -> tuple[Array, Array]:
    """The segments above and below a joint, from positions alone, at the starting heading."""
    figure, kind = take.figure, joints.kind_of(joint)
    hips = take.heads[:, figure.pair("thigh")]
    left = hips[0, 0] - hips[0, 1]
    facing = rotation.from_rotvec(-np.arctan2(left[1], left[0]) * Z)
    trunk = take.heads[:, figure.bone("neck")] - hips.mean(axis=1)
    above, below = np.broadcast_to(Z, trunk.shape), trunk
    if kind != "trunk":
        roles = (_ABOVE.get(kind, "thigh"), *_SEGMENTS[kind])
        top, start, end = (take.heads[:, figure.roles[role + joint[-2:]]] for role in roles)
        above, below = start - top if kind in _ABOVE else trunk, end - start
    return rotation.rotate(facing, above), rotation.rotate(facing, below)


def avatar(run: BenchRun) -> Rows:
    run.needs("exercise", "uiprmd")
    found: dict[str, list[list[float]]] = {}
    for repetition in uiprmd(run.data, [6], numbers=[2]) if run.is_quick else uiprmd(run.data):
        if repetition.is_correct:
            keys, errors = avatar_errors(repetition.take)
            exercise = UIPRMD_EXERCISES[repetition.exercise - 1].capitalize()
            found.setdefault(exercise, []).append([keys, *errors])
    found["All"] = [row for rows in found.values() for row in rows]
    measures = (
        Measure("Most keys", form=".0f", most=7),
        Measure("Angles", "°", ".1f", most=5),
        Measure("Worst joint", "°", ".1f"),
        Measure("Three-point angles", "°", ".1f"),
        Measure("Directions", "°", ".1f"),
        Measure("Angles, worst repetition", "°", ".1f", most=5),
        Measure("Repetitions over 5°"),
    )
    cases = {}
    for name, rows in found.items():
        counts, angles, *_ = np.transpose(rows)
        over = f"{sum(angles > 5)} of {len(rows)}"
        cases[name] = (counts.max(), *np.mean(rows, axis=0)[1:], angles.max(), over)
    return by_case("Exercise", measures, cases)


def assessing(run: BenchRun) -> Rows:
    run.needs("exercise", "uiprmd")
    run.needs("exercise", "irds")
    exercises = range(2 if run.is_quick else 99)
    recorded = uiprmd(run.data, (1, 5) if run.is_quick else range(99), exercises)
    judged = [score_all(recorded, judge) for judge in (winded, plain_dtw)]
    every, unseen = (
        np.array([aucs(s, own=own, performers=who) for own in (True, False) for s in judged])
        for who in (range(99), _UNSEEN)
    )
    # The goals are for the means.
    cases: dict[str, Iterable[Value]] = {
        name.capitalize(): [f"{value:.2f}" for value in values]
        for name, values in zip(UIPRMD_EXERCISES, every.T, strict=False)
    }
    cases |= {"Mean": every.mean(axis=1), "Mean, subjects 5 to 7": unseen.mean(axis=1)}
    patients = irds(run.data, exercises=exercises)
    found = [f"{_patients_auc(patients, judge):.2f}" for judge in (winded, plain_dtw)]
    cases["IntelliRehabDS"] = ("", "", *found)
    measures = (
        Measure("Own demonstration", form=".3f", least=0.93),
        Measure("DTW", form=".3f"),
        Measure("Another's", form=".3f", least=0.75),
        Measure("DTW", form=".3f"),
    )
    return by_case("Exercise", measures, cases)


def own_scripts(run: BenchRun) -> Rows:
    takes = _demonstrations(run, range(99))
    figures = {
        "the demo character": demo_graph().take.figure,
        "a skinned woman": _figure_in(run.needs("rigs", "human-female.glb")),
        "KayKit's Knight": _figure_in(run.needs("rigs", "Knight.glb")),
    }
    scores = []
    for take in takes:
        slow = take.at(np.arange(0, take.seconds, 0.7 / take.rate), take.rate)
        moved = (retarget(take, figure) for figure in figures.values())
        scores.append(list(map(winded(take), (take, slow, *moved))))
    ways = {"As it is": 0.98, "At 0.7× speed": 0.9} | {f"On {name}": 0.9 for name in figures}
    rows = [[f"{len(takes)} demonstrations", "Median score", "Least", "Goal", "Under it"]]
    for (way, goal), own in zip(ways.items(), np.transpose(scores), strict=True):
        least = Measure(way, form=".3f", least=goal)
        cells = f"{np.median(own):.3f}", least.cell(own.min()), least.goal, str(sum(own < goal))
        rows.append([way, *cells])
    return rows


def speed(run: BenchRun) -> Rows:
    takes = _demonstrations(run, [1])
    pairs, seconds = [(suggest(take), take) for take in takes], sum(take.seconds for take in takes)

    def whole() -> object:
        return [assess(script, take[:]).endurance for script, take in pairs]

    def live() -> None:
        for script, take in pairs:
            assessor = LiveAssessor(script)
            for frame in range(len(take)):
                assessor.push(take[frame : frame + 1])

    times = medians(run, {"whole": whole, "live": live}, 3, time.process_time)
    return listing(
        Measure("Assessment, with the endurance estimate", "× as fast", ".0f", least=50).row(
            seconds / times["whole"], f"Playing {seconds:.0f} s of exercises"
        ),
        Measure("Live, frame by frame", "× as fast", ".0f").row(
            seconds / times["live"], "The same"
        ),
    )


def winded(demonstration: Take) -> Callable[[Take], float]:
    """Build Winded's scorer for a demonstration."""
    script = suggest(demonstration)
    return lambda take: assess(script, take).score


def plain_dtw(demonstration: Take) -> Callable[[Take], float]:
    """Build the baseline scorer: unconstrained Euclidean DTW on nine joint angles.

    It takes the better of the direct and the mirrored performance.
    """
    reference = _nine_angles(demonstration)

    def score(take: Take) -> float:
        angles = _nine_angles(take)
        mirrored = angles[:, [0, 5, 6, 7, 8, 1, 2, 3, 4]]
        return -min(_dtw(reference, angles), _dtw(reference, mirrored))

    return score


def score_all(recorded: Sequence[RecordedRepetition], judge: Judge) -> Scored:
    """Score every repetition of an exercise against each subject's correct repetition 2."""
    scored = []
    for coach in filter(_is_reference, recorded):
        score = judge(coach.take)
        for each in recorded:
            if each.exercise == coach.exercise and each is not coach:
                scored.append((coach, each, score(each.take)))
    return scored


def aucs(scored: Scored, *, own: bool, performers: Container[int] = range(99)) -> list[float]:
    """The AUC of each exercise: pooled over performers, and averaged over others' coaches."""
    pools: dict[int, dict[int, list[tuple[bool, float]]]] = {}
    for coach, each, score in scored:
        if (each.subject == coach.subject) == own and each.subject in performers:
            pool = pools.setdefault(coach.exercise, {}).setdefault(0 if own else coach.subject, [])
            pool.append((each.is_correct, score))
    return [float(np.mean([auc(pool) for pool in pools[e].values()])) for e in sorted(pools)]


def auc(labelled: Sequence[tuple[bool, float]]) -> float:
    """The share of pairs in which a correct repetition outscores an incorrect one."""
    correct, incorrect = ([s for label, s in labelled if label == kind] for kind in (True, False))
    return float(np.sign(np.subtract.outer(correct, incorrect)).mean() + 1) / 2


def _is_reference(repetition: RecordedRepetition) -> bool:
    return repetition.is_correct and repetition.number == 2


def _demonstrations(run: BenchRun, subjects: Container[int]) -> list[Take]:
    run.needs("exercise", "uiprmd")
    recorded = uiprmd(run.data, [1] if run.is_quick else subjects, numbers=[2])
    return [each.take for each in recorded if _is_reference(each)]


def _figure_in(file: Path) -> Figure:
    import bpy  # noqa: F401

    from winded import api
    from winded.scene.sampling.figures import read_figure

    return read_figure(api.import_motion(file))


def _patients_auc(recorded: Sequence[RecordedRepetition], judge: Judge) -> float:
    """The AUC over all gestures, against the other subject's first correct repetition."""
    coaches: dict[tuple[int, int], RecordedRepetition] = {}
    for each in sorted(recorded, key=lambda each: each.number):
        if each.is_correct:
            coaches.setdefault((each.subject, each.exercise), each)
    labelled = []
    for coach in coaches.values():
        score = judge(coach.take)
        others = [
            r for r in recorded if r.exercise == coach.exercise and r.subject != coach.subject
        ]
        labelled += [(each.is_correct, score(each.take)) for each in others]
    return auc(labelled)


def _nine_angles(take: Take) -> Array:
    def at(role: str) -> Array:
        return take.heads[:, take.figure.bone(role)]

    trunk = (at("upper_arm.L") + at("upper_arm.R")) / 2 - take.root
    angles = [angle_between(trunk, Z)]
    for side in "LR":
        for limb in (("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot")):
            upper, lower = np.diff([at(f"{role}.{side}") for role in limb], axis=0)
            angles += [angle_between(upper, -trunk), angle_between(upper, lower)]
    return np.column_stack(angles)


def _dtw(a: Array, b: Array) -> float:
    totals = np.r_[0.0, np.full(len(b), np.inf)]
    for costs in cdist(a, b):
        along = np.cumsum(costs)  # steps within a row are a running minimum
        entering = np.minimum(totals[1:], totals[:-1]) + costs
        totals = np.r_[np.inf, np.minimum.accumulate(entering - along) + along]
    return float(totals[-1]) / (len(a) + len(b))


TABLES = [
    BenchTable("The coach avatar", avatar, minutes=1.5),
    BenchTable("Assessing exercises", assessing, minutes=3),
    BenchTable("A demonstration against its own script", own_scripts, minutes=0.5),
    BenchTable("The cost of assessing", speed, is_timed=True),
]
