"""Times as loggers write them, and even samples from uneven ones."""

from __future__ import annotations

import re

import numpy as np

from ..arrays import Array
from ..errors import WindedError
from ..signals import interpolated, runs
from .rates import usual_rate
from .tables import Table, look_up, stated_unit

LONGEST_GAP = 0.5
"""Seconds of silence that are bridged. A sensor is lost for the length of a longer one."""

SECONDS = {
    "s|secs?|seconds?": 1.0,
    r"ms|msec|millis\w*": 1e-3,
    r"µs|[uμ]s|micros\w*": 1e-6,
    r"ns|nanos\w*": 1e-9,
}
_STATED = SECONDS | {"min|minutes?": 60.0, "h|hours?": 3600.0, "frames|frame|samples?": 0.0}
_LONGEST_STEP = 0.5
_CLOCK = re.compile(r"(?:(\d\d?):)?(\d\d?):(\d\d(?:[.,]\d+)?)")
_DAY = 86_400


def unit_named(words: list[str]) -> float | None:
    """In seconds."""
    return min(filter(None, (look_up(word, SECONDS) for word in words)), default=None)


def is_clock(table: Table, column: int) -> bool:
    return any(_CLOCK.search(cell) for cell in table.rows[0][1][column : column + 1])


def read_times(table: Table, column: int, unit: float | None) -> Array | None:
    """Seconds for each row, which may repeat. None if the column only counts the rows."""
    if is_clock(table, column):
        times, unit = _times_of_day(table, column), 1.0
    else:
        times = table.numbers([column])[:, 0]
        stated = stated_unit(table.title(column), _STATED, table.name)
        unit = unit if stated is None else stated
    if unit == 0 or not np.ptp(times) or (unit is None and (np.diff(times) == 1).all()):
        return None
    if unit is None:  # the one unit in which the rate is from 2 to 2,000 Hz
        step = np.median(_steps(np.sort(times)))
        unit = next((u for u in SECONDS.values() if step * u <= _LONGEST_STEP), 1e-9)
    times = times * unit
    back = np.flatnonzero(np.diff(times) < -2 * LONGEST_GAP)
    if len(back) and (np.diff(times) > 0).any():
        raise WindedError(
            f"Time runs backwards at line {table.rows[back[0] + 1][0]} of '{table.name}'; correct"
            " it, or give each take a file of its own."
        )
    return times


def in_order(times: Array, values: Array) -> tuple[Array, Array]:
    """Rising times. Samples that share one, since it was rounded or sent in bursts, are spread."""
    order = np.argsort(times, kind="stable")
    times, values = times[order], values[order]
    is_copy = np.r_[False, (np.diff(times) == 0) & (values[1:] == values[:-1]).all(axis=1)]
    times, values = times[~is_copy], values[~is_copy]
    if len(times) < 2 or not np.ptp(times):
        return times[:1], values[:1]
    starts, stops = runs(times)
    steps = _steps(times)
    steps = np.minimum(
        np.r_[steps, np.full(len(times) - len(steps), steps[-1])], 2 * np.median(steps)
    )
    return times + (np.arange(len(times)) - np.repeat(starts, stops - starts)) * steps, values


def rate_of(times: Array) -> float:
    """Of rising times, gaps apart."""
    step = (times[-1] - times[0]) / (len(times) - 1)
    if is_even(times, 1 / step):
        return usual_rate(float(1 / step))
    steps = np.diff(times)
    steps = steps[steps <= 1.9 * np.quantile(steps, 0.75)]
    rate = float(1 / steps.mean())
    return usual_rate(rate) if np.ptp(steps) * rate < 0.01 else float(round(rate) or rate)


def is_even(times: Array, rate: float) -> bool:
    """Whether they differ from even ones by no more than rounding."""
    return bool(np.abs((times - times[0]) * rate - np.arange(len(times))).max() < 0.2)


def values_at(wanted: Array, times: Array, values: Array) -> Array:
    """Straight lines between `(n, channels)` samples, held at the ends, and NaN in long gaps."""
    if not len(times):
        return np.full((len(wanted), values.shape[1]), np.nan)
    result = interpolated(wanted, times, values)
    after = np.searchsorted(times, wanted)
    earlier = np.abs(wanted - times[np.maximum(after - 1, 0)])
    later = np.abs(times[np.minimum(after, len(times) - 1)] - wanted)
    result[(earlier + later > LONGEST_GAP) & (np.minimum(earlier, later) > 1e-3)] = np.nan
    return result


def _steps(times: Array) -> Array:
    """The time that each sample has to itself, but for those at the last time."""
    starts, stops = runs(times)
    counts = (stops - starts)[:-1]
    return np.repeat(np.diff(times[starts]) / counts, counts)


def _times_of_day(table: Table, column: int) -> Array:
    times = []
    for line, cells in table.rows:
        if not (clock := _CLOCK.search("".join(cells[column : column + 1]))):
            raise WindedError(f"Line {line} of '{table.name}' has no time; correct or remove it.")
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        times.append(3600 * hours + 60 * minutes + seconds)
    return np.unwrap(times, period=_DAY)
