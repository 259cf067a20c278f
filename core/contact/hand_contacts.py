"""What the hands are doing, judged from the source: holding one thing, or bearing the body.

Each answer runs from 0 to 1, and changes smoothly. Lengths are in statures.
"""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, norm, unit
from ..skeleton.collision import CollisionProxy
from ..skeleton.take import Take

# Each pair runs from where a thing is so to where it is not.
_IN_STEP = 0.06, 0.1  # how far one hand strays about the other, as the chest sees it
_RIGID = 0.005, 0.01  # how far their distance varies
_CLOSE = 0.11, 0.15  # as on a hilt
_HANGING = 0.11, 0.18  # of the arm's length, above where it would hang straight
_FOLDED = 0.62, 0.72  # of the arm's length
_AT_THE_CHIN = 0.08, 0.11  # below the shoulders
_ON_THE_FLOOR = 0.06, 0.11
_STILL = 0.03, 0.07  # statures a second
_UNDER = -0.12, -0.06  # from the shoulder
_LEANING = np.cos(np.radians([45, 30]))
_FLAT = np.cos(np.radians([20, 35]))


def holding(take: Take, shape: CollisionProxy, chest: Array) -> Array:
    """`(frames,)`: whether both hands are on one thing."""
    rate = take.rate
    arms = rotation.unrotate(chest[:, None], shape.wrists - shape.shoulders) / shape.stature
    lengths = (norm(shape.elbows - shape.shoulders) + norm(shape.wrists - shape.elbows)) / (
        shape.stature
    )
    apart = norm(shape.wrists[:, 0] - shape.wrists[:, 1]) / shape.stature
    is_rigid = _within(_spread(apart[:, None], rate), _RIGID)
    is_in_step = _within(_spread(arms[:, 0] - arms[:, 1], rate), _IN_STEP)

    heights = np.maximum(arms[..., 2], (shape.wrists - shape.shoulders)[..., 2] / shape.stature)
    is_hanging = _within((1 + heights / lengths).min(axis=1), _HANGING)
    is_guard = _within((norm(arms) / lengths).max(axis=1), _FOLDED) * _within(
        -arms[..., 2].mean(axis=1), _AT_THE_CHIN
    )
    # A guard is still one while a punch is thrown from it.
    is_guard = signals.envelope(is_guard, round(rate / 2))
    is_carrying = np.maximum(is_rigid, is_in_step) * (1 - is_hanging) * (1 - is_guard)
    is_held = _sure(np.maximum(is_carrying, is_rigid * _within(apart, _CLOSE)), rate)
    return signals.envelope(is_held, round(rate / 4)).clip(0, 1)


def bearing(take: Take, shape: CollisionProxy) -> Array:
    """`(frames, 2)`: whether each hand is on the floor, or on what the body moves about."""
    rate = take.rate
    heights = np.minimum(shape.wrists[..., 2], shape.fingers[..., 2]) - shape.floor[:, None]
    is_down = _within(heights / shape.stature, _ON_THE_FLOOR)

    hands, shoulders = (
        _speed(points / shape.stature, rate) for points in (shape.wrists, shape.shoulders)
    )
    is_overhead = 1 - _within((shape.wrists - shape.head)[..., 2] / shape.stature, (-0.02, 0.03))
    is_dangling = _dangling(take, shape)[:, None]
    is_hung_from = is_overhead * is_dangling
    # A hand in IK also keeps still while the body sways, so it must be placed to take weight.
    is_under = _within((shape.wrists - shape.shoulders)[..., 2] / shape.stature, _UNDER)
    trunk = unit((shape.shoulders - shape.hips).sum(axis=1, keepdims=True))
    is_propping = is_under * np.maximum(_within(trunk[..., 2], _LEANING), is_dangling)
    is_leant_on = np.maximum(is_propping, is_overhead) * (
        1 - _within(shoulders - 3 * hands, _STILL)
    )
    # No jump lasts this long, so the hands carry the body even on a rope that swings.
    is_aloft = _within(signals.moving_average(is_hung_from, round(0.6 * rate)), (0.9, 0.75))
    is_fixed = _within(hands, _STILL) * np.maximum(is_leant_on, is_hung_from)
    is_held = np.maximum(is_fixed, signals.envelope(is_aloft, round(0.3 * rate)) * is_hung_from)
    return signals.envelope(np.maximum(is_down, _sure(is_held, rate)), round(rate / 5)).clip(0, 1)


def _dangling(take: Take, shape: CollisionProxy) -> Array:
    """Whether no foot stands: on the world's floor, or flat and at one height."""
    heights = shape.ankles[..., 2] / shape.stature
    is_flat = _within(rotation.rotate(take.world[:, take.figure.pair("foot")], Z)[..., 2], _FLAT)
    is_level = _within(_spread(heights.min(axis=1, keepdims=True), take.rate), (0.01, 0.02))
    is_grounded = _within(np.abs(heights - 0.04), _ON_THE_FLOOR).max(axis=1)
    is_upright = 1 - _within(((shape.head - shape.hips)[..., 2])[:, 0] / shape.stature, (0.1, 0.2))
    return (1 - np.maximum(is_grounded, is_flat.max(axis=1) * is_level)) * is_upright


def _within(values: Array, bounds: tuple[float, float] | Array) -> Array:
    return signals.eased(values, bounds[::-1])


def _spread(signal: Array, rate: float) -> Array:
    """The standard deviation of `(frames, n)` over the second round each frame."""
    mean, square = (signals.moving_average(s, round(rate / 2)) for s in (signal, signal**2))
    return np.sqrt(np.maximum(square - mean**2, 0).sum(axis=1))


def _speed(points: Array, rate: float) -> Array:
    velocity = signals.moving_average(signals.velocity(points, rate), round(rate / 15))
    return signals.moving_average(norm(velocity), round(rate / 6))


def _sure(belief: Array, rate: float) -> Array:
    """Yes or no for the most part, and never for an instant."""
    return _within(signals.moving_average(belief, round(rate / 6)), (0.65, 0.35))
