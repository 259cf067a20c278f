"""What bounds a deviation: the joints' ranges, and a spring that hardens far from the source."""

from __future__ import annotations

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, dot, norm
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
    jacobian = np.stack([rotation.wrap(ranges.joint_angles(q) - angles) for q in nudged], axis=-1)
    jacobian *= FREE_AXES[:, :, None] * FREE_AXES[:, None, :] / _NUDGE
    walls = np.concatenate([jacobian, np.stack(ranges.room(angles, _MARGIN), axis=-1)], axis=-1)
    return walls / np.maximum(norm(jacobian), TINY)[..., None]


def resistance(stops: Array, deviation: Array) -> tuple[Array, Array]:
    """Find the torque against `deviation`, and its Jacobian, beyond a linear spring's of 1."""
    normals, lower, upper = stops[..., :3], stops[..., 3], stops[..., 4]
    along = np.einsum("...ij,...j->...i", normals, deviation)
    depth = along - np.clip(along, lower, upper)
    onset = np.abs(depth) / (np.abs(depth) + _ONSET)
    torque = _STIFFNESS * np.einsum("...ij,...i->...j", normals, depth * onset)
    jacobian = _STIFFNESS * normals.swapaxes(-1, -2) @ (normals * (onset * (2 - onset))[..., None])

    far = deviation / _HARDENING
    square = dot(far, far)[..., None, None]
    jacobian += square**2 * np.eye(3) + 4 * square * far[..., None] * far[..., None, :]
    return torque + square[..., 0] ** 2 * deviation, jacobian
