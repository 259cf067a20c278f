"""Cylinders and points as empties on bones.

A cylinder's axis is its empty's Z axis. Its radius is the mean of the X and Y scales, times the
display size.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Bone, Object
from mathutils import Matrix, Vector

from ...core.arrays import TINY, Array, Z, norm, unit
from ...core.muscles.model import Binding, Cylinder, PathPoint, vector
from .properties import MARK

Seat = tuple[str, tuple[float, ...]]
"""An empty's parent bone, and the first three rows of its matrix in that bone's coordinates."""

_HANDLE_METRES = 0.008  # a little over a line's radius, so that a handle can be picked


def new_cylinder(name: str) -> Object:
    return _new(name, "SINGLE_ARROW")


def new_handle(name: str, binding: Binding) -> Object:
    item = _new(name, "SPHERE")
    item.empty_display_size = _HANDLE_METRES / binding.metres
    item.lock_rotation = item.lock_scale = True, True, True
    return item


def place_cylinder(item: Object, armature: Object, cylinder: Cylinder) -> None:
    place_point(item, armature, cylinder.centre)
    turn = Vector(cylinder.axis).to_track_quat("Z", "Y")
    size = cylinder.radius, cylinder.radius, max(cylinder.length / 2, TINY)
    item.matrix_basis = Matrix.LocRotScale(cylinder.centre.offset, turn, size)
    item.empty_display_size = 1.0


def place_point(item: Object, armature: Object, point: PathPoint) -> None:
    """Parent an empty to the point's bone, so that its location is the point's offset."""
    item.parent, item.parent_type, item.parent_bone = armature, "BONE", point.bone
    item.matrix_parent_inverse = child_matrix(armature.data.bones[point.bone]).inverted()
    item.location = point.offset


def child_matrix(bone: Bone) -> Matrix:
    """Return the matrix on which Blender hangs a bone's children, in the bone's coordinates."""
    if bone.use_relative_parent:
        return bone.matrix_local.inverted()
    return Matrix.Translation((0, bone.length, 0))


def linked_objects(links: Any) -> dict[str, Object]:
    """Map names to objects, but for those that the user has deleted, which only the link uses."""
    return {link.name: item for link in links if (item := link.item) and item.users > 1}


def seat_of(item: Object) -> Seat | None:
    """Return the empty's seat, or None if it is animated, constrained or not on a bone."""
    rig, data = item.parent, item.animation_data
    is_keyed = data and (data.action or data.drivers or data.nla_tracks)
    if is_keyed or item.constraints or not rig or item.parent_type != "BONE":
        return None
    bone = rig.data.bones.get(item.parent_bone) if rig.type == "ARMATURE" else None
    if bone is None:
        return None
    matrix = child_matrix(bone) @ item.matrix_parent_inverse @ item.matrix_basis
    if item.empty_display_size != 1:
        matrix = matrix @ Matrix.Scale(item.empty_display_size, 4)
    return bone.name, (*matrix[0], *matrix[1], *matrix[2])


def point_at_seat(point: PathPoint, seat: Seat) -> PathPoint:
    """Move a point to its empty's seat. On another bone, it no longer follows its part."""
    bone, matrix = seat
    offset = vector(matrix[3::4])
    return replace(point, offset=offset) if bone == point.bone else PathPoint(bone, offset)


def cylinder_at_seat(cylinder: Cylinder, seat: Seat) -> Cylinder:
    """Give a cylinder the position, axis and size of its empty's seat."""
    _, axis, radius = decompose(np.reshape(seat[1], (3, 4)))
    centre, length = point_at_seat(cylinder.centre, seat), 2 * float(norm(axis))
    return Cylinder(cylinder.name, centre, vector(unit(axis)), float(radius), length)


def decompose(matrices: Array) -> tuple[Array, Array, Array]:
    """Return the centres, axes and radii of empties. One that is squashed flat keeps an axis."""
    x, y, z, centres = (matrices[..., :3, column] for column in range(4))
    for fallback in (np.cross(unit(x), unit(y)), Z):
        z = np.where(norm(z)[..., None] > TINY, z, fallback * norm(x + y + TINY)[..., None])
    return centres, z, (norm(x) + norm(y)) / 2


def _new(name: str, look: str) -> Object:
    item = bpy.data.objects.new(name, None)
    item.empty_display_type, item.show_in_front, item[MARK] = look, True, True
    return item
