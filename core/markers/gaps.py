"""Gap filling for marker paths. NaN marks what is missing, and time is the first axis."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from .. import rotation
from ..arrays import Array
from ..libraries import loading
from ..signals import around, smoothstep

SHORT_GAP_SECONDS = 0.25  # a spline is trusted across a gap up to this long
_MOST_NEIGHBOURS = 6  # markers: each pattern of visible ones costs a fit of its own


def is_seen(values: Array) -> Array:
    return np.isfinite(values).all(axis=-1)


def typical(values: Array) -> float:
    """The median of what is known, or NaN."""
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else np.nan


def longest_gap(seen: Array) -> int:
    """The length of the longest gap, in frames."""
    return int(np.diff(np.flatnonzero(np.r_[True, seen, True])).max()) - 1


def fill_linear(path: Array) -> Array:
    """Fill a path's gaps with straight lines, and hold its ends."""
    before, after, share = around(is_seen(path))
    return path[before] + (path[after] - path[before]) * share[:, None]


def fill_slerp(turns: Array) -> Array:
    """Fill gaps in rotations by eased slerp. One that is never known becomes the identity."""
    if not (seen := is_seen(turns)).any():
        return rotation.identity(len(turns))
    before, after, share = around(seen)
    return rotation.slerp(turns[before], turns[after], smoothstep(share))


def fill_spline(path: Array, rate: float) -> Array:
    """Fill a path's short gaps with a cubic spline."""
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
    """Merge estimates of a path: each fills the gaps of those before, with no step at a seam."""
    for fallback in fallbacks:
        seen, error = is_seen(best), best - fallback
        if not seen.all() and (both := is_seen(error)).any():
            before, after, _ = around(both)
            frames = np.arange(len(best))
            away = np.minimum(np.abs(frames - before), np.abs(after - frames))
            fade = 1 - smoothstep(away / (2 * SHORT_GAP_SECONDS * rate))
            fallback = fallback + fill_linear(error) * fade[:, None]
        best = np.where(seen[:, None], best, fallback)
    return best


def fill_rigid(points: Array, groups: Iterable[list[int]]) -> Array:
    """Fill gaps in `(frames, markers, 3)` from three or more markers of the same rigid group."""
    filled, seen = points.copy(), is_seen(points)
    for group in groups:
        for marker in group:
            others = np.array([other for other in group if other != marker][:_MOST_NEIGHBOURS], int)
            visible = seen[:, others]
            lost = ~is_seen(filled[:, marker]) & (visible.sum(axis=1) >= 3)
            for pattern in np.unique(visible[lost], axis=0) if lost.any() else ():
                frames = lost & (visible == pattern).all(axis=1)
                neighbours = points[:, others[pattern]]
                filled[frames, marker] = _from_neighbours(points[:, marker], neighbours, frames)
    return filled


def rigid_fit(shape: Array, points: Array, target: Array) -> Array:
    """Move `target` by the rigid transform that best fits `shape` onto `points` (Kabsch).

    Both are `(frames, markers, 3)`.
    """
    middle, centre = shape.mean(axis=-2, keepdims=True), points.mean(axis=-2, keepdims=True)
    left, spread, right = np.linalg.svd((shape - middle).swapaxes(-1, -2) @ (points - centre))
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    placed = (target - middle) @ left @ right + centre
    # Markers in a line leave the turn about that line open.
    return np.where((spread[:, 1] > 0.003 * spread[:, 0])[:, None, None], placed, np.nan)


def _from_neighbours(path: Array, neighbours: Array, frames: Array) -> Array:
    """Place a marker by its group's shape at both ends of the gap, as skin is not rigid."""
    whole = is_seen(path) & is_seen(neighbours).all(axis=1)
    if not whole.any():
        return path[frames]
    before, after, share = (values[frames] for values in around(whole))
    early, late = (
        rigid_fit(neighbours[end], neighbours[frames], path[end, None])[:, 0]
        for end in (before, after)
    )
    return early + (late - early) * share[:, None]
