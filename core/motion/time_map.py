"""Time maps: playing a source at another pace, with pauses, or lap after lap."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .. import rotation
from ..arrays import Array, unit
from ..skeleton.take import Take
from .cycles import Cycle

_PAST_THE_LAP = 1.5  # frames; an open cycle's last key may lie one frame after its end


@dataclass(frozen=True)
class Timeline:
    """The frames of an action at which it is sampled."""

    frames: Array
    rate: float
    """Samples a second."""
    cuts_start: bool = False
    """Whether the action begins before these frames."""
    cuts_end: bool = False
    """Whether the action goes on after them."""
    is_cyclic: bool | None = None
    """Whether it is a loop, if that is settled, as by the animator's marking it."""

    def is_outlasted_by(self, frame: float) -> bool:
        """Tell whether keys that end at `frame` reach past the frames, as a cycle's own do not."""
        return bool(frame > self.frames[-1] + _PAST_THE_LAP)

    def lengthened(self, count: int) -> Array:
        """Make `count` frames with the same start and the same step."""
        return self.frames[0] + (self.frames[1] - self.frames[0]) * np.arange(count)


@dataclass(frozen=True, eq=False)
class TimeMap:
    """The moment of a source that each frame of a result shows."""

    rows: Array
    """Fractional rows of the source, which never fall. With a `cycle` they count on over laps."""
    cycle: Cycle | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def span(self) -> int:
        """The number of the source's frames that it plays, over all laps."""
        return int(np.ceil(self.rows[-1] - 1e-6)) + 1

    @property
    def keeps_pace(self) -> bool:
        return bool((self.rows == np.arange(len(self))).all())

    def then(self, later: TimeMap) -> TimeMap:
        """Compose it with a map that retimes its result."""
        return replace(self, rows=np.interp(later.rows, np.arange(len(self)), self.rows))

    def after(self, frames: int) -> TimeMap:
        """Put frames that keep their time before it."""
        return replace(self, rows=np.r_[np.arange(frames), frames + self.rows])

    def unrolled(self, values: Array) -> Array:
        """Repeat the source's values over all laps, at its own pace."""
        return values[np.arange(self.span) % self.cycle.frames] if self.cycle else values

    def resample(self, values: Array, *, is_stepped: bool = False) -> Array:
        """Take `unrolled` values at each of the result's frames."""
        if is_stepped or self.keeps_pace:
            return values[(self.rows + 1e-6).astype(int)]
        # It never overshoots, so a switch stays within its ends and a hold stays still.
        return _pchip(values, self.rows)

    def resample_rows(self, rows: Array) -> Array:
        """Take row numbers at each of the result's frames. Where they jump back, they still do."""
        before, steps = (self.rows + 1e-6).astype(int), np.diff(rows, append=rows[-1])
        steps = np.where(steps < 0, np.roll(steps, 1).clip(0), steps)
        return rows[before] + (self.rows - before) * steps[before]

    def retime(self, values: Array) -> Array:
        """Retime values that have no place in the world, and so are the same in each lap."""
        return self.resample(self.unrolled(values))

    def retime_path(self, places: Array, turns: Array) -> tuple[Array, Array]:
        """Retime places and rotations in the world. Each lap starts where the last one ended."""
        if self.cycle:
            places, turns = (
                self.cycle.points(places, self.span),
                self.cycle.rotations(turns, self.span),
            )
        return self.resample(places), unit(self.resample(rotation.continuous(turns)))

    def retime_take(self, take: Take, is_stepping: Array | None = None) -> Take:
        """Retime a take. Frames that step to the next pose get no in-betweens."""
        if is_stepping is not None and is_stepping.any():
            before = (self.rows + 1e-6).astype(int)
            rows = np.where(self.unrolled(is_stepping)[before], before, self.rows)
            return replace(self, rows=rows).retime_take(take)
        rotations = unit(self.resample(rotation.continuous(self.unrolled(take.rotations))))
        root, rotations[:, 0] = self.retime_path(take.root, take.rotations[:, 0])
        stretch = None if take.stretch is None else self.retime(take.stretch)
        return replace(take, root=root, rotations=rotations, stretch=stretch)

    def move(self, at: Array, timeline: Timeline) -> Array:
        """Find where frames of the `unrolled` source land. Those beyond an end go along with it."""
        return self.mover(timeline)(at)

    def mover(self, timeline: Timeline) -> Callable[[Array], Array]:
        """Prepare `move` for many calls on one timeline."""
        shown = np.interp(self.rows, np.arange(self.span), timeline.lengthened(self.span))
        old, first = np.unique(shown, return_index=True)
        new = timeline.lengthened(len(self))
        # A pause on the last frame holds back all that comes after it.
        delays, pause = new[first] - old, new[-1] - new[first[-1]]
        return lambda at: at + np.interp(at, old, delays) + (at > old[-1] + 1e-3) * pause

    def shown(self, at: Array, timeline: Timeline) -> Array:
        """Find the source's frames that the result shows `at`. Each lap starts again."""
        old, new = timeline.frames, timeline.lengthened(len(self))
        rows = np.interp(at, new, self.rows)
        if self.cycle:
            last_lap = np.ceil(self.rows[-1] / self.cycle.frames - 1e-6) - 1
            rows -= self.cycle.frames * np.minimum((rows + 1e-6) // self.cycle.frames, last_lap)
        return (old[0] + (old[1] - old[0]) * rows + at - at.clip(new[0], new[-1])).round(6)


def _pchip(values: Array, rows: Array) -> Array:
    """Interpolate evenly spaced `values` at fractional `rows` by Fritsch and Butland's cubics.

    It gives what SciPy's `PchipInterpolator` does, in a fraction of the time.
    """
    flat = values.reshape(len(values), -1).astype(float, copy=False)
    steps = np.diff(flat, axis=0)
    slopes = np.zeros_like(flat)
    # The harmonic mean of the steps on both sides, or level at a peak.
    product = steps[:-1] * steps[1:]
    np.divide(2 * product, steps[:-1] + steps[1:], out=slopes[1:-1], where=product > 0)
    ends, inner = steps[[0, -1]], steps[[1, -2]] if len(steps) > 1 else steps[[0, 0]]
    slopes[[0, -1]] = np.clip((3 * ends - inner) / 2, 3 * ends.clip(None, 0), 3 * ends.clip(0))
    before = rows.astype(int).clip(0, len(steps) - 1)
    share = (rows - before)[:, None]
    step, first, last = steps.take(before, 0), slopes.take(before, 0), slopes.take(before + 1, 0)
    cubic = first + last - 2 * step
    change = ((cubic * share + (step - first - cubic)) * share + first) * share
    return (flat.take(before, 0) + change).reshape(len(rows), *values.shape[1:])
