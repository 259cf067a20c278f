"""Time in a live signal: when a sender's packets were sent, and when to sample them."""

from __future__ import annotations

from math import floor, inf

import numpy as np

from ..arrays import Array
from ..formats.timestamps import LONGEST_GAP

LONGEST_STALL = 5.0  # seconds without a poll, after which what has piled up is stale, and dropped

_DRIFT = 0.002  # the share by which a sender's clock may run slower than ours


class Clock:
    """A sender's clock, which tells the late packets and maps the others' times to ours."""

    def __init__(self) -> None:
        self._time: float | None = None
        self._counter: int | None = None
        self._late_since: float | None = None
        self._offset = inf  # from its clock to ours, by the quickest packet so far

    def accept(self, time: float | None, counter: int | None, since: float, now: float) -> bool:
        """Tell whether a packet that arrived between `since` and `now` is in time."""
        if self._is_late(time, counter, since):
            self._late_since = now if self._late_since is None else self._late_since
            if now - self._late_since <= LONGEST_GAP:
                return False
            self._offset = inf  # late for so long, the sender has restarted or set its clock
        if time == self._time:
            self._offset = inf  # a clock that stands still tells nothing
        self._time, self._counter, self._late_since = time, counter, None
        return True

    def timed(self, stamps: Array, since: float, now: float) -> Array:
        """Map one poll's timestamps to our clock.

        Unless they are all finite and rising, they are spread evenly over the poll.
        """
        if np.isfinite(stamps).all() and (np.diff(stamps) > 0).all():
            self._offset = min(self._offset + _DRIFT * (now - since), now - stamps[-1])
            return stamps + self._offset
        return since + (now - since) * (np.arange(len(stamps)) + 0.5) / len(stamps)

    def _is_late(self, time: float | None, counter: int | None, since: float) -> bool:
        is_counted = counter is not None and self._counter is not None
        if is_counted and not 0 < ((counter or 0) - (self._counter or 0)) % 2**32 < 2**31:
            return True
        if time is None or self._time is None or time == self._time:
            return False
        return time < self._time or time + self._offset < since - LONGEST_GAP


class Ticks:
    """Evenly spaced times from `start`, each of which is given once."""

    def __init__(self, start: float, rate: float) -> None:
        self._next, self._rate = start, rate

    def until(self, end: float) -> Array:
        start = max(self._next, end - LONGEST_STALL)
        count = max(floor((end - start) * self._rate + 1e-3) + 1, 0)
        self._next = start + count / self._rate
        return start + np.arange(count) / self._rate
