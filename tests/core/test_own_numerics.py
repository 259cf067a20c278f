"""What Winded computes itself for speed gives what SciPy does."""

from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from winded.core import euler
from winded.core.motion.time_map import TimeMap


@pytest.mark.parametrize("count", [2, 3, 40])
def test_resampling_is_pchip(count):
    values = np.random.default_rng(0).normal(size=(count, 50, 3)).round(1)  # with some holds
    rows = np.linspace(0, count - 1, 77)
    expected = PchipInterpolator(np.arange(count), values)(rows)
    assert_allclose(TimeMap(rows).resample(values), expected, atol=1e-12)


@pytest.mark.parametrize("order", list(map("".join, permutations("XYZ"))))
def test_euler_angles_hold_through_gimbal_lock_and_whole_turns(order):
    angles = np.linspace(0, 4 * np.pi, 161)[:, None] * [0.7, 1, -1.3]
    turns = Rotation.from_euler(order, angles)
    found = euler.of_rotations(turns.as_quat(scalar_first=True), order)
    assert (Rotation.from_euler(order, found) * turns.inv()).magnitude().max() < 1e-6
    assert np.abs(np.diff(found, axis=0)).max() <= np.pi
