"""Ground forces and the legs' torques, against statics, force plates and OpenSim."""

from dataclasses import replace

import numpy as np
import pytest
from gait_labs import completed, kinetics_of, opensim_clip, read_storage, recorded
from made_up_poses import posed

from winded.core import rotation, signals
from winded.core.body.model import GRAVITY
from winded.core.body.segments import LEG_REGIONS, pair
from winded.core.fatigue.model import compartments, strength
from winded.core.fatigue.solve.gait_lab import moments_of
from winded.core.fatigue.solve.kinetics import RATE
from winded.core.formats.c3d_trial import read_trial
from winded.core.progress import finish

SQUAT = {"pelvis": 40, "thigh": -120, "shin": 115, "foot": -35}
LOADED = 30.0  # N on a plate


def test_a_still_body_presses_its_weight_under_its_centre_of_mass(boxing):
    body, kinetics = boxing.body, posed(boxing.body, **SQUAT)
    support, motion = kinetics.support, kinetics.smooth
    total = support.forces.sum(axis=1)
    assert total == pytest.approx(np.tile([0, 0, 75 * GRAVITY], (60, 1)), abs=3)
    points = motion.joint_positions(body) + rotation.rotate(motion.rotations, body.centres)
    centre = body.masses @ points[0] / 75
    assert support.centres[0, :, :2].mean(axis=0) == pytest.approx(centre[:2], abs=0.005)

    above = np.ones(len(body.masses), bool)
    above[pair("shin") + pair("foot")] = False
    knee = motion.joint_positions(body)[0, pair("shin")[0]]
    held = GRAVITY * body.masses[above] @ (points[0, above, 1] - knee[1]) / 2
    assert support.torques[0, [1, 4], 0] == pytest.approx([-held, -held], rel=0.03)


def test_a_load_presses_on_the_ground_too(boxing):
    laden = replace(posed(boxing.body), masses=np.tile([5.0, 5, 10], (60, 1)))
    assert laden.support.forces[..., 2].sum(axis=1) == pytest.approx(95 * GRAVITY)


@pytest.mark.parametrize("name", ["Qualisys", "Gait"])
def test_markers_alone_give_the_plates_vertical_force(data, name, record_property):
    trial = read_trial(data / "c3d" / f"{name}.c3d")
    rate, raw = trial.plates[0].rate, [plate.force[:, 2] for plate in trial.plates]
    zeroed = [force - np.median(force[force < force.min() + 2 * LOADED]) for force in raw]
    (first_on, first_off), (second_on, second_off) = sorted(
        np.flatnonzero(force > LOADED)[[0, -1]].tolist() for force in zeroed
    )
    # The steps before and after miss the plates, and overlap these by as long as these do.
    overlap = first_off - second_on
    samples = np.arange(first_on + overlap, second_off - overlap)
    measured = sum(zeroed)[samples]
    weight = measured[: second_on - first_on].mean()

    kinetics = kinetics_of(completed(trial.clip), weight / GRAVITY, is_to_scale=True)
    total = kinetics.support.forces[..., 2].sum(axis=1)
    error = np.sqrt(np.mean((signals.resample(total, RATE, samples / rate) - measured) ** 2))
    record_property("force error", (error / weight, measured.std() / weight))
    assert error / weight < 0.12 < measured.std() / weight


@pytest.mark.parametrize(
    ("folder", "model", "coordinates", "solved", "knee_sign"),
    [
        ("walk-fullbody", "subject_walk_scaled", "coordinates_plain", "id_walk", 1),
        (
            "run-fullbody",
            "runningModel_CMC_test",
            "runningModel_Kinematics_q",
            "id_run_computed",
            -1,
        ),
    ],
)
def test_leg_torques_follow_opensims(
    data, folder, model, coordinates, solved, knee_sign, record_property
):
    folder = data / "opensim" / folder
    clip, start, mass = opensim_clip(folder / f"{model}.osim", folder / f"{coordinates}.sto")
    kinetics = kinetics_of(completed(clip), mass, is_to_scale=True)
    ours, theirs = moments_of(kinetics), read_storage(folder / f"{solved}.sto")
    for angle, sign in (("hip_flexion", 1), ("knee_angle", knee_sign), ("ankle_angle", 1)):
        for name in (f"{angle}_l_moment", f"{angle}_r_moment"):
            estimate = np.interp(theirs["time"], start + kinetics.source.times, ours[name])
            r, error = (
                np.corrcoef(estimate, sign * theirs[name])[0, 1],
                estimate - sign * theirs[name],
            )
            record_property("torque r and error", (r, np.sqrt(np.mean(error**2))))
            assert r >= 0.85
            assert estimate.std() == pytest.approx(theirs[name].std(), rel=0.35)


def leg_efforts(kinetics):
    return strength.leg_effort(kinetics.support.torques, kinetics.body.physique, 1.0)


def after_ten_minutes(effort):
    tiring = compartments.shares(effort, RATE, np.zeros(len(effort)), 600, 0, regions=LEG_REGIONS)
    return finish(tiring)[1].max()


def test_a_walk_is_easy_and_a_run_is_hard(data, record_property):
    walk, run = (leg_efforts(recorded(data, name)) for name in ("Male1_B3_Walk", "Male1_C03_Run"))
    record_property("leg efforts", (walk.mean(), run.mean()))
    assert 0.03 < walk.mean() < 0.12 and np.percentile(walk, 95) < 0.4
    assert run.mean() > 3 * walk.mean()


def test_standing_and_sitting_tire_no_leg_and_squatting_does(boxing):
    assert after_ten_minutes(leg_efforts(posed(boxing.body))) == 0
    assert after_ten_minutes(leg_efforts(posed(boxing.body, thigh=-90, shin=90))) == 0
    assert after_ten_minutes(leg_efforts(posed(boxing.body, **SQUAT))) > 0.5
