"""How hard each joint pulls back towards the source: its spring, its damper and its stops."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, Z, norm
from ..body import ranges
from ..body.model import GRAVITY, Body
from ..body.motion import Motion
from ..body.segments import FREE_AXES, REGIONS, TIRING
from ..signals import smoothstep
from .inverse import CARRIED

# Stiffness for each radian, in multiples of the largest torque that gravity can put on the joint.
# These set how far a given fatigue sags.
_STIFFNESS = {"trunk": 2.3, "neck": 2.5, "shoulder": 1.25, "elbow": 1.15, "wrist": 4.0}
# A raised limb is a pendulum stood on its head, and would topple at the least fatigue. People brace
# it, and so does this much more stiffness when it points straight up.
_BRACING = {"shoulder": 0.7, "elbow": 0.7}

STOP_STIFFNESS = 20.0
"""Of a joint's stop, in multiples of its spring."""
STOP_MARGIN = np.radians(8.0)
"""A stop begins this far before the limit, so that the joint is slowed and does not slam."""
STOP_ONSET = np.radians(4.0)
"""The depth over which a stop stiffens from nothing."""


@dataclass(frozen=True)
class Impedance:
    """One value for each tiring joint."""

    weight_torque: Array
    """m·g·r of all that the joint carries, held straight out."""
    stiffness: Array
    bracing: Array
    damping: Array
    """Critical for the braced joint, and the inertia that it carries."""

    @classmethod
    def of(cls, body: Body) -> Impedance:
        joint_reach = CARRIED.T @ norm(body.offsets)
        reach = joint_reach + norm(body.centres) - joint_reach[TIRING, None]
        carried = CARRIED[TIRING] * body.masses
        weight_torque = GRAVITY * (carried * reach).sum(axis=1)
        inertia = (carried * reach**2).sum(axis=1) + CARRIED[TIRING] @ body.inertias[:, 0]
        stiffness = weight_torque * [_STIFFNESS[region] for region in REGIONS]
        bracing = weight_torque * [_BRACING.get(region, 0.0) for region in REGIONS]
        return cls(weight_torque, stiffness, bracing, 2 * np.sqrt((stiffness + bracing) * inertia))

    @property
    def frequency(self) -> Array:
        """Each braced joint's own natural frequency, in rad/s."""
        return 2 * (self.stiffness + self.bracing) / self.damping

    def stiffness_in(self, motion: Motion) -> Array:
        """`(frames, joints)`, braced as far as each limb is raised."""
        raised = -rotation.rotate(motion.rotations[:, TIRING], Z)[..., 2]
        return self.stiffness + self.bracing * smoothstep((raised + 0.2) / 1.2)


@dataclass(frozen=True)
class Stops:
    """The joints' ranges as flat walls round the source pose, in the space of deviations."""

    normals: Array
    """`(frames, joints, 3, 3)`: one unit row for each of the joint's angles."""
    lower: Array
    upper: Array

    @classmethod
    def around(cls, local: Array) -> Stops:
        """From the tiring joints' local rotations."""
        nudge = 1e-5
        angles = ranges.joint_angles(local)
        nudged = (
            rotation.multiply(turn, local) for turn in rotation.from_rotvec(nudge * np.eye(3))
        )
        slopes = np.stack([rotation.wrap(ranges.joint_angles(q) - angles) for q in nudged], axis=-1)
        slopes *= FREE_AXES[:, :, None] * FREE_AXES[:, None, :] / nudge
        steepness = np.maximum(norm(slopes), TINY)
        lower, upper = ranges.room(angles, STOP_MARGIN)
        return cls(slopes / steepness[..., None], lower / steepness, upper / steepness)

    def __getitem__(self, frames: slice) -> Stops:
        return Stops(self.normals[frames], self.lower[frames], self.upper[frames])

    def resist(self, deviation: Array) -> tuple[Array, Array]:
        """The stops' torque against `deviation`, and its derivative, for a spring of 1."""
        along = np.einsum("...ij,...j->...i", self.normals, deviation)
        depth = along - np.clip(along, self.lower, self.upper)
        onset = np.abs(depth) / (np.abs(depth) + STOP_ONSET)
        torque = np.einsum("...ij,...i->...j", self.normals, depth * onset)
        slope = self.normals.swapaxes(-1, -2) @ (self.normals * (onset * (2 - onset))[..., None])
        return STOP_STIFFNESS * torque, STOP_STIFFNESS * slope
