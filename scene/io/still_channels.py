"""Holding still the shape keys and the objects that a take does not key."""

from __future__ import annotations

from contextlib import ExitStack

import numpy as np
from bpy.types import ID, Object

from ..actions.tracks import Track
from ..temporary import setting

_TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "scale")


def _values(owner: ID) -> dict[str, object]:
    """Read the shape keys' values, or the object's transform, by data path."""
    if owner.id_type == "KEY":
        return {block.path_from_id("value"): block.value for block in owner.key_blocks}
    return {name: getattr(owner, name)[:] for name in _TRANSFORM if isinstance(owner, Object)}


def keep_values(stack: ExitStack, owner: ID) -> None:
    """Restore afterwards what a take may leave on channels that the owner's action lacks."""
    for block in owner.key_blocks if owner.id_type == "KEY" else ():
        stack.enter_context(setting(block, value=block.value))
    if isinstance(owner, Object):
        stack.enter_context(setting(owner, **{n: getattr(owner, n).copy() for n in _TRANSFORM}))


def completed(stack: ExitStack, owner: ID, tracks: list[Track | None]) -> list[Track | None]:
    """Hold still in each track what only others key, so that no take leaks into another."""

    def keyed(track: Track | None) -> set[tuple[str, int]]:
        curves = track.curves if track else ()
        return {(curve.data_path, curve.array_index) for curve in curves}

    values, shown = _values(owner), keyed(Track.playing(owner.animation_data))
    if owner.id_type == "KEY":
        values |= {path: 0.0 for path, _ in shown if path in values}
    wanted = {place for place in shown.union(*map(keyed, tracks)) if place[0] in values}
    if not (wanted or any(tracks)):
        return tracks
    whole: list[Track | None] = []
    for track in tracks:
        if (lacking := wanted - keyed(track)) or track is None:
            track = scratch(stack, track.copy() if track else Track.new(".winded", owner))
            for path, index in sorted(lacking):
                value = np.atleast_1d(np.array(values[path]))[index]
                track.curve(path, index).keyframe_points.insert(0, value)
        whole.append(track)
    return whole


def scratch(stack: ExitStack, track: Track) -> Track:
    """Discard a track when the stack closes."""
    stack.callback(track.discard)
    return track
