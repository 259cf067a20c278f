"""Euler angles, as files and channels hold them, to and from quaternions."""

from __future__ import annotations

import numpy as np

from .arrays import Array, components, packed
from .rotation import identity, multiply

_LOCKED = 1e-7  # radians from gimbal lock, within which two Euler axes are one


def to_rotations(angles: Array, order: str) -> Array:
    """Convert intrinsic Euler angles, given in the `order` of their axes, such as `ZYX`."""
    turns = np.zeros((len(order), *angles.shape[:-1], 4))
    for turn, half, axis in zip(turns, components(angles) / 2, order, strict=True):
        turn[..., 0], turn[..., 1 + "XYZ".index(axis)] = np.cos(half), np.sin(half)
    return multiply(*turns) if order else identity(*angles.shape[:-1])


def of_rotations(q: Array, order: str, near: Array | None = None) -> Array:
    """Convert `(frames, 4)` to continuous Euler angles that start as near `near` as they can."""
    start = np.zeros(3) if near is None else near
    plain = np.column_stack([start, _tait_bryan(q, order)])
    flipped = plain * [[1], [-1], [1]] + np.pi
    # Each rotation has two sets of Euler angles: switch wherever that makes the shorter step.
    steps = np.array([plain[:, 1:], flipped[:, 1:]]) - plain[:, :-1]
    stay, change = np.abs(steps - _whole_turns(steps)).sum(axis=1)
    chosen = np.where(np.cumsum(change < stay) & 1, flipped[:, 1:], plain[:, 1:])
    return packed(*chosen - _whole_turns(np.diff(chosen, prepend=plain[:, :1])).cumsum(axis=1))


def _tait_bryan(q: Array, order: str) -> Array:
    """Find angles `(3, frames)` about three different axes, by Bernardes and Viollet (2022)."""
    k, j, i = (1 + "XYZ".index(axis) for axis in order)
    sign, parts = (i - j) * (j - k) * (k - i) // 2, np.ascontiguousarray(q.T, float)
    a, b = parts[0] - parts[j], parts[i] + sign * parts[k]
    c, d = parts[0] + parts[j], sign * parts[k] - parts[i]
    middle = 2 * np.arctan2(np.sqrt(c * c + d * d), np.sqrt(a * a + b * b))
    mean, half_gap = np.arctan2(b, a), np.arctan2(d, c)
    # In gimbal lock the first angle takes all of the turn.
    half_gap = np.where(middle < _LOCKED, mean, half_gap)
    mean = np.where(middle > np.pi - _LOCKED, half_gap, mean)
    angles = np.array([sign * (mean + half_gap), middle - np.pi / 2, mean - half_gap])
    return angles - _whole_turns(angles)


def _whole_turns(angles: Array) -> Array:
    return 2 * np.pi * np.rint(angles / (2 * np.pi))
