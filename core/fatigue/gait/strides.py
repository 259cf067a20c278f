"""Where shorter steps lead: either less far, or to the same place by extra strides.

`loss` is the share by which each frame's step is shorter.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ... import rotation, signals
from ...arrays import TINY, Array, Z, unit
from ...motion.root_motion import STRIDE_SECONDS, RootMotion, centred, moved
from ...motion.transitions import CUT_MARGIN, inertialize_cuts
from .footing import Footing, stride_frames

_SHARP_TURN = 1.9, 2.6  # rad/s: from a corner to a pivot, which must stay where it is
_MOST_LOSS = 0.38  # steps that would have to be shorter to make room for a stride are left long
_EAGERNESS = 0.7  # of a stride, added before rounding down: short steps matter more than their size
_PERIOD_PLAY = 0.15  # of a stride's time, by which one may differ from the usual
_SEARCH = 1.25  # strides either side of where an extra one is due
_JOIN_SECONDS = 0.25  # either side of a cut
_FITTINGS = 2
_ODDNESS = 0.3  # m of mismatch that a stride is charged for a gesture, or for a turn of a radian


class Route(NamedTuple):
    """Which of the source's frames each frame of a result plays, and where on the path."""

    rows: Array
    """The frames that it plays, which jump back by a stride at each join."""
    places: Array
    """The fractional frames whose places it has. They never fall."""
    loss: Array


def shortfall(path: Array, loss: Array) -> Array:
    """Add up the way that is lost along a `path` of ground points."""
    return np.r_[0, np.cumsum(np.diff(path) * (loss[1:] + loss[:-1]) / 2)]


def route(footing: Footing, loss: Array, gestures: Array, *, has_open_ends: bool) -> Route:
    """Plan the extra strides of each bout of walking or running, so that it ends where it did.

    With open ends, a take that is striding on its last frame, or else on its first, may be in
    any phase there.
    Elsewhere only whole strides fit, and the steps are as short as those make them.
    """
    rate, count = footing.take.rate, len(footing)
    turning = abs(np.gradient(footing.course.heading)) * rate
    pivots = signals.eased(turning, _SHARP_TURN) * (loss > 0)
    loss = loss * (1 - signals.envelope(pivots, round(STRIDE_SECONDS * rate))).round(6)
    joins, steps = _Joins(footing, gestures), abs(footing.velocity) + TINY
    parts = []
    for start, stop in zip(*signals.runs(loss > 0), strict=True):
        rows = np.arange(start, stop)
        is_open = has_open_ends & (footing.striding[[0, -1]] > 0.5) & [start == 0, stop == count]
        bout = _Bout(rows, steps, loss, joins)
        parts.append(bout.route(*is_open) or Route(rows, rows * 1.0, 0 * loss[rows]))
    return Route(*map(np.concatenate, zip(*parts, strict=True)))


def with_strides(footing: Footing, rows: Array, due: Array) -> Array:
    """Play a run of `rows`, going back by a stride near each of the `due` ones if it has any."""
    period = stride_frames(footing.feet[rows])
    return _Joins(footing).played(rows, due, period) if _has_room(rows, period) else rows


