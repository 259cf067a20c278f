"""Spreading a correction over time, without stirring a held pose.

A push leaves the first and the last frame just what they need. So a loop's seam holds, as does a
pose that two clips share, and a frame range still ends in its source. All arrays are over frames.
"""

from __future__ import annotations

import numpy as np

from ... import signals
from ...arrays import TINY, Array, norm, unit
from ...body.holds import Holds

_SLOW_SECONDS = 0.2  # for the trunk, which is heavy
_QUICK_SECONDS = 0.1  # for a hand
_END_SECONDS = 0.3  # over which the easing fades out towards each end


def ease_share(needed: Array, holds: Holds, lap: int | None) -> Array:
    """Ease a share of up to 1, so that it rises well ahead of what is needed.

    In a loop of `lap` frames it goes round the seam.
    """
    radius = round(_SLOW_SECONDS * holds.rate)
    rows, margin = np.arange(len(needed)), 2 * radius
    padded = np.pad(np.minimum(needed, 1)[:lap], margin, "wrap" if lap else "edge")
    eased = signals.envelope(padded, radius)[margin + rows % (lap or len(rows))]
    return steady_weights(eased, holds)


def ease_push(needed: Array, holds: Holds) -> Array:
    """Ease vectors, so that they are as long as is needed and turn smoothly."""
    radius = round(_QUICK_SECONDS * holds.rate)
    mean, size = signals.rounded(needed, radius), signals.rounded(norm(needed), radius)
    agreement = signals.smoothstep(norm(mean) / (size + 1e-6 * size.max() + TINY))
    eased = unit(mean) * (agreement * signals.envelope(norm(needed), radius))[..., None]
    return _fitted(eased, needed, holds)


def round_off(signal: Array, holds: Holds) -> Array:
    return _fitted(signals.rounded(signal, round(_QUICK_SECONDS * holds.rate / 2)), signal, holds)


def steady_weights(weights: Array, holds: Holds) -> Array:
    """Keep weights still while the source is."""
    return _fitted(weights, weights, holds).clip(0, 1)


def _fade(holds: Holds) -> Array:
    """Weigh the frames from 1, at the first, down to 0."""
    frames = np.arange(len(holds.first))
    length = min(_END_SECONDS * holds.rate, frames[-1] / 2) + TINY
    return 1 - signals.smoothstep(frames / length)


def _fitted(eased: Array, needed: Array, holds: Holds) -> Array:
    fade = _fade(holds)
    eased = eased + ((needed - eased).T * (fade + fade[::-1])).T
    if not holds.any():
        return eased
    return holds.steadied(eased.reshape(len(eased), -1, 1)).reshape(eased.shape)
