"""How near a body comes to the things around it.

Things are points on their surfaces, so any mesh will do, open or closed. A body is spheres.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .. import rotation
from ..arrays import Array, Y, Z, norm
from ..body.segments import SIDES
from ..libraries import loading
from .posture import Posture
from .scene import Scene, Thing

SPACING = 0.025
FAR = 0.25
"""In metres. Anything further away counts as this far."""

_RUG = 0.03
_MOST_PROP_SPHERES = 4  # along each side


class Spheres(NamedTuple):
    centres: Array
    """`(..., n, 3)`"""
    radii: Array

    def __add__(self, other: Any) -> Spheres:
        centres = np.concatenate([self.centres, other.centres], axis=-2)
        return Spheres(centres, np.r_[self.radii, other.radii])


@dataclass(frozen=True, eq=False)
class Obstacles:
    points: Array
    owners: Array
    names: list[str]
    tree: Any

    @classmethod
    def within(
        cls, scene: Scene, box: Array, without: Collection[str] = (), spacing: float = SPACING
    ) -> Obstacles:
        """What is inside `(2, 3)` corners, but for the floor and for what is held."""
        box = np.array([np.maximum(box[0], [-np.inf, -np.inf, scene.floor + _RUG]), box[1]])
        things = (t for t in scene.values() if t.name not in without and not t.holder)
        return cls.of([(t.name, surface_points(t.surface(), box, spacing)) for t in things])

    @classmethod
    def of(cls, parts: Sequence[tuple[str, Array]]) -> Obstacles:
        """From the names of things, each with some of its points."""
        with loading("SciPy"):
            from scipy.spatial import cKDTree

        points = np.concatenate([np.zeros((0, 3)), *(own for _, own in parts)])
        owners = np.repeat(np.arange(len(parts)), [len(own) for _, own in parts])
        tree = cKDTree(points, 32, compact_nodes=False, balanced_tree=False)
        return cls(points, owners, [name for name, _ in parts], tree)

    def gaps(self, spheres: Spheres, far: float = FAR) -> Array:
        """`(..., n)`: from each sphere to the nearest surface. Negative where they overlap."""
        reach = far + float(spheres.radii.max())
        distances = self.tree.query(spheres.centres, distance_upper_bound=reach)[0]
        return np.minimum(distances - spheres.radii, far)

    def nearest_to(self, spheres: Spheres) -> str:
        """The name of the thing that they come closest to."""
        worst = spheres.centres.reshape(-1, 3)[self.gaps(spheres).argmin()]
        return self.names[self.owners[self.tree.query(worst)[1]]]


def surface_points(triangles: Array, box: Array, spacing: float) -> Array:
    """Points within `box`, so that none of the surface is much over half a `spacing` from one."""
    found = [np.zeros((0, 3))]
    while len(triangles):
        is_near = ((triangles.max(axis=1) >= box[0]) & (triangles.min(axis=1) <= box[1])).all(1)
        triangles = triangles[is_near]
        edges = norm(triangles - np.roll(triangles, -1, axis=1))
        is_small = edges.max(axis=1, initial=0) <= 8 * spacing
        for count in np.unique(counts := np.ceil(edges[is_small].max(1, initial=0) / spacing)):
            found.append(
                (_lattice(int(count)) @ triangles[is_small][counts == count]).reshape(-1, 3)
            )
        # The rest are halved across their longest edge.
        order = (edges[~is_small].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[~is_small], order[..., None], 1).swapaxes(0, 1)
        middle = (a + b) / 2
        triangles = np.concatenate([np.stack([a, middle, c], 1), np.stack([middle, b, c], 1)])
    points = np.concatenate(found)
    points = points[((points >= box[0]) & (points <= box[1])).all(axis=1)]
    cells = ((points - box[0]) / (spacing / 2)).astype(np.int64) @ [1 << 42, 1 << 21, 1]
    return points[np.unique(cells, return_index=True)[1]]


def _lattice(count: int) -> Array:
    """Barycentric weights, with `count` steps along each edge."""
    high, low = np.tril_indices(max(count, 1) + 1)
    return np.column_stack([low, high - low, high.max() - high]) / high.max()


# Radii in metres, for a grown person.
def arm(posture: Posture, role: str) -> Spheres:
    """From the shoulder to the knuckles."""
    shoulder, elbow, wrist = (posture.heads[..., b, :] for b in posture.figure.limb(role))
    size = posture.figure.size
    knuckles = wrist + rotation.rotate(posture.rotation(role), -0.09 * size * Z)
    return (
        _along(shoulder, elbow, (0.055, 0.05, 0.047, 0.045), size)
        + _along(elbow, wrist, (0.043, 0.042, 0.038, 0.034, 0.03), size)
        + _along(wrist, knuckles, (0.027, 0.025, 0.022), size, to_the_end=True)
    )


def trunk(posture: Posture) -> Spheres:
    """With the head."""
    size = posture.figure.size
    shoulders = (posture.position("upper_arm.L") + posture.position("upper_arm.R")) / 2
    skull = rotation.rotate(posture.rotation("head"), size * (0.08 * Z - 0.02 * Y))
    head = Spheres((posture.position("head") + skull)[..., None, :], np.array([0.115 * size]))
    return _along(posture.root, shoulders, (0.13, 0.125, 0.13, 0.13), size) + head


def legs(posture: Posture) -> Spheres:
    size, parts = posture.figure.size, []
    for side, soles in zip(SIDES, posture.figure.soles, strict=True):
        hip, knee, ankle = (posture.heads[..., b, :] for b in posture.figure.limb(f"foot.{side}"))
        toes = soles[1] + size * (0.04 * Z - 0.04 * Y)
        toes = ankle + rotation.rotate(posture.rotation(f"foot.{side}"), toes)
        parts.append(
            _along(hip, knee, (0.085, 0.08, 0.07, 0.065), size)
            + _along(knee, ankle, (0.06, 0.058, 0.055, 0.048, 0.043), size)
            + _along(ankle, toes, (0.045, 0.04, 0.035), size, to_the_end=True)
        )
    return parts[0] + parts[1]


def body(posture: Posture) -> Spheres:
    return trunk(posture) + legs(posture) + arm(posture, "hand.L") + arm(posture, "hand.R")


def filling(thing: Thing) -> Spheres:
    """In its own frame: spheres inside its box, and near its surface."""
    low, high = thing.bounds
    radius = float(np.clip((high - low).min() / 2, 0.012, 0.04))
    counts = np.clip(np.round((high - low) / (2 * radius)), 1, _MOST_PROP_SPHERES).astype(int)
    inset = np.minimum(radius, (high - low) / 2)
    axes = [
        np.linspace(a, b, n) if n > 1 else [(a + b) / 2]
        for a, b, n in zip(low + inset, high - inset, counts, strict=True)
    ]
    centres = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)
    skin = surface_points(thing.triangles, np.add(thing.bounds, [[-1], [1]]), SPACING)
    if len(skin):
        nearest = norm(centres[:, None] - skin).min(axis=1)
        centres = centres[nearest <= max(1.3 * radius, nearest.min())]
    return Spheres(centres, np.full(len(centres), radius))


def _along(
    start: Array, end: Array, radii: tuple[float, ...], size: float, to_the_end: bool = False
) -> Spheres:
    shares = np.linspace(0, 1, len(radii), endpoint=to_the_end)[:, None]
    return Spheres(
        start[..., None, :] + shares * (end - start)[..., None, :], np.multiply(radii, size)
    )
