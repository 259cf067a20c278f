"""Forward kinematics on a joint tree. Parents precede their children, and a root's is -1."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from . import rotation
from .arrays import Array

_FEW_JOINTS = 64
_BLOCK_FRAMES = 512  # what stays in the processor's cache


def world_rotations(parents: Sequence[int], local: Array) -> Array:
    """Chain `(frames, joints, 4)` rotations, each given in its parent's frame."""
    # Joint by joint, each one's frames lie together in memory.
    world = local.swapaxes(0, 1).copy()
    for level, above in _levels(tuple(parents)):
        world[level] = rotation.multiply(world[above], world[level])
    return np.ascontiguousarray(world.swapaxes(0, 1))


def local_rotations(parents: Sequence[int], world: Array) -> Array:
    """Express world rotations in their parents' frames, undoing `world_rotations`."""
    return rotation.relative(parent_rotations(parents, world), world)


def parent_rotations(parents: Sequence[int], world: Array) -> Array:
    """The world rotation of each joint's parent, which for a root is the identity."""
    above = world.take(parents, axis=1)
    above[:, np.asarray(parents) < 0] = rotation.IDENTITY
    return above


def world_positions(
    parents: Sequence[int], world: Array, offsets: Array, joints: Sequence[int] | None = None
) -> Array:
    """Joint positions `(frames, joints, 3)`, from offsets in the parents' frames.

    It is quicker to ask for only some `joints`.
    """
    wanted = range(len(parents)) if joints is None else joints
    needed, above, sums = _paths(tuple(parents), tuple(wanted))
    positions = np.empty((len(world), len(wanted), 3))
    for start in range(0, len(world), _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        turns = world[block].take(above, axis=1)
        turns[:, above < 0] = rotation.IDENTITY
        own = offsets[block] if offsets.ndim == 3 and len(offsets) > 1 else offsets
        spans = rotation.rotate(turns, own if joints is None else own.take(needed, axis=-2))
        if len(needed) > _FEW_JOINTS:
            positions[block] = sums.T @ spans
        else:
            positions[block] = (spans.reshape(len(spans), -1) @ sums).reshape(len(spans), -1, 3)
    return positions


def subtrees(parents: Sequence[int]) -> Array:
    """A matrix whose row for each joint holds 1 at that joint and at its descendants."""
    carried = np.eye(len(parents))
    for joint in reversed(range(len(parents))):
        if parents[joint] >= 0:
            carried[parents[joint]] += carried[joint]
    return carried


@lru_cache
def _paths(parents: tuple[int, ...], joints: tuple[int, ...]) -> tuple[Array, Array, Array]:
    """The joints on the way to `joints`, their parents, and the matrix that adds up their spans.

    For few joints, that does all frames in one product, and not in one for each frame.
    """
    carried = subtrees(parents)[:, joints]
    needed = np.flatnonzero(carried.any(axis=1))
    sums = carried[needed] if len(needed) > _FEW_JOINTS else np.kron(carried[needed], np.eye(3))
    return needed, np.take(parents, needed), sums


@lru_cache
def _levels(parents: tuple[int, ...]) -> list[tuple[Array, Array]]:
    """The joints below the roots, grouped by depth, each group with its parents."""
    depths: list[int] = []
    for parent in parents:
        depths.append(0 if parent < 0 else depths[parent] + 1)
    levels = (
        np.flatnonzero(np.equal(depths, depth)) for depth in range(1, max(depths, default=0) + 1)
    )
    return [(level, np.take(parents, level)) for level in levels]
