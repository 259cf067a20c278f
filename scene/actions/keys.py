"""Reading and writing an F-curve's keys as whole arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from bpy.types import FCurve

from ...core import signals
from ...core.arrays import Array

Keys = dict[str, Array]
"""A `Keyframe`'s attributes, each with one row for every key."""

# Blender's numbers for these kinds of interpolation and of handle.
CONSTANT, LINEAR, BEZIER = 0, 1, 2
_FREE_HANDLE, _AUTO_CLAMPED_HANDLE = 0, 4
_POINTS = ("co", "handle_left", "handle_right")
_HANDLE_TYPES = ("handle_left_type", "handle_right_type")
_ENUMS = ("interpolation", "type", "easing", *_HANDLE_TYPES)
ALL_ATTRIBUTES = (*_POINTS, *_ENUMS, "back", "amplitude", "period")
# Blender copies an array of the type that it stores much faster than any other.
_STORED_AS = {name: np.dtype("u1" if name in _ENUMS else "f4") for name in ALL_ATTRIBUTES}


def read(curve: FCurve, attributes: Iterable[str] = ALL_ATTRIBUTES) -> Keys:
    points, keys = curve.keyframe_points, {}
    for name in attributes:
        values = np.empty((len(points), 2) if name in _POINTS else len(points), _STORED_AS[name])
        points.foreach_get(name, values.ravel())
        keys[name] = values.astype("i4") if name in _ENUMS else values
    return keys


def frames(curve: FCurve) -> Array:
    """Return the frames of the curve's keys."""
    return read(curve, ["co"])["co"][:, 0]


def evaluate(curve: FCurve, at: Array) -> Array:
    """Evaluate the curve at the frames `at`, with arrays where it is linear, or else by Blender."""
    points = read(curve, ["co"])["co"]
    is_simple = len(points) > 0 and not curve.modifiers and curve.extrapolation == "CONSTANT"
    if is_simple and len(points) == len(at) and np.abs(points[:, 0] - at).max() < 1e-4:
        return points[:, 1]
    if is_simple and (len(points) == 1 or (_kinds(curve) == LINEAR).all() or is_flat(curve)):
        return np.interp(at, *points.T)
    return np.fromiter(map(curve.evaluate, at.tolist()), float, len(at))


def is_playing(curve: FCurve) -> bool:
    return not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))


def cycling(curve: FCurve) -> bool:
    """Tell whether the curve has a Cycles modifier that is not muted."""
    return any(m.type == "CYCLES" and not m.mute for m in curve.modifiers or ())


