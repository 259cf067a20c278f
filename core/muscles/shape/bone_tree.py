"""The parts that carry baked lines, as a hierarchy of bones.

Each bone hangs on the one in which its head moves least. Most then need no keys for their location.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ... import rotation
from ...arrays import Array, norm
from ..frames import transform_points
from ..model import Binding
from ..parts import PARTS, TRUNK, kind_of
from .strands import Strands

_MOST_FRAMES = 64  # that are looked at to choose the parents
_STILL = 1e-5  # metres: heads that move less count as equally still
_FURTHEST = 10.0  # metres: the bones' distance breaks such a tie, as a share of this


@dataclass(frozen=True, eq=False)
class BoneTree:
    """Bones that rest in the stance with its axes, parents first, and their motion in a clip."""

    rows: list[int]
    """The row of `PartFrames` that each bone moves as."""
    parents: list[int]
    """Each bone's parent, or -1 for the first."""
    heads: Array
    shifts: Array
    """Each bone's location in its parent, `(frames, bones, 3)`."""
    turns: Array
    """And its rotation, `(frames, bones, 4)`."""

    @classmethod
    def of(cls, strands: Strands, parts: Array) -> BoneTree:
        """Build the bones that carry `strands`, from the matrices of `PartFrames.at`."""
        binding, rows = strands.tracer.muscles.binding, np.unique(strands.rows)
        pivots = [_pivot(binding, part) for part in PARTS]
        pivots += [binding.bones[bone].head for bone in strands.tracer.bones]
        heads, moved = np.array(pivots)[rows], parts[:, rows]
        parent_of = _tree(_costs(moved[:: len(moved) // _MOST_FRAMES + 1], heads, binding.metres))
        order = list(parent_of)
        parents = [-1, *(order.index(parent_of[bone]) for bone in order[1:])]
        heads, local = heads[order], moved[:, order]
        local[:, 1:] = np.linalg.inv(local[:, parents[1:]]) @ local[:, 1:]
        turns = rotation.continuous(rotation.from_matrix(local[..., :3, :3]))
        shifts = transform_points(local, heads) - heads
        return cls(rows[order].tolist(), parents, heads, shifts, turns)


def _pivot(binding: Binding, name: str) -> tuple[float, float, float]:
    """Return the point of the stance that a part turns about."""
    part, kind = binding.parts[name], kind_of(name)
    if kind == "scapula":
        return binding.joints[name.replace(kind, "upper_arm")]
    return binding.bones[part.bone].head if kind in (*TRUNK, "clavicle") else part.origin


def _costs(moved: Array, heads: Array, metres: float) -> Array:
    """Rate each bone as the parent of each other one, `(parents, children)`."""
    seen = transform_points(
        np.linalg.inv(moved)[:, :, None], transform_points(moved, heads)[:, None]
    )
    wander = np.maximum(norm(np.ptp(seen, axis=0)) * metres, _STILL)
    return wander + _STILL * norm(heads[:, None] - heads) * metres / _FURTHEST


def _tree(costs: Array) -> dict[int, int]:
    """Map bones to their parents, growing from the first by the cheapest link each time."""
    parents = {0: -1}
    while loose := [bone for bone in range(len(costs)) if bone not in parents]:
        links = costs[np.ix_(list(parents), loose)]
        parent, child = np.unravel_index(links.argmin(), links.shape)
        parents[loose[child]] = list(parents)[parent]
    return parents
