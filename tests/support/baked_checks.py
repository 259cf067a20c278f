"""Comparing the live lines' mesh with baked or exported meshes."""

import bpy
import numpy as np
from scipy.spatial import KDTree

from winded.scene import compat
from winded.scene.drawing import meshes

EXPORTERS = {
    ".glb": lambda path: bpy.ops.export_scene.gltf(
        filepath=path,
        use_selection=True,
        # Before slots, the bones and each mesh have an action of their own.
        **{} if compat.HAS_SLOTS else {"export_animation_mode": "ACTIVE_ACTIONS"},
    ),
    ".fbx": lambda path: bpy.ops.export_scene.fbx(
        filepath=path,
        use_selection=True,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
    ),
    ".abc": lambda path: bpy.ops.wm.alembic_export(filepath=path, selected=True, normals=False),
    ".usdc": lambda path: bpy.ops.wm.usd_export(
        filepath=path, selected_objects_only=True, export_animation=True
    ),
}
IMPORTERS = {
    ".glb": lambda path: bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True),
    ".fbx": lambda path: bpy.ops.import_scene.fbx(filepath=path, anim_offset=0),
    ".abc": lambda path: bpy.ops.wm.alembic_import(filepath=path),
    ".usdc": lambda path: bpy.ops.wm.usd_import(filepath=path),
}


def surface(items, frame):
    """The objects' deformed vertices in the world."""
    bpy.context.scene.frame_set(frame)
    found = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = (instance.parent or instance.object).original
        if owner in items and instance.object.type == "MESH":
            vertices = meshes.vertices_of(instance.object.data)
            found.append(meshes.transform_points(vertices, instance.matrix_world))
    return np.concatenate(found)


def live_surfaces(armature, frames):
    armature.winded_muscles.show_tubes = True
    return [surface([armature.winded_muscles.tubes], frame) for frame in frames]


def worst_gap(live, items, frames):
    """The furthest that a vertex of either mesh is from the other's nearest."""
    gaps = []
    for one, frame in zip(live, frames, strict=True):
        other = surface(items, frame)
        gaps += [KDTree(one).query(other)[0].max(), KDTree(other).query(one)[0].max()]
    return max(gaps)
