"""Motion graphs as scripts use them."""

import os
import subprocess
import sys
from itertools import islice

import bpy
import numpy as np
import pytest
from graph_scenes import RUNS, WALKS, polyline, track_of, write_clips
from scenes import contents, playing, rebuilt, scene_state

from winded import api
from winded.jobs import graph as graph_jobs
from winded.jobs import graph_motion, handles
from winded.jobs.demo import add_demo_character
from winded.scene import compat
from winded.scene.graph import clips, paths

LINE = [(1, 1), (5, 1)]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    folder = write_clips(tmp_path_factory.mktemp("clips"), WALKS + RUNS)
    return api.build_graph(add_demo_character(), folder)


@pytest.fixture
def folder(tmp_path):
    return write_clips(tmp_path / "clips")


def test_building_changes_nothing_and_leaves_bad_files_out(boxer, folder):
    (folder / "Broken.bvh").write_text("HIERARCHY")
    (folder / "notes.txt").write_text("not a clip")
    before = scene_state()
    built = api.build_graph(boxer, [folder, folder / "Gone.fbx", folder / "Walk.bvh"])
    assert scene_state() == before
    assert {"idle", "walk"} == set(built.states)
    assert built.states["walk"].count("Walk") == 1
    assert [warning.split("'")[1] for warning in built.warnings] == ["Broken", "Gone"]
    assert "does not exist" in built.warnings[1]


def test_a_clip_is_tagged_trimmed_and_mirrored(boxer, folder):
    turn = {"clip": folder / "Walk Turn Left.bvh", "state": "Veer Left", "mirror": True}
    part = {"clip": folder / "Walk.bvh", "trim": (0.2, 3.2), "name": "Part"}
    built = api.build_graph(boxer, [folder / "Walk.bvh", turn, part])
    assert built.states["veer right"] == ["Walk Turn Left (mirrored)"]
    inner = handles.inner(built).graph
    takes = {variant.name: inner.take[variant.start : variant.stop] for variant in inner.variants}
    assert takes["Part"].seconds == pytest.approx(3)
    ends = [takes[f"Walk Turn Left{suffix}"].root[-1] for suffix in ("", " (mirrored)")]
    assert abs(ends[0][0]) > 1
    assert ends[1] == pytest.approx(ends[0] * [-1, 1, 1], abs=0.02)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([], "no clips"),
        ([3], "3 is not a clip"),
        (None, "None is not a clip"),
        (["a.bvh", "b.bvh"], "None of the 2 clips"),
        ({"clip": "Boxing", "trim": (50, 60)}, "leaves nothing"),
        ({"clip": "Boxing", "trim": 3}, "do not fit"),
        ({"clip": "Boxing", "mirorr": True}, "no clip setting 'mirorr'"),
        ({"state": "walk"}, "lack the clip"),
    ],
)
def test_bad_clips_are_explained(boxer, given, cause):
    with pytest.raises(api.WindedError, match=cause):
        api.build_graph(boxer, given)


def test_a_graph_knows_which_clips_have_changed(boxer, folder):
    action = playing(boxer).action
    built = api.build_graph(boxer, [folder, action])
    os.utime(folder / "Idle.bvh", (0, 0))
    action.name = "Sparring"
    assert built.changed_clips() == []
    (folder / "Idle.bvh").unlink()
    assert api.follow_path(boxer, built, LINE).warnings == []
    (folder / "Walk.bvh").write_text((folder / "Walk.bvh").read_text() + " ")
    next(compat.all_curves(action)).keyframe_points[3].co.y += 0.1
    assert built.changed_clips() == ["Idle", "Walk", "Boxing"]
    assert "older than its clips (Walk)" in api.follow_path(boxer, built, LINE).warnings[0]


def test_the_result_follows_the_path_and_takes_fatigue(graph, boxer):
    source = playing(boxer).action
    before = contents(source)
    result = api.follow_path(
        boxer, graph, [(1, 1), (15, 1)], states=["walk", "run"], frame_start=20, name="Dash"
    )
    hips = track_of(boxer)
    assert (playing(boxer).action, result.action.name) == (result.action, "Dash")
    assert result.action.frame_range[0] == 20
    assert hips[[0, -1], :2] == pytest.approx(np.array([(1, 1), (15, 1)]), abs=0.15)
    assert any("run" in marker.name for marker in result.action.pose_markers)
    assert api.bake_fatigue(boxer, quality="draft").action.name == "Dash_tired"
    assert contents(source) == before
    assert source.use_fake_user


def test_a_saved_graph_gives_the_same_motion(graph, boxer, tmp_path):
    graph.save(tmp_path / "a.wgraph")
    graph.store(boxer)
    copies = graph, api.load_graph(tmp_path / "a.wgraph"), api.load_graph(boxer)
    made = [contents(api.generate_motion(boxer, g, seconds=6, seed=3).action) for g in copies]
    assert made[0] == made[1] == made[2]
    assert bpy.data.actions.keys() == ["Boxer_motion", "Boxing"]


def test_a_graph_works_on_another_character_in_other_units(graph, boxer, scene):
    small = rebuilt(boxer, size=60, modes=("XYZ",), last_frame=2)
    scene.unit_settings.scale_length, scene.render.fps = 0.01, 24
    result = api.follow_path(small, graph, polyline([(0, 0, 50), (0, 300, 50)]), duration=4)
    assert tuple(result.action.frame_range) == pytest.approx((1, 97), abs=1)
    assert track_of(small)[-1, :2] == pytest.approx((0, 300), abs=15)
    assert track_of(small, ["foot.L"])[:, 2].min() == pytest.approx(55, abs=4)


