"""A rig's muscles as they are now: its record, changed by where the empties have been put."""

from __future__ import annotations

from dataclasses import replace

from bpy.types import Object

from ...core.errors import WindedError, listing
from ...core.muscles import edits
from ...core.muscles.model import MuscleSet, PathPoint, Vector, vector
from .. import memo
from . import empties, record
from .empties import Seat
from .properties import has_muscles
from .record import RigMuscles


def current(armature: Object) -> RigMuscles:
    """Return the rig's muscles, which are the same object until something about them changes."""
    if not has_muscles(armature):
        raise WindedError(f"'{armature.name}' has no muscles; add them first.")
    stored = record.read(armature)
    if stored.has_moved:  # and with it the empties, to where they mean nothing
        return _check_bones(armature, stored)
    seats = {name: empties.seat_of(item) for name, item in cylinders_of(armature).items()}
    handles = {
        stop: (seat, vector(item.location))
        for stop, item in handles_of(armature).items()
        if (seat := empties.seat_of(item))
    }
    editing = armature.winded_muscles.editing

    def make() -> RigMuscles:
        muscles = _with_handles(stored.muscles, editing, handles)
        return _check_bones(armature, _with_cylinders(replace(stored, muscles=muscles), seats))

    return memo.remembered(armature, "state", (stored, seats, editing, handles), make)


def cylinders_of(armature: Object) -> dict[str, Object]:
    """Map each cylinder's name to its empty."""
    return empties.linked_objects(armature.winded_muscles.cylinders)


def handles_of(armature: Object) -> dict[int, Object]:
    """Map each point's index, in the path of the muscle being edited, to its handle."""
    own = armature.winded_muscles
    return {int(name): item for name, item in empties.linked_objects(own.handles).items()}


def _with_cylinders(stored: RigMuscles, seats: dict[str, Seat | None]) -> RigMuscles:
    """Update the cylinders from their empties. One whose empty was deleted is removed."""
    muscles, cylinders, moving = stored.muscles, [], []
    for cylinder in stored.muscles.cylinders:
        if cylinder.name not in seats:
            muscles = edits.without_cylinder(muscles, cylinder.name)
        elif (seat := seats[cylinder.name]) and seat[0] in muscles.binding.bones:
            cylinders.append(empties.cylinder_at_seat(cylinder, seat))
        else:
            cylinders.append(cylinder)
            moving.append(cylinder.name)
    muscles = replace(muscles, cylinders=tuple(cylinders))
    return replace(stored, muscles=muscles, moving=tuple(moving))


def _with_handles(
    muscles: MuscleSet, name: str, handles: dict[int, tuple[Seat, Vector]]
) -> MuscleSet:
    """Update the points of the muscle `name` from their handles."""
    if name not in muscles.names:
        return muscles
    path = list(muscles.muscle(name).path)
    for stop, (seat, location) in handles.items():
        if isinstance(old := path[stop], PathPoint) and seat[0] in muscles.binding.bones:
            point = empties.point_at_seat(old, seat)
            # The handle of a sliding part is carried by its parent inverse: see `live`.
            path[stop] = replace(point, offset=location) if point.part else point
    return edits.with_muscle(muscles, replace(muscles.muscle(name), path=tuple(path)))


def _check_bones(armature: Object, rig: RigMuscles) -> RigMuscles:
    if lost := [bone for bone in rig.tracer.bones if bone not in armature.data.bones]:
        raise WindedError(
            f"'{armature.name}' has lost bones that carry muscles ({listing(lost)}); bring them"
            " back, or remove the muscles and add them again."
        )
    return rig
