"""Importing and exporting motion."""

from pathlib import Path
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, Menu

from ..core.errors import WindedError
from ..core.formats.marker_maps import write_starter_map
from ..scene.arguments import full_path
from ..scene.io import exporting, importing, sets
from ..scene.io.origins import origin_of
from ..scene.properties.dials import dial
from ..scene.properties.selection import active_character
from .base import InObjectMode, OnCharacter
from .file_browser import FileLoader, FileSaver, OnFile
from .keywords import SKIP_SAVE, action_property, file_properties, text_property

_TARGETS = [
    ("any", "Any", "For no engine in particular"),
    ("unity", "Unity", "So that no bone has a scale of 100"),
    ("unreal", "Unreal", "In centimetres, with one root bone and no scale"),
]
_RESULTS = [
    ("active", "Playing", "What is playing, whether it is a result or not"),
    ("chosen", "Chosen", "The results of the actions that are ticked, with their levels and parts"),
    ("all", "All", "The results of every action of this rig, with their levels and parts"),
]


class WINDED_OT_import_motion(FileLoader, InObjectMode):
    """Import a clip or a character: upright, human-sized and at its true duration"""

    bl_idname = "winded.import_motion"
    bl_label = "Import Motion"

    __annotations__ = file_properties(*importing.SUFFIXES) | {
        "marker_map": StringProperty(
            name="Marker Map",
            description="A JSON file that names the markers of another set. Empty: recognise them",
            **SKIP_SAVE,
        ),
        "unit": FloatProperty(
            name="Unit (m)",
            description="The metres in one of the file's units. 0: as the file says",
            min=0,
            precision=4,
            **SKIP_SAVE,
        ),
        "up_axis": dial("up_axis", **SKIP_SAVE),
    }

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.label(text="For C3D and TRC files")
        for name in ("marker_map", "unit", "up_axis"):
            self.layout.prop(self, name)
        if self.filepath.lower().endswith((".c3d", ".trc")):
            self.layout.operator("winded.start_marker_map").path = self.filepath

    def run(self, context: Context) -> None:
        armatures = importing.import_file(
            self.file(),
            marker_map=full_path(self.marker_map) or None,
            unit=self.unit or None,
            up_axis=self.up_axis,
        )
        self.warn(origin_of(armatures[0]).warnings)


class WINDED_OT_start_marker_map(OnFile):
    """Write a marker map to edit, beside the recording, with the recognised markers filled in"""

    bl_idname = "winded.start_marker_map"
    bl_label = "Start Marker Map"
    bl_options = {"INTERNAL"}

    path: text_property("File", "The C3D or TRC file")

    def run(self, context: Context) -> None:
        recording = Path(self.file())
        file = recording.with_suffix(".markers.json")
        if not file.exists():  # one that is there has the user's edits
            write_starter_map(recording, file)
        dialog = getattr(context.space_data, "active_operator", None)
        if dialog is not None:
            dialog.marker_map = str(file)
        self.report({"INFO"}, f"Edit {file}, then import")


class WINDED_OT_export_motion(FileSaver, OnCharacter):
    """Export the character and what it plays, or its results, as .fbx, .glb, .gltf or .bvh"""

    bl_idname = "winded.export_motion"
    bl_label = "Export Motion"

    __annotations__ = file_properties(*dict.fromkeys((".fbx", *exporting.SUFFIXES))) | {
        "action": action_property(),
        "results": EnumProperty(
            name="Results", description="Which motion to write", items=_RESULTS, **SKIP_SAVE
        ),
        "file_each": BoolProperty(
            name="A File Each",
            description="Write each result to a file of its own, named after this file and the"
            " result. Off: they are the takes of one file, which a BVH cannot hold",
            **SKIP_SAVE,
        ),
        "target": EnumProperty(
            name="For",
            description="The engine that will read the file",
            items=_TARGETS,
            **SKIP_SAVE,
        ),
        "animation_only": BoolProperty(
            name="Animation Only", description="Leave the meshes out", **SKIP_SAVE
        ),
    }

    def invoke(self, context: Context, event: Event) -> Any:
        if self.value("results") is None and not self.action:
            self.results = active_character(context).winded.scope
        return super().invoke(context, event)

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(self, "results")
        row = self.layout.row()
        row.active = self.results != "active" and not self.filepath.lower().endswith(".bvh")
        row.prop(self, "file_each")
        for name in ("target", "animation_only"):
            self.layout.prop(self, name)

    def run(self, context: Context) -> None:
        armature, file = active_character(context), Path(self.file())
        target = self.target if self.target in exporting.TARGETS else None
        style: dict[str, Any] = {"target": target, "animation_only": self.animation_only}
        if self.results == "active":
            self.warn(exporting.export_file(armature, file, [self.action or None], **style))
            return
        if self.action:
            raise WindedError("Both an action and several results were asked for; leave one out.")
        actions, warnings = sets.latest_results(armature, only_chosen=self.results == "chosen")
        if self.file_each or (file.suffix.lower() == ".bvh" and len(actions) > 1):
            file = sets.for_each(file)
        self.written, lacking = sets.export_set(armature, file, actions, **style)
        self.warn(warnings + lacking)


def draw_import_menu(menu: Menu, context: Context) -> None:
    text = "Motion for Winded (.c3d, .trc, .bvh, .fbx, .glb, Kinect)"
    menu.layout.operator("winded.import_motion", text=text)


def draw_export_menu(menu: Menu, context: Context) -> None:
    menu.layout.operator("winded.export_motion", text="Motion from Winded (.fbx, .glb, .bvh)")
