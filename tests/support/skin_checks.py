"""Hard poses for a rig with muscles, and how much of its lines is outside its skin in them."""

import bpy
import numpy as np
from mathutils import Matrix, Quaternion
from mathutils.bvhtree import BVHTree
from muscle_scenes import curves, still

from winded.core.muscles import postures
from winded.scene.drawing import meshes
from winded.scene.muscles import state

HUMANS = (
    *("AnimationLibrary_Godot_Standard.gltf", "m2m-sample-rig.glb", "human-female.glb"),
    *("human-kenney.glb", "Knight.glb", "CesiumMan.glb", "cryptovoxels.vrm"),
)
POSES = {
    "rest": None,
    "squat": {
        "hip_flexion": 115,
        "hip_adduction": -15,
        "knee_flexion": 130,
        "lumbar_flexion": 20,
        "ankle_dorsiflexion": 30,
        "shoulder_flexion": 80,
        "elbow_flexion": 20,
    },
    "overhead": {"shoulder_abduction": 150, "girdle_elevation": 15, "elbow_flexion": 20},
    "punch": {
        "shoulder_flexion.R": 95,
        "girdle_protraction.R": 18,
        "pronation.R": 70,
        "shoulder_flexion.L": 35,
        "elbow_flexion.L": 130,
        "thoracic_rotation": 25,
        "hip_flexion.L": 30,
        "knee_flexion": 25,
        "hip_flexion.R": -10,
    },
}
_RAYS = np.random.default_rng(0).normal(size=(15, 3)).tolist()


def strike(armature, degrees):
    """Pose a plain rig by joint angles, upright in the world; None is its rest pose."""
    still(armature)
    if degrees is not None:
        angles = {name: np.radians(value) for name, value in degrees.items()}
        posed = postures.pose(state.current(armature).muscles.binding, angles)
        upright, wanted = armature.matrix_world.to_quaternion().inverted().to_matrix().to_4x4(), {}
        for name, head, turn in zip(posed.bones, posed.heads[0], posed.rotations[0], strict=True):
            wanted[name] = upright @ Matrix.LocRotScale(head, Quaternion(turn), None)
        for bone in armature.pose.bones:
            if bone.name not in wanted:
                above = (
                    bone.parent
                    and wanted[bone.parent.name] @ bone.parent.bone.matrix_local.inverted()
                )
                wanted[bone.name] = (above or Matrix()) @ bone.bone.matrix_local
            above = bone.parent
            parent = above and {
                "parent_matrix": wanted[above.name],
                "parent_matrix_local": above.bone.matrix_local,
            }
            bone.matrix_basis = bone.bone.convert_local_to_pose(
                wanted[bone.name], bone.bone.matrix_local, invert=True, **parent or {}
            )
    bpy.context.view_layer.update()


def outside(armature, slack=0.005):
    """Return each line's length that is more than `slack` metres out of the skin, and the total.

    Blender's own deformed meshes are used. A point is out if two of the rays from it meet nothing.
    """
    depsgraph = bpy.context.evaluated_depsgraph_get()
    trees = []
    for item in meshes.skins_of(armature):
        vertices, faces = meshes.triangles(item.evaluated_get(depsgraph))
        local = meshes.transform_points(vertices, armature.matrix_world.inverted())
        trees.append(local[faces])
    corners = np.concatenate(trees).reshape(-1, 3)
    tree = BVHTree.FromPolygons(corners.tolist(), np.arange(len(corners)).reshape(-1, 3).tolist())
    slack /= state.current(armature).muscles.binding.metres

    def is_out(point):
        if tree.find_nearest(point)[3] <= slack:
            return False
        return np.mean([tree.ray_cast(point, ray)[0] is None for ray in _RAYS]) > 0.1

    out, total = [], 0.0
    for line in curves(armature):
        steps = np.linalg.norm(np.diff(line, axis=0), axis=1)
        places = [line[:-1] + share * np.diff(line, axis=0) for share in (0.2, 0.7)]
        out.append(sum(steps @ [is_out(p) for p in each.tolist()] for each in places) / 2)
        total += steps.sum()
    return np.array(out), total
