"""Jumps in a library: finding their flights, and giving those of games the arc of gravity.

A game's jump is animated in place, for its engine to carry up and down. It hovers, and its feet
may hang through the floor.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, norm
from ..body.model import GRAVITY
from ..motion.root_motion import RootMotion, on_ground
from ..skeleton.take import Take
from .model import RATE
from .stitching import Splice, cuts_in

# Lengths and times are an adult's.
FLIGHT_SECONDS = (0.5, 0.62)
"""The shortest and the longest flight that is made up. They rise by 31 and 47 cm."""

_ALOFT = 0.05  # metres under the lowest sole, to allow for an uneven capture
_SHORTEST = 5  # frames of flight
_STRETCHED = 0.97  # of the hips' standing height: the legs can push no further
_HOVERING = 0.3  # of gravity, and the share of a flight: a body that falls more gently hovers
_IN_PLACE = 0.15  # metres; a flight that goes further may land on something


def aloft(take: Take) -> Array:
    """Mask the frames on which both feet are clear of a floor at height 0."""
    return _clearance(take) > _ALOFT * take.figure.size


def flight_of(take: Take) -> slice | None:
    """Find the longest run of frames off the floor, if it has frames on the floor either side."""
    is_aloft = aloft(take)
    starts, stops = signals.runs(is_aloft)
    lengths = (stops - starts) * (is_aloft[starts] & (starts > 0) & (stops < len(take)))
    longest = lengths.argmax()
    return slice(starts[longest], stops[longest]) if lengths[longest] >= _SHORTEST else None


def arc(ends: Array, steps: int, rate: float) -> Array:
    """List the heights of a free flight between two, with both, at `rate` steps a second."""
    time = np.arange(steps + 1) / rate
    return np.linspace(ends[0], ends[1], steps + 1) + GRAVITY / 2 * time * (time[-1] - time)


def without_hovering(take: Take) -> Take:
    """Make a whole jump fall freely if it hovers in place. Any other is returned as it is."""
    if not (flight := flight_of(take)):
        return take
    falls = -signals.second_derivative(take.root[flight.start - 1 : flight.stop + 1, 2], RATE)
    is_in_place = norm(np.ptp(take.root[flight, :2], axis=0)) < _IN_PLACE * take.figure.size
    if not is_in_place or (falls < _HOVERING * GRAVITY).mean() < _HOVERING:
        return take
    middle = (flight.start + flight.stop) // 2
    return with_gravity(take, middle, middle)


def with_gravity(take: Take, rising: int, falling: int) -> Take:
    """Give a jump a free flight, which begins before frame `rising` and ends after `falling`.

    The middle of a long flight is cut out, and a short one is played more slowly.
    """
    standing = take.root[-1, 2]
    leaves = _last_push(take[:rising], standing)
    lands = len(take) - 1 - _last_push(take[falling:][::-1], standing)
    least, most = np.rint(np.array(FLIGHT_SECONDS) * np.sqrt(take.figure.size) * RATE).astype(int)
    steps = int(np.clip(lands - leaves, max(least, _SHORTEST + 1), max(most, _SHORTEST + 1)))
    if lands - leaves > steps:
        kept = np.r_[: leaves + (steps + 1) // 2 + 1, lands - steps // 2 + 1 : len(take)]
        take = spliced(take, kept, steps // 2)
    else:
        flight = np.linspace(leaves, lands, steps + 1)
        take = take.at(np.r_[:leaves, flight, lands + 1 : len(take)] / RATE, RATE)
    root = take.root + np.outer(np.maximum(-_clearance(take), 0), Z)
    root[leaves : leaves + steps + 1, 2] = arc(root[[leaves, leaves + steps], 2], steps, RATE)
    return _pushed_evenly(replace(take, root=root), leaves)


def _pushed_evenly(take: Take, leaves: int) -> Take:
    """Slow a push that is faster than the flight that it starts, to a steady acceleration."""
    heights, launch = take.root[: leaves + 1, 2], take.root[leaves + 1, 2] - take.root[leaves, 2]
    deepest = leaves - int(heights[::-1].argmin())
    rise = np.maximum.accumulate(heights[deepest:]) - heights[deepest]
    if launch <= 0 or np.diff(rise).max(initial=0) <= launch:
        return take
    shares = np.linspace(0, 1, max(round(2 * rise[-1] / launch), 1) + 1) ** 2
    push = deepest + np.interp(shares * rise[-1], rise, np.arange(len(rise)))
    return take.at(np.r_[:deepest, push, leaves + 1 : len(take)] / RATE, RATE)


def spliced(take: Take, frames: Array, radius: int) -> Take:
    """Play some frames of a take that keeps its heading, blending each cut over `radius`."""
    heading = np.full(len(take), rotation.yaw(take.rotations[0, 0]))
    root_motion, free = RootMotion(on_ground(take.root), heading), np.zeros((len(take), 2, 2), bool)
    radii = np.full(len(cuts_in(frames)), radius)
    return Splice.stitch(take, root_motion, free, frames, radii).take


def _last_push(take: Take, standing: float) -> int:
    """Find the frame after the crouch at which the legs are stretched, or the feet leave."""
    heights = take.root[: max(int(np.r_[aloft(take), True].argmax()), 1), 2]
    deepest = int(heights.argmin())
    return deepest + int(np.r_[heights[deepest:-1] >= _STRETCHED * standing, True].argmax())


def _clearance(take: Take) -> Array:
    return take.soles()[..., 2].min(axis=(1, 2))
