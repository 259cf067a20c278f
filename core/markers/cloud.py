"""The marker cloud: one person's markers, and the landmarks that they give."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .. import rotation
from ..arrays import Array, norm
from ..skeleton.roles import both_sides, other_side
from . import gaps
from .landmarks import LANDMARKS, is_helper

# Distances between markers as shares of a person's height, the most telling first.
_SPANS = (
    (("pelvis_front", "knee", "ankle"), 0.525),
    (("shoulder", "hip", "knee", "ankle"), 0.775),
    (("hip", "knee", "ankle"), 0.49),
    (("shoulder", "elbow"), 0.185),
    (("pelvis_front", "knee"), 0.285),
    (("hip", "knee"), 0.245),
)
_PELVIS_WIDTH = 0.145  # statures between the front pelvis markers: the last resort
_BALL = 0.8  # of the way from the heel to the keypoints of the toes


@dataclass(frozen=True, eq=False)
class Selection:
    """One person's markers."""

    labels: list[str]
    """The markers' labels, without the subject's prefix."""
    points: Array
    """The markers' positions, `(frames, labels, 3)`."""
    columns: dict[str, list[int]]
    """The columns of `points` that mark each landmark."""
    subject: str
    other_subjects: list[str]


@dataclass(frozen=True, eq=False)
class Cloud:
    """One person's landmarks over time."""

    rate: float
    frames: int
    paths: dict[str, Array]
    """Each landmark's path `(frames, 3)`, with NaN where it is not known."""
    turns: dict[str, Array] = field(default_factory=dict)
    """The rotations `(frames, 4)` of the bones' segments, where the capture gives those."""

    @classmethod
    def of(cls, selection: Selection, rate: float) -> Cloud:
        """Fill the markers' gaps where possible, and average them into landmarks."""
        groups: dict[str, list[int]] = {}
        for name, columns in selection.columns.items():
            for part in LANDMARKS[name].parts:
                groups[part] = list(dict.fromkeys(groups.get(part, []) + columns))
        points = gaps.fill_rigid(selection.points, groups.values())
        paths = {
            name: np.mean([gaps.fill_spline(points[:, column], rate) for column in columns], axis=0)
            for name, columns in selection.columns.items()
            if not is_helper(name)
        }
        cloud = cls(rate, len(points), paths)
        return cloud._as_keypoints() if cloud.has_centres else cloud

    @cached_property
    def has_centres(self) -> bool:
        """Whether the points are the joints' centres, as from video, and not on the skin."""
        on_skin = self.has("pelvis_front.L") and self.has("pelvis_front.R")
        return self.has("hip.L") and self.has("hip.R") and not on_skin

    def _as_keypoints(self) -> Cloud:
        """Make each joint its own inner landmark, and move the toes' tips back to the ball."""
        paths = dict(self.paths)
        for joint in both_sides("elbow", "knee", "ankle"):
            paths.setdefault(joint.replace(".", "_inner."), self[joint])
        for side in "LR":
            for tip in (f"foot_inner.{side}", f"foot_outer.{side}"):
                if self.has(heel := f"heel.{side}"):
                    paths[tip] = self[heel] + _BALL * (self[tip] - self[heel])
        return replace(self, paths=paths)

    def __getitem__(self, landmark: str) -> Array:
        """A landmark's path, which is all NaN if it has no marker."""
        return self.paths.get(landmark, np.full((self.frames, 3), np.nan))

    def has(self, landmark: str) -> bool:
        return bool(gaps.is_seen(self[landmark]).any())

    def on(self, side: str, landmarks: str) -> list[Array]:
        """The paths of one side's landmarks, whose names are separated by spaces."""
        return [self[f"{name}.{side}"] for name in landmarks.split()]

    def between(self, *landmarks: str) -> Array:
        return np.mean([self[landmark] for landmark in landmarks], axis=0)

    def middle(self, pair: str) -> Array:
        return self.between(f"{pair}.L", f"{pair}.R")

    def across(self, pair: str) -> Array:
        """The vector from a pair's right landmark to its left one."""
        return self[f"{pair}.L"] - self[f"{pair}.R"]

    def best(self, *estimates: Array) -> Array:
        """Merge estimates of a path, each filling the gaps of those before it."""
        return gaps.best_of(self.rate, *estimates)

    @cached_property
    def stature(self) -> float:
        """An estimate of the person's height."""
        for chain, share in _SPANS:
            paths = np.array([[self[f"{name}.{side}"] for side in "LR"] for name in chain])
            length = sum(gaps.typical(link) for link in norm(np.diff(paths, axis=0)))
            if length > 0:
                return length / share
        return gaps.typical(norm(self.across("pelvis_front"))) / _PELVIS_WIDTH

    def transformed(self, matrix: Array) -> Cloud:
        return replace(self, paths={name: path @ matrix.T for name, path in self.paths.items()})

    def turned(self, turn: Array) -> Cloud:
        turns = {bone: rotation.multiply(turn, own) for bone, own in self.turns.items()}
        return replace(self.transformed(rotation.to_matrix(turn)), turns=turns)

    def mirrored(self) -> Cloud:
        return replace(self, paths={other_side(name): path for name, path in self.paths.items()})
