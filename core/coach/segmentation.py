"""Segmenting a demonstration into repetitions, with no script to go by."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from .. import signals
from ..arrays import Array, norm

_LEAST_MOVE = np.radians(12)  # a smaller movement is not searched for repetitions
_AWAY = 0.55  # of the furthest that it gets from its rest: beyond this, a stroke is under way
_BACK = 0.35  # within this share it has returned; the gap between the two is hysteresis
_AT_REST = 0.06  # frames within this share of the nearest return make up the rest
_ALIKE = 0.3  # strokes within this share of each other are repetitions
_MOST_PARTS = 4  # strokes in one repetition, such as a left and a right
_EXPLAINED = 0.7  # the share of all strokes that the repetitions must make up
_SAMPLES = 24  # poses by which two strokes are compared
_MOST_COMPARED = 40  # repetitions that may be the typical one, which bounds the time


def one_repetition(points: Array) -> tuple[slice, int]:
    """Find the frames of the most typical repetition, and count the repetitions.

    `points` are `(frames, features)`.
    """
    centred = points - points.mean(axis=0)
    sweep = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    # The rest is usually the first pose. After a lead-in, it is an end of the widest sweep.
    ends = np.argsort(sweep)[[len(sweep) // 20, -1 - len(sweep) // 20]]
    for rest in (0, *sorted(ends, key=lambda end: float(norm(points[end] - points[0])))):
        away = norm(points - points[rest])
        if away.max() > _LEAST_MOVE and (found := _repeating(points, away)):
            return found
    return slice(0, len(points)), 1


def _repeating(points: Array, away: Array) -> tuple[slice, int] | None:
    """Group the strokes between rests into repetitions, or return `None` if too few are alike."""
    cuts = _rests(away / away.max())
    strokes = [_shape(points[a : b + 1], away[a : b + 1]) for a, b in pairwise(cuts)]
    for parts in range(1, min(_MOST_PARTS, len(strokes) // 2) + 1):
        whole = np.array(strokes[: len(strokes) // parts * parts])
        whole = whole.reshape(-1, parts, *whole.shape[1:])
        candidates = whole[:_MOST_COMPARED]
        gaps = np.array([norm(whole - each).mean(axis=2).max(axis=1) for each in candidates])
        # Of equals, the one of the usual length: the first and the last may include a wait.
        lengths = np.diff(cuts[::parts])[: len(gaps)]
        oddness = 0.1 * away.max() * abs(lengths / np.median(lengths) - 1)
        typical = int((gaps.mean(axis=1) + oddness).argmin())
        count = int((gaps[typical] < _ALIKE * away.max()).sum())
        if count > 1 and count * parts >= _EXPLAINED * len(strokes):
            return slice(cuts[typical * parts], cuts[(typical + 1) * parts] + 1), count
    return None


def _rests(away: Array) -> list[int]:
    """Find the middle frame of each rest between strokes."""
    decided = np.flatnonzero((away > _AWAY) | (away < _BACK))
    cuts = []
    for start, stop in zip(*signals.runs(away[decided] < _BACK), strict=True):
        frames = np.arange(decided[start], decided[stop - 1] + 1)
        if away[frames[0]] < _BACK:
            low = frames[away[frames] < away[frames].min() + _AT_REST]
            ends = [frame for frame in (0, len(away) - 1) if frame in low]
            cuts.append(int(ends[0] if ends else low[len(low) // 2]))
    return cuts


def _shape(points: Array, away: Array) -> Array:
    """Resample a stroke at even steps along its way out and back, so that timing does not count."""
    gone = np.r_[0, np.cumsum(abs(np.diff(away)))]
    return points[np.searchsorted(gone, np.linspace(0, gone[-1], _SAMPLES)).clip(0, len(gone) - 1)]
