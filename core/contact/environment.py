"""The surfaces round a character: what it rests on, what it must keep out of, what carries it.

Surfaces are clouds of points, so any mesh will do, open or closed. Lengths are in metres.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, dot, norm, unit
from ..body.model import GRAVITY
from ..libraries import loading
from ..skeleton.take import Take

SPACING = 0.025  # between a surface's points: less than a wrist is wide
REACH = 0.6
"""The distance beyond which a surface is out of any sag's way."""

Path = tuple[Array, Array]
"""An object's places `(frames, 3)` and rotations `(frames, 4)`."""

_CELL_KEY = np.array([1 << 42, 1 << 21, 1])  # makes one number of a grid cell's three
_NEIGHBOURS = 4  # points that are averaged, as the way to one alone is too ragged for a normal
_STRETCH = 1.5  # of a take's path, for which one box of surface is sampled
_RUG = 0.06  # above the lowest joint: what is lower is the floor, which has rules of its own
_STEPS = 6  # in which a point slides, each shorter than a hand is thick
_THROUGH = 0.02  # a surface this near the trunk's axis passes through the body
_GHOSTLY = 0.25  # of the frames near a thing: who passes through it so often ignores it
_GLANCES = 60  # frames, on which that is judged
_SHAKY = 0.03  # m/s; feet that are stiller than this on average need no platform to explain them
_SWINGING = 0.3  # m/s; a foot that is faster is off the ground, and how much faster is no matter


@dataclass(frozen=True, eq=False)
class Environment:
    """The surfaces near a take, by its frames."""

    surfaces: list[tuple[Any, Path | None]]
    """A k-d tree of each thing's points, in its own frame if it has a path."""

    @classmethod
    def of(cls, take: Take, shapes: Mapping[str, Array], paths: Mapping[str, Path]) -> Environment:
        """Gather the `(n, 3, 3)` triangles of `shapes` that come near a take.

        A thing that the body passes through, such as Blender's default cube, is left out.
        """
        with loading("SciPy"):
            from scipy.spatial import cKDTree

        tree_of = partial(cKDTree, balanced_tree=False)  # which is built in half the time
        still, surfaces = [], []
        for name, triangles in shapes.items():
            path = paths.get(name)
            joints, axes = _local(take.heads, path), _trunk_axes(take, path)
            boxes = _boxes(joints, floor=None if path else _RUG)
            # A little of a surface is enough to see that the body is in it most of the time.
            tight = np.array([axes.min(axis=(0, 1, 2)), axes.max(axis=(0, 1, 2))])
            tight += [[-_THROUGH], [_THROUGH]]
            nearest = tree_of(_points_in(triangles, _within(boxes, tight)))
            through = _frames_near(nearest, axes, _THROUGH)
            if through > _GHOSTLY * axes.shape[1]:
                continue
            tree = tree_of(_points_in(triangles, boxes))
            if tree.n and not (
                through and through > _GHOSTLY * _frames_near(tree, axes, REACH / 2)
            ):
                surfaces += [(tree, path)] if path else []
                still += [] if path else [tree]
        if still[1:]:
            still = [tree_of(np.vstack([tree.data for tree in still]))]
        return cls([*surfaces, *((tree, None) for tree in still)])

    def nearest(self, points: Array, is_asked: Array | bool = True) -> tuple[Array, Array]:
        """Find how far `(frames, n, 3)` points are from a surface, up to `REACH`, and which way.

        The directions point away from the surface, and are zero where none is in reach.
        """
        distances, normals = np.full(points.shape[:2], REACH), np.zeros_like(points)
        asked = np.nonzero(np.broadcast_to(is_asked, distances.shape))
        for tree, path in self.surfaces:
            local = _local(points, path)[asked]
            gaps, rows = tree.query(local, _NEIGHBOURS, distance_upper_bound=REACH)
            is_nearer = np.isfinite(gaps[:, -1]) & (gaps[:, 0] < distances[asked])
            away = unit(local[is_nearer] - tree.data[rows[is_nearer]].mean(axis=1))
            nearer = asked[0][is_nearer], asked[1][is_nearer]
            distances[nearer] = gaps[is_nearer, 0]
            normals[nearer] = rotation.rotate(path[1][nearer[0]], away) if path else away
        return distances, normals

    def push_out(self, old: Array, new: Array, radii: Array | float) -> Array:
        """Find the pushes that keep spheres out of all surfaces, on their way from `old` to `new`.

        They slide along what they meet. Each may stay as deep as it is at `old`.
        """
        start, step = self.nearest(old)[0], (new - old) / _STEPS
        is_near, points = start < np.minimum(norm(new - old) + radii, REACH), old
        if not is_near.any():
            return np.zeros_like(old)
        for _ in range(_STEPS):
            distances, normals = self.nearest(points, is_near)
            depths = -dot(step, normals) - (distances - np.minimum(start, radii))
            points = points + step + normals * depths.clip(0)[..., None]
        return (points - new) * is_near[..., None]


