"""Building and measuring scenes. Poses are read with Blender's own evaluation, not Winded's."""

import bpy
import numpy as np
from mathutils import Matrix

from winded import api
from winded.scene import compat
from winded.scene.actions import keys, nla
from winded.scene.actions.tracks import Track, bone_path
from winded.scene.temporary import selecting

FRAMES = range(1, 122, 2)


def world_matrices(armature, bones=None, frames=FRAMES):
    """The bones' world matrices, `(frames, bones, 4, 4)`."""
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=float(frame % 1))
        pose = armature.pose.bones
        found.append([armature.matrix_world @ pose[bone].matrix for bone in bones or pose.keys()])
    return np.array(found, float)


def joints(armature, roles, frames=FRAMES):
    bones = api.map_rig(armature)
    return world_matrices(armature, [bones[role] for role in roles], frames)[..., :3, 3]


def hands(armature, frames=FRAMES):
    return joints(armature, ["hand.L", "hand.R"], frames)


def elbow_bends(armature, frames=FRAMES):
    """The elbows' flexion `(frames, 2)`, in degrees."""
    arms = joints(
        armature, [f"{p}.{s}" for s in "LR" for p in ("upper_arm", "forearm", "hand")], frames
    )
    bones = np.diff(arms.reshape(-1, 2, 3, 3), axis=2)
    bones /= np.linalg.norm(bones, axis=-1, keepdims=True)
    return np.degrees(np.arccos(np.clip((bones[:, :, 0] * bones[:, :, 1]).sum(-1), -1, 1)))


def hand_drop(armature, frames=FRAMES, **settings):
    """Bake, and return the hands' mean drop. The source is left playing."""
    source, fresh = playing(armature), hands(armature, frames)
    api.bake_fatigue(armature, **settings)
    tired = hands(armature, frames)
    play(armature, source)
    return (fresh - tired)[..., 2].mean()


def gap(a, b):
    return np.linalg.norm(a - b, axis=-1).max()


def playing(armature):
    return Track.playing(armature.animation_data)


def play(armature, track):
    nla.play(nla.animation_data(armature), track)


def contents(action):
    """Everything that an action's curves hold, for comparison."""
    return {
        (curve.data_path, curve.array_index): {
            name: values.tobytes() for name, values in keys.read(curve).items()
        }
        for curve in compat.all_curves(action)
    }


def scene_state():
    """The state that an error, or Esc, must leave unchanged."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    data = [
        sorted(getattr(bpy.data, kind).keys())
        for kind in ("actions", "objects", "scenes", "armatures", "meshes")
    ]
    rigs = [
        (playing(item), item.mode, item.select_get(), item.hide_viewport, item.data.pose_position)
        for item in layer.objects
        if item.type == "ARMATURE"
    ]
    timing = (
        scene.name,
        scene.frame_current,
        scene.frame_start,
        scene.frame_end,
        scene.render.fps,
        scene.render.fps_base,
    )
    return (
        data,
        rigs,
        timing,
        layer.objects.active,
        [(a.name, a.use_fake_user) for a in bpy.data.actions],
    )


def new_armature(bones, name="Rig"):
    """Build an armature from `{name: (parent, rest matrix, length)}`."""
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(armature)
    with selecting([armature]):
        bpy.ops.object.mode_set(mode="EDIT")
        edit = armature.data.edit_bones
        for bone, (_, matrix, length) in bones.items():
            made = edit.new(bone)
            made.tail, made.matrix = (0, length, 0), Matrix(matrix)
        for bone, (parent, _, _) in bones.items():
            edit[bone].parent = edit[parent] if parent else None
        bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def rebuilt(
    source,
    *,
    rest_frame=None,
    rolls=None,
    modes=("QUATERNION",),
    rename=str,
    parents=None,
    size=1.0,
    only=None,
    last_frame=121,
):
    """Another rig that makes the same motion up to `last_frame`."""
    names = list(only or source.data.bones.keys())
    old, frames = [source.data.bones[name] for name in names], np.arange(1, last_frame + 1)
    rests = (
        world_matrices(source, names, [rest_frame])[0]
        if rest_frame
        else np.array([b.matrix_local for b in old])
    )
    twists = np.array(
        [Matrix.Rotation(roll, 4, "Y") for roll in (np.zeros(len(old)) if rolls is None else rolls)]
    )
    rests, poses = rests @ twists, world_matrices(source, names, frames) @ twists
    poses[..., :3, :3] /= np.linalg.norm(poses[..., :3, :3], axis=-2, keepdims=True)
    rests[..., :3, 3] *= size
    poses[..., :3, 3] *= size
    parent_of = {bone.name: bone.parent and bone.parent.name for bone in old} | (parents or {})
    bones = {
        rename(b.name): (parent_of[b.name] and rename(parent_of[b.name]), rest, b.length * size)
        for b, rest in zip(old, rests, strict=True)
    }
    armature = new_armature(bones)
    track = Track.new("Copy", armature)
    for index, (bone, name) in enumerate(zip(old, bones, strict=True)):
        basis = np.linalg.inv(rests[index]) @ poses[:, index]
        if parent_of[bone.name]:
            above = names.index(parent_of[bone.name])
            basis = (
                np.linalg.inv(rests[index])
                @ rests[above]
                @ np.linalg.inv(poses[:, above])
                @ poses[:, index]
            )
        mode = armature.pose.bones[name].rotation_mode = modes[index % len(modes)]
        track.key(bone_path(name, "location"), frames, basis[:, :3, 3])
        attribute, values = _rotation_values([Matrix(m).to_quaternion() for m in basis], mode)
        track.key(bone_path(name, attribute), frames, np.array(values))
    play(armature, track)
    return armature


def _rotation_values(turns, mode):
    if mode == "QUATERNION":
        return "rotation_quaternion", turns
    if mode == "AXIS_ANGLE":
        return "rotation_axis_angle", [(turn.angle, *turn.axis) for turn in turns]
    eulers = [turns[0].to_euler(mode)]
    for turn in turns[1:]:
        eulers.append(turn.to_euler(mode, eulers[-1]))
    return "rotation_euler", eulers
