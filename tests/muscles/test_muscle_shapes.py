"""The flesh that is drawn for the lines, and keeping it inside the skin."""

import bpy
import numpy as np
import pytest
from baked_checks import live_surfaces
from conftest import IS_THOROUGH
from muscle_scenes import curves, lengths
from skin_checks import HUMANS, POSES, outside, strike

from winded import api
from winded.core.muscles import postures
from winded.core.muscles.shape import build
from winded.core.muscles.shape.depths import DepthField
from winded.core.muscles.shape.sections import Shaper, quads
from winded.core.muscles.shape.strands import Strands
from winded.scene.drawing import meshes
from winded.scene.muscles import drawing, state

DOLL = "cryptovoxels.vrm"  # whose limbs are apart, so that lines must cross the gaps


@pytest.fixture
def rig(addon, boxer):
    api.add_muscles(boxer)
    return boxer


def ball(centre, radius):
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=4, radius=radius)
    mesh = bpy.context.object.data
    return (meshes.vertices_of(mesh) + centre)[meshes.faces_of(mesh)]


def test_depths_are_those_of_balls_that_overlap_and_have_a_hole(scene):
    large, small = ball((0, 0, 0), 0.2), ball((0.1, 0, 0), 0.05)
    pierced = large[large[:, :, 2].mean(axis=1) < 0.195]
    field = DepthField.of(np.concatenate([pierced[:, ::-1], small]), 1.0)
    points = np.random.default_rng(0).uniform((-0.2, -0.2, -0.2), (0.2, 0.2, 0.05), (500, 3))
    radii = np.linalg.norm(points, axis=1)
    near = np.abs(radii - 0.2) < 0.04
    np.testing.assert_allclose(field(points)[0][near], 0.2 - radii[near], atol=0.006)
    assert field(np.array([[0.15, 0, 0]]))[0] == pytest.approx(0.05, abs=0.008)


def test_a_belly_keeps_its_volume_as_it_shortens(rig):
    tracer = state.current(rig).tracer
    strands = Strands(tracer)
    bent = postures.pose(tracer.muscles.binding, {"elbow_flexion": np.radians([0, 120])})
    sections = Shaper(strands, build.anatomy(strands)).at(bent, tracer.paths(bent))
    own = strands.lines == tracer.names.index("Biceps short head.L")
    corners = sections.vertices()[:, own].reshape(2, -1, 3)
    corners = (corners - corners.mean(axis=1, keepdims=True))[:, quads(np.array([own.sum()]))]
    volumes = sum(np.linalg.det(corners[:, :, half]).sum(axis=1) for half in ([0, 1, 2], [0, 2, 3]))
    assert volumes[1] == pytest.approx(volumes[0], rel=0.05)
    assert volumes[0] > 0  # the faces look outward
    straight, flexed = np.linalg.norm(sections.axes[:, own, 2], axis=-1).max(axis=1)
    assert flexed > 1.05 * straight