def followed(footing: Footing, plan: Route) -> Footing:
    """Cut a take's strides together, and lay them along its path. Its feet then slide."""
    take, course, every = footing.take, footing.course, np.arange(len(footing))
    path, heading, floor, striding = (
        np.interp(plan.places, every, each)
        for each in (course.ground, course.heading, footing.floor, footing.striding)
    )
    own, radius = centred(take, course), round(_JOIN_SECONDS * take.rate)
    root = spliced(own.root - np.outer(footing.floor, Z), plan.rows, radius) + np.outer(floor, Z)
    rotations = unit(spliced(rotation.continuous(own.rotations), plan.rows, radius))
    joined = replace(own[plan.rows], root=root, rotations=rotations)
    take = moved(joined, RootMotion(0 * path, 0 * heading), RootMotion(path, heading))

    # A long blend would lift planted feet off the floor, or press them into it.
    clearance = footing.heights - footing.floor[:, None]
    lowest = -signals.widened(-clearance[plan.rows], radius)
    heights = np.maximum(spliced(clearance, plan.rows, max(radius // 3, 2)), lowest)
    heights += floor[:, None]
    heights += signals.envelope(np.maximum(footing.heights.min() - heights, 0), radius // 2)
    return Footing(take, footing.planted[plan.rows], heights, floor, path, striding)


def spliced(signal: Array, rows: Array, radius: int) -> Array:
    """Play a signal's `rows`, and spread each jump over `radius` frames either side."""
    cuts, beyond = np.flatnonzero(np.diff(rows) != 1) + 1, np.arange(1, CUT_MARGIN + 1)
    rows = np.r_[rows[0] - beyond[::-1], rows, rows[-1] + beyond]
    played = signals.extend(signal, CUT_MARGIN)[rows + CUT_MARGIN]
    return inertialize_cuts(played, cuts + CUT_MARGIN, np.full(len(cuts), radius))[
        CUT_MARGIN:-CUT_MARGIN
    ]


def _has_room(rows: Array, period: float) -> bool:
    return len(rows) >= period + 2 * CUT_MARGIN


class _Joins:
    """Where a take can go back by a stride unseen."""

    def __init__(self, footing: Footing, gestures: Array | float = 0.0) -> None:
        take, self.feet = centred(footing.take, footing.course), footing.feet
        parts = "foot", "shin", "hand", "upper_arm"
        joints = take.heads[:, [bone for part in parts for bone in take.figure.pair(part)]]
        joints = joints.reshape(len(take), -1) / take.figure.size
        self.poses = np.hstack([joints, 0.1 * take.rate * np.gradient(joints, axis=0)])
        turning = abs(np.gradient(footing.course.heading)) * take.rate
        self.oddness = np.r_[0, np.cumsum(gestures + (1 - footing.striding) + turning / 2)]

    def played(self, rows: Array, due: Array, period: float) -> Array:
        """Play a run of `rows`, going back by a stride near each of the `due` ones."""
        joins = sorted((self._near(rows, row, period) for row in due), key=lambda join: join[1])
        starts, stops = [rows[0], *(a for a, _ in joins)], [*(b for _, b in joins), rows[-1] + 1]
        return np.concatenate([np.arange(a, b) for a, b in zip(starts, stops, strict=True)])

    def _near(self, rows: Array, row: int, period: float) -> tuple[int, int]:
        """Find two frames near the `row`th that are a stride apart and most alike."""
        last, reach = len(rows) - 1, round(_SEARCH * period)
        lags = np.arange(round(period * (1 - _PERIOD_PLAY)), round(period * (1 + _PERIOD_PLAY)) + 1)
        first = max(min(row - round(period / 2), last - round(period)) - reach, 0)
        starts = np.arange(first, first + 2 * reach)[:, None]
        fits = starts + lags <= last
        starts, stops = rows[np.broadcast_to(starts, fits.shape)[fits]], rows[(starts + lags)[fits]]
        costs = np.linalg.norm(self.poses[stops] - self.poses[starts], axis=1)
        costs += _ODDNESS * (self.oddness[stops] - self.oddness[starts]) / (stops - starts)
        costs += (self.feet[starts] != self.feet[stops]).sum(axis=1)
        best = costs.argmin()
        return int(starts[best]), int(stops[best])


class _Bout:
    """A run of frames, `rows`, whose steps can be shortened."""

    def __init__(self, rows: Array, steps: Array, loss: Array, joins: _Joins) -> None:
        self.rows, self.steps, self.loss, self.joins = rows, steps, loss, joins

    def route(self, is_start_open: bool, is_end_open: bool) -> Route | None:
        """Add as many strides as make up for the loss. Return None if none can be added."""
        rows = self.rows
        if not self.loss[rows].any():
            return None
        if not _has_room(rows, period := stride_frames(self.joins.feet[rows])):
            return None
        is_open, way = is_start_open or is_end_open, 1 if is_end_open else -1
        owed = np.cumsum(self.loss[rows] * self.steps[rows])
        stride = period * np.mean((1 - self.loss[rows]) * self.steps[rows])
        wanted = owed[-1] / stride
        counts = [int(wanted) + 1, int(wanted) + 2] if is_open else [int(wanted + _EAGERNESS)]
        for count in counts if is_open else range(counts[0], 0, -1):
            share = stride if is_open else owed[-1] / count
            due = np.searchsorted(owed, (np.arange(count) + 0.5) * share).clip(max=len(rows) - 1)
            played = self.joins.played(rows, due, period)
            plan = self._fitted(self._cut_short(played[::way])[::way] if is_open else played)
            is_long_enough = not is_open or len(plan.rows) < len(played) or count == counts[-1]
            if is_long_enough and plan.loss.max() <= max(_MOST_LOSS, 1.2 * self.loss[rows].max()):
                return plan
        return None

    def _cut_short(self, played: Array) -> Array:
        """Stop on the frame that arrives, but not before the source's own length."""
        covered = self._distances(played, self.loss[played])
        last = abs(covered - self._distances(self.rows)[-1]).argmin()
        return played[: max(last + 1, len(self.rows))]

    def _fitted(self, played: Array) -> Route:
        """Scale the loss so that the `played` frames cover just the bout's path."""
        marks, whole = self._distances(self.rows), self._distances(played)[-1]
        places = np.linspace(self.rows[0], self.rows[-1], len(played))
        for _ in range(_FITTINGS):  # the loss goes by the place, which does not jump as the rows do
            loss = np.interp(places, self.rows, self.loss[self.rows])
            loss *= max(whole - marks[-1], 0) / (whole - self._distances(played, loss)[-1])
            covered = self._distances(played, loss)
            places = np.interp(covered * marks[-1] / covered[-1], marks, self.rows)
        return Route(played, places, loss)

    def _distances(self, played: Array, loss: Array | float = 0.0) -> Array:
        return signals.integral(self.steps[played] * (1 - loss))
