"""Where the panels live."""

from __future__ import annotations

from bpy.types import Context, Object, Panel, UILayout

from ..operators.base import active_armature


class Sidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Winded"


class Subpanel(Sidebar):
    """Under Fatigue, closed until wanted, and only there when an armature is."""

    bl_parent_id = "WINDED_PT_fatigue"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_armature(context) is not None

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.draw_for(self.layout, active_armature(context))

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        raise NotImplementedError
