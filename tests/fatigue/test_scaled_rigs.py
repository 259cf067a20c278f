"""Rigs with negative and uneven scales. The reference is the same motion with none."""

import bpy
import numpy as np
import pytest
from rigify_rigs import rigify
from scenes import contents, gap, play, playing, rebuilt, world_matrices

from winded import api
from winded.core.progress import finish
from winded.core.rotation import continuous
from winded.scene.actions import keys
from winded.scene.actions.sources import Source
from winded.scene.actions.tracks import Track, bone_path
from winded.scene.keying.posing import sample_controls
from winded.scene.rigs import orientations, read_humanoid
from winded.scene.sampling.stage import staged

FRAMES = np.arange(1, 98, 3)
HANDS, FEET = ["hand.L", "hand.R"], ["foot.L", "foot.R", "toe.L", "toe.R"]
JOINTS = [*HANDS, *FEET, "forearm.R", "shin.L", "head"]
EVEN = {"fatigue": 0.5, "quality": "exact", "tremor": 0, "sway": 0}


def places(rig, bones, frames=FRAMES):
    return world_matrices(rig, bones, frames)[..., :3, 3]


@pytest.fixture
def punch(demo):
    play(demo, Track.of(demo, bpy.data.actions["Punch"]))
    return demo


def flip(rig, top, signs):
    """Give a bone a scale of `signs`, and key the bones below so that no joint moves."""
    below = [rig.pose.bones[top], *rig.pose.bones[top].children_recursive]
    frames, names = np.arange(1, 98), [bone.name for bone in below]
    wanted = dict(zip(names, world_matrices(rig, names, frames).swapaxes(0, 1), strict=True))
    for bone in below[1:]:
        rest = np.linalg.solve(bone.parent.bone.matrix_local, bone.bone.matrix_local)
        mirror = np.diag([*signs, 1.0])
        basis = np.linalg.solve(
            wanted[bone.parent.name] @ mirror @ rest, wanted[bone.name] @ mirror
        )
        turns = orientations(basis)
        playing(rig).key(bone_path(bone.name, "location"), frames, basis[:, :3, 3])
        playing(rig).key(bone_path(bone.name, "rotation_quaternion"), frames, continuous(turns))
    below[0].scale = signs


@pytest.mark.parametrize(
    ("bone", "signs"),
    [("upper_arm.R", (-1, 1, 1)), ("upper_arm.R", (1, 1, -1)), ("forearm.R", (-1, 1, -1))],
)
def test_a_mirrored_limb_tires_as_the_plain_one(punch, bone, signs):
    plain, other = (rebuilt(punch, last_frame=97) for _ in range(2))
    flip(other, bone, signs)
    assert gap(places(other, JOINTS), places(plain, JOINTS)) < 1e-4
    assert [api.bake_fatigue(rig, **EVEN).warnings for rig in (plain, other)] == [[], []]
    assert gap(places(other, JOINTS), places(plain, JOINTS)) < 0.003


def test_a_mirrored_pelvis_tires_as_the_mirror_image(punch):
    plain, other = (rebuilt(punch, last_frame=97) for _ in range(2))
    plain.scale.x = other.pose.bones["pelvis"].scale.x = -1
    for curve in playing(other).curves:
        parts = (0,) if curve.data_path.endswith("location") else (2, 3)
        if '"pelvis"' in curve.data_path and curve.array_index in parts:
            keys.write(
                curve, keys.sampled(np.arange(1, 98), -keys.evaluate(curve, np.arange(1, 98)))
            )
    assert gap(places(other, JOINTS), places(plain, JOINTS)) < 1e-4
    assert [api.bake_fatigue(rig, **EVEN).warnings for rig in (plain, other)] == [[], []]
    assert gap(places(other, JOINTS), places(plain, JOINTS)) < 0.003


@pytest.mark.parametrize(
    ("bone", "scale"),
    [
        (None, (-1.2, 0.8, 1.1)),
        ("spine", (-1, 1, 1)),
        ("thigh.L", (1.3, 1, 0.8)),
        ("keyed", (1.15, 0.85, 1.15)),
    ],
)
def test_scale_moves_no_planted_foot(punch, bone, scale):
    source = playing(punch)
    if bone == "keyed":
        source.key(
            bone_path("pelvis", "scale"), np.array([1, 50, 97]), np.array([[1] * 3, scale, [1] * 3])
        )
    else:
        (punch.pose.bones[bone] if bone else punch).scale = scale
    fresh, before = places(punch, JOINTS), contents(source.action)
    assert contents(api.bake_fatigue(punch, fatigue=0, build_up=0).action) == before
    result = api.bake_fatigue(punch, source.action, **EVEN, legs=1)
    tired = places(punch, JOINTS)
    assert gap(tired[:, 2:6], fresh[:, 2:6]) < 0.002
    assert 0.05 < (fresh - tired)[:, :2, 2].mean() < 0.3
    assert result.warnings == []
    assert contents(source.action) == before


@pytest.mark.parametrize(
    ("clip", "settings"),
    [
        ("Punch", {"pins": ["hand.L"], "posture": "Walk"}),
        ("Walk", {"freedom": "full", "repeat": 3, "lambdas": {"knee.R": 0}}),
    ],
)
def test_the_objects_scale_changes_no_key(demo, clip, settings):
    demo.rotation_euler.z = 0.5

    def baked(scale):
        demo.scale = scale
        speed = api.bake_fatigue(demo, clip, fatigue=0.5, **settings).speed / abs(scale[1])
        demo.scale = 1, 1, 1
        return places(demo, JOINTS), speed

    plain, speed = baked((1, 1, 1))
    for joints, own_speed in map(baked, ((-1, 1, 1), (1.3, -0.9, 0.7))):
        assert gap(joints, plain) < 0.002
        assert own_speed == pytest.approx(speed, abs=0.01)


