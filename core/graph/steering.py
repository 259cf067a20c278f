"""Warping root motion onto a path, and leaning the figure into the bends."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array
from ..body.model import GRAVITY
from ..motion.root_motion import RootMotion, in_space, on_ground
from .model import RATE
from .paths import GroundPath, low_pass
from .stitching import Splice

_LEAN = 0.7  # of the angle that would balance the turn: the legs lean more than the trunk
_STEEPEST = np.radians(20)  # a sharp corner must not tip the figure over
_STEERING_SECONDS = 1.5  # what comes and goes faster than this is the clips' own sway
_SAMPLES = 32  # in that time, so that the filter sees a smooth curve


def steer(
    splice: Splice, path: GroundPath, distances: Array, gains: Array, slips: Array, speed: float
) -> Splice:
    """Warp the root motion so that each frame lies at its one of `distances` along the path.

    `gains` and `slips` are each frame's own, as `PathProgress` gives them.
    """
    wavelength = _STEERING_SECONDS * speed

    def smooth(values: Array) -> Array:
        """Low-pass over distance and not time, so that a figure that stands is not moved."""
        even = np.linspace(0, distances[-1], int(distances[-1] / wavelength * _SAMPLES) + 8)
        rising = distances + 1e-9 * np.arange(len(distances))
        samples = np.interp(even, rising, values).astype(complex)
        smoothed = low_pass(samples, (len(even) - 1) / even[-1], 1 / wavelength)
        return signals.resample(smoothed, (len(even) - 1) / even[-1], distances)

    root_motion = splice.root_motion
    bend = smooth(np.unwrap(path.course(distances) - root_motion.heading - slips)).real
    strides = np.divide(np.diff(distances), gains, out=np.ones(len(gains)), where=gains > 1e-6)
    bent = _warp(root_motion, bend, signals.trend(strides, RATE / 4))
    hips = bent.ground + (on_ground(splice.take.root) - root_motion.ground) * np.exp(1j * bend)
    drift = smooth(path.at(distances) - hips)
    return _lean(splice.along(RootMotion(bent.ground + drift, bent.heading)), bend)


def turn_heading(splice: Splice, bend: Array, place: complex, frame: int) -> Splice:
    """Add `bend` to each frame's heading, and put `frame` at the ground point `place`."""
    bent = _warp(splice.root_motion, bend, np.ones(len(bend) - 1))
    placed = RootMotion(bent.ground - bent.ground[frame] + place, bent.heading)
    return _lean(splice.along(placed), bend)


def _warp(root_motion: RootMotion, bend: Array, strides: Array) -> RootMotion:
    """Turn each step by `bend` and scale it by `strides`, starting from the origin."""
    steps = np.diff(root_motion.ground) * strides * np.exp(0.5j * (bend[1:] + bend[:-1]))
    return RootMotion(np.r_[0, np.cumsum(steps)], root_motion.heading + bend)


def _lean(splice: Splice, bend: Array) -> Splice:
    """Tilt the body about the hips, so that the feet go to the outside of what `bend` adds."""
    take, ground = splice.take, splice.root_motion.ground
    rolling = signals.trend(np.gradient(ground) * np.gradient(bend), RATE / 5) * RATE**2
    angle = np.minimum(_LEAN * np.arctan(abs(rolling) / GRAVITY), _STEEPEST)
    lean = rotation.from_rotvec(-in_space(np.exp(1j * np.angle(rolling)) * angle))
    feet = take.figure.pair("foot")
    shins = rotation.multiply(lean[:, None], take.world[:, [take.figure.parents[f] for f in feet]])
    rotations = take.rotations.copy()
    rotations[:, 0] = rotation.multiply(lean, rotations[:, 0])
    rotations[:, feet] = rotation.relative(shins, take.world[:, feet])
    root = take.root * np.column_stack([np.ones((len(angle), 2)), np.cos(angle)])
    return replace(splice, take=replace(take, root=root, rotations=rotations))
