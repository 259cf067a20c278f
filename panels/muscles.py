"""The Muscles panel."""

from __future__ import annotations

from typing import Any

from bpy.types import Context, Object, UILayout

from ..core.errors import WindedError
from ..core.muscles.model import Muscle, PathPoint
from ..scene.muscles import analysis, state
from ..scene.muscles.drawing import matches
from ..scene.muscles.properties import chosen_name, has_muscles
from ..scene.properties.rows import Rows
from ..scene.properties.selection import active_character
from .base import OpenSubpanel, RowList, Sidebar, Subpanel
from .widgets import draw_button, draw_files, draw_list, draw_note, draw_problem, draw_props, fields


class WINDED_UL_muscles(RowList):
    def draw_row(self, layout: UILayout, data: Any, line: Any) -> None:
        mark = "GREASEPENCIL" if line.name == data.editing else "NONE"
        layout.label(text=line.name, icon=mark, translate=False)

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        layout.prop(active_character(context).winded_muscles, "search", text="", icon="VIEWZOOM")

    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:
        hidden = {group.name for group in data.groups if not group.is_shown}
        shown = (
            line.group not in hidden and matches(data.search, line.name, line.group)
            for line in data.lines
        )
        return [self.bitflag_filter_item * is_shown for is_shown in shown], []


class WINDED_PT_muscles(Sidebar):
    bl_label = "Muscles"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        if not has_muscles(armature):
            draw_button(layout, "winded.add_muscles", "Add Muscles")
        elif problem := _problem(armature):
            draw_problem(layout, problem)
        else:
            _draw_look(layout, armature)
            layout.operator("winded.measure_muscles", text="Export CSV", icon="EXPORT")
        draw_files(layout, "winded.load_muscles", "winded.save_muscles", "winded.remove_muscles")


class _MuscleSubpanel(Subpanel):
    """A subpanel that is shown only while the character has muscles that can be read."""

    bl_parent_id = "WINDED_PT_muscles"

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = active_character(context)
        return has_muscles(armature) and not _problem(armature)


class WINDED_PT_muscle_groups(_MuscleSubpanel):
    bl_label = "Groups"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        grid = layout.grid_flow(columns=2, row_major=True, even_columns=True, align=True)
        for group in armature.winded_muscles.groups:
            grid.prop(group, "is_shown", text=group.name, toggle=True, translate=False)


class WINDED_PT_muscle_lines(_MuscleSubpanel, OpenSubpanel):
    bl_label = "Lines"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        own, chosen = armature.winded_muscles, chosen_name(armature)
        layout.prop(own, "search", text="", icon="VIEWZOOM")
        tools = draw_list(
            layout, "WINDED_UL_muscles", Rows(own, "lines"), add="winded.new_muscle", height=4
        )
        if chosen:
            tools.operator("winded.delete_muscle", text="", icon="REMOVE")
            tools.operator("winded.mirror_muscle", text="", icon="MOD_MIRROR")
            tools.operator("winded.describe_muscle", text="", icon="PREFERENCES")
        elif not own.editing:
            draw_note(layout, "Click a line to edit it.")
        row = layout.row(align=True)
        if chosen and chosen != own.editing:
            row.operator("winded.edit_muscle", text="Edit", icon="GREASEPENCIL")
        if own.editing:
            row.operator("winded.finish_muscle", text="Done", icon="CHECKMARK")
            _draw_path(layout, state.current(armature).muscles.muscle(own.editing))


def _problem(armature: Object) -> str:
    try:
        state.current(armature)
    except WindedError as error:
        return str(error)
    return ""


def _draw_look(layout: UILayout, armature: Object) -> None:
    own = armature.winded_muscles
    grid = layout.grid_flow(columns=3, row_major=True, even_columns=True, align=True)
    for name in ("overlay", "through", "legend", "cylinders", "tubes"):
        grid.prop(own, f"show_{name}", toggle=True)
    grid.prop(own, "use_render", toggle=True)
    if own.use_render:
        draw_note(layout, "Renders show the lines once the skin is hidden or see-through.")
    column = fields(layout)
    draw_props(column, own, "style", "stay_inside", "thickness", "colour")
    if own.colour == "elongation":
        column.prop(own, "reference")
    elif own.colour != "plain":
        is_done = analysis.read(armature, state.current(armature).muscles.names) is not None
        draw_button(
            layout, "winded.analyse_muscles", "Analyse Again" if is_done else "Analyse Clip"
        )


def _draw_path(layout: UILayout, muscle: Muscle) -> None:
    column = layout.column(align=True)
    for index, stop in enumerate(muscle.path):
        row = column.row(align=True)
        if isinstance(stop, PathPoint):
            _button(row, index, "select", "DOT", stop.bone)
        else:
            _button(row, index, "select", "MESH_CYLINDER", stop.cylinder)
            _button(row, index, "flip", "ARROW_LEFTRIGHT")
        row.operator("winded.attach_muscle_stop", text="", icon="BONE_DATA").stop = index
        _button(row, index, "add_point", "ADD")
        _button(row, index, "add_cylinder", "MESH_CIRCLE")
        _button(row, index, "remove", "X")


def _button(row: UILayout, stop: int, change: str, icon: str, text: str = "") -> None:
    button = row.operator("winded.change_muscle_stop", text=text, icon=icon, translate=False)
    button.stop, button.change = stop, change
