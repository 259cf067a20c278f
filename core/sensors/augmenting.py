"""Data augmentation: takes as if by other people, with the sensors strapped on anew."""

from __future__ import annotations

import numpy as np

from .. import rotation
from ..arrays import Array
from ..body.model import GRAVITY
from .recordings import LONGEST, RATE

# Standard deviations.
_TURN = np.radians(9.0)  # about each axis: no strap sits the same twice
_GAIN = 0.05  # of the log of a sensor's scale error
_BIAS = 0.03 * GRAVITY  # of a sensor's zero error
_PACE = 0.12  # of the log of a performer's tempo
_VIGOUR = 0.15  # of the log of a performer's amplitude

_LOUDEST_NOISE = 0.06  # m/s²; most examples get far less, since clean sensors must work too


def windows(take: Array, count: int, length: int, random: np.random.Generator) -> Array:
    """Draw `(count, length, 4, 3)` windows from all over a take, each at a tempo of its own."""
    steps = np.exp(random.normal(0, _PACE, (count, 1)))
    steps = np.minimum(steps, max(len(take), 0.7 * length) / length)
    room = len(take) - 1 - steps * (length - 1)
    # A move's opening is all that an early decision has, so it gets more than its share.
    shares = np.clip((np.arange(count) + random.random(count)) / count * 1.2 - 0.15, 0, 1)
    return _augment(take, shares[:, None] * room + steps * np.arange(length), random)


def wholes(take: Array, count: int, random: np.random.Generator) -> Array:
    """Draw `count` copies of the whole take at another tempo, with a little cut off each end."""
    start = random.integers(max(len(take) - LONGEST, 0) + 1)
    take = take[start : start + LONGEST]
    length = max(round(len(take) * np.exp(random.normal(0, _PACE)) * 0.88), int(RATE / 5))
    first, cut = 0.2 * random.random((2, count)) ** 2 * (len(take) - 1)
    return _augment(take, np.linspace(first, len(take) - 1 - cut, length, axis=1), random)


def _augment(take: Array, time_maps: Array, random: np.random.Generator) -> Array:
    """Sample a take by `(count, samples)` time maps, each with its own vigour, mount and noise."""
    count = len(time_maps)
    time_maps = np.clip(time_maps, 0, len(take) - 1)
    before = time_maps.astype(int)
    # Leaning to the nearer sample keeps the sharpness that a straight line would smooth away.
    share = np.clip(2 * (time_maps - before) - 0.5, 0, 1)[..., None, None]
    samples = take[before] * (1 - share) + take[np.minimum(before + 1, len(take) - 1)] * share
    mean = samples.mean(axis=1, keepdims=True)
    vigour = random.normal(0, _VIGOUR, (count, 1, 1, 1))
    vigour = vigour + random.normal(0, _VIGOUR / 2, (count, 1, 4, 1))
    samples = mean + (samples - mean) * np.exp(vigour)
    turns = rotation.to_matrix(rotation.from_rotvec(random.normal(0, _TURN, (count, 4, 3))))
    turns *= np.exp(random.normal(0, _GAIN, (count, 4, 1, 1)))
    samples = (samples.swapaxes(1, 2) @ turns).swapaxes(1, 2)
    noise = _LOUDEST_NOISE * random.random((count, 1, 1, 1)) ** 2
    samples += noise * random.standard_normal(samples.shape, "f4")
    return samples + random.normal(0, _BIAS, (count, 1, 4, 3))
