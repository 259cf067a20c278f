"""What the user can do to one muscle. Each starts from the set as the empties have left it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from itertools import count

import bpy
import numpy as np
from bpy.types import Object

from ..core import rotation
from ..core.arrays import TINY, Array, X, Z, cross, norm, unit
from ..core.errors import WindedError
from ..core.muscles import edits
from ..core.muscles.model import Cylinder, Muscle, MuscleSet, Point, Wrap, vector
from ..core.muscles.tracing import Tracer
from ..core.skeleton.skeleton import Poses
from ..scene.muscles import outfit, poses, rigged

_NEW_RADIUS, _OFF_THE_BONE = 0.025, 0.04  # metres


def edit(armature: Object, name: str) -> None:
    """Put handles on this muscle, or with no name on none."""
    muscles = rigged.current(armature).muscles
    outfit.change(armature, muscles, name and muscles.muscle(name).name)


def add(armature: Object, name: str, group: str, origin: str, insertion: str) -> None:
    """A straight line between the middles of two bones, a little in front of them."""
    muscles = rigged.current(armature).muscles
    _check_free(muscles, name)
    path = tuple(_beside(armature, muscles, bone) for bone in (origin, insertion))
    outfit.change(armature, edits.with_muscle(muscles, Muscle(name, group, path)), name)


def describe(armature: Object, name: str, /, **fields: str | float) -> None:
    """Change its name, group, force or region."""
    muscles = rigged.current(armature).muscles
    muscle = replace(muscles.muscle(name), **fields)  # type: ignore[arg-type]
    if muscle.name != name:
        _check_free(muscles, muscle.name)
    editing = armature.winded_muscles.editing
    changed = edits.with_muscle(muscles, muscle, replacing=name)
    outfit.change(armature, changed, muscle.name if editing == name else editing, muscle.name)


def delete(armature: Object, name: str) -> None:
    muscles, editing = rigged.current(armature).muscles, armature.winded_muscles.editing
    if muscles.names == (name,):
        raise WindedError(f"'{name}' is the last muscle; use Remove Muscles instead.")
    outfit.change(
        armature, edits.without_muscles(muscles, [name]), "" if editing == name else editing
    )


def mirror(armature: Object, name: str) -> str:
    """Returns the name of the copy."""
    muscles = edits.mirrored(rigged.current(armature).muscles, name)
    outfit.change(armature, muscles, armature.winded_muscles.editing)
    return edits.twin_name(name)


class PathEditor:
    """Changes to one stop along the muscle that is being edited, made in the pose on show."""

    def __init__(self, armature: Object, index: int) -> None:
        self.armature, self.index = armature, index
        self.muscles = rigged.current(armature).muscles
        if not armature.winded_muscles.editing:
            raise WindedError("No muscle is being edited; choose one, and press Edit.")
        self.muscle = self.muscles.muscle(armature.winded_muscles.editing)
        self.stops = list(self.muscle.path)
        if not 0 <= index < len(self.stops):
            raise WindedError(
                f"'{self.muscle.name}' has no stop {index}; choose from 0 to {len(self.stops) - 1}."
            )

    def add_point(self) -> None:
        before, start, end = self._span()
        self._insert(self._pinned(before, (start + end) / 2))

    def add_cylinder(self) -> None:
        """Just touching the line, on the side of the bone."""
        before, start, end = self._span()
        middle, radius = (start + end) / 2, _NEW_RADIUS / self.muscles.binding.metres
        pose = self._pose([before.bone])
        ways = pose.head(before.bone)[0] - middle, X, Z
        axis = unit(next((a for way in ways if norm(a := cross(end - start, way)) > TINY), Z))
        centre = middle + radius * unit(cross(axis, end - start))
        names = (f"{number} {self.muscle.name}" for number in count(1))
        name = next(n for n in names if all(n != c.name for c in self.muscles.cylinders))
        local = vector(rotation.unrotate(pose.rotation(before.bone)[0], axis))
        seat = self._pinned(replace(before, part=""), centre)
        self.muscles = edits.with_cylinder(
            self.muscles, Cylinder(name, seat, local, radius, 3 * radius)
        )
        self._insert(Wrap(name, edits.nearer_side(start, end, centre, axis)))

    def flip(self) -> None:
        wrap = self.stops[self.index]
        if not isinstance(wrap, Wrap):
            raise WindedError("A point has no side to flip; choose a cylinder.")
        self.stops[self.index] = replace(wrap, side=-wrap.side, middle=2 * np.pi - wrap.middle)
        self._store()

    def remove(self) -> None:
        stop = self.stops.pop(self.index)
        self.muscles = edits.with_muscle(self.muscles, replace(self.muscle, path=tuple(self.stops)))
        used = {wrap.cylinder for muscle in self.muscles.muscles for wrap in muscle.wraps}
        if isinstance(stop, Wrap) and stop.cylinder not in used:
            self.muscles = edits.without_cylinder(self.muscles, stop.cylinder)
        self._store()

    def attach(self, bone: str) -> None:
        """To another bone, without moving."""
        stop, seat = self.stops[self.index], Point(bone, (0.0, 0.0, 0.0))
        self.muscles.binding.bone(bone)
        if isinstance(stop, Point):
            self.stops[self.index] = self._pinned(seat, self._place(stop))
        else:
            old = self.muscles.cylinder(stop.cylinder)
            tip = replace(old.centre, offset=vector(np.add(old.centre.offset, old.axis)))
            centre, tip = (self._pinned(seat, self._place(point)) for point in (old.centre, tip))
            new = replace(old, centre=centre, axis=vector(np.subtract(tip.offset, centre.offset)))
            self.muscles = edits.with_cylinder(self.muscles, new)
        self._store()

    def empty(self) -> Object | None:
        stop = self.stops[self.index]
        if isinstance(stop, Wrap):
            return rigged.cylinders_of(self.armature).get(stop.cylinder)
        return rigged.handles_of(self.armature).get(self.index)

    def _span(self) -> tuple[Point, Array, Array]:
        """The last point up to this stop, and the ends of the stretch to the next stop."""
        self.index = min(self.index, len(self.stops) - 2)
        before = [stop for stop in self.stops[: self.index + 1] if isinstance(stop, Point)][-1]
        ends = (
            stop if isinstance(stop, Point) else self.muscles.cylinder(stop.cylinder).centre
            for stop in self.stops[self.index : self.index + 2]
        )
        start, end = map(self._place, ends)
        return before, start, end

    def _place(self, point: Point) -> Array:
        tracer = self._tracer(point)
        return tracer.located(point, self._pose(tracer.bones))

    def _pinned(self, point: Point, place: Array) -> Point:
        tracer = self._tracer(point)
        return tracer.pinned(point, place, self._pose(tracer.bones))

    def _tracer(self, point: Point) -> Tracer:
        return Tracer(MuscleSet(self.muscles.binding, (Muscle("", "", (point, point)),), ()))

    def _pose(self, bones: Collection[str]) -> Poses:
        every = tuple(dict.fromkeys([*bones, *rigged.current(self.armature).tracer.bones]))
        return poses.as_posed(self.armature, bpy.context.evaluated_depsgraph_get(), every).poses

    def _insert(self, stop: Point | Wrap) -> None:
        self.stops.insert(self.index + 1, stop)
        self._store()

    def _store(self) -> None:
        muscles = edits.with_muscle(self.muscles, replace(self.muscle, path=tuple(self.stops)))
        outfit.change(self.armature, muscles, self.muscle.name)


def _check_free(muscles: MuscleSet, name: str) -> None:
    if name in muscles.names:
        raise WindedError(f"There is already a muscle '{name}'; choose another name.")


def _beside(armature: Object, muscles: MuscleSet, bone: str) -> Point:
    turn = np.array(muscles.binding.bone(bone).rotation)
    forward = rotation.unrotate(turn, [0.0, -_OFF_THE_BONE / muscles.binding.metres, 0.0])
    return Point(bone, vector(forward + np.array([0.0, armature.data.bones[bone].length / 2, 0.0])))
