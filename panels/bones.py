"""The Bone Map subpanel: the bone for each role."""

from __future__ import annotations

from bpy.types import Object, UILayout

from ..core.errors import WindedError
from ..core.skeleton import roles
from ..scene import memo
from ..scene.properties.dials import attribute
from ..scene.properties.fatigue_panel import stored_bone_map
from ..scene.rigs import read_humanoid, read_matrices
from .base import FatigueSubpanel
from .widgets import draw_button, draw_files, draw_note, draw_problem

_GROUPS = (roles.TRUNK, roles.both_sides(*roles.ARM), roles.both_sides(*roles.LEG))


def map_warnings(armature: Object) -> list[str]:
    """List what looks wrong in the bone map. It is remembered, as redraws are many."""

    def check() -> list[str]:
        try:
            return read_humanoid(armature).map_warnings(armature.name)
        except WindedError:
            return []  # the list marks what is missing

    bones = armature.data.bones
    rest = read_matrices(bones, "matrix_local").tobytes()
    key = armature.name, bones.keys(), rest, stored_bone_map(armature)
    return memo.remembered(armature, "map warnings", key, check)


class WINDED_PT_bones(FatigueSubpanel):
    bl_label = "Bone Map"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        stored = armature.winded.bones
        draw_button(layout, "winded.map_rig", "Detect Bones")
        draw_files(layout, "winded.load_bone_map", "winded.save_bone_map", "winded.clear_bone_map")
        is_edited = stored_bone_map(armature) is not None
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
