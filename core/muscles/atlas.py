"""Read the atlas, whose format `atlas.txt` explains, and fit it to a rig."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .. import rotation
from ..arrays import Array, unit
from ..body.model import Physique
from ..body.segments import SIDES
from ..skeleton.humanoid import Humanoid
from ..skeleton.skeleton import Poses
from . import parts
from .binding import bind
from .clearance import cleared
from .model import Binding, Cylinder, Muscle, MuscleSet, Point, Wrap, vector
from .skin import fleshed

ATLAS = Path(__file__).with_name("atlas.txt")

# From forward, up and outward to the axes of the stance.
_AXES = {
    side: np.array([[0, 0, out], [-1.0, 0, 0], [0, 1, 0]])
    for side, out in zip(SIDES, (1, -1), strict=True)
}
_CYLINDER_LENGTH = 3.0  # in radii


def fit_atlas(
    humanoid: Humanoid,
    poses: Poses | None = None,
    physique: Physique | None = None,
    skin: Array | None = None,
) -> MuscleSet:
    """`poses` of a clip help where the rest pose is odd or its limbs are straight.

    `skin` holds points `(n, 3)` on the character's meshes in the rest pose, in the skeleton's
    space. With it, the lines take the character's girth; without, that of an average person.
    """
    binding = bind(humanoid, poses, physique or Physique())
    if skin is not None:
        binding = fleshed(binding, humanoid.skeleton, skin)
    return cleared(read_atlas(binding, ATLAS.read_text("utf-8")))


def read_atlas(binding: Binding, text: str) -> MuscleSet:
    muscles, cylinders = [], []
    for heading, name, fields in _entries(text):
        for side in SIDES:
            if heading == ["Cylinders"]:
                cylinders.append(_cylinder(binding, name, side, fields))
            else:
                path = tuple(_stop(binding, side, field) for field in fields[1:])
                group, region = heading
                muscles.append(Muscle(f"{name}.{side}", group, path, float(fields[0]), region))
    return MuscleSet(binding, tuple(muscles), tuple(cylinders))


def _entries(text: str) -> Iterator[tuple[list[str], str, list[str]]]:
    heading: list[str] = []
    for line in text.replace("\n    ", " ").splitlines():
        if line.startswith("["):
            heading = line.strip("[]").split(", ")
        elif line and not line.startswith("#"):
            name, _, rest = line.partition(":")
            yield heading, name, [field.strip() for field in rest.split(";")]


def _stop(binding: Binding, side: str, field: str) -> Point | Wrap:
    if field[0] not in "+-":
        return _point(binding, side, field)
    name, _, middle = field[1:].rpartition(" ")
    return Wrap(f"{name}.{side}", int(field[0] + "1"), float(np.radians(float(middle))))


def _point(binding: Binding, side: str, field: str) -> Point:
    kind, *millimetres = field.split()
    part = parts.sided(kind, side)
    place = parts.from_atlas(binding, part, _AXES[side] @ np.array(millimetres, float) / 1000)
    return parts.on_bone(binding, binding.parts[part].bone, place, part)


def _cylinder(binding: Binding, name: str, side: str, fields: list[str]) -> Cylinder:
    centre = _point(binding, side, fields[0])
    # The atlas's axes are right-handed on the right side only.
    axis = unit(_AXES[side] @ np.array(fields[1].split(), float)) * np.linalg.det(_AXES[side])
    axis = rotation.unrotate(np.array(binding.bones[centre.bone].rotation), axis)
    radius = float(fields[2]) / 1000 * parts.girth(binding, centre.part)
    return Cylinder(f"{name}.{side}", centre, vector(axis), radius, _CYLINDER_LENGTH * radius)
