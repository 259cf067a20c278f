"""Scenes as they really are: NLA stacks, tweak mode, links, several characters, odd states."""

import bpy
import numpy as np
import pytest
from scenes import FRAMES, contents, gap, hands, joints, play, playing, rebuilt, scene_state

from winded import api
from winded.scene import compat
from winded.scene.actions import nla
from winded.scene.actions.tracks import Track, bone_path
from winded.scene.keying import results


def reference(armature, **settings):
    """The tired hands of a plain copy of what `armature` plays."""
    copy = rebuilt(armature)
    api.bake_fatigue(copy, **settings)
    return hands(copy, FRAMES[:50])


def push_down(armature, start=1):
    track = playing(armature)
    play(armature, None)
    strip = nla.add_strip(armature, track, "Strip", *track.span())
    strip.frame_start_ui = start
    return strip


def leaning(armature):
    track = Track.new("Lean", armature)
    track.key(
        bone_path("spine", "rotation_quaternion"),
        np.array([1, 60]),
        np.array([[1, 0, 0, 0], [0.97, 0.24, 0, 0]]),
    )
    return track


def test_a_moved_and_scaled_strip_is_baked_as_it_plays(boxer):
    push_down(boxer, start=-20).scale = 1.5
    expected = reference(boxer, breath=0, sway=0)  # which start with the clip, wherever that is
    assert api.bake_fatigue(boxer, breath=0, sway=0).action.name == "Boxing_tired"
    assert gap(hands(boxer, FRAMES[10:50]), expected[10:]) < 0.01


@pytest.mark.parametrize("output", ["action", "layer"])
def test_an_action_combined_over_an_nla_stack_is_baked(boxer, output):
    push_down(boxer)
    play(boxer, leaning(boxer))
    data = boxer.animation_data
    data.action_blend_type, data.action_influence = "COMBINE", 0.8
    fresh, expected = hands(boxer), reference(boxer)
    for _ in range(2):
        assert api.bake_fatigue(boxer, output=output).action.name == "Lean_tired"
        assert gap(hands(boxer, FRAMES[:50]), expected) < 0.005
    results.switch(boxer, to_result=False)
    assert gap(hands(boxer), fresh) < 1e-5


def test_tweak_mode_is_kept_and_the_strip_plays_the_result(boxer):
    strip = push_down(boxer, start=41)
    strip.select, boxer.animation_data.nla_tracks.active = True, boxer.animation_data.nla_tracks[0]
    boxer.animation_data.use_tweak_mode = True
    assert boxer.animation_data.use_tweak_mode
    fresh = hands(boxer, range(41, 200))
    result = api.bake_fatigue(boxer, fatigue=0.5, frame_range=(100, 160), blend_seconds=0.2)
    assert boxer.animation_data.use_tweak_mode
    assert (strip.action, strip.frame_start) == (result.action, 41)
    moved = np.linalg.norm(hands(boxer, range(41, 200)) - fresh, axis=-1).max(axis=1) > 1e-4
    assert 41 + np.flatnonzero(moved)[[0, -1]] == pytest.approx([101, 159], abs=1)


def test_a_frame_range_blends_in_and_out(boxer):
    frames = np.arange(1, 242)
    fresh = hands(boxer, frames)
    api.bake_fatigue(boxer, fatigue=0.5, frame_range=(100, 125), blend_seconds=0.3)
    change = np.linalg.norm(hands(boxer, frames) - fresh, axis=-1).max(axis=1)
    assert change[:100].max() < 1e-5
    assert change[124:].max() < 1e-5
    assert change[100] < 0.015 < 0.1 < change[112]


