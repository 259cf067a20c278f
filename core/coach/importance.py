"""Which joints an exercise is about, as against those that follow along or merely jitter."""

from __future__ import annotations

from itertools import compress

import numpy as np

from .. import rotation, signals
from ..arrays import Array, norm, unit
from . import joints
from .joints import IS_MINOR

_LEAST_MOVE = np.radians(12)  # a joint that moves less is taken to be still
_LEAST_MINOR_MOVE = np.radians(24)  # the same for the neck, wrists and ankles, which are noisier
_HELD_AWAY = np.radians(45)  # a joint that stays this far from rest is held there on purpose
_MAIN_SHARE = 0.22  # of the widest joint's move
_IN_STEP = 0.9  # the share of its motion that the leading joint must explain
CALM_CUTOFF = 3.0  # Hz: what is faster is jitter, and no exercise
_LIMBS = np.array([[joints.JOINTS.index(joint) for joint in limb] for limb in joints.LIMBS])
# Wrists and ankles, with the joints that carry them. The legs count as one.
_RIDERS = [(limbs[:, 2], limbs[:, :2]) for limbs in (_LIMBS[:1], _LIMBS[1:2], _LIMBS[2:])]
_SMOOTH_CUTOFF = 1.5  # Hz: what is faster counts towards a joint's jerkiness
_JERKY = 0.03  # the least RMS jitter, as a share of its move, of a joint that flickers
_JERKIER = 2.5  # times the smoothest joint's, which it must also exceed


def important_joints(angles: Array, rate: float) -> list[str]:
    """List the joints that move, and those that are held away from rest."""
    moving = moving_joints(angles, rate)
    away = np.median(joints.errors(angles, at_ease(angles)), axis=0)
    is_held = (away[: len(joints.JOINTS)] > _HELD_AWAY) & ~IS_MINOR
    moves = ranges_of_motion(angles, rate)
    is_held &= ~_is_flickering(angles, rate, moves) | (moves < _HELD_AWAY)
    held = list(compress(joints.JOINTS, is_held))
    if moves.max() < _LEAST_MOVE:
        return held or moving
    # One who moves the arms with bent legs is sitting, which is no part of the exercise.
    is_seated = not joints.LEG_JOINTS & set(moving)
    held = [joint for joint in held if not (is_seated and joint in joints.LEG_JOINTS)]
    return [joint for joint in joints.JOINTS if joint in moving or joint in held]


def at_ease(angles: Array) -> Array:
    """Return the angles of standing at rest, but with the limbs twisted as they are."""
    return angles * [angle.name == "rotation" for angle in joints.ANGLES]


def moving_joints(angles: Array, rate: float) -> list[str]:
    """List the joints whose movement is the exercise. There is always at least one."""
    moves = ranges_of_motion(angles, rate)
    moves *= ~_is_flickering(angles, rate, moves)
    leader = int((moves * ~IS_MINOR).argmax())
    least = max(_MAIN_SHARE * moves[leader], _LEAST_MOVE)
    is_moving = moves >= np.where(IS_MINOR, max(least, _LEAST_MINOR_MOVE), least)
    if is_moving[leader]:
        is_moving &= ~IS_MINOR | _follows(angles, leader)
    for ends, carriers in _RIDERS:  # a hand that rides on a moving arm is not what is exercised
        is_carried = is_moving[carriers].any()
        is_moving[ends] &= moves[ends] > is_carried * 1.5 * moves[carriers].max()
    if not is_moving.any():
        is_moving = moves >= 0.7 * moves.max()
    return list(compress(joints.JOINTS, is_moving))


def _follows(angles: Array, leader: int) -> Array:
    """Tell which joints move in step with the leading one, and do not merely wander."""
    points = joints.features(angles)[:, : len(joints.JOINTS)]
    points = points - points.mean(axis=0)
    lead = points[:, leader]
    explained = np.tensordot(lead, np.tensordot(np.linalg.pinv(lead, 0.1), points, 1), 1)
    return (explained**2).sum(axis=(0, 2)) > _IN_STEP * (points**2).sum(axis=(0, 2))


def _is_flickering(angles: Array, rate: float, moves: Array) -> Array:
    """Tell which joints jump about while others glide, as a hidden limb does."""
    points = joints.features(angles)[:, : len(moves), :3]
    jitter = norm(points - signals.low_pass(points, rate, _SMOOTH_CUTOFF))
    jerkiness = np.sqrt((jitter**2).mean(axis=0)) / np.maximum(moves, _LEAST_MOVE)
    smoothest = jerkiness[~IS_MINOR & (moves >= moves[~IS_MINOR].max() / 3)].min()
    return jerkiness > max(_JERKY, _JERKIER * smoothest)


def ranges_of_motion(angles: Array, rate: float) -> Array:
    """Measure each joint's range of motion: how far apart its furthest poses are, jitter aside."""
    turns = signals.low_pass(rotation.continuous(joints.to_turns(angles)), rate, CALM_CUTOFF)
    calm = joints.from_turns(unit(turns))
    furthest = joints.errors(calm, calm[0]).argmax(axis=0)[joints.PART_OF]
    far, seen = calm[furthest, np.arange(len(furthest))], joints.visibility(calm)
    seen = np.minimum(seen, seen[furthest, np.arange(len(furthest))])
    return joints.sizes(joints.difference(calm, far) * seen).max(axis=0)[: len(joints.JOINTS)]
