"""One repetition's score: what a trainer would hold against it, summed.

Errors count against how much they vary between people who do an exercise well. That is little for
the trunk and much for an arm, and three times as much for how someone stands as for how they move.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..signals import smoothstep
from . import joints
from .joints import IS_END, JOINTS, kind_of
from .judging import Comparison, by_joint
from .repetitions import WHOLE_EXTENT, Attempt

_SPREAD_OF = {"trunk": 0.4, "neck": 0.4, "hip": 0.5}  # in tolerances; 1 for the rest
_SPREADS = np.array([_SPREAD_OF.get(kind_of(joint), 1.0) for joint in JOINTS])
# wrists and ankles count for little, since cameras track them badly
_WEIGHTS = np.where(IS_END, 0.1, 1.0)
_LEANS = np.concatenate([joints.COLUMNS[joint][:2] for joint in ("trunk", "neck")])
# The weights of three faults, against 1 for the movement's shape.
_HABIT = 0.3  # an error that is there at rest too
_SWAY = 0.6  # more leaning of the trunk and the neck than the coach's
_SHORTFALL = 2.5  # the share of the range that is not covered
_HALF_SCORE_FAULT = 3.2  # the sum of the faults that halves the score
_HALF_SCORE_EXCESS = 7.0  # the worst joint's RMS error that does so, in tolerances
_PLAINLY_WRONG = 1.6  # tolerances, from where one joint alone costs part of the score
# Shares of the score. A straight knee bends by 25° where a floor or a rig is 2 cm off.
_RED_COSTS = np.array([0.05 if kind_of(joint) == "knee" else 0.2 for joint in JOINTS]) * ~IS_END
_SAMPLES = 40  # the fewest frames that a repetition is scored on


def score(attempt: Attempt, comparison: Comparison) -> float:
    """Score a repetition, from 1 down. It falls with every error, and never reaches 0."""
    frames = _evenly(attempt.phases)
    corrections, tolerances = comparison.corrections[frames], comparison.tolerances[frames]
    spreads, weights = _SPREADS * tolerances, _WEIGHTS * np.isfinite(tolerances[0])

    def size(errors: Array) -> float:
        by_frame = by_joint(errors) / spreads
        return float(np.average(np.sqrt((by_frame**2).mean(axis=0)), weights=weights))

    habit = np.concatenate([corrections[:3], corrections[-3:]]).mean(axis=0)
    both = comparison.angles, comparison.wanted
    own, asked = (np.ptp(angles[frames][:, _LEANS], axis=0) for angles in both)
    sway = ((own - asked).clip(0) / spreads.mean(axis=0)[joints.PART_OF[_LEANS]]).mean()
    shortfall = (1 - attempt.extent) / comparison.slack.min()
    fault = size(corrections - habit) + _HABIT * size(habit) + _SWAY * sway + _SHORTFALL * shortfall

    # A mean over the body would forgive one joint that is plainly wrong.
    redness = smoothstep(comparison.excess.max(axis=0) - _PLAINLY_WRONG)
    done = 0.1 + 0.9 * smoothstep(np.array(attempt.extent / WHOLE_EXTENT))
    worst = np.sqrt((comparison.excess[frames][:, ~IS_END] ** 2).mean(axis=0)).max()
    odds = (fault / _HALF_SCORE_FAULT) ** 4 + (worst / _HALF_SCORE_EXCESS) ** 4
    return float(done * (1 - (_RED_COSTS * redness).max()) / (1 + odds))


def _evenly(phases: Array) -> Array:
    """Pick frames at even steps of the coach's time, so that a pause weighs nothing."""
    frames = np.arange(len(phases))
    rising = phases + 1e-3 * frames
    steps = np.linspace(rising[0], rising[-1], max(_SAMPLES, int(np.ptp(phases)) // 2))
    return np.round(np.interp(steps, rising, frames)).astype(int)
