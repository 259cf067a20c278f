"""How a tired body stands under a load: the shoulders drag, the back leans, the knees give.

`loads` are `(frames, 3)` shares of the body's mass, at `dynamics.loads.PLACES`.
"""

from __future__ import annotations

import numpy as np

from ... import rotation, signals
from ...arrays import Array, Y, Z, dot
from ...body.motion import Motion
from ...body.segments import ALL_REGIONS, AS_LEFT, INDEX, UPPER, pair
from ..solve.kinetics import RATE

# Degrees, under a load without end. Half of that shows at `_HEAVY`.
_DRAG = 25  # a shoulder goes down with what its hand holds
_HUNCH = 10  # under what hangs at the sides
_LEAN = 24  # forward, which brings a pack over the hips
_LEAN_BACK = 12  # which does the same for a box in front
_DRAW_IN = 10  # the upper arms go back, to shorten that box's lever
_LIST = 8  # away from a load in one hand
_HEAVY = np.array([0.07, 0.07, 0.27])  # of the body's mass: 5 kg in a hand, or a 20 kg pack
_BUCKLING = 1.1  # so a pack of a third of the body's mass about doubles a fresh leg's give
_TELLING = 0.25  # the weakness at which most of it shows
_EASE_FRAMES = round(RATE / 6)  # a body takes up a load no faster


def heaviness(loads: Array) -> Array:
    """Rate each load from 0 to 1, for one without end."""
    return signals.moving_average(loads / (loads + _HEAVY), _EASE_FRAMES)


def in_both_hands(loads: Array) -> Array:
    """Judge whether both hands bear a heavy load: `(frames,)`, from 0 to 1."""
    return signals.eased(loads[:, :2].min(axis=1) / _HEAVY[0], (0.2, 0.8))


def carrying(loads: Array, source: Motion) -> Array:
    """Judge whether a heavy thing is carried in front, in both hands: `(frames,)`, from 0 to 1."""
    forearms = rotation.rotate(source.rotations[:, pair("forearm")], -Z)
    ahead = dot(forearms, rotation.rotate(source.rotations[:, :1], -Y)).min(axis=1)
    return signals.rounded(in_both_hands(loads) * signals.eased(ahead, (0.15, 0.45)), _EASE_FRAMES)


def under(loads: Array, source: Motion, weakness: Array) -> Array:
    """Pose a weak body under its loads, as `Sag.turns`."""
    turns = np.zeros((len(weakness), UPPER, 3))
    heavy = heaviness(loads)
    upright = rotation.rotate(source.rotations[:, INDEX["chest"]], Z)[:, 2:].clip(0)
    telling = np.tanh(weakness / _TELLING) * signals.moving_average(upright, round(RATE / 4))
    trunk, shoulders = (telling[:, np.array(ALL_REGIONS) == r] for r in ("trunk", "shoulder"))
    (left, right, back), in_front = heavy.T, carrying(loads, source)
    both = (left + right) / 2
    turns[:, pair("clavicle"), 1] = _DRAG * heavy[:, :2] * shoulders * AS_LEFT[pair("clavicle"), 1]
    turns[:, INDEX["spine"], 0] = (_LEAN * back - _LEAN_BACK * both * in_front) * trunk[:, 0]
    turns[:, INDEX["spine"], 1] = _LIST * (right - left) * trunk[:, 0]
    turns[:, INDEX["chest"], 0] = _HUNCH * both * (1 - in_front) * trunk[:, 1]
    turns[:, pair("upper_arm"), 0] = _DRAW_IN * (both * in_front)[:, None] * shoulders
    return np.radians(turns)


def buckling(loads: Array | None, weakness: Array) -> Array | float:
    """Find how much further laden legs of this weakness give, as a share of how far they do."""
    if loads is None:
        return 0.0
    laden = signals.moving_average(np.minimum(loads.sum(axis=1), 1), _EASE_FRAMES)
    return _BUCKLING * laden / np.hypot(weakness, _TELLING)
