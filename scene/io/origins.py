"""The rate, axes and unit of an imported armature's file, so that an export can keep them."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field

from bpy.types import Object

from ...core.formats.contents import Contents
from ..storage.notes import Note

_ORIGIN = Note("winded_import", version=1)
_CONTENTS = Note("winded_contents", version=1)


@dataclass(frozen=True)
class Origin:
    """The conventions of the file that an armature came from, and its import warnings."""

    suffix: str = ""
    rate: float | None = None
    up_axis: str = "Y"
    forward_axis: str = "-Z"
    """The forward axis of an FBX file."""
    unit: float = 1.0
    """The metres that one of the file's units was taken as."""
    channels: dict[str, list[str]] = field(default_factory=dict)
    """The channels of each joint of a BVH file."""
    warnings: list[str] = field(default_factory=list)


def origin_of(item: Object) -> Origin:
    """Read an object's origin. It is only a hint, so an unreadable one gives the defaults."""
    return _ORIGIN.read(item, Origin) or Origin()


def write_origin(item: Object, origin: Origin) -> None:
    _ORIGIN.write(item, asdict(origin))


def contents_of(armature: Object) -> Contents:
    """Read what the armature's file held besides what Blender imported. It too is only a hint."""
    return _CONTENTS.read(armature, Contents) or Contents()


def write_contents(armature: Object, contents: Contents) -> None:
    if contents != Contents():
        _CONTENTS.write(armature, asdict(contents))


def is_import_holder(item: Object) -> bool:
    """Tell whether an object is the empty that makes an import upright and human-sized."""
    return item.type == "EMPTY" and _ORIGIN.is_on(item)
