"""What an imported armature remembers of its file, so that it can go back out the same."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field

from bpy.types import Object

VERSION = 1
_KEY = "winded_import"


@dataclass(frozen=True)
class Origin:
    suffix: str = ""
    rate: float | None = None
    up_axis: str = "Y"
    forward_axis: str = "-Z"
    """Of an FBX file."""
    unit: float = 1.0
    """The metres that one of the file's units was taken as."""
    channels: dict[str, list[str]] = field(default_factory=dict)
    """Of a BVH file, by joint."""
    warnings: list[str] = field(default_factory=list)


def origin_of(item: Object) -> Origin:
    try:
        stored = json.loads(item[_KEY])
        return Origin(**stored) if stored.pop("version") <= VERSION else Origin()
    except (KeyError, ValueError, TypeError, AttributeError):
        return Origin()


def write_origin(item: Object, origin: Origin) -> None:
    item[_KEY] = json.dumps({"version": VERSION} | asdict(origin))


def is_import_holder(item: Object) -> bool:
    """Whether it is the empty that makes an imported character upright and human-sized."""
    return item.type == "EMPTY" and _KEY in item
