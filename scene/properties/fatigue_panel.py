"""The Fatigue panel's properties, which each armature keeps as `armature.winded`."""

from __future__ import annotations

from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import Action, Object

from ...core.fatigue.settings import JOINT_NAMES, Settings
from ...core.skeleton.roles import ROLES, BoneMap
from ..storage.records import is_result
from . import prop_lists
from .dials import SIMPLE_SETTINGS, attribute, dial, frame_range, frame_range_properties, label
from .groups import SHARE, Attachment, Choice, property_group, row_index, setting

_SCOPES: list[Choice] = [
    ("active", "Active", "The action that is playing, or else the NLA stack", 0),
    ("chosen", "Chosen", "The actions that are ticked in the list", 1),
    ("all", "All", "Every action that is made for this rig", 2),
]
_Lambdas = property_group(
    "WindedLambdas",
    {
        attribute(joint): setting(
            FloatProperty,
            label(joint),
            "λ: how much of this joint's fatigue shows in the motion",
            default=1.0,
            **SHARE,
        )
        for joint in JOINT_NAMES
    },
)
_Bones = property_group(
    "WindedBones",
    {
        attribute(role): setting(StringProperty, label(role), "The bone that plays this part")
        for role in ROLES
    },
)
_Settings = property_group(
    "WindedSettings",
    {attribute(name): dial(name, keyable=name == "fatigue") for name in SIMPLE_SETTINGS}
    | frame_range_properties("Tire only a part of the clip")
    | {
        "lambdas": setting(PointerProperty, "Joints", "Each joint's λ", type=_Lambdas),
        "bones": setting(PointerProperty, "Bone Map", "The bone for each role", type=_Bones),
        "props": setting(
            PointerProperty,
            "Props",
            "Loads, pins and influences",
            type=prop_lists.Props,
            keyable=True,
        ),
        "scope": setting(EnumProperty, "Actions", "Which actions Bake works on", items=_SCOPES),
        "levels": setting(
            StringProperty,
            "Levels",
            "Bake one action for each of these levels of fatigue, as in 0, 0.3, 0.6, for a blend"
            " tree. Empty: bake at Fatigue",
        ),
        "after": setting(
            PointerProperty,
            "After",
            "Start with the fatigue that this baked action ends with",
            type=Action,
            poll=lambda _, action: is_result(action),
        ),
        "action_index": row_index("Action", "Tick the actions to bake"),
    },
)
_CHOSEN = BoolProperty(name="Bake", description="Bake this action", options=set())
_GROUP = Attachment(
    "winded", _Settings, "Fatigue", keyable=True, others={(Action, "winded_chosen"): _CHOSEN}
)
register, unregister = _GROUP.register, _GROUP.unregister


def read_panel(armature: Object) -> Settings:
    panel = _GROUP.of(armature)
    values = {name: getattr(panel, attribute(name)) for name in SIMPLE_SETTINGS}
    values["lambdas"] = {joint: getattr(panel.lambdas, attribute(joint)) for joint in JOINT_NAMES}
    values["frame_range"] = frame_range(panel)
    return Settings().updated(values | prop_lists.read(panel.props))


def write_panel(armature: Object, settings: Settings) -> None:
    panel = _GROUP.of(armature)
    for name in SIMPLE_SETTINGS:
        setattr(panel, attribute(name), getattr(settings, name))
    for joint, value in settings.lambdas.items():
        setattr(panel.lambdas, attribute(joint), value)
    prop_lists.write(panel.props, settings)


def stored_bone_map(armature: Object) -> BoneMap | None:
    """Return the bone map that is edited in the panel, or None if the roles are to be detected."""
    stored = _GROUP.of(armature).bones
    return {role: bone for role in ROLES if (bone := getattr(stored, attribute(role)))} or None


def store_bone_map(armature: Object, bones: BoneMap) -> None:
    stored = _GROUP.of(armature).bones
    for role in ROLES:
        setattr(stored, attribute(role), bones.get(role, ""))
