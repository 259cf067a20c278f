"""A stretch of signal of any length, described by a fixed list of numbers."""

from __future__ import annotations

import numpy as np

from .. import signals
from ..arrays import Array
from .recordings import RATE

_FLOOR = 0.05  # m/s²; less is a sensor's own noise, and tells nothing about the move
_BAND_CENTRES = np.log([0.5, 1.0, 1.7, 2.8, 4.7, 8.0])  # Hz, from a sway to a shake
_QUANTILES = np.array([0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0])  # the quantiles of each channel
_FIRST, _SECOND = np.triu_indices(4, 1)
_NEXT_AXIS = [1, 2, 0]
_LAG = 2  # samples by which axes are shifted, to see which leads
_OF_A_SENSOR, _OF_A_PAIR = 75, 5  # the numbers of features that `describe` makes

_ALONE = np.eye(4, dtype=bool)
_PAIRS = _ALONE[_FIRST] | _ALONE[_SECOND]
SENSORS = np.r_[np.repeat(_ALONE, _OF_A_SENSOR, axis=0), np.repeat(_PAIRS, _OF_A_PAIR, axis=0)]
"""A mask `(features, 4)` of the sensors that each feature needs."""
COUNT = len(SENSORS)
# The indices of each sensor's log spreads, and of its log step sizes.
_SPREADS = _OF_A_SENSOR * np.arange(4)[:, None] + np.arange(32, 37)
_STEPS = _SPREADS + 5


def within(sensors: Array) -> Array:
    """Mask the features that need no more than these sensors."""
    return ~(SENSORS @ ~sensors)


def describe(stretches: Array) -> Array:
    """Compute `(n, COUNT)` features of `(n, samples, 4, 3)` stretches.

    A feature that needs a sensor that is NaN is NaN.
    """
    axes = np.ascontiguousarray(stretches.transpose(0, 2, 3, 1), "f4")
    if axes.shape[-1] <= 2 * _LAG:
        axes = np.repeat(axes, 2 * _LAG + 1, axis=-1)
    channels = _channels(axes)
    mean = channels.mean(axis=-1)
    swing = channels - mean[..., None]
    spread = np.sqrt(_mean_product(swing, swing) + _FLOOR**2)
    shape = swing / spread[..., None]
    parts = [
        mean[..., :4],
        *_quantiles(channels[:, :, :4]),
        np.log(spread),
        np.log(abs(np.diff(channels)).mean(axis=-1) + _FLOOR),
        np.arcsinh(_mean_product(shape * shape, shape)),
        *_coupling(shape),
        *_spectrum(swing),
        _drift(swing),
    ]
    pairs = _mean_product(shape[:, _FIRST], shape[:, _SECOND])
    count = len(stretches)
    return np.hstack([np.concatenate(parts, axis=-1).reshape(count, -1), pairs.reshape(count, -1)])


def texture(vectors: Array) -> tuple[Array, Array]:
    """Return each sensor's spread in m/s², and its roughness.

    Roughness is the log of its steps against its spread: 0.12 for white noise.
    """
    spreads, steps = vectors[_SPREADS].mean(axis=1), vectors[_STEPS].mean(axis=1)
    return np.exp(spreads), steps - spreads


def is_frozen(vectors: Array) -> bool:
    """Tell whether no sensor changes at all. Even one that lies on a table has some noise."""
    return not (vectors[_STEPS] > np.log(1.002 * _FLOOR)).any()


def _channels(axes: Array) -> Array:
    """Add two channels that no mounting changes: the magnitude, and the part along gravity."""
    up = axes.mean(axis=-1)
    up /= np.linalg.norm(up, axis=-1, keepdims=True) + _FLOOR
    size = np.sqrt((axes * axes).sum(axis=2, keepdims=True))
    return np.concatenate([axes, size, up[:, :, None] @ axes], axis=2)


def _mean_product(a: Array, b: Array) -> Array:
    return np.einsum("...t,...t->...", a, b) / np.float32(a.shape[-1])


def _quantiles(channels: Array) -> list[Array]:
    ranked = np.sort(channels)
    return [ranked[..., rank] for rank in np.rint(_QUANTILES * (ranked.shape[-1] - 1)).astype(int)]


def _coupling(shape: Array) -> list[Array]:
    """Measure how the axes move together, which one leads, and whether rises outpace falls."""
    axes, others = shape[:, :, :3], shape[:, :, _NEXT_AXIS]
    steps = shape[..., _LAG:] - shape[..., :-_LAG]
    lead = _mean_product(axes[..., _LAG:], others[..., :-_LAG])
    lag = _mean_product(axes[..., :-_LAG], others[..., _LAG:])
    haste = _mean_product(steps * steps, steps) / (_mean_product(steps, steps) + 0.01) ** 1.5
    return [_mean_product(axes, others), lead - lag, np.arcsinh(haste)]


def _spectrum(swing: Array) -> list[Array]:
    """Measure the log amplitude in overlapping bands, of all three axes and along gravity."""
    length = swing.shape[-1]
    taper = np.sin(np.pi * (np.arange(length) + 0.5) / length) ** 0.5
    size = max(length, 64)
    power = abs(np.fft.rfft(swing * taper.astype("f4"), size)[..., 1:]) ** 2 / (length * size)
    pitch = np.log(np.fft.rfftfreq(size, 1 / RATE)[1:])
    bands = signals.interpolated(pitch, _BAND_CENTRES, np.eye(len(_BAND_CENTRES)))
    power = power @ bands.astype("f4")
    return [np.log(part + _FLOOR**2 / 4) / 2 for part in (power[:, :, :3].sum(2), power[:, :, 4])]


def _drift(swing: Array) -> Array:
    """Measure the trend from start to end, which tells sitting down from standing up."""
    ramp = np.linspace(-1, 1, swing.shape[-1], dtype="f4")
    return np.arcsinh(4 * _mean_product(swing, ramp))
