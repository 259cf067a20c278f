"""Characters that curl, and measures of their skin as Blender evaluates it."""

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector
from mathutils.bvhtree import BVHTree
from scipy.spatial import ConvexHull

from winded import api
from winded.core.body.model import Physique
from winded.core.muscles import postures
from winded.core.progress import finish
from winded.core.signals import smootherstep
from winded.jobs import muscles
from winded.scene.actions import nla
from winded.scene.actions.tracks import Track
from winded.scene.drawing.meshes import skins_of, triangles

TOP = 25
"""The frame at which a curl is held highest. It starts and ends with the arms hanging."""


def key_angles(rig, name, **degrees):
    """Key a new action that eases from standing into joint angles, at `TOP`, and back."""
    nla.play(nla.animation_data(rig), None)
    rig.animation_data.use_nla = False
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
    bpy.context.view_layer.update()
    fitted = finish(muscles.fit(rig, None, Physique()))
    share = smootherstep((TOP - 3 - np.abs(np.arange(1 - TOP, TOP))) / (TOP - 7))
    angles = {key: np.radians(value) * share for key, value in degrees.items()}
    poses = postures.pose(fitted.muscles.binding, angles)
    rest = fitted.humanoid(rig).skeleton.rest(fitted.tracer.bones)
    upright = Matrix(fitted.tracer.frames.at(rest)[0, 0, :3, :3]).to_quaternion()
    nla.play(rig.animation_data, track := Track.new(name, rig))
    turns = {}
    for bone in sorted(rig.data.bones, key=lambda bone: len(bone.parent_recursive)):
        own = bone.matrix.to_quaternion()
        above = turns[bone.parent.name] if bone.parent else [Quaternion()] * len(poses)
        turns[bone.name] = held = [turn @ own for turn in above]
        if bone.name in poses.bones:
            given = poses.rotations[:, poses.bones.index(bone.name)]
            turns[bone.name] = wanted = [upright @ Quaternion(turn) for turn in given]
            local = np.array([old.inverted() @ new for old, new in zip(held, wanted, strict=True)])
            posed = rig.pose.bones[bone.name]
            posed.rotation_mode = "QUATERNION"
            track.key(posed.path_from_id("rotation_quaternion"), np.arange(len(poses)) + 1, local)
    return track.action


def key_curl(rig, kilograms=0):
    """Key a curl of both arms. A load in the hands is put in the Fatigue panel."""
    if kilograms:
        load = rig.winded.props.loads.add()
        load.at, load.mass = "hands", kilograms
    return key_angles(rig, "Curl", elbow_flexion=110, shoulder_abduction=10, pronation=-60)


def surface(rig, frame):
    """The skin's triangles in the world, `(n, 3, 3)`."""
    bpy.context.scene.frame_set(frame)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    meshes = (triangles(item.evaluated_get(depsgraph)) for item in skins_of(rig))
    return np.concatenate([vertices[faces] for vertices, faces in meshes])


def arm_girth(rig, frame, faces):
    """What a tape measures round the middle of the left upper arm, on the triangles `faces`."""
    corners, roles = surface(rig, frame)[faces], api.map_rig(rig)
    bones = (rig.pose.bones[roles[role]] for role in ("upper_arm.L", "forearm.L"))
    shoulder, elbow = (rig.matrix_world @ bone.head for bone in bones)
    axes = np.array((elbow - shoulder).to_track_quat("Z", "Y").to_matrix())
    starts = (corners - shoulder.lerp(elbow, 0.55)) @ axes
    ends = np.roll(starts, 1, axis=1)
    starts, ends = (each[starts[..., 2] * ends[..., 2] < 0] for each in (starts, ends))
    cuts = starts + (ends - starts) * (starts[:, 2:] / (starts - ends)[:, 2:])
    return ConvexHull(cuts[:, :2]).area


def upper_arm_faces(rig):
    """Choose the triangles that rays from the middle of the left upper arm meet, at rest."""
    rig.data.pose_position = "REST"
    corners, roles = surface(rig, 1), api.map_rig(rig)
    rig.data.pose_position = "POSE"
    points = corners.reshape(-1, 3)
    tree = BVHTree.FromPolygons(points.tolist(), np.arange(len(points)).reshape(-1, 3).tolist())
    bones = (rig.data.bones[roles[role]] for role in ("upper_arm.L", "forearm.L"))
    shoulder, elbow = (rig.matrix_world @ bone.head_local for bone in bones)
    turn = (elbow - shoulder).to_track_quat("Z", "Y")
    ways = [turn @ Vector((np.cos(a), np.sin(a), 0)) for a in np.linspace(0, 2 * np.pi, 180)]
    starts = [shoulder.lerp(elbow, share) for share in np.linspace(0.45, 0.65, 15)]
    reach = 0.7 * (elbow - shoulder).length
    return list({tree.ray_cast(start, way, reach)[2] for start in starts for way in ways} - {None})


def values(item, frame):
    """The values of a mesh's shape keys, by name."""
    bpy.context.scene.frame_set(frame)
    return {block.name: block.value for block in item.data.shape_keys.key_blocks[1:]}


def heat(item, frame, quantity="effort"):
    bpy.context.scene.frame_set(frame)
    mesh = item.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    found = np.empty(len(mesh.vertices), "f4")
    mesh.attributes[f"muscle_{quantity}"].data.foreach_get("value", found)
    return found
