"""Joint sweeps and anatomical checks for a fitted muscle atlas."""

import numpy as np

from winded.core.muscles import postures
from winded.tools import moment_arms

DEGREE = np.radians(1)


def sweeps(binding, random_ones):
    """Sweep each joint angle alone, then all at once, by at most a degree a step."""
    lower, upper = postures.sweeps(binding, 2).T
    for low, high, alone in zip(lower, upper, np.eye(len(lower)), strict=True):
        yield np.arange(low, high + DEGREE / 2, DEGREE)[:, None] * alone
    for start, end in np.random.default_rng(1).uniform(lower, upper, (random_ones, 2, len(lower))):
        yield np.linspace(start, end, int(np.abs(end - start).max() / DEGREE) + 2)


def swept(tracer, angles):
    """The largest step in any length and change between steps, in metres; the least clearance."""
    poses = postures.pose_by_rows(tracer.muscles.binding, angles)
    lengths = tracer.lengths(poses) * tracer.muscles.binding.metres
    steps = [np.abs(np.diff(lengths, n, axis=0)).max() for n in (1, 2)]
    return steps, tracer.passages(poses)[0][0].clearance.min()


def shares_matched(data, muscles):
    """The share of each published model's moment arms that match: legs, elbow and shoulder."""
    curves = moment_arms.read_curves(data / "muscles" / "moment-arms.csv")
    models = np.array([curve.model for curve in curves])
    matches = np.array(moment_arms.rms_errors(muscles, curves)) <= 1
    return np.array([matches[models == model].mean() for model in dict.fromkeys(models)])


def arm_lines(tracer, start):
    return [i for i, name in enumerate(tracer.names) if name.startswith(start)]


def check_elbows(tracer):
    bending = postures.pose(tracer.muscles.binding, {"elbow_flexion": DEGREE * np.arange(141)})
    steps = np.diff(tracer.lengths(bending), axis=0)
    assert steps[:, arm_lines(tracer, "Biceps long")].max() < 0
    assert steps[:, arm_lines(tracer, "Biceps short")].max() < 0
    assert steps[:, arm_lines(tracer, "Triceps")].min() > 0
