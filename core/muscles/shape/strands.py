"""Muscle lines as rows of stations, which keep their places between a line's points."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...arrays import TINY, Array, norm, scaled, unit
from ...libraries import loading
from .. import postures
from ..tracing import Tracer

_SPACING = 0.027  # metres between stations on a straight span
_WRAP_SPACING = 0.018  # and on one that may bend round a cylinder
_LEAST_STEPS = 6  # of a line: enough for a belly between two tendons
_MOST_STEPS = 24  # of a span, wherever its points have been dragged
_ROUNDING = 0.25, 0.5, 0.25  # the weights of a station and its two neighbours
_FIRMEST = 0.35  # the most weight for the farther part: half and half collapses in a full bend


class Strands:
    """The stations of all of a set's lines, one line after the other."""

    def __init__(self, tracer: Tracer) -> None:
        self.tracer, muscles = tracer, tracer.muscles
        self.points = [point for muscle in muscles.muscles for point in muscle.points]
        polylines = tracer.paths(postures.neutral(muscles.binding, "standing")).points
        sizes = [len(muscle.points) for muscle in muscles.muscles]
        line_of_point = np.repeat(np.arange(len(sizes)), sizes)
        steps = self._steps(_distances(polylines)[0, tracer.slots], line_of_point)

        behind = np.repeat(np.arange(len(steps)), steps)
        self.lines = line_of_point[behind]
        """The line that each station is on."""
        self.counts = np.bincount(self.lines, minlength=len(sizes))
        index, lasts = np.arange(len(behind)), np.cumsum(self.counts) - 1
        self.firsts = lasts + 1 - self.counts
        self.before = np.maximum(index - 1, self.firsts[self.lines])
        self.after = np.minimum(index + 1, lasts[self.lines])
        self.between = np.column_stack([behind, behind + (self.after > index)])
        """The two of `points` that each station lies between."""
        self.shares = (index - (np.cumsum(steps) - steps)[behind]) / steps[behind]
        """How far each station is from the first of them to the second."""

        bones = [muscles.binding.bones[point.bone] for point in self.points]
        self.segments = np.array([bone.segment for bone in bones], str)[self.between]
        """The body segments of those two."""
        self.rows = np.array([*map(tracer.frames.row, self.points)], int)[self.between]
        """The two rows of `PartFrames` that carry each station, by `weights`."""
        second = self.shares.round() + (self.shares - self.shares.round()) * 2 * _FIRMEST
        self.weights = np.column_stack([1 - second, second])

        self._carrying = blending(self.rows, self.weights, len(tracer.frames))
        around = np.column_stack([self.before, index, self.after])
        is_inner = (self.after - self.before == 2)[:, None]
        self._rounding = blending(around, np.where(is_inner, _ROUNDING, (0.0, 1, 0)), len(index))

        self.standing = self.on(polylines)[0]
        """The stations in the stance."""
        gone = _distances(self.standing[None])[0]
        self.lengths = gone[lasts] - gone[self.firsts]
        self.along = (gone - gone[self.firsts][self.lines]) / (self.lengths[self.lines] + TINY)
        """Each station's share of the way from origin to insertion."""

    def __len__(self) -> int:
        return len(self.lines)

    def on(self, polylines: Array) -> Array:
        """Place the stations `(frames, stations, 3)` on the polylines of `Paths.points`."""
        if not len(self):
            return polylines
        gone = _distances(polylines)
        start, end = (gone[:, slots] for slots in self.tracer.slots[self.between].T)
        wanted, flat = start + self.shares * (end - start), polylines.reshape(-1, 3)
        places = np.interp(wanted, gone.ravel(), np.arange(len(flat)))
        before = places.astype(int)
        near, far = (flat.take(rows, axis=0, mode="clip") for rows in (before, before + 1))
        return near + scaled(far - near, places - before)

    def carriers(self, moved: Array) -> Array:
        """Blend the matrices of `PartFrames.at` into `(frames, stations, 3, 4)`."""
        blends = [self._carrying @ frame[:, :3].reshape(-1, 12) for frame in moved]
        return np.reshape(blends, (len(moved), len(self), 3, 4))

    def tangents(self, stations: Array) -> Array:
        return unit(self.strides(stations))

    def strides(self, stations: Array) -> Array:
        """Return the stretch of line that belongs to each station, as a vector."""
        return (stations.take(self.after, -2) - stations.take(self.before, -2)) / 2

    def rounded(self, values: Array) -> Array:
        """Smooth values `(frames, stations, n)` along each line, whose ends stay."""
        return np.array([self._rounding @ frame for frame in values])

    def totals(self, values: Array) -> Array:
        """Sum values `(..., stations)` over each station's line."""
        return np.add.reduceat(values, self.firsts, axis=-1)[..., self.lines]

    def _steps(self, gone: Array, lines: Array) -> Array:
        """Count the stations from each point up to the next. A line's last point has its own."""
        is_last = np.diff(lines, append=-1) != 0
        spans = np.diff(gone, append=0) * ~is_last * self.tracer.muscles.binding.metres
        spacing = np.where(np.diff(self.tracer.slots, append=0) > 1, _WRAP_SPACING, _SPACING)
        spacing = np.minimum(spacing, np.bincount(lines, spans)[lines] / _LEAST_STEPS + TINY)
        return np.clip(np.round(spans / spacing), 1, _MOST_STEPS).astype(int)


def blending(rows: Array, weights: Array, count: int) -> Any:
    """Build the sparse matrix that blends, for each station, some of `count` rows by weights."""
    with loading("SciPy"):
        from scipy.sparse import csr_array

    starts = np.arange(len(rows) + 1, dtype=rows.dtype) * rows.shape[1]
    return csr_array((weights.ravel(), rows.ravel(), starts), (len(rows), count))


def _distances(polylines: Array) -> Array:
    """Measure the way to each point `(frames, points)`, on and on through all lines and frames."""
    flat = polylines.reshape(-1, 3)
    return np.cumsum(norm(np.diff(flat, axis=0, prepend=flat[:1]))).reshape(polylines.shape[:-1])
