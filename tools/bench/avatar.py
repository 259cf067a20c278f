"""How near a coach that is baked from suggested key postures stays to its demonstration."""

from __future__ import annotations

import numpy as np

from winded.core import rotation
from winded.core.arrays import Array, Z, angle_between
from winded.core.coach import joints
from winded.core.coach.avatar import perform
from winded.core.coach.suggesting import suggest
from winded.core.skeleton.take import Take

from .exercise_data import UIPRMD_EXERCISES, uiprmd
from .tables import BenchRun, Measure, Rows, by_case

# For each joint, the ends of the segment that it turns.
_SEGMENTS = {"shoulder": ("upper_arm", "forearm"), "elbow": ("forearm", "hand")}
_SEGMENTS |= {"hip": ("thigh", "shin"), "knee": ("shin", "foot")}
_ABOVE = {"elbow": "upper_arm", "knee": "thigh"}


def misses(demonstration: Take) -> tuple[int, Array]:
    """The count of keys, and four RMS errors in degrees, over the important joints.

    They are in the script's own angles, in those of the worst joint alone, in three-point angles,
    and in the segments' directions.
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
    """The segments above and below a joint, from positions alone, facing as at the start."""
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


def table(run: BenchRun) -> Rows:
    run.needs("exercise", "uiprmd")
    found: dict[str, list[list[float]]] = {}
    for repetition in uiprmd(run.data, [6], numbers=[2]) if run.is_quick else uiprmd(run.data):
        if repetition.is_correct:
            keys, errors = misses(repetition.take)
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
