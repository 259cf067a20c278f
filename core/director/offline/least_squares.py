"""Least squares along a take: residuals, and the banded Gauss-Newton step that lowers them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ...arrays import Array
from ...libraries import loading
from .linkage import Linkage

JERK = np.array([-1.0, 3.0, -3.0, 1.0])  # the third difference
SPAN = len(JERK) - 1
"""The number of steps on either side that a step's costs reach."""


class Residuals(NamedTuple):
    """Values whose squares are a cost. Each depends on the posture of its own step alone."""

    values: Array
    """The residuals, `(steps, n)`."""
    jacobian: Callable[[], Array]
    """A function that computes their jacobian, `(steps, n, coordinates)`."""
    of_jerk: bool = False
    """Whether it is their third differences that count."""

    @property
    def cost(self) -> float:
        return float((np.diff(self.values, SPAN * self.of_jerk, axis=0) ** 2).sum() / 2)

    def gradient(self, jacobian: Array) -> Array:
        pulls = self.values
        if self.of_jerk:
            padded = np.pad(np.diff(pulls, SPAN, axis=0), ((SPAN, SPAN), (0, 0)))
            pulls = -np.diff(padded, SPAN, axis=0)
        return (pulls[:, None] @ jacobian)[:, 0]


Term = Callable[[Linkage], Residuals]


def gauss_newton_step(residuals: Sequence[Residuals], coordinates: int, fixed: int) -> Array:
    """Solve for a step of `(steps, coordinates)` that leaves the first `fixed` as they are."""
    with loading("SciPy"):
        from scipy.linalg import solveh_banded

    steps, width = len(residuals[0].values), len(JERK) * coordinates
    gradient = np.zeros((steps, coordinates))
    # A step's rows of the normal matrix, from its own block on, with room to shear them into bands.
    rows = np.zeros((steps, coordinates, len(JERK) + 1, coordinates))
    for each in residuals:
        jacobian = each.jacobian()
        gradient += each.gradient(jacobian)
        for lag in range(len(JERK) if each.of_jerk else 1):
            block = jacobian[: steps - lag].swapaxes(1, 2) @ jacobian[lag:]
            if each.of_jerk:
                pairs = JERK[: len(JERK) - lag] * JERK[lag:]
                block *= np.convolve(np.ones(steps - SPAN), pairs)[:, None, None]
            rows[: steps - lag, :, lag] += block
    by_step, by_row, _, by_column = rows.strides
    shape = steps - fixed, coordinates, width
    bands = as_strided(rows[fixed:], shape, (by_step, by_row + by_column, by_column))
    step = np.zeros_like(gradient)
    matrix, downhill = bands.reshape(-1, width).T, -gradient[fixed:].ravel()
    solved = solveh_banded(matrix, downhill, overwrite_ab=True, lower=True, check_finite=False)
    step[fixed:] = solved.reshape(-1, coordinates)
    return step
