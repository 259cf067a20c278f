"""Edit one muscle of a rig. Each edit starts from the set as the empties have left it."""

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
from ..core.muscles import edits, model
from ..core.muscles.model import Cylinder, Muscle, MuscleSet, PathPoint, Wrap, vector
from ..core.muscles.tracing import Tracer
from ..core.skeleton.skeleton import Poses
from ..scene.muscles import objects, poses, state

_NEW_RADIUS = 0.025  # metres: about that of the atlas's cylinders at the elbow and knee
_OFF_THE_BONE = 0.04  # metres: a new line starts in front of its bones, where it can be seen


def edit(armature: Object, name: str) -> None:
    """Put handles on this muscle. An empty name takes the handles away."""
    muscles = state.current(armature).muscles
    objects.change(armature, muscles, name and muscles.muscle(name).name)


def add(armature: Object, name: str, group: str, origin: str, insertion: str) -> None:
    """Add a straight line between the middles of two bones, a little in front of them."""
    muscles = state.current(armature).muscles
    _check_free(muscles, name)
    path = tuple(_beside(armature, muscles, bone) for bone in (origin, insertion))
    objects.change(armature, edits.with_muscle(muscles, Muscle(name, group, path)), name)


def describe(armature: Object, name: str, /, **fields: str | float) -> None:
    """Change a muscle's name, group, force or region."""
    muscles = state.current(armature).muscles
    muscle = replace(muscles.muscle(name), **fields)  # type: ignore[arg-type]
    if muscle.name != name:
        _check_free(muscles, muscle.name)
    editing = armature.winded_muscles.editing
    changed = edits.with_muscle(muscles, muscle, replacing=name)
    objects.change(armature, changed, muscle.name if editing == name else editing, muscle.name)


def delete(armature: Object, name: str) -> None:
    muscles, editing = state.current(armature).muscles, armature.winded_muscles.editing
    if muscles.names == (name,):
        raise WindedError(f"'{name}' is the last muscle; use Remove Muscles instead.")
    remaining = edits.without_muscles(muscles, [name])
    objects.change(armature, remaining, "" if editing == name else editing)


def mirror(armature: Object, name: str) -> str:
    """Copy a muscle to the other side, and return the name of the copy."""
    muscles = edits.mirror_muscle(state.current(armature).muscles, name)
    objects.change(armature, muscles, armature.winded_muscles.editing)
    return edits.twin_name(name)


class PathEditor:
    """An editor for one stop of the muscle being edited, which works in the present pose."""

    def __init__(self, armature: Object, index: int) -> None:
        self.armature, self.index = armature, index
        self.muscles = state.current(armature).muscles
        if not armature.winded_muscles.editing:
            raise WindedError("No muscle is being edited; choose one, and press Edit.")
        self.muscle = self.muscles.muscle(armature.winded_muscles.editing)
        self.stops = list(self.muscle.path)
        if not 0 <= index < len(self.stops):
            raise WindedError(
                f"'{self.muscle.name}' has no stop {index}; choose from 0 to {len(self.stops) - 1}."
            )

    def add_point(self) -> None:
        """Insert a point midway to the next stop."""
        before, start, end = self._span()
        self._insert(self._pin(before, (start + end) / 2))

    def add_cylinder(self) -> None:
        """Insert a cylinder that just touches the line, on the side of the bone."""
        before, start, end = self._span()
        middle, radius = (start + end) / 2, _NEW_RADIUS / self.muscles.binding.metres
        pose = self._pose([before.bone])
        ways = pose.head(before.bone)[0] - middle, X, Z
        axis = unit(next((a for way in ways if norm(a := cross(end - start, way)) > TINY), Z))
        centre = middle + radius * unit(cross(axis, end - start))
        names = (f"{number} {self.muscle.name}" for number in count(1))
        name = next(n for n in names if all(n != c.name for c in self.muscles.cylinders))
        local = vector(rotation.unrotate(pose.rotation(before.bone)[0], axis))
        seat = self._pin(replace(before, part=""), centre)
        cylinder = Cylinder(name, seat, local, radius, model.CYLINDER_LENGTH * radius)
        self.muscles = edits.with_cylinder(self.muscles, cylinder)
        self._insert(Wrap(name, edits.nearer_side(start, end, centre, axis)))

    def flip(self) -> None:
        """Make the line pass this cylinder on its other side."""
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
        """Attach the stop to another bone, without moving it."""
        stop, seat = self.stops[self.index], PathPoint(bone, (0.0, 0.0, 0.0))
        self.muscles.binding.bone(bone)
        if isinstance(stop, PathPoint):
            self.stops[self.index] = self._pin(seat, self._locate(stop))
        else:
            old = self.muscles.cylinder(stop.cylinder)
            tip = replace(old.centre, offset=vector(np.add(old.centre.offset, old.axis)))
            centre, tip = (self._pin(seat, self._locate(point)) for point in (old.centre, tip))
            new = replace(old, centre=centre, axis=vector(np.subtract(tip.offset, centre.offset)))
            self.muscles = edits.with_cylinder(self.muscles, new)
        self._store()

    def empty(self) -> Object | None:
        """Return the empty that shows the stop."""
        stop = self.stops[self.index]
        if isinstance(stop, Wrap):
            return state.cylinders_of(self.armature).get(stop.cylinder)
        return state.handles_of(self.armature).get(self.index)

    def _span(self) -> tuple[PathPoint, Array, Array]:
        """Return the last point up to this stop, and the positions of this stop and the next."""
        self.index = min(self.index, len(self.stops) - 2)
        before = [stop for stop in self.stops[: self.index + 1] if isinstance(stop, PathPoint)][-1]
        ends = (
            stop if isinstance(stop, PathPoint) else self.muscles.cylinder(stop.cylinder).centre
            for stop in self.stops[self.index : self.index + 2]
        )
        start, end = map(self._locate, ends)
        return before, start, end

    def _locate(self, point: PathPoint) -> Array:
        tracer = self._tracer(point)
        return tracer.locate(point, self._pose(tracer.bones))

    def _pin(self, point: PathPoint, place: Array) -> PathPoint:
        tracer = self._tracer(point)
        return tracer.pin(point, place, self._pose(tracer.bones))

    def _tracer(self, point: PathPoint) -> Tracer:
        return Tracer(MuscleSet(self.muscles.binding, (Muscle("", "", (point, point)),), ()))

    def _pose(self, bones: Collection[str]) -> Poses:
        every = tuple(dict.fromkeys([*bones, *state.current(self.armature).tracer.bones]))
        return poses.as_posed(self.armature, bpy.context.evaluated_depsgraph_get(), every).poses

    def _insert(self, stop: PathPoint | Wrap) -> None:
        self.stops.insert(self.index + 1, stop)
        self._store()

    def _store(self) -> None:
        muscles = edits.with_muscle(self.muscles, replace(self.muscle, path=tuple(self.stops)))
        objects.change(self.armature, muscles, self.muscle.name)


def _check_free(muscles: MuscleSet, name: str) -> None:
    if name in muscles.names:
        raise WindedError(f"There is already a muscle '{name}'; choose another name.")


def _beside(armature: Object, muscles: MuscleSet, bone: str) -> PathPoint:
    turn = np.array(muscles.binding.bone(bone).rotation)
    forward = rotation.unrotate(turn, [0.0, -_OFF_THE_BONE / muscles.binding.metres, 0.0])
    middle = np.array([0.0, armature.data.bones[bone].length / 2, 0.0])
    return PathPoint(bone, vector(middle + forward))
