"""Find the shortest path that wraps cylinders on given sides, over any leading dimensions.

Seen along the axis, a path is a tangent, an arc and a tangent. Unrolled it is straight, so

    length² = (tangent + radius · arc + tangent)² + (rise along the axis)²

An end that sinks into a cylinder has no tangent. The detour then fades out, with no jump in length
or in its slope, and is gone halfway to the axis.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, cross, dot, norm, unit
from ..signals import smoothstep

_MOST_ROUNDS = 100  # cylinders in series take tens of rounds to settle
_SETTLED = 1e-7  # of the distance between the ends plus a radius: below the moment arms' step


class Obstacle(NamedTuple):
    """A cylinder as one span of a line meets it."""

    centre: Array
    axis: Array
    """The unit axis, signed so that the path runs anticlockwise when seen from its tip."""
    radius: Array
    middle: Array
    """The usual angle round the axis from start to end. The true one is within π of it."""


class Passage:
    """The path from `start` to `end` over one cylinder."""

    def __init__(self, start: Array, end: Array, obstacle: Obstacle) -> None:
        self.start, self.end, self.obstacle = start, end, obstacle
        centre, axis, radius, middle = obstacle
        ends = np.stack([start - centre, end - centre])
        self._heights = dot(ends, axis)
        self._spokes = first, last = ends - self._heights[..., None] * axis
        self._distances = norm(self._spokes)
        self._outside = np.maximum(self._distances, radius)
        self._tangents = np.sqrt(self._outside**2 - radius**2)
        self._leads = np.arctan2(self._tangents, radius)
        angle = np.arctan2(dot(cross(first, last), axis), dot(first, last))
        self.angle = middle + rotation.wrap(angle - middle)
        """The angle round the axis, from start to end."""
        self.arc = self.angle - self._leads[0] - self._leads[1]
        """The angle in contact. Negative where the line runs free."""
        self.clearance = self._distances.min(axis=0) - radius
        """The distance of the nearer end outside the cylinder."""

    def length(self) -> Array:
        flat = self._tangents[0] + self._tangents[1] + self.obstacle.radius * self.arc
        if (self.clearance < 0).any():
            flat = np.where(self.clearance < 0, self._sunk_length(flat), flat)
        rise = self._heights[1] - self._heights[0]
        return np.where(self.arc > 0, np.sqrt(flat**2 + rise**2), norm(self.end - self.start))

    def grip(self) -> Array:
        """Return 1 where the line lies on the cylinder, 0 where straight, and between if sunk."""
        depth = np.maximum(-self.clearance, TINY)
        return self._firmness() * np.clip(self.arc * self.obstacle.radius / depth, 0, 1)

    def points(self, count: int) -> Array:
        """Return `(count, ..., 3)` points between the tangent points, or along a free line."""
        centre, axis, radius, _ = self.obstacle
        steps = np.linspace(0, 1, count).reshape(-1, *[1] * self.arc.ndim)
        round_it = radius * np.abs(self.arc)
        shares = (self._tangents[0] + round_it * steps) / (self._tangents.sum(0) + round_it + TINY)
        angles = self._leads[0] + self.arc * steps
        heights = self._heights[0] + shares * (self._heights[1] - self._heights[0])
        outward = unit(self._spokes[0])
        helix = centre + heights[..., None] * axis + (radius * np.cos(angles))[..., None] * outward
        helix += (radius * np.sin(angles))[..., None] * cross(axis, outward)
        straight = self.start + shares[..., None] * (self.end - self.start)
        return straight + self.grip()[..., None] * (helix - straight)

    def _firmness(self) -> Array:
        """Return 1 while both ends are outside, fading to 0 as one sinks halfway to the axis."""
        return smoothstep(2 * self._distances / (self.obstacle.radius + TINY) - 1).prod(axis=0)

    def _sunk_length(self, flat: Array) -> Array:
        """Continue the detour of ends lifted to the surface along its slope, and fade it out."""
        cosine = np.cos(self.angle)
        lifted, true = (
            np.sqrt(np.maximum(a**2 + b**2 - 2 * a * b * cosine, TINY**2))
            for a, b in (self._outside, self._distances)
        )
        gradient = np.clip((self._outside - self._outside[::-1] * cosine) / lifted, -1, 1)
        detour = flat - lifted + ((self._outside - self._distances) * gradient).sum(axis=0)
        return true + self._firmness() * np.maximum(detour, 0)


def wrap_in_series(start: Array, end: Array, obstacles: Sequence[Obstacle]) -> list[Passage]:
    """Solve each cylinder's passage, between the tangent points on the nearest touched ones.

    The cylinders are solved in turns until none moves, always from the same first guess.
    """
    if len(obstacles) == 1:
        return [Passage(start, end, obstacles[0])]
    goals = [*_first_guess(start, obstacles), end]
    tolerance = _SETTLED * (norm(end - start) + obstacles[0].radius)
    for _ in range(_MOST_ROUNDS):
        passages, earlier = _forward(start, goals, obstacles), goals
        goals = [end]
        for passage in passages[:0:-1]:
            again = Passage(passage.start, goals[0], passage.obstacle)
            goals.insert(0, _contact(again, 0, goals[0]))
        if (norm(np.subtract(goals, earlier)) <= tolerance).all():
            break
    return _forward(start, goals, obstacles)


def total_length(passages: Sequence[Passage]) -> Array:
    """Sum the passages' lengths, each up to where the next one starts."""
    length = passages[-1].length()
    for passage, following in pairwise(passages):
        length = length + passage.length() - norm(passage.end - following.start)
    return length


def polyline(passages: Sequence[Passage], count: int) -> Array:
    """Return `count` points for each cylinder, in order along the line."""
    parts = [passages[0].points(count)]
    for passage in passages[1:]:
        parts.append(Passage(parts[-1][-1], passage.end, passage.obstacle).points(count))
    return np.concatenate(parts)


def _first_guess(start: Array, obstacles: Sequence[Obstacle]) -> list[Array]:
    """Guess that the line reaches each cylinder abreast of it, coming from the one before.

    Aiming at the far end instead would put a tangent point inside a cylinder that overlaps.
    """
    spots = [start]
    for centre, axis, _, _ in obstacles:
        spots.append(centre + dot(spots[-1] - centre, axis)[..., None] * axis)
    return [
        spot + obstacle.radius[..., None] * unit(cross(spot - before, obstacle.axis))
        for (before, spot), obstacle in zip(pairwise(spots[1:]), obstacles[1:], strict=True)
    ]


def _forward(start: Array, goals: Sequence[Array], obstacles: Sequence[Obstacle]) -> list[Passage]:
    passages = [Passage(start, goals[0], obstacles[0])]
    for goal, obstacle in zip(goals[1:], obstacles[1:], strict=True):
        passages.append(Passage(_contact(passages[-1], 1, passages[-1].start), goal, obstacle))
    return passages


def _contact(passage: Passage, which: int, otherwise: Array) -> Array:
    """Return a passage's first or last tangent point, or `otherwise` where the line is free."""
    return np.where(passage.grip()[..., None] > 0, passage.points(2)[which], otherwise)
