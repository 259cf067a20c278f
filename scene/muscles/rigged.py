"""A rig's muscles as they are now: its record, changed by where the empties have been put."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

from bpy.types import Object

from ...core.errors import WindedError, listing
from ...core.muscles import edits
from ...core.muscles.elongation import Elongation
from ...core.muscles.model import MuscleSet, Point, vector
from ...core.muscles.moments import Levers
from ...core.muscles.tracing import Tracer
from .. import memo
from . import empties, record
from .empties import Seat
from .properties import has_muscles
from .record import MuscleRecord


@dataclass(frozen=True, eq=False)
class Rigged(MuscleRecord):
    moving: tuple[str, ...] = ()
    """The cylinders that do not sit still on a bone, and must be read at every frame."""
    _elongations: dict[str, Elongation] = field(default_factory=dict, init=False)

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self.muscles)

    @cached_property
    def levers(self) -> Levers:
        return Levers(self.tracer)

    def elongation(self, reference: str) -> Elongation:
        if reference not in self._elongations:
            self._elongations[reference] = Elongation.of(self.tracer, reference)
        return self._elongations[reference]


def current(armature: Object) -> Rigged:
    """The same object for as long as nothing about the muscles changes."""
    if not has_muscles(armature):
        raise WindedError(f"'{armature.name}' has no muscles; add them first.")
    stored = record.read(armature)
    if stored.has_moved:  # and with it the empties, to where they mean nothing
        return _checked(armature, Rigged(stored.muscles, stored.roles, stored.height))
    seats = {name: empties.seat_of(item) for name, item in cylinders_of(armature).items()}
    handles = {
        stop: (seat, vector(item.location))
        for stop, item in handles_of(armature).items()
        if (seat := empties.seat_of(item))
    }
    editing = armature.winded_muscles.editing

    def make() -> Rigged:
        muscles = _with_handles(stored.muscles, editing, handles)
        return _checked(armature, _with_cylinders(replace(stored, muscles=muscles), seats))

    return memo.remembered(armature, "rigged", (stored, seats, editing, handles), make)


def cylinders_of(armature: Object) -> dict[str, Object]:
    return empties.linked(armature.winded_muscles.cylinders)


def handles_of(armature: Object) -> dict[int, Object]:
    """By their place along the path of the muscle that is being edited."""
    own = armature.winded_muscles
    return {int(name): item for name, item in empties.linked(own.handles).items()}


def _with_cylinders(stored: MuscleRecord, seats: dict[str, Seat | None]) -> Rigged:
    muscles, cylinders, moving = stored.muscles, [], []
    for cylinder in stored.muscles.cylinders:
        if cylinder.name not in seats:
            muscles = edits.without_cylinder(muscles, cylinder.name)
        elif (seat := seats[cylinder.name]) and seat[0] in muscles.binding.bones:
            cylinders.append(empties.seated_cylinder(cylinder, seat))
        else:
            cylinders.append(cylinder)
            moving.append(cylinder.name)
    muscles = replace(muscles, cylinders=tuple(cylinders))
    return Rigged(muscles, stored.roles, stored.height, tuple(moving))


def _with_handles(
    muscles: MuscleSet, name: str, handles: dict[int, tuple[Seat, tuple[float, float, float]]]
) -> MuscleSet:
    if name not in muscles.names:
        return muscles
    path = list(muscles.muscle(name).path)
    for stop, (seat, location) in handles.items():
        if isinstance(old := path[stop], Point) and seat[0] in muscles.binding.bones:
            point = empties.seated_point(old, seat)
            # The handle of a sliding part is carried by its parent inverse: see `live`.
            path[stop] = replace(point, offset=location) if point.part else point
    return edits.with_muscle(muscles, replace(muscles.muscle(name), path=tuple(path)))


def _checked(armature: Object, rigged: Rigged) -> Rigged:
    if lost := [bone for bone in rigged.tracer.bones if bone not in armature.data.bones]:
        raise WindedError(
            f"'{armature.name}' has lost bones that carry muscles ({listing(lost)}); bring them"
            " back, or remove the muscles and add them again."
        )
    return rigged
