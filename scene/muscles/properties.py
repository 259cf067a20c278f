"""The property group in which each armature object keeps its muscles."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import ID, Action, Object, Scene

from .. import memo
from ..properties.groups import Attachment, Choice, private, property_group, row_index, setting
from ..properties.rows import Rows

NAME = "winded_muscles"
MARK = "winded_muscle_part"
"""The custom property that marks every object and data-block made for the muscles."""
BAKED = "winded_baked_muscles"
"""The one that marks the baked lines' objects instead, which outlive the rig."""

_COLOURS: list[Choice] = [
    ("elongation", "Elongation", "How stretched each line is", 0),
    ("effort", "Effort", "The share of its strength that each line pulls with", 1),
    ("fatigue", "Fatigue", "The share of each line's strength that is spent", 2),
    ("plain", "Plain", "The red of muscle", 3),
]
_REFERENCES: list[Choice] = [
    ("standing", "Standing", "Against the length when standing at ease", 0),
    ("sitting", "Sitting", "Against the length in a relaxed sitting posture", 1),
    ("lying", "Lying", "Against the length when lying on the back", 2),
    ("range", "Joint Range", "From the shortest to the longest that its joints can make a line", 3),
]
_STYLES: list[Choice] = [
    ("lines", "Lines", "Thin, round lines", 0),
    ("anatomy", "Anatomy", "Bellies that keep their volume, pale tendons, and sheets", 1),
]
_SWITCHES = {
    "show_overlay": ("Overlay", "Draw the lines in the viewport", True),
    "show_through": ("X-Ray", "Show the lines through the skin", True),
    "show_legend": ("Legend", "Show what the colours mean", True),
    "show_cylinders": ("Cylinders", "Show every cylinder, not just the edited muscle's", False),
    "show_tubes": ("Tubes", "Show in the viewport the curves that renders show", False),
    "stay_inside": ("Inside Skin", "Draw lines beneath the skin, even off their true paths", False),
    "use_render": ("Render", "Show the lines in renders", True),
}
_listeners: dict[str, Callable[[Object], None]] = {}


def _changed(group: Any, context: Any) -> None:
    if has_muscles(group.id_data):
        _listeners["change"](group.id_data)


def _look(make: Any, name: str, description: str, **options: Any) -> Any:
    return setting(make, name, description, update=_changed, **options)


_Link = property_group(
    "WindedMuscleLink", {"item": private(PointerProperty, "Empty", "What shows it", type=Object)}
)
_Line = property_group(
    "WindedMuscleLine",
    {"group": private(StringProperty, "Group", "What it is shown and hidden with")},
)
_Group = property_group(
    "WindedMuscleGroup",
    {"is_shown": _look(BoolProperty, "Show", "Show this group's lines", default=True)},
)
_Muscles = property_group(
    "WindedMuscles",
    {
        key: _look(BoolProperty, name, description, default=default)
        for key, (name, description, default) in _SWITCHES.items()
    }
    | {
        "style": _look(EnumProperty, "Style", "What renders and bakes show", items=_STYLES),
        "colour": _look(EnumProperty, "Colour", "What the colours show", items=_COLOURS),
        "reference": _look(EnumProperty, "Against", "What counts as rest", items=_REFERENCES),
        "thickness": _look(
            FloatProperty, "Thickness", "Of lines and tubes", default=1.0, min=0.1, max=5.0
        ),
        "search": _look(
            StringProperty,
            "Search",
            "Show only the lines with these words in their name or group",
            options={"TEXTEDIT_UPDATE"},
        ),
        "groups": setting(CollectionProperty, "Groups", "Lines that are shown as one", type=_Group),
        "lines": private(CollectionProperty, "Lines", "Each muscle, by name", type=_Line),
        "line_index": row_index("Muscle", "The muscle to edit", default=-1, update=_changed),
        "version": private(IntProperty, "Version", "Of the way that the muscles are stored"),
        "record": private(StringProperty, "Record", "The muscle set, as JSON"),
        "analysis": private(StringProperty, "Analysis", "Effort and fatigue, as JSON"),
        "analysed": private(PointerProperty, "Analysed", "What the analysis is of", type=Action),
        "editing": private(StringProperty, "Editing", "The muscle that has handles"),
        "has_locked": private(BoolProperty, "Has Locked", "Whether it turned Lock Interface on"),
        "tubes": private(PointerProperty, "Tubes", "The curves that renders show", type=Object),
        "cylinders": private(CollectionProperty, "Cylinders", "What lines wrap around", type=_Link),
        "handles": private(CollectionProperty, "Handles", "The edited line's points", type=_Link),
    },
)
_GROUP = Attachment(NAME, _Muscles, "Muscles")
unregister = _GROUP.unregister


def has_muscles(item: Object | None) -> bool:
    """Test whether an object has muscles, without reading its group, which would create it."""
    return bool(
        item
        and item.type == "ARMATURE"
        and _GROUP.is_registered
        and item.is_property_set(NAME)
        and item.winded_muscles.version
    )


def rigs_in(scene: Scene) -> list[Object]:
    """List the scene's rigs that have muscles.

    This runs at every redraw, so a file with none is searched only when it gains objects.
    """
    objects = bpy.data.objects
    if not memo.remembered(scene, "any", len(objects), lambda: any(map(has_muscles, objects))):
        return []
    return [item for item in scene.objects if has_muscles(item)]


def is_part(item: ID) -> bool:
    """Test whether an object or data-block was made for the muscles."""
    return MARK in item


def is_baked_line(item: ID) -> bool:
    return BAKED in item


def baked_for(item: Object) -> Object | None:
    """Return the rig that an object of the baked lines follows, or None for any other object."""
    holder = item.find_armature() or item
    follows = (link for link in holder.constraints if link.type == "COPY_TRANSFORMS")
    return next((link.target for link in follows), None) if is_baked_line(item) else None


def chosen_name(armature: Object) -> str:
    """Return the name of the muscle that is highlighted in the list, or an empty string."""
    line = Rows(armature.winded_muscles, "lines").highlighted
    return line.name if line else ""


def register(on_change: Callable[[Object], None]) -> None:
    """Register the group. `on_change` is called with the rig whenever a setting changes."""
    _listeners["change"] = on_change
    _GROUP.register()