@pytest.mark.parametrize(
    "state", ["hidden", "rest position", "pose mode", "excluded", "millimetres"]
)
def test_the_rigs_state_neither_matters_nor_changes(boxer, scene, state):
    expected = contents(api.bake_fatigue(boxer).action)
    scene.frame_set(17)
    scene.tool_settings.use_keyframe_insert_auto = True
    if state == "hidden":
        boxer.hide_viewport = True
    elif state == "rest position":
        boxer.data.pose_position = "REST"
    elif state == "pose mode":
        bpy.ops.object.mode_set(mode="POSE")
    elif state == "excluded":
        scene.collection.objects.unlink(boxer)
    else:
        scene.unit_settings.scale_length = 0.001
    before = scene.frame_current, boxer.mode, boxer.hide_viewport, boxer.data.pose_position
    assert contents(api.bake_fatigue(boxer).action) == expected
    assert (
        scene.frame_current,
        boxer.mode,
        boxer.hide_viewport,
        boxer.data.pose_position,
    ) == before


def test_one_clip_leaves_nothing_behind_for_the_next(boxer):
    boxing, lean = playing(boxer), leaning(boxer)
    hands(boxer)
    api.bake_fatigue(boxer, lean.action)
    assert (
        gap(joints(boxer, ["foot.L"], [30])[0], np.array(boxer.data.bones["foot.L"].head_local))
        < 1e-5
    )
    assert boxing.action.use_fake_user


def test_two_characters_that_share_an_action_get_a_result_each(boxer):
    twin = boxer.copy()
    bpy.context.scene.collection.objects.link(twin)
    first = api.bake_fatigue(boxer, fatigue=0.2).action
    results.switch(boxer, to_result=False)
    second = api.bake_fatigue(twin, fatigue=0.8).action
    assert (first.name, second.name) == ("Boxing_tired", "Boxing_tired.001")
    assert api.bake_fatigue(twin).action.name == "Boxing_tired.001"


@pytest.mark.skipif(not compat.HAS_SLOTS, reason="actions have slots from Blender 4.4 on")
def test_the_right_slot_of_a_shared_action_is_baked(boxer):
    other, action = rebuilt(boxer), boxer.animation_data.action
    slot = action.slots.new("OBJECT", "Second")
    action.layers[0].strips[0].channelbag(slot, ensure=True)
    Track(action, slot).key(
        bone_path("spine", "rotation_quaternion"), np.array([1, 9]), np.eye(4)[[0, 0]]
    )
    play(other, Track(action, slot))
    result = api.bake_fatigue(other).action
    assert [each.name_display for each in result.slots] == ["Second"]
    assert other.animation_data.action_slot == result.slots[0]
    assert tuple(result.frame_range) == (1, 9)
    assert boxer.animation_data.action == action


@pytest.mark.parametrize("has_settings", [True, False])
def test_a_linked_rig_needs_an_override_and_then_keeps_its_settings(boxer, tmp_path, has_settings):
    if not has_settings:
        boxer.property_unset("winded")
    library, shot = str(tmp_path / "library.blend"), str(tmp_path / "shot.blend")
    bpy.ops.wm.save_as_mainfile(filepath=library)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Boxer"]
    (linked,) = wanted.objects
    bpy.context.scene.collection.objects.link(linked)
    bpy.context.view_layer.update()
    before = scene_state()
    with pytest.raises(api.WindedError, match="library override"):
        api.bake_fatigue(linked)
    assert scene_state() == before

    rig = linked.override_hierarchy_create(
        bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
    )
    rig.winded.fatigue, rig.winded.lambdas.neck = 0.75, 0.5
    assert api.bake_fatigue(rig, use_panel=True).action.library is None
    tired = hands(rig)
    bpy.ops.wm.save_as_mainfile(filepath=shot)
    bpy.ops.wm.open_mainfile(filepath=shot)
    rig = bpy.data.objects["Boxer", None]
    assert (rig.winded.fatigue, rig.winded.lambdas.neck) == (0.75, 0.5)
    assert gap(hands(rig), tired) < 1e-6
    assert api.bake_fatigue(rig).action.name == "Boxing_tired"
