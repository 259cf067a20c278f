"""What accelerometers on a figure's wrists and ankles would read."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z
from ..body.model import GRAVITY
from ..errors import WindedError
from ..skeleton.take import Take

_CUTOFF = 8.0  # Hz: differences magnify the jitter of captured motion
_ALONG = (0.75, 1.0)  # shares of the forearm or shin: straps sit near the wrist or the ankle
_ASKEW = np.radians(9)  # the standard deviation about each axis: no strap sits quite straight


@dataclass(frozen=True)
class Mounts:
    """How the four sensors are worn."""

    along: Array = field(default_factory=lambda: np.full(4, 0.9))
    """The share of the way from the elbow or the knee to the wrist or the ankle."""
    turns: Array = field(default_factory=lambda: rotation.identity(4))
    """Each sensor's rotation from its limb's axes: X left, Y back and Z up, while standing."""

    @classmethod
    def at_random(cls, random: np.random.Generator) -> Mounts:
        askew = rotation.from_rotvec(random.normal(0, _ASKEW, (4, 3)))
        return cls(random.uniform(*_ALONG, 4), askew)


def sense(take: Take, mounts: Mounts | None = None) -> Array:
    """Simulate a recording, with a sample for each frame. At rest a sensor reads 9.81 m/s² up."""
    if len(take) < 3:
        raise WindedError("The motion has under three frames; choose a longer one.")
    mounts, figure = mounts or Mounts(), take.figure
    limbs = figure.pair("forearm") + figure.pair("shin")
    ends = figure.pair("hand") + figure.pair("foot")
    joints = take.heads[:, limbs]
    positions = joints + mounts.along[:, None] * (take.heads[:, ends] - joints)
    accelerations = signals.second_derivative(positions, take.rate)
    forces = np.pad(accelerations, [(1, 1), (0, 0), (0, 0)], "edge")
    forces = signals.low_pass(forces, take.rate, _CUTOFF) + GRAVITY * Z
    return rotation.unrotate(rotation.multiply(take.world[:, limbs], mounts.turns), forces)


def mirrored(recording: Array) -> Array:
    """Mirror a recording, as if the other side of the body had done it."""
    return recording[:, [1, 0, 3, 2]] * [-1, 1, 1]
