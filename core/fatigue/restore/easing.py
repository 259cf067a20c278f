"""Spreading a correction over time, without stirring a held pose.

The first and the last frame keep just what they need. So a loop's seam holds, as does a pose that
two clips share, and a frame range still ends in its source.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ... import signals
from ...arrays import TINY, Array, norm, unit
from ...body.holds import Holds

_SLOW_SECONDS, _QUICK_SECONDS, _END_SECONDS = 0.2, 0.1, 0.3


@dataclass(frozen=True)
class Easing:
    """Each method takes an array over frames."""

    holds: Holds

    def share(self, needed: Array) -> Array:
        """Up to 1, rising well ahead of what is needed."""
        needed = np.minimum(needed, 1)
        eased = signals.envelope(needed, round(_SLOW_SECONDS * self.holds.rate))
        return self._fitted(eased, needed).clip(0, 1)

    def push(self, needed: Array) -> Array:
        """Vectors that are as long as is needed, and turn smoothly."""
        radius = round(_QUICK_SECONDS * self.holds.rate)
        mean, size = signals.rounded(needed, radius), signals.rounded(norm(needed), radius)
        agreement = signals.smoothstep(norm(mean) / (size + 1e-6 * size.max() + TINY))
        eased = unit(mean) * (agreement * signals.envelope(norm(needed), radius))[..., None]
        return self._fitted(eased, needed)

    def rounded(self, signal: Array) -> Array:
        radius = round(_QUICK_SECONDS * self.holds.rate / 2)
        return self._fitted(signals.rounded(signal, radius), signal)

    def beliefs(self, shares: Array, *, is_loop: bool) -> Array:
        """`(frames, n)` from 0 to 1. No frame alone gives these, so a loop's ends are matched."""
        if is_loop:
            top, fade = np.maximum(shares[0], shares[-1]), self._fade()[:, None]
            shares = shares + fade * (top - shares[0]) + fade[::-1] * (top - shares[-1])
        return self._fitted(shares, shares).clip(0, 1)

    def _fade(self) -> Array:
        """From 1 at the first frame to 0."""
        frames = np.arange(len(self.holds.first))
        length = min(_END_SECONDS * self.holds.rate, frames[-1] / 2) + TINY
        return 1 - signals.smoothstep(frames / length)

    def _fitted(self, eased: Array, needed: Array) -> Array:
        fade = self._fade()
        eased = eased + ((needed - eased).T * (fade + fade[::-1])).T
        if not self.holds.any():
            return eased
        return self.holds.steadied(eased.reshape(len(eased), -1, 1)).reshape(eased.shape)
