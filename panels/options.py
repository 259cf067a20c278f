"""The subpanels that are set less often, from Timing and Loops to Quality and Output."""

from __future__ import annotations

from bpy.types import Object, UILayout

from ..core.body.segments import ALL_REGIONS
from ..core.fatigue.settings import JOINT_NAMES
from ..scene.properties.dials import attribute
from .base import FatigueSubpanel
from .widgets import draw_frame_range, draw_props, draw_way, keyable


class WINDED_PT_timing(FatigueSubpanel):
    bl_label = "Timing and Loops"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        panel = armature.winded
        draw_props(layout.column(align=True), panel, "prior_seconds", "build_up")
        row = keyable(layout)
        row.active = panel.freedom == "full"
        row.prop(panel, "timing")
        layout.row().prop(panel, "loop", expand=True)
        layout.prop(panel, "levels", placeholder="0, 0.3, 0.6")
        layout.prop(panel, "after")
        column = layout.column(align=True)
        column.prop(panel, "repeat")
        if panel.repeat > 1:
            column.prop(panel, "rest_every")
            if panel.rest_every:
                column.prop(panel, "rest_seconds")
        if panel.recovery != "none" or (panel.repeat > 1 and panel.rest_every):
            draw_way(layout, panel, "recovery")
        layout.prop(panel, "slowing")


class WINDED_PT_joints(FatigueSubpanel):
    bl_label = "Where It Shows"
    bl_description = "How much of its fatigue each joint shows: λ, or `lambdas` in scripts"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        layout.use_property_split = False
        column = layout.column(align=True)
        for region in dict.fromkeys(ALL_REGIONS):
            split = column.split(factor=0.3, align=True)
            split.label(text=region.title())
            row = split.row(align=True)
            for joint in (joint for joint in JOINT_NAMES if joint.startswith(region)):
                row.prop(armature.winded.lambdas, attribute(joint), text=joint.partition(".")[2])


class WINDED_PT_body(FatigueSubpanel):
    bl_label = "Size and Strength"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        draw_props(layout, armature.winded, "height", "mass", "sex", "strength", "up_axis")


class WINDED_PT_result(FatigueSubpanel):
    bl_label = "Quality and Output"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        panel = armature.winded
        for name in ("quality", "law", "output", "readouts", "keys"):
            layout.prop(panel, attribute(name))
        if panel.key_mode == "reduced":
            layout.prop(panel, "tolerance")
        draw_frame_range(layout, panel, "blend_seconds")
