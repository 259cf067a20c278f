"""A made-up exercise on the demo character, keyed as an animator would."""

import bpy
import numpy as np
from mathutils import Matrix, Vector

FRAMES = 61


def key_exercise(armature, name, *, speed=1.0, repetitions=1, elbow=0.0):
    """Key both arms rising sideways to the shoulders and back, the left bent by `elbow`°."""
    armature.animation_data.action = None
    bones, length = armature.pose.bones, (FRAMES - 1) / speed
    for bone in bones:
        bone.matrix_basis, bone.rotation_mode = Matrix(), "QUATERNION"
    for frame in range(round(repetitions * length) + 1):
        lowered = np.radians(80) * (1 + np.cos(2 * np.pi * frame / length)) / 2
        for side, sign in (("L", 1), ("R", -1)):
            turn(bones[f"upper_arm.{side}"], (0, sign, 0), lowered, frame + 1)
    turn(bones["forearm.L"], (0, 0, -1), np.radians(elbow), 1)
    armature.animation_data.action.name = name
    bpy.context.scene.frame_set(1)
    return armature.animation_data.action


def turn(bone, axis, angle, frame=None):
    """A rotation about an axis of the resting armature."""
    own = bone.bone.matrix_local.to_3x3().inverted() @ Vector(axis)
    bone.rotation_quaternion = Matrix.Rotation(angle, 3, own).to_quaternion()
    if frame is not None:
        bone.keyframe_insert("rotation_quaternion", frame=frame)
