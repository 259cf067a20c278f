"""The Muscles panel."""

from __future__ import annotations

import textwrap
from typing import Any

from bpy.types import Context, Object, UILayout, UIList

from ..core.errors import WindedError
from ..core.muscles.model import Muscle, Point
from ..operators.base import Stepping
from ..operators.muscles import active_rig
from ..scene.muscles import analysis, rigged
from ..scene.muscles.drawing import matches
from ..scene.muscles.properties import chosen_name, has_muscles
from .base import Sidebar


class WINDED_UL_muscles(UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        line: Any,
        icon: int,
        owner: Any,
        name: str,
    ) -> None:
        mark = "GREASEPENCIL" if line.name == data.editing else "NONE"
        layout.label(text=line.name, icon=mark, translate=False)

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        layout.prop(active_rig(context).winded_muscles, "search", text="", icon="VIEWZOOM")

    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:
        hidden = {group.name for group in data.groups if not group.is_shown}
        shown = (
            line.group not in hidden and matches(data.search, line.name, line.group)
            for line in data.lines
        )
        return [self.bitflag_filter_item * is_shown for is_shown in shown], []


class WINDED_PT_muscles(Sidebar):
    bl_label = "Muscles"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, armature = self.layout, active_rig(context)
        if armature is None:
            layout.label(text="Select an armature", icon="ARMATURE_DATA")
        elif not has_muscles(armature):
            row = layout.row(align=True)
            row.scale_y = 1.5
            row.operator("winded.add_muscles", icon="ADD")
            row.operator("winded.load_muscles", text="", icon="FILEBROWSER")
        elif problem := _problem(armature):
            column = layout.column(align=True)
            column.alert = True
            for line in textwrap.wrap(problem, 34):
                column.label(text=line, translate=False)
            layout.operator("winded.remove_muscles", icon="X")
        else:
            _draw_look(layout, armature)
            row = layout.row(align=True)
            row.operator("winded.measure_muscles", text="Export CSV", icon="EXPORT")
            row.operator("winded.load_muscles", text="", icon="FILEBROWSER")
            row.operator("winded.save_muscles", text="", icon="FILE_TICK")
            row.operator("winded.remove_muscles", text="", icon="X")


class _Subpanel(Sidebar):
    bl_parent_id = "WINDED_PT_muscles"

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = active_rig(context)
        return has_muscles(armature) and not _problem(armature)


class WINDED_PT_muscle_groups(_Subpanel):
    bl_label = "Groups"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        grid = self.layout.grid_flow(columns=2, row_major=True, even_columns=True, align=True)
        for group in active_rig(context).winded_muscles.groups:
            grid.prop(group, "is_shown", text=group.name, toggle=True, translate=False)


class WINDED_PT_muscle_lines(_Subpanel):
    bl_label = "Lines"

    def draw(self, context: Context) -> None:
        layout, armature = self.layout, active_rig(context)
        own, chosen = armature.winded_muscles, chosen_name(armature)
        layout.prop(own, "search", text="", icon="VIEWZOOM")
        row = layout.row()
        row.template_list("WINDED_UL_muscles", "", own, "lines", own, "index", rows=4)
        tools = row.column(align=True)
        tools.operator("winded.new_muscle", text="", icon="ADD")
        tools = tools.column(align=True)
        tools.enabled = bool(chosen)
        tools.operator("winded.delete_muscle", text="", icon="REMOVE")
        tools.operator("winded.mirror_muscle", text="", icon="MOD_MIRROR")
        tools.operator("winded.describe_muscle", text="", icon="PREFERENCES")
        row = layout.row(align=True)
        if chosen != own.editing or not chosen:
            button = row.row(align=True)
            button.enabled = bool(chosen)
            button.operator("winded.edit_muscle", text="Edit", icon="GREASEPENCIL")
        if own.editing:
            row.operator("winded.finish_muscle", text="Done", icon="CHECKMARK")
            _draw_path(layout, rigged.current(armature).muscles.muscle(own.editing))


def _problem(armature: Object) -> str:
    try:
        rigged.current(armature)
    except WindedError as error:
        return str(error)
    return ""


def _draw_look(layout: UILayout, armature: Object) -> None:
    own = armature.winded_muscles
    grid = layout.grid_flow(columns=3, row_major=True, even_columns=True, align=True)
    for name in ("overlay", "through", "legend", "cylinders", "tubes"):
        grid.prop(own, f"show_{name}", toggle=True)
    grid.prop(own, "use_render", toggle=True)
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    column.prop(own, "thickness")
    column.prop(own, "colour")
    if own.colour == "elongation":
        column.prop(own, "reference")
    elif own.colour != "plain" and Stepping.progress is not None:
        layout.progress(factor=Stepping.progress, text=f"{Stepping.progress:.0%}, Esc to cancel")
    elif own.colour != "plain":
        is_done = analysis.read(armature, rigged.current(armature).muscles.names) is not None
        text = "Analyse Again" if is_done else "Analyse Clip"
        layout.operator("winded.analyse_muscles", text=text, icon="PLAY")


def _draw_path(layout: UILayout, muscle: Muscle) -> None:
    column = layout.column(align=True)
    for index, stop in enumerate(muscle.path):
        row = column.row(align=True)
        if isinstance(stop, Point):
            _button(row, index, "select", "DOT", stop.bone)
        else:
            _button(row, index, "select", "MESH_CYLINDER", stop.cylinder)
            _button(row, index, "flip", "ARROW_LEFTRIGHT")
        row.operator("winded.attach_muscle_stop", text="", icon="BONE_DATA").stop = index
        for change, icon in (
            ("add_point", "ADD"),
            ("add_cylinder", "MESH_CIRCLE"),
            ("remove", "X"),
        ):
            _button(row, index, change, icon)


def _button(row: UILayout, stop: int, change: str, icon: str, text: str = "") -> None:
    button = row.operator("winded.change_muscle_stop", text=text, icon=icon, translate=False)
    button.stop, button.change = stop, change


CLASSES = (WINDED_UL_muscles, WINDED_PT_muscles, WINDED_PT_muscle_groups, WINDED_PT_muscle_lines)
