"""Which character the sidebar and the operators work on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from bpy.types import Context, Object

from ..director.fields import POINTERS


def active_character(context: Context) -> Any:
    """The active armature, or the one that the active object belongs to, if there is one.

    That is its skin, whatever is parented to it, and the curves, targets and props that its panels
    name, so that the sidebar stays while those are edited.
    """
    if (item := context.view_layer.objects.active) is None:
        return None
    if item.type != "ARMATURE" and (deformer := item.find_armature()):
        return deformer
    above = item
    while above and above.type != "ARMATURE":
        above = above.parent
    return above or next((rig for rig in _rigs(context) if item in _named_by(rig)), None)


def directed_character(context: Context) -> Any:
    """While the set is being arranged, the scene's only character with instructions counts too."""
    if armature := active_character(context):
        return armature
    rigs = [rig for rig in _rigs(context) if _instructions(rig)]
    return rigs[0] if len(rigs) == 1 else None


def _rigs(context: Context) -> Iterator[Object]:
    return (item for item in context.scene.objects if item.type == "ARMATURE")


def _instructions(rig: Object) -> Any:
    """Without reading the group of a rig that has none, which would create it."""
    return rig.winded_director.instructions if rig.is_property_set("winded_director") else ()


def _named_by(rig: Object) -> Iterator[Any]:
    if rig.is_property_set("winded_graph"):
        yield from (rig.winded_graph.path, rig.winded_graph.target)
    if rig.is_property_set("winded"):
        yield from (pin.target for pin in rig.winded.props.pins)
    yield from (getattr(row, key) for row in _instructions(rig) for key in POINTERS)
