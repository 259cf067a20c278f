"""One motion gives one result, whatever the rig that carries it."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from scenes import FRAMES, contents, gap, hands, joints, play, playing, rebuilt, world_matrices

from winded import api
from winded.scene.actions.tracks import Track, retime_action
from winded.scene.temporary import selecting

EVERY_MODE = ("QUATERNION", "XYZ", "YXZ", "ZXY", "AXIS_ANGLE", "ZYX", "XZY")


@pytest.fixture
def plain(boxer):
    """The boxer's first four seconds."""
    return rebuilt(boxer)


def tired_hands(armature, frames=FRAMES, **settings):
    assert api.bake_fatigue(armature, fatigue=0.5, **settings).warnings == []
    return hands(armature, frames)


VARIANTS = {
    "rolls": {"rolls": np.random.default_rng(0).uniform(-3, 3, 21)},
    "one side rolled over": {"rolls": np.pi * (np.arange(21) > 10)},
    "rest pose": {"rest_frame": 25},
    "rotation modes": {"modes": EVERY_MODE},
    "odd names": {"rename": lambda name: f'角色🙂 "x"\\{name}'},
    "no names": {
        "rename": lambda name: f"Bone.{sum(name.encode()[i] * (i + 1) for i in range(len(name)))}"
    },
    "feet and hands loose": {
        "parents": {"foot.L": None, "foot.R": None, "hand.L": "pelvis", "hand.R": None}
    },
    "centimetres": {"size": 100},
    "tiny": {"size": 0.01},
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_how_the_rig_is_built_makes_no_difference(plain, variant, record_property):
    other = rebuilt(plain, **VARIANTS[variant])
    modes = [bone.rotation_mode for bone in other.pose.bones]
    error = gap(tired_hands(other) / VARIANTS[variant].get("size", 1), tired_hands(plain))
    record_property("other rig mm", 1000 * error)
    assert error < 0.005
    assert [bone.rotation_mode for bone in other.pose.bones] == modes


@pytest.mark.parametrize(
    "place",
    [
        Matrix.Scale(0.01, 4),
        Matrix.Scale(100, 4),
        Matrix.Translation((30, -20, 5)) @ Matrix.Rotation(2.4, 4, "Z"),
    ],
    ids=["0.01", "100", "heading"],
)
def test_where_the_object_is_makes_no_difference(plain, place, record_property):
    other = rebuilt(plain)
    other.matrix_world = place
    back = np.array(place.inverted())
    error = gap(tired_hands(other) @ back[:3, :3].T + back[:3, 3], tired_hands(plain))
    record_property("other rig mm", 1000 * error)
    assert error < 0.005


def test_a_mirrored_rig_tires_as_its_mirror_image(plain):
    other = rebuilt(plain)
    other.scale.x = -1
    mirrored, expected = (
        tired_hands(rig, quality="exact", tremor=0, sway=0) for rig in (other, plain)
    )
    assert gap(mirrored * [-1, 1, 1], expected) < 1e-4


def test_another_up_axis_is_detected(plain):
    other = rebuilt(plain)
    other.rotation_euler.x = -np.pi / 2
    assert "stands along Y" in api.bake_fatigue(other, fatigue=0.5).warnings[0]
    assert gap(hands(other)[..., [0, 2, 1]] * [1, -1, 1], tired_hands(plain)) < 0.005


@pytest.mark.parametrize(("fps", "base"), [(24, 1), (30, 1.001), (60, 1), (120, 1)])
def test_the_frame_rate_makes_little_difference(plain, scene, fps, base, record_property):
    other, stretch = rebuilt(plain), fps / base / 30
    expected = tired_hands(plain, np.arange(1, 122, 5))
    scene.render.fps, scene.render.fps_base = fps, base
    retime_action(other.animation_data.action, stretch, 1, 1)
    error = gap(tired_hands(other, 1 + np.arange(0, 121, 5) * stretch), expected)
    record_property("other rate mm", 1000 * error)
    assert error < 0.01


@pytest.mark.parametrize("every", [2, 4, 5])
def test_mocap_at_other_frame_rates_bakes_alike(data, scene, tmp_path, every, record_property):
    header, _, rest = (data / "mocap" / "clips" / "boxing.bvh").read_text().partition("MOTION")
    rows, paths = rest.strip().splitlines()[3:2404], []
    for step in (1, every):
        file = tmp_path / f"{step}.bvh"
        file.write_text(
            f"{header}MOTION\nFrames: {len(rows[::step])}\nFrame Time: {step / 120}\n"
            + "\n".join(rows[::step])
        )
        armature = api.import_motion(file)
        api.bake_fatigue(armature, fatigue=0.4)
        paths.append(hands(armature, np.arange(1, 601, 5)))
    errors = np.linalg.norm(np.subtract(*paths), axis=-1)
    record_property("thinned mm", (1000 * np.sqrt(np.mean(errors**2)), 1000 * errors.max()))
    assert np.sqrt(np.mean(errors**2)) < 0.01


def test_root_motion_on_the_object_acts_as_on_the_hips_and_stays_there(plain):
    other, path = rebuilt(plain), joints(plain, ["pelvis"], range(1, 122))[:, 0]
    track = playing(other)
    track.key('pose.bones["pelvis"].location', np.ones(1), np.zeros((1, 3)))
    track.key("location", np.arange(1, 122), path - other.data.bones["pelvis"].head_local)
    assert gap(tired_hands(other), tired_hands(plain)) < 0.001
    assert contents(playing(other).action)["location", 2] == contents(track.action)["location", 2]


def test_a_forward_roll_adds_no_jumps(plain):
    track = playing(plain)
    plain.rotation_mode = "XYZ"
    track.key("rotation_euler", np.array([30, 80]), np.array([[0, 0, 0], [2 * np.pi, 0, 0]]))
    fresh = hands(plain, range(1, 122))
    change = tired_hands(plain, range(1, 122)) - fresh
    assert np.abs(np.diff(change, 2, axis=0)).max() < np.abs(np.diff(fresh, 2, axis=0)).max()


def test_legs_that_hang_from_the_spine_stay_where_they_were(plain):
    other = rebuilt(
        plain,
        parents={
            "thigh.L": "spine",
            "thigh.R": "spine",
            "clavicle.L": "neck",
            "clavicle.R": "neck",
        },
    )
    feet, fresh = joints(other, ["foot.L", "foot.R"]), hands(other)
    assert (fresh - tired_hands(other))[..., 2].mean() > 0.06
    assert gap(joints(other, ["foot.L", "foot.R"]), feet) < 1e-4


def test_bones_that_do_not_inherit_rotation_still_follow(plain):
    other = rebuilt(plain)
    other.data.bones["head"].use_inherit_rotation = False
    assert gap(tired_hands(other), tired_hands(plain)) < 0.02


def test_fingers_keep_their_own_animation(data, scene):
    armature = api.import_motion(data / "rigs" / "AnimationLibrary_Godot_Standard.gltf")
    bones, frames = ["DEF-hand.R", "DEF-f_index.03.R"], range(20)
    tired = api.bake_fatigue(armature, "Punch_Cross", fatigue=0.6).action
    after = world_matrices(armature, bones, frames)
    play(armature, Track.of(armature, bpy.data.actions["Punch_Cross"]))
    before = world_matrices(armature, bones, frames)
    assert tired.name == "Punch_Cross_tired"
    assert np.abs(after - before).max() > 0.1
    assert (
        np.abs(
            np.linalg.inv(after[:, 0]) @ after[:, 1] - np.linalg.inv(before[:, 0]) @ before[:, 1]
        ).max()
        < 1e-4
    )


def test_connected_hips_ignore_their_location_as_blender_does(plain):
    other = rebuilt(plain)
    for rig in (other, plain):
        with selecting([rig]):
            bpy.ops.object.mode_set(mode="EDIT")
            bones = rig.data.edit_bones
            root = bones.new("root")
            root.tail = bones["pelvis"].head
            bones["pelvis"].parent, bones["pelvis"].use_connect = root, rig == other
            bpy.ops.object.mode_set(mode="OBJECT")
    playing(plain).key('pose.bones["pelvis"].location', np.ones(1), np.zeros((1, 3)))
    assert gap(tired_hands(other), tired_hands(plain)) < 1e-4
