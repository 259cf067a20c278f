"""Filtering, resampling and easing of arrays whose first axis is time."""

from __future__ import annotations

import numpy as np

from .arrays import TINY, Array
from .libraries import loading


def extend(signal: Array, count: int) -> Array:
    """Add `count` samples at each end, carrying on at the speed that the signal has there."""
    if count >= len(signal):  # it takes several reflections
        widths = [(count, count)] + [(0, 0)] * (signal.ndim - 1)
        return np.pad(signal, widths, mode="reflect", reflect_type="odd")
    before, after = signal[count:0:-1], signal[::-1][1 : count + 1]
    return np.concatenate([2 * signal[:1] - before, signal, 2 * signal[-1:] - after])


def low_pass(signal: Array, rate: float, cutoff: float) -> Array:
    """A zero-lag fourth-order Butterworth filter, with half its power at `cutoff`.

    It is applied to the spectrum, so that its response is the same at every sampling rate.
    """
    with loading("SciPy"):
        from scipy import fft

    margin = int(np.ceil(3 * rate / cutoff))
    padded = extend(signal, margin).reshape(len(signal) + 2 * margin, -1)
    # Without its trend the signal starts and ends at zero, so it wraps round with no step.
    trend = np.linspace(padded[0], padded[-1], len(padded))
    size = fft.next_fast_len(len(padded), real=True)
    gain = 1 / (1 + (np.sqrt(2) - 1) * (fft.rfftfreq(size, 1 / rate) / cutoff) ** 4)
    spectrum = fft.rfft(padded - trend, size, axis=0) * gain[:, None]
    smooth = fft.irfft(spectrum, size, axis=0)[: len(padded)] + trend
    return smooth[margin:-margin].reshape(signal.shape)


def spring_response(signal: Array, rate: float, frequency: Array) -> Array:
    """Filter `(frames, springs, ...)` through critically damped springs that start settled.

    `frequency` is each spring's, in rad/s.
    """
    with loading("SciPy"):
        from scipy import fft

    margin = int(np.ceil(10 * rate / frequency.min()))
    size = fft.next_fast_len(len(signal) + margin, real=True)
    gain = (frequency / (frequency + 2j * np.pi * fft.rfftfreq(size, 1 / rate)[:, None])) ** 2
    spectrum = fft.rfft(signal - signal[0], size, axis=0)
    spectrum *= gain.reshape(*gain.shape, *[1] * (signal.ndim - 2))
    return fft.irfft(spectrum, size, axis=0)[: len(signal)] + signal[0]


def moving_average(signal: Array, radius: int) -> Array:
    """The mean over `radius` samples either side, holding the first and last values."""
    with loading("SciPy"):
        from scipy.ndimage import uniform_filter1d

    return uniform_filter1d(signal, 2 * radius + 1, 0, _blank(signal), mode="nearest")


def rounded(signal: Array, radius: int) -> Array:
    """Apply `moving_average` twice, which leaves no corner where the signal had a step."""
    return moving_average(moving_average(signal, radius), radius)


def local_mean(signal: Array, radius: int) -> Array:
    """Smooth like `rounded`, but near the ends over only the samples that there are."""
    padded = _between_zeros(signal, 2 * radius)
    own = slice(2 * radius, 2 * radius + len(signal))
    weights = rounded(_between_zeros(np.ones(len(signal)), 2 * radius), radius)[own]
    return (rounded(padded, radius)[own].T / weights).T


def closed(signal: Array, radius: int) -> Array:
    """Fill the dips of a signal that are shorter than `2 · radius` samples."""
    with loading("SciPy"):
        from scipy.ndimage import maximum_filter1d, minimum_filter1d

    size = 2 * radius + 1
    padded = _between_zeros(signal, size)
    return minimum_filter1d(maximum_filter1d(padded, size, axis=0), size, axis=0)[size:-size]


