"""Tired legs, as Blender plays them. Planted feet are found here, and not by Winded."""

import bpy
import numpy as np
import pytest
from graph_scenes import write_clips
from scenes import contents, gap, joints, play, playing

from winded import api
from winded.jobs.demo import add_demo_character

FEET = ["foot.L", "foot.R", "toe.L", "toe.R"]
HIPS = ["thigh.L", "thigh.R"]
RECORDED = {
    "walk": "clips/walk.bvh",
    "run": "clips/run.bvh",
    "boxing": "clips/boxing.bvh",
    "jump": "accad/Male1_C20_Run2Jump2Walk.bvh",
}


def fresh_and_tired(armature, action=None, roles=(*FEET, *HIPS), **settings):
    """Joints `(frames, roles, 3)` at about 30 fps, over at most 12 s, but for a first T-pose."""
    if action:
        api.bake_fatigue(armature, bpy.data.actions[action], fatigue=0, build_up=0)
    first, last = armature.animation_data.action.frame_range
    frames = np.arange(first + 1, last + 1, max(round(bpy.context.scene.render.fps / 30), 1))[:360]
    source, fresh = playing(armature), joints(armature, roles, frames)
    api.bake_fatigue(armature, **{"fatigue": 0.5} | settings)
    tired = joints(armature, roles, frames)
    if not action:
        play(armature, source)
    return fresh, tired


def check_stands(fresh, tired, fastest=0.35):
    """Check the feet, and return their slide, the lowest one's sinking and the hips' drop."""
    feet = fresh[:, :4]
    is_slow = np.linalg.norm(np.gradient(feet, axis=0), axis=-1) * 30 < fastest
    is_low = feet[..., 2] < feet[..., 2].min(axis=0) + (0.04 if fastest < np.inf else 0.01)
    moved = np.linalg.norm(tired[:, :4] - feet, axis=-1)[is_slow & is_low]
    sunk = (feet[..., 2].min(axis=0) - tired[:, :4, 2].min(axis=0)).max()
    lower = (fresh - tired)[:, 4:, 2].mean()
    assert len(moved) > len(feet) / 4
    assert moved.max() < 0.005
    assert sunk < 0.0005
    assert 0.015 < lower < 0.09
    return moved.max(), sunk, lower


@pytest.mark.parametrize("name", RECORDED)
def test_the_pelvis_sinks_over_planted_feet(data, scene, name, record_property):
    armature = api.import_motion(data / "mocap" / RECORDED[name])
    record_property("recorded legs m", check_stands(*fresh_and_tired(armature)))


@pytest.mark.parametrize("name", ["Walk", "Run", "Jump", "Punch"])
def test_the_pelvis_sinks_over_planted_feet_on_rigify(
    scene, rigify_file, name, record_property, tmp_path
):
    clip = write_clips(tmp_path, [name]) / f"{name}.bvh"
    bpy.ops.wm.open_mainfile(filepath=str(rigify_file), use_scripts=False)
    rig = bpy.data.objects["rig"]
    api.retarget(clip, rig)
    record_property("Rigify's legs m", check_stands(*fresh_and_tired(rig)))


def test_the_pelvis_sinks_over_planted_feet_in_an_in_place_clip(data, scene, record_property):
    armature = api.import_motion(data / "rigs" / "AnimationLibrary_Godot_Standard.gltf")
    for action in ("Walk_Loop", "Jog_Fwd_Loop"):
        figures = check_stands(*fresh_and_tired(armature, action), fastest=np.inf)
        record_property("legs in place m", figures)


def test_a_seat_holds_the_pelvis(data, scene):
    armature = api.import_motion(data / "rigs" / "AnimationLibrary_Godot_Standard.gltf")
    for action in ("Sitting_Idle_Loop", "Swim_Fwd_Loop"):
        assert gap(*fresh_and_tired(armature, action)) < 0.005


def test_a_lying_body_stays_on_the_floor(data, scene):
    armature = api.import_motion(data / "mocap" / "accad" / "Male1_A9_LieDown.bvh")
    fresh, tired = fresh_and_tired(armature, roles=[*FEET, *HIPS, "head", "hand.L", "hand.R"])
    assert gap(fresh[:, :6], tired[:, :6]) < 0.005
    assert tired[..., 2].min() > fresh[..., 2].min() - 0.005
    assert (fresh - tired)[:, 6, 2].max() < 0.06  # the head is held up for a while


def test_steps_and_jumps_are_lower_and_landings_no_deeper(scene):
    armature = add_demo_character()
    fresh, tired = (side[:, 0, 2] for side in fresh_and_tired(armature, "Run"))
    assert np.ptp(tired) < 0.9 * np.ptp(fresh)

    fresh, tired = (side[:, 4:, 2].mean(axis=1) for side in fresh_and_tired(armature, "Jump"))
    top = fresh.argmax()
    assert tired.max() - tired[0] < 0.9 * (fresh.max() - fresh[0])
    assert tired[top:].min() > fresh[top:].min() - 0.005


@pytest.mark.parametrize("spared", [{"legs": 0}, {"lambdas": {"hip": 0, "knee": 0, "ankle": 0}}])
def test_legs_that_are_spared_keep_their_keys(boxer, spared):
    before = contents(boxer.animation_data.action)
    after = contents(api.bake_fatigue(boxer, fatigue=0.6, **spared).action)
    legs = [key for key in before if any(b in key[0] for b in ("pelvis", "thigh", "shin", "foot"))]
    assert len(legs) > 20
    assert all(before[key] == after[key] for key in legs)
