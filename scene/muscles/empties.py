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
from ...core.muscles.model import Binding, Cylinder, Point, vector
from .properties import MARK

Seat = tuple[str, tuple[float, ...]]
"""A bone, and the first three rows of a matrix in that bone's coordinates."""

_HANDLE_METRES = 0.008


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


def place_point(item: Object, armature: Object, point: Point) -> None:
    """Its location is then measured from the bone's head, as the point's is."""
    item.parent, item.parent_type, item.parent_bone = armature, "BONE", point.bone
    item.matrix_parent_inverse = mount(armature.data.bones[point.bone]).inverted()
    item.location = point.offset


def mount(bone: Bone) -> Matrix:
    """Where Blender hangs a bone's children, in the bone's coordinates."""
    if bone.use_relative_parent:
        return bone.matrix_local.inverted()
    return Matrix.Translation((0, bone.length, 0))


def linked(links: Any) -> dict[str, Object]:
    """By name, without those that the user has deleted, whose only user is then the link."""
    return {link.name: item for link in links if (item := link.item) and item.users > 1}


def seat_of(item: Object) -> Seat | None:
    """None unless it sits still on a bone."""
    rig, data = item.parent, item.animation_data
    is_keyed = data and (data.action or data.drivers or data.nla_tracks)
    if is_keyed or item.constraints or not rig or item.parent_type != "BONE":
        return None
    bone = rig.data.bones.get(item.parent_bone) if rig.type == "ARMATURE" else None
    if bone is None:
        return None
    matrix = mount(bone) @ item.matrix_parent_inverse @ item.matrix_basis
    if item.empty_display_size != 1:
        matrix = matrix @ Matrix.Scale(item.empty_display_size, 4)
    return bone.name, (*matrix[0], *matrix[1], *matrix[2])


def seated_point(point: Point, seat: Seat) -> Point:
    """On another bone, it no longer follows its part."""
    bone, matrix = seat
    return Point(bone, vector(matrix[3::4]), point.part if bone == point.bone else "")


def seated_cylinder(cylinder: Cylinder, seat: Seat) -> Cylinder:
    _, axis, radius = shape(np.reshape(seat[1], (3, 4)))
    return replace(
        cylinder,
        centre=seated_point(cylinder.centre, seat),
        axis=vector(unit(axis)),
        radius=float(radius),
        length=2 * float(norm(axis)),
    )


def shape(matrices: Array) -> tuple[Array, Array, Array]:
    """The centres, axes and radii of empties. One that is squashed flat still has its axis."""
    x, y, z, centres = (matrices[..., :3, column] for column in range(4))
    for fallback in (np.cross(unit(x), unit(y)), Z):
        z = np.where(norm(z)[..., None] > TINY, z, fallback * norm(x + y + TINY)[..., None])
    return centres, z, (norm(x) + norm(y)) / 2


def _new(name: str, look: str) -> Object:
    item = bpy.data.objects.new(name, None)
    item.empty_display_type, item.show_in_front, item[MARK] = look, True, True
    return item
