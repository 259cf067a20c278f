"""Edits of a result survive later bakes, and the edited result is never harmed."""

import json

import bpy
import numpy as np
import pytest
from conftest import IS_THOROUGH
from freedom_scenes import add_bone, add_face, cut
from polishing import added_slide, degrees_apart, edit_between, frames_in, move_footprint, nudge
from rigify_rigs import rigify
from scenes import contents, hands, playing, rebuilt, scene_state

from winded import api
from winded.core import rotation
from winded.core.fatigue.settings import Settings
from winded.core.motion.frame_map import FrameMap, SourceClock
from winded.jobs import bake as baking
from winded.jobs.demo import add_demo_character
from winded.scene.actions import curves, keys
from winded.scene.actions.tracks import Track, bone_path
from winded.scene.keying import earlier
from winded.scene.storage import baselines, records

ARM, TURN = "upper_arm.L", "rotation_quaternion"


def bake(rig, **settings):
    return api.bake_fatigue(rig, **{"quality": "draft", "environment": "none"} | settings)


def unedited(rig):
    """A copy of the playing result, to measure edits against."""
    copy = playing(rig).copy()
    records.forget(copy.action)
    copy.action.use_fake_user = True
    return copy.action


def rebake(rig, **settings):
    """Bake with the edits, and return that result and the action that it is without them."""
    kept = bake(rig, keep_edits=True, **settings)
    clean = bake(rig, name="Clean", **settings).action
    records.forget(clean)
    clean.name = "Plain"
    rig.animation_data.action = kept.action
    return kept, clean


def missed(rig, first, baked, kept, clean, bone=ARM):
    """The degrees by which an edit differs in a new result, and its size there."""
    frames = frames_in(kept)
    old = np.interp(kept.time_map, first.time_map, frames_in(first))
    wanted = edit_between(rig, baked, first.action, bone, old)
    found = edit_between(rig, clean, kept.action, bone, frames)
    return degrees_apart(wanted, found), degrees_apart(found, rotation.IDENTITY)


@pytest.fixture
def short(boxer):
    cut(boxer, playing(boxer).action.name, 61)
    return boxer


@pytest.fixture
def walker(scene):
    rig = add_demo_character()
    cut(rig, "Walk", 91)
    return rig


@pytest.mark.parametrize("mode", ["ZXY", *["QUATERNION", "AXIS_ANGLE"] * IS_THOROUGH])
def test_an_edit_survives_three_bakes_and_a_save(short, mode, tmp_path, record_property):
    rig = rebuilt(short, modes=(mode,), last_frame=61)
    first = bake(rig, fatigue=0.3, freedom="full")
    baked, attribute = (
        unedited(rig),
        {"ZXY": "rotation_euler"}.get(mode, f"rotation_{mode.lower()}"),
    )
    nudge(rig, ARM, attribute, 1, 0.3, 30, 12)
    nudge(rig, ARM, attribute, 2, 0.2, 50, 0.5)  # a single key
    before = contents(first.action)
    for settings in ({"freedom": "full"}, {"slowing": 1}, {}):
        kept, clean = rebake(rig, fatigue=0.6, **settings)
        miss, size = missed(rig, first, baked, kept, clean)
        record_property("edit off degrees", miss)
        assert miss < 1 < 8 < size
        assert (len(kept.time_map) > 61) == bool(settings)
        assert missed(rig, first, baked, kept, clean, "upper_arm.R")[1] < 1e-3
    assert contents(first.action) == before

    wanted, name = hands(rig), rig.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    rig = bpy.data.objects[name]
    bake(rig, fatigue=0.6, keep_edits=True)
    assert np.abs(hands(rig) - wanted).max() < 1e-4


@pytest.mark.parametrize("settings", [{}, {"freedom": "full"}])
def test_thinned_and_moved_keys_stay_few(short, settings):
    first, baked = bake(short, fatigue=0.4, tremor=0), unedited(short)
    for index in range(4):
        curve = playing(short).curve(bone_path(ARM, TURN), index)
        points = keys.read(curve, ["co"])["co"][::6]
        points[4, 0] += 2
        keys.write(curve, {"co": points})
    kept, clean = rebake(short, fatigue=0.45, tremor=0, **settings)
    assert missed(short, first, baked, kept, clean)[0] < 1
    curve = playing(short).curve(bone_path(ARM, TURN), 1)
    assert len(curve.keyframe_points) < (45 if settings else 25)
    assert {key.interpolation for key in curve.keyframe_points} == {"BEZIER"}


