"""Follow a set's lines through poses. Inside, arrays are `(things, frames, ...)`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .. import rotation
from ..arrays import Array, norm, unit
from ..errors import WindedError, listing
from ..libraries import loading
from ..skeleton.skeleton import Poses
from . import parts, wrapping
from .frames import Frames, applied
from .model import MuscleSet, Point, Wrap

ARC_POINTS = 12
"""Drawn for each wrap, in contact or not, so that a line always has as many points."""
_BLOCK_FRAMES = 96  # what stays in the processor's cache


@dataclass(frozen=True, eq=False)
class Placements:
    """Where some cylinders are, in the space of the poses."""

    names: tuple[str, ...]
    centres: Array
    """`(frames, cylinders, 3)`"""
    axes: Array
    """`(frames, cylinders, 3)`, of any length."""
    radii: Array
    """`(frames, cylinders)`"""

    def __getitem__(self, frames: slice | Array) -> Placements:
        return Placements(self.names, self.centres[frames], self.axes[frames], self.radii[frames])


@dataclass(frozen=True, eq=False)
class Paths:
    lengths: Array
    """`(frames, lines)`, exact."""
    points: Array
    """`(frames, points, 3)`: every polyline, split by `Tracer.starts`."""
    cylinders: Placements
    """All of the set's, as they were used."""
    sunk: Array
    """`(frames, lines)`: whether a point lies inside a cylinder that it should lead round."""


class SpanGroup(NamedTuple):
    """The spans that pass the same number of cylinders. Those fields are `(cylinders, spans)`."""

    lines: Array
    first: Array
    """The point that starts each span. The next point ends it."""
    cylinders: Array
    sides: Array
    middles: Array


