"""Change detection for the live preview, cheap enough to run ten times a second."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID, Object, PropertyGroup

from ...core.errors import WindedError
from .. import compat
from ..actions.sources import Source, scene_rate
from ..actions.tracks import Track, all_strips, bone_in, users
from ..properties.dials import SIMPLE_SETTINGS, attribute
from ..properties.fatigue_panel import read_environment
from ..sampling.surroundings import carrier_of, environment_objects

_DIALS = {*map(attribute, SIMPLE_SETTINGS)} - {"up_axis"}
_DIALS |= {"lambdas", "after", "props", "stumbles", "stumble_frames", "ignore"}
_DIALS |= {"recovery", "recovery_action", "mouth"}
_OF_OTHER_BUTTONS = {"scope", "action_index", "levels", "catch_breath", "match"}
_PLACING = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
_STRIP = ("mute", "frame_start", "frame_end", "action_frame_start", "action_frame_end")


def state(armature: Object, animated: Collection[str]) -> tuple[list[Any], list[Any]]:
    """Snapshot what a preview depends on, as two lists: the scene's values and the settings.

    A change in the first needs new samples. The keyframes themselves are in neither, and `animated`
    paths are left out, or playback would look like an edit.
    """
    scene: list[Any] = [scene_rate(), armature.data.session_uid, armature.data.bones.keys()]
    scene.append(armature.winded.posture == "action")  # which is sampled
    dials: list[Any] = []
    for path, value in _panel_values(armature):
        if isinstance(value, Object | bpy.types.Collection):  # which is sampled under its name
            scene.append((path, value.name))
        elif path not in animated:
            plain = value.session_uid if isinstance(value, ID) else value
            (dials if path.split(".")[1] in _DIALS else scene).append((path, plain))
    scene += [tuple(getattr(armature, name)) for name in _PLACING if name not in animated]
    scene.append({(item.session_uid, item.name) for item in _surroundings(armature)})
    if data := armature.animation_data:
        scene += [data.use_nla, data.use_tweak_mode, data.action_blend_type]
        scene += [(track.mute, track.is_solo) for track in data.nla_tracks]
    scene += [[getattr(strip, name) for name in _STRIP] for strip in all_strips(armature)]
    for track in filter(None, map(Track.playing, users(armature))):
        action = track.action
        scene += [action.session_uid, compat.slot_name(track.slot)]
        scene += [action.use_frame_range, action.frame_start, action.frame_end]
    return scene, dials


def animated_paths(armature: Object) -> set[str]:
    """Return the data paths that are keyed or driven on the object itself, and not on bones."""
    tracks = filter(None, map(Track.playing, users(armature)))
    curves = [curve for track in tracks for curve in track.curves]
    curves += armature.animation_data.drivers if armature.animation_data else []
    return {curve.data_path for curve in curves if not bone_in(curve.data_path)}


def leaders(armature: Object) -> set[int]:
    """Return the `session_uid` of each action and other object that bears on the rig's motion."""
    constraints = [c for owner in (armature, *armature.pose.bones) for c in owner.constraints]
    named = [armature.parent, *(getattr(c, "target", None) for c in constraints)]
    named += [value for _, value in _panel_values(armature)]
    named += _surroundings(armature)
    others = {item for item in named if isinstance(item, Object) and item != armature}
    actions = [user.action for item in (armature, *others) for user in users(item)]
    actions.append(armature.winded.posture_action)
    return {item.session_uid for item in (*others, *actions) if item}


def cycle_modes(source: Source) -> set[str]:
    """Return the modes in which the source's curves repeat after their last key, if any do."""
    modifiers = (m for track in source.tracks for curve in track.curves for m in curve.modifiers)
    return {m.mode_after for m in modifiers if m.type == "CYCLES" and not m.mute} - {"NONE"}


def _surroundings(armature: Object) -> list[Object]:
    """List the objects of the panel's environment. Reading the scene reports any bad name."""
    with suppress(WindedError):
        objects = environment_objects(read_environment(armature.winded))
        return [item for item in objects if carrier_of(item, armature) is None]
    return []


def _panel_values(armature: Object) -> Iterator[tuple[str, Any]]:
    """Yield the data path and value of each of the panel's properties that the ghost may show."""
    values = _values(armature.winded, "winded")
    return (pair for pair in values if pair[0].split(".")[1] not in _OF_OTHER_BUTTONS)


def _values(group: PropertyGroup, path: str) -> Iterator[tuple[str, Any]]:
    """Yield the data path and value of every property in a group, and in the groups within it."""
    for described in group.bl_rna.properties:
        if not described.is_runtime:
            continue
        value, own = getattr(group, described.identifier), f"{path}.{described.identifier}"
        if described.type == "COLLECTION":
            for index, row in enumerate(value):
                yield from _values(row, f"{own}[{index}]")
        elif isinstance(value, PropertyGroup):
            yield from _values(value, own)
        else:
            yield own, tuple(value) if getattr(described, "is_array", False) else value
