"""An output is its input, but tired, to readers that are not Blender's."""

import json

import bpy
import numpy as np
import pytest
from export_scenes import (
    LENGTH,
    SMILES,
    add_object,
    add_triangle,
    dress,
    played,
    stash,
    whole_state,
)
from mathutils import Matrix
from readers import in_blender_axes, peak_weight, places, read
from scenes import new_armature, world_matrices

from winded import api
from winded.core import rotation
from winded.core.formats import gltf
from winded.core.formats.fbx_edits import remove_idle_node
from winded.core.formats.fbx_keying import restore_keying
from winded.core.formats.fbx_records import FbxTree
from winded.scene.actions import nla
from winded.scene.actions.tracks import Track, bone_path
from winded.scene.temporary import silence

FRAMES = np.arange(LENGTH + 1)
FORMATS = pytest.mark.parametrize("suffix", [".glb", ".fbx"])


@pytest.fixture
def dressed(boxer):
    return dress(boxer)


def assert_plays(seen, rig, take):
    expected = played(rig, take, ["head", "hand.L", "hand.L"], FRAMES)
    found = in_blender_axes(places(seen, take, ["head", "hand.L", "Glove"]))
    assert found == pytest.approx(expected, abs=1e-3)
    assert peak_weight(seen, take) == (SMILES[take] or 0)


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".fbx"])
def test_each_take_keeps_its_own_face_and_what_follows_its_bones(dressed, tmp_path, suffix):
    before = whole_state()
    assert api.export_motion(dressed, tmp_path / f"a{suffix}", action=["Right", "Still"]) == []
    assert whole_state() == before
    seen = read(tmp_path / f"a{suffix}")
    assert (list(seen.takes), seen.errors) == (["Right", "Still"], [])
    assert seen.parents["Eye"] == "head"
    assert [seen.properties[name]["game_id"] for name in ("Boxer", "Boxer Body")] == [8, 7]
    for take in seen.takes:
        assert_plays(seen, dressed, take)


@FORMATS
@pytest.mark.parametrize("take", ["Right", "Still"])
def test_one_take_is_whole_under_time_stretching(dressed, scene, tmp_path, suffix, take):
    scene.render.frame_map_new = 200
    scene.frame_set(3)
    before = whole_state()
    api.export_motion(dressed, tmp_path / f"a{suffix}", action=take)
    assert (whole_state(), scene.render.frame_map_new) == (before, 200)
    scene.render.frame_map_new = 100
    assert_plays(read(tmp_path / f"a{suffix}"), dressed, take)


@FORMATS
def test_a_prop_moves_only_in_its_own_take(dressed, tmp_path, suffix):
    ball = add_triangle("Ball")
    ball.parent, ball.location = dressed, (0, 0, 2)
    track = Track.new("Throw", ball)
    track.key("location", FRAMES[[0, -1]], np.array([[0, 0, 1], [3, 0, 1]]))
    stash(ball, track, "Right")
    api.export_motion(dressed, tmp_path / f"a{suffix}", action=list(SMILES))
    seen = read(tmp_path / f"a{suffix}")
    ends = [in_blender_axes(places(seen, take, ["Ball"]))[-1, 0] for take in seen.takes]
    assert ends == pytest.approx(np.array([[0, 0, 2], [3, 0, 1], [0, 0, 2]]), abs=1e-3)
    assert ball.location[:] == (0, 0, 2)


def test_a_prop_that_falls_out_of_step_with_a_retimed_result_is_named(boxer, tmp_path):
    ball = add_triangle("Ball")
    ball.parent = boxer
    for frame in boxer.animation_data.action.frame_range:
        ball.location.x = frame
        ball.keyframe_insert("location", frame=frame)
    api.bake_fatigue(boxer, quality="draft", fatigue=0.6, slowing=0.5)
    (warning,) = api.export_motion(boxer, tmp_path / "a.glb")
    assert "'Ball' keeps the timing" in warning


