"""The Bone Map subpanel: the bone for each role."""

from __future__ import annotations

from bpy.types import Object, UILayout

from ..core.errors import WindedError
from ..core.skeleton import roles
from ..scene.properties.dials import attribute
from ..scene.properties.fatigue_panel import stored_bone_map
from ..scene.rigs import read_humanoid, read_matrices
from .base import FatigueSubpanel
from .widgets import draw_button, draw_files, draw_note, draw_problem

_GROUPS = (roles.TRUNK, roles.both_sides(*roles.ARM), roles.both_sides(*roles.LEG))
_checked: dict[tuple[object, ...], list[str]] = {}  # the last rig's warnings, as redraws are many


def map_warnings(armature: Object) -> list[str]:
    bones, stored = armature.data.bones, stored_bone_map(armature) or {}
    rest = read_matrices(bones, "matrix_local").tobytes()
    key = armature.name, tuple(bones.keys()), rest, tuple(stored.items())
    if key not in _checked:
        _checked.clear()
        try:
            _checked[key] = read_humanoid(armature).map_warnings(armature.name)
        except WindedError:
            _checked[key] = []  # the list marks what is missing
    return _checked[key]


class WINDED_PT_bones(FatigueSubpanel):
    bl_label = "Bone Map"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        stored = armature.winded.bones
        draw_button(layout, "winded.map_rig", "Detect Bones")
        draw_files(layout, "winded.load_bone_map", "winded.save_bone_map", "winded.clear_bone_map")
        is_edited = any(getattr(stored, attribute(role)) for role in roles.ROLES)
        if not is_edited:
            draw_note(layout, "Empty: detected at each bake.")
        for warning in map_warnings(armature):
            draw_problem(layout, warning)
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
