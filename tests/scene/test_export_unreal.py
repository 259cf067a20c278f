"""Exports for Unreal have one root with its name, centimetres and no scale, as ufbx reads them."""

import bpy
import numpy as np
import pytest
from export_scenes import LENGTH, SMILES, dress, played, whole_state
from readers import in_blender_axes, peak_weight, places, read
from rigify_rigs import rigify
from scenes import world_matrices

from winded import api
from winded.scene.drawing.meshes import skin_points
from winded.scene.temporary import silence


def for_unreal(rig, file, root, **options):
    before = whole_state()
    assert api.export_motion(rig, file, target="unreal", **options) == []
    assert whole_state() == before
    seen = read(file)
    assert [name for name in seen.joints if seen.parents[name] not in seen.joints] == [root]
    assert (seen.parents[root], seen.parents["Armature"]) == ("Armature", None)
    assert seen.unit == pytest.approx(0.01 if file.suffix == ".fbx" else 1)
    assert np.array(list(seen.scales.values())) == pytest.approx(1, abs=1e-4)
    return seen


def assert_moves_alike(seen, rig, metres=1.0):
    (take,) = seen.takes
    bones = [name for name in seen.joints if name in rig.data.bones]
    expected = world_matrices(rig, bones, rig.animation_data.action.frame_range)[..., :3, 3]
    found = in_blender_axes(places(seen, take, bones))[[0, -1]]
    assert found == pytest.approx(metres * expected, abs=1e-3)


@pytest.mark.parametrize("metres", [1.0, 0.01])
def test_a_bvh_keeps_its_hips_as_the_root(library, scene, metres):
    scene.unit_settings.scale_length = metres
    rig = api.import_motion(library / "clips/jab.bvh")
    assert_moves_alike(for_unreal(rig, library / "a.fbx", "pelvis"), rig, metres)


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_rigify_becomes_one_tree_of_its_deforming_bones(rigify_file, tmp_path, suffix):
    rig = rigify(rigify_file, fk=0.0)
    seen = for_unreal(rig, tmp_path / f"a{suffix}", "root")
    assert set(seen.joints) == {"root", *(b.name for b in rig.data.bones if b.use_deform)}
    assert seen.parents["DEF-thigh.L"] == "DEF-spine"
    assert seen.parents["DEF-upper_arm.R"] == "DEF-shoulder.R"
    assert_moves_alike(seen, rig)


def test_an_unreal_named_skeleton_keeps_its_root(data, scene, tmp_path):
    rig = api.import_motion(data / "rigs/m2m-sample-rig.glb")
    seen = for_unreal(rig, tmp_path / "a.fbx", "root")
    assert set(seen.joints) == set(rig.data.bones.keys())
    assert_moves_alike(seen, rig)


def test_a_root_that_the_importer_made_an_object_of_keeps_its_name_and_travel(boxer, tmp_path):
    boxer.name, bpy.context.scene.frame_end = "root", 9
    for frame, x in ((1, 0), (9, 2)):
        boxer.location.x = x
        boxer.keyframe_insert("location", frame=frame)
    options = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
    with silence():
        bpy.ops.export_scene.fbx(filepath=str(tmp_path / "a.fbx"), add_leaf_bones=False, **options)
    rig = api.import_motion(tmp_path / "a.fbx")
    seen = for_unreal(rig, tmp_path / "b.fbx", "root")
    assert places(seen, next(iter(seen.takes)), ["root"])[-1, 0] == pytest.approx(
        (2, 0, 0), abs=1e-3
    )
    assert_moves_alike(seen, rig)


@pytest.mark.parametrize("takes", [["Right"], list(SMILES)], ids=["one", "several"])
def test_a_scaled_character_keeps_its_skin_its_face_and_its_props(boxer, tmp_path, takes):
    rig = dress(boxer)
    rig.scale, rig.rotation_euler.z, rig.location.x = (1.2,) * 3, 0.5, 1.0
    bpy.context.view_layer.update()
    seen = for_unreal(rig, tmp_path / "a.fbx", "pelvis", action=takes)
    assert list(seen.takes) == takes
    assert (seen.parents["Glove"], seen.parents["Eye"]) == ("hand.L", "head")
    assert seen.meshes == ["Boxer Body", "Glove Mesh"]
    assert seen.properties["Boxer Body"] == {"game_id": 7}
    assert seen.document["skin_gap"] < 0.01
    low, high = seen.document["extents"]["Boxer Body"]
    assert high[1] - low[1] == pytest.approx(100 * np.ptp(skin_points(rig)[:, 2]), abs=0.1)
    for take in takes:
        expected = played(rig, take, ["head", "hand.L"], np.arange(LENGTH + 1))
        found = in_blender_axes(places(seen, take, ["head", "Glove"]))
        assert found == pytest.approx(expected, abs=1e-3)
        assert peak_weight(seen, take) == (SMILES[take] or 0)
