"""Joint limits: the range of motion of each tiring joint.

A joint's angles are a swing (about X and Y) and a twist (about Z), mirrored onto the left side.
Wherever the source is already outside a range, the range is widened to take it in.
"""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import Array
from .segments import AS_LEFT, KINDS, TIRING

# Degrees, after Soucie 2011, Troke 2005 and Wolan-Nieroda 2020. The trunk's range is shared between
# its two joints, and the elbow's other axes never give way.
_RANGES = {
    "spine": ((-30, 55), (-30, 30), (-20, 20)),
    "chest": ((-25, 45), (-25, 25), (-35, 35)),
    "head": ((-70, 56), (-49, 49), (-74, 74)),
    "upper_arm": ((-125, 125), (-125, 105), (-130, 130)),
    "forearm": ((-147, 0), (-180, 180), (-180, 180)),
    "hand": ((-30, 45), (-70, 80), (-95, 95)),
}
LOWER, UPPER = np.radians([_RANGES[KINDS[s]] for s in TIRING]).transpose(2, 0, 1)

# The shoulder is measured from the middle of its reach, forward and out, because a swing is
# singular opposite its origin and a hanging arm's opposite is overhead.
_MID_REACH = rotation.from_rotvec(np.radians([-55, -50, 0]))
_SHOULDERS = [joint for joint, segment in enumerate(TIRING) if KINDS[segment] == "upper_arm"]
_ORIGINS = rotation.identity(len(TIRING))
_ORIGINS[_SHOULDERS] = _MID_REACH
# The forearm twists before the wrist swings, which is the same split of the inverse rotation.
_ORDER = np.array([[-1.0 if KINDS[s] == "hand" else 1.0] for s in TIRING])
_SIGNS = np.hstack([np.ones((len(TIRING), 1)), AS_LEFT[TIRING] * _ORDER])


def joint_angles(local: Array) -> Array:
    """Convert the tiring joints' local rotations to swing and twist, `(frames, joints, 3)`."""
    measured = local * _SIGNS
    measured[..., _SHOULDERS, :] = rotation.relative(_MID_REACH, measured.take(_SHOULDERS, -2))
    return rotation.to_swing_twist(measured) * _ORDER.repeat(3, axis=1)


def room(angles: Array, margin: float = 0.0) -> tuple[Array, Array]:
    """How far each angle may fall (≤ 0) and rise (≥ 0), stopping `margin` short of its limits."""
    return np.minimum(LOWER + margin - angles, 0), np.maximum(UPPER - margin - angles, 0)


def keep_in_range(local: Array, deviation: Array, ease_frames: int = 0) -> Array:
    """Clamp `deviation` so that it takes none of the `local` rotations past a joint limit.

    With `ease_frames`, each clamp sets in that much earlier and lets go that much later.
    """
    fresh = joint_angles(local)
    tired = joint_angles(rotation.multiply(rotation.from_rotvec(deviation), local))
    change = rotation.wrap(tired - fresh)
    lower, upper = room(fresh)
    over, under = (
        signals.envelope(x.clip(0), ease_frames) for x in (change - upper, lower - change)
    )
    allowed = np.clip(change - over + under, lower, upper)
    frames = np.flatnonzero((np.abs(allowed - change) > 1e-9).any(axis=(1, 2)))
    angles, kept = (fresh + allowed)[frames] * _ORDER, deviation.copy()
    limited = rotation.multiply(_ORIGINS, rotation.from_swing_twist(angles)) * _SIGNS
    cut_back = rotation.turn_from(local[frames], limited)
    is_cut = (np.abs(allowed - change)[frames] > 1e-9).any(axis=-1, keepdims=True)
    kept[frames] = np.where(is_cut, cut_back, deviation[frames])
    return kept
