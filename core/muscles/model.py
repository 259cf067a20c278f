"""A set of muscle lines on one rig, as plain immutable data in the rig's own units."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from ..errors import unknown

Vector = tuple[float, float, float]

CYLINDER_LENGTH = 3.0  # in radii: how long a new cylinder is drawn, enough to show its axis


def vector(values: object) -> Vector:
    x, y, z = values  # type: ignore[misc]
    return float(x), float(y), float(z)  # type: ignore[has-type]


@dataclass(frozen=True)
class Slide:
    """How a moving point shifts as a joint turns. Beyond the table it stays at the nearer end."""

    angle: str
    """The joint angle that drives it, one of `postures.COORDINATES`."""
    first: float
    last: float
    shifts: tuple[Vector, ...]
    """The shifts along the stance's axes, at even steps from the angle `first` to `last`."""


@dataclass(frozen=True)
class PathPoint:
    """A muscle's origin, insertion or via point, fixed to a bone."""

    bone: str
    offset: Vector
    """The position from the bone's head, along the bone's axes."""
    part: str = ""
    """The part of the body that it follows, if not simply the bone: see `parts`."""
    slide: Slide | None = None


@dataclass(frozen=True)
class Cylinder:
    """An infinite wrapping cylinder. Its `length` is only for drawing."""

    name: str
    centre: PathPoint
    axis: Vector
    """The direction, along the axes of the centre's bone."""
    radius: float
    length: float


@dataclass(frozen=True)
class Wrap:
    """A stop at which a muscle's path passes round a cylinder."""

    cylinder: str
    side: int = 1
    """The way round: 1 for anticlockwise, seen from the tip of the cylinder's axis; else -1."""
    middle: float = math.pi
    """The usual angle round the axis from the stop before to the one after. It can vary by ±π."""


@dataclass(frozen=True)
class Muscle:
    """One line of action."""

    name: str
    group: str
    path: tuple[PathPoint | Wrap, ...]
    """The stops from origin to insertion, which are points. Adjacent wraps are solved jointly."""
    force: float = 500.0
    """The maximum force, in newtons, on a man of 75 kg."""
    region: str = "trunk"
    """The body region whose rates of fatigue and recovery it has: see `compartments.RATES`."""

    @property
    def points(self) -> list[PathPoint]:
        return [stop for stop in self.path if isinstance(stop, PathPoint)]

    @property
    def wraps(self) -> list[Wrap]:
        return [stop for stop in self.path if isinstance(stop, Wrap)]


@dataclass(frozen=True)
class StanceBone:
    """A bone's transform in the stance, and the body segment that it moves with."""

    segment: str
    head: Vector
    rotation: tuple[float, float, float, float]


@dataclass(frozen=True)
class Part:
    """A part of the atlas, placed in the stance and scaled in the rig's units per metre."""

    bone: str
    origin: Vector
    scale: Vector
    inner: float
    """The scale along X between the hips, or between the shoulders."""


@dataclass(frozen=True)
class Binding:
    """A rig in the stance: upright, arms hanging, hips at the origin, as `body.segments` has it."""

    metres: float
    """The length of one of the rig's units, in metres."""
    bones: dict[str, StanceBone]
    joints: dict[str, Vector]
    """The position of each segment's joint."""
    parts: dict[str, Part]

    def bone(self, name: str) -> StanceBone:
        if name not in self.bones:
            raise unknown("bone of the body", name, self.bones)
        return self.bones[name]


@dataclass(frozen=True)
class MuscleSet:
    """The muscles and wrapping cylinders of one rig."""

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
