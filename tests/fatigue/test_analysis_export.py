"""The exported analysis, as a spreadsheet and OpenSim read it."""

import csv

import numpy as np
import pytest
from gait_labs import completed, in_opensim, kinetics_of, opensim_clip, read_storage
from tiring import analysed_and_sagged

from winded.core.body.angles import anatomical_angles
from winded.core.errors import WindedError
from winded.core.fatigue.settings import Settings
from winded.core.fatigue.solve.gait_lab import GaitLabReport
from winded.core.formats import opensim
from winded.jobs.analysis_export import export


def tired(kinetics, **settings):
    return analysed_and_sagged(kinetics, Settings(**settings))


@pytest.fixture(scope="module")
def outcome(boxing):
    return tired(boxing, fatigue=0.5, quality="draft")


def read_csv(file):
    with file.open(newline="") as stream:
        names, *rows = csv.reader(stream)
    assert len(set(names)) == len(names)
    return dict(zip(names, np.array(rows, float).T, strict=True))


def test_the_csv_holds_the_tired_motion_and_its_compartments(outcome, tmp_path):
    analysis, sag = outcome
    kinetics, frames = analysis.kinetics, 7 + np.arange(len(sag))
    (file,) = export(GaitLabReport.of(*outcome), tmp_path / "new" / "Boxer.CSV", frames)
    table = read_csv(file)
    assert table["frame"].tolist() == frames.tolist()
    assert table["time"] == pytest.approx(kinetics.source.times, abs=1e-6)
    for name, angles in anatomical_angles(sag.on_body(kinetics.body, kinetics.source)).items():
        assert table[name] == pytest.approx(np.degrees(angles), abs=1e-5)
    assert (
        table["knee_angle_l"] > np.degrees(anatomical_angles(kinetics.source)["knee_angle_l"])
    ).all()
    for joint in ("trunk_lower", "shoulder_r", "ankle_l"):
        shares = np.array([table[f"{joint}_{name}"] for name in ("active", "fatigued", "resting")])
        assert shares.sum(axis=0) == pytest.approx(1, abs=1e-5) and shares.min() >= 0
        assert table[f"{joint}_capacity"] == pytest.approx(1 - shares[1], abs=1e-5)
        assert shares[1, 0] == pytest.approx(0.5)
    lift = table["ground_force_l_z"] + table["ground_force_r_z"]
    assert lift.mean() == pytest.approx(75 * 9.81, rel=0.03)
    assert table["elbow_flex_l_moment"].mean() > 0 < table["elbow_flex_r_moment"].mean()


def test_opensim_reads_the_same_values(outcome, tmp_path):
    table = read_csv(*export(GaitLabReport.of(*outcome), tmp_path / "a.csv"))
    written = export(GaitLabReport.of(*outcome), tmp_path / "round 9 & 10.mot")
    assert sorted(written) == sorted(tmp_path.glob("round*")) and len(written) == 5
    read = in_opensim("tables", *(file for file in written if file.suffix != ".xml"))
    read = {name.partition(":")[2]: values for name, values in read.items()}
    same = [
        name for name in table if not name.startswith(("frame", "pelvis", "ground", "pressure"))
    ]
    for name in same:
        assert read[name] == pytest.approx(table[name], abs=1e-5), name
    assert read["ground_force_r_vy"] == pytest.approx(table["ground_force_r_z"], abs=1e-5)
    assert read["ground_force_l_px"] == pytest.approx(-table["pressure_centre_l_y"], abs=1e-5)


def test_opensims_inverse_dynamics_of_the_files_gives_their_torques(
    data, tmp_path, record_property
):
    folder = data / "opensim" / "walk-fullbody"
    model, coordinates = folder / "subject_walk_scaled.osim", folder / "coordinates_plain.sto"
    clip, start, mass = opensim_clip(model, coordinates)
    kinetics = kinetics_of(completed(clip), mass, is_to_scale=True)
    export(GaitLabReport.of(*tired(kinetics, fatigue=0, build_up=0)), tmp_path / "walk.mot")
    angles, source = read_storage(tmp_path / "walk.mot"), read_storage(coordinates)
    for name in (
        "pelvis_rotation",
        "pelvis_list",
        "hip_flexion_r",
        "knee_angle_l",
        "ankle_angle_r",
    ):
        truth = np.degrees(np.interp(start + angles["time"], source["time"], source[name]))
        assert angles[name] == pytest.approx(truth, abs=6), name

    solved = in_opensim("loads", model, tmp_path / "walk.mot", tmp_path / "walk_ground.xml")
    ours = read_storage(tmp_path / "walk_torques.sto")
    for angle in ("hip_flexion", "hip_adduction", "knee_angle", "ankle_angle"):
        for name in (f"{angle}_l_moment", f"{angle}_r_moment"):
            theirs = np.interp(ours["time"], solved["0:time"], solved[f"0:{name}"])
            r = np.corrcoef(ours[name][6:-6], theirs[6:-6])[0, 1]
            record_property("exported r", r)
            assert r > 0.85, name


def test_a_failed_export_leaves_the_old_files(outcome, tmp_path, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.mot").write_text("old")
    monkeypatch.setattr(opensim, "write_ground", full_disk)
    with pytest.raises(WindedError, match="No space"):
        export(GaitLabReport.of(*outcome), tmp_path / "a.mot")
    with pytest.raises(WindedError, match=r"\.csv"):
        export(GaitLabReport.of(*outcome), tmp_path / "a.xlsx")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
