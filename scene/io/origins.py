"""What an imported armature remembers of its file, so that it can go back out the same."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field

from bpy.types import Object

from ..storage.notes import Note

_ORIGIN = Note("winded_import", version=1)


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
    """Only a hint, so one that cannot be read is as good as none."""
    return _ORIGIN.read(item, Origin) or Origin()


def write_origin(item: Object, origin: Origin) -> None:
    _ORIGIN.write(item, asdict(origin))


def is_import_holder(item: Object) -> bool:
    """Whether it is the empty that makes an imported character upright and human-sized."""
    return item.type == "EMPTY" and _ORIGIN.is_on(item)
