"""The landmarks of one person over time."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, norm
from ..skeleton.roles import other_side
from . import gaps
from .landmarks import LANDMARKS, is_helper

# Distances between markers as shares of a person's height, the most telling first.
_SPANS = (
    (("pelvis_front", "knee", "ankle"), 0.525),
    (("shoulder", "elbow"), 0.185),
    (("pelvis_front", "knee"), 0.285),
)
_PELVIS_WIDTH = 0.145


@dataclass(frozen=True, eq=False)
class Selection:
    """One person's markers."""

    labels: list[str]
    """Without the subject's prefix."""
    points: Array
    """`(frames, labels, 3)`."""
    columns: dict[str, list[int]]
    """By landmark."""
    subject: str
    other_subjects: list[str]


@dataclass(frozen=True, eq=False)
class Cloud:
    rate: float
    frames: int
    paths: dict[str, Array]
    """`(frames, 3)` by landmark, with NaN where it is not known."""

    @classmethod
    def of(cls, selection: Selection, rate: float) -> Cloud:
        """With the gaps filled that can be, and each landmark midway between its markers."""
        groups: dict[str, list[int]] = {}
        for name, columns in selection.columns.items():
            for part in LANDMARKS[name].parts:
                groups[part] = list(dict.fromkeys(groups.get(part, []) + columns))
        points = gaps.carried(selection.points, groups.values())
        paths = {
            name: np.mean([gaps.bridged(points[:, column], rate) for column in columns], axis=0)
            for name, columns in selection.columns.items()
            if not is_helper(name)
        }
        return cls(rate, len(points), paths)

    def __getitem__(self, landmark: str) -> Array:
        """A landmark that has no marker is one long gap."""
        return self.paths.get(landmark, np.full((self.frames, 3), np.nan))

    def has(self, landmark: str) -> bool:
        return bool(gaps.is_seen(self[landmark]).any())

    def between(self, *landmarks: str) -> Array:
        return np.mean([self[landmark] for landmark in landmarks], axis=0)

    def middle(self, pair: str) -> Array:
        return self.between(f"{pair}.L", f"{pair}.R")

    def across(self, pair: str) -> Array:
        """From the right landmark to the left one."""
        return self[f"{pair}.L"] - self[f"{pair}.R"]

    def best(self, *estimates: Array) -> Array:
        return gaps.best_of(self.rate, *estimates)

    @cached_property
    def stature(self) -> float:
        """Roughly how tall the person is."""
        for chain, share in _SPANS:
            paths = np.array([[self[f"{name}.{side}"] for side in "LR"] for name in chain])
            length = sum(gaps.typical(link) for link in norm(np.diff(paths, axis=0)))
            if length > 0:
                return length / share
        return gaps.typical(norm(self.across("pelvis_front"))) / _PELVIS_WIDTH

    def transformed(self, matrix: Array) -> Cloud:
        return replace(self, paths={name: path @ matrix.T for name, path in self.paths.items()})

    def mirrored(self) -> Cloud:
        return replace(self, paths={other_side(name): path for name, path in self.paths.items()})
