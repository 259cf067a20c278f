"""Unsteadiness: a standing body shifts its weight, a walking one lurches, and the head is loose.

Sizes are for a weakness of 1. A fixed stoop reads as old age, and this is what keeps it alive.
"""

from __future__ import annotations

import numpy as np

from ... import rotation, signals
from ...arrays import Array, X, Z, cross, unit
from ...body.model import GRAVITY
from ...body.segments import INDEX, UPPER
from ..solve.kinetics import RATE, Kinetics
from .secondary_motion import seeded_waves

_HERTZ = 0.07, 0.3  # people shift their weight every few seconds
_SHORT_LOOP = 1.0, 3.0  # seconds; a whole sway in each lap of a shorter loop would be a wobble
_FAVOURED = 0.7  # of the whole sway: the most that a seed favours one side
_SHIFT = np.array([0.04, 0.012])  # statures: of the pelvis, sideways and back
# Degrees about X (forward), Y (to the left) and Z, for each of the waves in `_waves`. The hip that
# bears the weight rises, and the spine curves back over it.
_TURNS = {
    "pelvis": [(0, -7, 0), (3, 0, 0), (0, 0, 0), (0, 0, 0)],
    "spine": [(0, 5, 0), (5, 0, 0), (0, 0, 0), (0, 0, 3)],
    "chest": [(0, 6, 0), (5, 0, 0), (0, 0, 0), (0, 6, 4)],
    "head": [(0, 5, 0), (0, 0, 0), (14, 0, 0), (0, 20, 8)],
}
# Degrees in a gait: forward under each footfall, and over to the side of the foot. The free hip
# drops, and the head lolls after the trunk.
_LURCHES = {"pelvis": (0, -5), "spine": (8, 12), "chest": (8, 12), "head": (10, 12)}
_SPRINGS = np.array([40.0, 22.0, 18.0, 11.0])  # rad/s: each lags a little more than the one below


def sway_of(
    kinetics: Kinetics, amounts: Array, stride: Array, seed: int, period: float | None
) -> tuple[Array, Array]:
    """Make the trunk's turns, as `Sag.turns`, and the pelvis's move in the world.

    `amounts` and `stride` are `(frames,)`: how unsteady the body is, and whether it is in a gait.
    """
    source, support = kinetics.smooth, kinetics.support
    waves = amounts[:, None] * _waves(source.times, seed, period)
    waves[:, 0] *= (1 - stride) * support.bearing
    turns = np.zeros((len(source), UPPER, 3))
    turns[:, [INDEX[name] for name in _TURNS]] = np.einsum(
        "fw,swa->fsa", waves, np.radians(list(_TURNS.values()))
    )

    left, right = support.forces[..., 2].T / (kinetics.body.physique.mass * GRAVITY)
    loads = np.tanh(np.column_stack([left + right - 1, left - right]))
    lurches = signals.spring_response(np.stack([loads] * len(_SPRINGS), axis=1), RATE, _SPRINGS)
    lurches *= (
        np.radians(list(_LURCHES.values())) * (amounts * stride * support.bearing)[:, None, None]
    )
    turns[:, [INDEX[name] for name in _LURCHES], :2] += lurches
    turns[:, 0] = rotation.rotate(source.rotations[:, 0], turns[:, 0])

    back = unit(cross(Z, rotation.rotate(source.rotations[:, 0], X)))
    along = waves[:, :2] * _SHIFT * kinetics.body.physique.height
    return turns, (along[:, :1] * cross(back, Z) + along[:, 1:] * back) * (1 - stride[:, None])


def _waves(times: Array, seed: int, period: float | None) -> Array:
    """Make four slow waves within ±1: the weight, the trunk's heave, the head's nod and loll."""
    waves = seeded_waves(times, (4,), _HERTZ, seed, period)
    waves *= signals.eased(np.array(period), _SHORT_LOOP) if period else 1.0
    favoured = np.random.default_rng([seed, 1]).uniform(-1, 1, 4)
    favoured = _FAVOURED * np.cbrt(favoured) * [1, 0, 0, 1]
    return np.tanh(waves + favoured)  # which dwells on one leg, and then crosses over
