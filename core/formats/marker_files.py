"""What C3D and TRC files have in common: labelled points at a steady rate."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array

SUFFIXES = (".c3d", ".trc")
LARGEST_VALUE = 1e9
"""In a file's units. Anything larger is damage."""


@dataclass(frozen=True, eq=False)
class MarkerFile:
    """A file's markers, which are decoded only when they are asked for."""

    name: str
    rate: float
    labels: dict[int, str]
    """The label of each column that holds a marker."""
    read: Callable[[Sequence[int]], Array]
    """Read columns as `(frames, columns, 3)`, with NaN wherever a marker was not seen."""
    unit: str
    """The unit, as the file spells it."""
    up_axis: str
    """The axis that the file, or its format, has upward."""
    warnings: tuple[str, ...]


def with_gaps(points: Array) -> Array:
    """Put NaN for each point that is damaged, or all zeros, as writers store a lost marker."""
    is_sound = (np.abs(points) < LARGEST_VALUE).all(axis=-1) & points.any(axis=-1)
    return np.where(is_sound[..., None], points, np.nan)
