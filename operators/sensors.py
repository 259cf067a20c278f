"""Training a recognizer, keeping it, and driving the character from a file."""

from bpy.props import FloatProperty
from bpy.types import Context, Object

from ..core.errors import listing
from ..core.progress import Job, finish
from ..core.sensors import graph_training, picture, training
from ..core.sensors.reading import accelerations
from ..core.sensors.reading.index import read_index
from ..core.sensors.recognizer import MoveClassifier
from ..core.sensors.storage import SUFFIX, save
from ..jobs import driving, graph, sensor_takes
from ..scene.drawing.images import as_image, show_image
from ..scene.graph.properties import shared_property
from ..scene.properties.selection import active_character
from ..scene.sampling import figures
from ..scene.sensors import live, record
from ..scene.sensors.properties import panel_of
from .base import ModalJob, OnCharacter
from .file_browser import FileLoader, FileSaver
from .keywords import (
    SKIP_SAVE,
    action_property,
    file_properties,
    graph_property,
    selection_properties,
    split_list,
    text_property,
)
from .live import UnlessLive


def _rate_property() -> object:
    description = "Samples a second, for files that have no times. 0: their times are used"
    return FloatProperty(name="Rate (Hz)", description=description, min=0, max=2000, **SKIP_SAVE)


def announce_moves(operator: OnCharacter, context: Context, driven: "driving.Driven") -> None:
    count = len(driven.moves)
    operator.announce(context, driven, f" of {count} move{'s' * (count != 1)}")


class OnRecognizer(OnCharacter):
    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return "" if panel_of(armature).recognizer else "Train or load a recognizer first"


class _SetRecognizer(UnlessLive):
    """An operator that gives the character a recognizer, by training or loading it."""

    def keep(self, armature: Object, recognizer: MoveClassifier) -> None:
        record.keep(armature, recognizer)
        self.report({"INFO"}, f"It recognises {listing(recognizer.labels, 6)}")


class WINDED_OT_train_from_graph(_SetRecognizer, ModalJob):
    """Learn the states of this character's motion graph, or else Winded's, by virtual sensors"""

    bl_idname = "winded.train_from_graph"
    bl_label = "Train from Graph"

    def job(self, context: Context) -> Job[None]:
        record.check_can_keep(armature := active_character(context))
        fitted = graph.graph_for(armature, None, figures.read_figure(armature))
        self.keep(armature, (yield from graph_training.train(fitted)))


class WINDED_OT_train_from_takes(_SetRecognizer, ModalJob):
    """Learn the moves from the takes in the list"""

    bl_idname = "winded.train_from_takes"
    bl_label = "Train from Takes"

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return (
            super().disabled_reason(armature)
            if panel_of(armature).takes
            else "Record some takes first"
        )

    def job(self, context: Context) -> Job[None]:
        record.check_can_keep(armature := active_character(context))
        takes, labels = zip(*record.takes_of(armature, live.RATE), strict=True)
        self.keep(armature, (yield from training.train(takes, labels, rate=live.RATE)))


class WINDED_OT_train_recognizer(FileLoader, _SetRecognizer, ModalJob):
    """Learn the moves from recordings, which a CSV file lists with their labels"""

    bl_idname = "winded.train_recognizer"
    bl_label = "Train from Index"

    __annotations__ = file_properties(".csv", ".tsv", ".txt", keyword="recordings") | {
        "rate": _rate_property()
    }

    def job(self, context: Context) -> Job[None]:
        record.check_can_keep(armature := active_character(context))
        entries = read_index(self.file("recordings"))
        takes, rate, warnings = sensor_takes.read_all(entries, self.rate or None)
        labels = [entry.label for entry in entries]
        self.keep(armature, (yield from training.train(takes, labels, rate=rate)))
        self.warn(warnings)


class WINDED_OT_show_confusion(OnRecognizer):
    """Show which moves the recognizer takes for which"""

    bl_idname = "winded.show_confusion"
    bl_label = "Show Confusion Matrix"

    def run(self, context: Context) -> None:
        armature = active_character(context)
        show_image(as_image(picture.draw(record.kept(armature)), f"{armature.name} Confusion"))


class WINDED_OT_save_recognizer(FileSaver, OnRecognizer):
    """Write the recognizer to a file, which works on any character"""

    bl_idname = "winded.save_recognizer"
    bl_label = "Save Recognizer"

    __annotations__ = file_properties(SUFFIX)

    def run(self, context: Context) -> None:
        save(record.kept(active_character(context)), self.file())


class WINDED_OT_load_recognizer(FileLoader, _SetRecognizer):
    """Give this character the recognizer in a file"""

    bl_idname = "winded.load_recognizer"
    bl_label = "Load Recognizer"

    __annotations__ = file_properties(SUFFIX)

    def run(self, context: Context) -> None:
        self.keep(active_character(context), driving.load_recognizer(self.file()))


class WINDED_OT_remove_recognizer(OnRecognizer):
    """Remove the recognizer from this file. The takes stay"""

    bl_idname = "winded.remove_recognizer"
    bl_label = "Remove Recognizer"

    def run(self, context: Context) -> None:
        record.keep(active_character(context), None)


class WINDED_OT_drive(FileLoader, UnlessLive, ModalJob):
    """Key the moves in a recording as an action. Choose one file, or one for each limb"""

    bl_idname = "winded.drive"
    bl_label = "Drive from File"

    __annotations__ = (
        file_properties(".csv", ".tsv", ".txt", ".zip", keyword="recording")
        | selection_properties()
        | {
            "recognizer": text_property("Recognizer", "Its file, in place of the character's own"),
            "rate": _rate_property(),
            "graph": graph_property(),
            "frame_start": shared_property("frame_start", **SKIP_SAVE),
            "name": shared_property("result_name", **SKIP_SAVE),
        }
    )

    def job(self, context: Context) -> Job[None]:
        armature = active_character(context)
        several = split_list(self.recording) if ";" in self.recording else self.selected_files()
        driven = yield from driving.drive(
            armature,
            self.recognizer or armature,
            several or self.file("recording"),
            rate=self.rate or None,
            graph=self.graph or None,
            frame_start=self.value("frame_start"),
            name=self.value("name") or None,
        )
        announce_moves(self, context, driven)


class WINDED_OT_virtual_sensors(FileSaver, UnlessLive):
    """Write what sensors on the wrists and ankles would read in the action that plays, as CSV"""

    bl_idname = "winded.virtual_sensors"
    bl_label = "Export Virtual Sensors"

    __annotations__ = file_properties(".csv") | {
        "action": action_property(),
        "rate": FloatProperty(
            name="Rate (Hz)", description="Samples a second", default=live.RATE, min=0, **SKIP_SAVE
        ),
    }

    def run(self, context: Context) -> None:
        armature, file = active_character(context), self.file()
        recording = finish(driving.virtual_sensors(armature, self.action or None, self.rate))
        accelerations.write(file, recording, self.rate)
