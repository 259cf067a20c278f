"""Dynamic time warping (DTW) that goes round and round a script, a frame at a time.

The DTW of `motion.dtw` matches one pass at half to twice the speed. A performer may also wait, hold
a posture for any time, repeat, and change ways: the side and the size of the movement.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ..arrays import Array

IDLE = -1  # the state between repetitions
_STEPS = np.arange(5)  # phases to a frame: from holding still to four times the coach's speed
# Costs are in shares of the exercise's reach, for a frame.
_STEP_COSTS = 0.01 * np.abs(_STEPS - 1)  # so that the coach's own speed wins a tie
_ELSEWHERE = 0.25  # beyond the best match, for doing something else
_CUT_SHORT = 0.15  # for each phase that comes before the recording starts


class Tracker:
    """Online DTW over several ways of doing an exercise.

    A state is `IDLE`, or `way * phases + phase`: a repetition takes one way throughout.
    """

    def __init__(self, ways: int, phases: int):
        self._margin = len(_STEPS) - 1
        self._totals = np.full((ways, self._margin + phases), np.inf)
        self._totals[:, self._margin :] = _CUT_SHORT * np.arange(1, phases + 1).clip(None, 30)
        self._idle = 0.0
        windows = np.lib.stride_tricks.sliding_window_view(self._totals, phases, axis=1)
        self._before = windows[:, ::-1]

    @property
    def state(self) -> int:
        """The likeliest state, from the frames so far."""
        totals = self._totals[:, self._margin :]
        return IDLE if self._idle <= totals.min() else int(totals.argmin())

    def advance(self, costs: Array) -> tuple[Array, int]:
        """Add one frame's `(ways, phases)` distances.

        Returns the step that led to each state, and the state that led to idling or a new start.
        """
        way = int(self._totals[:, -1].argmin())
        ended = self._totals[way, -1]
        source = IDLE if self._idle <= ended else (way + 1) * costs.shape[1] - 1
        between = self._totals[:, self._margin - 1] = min(self._idle, ended)
        arrivals = self._before + _STEP_COSTS[:, None]
        self._totals[:, self._margin :] = arrivals.min(axis=1) + costs
        self._idle = between + min(costs[:, 0].min(), costs[:, -1].min(), costs.min() + _ELSEWHERE)
        return arrivals.argmin(axis=1).astype(np.int8), source


def track(costs: Iterable[Array], ways: int, phases: int) -> Array:
    """Find each frame's likeliest state with hindsight, by backtracking."""
    tracker = Tracker(ways, phases)
    history = [tracker.advance(frame) for frame in costs]
    state, states = tracker.state, []
    for steps, source in reversed(history):
        states.append(state)
        step = int(steps.flat[state])
        state = source if state == IDLE or step > state % phases else state - step
    return np.array(states[::-1])


def match(costs: Array, is_cut: tuple[bool, bool] = (False, False)) -> Array:
    """Find each frame's phase in a single pass, which `is_cut` at its start or end or is whole."""
    count, phases = costs.shape
    steps = np.arange(max(len(_STEPS), -(-phases // max(count - 1, 1)) + 1))
    margin, fares = len(steps) - 1, _STEP_COSTS[0] * np.abs(steps - 1)[:, None]
    totals = np.full(margin + phases, np.inf)
    totals[margin : None if is_cut[0] else margin + 1] = 0
    before = np.lib.stride_tricks.sliding_window_view(totals, phases)[::-1]
    taken = np.zeros(costs.shape, np.int16)
    for frame, row in enumerate(costs):
        ways = before + fares
        taken[frame], totals[margin:] = ways.argmin(axis=0), ways.min(axis=0) + row
    phase, found = int(totals[margin:].argmin()) if is_cut[1] else phases - 1, np.zeros(count, int)
    for frame in reversed(range(count)):
        found[frame] = phase
        phase -= int(taken[frame, phase])
    return found
