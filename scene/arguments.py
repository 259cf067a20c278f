"""Checks of the names, frames, objects and files that scripts pass. `rigs` checks armatures."""

from __future__ import annotations

import os
from numbers import Real

import bpy
from bpy.types import Object

from ..core.errors import WindedError, unknown
from ..core.fatigue.settings.values import LAST_FRAME
from ..core.files import StrPath


def check_name(name: object) -> None:
    if name is not None and not (isinstance(name, str) and name.strip()):
        raise WindedError(f"The result's name must be some text, not {name!r}.")


def check_first_frame(frame: object) -> None:
    if frame is not None and not (isinstance(frame, Real) and abs(float(frame)) < LAST_FRAME):
        raise WindedError(f"The first frame cannot be {frame!r}; give one of Blender's frames.")


def find_object(name: str) -> Object:
    if name not in bpy.data.objects:
        raise unknown("object", name, bpy.data.objects.keys())
    return bpy.data.objects[name]


def full_path(path: StrPath) -> str:
    """Resolve a path that may start with `//`, for the folder of the .blend."""
    return str(bpy.path.abspath(os.fspath(path)))


def wrong_kind(given: object, needed: str, remedy: str) -> WindedError:
    """Make the error for an argument of the wrong type."""
    kind = type(given).__name__
    what = "Nothing" if given is None else f"{'An' if kind[0] in 'AEIOUaeiou' else 'A'} {kind}"
    return WindedError(f"{what} was given where {needed} is needed; {remedy}.")
