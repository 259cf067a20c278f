"""The choice of the character that the sidebar and the operators work on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from bpy.types import Context, Object

from ..director.fields import POINTERS
from ..muscles.properties import baked_for


def active_character(context: Context) -> Any:
    """Return the active armature, or the one that the active object belongs to, or None.

    Its skin belongs to it, and whatever is parented to it, and the curves, targets and props that
    its panels name, so that the sidebar stays while those are edited.
    """
    if (item := context.view_layer.objects.active) is None:
        return None
    item = baked_for(item) or item
    if item.type != "ARMATURE" and (deformer := item.find_armature()):
        return deformer
    above = item
    while above and above.type != "ARMATURE":
        above = above.parent
    return above or next((rig for rig in _rigs(context) if item in _named_by(rig)), None)


def directed_character(context: Context) -> Any:
    """Return the active character, or else the scene's only one with instructions, or None.

    So the Director panel stays while the set is being arranged.
    """
    if armature := active_character(context):
        return armature
    rigs = [rig for rig in _rigs(context) if _instructions(rig)]
    return rigs[0] if len(rigs) == 1 else None


def _rigs(context: Context) -> Iterator[Object]:
    return (item for item in context.scene.objects if item.type == "ARMATURE")


def _instructions(rig: Object) -> Any:
    """Return the rig's instructions, without creating the group of a rig that has none."""
    return rig.winded_director.instructions if rig.is_property_set("winded_director") else ()


def _named_by(rig: Object) -> Iterator[Any]:
    """Yield the objects that the rig's panels point to."""
    if rig.is_property_set("winded_graph"):
        yield from (rig.winded_graph.path, rig.winded_graph.target)
    if rig.is_property_set("winded"):
        yield rig.winded.look_at
        yield from (pin.target for pin in rig.winded.props.pins)
        yield from (load.object for load in rig.winded.props.loads)
    yield from (getattr(row, key) for row in _instructions(rig) for key in POINTERS)
