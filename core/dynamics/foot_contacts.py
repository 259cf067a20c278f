"""Which soles are planted, on what, for a clip that may run in place, climb or slide its feet."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Z, unit
from ..contact import detection
from ..signals import lasting, throughout

# Lengths are in metres on a grown person.
_STEP_SECONDS = 0.2  # a foot at the top of a jump or a kick is not still for so long
_STEEPEST_TREAD = np.sin(np.radians(35))
_GRAZING, _AS_LOW, _FLESH = 0.035, 0.015, 0.04
_LEAST_LIFT = 0.4  # of the body's weight


@dataclass(frozen=True)
class Footing:
    """The fields of `ground.Support` that need no forces."""

    contacts: Array
    floor: Array
    belt: Array

    @classmethod
    def of(cls, soles: Array, lift: Array, rate: float, size: float) -> Footing:
        """`lift` `(frames,)` is the upward force that the body needs, in its own weights."""
        belt = detection.belt_velocity(soles, rate, size)
        travelling = soles - (np.arange(len(soles)) / rate)[:, None, None, None] * belt
        floor = detection.floor_under(travelling, rate, size)
        travelling -= floor[:, None, None, None] * Z
        planted = detection.detect(travelling, rate, size) | _on_steps(travelling, rate, size)
        is_wanting = ~planted.any(axis=(1, 2)) & (lift > _LEAST_LIFT)
        return cls(planted | (_grazing(travelling, size) & is_wanting[:, None, None]), floor, belt)

    def under(self, joints: Array, soles: Array, size: float) -> Footing:
        """With a still floor under all of the body, for feet that never stand on it."""
        lowest = np.minimum(
            joints[..., 2].min(axis=1) - _FLESH * size, soles[..., 2].min(axis=(1, 2))
        )
        return Footing(self.contacts, np.full(len(soles), np.percentile(lowest, 15)), np.zeros(3))


def pitch(soles: Array) -> Array:
    """`(frames, 2)`: the sine of the angle by which each foot points down."""
    return unit(soles[:, :, 0] - soles[:, :, 1])[..., 2]


def _on_steps(soles: Array, rate: float, size: float) -> Array:
    """A foot that comes to rest about level has found something to stand on, at any height."""
    is_still = detection.is_still(soles, rate, size)
    is_level = np.abs(pitch(soles)) < _STEEPEST_TREAD
    treads = np.zeros(soles.shape[:2], bool)
    for foot in range(2):
        rests = lasting(is_still[:, foot].any(axis=1), _STEP_SECONDS * rate)
        treads[:, foot] = throughout(rests, is_level[:, foot])
    # A heel may hang over the edge, but one that is lifted bears nothing.
    is_down = soles[..., 2] < soles[..., 2].min(axis=2, keepdims=True) + 3 * _AS_LOW * size
    is_above = np.abs(soles[..., 2]).min(axis=2) > _GRAZING * size
    return is_still & is_down & (treads & is_above)[..., None]


def _grazing(soles: Array, size: float) -> Array:
    """The lowest points, if they are at the floor: keyed feet often slide, and dancers' pivot."""
    heights = soles[..., 2] / size
    lowest = heights.min(axis=(1, 2), keepdims=True)
    return (heights < lowest + _AS_LOW) & (np.abs(lowest) < _GRAZING)
