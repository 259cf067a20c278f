"""The lists of loads and pins."""

from bpy.types import Context, Object

from ..scene.properties import prop_lists
from ..scene.properties.rows import Rows
from .lists import OnList, OnRow


def _loads(armature: Object) -> Rows:
    return Rows(armature.winded.props, "loads")


def _pins(armature: Object) -> Rows:
    return Rows(armature.winded.props, "pins")


class _AddProp(OnList):
    def edit(self, rows: Rows, context: Context) -> None:
        row = rows.add()
        row.frame_start, row.frame_end = context.scene.frame_current, context.scene.frame_end


class _RemoveProp(OnRow):
    def edit(self, rows: Rows, context: Context) -> None:
        prop_lists.remove(rows.owner, rows.name, rows.index)


class WINDED_OT_add_load(_AddProp):
    """Add a mass that the character carries"""

    bl_idname = "winded.add_load"
    bl_label = "Add Load"
    rows_of = staticmethod(_loads)


class WINDED_OT_remove_load(_RemoveProp):
    """Take the highlighted load off the list, with its keyframes"""

    bl_idname = "winded.remove_load"
    bl_label = "Remove Load"
    rows_of = staticmethod(_loads)


class WINDED_OT_add_pin(_AddProp):
    """Keep a hand on its path, or on an object"""

    bl_idname = "winded.add_pin"
    bl_label = "Add Pin"
    rows_of = staticmethod(_pins)


class WINDED_OT_remove_pin(_RemoveProp):
    """Take the highlighted pin off the list, with its keyframes"""

    bl_idname = "winded.remove_pin"
    bl_label = "Remove Pin"
    rows_of = staticmethod(_pins)
