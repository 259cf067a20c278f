"""The subpanels for effects, joints, the body, the result and files."""

from __future__ import annotations

from bpy.types import Object, UILayout

from ..core.body.segments import ALL_REGIONS
from ..core.fatigue.settings import JOINT_NAMES
from ..scene.properties.dials import attribute
from .base import FatigueSubpanel
from .widgets import (
    draw_frame_range,
)


class WINDED_PT_effects(FatigueSubpanel):
    bl_label = "Effects"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        column = layout.column(align=True)
        for name in ("legs", "balance", "slump", "breath", "tremor", "seed"):
            column.prop(armature.winded, name)


class WINDED_PT_joints(FatigueSubpanel):
    bl_label = "Joints (λ)"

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
    bl_label = "Body"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        for name in ("height", "mass", "sex", "strength", "up_axis"):
            layout.prop(armature.winded, name)


class WINDED_PT_result(FatigueSubpanel):
    bl_label = "Quality and Output"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        panel = armature.winded
        for name in ("quality", "output", "readouts", "keys"):
            layout.prop(panel, attribute(name))
        if panel.key_mode == "reduced":
            layout.prop(panel, "tolerance")
        draw_frame_range(layout, panel, "blend_seconds")


class WINDED_PT_files(FatigueSubpanel):
    bl_label = "Files"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        row = layout.row(align=True)
        row.operator("winded.import_motion", text="Import", icon="IMPORT")
        row.operator("winded.export_motion", text="Export", icon="EXPORT")
        layout.operator("winded.add_demo_character", icon="OUTLINER_OB_ARMATURE")
