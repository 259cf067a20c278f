"""Edit a muscle set. Each function returns a new set, and leaves its argument as it is."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, cross, dot, norm, unit
from ..errors import WindedError, unknown
from ..fatigue.model.compartments import RATES
from ..skeleton.skeleton import Poses
from . import parts
from .model import Binding, Cylinder, Muscle, MuscleSet, PathPoint, Slide, Wrap, vector
from .postures import COORDINATES
from .tracing import Tracer

_MIRROR = np.array([-1.0, 1.0, 1.0])
_PART_OF = {"spine": "waist"}


def with_muscle(muscles: MuscleSet, muscle: Muscle, replacing: str | None = None) -> MuscleSet:
    """Add `muscle`, or replace the one of the same name or the one named `replacing`."""
    name = muscle.name if replacing is None else muscles.muscle(replacing).name
    kept = tuple(muscle if old.name == name else old for old in muscles.muscles)
    return validate(replace(muscles, muscles=kept if name in muscles.names else (*kept, muscle)))


def with_cylinder(muscles: MuscleSet, cylinder: Cylinder) -> MuscleSet:
    """Add `cylinder`, or replace the one of the same name."""
    cylinders = {old.name: old for old in muscles.cylinders} | {cylinder.name: cylinder}
    return validate(replace(muscles, cylinders=tuple(cylinders.values())))


def without_muscles(muscles: MuscleSet, names: Iterable[str]) -> MuscleSet:
    """Remove these muscles, and the cylinders that only they used."""
    gone = {muscles.muscle(name).name for name in names}
    kept = tuple(muscle for muscle in muscles.muscles if muscle.name not in gone)
    idle = {wrap.cylinder for name in gone for wrap in muscles.muscle(name).wraps}
    idle -= {wrap.cylinder for muscle in kept for wrap in muscle.wraps}
    cylinders = tuple(c for c in muscles.cylinders if c.name not in idle)
    return MuscleSet(muscles.binding, kept, cylinders)


def without_cylinder(muscles: MuscleSet, name: str) -> MuscleSet:
    """Remove a cylinder. The lines that wrapped it run straight."""
    gone = muscles.cylinder(name)
    kept = tuple(
        replace(m, path=tuple(s for s in m.path if isinstance(s, PathPoint) or s.cylinder != name))
        for m in muscles.muscles
    )
    return MuscleSet(muscles.binding, kept, tuple(c for c in muscles.cylinders if c is not gone))


def with_slimmer_cylinders(
    muscles: MuscleSet, poses: Poses, room: float, slimmest: float = 0.0
) -> MuscleSet:
    """Slim each cylinder to the share `room` of the way to its lines' nearest point in `poses`.

    A point that would leave it under the share `slimmest` of its radius stays inside it.
    """
    radii = np.array([cylinder.radius for cylinder in muscles.cylinders])
    least = slimmest * radii
    for at, distances in Tracer(muscles).end_distances(poses):
        np.minimum.at(radii, at, np.where(room * distances < least[at], np.inf, room * distances))
    slimmer = (replace(c, radius=float(r)) for c, r in zip(muscles.cylinders, radii, strict=True))
    return replace(muscles, cylinders=tuple(slimmer))


def nearer_side(start: Array, end: Array, centre: Array, axis: Array) -> int:
    """Return the `Wrap.side` on which a straight line passes a cylinder."""
    return 1 if dot(cross(start - centre, end - centre), axis) >= 0 else -1


def mirrored_name(name: str) -> str:
    """Swap a name's `.L` and `.R` suffix. A name with no side is returned as it is."""
    return name[:-2] + {".L": ".R", ".R": ".L"}.get(name[-2:], name[-2:])


def mirror_muscle(muscles: MuscleSet, name: str) -> MuscleSet:
    """Copy a muscle and its cylinders to the other side, over any that are there by those names."""
    muscle, move = muscles.muscle(name), _Transfer(muscles.binding, muscles.binding, mirror=True)
    for wrap in muscle.wraps:
        cylinder = move.cylinder(muscles.cylinder(wrap.cylinder))
        muscles = with_cylinder(muscles, replace(cylinder, name=twin_name(cylinder.name)))
    twin = _map_path(muscle, move.point, twin_name)
    return with_muscle(muscles, replace(twin, name=twin_name(name)))


