"""Loads, pins and contacts, in the core."""

import json

import numpy as np
import pytest
from tiring import recorded_shot

from winded.core import rotation
from winded.core.arrays import X, Y, Z, angle_between, norm
from winded.core.body.model import GRAVITY
from winded.core.body.motion import Motion
from winded.core.body.segments import ALL_JOINTS, INDEX, JOINTS, SEGMENTS
from winded.core.contact import hand_contacts
from winded.core.dynamics import loads
from winded.core.errors import WindedError
from winded.core.fatigue import pipeline
from winded.core.fatigue.settings import Settings
from winded.core.fatigue.solve import cues
from winded.core.progress import finish
from winded.core.skeleton import collision
from winded.core.skeleton.collision import CollisionProxy


def tired(shot, **changes):
    """Its collision proxy, and the analysis."""
    (outcome,) = finish(pipeline.tire([shot], Settings(fatigue=0.5, loop="off").updated(changes)))
    return CollisionProxy.of(outcome.take), outcome.analysis


def test_a_load_gives_the_torques_of_a_point_mass(boxing):
    """A level arm that holds 4 kg, in a lift that speeds up by 2 m/s²."""
    body, times = boxing.body, np.arange(9) / 30
    rotations = rotation.identity(9, len(SEGMENTS))
    arm = [INDEX[f"{kind}.R"] for kind in ("upper_arm", "forearm", "hand")]
    rotations[:, arm] = rotation.from_rotvec(-np.pi / 2 * X)
    motion, masses = Motion(30, np.outer(times**2, Z), rotations), np.tile([0, 4.0, 0], (9, 1))
    torques = loads.load_torques(body, motion, masses)[4]
    lever = -(body.offsets[arm[1:]].sum(axis=0) + body.centres[arm[2]])[2]
    assert torques[JOINTS.index("shoulder.R"), 0] == pytest.approx(-4 * (GRAVITY + 2) * lever)
    assert not torques[JOINTS.index("shoulder.L")].any()
    felt = loads.felt_torques(body, motion, masses)[4]
    assert 0 < felt[JOINTS.index("shoulder.R"), 0] / torques[JOINTS.index("shoulder.R"), 0] < 1


@pytest.mark.parametrize(
    "given",
    [
        [{"mass": 5, "at": "hand.R"}],
        {"mass": 5, "hand": "right"},
        [("hand.R", 5)],
        ("RightHand", 5),
        {"hand_r": 5},
        "hand.R:5",
        '[{"at": "hand.R", "mass": 5}]',
    ],
)
def test_a_load_can_be_written_in_many_ways(given):
    assert Settings().updated({"loads": given}).loads == (
        {"at": "hand.R", "mass": 5, "frames": None, "object": None},
    )


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"loads": [{"mass": 5, "were": "back"}]}, "no load option 'were'"),
        ({"loads": {"head": 5}}, "no place for a load 'head'"),
        ({"loads": {"back": -1}}, "from 0 to 500"),
        ({"loads": 15}, "must be a list"),
        ({"loads": "[{"}, "not valid JSON"),
        ({"pins": ["foot.L"]}, "no hand to pin"),
        ({"pins": [{"hand": "hand.L", "frames": (9, 2)}]}, "must end after"),
        ({"pins": [{"hand": "hand.L", "target": 3}]}, "an object or its name"),
        ({"influence": {"tail": 1}}, "no limb 'tail'"),
        ({"influence": {"arms": {1: 2}}}, "from 0 to 1"),
    ],
)
def test_bad_props_are_explained(changes, words):
    with pytest.raises(WindedError, match=words):
        Settings().updated(changes)


def test_props_survive_json_and_ease_outside_their_frames(boxing_shot):
    settings = Settings().updated(
        {
            "loads": [{"mass": 15, "frames": (20, 30)}],
            "pins": [{"hand": "hands", "weight": {10: 0, 20: 1}}],
            "influence": {"arm.R": 0.2, "arms": 0.5},
        }
    )
    assert Settings().updated(json.loads(json.dumps(settings.as_dict()))) == settings
    masses = cues.masses(boxing_shot, settings)
    assert (masses[20:31] == [7.5, 7.5, 0]).all()
    assert not masses[:12].any()
    assert np.abs(np.diff(masses, axis=0)).max() < 1.6
    assert cues.during(boxing_shot, settings.pins[0], "weight", 1)[[0, 15, 40]] == pytest.approx(
        [0, 0.5, 1]
    )
    assert cues.influence(boxing_shot, settings)[0].tolist() == [1, 0.5, 0.2, 1, 1]


