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
    from ...core.sensors.mount_calibration import MountCalibration
    from ...core.sensors.stream import Stream
    from ..live.showing import LivePose

RATE = 50.0  # Hz: twice the recognizer's, which averages pairs of samples
_SHOWN = round(3 * RATE)  # samples in the panel's meters: the last few seconds


@dataclass(eq=False)
class SampleTape:
    """A recording of samples as they came, before the calibration."""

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
    """The performer's state, which outlasts a session until Blender is closed."""

    calibration: MountCalibration | None = None
    limbs: dict[str, int | None] = field(default_factory=dict)
    """The limbs that the user chose, by the device's name."""
    performance: SampleTape | None = None
    """The last recording. It is kept until it is keyed, so that no way of stopping loses it."""

    def calibrated(self, samples: Array) -> Array:
        return self.calibration.apply(samples) if self.calibration else samples


performer = SensorWearer()


@dataclass(eq=False)
class LiveDriver:
    """The chain that drives a character: samples to moves, moves to poses, and poses to the rig."""

    stream: Stream
    follower: LiveFollower
    pose: LivePose


class LiveSensors:
    """The live session's feed of accelerometers.

    With no `driver` it only listens, which is enough to calibrate and to record takes.
    """

    def __init__(self, receiver: SensorReceiver, driver: LiveDriver | None) -> None:
        self.receiver, self.driver = receiver, driver
        self.pose = driver.pose if driver else None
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
        """Put a device on a limb, and drop the calibration, which no longer fits."""
        self.receiver.assign(device, limb)
        performer.limbs = {device.name: device.limb for device in self.receiver.devices}
        performer.calibration = None

    def step(self, now: float, armature: Object | None) -> None:
        if len(samples := self.receiver.poll(now)):
            self.levels = np.concatenate([self.levels, norm(samples)])[-_SHOWN:]
            for tape in self.tapes:
                tape.add(samples)
        if self.driver is None:
            return
        follower = self.driver.follower
        for move in self.driver.stream.push(performer.calibrated(samples)):
            follower.notify(move)
        if armature:
            since, self._posed = now - (self._posed or now), now
            self.driver.pose.show(armature, follower.advance(since))

    def close(self) -> None:
        self.receiver.close()


def running() -> LiveSensors | None:
    return session.running(LiveSensors)


def required() -> LiveSensors:
    return session.required(LiveSensors)
