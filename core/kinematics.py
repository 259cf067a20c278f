"""Forward kinematics on a joint tree. Parents precede their children, and a root's is -1."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from . import rotation
from .arrays import Array


def world_rotations(parents: Sequence[int], local: Array) -> Array:
    """Chain `(frames, joints, 4)` rotations, each given in its parent's frame."""
    world = local.copy()
    for level in _levels(parents):
        above = [parents[joint] for joint in level]
        world[:, level] = rotation.multiply(world[:, above], local[:, level])
    return world


def local_rotations(parents: Sequence[int], world: Array) -> Array:
    """Express world rotations in their parents' frames, undoing `world_rotations`."""
    return rotation.relative(parent_rotations(parents, world), world)


def parent_rotations(parents: Sequence[int], world: Array) -> Array:
    """The world rotation of each joint's parent, which for a root is the identity."""
    above = world[:, list(parents)]
    above[:, np.asarray(parents) < 0] = rotation.IDENTITY
    return above


def world_positions(parents: Sequence[int], world: Array, offsets: Array) -> Array:
    """Joint positions `(frames, joints, 3)`, from offsets in the parents' frames."""
    return subtrees(parents).T @ rotation.rotate(parent_rotations(parents, world), offsets)


def subtrees(parents: Sequence[int]) -> Array:
    """A matrix whose row for each joint holds 1 at that joint and at its descendants."""
    carried = np.eye(len(parents))
    for joint in reversed(range(len(parents))):
        if parents[joint] >= 0:
            carried[parents[joint]] += carried[joint]
    return carried


def _levels(parents: Sequence[int]) -> list[list[int]]:
    """The joints below the roots, grouped by depth."""
    depths: list[int] = []
    levels: dict[int, list[int]] = {}
    for joint, parent in enumerate(parents):
        depths.append(0 if parent < 0 else depths[parent] + 1)
        levels.setdefault(depths[-1], []).append(joint)
    return [levels[depth] for depth in range(1, len(levels))]
