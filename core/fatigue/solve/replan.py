"""Changes of pace: slowing where the work is hard, and stopping to rest.

A pace is given by its `places`: for each new frame, the row of the old frames that it shows.
"""

from __future__ import annotations

import numpy as np

from ... import rotation, signals
from ...arrays import Array
from ...motion.cycles import Cycle
from .chain import Outcome
from .kinetics import RATE, Kinetics

# The time that is added at a weakness of 1: to all motion, and to the hardest.
_ANYWAY, _WHEN_HARD = 0.2, 0.8
_HARD_EFFORT = 0.6
_HALTING_SECONDS = 0.2
_AS_CALM = 0.05  # of the range of speeds


def delays(outcome: Outcome) -> Array:
    """At the source's frames: how much longer each moment takes, as a share, at a Slowing of 1."""
    study, weakness = outcome.study, 1 - outcome.capacity
    strained = weakness * np.minimum(outcome.effort / _HARD_EFFORT, 1)
    hardest = np.sort(strained, axis=1)[:, -3:].mean(axis=1)
    delay = _ANYWAY * weakness.mean(axis=1) + _WHEN_HARD * signals.envelope(hardest, 3)
    is_airborne = study.support.contacts.is_airborne(study.smooth.root, RATE)
    delay *= 1 - signals.envelope(is_airborne * 1.0, 2)
    return np.interp(study.source.times, study.smooth.times, delay).clip(0)


def slowed(delay: Array) -> Array:
    """The places that add `delay` to each frame, rounded to a whole number of frames in all."""
    added = np.r_[0, np.cumsum(delay[1:] + delay[:-1]) / 2]
    rows, extra = np.arange(len(delay)), round(added[-1])
    if not extra:
        return rows * 1.0
    return np.interp(np.arange(len(delay) + extra), rows + added * extra / added[-1], rows)


def resting_row(study: Kinetics, cycle: Cycle) -> tuple[int, bool]:
    """The first of a lap's calmest frames among the best planted, and whether both feet are."""
    turns = study.smooth.rotations
    speed = rotation.angle(rotation.relative(turns[:-1], turns[1:])).mean(axis=1)
    is_down, is_standing = study.support.contacts.double_support()
    speed = np.r_[speed, speed[0]]  # the last frame of a lap is the first of the next
    first = np.argmax(is_down & (speed <= speed[is_down].min() + _AS_CALM * np.ptp(speed)))
    return round(first * study.source.rate / RATE) % cycle.frames, is_standing


def with_rests(count: int, stops: Array, length: int, rate: float) -> Array:
    """The places of `count` rows, easing to a halt of `length` frames at each of `stops`."""
    steps = np.insert(np.ones(count - 1), np.repeat(stops, length), 0)
    places = np.r_[0, np.cumsum(steps)]
    radius = int(min(round(_HALTING_SECONDS * rate), stops[0], count - 1 - stops[-1]))
    margin = radius + 1
    return signals.moving_average(signals.extend(places, margin), radius)[margin:-margin].round(6)
