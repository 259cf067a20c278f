"""The main job, through the API."""

import bpy
import numpy as np
import pytest
from scenes import (
    contents,
    elbow_bends,
    gap,
    hand_drop,
    hands,
    joints,
    play,
    playing,
    scene_state,
    world_matrices,
)

from winded import api
from winded.core.fatigue.settings import Settings
from winded.core.progress import finish
from winded.jobs.bake import bake
from winded.scene.actions import keys
from winded.scene.actions.sources import Source
from winded.scene.sampling import samples
from winded.scene.sampling.stage import staged
from winded.scene.storage import records


@pytest.mark.parametrize("quality", ["draft", "standard", "exact"])
def test_the_guard_drops_and_the_source_is_untouched(boxer, quality):
    source = boxer.animation_data.action
    before, fresh, feet = contents(source), hands(boxer), joints(boxer, ["foot.L", "foot.R"])
    result = api.bake_fatigue(boxer, fatigue=0.4, quality=quality)
    assert (result.action.name, result.quality, result.warnings) == ("Boxing_tired", quality, [])
    assert boxer.animation_data.action == result.action
    assert 0.06 < (fresh - hands(boxer))[..., 2].mean() < 0.22
    assert gap(feet, joints(boxer, ["foot.L", "foot.R"])) < 1e-6
    assert contents(source) == before


@pytest.mark.parametrize("quality", ["draft", "standard", "exact"])
def test_no_fatigue_changes_no_key(boxer, quality):
    before = contents(boxer.animation_data.action)
    assert (
        contents(api.bake_fatigue(boxer, fatigue=0, build_up=0, quality=quality).action) == before
    )


def test_only_the_bones_that_turn_are_keyed_anew(boxer):
    before = contents(boxer.animation_data.action)
    after = contents(api.bake_fatigue(boxer).action)
    changed = {
        path.split('"')[1].partition(".")[0]
        for path, index in after
        if after[path, index] != before.get((path, index))
    }
    assert changed == {role.partition(".")[0] for role in api.map_rig(boxer)} - {"toe"}
    assert after.keys() == before.keys()


@pytest.mark.parametrize("name", ["boxing", "punch", "wave"])
def test_mocap_hands_fall_steadily_with_no_jitter_or_flips(data, scene, name, record_property):
    scene.render.fps = 120
    armature = api.import_motion(data / "mocap" / "clips" / f"{name}.bvh")
    every = np.arange(2, armature.animation_data.action.frame_range[1])
    drops = [hand_drop(armature, every[::8], fatigue=f, build_up=0) for f in (0.2, 0.4, 0.6, 0.9)]
    record_property("fall cm", 100 * np.array(drops))
    assert (np.diff([0, *drops]) > 0.01).all()
    assert 0.06 < drops[1] < 0.2

    fresh, fresh_bends = hands(armature, every[:1500]), elbow_bends(armature, every[:1500])
    result = api.bake_fatigue(armature, fatigue=0.4, build_up=0)
    tired = hands(armature, every[:1500])
    fresh_jerk, tired_jerk = (
        np.sqrt(np.mean(np.diff(path, 3, axis=0) ** 2)) for path in (fresh, tired)
    )
    record_property("jerk ratio", tired_jerk / fresh_jerk)
    assert tired_jerk < 1.1 * fresh_jerk
    assert (elbow_bends(armature, every[:1500]) < np.maximum(fresh_bends, 147) + 0.5).all()
    quaternions = [
        keys.read(c)["co"][:, 1] for c in playing(armature).curves if "quaternion" in c.data_path
    ]
    quaternions = np.reshape(quaternions, (-1, 4, len(every) + 2))
    assert (quaternions[..., 1:] * quaternions[..., :-1]).sum(axis=1).min() > 0
    assert "T-pose" in result.warnings[0]


def test_punches_land_off_their_mark_without_aim(boxer):
    landings = [25, 61, 76, 133]
    fresh = hands(boxer, landings)[:, 0]
    api.bake_fatigue(boxer, fatigue=0.4, aim=0)
    assert np.linalg.norm(hands(boxer, landings)[:, 0] - fresh, axis=1).min() > 0.1


