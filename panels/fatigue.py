"""The Fatigue panel, with its Bake button, and its subpanels from Body Language to Footsteps."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Action, Context, Menu, Object, UILayout

from ..core.fatigue.settings import Settings
from ..core.fatigue.settings.conflicts import conflicts
from ..core.fatigue.settings.presets import BUILT_IN, saved_presets
from ..scene.actions import nla
from ..scene.actions.sources import active_action, is_source_for
from ..scene.display import cycle_speed, histories, previews
from ..scene.keying import earlier, results
from ..scene.properties.dials import attribute, frame_range
from ..scene.properties.selection import active_character
from ..scene.storage import records
from ..scene.storage.presets import presets_folder
from .base import FatigueSubpanel, RowList, Sidebar
from .widgets import (
    button_row,
    draw_choices,
    draw_job,
    draw_note,
    draw_problem,
    draw_props,
    draw_way,
    keyable,
)

_MOST_WARNINGS = 6  # more would push the subpanels out of view


class WINDED_MT_presets(Menu):
    bl_label = "Presets"
    bl_description = "Apply a set of values, or save your own"

    def draw(self, context: Context) -> None:
        layout, saved = self.layout, saved_presets(presets_folder())
        situations = [name for name in BUILT_IN if BUILT_IN[name].get("freedom") == "full"]
        for names in (situations, [name for name in BUILT_IN if name not in situations], saved):
            draw_choices(layout, "winded.apply_preset", "preset", names)
            if names:
                layout.separator()
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("winded.save_preset", text="Save Preset...", icon="ADD")
        for name in saved:
            layout.operator(
                "winded.remove_preset", text=f"Remove {name}", icon="REMOVE"
            ).preset = name


class WINDED_UL_actions(RowList):
    def draw_row(self, layout: UILayout, data: Any, action: Action) -> None:
        layout.prop(action, "winded_chosen", text=action.name, translate=False)

    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:
        armature, wanted = active_character(context), self.filter_name.lower()
        shown = (
            wanted in action.name.lower() and is_source_for(armature, action)
            for action in data.actions
        )
        return [self.bitflag_filter_item * is_shown for is_shown in shown], []


class WINDED_PT_fatigue(Sidebar):
    bl_label = "Fatigue"
    bl_options = set()

    def draw_without_character(self, layout: UILayout) -> None:
        layout.label(text="Select the character's armature, or:", icon="INFO")
        layout.operator("winded.import_motion", icon="IMPORT")
        layout.operator("winded.add_demo_character", icon="OUTLINER_OB_ARMATURE")

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        layout.menu("WINDED_MT_presets", text="Start from a Preset", icon="PRESET")
        dials = layout.column(align=True)
        dials.prop(armature.winded, "fatigue", slider=True)
        dials.row(align=True).prop(armature.winded, "freedom", expand=True)
        draw_way(layout, armature.winded, "posture")
        _draw_scope(layout, armature)
        buttons = button_row(layout).split(factor=0.38, align=True)
        buttons.prop(armature.winded_display, "show_preview", icon="GHOST_ENABLED")
        draw_job(buttons, "winded.bake_fatigue", "Bake")
        _draw_conflict(layout, armature.winded)
        _draw_leftovers(layout, armature.winded)
        _draw_preview(layout, armature)
        _draw_switch(layout, armature)
        _draw_edits(layout, armature)
        if speed := cycle_speed.read(histories.playing_result(armature)):
            layout.label(text=f"Cycle speed: {speed:.3g} m/s", icon="DRIVER_DISTANCE")
        _draw_warnings(layout, armature)


def _draw_scope(layout: UILayout, armature: Object) -> None:
    layout.row().prop(armature.winded, "scope", expand=True)
    if armature.winded.scope == "chosen":
        layout.template_list(
            "WINDED_UL_actions", "", bpy.data, "actions", armature.winded, "action_index", rows=4
        )
    elif action := active_action(armature):
        layout.label(text=action.name, icon="ACTION", translate=False)
    elif nla.live_strips(armature):
        layout.label(text="The NLA stack", icon="NLA")
    else:
        draw_problem(
            layout, "No action is assigned; assign one in the Action Editor, or import a clip."
        )


def _draw_conflict(layout: UILayout, panel: Any) -> None:
    """Say beforehand what Bake would refuse, since the cause may be in a closed subpanel."""
    names = ("freedom", "output", "keys", "repeat", "rest_every", "slowing", "legs", "recovery")
    values = {name: getattr(panel, attribute(name)) for name in names}
    if conflict := next(conflicts(Settings(**values, frame_range=frame_range(panel))), None):
        draw_problem(layout, conflict)


def _draw_leftovers(layout: UILayout, panel: Any) -> None:
    """Say that what was set for one shot would go into a whole set, unseen in its subpanel."""
    left = ["Ignore"] * bool(panel.ignore.strip()) + ["the pins"] * bool(panel.props.pins)
    if left and panel.scope != "active":
        draw_note(layout, f"Every action gets {' and '.join(left)}.")


def _draw_preview(layout: UILayout, armature: Object) -> None:
    if not armature.winded_display.show_preview:
        return
    preview = previews.of(armature)
    if preview and preview.error:
        draw_problem(layout, preview.error)
    elif preview and preview.progress is not None:
        layout.progress(factor=preview.progress, text="Updating the preview")
    else:
        row = layout.row(align=True)
        row.prop(armature.winded_display, "offset")
        row.prop(armature.winded_display, "show_footprints", text="", icon="MOD_DYNAMICPAINT")
    if preview and preview.ghost and (armature.winded.freedom == "full" or armature.winded.slowing):
        last = round(preview.ghost.frames[-1])
        if last > bpy.context.scene.frame_end + 1:
            draw_note(layout, f"The ghost goes on to frame {last}.")
    if armature.winded.repeat > 1:
        draw_note(layout, "The preview shows one repeat.")


def _draw_switch(layout: UILayout, armature: Object) -> None:
    is_tired = results.is_showing_result(armature)
    if is_tired is not None:
        row = layout.row(align=True)
        row.operator("winded.switch_result", text="Source", depress=not is_tired).tired = False
        row.operator("winded.switch_result", text="Result", depress=is_tired).tired = True
        row.operator("winded.export_motion", text="", icon="EXPORT")


def _draw_edits(layout: UILayout, armature: Object) -> None:
    if edited := earlier.on_offer(armature):
        draw_note(layout, f"'{edited.name}' has been edited.")
    # Of a set, only what is playing is looked at.
    if edited or armature.winded.keep_edits or armature.winded.scope != "active":
        layout.prop(armature.winded, "keep_edits")


def _draw_warnings(layout: UILayout, armature: Object) -> None:
    foreseen = preview.warnings if (preview := previews.of(armature)) else ()
    baked = records.warnings_of(histories.playing_result(armature))
    warnings = list(dict.fromkeys([*foreseen, *baked]))
    for warning in warnings[:_MOST_WARNINGS]:
        draw_problem(layout, warning)
    if rest := len(warnings[_MOST_WARNINGS:]):
        draw_note(layout, f"And {rest} more: see the Info editor, or play the other results.")


class WINDED_PT_effects(FatigueSubpanel):
    bl_label = "Body Language"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        effects = ("slump", "head_drop", "breath", "legs", "sway", "balance", "tremor", "seed")
        draw_props(keyable(layout), armature.winded, *effects)
        column = layout.column(align=True)
        column.prop(armature.winded, "mouth", placeholder="Jaw bone or shape key")
        if armature.winded.mouth:
            column.prop(armature.winded, "mouth_open")


class WINDED_PT_gaze(FatigueSubpanel):
    bl_label = "Gaze and Aim"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        draw_props(keyable(layout), armature.winded, "gaze", "look_at", "aim")


class WINDED_PT_footsteps(FatigueSubpanel):
    bl_label = "Footsteps"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        panel, column = armature.winded, layout.column()
        column.active = Settings(freedom=panel.freedom, legs=panel.legs).changes_steps
        for name in ("stride", "step_width"):
            keyable(column).prop(panel, name)
        column.prop(panel, "stumbles")
        if panel.stumbles == "frames":
            row = column.row(align=True)
            row.prop(panel, "stumble_frames", placeholder="40, 95")
            row.operator("winded.add_stumble", text="", icon="ADD")
        if panel.freedom == "pose":
            draw_note(layout, "Pose Only keeps the footsteps.")
        elif not panel.legs:
            draw_note(layout, "Legs at 0 keeps the footsteps.")
