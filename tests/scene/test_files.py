"""Importing and exporting, checked with Blender's own importers."""

import json
import struct

import bpy
import numpy as np
import pytest
from scenes import gap, hands, play, playing, scene_state, world_matrices

from winded import api
from winded.core.formats.fbx import FbxSpace, read_space
from winded.scene.temporary import silence

IMPORTERS = {
    ".fbx": lambda path: bpy.ops.import_scene.fbx(filepath=path),
    ".glb": lambda path: bpy.ops.import_scene.gltf(filepath=path),
    ".gltf": lambda path: bpy.ops.import_scene.gltf(filepath=path),
    ".bvh": lambda path: bpy.ops.import_anim.bvh(filepath=path, update_scene_fps=True),
}


def as_blender_reads(path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    with silence():
        IMPORTERS[path.suffix](str(path))
    (armature,) = (item for item in bpy.data.objects if item.type == "ARMATURE")
    start, end = armature.animation_data.action.frame_range
    names = sorted(armature.data.bones.keys())
    root = next(
        bone.name
        for bone in armature.data.bones
        if "hip" in bone.name.lower() or "pelvis" in bone.name or "torso" in bone.name
    )
    return {
        "hierarchy": {bone.name: bone.parent and bone.parent.name for bone in armature.data.bones},
        "rate": bpy.context.scene.render.fps,
        "skins": sum(
            item.type == "MESH" and item.find_armature() == armature for item in bpy.data.objects
        ),
        "seconds": (end - start) / bpy.context.scene.render.fps,
        "root": world_matrices(armature, [root], np.linspace(start, end, 9))[:, 0, :3, 3],
        "object": np.array(armature.matrix_world),
        "bind": np.array([armature.data.bones[name].matrix_local for name in names]),
    }


@pytest.mark.parametrize(
    "name",
    ["135_01.fbx", "CesiumMan.glb", "m2m-sample-rig.glb", "jesse_dance.bvh", "wave_hello.bvh"],
)
def test_a_baked_file_keeps_all_but_its_motion(data, scene, tmp_path, name):
    source = data / "rigs" / name
    armature = api.import_motion(source)
    api.bake_fatigue(armature, quality="draft", legs=0)  # so that the root keeps its path
    api.export_motion(armature, tmp_path / name)
    before, after = as_blender_reads(source), as_blender_reads(tmp_path / name)
    if source.suffix == ".fbx":  # its curves start late, which Blender alone misreads
        before["root"], after["root"] = before["root"][1:], after["root"][1:]
    assert_alike(before, after)


@pytest.mark.parametrize("suffix", [".fbx", ".glb", ".gltf"])
@pytest.mark.parametrize("animation_only", [False, True], ids=["skinned", "skinless"])
def test_a_second_round_trip_changes_nothing(boxer, tmp_path, suffix, animation_only):
    first, second = (tmp_path / f"{name}{suffix}" for name in "ab")
    api.export_motion(boxer, first, animation_only=animation_only)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = api.import_motion(first)
    api.bake_fatigue(armature, quality="draft", legs=0)
    api.export_motion(armature, second)
    before = as_blender_reads(first)
    assert (before["skins"], len(before["hierarchy"])) == (not animation_only, 21)
    assert_alike(before, as_blender_reads(second))


def assert_alike(before, after):
    for key in ("hierarchy", "rate", "skins"):
        assert after[key] == before[key]
    assert after["seconds"] == pytest.approx(before["seconds"], abs=0.04)
    size = float(np.ptp(before["bind"][:, :3, 3]))
    assert after["object"] == pytest.approx(before["object"], abs=1e-4)
    assert after["bind"][..., 3] == pytest.approx(before["bind"][..., 3], abs=1e-3 * size)
    assert after["bind"][..., :3] == pytest.approx(before["bind"][..., :3], abs=5e-3)
    assert after["root"] == pytest.approx(before["root"], abs=0.01 * np.abs(before["root"]).max())


@pytest.mark.parametrize("suffix", [".bvh", ".fbx", ".glb", ".blend"])
@pytest.mark.parametrize(("fps", "base"), [(24, 1), (60, 2)])
def test_the_tired_motion_comes_back_at_its_true_duration(boxer, tmp_path, suffix, fps, base):
    api.bake_fatigue(boxer, fatigue=0.5, output="layer" if fps == 24 else "action")
    expected, before = hands(boxer, np.arange(1, 242, 5)), scene_state()
    api.export_motion(boxer, tmp_path / f"é x{suffix}")
    assert scene_state() == before
    assert [file.name for file in tmp_path.iterdir()] == [f"é x{suffix}"]

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    render = bpy.context.scene.render
    render.fps, render.fps_base = fps, base
    armature = api.import_motion(tmp_path / f"é x{suffix}")
    assert (render.fps, render.fps_base) == (fps, base)
    assert len(bpy.data.objects) <= 2  # no stray bone shape
    first = 0 if suffix == ".glb" else 1
    assert gap(hands(armature, first + np.arange(0, 241, 5) * fps / base / 30), expected) < 0.002


@pytest.mark.parametrize(
    "name", ["wave_hello.bvh", "human-kenney.glb", "135_01.fbx", "05_20-daz.bvh"]
)
def test_imports_stand_upright_at_a_humans_size(data, scene, name):
    armature = api.import_motion(data / "rigs" / name)
    bones = api.map_rig(armature)
    head, foot = world_matrices(armature, [bones["head"], bones["foot.L"]], [3])[0, :, 2, 3]
    assert 1.1 < head - foot < 1.8


@pytest.mark.parametrize("space", [FbxSpace(), FbxSpace("Z", "Y", 1.0), FbxSpace("Z", "-X", 0.01)])
def test_an_fbx_keeps_its_axes_and_its_unit(boxer, tmp_path, space):
    scaling = "FBX_SCALE_ALL" if space.unit == 1 else "FBX_SCALE_NONE"
    with silence():
        bpy.ops.export_scene.fbx(
            filepath=str(tmp_path / "in.fbx"),
            axis_up=space.up_axis,
            axis_forward=space.forward_axis,
            apply_scale_options=scaling,
            bake_anim=False,
        )
    api.export_motion(api.import_motion(tmp_path / "in.fbx"), tmp_path / "out.fbx")
    assert read_space(tmp_path / "out.fbx") == space


@pytest.mark.parametrize("suffix", [".bvh", ".fbx", ".glb"])
def test_a_scene_in_centimetres_keeps_its_scale(boxer, scene, tmp_path, suffix):
    expected = hands(boxer, [10])
    api.export_motion(boxer, tmp_path / f"metres{suffix}")
    scene.unit_settings.scale_length = 0.01
    armature = api.import_motion(tmp_path / f"metres{suffix}")
    frame = 9 if suffix == ".glb" else 10
    assert gap(hands(armature, [frame]) / 100, expected) < 0.001
    api.export_motion(armature, tmp_path / "back.bvh")
    scene.unit_settings.scale_length = 1
    assert gap(hands(api.import_motion(tmp_path / "back.bvh"), [10]), expected) < 0.001


def test_exports_suit_each_game_engine(boxer, tmp_path):
    for target in ("unity", "unreal"):
        api.export_motion(boxer, tmp_path / f"{target}.fbx", target=target, animation_only=True)
    assert boxer.name == "Boxer"
    unity, unreal = ((tmp_path / f"{target}.fbx").read_bytes() for target in ("unity", "unreal"))
    assert b"Armature\0\1Model" in unreal
    assert b"Boxing\0\1AnimStack" in unity
    assert b"Geometry" not in unity.replace(b"GeometryVersion", b"")
    unit = unity.index(b"UnitScaleFactor")
    assert struct.pack("<d", 100.0) in unity[unit : unit + 60]


@pytest.mark.parametrize("suffix", [".bvh", ".fbx", ".glb", ".blend"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.9])
def test_a_cut_off_file_gets_one_sentence_and_nothing_changes(boxer, tmp_path, suffix, kept):
    file = tmp_path / f"cut{suffix}"
    api.export_motion(boxer, file)
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    before = scene_state()
    with pytest.raises(api.WindedError, match=r"cut\.\w+' .*(cut off|empty)") as caught:
        api.import_motion(file)
    assert "\n" not in str(caught.value)
    assert scene_state() == before


def test_a_gltf_whose_header_lies_is_refused_unread(scene, tmp_path):
    document = {"animations": [{"samplers": [{"input": 0}]}], "accessors": [{"count": 4 * 10**9}]}
    (tmp_path / "huge.gltf").write_text(json.dumps(document))
    with pytest.raises(api.WindedError, match="limit is 1,000,000"):
        api.import_motion(tmp_path / "huge.gltf")


def test_a_file_past_the_size_limit_is_refused_unread(scene, tmp_path):
    with (tmp_path / "huge.bvh").open("wb") as stream:
        stream.truncate(3 * 2**30)  # sparse
    with pytest.raises(api.WindedError, match="limit is 2,048 MB"):
        api.import_motion(tmp_path / "huge.bvh")


def test_a_failed_export_keeps_the_old_file(boxer, tmp_path, monkeypatch):
    def full_disk(stream, *_):
        stream.write("HIERARCHY")
        raise OSError(28, "No space left on device")

    (tmp_path / "out.bvh").write_text("old")
    monkeypatch.setattr("winded.scene.io.exporting.write_bvh", full_disk)
    with pytest.raises(api.WindedError, match="No space left"):
        api.export_motion(boxer, tmp_path / "out.bvh")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.bvh", "old")]


def test_names_that_blender_truncates_are_handled(boxer, tmp_path):
    file = tmp_path / "long.bvh"
    api.export_motion(boxer, file)
    file.write_text(file.read_text().replace("JOINT ", "JOINT " + "骨" * 100), "utf-8")
    armature = api.import_motion(file)
    for rig in (armature, boxer):
        api.bake_fatigue(rig, quality="exact")
    assert gap(hands(armature), hands(boxer)) < 0.005


def as_samples(rig):
    """Do Keys to Samples on all of the rig's action."""
    for curve in playing(rig).curves:
        first, last = map(round, curve.range())
        curve.convert_to_samples(first, last + 1)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_sampled_curves_are_exported_as_keys_are(boxer, tmp_path, suffix):
    api.export_motion(boxer, tmp_path / f"keys{suffix}")
    as_samples(boxer)
    api.export_motion(boxer, tmp_path / f"samples{suffix}")
    assert all(curve.sampled_points for curve in playing(boxer).curves)
    keyed, sampled = (api.import_motion(tmp_path / f"{n}{suffix}") for n in ("keys", "samples"))
    assert gap(hands(sampled), hands(keyed)) < 1e-4


@pytest.mark.parametrize(
    "settings", [{"frame_range": (20, 50)}, {"frame_range": (20, 50), "slowing": 2}, {"slowing": 2}]
)
def test_sampled_curves_are_baked_as_keys_are(boxer, settings):
    source = playing(boxer)
    api.bake_fatigue(boxer, quality="draft", **settings)
    keyed = hands(boxer, range(1, 280, 3))
    play(boxer, source)
    as_samples(boxer)
    api.bake_fatigue(boxer, quality="draft", **settings)
    assert gap(hands(boxer, range(1, 280, 3)), keyed) < 1e-3
