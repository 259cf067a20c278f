"""Making all of an action's channels, and its markers, follow a time map."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import groupby

import numpy as np
from bpy.types import Action, FCurve

from ...core import rotation
from ...core.arrays import Array
from ...core.motion.time_map import Timeline, TimeMap
from ..actions import keys
from ..actions.tracks import Track, is_setting


def channels(track: Track) -> Iterator[tuple[str, list[FCurve]]]:
    """Group the curves that play by data path. The panel's keys stay in the source's time."""
    playing = (c for c in track.curves if keys.is_playing(c) and not is_setting(c))
    ordered = sorted(playing, key=lambda curve: (curve.data_path, curve.array_index))
    return ((path, list(curves)) for path, curves in groupby(ordered, lambda c: c.data_path))


def without_flips(path: str, values: Array) -> Array:
    """Filter a rotation channel's `(frames, n)` values, so that they never take the long way."""
    if path.endswith("rotation_quaternion") and values.shape[1] == 4:
        return rotation.continuous(values)
    if path.endswith("rotation_euler"):
        return np.unwrap(values, discont=1.5 * np.pi, axis=0)
    return values


def rekey(curve: FCurve, frames: Array, values: Array) -> None:
    """Give a curve a key at each frame. The values hold what modifiers add, but for Cycles."""
    interpolation = keys.CONSTANT if keys.is_stepped(curve) else keys.LINEAR
    for modifier in [m for m in curve.modifiers if m.type != "CYCLES"]:
        curve.modifiers.remove(modifier)
    if curve.sampled_points:
        curve.convert_to_keyframes(*map(round, curve.range()))
    keys.write(curve, keys.sampled(frames, values, interpolation))


def resample(track: Track, timeline: Timeline, time_map: TimeMap) -> None:
    """Retime an action by keying every new frame. Any laps must be in it already."""
    old = timeline.lengthened(time_map.span) if time_map.cycle else timeline.frames
    new = timeline.lengthened(len(time_map))
    for path, curves in channels(track):
        if all(map(keys.is_flat, curves)):
            for curve in curves:
                keys.move(curve, partial(time_map.move, timeline=timeline))
            continue
        values = without_flips(path, np.column_stack([keys.evaluate(c, old) for c in curves]))
        values = time_map.resample(values, is_stepped=any(map(keys.is_stepped, curves)))
        for curve, column in zip(curves, values.T, strict=True):
            rekey(curve, new, column)
    _move_markers(track.action, timeline, time_map)


def move_keys(track: Track, timeline: Timeline, time_map: TimeMap) -> None:
    """Retime an action by moving the keys that it has."""
    for curve in track.curves:
        if not is_setting(curve):
            keys.move(curve, partial(time_map.move, timeline=timeline))
    _move_markers(track.action, timeline, time_map)


def _move_markers(action: Action, timeline: Timeline, time_map: TimeMap) -> None:
    frames = time_map.move(np.array([marker.frame for marker in action.pose_markers]), timeline)
    for marker, frame in zip(action.pose_markers, frames, strict=True):
        marker.frame = round(frame)
    if action.use_frame_range:
        action.frame_range = time_map.move(np.array(action.frame_range), timeline)
