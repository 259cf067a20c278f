"""The properties that each armature keeps for its exercise. Whether input is live is never kept."""

from __future__ import annotations

from math import radians
from typing import Any

from bpy.props import (
    BoolProperty,
    BoolVectorProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Context, Object

from ...core.coach import script
from ...core.live import vmc
from ...core.live.udp import LOOPBACK
from ..drawing import viewport
from ..properties.groups import Attachment, Choice, private, property_group, row_index, setting
from ..properties.rows import Rows

_DIFFICULTIES: list[Choice] = [
    ("easy", "Easy", "Wider tolerances than the script's", 0),
    ("normal", "Normal", "The script's own tolerances", 1),
    ("hard", "Hard", "Narrower tolerances than the script's", 2),
]
_BASES: list[Choice] = [
    ("script", "As Scripted", "The whole body follows the script", 0),
    ("standing", "Standing", "The coach stands at ease", 1),
    ("seated", "Seated", "The coach sits", 2),
    ("action", "Action's Pose", "The coach keeps the first pose of an action", 3),
]
_SHARED: dict[str, tuple[Any, str, str, dict[str, Any]]] = {
    "repetitions": (
        IntProperty,
        "Repetitions",
        "How many the coach does, and a performer should",
        {"default": 1, "min": 1, "max": script.MOST_REPETITIONS},
    ),
    "mirror": (BoolProperty, "Mirror", "Swap left and right", {}),
    "difficulty": (
        EnumProperty,
        "Difficulty",
        "How strict to be",
        {"items": _DIFFICULTIES, "default": "normal"},
    ),
}


def _redraw(owner: Any, context: Context) -> None:
    viewport.redraw("WINDOW")


def _scrub(panel: Any, context: Context) -> None:
    if row := Rows(panel, "postures").highlighted:
        context.scene.frame_current = round(row.frame)


def _setting(make: Any, name: str, description: str, **options: Any) -> Any:
    return setting(make, name, description, update=_redraw, **options)


def shared_property(key: str, **extra: Any) -> Any:
    """Make a property that the panel and the operators both have."""
    make, name, description, options = _SHARED[key]
    return setting(make, name, description, **options, **extra)


def _joint() -> dict[str, Any]:
    return {
        "is_important": _setting(BoolProperty, "Important", "Judge this joint in this posture"),
        "angles": _setting(
            FloatVectorProperty,
            "Angle",
            "The coach's angle. All are 0 for one who stands with the arms hanging",
            unit="ROTATION",
            step=100,
            precision=0,
        ),
        "tolerance": _setting(
            FloatProperty,
            "Tolerance",
            "The error that still counts as right",
            subtype="ANGLE",
            default=script.TOLERANCE,
            min=radians(0.1),
            max=radians(180),
            step=100,
            precision=0,
        ),
    }


def _posture(joint: type) -> dict[str, Any]:
    return {
        "name": _setting(StringProperty, "Name", "What the report calls this posture"),
        "time": _setting(
            FloatProperty,
            "Time (s)",
            "When the coach reaches this posture, in seconds from the start of the repetition",
            precision=2,  # with a unit, Blender spells out milliseconds, which do not fit
            min=0,
            max=script.LONGEST_SECONDS,
            step=10,
        ),
        "frame": _setting(FloatProperty, "Frame", "Where it is in the demonstration"),
        "planted": _setting(
            BoolVectorProperty, "On Floor", "Whether this foot is on the floor", size=2
        ),
        "lift": _setting(FloatProperty, "Lift", "How far both feet are above the floor"),
        "place": _setting(FloatVectorProperty, "Place", "Left and forward of the start", size=2),
        "joints": setting(CollectionProperty, "Joints", "How each joint is held", type=joint),
        "joint_index": row_index("Joint", "The joint to correct"),
    }


def _panel(posture: type) -> dict[str, Any]:
    return {key: shared_property(key, update=_redraw) for key in _SHARED} | {
        "version": private(IntProperty, "Version", "Of the way that the script is stored"),
        "title": _setting(StringProperty, "Name", "The exercise's name", default="Exercise"),
        "start": private(FloatProperty, "Start", "Where it began in the demonstration"),
        "postures": setting(CollectionProperty, "Key Postures", "The script", type=posture),
        "posture_index": row_index(
            "Key Posture", "The posture to show and to correct", update=_scrub
        ),
        "base": _setting(EnumProperty, "Base", "What the rest of the body does", items=_BASES),
        "base_action": _setting(PointerProperty, "Pose", "Its first pose is kept", type=Action),
        "show_feedback": _setting(
            BoolProperty,
            "Show Coach",
            "Draw the coach beside this character, and colour its joints once they are assessed",
            default=True,
        ),
        "host": _setting(
            StringProperty,
            "Host",
            "The address to listen at, or 0.0.0.0 for senders on the network. Any but this"
            " computer's own needs Allow Online Access",
            default=LOOPBACK,
        ),
        "port": _setting(
            IntProperty, "Port", "The UDP port to listen at", default=vmc.PORT, min=1, max=65535
        ),
    }


_Joint = property_group("WindedExerciseJoint", _joint())
_Posture = property_group("WindedExercisePosture", _posture(_Joint))
_GROUP = Attachment("winded_coach", property_group("WindedCoach", _panel(_Posture)), "Coach")
panel_of, register, unregister = _GROUP.of, _GROUP.register, _GROUP.unregister


def has_script(armature: Object) -> bool:
    """Tell whether a rig keeps a script, without creating the group of one that has none."""
    return bool(armature.is_property_set("winded_coach") and panel_of(armature).postures)