def test_a_baked_gltf_keeps_its_notices_and_names_what_it_cannot(dressed, tmp_path, run):
    source, output, report = (tmp_path / name for name in ("a.glb", "b.glb", "report.json"))
    api.export_motion(dressed, source, action=list(SMILES))
    document, buffer = gltf.read_whole(source)
    document["asset"]["copyright"] = "© Someone"
    document["animations"][1]["extras"] = {"loops": True}
    document["extensionsUsed"] = ["STUDIO_hit_boxes"]
    document["meshes"][0]["name"] = document["meshes"][1]["name"] = "Part" * 70
    document["scenes"][0]["nodes"].append(len(document["nodes"]))
    document["nodes"].append({"name": "Spawn", "extras": {"team": "red"}})
    next(node for node in document["nodes"] if node["name"] == "head")["extras"] = {"hit": 2}
    gltf.write_whole(source, document, buffer)

    run(f"bake {source} -o {output} --all-actions --quality draft --report {report}")
    before, after = read(source), read(output)
    assert (after.parents, after.meshes) == (before.parents, before.meshes)
    assert (after.properties, after.errors) == (before.properties, [])
    assert after.document["asset"]["copyright"] == "© Someone"
    assert after.document["animations"][1]["extras"] == {"loops": True}
    assert [peak_weight(after, f"{take}_tired") for take in SMILES] == [1, 0.25, 0]
    warnings = json.loads(report.read_text())["inputs"][0]["warnings"]
    assert sum("STUDIO_hit_boxes" in warning for warning in warnings) == 1


def test_a_baked_fbx_keeps_its_takes_names_and_faces(dressed, tmp_path, run):
    source, output = tmp_path / "a.fbx", tmp_path / "b.fbx"
    api.export_motion(dressed, source, action=list(SMILES))
    run(f"bake {source} -o {output} --all-actions --quality draft")
    before, after = read(source), read(output)
    assert (after.parents, after.meshes) == (before.parents, before.meshes)
    assert after.properties == before.properties
    assert list(after.takes) == [f"{take}_tired" for take in SMILES]
    assert [peak_weight(after, take) for take in after.takes] == [1, 0.25, 0]


def test_fbx_bones_with_no_node_above_them_get_none(dressed, tmp_path, run):
    source, output = tmp_path / "a.fbx", tmp_path / "b.fbx"
    dressed.rotation_euler.x = np.pi / 2  # which cancels the file's axes, as Unity's unit its scale
    api.export_motion(dressed, source, action=list(SMILES), target="unity")
    with_node = read(source)
    assert remove_idle_node(source, "Boxer")
    assert "warning" not in run(f"convert {source} -o {output}").err
    before, after = read(source), read(output)
    assert (after.parents, after.parents["pelvis"]) == (before.parents, None)
    assert after.document["skin_gap"] < 1e-3
    for take in SMILES:
        expected = places(with_node, take, before.joints)[[0, -1]]
        assert places(after, take, before.joints)[[0, -1]] == pytest.approx(expected, abs=1e-3)

    rig = bpy.data.objects["Armature"]
    rig.location.x = 1
    (warning,) = api.export_motion(rig, output)
    assert "'Armature'" in warning
    assert read(output).parents["pelvis"] == "Armature"


@FORMATS
def test_tangents_are_written_if_the_source_had_them(boxer, tmp_path, run, suffix):
    source, output = tmp_path / f"a{suffix}", tmp_path / f"b{suffix}"
    add_triangle("Badge").parent = boxer
    with silence():
        if suffix == ".glb":
            bpy.ops.export_scene.gltf(
                filepath=str(source), export_tangents=True, export_animations=False
            )
        else:
            bpy.ops.export_scene.fbx(filepath=str(source), use_tspace=True, bake_anim=False)
    run(f"convert {source} -o {output}")
    assert (b"TANGENT" if suffix == ".glb" else b"LayerElementTangent") in output.read_bytes()


