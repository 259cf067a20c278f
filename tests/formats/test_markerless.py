"""TRC files of markers and keypoints, and C3D files of segment rotations."""

import numpy as np
import pytest
from markerless_files import (
    KEYPOINTS,
    THEIA_AXES,
    keypoints,
    segments,
    write_segments,
    write_trc,
)
from synthetic_markers import RATE, joint_error, walker

from winded import api
from winded.core import rotation
from winded.core.arrays import X
from winded.core.errors import WindedError
from winded.core.formats.c3d_trial import read_trial
from winded.core.formats.marker_maps import write_starter_map
from winded.core.motion.boxer import boxing_clip
from winded.core.skeleton import roles

CLIP = boxing_clip()
POSES = CLIP.poses(slice(90))
JOINTS = {bone: POSES.head(bone) for bone in roles.both_sides(*KEYPOINTS.values())}
MARKERS, WALKER = walker(60)


def said(trial):
    return " ".join(trial.clip.warnings)


def degrees_off(trial, bone):
    turns = rotation.relative(trial.clip.poses().rotation(bone), POSES.rotation(bone)[trial.frames])
    return np.degrees(rotation.angle(turns)).max()


@pytest.fixture
def trc(tmp_path):
    return write_trc(tmp_path / "a.trc", keypoints(POSES), CLIP.rate)


@pytest.fixture
def theia(tmp_path):
    return write_segments(tmp_path / "a.c3d", segments(POSES), CLIP.rate)


def test_skin_markers_in_a_trc_file_give_the_true_joints(tmp_path):
    trial = read_trial(write_trc(tmp_path / "a.trc", MARKERS, RATE, 1000, "mm"))
    assert joint_error(trial, WALKER) < 0.02
    assert (trial.clip.rate, trial.unit, trial.up_axis, said(trial)) == (RATE, 0.001, "Y", "")


def test_keypoints_are_taken_as_the_centres_of_the_joints(trc):
    trial = read_trial(trc)
    assert joint_error(trial, JOINTS) < 0.02
    assert set(trial.clip.names) == set(roles.ROLES)
    assert degrees_off(trial, "head") < 35  # a nose alone is a rough guide
    assert not said(trial)


def test_augmented_markers_win_over_the_keypoints_beside_them(tmp_path):
    names = {"ASI": ".ASIS", "PSI": ".PSIS", "SHO": "_shoulder", "ELB": "_lelbow", "KNE": "_knee"}
    names |= {"WRA": "_lwrist", "WRB": "_mwrist", "ANK": "_ankle", "HEE": "_calc", "TOE": "_toe"}
    markers = {s + k: WALKER[f"{bone}.{s}"] + 0.1 for s in "LR" for k, bone in KEYPOINTS.items()}
    markers |= {f"{s}{new}_study": MARKERS[s.upper() + k] for s in "Lr" for k, new in names.items()}
    trial = read_trial(write_trc(tmp_path / "a.trc", markers | {"C7_study": MARKERS["C7"]}, RATE))
    assert joint_error(trial, WALKER) < 0.025


def test_mirrored_keypoints_are_noticed(tmp_path):
    mirrored = {label: path * [-1, 1, 1] for label, path in keypoints(POSES).items()}
    assert "mirrored" in said(read_trial(write_trc(tmp_path / "a.trc", mirrored, CLIP.rate)))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\t\r\n"),
        lambda text: text.replace(".", ","),
        lambda text: text.replace("\t", " "),
        lambda text: text.replace("\t\t\t", "\t"),
        lambda text: text.replace("\n\n", "\n"),
    ],
)
def test_other_spellings_of_a_trc_file_give_the_same_clip(trc, change):
    expected = read_trial(trc).clip
    trc.write_bytes(change(trc.read_text()).encode())
    clip = read_trial(trc).clip
    assert np.allclose(clip.rotations, expected.rotations)
    assert (clip.rate, clip.warnings) == (expected.rate, ())


