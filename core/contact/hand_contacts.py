"""What the hands are doing, judged from their motion: holding one thing, or on a support.

Each answer runs from 0 to 1, and changes smoothly. Each pair of constants runs from where a thing
is so to where it is not. Lengths are in statures, unless they say otherwise.
"""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, dot, norm, unit
from ..skeleton.collision import CollisionProxy
from ..skeleton.take import Take
from .environment import Environment

_IN_STEP = 0.06, 0.1  # how far one hand strays about the other, as the chest sees it
_RIGID = 0.005, 0.01  # how far their distance varies
_JOGGING = 0.225, 0.245  # between a jogger's hands; those on a box are further apart
_CLOSE = 0.11, 0.15  # as on a hilt
_SPAN = 0.42, 0.48  # hands that are further apart hold no one box or bar
_HANGING = 0.11, 0.18  # of the arm's length, above where it would hang straight
_FOLDED = 0.62, 0.72  # of the arm's length, as in a guard
_AT_THE_CHIN = 0.08, 0.11  # below the shoulders, as in a guard
_ON_THE_FLOOR = 0.06, 0.11  # a wrist's height; a cartoon's hand is thick
_STILL = 0.03, 0.07  # statures a second
_ON_A_RUNG = 0.12, 0.2  # statures a second; a wrist rolls about its grip
_UNDER = -0.12, -0.06  # from the shoulder, where a hand can prop it up
_LEANING = np.cos(np.radians([45, 30]))  # a trunk that leans so far may need a prop
_PUSHING = np.cos(np.radians([28, 20]))  # the lean that puts one's weight behind the hands
_HELD_OUT = 0.6, 0.5  # of the arm's length, ahead of the shoulder: further than a guard
_AHEAD = 0.35, 0.25  # the same for a hand on a rung
_CLIMB = 0.1, 0.06  # the rise of the hips within three seconds that takes a step or a rung
_FLAT = np.cos(np.radians([20, 35]))  # the tilt of a foot that stands
_TOUCHING = 0.05, 0.07  # from the middle of a hand to a surface: keyed contact is seldom closer
_NEXT_RUNG_SECONDS = 1.3  # a hand that lets go for no longer is on its way to the next hold


def holding(take: Take, chest: Array, pumping: Array | float = 0.0) -> Array:
    """Judge whether both hands are on one thing, `(frames,)`. `chest` are its rotations.

    Hands that are `pumping` close together hold one thing only if they keep their distance exactly.
    """
    shape, rate, stature = CollisionProxy.of(take), take.rate, take.figure.stature
    reaches = (shape.wrists - shape.shoulders) / stature
    arms, length = rotation.unrotate(chest[:, None], reaches), take.figure.arm_length / stature
    apart = norm(shape.wrists[:, 0] - shape.wrists[:, 1]) / stature
    is_rigid = _within(_spread(apart[:, None], rate), _RIGID)
    pumping = pumping * _within(signals.local_mean(apart, round(rate / 2)), _JOGGING)
    is_in_step = _within(_spread(arms[:, 0] - arms[:, 1], rate), _IN_STEP) * (1 - pumping)

    heights = np.maximum(arms[..., 2], reaches[..., 2])
    is_hanging = _within((1 + heights / length).min(axis=1), _HANGING)
    is_guard = _within(norm(arms).max(axis=1) / length, _FOLDED)
    is_guard *= _within(-arms[..., 2].mean(axis=1), _AT_THE_CHIN)
    # A guard is still one while a punch is thrown from it.
    is_guard = signals.envelope(is_guard, round(rate / 2))
    is_carrying = (
        np.maximum(is_rigid, is_in_step) * (1 - is_hanging) * (1 - is_guard) * _within(apart, _SPAN)
    )
    is_held = _sure(np.maximum(is_carrying, is_rigid * _within(apart, _CLOSE)), rate)
    return signals.envelope(is_held, round(rate / 4)).clip(0, 1)


def supported(take: Take, is_seated: Array | float = 0.0, grip: Array | float = 0.0) -> Array:
    """Judge by motion alone whether each hand is on something fixed, `(frames, 2)`.

    That is the floor, or what the body leans on, hangs from, pushes, climbs or, seated, steers.
    """
    shape, rate, stature = CollisionProxy.of(take), take.rate, take.figure.stature
    heights = np.minimum(shape.wrists, shape.fingers)[..., 2] - shape.floor[:, None]
    is_down = _within(heights / stature, _ON_THE_FLOOR)
    is_still = _within(_speed(shape.wrists / stature, rate), _STILL)
    at_seat = (np.maximum(is_still.T, grip) * is_seated).T
    clues = _leant_on(shape, is_still, rate), _pushing(shape, is_still, grip), at_seat
    is_held = np.maximum(_sure(np.max(clues, axis=0), rate), _climbing(shape, rate))
    return signals.envelope(np.maximum(is_down, is_held), round(rate / 5)).clip(0, 1)


def touching(take: Take, environment: Environment) -> tuple[Array, Array]:
    """Judge whether each hand is on a surface, and whether it rests on top of that."""
    shape, rate, stature = CollisionProxy.of(take), take.rate, take.figure.stature
    distances, normals = environment.nearest((shape.wrists + shape.fingers) / 2)
    is_on_top = signals.eased(normals[..., 2], (0.2, 0.6))
    # An arm that hangs beside a wall does not hold on to it.
    drop = (shape.shoulders - shape.wrists)[..., 2] / take.figure.arm_length
    is_beside = _within(1 - drop, _HANGING) * (1 - is_on_top)
    is_on = _within(distances / stature, _TOUCHING) * (1 - is_beside)
    is_on = signals.envelope(_sure(is_on, rate / 2), round(rate / 5)).clip(0, 1)
    return is_on, is_on * signals.rounded(is_on_top, round(rate / 5))


