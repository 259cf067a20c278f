"""Suggesting a script from a demonstration: key postures, important joints and tolerances."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, norm
from ..contact.detection import Contacts
from ..errors import WindedError
from ..skeleton.take import Take
from . import footing, joints
from .assessing import assess
from .importance import CALM_CUTOFF, at_ease, important_joints, moving_joints, ranges_of_motion
from .joints import IS_END
from .keyframes import key_postures, refine_for_routine
from .script import TOLERANCE, Script, ScriptPosture
from .segmentation import one_repetition

MOST_KEYS = 7  # few enough to edit by hand

_ALIKE = 0.85  # the least score of a demonstration against one of its repetitions
_FAULTLESS = 0.985  # a demonstration that scores less against its own script widens the tolerances
_TOO_SHORT = 0.1  # seconds: a shorter demonstration cannot be assessed
_SAME_POSE = np.radians(6)  # a joint that moves less between two keys is held
_AWAY = np.radians(24)  # a joint that is further from rest is judged even while it is held
_WIDEST_TOLERANCE = np.radians(15)  # however far or unsteadily a joint moves
_MOVE_SHARE = 0.08  # of a joint's move, as its tolerance
_FALLING = 5.0  # m/s²: a hop must fall at about half of gravity or more, unlike a sensor's drift
_HOP = 0.04  # metres on a grown person: the least height of a hop
_STRIDE = 0.12  # metres: a greater lift or step is real, and no noise


def suggest(take: Take, name: str = "Exercise", most: int | None = None) -> Script:
    """Make a script of one repetition of `take`, in at most `most` key postures.

    By default that is `MOST_KEYS`, or as many as a routine needs that those cannot hold.
    """
    if len(take) < 2:
        raise WindedError("A demonstration needs at least two frames; choose a longer one.")
    angles = joints.angles_of(take)
    leading = [joints.PARTS.index(joint) for joint in moving_joints(angles, take.rate)]
    points = joints.features(angles)[:, leading].reshape(len(take), -1)
    span, count = one_repetition(signals.low_pass(points, take.rate, CALM_CUTOFF))
    script = _script(take, name, most, span, count)
    if count > 1 and assess(script, take).score < _ALIKE:  # only a part of it repeats
        script = _script(take, name, most, slice(0, len(take)), 1)
    return _widen_tolerances(script, take) if take.seconds > _TOO_SHORT else script


def _widen_tolerances(script: Script, take: Take) -> Script:
    """Widen the tolerances to allow the demonstration, which is right by definition."""
    assessment = assess(script, take)
    judged = [each.comparison for each in assessment.repetitions if not each.is_mirrored]
    if assessment.score >= _FAULTLESS or not judged:
        return script
    errors = np.max([each.errors.max(axis=0) for each in judged], axis=0)
    strays = np.any([(each.excess > 1).any(axis=0) for each in judged], axis=0) & ~IS_END
    wider = {
        joints.JOINTS[column]: float(np.radians(np.ceil(np.degrees(errors[column]))))
        for column in np.flatnonzero(strays)
    }
    postures = (replace(p, important={**p.important, **wider}) for p in script.postures)
    return replace(script, postures=tuple(postures))


def _script(take: Take, name: str, most: int | None, span: slice, count: int) -> Script:
    take = take[span]
    angles = joints.angles_of(take)
    important = important_joints(angles, take.rate)
    frames, fitted = key_postures(angles, important, max(most or MOST_KEYS, 2))
    if most is None:
        frames, fitted = refine_for_routine(angles, take.rate, important, frames, fitted)
    keys = zip(_postures(take, frames), _names(fitted, important), fitted, strict=True)
    postures = [replace(posture, name=title, angles=pose) for posture, title, pose in keys]
    script = Script(name, tuple(postures), count, span.start / take.rate)
    return _set_tolerances(script, angles, take.rate, important)


def posture_at(
    take: Take, time: float, name: str = "Posture", important: Iterable[str] | None = None
) -> ScriptPosture:
    """Make a key posture of the pose `time` seconds into `take`.

    By default, its important joints are those that matter in all of the take.
    """
    frame = int(np.clip(round(time * take.rate), 0, len(take) - 1))
    if important is None:
        important = important_joints(joints.angles_of(take), take.rate)
    (posture,) = _postures(take, np.array([frame]))
    return replace(posture, name=name, time=time, important=dict.fromkeys(important, TOLERANCE))


def _postures(take: Take, frames: Array) -> list[ScriptPosture]:
    """Make nameless postures of these frames, with their foot contacts, lift and place."""
    size, angles = take.figure.size, joints.angles_of(take)
    lowest, pelvis = footing.lowest_point(take) / size, take.root[:, 2] / size
    lift = lowest - np.percentile(lowest, 25)
    is_hop = np.minimum(lift, pelvis - np.median(pelvis)) > _HOP
    starts, stops = signals.runs(is_hop)
    is_falling = signals.second_derivative(signals.extend(pelvis, 1), take.rate) < -_FALLING
    lands = np.logical_or.reduceat(is_falling, starts) & (starts > 0) & (stops < len(take))
    is_hop &= np.repeat(lands, stops - starts)
    lift = np.where(is_hop | (lift > _STRIDE), lift, 0.0)
    is_down = Contacts.of_poses(take, size * lowest).feet
    is_planted = is_down & ~_is_swinging(take) & (lift == 0)[:, None]
    facing = rotation.from_rotvec(joints.heading_of(take.world[0, 0]) * Z)
    places = rotation.unrotate(facing, take.root - take.root[0])[:, :2] * [1, -1] / size
    return [
        ScriptPosture(
            "",
            frame / take.rate,
            angles[frame],
            planted=tuple(is_planted[frame].tolist()),
            lift=float(lift[frame]),
            place=tuple(places[frame].tolist()),
        )
        for frame in frames.tolist()
    ]


def _is_swinging(take: Take) -> Array:
    """Tell whether each foot is on its way somewhere, and not just trembling: `(frames, 2)`."""
    balls, frames = take.soles()[:, :, 1] / take.figure.size, np.arange(len(take))

    def excess(seconds: float) -> Array:
        """Measure how much further a foot gets than the other, so long before or after."""
        reach = max(round(seconds * take.rate), 1)
        others = np.clip([frames - reach, frames + reach], 0, len(take) - 1)
        gone = norm(balls[others] - balls).max(axis=0)
        return gone - gone.min(axis=1, keepdims=True)

    return (excess(0.1) > _STRIDE / 8) & (excess(0.4) > _STRIDE)


def _names(angles: Array, important: list[str]) -> list[str]:
    """Name each key posture for its part in the movement, such as Peak or Way back."""
    parts = [joints.PARTS.index(joint) for joint in important]
    away = joints.errors(angles, angles[0])[:, parts].max(axis=1)
    is_held = joints.errors(angles[1:], angles[:-1])[:, parts].max(axis=1) < _SAME_POSE
    names = ["Start"]
    for key in range(1, len(angles) - 1):
        if away[key] < 2 * _SAME_POSE:
            name = "Ready" if away[:key].max() < 2 * _SAME_POSE else "Rest"
        elif is_held[key - 1]:
            name = "Hold"
        elif away[key] > max(away[key - 1], away[key + 1] - _SAME_POSE):
            name = "Peak"
        else:
            name = "Way out" if away[key + 1] > away[key] else "Way back"
        twins = sum(other.startswith(name) for other in names)
        names.append(f"{name} {twins + 1}" if twins else name)
    return [*names, "End"]


def _set_tolerances(script: Script, angles: Array, rate: float, important: list[str]) -> Script:
    """Give each posture its important joints and their tolerances.

    A joint counts where it is on the move or away from rest, and more loosely if it goes far.
    """
    keys = script.angles
    steps = joints.errors(keys[1:], keys[:-1]) > _SAME_POSE
    counts = np.pad(steps, [(1, 0), (0, 0)]) | np.pad(steps, [(0, 1), (0, 0)])
    counts |= joints.errors(keys, at_ease(keys)) > _AWAY
    misses = joints.errors(angles, script.angles_at(np.arange(len(angles)) / rate))
    unsteady = 2 * np.sqrt((misses**2).mean(axis=0))[: len(joints.JOINTS)]
    limits = np.maximum(_MOVE_SHARE * ranges_of_motion(angles, rate), unsteady)
    limits = np.radians(np.degrees(limits.clip(TOLERANCE, _WIDEST_TOLERANCE)).round())
    postures = []
    for posture, row in zip(script.postures, counts, strict=True):
        own = [joint for joint in important if row[joints.PARTS.index(joint)]] or important
        tolerances = {joint: float(limits[joints.PARTS.index(joint)]) for joint in own}
        postures.append(replace(posture, important=tolerances))
    return replace(script, postures=tuple(postures))
