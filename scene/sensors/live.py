"""Live accelerometers: from packets to moves, and from moves to the character's pose."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Object

from ...core import limits
from ...core.arrays import Array, norm
from ..live import session

if TYPE_CHECKING:
    from ...core.live.accelerometers import SensorReceiver
    from ...core.sensors.following import LiveFollower
    from ...core.sensors.mount_calibration import Strapping
    from ...core.sensors.stream import Stream
    from ..live.showing import LivePose

RATE = 50.0
_SHOWN = round(3 * RATE)


@dataclass(eq=False)
class SampleTape:
    """Samples as they came, before the calibration."""

    parts: list[Array] = field(default_factory=lambda: [np.empty((0, 4, 3))])
    seconds: float = 0.0

    def add(self, samples: Array) -> None:
        if self.seconds + len(samples) / RATE <= limits.MAX_GENERATED_SECONDS:
            self.parts.append(samples)
            self.seconds += len(samples) / RATE

    def whole(self) -> Array:
        return np.concatenate(self.parts)


@dataclass(eq=False)
class SensorWearer:
    """What outlasts a session, until Blender is closed."""

    strapping: Strapping | None = None
    limbs: dict[str, int | None] = field(default_factory=dict)
    """By device, where the user chose."""
    performance: SampleTape | None = None
    """Kept until it is keyed, so that no way of stopping loses it."""

    def calibrated(self, samples: Array) -> Array:
        return self.strapping.apply(samples) if self.strapping else samples


performer = SensorWearer()


@dataclass(eq=False)
class Puppetry:
    stream: Stream
    follower: LiveFollower
    pose: LivePose


class LiveSensors:
    """With no `puppetry` it only listens, which is enough to calibrate and to record takes."""

    def __init__(self, receiver: SensorReceiver, puppetry: Puppetry | None) -> None:
        self.receiver, self.puppetry = receiver, puppetry
        self.pose = puppetry.pose if puppetry else None
        self.tapes: list[SampleTape] = []
        self.prompt = ""
        """What the performer should be doing."""
        self.levels = np.full((_SHOWN, 4), np.nan)
        """The size of each sensor's latest readings."""
        self._posed: float | None = None
        for device, limb in performer.limbs.items():
            receiver.assign(device, limb)

    @property
    def is_recording(self) -> bool:
        return performer.performance in self.tapes

    def assign(self, device: str, limb: int | None) -> None:
        """The calibration was of the devices as they were, so it is dropped."""
        self.receiver.assign(device, limb)
        performer.limbs = {source.name: source.limb for source in self.receiver.sources}
        performer.strapping = None

    def step(self, now: float, armature: Object | None) -> None:
        if len(samples := self.receiver.poll(now)):
            self.levels = np.concatenate([self.levels, norm(samples)])[-_SHOWN:]
            for tape in self.tapes:
                tape.add(samples)
        if self.puppetry is None:
            return
        follower = self.puppetry.follower
        for move in self.puppetry.stream.push(performer.calibrated(samples)):
            follower.hear(move)
        if armature:
            since, self._posed = now - (self._posed or now), now
            self.puppetry.pose.show(armature, follower.advance(since))

    def close(self) -> None:
        self.receiver.close()


def running() -> LiveSensors | None:
    return session.running(LiveSensors)


def required() -> LiveSensors:
    return session.required(LiveSensors)
