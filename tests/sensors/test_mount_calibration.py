"""Calibration, against sensors whose turn on the limb is known."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from winded.core.errors import WindedError
from winded.core.sensors.mount_calibration import calibrate
from winded.core.sensors.placement import ONE_G

RATE = 50
TIMES = np.arange(10 * RATE) / RATE
GAINS = np.array([0.8, 1.0, 1.1, 0.95])


def raised(start, degrees):
    """Gravity in the frame of a limb whose tip swings from -Z towards -Y, the body's front."""
    angles = np.interp(TIMES - start, [0, 0.6, 1.8, 2.4], [0, degrees, degrees, 0])
    turns = Rotation.from_rotvec(np.outer(angles, [-1, 0, 0]), degrees=True)
    assert turns.apply([0, 0, -1])[:, 1].max() < 1e-9
    return turns.inv().apply([0, 0, ONE_G])


POSES = np.stack([raised(2, 90), raised(2, 75), raised(4.5, 35), raised(7, 45)], axis=1)


def strapped(truth, seed, noise=0.2):
    matrices = Rotation.random(4, seed).as_matrix() * GAINS[:, None, None]
    felt = np.einsum("lij,nlj->nli", matrices, truth)
    return felt + np.random.default_rng(seed).normal(0, noise, truth.shape)


@pytest.mark.parametrize("seed", range(8))
def test_two_poses_undo_any_mounting_rotation(seed):
    strapping = calibrate(strapped(POSES, seed), RATE)
    axes = np.repeat(np.eye(3)[:, None], 4, axis=1)
    assert strapping.apply(strapped(axes, seed, noise=0)) == pytest.approx(axes, abs=0.03)
    assert not strapping.warnings


def test_one_pose_gives_the_tilt_and_a_lost_sensor_stays_lost():
    standing = strapped(POSES[: 2 * RATE], 1)
    standing[:, 1] = np.nan
    strapping = calibrate(standing, RATE)
    upright = strapping.apply(standing).mean(axis=0)
    assert upright[[0, 2, 3]] == pytest.approx(np.tile([0, 0, ONE_G], (3, 1)), abs=0.15)
    assert np.isnan(upright[1]).all()
    assert "right arm" in strapping.warnings[0] and "Only the tilt" in strapping.warnings[1]


@pytest.mark.parametrize(
    ("recording", "cause"),
    [
        (POSES[:20], "too short"),
        (strapped(POSES, 0, noise=3), "left arm never kept still"),
        (POSES / ONE_G, "reads 1.0 m/s²"),
        (POSES * 0, "with gravity"),
        (POSES * np.nan, "No sensor"),
    ],
)
def test_a_bad_attempt_is_explained(recording, cause):
    with pytest.raises(WindedError, match=cause):
        calibrate(recording, RATE)
