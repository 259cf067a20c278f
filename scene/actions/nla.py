"""The armature's animation data: what plays, and how to make something else play."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from bpy.types import Action, AnimData, NlaStrip, Object

from .. import compat
from ..storage.records import record_of
from ..temporary import setting
from .tracks import Track, all_strips


def live_strips(armature: Object) -> list[NlaStrip]:
    """List the NLA strips that play, from the bottom up, leaving out Winded's own layers."""
    data = armature.animation_data
    if not (data and data.use_nla):
        return []
    tracks = [t for t in data.nla_tracks if t.is_solo] or [t for t in data.nla_tracks if not t.mute]
    return [s for track in tracks for s in track.strips if not s.mute and not _is_layer(s.action)]


def tracks_in(strip: NlaStrip) -> list[Track]:
    """List the tracks that a strip plays. A meta strip may have several."""
    own = Track.playing(strip)
    return [own] if own else [track for inner in strip.strips for track in tracks_in(inner)]


def layers(armature: Object) -> list[NlaStrip]:
    """List the strips that hold a bake's additive layer, muted or not."""
    return [strip for strip in all_strips(armature) if _is_layer(strip.action)]


def _is_layer(action: Action | None) -> bool:
    record = record_of(action)
    return record is not None and record.is_layer


def tweaked_strip(armature: Object) -> NlaStrip | None:
    """Return the strip that is open in NLA tweak mode, if there is one."""
    data = armature.animation_data
    if not (data and data.use_tweak_mode):
        return None
    same = [strip for strip in all_strips(armature) if strip.action == data.action]
    return max(same, key=lambda strip: (strip.active, strip.select), default=None)


def animation_data(armature: Object) -> AnimData:
    """Return the armature's animation data, and create it if there is none."""
    return armature.animation_data or armature.animation_data_create()


def play(user: AnimData | NlaStrip, track: Track | None) -> None:
    """Assign a track's action and slot to animation data or to a strip."""
    if Track.playing(user) != track:
        compat.assign(user, track.action if track else None, track.slot if track else None)


@contextmanager
def playing(
    armature: Object, track: Track | None, blend: tuple[str, float] | None
) -> Iterator[None]:
    """Play `track` for the length of the block: alone, or with `blend` on top of the NLA stack.

    `blend` is a blend type and an influence.
    """
    with ExitStack() as stack:
        if armature.animation_data is None:
            stack.callback(armature.animation_data_clear)
        data = animation_data(armature)
        stack.enter_context(setting(data, use_tweak_mode=False))
        blend_type, influence = blend or ("REPLACE", 1.0)
        stack.enter_context(
            setting(
                data, use_nla=bool(blend), action_blend_type=blend_type, action_influence=influence
            )
        )
        stack.callback(play, data, Track.playing(data))
        play(data, track)
        yield


def add_strip(armature: Object, track: Track, name: str, start: float, end: float) -> NlaStrip:
    """Add a strip on a new top NLA track, that plays the frames from `start` to `end` in place."""
    lane = animation_data(armature).nla_tracks.new()
    lane.name = name
    strip = lane.strips.new(name, int(start), track.action)
    strip.name = name
    play(strip, track)
    strip.action_frame_end = max(end, strip.action_frame_end)
    strip.action_frame_start, strip.action_frame_end = start, end
    strip.frame_start_ui = start
    return strip
