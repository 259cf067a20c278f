"""Muscles through all that can happen to their rig and its file."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from muscle_scenes import (
    add_true_lines,
    cylinder_of,
    drawn_lengths,
    length_of,
    lengths,
    still,
    traces,
)

from winded import api
from winded.scene.io.importing import open_empty_file, open_file
from winded.scene.temporary import select

TRICEPS = "Triceps lateral head.L"


@pytest.fixture
def rig(addon, boxer):
    api.add_muscles(boxer)
    return boxer


def test_muscles_survive_renaming_saving_and_reloading(rig, tmp_path):
    cylinder_of(rig, TRICEPS).scale *= 1.2
    bpy.ops.winded.edit_muscle(muscle=TRICEPS)
    before, roles = lengths(rig), api.map_rig(rig)
    left, right = (rig.data.bones[roles[f"forearm.{side}"]] for side in "LR")
    rig.name = rig.data.name = "Renamed"
    for index, bone in enumerate(rig.data.bones):
        bone.name = f'骨"{index}'
    left.name, right.name = roles["forearm.R"], roles["forearm.L"]
    bpy.context.scene.frame_set(60)
    drawn = drawn_lengths(rig)
    bpy.context.scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    (rig,) = open_file(tmp_path / "a.blend")
    bpy.context.scene.frame_set(60)
    np.testing.assert_allclose(drawn_lengths(rig), drawn, atol=1e-6)
    np.testing.assert_allclose(lengths(rig), before, atol=1e-5)
    bpy.ops.winded.finish_muscle()
    np.testing.assert_allclose(lengths(rig), before, atol=1e-5)


def test_undo_takes_back_an_edit_and_then_the_muscles(addon, boxer):
    bare = traces()
    bpy.ops.ed.undo_push()
    bpy.ops.winded.add_muscles(True)
    drawn = drawn_lengths(boxer)
    bpy.ops.winded.delete_muscle(True, muscle=TRICEPS)
    assert len(drawn_lengths(boxer)) == len(drawn) - 1
    bpy.ops.ed.undo()
    np.testing.assert_allclose(drawn_lengths(bpy.data.objects["Boxer"]), drawn)
    bpy.ops.ed.undo()
    assert traces() == bare
    bpy.ops.ed.redo()
    bpy.context.scene.frame_set(60)
    assert np.abs(drawn_lengths(bpy.data.objects["Boxer"]) - drawn).max() > 0.005


@pytest.mark.parametrize("with_cylinders", [False, True])
def test_a_duplicate_gets_muscles_of_its_own(rig, with_cylinders):
    cylinder_of(rig, TRICEPS).scale *= 1.1
    rig.winded_muscles.show_cylinders = with_cylinders
    rig.winded_muscles.stay_inside = False  # the twin has no skin
    before = lengths(rig)
    select([rig, *(item for item in rig.children if item.type == "EMPTY" and item.visible_get())])
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    np.testing.assert_allclose(drawn_lengths(twin), drawn_lengths(rig), atol=1e-6)
    np.testing.assert_allclose(lengths(twin), before, atol=1e-6)
    cylinder_of(twin, TRICEPS).scale *= 1.1
    assert np.abs(lengths(twin) - before).max() > 1e-3
    bpy.ops.winded.remove_muscles()
    assert not twin.children
    assert np.array_equal(lengths(rig), before)


def test_a_copy_outlives_its_original(rig, scene):
    before, twin = lengths(rig), rig.copy()
    scene.collection.objects.link(twin)
    bpy.data.objects.remove(rig)
    np.testing.assert_allclose(lengths(twin), before, atol=1e-6)


def test_a_bone_that_is_made_longer_takes_its_muscles_along(rig):
    still(rig)
    roles, before = api.map_rig(rig), length_of(rig, "Soleus.L")
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones[roles["foot.L"]].head.z -= 0.06
    bpy.ops.object.mode_set(mode="OBJECT")
    assert 0.03 < length_of(rig, "Soleus.L") - before < 0.06


def test_applying_the_rigs_transform_keeps_the_lengths(addon, boxer):
    still(boxer)
    add_true_lines(boxer)
    cylinder_of(boxer, TRICEPS).scale *= 1.5
    cylinder_of(boxer, TRICEPS).location.y -= 0.01
    before, drawn = lengths(boxer), drawn_lengths(boxer)
    boxer.matrix_world = Matrix.Rotation(1, 4, "X") @ Matrix.Scale(3, 4)
    bpy.ops.object.transform_apply()
    np.testing.assert_allclose(lengths(boxer), before, atol=1e-5)
    shown = drawn_lengths(boxer) * boxer.winded_muscles.tubes.matrix_world.median_scale
    np.testing.assert_allclose(shown, 3 * drawn, atol=1e-4)


def test_lost_bones_and_damaged_or_newer_records_are_explained(rig):
    before, forearm = lengths(rig), api.map_rig(rig)["forearm.L"]
    own, record = rig.winded_muscles, rig.winded_muscles.record
    for field, value, words in (("version", 99, "newer"), ("record", record[:99], "damaged")):
        old = getattr(own, field)
        setattr(own, field, value)
        with pytest.raises(api.WindedError, match=words):
            lengths(rig)
        setattr(own, field, old)
    assert np.array_equal(lengths(rig), before)
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.remove(rig.data.edit_bones[forearm])
    bpy.ops.object.mode_set(mode="OBJECT")
    with pytest.raises(api.WindedError, match=f"lost bones.*{forearm}"):
        lengths(rig)
    bpy.ops.winded.remove_muscles()
    assert [item.type for item in rig.children] == ["MESH"]


def overridden(armature, folder, with_muscles):
    """Link the rig into a new file, as a library override."""
    home = bpy.data.collections.new("Character")
    bpy.context.scene.collection.children.link(home)
    for item in (armature, *armature.children):
        item.users_collection[0].objects.unlink(item)
        home.objects.link(item)
    if with_muscles:
        add_true_lines(armature)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "library.blend"), copy=True)
    open_empty_file()
    bpy.context.scene.render.fps = 30
    with bpy.data.libraries.load(str(folder / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Character"]
    context = bpy.context
    wanted.collections[0].override_hierarchy_create(
        context.scene, context.view_layer, do_fully_editable=True
    )
    return next(item for item in context.scene.objects if item.type == "ARMATURE")


@pytest.mark.parametrize("in_library", [False, True])
def test_muscles_on_a_library_override_survive_reloading(addon, boxer, tmp_path, in_library):
    before = lengths(boxer)
    rig = overridden(boxer, tmp_path, with_muscles=in_library)
    select([rig])
    add_true_lines(rig)
    assert not cylinder_of(rig, TRICEPS).visible_get()
    if in_library:
        with pytest.raises(RuntimeError, match="linked file"):
            bpy.ops.winded.edit_muscle(muscle=TRICEPS)
    else:
        bpy.ops.winded.edit_muscle(muscle=TRICEPS)
    for file in (tmp_path / "shot.blend", tmp_path / "again.blend"):
        bpy.ops.wm.save_as_mainfile(filepath=str(file), copy=True)
        (rig,) = open_file(file)
    np.testing.assert_allclose(lengths(rig), before, atol=1e-5)
    bpy.context.scene.frame_set(60)
    ratios = drawn_lengths(rig) / before[59]
    np.testing.assert_allclose(ratios, np.median(ratios), rtol=0.01)
    if not in_library:
        bpy.ops.winded.delete_muscle(muscle=TRICEPS)
        assert len(rig.winded_muscles.lines) == before.shape[1] - 1
        bpy.ops.winded.remove_muscles()
        assert not rig.winded_muscles.version
