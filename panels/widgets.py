"""The parts that every panel is built from, so that all read alike.

From the top: the settings, the main button, what it made or what is wrong, and the files. A share
that is set runs from 0 to 1, as in scripts, and one that is measured is shown in per cent.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import UILayout

from ..operators.base import ModalJob
from ..scene.properties.rows import Rows

_LETTER_PIXELS = 6.0  # a letter's mean width; Blender's labels do not wrap by themselves
_MARGIN_PIXELS = 75  # the width that tabs, padding and an icon take from the text
_BUTTON_HEIGHT = 1.5  # in rows, so that a panel's main button stands out
_FILE_ICONS = {"Load": "FILEBROWSER", "Save": "FILE_TICK", "Remove": "X", "Clear": "X"}


def fields(layout: UILayout) -> UILayout:
    """Return a column that has the properties' names on the left."""
    column = layout.column()
    column.use_property_split = True
    return column


def keyable(layout: UILayout) -> UILayout:
    """Return a column that shows a keyframe button beside each property that takes keys."""
    column = layout.column(align=True)
    column.use_property_decorate = True
    return column


def draw_props(layout: UILayout, group: Any, *names: str) -> None:
    for name in names:
        layout.prop(group, name)


def draw_frame_range(layout: UILayout, group: Any, *others: str) -> None:
    """Draw the Frame Range checkbox and, if it is on, its frames and the `others` properties."""
    layout.prop(group, "use_frame_range")
    if group.use_frame_range:
        draw_props(layout.column(align=True), group, "frame_start", "frame_end", *others)


def draw_ground(layout: UILayout, panel: Any) -> None:
    """Draw the choice of an object to walk on, or else of a collection."""
    layout.prop(panel, "ground")
    if not (panel.ground and panel.ground.users_scene):
        layout.prop(panel, "ground_collection")


def draw_way(layout: UILayout, group: Any, name: str) -> None:
    """Draw the choice of a "recovery" or a "posture", and of its action if it plays one."""
    layout.prop(group, name)
    if getattr(group, name) == "action":
        row = layout.row()
        row.alert = not getattr(group, f"{name}_action")
        row.prop(group, f"{name}_action")


def draw_result_settings(layout: UILayout, group: Any) -> None:
    """Draw the seed, the first frame and the name of new motion."""
    draw_props(layout, group, "seed", "frame_start")
    layout.prop(group, "result_name", placeholder="Automatic")


def sidebar_width() -> float:
    """Return the sidebar's width in pixels, at an interface scale of 1."""
    return bpy.context.region.width / bpy.context.preferences.system.ui_scale


def draw_text(layout: UILayout, text: str, icon: str = "NONE") -> None:
    """Draw text, wrapped to the sidebar's width."""
    column = layout.column(align=True)
    column.scale_y = 0.8
    letters = max(int((sidebar_width() - _MARGIN_PIXELS) / _LETTER_PIXELS), 12)
    for line in textwrap.wrap(text, letters):
        column.label(text=line, icon=icon, translate=False)
        icon = "NONE" if icon == "NONE" else "BLANK1"


def draw_note(layout: UILayout, text: str) -> None:
    """Draw a hint at what to do next, or at what is going on."""
    draw_text(layout, text, "INFO")


def draw_problem(layout: UILayout, text: str) -> None:
    draw_text(layout.box(), text, "ERROR")


def button_row(layout: UILayout) -> UILayout:
    row = layout.row(align=True)
    row.scale_y = _BUTTON_HEIGHT
    return row


def draw_button(layout: UILayout, operator: str, text: str) -> None:
    """Draw a panel's main button, which is taller than the others."""
    draw_job(button_row(layout), operator, text)


def draw_job(layout: UILayout, operator: str, text: str) -> None:
    """Draw an operator's button, or a progress bar while its job runs."""
    running = {each.bl_idname for each in bpy.context.window.modal_operators}
    if ModalJob.progress is not None and operator.replace("winded.", "WINDED_OT_") in running:
        layout.progress(factor=ModalJob.progress, text=f"{ModalJob.progress:.0%}, Esc to cancel")
    else:
        layout.operator(operator, text=text, icon="PLAY")


def draw_choices(layout: UILayout, operator: str, keyword: str, names: Iterable[str]) -> None:
    """Draw a menu entry for each name, which gives that name to the operator as `keyword`."""
    for name in names:
        setattr(layout.operator(operator, text=name, translate=False), keyword, name)


def draw_files(layout: UILayout, *operators: str) -> None:
    """Draw a row of Load, Save, and Remove or Clear, each labelled by the verb in its name."""
    row = layout.row(align=True)
    for operator in operators:
        verb = operator.removeprefix("winded.").partition("_")[0].title()
        row.operator(operator, text=verb, icon=_FILE_ICONS[verb])


def draw_list(
    layout: UILayout,
    kind: str,
    rows: Rows,
    *,
    add: str = "",
    remove: str = "",
    move: str = "",
    height: int = 3,
) -> UILayout:
    """Draw a list of the class named `kind`, and return the column of buttons beside it.

    `remove` and `move` name operators, and `add` names an operator or a menu.
    """
    line, owner = layout.row(), rows.owner
    line.template_list(kind, rows.name, owner, rows.name, owner, rows.index_name, rows=height)
    tools = line.column(align=True)
    if add:
        (tools.menu if "_MT_" in add else tools.operator)(add, text="", icon="ADD")
    if remove:
        tools.operator(remove, text="", icon="REMOVE")
    if move:
        tools.operator(move, text="", icon="TRIA_UP").by = -1
        tools.operator(move, text="", icon="TRIA_DOWN").by = 1
    return tools
