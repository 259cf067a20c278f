"""Slump, breath and tremor: each has its own dial, grows with fatigue, and vanishes at none."""

from dataclasses import replace

import numpy as np
import pytest
from tiring import analysed_and_sagged

from winded.core import rotation
from winded.core.body.segments import INDEX, pair
from winded.core.demo.clips import demo_clips
from winded.core.fatigue.settings import Settings
from winded.core.fatigue.solve.kinetics import Kinetics
from winded.core.fatigue.solve.shot import Shot
from winded.core.motion.time_map import Timeline
from winded.core.skeleton.humanoid import Humanoid

PLAIN = {"legs": 0, "slump": 0, "breath": 0, "tremor": 0, "sway": 0}


@pytest.fixture(scope="module")
def standing():
    """A minute of one pose."""
    clip = demo_clips()["Idle"]
    poses = clip.poses()[np.zeros(1800, int)]
    return Shot.of(
        "Idle",
        Humanoid.of("Idle", clip.skeleton()),
        poses,
        Timeline(np.arange(len(poses)), 30),
        Settings(),
    ).kinetics()


def sag(kinetics, **settings):
    return analysed_and_sagged(kinetics, Settings(quality="draft").updated(PLAIN | settings))[1]


def effect(kinetics, dial, amount=1, **settings):
    """What the dial adds to each joint's turn."""
    return sag(kinetics, **settings | {dial: amount}).turns - sag(kinetics, **settings).turns


def hertz(signal):
    spectrum = np.abs(np.fft.rfft((signal - signal.mean()) * np.hanning(len(signal)), 8192))
    return np.fft.rfftfreq(8192, 1 / 30)[spectrum.argmax()]


@pytest.mark.parametrize("dial", ["slump", "breath", "tremor"])
def test_an_effect_grows_with_fatigue_and_with_its_dial(boxing, dial):
    kinetics = boxing
    sizes = [
        np.abs(effect(kinetics, dial, amount, fatigue=fatigue, build_up=0)).mean()
        for fatigue, amount in ((0, 1), (0.4, 1), (0.8, 1), (0.8, 2))
    ]
    assert sizes[0] == 0
    assert (np.diff(sizes) > 0).all()


@pytest.mark.parametrize("lean", [-0.2, 0, 0.2])
def test_a_slump_is_forward_whichever_way_the_trunk_leans(standing, lean):
    rotations = standing.source.rotations[:60].copy()
    rotations[:, 1:4] = np.cos(lean / 2), np.sin(lean / 2), 0, 0
    source = replace(standing.source[:60], rotations=rotations)
    kinetics = Kinetics(standing.body, source, standing.soles[:60])
    tired = sag(kinetics, fatigue=0.5, slump=1).on_body(standing.body, source)
    moved = (tired.joint_positions(kinetics.body) - source.joint_positions(kinetics.body))[30]
    assert moved[INDEX["head"], 1] < -0.04
    fresh, slumped = (
        rotation.unrotate(
            motion.rotations[30, INDEX["chest"]],
            np.subtract(
                *motion.joint_positions(standing.body)[30, [pair("upper_arm"), pair("clavicle")]]
            ),
        )
        for motion in (source, tired)
    )
    assert (slumped[:, 2] < fresh[:, 2] - 0.005).all()


def test_a_slumped_body_stays_over_its_feet(standing):
    body, source = standing.body, standing.source

    def centre(motion):
        points = motion.joint_positions(body) + rotation.rotate(motion.rotations, body.centres)
        return np.average(points[100], axis=0, weights=body.masses)

    def drift(balance):
        tired = sag(standing, fatigue=0.7, slump=1, legs=1, balance=balance).on_body(body, source)
        return np.linalg.norm((centre(tired) - centre(source))[:2])

    assert drift(balance=1) < 0.015 < 0.05 < drift(balance=0)


def test_breathing_settles_at_rest(standing):
    chest = effect(standing, "breath", fatigue=0.6)[:, INDEX["chest"], 0]
    winded, rested = chest[:200], chest[-400:]
    assert 27 < 60 * hertz(winded) < 45
    assert 12 < 60 * hertz(rested) < 20
    assert np.ptp(rested) < 0.5 * np.ptp(winded)


def test_tremor_is_slight_fast_seeded_and_only_near_the_limit(boxing, standing):
    kinetics = boxing
    first, again, other = (
        effect(kinetics, "tremor", fatigue=0.85, seed=seed) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, other, atol=1e-3)
    assert 0.2 < np.degrees(np.abs(first).max()) < 2
    assert 4.5 < hertz(first[:, INDEX["upper_arm.L"], 0]) < 9.5
    assert not effect(standing, "tremor", fatigue=0.3).any()
