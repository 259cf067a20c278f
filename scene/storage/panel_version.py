"""One version for all the panels' properties of an armature, which is noted as a file is saved.

A release that changes what one of them means raises `VERSION`, and converts what is older. An
armature with none has not been saved with Winded on, and counts as 1.
"""

from __future__ import annotations

import bpy
from bpy.props import IntProperty
from bpy.types import Object

from ..hooks import Hooks, undo_at_exit
from .notes import newer

VERSION = 1


def obstacle(armature: Object) -> str:
    """Say why this release must leave the armature alone, or return ""."""
    register()
    return str(newer(f"'{armature.name}'")) if armature.winded_version > VERSION else ""


def _stamp(*_: object) -> None:
    """Note the version on every armature that has panel properties, as a file is saved."""
    names = (described.identifier for described in Object.bl_rna.properties)
    groups = [name for name in names if name.partition("_")[0] == "winded"]
    for item in bpy.data.objects:
        is_own = item.type == "ARMATURE" and not item.is_property_readonly("winded_version")
        if is_own and item.winded_version < VERSION and any(map(item.is_property_set, groups)):
            item.winded_version = VERSION


_HOOKS = Hooks(save_pre=_stamp)


def register() -> None:
    """Register the version property. It is safe to repeat, for scripts without the extension."""
    if _HOOKS.is_attached:
        return
    Object.winded_version = IntProperty(
        name="Winded Version",
        description="Of the way that Winded's panels keep their values",
        options={"HIDDEN"},
        override={"LIBRARY_OVERRIDABLE"},
    )
    _HOOKS.attach()
    undo_at_exit(unregister)


def unregister() -> None:
    if _HOOKS.is_attached:
        _HOOKS.detach()
        del Object.winded_version
