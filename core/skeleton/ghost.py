"""A mannequin that plays a rig's poses by itself, with no object in any scene."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import rotation
from ..arrays import Array, cross, unit
from ..body.segments import ALL_JOINTS, ALL_SEGMENTS, PARENTS, SEGMENTS
from . import stance
from .humanoid import Humanoid
from .mannequin import mannequin
from .skeleton import Poses

_SAME_SIZE = 0.05  # of the stature; a rest pose that differs more is not at the clip's scale


@dataclass(frozen=True, eq=False)
class Ghost:
    """A rig's poses at some scene frames, and a mannequin to draw them with."""

    humanoid: Humanoid
    frames: Array
    poses: Poses

    def pose_at(self, frame: float) -> Poses:
        """Interpolate the pose at a scene frame."""
        row = float(np.interp(frame, self.frames, np.arange(len(self.frames))))
        pair, share = self.poses[np.array([int(row), int(np.ceil(row))])], row % 1
        heads = pair.heads[:1] + share * np.diff(pair.heads, axis=0)
        turns = rotation.slerp(pair.rotations[:1], pair.rotations[1:], share)
        return Poses(pair.bones, heads, turns)

    def surface(self, pose: Poses) -> tuple[Array, Array, Array]:
        """Skin the mannequin to `pose`, and return its vertices, normals and triangles."""
        columns, vertices, normals, triangles = self._skin
        turns = pose.rotations[0, columns]
        placed = pose.heads[0, columns] + rotation.rotate(turns, vertices)
        return placed, rotation.rotate(turns, normals), triangles

    def joints(self, pose: Poses) -> Array:
        """Return the positions of the joints that tire."""
        bones = joint_bones(self.humanoid)
        return np.vstack([self.humanoid.tip(pose, b) if tip else pose.head(b) for b, tip in bones])

    @cached_property
    def stature(self) -> float:
        return stance.stature(self.humanoid, self.poses[-1:])

    @cached_property
    def _skin(self) -> tuple[Array, Array, Array, Array]:
        """Each vertex's bone, its position and normal in that bone's frame, and the triangles."""
        rest = self.humanoid.rest()
        pose = rest.only(self.poses.bones) if self._fits(rest) else self.poses[-1:]
        mesh = mannequin(self.humanoid, pose)
        a, b, c, d = mesh.vertices[mesh.faces.T]
        normals = np.zeros_like(mesh.vertices)
        np.add.at(normals, mesh.faces, cross(c - a, d - b)[:, None])
        columns = np.array([pose.bones.index(bone) for bone in mesh.bones])
        turns = pose.rotations[0, columns]
        vertices = rotation.unrotate(turns, mesh.vertices - pose.heads[0, columns])
        triangles = mesh.faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        return columns, vertices, rotation.unrotate(turns, unit(normals)), triangles

    def _fits(self, rest: Poses) -> bool:
        """Test whether the rest pose can be skinned: it stands, and at the clip's size."""
        size = stance.stature(self.humanoid, rest) / self.stature
        return stance.rests_standing(self.humanoid) and abs(size - 1) < _SAME_SIZE


def joint_bones(humanoid: Humanoid) -> list[tuple[str, bool]]:
    """List the bone of each joint that tires, and whether the joint is at that bone's tip."""
    spine, neck, bones = humanoid.spine, humanoid.neck, humanoid.roles
    found = {
        "trunk": (spine[len(spine) // 2], False),
        "neck": (neck[0], False) if neck else (spine[-1], True),
    }
    for joint, segment in zip(ALL_JOINTS, ALL_SEGMENTS, strict=True):
        if joint not in found:
            role, above = SEGMENTS[segment], SEGMENTS[PARENTS[segment]]
            found[joint] = (bones[role], False) if role in bones else (bones[above], True)
    return list(found.values())
