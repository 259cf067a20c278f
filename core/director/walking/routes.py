"""Path smoothing, from the corners of a way to a line that someone would walk."""

from __future__ import annotations

import numpy as np

from ... import rotation
from ...arrays import TINY, Array
from ...graph import paths
from .outlines import Outlines
from .roadmap import NARROWEST

_SPACING = 0.1  # between a line's points
_WIDENING = 0.5  # metres of room that are asked for with each metre from an end
_ROUNDS = 30  # of pushing the line away from things, and smoothing it
_PUSH = 0.25  # the share of the lacking room that a round makes up; less than all keeps it stable
_VEER = 1.3  # metres in which it turns from its heading onto its way
_VEERS = 1.5, 0.8  # radians. The rest of a turn is made on the spot.


def evenly(points: Array, size: float) -> Array:
    """Resample a line at even steps, for a figure of that size."""
    return paths.evenly(points, _SPACING * size)


def smooth(corners: Array, outlines: Outlines, room: float, size: float) -> Array:
    """Smooth a way like an elastic band, which things push away.

    It settles where it has `room`, or is midway between them.
    """
    line = evenly(_cut_corners(corners, outlines, room, size), size)
    wanted = _room_for(line, corners, outlines, room)
    for _ in range(_ROUNDS):
        away = line - outlines.points[outlines.nearest(line)]
        lacking = np.clip(wanted - abs(away), 0, 2 * _SPACING * size)
        line = line + _PUSH * lacking * away / (abs(away) + TINY)
        line[[0, -1]] = corners[[0, -1]]
        line[1:-1] = (line[:-2] + 2 * line[1:-1] + line[2:]) / 4
    return line


def veer(line: Array, course: float, outlines: Outlines, room: float, size: float) -> Array:
    """Curve a line's start, to set off as nearly along `course` as there is room for."""
    count = min(round(_VEER / _SPACING), len(line) // 2 - 1)
    if count < 4:
        return line
    chord, shares = line[count] - line[0], np.linspace(0, 1, count + 1)
    onward = (line[count + 1] - line[count]) * count / 3
    turn = rotation.wrap(np.array(course - np.angle(chord)))
    least = np.minimum(outlines.clearance(line[: count + 1]), room) - 0.02 * size
    for most in _VEERS:
        first = chord / 3 * np.exp(1j * np.clip(turn, -most, most))
        curve = line[0] + (
            3 * shares * (1 - shares) ** 2 * first
            + 3 * shares**2 * (1 - shares) * (chord - onward)
            + shares**3 * chord
        )
        if (outlines.clearance(curve) >= least).all():
            return np.r_[curve, line[count + 1 :]]
    return line


def _cut_corners(corners: Array, outlines: Outlines, room: float, size: float) -> Array:
    """Drop the corners that can be cut without making the way narrower."""
    own = outlines.clearance(corners)
    own[own >= _room_for(corners, corners, outlines, room)] = room

    def between(first: int, last: int) -> list[int]:
        line = evenly(corners[[first, last]], size)
        narrowest = max(own[first : last + 1].min() - 0.05 * size, NARROWEST * size)
        least = _room_for(line, corners, outlines, narrowest) - 0.02 * size
        if last - first < 2 or (outlines.clearance(line) >= least).all():
            return [last]
        chord = corners[last] - corners[first]
        aside = abs(((corners[first + 1 : last] - corners[first]) * chord.conjugate()).imag)
        furthest = first + 1 + int(aside.argmax())
        return between(first, furthest) + between(furthest, last)

    return corners[[0, *between(0, len(corners) - 1)]]


def _room_for(line: Array, corners: Array, outlines: Outlines, room: float) -> Array:
    """Return the room that each point asks for, which is less near an end that has less."""
    ends = corners[[0, -1]]
    near_ends = outlines.clearance(ends) + _WIDENING * abs(line[:, None] - ends)
    return np.minimum(near_ends.min(axis=1), room)
