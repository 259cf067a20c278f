"""The base classes of panels and lists."""

from __future__ import annotations

from typing import Any

from bpy.types import Context, Object, Panel, UILayout, UIList

from ..core import libraries
from ..scene.properties.selection import active_character
from .widgets import draw_note, draw_problem


class Sidebar(Panel):
    """A panel in the Winded tab, closed by default, that draws for the active character."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Winded"
    bl_options = {"DEFAULT_CLOSED"}
    find_character = staticmethod(active_character)

    def draw(self, context: Context) -> None:
        self.layout.use_property_decorate = False
        if reason := libraries.obstacle():
            draw_problem(self.layout, reason)
        elif armature := self.find_character(context):
            self.draw_for(self.layout, armature)
        else:
            self.draw_without_character(self.layout)

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        """Draw the contents for a character. A panel that only holds subpanels has none."""

    def draw_without_character(self, layout: UILayout) -> None:
        draw_note(layout, "Select the character's armature.")


class Subpanel(Sidebar):
    """A panel that is hidden while there is no character."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.find_character(context) is not None and not libraries.obstacle()


class OpenSubpanel(Subpanel):
    """A subpanel that starts open, for a step that every use of its feature takes."""

    bl_options = set()


class FatigueSubpanel(Subpanel):
    bl_parent_id = "WINDED_PT_fatigue"

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        super().draw(context)


class RowList(UIList):
    """A list whose rows are drawn by `draw_row`."""

    def draw_row(self, layout: UILayout, owner: Any, row: Any, /) -> None:
        raise NotImplementedError

    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        owner: Any,
        row: Any,
        icon: int,
        index_owner: Any,
        index_name: str,
    ) -> None:
        self.draw_row(layout, owner, row)


class OrderedList(RowList):
    """A list whose order has meaning."""

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        """Draw no options to sort or filter."""