@pytest.mark.parametrize("fatigue", [0.3, 0.5])
@pytest.mark.parametrize("code", ["B20", "C22", "A6"])
def test_a_box_stays_held_and_its_weight_lowers_the_hands(data, code, fatigue, record_property):
    carry = recorded_shot(data, code)
    (light, rested), (heavy, worked) = (
        tired(carry, fatigue=fatigue, loads={"hands": mass}) for mass in (0, 15)
    )
    apart = [
        norm(s.wrists[:, 0] - s.wrists[:, 1]) for s in (CollisionProxy.of(carry.take), light, heavy)
    ]
    change = np.ptp(apart, axis=0).max()
    drop = (light.wrists - heavy.wrists)[..., 2].mean()
    record_property("hands apart m", change)
    record_property("further drop m", drop)
    assert change < 0.01
    assert 0.03 < drop < 0.15
    joints = [ALL_JOINTS.index(joint) for joint in ("trunk", "shoulder.L", "elbow.R")]
    assert (worked.fatigued[-1, joints] > rested.fatigued[-1, joints]).all()


def test_a_guard_and_hanging_arms_hold_nothing(data, boxing_shot):
    for shot in (boxing_shot, recorded_shot(data, "A1"), recorded_shot(data, "C03")):
        chest = shot.kinetics().source.rotations[:, INDEX["chest"]]
        assert hand_contacts.holding(shot.take, chest).max() < 0.05


@pytest.mark.parametrize("slump", [0, 1])
def test_a_pack_leans_the_trunk_forward(boxing_shot, slump):
    free, laden = (tired(boxing_shot, slump=slump, loads={"back": mass})[0] for mass in (0, 20))
    assert (((laden.head - laden.hips) - (free.head - free.hips)) @ -Y).mean() > 0.02


def test_pinned_punches_land_without_a_pop(boxing_shot, record_property):
    fresh = CollisionProxy.of(boxing_shot.take)
    pinned, _ = tired(boxing_shot, pins=[{"hand": "hands"}], fatigue=0.7)
    record_property("pinned m", stray := norm(pinned.wrists - fresh.wrists).max())
    assert stray < 0.005
    old, new = (
        np.abs(np.diff(angle_between(s.elbows - s.shoulders, s.wrists - s.elbows), 2, axis=0)).max()
        for s in (fresh, pinned)
    )
    assert new < 1.25 * old


@pytest.mark.parametrize("code", ["A11", "A9"], ids=["crawling", "lying"])
def test_the_floor_supports_hands_and_trunk(data, code):
    low = recorded_shot(data, code)
    fresh, (held, _), (loose, _) = CollisionProxy.of(low.take), tired(low), tired(low, contacts=0)
    assert norm(held.wrists - fresh.wrists).max() < 0.005
    assert (loose.wrists[..., 2].min(axis=1) - fresh.floor).min() < -0.1
    assert (np.minimum(fresh.head[:, 0, 2], fresh.floor + 0.12) <= held.head[:, 0, 2] + 0.005).all()


def test_hands_that_hang_from_a_bar_stay_in_place(data):
    """The overhead hold of a lift, raised off the floor and with the toes pointed."""
    standing = recorded_shot(data, "A6").take[52:76]
    world = standing.world.copy()
    world[:, standing.figure.pair("foot")] = rotation.from_rotvec(X)
    hanging = standing.posed(world, standing.root + Z)
    assert hand_contacts.supported(hanging).min() > 0.99
    assert hand_contacts.supported(standing).max() < 0.01


def test_hands_do_not_sag_into_the_body(data):
    stoop = recorded_shot(data, "A5")
    fresh = CollisionProxy.of(stoop.take)

    def depth(shape):
        old, new = (collision.distances(s.capsules, s.fingers)[0] for s in (fresh, shape))
        return (np.minimum(old, collision.girths(fresh)) - new).max()

    assert depth(tired(stoop, contacts=0)[0]) > 0.01
    assert depth(tired(stoop)[0]) < 0.003
