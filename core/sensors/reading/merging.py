"""Merging sensors with their own units and clocks into one evenly sampled recording."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ... import limits
from ...arrays import Array
from ...errors import WindedError, listing
from ...formats.timestamps import in_order, is_even, rate_of, values_at
from ..placement import LIMBS, spoken
from .columns import SensorTrack
from .units import units_of

_SLOWEST_RATE = 2  # Hz; a slower rate points to a wrong unit of time
_FASTEST_RATE = 5000  # Hz; so does a faster one


class _Signal(NamedTuple):
    """A track's valid readings, in order of time."""

    track: SensorTrack
    times: Array
    """The rising times that have a reading."""
    values: Array
    start: float
    end: float
    """The span of its file, in which it may be silent at first or at last."""


def merge(
    tracks: list[SensorTrack], name: str, rate: float | None, warnings: list[str]
) -> tuple[Array, float]:
    """Resample tracks that each have a limb into one recording; return it and its rate.

    `rate` is that of the tracks without times.
    """
    signals = [signal for track in tracks if (signal := _signal(track, rate))]
    if not signals:
        raise WindedError(f"'{name}' holds no readings, or only one; record it again.")
    if rate is None or any(signal.track.times is not None for signal in signals):
        rate = max(rate_of(signal.times) for signal in signals)
    if not _SLOWEST_RATE <= rate <= _FASTEST_RATE:
        raise WindedError(
            f"'{name}' has {rate:.3g} samples a second, not {_SLOWEST_RATE} to {_FASTEST_RATE:,};"
            " check the unit in the title of its time column."
        )
    origins = _origins(signals, name, warnings)
    seconds = float(([signal.end for signal in signals] - origins).max())
    limits.check_duration(f"'{name}'", seconds)
    limits.check_frames(f"'{name}'", seconds * rate)
    units = units_of([s.track for s in signals], [s.values for s in signals], rate, warnings)
    wanted = np.arange(round(seconds * rate) + 1) / rate
    recording = np.full((len(wanted), len(LIMBS), 3), np.nan)
    for (track, times, values, _, _), origin, unit in zip(signals, origins, units, strict=True):
        if not (len(times) == len(wanted) and is_even(times, rate)):
            values = values_at(wanted, times - origin, values)
        recording[:, track.limb] = values * unit
    warnings += _gap_warnings(recording, name)
    return recording, rate


def _signal(track: SensorTrack, rate: float | None) -> _Signal | None:
    """Sort a track's readings, or return None if it is empty or filled with zeros."""
    if track.times is not None:
        clock = track.times
    elif rate:
        clock = np.arange(len(track.values)) / rate
    else:
        raise WindedError(
            f"'{track.name}' has no times; add a time column, or give its rate as Rate or --rate."
        )
    is_read = np.isfinite(track.values).all(axis=1)
    if not track.values[is_read].any():
        return None
    times, values = in_order(clock[is_read], track.values[is_read])
    end = max(clock.max(), times[-1])
    return _Signal(track, times, values, clock.min(), end) if len(times) > 1 else None


def _origins(signals: list[_Signal], name: str, warnings: list[str]) -> Array:
    """Find time 0 on each sensor's clock. Sensors that were never on together cannot share one."""
    starts = np.array([signal.start for signal in signals])
    if starts.max() < min(signal.end for signal in signals):
        return np.full(len(starts), starts.min())
    warnings.append(f"The sensors' clocks in '{name}' differ, so they are taken to start together.")
    return starts


def _gap_warnings(recording: Array, name: str) -> list[str]:
    shares = np.isnan(recording[..., 0]).mean(axis=0)
    lost = [
        f"the {spoken(limb)}" + (f" for {max(share, 0.01):.0%} of the time" if share < 1 else "")
        for limb, share in enumerate(shares)
        if share
    ]
    return [f"'{name}' has no readings of {listing(lost)}."] if lost else []
