"""The Motion Graph panel's operators, and what an armature keeps."""

import shutil

import bpy
import numpy as np
import pytest
from graph_scenes import polyline, track_of, write_clips
from scenes import contents, playing

from winded import api
from winded.jobs.demo import add_demo_character
from winded.scene import compat
from winded.scene.graph import library
from winded.scene.io.exporting import export_file

ops = bpy.ops.winded


@pytest.fixture
def rig(addon, boxer, tmp_path):
    ops.add_clips(path=str(write_clips(tmp_path / "clips")))
    ops.build_graph()
    return boxer


def reopened(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def test_the_list_takes_each_clip_once(addon, boxer, tmp_path):
    folder, rows = write_clips(tmp_path), boxer.winded_graph.clips
    ops.add_clips(directory=str(folder), files=[{"name": "Walk.bvh"}])
    ops.add_clip_actions(action="Boxing")
    ops.add_clips(directory=str(folder))
    assert [row.name for row in rows][:3] == ["Walk", "Boxing", "Idle to Walk"]
    assert len(rows) == 6
    ops.remove_clip()
    ops.set_clips(setting="use", is_on=False)
    assert [row.use for row in rows] == [False] * 5
    with pytest.raises(RuntimeError, match="No clip is ticked"):
        ops.build_graph()


def test_the_notice_names_what_has_changed(rig, tmp_path):
    panel = rig.winded_graph
    ops.add_clip_actions(action="Boxing")
    assert library.changes(rig) == ["Boxing"]
    ops.build_graph()
    playing(rig).action.name = "Sparring"
    bpy.context.view_layer.update()
    assert library.changes(rig, is_glance=True) == []
    curve = next(compat.all_curves(playing(rig).action))
    curve.keyframe_points[3].co.y += 0.1
    bpy.context.view_layer.update()
    panel.clips["Walk"].mirror, panel.clips["Idle"].use, panel.threshold = True, False, 2
    changed = {"Sparring", "Boxing", "Walk", "Idle", "the threshold"}
    assert set(library.changes(rig, is_glance=True)) == changed
    ops.build_graph()
    assert (library.changes(rig), len(bpy.data.texts)) == ([], 1)


def test_the_graph_survives_saving_renaming_and_undo(rig, tmp_path):
    first = contents(api.generate_motion(rig, api.load_graph(rig), seconds=3).action)
    rig.name = "Hero"
    reopened(tmp_path / "a.blend")
    bpy.ops.ed.undo_push()
    ops.remove_graph()
    assert not bpy.data.texts
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    rig = bpy.data.objects["Hero"]
    assert library.changes(rig) == []
    ops.generate_motion(seconds=3)
    assert contents(playing(rig).action) == first


def test_clips_are_found_after_save_as_and_after_the_project_moves(rig, tmp_path_factory, tmp_path):
    (tmp_path / "shots").mkdir()
    reopened(tmp_path / "a.blend")
    reopened(tmp_path / "shots" / "b.blend")
    assert library.changes(bpy.data.objects["Boxer"]) == []
    moved = shutil.move(tmp_path, tmp_path_factory.mktemp("moved") / "project")
    bpy.ops.wm.open_mainfile(filepath=str(moved / "shots" / "b.blend"))
    assert library.changes(bpy.data.objects["Boxer"]) == []


def test_the_takes_of_a_file_are_listed(addon, scene, tmp_path):
    rig = add_demo_character()
    export_file(rig, tmp_path / "set.gltf", ["Idle", "Walk", "Run"])
    ops.add_clips(path=str(tmp_path / "set.gltf"))
    ops.list_clip_takes()
    rig.winded_graph.clips["Run"].use = False
    ops.build_graph()
    assert api.load_graph(rig).states == {"idle": ["Idle"], "walk": ["Walk"]}
    (tmp_path / "set.bin").write_bytes((tmp_path / "set.bin").read_bytes() + b"0")
    assert library.changes(rig) == ["Idle", "Walk"]


def test_the_demo_character_is_ready_to_walk(addon):
    ops.add_demo_character()
    ops.add_clip_actions()
    ops.build_graph()
    ops.add_graph_path()
    ops.follow_path()
    ops.add_clip_actions()
    rig = bpy.data.objects["Boxer"]
    assert (playing(rig).action.name, library.changes(rig)) == ("Boxer_path", [])
    bpy.ops.object.delete()
    bpy.context.view_layer.objects.active = rig
    with pytest.raises(RuntimeError, match="no curve to follow"):
        ops.follow_path()


def test_a_copy_of_the_rig_keeps_its_graph_when_the_first_is_rebuilt(rig):
    twin = rig.copy()
    rig.winded_graph.clips["Walk"].state = "amble"
    ops.build_graph()
    assert ["amble" in api.load_graph(each).states for each in (rig, twin)] == [True, False]


def test_an_override_keeps_its_graph(addon, boxer, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"), copy=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Boxer"]
    scene, layer = bpy.context.scene, bpy.context.view_layer
    scene.collection.objects.link(wanted.objects[0])
    layer.objects.active = wanted.objects[0]
    folder = str(write_clips(tmp_path / "clips"))
    with pytest.raises(RuntimeError, match="library override"):
        ops.build_graph(clips=folder)
    layer.objects.active = wanted.objects[0].override_hierarchy_create(
        scene, layer, do_fully_editable=True
    )
    ops.build_graph(clips=folder)
    reopened(tmp_path / "shot.blend")
    rig = bpy.data.objects["Boxer", None]
    assert "walk" in api.load_graph(rig).states
    assert (len(rig.winded_graph.clips), library.changes(rig)) == (5, [])


def test_a_file_brings_its_clips_into_the_list(rig, tmp_path):
    rig.winded_graph.clips["Walk"].trim_end = 3.1
    ops.build_graph(threshold=1.3)
    ops.save_graph(path=str(tmp_path / "a.wgraph"))
    ops.clear_clips()
    ops.remove_graph()
    with pytest.raises(RuntimeError, match="Build or load a graph first"):
        ops.save_graph(path=str(tmp_path / "b.wgraph"))
    ops.load_graph(path=str(tmp_path / "a.wgraph"))
    assert rig.winded_graph.clips["Walk"].trim_end == pytest.approx(3.1)
    assert (rig.winded_graph.threshold, library.changes(rig)) == (pytest.approx(1.3), [])


def test_a_damaged_graph_is_explained_and_can_be_built_again(rig):
    text = rig.winded_graph.graph
    text["winded_content"], text["winded_digest"] = 5, "other"
    with pytest.raises(RuntimeError, match="stored graph is damaged"):
        ops.generate_motion(seconds=2)
    ops.build_graph()
    assert ops.generate_motion(seconds=2) == {"FINISHED"}


def test_what_a_call_leaves_out_comes_from_the_panel(rig):
    panel = rig.winded_graph
    panel.path, panel.pace, panel.speed, panel.seed = polyline([(0, 0), (5, 0)]), "speed", 1.25, 4
    ops.add_graph_step(state="idle")
    ops.add_graph_step(state="walk")
    ops.move_graph_step(by=-1)
    panel.is_even, panel.steps[1].begins = False, 0.5
    ops.follow_path(name="Panel")
    states = [(0, "walk"), (0.5, "idle")]
    alike = api.follow_path(rig, api.load_graph(rig), panel.path, speed=1.25, states=states, seed=4)
    assert contents(bpy.data.actions["Panel"]) == contents(alike.action)
    ops.follow_path(path="Line", duration=5, states="walk", frame_start=11)
    assert tuple(playing(rig).action.frame_range) == pytest.approx((11, 161), abs=1)


def test_variants_are_blended_by_the_weights_in_the_panel(rig):
    panel, weights = rig.winded_graph, {"Walk": 0.75, "Walk Turn Left": 0.5}
    panel.mode = "sequence"
    ops.add_graph_step(state="walk")
    for variant in (*weights, "Walk to Idle"):
        ops.blend_graph_variant(variant=variant)
    ops.blend_graph_variant(variant="Walk to Idle", remove=True)
    panel.steps[0].weights["Walk"].weight = 0.75
    ops.generate_motion(name="Panel")
    alike = api.generate_motion(rig, api.load_graph(rig), states=[weights])
    assert contents(bpy.data.actions["Panel"]) == contents(alike.action)


def test_the_curve_and_the_cursor_stand_for_the_character_and_the_target(rig, scene):
    ops.add_graph_path()
    assert bpy.context.object.type == "CURVE"
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curve.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(1, 0, 0))
    ops.follow_path()
    assert track_of(rig)[[0, -1], :2] == pytest.approx(np.array([(1, 0), (2.5, -7)]), abs=0.15)
    rig.winded_graph.mode, scene.cursor.location = "target", (0, -4, 0)
    ops.generate_motion()
    assert track_of(rig)[-1, :2] == pytest.approx((0, -4), abs=0.15)


def test_the_picture_is_an_image_and_a_file(rig, tmp_path):
    for _ in range(2):
        ops.show_graph()
    assert [image.size[0] > 0 for image in bpy.data.images] == [True]
    ops.export_graph_picture(path=str(tmp_path / "a.svg"))
    assert ">walk<" in (tmp_path / "a.svg").read_text("utf-8")


def test_the_panel_retargets_a_clip(addon, boxer, tmp_path):
    with pytest.raises(RuntimeError, match="nothing to retarget"):
        ops.retarget()
    boxer.winded_graph.source = api.import_motion(write_clips(tmp_path) / "Walk.bvh")
    bpy.context.view_layer.objects.active = boxer
    ops.retarget()
    assert playing(boxer).action.name == "Walk_retargeted"
