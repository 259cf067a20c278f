"""Dynamic time warping (DTW), which aligns two motions in time."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..libraries import loading

_STRETCH_COST = 0.25  # of the mean best distance: among equal matches, keep time
_STEPS = ((1, 1), (1, 2), (2, 1))  # rows and columns: the same speed, twice it and half it


def dtw(short: Array, long: Array) -> Array:
    """Find the row of `long` that matches each row of `short`, by dynamic time warping.

    The match may begin and end anywhere in `long`, and runs at half to twice the speed.
    """
    with loading("SciPy"):
        from scipy.spatial.distance import cdist

    distances = cdist(short, long)
    stretch = _STRETCH_COST * distances.min(axis=1).mean()
    totals = np.full((len(short) + 1, len(long) + 2), np.inf)
    totals[1, 2:] = distances[0]
    choices = np.zeros(distances.shape, np.int8)
    for row in range(1, len(short)):
        ways = np.array(
            [
                totals[row, 1:-1],
                totals[row, :-2] + stretch,
                totals[row - 1, 1:-1] + distances[row - 1] + stretch,
            ]
        )
        choices[row] = ways.argmin(axis=0)
        totals[row + 1, 2:] = ways.min(axis=0) + distances[row]

    matches = np.zeros(len(short), int)
    row, column = len(short) - 1, int(totals[-1, 2:].argmin())
    while row >= 0:
        rows, columns = _STEPS[choices[row, column]]
        matches[row - rows + 1 : row + 1] = column
        row, column = row - rows, column - columns
    return matches
