"""Sums of squares along a take, and the Gauss-Newton step that lowers them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ...arrays import Array
from ...libraries import loading
from .linkage import Linkage

JERK = np.array([-1.0, 3.0, -3.0, 1.0])
SPAN = len(JERK) - 1
"""How many steps either side a step's costs reach."""


class Squares(NamedTuple):
    """Values whose squares are a cost. Each depends on the posture of its own step alone."""

    values: Array
    """`(steps, n)`"""
    slopes: Callable[[], Array]
    """`(steps, n, coordinates)`"""
    of_jerk: bool = False
    """Whether it is their third differences that count."""

    @property
    def cost(self) -> float:
        return float((np.diff(self.values, SPAN * self.of_jerk, axis=0) ** 2).sum() / 2)

    def gradient(self, slopes: Array) -> Array:
        pulls = self.values
        if self.of_jerk:
            padded = np.pad(np.diff(pulls, SPAN, axis=0), ((SPAN, SPAN), (0, 0)))
            pulls = -np.diff(padded, SPAN, axis=0)
        return (pulls[:, None] @ slopes)[:, 0]


Term = Callable[[Linkage], Squares]


def descent(squares: Sequence[Squares], coordinates: int, fixed: int) -> Array:
    """The step `(steps, coordinates)`, which leaves the first `fixed` steps as they are."""
    with loading("SciPy"):
        from scipy.linalg import solveh_banded

    steps, width = len(squares[0].values), len(JERK) * coordinates
    gradient = np.zeros((steps, coordinates))
    # A step's rows of the normal matrix, from its own block on, with room to shear them into bands.
    rows = np.zeros((steps, coordinates, len(JERK) + 1, coordinates))
    for each in squares:
        slopes = each.slopes()
        gradient += each.gradient(slopes)
        for lag in range(len(JERK) if each.of_jerk else 1):
            block = slopes[: steps - lag].swapaxes(1, 2) @ slopes[lag:]
            if each.of_jerk:
                pairs = JERK[: len(JERK) - lag] * JERK[lag:]
                block *= np.convolve(np.ones(steps - SPAN), pairs)[:, None, None]
            rows[: steps - lag, :, lag] += block
    by_step, by_row, _, by_column = rows.strides
    shape = steps - fixed, coordinates, width
    bands = as_strided(rows[fixed:], shape, (by_step, by_row + by_column, by_column))
    step = np.zeros_like(gradient)
    step[fixed:] = solveh_banded(
        bands.reshape(-1, width).T,
        -gradient[fixed:].ravel(),
        overwrite_ab=True,
        lower=True,
        check_finite=False,
    ).reshape(-1, coordinates)
    return step