def test_added_channels_modifiers_and_markers_follow_the_time_map(short):
    add_bone(short, "finger", "hand.L")
    first, finger = bake(short), short.pose.bones["finger"]
    for frame, value in ((10, 0.0), (20, 1.0), (40, 0.2)):
        finger.location.x, short["sweat"] = value, value
        finger.keyframe_insert("location", index=0, frame=frame, keytype="BREAKDOWN")
        short.keyframe_insert('["sweat"]', frame=frame)
    first.action.pose_markers.new("hit").frame = 20
    track = playing(short)
    noise = track.curve(bone_path("head", TURN), 1).modifiers.new("NOISE")
    noise.strength, noise.use_restricted_range, noise.frame_end, noise.frame_start = (
        0.1,
        True,
        40,
        20,
    )
    track.curve(bone_path("hand.R", TURN), 2).mute = True

    same = bake(short, fatigue=0.5, keep_edits=True)
    place = bone_path("finger", "location"), 0
    assert contents(same.action)[place] == contents(first.action)[place]
    kept, clean = rebake(short, fatigue=0.6, freedom="full")
    new, landed = playing(short), np.interp([10, 20, 40], kept.time_map, frames_in(kept))
    assert landed[-1] > 42
    for curve in (new.curve(*place), new.curve('["sweat"]', 0)):
        assert [curve.evaluate(at) for at in landed] == pytest.approx([0, 1, 0.2], abs=0.01)
        assert len(curve.keyframe_points) < 12
    assert [(m.name, m.frame) for m in kept.action.pose_markers] == [("hit", round(landed[1]))]
    (noise,) = new.curve(bone_path("head", TURN), 1).modifiers
    assert (noise.strength, noise.frame_start, noise.frame_end) == pytest.approx(
        (0.1, *landed[1:]), abs=0.05
    )
    head = bone_path("head", TURN), 1
    assert contents(kept.action)[head]["co"] == contents(clean)[head]["co"]
    assert new.curve(bone_path("hand.R", TURN), 2).mute


def test_every_modifier_is_carried_and_its_tuning_is_an_edit(short):
    playing(short).curve(bone_path("head", "scale"), 0).modifiers.new("NOISE")
    first = bake(short)
    playing(short).curve(bone_path("head", "scale"), 0).modifiers[0].strength = 0.01
    assert not records.is_untouched(first.action)
    turns = [c for c in playing(short).curves if "arm" in c.data_path and TURN in c.data_path]
    kinds = "GENERATOR", "ENVELOPE", "FNGENERATOR", "LIMITS", "STEPPED", "CYCLES"
    line, envelope, *_ = [c.modifiers.new(kind) for c, kind in zip(turns, kinds, strict=False)]
    line.use_additive, line.coefficients = True, (0.1, 0.002)
    envelope.control_points.add(10)
    envelope.control_points.foreach_set("max", [2])
    wanted = hands(short)
    bake(short, keep_edits=True, seed=0)
    assert np.abs(hands(short) - wanted).max() < 1e-5


def test_an_envelope_that_blender_would_take_for_a_cycles_modifier_is_set(short):
    """Setting a point's bound reads the later points as a modifier, whose type here is 4."""
    low = float(np.array(0xBF800004, "u4").view("f4"))
    points = [[frame, low, 2.0] for frame in range(1, 9)]
    curve = playing(short).curve(bone_path("head", "scale"), 0)
    for _ in range(50):  # the points' memory is used again, with those values in it
        curves.set_modifiers(curve, [{"type": "ENVELOPE", "points": points}])
    assert curves.modifiers_of(curve)[0]["points"] == points


def test_edits_outside_a_frame_range_are_kept(short):
    first, baked = bake(short, frame_range=(30, 55), slowing=1), unedited(short)
    nudge(short, ARM, TURN, 1, 0.2, 30, 100)
    kept, clean = rebake(short, fatigue=0.5, frame_range=(5, 25), freedom="full")
    assert missed(short, first, baked, kept, clean)[0] < 1
    assert not any("left out" in warning for warning in kept.warnings)


