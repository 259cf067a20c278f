"""Transitions: inertialization across a cut, and blends of several motions at once."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, dot, unit
from ..signals import extend, smoothstep

CUT_MARGIN = 3
"""The samples that a cut needs on each side."""

_VELOCITY_SHARE = 0.6  # of the radius: a difference in speed says little about later frames


def inertialize_cuts(signal: Array, cuts: Array, radii: Array) -> Array:
    """Spread the jump in value and in speed before each of `cuts` over `radii` samples each way.

    Nothing is cross-faded, so neither side needs samples beyond the cut and both keep their
    detail. Blends may overlap. Cuts must be three samples from each other and from the ends.
    """
    blended = signal.copy()
    for cut, radius in zip(cuts, radii, strict=True):
        before, left, right, after = np.diff(signal[cut - 3 : cut + 3], 2, axis=0)
        # What the two accelerations at the cut have beyond those of their neighbours.
        left, right = left - (2 * before + after) / 3, right - (before + 2 * after) / 3
        samples = np.arange(max(cut - radius, 0), min(cut + radius, len(signal)))
        time = samples - cut + 0.5
        step = smoothstep((time + radius) / (2 * radius)) - (time > 0)
        reach = _VELOCITY_SHARE * radius
        corner = np.maximum(reach - np.abs(time), 0) ** 2 / (4 * reach)
        blended[samples] += np.multiply.outer(step, (left - right) / 2)
        blended[samples] += np.multiply.outer(corner, left + right)
    return blended


def inertialize_anywhere(signal: Array, cuts: Array, radius: int) -> Array:
    """Do as `inertialize_cuts` with one radius, for cuts that may lie near the ends."""
    longer, radii = extend(signal, CUT_MARGIN), np.full(len(cuts), radius)
    return inertialize_cuts(longer, cuts + CUT_MARGIN, radii)[CUT_MARGIN:-CUT_MARGIN]


def mixed_rotations(rotations: Array, weights: Array) -> Array:
    """Average `(motions, ..., 4)` rotations with a weight for each motion, whatever their signs."""
    signs = np.where(dot(rotations, rotations[np.argmax(weights)]) < 0, -1.0, 1.0)
    return unit(np.tensordot(weights, rotations * signs[..., None], axes=1))