def envelope(signal: Array, radius: int) -> Array:
    """A smooth curve nowhere below `signal`, which rises to it over `2 · radius` samples."""
    peaks = widened(signal, radius)
    return moving_average(moving_average(peaks, radius // 2), radius - radius // 2)


def resample(signal: Array, rate: float, times: Array) -> Array:
    """Resample by Catmull-Rom splines at `times`, in seconds from the first sample."""
    if len(times) == len(signal) and np.array_equal(times, np.arange(len(signal)) / rate):
        return signal * 1.0
    position = times * rate
    beyond = max(0.0, -position.min(), position.max() - (len(signal) - 1))
    margin = 2 + int(beyond)
    padded = extend(signal, margin + 1)
    index = np.floor(position).astype(int)
    t = (position - index).reshape(-1, *[1] * (signal.ndim - 1))
    weights = (
        t * (t * (2 - t) - 1) / 2,
        (t * t * (3 * t - 5) + 2) / 2,
        t * (t * (4 - 3 * t) + 1) / 2,
        t * t * (t - 1) / 2,
    )
    values = weights[0] * padded[index + margin]
    for shift in (1, 2, 3):
        values += weights[shift] * padded[index + margin + shift]
    return values


def interpolated(wanted: Array, known: Array, rows: Array) -> Array:
    """Interpolate `(known, n)` rows linearly at the `wanted` positions, holding the ends."""
    return np.column_stack([np.interp(wanted, known, column) for column in rows.T])


def velocity(signal: Array, rate: float) -> Array:
    """Differentiate by forward differences. The last sample repeats the velocity before it."""
    return np.diff(extend(signal, 1)[1:], axis=0) * rate


def integral(signal: Array) -> Array:
    """Sum a signal up from its first sample by trapezoids, one sample to a unit of time."""
    return np.cumsum(signal, axis=0) - (signal + signal[0]) / 2


def second_derivative(signal: Array, rate: float) -> Array:
    """Central differences at every sample but the first and the last."""
    return (signal[2:] - 2 * signal[1:-1] + signal[:-2]) * rate**2


def smoothstep(share: Array) -> Array:
    """Ease from 0 to 1 as `share` goes from 0 to 1."""
    share = np.minimum(np.maximum(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)


def eased(values: Array, span: tuple[float, float] | Array) -> Array:
    """Ease by `smoothstep` from 0 at `span[0]` to 1 at `span[1]`, which may be the lower."""
    return smoothstep((values - span[0]) / (span[1] - span[0]))


def smootherstep(share: Array | float) -> Array:
    """Ease from 0 to 1 along the minimum-jerk curve, with no step in acceleration."""
    share = np.minimum(np.maximum(share, 0.0), 1.0)
    return share**3 * (10 + share * (6 * share - 15))


def thinned(signal: Array, tolerance: float) -> Array:
    """Reduce keyframes: pick few samples whose linear interpolation stays within `tolerance`.

    `signal` is `(frames, n)`. Returns the samples' indices.
    """
    frames = np.arange(len(signal))
    kept = frames[[0, -1]]
    while True:
        error = np.linalg.norm(signal - interpolated(frames, kept, signal[kept]), axis=1)
        # Douglas-Peucker, splitting every span at its worst sample in one go.
        span = np.searchsorted(kept[:-1], frames, side="right") - 1
        worst = np.flatnonzero(
            (error > tolerance) & (error == np.maximum.reduceat(error, kept[:-1])[span])
        )
        if not len(worst):
            return kept
        kept = np.union1d(kept, worst)


def trend(signal: Array, spread: float) -> Array:
    """Smooth `(frames,)` by straight lines, fitted with Gaussian weights of `spread` samples.

    Unlike a filter, it smooths the first and last samples too, which are much of a short clip.
    """
    reach = int(np.ceil(3 * spread))
    lags = np.arange(-reach, reach + 1.0)
    weights = np.exp(-((lags / spread) ** 2) / 2)

    def moment(values: Array, power: int) -> Array:
        return np.convolve(values, weights * lags**power)[reach:-reach]

    count, first, second = (moment(np.ones(len(signal)), power) for power in range(3))
    second += TINY
    return (second * moment(signal, 0) - first * moment(signal, 1)) / (count * second - first**2)


def add_squares(bands: Array, weights: Array, stencil: tuple[int, ...]) -> None:
    """Add the normal equations of `weights · (stencil * x)²` to a matrix's lower bands."""
    for first, left in enumerate(stencil):
        for band, right in enumerate(stencil[first:]):
            bands[band, first : first + len(weights)] += weights * left * right


def runs(values: Array) -> tuple[Array, Array]:
    """Find where each run of equal values starts, and where it stops."""
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    return np.r_[0, changes], np.r_[changes, len(values)]


def widened(mask: Array, radius: int) -> Array:
    """Dilate a mask by `radius` frames each way. Numbers get their running maximum."""
    with loading("SciPy"):
        from scipy.ndimage import maximum_filter1d

    return maximum_filter1d(mask, 2 * radius + 1, 0, _blank(mask), mode="nearest")


def lasting(mask: Array, frames: float) -> Array:
    """Clear the runs of a `(frames,)` mask that are shorter than `frames`.

    A run that fills the clip is kept, since it may have lasted any time.
    """
    lengths = np.subtract(*runs(mask)[::-1])
    return mask & np.repeat(lengths >= min(frames, len(mask)), lengths)


def throughout(mask: Array, is_marked: Array) -> Array:
    """Keep only those runs of a `(frames,)` mask in which some frame is marked."""
    starts, stops = runs(mask)
    return mask & np.repeat(np.logical_or.reduceat(is_marked, starts), stops - starts)


def around(is_known: Array) -> tuple[Array, Array, Array]:
    """Find the known frames before and after each frame, and how far it lies between them."""
    frames, known = np.arange(len(is_known)), np.flatnonzero(is_known)
    before = known[np.maximum(np.searchsorted(known, frames, side="right") - 1, 0)]
    after = known[np.minimum(np.searchsorted(known, frames), len(known) - 1)]
    return before, after, np.clip((frames - before) / np.maximum(after - before, 1), 0, 1)


def _between_zeros(signal: Array, count: int) -> Array:
    zeros = np.zeros((count, *signal.shape[1:]), signal.dtype)
    return np.concatenate([zeros, signal, zeros])


def _blank(signal: Array) -> Array:
    """Make a filter's output, which SciPy takes longer to do than to filter a short signal."""
    return np.empty(signal.shape, signal.dtype)
