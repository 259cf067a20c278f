"""The bone map, as a list."""

from __future__ import annotations

from bpy.types import Object, UILayout

from ..core.rig import roles
from ..scene.properties import attribute
from .base import Subpanel

_GROUPS = (roles.TRUNK, roles.both_sides(*roles.ARM), roles.both_sides(*roles.LEG))


class WINDED_PT_bones(Subpanel):
    bl_label = "Bone Map"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        stored = armature.winded.bones
        row = layout.row(align=True)
        row.operator("winded.map_rig", icon="VIEWZOOM")
        row.operator("winded.load_bone_map", text="", icon="FILEBROWSER")
        row.operator("winded.save_bone_map", text="", icon="FILE_TICK")
        row.operator("winded.clear_bone_map", text="", icon="X")
        is_edited = any(getattr(stored, attribute(role)) for role in roles.ROLES)
        if not is_edited:
            layout.label(text="Empty: detected at each bake", icon="INFO")
        for group in _GROUPS:
            column = layout.column(align=True)
            for role in group:
                bone, line = getattr(stored, attribute(role)), column.row(align=True)
                line.alert = (
                    bone not in armature.data.bones
                    if bone
                    else is_edited and role in roles.REQUIRED
                )
                line.prop_search(stored, attribute(role), armature.data, "bones")


CLASSES = (WINDED_PT_bones,)
