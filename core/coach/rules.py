"""The paper's fuzzy rule for a joint: from an error to a grade, and from a grade to a colour."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..errors import WindedError, unknown
from ..plot.scales import Scale

DIFFICULTIES = {"easy": 1.5, "normal": 1.0, "hard": 0.7}
"""The factor on the tolerances at each difficulty."""

TERMS = ("far too little", "too little", "right", "too much", "far too much")
_GRADES = np.array([0.0, 0.5, 1.0, 0.5, 0.0])  # of each term
# In tolerances: where "right" starts to fade, "too much" is whole, starts to fade, and is gone.
_CORNERS = np.array([1.0, 1.5, 1.6, 2.0])
_TRAPEZOIDS = np.eye(len(TERMS)).repeat(2, axis=1)[:, 1:-1]

GREEN = 0.75  # a higher grade looks green: it is nearer to right than to nearly
RED = 0.25  # a lower grade looks red: it is nearer to wrong than to nearly
COLOURS = Scale(
    "Match with the coach",
    ("Wrong", "Nearly", "Right"),
    ((0.85, 0.01, 0.01), (1.0, 0.75, 0.02), (0.02, 0.6, 0.1)),
)


def memberships(excess: Array) -> Array:
    """Return the `(..., TERMS)` fuzzy memberships of signed errors in tolerances.

    They sum to 1.
    """
    corners = np.r_[-_CORNERS[::-1], _CORNERS]
    return np.stack([np.interp(excess, corners, heights) for heights in _TRAPEZOIDS], axis=-1)


def grade(excess: Array) -> Array:
    """Grade errors in tolerances: 1 for right, a half for nearly, and 0 for wrong."""
    return memberships(excess) @ _GRADES


def leniency(difficulty: str) -> float:
    """Return a difficulty's factor on the tolerances, or raise an error for an unknown one."""
    if not isinstance(difficulty, str):
        raise WindedError(f"The difficulty is a word; choose from {', '.join(DIFFICULTIES)}.")
    if difficulty.lower() not in DIFFICULTIES:
        raise unknown("difficulty", difficulty, DIFFICULTIES)
    return DIFFICULTIES[difficulty.lower()]
