"""Recognising a motion that repeats, and what one lap does to its place in the world."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import rotation
from ..arrays import Array, Z, norm
from ..body.motion import Motion

SHORT_SECONDS = 6.0  # up to this, a clip that closes is a game's cycle or one-shot
LONG_SECONDS = 30.0  # beyond this it is a performance

_SAME_POSE = np.radians(0.6)  # exporters round a loop's last frame to their own rate
_CLOSED_SHARE = 0.65  # of a frame's move: a last frame this near the first is a copy of it
_OPEN_SHARE = 1.3  # of a frame's move: a last frame this near the first leads into it
_CLEARLY = 0.6  # of the closed reading's miss, which the open one must beat
# What a lap does less than this is drift, and many laps would add it up.
_LEAST_TURN = np.radians(1.5)
_LEAST_TRAVEL = 0.03  # metres
_LEAST_CLIMB = 0.06  # metres
_PASSING = 0.25  # of the usual speed: a seam that is crossed so fast is no stop
_STILL = np.radians(0.1)  # a second; slower is rounding
_FEWEST_FRAMES = 4  # a seam needs a speed on each side


@dataclass(frozen=True)
class Cycle:
    """A motion's lap, and the root motion from one lap to the next."""

    frames: int
    """The length of a lap: the clip's, or one less if its last frame is its first again."""
    turn: float
    shift: Array
    """A lap takes a point `x` to `x` turned about Z, plus `shift`."""
    closes: bool
    """Whether the end does lead into the start."""

    @classmethod
    def of(cls, motion: Motion) -> Cycle:
        """Find the way in which `motion` comes nearest to repeating."""
        count, turns, root = len(motion), motion.rotations, motion.root
        if count < _FEWEST_FRAMES:
            return cls(count, 0.0, np.zeros(3), closes=False)
        turn, miss = pose_gap(turns[0], turns[-1])
        # The frame that would come next, at the mean of the speeds on either side of the seam.
        back = rotation.from_rotvec(turn * Z)
        starting, ending = (_steps(turns[rows])[0] for rows in (slice(2), slice(-2, None)))
        step = (rotation.rotate(back, starting) + ending) / 2
        coming = rotation.multiply(rotation.from_rotvec(step), turns[-1])
        open_turn, open_miss = pose_gap(turns[0], coming)
        speeds = _size(starting), _size(ending)
        if open_miss < _CLEARLY * miss or miss > max(_SAME_POSE, _CLOSED_SHARE * min(speeds)):
            advance = (rotation.rotate(back, root[1] - root[0]) + root[-1] - root[-2]) / 2
            closes = miss < max(_OPEN_SHARE * max(sum(speeds) / 2, _usual_step(motion)), _SAME_POSE)
            least = max(_LEAST_TURN, 2 * open_miss, max(speeds) / 2)
            return cls._between(count, root[0], root[-1] + advance, open_turn, least, closes)
        return cls._between(count - 1, root[0], root[-1], turn, _LEAST_TURN, closes=True)

    @classmethod
    def _between(
        cls, frames: int, start: Array, end: Array, turn: float, least_turn: float, closes: bool
    ) -> Cycle:
        """Make the cycle from `start` to `end`, without what is too slight to be meant."""
        turn *= abs(turn) > least_turn
        travel = end - start
        is_meant = [norm(travel[:2]) > _LEAST_TRAVEL] * 2 + [abs(travel[2]) > _LEAST_CLIMB]
        turned = rotation.rotate(rotation.from_rotvec(turn * Z), start)
        return cls(frames, turn, start + travel * is_meant - turned, bool(closes))

    def turns(self, laps: Array) -> Array:
        return rotation.from_rotvec(np.multiply.outer(laps * self.turn, Z))

    def shifts(self, laps: Array) -> Array:
        each = rotation.rotate(self.turns(np.arange(laps.max())), self.shift)
        return np.vstack([np.zeros(3), np.cumsum(each, axis=0)])[laps]

    def points(self, points: Array, count: int) -> Array:
        """Carry `(frames, ..., 3)` points on for `count` frames."""
        laps, rows = np.divmod(np.arange(count), self.frames)
        spread = (slice(None), *[None] * (points.ndim - 2))
        return rotation.rotate(self.turns(laps)[spread], points[rows]) + self.shifts(laps)[spread]

    def rotations(self, rotations: Array, count: int) -> Array:
        """Carry `(frames, 4)` rotations in the world on for `count` frames."""
        laps, rows = np.divmod(np.arange(count), self.frames)
        return rotation.multiply(self.turns(laps), rotations[rows])


def is_meant_to_loop(motion: Motion, build_up: float) -> bool:
    """Guess whether a motion that closes, and that nobody has marked, is a loop.

    A short one is a cycle or a game's one-shot, and either must end as it began. A long one that
    comes to a stop is a performance, and so is one that is asked to tire faster than life.
    """
    seconds = motion.times[-1] - 1e-3
    if seconds <= SHORT_SECONDS:
        return True
    if seconds > LONG_SECONDS or build_up > 1:
        return False
    at_seam = min(_size(_steps(motion.rotations[rows])[0]) for rows in (slice(2), slice(-2, None)))
    return at_seam > max(_PASSING * _usual_step(motion), _STILL / motion.rate)


def pose_gap(first: Array, second: Array) -> tuple[float, float]:
    """Find the turn about Z from one `(bones, 4)` pose to another, and the angle that it leaves."""
    change = rotation.multiply(second, rotation.inverse(first))
    turn = float(np.angle(np.exp(1j * rotation.yaw(change)).sum()))
    return turn, _size(
        rotation.to_rotvec(rotation.multiply(rotation.from_rotvec(-turn * Z), change))
    )


def _steps(rotations: Array) -> Array:
    return rotation.turn_from(rotations[:-1], rotations[1:])


def _size(rotvecs: Array) -> float:
    return float(np.sqrt((rotvecs**2).sum(axis=-1).mean()))


def _usual_step(motion: Motion) -> float:
    some = np.arange(0, len(motion) - 1, max(len(motion) // 200, 1))
    angles = rotation.angle(rotation.relative(motion.rotations[some], motion.rotations[some + 1]))
    return float(np.median(np.sqrt((angles**2).mean(axis=1))))
