"""A stand-in for a character, as Unreal wants it: one tree of bones, and no scale on any node.

It takes up the same space as the character, and follows it by constraints.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from bpy.types import ID, Object
from mathutils import Matrix

from ..rigs import is_plain
from ..sampling.surroundings import carrier_of
from ..temporary import scratch_data, selecting, setting
from .armatures import editing_bones
from .engine_bones import engine_tree
from .export_setup import rest_pose_outside_takes, shaping_modifiers


@contextmanager
def standing_in(armature: Object, objects: list[Object], unit: float) -> Iterator[list[Object]]:
    """Select copies of the rig and its objects, the rig first, with their data in `unit`.

    `unit` is in the scene's units, and is each copy's scale, which the file's unit cancels.
    """
    with ExitStack() as stack:
        names = stack.enter_context(ExitStack())  # given back once the copies have gone
        new = stack.enter_context(scratch_data())
        with rest_pose_outside_takes(armature):
            tree = engine_tree(armature)
            rig = _copy_rig(armature, tree, unit)
            copies = {armature: rig}
            for item in objects:
                # Only a parent of the rig that is a mesh has anything to add.
                if item != armature and not (item.type == "EMPTY" and _is_above(item, armature)):
                    copies[item] = _copy_object(item, armature, rig, unit)
            for item, copy in list(copies.items())[1:]:
                _hang(item, copy, armature, copies, unit)
        _follow(rig, armature, tree)
        carried, made = list(copies.items())[1:], new()
        meshes = [(copy.data, item.data.name) for item, copy in carried if item.type == "MESH"]
        # Unreal makes a root bone of the armature's object, unless it has this very name.
        for copy, name in [(rig, "Armature"), *((copy, item.name) for item, copy in carried)]:
            _take_name(names, copy, name, bpy.data.objects, made)
        for copy, name in meshes:
            _take_name(names, copy, name, bpy.data.meshes, made)
        stack.enter_context(selecting(list(copies.values())))
        yield list(copies.values())


def _is_above(item: Object, below: Object) -> bool:
    return below.parent is not None and (below.parent == item or _is_above(item, below.parent))


def _unscaled(matrix: Matrix, unit: float) -> Matrix:
    location, rotation, _ = matrix.decompose()
    return Matrix.LocRotScale(location, rotation, (unit,) * 3)


def _copy_rig(armature: Object, tree: dict[str, str | None], unit: float) -> Object:
    rig = bpy.data.objects.new(".winded", bpy.data.armatures.new(".winded"))
    rig.matrix_basis = place = _unscaled(armature.matrix_world, unit)
    space = place.inverted() @ armature.matrix_world
    bpy.context.scene.collection.objects.link(rig)
    with editing_bones(rig) as edit_bones:
        bones = {name: edit_bones.new(name) for name in tree}
        for name, bone in bones.items():
            own = armature.data.bones.get(name)
            bone.tail.y = max(own.length * space.median_scale if own else 0.1 / unit, 1e-3 / unit)
            if own:
                bone.matrix = _unscaled(space @ own.matrix_local, 1.0)
            bone.use_deform, bone.parent = bool(own and own.use_deform), bones.get(tree[name] or "")
    _copy_properties(armature, rig)
    for bone in rig.pose.bones:
        if own := armature.pose.bones.get(bone.name):
            _copy_properties(own, bone)
            _copy_properties(own.bone, bone.bone)
    return rig


def _copy_properties(source: Any, copy: Any) -> None:
    for name, value in source.items():
        if name not in source.bl_rna.properties:
            copy[name] = value


def _follow(rig: Object, armature: Object, tree: dict[str, str | None]) -> None:
    """Constrain each bone to its original. A control rig's stretching only moves the joints."""
    keeps_scale = is_plain(armature)
    for name in tree:
        bone, is_bone = rig.pose.bones[name], name in armature.pose.bones
        for kind in ("COPY_LOCATION", "COPY_ROTATION", *["COPY_SCALE"] * (is_bone and keeps_scale)):
            constraint = bone.constraints.new(kind)
            constraint.target, constraint.subtarget = armature, name if is_bone else ""
            if kind == "COPY_SCALE":
                constraint.owner_space = constraint.target_space = "LOCAL"


def _copy_object(item: Object, armature: Object, rig: Object, unit: float) -> Object:
    """Copy an object, with its scale put into its mesh."""
    is_curve = item.type in ("CURVE", "SURFACE", "FONT", "META")
    data = item.data
    if is_curve or shaping_modifiers(item):  # whose distances would not scale with the mesh
        graph = bpy.context.evaluated_depsgraph_get()
        options = {"preserve_all_data_layers": True, "depsgraph": graph}
        data = bpy.data.meshes.new_from_object(item.evaluated_get(graph), **options)
    elif item.type == "MESH":
        data = data.copy()
    copy = bpy.data.objects.new(".winded", data)
    if copy.type == "MESH":
        scaling = _unscaled(item.matrix_world, unit).inverted() @ item.matrix_world
        data.transform(scaling, shape_keys=True)
        if scaling.is_negative:
            data.flip_normals()
        for group in item.vertex_groups[len(copy.vertex_groups) :]:
            copy.vertex_groups.new(name=group.name)
        for slot, own in zip(copy.material_slots, item.material_slots, strict=False):
            slot.material = own.material
        if item.find_armature() == armature:
            copy.modifiers.new("Armature", "ARMATURE").object = rig
    _copy_properties(item, copy)
    bpy.context.scene.collection.objects.link(copy)
    return copy


def _hang(
    item: Object, copy: Object, armature: Object, copies: dict[Object, Object], unit: float
) -> None:
    """Parent a copy as its original is, or to the bone that it follows, and let it move alike."""
    rig, carrier = copies[armature], carrier_of(item, armature)
    above = Matrix()
    if copy.modifiers:
        copy.parent, above = rig, rig.matrix_basis
    elif item.parent in copies and item.parent != armature:
        copy.parent, above = copies[item.parent], _unscaled(item.parent.matrix_world, unit)
    elif bone := rig.data.bones.get(carrier or ""):
        copy.parent, copy.parent_type, copy.parent_bone = rig, "BONE", bone.name
        above = rig.matrix_basis @ bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    copy.matrix_basis = above.inverted() @ _unscaled(item.matrix_world, unit)
    if not copy.modifiers:
        for kind in ("COPY_LOCATION", "COPY_ROTATION"):
            copy.constraints.new(kind).target = item


def _take_name(stack: ExitStack, copy: ID, name: str, among: Any, made: list[ID]) -> None:
    """Name a copy, and meanwhile rename the local data-block that has that name."""
    holder = among.get((name, None))
    if holder and holder not in made:
        stack.enter_context(setting(holder, name=".winded original"))
    copy.name = name
