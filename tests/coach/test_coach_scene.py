"""The coach through the API and the operators, in real bpy."""

import json
import socket
import time

import bpy
import numpy as np
import pytest
from coach_scenes import FRAMES, key_exercise, turn
from manual import blocks
from rigify_rigs import open_rigify
from scenes import contents, joints, scene_state
from vmc_sender import VmcSender, unity_poses

import winded
from winded import api
from winded.core.coach.joints import COLUMNS, JOINTS
from winded.core.coach.rules import GREEN, RED
from winded.core.progress import finish
from winded.jobs.handles import inner
from winded.scene.coach import feedback, live, overlay
from winded.scene.live import session
from winded.scene.sampling import figures

ops = bpy.ops.winded


@pytest.fixture
def trainer(boxer):
    key_exercise(boxer, "Raise")
    return boxer


@pytest.fixture
def panel(addon, trainer):
    bpy.context.view_layer.objects.active = trainer
    ops.script_exercise()
    yield trainer.winded_coach
    session.stop()


def test_a_demonstration_matches_its_own_script_also_when_slower(trainer, tmp_path):
    before = scene_state()
    api.script_exercise(trainer).save(path := tmp_path / "raise.json")
    assert api.assess_exercise(path, trainer).score >= 0.98
    assert scene_state() == before
    key_exercise(trainer, "Slow", speed=0.7, repetitions=3)
    slow = api.assess_exercise(api.load_exercise(path), trainer)
    assert (slow.score >= 0.9, slow.count, slow.tempo) == (True, 3, pytest.approx(0.7, abs=0.05))
    assert api.assess_exercise(path, trainer, "Raise").tempo == pytest.approx(1, abs=0.05)


def test_the_manuals_script_is_coached(boxer, tmp_path):
    (example,) = (each for each in blocks("docs/formats.md", "json") if "postures" in each)
    (tmp_path / "raise.json").write_text(example)
    api.bake_exercise(tmp_path / "raise.json", boxer)
    shoulder, hand = joints(boxer, ["upper_arm.L", "hand.L"], [46])[0]
    assert hand - shoulder == pytest.approx([0.55, 0, 0], abs=0.01)


def test_a_skinned_character_of_another_build_matches(trainer, data):
    other = api.import_motion(data / "rigs" / "CesiumMan.glb")
    script = api.script_exercise(trainer, "Raise")
    api.retarget(trainer, other, "Raise")
    assert api.assess_exercise(script, other).score >= 0.9
    api.bake_exercise(script, other)
    assert api.assess_exercise(script, other).score >= 0.9


def test_a_rigify_rig_can_be_assessed_and_can_coach(trainer, rigify_file, tmp_path):
    script = api.script_exercise(trainer)
    api.export_motion(trainer, tmp_path / "raise.bvh")
    rig = open_rigify(rigify_file, fk=0.0)
    api.retarget(tmp_path / "raise.bvh", rig)
    assert api.assess_exercise(script, rig).score >= 0.9
    baked = api.bake_exercise(script, rig, repetitions=2)
    found = api.assess_exercise(script, rig)
    assert (rig.animation_data.action, found.count, found.score >= 0.9) == (baked.action, 2, True)


