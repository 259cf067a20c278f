"""One device's readings, put on the receiver's clock."""

from __future__ import annotations

from collections import deque

import numpy as np

from ..arrays import Array, norm
from ..formats.timestamps import LONGEST_GAP, values_at
from .clock import Clock
from .readings import SensorReading

_MOST_READINGS = 1024
_LEAST_GRAVITY = 3.0  # m/s²
_SETTLING_SECONDS = 2.0


class Device:
    """A device: its `name`, its `limb` or None, and when it was last `heard`."""

    def __init__(self, name: str, now: float) -> None:
        self.name = name
        self.limb: int | None = None
        self.heard = now
        self._first_heard = now
        self._clock = Clock()
        self._fresh: deque[SensorReading] = deque(maxlen=_MOST_READINGS)
        self._times, self._values = np.empty(0), np.empty((0, 3))

    @property
    def lacks_gravity(self) -> bool:
        has_settled = self.heard - self._first_heard > _SETTLING_SECONDS and len(self._values)
        return bool(has_settled and np.median(norm(self._values)) < _LEAST_GRAVITY)

    def is_silent(self, now: float) -> bool:
        return now - self.heard > LONGEST_GAP

    def accept(self, reading: SensorReading, since: float, now: float) -> bool:
        """Whether a reading that arrived between `since` and `now` is in time."""
        if not self._clock.accept(reading.time, reading.counter, since, now):
            return False
        self.heard = now
        self._fresh.append(reading)
        return True

    def settle(self, since: float, now: float) -> None:
        """Give times to the readings that were accepted in this poll."""
        if not self._fresh:
            return
        stamps = np.array([reading.time for reading in self._fresh], float)
        times = self._clock.timed(stamps, since, now)
        kept = (self._times < times[0]) & (self._times > since - _SETTLING_SECONDS)
        values = [reading.acceleration for reading in self._fresh]
        self._times = np.concatenate([self._times[kept], times])[-2 * _MOST_READINGS :]
        self._values = np.concatenate([self._values[kept], values])[-2 * _MOST_READINGS :]
        self._fresh.clear()

    def at(self, times: Array) -> Array:
        return values_at(times, self._times, self._values)
