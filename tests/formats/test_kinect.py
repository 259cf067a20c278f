"""Kinect recordings, from files to takes and armatures."""

import numpy as np
import pytest
from kinect_files import FRAMES, person, write_groups, write_table
from recorded_takes import read_takes

from winded import api, cli
from winded.core.arrays import angle_between
from winded.core.batch.plan import find_inputs
from winded.core.coach import joints
from winded.core.errors import WindedError
from winded.core.formats import kinect
from winded.core.markers.kinect_joints import JOINTS
from winded.tools.bench.datasets import irds, unpacked

TITLES = [f"{joint}_{axis}" for joint in JOINTS for axis in "XYZ"]


def assert_is_the_person(path, within=1.0):
    (take,) = read_takes([path])
    angles = np.degrees(joints.angles_of(take))
    wanted = np.zeros((FRAMES, 3))
    wanted[:, 1] = 90 * np.sin(np.linspace(0, np.pi, FRAMES)) ** 2
    assert angles[:, joints.COLUMNS["shoulder.L"]] == pytest.approx(wanted, abs=within)
    assert angles[:, joints.COLUMNS["elbow.L"]] == pytest.approx(60, abs=within)
    for still in ("shoulder.R", "trunk", "knee.L"):
        assert angles[:, joints.COLUMNS[still]] == pytest.approx(0, abs=within)
    assert take.soles()[..., 2].min(axis=(1, 2)) == pytest.approx(0, abs=0.03)
    assert take.figure.arm_length == pytest.approx(0.55, abs=0.01)


def test_camera_tilt_dropped_frames_and_outliers_are_corrected(tmp_path):
    points = person(pitch=15)
    points[40:44, JOINTS.index("ElbowLeft")] += 0.4
    points[12, JOINTS.index("WristRight")] -= 0.5
    guesses = {(frame, "ElbowLeft") for frame in range(40, 44)}
    kept = [frame for frame in range(FRAMES) if frame not in (15, 16, 17, 50)]
    assert_is_the_person(write_groups(tmp_path / "a.txt", points, kept, guesses), 2.0)


def test_jitter_is_smoothed(tmp_path):
    points = person() + np.random.default_rng(0).normal(0, 0.004, (FRAMES, 25, 3))
    assert_is_the_person(write_groups(tmp_path / "a.txt", points), 5.0)


@pytest.mark.parametrize(
    "axes", [np.eye(3), 1000 * np.eye(3), np.diag([1, 1, -1]), [[1, 0, 0], [0, 0, 1], [0, -1, 0]]]
)
def test_a_table_may_have_any_unit_handedness_and_up_axis(tmp_path, axes):
    assert_is_the_person(write_table(tmp_path / "a.csv", person() @ axes))


def test_named_columns_may_come_in_any_order_and_times_set_the_pace(tmp_path):
    rows = np.column_stack([person().reshape(FRAMES, -1), np.arange(FRAMES) * 1000 / 30])
    path = write_table(tmp_path / "a.csv", rows[::2, ::-1], [*TITLES, "time (ms)"][::-1])
    assert_is_the_person(path, 4.0)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Notes on the shoot", "not a Kinect recording"),
        ("x,y\n0,0\n4,0\n", "2 columns of numbers"),
        ("Head_X,Head_Y,Head_Z\n0,0,1\n0,0,1\n", "lacks columns for SpineBase"),
        ((",".join(["0.5"] * 75) + "\n") * 9, "do not form a body"),
    ],
)
def test_other_text_is_refused(tmp_path, text, reason):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(WindedError, match=reason):
        kinect.read_kinect(tmp_path / "a.csv")


def test_columns_in_another_order_are_not_misread(tmp_path):
    with pytest.raises(WindedError, match="do not form a body"):
        kinect.read_kinect(write_table(tmp_path / "a.csv", person(5).swapaxes(1, 2) + 1))


def test_a_damaged_line_is_named_but_a_cut_off_end_is_dropped(tmp_path):
    path = write_groups(tmp_path / "a.txt", person())
    text = path.read_text()
    path.write_text(text[:-200])
    assert "cut off" in kinect.read_kinect(path).warnings[0]
    path.write_text(text.replace("(Head,Tracked,", "(Head,Tracked,x", 1))
    with pytest.raises(WindedError, match="Line 2 "):
        kinect.read_kinect(path)


def test_a_folder_gives_its_recordings_and_no_other_text(tmp_path):
    write_groups(tmp_path / "a.txt", person())
    write_table(tmp_path / "b.csv", person(), TITLES)
    for name in ("c_positions.txt", "c_angles.txt"):
        write_table(tmp_path / name, np.ones((9, 66)))
    (tmp_path / "notes.txt").write_text("Take 1 was best")
    (tmp_path / "path.csv").write_text("x,y\n0,0\n4,0\n")
    found = find_inputs([str(tmp_path)], kinect.SUFFIXES, tmp_path / "out")
    assert [each.path.name for each in found] == ["a.txt", "b.csv", "c_positions.txt"]


def test_a_recording_can_be_imported_converted_and_inspected(scene, tmp_path, capsys):
    path = write_groups(tmp_path / "raise.txt", person(pitch=-10))
    armature = api.import_motion(path)
    scene.frame_set(31)
    shoulder, elbow = (armature.pose.bones[name].head for name in ("upper_arm.L", "forearm.L"))
    assert list(elbow - shoulder) == pytest.approx([0.3, 0, 0], abs=0.01)
    assert cli.main(["convert", str(path), "-o", str(tmp_path / "raise.bvh")]) == 0
    assert_is_the_person(tmp_path / "raise.bvh")
    assert cli.main(["inspect", str(path)]) == 0
    assert "upper_arm.L" in capsys.readouterr().out


def test_either_file_of_a_ui_prmd_pair_opens_the_recording(data, tmp_path):
    for file in unpacked(data / "exercise/uiprmd/s01.tar.xz"):
        if file.name in ("m07_s01_e03_angles.txt", "m07_s01_e03_positions.txt"):
            (tmp_path / file.name).write_bytes(file.read_bytes())
    angles, positions = sorted(tmp_path.iterdir())
    seen = kinect.read_joints(angles).points
    assert seen == pytest.approx(kinect.read_joints(positions).points, nan_ok=True)
    shoulder, elbow, wrist = (
        seen[:, JOINTS.index(f"{part}Right")] for part in ("Shoulder", "Elbow", "Wrist")
    )
    assert wrist[34] == pytest.approx([-32.6, 183.3, -240.6], abs=0.06)
    fitted = abs(joints.angles_of(read_takes([angles])[0])[:, joints.COLUMNS["elbow.R"][0]])
    assert np.degrees(abs(fitted - angle_between(elbow - shoulder, wrist - elbow))).mean() < 4
    angles.unlink()
    with pytest.raises(WindedError, match=r"put 'm07_s01_e03_angles\.txt' beside it"):
        kinect.read_kinect(positions)


def test_the_wheelchair_user_sits_upright_and_raises_an_arm(data):
    repetitions = irds(data, [217], [4])
    assert repetitions
    for repetition in repetitions:
        angles = joints.angles_of(repetition.take)
        assert np.degrees(joints.elevation(angles, "shoulder.R")).max() > 80
        assert np.degrees(abs(angles[0, joints.COLUMNS["trunk"][0]])) < 10
        assert np.degrees(angles[:, joints.COLUMNS["knee.L"]]).min() > 30
        assert np.ptp(repetition.take.root[:, 2]) < 0.1
