"""Making all of an action's channels, and its markers, follow a time map."""

from __future__ import annotations

from collections.abc import Callable, Iterator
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


def evaluate(path: str, curves: list[FCurve], frames: Array) -> Array:
    """Evaluate a channel's curves as `(frames, n)`, `without_flips`."""
    return without_flips(path, np.column_stack([keys.evaluate(curve, frames) for curve in curves]))


def rekey(curve: FCurve, frames: Array, values: Array) -> None:
    """Give a curve a key at each frame. The values hold what modifiers add, but for Cycles."""
    interpolation = keys.CONSTANT if keys.is_stepped(curve) else keys.LINEAR
    for modifier in [m for m in curve.modifiers if m.type != "CYCLES"]:
        curve.modifiers.remove(modifier)
    keys.write(curve, keys.sampled(frames, values, interpolation))


def rekey_channel(track: Track, path: str, frames: Array, values: Array) -> None:
    """Make a channel play `(frames, n)` values, with a `rekey` of each of its curves."""
    for index, column in enumerate(values.T):
        curve = track.curve(path, index)
        curve.mute = False
        rekey(curve, frames, column)


def resample(track: Track, timeline: Timeline, time_map: TimeMap) -> None:
    """Retime an action by keying every new frame. Any laps must be in it already."""
    old = timeline.lengthened(time_map.span) if time_map.cycle else timeline.frames
    new, move = timeline.lengthened(len(time_map)), time_map.mover(timeline)
    for path, curves in channels(track):
        if all(map(keys.is_flat, curves)):
            for curve in curves:
                keys.move(curve, move)
            continue
        values = evaluate(path, curves, old)
        values = time_map.resample(values, is_stepped=any(map(keys.is_stepped, curves)))
        for curve, column in zip(curves, values.T, strict=True):
            rekey(curve, new, column)
    _move_markers(track.action, timeline, time_map)


def resample_within(
    track: Track,
    timeline: Timeline,
    time_map: TimeMap,
    rows_to_key: Callable[[str, Array, bool], Array],
    ready: dict[str, Array],
) -> None:
    """Retime an action by keying the new frames, and move its keys beyond them along.

    `rows_to_key` chooses among a channel's new values, given its path and whether it is stepped.
    `ready` holds the new values of channels that do not follow the map. Any laps must be in it.
    """
    old = timeline.lengthened(time_map.span) if time_map.cycle else timeline.frames
    new, move = timeline.lengthened(len(time_map)), time_map.mover(timeline)
    is_part = timeline.cuts_start or timeline.cuts_end
    for path, curves in channels(track):
        # Outside the frames a modifier cannot be keyed, and within them it must not count twice.
        if all(map(keys.is_flat, curves)) or (is_part and any(c.modifiers for c in curves)):
            for curve in curves:
                keys.move(curve, move)
            continue
        is_stepped, before = any(map(keys.is_stepped, curves)), evaluate(path, curves, old)
        values = ready[path] if path in ready else time_map.resample(before, is_stepped=is_stepped)
        rows = rows_to_key(path, values, is_stepped)
        for curve, fresh, column in zip(curves, before.T, values.T, strict=True):
            span = curve.range()[:]
            is_within = keys.lies_within(span, old[0], old[-1])
            is_replaced = is_within and keys.lies_within(move(np.array(span)), *new[rows[[0, -1]]])
            if is_replaced or curve.modifiers:
                rekey(curve, new[rows], column[rows])
                continue
            interpolation = keys.CONSTANT if keys.is_stepped(curve) else keys.LINEAR
            if not is_within:
                # A span that crosses an end is cut there, or moving its keys would bend it.
                keys.splice(curve, keys.sampled(old[[0, -1]], fresh[[0, -1]], interpolation))
            keys.move(curve, move)
            keys.splice(curve, keys.sampled(new[rows], column[rows], interpolation))
    _move_markers(track.action, timeline, time_map)


def move_keys(track: Track, timeline: Timeline, time_map: TimeMap) -> None:
    """Retime an action by moving the keys that it has."""
    move = time_map.mover(timeline)
    for curve in track.curves:
        if not is_setting(curve):
            keys.move(curve, move)
    _move_markers(track.action, timeline, time_map)


def _move_markers(action: Action, timeline: Timeline, time_map: TimeMap) -> None:
    frames = time_map.move(np.array([marker.frame for marker in action.pose_markers]), timeline)
    for marker, frame in zip(action.pose_markers, frames, strict=True):
        marker.frame = round(frame)
    if action.use_frame_range:
        action.frame_range = time_map.move(np.array(action.frame_range), timeline)


def end_cycle(track: Track, last_frame: float) -> None:
    """Make a cycle that has been given a rest play once, up to `last_frame`."""
    for _, curves in channels(track):
        for curve in curves:
            for modifier in [m for m in curve.modifiers if m.type == "CYCLES"]:
                curve.modifiers.remove(modifier)
    track.action.use_cyclic = False
    if track.action.use_frame_range:
        track.action.frame_end = max(track.action.frame_end, last_frame)
