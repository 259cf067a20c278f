"""A foot's way through its steps: down on the heel, flat, over the ball, and through the air."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import rotation
from ..arrays import Array, Y
from ..libraries import loading
from ..motion.puppet import MIRROR, OFFSETS, REST
from ..signals import smoothstep
from .plan import STANCE_WIDTH, TOE_OUT, Footstep

_ANKLE_HEIGHT = REST["foot.L"][2]
HEEL = np.array([0.0, 0.04, -_ANKLE_HEIGHT])
"""From the ankle: the point of the sole that a landing foot turns about."""
_BALL = OFFSETS["toe.L"]
_LOADING_SECONDS, _UNLOADING_SECONDS = 0.09, 0.16
_TOE_DROOP = 750  # degrees for each metre under the ball, which keeps the tips off the floor
_INSTANT = 1e-4
_QUARTERS = np.linspace(0, 1, 5)


@dataclass(frozen=True, eq=False)
class Foot:
    """A row for each frame."""

    ankle: Array
    turn: Array
    toe_turn: Array
    ahead: Array
    """The way that it points, over the ground."""
    is_down: Array
    load: Array
    """From 0 in the air to 1 once it can bear the body."""
    pressure: Array
    """Where on the ground it bears."""


def move_foot(side: str, steps: Sequence[Footstep], time: Array, heel: Array) -> Foot:
    """`heel` is raised further by so many degrees, while the foot stands."""
    stances = _Stances(side, steps)
    index = np.searchsorted(stances.lands, time + _INSTANT) - 1
    state = stances.state(index, time, heel)
    for before, step in enumerate(steps):
        aloft = (index == before) & (time > step.leaves)
        share = (time[aloft] - step.leaves) / (step.lands - step.leaves)
        state[aloft] = _swing(stances, before, step, share)
    since, until = time - stances.lands[index], stances.leaves[index] - time
    load = np.clip(np.minimum(since / _LOADING_SECONDS, until / _UNLOADING_SECONDS), 0, 1)
    along = (
        0.045
        + 0.003 * stances.strike[index].clip(max=0) * smoothstep(1 - since / 0.25)
        + 0.0017 * stances.push[index] * smoothstep(1.1 - until / 0.4)
    )
    ankle, heading, pitch = state[:, :3], state[:, 3], state[:, 4]
    turn = _turn(heading, pitch)
    clearance = (ankle + rotation.rotate(turn, _BALL))[:, 2] - REST["toe.L"][2]
    ahead = rotation.rotate(_turn(heading, 0 * heading), -Y)
    return Foot(
        ankle,
        turn,
        _turn(heading, np.minimum(pitch, _TOE_DROOP * clearance)),
        ahead,
        until > -_INSTANT,
        load,
        stances.places[index] + along[:, None] * ahead[:, :2],
    )


class _Stances:
    """The times on the ground: one before the first step, and one after each."""

    def __init__(self, side: str, steps: Sequence[Footstep]) -> None:
        outward = MIRROR[side][0]
        self.places = np.array([(outward * STANCE_WIDTH, 0), *(step.place for step in steps)])
        self.headings = np.array([outward * TOE_OUT, *(step.heading for step in steps)])
        self.lands = np.array([-np.inf, *(step.lands for step in steps)])
        self.strike = np.array([0, *(step.swing.strike for step in steps)])
        self.settle = np.array([1, *(step.swing.settle_seconds for step in steps)])
        self.leaves = np.array([*(step.leaves for step in steps), np.inf])
        self.push = np.array([*(step.swing.push for step in steps), 0])
        self.roll = np.array([*(step.swing.roll_seconds for step in steps), 1])

    def state(self, index: Array, time: Array, heel: Array | float = 0.0) -> Array:
        """Rows of the ankle's place, the heading and the pitch."""
        settling = np.clip(1 - (time - self.lands[index]) / self.settle[index], 0, 1)
        rolling = np.clip(1 - (self.leaves[index] - time) / self.roll[index], 0, 1)
        strike = self.strike[index]
        # A heel waits for the weight; a foot that lands on its ball gives way at once.
        landing = strike * np.where(strike < 0, smoothstep(settling), settling**2)
        pitch, heading = landing + self.push[index] * rolling**2.7 + heel, self.headings[index]
        pivot = np.where(pitch[:, None] < 0, HEEL, _BALL)
        flat, pitched = (rotation.rotate(_turn(heading, p), pivot) for p in (0 * pitch, pitch))
        ankle = np.column_stack([self.places[index], np.full(len(time), _ANKLE_HEIGHT)])
        return np.column_stack([ankle + flat - pitched, heading, pitch])


def _swing(stances: _Stances, before: int, step: Footstep, share: Array) -> Array:
    """States in the air, which carry on from one stance and into the next with no jolt."""
    with loading("SciPy"):
        from scipy.interpolate import CubicSpline

    times = np.array([step.leaves - _INSTANT, step.leaves, step.lands, step.lands + _INSTANT])
    earlier, start, end, later = stances.state(before + np.array([0, 0, 1, 1]), times)
    keys = start + np.array([0, *step.swing.progress, 1])[:, None] * (end - start)
    keys[1:-1, 2], keys[1:-1, 4] = step.swing.heights, step.swing.pitches
    pace = (step.lands - step.leaves) / _INSTANT
    slopes = (1, (start - earlier) * pace), (1, (later - end) * pace)
    return CubicSpline(_QUARTERS, keys, bc_type=slopes)(share)


def _turn(heading: Array, pitch: Array) -> Array:
    return rotation.from_euler(np.radians(np.column_stack([heading, pitch])), "ZX")
