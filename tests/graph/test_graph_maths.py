"""The pieces that motion graphs are made of, against closed forms and brute force."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recorded_takes import takes_of
from scipy.sparse.csgraph import floyd_warshall
from scipy.spatial.distance import cdist

from winded.core import rotation, signals
from winded.core.contact import detection
from winded.core.contact.detection import Contacts
from winded.core.contact.foot_lock import lock_feet
from winded.core.contact.footsteps import Footsteps
from winded.core.demo.clips import demo_clips
from winded.core.graph.matching import Matcher, features
from winded.core.graph.model import Variant
from winded.core.graph.moves import Moves, gates_of, landings_of, only
from winded.core.graph.paths import GroundPath, approach
from winded.core.graph.states import guess_state
from winded.core.motion.dtw import dtw
from winded.core.motion.root_motion import RootMotion, moved
from winded.core.motion.transitions import inertialize_cuts, mixed_rotations
from winded.core.progress import finish

seeds = st.integers(0, 2**31)
angles = st.floats(-3.1, 3.1)


@pytest.fixture(scope="module")
def takes():
    clips = demo_clips()
    return dict(zip(clips, takes_of(clips.values(), clips), strict=True))


def contacts_of(take):
    return Contacts.of(take).planted


def slip(take, held):
    """The most that a ball of a foot moves in a frame while it is held."""
    steps = np.linalg.norm(np.diff(take.soles()[:, :, 1, :2], axis=0), axis=-1)
    return steps[(held[1:] & held[:-1])[..., 1]].max()


@pytest.mark.parametrize(
    ("name", "state"),
    [
        ("Male1_B3_Walk", "walk"),
        ("Male1_C01_StandToRun", "idle to run"),
        ("Male1_B17_Walk2Hop2Walk", "walk to hop to walk"),
        ("Male1_B6_WalkBackwards", "walk back"),
        ("Male1_B20_WalkWithBox", "carry walk"),
        ("Armature|Running", "run"),
        ("JOG_FWD_LOOP", "run"),
        ("Crouch_Idle_Loop", "crouch"),
        ("Left Strafe Walking", "sidestep left"),
        ("Punch_Jab", "punch"),
        ("16_15", ""),
        ("mixamo.com", ""),
        ("Trunk", ""),
    ],
)
def test_states_are_guessed_from_names(name, state):
    assert guess_state(name) == state


@given(st.floats(-5, 5), st.floats(-5, 5), st.integers(2, 60), st.floats(0.5, 20))
def test_a_trend_keeps_a_line_to_its_very_ends(start, slope, count, spread):
    line = start + slope * np.arange(count)
    np.testing.assert_allclose(signals.trend(line, spread), line, atol=1e-6)


@given(st.floats(-1, 1), st.floats(-0.1, 0.1), st.integers(4, 15))
def test_inertialization_spreads_a_cut_along_a_cubic(jump, kink, radius):
    time = np.arange(60.0) - 29.5
    signal = 0.002 * time**2 + (time > 0) * (jump + kink * time)
    blended = inertialize_cuts(signal, np.array([30]), np.array([radius]))
    np.testing.assert_array_equal(blended[abs(time) > radius], signal[abs(time) > radius])
    most = 1.5 * abs(jump) / radius**2 + abs(kink) / (1.2 * radius)
    assert abs(np.diff(blended, 2) - 0.004).max() <= most + 1e-9


@given(angles, st.sampled_from([-1, 1]))
def test_an_even_blend_of_two_rotations_is_half_way(angle, sign):
    turn = rotation.from_rotvec(np.array([0, angle, 0]))
    mixed = mixed_rotations(np.array([rotation.IDENTITY, sign * turn]), np.array([0.5, 0.5]))
    np.testing.assert_allclose(rotation.to_rotvec(mixed), [0, angle / 2, 0], atol=1e-9)


@given(st.floats(0.6, 1.7), st.integers(0, 40))
def test_dtw_recovers_tempo_and_offset(tempo, offset):
    def spiral(frames):
        return np.column_stack([np.sin(frames / 4), np.cos(frames / 4), frames / 20])

    truth = offset + tempo * np.arange(50)
    assert abs(dtw(spiral(truth), spiral(np.arange(140))) - truth).max() <= 1.5


@given(seeds)
def test_blockwise_matching_finds_each_gates_nearest_frame(seed):
    vectors = np.random.default_rng(seed).normal(size=(150, 6)).astype("f4")
    variants = [Variant("a", 0, 70), Variant("b", 70, 150)]
    owners = np.repeat([0, 1], [70, 80])
    gates, landings = gates_of(variants), landings_of(variants)
    pairs = finish(Matcher(vectors, owners, owners).match(gates, landings))
    is_neighbour = (abs(gates[:, None] - landings) <= 9) & (owners[gates, None] == owners[landings])
    nearest = np.where(is_neighbour, np.inf, cdist(vectors[gates], vectors[landings])).argmin(
        axis=1
    )
    assert set(zip(gates, landings[nearest], strict=True)) <= set(map(tuple, pairs))


@given(seeds, st.booleans())
def test_shortest_path_trees_hold_the_cheapest_routes(seed, is_inward):
    random = np.random.default_rng(seed)
    variants = [Variant("a", 0, 40), Variant("b", 40, 95)]
    pairs = np.column_stack([random.choice(f(variants), 25) for f in (gates_of, landings_of)])
    moves = Moves.of(variants, pairs, random.uniform(0, 2, 25))
    costs = moves.cut_costs + 0.1
    matrix = np.zeros((len(moves.gates),) * 2)
    matrix[moves.source, moves.target] = costs
    truth = floyd_warshall(matrix)
    tree = moves.tree(costs, only(np.arange(len(matrix)) == 7), is_inward=is_inward)
    np.testing.assert_allclose(tree.costs, truth[:, 7] if is_inward else truth[7], atol=1e-6)
    for gate in np.flatnonzero(np.isfinite(tree.costs)):
        assert costs[tree.way(gate)].sum() == pytest.approx(tree.totals(costs)[gate])
        assert costs[tree.way(gate)].sum() == pytest.approx(tree.costs[gate], abs=1e-6)


def test_rounding_keeps_a_circle_and_cuts_a_corner_a_little():
    circle = GroundPath.through(3 * np.exp(1j * np.linspace(0, 2 * np.pi, 500)), 1)
    assert abs(abs(circle.rounded(1.3, 1, is_loop=True).points) - 3).max() < 0.002
    corner = GroundPath.through(np.array([0, 4, 4 + 4j]), 1).rounded(1.3, 1)
    np.testing.assert_allclose(corner.points[[0, -1]], [0, 4 + 4j], atol=1e-3)
    assert 0.05 < abs(corner.points - 4).min() < 0.3


@given(angles, angles, st.floats(0.5, 20), angles)
def test_an_approach_leaves_and_arrives_as_asked(course, bearing, distance, arrival):
    target = distance * np.exp(1j * bearing)
    path = approach(0j, course, target, arrival, 1)
    np.testing.assert_allclose(path.points[[0, -1]], [0, target], atol=1e-9)
    assert abs(rotation.wrap(path.courses[[0, -1]] - [course, arrival])).max() < 0.2
    assert abs(np.diff(path.courses)).max() < 0.4


def test_a_walker_is_always_supported_and_a_runner_flies(takes):
    walking, running = (
        contacts_of(takes[name]).any(axis=2).sum(axis=1) for name in ("Walk", "Run")
    )
    assert set(walking) == {1, 2}
    assert set(running) == {0, 1}


@pytest.mark.parametrize("name", ["Walk", "Run"])
def test_the_ground_speed_of_an_in_place_clip_is_found(takes, name):
    take = takes[name]
    velocity = (take.root[-1] - take.root[0]) / take.seconds
    travelled = np.outer(np.arange(len(take)) / take.rate, velocity)[:, None, None]
    belt = detection.belt_velocity(take.soles() - travelled, take.rate)
    np.testing.assert_allclose(belt, -velocity, atol=0.03)
    assert not detection.belt_velocity(take.soles(), take.rate).any()


def test_a_sloping_floor_is_found(takes):
    soles = takes["Walk"].soles()
    floor = 0.08 + 0.015 * soles[..., 1]
    found = detection.floor_under(soles + floor[..., None] * [0, 0, 1], 30)
    np.testing.assert_allclose(found, floor.mean(axis=(1, 2)), atol=0.008)


@given(angles, st.complex_numbers(max_magnitude=100))
def test_features_ignore_position_and_heading(takes, turn, shift):
    take, held = takes["Walk Turn Left"], contacts_of(takes["Walk Turn Left"])
    here = RootMotion.of(take, held)
    there = moved(
        take, here, RootMotion(here.ground * np.exp(1j * turn) + shift, here.heading + turn)
    )
    found = features(there, RootMotion.of(there, held), held)
    np.testing.assert_allclose(found, features(take, here, held), atol=1e-5)


@given(st.floats(0.75, 1.15), st.floats(-0.5, 0.5))
def test_foot_lock_holds_under_a_stretched_and_bent_walk(takes, stride, turn_rate):
    take, held = takes["Walk"], contacts_of(takes["Walk"])
    old = RootMotion.of(take, held)
    new = RootMotion.stepped(stride * old.steps, old.turns + turn_rate / take.rate)
    result = lock_feet(moved(take, old, new), Contacts.of(take))
    assert slip(result, held) < 1e-4
    assert Contacts.of(result).clearance.min() > -1e-4


def test_moving_a_standing_figure_synthesises_steps(takes):
    take = takes["Idle"]
    carried = replace(take, root=take.root + np.linspace([0, 0, 0], [0.5, 0, 0], len(take)))
    standing = Contacts.of(take)
    stepping = Footsteps.catching_up(carried, standing).lift_feet(standing, take.rate)
    result, held = lock_feet(carried, stepping), stepping.planted
    assert held.any(axis=(1, 2)).all()
    assert slip(result, held) < 1e-4
    assert abs(result.soles()[-1] - carried.soles()[-1]).max() < 0.2
