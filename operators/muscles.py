"""Adding, removing, measuring, saving and loading a rig's muscles."""

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Object

from ..core.formats.series import write_table
from ..core.muscles import storage
from ..core.progress import Job, finish
from ..jobs import muscles
from ..scene.muscles import state
from ..scene.muscles.properties import has_muscles
from ..scene.properties.fatigue_panel import read_panel
from ..scene.properties.selection import active_character
from .base import ModalJob, OnCharacter
from .file_browser import FileLoader, FileSaver
from .keywords import SKIP_SAVE, action_property, file_properties, text_property


class OnMuscles(OnCharacter):
    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return "" if has_muscles(armature) else "Add muscles first"


class WINDED_OT_add_muscles(ModalJob):
    """Fit a full body of muscle lines to the rig"""

    bl_idname = "winded.add_muscles"
    bl_label = "Add Muscles"

    __annotations__ = {
        "model": text_property("Model", "An OpenSim model's file, in place of the atlas")
    }

    def job(self, context: Context) -> Job[None]:
        armature = active_character(context)
        file = bpy.path.abspath(self.model) if self.model else None
        self.warn((yield from muscles.add(armature, read_panel(armature).physique, file)))
        count = len(armature.winded_muscles.lines)
        self.report({"INFO"}, f"'{armature.name}' has {count} lines; hide its skin to render them")


class WINDED_OT_remove_muscles(OnMuscles):
    """Remove the lines, with their cylinders and curves"""

    bl_idname = "winded.remove_muscles"
    bl_label = "Remove Muscles"

    def run(self, context: Context) -> None:
        muscles.remove(active_character(context))


class WINDED_OT_analyse_muscles(OnMuscles, ModalJob):
    """Work out each line's effort and fatigue through the clip, with the Fatigue panel's values"""

    bl_idname = "winded.analyse_muscles"
    bl_label = "Analyse Clip"

    def job(self, context: Context) -> Job[None]:
        armature = active_character(context)
        yield from muscles.analyse(armature, read_panel(armature))


class WINDED_OT_measure_muscles(FileSaver, OnCharacter):
    """Write each line's length, or its moment arms, at every frame to a CSV file"""

    bl_idname = "winded.measure_muscles"
    bl_label = "Measure Muscles"

    __annotations__ = file_properties(".csv") | {
        "action": action_property(),
        "moment_arms": BoolProperty(
            name="Moment Arms", description="Write moment arms, not lengths", **SKIP_SAVE
        ),
    }

    def run(self, context: Context) -> None:
        armature, file = active_character(context), self.file()
        options = {"moment_arms": self.moment_arms, "height": read_panel(armature).height}
        found = finish(muscles.measure(armature, self.action or None, **options))
        write_table(file, found.frames, found.times, found.names, found.lengths)
        self.warn(found.warnings)


class WINDED_OT_save_muscles(FileSaver, OnMuscles):
    """Write the muscles to a file, from which they can be fitted to any rig"""

    bl_idname = "winded.save_muscles"
    bl_label = "Save Muscles"

    __annotations__ = file_properties(".json")

    def run(self, context: Context) -> None:
        storage.save(state.current(active_character(context)).muscles, self.file())


class WINDED_OT_load_muscles(FileLoader, OnCharacter):
    """Fit a saved set or an OpenSim model to the rig, in place of any that it has"""

    bl_idname = "winded.load_muscles"
    bl_label = "Load Muscles"

    __annotations__ = file_properties(".json", ".osim")

    def run(self, context: Context) -> None:
        armature = active_character(context)
        self.warn(finish(muscles.add(armature, read_panel(armature).physique, self.file())))
