"""The list of states to play, and the curve to play them along."""

from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Object

from ..scene.graph import ground, paths
from ..scene.graph.properties import panel_of
from ..scene.properties.rows import Rows
from ..scene.properties.selection import active_character
from ..scene.sampling import figures
from ..scene.temporary import select
from .base import PRIVATE, OnCharacter
from .graph import OnGraph
from .keywords import HIDDEN, text_property
from .lists import MoveRow, OnList, OnRow, RemoveRow


def _steps(armature: Object) -> Rows:
    return Rows(panel_of(armature), "steps")


class WINDED_OT_add_graph_step(OnList, OnGraph):
    """Add a state to the list"""

    bl_idname = "winded.add_graph_step"
    bl_label = "Add State"
    rows_of = staticmethod(_steps)

    state: text_property("State", "A state of the graph")

    def edit(self, rows: Rows, context: Context) -> None:
        begins = (rows.items[-1].begins + 1) / 2 if rows.items else 0
        step = rows.add()
        step.state, step.begins = self.state, begins


class WINDED_OT_remove_graph_step(RemoveRow):
    """Take the highlighted state off the list"""

    bl_idname = "winded.remove_graph_step"
    bl_label = "Remove State"
    rows_of = staticmethod(_steps)


class WINDED_OT_move_graph_step(MoveRow):
    """Play the highlighted state earlier or later"""

    bl_idname = "winded.move_graph_step"
    bl_label = "Move State"
    rows_of = staticmethod(_steps)

    def edit(self, rows: Rows, context: Context) -> None:
        shares = [step.begins for step in rows.items]
        super().edit(rows, context)
        for step, share in zip(rows.items, shares, strict=True):
            step.begins = share


class WINDED_OT_blend_graph_variant(OnRow):
    """Choose the clips that the highlighted state is blended from"""

    bl_idname = "winded.blend_graph_variant"
    bl_label = "Blend Variant"
    rows_of = staticmethod(_steps)

    variant: text_property("Variant", "One of the state's clips")
    remove: BoolProperty(name="Remove", description="Take it out of the blend", **HIDDEN)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if properties.remove:
            return "Take this clip out of the blend"
        return "Play this clip of the state, blended by weight with any others that are added"

    def edit(self, rows: Rows, context: Context) -> None:
        weights = rows.highlighted.weights
        if self.variant in weights and self.remove:
            weights.remove(weights.find(self.variant))
        elif self.variant not in weights and not self.remove:
            added = weights.add()
            added.name, added.weight = self.variant, 0.5


class WINDED_OT_add_graph_path(OnCharacter):
    """Add a curve for the character to follow"""

    bl_idname = "winded.add_graph_path"
    bl_label = "Add Curve"
    bl_options = PRIVATE

    by_hand: BoolProperty(name="By Hand", description="Draw it, seen from above", **HIDDEN)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if properties.by_hand:
            return "Draw a new curve on the floor with one stroke, seen from above"
        return "Add a curve that starts at the character's feet, to be shaped in Edit Mode"

    def run(self, context: Context) -> None:
        armature = active_character(context)
        place, heading = figures.place_of(armature), ground.placement_of(armature).heading
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        curve = paths.add_curve(place, heading, is_empty=self.by_hand)
        panel_of(armature).path = curve
        select([curve])
        if self.by_hand:
            bpy.ops.object.mode_set(mode="EDIT")
        if self.by_hand and context.area and context.area.type == "VIEW_3D":
            view = next(region for region in context.area.regions if region.type == "WINDOW")
            with context.temp_override(region=view):
                bpy.ops.view3d.view_axis(type="TOP")
                bpy.ops.wm.tool_set_by_id(name="builtin.draw")
