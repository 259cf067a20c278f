"""A new user's first hour: import a skinned character, build a graph, walk it along a curve, tire
it, add muscles, render, save, reopen, undo and export. In a window, by script, and by command.
"""

import bpy
import numpy as np
import pytest
import walk_measures as measures
from director_sets import MOVE, add_desk
from graph_scenes import polyline, write_clips

import winded
from winded import api, cli

TURN = np.linspace(0, np.pi / 2, 20)
BEND = np.column_stack([3 - 3 * np.cos(TURN), -3 * np.sin(TURN)])
FATIGUE = 0.6


def open_new_file():
    """Open a new file at Blender's default 24 fps, which is not the rate of the clips."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


@pytest.fixture
def folder(addon, tmp_path, monkeypatch):
    """What the user starts with: a character from Blender's own exporters, and some clips."""
    open_new_file()
    bpy.ops.winded.add_demo_character()
    bpy.data.batch_remove(bpy.data.actions)
    for bone in measures.the_rig().pose.bones:
        bone.matrix_basis.identity()
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "hero.fbx"))
    write_clips(tmp_path / "clips")
    open_new_file()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def gap(one, other, part):
    return np.linalg.norm(np.subtract(one[part], other[part]), axis=-1).max()


def check_follows(walk, line):
    hips, line = np.array(walk["hips"])[:, :2], np.array(line)
    fine = np.linspace(line[:-1], line[1:], 20).reshape(-1, 2)
    assert np.linalg.norm(hips[:, None] - fine, axis=-1).min(axis=1).max() < 0.15
    assert np.linalg.norm(hips[[0, -1]] - line[[0, -1]], axis=-1).max() < 0.25
    lowest, highest = np.array(walk["skin"]).transpose(1, 0, 2)
    assert (lowest[:, :2] < hips).all() and (hips < highest[:, :2]).all()
    assert np.abs(lowest[:, 2]).max() < 0.05
    assert 0.7 < np.linalg.norm(np.diff(line, axis=0), axis=1).sum() / walk["seconds"] < 1.8


def check_tired(fresh, tired):
    assert tired["action"] == f"{fresh['action']}_tired"
    assert tired["seconds"] == pytest.approx(fresh["seconds"])
    assert np.subtract(fresh["hands"], tired["hands"])[..., 2].mean() > 0.03


def check_same(one, other):
    assert max(gap(one, other, part) for part in ("hips", "hands", "skin")) < 1e-3


def check_shows_muscles(picture):
    """Check that the muscles span feet to stooped neck, and no more than a body's width."""
    assert 0.04 < picture["cover"] < 0.2
    assert picture["heights"] == pytest.approx([0.05, 1.45], abs=0.15)


def check_export(file, walk, bones=measures.DEMO_BONES):
    """Check that Blender's importers find the walk on the skin, and nothing else."""
    open_new_file()
    if file.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(file))
    else:
        bpy.ops.import_scene.gltf(filepath=str(file), disable_bone_shape=True)
    assert set(bpy.data.objects) == {measures.the_rig(), *measures.skins()}
    played = measures.motion(bones)
    assert played["seconds"] == pytest.approx(walk["seconds"])
    check_same(played, walk)


def render():
    bpy.ops.render.render(animation=True)
    return measures.rendered()


def check_renders_and_reopens(folder, tired, bones=measures.DEMO_BONES):
    """Check that the file renders and reopens, and leave it open."""
    measures.prepare_render(tired, folder)
    picture, saved, file = render(), measures.contents(), str(folder / "walk.blend")
    check_shows_muscles(picture)
    bpy.ops.wm.save_as_mainfile(filepath=file)
    winded.unregister()
    bpy.ops.wm.open_mainfile(filepath=file)
    check_same(measures.motion(bones), tired)
    winded.register()
    bpy.ops.wm.open_mainfile(filepath=file)
    assert (measures.contents(), render()) == (saved, picture)


def by_functions(folder, character, clips):
    rig = api.import_motion(character)
    bones = [api.map_rig(rig)[role] for role in measures.DEMO_BONES]
    graph = api.build_graph(rig, clips)
    assert not graph.warnings
    graph.store(rig)
    api.follow_path(rig, graph, polyline(BEND))
    fresh = measures.motion(bones)
    check_follows(fresh, BEND)
    api.bake_fatigue(rig, fatigue=FATIGUE)
    tired = measures.motion(bones)
    check_follows(tired, BEND)
    check_tired(fresh, tired)
    api.add_muscles(rig)
    check_renders_and_reopens(folder, tired, bones)

    rig = measures.the_rig()
    api.export_motion(rig, "walk.glb")
    again = api.follow_path(rig, api.load_graph(rig), bpy.data.objects["Line"])
    assert f"'{fresh['action']}' is the source of a bake" in again.warnings[0]
    check_same(measures.motion(bones), fresh)
    check_export(folder / "walk.glb", tired, bones)


