"""The poses that an animator holds perfectly still, whether reached by a step or by a spline."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import rotation
from ..arrays import Array, norm
from ..signals import smoothstep
from .motion import Motion

_STILL_SPEED = 0.002  # in m/s and in rad/s: far below any recorded motion
_STEP_SECONDS = 0.25  # the longest move that a step is taken to stand for
_SETTLE_SECONDS = 0.75  # how long a deviation may settle into a long hold
_RELEASE_SECONDS = 0.35  # how long it takes to ease between a hold and a move


@dataclass(frozen=True)
class Holds:
    """The held poses of a motion, as a frame range for each frame."""

    rate: float
    first: Array
    last: Array
    """The first and the last frame of the pose that each frame shows."""

    @classmethod
    def of(cls, motion: Motion) -> Holds:
        turn = 2 * norm(np.diff(rotation.continuous(motion.rotations), axis=0)).max(axis=1)
        moved = np.maximum(turn, norm(np.diff(motion.root, axis=0))) * motion.rate > _STILL_SPEED
        starts = np.flatnonzero(np.concatenate([[True], moved]))
        lengths = np.diff(starts, append=len(motion))
        return cls(
            motion.rate, np.repeat(starts, lengths), np.repeat(starts + lengths - 1, lengths)
        )

    def any(self) -> bool:
        return bool((self.last > self.first).any())

    @property
    def is_stepping(self) -> Array:
        """For each frame, whether it holds a pose that gives way to the next with no in-between."""
        is_held, end = self.last > self.first, len(self.last) - 1
        arrival = np.minimum(self.last + 1, end)
        return is_held & (is_held[arrival] | (arrival == end))

    def splined(self, motion: Motion) -> Motion:
        """Replace each step from one hold to the next by the move that it stands for."""
        frames, is_stepping = np.arange(len(motion)), self.is_stepping
        arrival = np.minimum(self.last + 1, frames[-1])
        if not is_stepping.any():
            return motion
        span = np.minimum(arrival - self.first, _STEP_SECONDS * self.rate).clip(1)
        share = is_stepping * np.clip(1 - (arrival - frames) / span, 0, 1)
        root = motion.root + share[:, None] * (motion.root[arrival] - motion.root)
        rotations = rotation.slerp(motion.rotations, motion.rotations[arrival], share[:, None])
        return Motion(motion.rate, root, rotations)

    def steadied(self, deviation: Array) -> Array:
        """Keep `deviation` still through each hold. In a long one it sags on as fatigue grows."""
        frames = np.arange(len(deviation))
        held = self.last > self.first
        middle = (self.first + self.last) // 2
        settled = np.minimum(self.first + round(_SETTLE_SECONDS * self.rate), middle)
        released = np.maximum(self.last - round(_RELEASE_SECONDS * self.rate), settled)
        is_long = self.last - self.first > 2 * _SETTLE_SECONDS * self.rate
        change = deviation[np.where(is_long, frames.clip(settled, released), middle)] - deviation
        # Between holds, carry the change of each into the move, fading out before the next.
        before = np.maximum.accumulate(np.where(held, frames, -len(frames) * 9))
        after = np.minimum.accumulate(np.where(held, frames, len(frames) * 9)[::-1])[::-1]
        reach = np.minimum(after - before, _RELEASE_SECONDS * self.rate).clip(1)
        steady = deviation + change
        for edge in (before, after):
            share = ~held * np.clip(1 - np.abs(frames - edge) / reach, 0, 1)
            share *= (edge >= 0) & (edge < len(frames))
            steady += smoothstep(share)[:, None, None] * change[edge.clip(0, frames[-1])]
        return steady