def test_an_elbow_never_opens_past_straight(boxer):
    api.bake_fatigue(boxer, fatigue=0.9, prior_seconds=300, aim=0)
    for side, sign in (("L", -1), ("R", 1)):
        upper, lower = world_matrices(
            boxer, [f"upper_arm.{side}", f"forearm.{side}"], range(1, 242)
        ).swapaxes(0, 1)
        hinge = upper[:, :3, :3] @ (
            np.linalg.inv(boxer.data.bones[f"upper_arm.{side}"].matrix_local)[:3, 2] * sign
        )
        bend = (np.cross(upper[:, :3, 1], lower[:, :3, 1]) * hinge).sum(axis=1)
        assert -1e-3 < bend.min() < 0.2


def test_baking_again_starts_from_the_source_and_replaces_its_result(boxer):
    first = contents(api.bake_fatigue(boxer, fatigue=0.4).action)
    api.bake_fatigue(boxer, fatigue=0.8)
    assert contents(api.bake_fatigue(boxer, fatigue=0.4).action) == first
    assert bpy.data.actions.keys() == ["Boxing", "Boxing_tired"]


def test_a_bone_with_no_keys_does_not_compound_either(boxer):
    source = playing(boxer)
    for curve in source.curves:
        curve.mute = '"spine"' in curve.data_path
    first = contents(api.bake_fatigue(boxer, fatigue=0.6).action)
    hands(boxer)  # leaves the tired spine in the pose
    play(boxer, source)
    assert contents(api.bake_fatigue(boxer, fatigue=0.6).action) == first


def test_an_edited_result_is_kept(boxer):
    polished = api.bake_fatigue(boxer).action
    playing(boxer).curves[0].keyframe_points[5].co.y += 0.01
    before = contents(polished)
    for _ in range(2):
        result = api.bake_fatigue(boxer, fatigue=0.6)
        assert result.action.name == "Boxing_tired.001"
    assert "has been edited" in result.warnings[0]
    assert contents(polished) == before


def test_a_results_name_never_replaces_another_action(boxer):
    source = boxer.animation_data.action
    assert api.bake_fatigue(boxer, name="Boxing").action.name == "Boxing.001"
    assert source.name == "Boxing"


def test_source_result_and_record_survive_a_save(boxer, tmp_path):
    api.bake_fatigue(boxer, fatigue=0.45, lambdas={"elbow": 0.5})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    result = bpy.data.actions["Boxing_tired"]
    settings = records.record_of(result).settings
    assert (settings["fatigue"], settings["lambdas"]["elbow.R"]) == (0.45, 0.5)
    bpy.data.actions["Boxing"].name = "Renamed"
    api.bake_fatigue(bpy.data.objects["Boxer"], name="Boxing_tired")
    assert bpy.data.actions.keys() == ["Boxing_tired", "Renamed"]


def test_a_deleted_armature_is_explained(boxer):
    bpy.data.objects.remove(boxer)
    with pytest.raises(api.WindedError, match="has been deleted"):
        api.bake_fatigue(boxer)


def test_a_result_of_a_newer_winded_is_refused(boxer):
    result = api.bake_fatigue(boxer).action
    result["winded_bake"] = result["winded_bake"].replace('"version": 1', '"version": 2')
    with pytest.raises(api.WindedError, match="newer Winded"):
        api.bake_fatigue(boxer)


def test_arguments_override_a_preset_and_the_panel_is_opt_in(boxer):
    def used(**arguments):
        settings = records.record_of(
            api.bake_fatigue(boxer, quality="draft", **arguments).action
        ).settings
        return round(settings["fatigue"], 4), settings["prior_seconds"]

    boxer.winded.fatigue = 0.7
    assert used() == (0.3, 0)
    assert used(preset="exhausted") == (0.6, 120)
    assert used(preset="Exhausted", fatigue=0.3) == (0.3, 120)
    assert used(use_panel=True) == (0.7, 0)


def test_keyed_fatigue_grows_and_outlives_a_second_bake(boxer):
    fresh = hands(boxer)
    api.bake_fatigue(boxer)
    for frame, value in ((1, 0.0), (30, 0.0), (100, 0.7)):
        boxer.winded.fatigue = value
        boxer.keyframe_insert("winded.fatigue", frame=frame)
    for _ in range(2):
        assert api.bake_fatigue(boxer, use_panel=True, build_up=0).action.name == "Boxing_tired"
        drop = (fresh - hands(boxer))[..., 2].mean(axis=1)
        assert np.abs(drop[:10]).max() < 0.002
        assert drop[-10:].min() > 0.12


