"""Baking, catching breath, and switching between a source and its result."""

from typing import Any

from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty
from bpy.types import Action, Context, Object, Scene

from ..core.errors import WindedError
from ..core.fatigue.settings import checked_levels
from ..core.fatigue.settings.recoveries import of_action
from ..core.fatigue.solve.breather import FIXED, Breather
from ..core.progress import Job
from ..jobs import bake
from ..jobs.analysis import Result
from ..jobs.settings import for_a_breather, resolve
from ..scene.actions.sources import bakeable_actions
from ..scene.display import cycle_speed, previews
from ..scene.keying import results
from ..scene.properties.dials import SIMPLE_SETTINGS, dial
from ..scene.properties.resting import breather_properties, read_way
from ..scene.properties.selection import active_character
from .base import ModalJob, OnCharacter
from .keywords import SKIP_SAVE, action_property, split_list, text_property

_NOT_FOR_ONE_REST = (*FIXED, "levels", "loop", "rest_seconds")


def _keywords() -> dict[str, Any]:
    """Return the properties that the bake operators have."""
    return {name: dial(name, **SKIP_SAVE) for name in SIMPLE_SETTINGS} | {
        "name": text_property("Name", "The result's name. Empty: automatic"),
        "preset": text_property("Preset", "A preset's name or file"),
        "levels": text_property("Levels", "Levels of fatigue, each baked to an action"),
        "after": text_property("After", "The result whose fatigue it starts with"),
        "look_at": text_property("Look At", "The name of an object for the eyes to keep to"),
        "environment": text_property(
            "Environment", "Names of collections and objects with commas between, or auto, or none"
        ),
        "stumbles": text_property(
            "Stumbles", "The source's frames with commas between, or auto, or none"
        ),
        "ignore": text_property(
            "Ignore", "The source's frames or ranges, as in 40, 60-80, or none"
        ),
        "recovery": text_property(
            "Recovery",
            "In a rest: none, auto, hands_on_knees, hands_on_hips, hands_on_head, kneel, or an"
            " action's name",
        ),
        "posture_action": text_property("Pose", "The name of an action that is the posture"),
        "mouth": text_property("Mouth", "The name of a jaw bone or a shape key, or none"),
        "bone_map": text_property("Bone Map", "A bone map's file"),
        "frame_range": FloatVectorProperty(
            name="Frame Range", description="The frames to tire", size=2, **SKIP_SAVE
        ),
    }


class _Bake(ModalJob):
    """The base of the bake operators. What a call leaves out comes from the panel."""

    def named_actions(self) -> list[str]:
        raise NotImplementedError

    def plan(self, context: Context, given: dict[str, Any], preset: str | None) -> dict[str, Any]:
        """Choose the actions and the settings, with any other arguments of `bake.bake`."""
        armature = active_character(context)
        levels, after = _levels_and_after(armature, given)
        return {
            "settings": resolve(armature, given, preset, use_panel=True),
            "actions": self.named_actions() or _actions_in_scope(armature),
            "levels": levels,
            "after": after,
        }

    def job(self, context: Context) -> Job[None]:
        own = [key for key in _keywords() if key in self.__annotations__]
        given = {key: value for key in own if (value := self.value(key)) is not None}
        if "frame_range" in given:
            given["frame_range"] = tuple(given["frame_range"])
        name, preset, bone_map = (
            given.pop(key, None) or None for key in ("name", "preset", "bone_map")
        )
        if pose := given.pop("posture_action", None):
            given["posture"] = of_action(pose, "posture")
        elif given.get("posture") == "action":
            if not (pose := active_character(context).winded.posture_action):
                raise WindedError("The posture has no action; choose one, or another posture.")
            given["posture"] = pose
        plan = self.plan(context, given, preset)
        made = yield from bake.bake(
            active_character(context),
            name=name,
            bone_map=bone_map,
            use_keyed_fatigue=not preset and "fatigue" not in given,
            **plan,
        )
        self.warn(dict.fromkeys(warning for result in made for warning in result.warnings))
        self.report({"INFO"}, _summary(made))
        if self.options.is_invoke:
            _extend_scene(context.scene, made[0])


class WINDED_OT_bake_fatigue(_Bake):
    """Make a tired version of the action. The source stays as it is"""

    bl_idname = "winded.bake_fatigue"
    bl_label = "Bake Fatigue"

    __annotations__ = _keywords() | {"action": action_property()}

    def named_actions(self) -> list[str]:
        return [self.action] if self.action else []


