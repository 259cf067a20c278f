"""How many repetitions each joint could sustain, by the fatigue model."""

from __future__ import annotations

import numpy as np

from ..body.model import Physique
from ..body.segments import ALL_JOINTS, ALL_REGIONS
from ..fatigue.model import strength
from ..fatigue.model.endurance import HELD_SECONDS, time_to_exhaustion
from ..fatigue.solve.kinetics import RATE, Kinetics
from ..skeleton.body_fit import BodyFit
from ..skeleton.take import Take

_LONGEST_SECONDS = 3600.0  # the model's rates were fitted to tasks of minutes


def sustainable(repetition: Take, physique: Physique) -> dict[str, float]:
    """Count each joint's repetitions, from fresh and with no rest; inf for over an hour's worth."""
    least = round(2 * HELD_SECONDS * repetition.rate)
    take = repetition[np.arange(len(repetition)).repeat(-(-least // len(repetition)))]
    kinetics = Kinetics.of(BodyFit.of(take, physique), take)
    effort = strength.body_effort(
        np.hstack([kinetics.torques, kinetics.support.torques]), physique, 1.0
    )
    seconds = time_to_exhaustion(effort, RATE, ALL_REGIONS, 0.0, np.zeros(len(ALL_JOINTS)))
    counts = np.floor(seconds * repetition.rate / len(repetition))
    counts[seconds > _LONGEST_SECONDS] = np.inf
    joints = np.array(ALL_JOINTS)
    return {joint: float(counts[joints == joint].min()) for joint in ALL_JOINTS}


def in_words(count: float) -> str:
    return "no limit" if count == np.inf else f"about {float(f'{count:.2g}'):,.0f}"
