"""A recording as the recognizer takes it: checked, mended, and at one rate."""

from __future__ import annotations

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from .. import limits, signals
from ..arrays import Array, norm
from ..body.model import GRAVITY
from ..errors import WindedError

RATE = 25.0  # Hz; half of it is above the highest band of `features`
WINDOW = 32  # samples that are judged at a time: about a stride
HOP = 5  # samples between windows, which sets how often a stream can decide
LONGEST = 500  # samples that are judged as a whole at most, to bound time and memory
SLOWEST_RATE = 5.0  # Hz; slower sampling misses a move
FASTEST_RATE = 2000.0  # Hz; a faster rate is likely a mistake of units

_STRONGEST = 6 * GRAVITY  # clipped here, so that sensors of different ranges read alike
_WEAKEST = 1e-6  # m/s²; a working sensor feels gravity, so less is a dead one
_SPIKE = 4 * GRAVITY  # no limb gains and loses so much within one sample


def checked_rate(rate: object) -> float:
    if not isinstance(rate, Real) or not SLOWEST_RATE <= float(rate) <= FASTEST_RATE:
        raise WindedError(
            f"The rate is {rate!r}; give the samples a second, from {SLOWEST_RATE:g} to"
            f" {FASTEST_RATE:g}."
        )
    return float(rate)


def checked(recording: ArrayLike, rate: float, name: str = "The recording") -> Array:
    """Check a recording's shape, and copy it with each sensor's sample whole or all NaN.

    A dead sensor's zeros become NaN too.
    """
    try:
        samples = np.array(recording, float)
    except (TypeError, ValueError):
        raise WindedError(f"{name} is not numbers; give an array (samples, 4, 3).") from None
    if samples.shape[1:] != (4, 3):
        raise WindedError(
            f"{name} has the shape {samples.shape}; give (samples, 4, 3): left arm, right arm,"
            " left leg and right leg, with NaN for a lost sensor."
        )
    limits.check_duration(name, len(samples) / rate)
    size = abs(samples).max(axis=-1)
    samples[~((size > _WEAKEST) & (size < np.inf))] = np.nan
    return np.clip(samples, -_STRONGEST, _STRONGEST)


def prepared(recording: ArrayLike, rate: float, name: str = "The recording") -> Array:
    """Check that a recording holds a signal in m/s² with gravity, and resample it to `RATE`."""
    samples = checked(recording, rate, name)
    sizes = norm(samples)
    if len(samples) < 2 or np.isnan(sizes).all():
        raise WindedError(f"{name} holds no signal; record it again, with at least one sensor.")
    if (typical := np.nanmean(sizes)) < GRAVITY / 3:
        raise WindedError(
            f"{name} averages {typical:.1f}, where a sensor at rest reads 9.8; give it in m/s²,"
            " with gravity."
        )
    resampler = Resampler(rate)
    return np.concatenate([resampler.push(samples), resampler.flush()])


class Resampler:
    """An online despiker and resampler to `RATE`, alike however the samples are split up."""

    def __init__(self, rate: float) -> None:
        self._step = rate / RATE
        # A faster signal is averaged over each new sample's period, so that it does not alias.
        taps = max(round(self._step), 1)
        self._taps = (np.arange(taps) - (taps - 1) / 2) * self._step / taps
        self._reach = int(np.ceil(self._taps[-1])) + 2
        self._held, self._dropped, self._made = np.empty((0, 4, 3)), 0, 0

    def push(self, samples: Array) -> Array:
        self._held = np.concatenate([self._held, samples])
        return self._up_to(len(self._held) - 1 - self._reach)

    def flush(self) -> Array:
        return self._up_to(len(self._held) - 1)

    def _up_to(self, last: int) -> Array:
        count = int(np.floor((self._dropped + last) / self._step + 1e-9)) + 1
        if count <= self._made:
            return self._held[:0]
        time_map = np.arange(self._made, count)[:, None] * self._step + self._taps - self._dropped
        samples = _interpolated(_without_spikes(self._held), time_map).mean(axis=1)
        spent = max(int(count * self._step) - self._dropped - self._reach, 0)
        spent = min(spent, len(self._held))
        self._held, self._dropped, self._made = self._held[spent:], self._dropped + spent, count
        return samples


def heard(samples: Array) -> Array:
    """Mask the sensors of `(..., samples, 4, 3)` that have a signal for most of the time."""
    return np.isfinite(samples[..., 0]).mean(axis=-2) > 0.6


def bridged(samples: Array) -> Array:
    """Fill each sensor's gaps with straight lines. A sensor that is never heard stays NaN."""
    known = np.isfinite(samples[..., 0])
    samples = samples.copy()
    for sensor in np.flatnonzero(known.any(axis=0) & ~known.all(axis=0)):
        have, lack = np.flatnonzero(known[:, sensor]), np.flatnonzero(~known[:, sensor])
        samples[lack, sensor] = signals.interpolated(lack, have, samples[have, sensor])
    return samples


def windows_of(samples: Array, most: int = 200) -> Array:
    """Cut `(n, WINDOW, 4, 3)` evenly spread windows. Too short a stretch is held at both ends."""
    room = len(samples) - WINDOW
    starts = np.linspace(0, room, min(room // HOP + 1, most)) if room >= HOP else [room / 2]
    indices = np.add.outer(np.rint(starts).astype(int), np.arange(WINDOW))
    return samples[np.clip(indices, 0, len(samples) - 1)]


def _interpolated(samples: Array, time_map: Array) -> Array:
    time_map = np.clip(time_map, 0, len(samples) - 1)
    before, after = np.floor(time_map).astype(int), np.ceil(time_map).astype(int)
    share = (time_map - before)[..., None, None]
    return samples[before] * (1 - share) + samples[after] * share


def _without_spikes(samples: Array) -> Array:
    """Replace each lone sample that is far from both its neighbours by their mean."""
    before, middle, after = samples[:-2], samples[1:-1], samples[2:]
    nearest = np.minimum(norm(middle - before), norm(middle - after))
    is_spike = nearest > np.maximum(_SPIKE, 3 * norm(after - before))
    mended = samples.copy()
    mended[1:-1][is_spike] = (before + after)[is_spike] / 2
    return mended