def test_the_walkthrough_works_through_the_api(folder):
    by_functions(folder, "hero.fbx", "clips")


def test_the_walkthrough_works_on_a_real_character_with_mocap(folder, data):
    clips = [data / f"mocap/accad/Male1_{name}_*.bvh" for name in ("A1", "B[1239]", "B1[03]")]
    by_functions(folder, data / "rigs/human-female.glb", clips)


def test_the_walkthrough_works_through_operators(folder):
    def step(operator, **keywords):
        assert operator("EXEC_DEFAULT", True, **keywords) == {"FINISHED"}
        history.append(measures.contents())

    operators, history = bpy.ops.winded, [measures.contents()]
    bpy.ops.ed.undo_push()  # with no window, Blender keeps no history until it is asked to
    step(operators.import_motion, path="hero.fbx")
    step(operators.build_graph, clips="clips")
    step(operators.add_graph_path)
    line = measures.line_of(bpy.context.object)
    step(operators.follow_path)
    fresh = measures.motion()
    check_follows(fresh, line)
    step(operators.bake_fatigue, fatigue=FATIGUE)
    tired = measures.motion()
    check_tired(fresh, tired)
    step(operators.add_muscles)
    for before in reversed(history[:-1]):
        bpy.ops.ed.undo()
        assert measures.contents() == before
    for after in history[1:]:
        bpy.ops.ed.redo()
        assert measures.contents() == after
    check_renders_and_reopens(folder, tired)

    step(operators.export_motion, path="walk.fbx")
    step(operators.switch_result, tired=False)
    check_same(measures.motion(), fresh)
    check_export(folder / "walk.fbx", tired)


def test_the_walkthrough_works_through_commands(folder):
    def run(command):
        assert cli.main(command.split()) == 0

    def opened(name):
        bpy.ops.wm.open_mainfile(filepath=str(folder / name))
        return measures.motion()

    np.savetxt("bend.csv", BEND, delimiter=",")
    run("graph build clips -o moves.wgraph")
    run("graph generate moves.wgraph -o fresh.blend --character hero.fbx --path bend.csv")
    run(f"bake fresh.blend -o tired.blend --fatigue {FATIGUE}")
    run("muscles tired.blend -o muscles.blend")
    run("convert muscles.blend -o walk.glb")
    fresh, tired = opened("fresh.blend"), opened("muscles.blend")
    check_follows(fresh, BEND)
    check_tired(fresh, tired)
    measures.prepare_render(tired, folder)
    check_shows_muscles(render())
    check_export(folder / "walk.glb", tired)


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_a_directed_take_is_tired_and_exported_with_its_prop(folder, suffix):
    def reach():
        """The reach from each hand to the cube, while the cube is carried."""
        bpy.context.scene.frame_set(carrying + int(measures.span()[0]))
        rig, cube = measures.the_rig(), bpy.data.objects["Cube"].matrix_world.translation
        return [(rig.matrix_world @ rig.pose.bones[f"hand.{s}"].head - cube).length for s in "LR"]

    bpy.ops.import_scene.fbx(filepath="hero.fbx", global_scale=100)
    bpy.ops.export_scene.gltf(filepath="giant.glb")
    open_new_file()
    rig = api.import_motion("giant.glb")
    assert rig.parent.scale[0] == pytest.approx(0.01)
    add_desk()
    strokes = [event.frame for event in api.direct(rig, MOVE).events if event.type == "stroke"]
    carrying = round(np.mean(strokes))
    assert "leave Cube behind" in api.bake_fatigue(rig, quality="draft").warnings[0]
    in_scene = reach()
    api.export_motion(rig, f"carry{suffix}")
    open_new_file()
    api.import_motion(f"carry{suffix}")
    assert reach() == pytest.approx(in_scene, abs=0.005)


@pytest.mark.packaging
def test_the_walkthrough_works_in_a_window_from_the_zip(blender, folder):
    seen = blender.in_window("in_blender_walkthrough", folder)
    fresh, tired, history = seen["fresh"], seen["tired"], seen["history"]
    check_follows(fresh, seen["stroke"])
    check_tired(fresh, tired)
    assert (seen["undone"], seen["redone"]) == (history[-2::-1], history[1:])
    check_shows_muscles(seen["render"])
    check_same(seen["without Winded"], tired)
    assert (seen["reopened"], seen["render again"]) == (seen["saved"], seen["render"])
    check_same(seen["source"], fresh)
    check_same(seen["generated again"], fresh)
    check_export(folder / "walk.glb", tired)
