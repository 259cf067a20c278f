"""Importing and exporting motion."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Menu
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..scene import exporting, importing
from ..scene.origins import origin_of
from .base import InObjectMode, OnArmature, active_armature

_PATH = {
    "name": "Path",
    "description": "The file, in place of the one chosen",
    "options": {"HIDDEN", "SKIP_SAVE"},
}


def _patterns(suffixes: tuple[str, ...]) -> str:
    return ";".join(f"*{suffix}" for suffix in suffixes)


class WINDED_OT_import_motion(InObjectMode, ImportHelper):
    """Import a clip or a character: upright, human-sized and at its true duration"""

    bl_idname = "winded.import_motion"
    bl_label = "Import Motion"
    bl_options = {"UNDO"}

    filter_glob: StringProperty(default=_patterns(importing.SUFFIXES), options={"HIDDEN"})  # type: ignore[valid-type]
    path: StringProperty(**_PATH)  # type: ignore[valid-type]

    def run(self, context: Context) -> None:
        armature = importing.import_file(bpy.path.abspath(self.path or self.filepath))[0]
        self.warn(origin_of(armature).warnings)


class WINDED_OT_export_motion(OnArmature, ExportHelper):
    """Export the character and what it is playing, as .fbx, .glb, .gltf or .bvh"""

    bl_idname = "winded.export_motion"
    bl_label = "Export Motion"
    bl_options = {"REGISTER"}

    filename_ext = ".fbx"
    filter_glob: StringProperty(default=_patterns(exporting.SUFFIXES), options={"HIDDEN"})  # type: ignore[valid-type]
    path: StringProperty(**_PATH)  # type: ignore[valid-type]
    action: StringProperty(
        name="Action", description="In place of what is playing", options={"HIDDEN", "SKIP_SAVE"}
    )  # type: ignore[valid-type]
    target: EnumProperty(  # type: ignore[valid-type]
        name="For",
        description="The engine that will read the file",
        items=[(name, name.title(), "") for name in ("any", *exporting.TARGETS)],
    )
    animation_only: BoolProperty(name="Animation Only", description="Leave the meshes out")  # type: ignore[valid-type]

    def check(self, context: Context) -> bool:
        """Keep a suffix that was typed, since it chooses the format."""
        return Path(self.filepath).suffix.lower() not in exporting.SUFFIXES and ExportHelper.check(
            self, context
        )

    def run(self, context: Context) -> None:
        exporting.export_file(
            active_armature(context),
            bpy.path.abspath(self.path or self.filepath),
            [self.action or None],
            target=self.target if self.target in exporting.TARGETS else None,
            animation_only=self.animation_only,
        )


def draw_import_menu(menu: Menu, context: Context) -> None:
    menu.layout.operator(WINDED_OT_import_motion.bl_idname, text="Motion for Winded")


CLASSES = (WINDED_OT_import_motion, WINDED_OT_export_motion)
