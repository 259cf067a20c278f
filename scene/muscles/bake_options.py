"""The property group in which each armature object keeps the options of Bake Muscles."""

from __future__ import annotations

from typing import Any

from bpy.props import BoolProperty, FloatProperty
from bpy.types import Object

from ..properties.groups import Attachment, property_group, setting

NAME = "winded_muscle_bake"
MOST_BULGE = 3.0

LINES: dict[str, Any] = {
    "name": "Lines",
    "description": "Bake the lines that are shown, with their colours",
    "default": True,
}
BULGE: dict[str, Any] = {
    "name": "Bulge",
    "description": "How far the large muscles swell the skin, by shape keys. 1 is lifelike",
    "default": 0.0,
    "min": 0.0,
    "max": MOST_BULGE,
    "subtype": "FACTOR",
}
READOUTS: dict[str, Any] = {
    "name": "Readouts",
    "description": "Key the stretch, effort and fatigue of the lines that are shown, for drivers",
    "default": False,
}
_OPTIONS = {
    "lines": (BoolProperty, LINES),
    "bulge": (FloatProperty, BULGE),
    "readouts": (BoolProperty, READOUTS),
}
_Options = property_group(
    "WindedMuscleBake", {key: setting(make, **about) for key, (make, about) in _OPTIONS.items()}
)
_GROUP = Attachment(NAME, _Options, "Bake Muscles")
register, unregister = _GROUP.register, _GROUP.unregister


def read(armature: Object) -> dict[str, Any]:
    """Read the panel's options, without creating the group of a rig that has none."""
    if not armature.is_property_set(NAME):
        return {key: about["default"] for key, (_, about) in _OPTIONS.items()}
    return {key: getattr(_GROUP.of(armature), key) for key in _OPTIONS}
