"""How a tired body stands under a load: the shoulders drag, the back leans, the knees give."""

from __future__ import annotations

import numpy as np

from ... import rotation, signals
from ...arrays import Array, Z
from ...body.motion import Motion
from ...body.segments import ALL_REGIONS, AS_LEFT, INDEX, UPPER, pair
from ..solve.kinetics import RATE

# Degrees, under a load without end. Half of that shows at `_HEAVY`.
_DRAG = 25
_HUNCH = 10
_LEAN = 24  # forward, which brings a pack over the hips
_LIST = 8  # away from a load in one hand
_HEAVY = np.array([0.07, 0.07, 0.27])  # of the body's mass, at each of `loads.PLACES`
_BUCKLING = 1.1
_TELLING = 0.25  # the weakness at which most of it shows


def under(shares: Array, source: Motion, weakness: Array) -> Array:
    """Pose a weak body under loads that are `(frames, 3)` shares of its mass, as `Sag.turns`."""
    turns = np.zeros((len(weakness), UPPER, 3))
    heavy = signals.moving_average(shares / (shares + _HEAVY), round(RATE / 6))
    upright = rotation.rotate(source.rotations[:, INDEX["chest"]], Z)[:, 2:].clip(0)
    telling = np.tanh(weakness / _TELLING) * signals.moving_average(upright, round(RATE / 4))
    trunk, shoulders = (telling[:, np.array(ALL_REGIONS) == r] for r in ("trunk", "shoulder"))
    left, right, back = heavy.T
    turns[:, pair("clavicle"), 1] = _DRAG * heavy[:, :2] * shoulders * AS_LEFT[pair("clavicle"), 1]
    turns[:, INDEX["spine"], 0] = _LEAN * back * trunk[:, 0]
    turns[:, INDEX["spine"], 1] = _LIST * (right - left) * trunk[:, 0]
    turns[:, INDEX["chest"], 0] = _HUNCH * (left + right) / 2 * trunk[:, 1]
    return np.radians(turns)


def buckling(loads: Array | None, weakness: Array) -> Array | float:
    """Find how much further laden legs of this weakness give, as a share of how far they do."""
    if loads is None:
        return 0.0
    laden = signals.moving_average(np.minimum(loads.sum(axis=1), 1), round(RATE / 6))
    return _BUCKLING * laden / np.hypot(weakness, _TELLING)
