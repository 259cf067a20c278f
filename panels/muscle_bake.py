"""The Muscles panel's Bake subpanel."""

from __future__ import annotations

from bpy.types import Object, UILayout

from ..operators.muscle_bake import WINDED_OT_remove_baked_muscles as Removal
from ..scene.muscles import baked_lines, baked_readouts
from .base import Subpanel
from .widgets import draw_button, draw_note, draw_props, fields


class WINDED_PT_muscle_bake(Subpanel):
    bl_label = "Bake"
    bl_parent_id = "WINDED_PT_muscles"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        options = armature.winded_muscle_bake
        draw_props(fields(layout), options, "lines", "readouts", "bulge")
        if options.bulge:
            draw_note(layout, "In Blender's own FBX export, turn off Apply Modifiers.")
        is_baked = not Removal.disabled_reason(armature)
        draw_button(layout, "winded.bake_muscles", "Bake Again" if is_baked else "Bake Muscles")
        if motion := baked_lines.baked_name(armature) or baked_readouts.baked_name(armature):
            draw_note(layout, f"Baked from '{motion}'.")
        if is_baked:
            layout.operator("winded.remove_baked_muscles", text="Remove Bake", icon="X")
