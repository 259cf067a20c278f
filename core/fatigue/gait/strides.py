"""Where shorter steps lead: either less far, or to the same place by extra strides.

`loss` is the share by which each frame's step is shorter. Tired steps and those on slopes and
stairs (`terrain.pacing`) both get their strides from `ExtraStrides`. They differ only in how they
share out what whole strides leave over.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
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

    @classmethod
    def by_bouts(cls, is_bout: Array, plan: Callable[[Array], Route | None]) -> Route:
        """Plan the rows of each run of a mask. Other rows, and those with no plan, stay."""
        parts = []
        for start, stop in zip(*signals.runs(is_bout), strict=True):
            rows = np.arange(start, stop)
            planned = plan(rows) if is_bout[start] else None
            parts.append(planned or cls(rows, rows * 1.0, np.zeros(len(rows))))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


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
    extra, steps = ExtraStrides(footing, gestures), abs(footing.velocity) + TINY

    def plan(rows: Array) -> Route | None:
        is_open = (footing.striding[[0, -1]] > 0.5) & (rows[[0, -1]] == [0, count - 1])
        return _Bout(rows, steps, loss, extra).route(*(is_open & has_open_ends))

    return Route.by_bouts(loss > 0, plan)


def whole_strides(owed: float) -> int:
    """Round a number of strides that shorter steps owe."""
    return int(owed + _EAGERNESS)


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


class ExtraStrides:
    """Plays strides of a take twice, cutting where the join shows least."""

    def __init__(self, footing: Footing, gestures: Array | float = 0.0) -> None:
        self.footing, self.feet = footing, footing.feet
        turning = abs(np.gradient(footing.course.heading)) * footing.take.rate
        self._oddness = np.r_[0, np.cumsum(gestures + (1 - footing.striding) + turning / 2)]

    def period(self, rows: Array) -> float:
        """Measure the frames of a stride in a run of `rows`."""
        return stride_frames(self.feet[rows])

    def has_room(self, rows: Array) -> bool:
        return len(rows) >= self.period(rows) + 2 * CUT_MARGIN

    def played(self, rows: Array, owed: Array, count: int, each: float | None = None) -> Array:
        """Play a run of `rows` with `count` more strides, if it has room for any.

        `owed` is what shorter steps have lost by each row. A stride comes halfway through `each`
        such amount, which is an even share unless it is given.
        """
        if not (count and self.has_room(rows)):
            return rows
        due = np.searchsorted(owed, (np.arange(count) + 0.5) * (each or owed[-1] / count))
        period = self.period(rows)
        joins = [self._near(rows, row, period) for row in due.clip(max=len(rows) - 1)]
        joins.sort(key=lambda join: join[1])
        starts, stops = [rows[0], *(a for a, _ in joins)], [*(b for _, b in joins), rows[-1] + 1]
        return np.concatenate([np.arange(a, b) for a, b in zip(starts, stops, strict=True)])

    @cached_property
    def _poses(self) -> Array:
        take = centred(self.footing.take, self.footing.course)
        parts = "foot", "shin", "hand", "upper_arm"
        joints = take.heads[:, [bone for part in parts for bone in take.figure.pair(part)]]
        joints = joints.reshape(len(take), -1) / take.figure.size
        return np.hstack([joints, 0.1 * take.rate * np.gradient(joints, axis=0)])

    def _near(self, rows: Array, row: int, period: float) -> tuple[int, int]:
        """Find two frames near the `row`th that are a stride apart and most alike."""
        last, reach = len(rows) - 1, round(_SEARCH * period)
        lags = np.arange(round(period * (1 - _PERIOD_PLAY)), round(period * (1 + _PERIOD_PLAY)) + 1)
        first = max(min(row - round(period / 2), last - round(period)) - reach, 0)
        starts = np.arange(first, first + 2 * reach)[:, None]
        fits = starts + lags <= last
        starts, stops = rows[np.broadcast_to(starts, fits.shape)[fits]], rows[(starts + lags)[fits]]
        costs = np.linalg.norm(self._poses[stops] - self._poses[starts], axis=1)
        costs += _ODDNESS * (self._oddness[stops] - self._oddness[starts]) / (stops - starts)
        costs += (self.feet[starts] != self.feet[stops]).sum(axis=1)
        best = costs.argmin()
        return int(starts[best]), int(stops[best])


class _Bout:
    """A run of frames, `rows`, whose steps can be shortened."""

    def __init__(self, rows: Array, steps: Array, loss: Array, extra: ExtraStrides) -> None:
        self.rows, self.steps, self.loss, self.extra = rows, steps, loss, extra

    def route(self, is_start_open: bool, is_end_open: bool) -> Route | None:
        """Add as many strides as make up for the loss. Return None if none can be added."""
        rows = self.rows
        if not self.extra.has_room(rows):
            return None
        is_open, way = is_start_open or is_end_open, 1 if is_end_open else -1
        owed = np.cumsum(self.loss[rows] * self.steps[rows])
        stride = self.extra.period(rows) * np.mean((1 - self.loss[rows]) * self.steps[rows])
        wanted = owed[-1] / stride
        counts = [int(wanted) + 1, int(wanted) + 2] if is_open else [whole_strides(wanted)]
        for count in counts if is_open else range(counts[0], 0, -1):
            played = self.extra.played(rows, owed, count, stride if is_open else None)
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
