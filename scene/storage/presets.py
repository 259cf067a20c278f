"""The folder of the user's own presets."""

from __future__ import annotations

from pathlib import Path

import bpy

_PACKAGE = str(__package__).removesuffix(".scene.storage")


def presets_folder() -> Path:
    if _PACKAGE.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(_PACKAGE, path="presets"))
    return Path(bpy.utils.user_resource("CONFIG", path="winded/presets"))