def test_motion_starts_at_the_armature_and_stops_at_the_target(graph, boxer):
    boxer.location, boxer.rotation_euler.z = (2, 1, 3), np.pi / 2
    target = bpy.data.objects.new("Door", None)
    bpy.context.scene.collection.objects.link(target)
    target.location = (6, 1, 0)
    api.generate_motion(boxer, graph, target=target)
    hips = track_of(boxer)
    assert hips[[0, -1], :2] == pytest.approx(np.array([(2, 1), (6, 1)]), abs=0.15)
    assert hips[:, 2] == pytest.approx(3.9, abs=0.15)
    api.generate_motion(boxer, graph, states="walk", seconds=1)
    assert track_of(boxer)[-1, 0] > 2.8


def test_a_loop_is_marked_as_cyclic(graph, boxer):
    action = api.generate_motion(boxer, graph, states=["walk"], seconds=3, loop=True).action
    assert action.use_cyclic


def test_the_result_plays_without_winded(graph, boxer, tmp_path):
    graph.store(boxer)
    last = int(api.follow_path(boxer, graph, LINE).action.frame_range[1])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    script = (
        f"import bpy, os; bpy.ops.wm.open_mainfile(filepath={str(tmp_path / 'a.blend')!r});"
        f"bpy.context.scene.frame_set({last});"
        "print(*bpy.data.objects['Boxer'].pose.bones['pelvis'].head.xy, flush=True); os._exit(0)"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert [*map(float, output.split()[-2:])] == pytest.approx(LINE[-1], abs=0.15)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda rig, g: api.follow_path(rig, g, LINE, states="fly"), "no state 'fly'"),
        (lambda rig, g: api.follow_path(rig, g, rig), "not a curve"),
        (lambda rig, g: api.follow_path(rig, g, [(0, 0)]), "two or more points"),
        (lambda rig, g: api.follow_path(rig, None, LINE), "where a motion graph is needed"),
        (lambda rig, g: api.follow_path(rig, g, LINE, frame_start="1"), "first frame"),
        (lambda rig, g: api.follow_path(None, g, LINE), "armature object is needed"),
        (lambda rig, g: api.generate_motion(rig, g, target="Door"), "no object 'Door'"),
        (lambda rig, g: api.generate_motion(rig, g, target=(1, 2), loop=True), "cannot loop"),
        (lambda rig, g: api.generate_motion(rig, g, speed=2), "apply to a target"),
        (lambda rig, g: api.generate_motion(rig, g, name=" "), "must be some text"),
        (lambda rig, g: api.build_graph(rig, "Boxing", threshold=0), "threshold"),
        (lambda rig, g: api.load_graph(rig), "has no motion graph"),
        (lambda rig, g: api.load_graph(__file__), "not a motion graph"),
    ],
)
def test_an_error_leaves_the_scene_as_it_was(graph, boxer, call, cause):
    before = scene_state()
    with pytest.raises(api.WindedError, match=cause):
        call(boxer, graph)
    assert scene_state() == before


def test_cancelling_at_any_step_changes_nothing(graph, boxer, folder):
    api.export_motion(boxer, folder / "Boxing.glb")
    wanted = clips.clip_sources([folder / "Boxing.glb", "Boxing", folder / "Walk.bvh"])
    for start in (
        lambda: graph_jobs.build(boxer, wanted, 1),
        lambda: graph_motion.follow_path(boxer, graph, LINE),
    ):
        count = sum(1 for _ in start())
        before = scene_state()
        for steps in (1, count // 2, count):
            job = start()
            assert len(list(islice(job, steps))) == steps
            job.close()
            assert scene_state() == before


def test_a_file_is_retargeted_onto_an_armature(boxer, folder):
    assert api.retarget(folder / "Walk.bvh", boxer, name="Stroll").action.name == "Stroll"
    assert track_of(boxer)[-1, 1] < -3


@pytest.mark.parametrize("kind", ["bezier", "nurbs"])
def test_a_circle_is_read_as_it_is_placed(scene, kind):
    getattr(bpy.ops.curve, f"primitive_{kind}_circle_add")(location=(1, 2, 3))
    circle = bpy.context.object
    circle.scale, circle.data.bevel_depth, circle.hide_viewport = (3, 3, 3), 0.2, True
    before = scene_state(), bpy.data.curves.keys()
    path = paths.read_path(circle)
    assert np.linalg.norm(path.points - (1, 2), axis=1) == pytest.approx(3, abs=0.01)
    assert path.points[0] == pytest.approx(path.points[-1])
    assert (path.floor, path.warnings) == (3, [])
    assert (scene_state(), bpy.data.curves.keys()) == before


def test_modifiers_shape_a_path_but_a_surface_does_not(scene):
    line = polyline([(0, 0), (2, 0), (2, 2)])
    line.modifiers.new("Array", "ARRAY").relative_offset_displace = (1, 1, 0)
    assert paths.read_path(line).points.tolist() == [[0, 0], [2, 0], [2, 2], [4, 2], [4, 4]]
    line.modifiers.new("Screw", "SCREW")
    assert paths.read_path(line).points.tolist() == [[0, 0], [2, 0], [2, 2]]


def test_a_doubtful_curve_is_explained(scene):
    line = polyline([(0, 0, 0), (4, 0, 1)])
    stray = line.data.splines.new("POLY")
    stray.points.add(1)
    stray.points[1].co = (0, 1, 0, 1)
    path = paths.read_path(line)
    assert (path.points.tolist(), path.floor) == ([[0, 0], [4, 0]], None)
    assert ["longest" in path.warnings[0], "1.00 m" in path.warnings[1]] == [True, True]
    line.data.splines.clear()
    with pytest.raises(api.WindedError, match="no line to follow"):
        paths.read_path(line)
