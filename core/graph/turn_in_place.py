"""Turning and shifting a figure that stands, in small steps. Few libraries have clips of that."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from .. import rotation
from ..arrays import Array
from ..contact.footsteps import STEP_SECONDS, Footsteps
from ..motion.root_motion import on_ground
from ..signals import eased
from .steering import turn_heading
from .stitching import Splice

_STEP_TURN = 0.65  # radians for each step on average, so that the legs do not twist
_STEP_LENGTH = 0.16  # metres on an adult: a shuffle, well short of a stride


@dataclass(frozen=True)
class Placement:
    """Where a figure stands on the ground, and its heading."""

    position: Array
    """The x and y, in metres."""
    heading: float
    """The angle about Z, in radians. At 0 the figure faces -Y."""

    @property
    def ground(self) -> complex:
        return complex(*self.position)


def seconds_for(turn: float, distance: float = 0.0) -> float:
    """Time a shuffle through `turn` radians and over `distance`, in an adult's metres."""
    steps = np.ceil(np.hypot(turn / _STEP_TURN, distance / _STEP_LENGTH))
    return float(max(steps, 1) + 1) * STEP_SECONDS  # the last step brings the feet together


def place_end(
    splice: Splice, placement: Placement, frame: int, span: slice, *, is_stepping: bool
) -> Splice:
    """Move the first (0) or the last (-1) `frame` to `placement`, easing over `span`.

    The other end stays where it is. `is_stepping` adds the footsteps that carry the body there.
    """
    count, other = len(splice.take), -1 - frame
    # The body moves from the middle of the first step to that of the last.
    margin = is_stepping * STEP_SECONDS * splice.take.rate / 2
    first, last = span.start + margin, span.stop - margin
    done = eased(np.arange(count), (first, last))
    share = done if frame else 1 - done
    turn = rotation.wrap(placement.heading - splice.root_motion.heading[frame])
    splice = turn_heading(splice, share * turn, splice.root_motion.ground[other], other)
    shift = placement.ground - on_ground(splice.take.root[frame])
    ground = splice.root_motion.ground + share * shift
    splice = splice.along(replace(splice.root_motion, ground=ground))
    if not is_stepping:
        return splice
    # The foot on the side that it goes to leads, or the two would cross.
    root_motion = splice.root_motion[span]
    leftward = (root_motion.steps.real / _STEP_LENGTH / splice.take.figure.size).sum()
    leader = int(leftward + root_motion.turns.sum() / _STEP_TURN < 0)
    steps = Footsteps.in_turn(splice.take, span, cycle((leader, 1 - leader)))
    standing = replace(splice.contacts, planted=splice.contacts.planted.copy())
    standing.planted[span] = True
    return replace(splice, contacts=steps.lift_feet(standing, splice.take.rate))