def test_renamed_bones_and_new_rotation_modes_are_no_edits(short):
    source = playing(short)
    bake(short)
    nudge(short, ARM, TURN, 1, 0.2, 30, 10)
    wanted = hands(short)
    short.data.bones[ARM].name = "UpperArm.L"
    for curve in source.curves:
        curve.data_path = curve.data_path.replace(ARM, "UpperArm.L")
    short.pose.bones["head"].rotation_mode = "XYZ"
    for track in (source, playing(short)):
        track.key(bone_path("head", "rotation_euler"), np.array([1, 61]), np.full((2, 3), 0.01))
    (warning,) = bake(short, keep_edits=True).warnings
    assert "rotation mode of 'head'" in warning
    assert np.abs(hands(short) - wanted).max() < 0.01


def test_each_level_keeps_its_own_edits_and_a_new_one_takes_the_nearest(short):
    def levels(*values, **settings):
        return api.bake_fatigue_set(short, levels=values, quality="draft", **settings)

    levels(0.2, 0.5)
    nudge(short, ARM, TURN, 1, 0.2, 30, 10)
    kept = levels(0.2, 0.3, 0.5, keep_edits=True)
    clean = levels(0.2, 0.3, 0.5, name="Clean")
    edits = (
        edit_between(short, a.action, b.action, ARM, [30]) for a, b in zip(clean, kept, strict=True)
    )
    assert [degrees_apart(edit, rotation.IDENTITY) > 10 for edit in edits] == [True, True, False]


@pytest.mark.parametrize("freedom", ["full", *["steps"] * IS_THOROUGH])
def test_a_moved_footprint_stays_planted_when_the_steps_change(walker, freedom, record_property):
    first = bake(walker, fatigue=0.3, freedom="steps")
    move_footprint(walker, first, (0.06, 0, 0))
    kept, clean = rebake(walker, fatigue=0.7, freedom=freedom)
    frames = frames_in(kept)
    slide, size = added_slide(walker, clean, kept.action, "toe.L", frames)
    record_property("edited foot slides mm", 1000 * slide)
    assert slide < 0.003 < 0.05 < size
    assert not any("slides" in warning for warning in kept.warnings)


def test_a_foot_that_was_edited_to_slide_is_warned_of(walker):
    bake(walker, fatigue=0.2, freedom="steps")
    nudge(walker, "thigh.L", TURN, 3, 0.04, 45, 25)
    (warning,) = bake(walker, fatigue=0.6, freedom="steps", keep_edits=True).warnings
    assert "left foot slides" in warning


@pytest.mark.skipif(not IS_THOROUGH, reason="generating the rig is slow")
def test_rigify_controls_keep_their_edits(rigify_file):
    rig = rigify(rigify_file, fk=0.0)
    bake(rig, fatigue=0.3)
    path = bone_path("hand_ik.L", "location")
    nudge(rig, "hand_ik.L", "location", 2, 0.1, 30, 10)
    kept, clean = rebake(rig, fatigue=0.6, freedom="full")
    new, plain = (
        keys.evaluate(Track.of(rig, a).curve(path, 2), frames_in(kept))
        for a in (kept.action, clean)
    )
    wanted = 0.1 * np.cos(np.pi / 2 * np.clip((kept.time_map - 30) / 10, -1, 1)) ** 2
    assert np.abs(new - plain - wanted).max() < 0.003
    assert not any("foot" in warning for warning in kept.warnings)


def test_an_edited_loop_closes_and_repeats(short):
    first, baked = bake(short, loop=True), unedited(short)
    nudge(short, ARM, TURN, 1, 0.2, 30, 10)
    kept, clean = rebake(short, fatigue=0.5, loop=True, repeat=3, rest_every=2, rest_seconds=1)
    assert len(kept.time_map) > 200
    miss, size = missed(short, first, baked, kept, clean)
    assert miss < 1 < 10 < size
    nudge(short, "head", TURN, 1, 0.2, 170, 10)
    once, clean = rebake(short, fatigue=0.5, loop=True)
    assert missed(short, first, baked, once, clean)[0] < 1
    assert any("left out" in warning for warning in once.warnings)


