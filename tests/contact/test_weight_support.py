"""Foot contacts, and whether the legs support the body's weight."""

from dataclasses import replace

import numpy as np
import pytest
from gait_labs import recorded
from made_up_poses import posed

from winded.core.arrays import Y, Z
from winded.core.fatigue.solve.kinetics import RATE

SWAY = np.sin(np.arange(60) / 8)
ON_LEGS = {
    "standing": {},
    "deep squat": {"pelvis": 40, "thigh": -140, "shin": 140, "foot": -40},
    "hands up": {"upper_arm": -175},
    "bowing": {"pelvis": 70, "thigh": -80, "foot": 10},
}
OFF_LEGS = {
    "on a chair": {"thigh": -90, "shin": 90},
    "on the ground": {"thigh": -90},
    "kneeling": {"shin": 90, "foot": 60},
    "on its back": {"pelvis": -90},
    "on all fours": {"pelvis": 90, "thigh": -90, "shin": 90, "foot": 60, "upper_arm": -90},
    "plank": {"pelvis": 70, "upper_arm": -70},
    "hanging still": {"upper_arm": -175, "floor": 0.5},
    "swinging": {"upper_arm": -175, "pelvis": 4 * SWAY, "held_by": "hand"},
    "dangling": {"foot": 50},
}


@pytest.mark.parametrize("name", ON_LEGS | OFF_LEGS)
def test_only_legs_that_could_hold_the_body_support_its_weight(boxing, name):
    kinetics = posed(boxing.body, **(ON_LEGS | OFF_LEGS)[name])
    assert kinetics.support.bearing == pytest.approx(float(name in ON_LEGS))
    assert kinetics.support.forces.any() == (name in ON_LEGS)


@pytest.mark.parametrize("frames", [1, 2, 5])
@pytest.mark.parametrize(("name", "bears"), [("deep squat", 1), ("on a chair", 0)])
def test_weight_support_is_detected_in_a_held_pose(boxing, frames, name, bears):
    support = posed(boxing.body, frames, floor=-3.0, **(ON_LEGS | OFF_LEGS)[name]).support
    assert support.contacts.planted.all() and support.bearing == pytest.approx(bears)
    assert (
        support.contacts.floor == pytest.approx(-3.0, abs=0.005) and not support.contacts.belt.any()
    )


def moved(kinetics, shift):
    source = replace(kinetics.source, root=kinetics.source.root + shift)
    return replace(kinetics, source=source, soles=kinetics.soles + shift[:, None, None])


def test_feet_that_slide_still_carry_the_body(boxing):
    glide = np.outer(np.arange(60) / RATE, Y)
    support = moved(posed(boxing.body), glide).support
    assert support.forces[..., 2].sum(axis=1) == pytest.approx(75 * 9.81, rel=0.01)


@pytest.mark.parametrize("name", ["Male1_B3_Walk", "Male1_C03_Run"])
def test_a_gait_is_the_same_in_place_and_on_any_floor(data, name):
    kinetics = recorded(data, name)
    times, root = kinetics.source.times, kinetics.source.root
    velocity = (root[-1] - root[0]) / times[-1] * (1 - Z)
    travelling, in_place = (
        kinetics.support,
        moved(kinetics, 5 * Z - np.outer(times, velocity)).support,
    )
    assert not travelling.contacts.belt.any()
    assert np.linalg.norm(in_place.contacts.belt + velocity) < 0.2 * np.linalg.norm(velocity)
    assert in_place.contacts.floor == pytest.approx(travelling.contacts.floor + 5, abs=0.03)
    assert np.mean(in_place.contacts.planted == travelling.contacts.planted) > 0.9
    assert in_place.bearing.min() == travelling.bearing.min() == 1


def test_a_jump_counts_as_supported_but_has_no_force_in_flight(data):
    kinetics = recorded(data, "16_03")
    support, top = kinetics.support, kinetics.smooth.root[:, 2].argmax()
    assert support.bearing.min() == 1 and not support.forces[top - 5 : top + 6].any()
    assert support.forces[..., 2].sum(axis=1).mean() == pytest.approx(75 * 9.81, rel=0.05)


def test_raised_steps_count_as_ground(data):
    kinetics = recorded(data, "14_21")
    support = kinetics.support
    heights = (kinetics.smooth_soles[..., 2] - support.contacts.floor[:, None, None])[
        support.contacts.planted
    ]
    assert support.contacts.is_grounded.mean() > 0.97 and support.bearing.min() == 1
    assert heights.max() > 0.6 and abs(np.percentile(heights, 10)) < 0.03


@pytest.mark.parametrize(
    ("name", "bears"),
    [
        ("Male1_A7_Crouch", {0: 1, 3: 1}),
        ("Male1_A8_CrouchToLie", {1: 1, 5: 0}),
        ("Male1_A11_CrawlForward", {1: 0, 5: 0, 9: 0}),
        ("14_27", {1: 1, 6: 0, 11: 1, 16: 0}),  # on a high stool
        ("49_21", {0: 1, 5: 0, 8: 0, 15: 0}),  # on ropes
    ],
)
def test_recorded_clips_off_their_feet_have_no_leg_support(data, name, bears):
    bearing = recorded(data, name).support.bearing
    assert {second: bearing[round(second * RATE)] for second in bears} == bears
