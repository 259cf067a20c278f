"""Companions: the animation of a character's shape keys, and of its armature's data.

It plays beside the armature's action. A retimed result has copies of it, which play in its place.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

import bpy
from bpy.types import ID, Action, Object

from .. import compat
from ..drawing.meshes import attached_objects
from ..storage import records
from . import nla
from .sources import actions_for
from .tracks import Track, users


def owners(armature: Object, *, with_meshes: bool = True) -> list[ID]:
    """List the character's animated shape keys, and its armature's data if that is animated."""
    found = [armature.data]
    if with_meshes and any(key.animation_data for key in bpy.data.shape_keys):
        found += shape_keys_of(armature)
    return [owner for owner in dict.fromkeys(found) if owner and owner.animation_data]


def shape_keys_of(armature: Object) -> list[ID]:
    meshes = (item.data for item in attached_objects(armature) if item.type == "MESH")
    return list(dict.fromkeys(mesh.shape_keys for mesh in meshes if mesh.shape_keys))


def can_play(owner: ID) -> bool:
    """Tell whether an action can be assigned, which it cannot if linked or in NLA tweak mode."""
    data = owner.animation_data
    return not (owner.library or (data and data.is_property_readonly("action")))


def label(owner: ID) -> str:
    """Name an owner as its user knows it: shape keys by their mesh."""
    return owner.user.name if owner.id_type == "KEY" else owner.name


def companion(armature: Object, owner: ID, action: Action | None) -> Track | None:
    """Find the owner's track that goes with one of the armature's actions, or with its NLA stack.

    That is a result's retimed copy; or what the owner plays, if that belongs to no take; or else
    its part of the take.
    """
    fresh = records.source_action(action) if action and records.is_result(action) else action
    own = _original(Track.playing(owner.animation_data), owner)
    if own is None or (fresh and _is_of_a_take(armature, owner, own)):
        own = _of_take(armature, owner, fresh) if fresh else None
    copies = [t for copy in records.companions_of(action) for t in _tracks(copy, owner)]
    by_original = [copy for copy in copies if own and _original(copy, owner) == own]
    by_name = [copy for copy in copies if records.retimed_for(copy.action) == owner.name]
    return next(iter([c for c in by_original if c in by_name] or by_name or by_original), own)


def show(armature: Object, action: Action | None) -> None:
    """Play the companions of an action that has just been assigned."""
    for owner, coming in changes_for(armature, action).items():
        if (shown := Track.playing(owner.animation_data)) and not is_retimed(shown):
            records.protect(shown.action)
        _play(owner, coming)


def is_retimed(track: Track | None) -> bool:
    return bool(track and records.retimed_for(track.action))


def put_back(armature: Object) -> None:
    """Play the originals in place of any retimed copies."""
    for owner in filter(can_play, owners(armature)):
        if is_retimed(shown := Track.playing(owner.animation_data)):
            _play(owner, _original(shown, owner))


@contextmanager
def playing(tracks: Mapping[ID, Track | None]) -> Iterator[None]:
    """Have owners play tracks for the length of the block."""
    with ExitStack() as stack:
        for owner, track in tracks.items():
            if can_play(owner):
                stack.callback(_play, owner, Track.playing(owner.animation_data))
                _play(owner, track)
        yield


def changes_for(
    armature: Object, action: Action | None, *, with_meshes: bool = True
) -> dict[ID, Track | None]:
    """Find what owners must play beside an action, where a retimed copy comes or goes.

    All else is the user's to choose, and plays on as it is.
    """
    changes = {}
    for owner in filter(can_play, owners(armature, with_meshes=with_meshes)):
        shown = Track.playing(owner.animation_data)
        if is_retimed(shown) or records.companions_of(action):
            coming = companion(armature, owner, action) or _original(shown, owner)
            if is_retimed(shown) or is_retimed(coming):
                changes[owner] = coming
    return changes


def _play(owner: ID, track: Track | None) -> None:
    """Play a track, and put back what only the copy before it keyed, such as an open mouth."""
    shown = Track.playing(owner.animation_data)
    nla.play(owner.animation_data, track)
    for path, value in records.unkeyed_in(
        shown.action if shown and shown != track else None
    ).items():
        with suppress(ValueError):  # the shape key has gone
            owner.path_resolve(path.rpartition(".")[0]).value = value


def _original(track: Track | None, owner: ID) -> Track | None:
    """Return the track that a retimed copy was made from, and any other as it is."""
    if track is None or not is_retimed(track):
        return track
    source, name = records.source_action(track.action), compat.slot_name(track.slot)
    tracks = _tracks(source, owner) if source else []
    return max(tracks, key=lambda each: compat.slot_name(each.slot) == name, default=None)


def _tracks(action: Action, owner: ID) -> list[Track]:
    return [Track(action, slot) for slot in compat.slots_for(action, owner)]


def _is_of_a_take(armature: Object, owner: ID, track: Track) -> bool:
    likeliest_first = sorted(bpy.data.actions, key=lambda action: action != track.action)
    takes = (action for action in likeliest_first if _of_take(armature, owner, action) == track)
    return any(actions_for(armature, among=[action]) for action in takes)


def _of_take(armature: Object, owner: ID, action: Action) -> Track | None:
    """Find the owner's part of a take, in any of the ways in which importers keep it."""
    held = [t for user in users(owner) if (t := _original(Track.playing(user), owner))]
    names = {compat.slot_name(track.slot)[2:] for track in held} | {owner.name}
    # A slot of the same action.
    found = [t for t in _tracks(action, owner) if compat.slot_name(t.slot)[2:] in names]
    found.sort(key=lambda track: track not in held)
    # Before slots, glTF's are stashed in NLA tracks of the same name.
    lanes = armature.animation_data.nla_tracks if armature.animation_data else ()
    stashed = {lane.name for lane in lanes if any(s.action == action for s in lane.strips)}
    for lane in owner.animation_data.nla_tracks:
        if lane.name in stashed and lane.mute:
            found += filter(None, map(Track.playing, lane.strips))
    # FBX's are named `Owner|Take`.
    if (take := action.name.partition("|")[2]) and (
        sibling := bpy.data.actions.get(f"{owner.name}|{take}")
    ):
        found += _tracks(sibling, owner)
    return next(iter(found), None)
