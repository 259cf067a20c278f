"""How long steps are on slopes and on stairs, and the extra strides that they then need."""

from __future__ import annotations

import numpy as np

from .. import signals
from ..arrays import Array
from ..fatigue.gait.footing import Footing
from ..fatigue.gait.strides import ExtraStrides, Route, whole_strides
from ..motion.root_motion import distances_along
from .profile import Profile

_SHORTENING = 0.5, 0.9  # by which a grade of 1 divides a step's length, less 1: down and up
_MOST_RISE = 0.2, 0.36  # of one step of a walker, and of a runner on the way up
_MOST_DROP = 0.24  # of a runner's step
_NEARLY = 0.25  # of a tread: a step that is so near to reaching another takes it
_SHORTEST = 0.2  # of the step on level ground
_ON_A_SLOPE = 0.55  # the same where there are no treads: a bounding run would hop on the spot
_LONGEST = 1.12
_FLAT = 0.015  # a lesser grade changes nothing
_ON_STAIRS = 0.1  # how readily a step there makes up for whole strides, against one elsewhere
_EASE = 5  # of the profile's points, either side


def route_over(footing: Footing, profile: Profile) -> Route:
    """Plan the steps of each bout of walking or running, so that it ends where it did."""
    marks, extra = distances_along(footing.path), ExtraStrides(footing)
    density, give = _densities(footing, profile, marks)

    def plan(rows: Array) -> Route | None:
        first, last = marks[rows[[0, -1]]]
        is_on = (profile.distances > first) & (profile.distances < last)
        if not (density[is_on] > 1).any():
            return None
        ways = np.r_[first, profile.distances[is_on], last]
        own = (np.interp(ways, profile.distances, each) for each in (density, give))
        return _bout(extra, rows, marks, ways, *own)

    return Route.by_bouts(footing.striding > 0.05, plan)


def step_share(grades: Array) -> Array:
    """Find the share of its length, and so of the speed, that a step keeps on a slope."""
    steep = np.maximum(abs(grades) - _FLAT, 0)
    return 1 / (1 + np.where(grades > 0, _SHORTENING[1], _SHORTENING[0]) * steep)


def _densities(footing: Footing, profile: Profile, marks: Array) -> tuple[Array, Array]:
    """Find how many times as many steps each of the profile's points needs, and how freely."""
    landings = np.flatnonzero((footing.feet[1:] & ~footing.feet[:-1]).any(axis=1))
    if len(landings) < 2:
        return np.ones(len(profile.levels)), np.ones(len(profile.levels))
    ends, grades, size = marks[landings], profile.grades, profile.size
    level = np.interp(profile.distances, (ends[1:] + ends[:-1]) / 2, np.diff(ends))
    level = np.maximum(signals.local_mean(level, 6 * _EASE), 1e-3)
    running = np.interp(profile.distances, marks, footing.running)
    steep = np.maximum(abs(grades) - _FLAT, 0)
    most = _MOST_RISE[0] + running * (
        np.where(grades > 0, _MOST_RISE[1], _MOST_DROP) - _MOST_RISE[0]
    )
    eased = level * step_share(grades)
    lengths = np.minimum(eased, most * size / np.maximum(steep, 1e-6))
    is_stairs = profile.treads < _LONGEST * level
    lengths = np.where(is_stairs, lengths, np.maximum(lengths, _ON_A_SLOPE * level))
    treads = profile.treads[is_stairs]
    lengths[is_stairs] = treads * np.maximum(np.floor(lengths[is_stairs] / treads + _NEARLY), 1)
    density = level / np.maximum(lengths, _SHORTEST * level)
    give = np.where(is_stairs, _ON_STAIRS, 1)
    return signals.rounded(density, _EASE).round(6), signals.rounded(give, _EASE)


def _bout(
    extra: ExtraStrides, rows: Array, marks: Array, ways: Array, density: Array, give: Array
) -> Route:
    """Add whole strides where they fall due, and share out what is over or short."""

    def total(values: Array) -> Array:
        return np.r_[0, np.cumsum(np.diff(ways) * (values[1:] + values[:-1]) / 2)]

    steps = np.gradient(marks)
    stride = min(extra.period(rows), len(rows)) * np.interp(ways, marks, steps)
    owed = np.maximum.accumulate(total((density - 1) / np.maximum(stride, stride.mean() / 2)))
    played = extra.played(rows, np.interp(marks[rows], ways, owed), whole_strides(owed[-1]))
    covered = signals.integral(steps[played])
    mean = max(covered[-1] / (ways[-1] - ways[0]), 1)
    density = density + give * (mean * (ways[-1] - ways[0]) - total(density)[-1]) / total(give)[-1]
    density = mean + (density - mean) / max((mean - density.min()) / (mean - 1 / _LONGEST), 1)
    virtual = total(density)
    reached = np.interp(covered * virtual[-1] / covered[-1], virtual, ways)
    places = np.interp(reached, marks[rows] + 1e-9 * rows, rows)
    places[[0, -1]] = rows[[0, -1]]
    return Route(played, places, 1 - 1 / np.interp(reached, ways, density))
