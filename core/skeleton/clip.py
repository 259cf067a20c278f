"""A whole animated skeleton outside Blender: what files are read into, and armatures built from."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import kinematics, rotation
from ..arrays import TINY, Array, Z, norm
from .skeleton import Poses, Skeleton


@dataclass(frozen=True, eq=False)
class Clip:
    """A skeleton and its animation, as a motion file holds them.

    At rest every joint has the world's axes. Parents come before their children.
    """

    names: tuple[str, ...]
    parents: tuple[int, ...]
    offsets: Array
    """Each joint's rest position from its parent, `(joints, 3)`."""
    tips: dict[str, Array]
    """The end of a joint's bone, from the joint, for those with no children to show it."""
    rate: float
    rotations: Array
    """Local rotations, `(frames, joints, 4)`, in the parents' frames."""
    positions: dict[str, Array]
    """Animated offsets, `(frames, 3)`, for the joints that translate."""
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rotations)

    def transformed(self, turn: Array, scale: float = 1.0) -> Clip:
        """Rotate and scale the clip about the world's origin."""
        matrix = rotation.to_matrix(turn).T
        rotations = self.rotations.copy()
        rotations[..., 1:] = self.rotations[..., 1:] @ matrix
        return replace(
            self,
            offsets=self.offsets @ matrix * scale,
            tips={name: tip @ matrix * scale for name, tip in self.tips.items()},
            rotations=rotations,
            positions={name: path @ matrix * scale for name, path in self.positions.items()},
        )

    def with_one_root(self) -> Clip:
        """Put several roots, which few programs can read, under one new, still root."""
        if self.parents.count(-1) == 1:
            return self
        return replace(
            self,
            names=("Scene_Root", *self.names),
            parents=(-1, *(parent + 1 for parent in self.parents)),
            offsets=np.vstack([np.zeros(3), self.offsets]),
            rotations=np.concatenate([rotation.identity(len(self), 1), self.rotations], axis=1),
        )

    def skeleton(self) -> Skeleton:
        """Build the rest skeleton, with each bone's tail at the mean of its children."""
        count = len(self.names)
        heads = self.offsets.copy()
        children: list[list[int]] = [[] for _ in range(count)]
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                heads[joint] += heads[parent]
                children[parent].append(joint)
        # Blender deletes a bone with no length, so those get a stub.
        stub = 0.005 * max(float(norm(np.ptp(heads, axis=0))), TINY) * Z
        tails = heads.copy()
        for joint, name in enumerate(self.names):
            if children[joint]:
                span = self.offsets[children[joint]].mean(axis=0)
            else:
                span = self.tips.get(name, self.offsets[joint] / 2)
            tails[joint] += span if norm(span) > stub[2] / 10 else stub
        return Skeleton(
            self.names, self.parents, heads, tails, rotation.identity(count), np.ones(count, bool)
        )

    def poses(self, frames: slice = slice(None)) -> Poses:
        """Compute every joint's world pose by forward kinematics."""
        world = kinematics.world_rotations(self.parents, self.rotations[frames])
        offsets = np.tile(self.offsets, (len(world), 1, 1))
        for name, path in self.positions.items():
            offsets[:, self.names.index(name)] = path[frames]
        return Poses(self.names, kinematics.world_positions(self.parents, world, offsets), world)