def test_edits_in_a_rest_and_its_parts_stay_there(short):
    def rest(**settings):
        result = api.catch_breath(
            short, frame=30, recovery="hands_on_hips", parts=True, quality="draft", **settings
        )
        return result, [event.frame for event in result.events if event.type.startswith("res")]

    first, (start, stop) = rest(seconds=3)
    nudge(short, "head", TURN, 2, 0.2, (start + stop) / 2, 10)
    short.animation_data.action = first.parts[1]
    nudge(short, "hand.L", TURN, 1, 0.2, 0, 1e6)
    kept, (start, stop) = rest(seconds=5, fatigue=0.5, keep_edits=True)
    clean, _ = rest(seconds=5, fatigue=0.5, name="Clean")
    edit = rotation.angle(edit_between(short, clean.action, kept.action, "head", frames_in(kept)))
    assert frames_in(kept)[edit.argmax()] == pytest.approx((start + stop) / 2, abs=2)
    assert np.degrees(edit.max()) > 15
    sizes = [
        degrees_apart(edit_between(short, a, b, "hand.L", [5]), rotation.IDENTITY)
        for a, b in zip(clean.parts, kept.parts, strict=True)
    ]
    assert max(sizes[::2]) < 0.1 < 10 < sizes[1]
    assert any("left out" in w for w in bake(short, keep_edits=True).warnings)


def test_a_retimed_face_keeps_its_edits(short):
    face = add_face(short, [1, 61])
    first = bake(short, freedom="full")
    smile = face.data.shape_keys.key_blocks["Smile"]
    smile.value = 0.9
    smile.keyframe_insert("value", frame=30)
    kept = bake(short, fatigue=0.7, freedom="full", keep_edits=True)
    at = np.interp(first.time_map[29], kept.time_map, frames_in(kept))
    bpy.context.scene.frame_set(int(at), subframe=at % 1)
    assert smile.value == pytest.approx(0.9, abs=0.03)
    assert any("were not kept" in warning for warning in bake(short, keep_edits=True).warnings)


def test_a_layer_keeps_its_edits(short):
    layer = bake(short, output="layer").action
    plain, curve = hands(short), Track.of(short, layer).curve(bone_path(ARM, TURN), 1)
    keys.shift(curve, np.array([1, 61]), np.array([0.2, 0.2]))
    wanted = hands(short)
    bake(short, output="layer", fatigue=0.31, keep_edits=True)
    assert np.abs(hands(short) - wanted).max() < 0.02 < 0.05 < np.abs(plain - wanted).max()


@pytest.mark.parametrize("stored", [None, '{"version": 1, "keys": "AAAA"}'])
def test_without_a_baseline_only_added_channels_are_kept(short, stored):
    first = bake(short)
    del first.action[baselines.BASELINE.key]
    if stored:
        first.action[baselines.BASELINE.key] = stored
    nudge(short, ARM, TURN, 1, 0.2, 30, 10)
    playing(short).key('["sweat"]', np.array([1, 20]), np.array([[0], [1]]))
    kept, clean = rebake(short)
    assert any("only the channels that were added" in warning for warning in kept.warnings)
    assert contents(kept.action).keys() - contents(clean).keys() == {('["sweat"]', 0)}
    assert contents(clean).items() <= contents(kept.action).items()


def test_a_newer_baseline_or_esc_leaves_the_scene_alone(short):
    first = bake(short)
    nudge(short, "thigh.L", TURN, 1, 0.2, 30, 10)
    before = scene_state()
    job = baking.bake(short, [None], Settings(quality="draft", keep_edits=True))
    next(share for share in job if share > 0.95)
    job.close()
    assert scene_state() == before
    first.action[baselines.BASELINE.key] = json.dumps({"version": 2})
    with pytest.raises(api.WindedError, match="newer Winded"):
        bake(short, keep_edits=True)
    assert scene_state() == before


def test_the_panel_notices_an_edit_and_its_switch_keeps_it(addon, short):
    assert bpy.ops.winded.bake_fatigue(keep_edits=True) == {"FINISHED"}
    first = playing(short).action
    assert earlier.on_offer(short) is None
    short.pose.bones[ARM].keyframe_insert("scale", frame=5)
    bpy.context.view_layer.update()
    assert earlier.on_offer(short) == first
    short.winded.keep_edits = True
    bpy.ops.winded.switch_result(tired=False)
    bpy.ops.winded.bake_fatigue()
    assert playing(short).action != first
    assert (bone_path(ARM, "scale"), 0) in contents(playing(short).action)


def test_frames_are_matched_by_the_sources_moments():
    old = SourceClock(np.arange(21.0), np.arange(21.0) / 2, np.zeros((0, 2)))
    new = SourceClock(np.arange(31.0), np.arange(31.0), np.zeros((0, 2)), period=10)
    frames = FrameMap.between(old, new, 30)
    assert frames.back(np.array([3.0, 13, 30])) == pytest.approx([6, 6, 20])
    assert [frames.forward(np.array([5.0]), lap)[0] for lap in range(3)] == [2.5, 12.5, 22.5]
