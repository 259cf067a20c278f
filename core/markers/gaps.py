"""Filling in what the cameras missed. NaN marks what is missing, and time is the first axis."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from .. import rotation
from ..arrays import Array
from ..libraries import loading
from ..signals import around, smoothstep

SHORT_GAP_SECONDS = 0.25
_MOST_NEIGHBOURS = 6


def is_seen(values: Array) -> Array:
    return np.isfinite(values).all(axis=-1)


def typical(values: Array) -> float:
    """The median of what is known, or NaN."""
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else np.nan


def longest_gap(seen: Array) -> int:
    """In frames."""
    return int(np.diff(np.flatnonzero(np.r_[True, seen, True])).max()) - 1


def joined(path: Array) -> Array:
    """With straight lines across its gaps, and its ends held."""
    before, after, share = around(is_seen(path))
    return path[before] + (path[after] - path[before]) * share[:, None]


def joined_turns(turns: Array) -> Array:
    """`joined` for rotations. One that is never known is no rotation."""
    if not (seen := is_seen(turns)).any():
        return rotation.identity(len(turns))
    before, after, share = around(seen)
    return rotation.slerp(turns[before], turns[after], smoothstep(share))


def bridged(path: Array, rate: float) -> Array:
    """With curves across its short gaps."""
    with loading("SciPy"):
        from scipy.interpolate import CubicSpline

    seen = is_seen(path)
    if seen.all() or seen.sum() < 2:
        return path
    before, after, _ = around(seen)
    short = (after > before) & (after - before - 1 <= max(SHORT_GAP_SECONDS * rate, 1))
    filled = path.copy()
    filled[short] = CubicSpline(np.flatnonzero(seen), path[seen])(np.flatnonzero(short))
    return filled


def best_of(rate: float, best: Array, *fallbacks: Array) -> Array:
    """Each estimate of a path fills the gaps of those before it, with no step at the seams."""
    for fallback in fallbacks:
        seen, error = is_seen(best), best - fallback
        if not seen.all() and (both := is_seen(error)).any():
            before, after, _ = around(both)
            frames = np.arange(len(best))
            away = np.minimum(np.abs(frames - before), np.abs(after - frames))
            fade = 1 - smoothstep(away / (2 * SHORT_GAP_SECONDS * rate))
            fallback = fallback + joined(error) * fade[:, None]
        best = np.where(seen[:, None], best, fallback)
    return best


def carried(points: Array, groups: Iterable[list[int]]) -> Array:
    """`(frames, markers, 3)`, with missing markers placed by three or more of their rigid group."""
    filled, seen = points.copy(), is_seen(points)
    for group in groups:
        for marker in group:
            others = np.array([other for other in group if other != marker][:_MOST_NEIGHBOURS], int)
            visible = seen[:, others]
            lost = ~is_seen(filled[:, marker]) & (visible.sum(axis=1) >= 3)
            for pattern in np.unique(visible[lost], axis=0) if lost.any() else ():
                frames = lost & (visible == pattern).all(axis=1)
                filled[frames, marker] = _placed(
                    points[:, marker], points[:, others[pattern]], frames
                )
    return filled


def rigid_fit(shape: Array, points: Array, target: Array) -> Array:
    """Where `target` goes when `shape` is laid on `points`, both `(frames, markers, 3)`."""
    middle, centre = shape.mean(axis=-2, keepdims=True), points.mean(axis=-2, keepdims=True)
    left, spread, right = np.linalg.svd((shape - middle).swapaxes(-1, -2) @ (points - centre))
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    placed = (target - middle) @ left @ right + centre
    # Markers in a line leave the turn about that line open.
    return np.where((spread[:, 1] > 0.003 * spread[:, 0])[:, None, None], placed, np.nan)


def _placed(path: Array, neighbours: Array, frames: Array) -> Array:
    """From how the group was arranged at both ends of the gap, since skin is not quite rigid."""
    whole = is_seen(path) & is_seen(neighbours).all(axis=1)
    if not whole.any():
        return path[frames]
    before, after, share = (values[frames] for values in around(whole))
    early, late = (
        rigid_fit(neighbours[end], neighbours[frames], path[end, None])[:, 0]
        for end in (before, after)
    )
    return early + (late - early) * share[:, None]
