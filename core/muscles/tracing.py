"""Trace a set's lines through poses. Internal arrays are `(things, frames, ...)`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from .. import rotation
from ..arrays import Array, cross, norm, unit
from ..libraries import loading
from ..skeleton.skeleton import Poses
from . import parts, wrapping
from .frames import PartFrames, SlideTable, transform_points
from .model import MuscleSet, PathPoint, Wrap

ARC_POINTS = 12
"""The points drawn for each wrap, in contact or not, so that a line always has as many."""
_BLOCK_FRAMES = 96  # what stays in the processor's cache


@dataclass(frozen=True, eq=False)
class Placements:
    """The animated transforms of some cylinders, in the space of the poses."""

    names: tuple[str, ...]
    centres: Array
    """Positions, `(frames, cylinders, 3)`."""
    axes: Array
    """Directions of any length, `(frames, cylinders, 3)`."""
    radii: Array
    """Radii, `(frames, cylinders)`."""

    def __getitem__(self, frames: slice | Array) -> Placements:
        return Placements(self.names, self.centres[frames], self.axes[frames], self.radii[frames])


@dataclass(frozen=True, eq=False)
class Paths:
    """The traced lines, ready to draw."""

    lengths: Array
    """The exact lengths, `(frames, lines)`."""
    points: Array
    """Every polyline, `(frames, points, 3)`, split by `Tracer.starts`."""
    cylinders: Placements
    """The placements that were used, for all of the set's cylinders."""
    sunk: Array
    """Whether a line has a point inside a cylinder that it should wrap, `(frames, lines)`."""
    parts: Array
    """The matrices of `PartFrames.at` that carried the points."""


class SpanGroup(NamedTuple):
    """The spans, from one point to the next, that wrap the same number of cylinders.

    `cylinders`, `sides` and `middles` are `(cylinders, spans)`.
    """

    lines: Array
    first: Array
    """The point that starts each span. The next point ends it."""
    cylinders: Array
    sides: Array
    middles: Array