def test_a_root_bones_scale_changes_no_key(punch):
    rig = rebuilt(punch, last_frame=97)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    base = rig.data.edit_bones.new("base")
    base.tail.y = 1
    for bone in (bone for bone in rig.data.edit_bones if not bone.parent and bone != base):
        bone.parent = base
    bpy.ops.object.mode_set(mode="OBJECT")
    results = []
    for scale in ((1, 1, 1), (-1.2, 1, 0.8)):
        rig.pose.bones["base"].scale = scale
        api.bake_fatigue(rig, fatigue=0.5)
        rig.pose.bones["base"].scale = 1, 1, 1
        results.append(places(rig, JOINTS))
    assert gap(*results) < 0.002


def test_a_squashed_rig_keeps_a_hand_on_its_target(punch):
    punch.scale = -1.2, 1, 0.8
    target = bpy.data.objects.new("Handle", None)
    target.location = places(punch, ["hand.L"])[0, 0] + [0.02, 0, -0.05]
    bpy.context.scene.collection.objects.link(target)
    api.bake_fatigue(punch, fatigue=0.3, pins=[{"hand": "hand.L", "target": target, "snap": True}])
    assert gap(places(punch, ["hand.L"]), np.array(target.location)) < 0.002


def test_retargeted_feet_stay_planted_on_a_squashed_object(demo):
    play(demo, Track.of(demo, bpy.data.actions["Walk"]))
    other = demo.copy()
    bpy.context.scene.collection.objects.link(other)
    other.scale = -1, 1.2, 0.8
    api.retarget(demo, other)
    toes = (places(rig, FEET[2:], range(1, 30)) for rig in (demo, other))
    fresh, steps = (np.linalg.norm(np.diff(own, axis=0), axis=-1) for own in toes)
    assert steps[:, ::-1][fresh < 1e-4].max() < 0.002  # its left foot is on the right


def test_a_mirrored_source_retargets_as_the_plain_one(punch):
    plain, other = (rebuilt(punch, last_frame=97) for _ in range(2))
    flip(other, "upper_arm.R", (-1, 1, 1))
    api.retarget(plain, punch)
    expected = world_matrices(punch, JOINTS, FRAMES)
    api.retarget(other, punch)
    assert gap(world_matrices(punch, JOINTS, FRAMES), expected) < 0.01


@pytest.mark.parametrize(("bone", "scale"), [(None, (-1, 1, 1)), ("root", (1.2, 1, 0.8))])
def test_a_scaled_rigify_rig_bakes_through_its_usual_controls(rigify_file, bone, scale):
    rig, bones = rigify(rigify_file, 0.0), ["DEF-hand.L", "DEF-foot.L", "DEF-foot.R"]
    (rig.pose.bones[bone] if bone else rig).scale = scale
    fresh = places(rig, bones, FRAMES[:20:4])
    assert api.bake_fatigue(rig, fatigue=0.5).warnings == []
    tired = places(rig, bones, FRAMES[:20:4])
    assert gap(tired[:, 1:], fresh[:, 1:]) < 0.001
    assert (fresh - tired)[:, 0, 2].mean() > 0.06


@pytest.mark.parametrize("bone", [None, "root"])
def test_a_mirrored_rigify_rig_gets_the_keys_of_the_plain_one(rigify_file, bone):
    bones, results = ["DEF-hand.L", "DEF-hand.R", "DEF-shin.L", "DEF-spine.006"], []
    for sign in (1, -1):
        rig = rigify(rigify_file, 0.0)
        owner = rig.pose.bones[bone] if bone else rig
        path = owner.path_from_id("scale")
        playing(rig).key(path, np.ones(1), np.array([[sign, 1, 1]]))
        assert api.bake_fatigue(rig, **EVEN).warnings == []
        playing(rig).key(path, np.ones(1), np.ones((1, 3)))
        results.append(places(rig, bones, FRAMES[:20:4]))
    assert gap(*results) < 0.002


def test_keys_that_make_up_for_a_mirror_are_read_as_they_play(demo, rigify_file, tmp_path):
    play(demo, Track.of(demo, bpy.data.actions["Punch"]))
    api.export_motion(demo, tmp_path / "punch.bvh")
    rig = rigify(rigify_file, 0.0)
    rig.scale.x = -1
    bpy.context.view_layer.update()
    api.retarget(api.import_motion(tmp_path / "punch.bvh"), rig)
    with staged(Source.of(rig)) as stage:
        assert finish(sample_controls(stage, read_humanoid(rig), [], FRAMES)).mirror is None


def test_a_squashed_rigify_object_keeps_its_feet_planted(rigify_file):
    rig, feet = rigify(rigify_file, 1.0), [f"DEF-{bone}" for bone in FEET]
    rig.scale = 1.2, 1, 0.8
    fresh = places(rig, feet, FRAMES[:20:4])
    assert api.bake_fatigue(rig, fatigue=0.5).warnings == []
    assert gap(places(rig, feet, FRAMES[:20:4]), fresh) < 0.001


def test_a_scale_that_changes_sign_is_warned_of(punch):
    scales = np.array([[1, 1, 1], [1, 1, 1], [-1, 1, 1]])
    playing(punch).key(bone_path("upper_arm.R", "scale"), np.array([1, 50, 51]), scales)
    assert "'upper_arm.R', or of what" in api.bake_fatigue(punch, fatigue=0.5).warnings[0]
