"""A set of muscle lines on one rig, as plain immutable data in the rig's own units."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from ..errors import unknown

Vector = tuple[float, float, float]


def vector(values: object) -> Vector:
    x, y, z = values  # type: ignore[misc]
    return float(x), float(y), float(z)  # type: ignore[has-type]


@dataclass(frozen=True)
class Point:
    bone: str
    offset: Vector
    """From the bone's head, along the bone's axes."""
    part: str = ""
    """The part of the body that it follows, if not simply the bone: see `parts`."""


@dataclass(frozen=True)
class Cylinder:
    """It has no ends: `length` is only for drawing."""

    name: str
    centre: Point
    axis: Vector
    """Along the axes of the centre's bone."""
    radius: float
    length: float


@dataclass(frozen=True)
class Wrap:
    cylinder: str
    side: int = 1
    """1 if the line runs anticlockwise round the cylinder, seen from its axis' tip; else -1."""
    middle: float = math.pi
    """The usual angle round the axis from the stop before to the one after. It can vary by ±π."""


@dataclass(frozen=True)
class Muscle:
    name: str
    group: str
    path: tuple[Point | Wrap, ...]
    """From origin to insertion, which are points. Wraps that are neighbours are solved together."""
    force: float = 500.0
    """The most that it can pull, in newtons, on a man of 75 kg."""
    region: str = "trunk"
    """Whose rates of fatigue and recovery it has: see `compartments.RATES`."""

    @property
    def points(self) -> list[Point]:
        return [stop for stop in self.path if isinstance(stop, Point)]

    @property
    def wraps(self) -> list[Wrap]:
        return [stop for stop in self.path if isinstance(stop, Wrap)]


@dataclass(frozen=True)
class StanceBone:
    """A bone in the stance."""

    segment: str
    head: Vector
    rotation: tuple[float, float, float, float]


@dataclass(frozen=True)
class Part:
    """Where a part of the atlas lies in the stance, and its size there in units to the metre."""

    bone: str
    origin: Vector
    scale: Vector
    inner: float
    """The scale along X between the hips, or between the shoulders."""


@dataclass(frozen=True)
class Binding:
    """A rig in the stance: upright, arms hanging, hips at the origin, as `body.segments` has it."""

    metres: float
    """In one of the rig's units."""
    bones: dict[str, StanceBone]
    joints: dict[str, Vector]
    """By segment."""
    parts: dict[str, Part]

    def bone(self, name: str) -> StanceBone:
        if name not in self.bones:
            raise unknown("bone of the body", name, self.bones)
        return self.bones[name]


@dataclass(frozen=True)
class MuscleSet:
    binding: Binding
    muscles: tuple[Muscle, ...]
    cylinders: tuple[Cylinder, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(muscle.name for muscle in self.muscles)

    @cached_property
    def groups(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(muscle.group for muscle in self.muscles))

    def muscle(self, name: str) -> Muscle:
        if name not in self.names:
            raise unknown("muscle", name, self.names)
        return self.muscles[self.names.index(name)]

    def cylinder(self, name: str) -> Cylinder:
        for cylinder in self.cylinders:
            if cylinder.name == name:
                return cylinder
        raise unknown("cylinder", name, (cylinder.name for cylinder in self.cylinders))
