"""Walking and running over slopes, rough ground and stairs."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from conftest import IS_THOROUGH
from gait_measures import pop
from grounds import RISER, START, TERRAINS, TREAD, Terrain, rough, slope, soundness, stairs
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from tiring import tired

from winded.core.arrays import Z, angle_between, norm
from winded.core.contact.ground import Ground
from winded.core.demo.graph import demo_graph
from winded.core.errors import WindedError
from winded.core.graph.building import build
from winded.core.graph.generating import Placement, follow, go_to, perform
from winded.core.graph.model import RATE, LibraryClip
from winded.core.motion.time_map import Timeline
from winded.core.progress import finish
from winded.core.skeleton.body_fit import BodyFit
from winded.core.terrain.walking import walk_over

LINE = np.array([(0, 0), (0, -11.0)])
RIGS = {
    "The demo": None,
    "ACCAD": ("B3", "C03"),
    "Quaternius": ("Walk_Loop", "Jog_Fwd_Loop"),
    "The Knight": ("Walking_A", "Running_A"),
}


@cache
def level(state):
    return finish(follow(demo_graph(), LINE, rate=30, states=[state])).take


def graph_of(shot_of, names):
    takes = [shot_of(name).take.resampled(RATE) for name in names]
    takes = [replace(take, figure=takes[0].figure, stretch=None) for take in takes]
    clips = [LibraryClip(*each) for each in zip(("walk", "run"), takes, strict=True)]
    return finish(build(takes[0].figure, clips))


def plants(take):
    """The middle of the sole in each plant, in order."""
    middles = take.soles().mean(axis=2)
    is_still = norm(np.diff(middles, axis=0)) < 0.002
    rows, feet = np.nonzero(is_still[1:] & ~is_still[:-1])
    found = middles[rows + 1, feet]
    return found[np.r_[True, norm(np.diff(found, axis=0)) > 0.05]]


@pytest.mark.parametrize("rig", RIGS if IS_THOROUGH else ["The demo", "The Knight"])
def test_soles_lie_on_the_ground_and_swing_over_it(rig, request, record_property):
    graph = graph_of(request.getfixturevalue("shot_of"), RIGS[rig]) if RIGS[rig] else demo_graph()
    for state in ("walk", "run"):
        flat, found = finish(follow(graph, LINE, rate=30, states=[state])).take, []
        for terrain in TERRAINS.values():
            take, rows, _ = walk_over(flat, terrain.ground, 0)
            found.append([*soundness(flat, rows, take, terrain), pop(take) - pop(flat)])
            assert norm((take.root - flat.root[-1])[-1, :2]) < 0.1
        record_property("on ground cm", [f"{rig}, {state}", *(100 * np.max(found, axis=0))])
        assert (np.max(found, axis=0) < [0.02, 0.012, 0.01, 0.025]).all()


@pytest.mark.parametrize("way", [1, -1])
def test_a_walker_takes_every_tread_once(way):
    heights = plants(walk_over(level("walk"), stairs(way).ground, 0).take)[:, 2] * way / RISER
    assert [round(each) for each in heights if 0.5 < each < 11.5] == list(range(1, 12))


def test_steps_shorten_uphill_and_the_trunk_leans_into_it():
    take = walk_over(level("walk"), slope(20).ground, 0).take
    ways = -plants(take)[:, 1]
    steps, is_on = np.diff(ways), (ways[:-1] > START + 0.3) & (ways[1:] < START + 3.7)
    assert steps[is_on].mean() < 0.85 * steps[ways[1:] < START].mean()
    chest = take.heads[:, take.figure.pair("upper_arm")].mean(axis=1) - take.root
    lean = np.degrees(angle_between(chest, Z))
    assert lean[abs(take.root[:, 1] + START + 2) < 1].mean() > lean[:30].mean() + 4


def test_level_ground_only_lifts_a_take():
    floor = Terrain(lambda x, s: 2 + 0 * s, np.array([-20.0, 20]), np.array([-20.0, 20]))
    take = walk_over(level("walk"), floor.ground, 0).take
    assert norm(take.heads - 2 * Z - level("walk").heads).max() < 0.03


@settings(max_examples=6, derandomize=True, deadline=None, phases=[Phase.generate])
@given(seed=st.integers(1, 99), riser=st.floats(-0.2, 0.2), count=st.integers(1, 15))
def test_any_rough_ground_and_any_flight_are_walked_soundly(seed, riser, count):
    for terrain in (rough(seed), stairs(1, count, riser)):
        take, rows, _ = walk_over(level("walk"), terrain.ground, 0)
        assert (np.array(soundness(level("walk"), rows, take, terrain)) < 0.015).all()


@pytest.mark.parametrize("height", [0, 3])
def test_it_keeps_to_the_storey_that_it_starts_on(height):
    floor = slope(0).ground.triangles
    take = walk_over(level("walk"), Ground(np.r_[floor, floor + 3 * Z]), height + 0.2).take
    assert take.soles()[..., 2].min() == pytest.approx(height, abs=0.01)


@pytest.mark.parametrize(
    ("ground", "message"),
    [
        (slope(55).ground, r"too steep at x -?0\.0\d, y -3\.\d\d, 3\.\d m along"),
        (stairs(1, 1, 0.7).ground, r"too steep at x -?0\.0\d, y -[23]\."),
        (stairs(-1, 1, 0.7).ground, "steps of up to 0.50 m"),
        (Ground(np.r_[slope(0).ground.triangles, stairs(1, 1, 3).ground.triangles]), "y -[23]"),
        (Ground(slope(0).ground.triangles[:2]), r"no ground at x -?0\.0\d, y -3\."),
    ],
)
def test_what_cannot_be_walked_is_refused_with_its_place(ground, message):
    with pytest.raises(WindedError, match=message):
        walk_over(level("walk"), ground, 0)


def test_a_duration_is_still_met_and_a_target_reached():
    terrain, start = stairs(1), Placement(np.zeros(2), 0.0)
    made = finish(go_to(demo_graph(), start, LINE[1], rate=24, duration=15, ground=terrain.ground))
    assert made.take.seconds == 15
    assert made.take.soles()[-1].mean(axis=(0, 1)) == pytest.approx([0, -11, 12 * RISER], abs=0.15)
    assert 0 < made.markers[-1][0] < 15


@pytest.mark.parametrize("duration", [2, 60])
def test_a_duration_that_the_clips_cannot_meet_gives_the_nearest_and_says_so(duration):
    ask = partial(follow, demo_graph(), LINE, rate=30, states=["walk"], duration=duration)
    flat, made = finish(ask()), finish(ask(ground=stairs(1).ground))
    seconds = made.take.seconds
    assert flat.take.seconds < seconds < 1.6 * flat.take.seconds
    assert made.warnings == [f"The nearest that the clips come to {duration} s is {seconds:.1f} s."]


def test_a_character_stands_on_a_slope_and_on_stairs():
    for terrain in (slope(20), stairs(1)):
        start = Placement(np.array([0, -START - 3 * TREAD]), 0.0)
        made = perform(demo_graph(), start, rate=30, states=["idle"], ground=terrain.ground)
        assert abs(terrain.gaps(finish(made).take.soles())).max() < 0.015


def test_a_loop_over_a_hill_has_no_seam():
    turn = np.linspace(0, 2 * np.pi, 100)
    circle = np.column_stack([3 * np.cos(turn), 3 * np.sin(turn) - 4])
    take = finish(follow(demo_graph(), circle, rate=30, loop=True, ground=slope(12).ground)).take
    assert norm(take.heads[-1] - take.heads[0]).max() < 0.005
    assert pop(take[np.r_[-8:-1, 0:8]]) <= pop(take)


@pytest.mark.parametrize("freedom", ["pose", "full"])
@pytest.mark.parametrize("name", ["up 20°", "rough", "down stairs"])
def test_a_bake_keeps_the_feet_on_the_ground(demo_shots, name, freedom):
    terrain = TERRAINS[name]
    take = walk_over(level("walk"), terrain.ground, 0).take
    shot = replace(
        demo_shots["Walk"],
        take=take,
        fit=BodyFit.of(take, demo_shots["Walk"].fit.physique),
        timeline=Timeline(np.arange(len(take)) * 1.0, take.rate),
        shapes={"Ground": terrain.ground.triangles},
    )
    soles = tired(shot, fatigue=0.6, freedom=freedom).take.soles()
    is_still = norm(np.diff(soles, axis=0)).min(axis=2) < 0.001
    gaps = terrain.gaps(soles).min(axis=2)
    assert is_still.mean() > 0.3
    assert gaps.min() > -0.01
    assert gaps[1:][is_still].max() < 0.015
