"""Adding, measuring and removing muscles, and moving their cylinders."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from muscle_scenes import (
    add_true_lines,
    curves,
    cylinder_of,
    drawn_lengths,
    length_of,
    lengths,
    still,
    traces,
)
from scenes import contents, new_armature, rebuilt, scene_state

import winded
from winded import api
from winded.scene.io.importing import open_file
from winded.scene.muscles import state
from winded.scene.temporary import select, selecting

TRICEPS = "Triceps lateral head.L"


@pytest.fixture
def rig(addon, boxer):
    add_true_lines(boxer)
    return boxer


def test_adding_changes_no_motion_and_removing_leaves_no_trace(addon, boxer):
    before, keys = traces(), contents(boxer.animation_data.action)
    bpy.ops.winded.add_muscles()
    added = traces()
    assert len(curves(boxer)) >= 200
    assert not [item for item in boxer.children if item.type != "MESH" and item.visible_get()]
    bpy.ops.winded.add_muscles()
    assert traces() == added
    cylinder_of(boxer, TRICEPS).keyframe_insert("scale")
    bpy.ops.winded.edit_muscle(muscle=TRICEPS)
    bpy.ops.winded.remove_muscles()
    assert traces() == before
    assert contents(boxer.animation_data.action) == keys


def test_deleting_the_rig_takes_its_muscles_along(rig):
    select([rig])
    bpy.ops.object.delete()
    bpy.context.view_layer.update()
    assert (bpy.data.objects.keys(), bpy.data.hair_curves.keys()) == (["Boxer Body"], [])


def test_a_tired_action_can_be_baked_and_measured(rig):
    source, fresh = rig.animation_data.action, lengths(rig)
    api.bake_fatigue(rig, fatigue=0.6, quality="draft")
    assert np.abs(lengths(rig) - fresh).max() > 0.005
    assert np.array_equal(api.measure_muscles(rig, source).lengths, fresh)


def test_measuring_needs_no_muscles_and_changes_nothing(boxer):
    before = scene_state()
    bare = api.measure_muscles(boxer)
    assert scene_state() == before
    assert bare.lengths.shape == (241, len(bare.names))
    assert 0.3 < bare.lengths[:, bare.names.index("Rectus femoris.L")].mean() < 0.65
    api.add_muscles(boxer)
    np.testing.assert_allclose(lengths(boxer), bare.lengths, atol=1e-5)


def test_an_action_for_another_rig_is_refused(boxer):
    other = rebuilt(boxer, rename="other:{}".format, last_frame=3)
    with pytest.raises(api.WindedError, match="animates no bone"):
        api.measure_muscles(boxer, other.animation_data.action)


def test_a_rig_that_is_no_humanoid_is_refused(scene):
    stick = new_armature({"Bone": (None, np.eye(4), 1.0)})
    before = traces()
    with pytest.raises(api.WindedError, match="humanoid"):
        api.add_muscles(stick)
    assert traces() == before


def test_the_curves_show_the_measured_lines_in_any_order_of_frames(rig, scene):
    measured, ratios = lengths(rig), []
    for frame in (200, 3, 77, 3):
        scene.frame_set(frame)
        ratios.append(drawn_lengths(rig) / measured[frame - 1])
    np.testing.assert_allclose(ratios, np.median(ratios), rtol=0.015)  # chords of the arcs
    assert np.array_equal(ratios[1], ratios[3])


def test_lengths_do_not_depend_on_the_rigs_units_rolls_or_place(boxer):
    rolls = np.random.default_rng(0).uniform(-3, 3, len(boxer.data.bones))
    plain, odd = rebuilt(boxer, last_frame=20), rebuilt(boxer, rolls=rolls, size=90, last_frame=20)
    odd.matrix_world = Matrix.LocRotScale((3, 1, 0), Vector((1, 2, 3)).to_track_quat(), [0.02] * 3)
    for rig in (plain, odd):
        api.add_muscles(rig)
    np.testing.assert_allclose(lengths(odd), lengths(plain), atol=2e-4)


def test_lines_grow_with_a_scaled_root(rig):
    still(rig)
    before, drawn = lengths(rig), drawn_lengths(rig)
    rig.pose.bones[0].scale = 2, 2, 2
    np.testing.assert_allclose(drawn_lengths(rig), 2 * drawn, rtol=1e-3)
    np.testing.assert_allclose(lengths(rig), before, atol=1e-5)


@pytest.mark.parametrize("change", ["move", "turn", "scale"])
def test_lines_follow_their_cylinder(rig, change):
    cylinder = cylinder_of(rig, TRICEPS)
    assert (cylinder.type, cylinder.parent, cylinder.parent_type) == ("EMPTY", rig, "BONE")
    before, drawn = api.measure_muscles(rig), drawn_lengths(rig)
    cylinder.matrix_basis @= {
        "move": Matrix.Translation((0.4, 0.3, 0)),
        "turn": Matrix.Rotation(0.4, 4, "X"),
        "scale": Matrix.Scale(1.2, 4),
    }[change]
    line, leg = before.names.index(TRICEPS), before.names.index("Soleus.L")
    gaps = np.abs(lengths(rig) - before.lengths).max(axis=0)
    assert gaps[line] > 5e-4
    assert gaps[leg] == 0
    assert abs(drawn_lengths(rig)[line] - drawn[line]) > 1e-4


def test_a_line_touches_its_cylinder_at_the_documented_radius(rig):
    cylinder = cylinder_of(rig, TRICEPS)
    cylinder.scale.x *= 1.3
    line = curves(rig)[rig.winded_muscles.lines.find(TRICEPS)]
    place, turn, scale = (rig.matrix_world.inverted() @ cylinder.matrix_world).decompose()
    across = ((line - place) @ np.array(turn.to_matrix()))[:, :2]
    assert np.linalg.norm(across, axis=1).min() == pytest.approx((scale.x + scale.y) / 2, rel=0.02)


def test_a_keyed_cylinder_is_read_at_every_frame(rig, scene):
    cylinder, before = cylinder_of(rig, TRICEPS), length_of(rig, TRICEPS)
    cylinder.keyframe_insert("scale", frame=1)
    cylinder.scale *= 1.2
    grown = cylinder.scale.copy()
    cylinder.keyframe_insert("scale", frame=100)
    keyed = length_of(rig, TRICEPS)
    scene.frame_set(150)
    drawn = drawn_lengths(rig)
    cylinder.animation_data_clear()
    cylinder.scale = grown
    assert keyed[0] == pytest.approx(before[0], abs=1e-5)
    assert keyed[149] > before[149] + 1e-3
    np.testing.assert_allclose(keyed[99:], length_of(rig, TRICEPS)[99:], atol=1e-5)
    np.testing.assert_allclose(drawn, drawn_lengths(rig), atol=1e-5)


def test_a_cylinder_that_is_flattened_or_deleted_leaves_finite_lines(rig):
    cylinder, before = cylinder_of(rig, TRICEPS), length_of(rig, TRICEPS)
    cylinder.scale.z = 0
    np.testing.assert_allclose(length_of(rig, TRICEPS), before, atol=1e-5)
    cylinder.scale = 0, 0, 0
    assert np.isfinite(lengths(rig)).all()
    cylinder.hide_set(False)
    with selecting([cylinder]):
        bpy.ops.object.delete()
    assert (length_of(rig, TRICEPS) < before - 1e-3).any()


def test_no_handler_outlives_the_extension(addon):
    def attached():
        lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
        found = (
            handler for handlers in lists if isinstance(handlers, list) for handler in handlers
        )
        return [handler for handler in found if handler.__module__.startswith("winded")]

    assert attached()
    winded.unregister()
    assert not attached()
    assert not hasattr(bpy.types.Object, "winded_muscles")


def elbow_changes(rig):
    """How much each arm's biceps and triceps lengthen as the elbows go from 20° to 110°."""
    roles, found = api.map_rig(rig), []
    for degrees in (20, 110):
        for side in "LR":
            upper, lower, hand = (
                rig.pose.bones[roles[f"{part}.{side}"]] for part in ("upper_arm", "forearm", "hand")
            )
            bpy.context.view_layer.update()
            arm, forearm = lower.head - upper.head, hand.head - lower.head
            hinge = arm.cross(forearm) if arm.angle(forearm) > 0.3 else arm.cross(_forward(rig))
            goal = Matrix.Rotation(np.radians(degrees), 3, hinge) @ arm
            turn, at = forearm.rotation_difference(goal).to_matrix().to_4x4(), lower.head
            lower.matrix = Matrix.Translation(at) @ turn @ Matrix.Translation(-at) @ lower.matrix
        found.append(api.measure_muscles(rig))
    change = dict(zip(found[0].names, (found[1].lengths - found[0].lengths)[0], strict=True))
    return [
        [value for name, value in change.items() if name.startswith(starts)]
        for starts in (("Biceps long", "Biceps short"), "Triceps")
    ]


def _forward(rig):
    roles = api.map_rig(rig)
    left, right, chest = (
        rig.pose.bones[roles[r]].head for r in ("thigh.L", "thigh.R", "upper_arm.L")
    )
    return (left - right).cross(chest - left)


@pytest.mark.parametrize("name", ["CesiumMan.glb", "cryptovoxels.vrm", "human-kenney.glb"])
def test_bending_the_elbow_shortens_the_biceps_and_lengthens_the_triceps(data, name):
    rig = open_file(data / "rigs" / name)[0]
    api.add_muscles(rig)
    still(rig)
    biceps, triceps = elbow_changes(rig)
    assert max(biceps) < -0.01
    assert min(triceps) > 0.01


def test_a_skin_with_vertices_only_at_its_joints_gives_its_true_girth(rig):
    binding = state.current(rig).muscles.binding
    for limb in ("upper_arm.L", "thigh.L"):
        assert binding.parts[limb].inner * binding.metres == pytest.approx(1, abs=0.1)
