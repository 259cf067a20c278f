"""Baked lines play, and export, as the live ones show."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
from baked_checks import EXPORTERS, IMPORTERS, live_surfaces, worst_gap
from conftest import IS_THOROUGH
from muscle_scenes import traces

from winded import api
from winded.core.muscles.shape import morphs
from winded.core.muscles.shape.sections import Sections
from winded.scene import compat
from winded.scene.actions import keys
from winded.scene.io.importing import open_empty_file
from winded.scene.muscles import drawing
from winded.scene.properties.selection import active_character
from winded.scene.temporary import select, selecting, silence

FRAMES = range(1, 42, 4)
WITHOUT_WINDED = """
import bpy, numpy, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.context.scene.frame_set(21)
graph = bpy.context.evaluated_depsgraph_get()
shown = [i.evaluated_get(graph) for i in bpy.data.objects if "winded_baked_muscles" in i]
places = [i.matrix_world @ v.co for i in shown if i.type == "MESH" for v in i.data.vertices]
numpy.save(sys.argv[2], places)
"""


@pytest.fixture
def rig(addon, boxer, scene):
    action = boxer.animation_data.action
    action.use_frame_range, action.frame_range = True, (FRAMES[0], FRAMES[-1])
    scene.frame_start, scene.frame_end = FRAMES[0], FRAMES[-1]
    boxer.location, boxer.rotation_euler.z = (1, 2, 0), 0.5
    api.add_muscles(boxer)
    boxer.winded_muscles.search = "pectoralis major .l, biceps .r, soleus"
    return boxer


@pytest.mark.parametrize("frames", [1, 2, 30, 200])
def test_morphs_keep_any_motion_within_the_tolerance(frames):
    random = np.random.default_rng(frames)
    sections = np.cumsum(random.normal(size=(frames, 5, 4, 3)), axis=0).astype("f4")
    found = morphs.fit(sections, 0.5)
    weights = [
        np.interp(range(frames), at, found.weights[at, i]) for i, at in enumerate(found.keys)
    ]
    played = found.basis + np.tensordot(np.reshape(weights, (-1, frames)).T, found.offsets, 1)
    wanted = Sections(sections[:, :, 0], sections[:, :, 1:]).vertices().reshape(played.shape)
    assert np.linalg.norm(played - wanted, axis=-1).max() <= 0.501
    assert np.all((found.weights >= 0) & (found.weights <= 1))


def test_a_bake_plays_as_the_live_lines_in_a_blender_without_winded(rig, tmp_path):
    live, made = live_surfaces(rig, FRAMES), api.bake_muscles(rig).objects
    assert worst_gap(live, made, FRAMES) < 0.002
    assert rig.winded_muscles.tubes.hide_render
    files = tmp_path / "baked.blend", tmp_path / "places.npy"
    bpy.ops.wm.save_as_mainfile(filepath=str(files[0]), copy=True)
    subprocess.run([sys.executable, "-c", WITHOUT_WINDED, *files], capture_output=True, check=False)
    gaps = np.linalg.norm(np.load(files[1])[:, None] - live[FRAMES.index(21)], axis=-1)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 0.002


@pytest.mark.parametrize("suffix", EXPORTERS)
def test_blenders_exporters_carry_a_bake(rig, scene, tmp_path, suffix):
    live, made = live_surfaces(rig, FRAMES), api.bake_muscles(rig).objects
    with selecting(made), silence():
        EXPORTERS[suffix](str(tmp_path / f"a{suffix}"))
    open_empty_file()
    bpy.context.scene.render.fps = 30
    with silence():
        IMPORTERS[suffix](str(tmp_path / f"a{suffix}"))
    assert worst_gap(live, list(bpy.data.objects), FRAMES) < 0.005


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_windeds_exports_carry_a_bake(rig, tmp_path, suffix):
    live = live_surfaces(rig, FRAMES)
    api.bake_muscles(rig)
    api.export_motion(rig, tmp_path / f"a{suffix}")
    open_empty_file()
    bpy.context.scene.render.fps = 30
    with silence():
        IMPORTERS[suffix](str(tmp_path / f"a{suffix}"))
    read = [item for item in bpy.data.objects if item.type == "MESH" and item.data.shape_keys]
    assert worst_gap(live, read, [frame - 1 for frame in FRAMES]) < 0.002


def test_baked_colours_follow_the_frames(rig, scene):
    rig.winded_muscles.search = "triceps medial head.l"
    _, item = api.bake_muscles(rig).objects
    nodes = item.data.materials[0].node_tree.nodes
    image = nodes["muscle_colour"].image
    pixels = np.reshape(image.pixels, (image.size[1], image.size[0], 4))
    place, seen = np.min([corner.uv for corner in item.data.uv_layers[0].data], axis=0), []
    for frame in FRAMES:
        scene.frame_set(frame)
        across, up = (place + nodes["Frame"].inputs["Location"].default_value[:2]) * image.size
        live = drawing.of(rig, bpy.context.evaluated_depsgraph_get()).colours[0]
        seen.append(((pixels[int(up), int(across)] + 0.055) / 1.055) ** 2.4)
        np.testing.assert_allclose(seen[-1], live, atol=0.01)
    assert np.ptp(seen, axis=0).max() > 0.05


def test_a_bake_repeats_with_a_source_that_cycles(rig):
    action = rig.animation_data.action
    action.use_frame_range = False
    for curve in compat.all_curves(action):
        keys.write(curve, keys.rows_of(keys.read(curve), keys.frames(curve) < 21.5))
        curve.modifiers.new("CYCLES")
    later = range(25, 60, 7)
    assert worst_gap(live_surfaces(rig, later), api.bake_muscles(rig).objects, later) < 0.002


def test_a_bone_that_turns_on_a_joint_needs_no_keys_for_its_location(rig):
    action = api.bake_muscles(rig).objects[0].animation_data.action
    paths = (
        'pose.bones["muscle foot.L"].location',
        'pose.bones["muscle foot.L"].rotation_quaternion',
    )
    moves, turns = (
        [len(c.keyframe_points) for c in compat.all_curves(action) if c.data_path == path]
        for path in paths
    )
    assert max(moves) == 2 < min(turns)


def test_a_bake_is_replaced_and_removed_without_trace(rig):
    def all_traces():
        return traces(), [
            data.keys() for data in (bpy.data.meshes, bpy.data.images, bpy.data.armatures)
        ]

    before = all_traces()
    names = [item.name for item in api.bake_muscles(rig).objects]
    made = api.bake_muscles(rig).objects
    assert [item.name for item in made] == names
    select([made[-1]])
    assert active_character(bpy.context) == rig
    api.remove_baked_muscles(rig)
    assert all_traces() == before
    assert rig.winded_muscles.use_render


@pytest.mark.skipif(not IS_THOROUGH, reason="a survey, which `make bench` runs")
def test_ten_seconds_of_boxing_on_a_skinned_character(addon, data, tmp_path, record_property):
    rig = api.import_motion(data / "rigs/AnimationLibrary_Godot_Standard.gltf")
    bpy.context.scene.render.fps = 30
    action, frames = api.retarget(data / "mocap/clips/boxing.bvh", rig).action, range(150, 451)
    bpy.data.batch_remove([other for other in bpy.data.actions if other != action])
    action.use_frame_range, action.frame_range = True, (frames[0], frames[-1])
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = frames[0], frames[-1]
    api.add_muscles(rig)
    live = live_surfaces(rig, frames)

    def saved():
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True, compress=False)
        return (tmp_path / "a.blend").stat().st_size

    before, made = saved(), api.bake_muscles(rig).objects
    found = {".blend": (worst_gap(live, made, frames), saved() - before)}
    made = api.bake_muscles(rig, bulge=1, readouts=True).objects[: len(made)]
    found[".blend, with all readouts and bulges"] = (
        worst_gap(live[::4], made, frames[::4]),
        saved() - before,
    )
    with selecting(made), silence():
        for suffix, export in EXPORTERS.items():
            export(str(tmp_path / f"a{suffix}"))
    for suffix, read in IMPORTERS.items():
        open_empty_file()
        bpy.context.scene.render.fps = 30
        with silence():
            read(str(file := tmp_path / f"a{suffix}"))
        found[suffix] = (
            worst_gap(live[::4], list(bpy.data.objects), frames[::4]),
            file.stat().st_size,
        )
    record_property("baked", {suffix: [*map(float, pair)] for suffix, pair in found.items()})
    assert max(gap for gap, _ in found.values()) < 0.005
    assert found[".blend"][0] < 0.002
    assert max(size for kind, (_, size) in found.items() if ".blend" in kind) < 20e6
