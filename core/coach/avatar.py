"""The coach: a script as the motion of any figure."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import limits, rotation
from ..arrays import Array, Z
from ..errors import WindedError, unknown
from ..motion.retargeting import retarget
from ..skeleton.figure import Figure
from ..skeleton.take import Take
from . import footing, joints
from .posing import at_rest, posed
from .script import MOST_REPETITIONS, Script, ScriptPosture, angles_between

BASES = {
    "standing": {"shoulder sideways": 8, "elbow bend": 10},
    "seated": {"shoulder forward": 12, "shoulder sideways": 8, "shoulder rotation": -20}
    | {"elbow bend": 50, "wrist rotation": -70, "hip forward": 88, "hip sideways": 5}
    | {"knee bend": 88},
}
"""The joint angles of each base posture, in degrees and on both sides."""

_CLOSED = np.radians(25)  # a script whose ends are this near runs on, with no return to its start
_STIRS = np.radians(15)  # a joint that moves further takes part in the exercise
_BENT = np.radians(45)  # with both hips or the pelvis tilted further, the body does not stand
_RETURN_SPEED = np.radians(90)  # a second, for going back to the start between repetitions
_QUICKEST_RETURN = 0.5  # seconds, so that a short return is no jerk
_TRAVELS = 0.25  # metres on a grown person: a script that ends further away travels on each time
_RISES = 0.12  # metres: legs that lift or lower the body further take over the whole stance


def perform(
    script: Script,
    figure: Figure,
    rate: float,
    base: Take | str | None = None,
    repetitions: int = 1,
    mirror: bool = False,
) -> Take:
    """Generate the coach's motion, facing -Y at the origin, on a floor at height 0.

    `base` is one of `BASES`, or a take, whose first frame gives the place and the facing too. What
    the exercise does not use stays as in the base. With none, all is as in the script.
    """
    if not 1 <= repetitions <= MOST_REPETITIONS or repetitions % 1:
        raise WindedError(
            f"Repetitions must be a whole number from 1 to {MOST_REPETITIONS}, not {repetitions}."
        )
    script = script.mirrored() if mirror else script
    postures = _repeat(script, int(repetitions))
    stamps = np.array([posture.time for posture in postures])
    count = max(int(np.ceil((stamps[-1] - stamps[0]) * rate - 0.05)), 1) + 1
    if count > limits.MAX_REPEATED_FRAMES:
        raise WindedError(
            f"The coach comes to {count:,} frames, and the limit is"
            f" {limits.MAX_REPEATED_FRAMES:,}; repeat fewer times, or shorten the script."
        )
    keys = np.array([posture.angles for posture in postures])
    angles = angles_between(stamps, keys, stamps[0] + np.arange(count) / rate)
    if base is None:
        return _on_its_feet(at_rest(figure, count, rate), script, postures, angles, joints.PARTS)

    still = _base_posture(base, figure)
    own = joints.angles_of(still)[0]
    parts = _used_parts(script, figure, own)
    angles = np.where(np.isin(joints.PARTS, parts)[joints.PART_OF], angles, own)
    held = replace(still[np.zeros(count, int)], rate=rate)
    if "pelvis" not in parts:
        return posed(held, angles, parts)
    facing = rotation.from_rotvec(joints.heading_of(still.world[0, 0]) * Z)
    held = _moved(replace(held, root=np.zeros((count, 3))), rotation.inverse(facing), 0 * Z)
    floor = still.root[0] * [1, 1, 0] + footing.lowest_point(still) * Z
    return _moved(_on_its_feet(held, script, postures, angles, parts), facing, floor)


def _on_its_feet(
    take: Take, script: Script, postures: list[ScriptPosture], angles: Array, parts: tuple[str, ...]
) -> Take:
    """Pose `parts` at `angles`, and stand the result on the floor as the postures say."""
    keys = posed(take[np.zeros(len(postures), int)], np.array([p.angles for p in postures]), parts)
    is_free = np.array([ankle not in script.important for ankle in ("ankle.L", "ankle.R")])
    return footing.ground(posed(take, angles, parts), keys, postures, is_free)


def _repeat(script: Script, count: int) -> list[ScriptPosture]:
    """List the postures of `count` repetitions.

    A script that ends as it began runs on. Any other first goes back to its start.
    """
    first, last = script.postures[0], script.postures[-1]
    judged = [joints.PARTS.index(j) for j in (*(script.important or joints.JOINTS), "pelvis")]
    gap = float(joints.errors(first.angles, last.angles)[judged].max())
    is_closed = gap < _CLOSED
    period = script.seconds + (0 if is_closed else max(gap / _RETURN_SPEED, _QUICKEST_RETURN))
    stride = np.subtract(last.place, first.place)
    stride *= is_closed and np.hypot(*stride) > _TRAVELS
    spin = np.zeros_like(first.angles)
    turn = joints.COLUMNS["pelvis"][-1]
    spin[turn] = 2 * np.pi * round((last.angles - first.angles)[turn] / (2 * np.pi))
    return [
        replace(
            posture,
            time=posture.time + lap * period,
            angles=posture.angles + lap * spin,
            place=tuple(posture.place + lap * stride),
        )
        for lap in range(count)
        for posture in script.postures[: -1 if is_closed and lap < count - 1 else None]
    ]


def _base_posture(base: Take | str, figure: Figure) -> Take:
    if isinstance(base, Take):
        return retarget(base[np.zeros(3, int)], figure)[:1]
    if base not in BASES:
        raise unknown("base posture", base, BASES)
    degrees = [BASES[base].get(f"{joints.kind_of(a.joint)} {a.name}", 0) for a in joints.ANGLES]
    take = posed(at_rest(figure, 1, 1.0), np.radians([degrees]))
    return replace(take, root=-footing.lowest_point(take)[:, None] * Z)


def _used_parts(script: Script, figure: Figure, base: Array) -> tuple[str, ...]:
    """Choose the parts that the exercise takes over from a base posture with these angles."""
    moves = joints.errors(script.angles, script.angles[0]).max(axis=0)
    stirring = {part for part, move in zip(joints.PARTS, moves, strict=True) if move > _STIRS}
    used = set(script.important) or stirring - {"pelvis"}
    for limb in joints.LIMBS:
        if used & set(limb):
            used |= stirring & set(limb) if limb[0] in joints.LEG_JOINTS else set(limb)
    if used & joints.LEG_JOINTS:
        keys = posed(at_rest(figure, len(script.times), 1.0), script.angles)
        rises = np.ptp(footing.lowest_point(keys)) > _RISES * figure.size
        if rises or (_stands(base) and _stands(script.angles[0])):
            used |= {*joints.LEG_JOINTS, "pelvis", "trunk"}
    return tuple(part for part in joints.PARTS if part in used)


def _stands(angles: Array) -> bool:
    hips = [joints.elevation(angles, hip) for hip in ("hip.L", "hip.R")]
    return bool(max(min(hips), np.hypot(*angles[joints.COLUMNS["pelvis"][:2]])) < _BENT)


def _moved(take: Take, turn: Array, shift: Array) -> Take:
    rotations = take.rotations.copy()
    rotations[:, 0] = rotation.multiply(turn, rotations[:, 0])
    return replace(take, root=rotation.rotate(turn, take.root) + shift, rotations=rotations)
