"""A tired body keeps its purpose, on game clips and recordings: bounds, swings, gaze and aim."""

import re
from dataclasses import replace

import numpy as np
import pytest
from conftest import EVERY
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import find_peaks
from tiring import recorded_shot, tired

from winded.core import rotation
from winded.core.arrays import Y, Z, angle_between, dot, norm, unit
from winded.core.demo.clips import demo_clips
from winded.core.fatigue.solve.shot import Shot
from winded.core.skeleton.collision import CollisionProxy
from winded.models.training import corpus

HARDEST = "Sword_Attack|Jog|Roll|Spin|Punch|Dodge|Jump_Land|Death01|Slice_Diagonal"
GAITS = ["Walk_Loop", "Jog_Fwd_Loop", "Sprint_Loop", "Walking_A", "Running_B", "walk", "run"]
WATCHFUL = "Attack|Punch|Pistol|Ranged|Jog|Sprint|Running|Block|Hit_|Sword|^run|boxing|14_2[12]"
RECORDED = ["walk", "run", "punch", "boxing", "14_21", "14_22", "14_27", "14_33"]


@pytest.fixture(scope="module")
def libraries(data):
    train, test = (corpus.game_shots(data / "rigs" / file) for file in corpus.GAME_FILES.values())
    recordings = {name: recorded_shot(data, name) for name in RECORDED}
    return {"Quaternius": train, "Knight": test, "CMU": recordings}


@pytest.fixture(scope="module")
def shots(libraries):
    return {name: shot for library in libraries.values() for name, shot in library.items()}


def strays(fresh, take):
    """The furthest that any bone turns from the source, and the most that it outruns it, in °."""
    furthest = outrun = 0
    for turns in ("world", "rotations"):
        gaps = rotation.relative(getattr(fresh, turns), getattr(take, turns))
        old, new = (getattr(each.resampled(30), turns) for each in (fresh, take))
        old, new = (rotation.angle(rotation.relative(q[:-1], q[1:])) for q in (old, new))
        near = np.pad(old, ((1, 1), (0, 0)), "edge")
        outrun = max(outrun, (new - np.max([near[:-2], old, near[2:]], axis=0)).max())
        furthest = max(furthest, rotation.angle(gaps).max())
    return np.degrees([furthest, outrun])


def pitch(take):
    ahead = rotation.rotate(take.world[:, take.figure.bone("head")], -Y)
    return np.degrees(np.arcsin(ahead[:, 2]))


def lean(take):
    shape = CollisionProxy.of(take)
    ahead = unit(np.cross(shape.hips[:, 0] - shape.hips[:, 1], Z))
    return np.degrees(np.arcsin(dot(unit(shape.shoulders.mean(axis=1) - take.root), ahead)))


@pytest.mark.parametrize("library", ["Quaternius", "Knight", "CMU"])
def test_no_bone_strays_far_or_flips(libraries, library, record_property):
    found = {}
    for index, (name, shot) in enumerate(libraries[library].items()):
        if index % EVERY == 0 or re.search(HARDEST, name):
            heavy, slight = tired(shot, fatigue=0.6), tired(shot, fatigue=0.1, build_up=0)
            assert not any("violently" in warning for warning in heavy.warnings)
            found[name] = *strays(shot.take, heavy.take), strays(shot.take, slight.take)[0]
    furthest, outrun, slight = np.transpose(list(found.values()))
    record_property("strays", [len(found), furthest.max(), slight.max(), outrun.max()])
    assert furthest.max() < 70
    assert slight.max() < 15
    assert outrun.max() < 15


def test_the_papers_law_is_bounded_too(shots):
    for name in ("Sword_Attack", "Roll", "2H_Melee_Attack_Spin"):
        outcome = tired(shots[name], fatigue=0.6, law="paper", aim=0, gaze=0)
        assert outcome.warnings == []
        assert strays(shots[name].take, outcome.take)[0] < 70


@settings(max_examples=8)
@given(st.floats(0.3, 6), st.floats(0, 0.6), st.sampled_from(["braced", "paper"]))
def test_any_pace_and_bounce_stays_bounded(boxing_shot, pace, bounce, law):
    take = boxing_shot.take[:60]
    hops = np.outer(bounce * np.abs(np.sin(np.arange(60) * np.pi / 9)), Z)
    take = replace(take, rate=30 * pace, root=take.root + hops)
    timeline = replace(boxing_shot.timeline, frames=np.arange(60.0), rate=take.rate)
    outcome = tired(replace(boxing_shot, take=take, timeline=timeline), fatigue=0.6, law=law)
    assert rotation.angle(rotation.relative(take.world, outcome.take.world)).max() < np.radians(80)


def test_arms_swing_less_in_a_gait(shots, record_property):
    def swing(take):
        ahead = unit(rotation.rotate(take.world[:, 0], -Y).mean(axis=0) * (1 - Z))
        return np.ptp(
            dot(CollisionProxy.of(take).wrists - take.root[:, None], ahead), axis=0
        ).mean()

    shares = [swing(tired(shots[n], fatigue=0.6).take) / swing(shots[n].take) for n in GAITS]
    record_property("swing shares", shares)
    assert 0.6 < min(shares) <= max(shares) < 0.95


