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
    stretch: Array | None = None
    """What a rig that stretches adds to the figure's offsets, `(frames, bones, 3)`.

    Only a take that must match its rig exactly has it, and joining or resampling drops it.
    """

    @classmethod
    def joined(cls, parts: Sequence[Take]) -> Take:
        root = np.concatenate([part.root for part in parts])
        return cls(
            parts[0].figure, parts[0].rate, root, np.concatenate([p.rotations for p in parts])
        )

    @classmethod
    def standing(cls, figure: Figure) -> Take:
        """Make one frame with no rotation anywhere, and the hips at the origin."""
        return cls(figure, 1.0, np.zeros((1, 3)), rotation.identity(1, len(figure.names)))

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, frames: slice | Array) -> Take:
        stretch = None if self.stretch is None else self.stretch[frames]
        return Take(self.figure, self.rate, self.root[frames], self.rotations[frames], stretch)

    def scaled(self, factor: float) -> Take:
        """Make the same motion of a figure that is larger by a factor."""
        figure = self.figure
        sizes = factor * figure.offsets, factor * figure.soles, factor * figure.toe_length
        figure = replace(figure, offsets=sizes[0], soles=sizes[1], toe_length=sizes[2])
        return Take(figure, self.rate, factor * self.root, self.rotations)

    def posed(self, world: Array, root: Array | None = None) -> Take:
        """Give its bones other rotations in the world, and its root another place."""
        local = kinematics.local_rotations(self.figure.parents, world)
        take = replace(self, root=self.root if root is None else root, rotations=local)
        vars(take)["world"] = world  # which spares working it out again
        return take

    def with_root(self, root: Array) -> Take:
        """Put it on another path, keeping any world rotations that have been worked out."""
        take = replace(self, root=root)
        if "world" in vars(self):
            vars(take)["world"] = self.world
        return take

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
        return self.heads_in(self.world, self.root)

    def heads_in(self, world: Array, root: Array, bones: Sequence[int] | None = None) -> Array:
        """Find the `heads` of some bones, or of all, given other world rotations and a root."""
        offsets = self.figure.offsets + (0 if self.stretch is None else self.stretch)
        pelvis = root + rotation.rotate(world[:, 0], offsets[..., 0, :])
        from_root = kinematics.world_positions(self.figure.parents, world, offsets, bones)
        return from_root + (pelvis - offsets[..., 0, :])[:, None].repeat(from_root.shape[1], axis=1)

    def soles(self) -> Array:
        """Return the world positions of the figure's sole points, `(frames, 2, 2, 3)`."""
        feet = self.figure.pair("foot")
        turned = rotation.rotate(self.world.take(feet, 1)[:, :, None], self.figure.soles)
        return self.heads.take(feet, 1)[:, :, None] + turned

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
