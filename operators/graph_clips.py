"""The clip library."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context, Object

from ..core.errors import WindedError
from ..scene.actions.sources import bakeable_actions
from ..scene.actions.tracks import find_action
from ..scene.graph import clips, library
from ..scene.graph.properties import panel_of
from ..scene.io import importing
from ..scene.properties.rows import Rows
from ..scene.properties.selection import active_character
from ..scene.rigs import check_editable
from .base import PRIVATE, OnCharacter
from .file_browser import FileLoader
from .keywords import SKIP_SAVE, file_properties, selection_properties, text_property
from .lists import OnList, RemoveRow

_SWITCHES = [
    ("use", "Use", "Whether the graph is built with it"),
    ("mirror", "Mirror", "Whether its mirror image is added"),
    ("cut", "Cut", "Whether it is cut into segments"),
]


def _clips(armature: Object) -> Rows:
    return Rows(panel_of(armature), "clips")


class _AddClips(OnCharacter):
    bl_options = PRIVATE

    def given(self, armature: Object) -> list[Any]:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        armature = active_character(context)
        check_editable(armature, "keep clips")
        count = library.add(armature, clips.clip_sources(self.given(armature)))
        added = f"Added {count} clip{'s' * (count != 1)}"
        self.report({"INFO"}, added if count else "They are all in the list already")


class WINDED_OT_add_clips(FileLoader, _AddClips):
    """Add files of motion, from any skeleton. With none selected, the whole folder is added"""

    bl_idname = "winded.add_clips"
    bl_label = "Add Clips"

    __annotations__ = file_properties(*importing.SUFFIXES) | selection_properties()

    def given(self, armature: Object) -> list[Any]:
        return self.selected_files() or [self.directory or self.file()]


class WINDED_OT_add_clip_actions(_AddClips):
    """Add actions of this file to the list"""

    bl_idname = "winded.add_clip_actions"
    bl_label = "Add Actions"

    action: text_property("Action", "Its name. Empty: all of this rig's")

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if properties.action:
            return "Add this action, whichever armature of the scene it was made for"
        return "Add every action that is made for this rig, other than Winded's results"

    def given(self, armature: Object) -> list[Any]:
        if self.action:
            return [find_action(self.action)]
        if own := [
            action for action in bakeable_actions(armature) if not clips.is_generated(action)
        ]:
            return own
        raise WindedError(f"'{armature.name}' has no actions; add files instead.")


class _OnClips(OnList):
    rows_of = staticmethod(_clips)

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return "" if panel_of(armature).clips else "Add clips first"


class WINDED_OT_remove_clip(RemoveRow):
    """Take the highlighted clip off the list. No action or file is deleted"""

    bl_idname = "winded.remove_clip"
    bl_label = "Remove Clip"
    rows_of = staticmethod(_clips)


class WINDED_OT_clear_clips(_OnClips):
    """Take all the clips off the list. No action or file is deleted"""

    bl_idname = "winded.clear_clips"
    bl_label = "Clear List"

    def edit(self, rows: Rows, context: Context) -> None:
        for _ in range(len(rows.items)):  # a library's rows come first, and refuse
            rows.remove(0)


class WINDED_OT_list_clip_takes(OnCharacter):
    """If the file holds several actions, give each its own place and settings in the list"""

    bl_idname = "winded.list_clip_takes"
    bl_label = "List Its Takes"
    bl_options = PRIVATE

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        row = _clips(armature).highlighted
        return "" if row and row.file and not row.take else "Click a file in the list first"

    def run(self, context: Context) -> None:
        count = library.list_takes(active_character(context))
        self.report({"INFO"}, f"Listed {count} takes" if count > 1 else "It holds only one take")


class WINDED_OT_set_clips(_OnClips):
    """Set this for every clip in the list"""

    bl_idname = "winded.set_clips"
    bl_label = "Set All Clips"

    setting: EnumProperty(name="Setting", description="What to set", items=_SWITCHES, **SKIP_SAVE)
    is_on: BoolProperty(name="On", description="Turn it on, not off", default=True, **SKIP_SAVE)

    def edit(self, rows: Rows, context: Context) -> None:
        for row in rows.items:
            setattr(row, self.setting, self.is_on)
