"""Finding the repetitions in a performance, and the coach's time for each of their frames."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .. import signals
from ..arrays import TINY, Array
from ..libraries import loading
from . import cyclic_dtw, joints
from .pattern import RATE, Pattern

LEAST_EXTENT = 0.25  # of the coach's range: less is fidgeting
WHOLE_EXTENT = 0.6  # of the coach's range: less is a partial repetition
SIZES = (1.0, 0.45)
"""The scales at which the movement is looked for, or a small attempt would pass for waiting."""
_OTHER_SIDE_COST = 0.02  # for each frame, so that the scripted side wins a tie
_EDGE = 2  # frames of rest that are kept either side of a repetition
_BLOCK = 512  # frames whose distances are computed at once, to bound the memory
_CORE = (0.05, 0.95)  # of the movement: when it starts and ends is too vague to time


@dataclass(frozen=True, eq=False)
class Attempt:
    """One try at the exercise, aligned with the script."""

    start: int
    phases: Array
    """The time map: the script's phase, with fractions, for each frame from `start`."""
    is_mirrored: bool
    extent: float
    """The share of the coach's range that it covers."""
    share: float
    """The share of it that is in the recording."""
    tempo: float

    @property
    def frames(self) -> slice:
        return slice(self.start, self.start + len(self.phases))

    @property
    def is_whole(self) -> bool:
        return self.extent >= WHOLE_EXTENT and self.share >= 0.8


def sides_of(pattern: Pattern, mirror: bool | None) -> tuple[bool, ...]:
    """List the sides to try, as whether each is mirrored."""
    if mirror is None:
        return (False, True) if pattern.is_one_sided else (False,)
    return (mirror,)


def channels_of(pattern: Pattern, angles: Array, sides: tuple[bool, ...]) -> Array:
    """Return the pattern's channels for each side, `(frames, sides, channels)`."""
    return np.stack([pattern.channels(joints.mirrored(angles) if m else angles) for m in sides], 1)


def costs_of(pattern: Pattern, channels: Array) -> Iterator[Array]:
    """Yield each frame's `(sides · SIZES, phases)` distances from the coach."""
    ways = [pattern.template]
    if channels.shape[1] > 1:  # both sides are watched, or one's rest would hide the other's work
        pair = pattern.template, pattern.mirrored_template
        ways = [np.hstack(pair), np.hstack(pair[::-1])]
    straights = [way[0] + pattern.progress[:, None] * (way[-1] - way[0]) for way in ways]
    pairs = zip(ways, straights, strict=True)
    templates = np.vstack([s + size * (way - s) for way, s in pairs for size in SIZES])
    for start in range(0, len(channels), _BLOCK):
        block = channels[start : start + _BLOCK]
        costs = _distances(block.reshape(len(block), -1), templates)
        costs = costs.reshape(len(block), -1, len(pattern.times))
        costs[:, len(SIZES) :] += _OTHER_SIDE_COST
        yield from costs


def find(pattern: Pattern, angles: Array, mirror: bool | None) -> list[Attempt]:
    """Find the attempts in a performance. If none can be seen, all of it is one attempt."""
    sides, phases = sides_of(pattern, mirror), len(pattern.times)
    if pattern.is_still:
        return [_held(pattern, angles, mirror)]
    channels = channels_of(pattern, angles, sides)
    states = cyclic_dtw.track(costs_of(pattern, channels), len(sides) * len(SIZES), phases)
    attempts = []
    for frames, side, is_cut in _passes(states, phases):
        attempt = _align(pattern, channels[frames, side], frames.start, sides[side], is_cut)
        if attempt.extent >= LEAST_EXTENT and attempt.share >= LEAST_EXTENT:
            attempts.append(attempt)
    if attempts:
        return attempts
    side = int(np.argmax([pattern.extent(channels[:, side]) for side in range(len(sides))]))
    side *= pattern.extent(channels[:, side]) >= LEAST_EXTENT
    return [_align(pattern, channels[:, side], 0, sides[side], (False, False))]


def _passes(states: Array, phases: int) -> Iterator[tuple[slice, int, tuple[bool, bool]]]:
    """Yield each pass's frames, its side, and whether the recording cuts its start and end.

    The frames include a moment of the rest on either side.
    """
    is_active = states != cyclic_dtw.IDLE
    is_new = is_active & np.r_[True, ~is_active[:-1] | (np.diff(states % phases) < 0)]
    numbers = np.where(is_active, is_new.cumsum(), 0)
    spans = [span for span in zip(*signals.runs(numbers), strict=True) if numbers[span[0]]]
    borders = [0, *((a[1] + b[0]) // 2 for a, b in pairwise(spans)), len(states)]
    for (start, stop), (first, last) in zip(spans, pairwise(borders), strict=False):
        is_cut = (
            start == 0 and states[0] % phases > phases // 4,
            stop == len(states) and states[-1] % phases < phases * 3 // 4,
        )
        frames = slice(int(max(first, start - RATE / 2)), int(min(last, stop + RATE / 2)))
        yield frames, states[start] // phases // len(SIZES), is_cut


def _align(
    pattern: Pattern, channels: Array, start: int, is_mirrored: bool, is_cut: tuple[bool, bool]
) -> Attempt:
    """Align one pass with the script by DTW, and measure its tempo.

    Each channel is first brought to the coach's range, so that no error can pass for timing.
    """
    template, fitted, extent = pattern.template, channels, pattern.extent(channels)
    if not any(is_cut) and extent >= LEAST_EXTENT:
        gain = (np.ptp(template, axis=0) / (np.ptp(channels, axis=0) + TINY)).clip(0.5, 2.5)
        fitted = (channels - _middle(channels)) * gain + _middle(template)
    phases = cyclic_dtw.match(_distances(fitted, template), is_cut).astype(float)
    if extent >= LEAST_EXTENT:  # what comes before and after is not judged
        first = max(int((phases == 0).sum()) - _EDGE, 0)
        phases, start = phases[first : (phases < len(template) - 1).sum() + _EDGE], start + first
    phases = np.maximum.accumulate(signals.moving_average(phases, 1)).clip(0, len(template) - 1)
    done = np.interp(phases, np.arange(len(template)), pattern.progress)
    core = np.clip(_CORE, done[0], done[-1])
    taken = np.ptp(np.interp(core, done, np.arange(len(done)))) / RATE
    tempo = np.ptp(np.interp(core, pattern.progress, pattern.times)) / taken if taken else 1.0
    share = done[-1] - done[0] if any(is_cut) else 1.0
    return Attempt(start, phases, is_mirrored, extent, float(share), float(tempo))


def _held(pattern: Pattern, angles: Array, mirror: bool | None) -> Attempt:
    """Treat the whole performance as one attempt at holding a pose."""
    if mirror is None:
        sides = angles, joints.mirrored(angles)
        own, other = (joints.errors(side, pattern.angles[0]).mean() for side in sides)
        mirror = bool(other < own / 2)
    return Attempt(0, np.linspace(0, len(pattern.times) - 1, len(angles)), mirror, 1.0, 1.0, 1.0)


def _middle(channels: Array) -> Array:
    return (channels.min(axis=0) + channels.max(axis=0)) / 2


def _distances(channels: Array, template: Array) -> Array:
    """Return L1 distances, so that the joints that agree outvote one that is wrong."""
    with loading("SciPy"):
        from scipy.spatial.distance import cdist

    return cdist(channels, template, "cityblock")
