"""The Motion Graph panel: the clip library, and the graph that is built from it."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Context, Menu, Object, UILayout

from ..core.errors import listing
from ..core.graph.overview import Overview
from ..core.graph.states import guess_state
from ..scene.graph import library, record
from ..scene.graph.properties import panel_of
from ..scene.properties.rows import Rows
from .base import OpenSubpanel, RowList, Sidebar
from .widgets import (
    draw_button,
    draw_choices,
    draw_files,
    draw_list,
    draw_note,
    draw_problem,
    draw_props,
    draw_text,
    fields,
    sidebar_width,
)

_MOST_LEFT_OUT = 12  # clips listed with a reason; the list marks the others
_WIDE_PIXELS = 340  # a wider sidebar has room for each clip's state too
_SINGLE_TAKE_SUFFIXES = (".bvh", ".c3d", ".trc", ".txt", ".csv")


class WINDED_UL_graph_clips(RowList):
    def draw_row(self, layout: UILayout, panel: Any, row: Any) -> None:
        title, overview = library.name_of(row), record.overview_of(panel.graph)
        layout.prop(row, "use", text="")
        is_wide = sidebar_width() > _WIDE_PIXELS
        cells = layout.split(factor=0.68) if is_wide else layout.row()
        cells.active = row.use
        is_left_out = overview and title in overview.left_out
        cells.label(text=title, icon="ERROR" if is_left_out else "NONE", translate=False)
        if is_wide:
            cells.label(text=row.state or guess_state(title), translate=False)


class WINDED_MT_graph_actions(Menu):
    bl_label = "Add Actions"
    bl_description = "Add actions of this file, made for any of its armatures"

    def draw(self, context: Context) -> None:
        self.layout.operator(
            "winded.add_clip_actions", text="All of This Rig's", icon="ARMATURE_DATA"
        )
        self.layout.separator()
        draw_choices(self.layout, "winded.add_clip_actions", "action", bpy.data.actions.keys())


class WINDED_MT_graph_clips(Menu):
    bl_label = "All Clips"
    bl_description = "Change every clip in the list"

    def draw(self, context: Context) -> None:
        for setting in ("use", "mirror", "cut"):
            for word, is_on in (("All", True), ("None", False)):
                button = self.layout.operator("winded.set_clips", text=f"{setting.title()} {word}")
                button.setting, button.is_on = setting, is_on
            self.layout.separator()
        self.layout.operator("winded.clear_clips", icon="X")


class WINDED_PT_graph(Sidebar):
    bl_label = "Motion Graph"


class WINDED_PT_graph_clips(OpenSubpanel):
    bl_parent_id = "WINDED_PT_graph"
    bl_label = "Clips"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        panel = panel_of(armature)
        row = layout.row(align=True)
        row.operator("winded.add_clips", text="Add Files", icon="FILEBROWSER")
        row.menu("WINDED_MT_graph_actions")
        if not panel.clips:
            layout.operator("winded.add_clip_actions", text="Add This Rig's Actions", icon="ADD")
            return
        rows = Rows(panel, "clips")
        tools = draw_list(
            layout, "WINDED_UL_graph_clips", rows, remove="winded.remove_clip", height=4
        )
        tools.menu("WINDED_MT_graph_clips", text="", icon="DOWNARROW_HLT")
        if clip := rows.highlighted:
            _draw_clip(layout, clip, record.overview_of(panel.graph))


def _draw_clip(layout: UILayout, clip: Any, overview: Overview | None) -> None:
    column, name = fields(layout), library.name_of(clip)
    column.prop(clip, "file" if clip.file else "action")
    if clip.file and not clip.take and not clip.file.lower().endswith(_SINGLE_TAKE_SUFFIXES):
        column.operator("winded.list_clip_takes", icon="LINENUMBERS_ON")
    column.prop(clip, "state", placeholder=guess_state(name) or "From its motion")
    draw_props(column.column(align=True), clip, "trim_start", "trim_end")
    draw_props(column, clip, "mirror", "cut")
    if overview and name in overview.left_out:
        draw_problem(layout, overview.left_out[name])


class WINDED_PT_graph_build(OpenSubpanel):
    bl_parent_id = "WINDED_PT_graph"
    bl_label = "Graph"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        panel = panel_of(armature)
        fields(layout).prop(panel, "threshold")
        draw_button(layout, "winded.build_graph", "Build")
        if overview := record.overview_of(panel.graph):
            _draw_summary(layout, panel, overview)
        elif panel.graph:
            draw_problem(layout, record.problem(panel.graph))
        row = layout.row(align=True)
        row.operator("winded.show_graph", text="Show Picture", icon="IMAGE_DATA")
        row.operator("winded.export_graph_picture", text="Export", icon="EXPORT")
        draw_files(layout, "winded.load_graph", "winded.save_graph", "winded.remove_graph")


def _draw_summary(layout: UILayout, panel: Any, overview: Overview) -> None:
    if changes := library.changes(panel.id_data, is_glance=True):
        draw_problem(layout, f"Out of date; build again. Changed: {listing(changes, 3)}.")
    states, transitions = len(overview.states), sum(link.count for link in overview.links)
    layout.label(text=f"States: {states}    Transitions: {transitions:,}")
    if not overview.left_out:
        return
    header, body = layout.panel("winded_left_out", default_closed=True)
    header.label(text=f"Left Out: {len(overview.left_out)}", icon="ERROR")
    if body:
        for name, reason in list(overview.left_out.items())[:_MOST_LEFT_OUT]:
            draw_text(body, f"{name}: {reason}", "DOT")
        if len(overview.left_out) > _MOST_LEFT_OUT:
            draw_note(body, "The others are marked in the list.")
