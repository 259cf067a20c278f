"""A pose bone's rotation channels, in each of Blender's rotation modes."""

from __future__ import annotations

import numpy as np

from .. import euler, rotation
from ..arrays import Array, dot, norm, unit

REST_VALUES = {
    "location": (0.0, 0.0, 0.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 1.0, 0.0),
    "scale": (1.0, 1.0, 1.0),
}


def rotation_property(mode: str) -> str:
    """Name the pose bone's property that holds its rotation in `mode`."""
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
        mode, "rotation_euler"
    )


def to_quaternions(values: Array, mode: str) -> Array:
    """Convert `(frames, n)` channel values in `mode` to unit quaternions."""
    if mode == "QUATERNION":
        return np.where(norm(values)[:, None] > 0, unit(values), rotation.IDENTITY)
    if mode == "AXIS_ANGLE":
        return rotation.from_rotvec(unit(values[:, 1:]) * values[:, :1])
    return euler.to_rotations(values[:, _columns(mode)], mode[::-1])


def turned(values: Array, mode: str, turn: Array) -> Array:
    """Rotate `(frames, n)` channel values further, about the bone's own axes.

    The result stays near `values`, with no flips of sign or jumps of a full turn.
    """
    result = rotation.multiply(to_quaternions(values, mode), turn * np.copysign(1, turn[:, :1]))
    if mode == "QUATERNION":
        return result
    if mode == "AXIS_ANGLE":
        return _axis_angles(result, values)
    columns = _columns(mode)
    angles = euler.of_rotations(result, mode[::-1], near=values[0, columns])
    return angles[:, np.argsort(columns)]


def _columns(mode: str) -> list[int]:
    """Order the Euler channels as factors. Blender's XYZ turns about X first, so X is last."""
    return ["XYZ".index(axis) for axis in mode[::-1]]


def _axis_angles(q: Array, like: Array) -> Array:
    """Convert to axis-angle, with an axis that never flips and an angle that is unwrapped."""
    axes = unit(np.where(norm(q[:, 1:])[:, None] > 1e-9, q[:, 1:], like[:, 1:]))
    axes = rotation.continuous(np.vstack([like[0, 1:], axes]))[1:]
    angles = np.unwrap([like[0, 0], *(2 * np.arctan2(dot(q[:, 1:], axes), q[:, 0]))])[1:]
    return np.column_stack([angles, axes])
