"""How hard each tiring joint pulls back towards the source: its spring and its damper."""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, norm
from ..body.model import GRAVITY, Body
from ..body.motion import Motion
from ..body.segments import CARRIED, REGIONS, TIRING, UPPER
from .inverse import axes_and_forces, gravity_forces, world_torques

# Stiffness for each radian, in multiples of the largest torque that gravity can put on the joint.
# These set how far a given fatigue sags.
_STIFFNESS = {"trunk": 2.3, "neck": 2.5, "shoulder": 1.0, "elbow": 1.0, "wrist": 3.0}
# A raised limb is a pendulum stood on its head, and would topple at the least fatigue. People hold
# it firmly, and so does this much more stiffness when it points straight up.
_WHEN_RAISED = {"shoulder": 0.9, "elbow": 0.8}
_BRACING_SECONDS = 0.1  # either side of a load: a muscle sets before it, and lets go slowly
_HUMAN_LOAD = 2.5  # in weight torques: about the most that a recorded run or punch asks
_EXTREME_GAIN = 2.0  # which catches up with full bracing at twice that load

_SLACK = np.array([_STIFFNESS[region] for region in REGIONS])
_RAISED = np.array([_WHEN_RAISED.get(region, 0.0) for region in REGIONS])


def weight_torques(body: Body) -> Array:
    """Find m·g·r of all that each joint carries, held straight out."""
    return GRAVITY * (CARRIED[TIRING] * body.masses * _reaches(body)).sum(axis=1)


def natural_frequencies(body: Body) -> Array:
    """Find each joint's own frequency in rad/s, with its limb raised and no bracing."""
    return np.sqrt(weight_torques(body) * (_SLACK + _RAISED) / _inertias(body))


def springs(body: Body, motion: Motion, bracing: Array | float = 0.0) -> tuple[Array, Array]:
    """Find the joints' stiffness and damping, `(frames, joints)`, with `bracing` added to both.

    The damping is critical for a raised limb, and so a little more than that for a hanging one.
    """
    raised = signals.eased(-rotation.rotate(motion.rotations.take(TIRING, 1), Z)[..., 2], (-0.2, 1))
    weights = weight_torques(body)
    stiffness = weights * (_SLACK + _RAISED * raised) + bracing
    damping = 2 * np.sqrt((weights * (_SLACK + _RAISED) + bracing) * _inertias(body))
    return stiffness, np.broadcast_to(damping, stiffness.shape)


def bracing_for(body: Body, motion: Motion) -> Array:
    """Find the stiffness `(frames, joints)` that joints gain under a smooth motion's dynamic load.

    A working muscle stiffens with its torque. A limb that is driven along its length bears none,
    yet would buckle like a pole, so that load counts too.
    """
    axes, forces = axes_and_forces(body, motion.extended(), UPPER)
    axes, dynamic = axes[1:-1], forces - gravity_forces(body)[..., : 3 * UPPER]
    along = np.einsum("fda,fda->fa", axes, dynamic) @ CARRIED[TIRING, :UPPER].repeat(3, axis=1).T
    load = np.hypot(norm(world_torques(axes, dynamic).take(TIRING, 1)), along.clip(0))
    return signals.envelope(load, round(_BRACING_SECONDS * motion.rate))


def bracing_in_extremes(body: Body, bracing: Array) -> Array:
    """Keep only the bracing against loads that no person meets, which bounds the paper's law."""
    return np.maximum(bracing - _HUMAN_LOAD * weight_torques(body), 0.0) * _EXTREME_GAIN


def _reaches(body: Body) -> Array:
    """Measure from each tiring joint to each segment's centre, along a straightened body."""
    joints = CARRIED.T @ norm(body.offsets)
    return joints + norm(body.centres) - joints[TIRING, None]


def _inertias(body: Body) -> Array:
    return (CARRIED[TIRING] * (body.masses * _reaches(body) ** 2 + body.inertias[:, 0])).sum(axis=1)
