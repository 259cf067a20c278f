"""The work that a walk is for, and the trial of places to stop at for it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ... import rotation
from ...arrays import Array, Z
from ...motion.root_motion import FORWARD, in_space, on_ground
from ..handling.reaches import Prospect
from ..posture import Posture

_TRIALS = 3  # of each set of places, at most, since a trial plans the whole reach
_ALIKE = 0.08  # metres, for a grown person: a place this near to one that was tried is no different
_NEARER = 0.06  # likewise: how much nearer the next place must be, if the work was too far
_PLACE_COST = 0.15  # what a place's own cost counts for, against the strain of the work there


class Errand(NamedTuple):
    """The work of the next instruction."""

    points: list[Array]
    """Where it could be done, the best first."""
    trial: Callable[[Posture, Array], Prospect] | None = None
    """Plans the work at a point for a standing body, if its unit can."""


class Candidates(NamedTuple):
    """Places on the ground from which to work at a point, the cheapest first."""

    point: Array
    places: Array
    costs: Array
    grounds: Array
    """The ground's height at each."""


def heading_along(direction: Array | complex) -> Array:
    """Return the heading that faces along a direction on the ground."""
    return np.asarray(np.angle(direction / FORWARD))


def best_tried(
    errand: Errand, offers: Iterable[Candidates], standing: Posture
) -> tuple[complex, Array] | None:
    """Try the work from place after place, until it is easy.

    Returns the best place with its point of work, or `None` if none serves.
    """
    assert errand.trial
    size, best, least = standing.figure.size, None, np.inf
    for point, places, costs, grounds in offers:
        is_left, away = np.ones(len(places), bool), abs(places - on_ground(point))
        for _ in range(_TRIALS):
            if not is_left.any():
                break
            at = is_left.argmax()
            prospect = errand.trial(_standing_at(standing, places[at], grounds[at], point), point)
            if (cost := prospect.strain + _PLACE_COST * costs[at]) < least:
                best, least = (complex(places[at]), point), cost
            if not prospect.strain:
                return best
            is_left &= abs(places - places[at]) > _ALIKE * size
            if prospect.is_too_far:
                is_left &= away < away[at] - _NEARER * size
    return best


def _standing_at(standing: Posture, place: complex, ground: float, faced: Array) -> Posture:
    """Move a standing body to a place, facing a point."""
    turn = heading_along(on_ground(faced) - place) - rotation.yaw(standing.world[0])
    height = standing.root[2] + ground - standing.underfoot
    world = rotation.multiply(rotation.from_rotvec(turn * Z), standing.world)
    return Posture(standing.figure, in_space(np.array(place)) + height * Z, world)
