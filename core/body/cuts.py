"""Cuts, or jumps that no body could make: edits, teleports, and markers lost for a frame.

Taken as motion they would need enormous torques, and a tired body would flail after each.
"""

from __future__ import annotations

import numpy as np

from .. import kinematics, rotation, signals
from ..arrays import Array, norm, unit
from .motion import Motion
from .segments import PARENTS

_FASTEST_ROOT = 12.0  # m/s: no body moves faster
_FASTEST_TURN = 30.0  # rad/s: no joint turns faster
_SMALLEST_TURN = np.radians(65)  # so that every frame rate sees the same cuts
_SUDDEN = 5.0  # times a neighbouring step: real motion speeds up gradually
_BRIDGE_SECONDS = 0.15  # the smoothing radius that turns a joint's jump into a move


def without_cuts(motion: Motion) -> Motion:
    """Remove jumps from the root's path, and smooth over those in the joints."""
    local = rotation.continuous(motion.local_rotations())
    moved = _jumps(motion.root, _FASTEST_ROOT / motion.rate)
    # Quaternions move by half the angle.
    turned = _jumps(local, max(_FASTEST_TURN / motion.rate, _SMALLEST_TURN) / 2)
    if not (moved.any() or turned.any()):
        return motion
    # Near an end, the few frames beyond the jump are the odd ones: they give way entirely.
    radius = min(round(_BRIDGE_SECONDS * motion.rate), (len(motion) - 1) // 2)
    inner = turned[np.arange(len(motion)).clip(radius, len(motion) - 1 - radius)]
    bridge = signals.rounded(inner, radius)
    rotations = kinematics.world_rotations(PARENTS, unit(local - turned + bridge))
    return Motion(motion.rate, motion.root - moved, rotations)


def _jumps(signal: Array, largest_step: float) -> Array:
    """Accumulate the offset that `signal` has gained by jumping."""
    if len(signal) < 4:
        return np.zeros_like(signal)
    steps = np.diff(signal, axis=0)
    if norm(steps).max() <= largest_step:
        return np.zeros_like(signal)
    before = np.concatenate([steps[1:2], steps[:-1]])
    after = np.concatenate([steps[1:], steps[-2:-1]])
    usual = np.where((norm(before) < norm(after))[..., None], before, after)
    is_jump = norm(steps) > np.maximum(largest_step, _SUDDEN * norm(usual))
    gained = np.cumsum((steps - usual) * is_jump[..., None], axis=0)
    return np.concatenate([np.zeros_like(signal[:1]), gained])
