"""The live preview. Timers do not run without a window, so these tests tick it themselves."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from rigify_rigs import rigify
from scenes import contents, gap, joints, play, playing, scene_state, world_matrices

import winded
from winded import api
from winded.core.fatigue.gait.footprints import Footprints
from winded.jobs import live_preview
from winded.jobs.demo import add_demo_clips
from winded.scene.actions.tracks import Track
from winded.scene.display import previews, slicing

FRAMES = np.array([1, 20, 45, 60])
ROLES = ["pelvis", "head", "hand.L", "hand.R", "shin.L", "foot.R"]


@pytest.fixture
def rig(addon, boxer, monkeypatch):
    monkeypatch.setattr(live_preview, "_SETTLE_SECONDS", 0.0)
    boxer.winded.fatigue, boxer.winded_display.show_preview = 0.5, True
    return boxer


@pytest.fixture
def samplings(monkeypatch):
    calls, sample = [], live_preview.read_in_slices
    monkeypatch.setattr(
        live_preview, "read_in_slices", lambda *a, **k: calls.append(1) or sample(*a, **k)
    )
    return calls


def settled(rig):
    while live_preview.tick() < 0.01:
        pass
    return previews.of(rig)


def ghostly(rig, frames=FRAMES):
    preview, bones = settled(rig), api.map_rig(rig)
    assert not preview.error
    return np.array([[preview.at(f)[1].head(bones[role])[0] for role in ROLES] for f in frames])


@pytest.mark.parametrize("slowing", [0, 1])
def test_the_ghost_matches_a_draft_bake(rig, slowing):
    rig.winded.slowing, rig.rotation_euler.z, rig.scale = slowing, 1.0, (2, 2, 2)
    ghost, fresh = ghostly(rig), joints(rig, ROLES, FRAMES)
    bpy.ops.winded.bake_fatigue(quality="draft")
    assert gap(ghost, joints(rig, ROLES, FRAMES)) < (0.02 if slowing else 1e-3)
    assert gap(ghost, fresh) > 0.1
    assert gap(ghost, ghostly(rig)) < 1e-4  # it starts from the result's source


def test_a_control_rig_gets_a_ghost(addon, rigify_file, monkeypatch):
    monkeypatch.setattr(live_preview, "_SETTLE_SECONDS", 0.0)
    monkeypatch.setattr(slicing, "_SECONDS", 0.0)
    rig = rigify(rigify_file, fk=[0] * 6)
    rig.winded_display.show_preview = True
    ghost = ghostly(rig)
    api.bake_fatigue(rig, use_panel=True, quality="draft")
    assert gap(ghost, joints(rig, ROLES, FRAMES)) < 0.005


def test_the_mannequin_encloses_the_bones(rig):
    ghost = settled(rig).ghost
    pose = ghost.pose_at(20.5)
    vertices, normals, _ = ghost.surface(pose)
    nearest = np.linalg.norm(vertices - ghost.joints(pose)[:, None], axis=-1).min(axis=1)
    assert len(nearest) == 14
    assert nearest.max() < 0.1
    assert normals[vertices[:, 2].argmax(), 2] > 0.8


def test_nothing_is_changed_between_slices_or_after(rig, monkeypatch):
    monkeypatch.setattr(slicing, "_SECONDS", 0.0)
    monkeypatch.setattr(live_preview, "_SLICE_SECONDS", 0.0)
    bpy.ops.winded.bake_fatigue(quality="draft")
    bpy.context.scene.frame_set(20)
    head = rig.pose.bones[api.map_rig(rig)["head"]]
    head.rotation_quaternion = unkeyed = (0.5, 0.5, 0.5, 0.5)
    before, keys, slices = scene_state(), contents(playing(rig).action), 0
    while live_preview.tick() < 0.01:
        slices += 1
        assert (scene_state(), tuple(head.rotation_quaternion)) == (before, unkeyed)
    assert slices > 10
    assert previews.of(rig).ghost
    assert contents(playing(rig).action) == keys


def test_dials_solve_again_and_edits_sample_again(rig, samplings):
    last = ghostly(rig)

    def after_change():
        nonlocal last
        before, last = last, ghostly(rig)
        return gap(before, last) > 1e-3, len(samplings)

    rig.winded.fatigue = 0.2
    assert after_change() == (True, 1)
    rig.winded.lambdas.trunk = 0
    assert after_change() == (True, 1)
    bpy.context.scene.frame_set(30)
    assert after_change() == (False, 1)
    curve = next(c for c in playing(rig).curves if c.data_path.endswith("location"))
    for key in curve.keyframe_points:
        key.co.y += 0.1
    assert after_change() == (True, 2)
    rig.location.x = 1
    assert after_change() == (True, 3)
    bpy.ops.winded.map_rig()
    assert after_change() == (False, 4)


def test_the_options_of_other_buttons_leave_the_ghost_alone(rig):
    preview, panel = settled(rig), rig.winded
    panel.scope, panel.levels, panel.action_index = "chosen", "0, 0.5", 1
    panel.match.action, panel.catch_breath.seconds = playing(rig).action, 3
    assert settled(rig) is preview


def test_what_is_around_the_character_is_sampled_again(rig, samplings, scene):
    def is_sampled_after(owner, name, value):
        count = len(samplings)
        setattr(owner, name, value)
        assert not settled(rig).error
        return len(samplings) > count

    panel, ball, room = (
        rig.winded,
        bpy.data.objects.new("Ball", None),
        bpy.data.collections.new("R"),
    )
    bpy.ops.mesh.primitive_cube_add(size=0.2, location=(3, 0, 0))
    desk, load = bpy.context.object, panel.props.loads.add()
    scene.collection.objects.link(ball)
    room.objects.link(desk)
    settled(rig)
    for name, value in {"gaze": 0, "aim": 1, "sway": 2, "posture": "arch", "law": "paper"}.items():
        assert not is_sampled_after(panel, name, value)
    assert not is_sampled_after(ball, "location", (0, -2, 1))
    assert is_sampled_after(desk, "location", (4, 0, 0))
    assert is_sampled_after(desk, "hide_viewport", True)
    assert is_sampled_after(desk, "hide_viewport", False)
    assert is_sampled_after(panel, "environment", "none")
    assert not is_sampled_after(desk, "location", (5, 0, 0))
    panel.environment = "collection"
    assert is_sampled_after(panel, "environment_collection", room)
    assert is_sampled_after(desk, "location", (6, 0, 0))
    assert is_sampled_after(panel, "look_at", ball)
    assert is_sampled_after(ball, "location", (0, -3, 1))
    assert is_sampled_after(panel, "environment", "none")
    assert is_sampled_after(load, "object", desk)
    assert is_sampled_after(desk, "location", (0, -0.5, 1))


def test_keyed_fatigue_is_followed_and_playback_is_no_edit(rig):
    for frame, rig.winded.fatigue in ((30, 0.0), (50, 0.6)):
        rig.keyframe_insert("winded.fatigue", frame=frame)
    history = settled(rig).history
    assert history.capacity_at(5).min() > 0.95 > 0.41 > history.capacity_at(55).max()
    bpy.context.scene.frame_set(40)
    assert settled(rig).history is history


def test_a_pinned_hand_follows_its_object(rig):
    target = bpy.data.objects.new("Rail", None)
    bpy.context.scene.collection.objects.link(target)
    target.location = joints(rig, ["hand.L"], [1])[0, 0]
    pin = rig.winded.props.pins.add()
    pin.target, pin.snap = target, True
    settled(rig)
    target.location.z -= 0.1
    hands = ghostly(rig, [1])[0, 2:4]
    assert np.linalg.norm(hands - target.location, axis=1).min() < 0.01


def test_a_cycle_goes_on_and_a_range_ends(rig):
    for curve in playing(rig).curves:
        curve.modifiers.new("CYCLES")
    first, last = playing(rig).span()
    assert gap(*ghostly(rig, [20, 20 + last - first])) < 1e-6
    rig.winded.use_frame_range, rig.winded.frame_end = True, 50
    assert settled(rig).at(60) is None


@pytest.fixture
def walker(rig):
    """The demo character in its walk cycle, which has root motion and repeats."""
    walk = next(action for action in add_demo_clips(rig) if action.name == "Walk")
    play(rig, Track.of(rig, walk))
    for curve in playing(rig).curves:
        curve.modifiers.new("CYCLES").mode_after = (
            "REPEAT_OFFSET" if curve.data_path.endswith("location") else "REPEAT"
        )
    rig.rotation_euler.z, rig.scale, rig.location.z = 1.0, (2, 2, 2), 3.0
    return rig


def check_prints(rig, frames):
    """Check that a planted foot is on its own print, and that the prints lie on the floor."""
    preview, bones = settled(rig), api.map_rig(rig)
    for frame in frames:
        corners, feet, strengths = preview.footprints_at(frame)
        assert corners[..., 2] == pytest.approx(3.0, abs=0.06)
        assert (strengths == 1).any()
        assert len(feet) > 3
        middles = corners.mean(axis=1)
        for middle, foot in zip(middles[strengths == 1], feet[strengths == 1], strict=True):
            ankle = preview.at(frame)[1].head(bones["foot." + "LR"[foot]])[0]
            assert np.linalg.norm((ankle - middle)[:2]) < 0.25
        assert np.sort(np.linalg.norm(middles - middles[:, None], axis=-1))[:, 1].min() > 0.5


def test_a_cycles_ghost_repeats_its_own_shorter_steps(walker, samplings):
    fresh, (first, last) = settled(walker), playing(walker).span()
    walker.winded.freedom = "full"
    tired = settled(walker)
    assert 0.6 < np.linalg.norm(tired.lap) / np.linalg.norm(fresh.lap) < 0.9
    assert tired.ghost.frames[-1] >= last
    seam = first + 2 * np.ptp(tired.ghost.frames)
    assert gap(*ghostly(walker, [seam - 0.01, seam + 0.01])) < 0.01
    check_prints(walker, np.arange(first, seam + 9, 5))
    assert len(samplings) == 1


def test_the_prints_of_a_cycle_in_place_ride_its_belt(walker):
    for curve in playing(walker).curves:
        if curve.data_path.endswith("location"):
            keys = curve.keyframe_points
            travel = keys[-1].co.y - keys[0].co.y
            for index, key in enumerate(keys):
                key.co.y -= travel * index / (len(keys) - 1)
    walker.winded.freedom = "steps"
    assert np.linalg.norm(settled(walker).lap) < 0.01
    check_prints(walker, range(1, 80, 5))


def test_the_gaits_dials_move_the_ghost_with_no_new_samples(walker, samplings):
    panel, frames = walker.winded, [5, 12, 20, 27]
    last, panel.stumble_frames = ghostly(walker, frames), "10"
    changes = {"freedom": "full", "stride": 1.5, "timing": 2, "stumbles": "frames"}
    for name, value in (changes | {"stumble_frames": "25"}).items():
        setattr(panel, name, value)
        before, last = last, ghostly(walker, frames)
        assert gap(before, last) > 1e-3, name
    assert len(samplings) == 1
    panel.stumble_frames = "soon"
    assert "not 'soon'" in settled(walker).error
    assert settled(walker).footprints_at(5) is None
    panel.freedom = "pose"
    assert not settled(walker).error


def test_feet_that_never_land_leave_no_prints(boxing_shot):
    take = boxing_shot.take
    root = take.root + np.outer(np.arange(len(take)) ** 2, [0.002, 0, -0.005])
    falling = replace(boxing_shot, take=replace(take, root=root)[20:])
    falling = replace(falling, timeline=replace(falling.timeline, frames=falling.frames[20:]))
    prints = Footprints.of(falling, np.zeros(len(falling.take)))
    assert [len(each) for each in (*prints.at(30), *prints.at(30, np.zeros(3)))] == [0] * 6


def test_a_stumble_is_added_where_the_ghost_is(rig, scene):
    rig.winded.freedom = "full"
    settled(rig)
    scene.frame_set(120)
    bpy.ops.winded.add_stumble()
    result = api.bake_fatigue(rig, use_panel=True, quality="draft", stumbles=())
    assert int(rig.winded.stumble_frames) == round(result.time_map[119]) < 110


def test_the_ghost_says_why_a_stumble_is_left_out(rig):
    rig.winded.freedom, rig.winded.stumble_frames = "steps", "40"
    assert not settled(rig).warnings
    rig.winded.stumbles = "frames"
    (warning,) = settled(rig).warnings
    assert "near frame 40" in warning


def test_a_curve_may_be_deleted_during_sampling(rig, monkeypatch):
    monkeypatch.setattr(slicing, "_SECONDS", 0.0)
    monkeypatch.setattr(live_preview, "_SLICE_SECONDS", 0.0)
    live_preview.tick()
    rig.animation_data.action = playing(rig).action.copy()
    bpy.data.actions.remove(bpy.data.actions["Boxing"])
    assert settled(rig).ghost


def test_an_error_is_kept_for_the_panel_until_it_is_mended(rig):
    action = playing(rig).action
    settled(rig)
    rig.animation_data.action = None
    assert ("has no action" in settled(rig).error, previews.of(rig).ghost) == (True, None)
    rig.animation_data.action = action
    assert (settled(rig).error, bool(previews.of(rig).ghost)) == ("", True)


def test_it_waits_while_the_interface_is_locked_for_a_render(rig, monkeypatch, samplings):
    monkeypatch.setattr(live_preview.viewport, "is_blender_busy", lambda: True)
    assert live_preview.tick()
    assert not samplings


def test_it_survives_undo_renaming_loading_and_deleting(rig, tmp_path):
    first = ghostly(rig)
    bpy.ops.ed.undo_push()
    rig.name, rig.winded.fatigue = "Hero", 0.1
    assert gap(ghostly(rig), first) > 0.01
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert gap(ghostly(bpy.data.objects["Boxer"]), first) < 1e-5
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert gap(ghostly(bpy.data.objects["Boxer"]), first) < 1e-5
    bpy.data.objects.remove(bpy.data.objects["Boxer"])
    assert (live_preview.tick(), previews.BY_RIG) == (None, {})


def test_disabling_leaves_nothing(rig):
    settled(rig)
    pose = world_matrices(rig)
    bpy.app.timers.register(live_preview.tick)
    winded.unregister()
    lists = [each for each in bpy.app.handlers if isinstance(each, list)]
    assert not [h for each in lists for h in each if h.__module__.startswith("winded")]
    assert not bpy.app.timers.is_registered(live_preview.tick)
    assert not previews.BY_RIG
    assert np.array_equal(world_matrices(rig), pose)