def test_a_fan_is_one_sheet_and_a_tendon_is_pale(rig):
    tracer = state.current(rig).tracer
    strands, stance = Strands(tracer), postures.neutral(tracer.muscles.binding, "standing")
    sizes = build.anatomy(strands)
    sections = Shaper(strands, sizes).at(stance, tracer.paths(stance))

    def middle(name):
        return np.flatnonzero(strands.lines == tracer.names.index(name))[3]

    upper, lower = middle("Latissimus dorsi thoracic.L"), middle("Latissimus dorsi lumbar.L")
    reach = np.linalg.norm(sections.axes[0, [upper, lower], :2], axis=-1).max(axis=1).sum()
    assert reach > np.linalg.norm(np.subtract(*sections.centres[0, [upper, lower]])) > 0.04
    calf = sizes.paleness[strands.lines == tracer.names.index("Gastrocnemius medial head.L")]
    assert (calf[len(calf) // 3], calf[-2]) == (0, 1)


def test_renders_show_the_sections(rig):
    (shown,) = live_surfaces(rig, [60])
    drawn = drawing.of(rig, bpy.context.evaluated_depsgraph_get())
    rings = shown.reshape(len(drawn.points), -1, 3)
    np.testing.assert_allclose(rings[:, 0], drawn.points + drawn.axes[:, 1], atol=1e-5)
    np.testing.assert_allclose(rings[:, 3], drawn.points + drawn.axes[:, 0], atol=1e-5)


@pytest.mark.parametrize("name", HUMANS if IS_THOROUGH else HUMANS[1:2])
def test_lines_stay_inside_the_skin(addon, data, name, record_property):
    rig = api.import_motion(data / "rigs" / name)
    api.add_muscles(rig)
    shares = {}
    for pose, angles in POSES.items():
        strike(rig, angles)
        out, total = outside(rig)
        shares[pose] = float(out.sum() / total)
    record_property("outside", shares)
    assert max(shares.values()) < (0.04 if name == DOLL else 0.02)


def test_the_skin_puts_no_kink_into_the_hips_in_a_deep_squat(addon, data):
    rig = api.import_motion(data / "rigs" / HUMANS[0])
    api.add_muscles(rig)
    rig.winded_muscles.search = "gluteus, piriformis"
    strike(rig, POSES["squat"])
    inside, rig.winded_muscles.stay_inside = curves(rig), False
    kinks = np.concatenate(
        [np.diff(a - b, 2, axis=0) for a, b in zip(inside, curves(rig), strict=True)]
    )
    assert np.linalg.norm(kinks, axis=1).max() < 0.06


def test_no_line_is_flung_out_where_skinning_squashes_a_shoulder(addon, data):
    rig = api.import_motion(data / "rigs/CesiumMan.glb")
    api.add_muscles(rig)
    strike(rig, {"shoulder_flexion.R": 140, "elbow_flexion": 80})
    out, total = outside(rig)
    assert out.sum() < 0.02 * total


def test_tubes_that_are_hidden_are_saved_as_they_would_show(rig, tmp_path):
    def edges():
        bpy.context.view_layer.update()
        return [
            each.vector[:] for each in rig.winded_muscles.tubes.data.attributes["muscle_left"].data
        ]

    draft = edges()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    saved, rig.winded_muscles.show_tubes = edges(), True
    assert draft != saved == edges()


def test_the_skin_moves_what_is_drawn_and_nothing_that_is_measured(rig):
    strike(rig, POSES["overhead"])
    inside, measured = outside(rig)[0].sum(), lengths(rig)
    rig.winded_muscles.stay_inside = False
    assert outside(rig)[0].sum() > 3 * inside
    assert np.array_equal(lengths(rig), measured)


def test_a_hidden_body_still_holds_the_lines_and_a_hat_does_not(rig, scene):
    before, (body,) = np.concatenate(curves(rig)), meshes.skins_of(rig)
    hat = meshes.build_mesh("Hat", 0.1 * np.eye(3) + (0, 0, 1.7), np.array([[0, 1, 2]]))
    hat = bpy.data.objects.new("Hat", hat)
    hat.modifiers.new("Armature", "ARMATURE").object = rig
    hat.vertex_groups.new(name=api.map_rig(rig)["head"]).add(range(3), 1, "ADD")
    scene.collection.objects.link(hat)
    body.hide_render = True
    scene.frame_set(1)
    assert np.median(np.abs(np.concatenate(curves(rig)) - before)) < 0.002


def test_lines_end_above_the_wrist_of_a_rig_with_no_hands(addon, data):
    rig = api.import_motion(data / "mocap/reactidle/003_genuine.bvh")
    api.add_muscles(rig)
    forearm = rig.pose.bones[api.map_rig(rig)["forearm.L"]]
    rig.winded_muscles.search = "forearm .l"
    along = (np.concatenate(curves(rig)) - forearm.head) @ forearm.vector / forearm.length**2
    assert 0.8 < along.max() < 1
