"""Fitting a skeleton to optical markers: labels, units, axes and gaps."""

import json

import numpy as np
import pytest
from synthetic_markers import joint_error, walker, write_c3d

from winded.core import rotation
from winded.core.arrays import X
from winded.core.errors import WindedError
from winded.core.formats.c3d_trial import read_trial
from winded.core.formats.marker_maps import write_starter_map
from winded.core.markers.landmarks import LANDMARKS, label_key
from winded.core.skeleton import stance
from winded.core.skeleton.humanoid import Humanoid

MARKERS, JOINTS = walker()
CLOSE = 0.02


@pytest.fixture
def fit(tmp_path):
    def fit(markers, *, marker_map=None, unit=None, up_axis="auto", **file):
        return read_trial(write_c3d(tmp_path / "a.c3d", markers, **file), marker_map, unit, up_axis)

    return fit


def without(*labels):
    return {label: path for label, path in MARKERS.items() if label not in labels}


def with_gap(labels, frames, value=np.nan):
    markers = {label: path.copy() for label, path in MARKERS.items()}
    for label in labels:
        markers[label][frames] = value
    return markers


def said(trial):
    return " ".join(trial.clip.warnings)


def test_the_skeleton_follows_the_true_joints_and_rests_standing(fit):
    trial = fit(MARKERS)
    assert joint_error(trial, JOINTS) < CLOSE
    assert not trial.clip.warnings
    assert list(trial.clip.positions) == ["pelvis"]
    humanoid = Humanoid.of("", trial.clip.skeleton())
    assert humanoid.roles == {name: name for name in trial.clip.names}
    assert stance.rests_standing(humanoid)
    assert 0 < humanoid.rest().head("toe.L")[0, 2] < 0.06


@pytest.mark.parametrize("twist", [-1.2, 0.0, 1.2])
def test_straight_limbs_do_not_flip(fit, twist):
    noise = np.random.default_rng(0)
    markers = {k: v + noise.normal(0, 0.001, v.shape) for k, v in walker(twist=twist)[0].items()}
    turns = fit(markers).clip.rotations
    assert np.degrees(rotation.angle(rotation.relative(turns[:-1], turns[1:]))).max() < 12


def test_no_label_names_two_landmarks():
    labels = [label for mark in LANDMARKS.values() for label in set(map(label_key, mark.labels))]
    assert len(labels) == len(set(labels))


@pytest.mark.parametrize("form", ["Anna:{}", "Skeleton_001_{}", " {} ", "Zoë B:{}"])
def test_prefixes_case_and_spaces_do_not_matter(fit, form):
    markers = {form.format(f"{k[0]} {k[1:].lower()}"): path for k, path in MARKERS.items()}
    assert joint_error(fit(markers), JOINTS) < CLOSE


def test_helen_hayes_labels_are_recognised(fit):
    words = {"ASI": "ASIS", "SHO": "Shoulder", "ELB": "Elbow", "KNE": "Knee", "ANK": "Ankle"}
    markers = {f"{s}.{word}": MARKERS[s + short] for s in "LR" for short, word in words.items()}
    markers |= {f"{s}.Wrist": JOINTS[f"hand.{s}"] for s in "LR"}
    markers["V.Sacral"] = (MARKERS["LPSI"] + MARKERS["RPSI"]) / 2
    trial = fit(markers)
    assert joint_error(trial, JOINTS) < CLOSE
    assert "no head" in said(trial)


def test_one_of_several_subjects_is_taken_whole(fit):
    both = {f"Bo:{k}": path + 2 * X for k, path in without("LFIN").items()}
    both |= {f"Al:{k}": path for k, path in MARKERS.items()}
    trial = fit(both)
    assert joint_error(trial, JOINTS) < CLOSE
    assert "'Al' was imported, and not Bo" in said(trial)
    moved = {name: path + 2 * X for name, path in JOINTS.items()}
    assert joint_error(fit(both, marker_map={"subject": "bo"}), moved) < CLOSE
    with pytest.raises(WindedError, match="Al, Bo"):
        fit(both, marker_map={"subject": "Cy"})


def test_a_prefix_for_each_limb_is_still_one_body(fit):
    markers = {f"Part{k[0]}:{k}": path for k, path in MARKERS.items()}
    assert joint_error(fit(markers), JOINTS) < CLOSE


