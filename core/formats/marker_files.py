"""What C3D and TRC files have in common: labelled points at a steady rate."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..arrays import Array

SUFFIXES = (".c3d", ".trc")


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