def _leant_on(shape: CollisionProxy, is_still: Array, rate: float) -> Array:
    """Judge whether the body props itself up on each hand, or hangs from it."""
    stature = shape.stature
    hands, shoulders = (
        _speed(points / stature, rate) for points in (shape.wrists, shape.shoulders)
    )
    is_overhead = signals.eased((shape.wrists - shape.head)[..., 2] / stature, (-0.02, 0.03))
    is_dangling = _dangling(shape, rate)[:, None]
    is_hung_from = is_overhead * is_dangling
    # A hand in IK also keeps still while the body sways, so it must be placed to take weight.
    is_under = _within((shape.wrists - shape.shoulders)[..., 2] / stature, _UNDER)
    is_propping = is_under * np.maximum(_within(uprightness(shape), _LEANING), is_dangling)
    is_leant_on = np.maximum(is_propping, is_overhead) * (
        1 - _within(shoulders - 3 * hands, _STILL)
    )
    # No jump lasts this long, so the hands carry the body even on a rope that swings.
    is_aloft = _within(signals.moving_average(is_hung_from, round(0.6 * rate)), (0.9, 0.75))
    is_fixed = is_still * np.maximum(is_leant_on, is_hung_from)
    return np.maximum(is_fixed, signals.envelope(is_aloft, round(0.3 * rate)) * is_hung_from)


def _pushing(shape: CollisionProxy, is_still: Array, grip: Array | float) -> Array:
    """Judge whether the body leans into each hand, which is still or one of a rigid pair."""
    is_out = _within(ahead(shape), _HELD_OUT)
    is_firm = np.maximum(is_still, (grip * is_out.min(axis=1))[:, None])
    return is_out * is_firm * _within(uprightness(shape), _PUSHING)


def _climbing(shape: CollisionProxy, rate: float) -> Array:
    """Judge whether each hand is on a rung or a rail: still, while the body goes up or down.

    In a cycle that climbs in place, it sinks along with a foot.
    """
    stature, second = shape.stature, round(rate)
    wrists, ankles, hips = (
        shape.wrists / stature,
        shape.ankles / stature,
        shape.hips[:, :1] / stature,
    )
    lower_foot = ankles[..., 2].min(axis=1, keepdims=True)
    # The lower foot changes its height too, which it does not in a squat.
    rises = np.minimum(_range(lower_foot, second), _range(hips[..., 2], second))
    is_held = _within(_speed(wrists, rate), _ON_A_RUNG) * _within(rises, _CLIMB)
    for foot in (ankles[:, :1], ankles[:, 1:]):
        sinking = signals.moving_average(-signals.velocity(foot - hips, rate)[..., 2], second // 6)
        is_along = _within(_speed(wrists - foot, rate), _STILL) * _within(sinking, _ON_A_RUNG[::-1])
        is_held = np.maximum(is_held, is_along)
    is_held = _sure(is_held * _within(ahead(shape), _AHEAD), rate)
    return signals.closed(is_held, round(_NEXT_RUNG_SECONDS * rate / 2))


def _dangling(shape: CollisionProxy, rate: float) -> Array:
    """Judge whether no foot stands: on the world's floor, or flat and at one height."""
    heights, feet = shape.ankles[..., 2] / shape.stature, shape.pose.figure.pair("foot")
    is_flat = _within(rotation.rotate(shape.pose.world[:, feet], Z)[..., 2], _FLAT)
    is_level = _within(_spread(heights.min(axis=1, keepdims=True), rate), (0.01, 0.02))
    is_grounded = _within(np.abs(heights - 0.04), _ON_THE_FLOOR).max(axis=1)
    is_upright = signals.eased((shape.head - shape.hips)[:, 0, 2] / shape.stature, (0.1, 0.2))
    return (1 - np.maximum(is_grounded, is_flat.max(axis=1) * is_level)) * is_upright


def ahead(shape: CollisionProxy) -> Array:
    """Measure how far each wrist is ahead of its shoulder, in arm lengths."""
    reaches = shape.wrists - shape.shoulders
    return dot(reaches, facing(shape.hips)[:, None]) / shape.pose.figure.arm_length


def facing(joints: Array) -> Array:
    """Find the level direction that a left and a right joint face, from `(frames, 2, 3)`."""
    return unit(np.cross(joints[:, 0] - joints[:, 1], Z))


def uprightness(shape: CollisionProxy) -> Array:
    """Find the cosine of the trunk's lean, `(frames, 1)`."""
    return unit((shape.shoulders - shape.hips).sum(axis=1, keepdims=True))[..., 2]


def _within(values: Array, bounds: tuple[float, float] | Array) -> Array:
    return signals.eased(values, bounds[::-1])


def _range(signal: Array, radius: int) -> Array:
    return signals.envelope(signal, radius) + signals.envelope(-signal, radius)


def _spread(signal: Array, rate: float) -> Array:
    """Find the standard deviation of `(frames, n)` over the second round each frame."""
    mean, square = (signals.moving_average(s, round(rate / 2)) for s in (signal, signal**2))
    return np.sqrt(np.maximum(square - mean**2, 0).sum(axis=1))


def _speed(points: Array, rate: float) -> Array:
    velocity = signals.moving_average(signals.velocity(points, rate), round(rate / 15))
    return signals.moving_average(norm(velocity), round(rate / 6))


def _sure(belief: Array, rate: float) -> Array:
    """Make a belief yes or no for the most part, and never so for an instant."""
    return _within(signals.moving_average(belief, round(rate / 6)), (0.65, 0.35))
