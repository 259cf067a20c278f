"""Convert a muscle set to and from JSON, and save and load it."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import files
from ..body.segments import SEGMENTS
from ..errors import WindedError
from ..formats.documents import Document
from .edits import validate
from .model import (
    Binding,
    Cylinder,
    Muscle,
    MuscleSet,
    Part,
    PathPoint,
    Slide,
    StanceBone,
    Wrap,
    vector,
)
from .parts import PARTS

DOCUMENT = Document("muscle set", "set", version=2)


def save(muscles: MuscleSet, path: files.StrPath) -> None:
    replace(DOCUMENT, version=_version(muscles)).write(path, to_json(muscles))


def load(path: files.StrPath) -> MuscleSet:
    """Load a set, still bound to the rig that it was saved from: see `edits.rebind`."""
    return from_json(DOCUMENT.read(path), f"'{Path(path).name}'")


def to_json(muscles: MuscleSet) -> dict[str, Any]:
    return {"version": _version(muscles), **_plain(muscles)}


def _version(muscles: MuscleSet) -> int:
    """Return the oldest version that can hold the set. Version 2 added moving points."""
    return 2 if any(point.slide for muscle in muscles.muscles for point in muscle.points) else 1


def from_json(content: dict[str, Any], name: str = "The stored muscle set") -> MuscleSet:
    """Parse and validate a set. Errors cite `name`."""
    try:
        if content.get("version", 1) > DOCUMENT.version:
            raise WindedError(f"{name} was made by a newer Winded; update Winded.")
        lines, cylinders = map(_muscle, content["muscles"]), map(_cylinder, content["cylinders"])
        return validate(MuscleSet(_binding(content["binding"]), tuple(lines), tuple(cylinders)))
    except KeyError as error:
        problem = f"it lacks {error}"
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        problem = str(error)
    raise WindedError(f"{name} is damaged ({problem}); correct it, or save it again.")


def _plain(value: Any) -> Any:
    if hasattr(value, "__dataclass_fields__"):
        fields = {key: getattr(value, key) for key in value.__dataclass_fields__}
        return {key: _plain(item) for key, item in fields.items() if item is not None}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [*map(_plain, value)] if isinstance(value, tuple | list) else value


def _point(row: dict[str, Any]) -> PathPoint:
    slide = _slide(row["slide"]) if "slide" in row else None
    return PathPoint(str(row["bone"]), vector(row["offset"]), str(row.get("part", "")), slide)


def _slide(row: dict[str, Any]) -> Slide:
    shifts = tuple(map(vector, row["shifts"]))
    return Slide(str(row["angle"]), float(row["first"]), float(row["last"]), shifts)


def _wrap(row: dict[str, Any]) -> Wrap:
    return Wrap(str(row["cylinder"]), row.get("side", 1), float(row.get("middle", Wrap.middle)))


def _muscle(row: dict[str, Any]) -> Muscle:
    path = tuple(_wrap(stop) if "cylinder" in stop else _point(stop) for stop in row["path"])
    force, region = float(row.get("force", Muscle.force)), str(row.get("region", Muscle.region))
    return Muscle(str(row["name"]), str(row["group"]), path, force, region)


def _cylinder(row: dict[str, Any]) -> Cylinder:
    sizes = float(row["radius"]), float(row["length"])
    return Cylinder(str(row["name"]), _point(row["centre"]), vector(row["axis"]), *sizes)


def _binding(content: dict[str, Any]) -> Binding:
    bones = {name: _bone(row) for name, row in content["bones"].items()}
    joints = {name: vector(content["joints"][name]) for name in SEGMENTS}
    found = {name: _part(content["parts"][name]) for name in PARTS}
    binding = Binding(float(content["metres"]), bones, joints, found)
    sizes = [binding.metres, *(size for p in found.values() for size in (*p.scale, p.inner))]
    places = [*joints.values(), *(part.origin for part in found.values())]
    places += [bone.head for bone in bones.values()]
    if not (np.isfinite(places).all() and all(0 < size < np.inf for size in sizes)):
        raise ValueError("a size or a place is out of range")
    for part in found.values():
        binding.bone(part.bone)
    return binding


def _bone(row: dict[str, Any]) -> StanceBone:
    w, x, y, z = map(float, row["rotation"])
    if row["segment"] not in SEGMENTS or not abs(w * w + x * x + y * y + z * z - 1) < 1e-3:
        raise ValueError("a bone has an unknown segment or a bad rotation")
    return StanceBone(row["segment"], vector(row["head"]), (w, x, y, z))


def _part(row: dict[str, Any]) -> Part:
    return Part(str(row["bone"]), vector(row["origin"]), vector(row["scale"]), float(row["inner"]))
