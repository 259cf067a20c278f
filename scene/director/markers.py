"""Events as timeline markers. One that the user has moved, renamed or given a camera is theirs.

From Blender 5 on a marker holds no properties, so the scene lists those that were made.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import bpy
from bpy.types import Object

from ..storage.notes import Note
from .record import is_by

_MADE = Note("winded_markers", version=1)

Made = dict[str, list[tuple[str, int]]]
"""Names and frames, by armature."""


def check_can_change() -> None:
    _MADE.check_not_newer(bpy.context.scene)


def add(armature: Object, events: Sequence[tuple[str, int]]) -> None:
    added = [bpy.context.scene.timeline_markers.new(name, frame=frame) for name, frame in events]
    for marker in added:
        marker.select = False
    _write(_read() | {armature.name: [(marker.name, marker.frame) for marker in added]})


def remove(armature: Object) -> None:
    """Remove the markers that were made for an armature, and are still as they were made."""
    made, markers = _read(), bpy.context.scene.timeline_markers
    owners = [name for name in made if is_by(name, armature)]
    own = Counter(entry for name in owners for entry in made.pop(name))
    for marker in reversed(list(markers)):
        if own[entry := (marker.name, marker.frame)] and not marker.camera:
            own[entry] -= 1
            markers.remove(marker)
    _write(made)


def _read() -> Made:
    def parsed(made: Made) -> Made:
        return {rig: [(name, frame) for name, frame in own] for rig, own in made.items()}

    return _MADE.read(bpy.context.scene, parsed) or {}


def _write(made: Made) -> None:
    if made:
        _MADE.write(bpy.context.scene, {"made": made})
    else:
        bpy.context.scene.pop(_MADE.key, None)