class Tracer:
    def __init__(self, muscles: MuscleSet, hold_scapula: bool = False) -> None:
        self.muscles, self.names = muscles, muscles.names
        points = [point for muscle in muscles.muscles for point in muscle.points]
        anchors = [*points, *(cylinder.centre for cylinder in muscles.cylinders)]
        self.frames = Frames(muscles.binding, (point.bone for point in anchors), hold_scapula)
        self.bones = self.frames.bones
        """Those that poses must hold."""
        self._point_count = len(points)
        self._cylinder_names = tuple(cylinder.name for cylinder in muscles.cylinders)
        self._radii = np.array([cylinder.radius for cylinder in muscles.cylinders])
        self._weights = self._weigh(anchors)
        self._index_spans()

    def lengths(self, poses: Poses, placements: Placements | None = None) -> Array:
        """`(frames, lines)`"""
        lengths = np.empty((len(poses), len(self.names)))
        for block in blocks(len(poses), _BLOCK_FRAMES):
            moved = self.frames.derived(self.of_bones(poses[block]))
            lengths[block] = self.measure(moved, placements and placements[block])
        return lengths

    def paths(self, poses: Poses, placements: Placements | None = None) -> Paths:
        points, cylinders = self._place(self.frames.derived(self.of_bones(poses)), placements)
        solved = self._solve(points, cylinders)
        drawn = np.empty((len(poses), self.starts[-1], 3))
        drawn[:, self._slots] = points.swapaxes(0, 1)
        sunk = np.zeros((len(self.names), len(poses)), bool)
        for run, passages in zip(self.runs, solved, strict=True):
            arcs = wrapping.polyline(passages, ARC_POINTS)
            slots = self._slots[run.first] + 1 + np.arange(len(arcs))[:, None]
            drawn[:, slots] = arcs.transpose(2, 0, 1, 3)
            np.logical_or.at(sunk, run.lines, np.min([p.clearance for p in passages], axis=0) < 0)
        used = Placements(self._cylinder_names, *(array.swapaxes(0, 1) for array in cylinders))
        return Paths(self._summed(points, solved), drawn, used, sunk.T)

    def points(self, poses: Poses) -> Array:
        """`(frames, points, 3)`: those of `Muscle.points`, line after line."""
        return self._place(self.frames.derived(self.of_bones(poses)), None)[0].swapaxes(0, 1)

    def passages(self, poses: Poses) -> list[list[wrapping.Passage]]:
        """For each of `runs`, and each cylinder along it."""
        return self._solve(*self._place(self.frames.derived(self.of_bones(poses)), None))

    def of_bones(self, poses: Poses) -> Array:
        if poses.bones != self.bones and (lost := set(self.bones) - set(poses.bones)):
            raise WindedError(
                f"The muscles hang on bones that the rig lacks ({listing(sorted(lost))}); restore"
                " their names, or add the muscles again."
            )
        return self.frames.of_bones(poses)

    def measure(self, moved: Array, placements: Placements | None = None) -> Array:
        """Lengths from the matrices of `Frames.derived`."""
        points, cylinders = self._place(moved, placements)
        return self._summed(points, self._solve(points, cylinders))

    def located(self, point: Point, pose: Poses) -> Array:
        """Where one of the set's points shows in the first frame of `pose`."""
        return applied(self._matrix(point, pose), parts.in_stance(self.muscles.binding, point))

    def pinned(self, point: Point, place: Array, pose: Poses) -> Point:
        """`point`, moved so that it shows at `place` in the first frame of `pose`."""
        standing = applied(np.linalg.inv(self._matrix(point, pose)), np.asarray(place))
        return parts.on_bone(self.muscles.binding, point.bone, standing, point.part)

    def _matrix(self, point: Point, pose: Poses) -> Array:
        return self.frames.derived(self.of_bones(pose[:1]))[0, self.frames.row(point)]

    def _weigh(self, anchors: list[Point]) -> Any:
        """The sparse matrix from the frames' columns to points, then centres, then axes."""
        with loading("SciPy"):
            from scipy.sparse import csr_array

        cylinders = self.muscles.cylinders
        points = [*anchors, *(cylinder.centre for cylinder in cylinders)]
        bones = [self.muscles.binding.bone(point.bone) for point in points]
        local = [*(point.offset for point in anchors), *(cylinder.axis for cylinder in cylinders)]
        turns = np.reshape([bone.rotation for bone in bones], (-1, 4))
        is_place = (np.arange(len(points)) < len(anchors))[:, None]
        standing = rotation.rotate(turns, np.reshape(local, (-1, 3)))
        standing += is_place * np.reshape([bone.head for bone in bones], (-1, 3))
        columns = 4 * np.array([*map(self.frames.row, points)], int)[:, None] + np.arange(4)
        entries = np.hstack([standing, is_place]).ravel(), columns.ravel()
        shape = len(points), 4 * len(self.frames)
        return csr_array((*entries, 4 * np.arange(len(points) + 1)), shape)

    def _index_spans(self) -> None:
        with loading("SciPy"):
            from scipy.sparse import csr_array

        spans: dict[int, list[tuple[int, int, list[Wrap]]]] = {0: []}
        slots: list[int] = []
        starts = [0]
        for line, muscle in enumerate(self.muscles.muscles):
            stops = [i for i, stop in enumerate(muscle.path) if isinstance(stop, Point)]
            slots.append(starts[-1])
            for before, after in pairwise(stops):
                wraps = [stop for stop in muscle.path[before:after] if isinstance(stop, Wrap)]
                spans.setdefault(len(wraps), []).append((line, len(slots) - 1, wraps))
                slots.append(slots[-1] + 1 + ARC_POINTS * len(wraps))
            starts.append(slots[-1] + 1)
        self.starts, self._slots = np.array(starts), np.array(slots, int)
        lines = np.array([line for alike in spans.values() for line, _, _ in alike], int)
        entries = np.ones(len(lines)), (lines, np.arange(len(lines)))
        self._sums = csr_array(entries, (len(self.names), len(lines)))
        self._straight = np.array([first for _, first, _ in spans.pop(0)], int)
        self.runs = [self._run(alike) for alike in spans.values()]

    def _run(self, spans: list[tuple[int, int, list[Wrap]]]) -> SpanGroup:
        lines, first, wraps = zip(*spans, strict=True)
        cylinders = [[self._cylinder_names.index(w.cylinder) for w in row] for row in wraps]
        sides, middles = np.array([[(w.side, w.middle) for w in row] for row in wraps]).T
        return SpanGroup(np.array(lines), np.array(first), np.array(cylinders).T, sides, middles)

    def _place(self, moved: Array, given: Placements | None) -> tuple[Array, list[Array]]:
        columns = moved[:, :, :3].transpose(1, 3, 0, 2).reshape(4 * len(self.frames), -1)
        placed = (self._weights @ columns).reshape(-1, len(moved), 3)
        first_axis = self._point_count + len(self._radii)
        centres, axes = placed[self._point_count : first_axis], placed[first_axis:]
        radii = np.repeat(self._radii[:, None], len(moved), axis=1)
        if given and given.names:
            anchors = [self.muscles.cylinder(name).centre for name in given.names]
            which = [self._cylinder_names.index(name) for name in given.names]
            # A placement rides on the bone, and the part may have turned further.
            bones = moved[:, [self.frames.bone_row(point.bone) for point in anchors]]
            further = moved[:, [*map(self.frames.row, anchors)]] @ np.linalg.inv(bones)
            centres[which] = applied(further, given.centres).swapaxes(0, 1)
            axes[which] = (further[..., :3, :3] @ given.axes[..., None])[..., 0].swapaxes(0, 1)
            radii[which] = np.abs(given.radii).T
        return placed[: self._point_count], [centres, unit(axes), radii]

    def _solve(self, points: Array, cylinders: list[Array]) -> list[list[wrapping.Passage]]:
        centres, axes, radii = cylinders
        solved = []
        for run in self.runs:
            obstacles = [
                wrapping.Obstacle(
                    centres[at], axes[at] * side[:, None, None], radii[at], middle[:, None]
                )
                for at, side, middle in zip(run.cylinders, run.sides, run.middles, strict=True)
            ]
            solved.append(wrapping.in_series(points[run.first], points[run.first + 1], obstacles))
        return solved

    def _summed(self, points: Array, solved: list[list[wrapping.Passage]]) -> Array:
        straight = norm(points[self._straight + 1] - points[self._straight])
        return (self._sums @ np.concatenate([straight, *map(wrapping.total_length, solved)])).T


def blocks(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))
