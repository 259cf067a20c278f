"""Adding, editing, mirroring and deleting one muscle."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from ..core.errors import WindedError
from ..core.fatigue.model.compartments import RATES
from ..jobs import muscles_editing as editing
from ..scene.muscles import state
from ..scene.muscles.properties import chosen_name
from ..scene.properties.dials import label
from ..scene.properties.selection import active_character
from ..scene.temporary import select
from .base import PRIVATE
from .keywords import HIDDEN, SKIP_SAVE, text_property
from .muscles import OnMuscles

_CHANGES = {
    "select": "Select its empty, to move it",
    "add_point": "Add a point after it",
    "add_cylinder": "Add a cylinder after it",
    "flip": "Pass the cylinder on its other side",
    "remove": "Take it out of the path",
}


def _bones(operator: Any, context: Context, text: str) -> list[str]:
    return list(state.current(active_character(context)).muscles.binding.bones)


def _bone(name: str, description: str) -> Any:
    return StringProperty(name=name, description=description, search=_bones, **SKIP_SAVE)


def _text(name: str, description: str, default: str = "") -> Any:
    return StringProperty(name=name, description=description, default=default, **SKIP_SAVE)


_STOP = {"stop": IntProperty(name="Stop", description="Along the path, from 0", **HIDDEN)}


class _MuscleEditor(OnMuscles):
    bl_options = PRIVATE


class _OnMuscle(_MuscleEditor):
    """An operator on the muscle that is named, or else on the highlighted one."""

    muscle: text_property("Muscle", "Its name, in place of the highlighted one")

    def chosen(self, context: Context) -> str:
        if name := self.muscle or chosen_name(active_character(context)):
            return name
        raise WindedError("No muscle is highlighted; click one in the list.")


class WINDED_OT_new_muscle(_MuscleEditor):
    """Add a line between two bones, and start editing it"""

    bl_idname = "winded.new_muscle"
    bl_label = "Add Muscle"

    __annotations__ = {
        "name": _text("Name", "End it with .L or .R if it will be mirrored", "Muscle.L"),
        "group": _text("Group", "The group that it is shown and hidden with", "Custom"),
        "origin": _bone("Origin", "The bone that it starts on"),
        "insertion": _bone("Insertion", "The bone that it ends on"),
    }

    def invoke(self, context: Context, event: Event) -> set[str]:
        if bone := active_character(context).data.bones.active:
            self.origin, self.insertion = (bone.parent or bone).name, bone.name
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        name = self.properties.name
        editing.add(active_character(context), name, self.group, self.origin, self.insertion)


class WINDED_OT_edit_muscle(_OnMuscle):
    """Show the highlighted muscle's points and cylinders as empties, to move them"""

    bl_idname = "winded.edit_muscle"
    bl_label = "Edit Muscle"

    def run(self, context: Context) -> None:
        editing.edit(active_character(context), self.chosen(context))


class WINDED_OT_finish_muscle(_MuscleEditor):
    """Keep the changes, and put the handles away"""

    bl_idname = "winded.finish_muscle"
    bl_label = "Finish Editing"

    def run(self, context: Context) -> None:
        armature = active_character(context)
        editing.edit(armature, "")
        context.view_layer.objects.active = armature


class WINDED_OT_describe_muscle(_OnMuscle):
    """Change the highlighted muscle's name, group or strength"""

    bl_idname = "winded.describe_muscle"
    bl_label = "Muscle Settings"

    __annotations__ = {
        "name": _text("Name", "In the list, and in tables"),
        "group": _text("Group", "The group that it is shown and hidden with"),
        "force": FloatProperty(
            name="Force (N)",
            description="The most that it can pull",
            min=1,
            default=500,
            **SKIP_SAVE,
        ),
        "region": EnumProperty(
            name="Tires Like",
            description="Whose rates of fatigue and recovery it has",
            items=[(name, name.title(), f"As the muscles of the {name} do") for name in RATES],
            **SKIP_SAVE,
        ),
    }
    _FIELDS = ("name", "group", "force", "region")

    def invoke(self, context: Context, event: Event) -> set[str]:
        try:
            muscle = state.current(active_character(context)).muscles.muscle(self.chosen(context))
        except WindedError as error:
            return self.fail(error)
        for field in self._FIELDS:
            setattr(self.properties, field, getattr(muscle, field))
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        given = self.properties
        fields = {key: getattr(given, key) for key in self._FIELDS if given.is_property_set(key)}
        editing.describe(active_character(context), self.chosen(context), **fields)


class WINDED_OT_mirror_muscle(_OnMuscle):
    """Copy the highlighted muscle and its cylinders to the other side, over those that are there"""

    bl_idname = "winded.mirror_muscle"
    bl_label = "Mirror Muscle"

    def run(self, context: Context) -> None:
        twin = editing.mirror(active_character(context), self.chosen(context))
        self.report({"INFO"}, f"Mirrored to '{twin}'")


class WINDED_OT_delete_muscle(_OnMuscle):
    """Remove the highlighted muscle, and the cylinders that only it uses"""

    bl_idname = "winded.delete_muscle"
    bl_label = "Remove Muscle"

    def run(self, context: Context) -> None:
        editing.delete(active_character(context), self.chosen(context))


class WINDED_OT_change_muscle_stop(_MuscleEditor):
    """Change a point or a cylinder of the muscle that is being edited"""

    bl_idname = "winded.change_muscle_stop"
    bl_label = "Change Muscle Path"

    __annotations__ = _STOP | {
        "change": EnumProperty(
            name="Change",
            description="What to do with the stop",
            items=[(key, label(key), tip) for key, tip in _CHANGES.items()],
            **SKIP_SAVE,
        )
    }

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return _CHANGES[properties.change]

    def run(self, context: Context) -> None:
        path = editing.PathEditor(active_character(context), self.stop)
        if self.change != "select":
            getattr(path, self.change)()
        elif item := path.empty():
            if context.mode != "OBJECT":
                bpy.ops.object.mode_set(mode="OBJECT")
            select([item])


class WINDED_OT_attach_muscle_stop(_MuscleEditor):
    """Hang this point or cylinder on another bone, without moving it"""

    bl_idname = "winded.attach_muscle_stop"
    bl_label = "Attach to Bone"

    __annotations__ = _STOP | {"bone": _bone("Bone", "The bone that will carry it")}

    def invoke(self, context: Context, event: Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        editing.PathEditor(active_character(context), self.stop).attach(self.bone)
