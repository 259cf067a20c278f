"""Rigs whose bones follow constraints. The reference is the same motion on a plain skeleton."""

import bpy
import numpy as np
import pytest
from rigify_rigs import rigify
from scenes import contents, elbow_bends, gap, hands, joints, playing, rebuilt

from winded import api
from winded.core.skeleton.mapping import anatomy
from winded.scene.actions.tracks import bone_in, bone_path
from winded.scene.rigs import read_skeleton

FRAMES = np.arange(1, 62, 2)


def as_plain_skeleton(rig):
    body = anatomy.deform_skeleton(read_skeleton(rig))
    return rebuilt(
        rig,
        parents={bone: body.parent(bone) for bone in body.names},
        only=body.names,
        last_frame=61,
    )


def keyed_anew(before, action):
    return {
        bone_in(path)
        for (path, index), held in contents(action).items()
        if before.get((path, index)) != held
    }


@pytest.mark.parametrize(
    ("fk", "pole", "keyed", "spared"),
    [
        (0.0, False, {"hand_ik.L", "upper_arm_ik.L"}, {"upper_arm_fk.L", "forearm_fk.L"}),
        (0.0, True, {"hand_ik.L", "upper_arm_ik_target.L"}, {"upper_arm_fk.L"}),
        (1.0, False, {"upper_arm_fk.L", "forearm_fk.L", "hand_fk.L"}, {"hand_ik.L"}),
        ([0.0, 0, 0, 0, 1, 1], False, {"hand_ik.L", "upper_arm_fk.L"}, set()),
    ],
    ids=["IK", "IK with a pole", "FK", "switching"],
)
def test_rigify_hands_land_on_the_solved_motion(
    rigify_file, fk, pole, keyed, spared, record_property
):
    rig = rigify(rigify_file, fk, pole)
    plain, before = as_plain_skeleton(rig), contents(rig.animation_data.action)
    assert api.map_rig(rig)["hand.L"] == "DEF-hand.L"
    fresh, feet = hands(rig, FRAMES), joints(rig, ["foot.L", "foot.R"], FRAMES)
    assert gap(hands(plain, FRAMES), fresh) < 0.004
    result = api.bake_fatigue(rig, fatigue=0.5)
    api.bake_fatigue(plain, fatigue=0.5)
    arm = ["hand.L", "hand.R", "forearm.L", "forearm.R"]
    errors = np.linalg.norm(joints(rig, arm, FRAMES) - joints(plain, arm, FRAMES), axis=-1)
    record_property("Rigify mm", 1000 * errors[:, :2].max())
    assert (fresh - hands(rig, FRAMES))[..., 2].mean() > 0.06
    assert result.warnings == []
    assert errors[:, :2].max() < 0.01
    assert errors[:, 2:].max() < 0.025
    assert gap(joints(rig, ["foot.L", "foot.R"], FRAMES), feet) < 5e-4
    changed = keyed_anew(before, result.action)
    assert keyed <= changed
    assert not changed & spared
    assert not any(bone.startswith(("DEF-", "ORG-", "MCH-")) for bone in changed)


def test_a_replaced_result_leaves_nothing_on_controls_that_the_next_does_not_key(rigify_file):
    rig = rigify(rigify_file, 0.0)
    results = []
    for slump in (1, 0, 1):  # with no slump the torso does not turn
        api.bake_fatigue(rig, fatigue=0.5, slump=slump)
        results.append(hands(rig, FRAMES))
    assert gap(results[0], results[2]) < 1e-4 < gap(results[0], results[1])


def test_a_modifier_on_a_control_is_not_counted_twice(rigify_file):
    rig = rigify(rigify_file, 0.0)
    curve = playing(rig).curve(bone_path("hand_ik.L", "location"), 2)
    wave = curve.modifiers.new("FNGENERATOR")
    wave.use_additive, wave.amplitude, wave.phase_multiplier = True, 0.05, 0.1
    plain = as_plain_skeleton(rig)
    assert [api.bake_fatigue(each, fatigue=0.5).warnings for each in (rig, plain)] == [[], []]
    assert gap(hands(rig, FRAMES), hands(plain, FRAMES)) < 0.01


def test_rigify_in_fk_is_played_once_to_read_it_and_twice_to_key_it(rigify_file):
    rig, played = rigify(rigify_file, 1.0), []
    api.bake_fatigue(rig, fatigue=0.5, legs=0)

    def note(scene, _):
        played.append(scene.frame_current)

    bpy.app.handlers.frame_change_post.append(note)
    api.bake_fatigue(rig, fatigue=0.5, legs=0)
    bpy.app.handlers.frame_change_post.remove(note)
    assert played.count(10) == 3


def test_the_sources_own_stretch_stays(rigify_file):
    rig = rigify(rigify_file, 0.0, reach=1.5)

    def arm_length():
        return np.linalg.norm(
            np.diff(joints(rig, ["upper_arm.L", "forearm.L", "hand.L"], [1, 22]), axis=1), axis=-1
        ).sum(axis=1)

    rest, stretched = arm_length()
    api.bake_fatigue(rig, fatigue=0.5)
    assert stretched > 1.1 * rest
    assert arm_length() == pytest.approx([rest, stretched], rel=0.02)


def test_rigify_exported_with_all_its_bones_bakes_as_a_deform_skeleton(rigify_file, tmp_path):
    rig = rigify(rigify_file, 0.0)
    api.export_motion(rig, tmp_path / "rig.glb")
    exported = api.import_motion(tmp_path / "rig.glb")
    for each in (rig, exported):
        api.bake_fatigue(each, fatigue=0.5)
    # Export moves the source's wrists by 3 mm, which shifts the start of a punch's aim a little.
    gaps = np.linalg.norm(hands(exported, FRAMES - 1) - hands(rig, FRAMES), axis=-1)
    assert gaps.mean() < 0.007
    assert gaps.max() < 0.02


def test_a_limb_that_cannot_follow_is_named(boxer):
    anchor = bpy.data.objects.new("Anchor", None)
    anchor.location = 0.1, -0.4, 1.4
    bpy.context.scene.collection.objects.link(anchor)
    constraint = boxer.pose.bones["forearm.L"].constraints.new("IK")
    constraint.target, constraint.chain_count = anchor, 2
    fresh = hands(boxer)
    (warning,) = api.bake_fatigue(boxer, fatigue=0.5).warnings
    assert "left arm could not follow: 'hand.L'" in warning
    assert (fresh - hands(boxer))[:, 1, 2].mean() > 0.06


@pytest.mark.skipif(bpy.app.version < (4, 3), reason="this Blender cannot read the rig's file")
def test_a_control_rig_other_than_rigify_bakes(data, scene):
    rig = api.import_motion(data / "rigs" / "animation-human-jumping-jacks.blend")
    frames, before = np.arange(30), contents(rig.animation_data.action)
    fresh, bends = hands(rig, frames), elbow_bends(rig, frames)
    result = api.bake_fatigue(rig, fatigue=0.5)
    assert result.warnings == []
    assert {"CTRL_Arm_L", "POLEARM_R", "DRV_head"} <= keyed_anew(before, result.action)
    assert gap(hands(rig, frames), fresh) > 0.1
    assert (
        np.abs(np.diff(elbow_bends(rig, frames), axis=0)).max()
        < np.abs(np.diff(bends, axis=0)).max() + 10
    )
