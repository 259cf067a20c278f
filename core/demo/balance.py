"""The path of the centre of mass, as gravity and the floor's push allow it."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..body.model import GRAVITY
from ..libraries import loading
from ..motion.puppet import RATE
from ..signals import add_squares, second_derivative

_SMOOTH_HERTZ = 2.0  # about the cadence of a walk: faster bobbing is smoothed away
_FIRM = 1e6  # the weight of what must hold, where a wish has 1
_FREE_PASSES = 40  # after which no frame leaves the ceiling, since the search can go in circles
_ACCELERATION, _JERK = (1, -2, 1), (-1, 3, -3, 1)


def height(wished: Array, ceiling: Array, is_flying: Array) -> Array:
    """Fit smooth heights near `wished` that stay under `ceiling`, and fall freely in flight."""
    with loading("SciPy"):
        from scipy.linalg import solveh_banded

    smoothness = np.full(len(wished) - 3, (RATE / (2 * np.pi * _SMOOTH_HERTZ)) ** 6)
    flight = _FIRM * is_flying[1:-1]
    bands = np.zeros((len(_JERK), len(wished)))
    add_squares(bands, smoothness, _JERK)
    add_squares(bands, flight, _ACCELERATION)
    bands[0] += ~is_flying
    pull = wished * ~is_flying + np.convolve(flight * -GRAVITY / RATE**2, _ACCELERATION)
    touches = np.zeros(len(wished), bool)
    for passes in range(_FREE_PASSES + len(wished)):
        held = np.vstack([bands[0] + _FIRM * touches, bands[1:]])
        path = solveh_banded(held, pull + _FIRM * np.where(touches, ceiling, 0), lower=True)
        above = (path > ceiling) | (touches & (passes >= _FREE_PASSES))
        if np.array_equal(above, touches):
            break
        touches = above
    return path


def ground_track(pressure: Array, heights: Array) -> Array:
    """Solve for the centre of mass's path over the ground: `(frames, 2)`.

    The floor's force points at it from `pressure`.
    Sway, the surge in each step, and the shift of weight before a start all follow from that.
    """
    with loading("SciPy"):
        from scipy.linalg import solve_banded

    support = np.maximum(second_derivative(heights, RATE) + GRAVITY, 0)
    toppling = np.r_[1, support / (heights[1:-1] * RATE**2), 1]
    is_inner = np.r_[0, np.ones(len(support)), 0]
    bands = [-np.roll(is_inner, 1), 2 * is_inner + toppling, -np.roll(is_inner, -1)]
    return solve_banded((1, 1), np.array(bands), toppling[:, None] * pressure)
