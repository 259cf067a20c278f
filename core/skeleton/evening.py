"""Taking a scale that squashes or mirrors a whole rig out of its poses, and putting it back.

An evening is the matrix `(3, 3)` from the rig's world to one in which it has no such scale. A
linear map keeps what is planted still and what touches in touch, so a rig can tire in that world.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import rotation
from ..arrays import Array, X, Y, cross, norm, unit
from .humanoid import Humanoid
from .skeleton import Poses


def mapped(matrix: Array, places: Array, turns: Array) -> tuple[Array, Array]:
    """Map places and rotations linearly. The matrix's inverse undoes that exactly.

    As where a bone's matrix is read, its Y axis is kept, and a mirrored frame is its negative.
    """
    signed = matrix.T * np.sign(np.linalg.det(matrix))
    x, y = (unit(rotation.rotate(turns, axis) @ signed) for axis in (X, Y))
    z = unit(cross(x, y))
    return places @ matrix.T, rotation.from_matrix(np.stack([cross(y, z), y, z], axis=-1))


def mapped_poses(matrix: Array | None, poses: Poses) -> Poses:
    if matrix is None:
        return poses
    return Poses(poses.bones, *mapped(matrix, poses.heads, poses.rotations))


def mapped_rest(matrix: Array | None, humanoid: Humanoid) -> Humanoid:
    if matrix is None:
        return humanoid
    rest = humanoid.skeleton
    heads, turns = mapped(matrix, rest.heads, rest.rotations)
    skeleton = replace(rest, heads=heads, tails=rest.tails @ matrix.T, rotations=turns)
    return replace(humanoid, skeleton=skeleton)


def keeping_strides(evening: Array, humanoid: Humanoid, poses: Poses) -> Array:
    """Scale an evening so that lengths along the steps stay, and with them speeds."""
    apart = humanoid.across(poses, "foot")
    apart = apart - apart.mean(axis=0)
    return evening / norm(evening @ np.linalg.eigh(apart.T @ apart)[1][:, -1])


def unmirroring(evening: Array | None, up: Array) -> Array:
    """Add a mirror that keeps `up` to an evening."""
    mirror = np.diag([1.0, -1.0, 1.0] if up[0] else [-1.0, 1.0, 1.0])
    return mirror if evening is None else mirror @ evening
