"""Four accelerometers, live, as an evenly sampled recording that grows with each poll."""

from __future__ import annotations

import os

import numpy as np

from ..arrays import Array
from ..errors import unknown
from ..sensors.placement import LIMBS
from . import dsu
from .clock import LONGEST_STALL, Ticks
from .readings import MAX_DEVICES, OscReader, SensorReading, from_dsu, usual_limb
from .sources import Device
from .udp import LOOPBACK, Endpoint, MalformedError

PORTS = {"osc": 3333, "dsu": dsu.PORT}
"""The protocols, with their usual ports."""
DELAY = 0.08
"""How many seconds the samples trail the clock, so that the readings around each have come."""


class SensorReceiver:
    """For OSC, `host` and `port` are where to listen, and for DSU where the server is."""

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
        self._sources: dict[str, Device] = {}
        self._chosen: dict[str, int | None] = {}
        self._requested = -np.inf
        self._polled: float | None = None
        self._ticks: Ticks | None = None

    @property
    def sources(self) -> list[Device]:
        """In order of appearance."""
        return list(self._sources.values())

    @property
    def warnings(self) -> list[str]:
        return [
            f"'{source.name}' feels no gravity; make it send gravity too, and check its unit."
            for source in self.sources
            if source.lacks_gravity
        ]

    def poll(self, now: float) -> Array:
        """The `(n, 4, 3)` new samples, from when a device was first heard. `now` is in seconds."""
        if now - self._requested >= dsu.RENEWAL_SECONDS:
            self._requested = now
            for request in self._requests:
                self._endpoint.send(request)
        since = now if self._polled is None else min(self._polled, now)
        self._polled = now
        for packet in self._endpoint.poll():
            self._take(packet, since, now)
        for source in self._sources.values():
            source.settle(since, now)
        if self._ticks is None and self._sources:
            self._ticks = Ticks(since, self.rate)
        return self._samples_until(now - DELAY)

    def assign(self, device: str, limb: int | None) -> None:
        """Put a device on a limb, or on none, even before it is heard. Two on one limb swap."""
        source = self._sources.get(device)
        for other in self._sources.values():
            if limb is not None and other.limb == limb:
                other.limb = self._chosen[other.name] = source.limb if source else None
        self._chosen[device] = limb
        if source:
            source.limb = limb

    def close(self) -> None:
        self._endpoint.close()

    def _take(self, packet: bytes, since: float, now: float) -> None:
        try:
            readings = self._read(packet)
        except MalformedError:
            self.counts.malformed += 1
            return
        if now - since > LONGEST_STALL:
            self.counts.late += bool(readings)
            return
        pairs = [(self._source_of(reading, now), reading) for reading in readings]
        in_time = [source.accept(reading, since, now) for source, reading in pairs if source]
        self.counts.flooded += len(in_time) < len(readings)
        self.counts.late += not all(in_time)

    def _source_of(self, reading: SensorReading, now: float) -> Device | None:
        """None if there are too many devices."""
        if source := self._sources.get(reading.device):
            return source
        if len(self._sources) == MAX_DEVICES:
            idle = (s.name for s in self._sources.values() if s.limb is None and s.is_silent(now))
            if (name := next(idle, None)) is None:
                return None
            del self._sources[name]
        source = self._sources[reading.device] = Device(reading.device, now)
        self._place(source)
        return source

    def _place(self, source: Device) -> None:
        """The user's choice goes before a name, and a name before the order of appearance."""
        holders = {other.limb: other for other in self._sources.values() if other.limb is not None}
        free = next((limb for limb in range(len(LIMBS)) if limb not in holders), None)
        claim = self._claim(source.name)
        limb = self._chosen.get(source.name, usual_limb(source.name) if claim else free)
        holder = None if limb is None else holders.get(limb)
        if holder and self._claim(holder.name) >= claim:
            return
        source.limb = limb
        if holder:
            holder.limb = None if self._claim(holder.name) else free

    def _claim(self, device: str) -> int:
        return 2 if device in self._chosen else int(usual_limb(device) is not None)

    def _samples_until(self, end: float) -> Array:
        times = self._ticks.until(end) if self._ticks else np.empty(0)
        samples = np.full((len(times), len(LIMBS), 3), np.nan)
        for source in self._sources.values():
            if source.limb is not None:
                samples[:, source.limb] = source.at(times)
        return samples
