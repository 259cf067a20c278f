"""The body's motion, and the change that fatigue makes to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import kinematics, rotation, signals
from ..arrays import Array, unit
from .model import Body
from .segments import PARENTS, TIRING


@dataclass(frozen=True)
class Motion:
    """The motion of a `Body`, at `rate` frames a second.

    It keeps its local rotations, its joints and its extension, so none of its arrays may change.
    """

    rate: float
    root: Array
    """The point midway between the hips, `(frames, 3)`."""
    rotations: Array
    """The segments' world rotations, `(frames, segments, 4)`."""

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, frames: slice | Array) -> Motion:
        if isinstance(frames, slice) and frames.indices(len(self)) == (0, len(self), 1):
            return self
        return Motion(self.rate, self.root[frames], self.rotations[frames])

    @property
    def times(self) -> Array:
        return np.arange(len(self)) / self.rate

    def local_rotations(self) -> Array:
        return self._local

    def joint_positions(self, body: Body) -> Array:
        if (key := body.offsets.tobytes()) not in self._joints:
            self._joints[key] = self.positions_of(body)
        return self._joints[key]

    def positions_of(self, body: Body, segments: Sequence[int] | None = None) -> Array:
        """Locate the joints of some `segments`, without working out the rest."""
        from_root = kinematics.world_positions(PARENTS, self.rotations, body.offsets, segments)
        return self.root[:, None].repeat(from_root.shape[1], axis=1) + from_root

    def centre_of_mass(self, body: Body) -> Array:
        """Locate the whole body's centre of mass, `(frames, 3)`."""
        levers = body.first_moments.reshape(-1, 3) / body.masses.sum()
        return self.root + np.ones(len(levers)) @ rotation.rotate(self.rotations, levers)

    def turned(self, turn: Array) -> Motion:
        """Rotate the whole motion about the world's origin."""
        return Motion(
            self.rate, rotation.rotate(turn, self.root), rotation.multiply(turn, self.rotations)
        )

    def smoothed(self, cutoff: float, rate: float) -> Motion:
        """Low-pass the motion and resample it at `rate`, covering at least its duration."""
        times = np.arange(int(np.ceil(self.times[-1] * rate - 1e-6)) + 1) / rate

        def smooth(signal: Array) -> Array:
            return signals.resample(signals.low_pass(signal, self.rate, cutoff), self.rate, times)

        return Motion(rate, smooth(self.root), unit(smooth(rotation.continuous(self.rotations))))

    def extended(self) -> Motion:
        """Extrapolate one frame at each end, so that every frame has an acceleration."""
        return self._extended

    def deviated(self, deviation: Array) -> Motion:
        """Rotate the tiring joints further by `deviation`."""
        local = deviate(self.local_rotations(), deviation)
        return Motion(self.rate, self.root, kinematics.world_rotations(PARENTS, local))

    @cached_property
    def _local(self) -> Array:
        return kinematics.local_rotations(PARENTS, self.rotations)

    @cached_property
    def _joints(self) -> dict[bytes, Array]:
        return {}

    @cached_property
    def _extended(self) -> Motion:
        rotations = unit(signals.extend(rotation.continuous(self.rotations), 1))
        return Motion(self.rate, signals.extend(self.root, 1), rotations)


def deviate(local: Array, deviation: Array) -> Array:
    """Compute q ⊕ δ, for `(frames, joints, 3)` rotation vectors in the parents' frames."""
    turned = local.copy()
    turned[:, TIRING] = rotation.multiply(rotation.from_rotvec(deviation), local.take(TIRING, 1))
    return turned
