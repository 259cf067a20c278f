"""Time to exhaustion: for how long each joint could go on repeating a clip.

A joint is exhausted when the clip asks more of it than it has left. Until then it meets every
load, so the equations of `compartments` are linear, a lap takes M_F to a·M_F + b, and any number
of laps has a closed form.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ... import signals
from ...arrays import TINY, Array
from .compartments import FORCE_RATE, RATES, REST_LOAD

HELD_SECONDS = 0.5
"""The window over which a joint's effort is averaged, since a jolt exhausts nobody."""


def time_to_exhaustion(
    effort: Array, rate: float, regions: Sequence[str], floor: float, start: Array
) -> Array:
    """Return the seconds until each column of `effort` is exhausted, or inf for never.

    The clip repeats at real rates, starting from M_F = `start`.
    """
    fatigue, slowest, rest_multiplier = np.array([RATES[region] for region in regions]).T
    is_resting = effort < REST_LOAD
    load = np.where(is_resting, 0.0, effort)
    recovery = slowest * np.where(is_resting, rest_multiplier, 1.0) / rate
    gained = fatigue * FORCE_RATE / (FORCE_RATE + fatigue) * np.minimum(load, 1 - floor) / rate

    # After each frame, what is fatigued beyond the floor is exp(-faded) · before + added.
    faded = np.cumsum(recovery, axis=0)
    added = np.exp(np.logaddexp.accumulate(np.log(gained + TINY**2) + faded - recovery / 2) - faded)
    first, settled = start - floor, added[-1] / -np.expm1(-faded[-1])
    radius = round(HELD_SECONDS * rate / 2)
    held = signals.moving_average(np.pad(load, ((radius, radius), (0, 0)), "wrap"), radius)
    spare = 1 - floor - held[radius:-radius] - added

    # How much each frame is short of its due, in the first lap and in the last.
    at_first, at_last = (np.exp(-faded) * before - spare for before in (first, settled))
    with np.errstate(divide="ignore", invalid="ignore"):
        laps = np.ceil(np.log1p(-at_first / at_last) / faded[-1])
    laps = np.where(at_first > 0, 0, np.where(at_last > 0, laps, np.inf))
    return (laps * len(effort) + np.arange(len(effort))[:, None]).min(axis=0) / rate


def in_words(seconds: float) -> str:
    """Format a time to exhaustion, as in "45 s", "12 min" or "never"."""
    if seconds == np.inf:
        return "never"
    if seconds < 99.5:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5970 else f"{seconds / 3600:.1f} h"
