"""Armature objects, read as skeletons and humanoids."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import DTypeLike

from ..core import limits, rotation
from ..core.arrays import Array
from ..core.errors import WindedError
from ..core.files import StrPath
from ..core.formats.bone_maps import read_bone_map
from ..core.skeleton import stance
from ..core.skeleton.humanoid import Humanoid
from ..core.skeleton.skeleton import Poses, Skeleton
from . import memo
from .arguments import wrong_kind
from .properties.fatigue_panel import stored_bone_map
from .storage import panel_version

GivenBoneMap = StrPath | Mapping[str, Any] | None
"""A bone map's file, a mapping of roles to bones, or None for the armature's own."""

_Y_TO_Z = rotation.from_rotvec(np.array([np.pi / 2, 0.0, 0.0]))  # a bone points along its Y
_FLAT = 1e-6  # a bone that is scaled thinner has no axes to tell its roll by


def check_armature(armature: object) -> Object:
    """Return `armature` if it is an armature object that can be read, or else raise an error."""
    if not isinstance(armature, Object):
        raise wrong_kind(armature, "an armature object", "select or pass one")
    try:
        kind = armature.type
    except ReferenceError:
        raise WindedError(
            "The armature has been deleted, or its file closed; look it up again by its name."
        ) from None
    if kind != "ARMATURE":
        raise WindedError(f"'{armature.name}' is not an armature; select the character's rig.")
    if armature.mode == "EDIT":
        raise WindedError(f"'{armature.name}' is in Edit Mode; switch to Object or Pose Mode.")
    if reason := panel_version.obstacle(armature):
        raise WindedError(reason)
    limits.check_bones(f"'{armature.name}'", len(armature.data.bones))
    if armature.pose is None or len(armature.pose.bones) != len(armature.data.bones):
        bpy.context.view_layer.update()  # a rig that a script has just made has no pose yet
    return armature


def is_read_only(item: Object) -> bool:
    """Tell whether an object is linked, or is a library override that cannot be edited."""
    override = item.override_library
    return bool(item.library or (override and override.is_system_override))


def check_editable(armature: Object, in_order_to: str) -> None:
    if is_read_only(armature):
        raise WindedError(
            f"'{armature.name}' is linked, so it cannot {in_order_to}; make an editable library"
            " override of it."
        )


def is_plain(armature: Object) -> bool:
    """Tell whether every bone simply follows its keys and its parent, unlike in a control rig."""
    data = armature.animation_data
    if data and any(curve.data_path.startswith("pose.bones") for curve in data.drivers):
        return False
    return not any(
        bone.constraints or not bone.bone.use_inherit_rotation for bone in armature.pose.bones
    )


def read_humanoid(
    armature: Object, bone_map: GivenBoneMap = None, world: Array | None = None
) -> Humanoid:
    """Read the rest pose with its roles: from `bone_map`, or the panel's map, or else detected."""
    skeleton = read_skeleton(armature, world)
    bones = stored_bone_map(armature) if bone_map is None else read_bone_map(bone_map, skeleton)
    arrays = skeleton.heads, skeleton.tails, skeleton.rotations, skeleton.deforms
    key = repr(bones), skeleton.names, skeleton.parents, [each.tobytes() for each in arrays]
    known = memo.remembered(
        armature, "humanoid", key, lambda: Humanoid.of(armature.name, skeleton, bones)
    )
    humanoid = Humanoid(known.skeleton, dict(known.roles))  # scripts are handed the roles
    if bones or stance.rests_standing(humanoid):
        return humanoid
    posed = read_matrices(armature.pose.bones, "matrix")[None]
    poses = Poses(tuple(armature.pose.bones.keys()), posed[..., :3, 3], orientations(posed))
    return stance.uncrossed(humanoid, poses)


def read_skeleton(armature: Object, world: Array | None = None) -> Skeleton:
    """Read the rest pose under the `world` matrix, or else where the armature stands now."""
    bones = armature.data.bones
    world = np.array(armature.matrix_world) if world is None else world
    matrices = world @ read_matrices(bones, "matrix_local")
    tails, deforms = np.empty((len(bones), 3), "f4"), np.empty(len(bones), bool)
    bones.foreach_get("tail_local", tails.ravel())
    bones.foreach_get("use_deform", deforms)
    # Blender lists bones depth first, so parents come before their children.
    index = {bone.name: i for i, bone in enumerate(bones)}
    parents = tuple(index[bone.parent.name] if bone.parent else -1 for bone in bones)
    tails = tails @ world[:3, :3].T + world[:3, 3]
    return Skeleton(
        tuple(index), parents, matrices[:, :3, 3], tails, orientations(matrices), deforms
    )


def read_matrices(collection: Any, attribute: str) -> Array:
    """Read a matrix attribute of every item in a collection, as `(items, 4, 4)`."""
    matrices = np.empty((len(collection), 4, 4), "f4")
    collection.foreach_get(attribute, matrices.ravel())
    return matrices.swapaxes(1, 2)


def axes_of(matrices: Array, dtype: DTypeLike = None) -> Array:
    """Lay matrices out as `(axis, component, ...)`, so that NumPy runs along unbroken rows."""
    return np.ascontiguousarray(np.moveaxis(matrices[..., :3, :3], (-1, -2), (0, 1)), dtype)


def volumes(x: Array, y: Array, z: Array) -> Array:
    """Find the determinants of matrices, given their `axes_of`."""
    return (_cross(x, y) * z).sum(axis=0)


def orientations(matrices: Array) -> Array:
    """Extract quaternions from bone matrices that may be stretched, sheared or mirrored."""
    x, y, z = axes_of(matrices, float)
    # A mirrored matrix's negative is a rotation, and turns just as the bone does.
    normal = _cross(x, y)
    sign = np.copysign(1.0, (normal * z).sum(axis=0))
    length, area = (np.sqrt((axis * axis).sum(axis=0)) for axis in (y, normal))
    # The bone's own axis, Y, is kept exactly.
    if (area < _FLAT * length).any() or not length.all():
        along, across = (np.moveaxis(sign * axis, 0, -1) for axis in (y, x))
        return rotation.multiply(rotation.from_axes(along, across), _Y_TO_Z)
    y, z = y * (sign / length), normal / area
    turned = np.moveaxis(np.array([_cross(y, z), -z, y]), (0, 1), (-1, -2))
    return rotation.multiply(rotation.from_matrix(turned), _Y_TO_Z)


def _cross(a: Array, b: Array) -> Array:
    return np.array([a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))])
