"""The bases of operators that edit a panel's list.

Each list has operators of its own, so that each can say why it is disabled.
"""

from bpy.props import IntProperty
from bpy.types import Context, Object

from ..scene.properties.rows import Rows
from ..scene.rigs import check_editable
from .base import PRIVATE, OnCharacter
from .keywords import HIDDEN


class OnList(OnCharacter):
    """An operator that calls `edit` on the list that `rows_of` returns."""

    bl_options = PRIVATE

    @staticmethod
    def rows_of(armature: Object) -> Rows:
        raise NotImplementedError

    def edit(self, rows: Rows, context: Context) -> None:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        check_editable(armature := self.find_character(context), "have its lists changed")
        self.edit(self.rows_of(armature), context)


class OnRow(OnList):
    """An operator that needs a highlighted row."""

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        rows = cls.rows_of(armature)
        if not rows.items:
            return "Add something to the list first"
        return "" if rows.highlighted else "Click a row of the list first"


class RemoveRow(OnRow):
    def edit(self, rows: Rows, context: Context) -> None:
        rows.remove(rows.index)


class MoveRow(OnRow):
    by: IntProperty(name="By", description="Places down the list", default=1, **HIDDEN)

    def edit(self, rows: Rows, context: Context) -> None:
        rows.move(rows.index + self.by)
