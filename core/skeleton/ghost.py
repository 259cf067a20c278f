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


@dataclass(frozen=True, eq=False)
class Ghost:
    humanoid: Humanoid
    frames: Array
    poses: Poses

    def pose_at(self, frame: float) -> Poses:
        place = float(np.interp(frame, self.frames, np.arange(len(self.frames))))
        pair, share = self.poses[np.array([int(place), int(np.ceil(place))])], place % 1
        heads = pair.heads[:1] + share * np.diff(pair.heads, axis=0)
        return Poses(
            pair.bones, heads, rotation.slerp(pair.rotations[:1], pair.rotations[1:], share)
        )

    def surface(self, pose: Poses) -> tuple[Array, Array, Array]:
        """Vertices, their normals, and triangles."""
        columns, vertices, normals, triangles = self._bound
        turns = pose.rotations[0, columns]
        placed = pose.heads[0, columns] + rotation.rotate(turns, vertices)
        return placed, rotation.rotate(turns, normals), triangles

    def joints(self, pose: Poses) -> Array:
        """Those that tire."""
        places = joint_bones(self.humanoid)
        return np.vstack([self.humanoid.tip(pose, b) if tip else pose.head(b) for b, tip in places])

    @cached_property
    def stature(self) -> float:
        return stance.stature(self.humanoid, self.poses[-1:])

    @cached_property
    def _bound(self) -> tuple[Array, Array, Array, Array]:
        """Each vertex's bone, its place and normal in that bone's frame, and the triangles."""
        rest = self.humanoid.rest()
        pose = rest.only(self.poses.bones) if self._fits(rest) else self.poses[-1:]
        figure = mannequin(self.humanoid, pose)
        a, b, c, d = figure.vertices[figure.faces.T]
        normals = np.zeros_like(figure.vertices)
        np.add.at(normals, figure.faces, cross(c - a, d - b)[:, None])
        columns = np.array([pose.bones.index(bone) for bone in figure.bones])
        turns = pose.rotations[0, columns]
        return (
            columns,
            rotation.unrotate(turns, figure.vertices - pose.heads[0, columns]),
            rotation.unrotate(turns, unit(normals)),
            figure.faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3),
        )

    def _fits(self, rest: Poses) -> bool:
        """Some rigs rest in no human pose, or at another size than they move at."""
        size = stance.stature(self.humanoid, rest) / self.stature
        return stance.rests_standing(self.humanoid) and abs(size - 1) < 0.05


def joint_bones(humanoid: Humanoid) -> list[tuple[str, bool]]:
    """For each joint that tires: the bone that it is on, and whether at the tip of that."""
    spine, neck, bones = humanoid.spine, humanoid.neck, humanoid.roles
    places = {
        "trunk": (spine[len(spine) // 2], False),
        "neck": (neck[0], False) if neck else (spine[-1], True),
    }
    for joint, segment in zip(ALL_JOINTS, ALL_SEGMENTS, strict=True):
        if joint not in places:
            role, above = SEGMENTS[segment], SEGMENTS[PARENTS[segment]]
            places[joint] = (bones[role], False) if role in bones else (bones[above], True)
    return list(places.values())