@pytest.mark.parametrize("steps", [1, 10, 22])
def test_cancelling_leaves_the_scene_as_it_was(boxer, steps):
    other = playing(boxer).copy().action
    before, job = scene_state(), bake(boxer, [other, None], Settings())
    for _ in range(steps):
        assert 0 <= next(job) <= 1
    job.close()
    assert scene_state() == before


def test_reading_the_curves_equals_blenders_evaluation(boxer):
    track = playing(boxer)
    track.key(
        'pose.bones["chest"].scale', np.array([1, 100]), np.array([[1, 1, 1], [1.2, 0.8, 1.1]])
    )
    track.curves[4].modifiers.new("NOISE")
    track.curves[9].keyframe_points[7].interpolation = "ELASTIC"
    boxer.rotation_euler, boxer.scale = (0.3, 0, 1), (2, 2, 2)
    frames = np.arange(1, 60, 0.7)
    with staged(Source.of(boxer)) as stage:
        assert samples.is_keys_alone(boxer)
        ours = finish(stage.sample(frames, boxer.pose.bones.keys())).matrices
    assert np.abs(ours - world_matrices(boxer, frames=frames)[..., :3, :]).max() < 1e-4


def break_rig(armature, fault):
    track = playing(armature)
    if fault == "no action":
        armature.animation_data_clear()
    elif fault == "one frame":
        for curve in track.curves:
            keys.write(curve, keys.sampled(np.ones(1), np.ones(1)))
    elif fault == "NaN":
        keys.write(track.curves[9], keys.sampled(np.arange(3), np.array([0, np.nan, 0])))
    elif fault == "endless":
        keys.write(track.curves[9], keys.sampled(np.array([0, 1e9]), np.zeros(2)))
    elif fault == "other rig":
        for curve in track.curves:
            curve.data_path = curve.data_path.replace('["', '["other ')
    elif fault == "no arms":
        bpy.ops.object.mode_set(mode="EDIT")
        for bone in [b for b in armature.data.edit_bones if abs(b.head.z - 1.43) < 0.01]:
            armature.data.edit_bones.remove(bone)
        bpy.ops.object.mode_set(mode="OBJECT")
    elif fault == "edit mode":
        bpy.ops.object.mode_set(mode="EDIT")
    elif fault == "zero scale":
        armature.scale = 0, 0, 0


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("no action", "has no action"),
        ("one frame", "only one frame"),
        ("NaN", "not a number.*frame 1"),
        ("endless", "limit is 1,000,000"),
        ("other rig", "animates no bone"),
        ("no arms", "not look like a humanoid.*upper_arm.L"),
        ("edit mode", "Edit Mode"),
        ("zero scale", "scaled to zero"),
    ],
)
def test_a_bad_rig_gets_one_sentence_and_nothing_changes(boxer, fault, words):
    break_rig(boxer, fault)
    before = scene_state()
    with pytest.raises(api.WindedError, match=words) as caught:
        api.bake_fatigue(boxer)
    assert ". " not in str(caught.value)
    assert scene_state() == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"fatigue": 40}, "from 0 to 0.9, not 40"),
        ({"fatigue": float("nan")}, "from 0 to 0.9"),
        ({"prior_seconds": -1}, "prior_seconds must be"),
        ({"quality": "best"}, "draft, standard, exact"),
        ({"lambdas": {"tail": 1}}, "no joint 'tail'"),
        ({"lambdas": {"elbow": 2}}, "from 0 to 1"),
        ({"preset": "Sleepy"}, "no preset 'Sleepy'"),
        ({"action": "Boxng"}, "no action 'Boxng'.*Boxing"),
        ({"frame_range": (900, 950)}, "lies outside"),
        ({"bone_map": {"pelvis": "Hips"}}, "no bone 'Hips'"),
    ],
)
def test_a_bad_argument_is_named(boxer, arguments, words):
    before = scene_state()
    with pytest.raises(api.WindedError, match=words):
        api.bake_fatigue(boxer, **arguments)
    assert scene_state() == before


def test_an_object_that_is_no_armature_is_refused(boxer):
    for thing in (None, "Boxer", boxer.children[0]):
        with pytest.raises(api.WindedError, match="armature"):
            api.bake_fatigue(thing)
