"""When feet are on the ground, and where that ground is.

`soles` are `(frames, 2, 2, 3)`: under the heel and the ball of the left and the right foot.
`size` is the figure's against a grown person's.
"""

from __future__ import annotations

import numpy as np

from .. import signals
from ..arrays import Array, norm
from ..libraries import loading

_HIGHEST = 0.045  # metres above the floor; real floors and fitted soles are this uneven
# By the pace, both in m/s: a runner's planted foot rolls and squashes.
_STILL = (0, 1.5, 3, 6), (0.22, 0.38, 0.8, 1.5)
_LEVEL = 0.15  # m²: footprints that spread less than this say little about a slope
_SLOWEST_BELT = 0.25  # m/s
_BELT_AGREEMENT = 0.6


def detect(soles: Array, rate: float, size: float = 1.0) -> Array:
    """`(frames, 2, 2)`: whether each point is planted on a floor that rests at height 0."""
    with loading("SciPy"):
        from scipy.ndimage import median_filter

    is_planted = is_still(soles, rate, size) & (soles[..., 2] < _HIGHEST * size)
    return median_filter(is_planted, (2 * round(rate / 30) + 1, 1, 1), mode="nearest")


def is_still(soles: Array, rate: float, size: float = 1.0) -> Array:
    """`(frames, 2, 2)`, at any height."""
    middle = _velocity(soles.mean(axis=(1, 2)), rate)
    pace = norm(signals.moving_average(middle, round(rate / 4)))
    # A frame is still if the step to it or from it is: a runner's foot is down for only a few.
    steps = norm(np.diff(soles, axis=0, prepend=soles[1:2], append=soles[-2:-1])) * rate
    speed = np.minimum(steps[1:], steps[:-1]) if len(soles) > 1 else np.zeros(soles.shape[:-1])
    return speed < size * np.interp(pace / size, *_STILL)[:, None, None]


def floor_under(soles: Array, rate: float, size: float = 1.0) -> Array:
    """`(frames,)`: the height of the floor. Steps and stools stand above it.

    It may slope a little, as a capture volume often does: by 7 cm over one of CMU's walks.
    """
    places = soles.mean(axis=2)[..., :2] - soles[..., :2].mean(axis=(0, 1, 2))
    terms = np.concatenate([np.ones((len(soles), 2, 1)), places / size], axis=-1)
    heights, is_resting = soles[..., 2].min(axis=2), is_still(soles, rate, size).any(axis=2)
    plane = np.array([np.percentile(heights.min(axis=1), 15), 0, 0])
    for tolerance in np.array([2, 1.5, 1]) * _HIGHEST * size:
        is_on = is_resting & (abs(heights - terms @ plane) < tolerance)
        if is_on.any():
            level = np.diag([0, _LEVEL, _LEVEL]) * is_on.sum()
            rows = terms[is_on]
            plane = np.linalg.solve(rows.T @ rows + level, rows.T @ heights[is_on])
    return terms.mean(axis=1) @ plane


def belt_velocity(soles: Array, rate: float, size: float = 1.0) -> Array:
    """How the ground moves under a clip that walks or runs in place. Otherwise, zero."""
    points = soles.reshape(len(soles), -1, 3)
    frames, lowest = np.arange(len(points)), points[..., 2].argmin(axis=1)
    heights = points[frames, lowest, 2]
    above = heights - np.percentile(heights, 10)
    # A walker always has a foot down, even if hand-keyed heels dig in and flat feet hover.
    is_walking = np.percentile(above, 90) < np.ptp(soles[..., 2].min(axis=2)) / 5
    is_down = above <= (2 if is_walking else 0.5) * _HIGHEST * size
    velocity = _velocity(points, rate)[frames, lowest][is_down] * [1, 1, 0]
    belt = np.median(velocity, axis=0)
    is_steady = np.median(norm(velocity - belt)) < _BELT_AGREEMENT * norm(belt)
    drift = norm(points[-1].mean(axis=0) - points[0].mean(axis=0)) * rate / len(points)
    is_in_place = norm(belt) > max(_SLOWEST_BELT * size, float(drift))
    return belt if is_steady and is_in_place else np.zeros(3)


def _velocity(points: Array, rate: float) -> Array:
    return np.gradient(points, axis=0) * rate if len(points) > 1 else np.zeros_like(points)
