"""Bending stitched motion onto a path, and leaning it into the bends."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array
from ..body.model import GRAVITY
from ..motion.root_motion import RootMotion, in_space, on_ground
from .model import RATE
from .paths import GroundPath, low_pass
from .stitching import Reel

_LEAN = 0.7  # of the angle that would balance the turn: the legs lean more than the trunk
_STEEPEST = np.radians(20)
_STEERING_SECONDS = 1.5  # what comes and goes faster than this is the clips' own sway
_SAMPLES = 32  # in that time


def steered(
    reel: Reel, path: GroundPath, distances: Array, gains: Array, slips: Array, speed: float
) -> Reel:
    """So that each frame is `distances` along the path. Unbent, each step would make `gains`."""
    wavelength = _STEERING_SECONDS * speed

    def smooth(values: Array) -> Array:
        """Over distance and not time, so that a figure that stands is not moved."""
        even = np.linspace(0, distances[-1], int(distances[-1] / wavelength * _SAMPLES) + 8)
        rising = distances + 1e-9 * np.arange(len(distances))
        samples = np.interp(even, rising, values).astype(complex)
        smoothed = low_pass(samples, (len(even) - 1) / even[-1], 1 / wavelength)
        return signals.resample(smoothed, (len(even) - 1) / even[-1], distances)

    travel = reel.travel
    bend = smooth(np.unwrap(path.course(distances) - travel.heading - slips)).real
    strides = np.divide(np.diff(distances), gains, out=np.ones(len(gains)), where=gains > 1e-6)
    bent = _bent(travel, bend, signals.trend(strides, RATE / 4))
    hips = bent.ground + (on_ground(reel.take.root) - travel.ground) * np.exp(1j * bend)
    drift = smooth(path.at(distances) - hips)
    return _leaning(reel.along(RootMotion(bent.ground + drift, bent.heading)), bend)


def turned(reel: Reel, bend: Array, place: complex, frame: int) -> Reel:
    """With each frame's heading changed by `bend`, and one of them at `place`."""
    bent = _bent(reel.travel, bend, np.ones(len(bend) - 1))
    return _leaning(
        reel.along(RootMotion(bent.ground - bent.ground[frame] + place, bent.heading)), bend
    )


def _bent(travel: RootMotion, bend: Array, strides: Array) -> RootMotion:
    steps = np.diff(travel.ground) * strides * np.exp(0.5j * (bend[1:] + bend[:-1]))
    return RootMotion(np.r_[0, np.cumsum(steps)], travel.heading + bend)


def _leaning(reel: Reel, bend: Array) -> Reel:
    """Tilted about the hips, so that the feet go to the outside of what `bend` adds."""
    take = reel.take
    rolling = signals.trend(np.gradient(reel.travel.ground) * np.gradient(bend), RATE / 5) * RATE**2
    angle = np.minimum(_LEAN * np.arctan(abs(rolling) / GRAVITY), _STEEPEST)
    lean = rotation.from_rotvec(-in_space(np.exp(1j * np.angle(rolling)) * angle))
    feet = take.figure.pair("foot")
    shins = take.world[:, [take.figure.parents[foot] for foot in feet]]
    rotations = take.rotations.copy()
    rotations[:, 0] = rotation.multiply(lean, rotations[:, 0])
    rotations[:, feet] = rotation.relative(
        rotation.multiply(lean[:, None], shins), take.world[:, feet]
    )
    root = take.root * np.column_stack([np.ones((len(angle), 2)), np.cos(angle)])
    return replace(reel, take=replace(take, root=root, rotations=rotations))
