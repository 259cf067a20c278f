"""Muscles' values as keyed custom properties of an empty, which drivers read with Winded absent.

The empty has an action of its own, so the rig's and the shape keys' animation stay as they are.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import bpy
from bpy.types import ID, DriverVariable, FCurve, Object

from ..actions import keys, nla
from ..actions.tracks import Track
from ..storage.notes import Note
from . import objects

_NOTE = Note("winded_muscle_readouts", version=1)
_LONGEST_NAME = 63  # bytes, of a custom property


@dataclass(frozen=True, eq=False)
class Readout:
    """One property's keys and its tooltip."""

    points: keys.Keys
    about: str


def property_name(subject: str, quantity: str) -> str:
    """Name a property, as in `Soleus.L effort`. A subject that is too long loses its middle."""
    text, room = subject.encode(), _LONGEST_NAME - len(quantity) - 1
    if len(text) > room:
        text = text[: room - 17] + b"~" + text[-16:]
    return f"{text.decode(errors='ignore')} {quantity}"


def holder_of(armature: Object) -> Object | None:
    """Return the empty that holds the rig's readouts, if it has any."""
    return next(filter(_NOTE.is_on, armature.children), None)


def baked_name(armature: Object) -> str:
    """Name the motion that the readouts were baked from, or return ""."""
    return _NOTE.read(holder_of(armature), lambda motion, **_: str(motion)) or ""


def check_not_newer(armature: Object) -> None:
    _NOTE.check_not_newer(holder_of(armature))


def write(
    armature: Object, readouts: Mapping[str, Readout], motion: str, *, is_cyclic: bool
) -> Object:
    """Key the readouts, in place of any earlier ones. The empty is kept, for its drivers' sake."""
    holder = holder_of(armature) or _new_holder(armature)
    _clear(holder)
    track = Track.new(f"{motion} Muscle Readouts", holder)
    for name, readout in readouts.items():
        holder[name] = float(readout.points["co"][0, 1])
        holder.id_properties_ui(name).update(description=readout.about, default=0.0)
        keys.write(curve := track.curve(_path(name), 0), readout.points)
        if is_cyclic:
            curve.modifiers.new("CYCLES")
    nla.play(nla.animation_data(holder), track)
    _NOTE.write(holder, {"motion": motion, "names": list(readouts)})
    holder.update_tag(refresh={"OBJECT", "TIME"})
    return holder


def remove(armature: Object) -> None:
    if holder := holder_of(armature):
        _clear(holder)
        objects.delete(armature, [holder], ())


def drive(curve: FCurve, holder: Object, name: str) -> None:
    """Make a new driver follow one readout. It needs no Python, so it runs in any file."""
    curve.keyframe_points.clear()
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.driver.type = "SUM"
    add_variable(curve, "value", holder, _path(name))


def add_variable(curve: FCurve, name: str, owner: ID, path: str) -> DriverVariable:
    variable = curve.driver.variables.new()
    variable.name, target = name, variable.targets[0]
    target.id_type, target.id, target.data_path = owner.id_type, owner, path
    return variable


def _new_holder(armature: Object) -> Object:
    holder = bpy.data.objects.new(f"{armature.name} Muscle Readouts", None)
    holder.parent, holder.empty_display_size = armature, 0.01
    objects.link_beside(armature, holder)
    return holder


def _clear(holder: Object) -> None:
    """Delete the readouts and their action, but no property that the user has added."""
    for name in _NOTE.read(holder, lambda names, **_: list(map(str, names))) or ():
        holder.pop(name, None)
    if track := Track.playing(holder.animation_data):
        nla.play(holder.animation_data, None)
        if not track.action.users:
            track.discard()


def _path(name: str) -> str:
    return f'["{bpy.utils.escape_identifier(name)}"]'