class Tracer:
    """A muscle set, indexed so that all its lines are traced at once."""

    def __init__(self, muscles: MuscleSet, hold_scapula: bool = False) -> None:
        self.muscles, self.names = muscles, muscles.names
        points = [point for muscle in muscles.muscles for point in muscle.points]
        anchors = [*points, *(cylinder.centre for cylinder in muscles.cylinders)]
        self.frames = PartFrames(muscles.binding, (point.bone for point in anchors), hold_scapula)
        self.bones = self.frames.bones
        """The bones that poses must hold."""
        self._point_count = len(points)
        self._cylinder_names = tuple(cylinder.name for cylinder in muscles.cylinders)
        self._radii = np.array([cylinder.radius for cylinder in muscles.cylinders])
        self._weights = self._skinning_matrix(anchors)
        self._sliding = [index for index, point in enumerate(points) if point.slide]
        self._sliding_rows = [self.frames.row(points[index]) for index in self._sliding]
        slides = [point.slide for point in points if point.slide]
        self._slides = SlideTable(slides) if slides else None
        self._index_spans()

    def lengths(self, poses: Poses, placements: Placements | None = None) -> Array:
        """Compute the lines' lengths, `(frames, lines)`. `placements` override cylinders."""
        lengths = np.empty((len(poses), len(self.names)))
        for block in blocks(len(poses), _BLOCK_FRAMES):
            moved = self.frames.at(poses[block])
            lengths[block] = self.measure(moved, placements and placements[block])
        return lengths

    def paths(self, poses: Poses, placements: Placements | None = None) -> Paths:
        """Compute the lines' polylines and lengths. `placements` override cylinders."""
        moved = self.frames.at(poses)
        points, cylinders = self._place(moved, placements)
        solved = self._solve(points, cylinders)
        drawn = np.empty((len(poses), self.starts[-1], 3))
        drawn[:, self.slots] = points.swapaxes(0, 1)
        sunk = np.zeros((len(self.names), len(poses)), bool)
        for group, passages in zip(self.span_groups, solved, strict=True):
            arcs = wrapping.polyline(passages, ARC_POINTS)
            slots = self.slots[group.first] + 1 + np.arange(len(arcs))[:, None]
            drawn[:, slots] = arcs.transpose(2, 0, 1, 3)
            np.logical_or.at(sunk, group.lines, np.min([p.clearance for p in passages], axis=0) < 0)
        used = Placements(self._cylinder_names, *(array.swapaxes(0, 1) for array in cylinders))
        return Paths(self._total_lengths(points, solved), drawn, used, sunk.T, moved)

    def points(self, poses: Poses) -> Array:
        """Return the positions of every `Muscle.points`, line after line: `(frames, points, 3)`."""
        return self._place(self.frames.at(poses), None)[0].swapaxes(0, 1)

    def passages(self, poses: Poses) -> list[list[wrapping.Passage]]:
        """Solve the wraps of each of `span_groups`, for each cylinder along its spans."""
        return self._solve(*self._place(self.frames.at(poses), None))

    def end_distances(self, poses: Poses) -> Iterator[tuple[Array, Array]]:
        """Yield wraps' cylinders, and the least distance of each wrap's ends from that axis."""
        points, (centres, axes, _) = self._place(self.frames.at(poses), None)
        for group in self.span_groups:
            for at, end in product(group.cylinders, (group.first, group.first + 1)):
                yield at, norm(cross(points[end] - centres[at], axes[at])).min(axis=1)

    def measure(self, moved: Array, placements: Placements | None = None) -> Array:
        """Compute the lines' lengths from the matrices of `PartFrames.at`."""
        points, cylinders = self._place(moved, placements)
        return self._total_lengths(points, self._solve(points, cylinders))

    def locate(self, point: PathPoint, pose: Poses) -> Array:
        """Return where one of the set's points is in the first frame of `pose`."""
        standing = parts.in_stance(self.muscles.binding, point)
        return transform_points(self._matrix(point, pose), standing)

    def pin(self, point: PathPoint, place: Array, pose: Poses) -> PathPoint:
        """Move `point` on its bone so that it is at `place` in the first frame of `pose`."""
        standing = transform_points(np.linalg.inv(self._matrix(point, pose)), np.asarray(place))
        pinned = parts.on_bone(self.muscles.binding, point.bone, standing, point.part)
        return replace(point, offset=pinned.offset)

    def _matrix(self, point: PathPoint, pose: Poses) -> Array:
        moved = self.frames.at(pose[:1])
        matrix = moved[0, self.frames.row(point)]
        if point.slide:
            matrix[:3, 3] = transform_points(matrix, SlideTable([point.slide]).shifts(moved)[0, 0])
        return matrix

    def _skinning_matrix(self, anchors: list[PathPoint]) -> Any:
        """Build the sparse matrix from the frames' columns to points, then centres, then axes."""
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
        """Group the spans by their number of wraps, and lay out the polylines."""
        with loading("SciPy"):
            from scipy.sparse import csr_array

        spans: dict[int, list[tuple[int, int, list[Wrap]]]] = {0: []}
        slots: list[int] = []
        starts = [0]
        for line, muscle in enumerate(self.muscles.muscles):
            stops = [i for i, stop in enumerate(muscle.path) if isinstance(stop, PathPoint)]
            slots.append(starts[-1])
            for before, after in pairwise(stops):
                wraps = [stop for stop in muscle.path[before:after] if isinstance(stop, Wrap)]
                spans.setdefault(len(wraps), []).append((line, len(slots) - 1, wraps))
                slots.append(slots[-1] + 1 + ARC_POINTS * len(wraps))
            starts.append(slots[-1] + 1)
        self.starts, self.slots = np.array(starts), np.array(slots, int)
        """Where in `Paths.points` each line starts, and where each of `Muscle.points` is."""
        lines = np.array([line for alike in spans.values() for line, _, _ in alike], int)
        entries = np.ones(len(lines)), (lines, np.arange(len(lines)))
        self._sums = csr_array(entries, (len(self.names), len(lines)))
        self._straight = np.array([first for _, first, _ in spans.pop(0)], int)
        self.span_groups = [self._span_group(alike) for alike in spans.values()]

    def _span_group(self, spans: list[tuple[int, int, list[Wrap]]]) -> SpanGroup:
        lines, first, wraps = zip(*spans, strict=True)
        cylinders = [[self._cylinder_names.index(w.cylinder) for w in row] for row in wraps]
        sides, middles = np.array([[(w.side, w.middle) for w in row] for row in wraps]).T
        return SpanGroup(np.array(lines), np.array(first), np.array(cylinders).T, sides, middles)

    def _place(self, moved: Array, given: Placements | None) -> tuple[Array, list[Array]]:
        """Return the points' positions, and the cylinders' centres, axes and radii."""
        columns = moved[:, :, :3].transpose(1, 3, 0, 2).reshape(4 * len(self.frames), -1)
        placed = (self._weights @ columns).reshape(-1, len(moved), 3)
        if self._slides:
            shifts = moved[:, self._sliding_rows, :3, :3] @ self._slides.shifts(moved)[..., None]
            placed[self._sliding] += shifts[..., 0].swapaxes(0, 1)
        first_axis = self._point_count + len(self._radii)
        centres, axes = placed[self._point_count : first_axis], placed[first_axis:]
        radii = np.repeat(self._radii[:, None], len(moved), axis=1)
        if given and given.names:
            anchors = [self.muscles.cylinder(name).centre for name in given.names]
            which = [self._cylinder_names.index(name) for name in given.names]
            # A placement rides on the bone, and the part may have turned further.
            bones = moved[:, [self.frames.bone_row(point.bone) for point in anchors]]
            further = moved[:, [*map(self.frames.row, anchors)]] @ np.linalg.inv(bones)
            centres[which] = transform_points(further, given.centres).swapaxes(0, 1)
            axes[which] = (further[..., :3, :3] @ given.axes[..., None])[..., 0].swapaxes(0, 1)
            radii[which] = np.abs(given.radii).T
        return placed[: self._point_count], [centres, unit(axes), radii]

    def _solve(self, points: Array, cylinders: list[Array]) -> list[list[wrapping.Passage]]:
        centres, axes, radii = cylinders
        solved = []
        for group in self.span_groups:
            at, sides = group.cylinders, group.sides[..., None, None]
            fields = centres[at], axes[at] * sides, radii[at], group.middles[..., None]
            obstacles = list(map(wrapping.Obstacle, *fields))
            start, end = points[group.first], points[group.first + 1]
            solved.append(wrapping.wrap_in_series(start, end, obstacles))
        return solved

    def _total_lengths(self, points: Array, solved: list[list[wrapping.Passage]]) -> Array:
        straight = norm(points[self._straight + 1] - points[self._straight])
        return (self._sums @ np.concatenate([straight, *map(wrapping.total_length, solved)])).T


def blocks(count: int, size: int) -> Iterator[slice]:
    """Yield slices that split `count` frames into blocks of `size`."""
    return (slice(start, start + size) for start in range(0, count, size))