def test_an_error_in_one_bone_is_red_and_named(panel, trainer, scene, tmp_path):
    key_exercise(trainer, "Bent", elbow=30)
    ops.assess_exercise()
    scene.frame_set(FRAMES // 2)
    cue = feedback.cue_for(trainer)
    grades = dict(zip(JOINTS, cue.grades, strict=True))
    assert grades.pop("elbow.L") < RED < GREEN < min(grades.values())
    assert cue.hint == "straighten your left elbow 30°"
    places = dict(zip(JOINTS, overlay.joint_places(trainer), strict=True))
    assert places["elbow.L"] == pytest.approx(trainer.pose.bones["forearm.L"].head[:])
    assert places["knee.R"] == pytest.approx(trainer.pose.bones["shin.R"].head[:])
    ops.export_assessment(path=str(tmp_path / "report.json"))
    assert json.loads((tmp_path / "report.json").read_text())["score"] < 0.95
    turn(trainer.pose.bones["forearm.L"], (0, 0, 1), 0, frame=1)
    bpy.context.view_layer.update()
    assert feedback.cue_for(trainer).grades is None
    ops.assess_exercise()
    assert feedback.cue_for(trainer).grades.min() > GREEN
    panel.postures[1].time += 0.01
    assert feedback.cue_for(trainer).grades is None


def test_the_coach_sits_mirrors_and_keeps_an_actions_pose(panel, trainer):
    source = contents(bpy.data.actions["Raise"])
    for posture in panel.postures:
        posture.joints["shoulder.R"].angles = 0, 0, 0
    ops.bake_exercise(mirror=True, base="seated", name="Sitting")
    roles = ["thigh.L", "shin.L", "hand.L", "hand.R"]
    hip, knee, left, right = joints(trainer, roles, [FRAMES // 2])[0]
    assert abs(hip[2] - knee[2]) < 0.1
    assert right[2] - left[2] > 0.4
    trainer.animation_data.action = None
    for bone in trainer.pose.bones:
        bone.rotation_quaternion = 1, 0, 0, 0
    turn(trainer.pose.bones["shin.L"], (1, 0, 0), np.pi / 2, frame=1)
    panel.base, panel.base_action = "action", trainer.animation_data.action
    ops.bake_exercise()
    knee, ankle = joints(trainer, ["shin.L", "foot.L"], [FRAMES // 2])[0]
    assert ankle[1] - knee[1] > 0.35
    assert contents(bpy.data.actions["Raise"]) == source


def test_postures_are_marked_corrected_and_kept_with_the_file(panel, trainer, scene, tmp_path):
    suggested = inner(api.load_exercise(trainer))
    assert suggested.angles == pytest.approx(inner(api.script_exercise(trainer)).angles, abs=1e-6)
    panel.posture_index = len(panel.postures) - 1
    assert scene.frame_current == pytest.approx(FRAMES, abs=3)
    scene.frame_set(
        next(f for f in range(10, 20) if all(abs(p.frame - f) > 1 for p in panel.postures))
    )
    turn(trainer.pose.bones["forearm.R"], (0, 0, 1), np.radians(50))  # and not keyed
    ops.mark_posture()
    row = panel.postures[index := panel.posture_index]
    row.name, row.joint_index, frame = "Bent", row.joints.find("knee.L"), scene.frame_current
    row.joints["knee.L"].is_important, row.joints["knee.L"].tolerance = True, 0.25
    ops.spread_joint()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kept.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "kept.blend"))
    kept = inner(api.load_exercise(rig := bpy.data.objects["Boxer"]))
    marked = kept.postures[index]
    assert (marked.name, len(kept.postures)) == ("Bent", len(suggested.postures) + 1)
    assert marked.time + kept.start == pytest.approx((frame - 1) / 30, abs=1e-3)
    assert np.degrees(marked.angles[COLUMNS["elbow.R"]]) == pytest.approx([50], abs=1)
    assert {posture.important["knee.L"] for posture in kept.postures} == {0.25}
    ops.remove_posture()
    assert inner(api.load_exercise(rig)).times == pytest.approx(suggested.times)
    rig.winded_coach.version += 1
    with pytest.raises(api.WindedError, match="newer Winded"):
        api.load_exercise(rig)


def test_a_script_is_posed_by_hand_and_goes_to_another_character(addon, boxer, scene, tmp_path):
    boxer.animation_data.action = None
    for frame in (31, 1):
        scene.frame_set(frame)
        turn(boxer.pose.bones["upper_arm.L"], (0, 1, 0), frame / 31)
        ops.mark_posture()
    assert inner(api.load_exercise(boxer)).times == pytest.approx([0, 1])
    ops.save_exercise(path=str(tmp_path / "own.json"))
    ops.add_demo_character()
    ops.copy_exercise(source=boxer.name)
    copied = inner(api.load_exercise(bpy.context.object))
    assert copied.angles == pytest.approx(
        inner(api.load_exercise(tmp_path / "own.json")).angles, abs=0.01
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda rig, script: api.assess_exercise(3, rig), "where an exercise is needed"),
        (lambda rig, script: api.assess_exercise(rig, rig), "no exercise script"),
        (lambda rig, script: api.assess_exercise(script, None), "armature"),
        (lambda rig, script: api.assess_exercise(script, rig, difficulty="cruel"), "cruel"),
        (lambda rig, script: api.bake_exercise(script, rig, repetitions=0), "epetitions"),
        (lambda rig, script: api.bake_exercise(script, rig, base="lying"), "lying"),
        (lambda rig, script: api.bake_exercise(script, rig, base=3), "base"),
    ],
)
def test_bad_input_is_explained(trainer, call, words):
    script, before = api.script_exercise(trainer), scene_state()
    with pytest.raises(api.WindedError, match=words):
        call(trainer, script)
    assert scene_state() == before


def start(panel):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        panel.port = probe.getsockname()[1]
    ops.start_skeleton()
    return live.required()


def test_a_live_demonstration_is_shown_counted_and_recorded(panel, trainer):
    take = finish(figures.read_take(trainer, None, 30)).take
    names, poses = unity_poses(take[np.r_[[0] * 4, range(len(take)), [-1] * 6]])
    feed, began, heights = start(panel), time.monotonic(), []
    with VmcSender(panel.port, names) as sender:
        for index, pose in enumerate(poses):
            sender.send_sample(pose, index / 30)
            feed.step(began + index / 30, trainer)
            bpy.context.view_layer.update()
            heights.append(trainer.pose.bones["hand.L"].head.z)
            if index == 2:
                ops.calibrate_skeleton(countdown=0)
                ops.record_skeleton()
            if index == 40:
                panel.title = "Renamed, which is no reason to start again"
    assert (max(heights), feed.feedback.count) == (pytest.approx(1.43, abs=0.02), 1)
    ops.key_skeleton()
    assert (session.feed(), trainer.animation_data.action.name) == (None, "Boxer_live_1")
    assert api.assess_exercise(trainer, trainer).score >= 0.98


@pytest.mark.parametrize("end", ["delete", "load", "disable"])
def test_the_port_is_closed_by_whatever_ends_the_session(panel, trainer, end):
    port = start(panel).receiver.port
    if end == "delete":
        bpy.data.objects.remove(trainer)
        session.tick()
    elif end == "load":
        bpy.ops.wm.read_homefile(use_empty=True)
    else:
        winded.unregister()
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", port))
    assert not bpy.app.timers.is_registered(session.tick)


def test_the_demo_attempt_is_told_of_each_fault_and_of_nothing_else(addon):
    ops.add_demo_exercise()
    pupil = bpy.context.object
    good, shallow, bent = api.assess_exercise(api.load_exercise(pupil), pupil).repetitions
    assert (good.hints, good.score > 0.99) == ([], True)
    assert [hint.split()[::3] for hint in shallow.hints[:2]] == [["bend", "knee"]] * 2
    assert [hint.split()[::3] for hint in bent.hints] == [["straighten", "elbow"]] * 2
    assert ops.assess_exercise() == {"FINISHED"}