def test_the_eyes_stay_up_while_there_is_something_to_see(shots, record_property):
    def fall(name, **dials):
        return (
            pitch(shots[name].take) - pitch(tired(shots[name], fatigue=0.6, **dials).take)
        ).mean()

    falls = [fall(name) for name in [n for n in shots if re.search(WATCHFUL, n)][::EVERY]]
    record_property("eyeline falls", [len(falls), max(falls), idle := fall("Idle_Loop")])
    assert max(falls) < 12 < 20 < idle
    assert abs(fall("Idle_Loop", gaze=1)) < 0.5
    assert fall("Jog_Fwd_Loop", gaze=0) > 15


@pytest.mark.parametrize("name", ["boxing", "punch", "Punch_Jab", "Punch_Cross"])
def test_strikes_land_and_the_guard_drops(shots, name, record_property):
    shot = shots[name]
    fresh, usual, exact, loose = (
        CollisionProxy.of(take)
        for take in (
            shot.take,
            *(tired(shot, fatigue=0.6, **a).take for a in ({}, {"aim": 1}, {"aim": 0})),
        )
    )
    reaches = (fresh.wrists - fresh.shoulders) / shot.take.figure.arm_length
    is_strike = np.zeros(reaches.shape[:2], bool)
    for side in range(2):
        is_strike[find_peaks(norm(reaches[:, side]), 0.7, prominence=0.15)[0], side] = True
    is_strike &= reaches[..., 2] > -0.55
    misses = [norm(s.wrists - fresh.wrists)[is_strike].max() for s in (usual, exact, loose)]
    near = np.ones(round(shot.take.rate * 0.7))
    is_guard = np.transpose([np.convolve(hand, near, "same") == 0 for hand in is_strike.T])
    guard = (fresh.wrists - usual.wrists)[..., 2][is_guard].mean()
    record_property("strikes m", [int(is_strike.sum()), *misses[:2], guard])
    assert misses[1] < 0.02 < misses[0] < 0.15
    assert misses[2] > misses[0]
    assert guard > 0.1


def test_a_pinned_punch_keeps_its_extension(boxing_shot):
    fresh, pinned = (
        CollisionProxy.of(take)
        for take in (boxing_shot.take, tired(boxing_shot, fatigue=0.6, aim=0, pins=["hands"]).take)
    )
    old, new = (norm(s.wrists - s.shoulders) for s in (fresh, pinned))
    is_out = old > 0.9 * boxing_shot.take.figure.arm_length
    assert is_out.sum() > 10
    assert (new / old)[is_out].min() > 0.93


def test_hands_stay_on_a_crate_and_a_ladder_that_are_not_there(shots, record_property):
    def misses(name, **dials):
        outcome = tired(shots[name], fatigue=0.6, **dials)
        return norm(
            np.subtract(*(CollisionProxy.of(t).wrists for t in (outcome.take, shots[name].take)))
        )

    wrists = CollisionProxy.of(shots["14_33"].take).wrists
    on_rung = norm(np.gradient(wrists, axis=0)) * 30 < 0.15
    on_rung[:58] = on_rung[290:] = False  # where it stands on the floor
    assert on_rung.sum() > 150
    found = [
        misses("Push_Loop").max(),
        misses("14_33")[on_rung].max(),
        misses("Driving_Loop").max(),
    ]
    record_property("unseen supports m", found)
    assert max(found) < 0.03
    assert misses("14_33", contacts=0)[on_rung].mean() > 0.08


@pytest.fixture(scope="module")
def idle():
    return Shot.of_clip(demo_clips()["Idle"])


def test_each_posture_leans_its_own_way(idle):
    takes = [tired(idle, fatigue=0.6, posture=p, sway=0).take for p in ("stoop", "upright", "arch")]
    stoop, upright, arch = ((lean(take) - lean(idle.take)).mean() for take in takes)
    assert arch < -4 < upright < 4 < 15 < stoop
    assert pitch(takes[2]).mean() > pitch(idle.take).mean() + 10


def test_auto_stands_upright_to_aim_and_leans_back_under_a_box(shots, data):
    def leaning(shot, **dials):
        return (lean(tired(shot, fatigue=0.5, **dials).take) - lean(shot.take)).mean()

    assert leaning(shots["Pistol_Aim_Neutral"]) < 5 < 12 < leaning(shots["Idle_Loop"])
    carry = recorded_shot(data, "B20")
    assert leaning(carry, loads={"hands": 15}) < leaning(carry) - 4 < 2


def test_a_standing_body_shifts_its_weight_by_seed(idle):
    def sideways(**dials):
        return (
            tired(idle, fatigue=0.6, repeat=4, **dials).take.root - idle.take.root.mean(axis=0)
        )[:, 0]

    still, first, again, other = (sideways(**d) for d in ({"sway": 0}, {}, {}, {"seed": 1}))
    assert np.array_equal(first, again)
    assert np.ptp(first - still) > 0.02
    assert np.abs(first - other).max() > 0.02
    assert np.allclose(sideways(balance=0), sideways(legs=0), atol=1e-6)


def test_a_squat_gets_shallower(data):
    shot = recorded_shot(data, "A7")
    knees = [
        np.degrees(angle_between(s.knees - s.hips, s.ankles - s.knees)).mean(axis=1)
        for s in map(CollisionProxy.of, (shot.take, tired(shot, fatigue=0.6).take))
    ]
    assert knees[0].max() > 110
    assert 5 < knees[0].max() - knees[1].max() < 25
