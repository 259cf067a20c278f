"""Rigify rigs, opened from the `rigify_file` fixture."""

import bpy
import numpy as np
from scenes import play

from winded.scene.actions.tracks import Track, bone_path

KEYS = np.array([1, 15, 22, 35, 48, 61])


def rigify(file, fk, pole=False, reach=1.0):
    """A jab and a cross, keyed on the FK and the IK controls. `fk` is the switch at each key."""
    bpy.ops.wm.open_mainfile(filepath=str(file), use_scripts=False)
    rig = bpy.data.objects["rig"]
    track = Track.new("Jab", rig)
    for side, sign, out in (("L", 1, [0, 0, 1, 0, 0, 0]), ("R", -1, [0, 0, 0, 0, 1, 0])):
        out = np.array(out)[:, None]
        goal = (1 - out) * [0.15 * sign, -0.3, 1.55] + out * [0.15 * sign, -0.48 * reach, 1.6]
        hand = rig.data.bones[f"hand_ik.{side}"]
        offset = goal - hand.head_local
        track.key(
            bone_path(hand.name, "location"),
            KEYS,
            offset @ np.array(hand.matrix_local)[:3, :3] if hand.use_local_location else offset,
        )
        track.key(
            bone_path(f"upper_arm_fk.{side}", "rotation_quaternion"),
            KEYS,
            [0.9, 0.4, 0, 0] + out * [0, 0.3, 0, 0],
        )
        track.key(
            bone_path(f"forearm_fk.{side}", "rotation_quaternion"),
            KEYS,
            [0.7, 0.7, 0, 0] - out * [0, 0.55, 0, 0],
        )
        track.key(
            f'pose.bones["upper_arm_parent.{side}"]["IK_FK"]', KEYS, np.broadcast_to(fk, 6)[:, None]
        )
        rig.pose.bones[f"upper_arm_parent.{side}"]["pole_vector"] = pole
    track.key(
        bone_path("chest", "rotation_quaternion"),
        KEYS,
        np.array([[1, 0.12, 0, turn] for turn in (0, 0, -0.15, 0, 0.2, 0)]),
    )
    track.key(
        bone_path("torso", "location"),
        KEYS,
        np.array([[0, 0, -0.05 - 0.02 * (i % 2)] for i in range(6)]),
    )
    play(rig, track)
    return rig


def open_rigify(file, fk, pole=False):
    """Open the rig, with every limb's IK/FK switch and pole vector set."""
    bpy.ops.wm.open_mainfile(filepath=str(file), use_scripts=False)
    rig = bpy.data.objects["rig"]
    for bone in (bone for bone in rig.pose.bones if "IK_FK" in bone):
        bone["IK_FK"], bone["pole_vector"] = fk, pole
    rig.update_tag()
    return rig