class WINDED_OT_bake_fatigue_set(_Bake):
    """Bake several actions together, so that those which start or end in one pose still do"""

    bl_idname = "winded.bake_fatigue_set"
    bl_label = "Bake Fatigue Set"

    __annotations__ = _keywords() | {
        "actions": text_property("Actions", "Their names, with ; between, in place of the panel's")
    }

    def named_actions(self) -> list[str]:
        return split_list(self.actions)


class WINDED_OT_catch_breath(_Bake):
    """Bake fatigue with one rest, in which the character stops, recovers and goes on"""

    bl_idname = "winded.catch_breath"
    bl_label = "Catch Breath"

    __annotations__ = (
        {key: made for key, made in _keywords().items() if key not in _NOT_FOR_ONE_REST}
        | breather_properties(**SKIP_SAVE)
        | {
            "action": action_property(),
            "frame": FloatProperty(
                name="Frame", description="The source's frame at which to stop", **SKIP_SAVE
            ),
        }
    )

    def plan(self, context: Context, given: dict[str, Any], preset: str | None) -> dict[str, Any]:
        armature = active_character(context)
        panel, frame = armature.winded.catch_breath, self.value("frame")
        if frame is None and self.value("at", panel.at) == "frame":
            frame = previews.source_frame(armature, context.scene)
        if "recovery" not in given:
            if panel.recovery == "action" and not panel.recovery_action:
                raise WindedError("The recovery has no action; choose one, or another recovery.")
            given["recovery"] = read_way(panel)
        seconds, parts = (self.value(key, getattr(panel, key)) for key in ("seconds", "parts"))
        return {
            "after": given.pop("after", armature.winded.after) or None,
            "settings": for_a_breather(armature, given, preset, use_panel=True),
            "actions": [self.action or None],
            "breather": Breather.checked(frame, seconds, parts),
        }


def _summary(made: list[Result]) -> str:
    if made[1:]:
        return f"Made {len(made)} actions"
    speed = cycle_speed.read(made[0].action)
    remark = f", whose feet do not slide at {speed:.3g} m/s" if speed else ""
    remark += " and its entry, loop and exit" * bool(made[0].parts)
    return f"Made '{made[0].action.name}'{remark}"


def _extend_scene(scene: Scene, result: Result) -> None:
    """Make a scene that played all of the source play all of its longer result."""
    first, last = result._timing.first_frame, result.time_map.max()
    end = first + len(result.time_map) - 1
    if end > last and scene.frame_end >= last - 1:
        # A cycle that played without its last frame, which is its first again, still does.
        skips_last = bool(result._outcome.loop) and scene.frame_end < last - 0.5
        scene.frame_end = max(scene.frame_end, end - skips_last)


def _levels_and_after(
    armature: Object, given: dict[str, Any]
) -> tuple[list[float], Action | str | None]:
    """Pop `levels` and `after` from `given`, or else read them from the panel.

    A fatigue that is given wins over the panel's levels.
    """
    levels = given.pop("levels", "" if "fatigue" in given else armature.winded.levels)
    return checked_levels(levels), given.pop("after", armature.winded.after) or None


def _actions_in_scope(armature: Object) -> list[Action | None]:
    """List the actions that the panel says to bake. None stands for what is playing."""
    scope = armature.winded.scope
    if scope == "active":
        return [None]
    actions = [
        action for action in bakeable_actions(armature) if scope == "all" or action.winded_chosen
    ]
    if not actions:
        remedy = "import a clip" if scope == "all" else "tick one in the list"
        raise WindedError(f"There is no action to bake for '{armature.name}'; {remedy}.")
    playing = results.playing_source(armature)
    return sorted(actions, key=lambda action: action != playing)  # the first stays on show


class WINDED_OT_switch_result(OnCharacter):
    """Play the baked result, or the source that it was baked from"""

    bl_idname = "winded.switch_result"
    bl_label = "Switch Source and Result"

    tired: BoolProperty(
        name="Tired", description="Play the result, not the source", default=True, **SKIP_SAVE
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if properties.tired:
            return "Play the baked result"
        return "Play the source that it was baked from"

    def run(self, context: Context) -> None:
        results.switch(active_character(context), to_result=self.tired)
