"""A figure's motion: what is retargeted, cut and joined."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import kinematics, rotation, signals
from ..arrays import Array, unit
from .figure import Figure


@dataclass(frozen=True, eq=False)
class Take:
    """An animation of a `Figure`: a root path and local rotations.

    Unlike the body's `Motion` it keeps every bone, so that it can be played by itself.
    """

    figure: Figure
    rate: float
    root: Array
    """The path of the point midway between the hips, `(frames, 3)`."""
    rotations: Array
    """Local rotations, `(frames, bones, 4)`, in the parents' frames."""

    @classmethod
    def joined(cls, parts: Sequence[Take]) -> Take:
        root = np.concatenate([part.root for part in parts])
        return replace(parts[0], root=root, rotations=np.concatenate([p.rotations for p in parts]))

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, frames: slice | Array) -> Take:
        return replace(self, root=self.root[frames], rotations=self.rotations[frames])

    @property
    def seconds(self) -> float:
        return (len(self) - 1) / self.rate

    @cached_property
    def world(self) -> Array:
        """World rotations, `(frames, bones, 4)`."""
        return kinematics.world_rotations(self.figure.parents, self.rotations)

    @cached_property
    def heads(self) -> Array:
        """World positions of the bones' heads, `(frames, bones, 3)`."""
        figure = self.figure
        pelvis = self.root + rotation.rotate(self.rotations[:, 0], figure.offsets[0])
        from_root = kinematics.world_positions(figure.parents, self.world, figure.offsets)
        return from_root + (pelvis - figure.offsets[0])[:, None]

    def soles(self) -> Array:
        """Return the world positions of the figure's sole points, `(frames, 2, 2, 3)`."""
        feet = self.figure.pair("foot")
        turned = rotation.rotate(self.world[:, feet, None], self.figure.soles)
        return self.heads[:, feet, None] + turned

    def at(self, times: Array, rate: float) -> Take:
        """Sample the take at `times`, in seconds, into a take that plays at `rate`."""
        rotations = signals.resample(rotation.continuous(self.rotations), self.rate, times)
        return Take(
            self.figure, rate, signals.resample(self.root, self.rate, times), unit(rotations)
        )

    def resampled(self, rate: float) -> Take:
        if abs(rate - self.rate) < 1e-6:
            return self
        return self.at(np.arange(int(self.seconds * rate + 1e-3) + 1) / rate, rate)
