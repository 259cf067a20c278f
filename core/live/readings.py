"""What packets say about accelerometers, in m/s² with gravity and in right-handed axes."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..sensors.placement import LIMBS, ONE_G, limb_named
from . import dsu, osc
from .udp import MalformedError

MAX_DEVICES = 16  # so that a sender cannot fill memory with new names
_MOST_ACCELERATION = 200 * ONE_G  # far beyond a limb's: more is a broken packet
_LONGEST_NAME = 64  # characters, since the panel shows it

Vector = tuple[float, ...]


class SensorReading(NamedTuple):
    device: str
    acceleration: Vector
    time: float | None = None
    """The time in seconds on the sender's clock, if the packet has one."""
    counter: int | None = None


def usual_limb(device: str) -> int | None:
    """Guess a device's limb from its DSU slot or its name."""
    slots = [_slot_name(slot) for slot in range(dsu.SLOTS)]
    return slots.index(device) if device in slots else limb_named(device)


def from_dsu(packet: bytes) -> list[SensorReading]:
    if (report := dsu.decode(packet)) is None:
        return []
    left, down, forward = report.acceleration
    acceleration = _checked((left * ONE_G, -forward * ONE_G, -down * ONE_G))
    name = _slot_name(report.slot)
    return [SensorReading(name, acceleration, report.time or None, report.counter)]


class OscReader:
    """A decoder of accelerations in OSC packets.

    ZIG SIM sends gravity apart from the rest, so each phone's latest is remembered.
    """

    def __init__(self) -> None:
        self._gravity: dict[str, Vector] = {}

    def __call__(self, packet: bytes) -> list[SensorReading]:
        readings, phones = [], []
        for address, arguments, time in osc.decode(packet):
            *parents, last = address.rstrip("/").split("/")
            parent = _printable(parents[-1]) if parents else ""
            if last == "gravity":
                self._remember(parent, _checked(arguments[:3]))
            elif last == "accel":
                phones.append(SensorReading(parent, _checked(arguments[:3]), time))
            elif address == "/winded/all":
                readings += _all_limbs(arguments, time)
            elif parent == "winded":
                readings.append(SensorReading(_printable(last), _checked(arguments), time))
        return readings + [self._with_gravity(reading) for reading in phones]

    def _remember(self, device: str, gravity: Vector) -> None:
        self._gravity.pop(device, None)
        self._gravity[device] = gravity
        if len(self._gravity) > MAX_DEVICES:
            del self._gravity[next(iter(self._gravity))]

    def _with_gravity(self, reading: SensorReading) -> SensorReading:
        """Add the phone's gravity, and convert from Apple's values: in g, and of opposite sign."""
        pairs = zip(reading.acceleration, self._gravity.get(reading.device, (0, 0, 0)), strict=True)
        return reading._replace(acceleration=_checked(tuple(-ONE_G * (a + g) for a, g in pairs)))


def _all_limbs(values: Vector, time: float | None) -> list[SensorReading]:
    """Split twelve values among the limbs. Three NaN stand for a lost sensor, as in a recording."""
    if len(values) != 3 * len(LIMBS):
        raise MalformedError("not twelve values")
    triples = {limb: values[3 * i : 3 * i + 3] for i, limb in enumerate(LIMBS)}
    readings = [
        SensorReading(limb, _checked(triple), time)
        for limb, triple in triples.items()
        if not all(isinstance(value, float) and math.isnan(value) for value in triple)
    ]
    if not readings:
        raise MalformedError("no numbers")
    return readings


def _checked(values: Vector) -> Vector:
    if len(values) != 3 or not all(
        type(value) in (int, float) and abs(value) <= _MOST_ACCELERATION for value in values
    ):
        raise MalformedError("not an acceleration")
    return values


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, name[:_LONGEST_NAME])) or "unnamed"


def _slot_name(slot: int) -> str:
    return f"Slot {slot}"
