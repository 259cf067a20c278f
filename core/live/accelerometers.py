"""Four accelerometers, live, as an evenly sampled recording that grows with each poll."""

from __future__ import annotations

import os
from collections import deque

import numpy as np

from ..arrays import Array, norm
from ..errors import unknown
from ..formats.timestamps import LONGEST_GAP, values_at
from ..sensors.placement import LIMBS
from . import dsu
from .clock import LONGEST_STALL, Clock, Ticks
from .readings import MAX_DEVICES, OscReader, SensorReading, from_dsu, usual_limb
from .udp import LOOPBACK, Endpoint, MalformedError

_MOST_READINGS = 1024  # of one device in one poll, so that a flood cannot fill memory
_LEAST_GRAVITY = 3.0  # m/s²; a median below this means that the sender took gravity out
_SETTLING_SECONDS = 2.0  # of readings are kept, and awaited before their gravity is judged

PORTS = {"osc": 3333, "dsu": dsu.PORT}
"""The protocols, with their usual ports."""
DELAY = 0.08  # seconds that the samples trail the clock, so that the readings around each have come


class Device:
    """One sensor's recent readings, on the receiver's clock.

    It has a `name`, a `limb` or None, and the time at which it was last `heard`.
    """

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
        """Keep a reading that arrived between `since` and `now`, and tell if it was in time."""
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
        """Interpolate the acceleration at `times`."""
        return values_at(times, self._times, self._values)


class SensorReceiver:
    """A receiver of four accelerometers over OSC or DSU.

    For OSC, `host` and `port` are where to listen. For DSU they are the server's.
    """

    def __init__(
        self, protocol: str, host: str = LOOPBACK, port: int | None = None, rate: float = 50.0
    ) -> None:
        self.protocol, self.rate = protocol.lower(), rate
        if self.protocol not in PORTS:
            raise unknown("protocol", protocol, PORTS)
        is_dsu = self.protocol == "dsu"
        port = PORTS[self.protocol] if port is None else port
        self._endpoint = Endpoint(host, port, is_client=is_dsu)
        self.port, self.counts = self._endpoint.port, self._endpoint.counts
        self._read = from_dsu if is_dsu else OscReader()
        self._requests = dsu.requests(os.getpid()) if is_dsu else []
        self._devices: dict[str, Device] = {}
        self._chosen: dict[str, int | None] = {}
        self._requested = -np.inf
        self._polled: float | None = None
        self._ticks: Ticks | None = None

    @property
    def devices(self) -> list[Device]:
        """The devices that have been heard, in order of appearance."""
        return list(self._devices.values())

    @property
    def warnings(self) -> list[str]:
        return [
            f"'{device.name}' feels no gravity; make it send gravity too, and check its unit."
            for device in self.devices
            if device.lacks_gravity
        ]

    def poll(self, now: float) -> Array:
        """Return the `(n, 4, 3)` new samples up to `now`, in seconds.

        The recording begins when a device is first heard.
        """
        if now - self._requested >= dsu.RENEWAL_SECONDS:
            self._requested = now
            for request in self._requests:
                self._endpoint.send(request)
        since = now if self._polled is None else min(self._polled, now)
        self._polled = now
        for packet in self._endpoint.poll():
            self._receive(packet, since, now)
        for device in self._devices.values():
            device.settle(since, now)
        if self._ticks is None and self._devices:
            self._ticks = Ticks(since, self.rate)
        return self._samples_until(now - DELAY)

    def assign(self, name: str, limb: int | None) -> None:
        """Put a device on a limb, or on none, even before it is heard. Two on one limb swap."""
        device = self._devices.get(name)
        for other in self._devices.values():
            if limb is not None and other.limb == limb:
                other.limb = self._chosen[other.name] = device.limb if device else None
        self._chosen[name] = limb
        if device:
            device.limb = limb

    def close(self) -> None:
        self._endpoint.close()

    def _receive(self, packet: bytes, since: float, now: float) -> None:
        try:
            readings = self._read(packet)
        except MalformedError:
            self.counts.malformed += 1
            return
        if now - since > LONGEST_STALL:
            self.counts.late += bool(readings)
            return
        pairs = [(self._device_of(reading, now), reading) for reading in readings]
        in_time = [device.accept(reading, since, now) for device, reading in pairs if device]
        self.counts.flooded += len(in_time) < len(readings)
        self.counts.late += not all(in_time)

    def _device_of(self, reading: SensorReading, now: float) -> Device | None:
        """Find or add a reading's device. Returns None if there are too many devices."""
        if device := self._devices.get(reading.device):
            return device
        if len(self._devices) == MAX_DEVICES:
            idle = (s.name for s in self._devices.values() if s.limb is None and s.is_silent(now))
            if (name := next(idle, None)) is None:
                return None
            del self._devices[name]
        device = self._devices[reading.device] = Device(reading.device, now)
        self._place(device)
        return device

    def _place(self, device: Device) -> None:
        """Put a new device on a limb, by the user's choice, else by name, else by arrival."""
        holders = {other.limb: other for other in self._devices.values() if other.limb is not None}
        free = next((limb for limb in range(len(LIMBS)) if limb not in holders), None)
        claim = self._claim(device.name)
        limb = self._chosen.get(device.name, usual_limb(device.name) if claim else free)
        holder = None if limb is None else holders.get(limb)
        if holder and self._claim(holder.name) >= claim:
            return
        device.limb = limb
        if holder:
            holder.limb = None if self._claim(holder.name) else free

    def _claim(self, name: str) -> int:
        """Rank a device's claim to a limb: 2 by the user's choice, 1 by its name, or else 0."""
        return 2 if name in self._chosen else int(usual_limb(name) is not None)

    def _samples_until(self, end: float) -> Array:
        times = self._ticks.until(end) if self._ticks else np.empty(0)
        samples = np.full((len(times), len(LIMBS), 3), np.nan)
        for device in self._devices.values():
            if device.limb is not None:
                samples[:, device.limb] = device.at(times)
        return samples
