"""Detecting, clearing, saving and loading the bone map."""

from bpy.types import Context, Object

from ..core.errors import listing
from ..core.formats.bone_maps import BONE_MAP
from ..core.skeleton import roles
from ..core.skeleton.mapping.detection import detect_roles
from ..scene.properties.fatigue_panel import store_bone_map, stored_bone_map
from ..scene.properties.selection import active_character
from ..scene.rigs import check_armature, read_humanoid, read_skeleton
from .base import OnCharacter
from .file_browser import FileLoader, FileSaver
from .keywords import file_properties


class WINDED_OT_map_rig(OnCharacter):
    """Find the bone for each role, and fill the list so that it can be edited"""

    bl_idname = "winded.map_rig"
    bl_label = "Detect Bones"

    def run(self, context: Context) -> None:
        armature = check_armature(active_character(context))
        bones = detect_roles(read_skeleton(armature))
        store_bone_map(armature, bones)
        if lacking := roles.missing(bones):
            self.warn([f"No bone was found for {listing(lacking)}; choose them in the list."])


class WINDED_OT_clear_bone_map(OnCharacter):
    """Forget the edited list, and detect the bones at each bake"""

    bl_idname = "winded.clear_bone_map"
    bl_label = "Clear Bone Map"

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return "" if stored_bone_map(armature) else "The list is empty already"

    def run(self, context: Context) -> None:
        store_bone_map(active_character(context), {})


class WINDED_OT_save_bone_map(FileSaver, OnCharacter):
    """Write the bone map to a file, for other rigs of this kind and for --bone-map"""

    bl_idname = "winded.save_bone_map"
    bl_label = "Save Bone Map"

    __annotations__ = file_properties(".json")

    def run(self, context: Context) -> None:
        BONE_MAP.write(self.file(), read_humanoid(active_character(context)).roles)


class WINDED_OT_load_bone_map(FileLoader, OnCharacter):
    """Fill the list from a file"""

    bl_idname = "winded.load_bone_map"
    bl_label = "Load Bone Map"

    __annotations__ = file_properties(".json")

    def run(self, context: Context) -> None:
        armature = active_character(context)
        store_bone_map(armature, read_humanoid(armature, self.file()).roles)