def test_empty_cells_and_skipped_frames_are_gaps(tmp_path):
    points = {label: path.copy() for label, path in keypoints(POSES).items()}
    points["LKnee"][30:32] = points["RSmallToe"][40:70] = np.nan
    file = write_trc(tmp_path / "a.trc", points, CLIP.rate)
    lines = file.read_text().split("\n")
    file.write_text("\n".join(lines[:20] + lines[21:]))
    trial = read_trial(file)
    assert len(trial.clip) == len(POSES)
    assert joint_error(trial, JOINTS) < 0.03
    assert "long gaps in RSmallToe" in said(trial)
    assert "89 of the 90 frames" in said(trial)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: "a shopping list", "not a TRC file"),
        (lambda text: text.split("\n\n")[0], "no frames"),
        (lambda text: text.replace("\n5\t", "\n5\t1\t"), "Line 11 .* values"),
        (lambda text: text.replace("\n5\t", "\n3\t"), "frame 3 after frame 4"),
        (lambda text: text.replace("\n5\t", "\nfive\t"), "Line 11 .* 'five'"),
        (lambda text: text.replace("Hip", "Point"), "no markers for pelvis_front"),
    ],
)
def test_a_bad_trc_file_is_refused_with_the_cause(trc, change, cause):
    trc.write_text(change(trc.read_text()))
    with pytest.raises(WindedError, match=cause):
        read_trial(trc)


def test_keypoints_from_one_camera_are_refused(tmp_path):
    flat = {label: path * [1, 0, 1] for label, path in keypoints(POSES).items()}
    with pytest.raises(WindedError, match="one plane"):
        read_trial(write_trc(tmp_path / "a.trc", flat, CLIP.rate))


def test_a_marker_map_names_other_keypoints(trc, tmp_path):
    write_starter_map(trc, tmp_path / "map.json")
    assert joint_error(read_trial(trc, tmp_path / "map.json"), JOINTS) < 0.02
    trc.write_text(trc.read_text().replace("LHip", "P1"))
    assert joint_error(read_trial(trc, {"hip.L": "P1"}), JOINTS) < 0.02


@pytest.mark.parametrize("axes", [THEIA_AXES, rotation.from_rotvec(np.pi / 2 * X)])
def test_segments_give_the_true_joints_and_turns_in_any_axes(tmp_path, axes):
    trial = read_trial(write_segments(tmp_path / "a.c3d", segments(POSES, axes), CLIP.rate))
    assert joint_error(trial, JOINTS) < 0.02
    assert max(degrees_off(trial, bone) for bone in ("pelvis", "chest", "head", "hand.L")) < 1
    assert (trial.clip.rate, trial.unit, said(trial)) == (CLIP.rate, 0.001, "")


def test_lost_segments_are_bridged_trimmed_or_left_out(tmp_path):
    poses = {label: own for label, own in segments(POSES).items() if label != "head_4X4"}
    for own in poses.values():
        own[:10] = np.nan
    poses["l_shank_4X4"][40:42] = 0
    trial = read_trial(write_segments(tmp_path / "a.c3d", poses, CLIP.rate))
    assert joint_error(trial, JOINTS) < 0.02
    assert "from frame 11 to 90" in said(trial)
    assert "no head" in said(trial)


def test_segments_that_are_cut_off_or_no_body_are_refused(theia):
    theia.write_bytes(theia.read_bytes()[:-5000])
    with pytest.raises(WindedError, match="cut off"):
        read_trial(theia)
    write_segments(theia, {"bat_4X4": segments(POSES)["head_4X4"]}, CLIP.rate)
    with pytest.raises(WindedError, match=r"segment rotations \(bat_4X4\), but none for pelvis"):
        read_trial(theia)


@pytest.mark.parametrize("kind", ["trc", "theia"])
def test_a_markerless_capture_imports_and_bakes(scene, request, kind):
    armature = api.import_motion(request.getfixturevalue(kind))
    assert api.map_rig(armature) == {role: role for role in roles.ROLES}
    assert not api.bake_fatigue(armature, fatigue=0.4).warnings