def test_what_cannot_be_written_is_named(dressed, tmp_path):
    add_object("Whistle", bpy.data.speakers.new("Whistle")).parent = dressed
    dressed.children[0].modifiers.new("Split", "EDGE_SPLIT")
    lacking, flattened = api.export_motion(dressed, tmp_path / "a.fbx")
    assert "'Whistle'" in lacking
    assert "shape keys of 'Boxer Body'" in flattened


def test_an_fbx_curve_that_starts_late_holds_its_first_key(dressed, tmp_path, run):
    source, output = tmp_path / "a.fbx", tmp_path / "b.fbx"
    api.export_motion(dressed, source, action="Left", animation_only=True)
    tree = FbxTree(source)
    for curve in tree.top.all(b"Objects")[0].all(b"AnimationCurve"):
        if np.ptp(values := curve.array(b"KeyValueFloat", "<f4")) > 0.5:
            halved = curve.array(b"KeyTime", "<i8") // 2
            curve.set_array(b"KeyTime", halved + halved[-1])
            curve.set_array(b"KeyValueFloat", values + np.float32(2))
    tree.write(source)
    run(f"convert {source} -o {output}")
    before, after = read(source), read(output)
    expected = places(before, "Left", before.joints)
    assert places(after, "Left", before.joints) == pytest.approx(expected, abs=1e-3)


JOINT_AXES = {
    "chest": {"PreRotation": [20, 80, -30], "RotationOrder": [4]},
    "upper_arm.L": {"PreRotation": [0, -70, 90], "PostRotation": [40, 10, 0], "RotationOrder": [1]},
    "forearm.L": {"PreRotation": [90, 0, 45]},
}


@pytest.mark.parametrize(("axes", "is_cubic"), [(JOINT_AXES, False), ({}, True)])
def test_an_fbx_plays_as_its_source_between_frames(dressed, tmp_path, run, axes, is_cubic):
    source, output = tmp_path / "a.fbx", tmp_path / "b.fbx"
    swings = rotation.from_rotvec(np.sin(FRAMES[:, None] * [0.9, 0.5, 0.7]))
    for take in SMILES:
        track = Track.of(dressed, bpy.data.actions[take])
        track.key(bone_path("upper_arm.L", "rotation_quaternion"), FRAMES, swings)
    api.export_motion(dressed, source, action=list(SMILES))
    axes = {bone: {k: list(map(float, v)) for k, v in own.items()} for bone, own in axes.items()}
    restore_keying(source, axes, is_cubic=is_cubic)
    on_frames = read(source)
    assert on_frames.document["skin_gap"] < 1e-3
    for take in SMILES:
        assert_plays(on_frames, dressed, take)

    run(f"convert {source} -o {output}")
    before, after = read(source, 2 * LENGTH + 1), read(output, 2 * LENGTH + 1)
    for take in SMILES:
        expected = places(before, take, before.joints)
        assert places(after, take, before.joints) == pytest.approx(expected, abs=1e-4)


def test_a_bone_at_its_parents_tail_keeps_its_travel_through_fbx(scene, tmp_path):
    rig = new_armature(
        {"Floor": (None, Matrix(), 1.0), "Hips": ("Floor", Matrix.Translation((0, 1, 0)), 0.2)}
    )
    track = Track.new("Slide", rig)
    track.key('pose.bones["Hips"].location', FRAMES[[0, -1]], np.array([[0, 0, 0], [2, 0, 0]]))
    nla.play(nla.animation_data(rig), track)
    api.export_motion(rig, tmp_path / "a.fbx")
    again = api.import_motion(tmp_path / "a.fbx")
    assert world_matrices(again, ["Hips"], [LENGTH + 1])[0, 0, 0, 3] == pytest.approx(2, abs=1e-3)
