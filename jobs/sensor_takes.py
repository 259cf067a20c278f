"""The recordings that an index lists, ready to train on."""

from __future__ import annotations

from statistics import median_low

import numpy as np

from ..core.arrays import Array
from ..core.sensors.reading.index import IndexEntry, recordings_of
from ..core.sensors.recordings import prepared
from ..core.signals import resample


def read_all(entries: list[IndexEntry], rate: float | None) -> tuple[list[Array], float, list[str]]:
    """Read the takes at their median rate. Returns them, that rate, and warnings."""
    takes, notes = [], []
    for entry, (take, own, warnings) in zip(entries, recordings_of(entries, rate), strict=True):
        notes += warnings
        prepared(take, own, f"The recording on line {entry.line} of the index")  # fail by its line
        takes.append((take, own))
    rate = median_low(own for _, own in takes)
    return [_at_rate(take, own, rate) for take, own in takes], rate, list(dict.fromkeys(notes))


def _at_rate(recording: Array, rate: float, wanted: float) -> Array:
    times = np.arange(int((len(recording) - 1) / rate * wanted) + 1) / wanted
    return recording if rate == wanted else resample(recording, rate, times)
