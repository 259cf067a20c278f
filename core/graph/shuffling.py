"""Turning and shifting a figure that stands, in small steps. Few libraries have clips of that."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from .. import rotation
from ..arrays import Array
from ..contact.footsteps import STEP_SECONDS, Footsteps
from ..motion.root_motion import RootMotion, on_ground
from ..signals import eased
from .steering import turned
from .stitching import Reel

_STEP_TURN = 0.65  # radians for each step, on average
_STEP_LENGTH = 0.16  # metres, for a grown person


@dataclass(frozen=True)
class Placement:
    position: Array
    """`(2,)`"""
    heading: float
    """Radians about Z. At 0 the figure faces -Y."""

    @property
    def ground(self) -> complex:
        return complex(*self.position)


def seconds_for(turn: float, distance: float = 0.0) -> float:
    """Of shuffling through `turn` radians and over `distance`, in a grown person's metres."""
    steps = np.ceil(np.hypot(turn / _STEP_TURN, distance / _STEP_LENGTH))
    return float(max(steps, 1) + 1) * STEP_SECONDS  # the last step brings the feet together


def leaving(reel: Reel, start: Placement, span: slice, *, is_stepping: bool) -> Reel:
    """At `start` until `span`, and as it was after it."""
    return _placed(reel, start, 0, span, is_stepping)


def arriving(reel: Reel, end: Placement, span: slice, *, is_stepping: bool) -> Reel:
    """As it was until `span`, and at `end` after it."""
    return _placed(reel, end, -1, span, is_stepping)


def _placed(reel: Reel, placement: Placement, frame: int, span: slice, is_stepping: bool) -> Reel:
    """With its first or its last `frame` placed so. The other stays where it is."""
    count, other = len(reel.take), -1 - frame
    # The body moves from the middle of the first step to that of the last.
    margin = is_stepping * STEP_SECONDS * reel.take.rate / 2
    first, last = span.start + margin, span.stop - margin
    done = eased(np.arange(count), (first, last))
    share = done if frame else 1 - done
    turn = rotation.wrap(placement.heading - reel.travel.heading[frame])
    reel = turned(reel, share * turn, reel.travel.ground[other], other)
    shift = placement.ground - on_ground(reel.take.root[frame])
    reel = reel.along(RootMotion(reel.travel.ground + share * shift, reel.travel.heading))
    if not is_stepping:
        return reel
    # The foot on the side that it goes to leads, or the two would cross.
    travel = reel.travel[span]
    leftward = (travel.steps.real / _STEP_LENGTH / reel.take.figure.size).sum()
    leader = int(leftward + travel.turns.sum() / _STEP_TURN < 0)
    steps = Footsteps.in_turn(reel.take, span, cycle((leader, 1 - leader)))
    standing = replace(reel.contacts, planted=reel.contacts.planted.copy())
    standing.planted[span] = True
    return replace(reel, contacts=steps.lift_feet(standing, reel.take.rate))
