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
_ALONG, _ASKEW = (0.75, 1.0), np.radians(9)


@dataclass(frozen=True)
class Straps:
    """How the four sensors are worn."""

    along: Array = field(default_factory=lambda: np.full(4, 0.9))
    """The share of the way from the elbow or the knee to the wrist or the ankle."""
    turns: Array = field(default_factory=lambda: rotation.identity(4))
    """From the limb's axes: X left, Y back and Z up, while the figure stands."""

    @classmethod
    def by_chance(cls, random: np.random.Generator) -> Straps:
        askew = rotation.from_rotvec(random.normal(0, _ASKEW, (4, 3)))
        return cls(random.uniform(*_ALONG, 4), askew)


def sense(take: Take, straps: Straps | None = None) -> Array:
    """A recording with a sample for each frame. At rest a sensor reads 9.81 m/s² upwards."""
    if len(take) < 3:
        raise WindedError("The motion has under three frames; choose a longer one.")
    straps, figure = straps or Straps(), take.figure
    limbs, ends = (
        figure.pair(arm) + figure.pair(leg) for arm, leg in (("forearm", "shin"), ("hand", "foot"))
    )
    joints = take.heads[:, limbs]
    places = joints + straps.along[:, None] * (take.heads[:, ends] - joints)
    forces = np.pad(signals.second_derivative(places, take.rate), [(1, 1), (0, 0), (0, 0)], "edge")
    forces = signals.low_pass(forces, take.rate, _CUTOFF) + GRAVITY * Z
    return rotation.unrotate(rotation.multiply(take.world[:, limbs], straps.turns), forces)


def mirrored(recording: Array) -> Array:
    """As if the other side of the body had done it."""
    return recording[:, [1, 0, 3, 2]] * [-1, 1, 1]
