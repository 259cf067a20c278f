"""What tired hands hold: its weight, and how it may sink."""

from __future__ import annotations

import numpy as np

from ...arrays import TINY, Array, Z, norm
from ...dynamics.loads import PLACES
from ..handling import grips
from ..handling.hand import HANDS
from ..posture import Posture
from ..scene import Place, Scene, Thing
from ..unit import State

_STRAIGHTEST = 0.98  # of an arm's length
_DEEPEST, _BERTH = 0.4, 0.12  # metres, for a grown person
_SLIGHT = 1e-4


def masses(scene: Scene) -> Array:
    """`(1, 3)` kg, at `loads.PLACES`."""
    carried = np.zeros((1, len(PLACES)))
    for thing in scene.held:
        hands = [PLACES.index(role) for role in thing.hands]
        carried[0, hands] += grips.mass_of(thing) / len(hands)
    return carried


def propping(state: State, ahead: int) -> list[float]:
    """For each hand, the share of its sag to give up, lest what it holds sink into a table.

    It looks `ahead` by that many steps of the course.
    """
    things = (state.scene.in_hand(role) for role in HANDS)
    return [
        _propping(thing, state, ahead) if thing and thing.holder == role else 0.0
        for role, thing in zip(HANDS, things, strict=True)
    ]


def settled(fresh: Posture, tired: Posture, paired: Array, propped: Array) -> Posture:
    """Both are shares for each hand. One that is `paired` has the other pinned to it."""
    for role, pairing, share in zip(HANDS, paired, propped, strict=True):
        if max(pairing, share) > _SLIGHT:
            goal = tired.position(role)
            if pairing > _SLIGHT:
                goal = goal + pairing * (_let_down(fresh, tired)[HANDS.index(role)] - goal)
            goal = goal + share * (fresh.position(role) - goal) * Z
            tired = tired.reaching(role, goal, tired.rotation(role))
    return tired


def _let_down(fresh: Posture, tired: Posture) -> Array:
    """Both wrists, as far as both arms reach. Left to sag, they would swing into the belly."""
    figure = fresh.figure
    wrists, shoulders = figure.pair("hand"), figure.pair("upper_arm")
    places = fresh.heads[wrists] + tired.root - fresh.root
    spans = places - tired.heads[shoulders]
    lengths = np.maximum(_STRAIGHTEST * figure.arm_length, norm(spans))
    room = (np.sqrt(lengths**2 - norm(spans[:, :2]) ** 2) + spans[:, 2]).min() + TINY
    drop = (places - tired.heads[wrists])[:, 2].mean()
    return places - room * np.tanh(drop / room) * Z


def _propping(thing: Thing, state: State, ahead: int) -> float:
    assert thing.holder and thing.in_hand
    size, course = state.current.figure.size, state.course.root[:ahead]
    corners = Place.of(state.current, thing.holder).times(thing.in_hand).point(thing.corners)
    travel, bottom = (course - course[0]) * (1 - Z), corners[:, 2].min()
    low = corners.min(axis=0) + travel.min(axis=0) - size * np.array([_BERTH, _BERTH, _DEEPEST])
    high = corners.max(axis=0) + travel.max(axis=0) + size * _BERTH * (1 - Z)
    top = low[2]
    for other in state.scene.values():
        apart = norm(other.position - np.clip(other.position, low, high))
        if not other.holder and apart <= norm(abs(other.bounds).max(axis=0)):
            faces = other.surface()
            is_under = ((faces.max(axis=1) >= low) & (faces.min(axis=1) <= high)).all(axis=1)
            top = faces[is_under, :, 2].max(initial=top)
    return float(min((top - low[2]) / (bottom - low[2]), 1))