def platform_velocity(take: Take, paths: Iterable[Path]) -> Array | None:
    """Find the velocity `(frames, 3)` of the lift or the deck that a take stands on, if any.

    That is the one of `paths` against which its feet are clearly stiller than in the world.
    """
    feet, rate = take.heads[:, take.figure.pair("foot")], take.rate
    under, steps = feet.mean(axis=1, keepdims=True), signals.velocity(feet, rate)

    def unrest(velocity: Array) -> float:
        return float(norm(steps - velocity[:, None]).min(axis=1).clip(0, _SWINGING).mean())

    best, least = None, unrest(np.zeros((1, 3))) / 2
    for places, turns in paths if 2 * least > _SHAKY and len(take) > 2 else ():
        spot = _local(under, (places, turns))[:-1, 0]
        velocity = (places[1:] + rotation.rotate(turns[1:], spot) - under[:-1, 0]) * rate
        velocity = np.vstack([velocity, velocity[-1:]])
        lift = signals.moving_average(signals.velocity(velocity[:, 2], rate), round(rate / 8))
        # What falls freely is a jump that was keyed on the object.
        if unrest(velocity) < least and lift.min() > -GRAVITY / 2:
            best, least = velocity, unrest(velocity)
    return best


def surface_points(triangles: Array, box: Array, spacing: float) -> Array:
    """Sample a surface within `box`, so that none is much over half a `spacing` from a point."""
    found = [np.zeros((0, 3))]
    while len(triangles):
        corners = triangles.swapaxes(0, 1)
        highs, lows = reduce(np.maximum, corners), reduce(np.minimum, corners)
        is_near = reduce(np.logical_and, ((highs >= box[0]) & (lows <= box[1])).T)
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
    points = points[reduce(np.logical_and, ((points >= box[0]) & (points <= box[1])).T)]
    cells = ((points - box[0]) / (spacing / 2)).astype(np.int64) @ _CELL_KEY
    return points[np.unique(cells, return_index=True)[1]]


def _lattice(count: int) -> Array:
    """Make barycentric weights, with `count` steps along each edge."""
    high, low = np.tril_indices(max(count, 1) + 1)
    return np.column_stack([low, high - low, high.max() - high]) / high.max()


def _local(points: Array, path: Path | None) -> Array:
    """Take `(frames, n, 3)` points into the frame of a thing that moves along `path`."""
    return rotation.unrotate(path[1][:, None], points - path[0][:, None]) if path else points


def _boxes(joints: Array, floor: float | None) -> list[Array]:
    """Cover all that `(frames, n, 3)` joints could reach with `(2, 3)` boxes, above any floor."""
    cells, boxes = (joints[:, 0] // _STRETCH).astype(np.int64) @ _CELL_KEY, []
    for cell in np.unique(cells):
        own = joints[cells == cell].reshape(-1, 3).T.copy()
        box = np.array([own.min(axis=1) - REACH, own.max(axis=1) + REACH])
        box[0] += 0 if floor is None else (REACH + floor) * Z
        boxes.append(box)
    return boxes


def _within(boxes: list[Array], bounds: Array) -> list[Array]:
    """Cut boxes to `bounds`. Those that then overlap much are quicker to sample as one."""
    cut = np.clip(boxes, *bounds)
    whole = np.array([cut[:, 0].min(axis=0), cut[:, 1].max(axis=0)])
    is_compact = np.ptp(whole, axis=0).prod() <= np.ptp(cut, axis=1).prod(axis=1).sum()
    return [whole] if is_compact else list(cut)


def _points_in(triangles: Array, boxes: list[Array]) -> Array:
    return np.vstack([surface_points(triangles, box, SPACING) for box in boxes])


def _trunk_axes(take: Take, path: Path | None) -> Array:
    """Set points along the spine and the thighs, `(points, some frames, 3, 3)`."""
    figure, some = take.figure, slice(None, None, len(take) // _GLANCES + 1)
    shoulders = take.heads[:, figure.pair("upper_arm")].mean(axis=1, keepdims=True)
    ends = np.hstack([shoulders, take.heads[:, figure.pair("shin")]])
    joints = _local(np.hstack([take.root[:, None], ends]), path)[some]
    return np.linspace(joints[:, :1], joints[:, 1:], 24)


def _frames_near(tree: Any, axes: Array, distance: float) -> int:
    gaps = tree.query(axes, distance_upper_bound=distance)[0]
    return np.count_nonzero(np.isfinite(gaps).any(axis=(0, 2)))
