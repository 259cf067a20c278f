"""Quaternions and signal filters, against SciPy and closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from winded.core import arrays, euler, rotation, signals
from winded.core.arrays import unit
from winded.core.skeleton import channels

seeds = st.integers(0, 2**32 - 1)
ORDERS = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]


def turns(seed, count=20):
    return unit(np.random.default_rng(seed).normal(size=(count, 4)))


def scipys(q):
    return Rotation.from_quat(q, scalar_first=True)


def assert_same(a, b):
    assert rotation.angle(rotation.relative(a, b)).max() < 1e-7


@given(seeds)
def test_quaternion_maths_agrees_with_scipy(seed):
    a, b, vectors = turns(seed), turns(seed + 1), turns(seed + 2)[:, 1:]
    assert_allclose(
        rotation.to_matrix(rotation.multiply(a, b)), (scipys(a) * scipys(b)).as_matrix(), atol=1e-12
    )
    assert_allclose(rotation.rotate(a, vectors), scipys(a).apply(vectors), atol=1e-12)
    assert_allclose(rotation.to_rotvec(a), scipys(a).as_rotvec(), atol=1e-12)


@given(seeds)
def test_conversions_round_trip(seed):
    q = np.vstack([turns(seed), np.eye(4)])  # half turns are the hard ones
    assert_same(rotation.from_matrix(rotation.to_matrix(q)), q)
    assert_same(rotation.from_rotvec(rotation.to_rotvec(q)), q)
    assert_same(rotation.from_swing_twist(rotation.to_swing_twist(q)), q)


@given(seeds)
def test_the_shortest_arc_handles_opposite_directions(seed):
    a = unit(turns(seed)[:, 1:])
    for b in (np.roll(a, 1, axis=0), -a):
        assert_allclose(rotation.rotate(rotation.between(a, b), a), b, atol=1e-6)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("axis", range(3))
def test_euler_angles_stay_continuous_through_full_turns(order, axis):
    angles = np.full((200, 3), 0.3)
    angles[:, axis] = np.linspace(0, 14, 200)
    assert_allclose(euler.of_rotations(euler.to_rotations(angles, order), order), angles, atol=1e-6)


@given(seeds, st.sampled_from([*ORDERS, "QUATERNION", "AXIS_ANGLE"]))
def test_channels_rotate_alike_in_every_rotation_mode(seed, mode):
    values = turns(seed)[:, : 3 if mode in ORDERS else 4] * 2
    turned = channels.turned(values, mode, turns(seed + 1))
    expected = rotation.multiply(channels.to_quaternions(values, mode), turns(seed + 1))
    assert_same(channels.to_quaternions(turned, mode), expected)


@pytest.mark.parametrize("rate", [24, 30, 120])
def test_low_pass_halves_the_power_at_its_cutoff_at_any_rate(rate):
    wave = np.sin(2 * np.pi * 7 * np.arange(10 * rate) / rate)
    inner = slice(rate, -rate)
    assert_allclose(signals.low_pass(wave, rate, 7)[inner], wave[inner] / np.sqrt(2), atol=1e-3)


def test_spring_response_matches_the_closed_form():
    time = np.arange(600) / 200
    response = signals.spring_response((time >= 0.5)[:, None] * 1.0, 200, np.array([6.0]))[:, 0]
    since = np.maximum(time - 0.4975, 0)
    assert_allclose(response, 1 - (1 + 6 * since) * np.exp(-6 * since), atol=2e-3)


@given(seeds)
def test_keyframe_reduction_stays_within_its_tolerance(seed):
    signal = np.random.default_rng(seed).normal(size=(300, 1)).cumsum(axis=0).cumsum(axis=0)
    kept = signals.thinned(signal, 5.0)
    assert len(kept) < 100
    assert np.abs(np.interp(range(300), kept, signal[kept, 0]) - signal[:, 0]).max() <= 5.0


@pytest.mark.parametrize("count", [3, 1000])
def test_fast_paths_for_small_arrays_match_the_general_one(count):
    random = np.random.default_rng(count)
    a, b = random.normal(size=(2, count, 3))
    a[0] = 0
    p, q = rotation.from_rotvec(a), rotation.from_rotvec(b)
    for function, *values in [
        (arrays.cross, a, b),
        (arrays.dot, a, b),
        (arrays.unit, a),
        (rotation.from_rotvec, a),
        (rotation.multiply, p, q),
    ]:
        assert np.allclose(function(*values), list(map(function, *values)), rtol=0, atol=1e-14)
    assert np.allclose(arrays.cross(a, b), np.cross(a, b), rtol=0, atol=1e-14)


@pytest.mark.parametrize("count", [3, 300, 1500, 20_000])
def test_every_size_and_layout_of_array_gives_the_same_rotations(count):
    a, b = turns(0, count), np.asfortranarray(turns(1, count))
    vectors = np.random.default_rng(2).normal(size=(3, count)).T
    for left, right in ((a, b), (a[0], b), (a, b[0])):
        product = rotation.to_matrix(rotation.multiply(left, right))
        assert_allclose(product, (scipys(left) * scipys(right)).as_matrix(), atol=1e-12)
    for q, given_vectors in ((b, vectors), (b[0], vectors), (a, vectors[0])):
        expected = scipys(q).apply(given_vectors.copy())
        assert_allclose(rotation.rotate(q, given_vectors), expected, atol=1e-12)


@pytest.mark.parametrize("count", [0, 2, 4, 5, 12])
def test_a_signal_is_extended_by_odd_reflection(count):
    signal = np.random.default_rng(0).normal(size=(5, 2))
    expected = np.pad(signal, [(count, count), (0, 0)], "reflect", reflect_type="odd")
    assert_allclose(signals.extend(signal, count), expected)
