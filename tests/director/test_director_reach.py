"""Squatting, stretching and stepping closer: with the demo's figure, and with the sample rigs."""

import bpy
import director_sets as sets
import numpy as np
import pytest
from conftest import IS_THOROUGH
from director_scenes import at, deepest, demo_character, run, scene_of, step_of
from ground_sets import played_take

from winded import api
from winded.core import rotation
from winded.core.demo.tasks import box
from winded.core.director.handling import legs
from winded.core.director.posture import Posture
from winded.core.director.scene import Thing
from winded.core.errors import WindedError
from winded.core.skeleton.collision import CollisionProxy
from winded.scene.sampling import figures

BOX, CUBE, CAN = (0.4, 0.3, 0.25), (0.1, 0.1, 0.1), (0.066, 0.066, 0.12)
TAKE = {"id": "take", "type": "pick_up", "target": "Prop"}
FETCH = [{"id": "go", "type": "walk", "target": "Prop"}, TAKE]
SHELVE = [
    {"id": "carry", "type": "walk", "target": "Shelf"},
    {"id": "put", "type": "put_down", "target": "Shelf"},
]
HUMANS = (
    "human-female.glb",
    "human-kenney.glb",
    "m2m-sample-rig.glb",
    "AnimationLibrary_Godot_Standard.gltf",
    "CesiumMan.glb",
    "Knight.glb",
    "cryptovoxels.vrm",
)


def prop(x, y, base, sides):
    return Thing("Prop", at(x, y, base + sides[2] / 2), box(sides))


def shelf(y, height, depth):
    """A board on a wall, which is on its far side."""
    parts = box((0.9, depth, 0.03), (0, 0, height - 0.015)), box((2, 0.02, 3), (0, -depth / 2, 1.5))
    return Thing("Shelf", at(0, y, 0), np.concatenate(parts))


def test_heels_rise_about_toes_that_stay_and_lift_the_body_by_the_closed_form():
    standing = run(scene_of(), [{"type": "idle", "duration": 0.1}]).postures[0]
    risen = legs.raise_heels(standing, np.array([0.5]))
    toes = standing.figure.pair("toe")
    assert np.allclose(risen.heads[toes], standing.heads[toes], atol=1e-4)
    assert np.allclose(risen.world[toes], standing.world[toes])
    _, behind, above = standing.position("foot.L") - standing.position("toe.L")
    rise = behind * np.sin(0.5) + above * (np.cos(0.5) - 1)
    assert risen.root[2] - standing.root[2] == pytest.approx(rise, abs=0.002)


@pytest.mark.parametrize("place", [(0.2, -1.3), (0, 0.6)], ids=["too far", "behind"])
def test_it_steps_to_what_it_cannot_reach_and_stands_before_it_squats(place):
    done = run(scene_of(prop(*place, 0, BOX)), [TAKE])
    taken = done.postures[step_of(done, "take", "stroke")]
    to_box = np.subtract(place, taken.root[:2])
    facing = rotation.rotate(taken.rotation("foot.L"), np.array([0, -1.0, 0]))[:2]
    assert facing @ to_box > 0.8 * np.linalg.norm(facing) * np.linalg.norm(to_box)
    is_low = done.postures.root[:, 2] < done.postures.root[0, 2] - 0.15
    assert np.ptp(done.postures.position("toe.L")[is_low], axis=0).max() < 0.002
    assert done.scenes[-1]["Prop"].position[2] > 0.8
    assert done.warnings == []


def test_it_goes_on_tiptoe_only_for_what_needs_it():
    figure = demo_character().figure
    top = figure.hip_height + figure.standing[figure.bone("upper_arm.R"), 2] + figure.arm_length
    rises = []
    for height in (top - 0.2, top + 0.04):
        done = run(scene_of(prop(-0.15, -0.25, height, CAN)), [TAKE])
        assert done.scenes[-1]["Prop"].holder
        rises.append(done.postures[step_of(done, "take", "stroke")].soles()[:, 0, 2].min())
    assert rises[0] < 0.005
    assert rises[1] > 0.04


def test_a_deep_high_shelf_is_used_by_its_open_edge():
    scene = scene_of(prop(-0.2, -0.4, 0.9, CUBE), shelf(-2.5, 1.47, 0.8))
    done = run(scene, [TAKE, *SHELVE])
    _, y, z = done.scenes[-1]["Prop"].position
    assert -2.3 < y < -2.15
    assert z == pytest.approx(1.52, abs=0.003)
    assert done.warnings == []
    assert deepest(done, without=["Prop"]) < 0.01
    # It needed no more steps than the walk's.
    after = done.postures.position("toe.L")[step_of(done, "carry", "end") :]
    assert np.ptp(after, axis=0).max() < 0.002


