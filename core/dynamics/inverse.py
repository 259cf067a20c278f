"""Inverse dynamics: Newton-Euler in natural coordinates.

Every point of the body is the root plus a fixed combination of the segments' axes. So the mass
matrix over those axes is constant, velocities drop out, and a whole clip takes two matrix products
and a cross product:

    forces = acceleration of the axes @ mass matrix + (root acceleration + g) ⊗ first moments
    torque at a joint = Σ axis × force, over the segments that it carries

No ground force is applied, so the legs' torques are those of legs that hang free.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import kinematics, rotation, signals
from ..arrays import Array, Z
from ..body.model import GRAVITY, Body
from ..body.motion import Motion
from ..body.segments import PARENTS, SEGMENTS, TIRING

CARRIED = kinematics.subtrees(PARENTS)
_CARRIED_AXES = np.repeat(CARRIED, 3, axis=1).T
_TIRING_PARENTS = [PARENTS[segment] for segment in TIRING]
_BLOCK_FRAMES = 512  # what stays in the processor's cache


@dataclass(frozen=True)
class MassModel:
    """A body's mass, over the `3 · segments` axes."""

    matrix: Array
    first_moments: Array

    @classmethod
    def of(cls, body: Body) -> MassModel:
        count = len(SEGMENTS)
        levers = np.zeros((count, count, 3))  # [b, s]: what s adds on the way to b's centre of mass
        levers[range(count), range(count)] = body.centres
        for segment, parent in enumerate(PARENTS):
            if parent >= 0:
                levers[CARRIED[segment] > 0, parent] = body.offsets[segment]
        flat = levers.reshape(count, -1)
        spread = body.inertias.sum(axis=1, keepdims=True) / 2 - body.inertias
        return cls((flat.T * body.masses) @ flat + np.diag(spread.ravel()), body.masses @ flat)

    def forces(self, axes_acceleration: Array, root_acceleration: Array) -> Array:
        """The force that each axis needs, shaped like `to_axes`."""
        inertial = axes_acceleration.reshape(-1, len(self.matrix)) @ self.matrix
        weight = (root_acceleration + GRAVITY * Z)[:, :, None] * self.first_moments
        return inertial.reshape(weight.shape) + weight


def to_axes(matrices: Array) -> Array:
    """Lay `(frames, segments, 3, 3)` matrices side by side, as `(frames, 3, 3 · segments)`."""
    return np.ascontiguousarray(matrices.transpose(0, 2, 1, 3)).reshape(len(matrices), 3, -1)


def world_torques(axes: Array, forces: Array) -> Array:
    """The torque at every segment's joint, `(frames, segments, 3)`."""
    (ax, ay, az), (fx, fy, fz) = axes.swapaxes(0, 1), forces.swapaxes(0, 1)
    moments = ay * fz - az * fy, az * fx - ax * fz, ax * fy - ay * fx
    return np.stack([moment @ _CARRIED_AXES for moment in moments], axis=-1)


def in_parent_frames(rotations: Array, vectors: Array) -> Array:
    """The tiring joints' rows of world `vectors`, as their parent segments see them."""
    return rotation.unrotate(rotations[:, _TIRING_PARENTS], vectors[:, TIRING])


def inverse_dynamics(body: Body, motion: Motion) -> Array:
    """Torques `(frames, joints, 3)` in N·m, in the parents' frames, for a smooth `motion`."""
    mass = MassModel.of(body)
    extended = motion.extended()
    torques = np.empty((len(motion), len(TIRING), 3))
    for start in range(0, len(motion), _BLOCK_FRAMES):
        block = extended[start : start + _BLOCK_FRAMES + 2]
        axes, forces = axes_and_forces(mass, block)
        world = world_torques(axes[1:-1], forces)
        torques[start : start + _BLOCK_FRAMES] = in_parent_frames(block.rotations[1:-1], world)
    return torques


def axes_and_forces(mass: MassModel, motion: Motion) -> tuple[Array, Array]:
    """The axes at every frame, and their forces at all but the first and the last."""
    axes = to_axes(rotation.to_matrix(motion.rotations))
    axes_acceleration = signals.second_derivative(axes, motion.rate)
    return axes, mass.forces(axes_acceleration, signals.second_derivative(motion.root, motion.rate))
