"""Building graphs and generating motion from the demo clips, without Blender."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recorded_takes import read_takes, takes_of

from winded.core import rotation
from winded.core.contact.limb_ik import place_feet
from winded.core.demo.clips import demo_clips
from winded.core.errors import WindedError
from winded.core.graph.building import build
from winded.core.graph.generating import Placement, follow, go_to, perform
from winded.core.graph.model import LibraryClip
from winded.core.graph.overview import overview
from winded.core.progress import finish
from winded.core.rotation import yaw
from winded.core.skeleton.take import Take

START = Placement(np.array([1.0, 2.0]), 0.5)
LINE = np.array([[0, 0], [12, 0]])
CIRCLE = 3 * np.column_stack([f(np.linspace(0, 2 * np.pi, 100)) for f in (np.cos, np.sin)])


@pytest.fixture(scope="module")
def takes():
    clips = demo_clips()
    return dict(zip(clips, takes_of(clips.values(), clips), strict=True))


@pytest.fixture(scope="module")
def graph(takes):
    return graph_of(takes)


def graph_of(takes, threshold=1.0):
    entries = [
        x if isinstance(x, LibraryClip) else LibraryClip(name, x) for name, x in takes.items()
    ]
    return finish(build(entries[0].take.figure, entries, threshold))


def story(graph, result):
    return [state for state, _ in groupby(graph.states[x] for x in graph.labels[result.sources])]


def speed(take):
    return np.linalg.norm(np.diff(take.root[:, :2], axis=0), axis=1).mean() * take.rate


def upside_down(take):
    rotations = take.rotations.copy()
    rotations[:, 0] = rotation.multiply(
        rotation.from_rotvec(np.array([2.5, 0, 0])), rotations[:, 0]
    )
    return replace(take, rotations=rotations)


def test_the_demo_clips_all_connect(graph):
    assert set(graph.states) == {"idle", "walk", "run", "jump", "punch", "throw"}
    assert not graph.left_out
    assert all(state.is_reachable and state.can_leave for state in overview(graph).states)


def test_clips_without_names_get_their_states_from_their_motion(takes):
    graph = graph_of({str(n): takes[name] for n, name in enumerate(["Idle", "Walk", "Run"])})
    assert [graph.states[graph.labels[v.start + 9]] for v in graph.variants] == [
        "idle",
        "walk",
        "run",
    ]


def test_a_long_take_is_cut_where_it_changes(graph):
    told = ["idle", "walk", "run", "walk", "idle", "punch", "idle"]
    take = finish(perform(graph, START, rate=30, states=told)).take
    cut = graph_of({"": LibraryClip("Outing", take, is_cut=True)})
    found = [state for state, _ in groupby(cut.states[x] for x in cut.labels)]
    assert found == [*told[:5], "outing 1", "idle"]


def test_clips_are_levelled_and_given_root_motion(takes):
    walk = takes["Walk"]
    in_place = replace(
        walk, root=walk.root - np.linspace(*walk.root[[0, -1]] * [1, 1, 0], len(walk))
    )
    graph = graph_of({"Walk": replace(in_place, root=in_place.root + np.array([0, 0, 0.08]))})
    result = finish(follow(graph, LINE, rate=30)).take
    assert speed(result) == pytest.approx(speed(walk), rel=0.04)
    assert result.root[:, 2].mean() == pytest.approx(walk.root[:, 2].mean(), abs=0.01)


def test_cycles_alone_are_joined_by_interpolation(takes):
    graph = graph_of({name: takes[name] for name in ("Idle", "Walk", "Run")})
    links = {(link.source, link.target): link for link in overview(graph).links}
    assert links["walk", "run"].is_interpolated
    told = ["idle", "walk", "run", "walk", "idle"]
    assert story(graph, finish(perform(graph, START, rate=30, states=told))) == told


def test_what_cannot_be_joined_is_left_out_and_explained(takes):
    odd = {"Handstand": upside_down(takes["Idle"]), "Pose": takes["Idle"][:3]}
    graph = graph_of({"Walk": takes["Walk"], "Idle": takes["Idle"], **odd})
    assert set(graph.left_out) == set(odd)
    assert "shorter" in graph.left_out["Pose"]
    assert not next(s for s in overview(graph).states if s.name == "handstand").is_reachable
    with pytest.raises(WindedError, match="no way from 'walk' to 'handstand'"):
        finish(perform(graph, START, rate=30, states=["walk", "handstand"]))


def test_a_higher_threshold_allows_more_transitions(takes):
    strict, loose = (len(graph_of(takes, threshold).transitions) for threshold in (0.5, 2))
    assert strict < loose


@settings(max_examples=12)
@given(st.lists(st.sampled_from(["idle", "walk", "run", "jump", "punch"]), min_size=1, max_size=5))
def test_any_sequence_is_played_in_order(graph, told):
    played = iter(story(graph, finish(perform(graph, START, rate=30, states=told))))
    assert all(state in played for state, _ in groupby(told))


def test_a_sequence_starts_where_the_character_is_and_takes_its_time(graph):
    take = finish(perform(graph, START, rate=24, states=["idle", "walk"], seconds=9)).take
    assert len(take) == 9 * 24 + 1
    np.testing.assert_allclose(take.root[0, :2], START.position, atol=0.08)
    assert yaw(take.rotations[0, 0]) == pytest.approx(START.heading, abs=0.15)


@pytest.mark.parametrize("wanted", [0.8, 1.5, 3.0])
def test_a_speed_is_kept(graph, wanted):
    result = finish(follow(graph, LINE, rate=30, speed=wanted))
    assert speed(result.take) == pytest.approx(wanted, rel=0.03)
    assert story(graph, result) == ["run" if wanted > 2 else "walk"]


def test_a_duration_is_kept_with_stops_and_gaits_along_the_way(graph):
    told = ["idle", "walk", "punch", "run", "idle"]
    result = finish(follow(graph, LINE * 2, rate=30, duration=20, states=told))
    assert len(result.take) == 601
    is_punching = graph.labels[result.sources] == graph.states.index("punch")
    assert abs(result.take.root[is_punching, 0] - 12).max() < 0.3
    np.testing.assert_allclose(result.take.root[-1, :2], [24, 0], atol=0.1)


def test_impossible_speeds_and_turns_get_the_nearest_result_and_a_warning(graph):
    fast = finish(follow(graph, LINE, rate=30, speed=6, states="walk"))
    assert "cannot go that fast" in fast.warnings[0]
    hairpin = finish(follow(graph, np.array([[0, 0], [6, 0], [0, 0.1]]), rate=30, states="run"))
    assert any("No clip turns as sharply" in warning for warning in hairpin.warnings)
    np.testing.assert_allclose(hairpin.take.root[-1, :2], [0, 0.1], atol=0.15)


def check_arrival(result, target, heading):
    """Check that the body stands at the target, with no spin on the way and no twisted foot."""
    take = result.take
    np.testing.assert_allclose(take.root[[0, -1], :2], [START.position, target], atol=0.01)
    assert speed(take[-5:]) < 0.1
    facing = yaw(take.rotations[:, 0])
    assert abs(rotation.wrap(facing[[0, -1]] - [START.heading, heading])).max() < 0.15
    assert abs(rotation.wrap(np.diff(facing))).max() * take.rate < 3.5
    twists = rotation.wrap(yaw(take.world[:, take.figure.pair("foot")]) - facing[:, None])
    assert abs(twists[-1]).max() < 0.5  # the toes point out by 0.15 anyway
    assert not result.warnings


@settings(max_examples=10)
@given(st.floats(0, 1) | st.floats(1, 8), st.floats(-3.1, 3.1), st.floats(-3.1, 3.1))
def test_go_to_target_reaches_any_target_and_stops(graph, distance, bearing, heading):
    target = START.position + distance * np.array([np.cos(bearing), np.sin(bearing)])
    check_arrival(finish(go_to(graph, START, target, rate=30, heading=heading)), target, heading)


def test_a_turn_in_place_is_made_by_stepping(graph):
    result = finish(go_to(graph, START, START.position, rate=30, heading=3.0))
    check_arrival(result, START.position, 3.0)
    balls = result.take.soles()[:, :, 1]
    speeds = np.linalg.norm(np.diff(balls[..., :2], axis=0), axis=-1) * 30
    assert speeds.min(axis=1).max() < 0.02  # one foot or the other is always still
    assert (balls[..., 2].max(axis=0) > 0.03).all()


def test_go_to_target_passes_through_the_waypoints(graph):
    via, target = np.array([[1.0, 5.0], [4.0, 5.0]]), np.array([4.0, 2.0])
    result = finish(go_to(graph, START, target, rate=30, heading=2.0, via=via))
    check_arrival(result, target, 2.0)
    assert np.linalg.norm(result.take.root[:, None, :2] - via, axis=-1).min(axis=0).max() < 0.3


def test_an_act_at_the_target_has_the_requested_heading(graph):
    for target in START.position + np.array([[0.3, 0], [3, 0]]):
        states = [(0, "walk"), (1, "throw")]
        result = finish(go_to(graph, START, target, rate=30, heading=-2.0, states=states))
        assert story(graph, result)[-3:] == ["idle", "throw", "idle"]
        first = np.argmax(graph.labels[result.sources] == graph.states.index("throw"))
        assert abs(rotation.wrap(yaw(result.take.rotations[first, 0]) + 2.0)) < 0.3


def test_an_act_is_played_by_a_whole_clip_rather_than_a_part(takes):
    parts = {"Punch Enter": takes["Idle"][:30], "Punch": takes["Punch"], "Idle": takes["Idle"]}
    graph = graph_of(parts)
    for seed in range(3):
        result = finish(perform(graph, START, rate=30, states=["idle", "punch"], seed=seed))
        assert graph.variants[graph.owners[result.sources[-1]]].name == "Punch"


@pytest.mark.parametrize("states", ["walk", "idle", ["run", "idle", "punch"], CIRCLE])
def test_a_loop_has_no_seam(graph, states):
    if states is CIRCLE:
        take = finish(follow(graph, CIRCLE, rate=24, loop=True)).take
    else:
        take = finish(perform(graph, START, rate=24, states=states, loop=True)).take
    assert rotation.angle(rotation.relative(*take.rotations[[0, -1]])).max() < np.radians(0.2)
    again = replace(take, root=take.root + take.root[-1] - take.root[0])
    jerks = np.linalg.norm(np.diff(Take.joined([take, again[1:]]).heads, 2, axis=0), axis=-1)
    assert jerks[len(take) - 2].max() <= jerks[: len(take) - 2].max()


@pytest.mark.parametrize("share", [0.25, 0.75])
def test_variants_mix_by_their_weights(takes, share):
    walk = takes["Walk"]
    slow = walk.at(np.arange(0, walk.seconds, 0.8 / 30), 30)[7:]
    arm = walk.figure.roles["forearm.L"]
    slow.rotations[:, arm] = rotation.multiply(
        rotation.from_rotvec(np.array([-0.8, 0, 0])), slow.rotations[:, arm]
    )
    graph = graph_of({"Walk": walk, "Walk Slow": slow})
    weights = {"Walk": 4 - 4 * share, "Walk Slow": 4 * share}
    mixed = finish(follow(graph, LINE, rate=30, states=weights)).take
    bends = [rotation.angle(take.rotations[:, arm]).mean() for take in (walk, mixed)]
    assert bends[1] - bends[0] == pytest.approx(0.8 * share, abs=0.05)
    assert speed(mixed) == pytest.approx(speed(walk) / (1 + share / 4), rel=0.03)


@pytest.mark.parametrize(
    ("request_", "complaint"),
    [
        ({"points": [[0, 0]]}, "two or more points"),
        ({"points": [[0, 0], [np.nan, 1]]}, "finite"),
        ({"points": [[1, 1], [1, 1]]}, "0.00 m long"),
        ({"points": [[0, 0], [1e7, 0]]}, "check its units"),
        ({"speed": -1}, "above 0"),
        ({"speed": 1, "duration": 2}, "give one of them"),
        ({"speed": 1e-4}, "the limit is 60"),
        ({"states": "fly"}, "no state 'fly'"),
        ({"states": [(2, "walk")]}, "from 0 to 1"),
        ({"states": {"Walk": 0}}, "weight above 0"),
        ({"seed": 0.5}, "whole number"),
        ({"loop": True}, "ends where it begins"),
    ],
)
def test_bad_requests_are_explained(graph, request_, complaint):
    with pytest.raises(WindedError, match=complaint):
        finish(follow(graph, rate=30, **{"points": LINE} | request_))


@pytest.fixture(scope="module")
def accad(data):
    files = sorted((data / "mocap/accad").glob("*.bvh"))
    return graph_of({f.stem: take for f, take in zip(files, read_takes(files), strict=True)})


@pytest.mark.parametrize("way", [(0.3, 0), (-0.2, 0.2), (0, 0.8), (-1.5, 0), (2, -3)])
def test_recorded_clips_stop_at_a_target_too(accad, way):
    target = START.position + way
    result = finish(go_to(accad, START, target, rate=30, heading=-2.0))
    check_arrival(result, target, -2.0)
    assert set(story(accad, result)) <= {"idle", "walk"}


def test_recorded_sidesteps_keep_their_root_motion(accad):
    take = finish(follow(accad, LINE / 4, rate=30, states="sidestep left")).take
    np.testing.assert_allclose(take.root[-1, :2], [3, 0], atol=0.15)
    assert abs(np.median(rotation.wrap(yaw(take.rotations[:, 0])))) < 0.4


def test_someone_on_a_stool_is_not_idle(takes):
    standing = takes["Idle"]
    feet = standing.figure.pair("foot")
    lowered = replace(standing, root=standing.root + np.array([0, 0.3, -0.12]))
    perched = place_feet(lowered, standing.heads[:, feet], standing.world[:, feet])
    assert graph_of({"01": standing}).states == ("idle",)
    assert graph_of({"01": perched}).states == ("other",)


def test_five_minutes_of_wandering_never_stick_and_repeat_by_seed(accad, record_property):
    graph = accad
    result = finish(perform(graph, START, rate=30, seconds=300, seed=1))
    assert len(result.take) == 9001
    halves = np.array_split(graph.labels[result.sources], 10)
    is_lively = [len(set(half_minute)) > 1 for half_minute in halves]
    record_property("lively half minutes", (sum(is_lively), len(halves)))
    assert all(is_lively)
    first, again, other = (
        finish(perform(graph, START, rate=30, seconds=20, seed=seed)).take for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first.rotations, again.rotations)
    assert abs(first.root - other.root).max() > 1