def test_what_no_spot_reaches_is_refused_with_its_height():
    with pytest.raises(WindedError, match=r"'take': .*out of reach, 0\.\d+ m away and 2\.46 m up"):
        run(scene_of(prop(0, -2, 2.4, CAN)), FETCH)


def imported(data, name):
    rig = api.import_motion(data / "rigs" / name)
    bpy.context.scene.render.fps = 30
    for item in [item for item in bpy.context.scene.objects if item.type == "MESH"]:
        item.hide_viewport = item.hide_viewport or not item.parent  # the shapes of its bones
    return rig, figures.floor_of(rig)


def add_shelf(floor, height):
    sets.add_box("Wall", (-1, -4.16, floor + 1.25), (2, 0.02, 2.5))
    sets.add_box("Shelf", (-1, -4, floor + height - 0.015), (0.9, 0.3, 0.03))


def worst_figures(rig, item, sides, result):
    """Overhang in mm, knee and ankle in degrees, and in mm the toes' slide and the body's depth."""
    postures, rows = Posture.of(played_take(rig)), []
    for work, walk in (("take", "go"), ("put", "carry")):
        if not any(event.id == work for event in result.events):
            continue
        first, stroke = sets.frame_of(result, walk, "end"), sets.frame_of(result, work, "stroke")
        frames = np.arange(first, stroke + 30, 2).clip(max=len(postures))
        own = postures[frames - 1]
        ahead = rotation.rotate(own.world[0, 0], np.array([0, -1.0, 0])) * [1, 1, 0]
        ahead /= np.linalg.norm(ahead)
        feet, centres = own[0].soles() @ ahead, legs.centre_of_mass(own) @ ahead
        tips = feet.max() + own.figure.toe_length
        proxy = CollisionProxy.of(own)
        spheres = proxy.trunk_spheres() + proxy.leg_spheres()
        matrices = np.array([sets.at(item, frame) for frame in frames])
        local = (spheres.centres - matrices[:, None, :3, 3]) @ (matrices[:, :3, :3] / sides)
        gaps = np.linalg.norm(np.maximum(abs(local) - np.divide(sides, 2), 0), axis=-1)
        rows.append(
            [
                1000 * max(feet.min() - centres.min(), centres.max() - tips, 0),
                np.degrees(legs.knee_bends(own).max()),
                np.degrees(legs.ankle_bends(own).max()),
                1000 * np.ptp(own.heads[:, own.figure.pair("toe")], axis=0).max(),
                1000 * max((spheres.radii - gaps).max(), 0),
            ]
        )
    return np.max(rows, axis=0)


@pytest.mark.parametrize("name", HUMANS if IS_THOROUGH else HUMANS[:1])
def test_a_sample_human_lifts_from_the_floor_and_shelves_at_eye_height(
    scene, data, name, record_property
):
    rig, floor = imported(data, name)
    figure = figures.read_figure(rig)
    eyes = figure.hip_height + figure.standing[figure.bone("head"), 2] + 0.06 * figure.stature
    add_shelf(floor, eyes)
    heights, worst = [], []
    for sides, script in ((BOX, FETCH), (CUBE, FETCH + SHELVE)):
        item = sets.add_box("Prop", (0.4, -2, floor + sides[2] / 2), sides)
        result = api.direct(rig, script)
        assert result.warnings == []
        worst.append(worst_figures(rig, item, sides, result))
        heights.append(sets.at(item, result.frame_range[1])[2, 3] - floor - sides[2] / 2)
        bpy.data.objects.remove(item)
    overhang, knee, ankle, slide, depth = worst = np.max(worst, axis=0)
    found = [100 * heights[0], eyes, 1000 * abs(heights[1] - eyes), *worst]
    record_property("lift", {"rig": name.partition(".")[0], "figures": found})
    assert heights[0] > 0.2
    assert heights[1] == pytest.approx(eyes, abs=0.003)
    assert (overhang, knee < 155, ankle < 45, slide < 2, depth < 10) == (0, True, True, True, True)


@pytest.mark.skipif(not IS_THOROUGH, reason="the demo's figure does the same in every run")
def test_a_rig_of_181_cm_takes_a_can_from_190_cm(scene, data):
    rig, floor = imported(data, HUMANS[0])
    add_shelf(floor, 1.9)
    can = sets.add_box("Prop", (-1, -3.95, floor + 1.96), CAN)
    result = api.direct(rig, FETCH)
    assert result.warnings == []
    assert sets.at(can, result.frame_range[1])[2, 3] < floor + 1.3
