"""A rig's bones and poses, as plain arrays in the rig's own world and units."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import rotation
from ..arrays import Array


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A rig's bones at rest. Parents come before their children."""

    names: tuple[str, ...]
    parents: tuple[int, ...]
    heads: Array
    tails: Array
    rotations: Array
    deforms: Array

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def _children(self) -> dict[str | None, list[str]]:
        children: dict[str | None, list[str]] = {None: [], **{name: [] for name in self.names}}
        for name in self.names:
            children[self.parent(name)].append(name)
        return children

    def head(self, bone: str) -> Array:
        return self.heads[self.index[bone]]

    def tail(self, bone: str) -> Array:
        return self.tails[self.index[bone]]

    def in_bone_frame(self, bone: str, point: Array) -> Array:
        """Convert a world point to the coordinates of a bone at rest."""
        return rotation.unrotate(self.rotations[self.index[bone]], point - self.head(bone))

    def parent(self, bone: str) -> str | None:
        parent = self.parents[self.index[bone]]
        return self.names[parent] if parent >= 0 else None

    def children(self, bone: str | None) -> list[str]:
        """List a bone's children, or the roots for None."""
        return self._children[bone]

    def lineage(self, bone: str) -> list[str]:
        """List the bones from the root down to `bone` itself."""
        line = [bone]
        while (parent := self.parent(line[-1])) is not None:
            line.append(parent)
        return line[::-1]

    def path(self, top: str, bottom: str) -> list[str]:
        """List the bones from `top` down to `bottom` inclusive, or none if it is no ancestor."""
        line = self.lineage(bottom)
        return line[line.index(top) :] if top in line else []

    def subtree(self, bone: str) -> list[str]:
        """List `bone` and all its descendants, breadth first."""
        found = [bone]
        for name in found:
            found.extend(self.children(name))
        return found

    def common_ancestor(self, *bones: str) -> str | None:
        shared = [
            rank[0] for rank in zip(*map(self.lineage, bones), strict=False) if len(set(rank)) == 1
        ]
        return shared[-1] if shared else None

    def rearranged(self, parent_of: dict[str, str | None]) -> Skeleton:
        """Keep only the bones in `parent_of`, under the parents that it gives them."""
        order = [bone for bone, parent in parent_of.items() if parent is None]
        below: dict[str | None, list[str]] = {}
        for bone, parent in parent_of.items():
            below.setdefault(parent, []).append(bone)
        for bone in order:
            order.extend(below.get(bone, ()))
        place: dict[str | None, int] = {None: -1} | {bone: i for i, bone in enumerate(order)}
        rows = [self.index[bone] for bone in order]
        arrays = self.heads[rows], self.tails[rows], self.rotations[rows], self.deforms[rows]
        return Skeleton(tuple(order), tuple(place[parent_of[bone]] for bone in order), *arrays)

    def transformed(self, turn: Array, scale: float) -> Skeleton:
        """Rotate and scale the skeleton about the world's origin."""
        heads, tails = (scale * rotation.rotate(turn, ends) for ends in (self.heads, self.tails))
        turned = rotation.multiply(turn, self.rotations)
        return Skeleton(self.names, self.parents, heads, tails, turned, self.deforms)

    def rest(self, bones: Iterable[str]) -> Poses:
        """Return the rest pose of `bones`, as one frame."""
        return Poses(self.names, self.heads[None], self.rotations[None]).only(bones)


@dataclass(frozen=True, eq=False)
class Poses:
    """The world transforms of some of a rig's bones over time."""

    bones: tuple[str, ...]
    heads: Array
    """Positions, `(frames, bones, 3)`."""
    rotations: Array
    """Quaternions, `(frames, bones, 4)`."""

    @classmethod
    def joined(cls, parts: Sequence[Poses]) -> Poses:
        heads = np.concatenate([part.heads for part in parts])
        return cls(parts[0].bones, heads, np.concatenate([part.rotations for part in parts]))

    def __len__(self) -> int:
        return len(self.heads)

    def __getitem__(self, frames: slice | Array) -> Poses:
        return Poses(self.bones, self.heads[frames], self.rotations[frames])

    def only(self, bones: Iterable[str]) -> Poses:
        bones = tuple(bones)
        columns = [self.bones.index(bone) for bone in bones]
        return Poses(bones, self.heads.take(columns, 1), self.rotations.take(columns, 1))

    def transformed(self, turn: Array, scale: float) -> Poses:
        """Rotate and scale the poses about the world's origin."""
        heads = scale * rotation.rotate(turn, self.heads)
        return Poses(self.bones, heads, rotation.multiply(turn, self.rotations))

    def head(self, bone: str) -> Array:
        return self.heads[:, self.bones.index(bone)]

    def rotation(self, bone: str) -> Array:
        return self.rotations[:, self.bones.index(bone)]

    def point(self, bone: str, offset: Array) -> Array:
        """Return the world positions of a point that is fixed in the bone's frame."""
        return self.head(bone) + rotation.rotate(self.rotation(bone), offset)
