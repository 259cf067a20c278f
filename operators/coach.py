"""The exercise script and its editor, baking the coach, and assessing."""

from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Event, Object

from ..core.coach import report, storage
from ..core.errors import WindedError, unknown
from ..core.progress import Job
from ..jobs import coach
from ..scene.coach import editor, feedback
from ..scene.coach.properties import has_script, panel_of, shared_property
from ..scene.properties.rows import Rows
from ..scene.properties.selection import active_character
from .base import PRIVATE, ModalJob, OnCharacter
from .file_browser import FileLoader, FileSaver
from .keywords import SKIP_SAVE, action_property, file_properties, text_property
from .lists import RemoveRow
from .live import UnlessLive


def _postures(armature: Object) -> Rows:
    return Rows(panel_of(armature), "postures")


def _others_with_script(armature: Object) -> dict[str, Object]:
    """Return the other armatures that keep an exercise script, by name."""
    rigs = (item for item in bpy.data.objects if item.type == "ARMATURE" and item != armature)
    return {rig.name: rig for rig in rigs if has_script(rig)}


class _WithScript(UnlessLive):
    """An operator that uses the character's exercise script, or the file given as `script`."""

    script: text_property("Script", "A script's file, in place of the character's own")

    def given(self, armature: Object) -> "coach.GivenScript":
        return self.script or armature


class WINDED_OT_script_exercise(UnlessLive, ModalJob):
    """Find the key postures and important joints of the action that plays, for a new script"""

    bl_idname = "winded.script_exercise"
    bl_label = "Suggest Script"

    action: action_property()

    def job(self, context: Context) -> Job[None]:
        found = yield from coach.suggest_and_keep(active_character(context), self.action or None)
        self.report({"INFO"}, f"'{found.name}' has {len(found.postures)} key postures")


class WINDED_OT_mark_posture(UnlessLive, ModalJob):
    """Make the pose that is shown a key posture, or update the one that is at this frame"""

    bl_idname = "winded.mark_posture"
    bl_label = "Mark Key Posture"
    bl_options = PRIVATE

    def job(self, context: Context) -> Job[None]:
        return coach.mark(active_character(context))


class WINDED_OT_remove_posture(RemoveRow):
    """Remove the highlighted key posture"""

    bl_idname = "winded.remove_posture"
    bl_label = "Remove Key Posture"
    rows_of = staticmethod(_postures)


class WINDED_OT_spread_joint(OnCharacter):
    """Give the highlighted joint this importance and tolerance in every key posture"""

    bl_idname = "winded.spread_joint"
    bl_label = "Use in All Postures"
    bl_options = PRIVATE

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        row = _postures(armature).highlighted
        return "" if row and Rows(row, "joints").highlighted else "Click a joint in the list first"

    def run(self, context: Context) -> None:
        editor.spread(active_character(context))


class WINDED_OT_load_exercise(FileLoader, OnCharacter):
    """Give this character the script in a file"""

    bl_idname = "winded.load_exercise"
    bl_label = "Load Script"

    __annotations__ = file_properties(".json")

    def run(self, context: Context) -> None:
        editor.keep(active_character(context), coach.load(self.file()), context.scene.frame_start)


class WINDED_OT_copy_exercise(OnCharacter):
    """Give this character the script of another"""

    bl_idname = "winded.copy_exercise"
    bl_label = "Copy Script From"
    bl_options = PRIVATE

    source: text_property("Armature", "The one that keeps the script")

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return "" if _others_with_script(armature) else "No other armature has a script"

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.source:
            return self.execute(context)
        names = list(_others_with_script(active_character(context)))

        def draw(menu: Any, context: Context) -> None:
            for name in names:
                menu.layout.operator(
                    "winded.copy_exercise", text=name, translate=False
                ).source = name

        context.window_manager.popup_menu(draw, title=self.bl_label)
        return {"INTERFACE"}

    def run(self, context: Context) -> None:
        others = _others_with_script(armature := active_character(context))
        if self.source not in others:
            raise unknown("armature with a script", self.source, others)
        editor.keep(armature, editor.kept(others[self.source]), context.scene.frame_start)


class WINDED_OT_save_exercise(FileSaver, OnCharacter):
    """Write the script to a file, which works on any character"""

    bl_idname = "winded.save_exercise"
    bl_label = "Save Script"

    __annotations__ = file_properties(".json")

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return "" if panel_of(armature).postures else "Suggest or load a script first"

    def run(self, context: Context) -> None:
        storage.save(editor.kept(active_character(context)), self.file())


class WINDED_OT_bake_exercise(_WithScript, ModalJob):
    """Key the script as a new action, in which this character is the coach"""

    bl_idname = "winded.bake_exercise"
    bl_label = "Bake Coach"

    repetitions: shared_property("repetitions", **SKIP_SAVE)
    mirror: shared_property("mirror", **SKIP_SAVE)
    base: text_property("Base", "'standing', 'seated', or an action whose first pose is kept")
    name: text_property("Name", "The new action's name. Empty: automatic")

    def job(self, context: Context) -> Job[None]:
        panel = panel_of(armature := active_character(context))
        bases = {"script": "", "action": panel.base_action}
        if (base := self.value("base", bases.get(panel.base, panel.base))) is None:
            raise WindedError("No action is chosen as the base; choose one, or another base.")
        motion = yield from coach.bake(
            self.given(armature),
            armature,
            self.value("repetitions", panel.repetitions),
            self.value("mirror", panel.mirror),
            base or None,
            self.value("name") or None,
        )
        self.announce(context, motion)


class WINDED_OT_assess_exercise(_WithScript, ModalJob):
    """Compare the action that plays with the script, and colour the joints on playback"""

    bl_idname = "winded.assess_exercise"
    bl_label = "Assess"

    action: action_property()
    difficulty: shared_property("difficulty", **SKIP_SAVE)
    mirror: BoolProperty(
        name="Mirror",
        description="Left and right are swapped. Left out: either will do",
        **SKIP_SAVE,
    )

    def job(self, context: Context) -> Job[None]:
        panel = panel_of(armature := active_character(context))
        difficulty = self.value("difficulty", panel.difficulty)
        given, action, mirror = self.given(armature), self.action or None, self.value("mirror")
        found = yield from coach.assess_and_show(given, armature, action, difficulty, mirror)
        self.report({"INFO"}, f"Score: {found.score:.0%}. Repetitions: {found.count}")


class WINDED_OT_export_assessment(FileSaver, OnCharacter):
    """Write the assessment as a page with plots, or as JSON if the name ends in .json"""

    bl_idname = "winded.export_assessment"
    bl_label = "Export Report"

    __annotations__ = file_properties(".html", ".json")

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return "" if feedback.last_assessment(armature) else "Assess a performance first"

    def run(self, context: Context) -> None:
        last = feedback.ASSESSMENTS[active_character(context).session_uid]
        report.save(last.assessment, self.file())
