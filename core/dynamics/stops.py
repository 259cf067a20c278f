"""What bounds a deviation: the joints' ranges, and a spring that hardens far from the source."""

from __future__ import annotations

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, components, norm, packed
from ..body import ranges
from ..body.segments import FREE_AXES

_STIFFNESS = 20.0  # of a stop, in multiples of its joint's spring
_MARGIN = np.radians(8.0)  # before the limit, where a stop begins, so that the joint does not slam
_ONSET = np.radians(4.0)  # the depth over which a stop stiffens from nothing
_HARDENING = np.radians(45.0)  # where the spring has doubled; a sag of half that barely feels it
_NUDGE = 1e-5  # radians, for finite differences


def stops_around(local: Array) -> Array:
    """Find the joints' ranges as flat walls round their `local` rotations, in deviation space.

    Each of a joint's three angles has a row, `(frames, joints, 3, 5)`: its walls' unit normal, and
    how far off the lower and the upper wall are.
    """
    angles = ranges.joint_angles(local)
    nudged = (rotation.multiply(turn, local) for turn in rotation.from_rotvec(_NUDGE * np.eye(3)))
    jacobian = packed(*(rotation.wrap(ranges.joint_angles(q) - angles) for q in nudged))
    jacobian *= FREE_AXES[:, :, None] * FREE_AXES[:, None, :] / _NUDGE
    walls = np.concatenate([jacobian, np.stack(ranges.room(angles, _MARGIN), axis=-1)], axis=-1)
    return walls / np.maximum(norm(jacobian), TINY)[..., None]


def resistance(stops: Array, deviation: Array) -> tuple[Array, Array]:
    """Find the torque against `deviation`, and its Jacobian, beyond a linear spring's of 1."""
    # With the axes first, NumPy's loops run along the joints and the frames.
    walls = np.ascontiguousarray(np.moveaxis(stops, (-2, -1), (0, 1)))
    normals, lower, upper = walls[:, :3], walls[:, 3], walls[:, 4]
    turn = np.ascontiguousarray(components(deviation))
    along = (normals * turn).sum(axis=1)
    depth = along - np.clip(along, lower, upper)
    onset = np.abs(depth) / (np.abs(depth) + _ONSET)
    torque = np.einsum("wi...,w...->i...", normals, _STIFFNESS * depth * onset)
    pressed = normals * (_STIFFNESS * onset * (2 - onset))[:, None]
    jacobian = np.einsum("wi...,wj...->ij...", pressed, normals)

    far = turn / _HARDENING
    square = (far * far).sum(axis=0)
    jacobian += 4 * square * far * far[:, None]
    jacobian[range(3), range(3)] += square**2
    return packed(*(torque + square**2 * turn)), np.moveaxis(jacobian, (0, 1), (-2, -1))