def twin_name(name: str) -> str:
    """Return the name that `mirror_muscle` gives to its copy."""
    if mirrored_name(name) != name:
        return mirrored_name(name)
    return name.removesuffix(" mirrored") if name.endswith(" mirrored") else f"{name} mirrored"


def rebind(muscles: MuscleSet, binding: Binding) -> MuscleSet:
    """Transfer the same lines to another rig, in its proportions."""
    if binding == muscles.binding:
        return muscles
    move = _Transfer(muscles.binding, binding, mirror=False)
    lines = tuple(_map_path(muscle, move.point) for muscle in muscles.muscles)
    return MuscleSet(binding, lines, tuple(map(move.cylinder, muscles.cylinders)))


def with_bones_renamed(muscles: MuscleSet, names: Mapping[str, str]) -> MuscleSet:
    """Rename the set's bones. `names` gives the new name for each old one that has changed."""

    def point(old: PathPoint) -> PathPoint:
        return replace(old, bone=names.get(old.bone, old.bone))

    old = muscles.binding
    binding = replace(
        old,
        bones={names.get(name, name): bone for name, bone in old.bones.items()},
        parts={n: replace(p, bone=names.get(p.bone, p.bone)) for n, p in old.parts.items()},
    )
    lines = tuple(_map_path(muscle, point) for muscle in muscles.muscles)
    cylinders = tuple(replace(c, centre=point(c.centre)) for c in muscles.cylinders)
    return MuscleSet(binding, lines, cylinders)


def _map_path(
    muscle: Muscle, point: Callable[[PathPoint], PathPoint], rename: Callable[[str], str] = str
) -> Muscle:
    """Apply `point` to each of the muscle's points, and `rename` to its cylinders' names."""
    path = (
        point(s) if isinstance(s, PathPoint) else replace(s, cylinder=rename(s.cylinder))
        for s in muscle.path
    )
    return replace(muscle, path=tuple(path))


class _Transfer:
    """A transfer of points and cylinders to another rig or side, through atlas coordinates."""

    def __init__(self, source: Binding, target: Binding, mirror: bool) -> None:
        self.source, self.target, self.mirror = source, target, mirror
        self.signs = _MIRROR if mirror else np.ones(3)

    def point(self, point: PathPoint) -> PathPoint:
        old, new = self._parts(point)
        bone = self.target.parts[new].bone if point.part else self._bone(point)
        standing = parts.in_stance(self.source, point)
        place = self._place(standing, old, new)
        moved = parts.on_bone(self.target, bone, place, new if point.part else "")
        if not point.slide:
            return moved
        shifts = (self._place(standing + shift, old, new) - place for shift in point.slide.shifts)
        slide = replace(point.slide, shifts=tuple(map(vector, shifts)))
        return replace(moved, slide=_mirrored_drive(slide) if self.mirror else slide)

    def cylinder(self, cylinder: Cylinder) -> Cylinder:
        centre, (old, new) = self.point(cylinder.centre), self._parts(cylinder.centre)
        before, after = self.source.bones[cylinder.centre.bone], self.target.bones[centre.bone]
        # In a mirror the axis is turned round as well, so that every line keeps its side.
        axis = rotation.rotate(np.array(before.rotation), cylinder.axis) * self.signs
        axis = rotation.unrotate(np.array(after.rotation), unit(axis) * self.signs[0])
        size = parts.girth(self.target, new) / parts.girth(self.source, old)
        radius, length = cylinder.radius * size, cylinder.length * size
        return Cylinder(cylinder.name, centre, vector(axis), radius, length)

    def _parts(self, point: PathPoint) -> tuple[str, str]:
        """Return the point's part on the source, and the matching part on the target."""
        segment = self.source.bone(point.bone).segment
        part = point.part or _PART_OF.get(segment, segment)
        return part, mirrored_name(part) if self.mirror else part

    def _place(self, place: Array, old: str, new: str) -> Array:
        in_atlas = parts.to_atlas(self.source, old, place)
        return parts.from_atlas(self.target, new, in_atlas * self.signs)

    def _bone(self, point: PathPoint) -> str:
        """Find the bone of the matching segment that starts nearest to where this one would."""
        bone, (old, new) = self.source.bones[point.bone], self._parts(point)
        segment = mirrored_name(bone.segment) if self.mirror else bone.segment
        head = self._place(np.array(bone.head), old, new)
        alike = {name: b for name, b in self.target.bones.items() if b.segment == segment}
        # Bones often start at the same place, so a name that is alike breaks the tie.
        order = sorted(alike, key=lambda name: -len(set(name) & set(point.bone)))
        gaps = {n: round(float(norm(alike[n].head - head)) * self.target.metres, 4) for n in order}
        return min(gaps, key=gaps.__getitem__, default=self.target.parts[new].bone)


