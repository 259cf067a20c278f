"""Props in tired hands: their masses, and how far they may sink."""

from __future__ import annotations

import numpy as np

from ...arrays import TINY, Array, Z, norm
from ...dynamics.loads import PLACES
from ..posture import Posture
from ..scene import Place, Scene, Thing
from ..unit import State
from . import grips
from .hand import HANDS

_STRAIGHTEST = 0.98  # of an arm's length; a straighter elbow pops
_DEEPEST = 0.4  # metres, for a grown person: a prop does not sink to a surface further below
_BERTH = 0.12  # metres, likewise: a sagging prop may swing onto a surface this far aside
_SLIGHT = 1e-4  # a smaller share is not worth solving the arm for


def masses(scene: Scene) -> Array:
    """Sum the held masses at each of `loads.PLACES`, `(1, 3)` kg."""
    carried = np.zeros((1, len(PLACES)))
    for thing in scene.held:
        hands = [PLACES.index(role) for role in thing.hands]
        carried[0, hands] += grips.mass_of(thing) / len(hands)
    return carried


def sag_to_undo(state: State, ahead: int) -> list[float]:
    """Find the share of each hand's sag to give up, lest what it holds sink into a table.

    It looks `ahead` by that many steps of the course.
    """
    things = (state.scene.in_hand(role) for role in HANDS)
    return [
        _share_to_undo(thing, state, ahead) if thing and thing.holder == role else 0.0
        for role, thing in zip(HANDS, things, strict=True)
    ]


def place_hands(fresh: Posture, tired: Posture, paired: Array, propped: Array) -> Posture:
    """Move tired hands so that a prop in both sinks level, and none sinks into a table.

    `paired` and `propped` are shares for each hand: how far the other is pinned to it, and how
    much of its drop is undone.
    """
    for role, pairing, share in zip(HANDS, paired, propped, strict=True):
        if max(pairing, share) > _SLIGHT:
            goal = tired.position(role)
            if pairing > _SLIGHT:
                goal = goal + pairing * (_lower_wrists(fresh, tired)[HANDS.index(role)] - goal)
            goal = goal + share * (fresh.position(role) - goal) * Z
            tired = tired.reaching(role, goal, tired.rotation(role))
    return tired


def _lower_wrists(fresh: Posture, tired: Posture) -> Array:
    """Lower both wrists alike, within reach. Left to sag, they would swing into the belly."""
    figure = fresh.figure
    wrists, shoulders = figure.pair("hand"), figure.pair("upper_arm")
    carried = fresh.heads[wrists] + tired.root - fresh.root
    spans = carried - tired.heads[shoulders]
    lengths = np.maximum(_STRAIGHTEST * figure.arm_length, norm(spans))
    room = (np.sqrt(lengths**2 - norm(spans[:, :2]) ** 2) + spans[:, 2]).min() + TINY
    drop = (carried - tired.heads[wrists])[:, 2].mean()
    return carried - room * np.tanh(drop / room) * Z


def _share_to_undo(thing: Thing, state: State, ahead: int) -> float:
    """Rate how near a surface lies under a prop's course, from 0 at `_DEEPEST` to 1."""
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
