"""Inverse dynamics: Newton-Euler in natural coordinates.

Every point of the body is the root plus a fixed combination of the segments' axes. So the mass
matrix over those axes is constant, velocities drop out, and a whole clip takes two matrix products
and a cross product:

    forces = acceleration of the axes @ mass matrix + (root acceleration + g) ⊗ first moments
    torque at a joint = Σ axis × force, over the segments that it carries

No ground force is applied, so the legs' torques are those of legs that hang free. The legs come
last among the segments, and may be left out: that changes no torque but the pelvis's.
"""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, packed
from ..body.model import GRAVITY, Body
from ..body.motion import Motion
from ..body.segments import CARRIED, PARENTS, TIRING, UPPER

_CARRIED_AXES = np.repeat(CARRIED, 3, axis=1).T
_TIRING_PARENTS = [PARENTS[segment] for segment in TIRING]
_BLOCK_FRAMES = 512  # what stays in the processor's cache


def axis_forces(body: Body, axes_acceleration: Array, root_acceleration: Array) -> Array:
    """Find the force that each axis needs, shaped like `to_axes`."""
    own = axes_acceleration.shape[-1]
    forces = axes_acceleration.reshape(-1, own) @ body.mass_matrix[:own, :own]
    forces += (root_acceleration + GRAVITY * Z).reshape(-1, 1) * body.first_moments[:own]
    return forces.reshape(axes_acceleration.shape)


def gravity_forces(body: Body) -> Array:
    """Find the force that each axis needs to stay still, as one frame of `axis_forces`."""
    return GRAVITY * Z[None, :, None] * body.first_moments


def to_axes(matrices: Array) -> Array:
    """Lay `(frames, segments, 3, 3)` matrices side by side, as `(frames, 3, 3 · segments)`."""
    return np.ascontiguousarray(matrices.transpose(0, 2, 1, 3)).reshape(len(matrices), 3, -1)


def world_torques(axes: Array, forces: Array) -> Array:
    """Sum the torque at every segment's joint, `(frames, segments, 3)`."""
    own = axes.shape[-1]
    (ax, ay, az), (fx, fy, fz) = axes.swapaxes(0, 1), forces[..., :own].swapaxes(0, 1)
    moments = ay * fz - az * fy, az * fx - ax * fz, ax * fy - ay * fx
    return packed(*(moment @ _CARRIED_AXES[:own, : own // 3] for moment in moments))


def in_parent_frames(rotations: Array, vectors: Array) -> Array:
    """Take the tiring joints' rows of world `vectors` into their parents' frames."""
    return rotation.unrotate(rotations.take(_TIRING_PARENTS, 1), vectors.take(TIRING, 1))


def inverse_dynamics(body: Body, motion: Motion) -> Array:
    """Find a smooth motion's torques, `(frames, joints, 3)` N·m in the parents' frames."""
    extended = motion.extended()
    torques = np.empty((len(motion), len(TIRING), 3))
    for start in range(0, len(motion), _BLOCK_FRAMES):
        block = extended[start : start + _BLOCK_FRAMES + 2]
        axes, forces = axes_and_forces(body, block, UPPER)
        world = world_torques(axes[1:-1], forces)
        torques[start : start + _BLOCK_FRAMES] = in_parent_frames(block.rotations[1:-1], world)
    return torques


def static_torques(body: Body, motion: Motion) -> Array:
    """Find the share of `inverse_dynamics` that only holds each pose against gravity."""
    axes = to_axes(rotation.to_matrix(motion.rotations[:, :UPPER]))
    return in_parent_frames(motion.rotations, world_torques(axes, gravity_forces(body)))


def axes_and_forces(body: Body, motion: Motion, segments: int | None = None) -> tuple[Array, Array]:
    """Find the axes at every frame, and their forces at all but the first and the last.

    With `segments`, only so many of them count.
    """
    axes = to_axes(rotation.to_matrix(motion.rotations[:, :segments]))
    axes_acceleration = signals.second_derivative(axes, motion.rate)
    return axes, axis_forces(
        body, axes_acceleration, signals.second_derivative(motion.root, motion.rate)
    )
