"""Baking a rig's muscles into data that needs no Winded, and removing that."""

from bpy.props import BoolProperty, FloatProperty
from bpy.types import Context, Object

from ..core.progress import Job
from ..jobs import muscle_bake
from ..scene.muscles import bake_options
from ..scene.properties.selection import active_character
from .base import ModalJob, OnCharacter
from .keywords import SKIP_SAVE, action_property, split_list, text_property


class WINDED_OT_bake_muscles(ModalJob):
    """Turn the muscles into data that plays, renders and exports without Winded"""

    bl_idname = "winded.bake_muscles"
    bl_label = "Bake Muscles"

    __annotations__ = {
        "action": action_property(),
        "lines": BoolProperty(**bake_options.LINES, **SKIP_SAVE),
        "bulge": FloatProperty(**bake_options.BULGE, **SKIP_SAVE),
        "readouts": BoolProperty(**bake_options.READOUTS, **SKIP_SAVE),
        "muscles": text_property("Muscles", "Those that get readouts, with semicolons between"),
    }

    @classmethod
    def register(cls) -> None:
        bake_options.register()

    @classmethod
    def unregister(cls) -> None:
        bake_options.unregister()

    def job(self, context: Context) -> Job[None]:
        armature = active_character(context)
        options = {key: self.value(key, own) for key, own in bake_options.read(armature).items()}
        options["readouts"] = split_list(self.muscles) or options["readouts"]
        baked = yield from muscle_bake.bake(armature, self.action or None, **options)
        self.warn(baked.warnings)
        if baked.objects:
            self.report({"INFO"}, f"Baked the muscles of '{armature.name}'")


class WINDED_OT_remove_baked_muscles(OnCharacter):
    """Remove the baked lines, the readouts, and the skin's bulges and heat map"""

    bl_idname = "winded.remove_baked_muscles"
    bl_label = "Remove Baked Muscles"

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return "" if muscle_bake.is_baked(armature) else "Bake the muscles first"

    def run(self, context: Context) -> None:
        muscle_bake.remove(active_character(context))
