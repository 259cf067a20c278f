"""The Analysis subpanel: each joint's capacity and time to exhaustion, and the curves."""

from __future__ import annotations

from typing import TYPE_CHECKING

import bpy
from bpy.types import Object, UILayout

from ..core.fatigue.model.endurance import in_words
from ..core.fatigue.settings import JOINT_NAMES
from ..scene.display import histories, previews
from ..scene.properties.dials import label
from .base import FatigueSubpanel
from .widgets import draw_note

if TYPE_CHECKING:
    from ..core.fatigue.solve.history import History


class WINDED_PT_analysis(FatigueSubpanel):
    bl_label = "Analysis"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        layout.use_property_split = False
        layout.prop(armature.winded_display, "show_joints")
        row = layout.row(align=True)
        row.operator("winded.show_curves", text="Show Curves", icon="GRAPH")
        row.operator("winded.export_analysis", text="Export", icon="EXPORT")
        if history := histories.on_show(armature):
            _draw_joints(layout, history, previews.action_frame(armature, bpy.context.scene))
        else:
            draw_note(layout, "Preview or bake, for figures.")


def _draw_joints(layout: UILayout, history: History, frame: float) -> None:
    table = layout.column(align=True)

    def cells(name: str) -> UILayout:
        split = table.split(factor=0.39, align=True)
        split.label(text=name)
        return split.split(factor=0.42, align=True)

    heading = cells("")
    heading.label(text="Capacity")
    heading.label(text="Exhausted in")
    soonest = history.time_to_exhaustion.min()
    for joint, capacity, seconds in zip(
        JOINT_NAMES, history.capacity_at(frame), history.time_to_exhaustion, strict=True
    ):
        row = cells(label(joint))
        row.progress(factor=float(capacity), text=f"{capacity:.0%}")
        cell = row.row()
        cell.alignment, cell.alert = "RIGHT", bool(seconds == soonest < float("inf"))
        cell.label(text=in_words(seconds))
