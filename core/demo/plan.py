"""The plan of a demo clip. The body's angles are in degrees, as they are tuned by eye."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from ..arrays import Array
from ..contact.footsteps import Footstep
from ..libraries import loading
from ..motion.puppet import RATE

Values = TypeVar("Values", Array, tuple[float, ...])

STANCE_WIDTH = 0.11  # m from the middle to each standing foot: a little wider than the hips
TOE_OUT = 7.0  # degrees: a relaxed foot points a little outward
OUTWARD = np.array([1.0, -1.0])  # along X, for the left and the right side


@dataclass(frozen=True)
class BodyAngles(Generic[Values]):
    """The body's posture at one moment, or with a row for every frame."""

    pelvis: Values
    """The turn to the left, lean forward and lean to the left, from upright along the heading."""
    chest: Values
    head: Values
    left_arm: Values
    """The raise forward, raise outward, twist inward and bend of the elbow."""
    right_arm: Values
    weight: Values
    """The pressure's shift to the left and backward, and the centre of mass's upward, in metres."""
    heels: Values
    """The raise of the left and the right heel."""


STANDING = BodyAngles(
    pelvis=(0, 2, 0),
    chest=(0, 1, 0),
    head=(0, 2, 0),
    left_arm=(-3, 7, 12, 16),
    right_arm=(-3, 7, 12, 16),
    weight=(0, 0, 0),
    heels=(0, 0),
)


@dataclass(frozen=True, eq=False)
class Choreography:
    """A clip's steps and postures. It starts on the origin facing -Y, and ends standing too."""

    time: Array
    steps: Sequence[Footstep]
    heading: Array
    posture: BodyAngles[Array]


def frame_times(seconds: float) -> Array:
    return np.arange(round(seconds * RATE) + 1) / RATE


def through(times: Sequence[float], values: Sequence[object], time: Array) -> Array:
    """Interpolate keyframes with a smooth curve that never overshoots, from rest to rest."""
    with loading("SciPy"):
        from scipy.interpolate import PchipInterpolator

    held = np.array([values[0], *values, values[-1]], float)
    curve = PchipInterpolator([times[0] - 1, *times, times[-1] + 1], held)
    return curve(np.clip(time, times[0], times[-1]))


def keyed(
    times: Sequence[float], keys: Sequence[BodyAngles[tuple[float, ...]]], time: Array
) -> BodyAngles[Array]:
    """Interpolate keyframed postures at each of `time`."""
    parts = zip(*(vars(key).values() for key in keys), strict=True)
    return BodyAngles(*(through(times, values, time) for values in parts))
