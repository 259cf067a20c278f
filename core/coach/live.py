"""Assessing a performer as they move, from the frames so far."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..skeleton.take import Take
from . import hints, joints, judging, repetitions
from .cyclic_dtw import IDLE, Tracker
from .judging import Comparison
from .pattern import RATE, Pattern
from .repetitions import SIZES
from .script import Script

_RECENT = 4  # frames, whose mean error is shown
_HINT_FRAMES = round(1.5 * RATE)  # long enough to read
_ENDING = 0.9  # of the movement, from where a repetition counts as done


@dataclass(frozen=True, eq=False)
class Feedback:
    """The assessment of one live pose."""

    scores: Array
    """A grade for each of `JOINTS`, for `rules.COLOURS`."""
    coach_time: float
    """The time in the script that matches this pose."""
    count: int
    """The number of whole repetitions so far."""
    hint: str
    """Advice for the performer, which is empty while all is well."""
    is_mirrored: bool


class LiveAssessor:
    """An assessor that follows a performer one pose at a time.

    Give it about 30 poses a second. Anything from 15 to 120 is followed.
    """

    def __init__(self, script: Script, difficulty: str = "normal", *, mirror: bool | None = None):
        self._pattern = Pattern(script)
        self._slacks = [judging.slack_for(difficulty, without_legs=w) for w in (False, True)]
        self._sides = repetitions.sides_of(self._pattern, mirror)
        self._tracker = Tracker(len(self._sides) * len(SIZES), len(self._pattern.times))
        self._recent: deque[tuple[Array, float]] = deque(maxlen=_RECENT)
        self._bounds: Array | None = None
        self._side, self._count, self._is_under_way = 0, 0, False
        self._hint, self._hint_age = "", _HINT_FRAMES

    def push(self, pose: Take) -> Feedback:
        """Assess the last frame of `pose`."""
        pattern, angles = self._pattern, joints.angles_of(pose[-1:])
        phase = 0 if pattern.is_still else self._follow(angles)
        self._recent.append((angles[0], pattern.times[phase]))
        recent, times = map(np.array, zip(*self._recent, strict=True))
        slack = self._slacks[judging.sits_unlike_coach(pattern, recent)]
        is_mirrored = self._sides[self._side]
        comparison = Comparison.of(pattern, recent, times, is_mirrored, slack)
        self._hint_age += 1
        if self._hint_age > _HINT_FRAMES or not self._hint:
            found = hints.for_joints(comparison, slice(-1, None))
            self._hint, self._hint_age = str(found[0]) if found else "", 0
        return Feedback(comparison.grades[-1], times[-1], self._count, self._hint, is_mirrored)

    def _follow(self, angles: Array) -> int:
        """Advance the DTW by a frame, count any finished repetition, and return the phase."""
        pattern, phases = self._pattern, len(self._pattern.times)
        channels = repetitions.channels_of(pattern, angles, self._sides)
        costs = next(repetitions.costs_of(pattern, channels))
        self._tracker.advance(costs)
        state = self._tracker.state
        if state == IDLE:
            phase = 0 if costs[:, 0].min() <= costs[:, -1].min() else phases - 1
        else:
            self._side, phase = state // phases // len(SIZES), state % phases
        seen = channels if self._bounds is None else np.concatenate([self._bounds, channels])
        self._bounds = np.stack([seen.min(axis=0), seen.max(axis=0)])
        done = pattern.progress[phase]
        if 0.4 < done < _ENDING:
            self._is_under_way = True
        elif self._is_under_way and (state == IDLE or not 1 - _ENDING < done < _ENDING):
            self._count += pattern.extent(self._bounds[:, self._side]) >= repetitions.WHOLE_EXTENT
            self._bounds, self._is_under_way = None, False
        return phase
