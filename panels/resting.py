"""The Catch Breath subpanel."""

from __future__ import annotations

from bpy.types import Object, UILayout

from .base import FatigueSubpanel
from .widgets import draw_button, draw_props, draw_way


class WINDED_PT_catch_breath(FatigueSubpanel):
    bl_label = "Catch Breath"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        options = armature.winded.catch_breath
        layout.prop(options, "at")
        draw_way(layout, options, "recovery")
        draw_props(layout, options, "seconds", "parts")
        draw_button(layout, "winded.catch_breath", "Catch Breath")
