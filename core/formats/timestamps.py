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
"""The longest gap, in seconds, that is bridged. A sensor is lost for the length of a longer one."""

SECONDS = {
    "s|secs?|seconds?": 1.0,
    r"ms|msec|millis\w*": 1e-3,
    r"µs|[uμ]s|micros\w*": 1e-6,
    r"ns|nanos\w*": 1e-9,
}
_STATED = SECONDS | {"min|minutes?": 60.0, "h|hours?": 3600.0, "frames|frame|samples?": 0.0}
_LONGEST_STEP = 0.5  # seconds between samples; no logger is taken to be slower than 2 Hz
_CLOCK = re.compile(r"(?:(\d\d?):)?(\d\d?):(\d\d(?:[.,]\d+)?)")
_DAY = 86_400  # seconds


def unit_named(words: list[str]) -> float | None:
    """Return the seconds in the smallest unit of time that the words name, if any."""
    return min(filter(None, (look_up(word, SECONDS) for word in words)), default=None)


def is_clock(table: Table, column: int) -> bool:
    """Tell whether a column holds times of day, such as 12:30:05."""
    return any(_CLOCK.search(cell) for cell in table.rows[0][1][column : column + 1])


def read_times(table: Table, column: int, unit: float | None) -> Array | None:
    """Read each row's time in seconds, which may repeat; None if the column only counts rows."""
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
    """Sort samples by time, and spread those that share one through rounding or bursts."""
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
    """Estimate the sample rate of rising times, ignoring gaps."""
    step = (times[-1] - times[0]) / (len(times) - 1)
    if is_even(times, 1 / step):
        return usual_rate(float(1 / step))
    steps = np.diff(times)
    steps = steps[steps <= 1.9 * np.quantile(steps, 0.75)]
    rate = float(1 / steps.mean())
    return usual_rate(rate) if np.ptp(steps) * rate < 0.01 else float(round(rate) or rate)


def is_even(times: Array, rate: float) -> bool:
    """Tell whether times differ from evenly spaced ones by no more than rounding."""
    return bool(np.abs((times - times[0]) * rate - np.arange(len(times))).max() < 0.2)


def values_at(wanted: Array, times: Array, values: Array) -> Array:
    """Interpolate `(samples, channels)` linearly, held at the ends and NaN in long gaps."""
    if not len(times):
        return np.full((len(wanted), values.shape[1]), np.nan)
    result = interpolated(wanted, times, values)
    after = np.searchsorted(times, wanted)
    earlier = np.abs(wanted - times[np.maximum(after - 1, 0)])
    later = np.abs(times[np.minimum(after, len(times) - 1)] - wanted)
    result[(earlier + later > LONGEST_GAP) & (np.minimum(earlier, later) > 1e-3)] = np.nan
    return result


def _steps(times: Array) -> Array:
    """Return each sample's share of the time to the next stamp, but for those at the last."""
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
