"""A script as a template for DTW: the coach's angles phase by phase, and which of them move."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import TINY, Array
from . import joints
from .script import Script

RATE = 30.0  # frames a second at which a performance is assessed, and phases a second of a script
_MOST_PHASES = 3000  # bounds the time and the memory of DTW
_LEAST_REACH = np.radians(4)  # with less, the exercise is to hold still
_LEAST_WEIGHT = 0.1  # of the widest angle's range: one that moves less is no channel


@dataclass(frozen=True, eq=False)
class Pattern:
    """A script, sampled at even steps of its time, which are called phases."""

    script: Script

    @cached_property
    def times(self) -> Array:
        count = int(np.clip(round(self.script.seconds * RATE) + 1, 8, _MOST_PHASES))
        return np.linspace(self.script.times[0], self.script.times[-1], count)

    @cached_property
    def angles(self) -> Array:
        return self.script.angles_at(self.times)

    @cached_property
    def template(self) -> Array:
        """The coach's own `channels`, `(phases, channels)`."""
        return self._weighted(self._own_about_centre)

    @cached_property
    def mirrored_template(self) -> Array:
        return self.channels(joints.mirrored(self.angles))

    @cached_property
    def is_still(self) -> bool:
        return bool(self._ranges.max() < _LEAST_REACH)

    @cached_property
    def is_one_sided(self) -> bool:
        """Whether its mirror image is another movement."""
        other = self.mirrored_template
        gaps = (other - other[0]) - (self.template - self.template[0])
        return bool(np.abs(gaps).sum(axis=1).max() > 0.3)

    @cached_property
    def progress(self) -> Array:
        """The share of the movement that is done at each phase, from 0 to 1."""
        covered = np.r_[0, np.abs(np.diff(self.template, axis=0)).sum(axis=1).cumsum()]
        return np.linspace(0, 1, len(covered)) if self.is_still else covered / covered[-1]

    @cached_property
    def movement(self) -> Array:
        """The furthest that each of `JOINTS` turns."""
        spans = np.ptp(self._own_about_centre * joints.visibility(self.angles), axis=0)
        return np.sqrt(np.bincount(joints.PART_OF, spans**2))[: len(joints.JOINTS)]

    def channels(self, angles: Array) -> Array:
        """Select the angles that tell the phase, weighted so that the exercise spans about 1."""
        return self._weighted(joints.difference(self._centre, angles))

    def extent(self, channels: Array) -> float:
        """Return the share of the coach's range that these frames cover."""
        if self.is_still:
            return 1.0
        wanted = np.ptp(self.template, axis=0)
        return float(np.minimum(np.ptp(channels, axis=0), wanted).sum() / wanted.sum())

    def _weighted(self, about_centre: Array) -> Array:
        return (about_centre * self._weights)[..., self._weights > 0]

    @cached_property
    def _own_about_centre(self) -> Array:
        return joints.difference(self._centre, self.angles)

    @cached_property
    def _centre(self) -> Array:
        """The pose with each part at mid-range, from where no other is a half turn away."""
        points = joints.features(self.angles[:: len(self.angles) // 100 + 1])
        gaps = ((points[:, None] - points) ** 2).sum(axis=-1)
        middles = gaps.max(axis=0).argmin(axis=0) * (len(self.angles) // 100 + 1)
        return self.angles[middles[joints.PART_OF], np.arange(len(joints.ANGLES))]

    @cached_property
    def _ranges(self) -> Array:
        return np.ptp(self._own_about_centre, axis=0) * self._trust

    @cached_property
    def _trust(self) -> Array:
        """The weight of each angle, by its joint's importance and by how well it shows."""
        is_asked_for = np.isin(joints.JOINTS, self.script.important)
        by_joint = np.where(is_asked_for, 1.0, np.where(joints.IS_MINOR, 0.1, 0.5))
        by_part = np.r_[by_joint, 0.0]  # the pelvis is not judged
        return by_part[joints.PART_OF] * joints.visibility(self.angles).min(axis=0)

    @cached_property
    def _weights(self) -> Array:
        shares = self._ranges / (self._ranges.max() + TINY)
        weights = self._trust * shares * (shares > _LEAST_WEIGHT)
        return weights / max(float((self._ranges * shares)[weights > 0].sum()), _LEAST_REACH)
