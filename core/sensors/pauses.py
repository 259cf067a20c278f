"""Where motion begins and ends in a stream, from the signal alone."""

from __future__ import annotations

from collections import deque

import numpy as np

from ..arrays import Array
from .recordings import RATE, bridged

_SPAN = 7  # samples that the RMS is taken over; more would report each change later
_PAUSE = 6  # samples for which it must stay low, since a limb also stops as it turns back
_QUIET = 0.25  # m/s²; under this is always rest
_QUIET_SHARE = 0.07  # of the recent peak is rest too, since a hard move leaves a tremor
_FADING = float(np.exp(-1 / RATE))  # for each sample, so that a peak counts for about a second
_ONSET = 0.05  # m/s that the RMS above rest must add up to, so that a twitch begins no move
_NOISE_MARGIN = 1.6  # rest is raised so far above a coarse sensor's noise: the least RMS of late
_LOUDEST_REST = 0.45  # m/s²; but no further, or a long gentle move would pass for noise
_NOISE_RISE = 0.005 / RATE  # m/s² for each sample: slow enough not to follow a move
_CHANGE_REACH = 20  # samples searched for a cut, since windows locate it only roughly
_ZERO_CROSSING_REACH = 2  # samples by which a cut is then moved to where a limb turns back


class PauseFinder:
    """An online detector of motion and rest. It reports a change late, but with its true index."""

    def __init__(self) -> None:
        self.moving = False
        self._recent: deque[Array] = deque(maxlen=_SPAN + 2)
        self._count = self._run = self._last_change = 0
        self._peak = self._noise = self._accumulated = 0.0

    def push(self, sample: Array) -> int | None:
        """Take one sample, and return the index at which `moving` changed, if it just has."""
        self._recent.append(sample)
        self._count += 1
        level = _activity(np.array(self._recent))
        self._peak = max(level, self._peak * _FADING)
        self._noise = min(level, self._noise + _NOISE_RISE, _LOUDEST_REST / _NOISE_MARGIN)
        excess = level - max(_QUIET, _QUIET_SHARE * self._peak, _NOISE_MARGIN * self._noise)
        if (excess > 0) == self.moving:
            self._run, self._accumulated = 0, 0.0
            return None
        self._run += 1
        self._accumulated += excess / RATE
        if self._run < _PAUSE if self.moving else self._accumulated < _ONSET:
            return None
        # The RMS rises as motion enters its span, but falls only once motion has left it.
        change = self._count - self._run - (_SPAN - 1 if self.moving else 3)
        self._last_change = max(change, self._last_change + self.moving)
        self.moving, self._run, self._accumulated = not self.moving, 0, 0.0
        return self._last_change


def motion_spans(samples: Array) -> Array:
    """Find where each stretch of motion starts and stops, as `(n, 2)`."""
    finder = PauseFinder()
    changes = [change for sample in samples if (change := finder.push(sample)) is not None]
    return np.array(changes + [len(samples)] * finder.moving, int).reshape(-1, 2)


def change_near(samples: Array, index: int) -> int:
    """Find the change point near `index` that leaves each side most even in level and strength."""
    axes = np.nan_to_num(bridged(samples)).reshape(len(samples), -1)
    first = max(index - _CHANGE_REACH, _SPAN)
    cuts = np.arange(first, min(index + _CHANGE_REACH, len(axes) - _SPAN))
    unevenness = [_unevenness(axes[:cut]) + _unevenness(axes[cut:]) for cut in cuts]
    return _zero_crossing_near(axes, int(cuts[np.argmin(unevenness)]) if len(cuts) else index)


def _unevenness(axes: Array) -> float:
    return float(len(axes) * np.log(axes.var(axis=0) + _QUIET**2).sum())


def _zero_crossing_near(axes: Array, index: int) -> int:
    """Move `index` to where the busiest axis's velocity changes sign, if that is close."""
    busiest = axes[:, axes.var(axis=0).argmax()]
    velocity = np.cumsum(busiest - busiest.mean())
    crossings = np.flatnonzero(np.diff(velocity > velocity.mean())) + 1
    close = crossings[abs(crossings - index) <= _ZERO_CROSSING_REACH]
    return int(close[abs(close - index).argmin()]) if len(close) else index


def _activity(recent: Array) -> float:
    """Measure the smoothed signal's RMS about its mean, over the sensors that are heard."""
    if len(recent) < 4:
        return 0.0
    smooth = (recent[:-2] + 2 * recent[1:-1] + recent[2:]) / 4
    smooth -= smooth.sum(axis=0) / len(smooth)
    squares = np.einsum("tsa,tsa->s", smooth, smooth)
    squares = squares[np.isfinite(squares)]
    return float(np.sqrt(squares.sum() / (len(smooth) * max(len(squares), 1))))