def is_flat(curve: FCurve) -> bool:
    """Tell whether the curve holds one value throughout, with its handles, and has no modifier."""
    points = curve.keyframe_points
    if not (count := len(points)) or curve.modifiers:
        return False
    if count == 1 and curve.extrapolation == "CONSTANT":  # its handles are never read
        return True
    first = points[0].co[1]
    tolerance = 1e-6 * max(abs(first), 1)
    if abs(points[count // 2].co[1] - first) > tolerance:  # which spares reading every key
        return False
    heights = np.concatenate([own[:, 1] for own in read(curve, _POINTS).values()])
    return bool(heights.max() - heights.min() <= tolerance)


def unsample(curve: FCurve) -> None:
    """Turn the samples that Keys to Samples has left on a curve into keys, which can be changed."""
    if curve.sampled_points:
        first, last = map(round, curve.range())
        curve.convert_to_keyframes(first, last + 1)


def write(curve: FCurve, keys: Keys) -> None:
    """Replace all of the curve's keys."""
    unsample(curve)
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(keys["co"]))
    for name, values in keys.items():
        stored = np.ascontiguousarray(values, _STORED_AS[name])
        curve.keyframe_points.foreach_set(name, stored.ravel())
    curve.update()


def sampled(at: Array, values: Array, interpolation: int = LINEAR) -> Keys:
    """Make one key for each of the frames `at`."""
    return {"co": np.column_stack([at, values]), "interpolation": np.full(len(at), interpolation)}


def thinned(at: Array, values: Array, tolerance: float) -> Keys:
    """Make few linear keys that stay within `tolerance` of `values`, at even frames `at`."""
    rows = np.unique(signals.thinned(values[:, None], tolerance))
    return sampled(at[rows], values[rows])


def splice(curve: FCurve, new: Keys) -> None:
    """Replace the keys over the span of `new`, and leave the curve's shape outside it as it is."""
    unsample(curve)
    first, last = new["co"][0, 0], new["co"][-1, 0]
    if not curve.keyframe_points or lies_within(curve.range(), first, last):
        write(curve, new)
        return
    old_frames = frames(curve)
    before, after = old_frames < first - 1e-3, old_frames > last + 1e-3
    # A cut through a Bézier span would bend what is left of it, so that part is sampled too.
    lead = np.arange(
        np.floor(old_frames[before].max()) + 1 if before.any() else first, first - 1e-3
    )
    trail = np.arange(
        np.floor(last + 1e-3) + 1, old_frames[after].min() - 1e-3 if after.any() else last
    )
    bridges = [sampled(at, evaluate(curve, at), new["interpolation"][0]) for at in (lead, trail)]
    old = read(curve)
    # The keys at the cut keep their outer handles, which Blender would otherwise aim anew.
    for edge in (*np.flatnonzero(before)[-1:], *np.flatnonzero(after)[:1]):
        for name in _HANDLE_TYPES:
            old[name][edge] = _FREE_HANDLE
    old["interpolation"][np.flatnonzero(before)[-1:]] = new["interpolation"][0]
    parts = [rows_of(old, before), bridges[0], new, bridges[1], rows_of(old, after)]
    write(curve, joined(parts))


def lies_within(span: Sequence[float] | Array, first: float, last: float) -> bool:
    """Tell whether a span of frames keeps between two others, but for rounding."""
    return bool(span[0] >= first - 1e-3 and span[1] <= last + 1e-3)


def replace_from(curve: FCurve, new: Keys) -> None:
    """Splice `new` in, and drop all later keys and the modifiers, so that its last value holds."""
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.mute, curve.extrapolation = False, "CONSTANT"
    splice(curve, new)
    write(curve, rows_of(read(curve), frames(curve) < new["co"][-1, 0] + 1e-3))


def shift(curve: FCurve, at: Array, change: Array) -> None:
    """Add `change`, given at the frames `at`, to the keys that the curve has, handles and all."""
    keys = read(curve, _POINTS)
    added = np.interp(keys["co"][:, 0], at, change)
    for name, points in keys.items():
        points[:, 1] += added
        curve.keyframe_points.foreach_set(name, points.ravel())
    curve.update()


def move(curve: FCurve, new_frames: Callable[[Array], Array]) -> None:
    """Move the keys and their handles in time."""
    unsample(curve)
    for name, points in read(curve, _POINTS).items():
        points[:, 0] = new_frames(points[:, 0].astype(float))
        curve.keyframe_points.foreach_set(name, points.ravel())
    curve.update()


def retime(curve: FCurve, scale: float, offset: float) -> None:
    """Move each key to `scale · frame + offset`."""

    def stretched(at: Array) -> Array:
        moved = at * scale + offset
        return np.where(np.abs(moved - moved.round()) < 2e-3, moved.round(), moved)

    move(curve, stretched)


def is_stepped(curve: FCurve) -> bool:
    """Tell whether every span between the curve's keys has constant interpolation."""
    kinds = _kinds(curve)
    return len(kinds) > 1 and bool((kinds[:-1] == CONSTANT).all())


def rows_of(keys: Keys, rows: Array) -> Keys:
    return {name: values[rows] for name, values in keys.items()}


def joined(parts: list[Keys]) -> Keys:
    """Put keys after each other. Attributes that some lack are those of new keys."""
    return {n: np.concatenate([_attribute(part, n) for part in parts]) for n in ALL_ATTRIBUTES}


def with_free_handles(keys: Keys) -> Keys:
    """Keep Blender from aiming the keys' handles anew."""
    return keys | {name: np.full(len(keys["co"]), _FREE_HANDLE) for name in _HANDLE_TYPES}


def _kinds(curve: FCurve) -> Array:
    return read(curve, ["interpolation"])["interpolation"]


def _attribute(keys: Keys, name: str) -> Array:
    """Return the keys' values of an attribute, or those that new keys would have."""
    if name in keys or name in _POINTS:
        return keys.get(name, keys["co"])
    return np.full(len(keys["co"]), _AUTO_CLAMPED_HANDLE if name in _HANDLE_TYPES else 0)