def test_a_starter_map_can_be_completed(tmp_path):
    odd = without("LKNE") | {"M1": MARKERS["LKNE"] + 0.05, "M2": MARKERS["LKNE"] - 0.05}
    file, starter = write_c3d(tmp_path / "a.c3d", odd), tmp_path / "map.json"
    write_starter_map(file, starter)
    content = json.loads(starter.read_text())
    assert content["version"] == 1
    assert (content["markers"]["knee.R"], content["markers"]["knee.L"]) == ("RKNE", "")
    assert "no left leg, as there are no markers for knee.L" in said(read_trial(file, starter))
    content["markers"]["knee.L"] = ["m1", "M2"]
    starter.write_text(json.dumps(content))
    assert joint_error(read_trial(file, starter), JOINTS) < CLOSE


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"marker_map": {"kne.L": "LKNE"}}, "did you mean 'knee.L'"),
        ({"marker_map": {"knee.L": "LKNX"}}, "LKNX"),
        ({"marker_map": {"knee.L": 3}}, "label or a list"),
        ({"unit": 0}, "positive length"),
        ({"up_axis": "W"}, "up axis"),
    ],
)
def test_bad_options_are_named(fit, options, message):
    with pytest.raises(WindedError, match=message):
        fit(MARKERS, **options)


def test_missing_markers_are_named(fit):
    with pytest.raises(WindedError, match=r"no markers for pelvis_front.R \(RASI or RASIS\);"):
        fit(without("RASI"))
    with pytest.raises(WindedError, match="LASI"):
        fit({"Ball": MARKERS["C7"]})


@pytest.mark.parametrize(
    ("scale", "units", "is_doubtful"),
    [(1, "m", False), (100, "CM", False), (1000, "m", True), (1, "mm", True), (1000, "?", True)],
)
def test_units_are_checked_against_the_body(fit, scale, units, is_doubtful):
    trial = fit(MARKERS, scale=scale, units=units)
    assert joint_error(trial, JOINTS) < CLOSE
    assert ("give the unit" in said(trial)) == is_doubtful


@pytest.mark.parametrize("axis", list(stance.AXES))
def test_any_up_axis_is_found_whatever_the_file_says(fit, axis):
    markers = {k: rotation.unrotate(stance.to_upright(axis), v) for k, v in MARKERS.items()}
    assert joint_error(fit(markers, point={"Y_SCREEN": "+Z"}), JOINTS) < CLOSE


def test_a_lying_or_elevated_subject_stays_in_place(fit):
    lying = {k: v[:, [0, 2, 1]] * [1, -1, 1] + [0, 3, 0] for k, v in walker(30)[0].items()}
    lying = {k: v - [0, 0, 0.3] for k, v in lying.items()}
    assert fit(lying).up_axis == "Z"
    assert fit(lying, up_axis="-y").up_axis == "-Y"
    assert fit({k: v + np.array([0, -0.3, 1]) for k, v in MARKERS.items()}).up_axis == "Z"


def test_left_handed_axes_give_a_mirror_image(fit):
    trial = fit({k: v * [-1, 1, 1] for k, v in MARKERS.items()})
    joints = {k[:-1] + "LR"[k[-1] == "L"]: v * [-1, 1, 1] for k, v in JOINTS.items()}
    assert joint_error(trial, joints) < CLOSE
    assert "mirrored" in said(trial)


@pytest.mark.parametrize("value", [np.nan, 0.0])
def test_short_gaps_are_bridged_quietly(fit, value):
    trial = fit(with_gap(["LKNE", "RELB"], slice(60, 70), value))
    assert joint_error(trial, JOINTS) < CLOSE
    assert not trial.clip.warnings


def test_a_long_gap_is_filled_from_rigid_neighbours_and_reported(fit):
    trial = fit(with_gap(["LASI"], slice(20, 170)))
    assert joint_error(trial, JOINTS) < CLOSE
    assert "LASI (1.50 s)" in said(trial)


@pytest.mark.parametrize("labels", [["LELB", "RKNE"], list(MARKERS)])
def test_a_long_gap_with_no_neighbours_is_crossed_smoothly(fit, labels):
    trial = fit(with_gap(labels, slice(70, 150), 0.0))
    turns = trial.clip.rotations
    assert len(turns) == 200
    assert joint_error(trial, JOINTS) < 0.7
    assert np.degrees(rotation.angle(rotation.relative(turns[:-1], turns[1:]))).max() < 10
    assert "long gaps" in said(trial)


def test_frames_with_nobody_in_view_are_trimmed(fit):
    trial = fit(with_gap(MARKERS, slice(0, 50)), plate=(2, [0, 0, 0], [0] * 6))
    assert trial.frames == slice(50, 200)
    assert len(trial.plates[0].force) == 300
    assert "frame 51 to 200" in said(trial)


def test_a_single_frame_is_a_pose(fit):
    assert joint_error(fit({k: v[:1] for k, v in MARKERS.items()}), JOINTS) < CLOSE
