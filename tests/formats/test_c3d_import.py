"""Importing C3D files into a scene."""

import tarfile

import bpy
import numpy as np
import pytest
from synthetic_markers import bend, walker, write_c3d

from winded import api
from winded.core.errors import WindedError
from winded.core.formats.bvh import parse_bvh
from winded.core.formats.c3d_trial import read_trial
from winded.scene.io.c3d import import_c3d, read_force_plates
from winded.scene.io.origins import origin_of

MARKERS, JOINTS = walker(101)


def joint(armature, name):
    return np.array(armature.matrix_world @ armature.pose.bones[name].head)


def test_100_hz_keeps_its_duration_at_24_fps(scene, tmp_path):
    scene.render.fps = 24
    armature = import_c3d(write_c3d(tmp_path / "a.c3d", MARKERS), False)
    assert tuple(armature.animation_data.action.frame_range) == pytest.approx((1, 25))
    assert "100 Hz and the scene at 24 fps" in origin_of(armature).warnings[0]
    scene.frame_set(7)
    for name, path in JOINTS.items():
        assert np.linalg.norm(joint(armature, name) - path[25]) < 0.02


def test_the_scene_can_adopt_the_rate(scene, tmp_path):
    armature = import_c3d(write_c3d(tmp_path / "a.c3d", MARKERS), True)
    assert scene.render.fps == 100
    assert not origin_of(armature).warnings


def test_a_given_unit_holds_even_if_it_is_doubtful(scene, tmp_path):
    armature = import_c3d(write_c3d(tmp_path / "a.c3d", MARKERS), True, unit=0.002)
    assert armature.data.bones["shin.L"].length == pytest.approx(0.84, abs=0.02)
    assert "check it" in origin_of(armature).warnings[0]


def test_force_plates_are_turned_upright_and_survive_a_reload(scene, tmp_path):
    y_up = {label: path[:, [0, 2, 1]] * [1, 1, -1] for label, path in MARKERS.items()}
    file = write_c3d(tmp_path / "a.c3d", y_up, plate=(1, [0, 0, 0], [50, 0, -600, 100, -50, 0]))
    import_c3d(file, False)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    (plate,) = read_force_plates(bpy.data.actions["a"])
    assert (plate.rate, len(plate.force)) == (200, 202)
    assert np.allclose(plate.force, [50, -600, 0])
    assert np.allclose(plate.centre_of_pressure(), [1.1, 0, 2.05])
    assert read_force_plates(bpy.data.actions.new("other")) == []
    bpy.data.actions["a"]["winded_force_plates"]["version"] = 99
    with pytest.raises(WindedError, match="newer"):
        read_force_plates(bpy.data.actions["a"])


@pytest.mark.parametrize(
    "name",
    ["02_01", "05_13", "135_02", "Movement_trial", "PiG_Motion-FlatFoot-Hole", "Qualisys", "Gait"],
)
def test_recorded_bodies_bake(scene, data, name):
    armature = import_c3d(data / "c3d" / f"{name}.c3d", False)
    assert origin_of(armature).up_axis == "Z"
    assert api.map_rig(armature) == {bone.name: bone.name for bone in armature.data.bones}
    scene.frame_set(30)
    fresh = joint(armature, "hand.R")
    api.bake_fatigue(armature, fatigue=0.7, frame_range=(1, 48))
    scene.frame_set(30)
    assert 0.001 < np.linalg.norm(joint(armature, "hand.R") - fresh) < 0.4


@pytest.mark.parametrize("name", ["FP_Type1", "walking2", "sub_labels"])
def test_recordings_without_arms_give_a_partial_skeleton(scene, data, name):
    armature = import_c3d(data / "c3d" / f"{name}.c3d", False)
    assert {"chest", "foot.L", "foot.R"} <= set(armature.data.bones.keys())
    assert any("no left arm" in line and "LELB" in line for line in origin_of(armature).warnings)


@pytest.mark.parametrize(
    ("name", "cause"), [("Eb015si", "MIPS"), ("Eb015pi", "LASI"), ("sprintbasket", "LASI")]
)
def test_unusable_recordings_are_refused_with_the_cause(scene, data, name, cause):
    with pytest.raises(WindedError, match=cause):
        import_c3d(data / "c3d" / f"{name}.c3d", True)
    assert not bpy.data.objects
    assert scene.render.fps == 30


@pytest.mark.parametrize("name", ["02_01", "05_13", "135_02"])
def test_knees_and_elbows_agree_with_cmus_own_skeleton(data, name, record_property):
    with tarfile.open(data / "mocap" / "cmu" / f"subject-{name.split('_')[0]}.tar.xz") as archive:
        member = next(member for member in archive if member.name.endswith(f"{name}.bvh"))
        text = archive.extractfile(member).read().decode()
    theirs = parse_bvh(text, name).clip.poses(slice(1, None))
    ours = read_trial(data / "c3d" / f"{name}.c3d").clip.poses()
    for side, word in (("L", "Left"), ("R", "Right")):
        for roles, bones in (
            (("thigh", "shin", "foot"), ("UpLeg", "Leg", "Foot")),
            (("upper_arm", "forearm", "hand"), ("Arm", "ForeArm", "Hand")),
        ):
            error = bend(ours, *(f"{role}.{side}" for role in roles))
            error -= bend(theirs, *(word + bone for bone in bones))
            rms = np.sqrt(np.mean(error**2))
            record_property("bend degrees", rms)
            assert rms < 10
