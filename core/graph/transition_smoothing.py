"""Making sure that no joint is jerked harder at a transition than in the clips that it joins."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array, norm, unit
from ..skeleton.take import Take
from .model import RATE, Graph
from .moves import HOLD
from .stitching import Reel, cuts_in

_ROUNDS, _LOOSE_ROUNDS = 20, 10
_DOSE = 0.4
_MARGIN = 0.95
_UNSEEN = 1.0  # m/s² and rad/s²: a joint that its clips hold still has to move a little
_REACH = HOLD + 2  # frames either side of a cut


def calmly_played(graph: Graph, frames: Array, reel: Reel, places: Array, rate: float) -> Take:
    """The reel of `frames` at `places` among them, smoothed at the moments when it is jerked.

    A blend adds little, but a clip's own hardest moment may well fall inside it.
    """
    loose = reel.at(places / RATE, rate)
    take = loose.planted()
    if len(take) < 3:
        return take
    allowed, radius = _allowed(graph, frames, places, rate), max(round(rate / RATE), 1)
    # Steps that were made up are bound to be livelier than the standing clip that they are put in.
    is_made_up = (reel.contacts.planted != graph.contacts[frames]).any(axis=(1, 2))
    is_made_up = signals.widened(is_made_up, _REACH)
    allowed[is_made_up[places[1:-1].astype(int)]] = np.inf
    for done in range(_ROUNDS):
        is_jerked = np.pad((_accelerations(take) > allowed).any(axis=1), 1)
        if not is_jerked.any():
            break
        amounts = signals.envelope(is_jerked.astype(float), 3 * radius)
        if done < _LOOSE_ROUNDS:
            clearance = _softened(loose.contacts.clearance, amounts, radius)
            contacts = replace(loose.contacts, clearance=clearance)
            loose = Reel(_softened_take(loose.take, amounts, radius), loose.travel, contacts)
            take = loose.planted()
        else:  # what is left comes from planting itself, at a knee that is nearly straight
            take = _softened_take(take, _DOSE * amounts, radius)
    return take


def _allowed(graph: Graph, frames: Array, places: Array, rate: float) -> Array:
    """Shaped like `_accelerations`, and infinite away from the cuts."""
    owners, step = graph.owners[frames], places[1] - places[0]
    hardest = {owner: _hardest(graph, owner, step, rate) for owner in np.unique(owners)}
    allowed = np.full((len(places) - 2, 2 * len(graph.take.figure.names)), np.inf)
    for cut in cuts_in(frames):
        near = slice(*np.searchsorted(places[1:-1], (cut - _REACH, cut + _REACH)))
        most = _MARGIN * np.maximum(hardest[owners[cut - 1]], hardest[owners[cut]])
        allowed[near] = np.minimum(allowed[near], np.maximum(most, _UNSEEN))
    return allowed


def _softened_take(take: Take, amounts: Array, radius: int) -> Take:
    rotations = unit(_softened(rotation.continuous(take.rotations), amounts, radius))
    return replace(take, root=_softened(take.root, amounts, radius), rotations=rotations)


def _softened(signal: Array, amounts: Array, radius: int) -> Array:
    mean = signals.moving_average(signals.extend(signal, radius), radius)[radius:-radius]
    return signal + ((mean - signal).T * amounts).T * 0.75


def _hardest(graph: Graph, owner: int, step: float, rate: float) -> Array:
    """By joint, with the clip at the same tempo and rate."""
    variant = graph.variants[owner]
    clip = graph.take[variant.start : variant.stop]
    places = np.arange(max(int((len(clip) - 1) / step) + 1, 3)) * step
    return _accelerations(clip.at(places / RATE, rate)).max(axis=0)


def _accelerations(take: Take) -> Array:
    """`(frames - 2, 2 · bones)`: of each joint's place, and of its angle."""
    turns = 2 * rotation.continuous(take.rotations)
    parts = [norm(signals.second_derivative(x, take.rate)) for x in (take.heads, turns)]
    return np.hstack(parts)
