"""Loads, pins and influence, baked in Blender."""

import bpy
import numpy as np
import pytest
from rigify_rigs import rigify
from scenes import contents, gap, hands, scene_state, world_matrices

from winded import api
from winded.scene.properties.fatigue_panel import read_panel
from winded.scene.storage import records

FRAMES = np.arange(1, 62, 3)


def test_the_guard_drops_but_one_punch_lands(boxer):
    frames = np.arange(1, 121)
    fresh = hands(boxer, frames)
    result = api.bake_fatigue(boxer, fatigue=0.5, pins=[{"hand": "hand.R", "frames": (30, 60)}])
    misses = np.linalg.norm(hands(boxer, frames) - fresh, axis=-1)
    assert misses[29:60, 1].max() < 0.005
    assert min(misses[29:60, 0].mean(), misses[80:, 1].mean()) > 0.06
    assert records.record_of(result.action).settings["pins"][0]["frames"] == [30, 60]


def test_a_hand_rides_on_a_moving_object(boxer, scene):
    handle = bpy.data.objects.new("Handle", None)
    scene.collection.objects.link(handle)
    start = hands(boxer, [1])[0, 0]
    for frame, move, turn in ((1, (0.05, 0, 0), 0), (61, (0, -0.05, -0.15), 0.6)):
        handle.location, handle.rotation_euler.x = start + move, turn
        handle.keyframe_insert("location", frame=frame)
        handle.keyframe_insert("rotation_euler", frame=frame)
    pin = {"hand": "hand.L", "target": handle, "frames": (1, 61)}
    assert api.bake_fatigue(boxer, fatigue=0.5, pins=[pin]).warnings == []
    held = []
    for frame in FRAMES:
        hand = world_matrices(boxer, ["hand.L"], [frame])[0, 0]
        held.append(np.linalg.inv(handle.matrix_world) @ hand)
    assert np.ptp(held, axis=0).max() < 0.005

    handle.delta_location.x = 3
    (warning,) = api.bake_fatigue(boxer, pins=[pin | {"snap": True}]).warnings
    assert "short of its pin" in warning
    before = scene_state()
    with pytest.raises(api.WindedError, match="no object 'Handel'"):
        api.bake_fatigue(boxer, pins=[pin | {"target": "Handel"}])
    assert scene_state() == before


def test_the_panels_keys_are_read_and_follow_their_row(addon, boxer):
    panel, fresh = boxer.winded.props, hands(boxer, [10, 100])
    for _ in range(2):
        bpy.ops.winded.add_pin()
    for frame, weight in ((20, 1), (60, 0)):
        panel.pins[1].weight = weight
        panel.pins[1].keyframe_insert("weight", frame=frame)
    panel.pin_index = 0
    bpy.ops.winded.remove_pin()
    bpy.ops.winded.bake_fatigue(fatigue=0.5)
    misses = np.linalg.norm(hands(boxer, [10, 100]) - fresh, axis=-1)[:, 1]
    assert misses[0] < 0.005 < 0.06 < misses[1]
    assert ("winded.props.pins[0].weight", 0) in contents(boxer.animation_data.action)


def test_a_preset_keeps_props(addon, boxer):
    bpy.ops.winded.add_load()
    boxer.winded.props.loads[0].at = "back"
    bpy.ops.winded.save_preset(name="Pack")
    bpy.ops.winded.remove_load()
    bpy.ops.winded.apply_preset(preset="Pack")
    assert read_panel(boxer).loads == ({"at": "back", "mass": 10, "frames": None, "object": None},)


def test_a_limbs_influence_scales_its_result(boxer):
    fresh = hands(boxer, FRAMES)
    api.bake_fatigue(boxer, fatigue=0.5, influence={"arm.R": 0, "trunk": 0, "legs": 0})
    tired = hands(boxer, FRAMES)
    assert gap(tired[:, 1], fresh[:, 1]) < 0.005 < 0.06 < gap(tired[:, 0], fresh[:, 0])


@pytest.mark.parametrize("fk", [0.0, 1.0], ids=["IK", "FK"])
def test_pins_hold_on_rigify(rigify_file, fk, record_property):
    rig = rigify(rigify_file, fk)
    fresh = hands(rig, FRAMES)
    assert api.bake_fatigue(rig, fatigue=0.5, pins=["hand.R"]).warnings == []
    tired = hands(rig, FRAMES)
    record_property("pinned on Rigify m", gap(tired[:, 1], fresh[:, 1]))
    assert gap(tired[:, 1], fresh[:, 1]) < 0.005 < 0.05 < gap(tired[:, 0], fresh[:, 0])


def test_a_skinned_character_keeps_its_box(data, scene):
    rig = api.import_motion(data / "rigs" / "human-female.glb")
    api.retarget(data / "mocap" / "accad" / "Male1_B20_WalkWithBox.bvh", rig)
    fresh = hands(rig, FRAMES)
    api.bake_fatigue(rig, fatigue=0.5, loads={"hands": 15})
    tired = hands(rig, FRAMES)
    old, new = (np.linalg.norm(h[:, 0] - h[:, 1], axis=-1) for h in (fresh, tired))
    assert np.abs(new - old).max() < 0.01
    assert (fresh - tired)[..., 2].mean() > 0.06
