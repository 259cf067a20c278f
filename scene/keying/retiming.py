"""Giving all of an action's channels, and its markers, a new pace."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from bpy.types import Action, FCurve

from ...core import rotation
from ...core.arrays import Array
from ...core.libraries import loading
from ..actions import keys
from ..actions.tracks import Track, is_setting


def channels(track: Track) -> Iterator[tuple[str, list[FCurve]]]:
    """The curves that play, by data path. The panel's keys stay in the source's time."""
    playing = (c for c in track.curves if keys.is_playing(c) and not is_setting(c))
    ordered = sorted(playing, key=lambda curve: (curve.data_path, curve.array_index))
    return ((path, list(curves)) for path, curves in groupby(ordered, lambda c: c.data_path))


def frames_like(frames: Array, count: int) -> Array:
    """That many, with the same start and the same step."""
    return frames[0] + (frames[1] - frames[0]) * np.arange(count)


def rekey(curve: FCurve, frames: Array, values: Array) -> None:
    """With a key at each frame. The values hold what modifiers add: only a cycle has more to do."""
    interpolation = keys.CONSTANT if keys.is_stepped(curve) else keys.LINEAR
    for modifier in [m for m in curve.modifiers if m.type != "CYCLES"]:
        curve.modifiers.remove(modifier)
    if curve.sampled_points:
        curve.convert_to_keyframes(*map(round, curve.range()))
    keys.write(curve, keys.sampled(frames, values, interpolation))


def resample(track: Track, frames: Array, places: Array) -> Array:
    """Key each new frame with what the old `frames` hold at its place. Returns the new frames."""
    new_frames = frames_like(frames, len(places))
    for path, curves in channels(track):
        if not all(map(keys.is_flat, curves)):
            values = np.column_stack([keys.evaluate(curve, frames) for curve in curves])
            between = _between(path, values, places, any(map(keys.is_stepped, curves)))
            for curve, column in zip(curves, between.T, strict=True):
                rekey(curve, new_frames, column)
        else:
            for curve in curves:
                _move_keys(curve, frames, places)
    _move_marks(track.action, frames, places)
    return new_frames


def move_keys(track: Track, frames: Array, places: Array) -> None:
    """The same change of pace, made to the keys that there are."""
    for curve in track.curves:
        if not is_setting(curve):
            _move_keys(curve, frames, places)
    _move_marks(track.action, frames, places)


def _between(path: str, values: Array, places: Array, is_stepped: bool) -> Array:
    with loading("SciPy"):
        from scipy.interpolate import PchipInterpolator

    if is_stepped:
        return values[(places + 1e-6).astype(int)]
    if path.endswith("rotation_quaternion") and values.shape[1] == 4:
        values = rotation.continuous(values)
    elif path.endswith("rotation_euler"):
        values = np.unwrap(values, period=2 * np.pi, discont=1.5 * np.pi, axis=0)
    # It never overshoots, so a switch stays within its ends and a hold stays still.
    return PchipInterpolator(np.arange(len(values)), values)(places)


def moved(at: Array, frames: Array, places: Array) -> Array:
    """Where frames land. Those beyond an end go along with it."""
    old, first = np.unique(np.interp(places, np.arange(len(frames)), frames), return_index=True)
    return at + np.interp(at, old, frames_like(frames, len(places))[first] - old)


def _move_keys(curve: FCurve, frames: Array, places: Array) -> None:
    keys.move(curve, lambda at: moved(at, frames, places))


def _move_marks(action: Action, frames: Array, places: Array) -> None:
    markers = action.pose_markers
    for marker, frame in zip(
        markers, moved(np.array([m.frame for m in markers]), frames, places), strict=True
    ):
        marker.frame = round(frame)
    if action.use_frame_range:
        action.frame_range = moved(np.array(action.frame_range), frames, places)