def _mirrored_drive(slide: Slide) -> Slide:
    """Drive a slide from the other side. The trunk's bending and rotation change their sign."""
    angle = mirrored_name(slide.angle)
    sign = -1 if angle == slide.angle and not COORDINATES[angle].axis[0] else 1
    return Slide(angle, sign * slide.first, sign * slide.last, slide.shifts)


def validate(muscles: MuscleSet) -> MuscleSet:
    """Return `muscles` if the set can be traced, and raise `WindedError` if not."""
    cylinders = [cylinder.name for cylinder in muscles.cylinders]
    for kind, names in (("muscle", muscles.names), ("cylinder", cylinders)):
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise WindedError(f"Two {kind}s are called '{twice}'; rename one.")
        if not all(name.strip() for name in names):
            raise WindedError(f"A {kind} has no name; give it one.")
    for cylinder in muscles.cylinders:
        _check_point(muscles.binding, cylinder.centre, cylinder.name)
        if not (0 <= cylinder.radius < np.inf and TINY < norm(cylinder.axis) < np.inf):
            raise WindedError(
                f"The cylinder '{cylinder.name}' has no axis or a bad radius; give it a direction"
                " and a radius of 0 or more."
            )
    for muscle in muscles.muscles:
        _check_muscle(muscles, muscle)
    return muscles


def _check_muscle(muscles: MuscleSet, muscle: Muscle) -> None:
    path = muscle.path
    if len(path) < 2 or isinstance(path[0], Wrap) or isinstance(path[-1], Wrap):
        raise WindedError(f"'{muscle.name}' must start and end at a point; add one.")
    if not 0 < muscle.force < np.inf:
        raise WindedError(f"'{muscle.name}' has a force of {muscle.force}; give it one above 0.")
    if muscle.region not in RATES:
        raise unknown("region", muscle.region, RATES)
    for point in muscle.points:
        _check_point(muscles.binding, point, muscle.name)
    for wrap in muscle.wraps:
        muscles.cylinder(wrap.cylinder)
        if wrap.side not in (1, -1) or not math.isfinite(wrap.middle):
            raise WindedError(
                f"'{muscle.name}' passes '{wrap.cylinder}' on no clear side; give a side of 1 or -1"
                " and a finite angle."
            )


def _check_point(binding: Binding, point: PathPoint, owner: str) -> None:
    binding.bone(point.bone)
    if point.part and point.part not in parts.PARTS:
        raise unknown("part", point.part, parts.PARTS)
    if not all(map(math.isfinite, point.offset)):
        raise WindedError(f"A point of '{owner}' is not at a finite place; correct it.")
    if slide := point.slide:
        if slide.angle not in COORDINATES:
            raise unknown("joint angle", slide.angle, COORDINATES)
        has_range = TINY < abs(slide.last - slide.first) < np.inf
        if not (has_range and len(slide.shifts) > 1 and np.isfinite(slide.shifts).all()):
            raise WindedError(
                f"A moving point of '{owner}' has a bad slide; give it two different angles, and"
                " two or more finite shifts."
            )
