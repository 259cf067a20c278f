"""Keyframe reduction: where a few key postures best stand for a motion, and their angles."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import rotation
from ..arrays import Array, unit
from ..signals import moving_average, smoothstep
from . import joints
from .script import MOST_POSTURES, angles_between, turns_between

_MOST_SAMPLES = 100  # frames that may become keys, which bounds the time
_NEAR_ENOUGH = np.radians(1.5)  # as RMS: within this and the next, no more keys are tried
_NEVER_FURTHER = np.radians(4.0)  # in any frame
_WORTH_A_KEY = np.radians(0.25)  # the RMS error that a further key must save
_OTHER_JOINTS = 0.02  # their weight, against an important one's
_HIDDEN_TWIST = 0.15  # the least weight of a twist that cannot be seen, so that it stays defined
_FAITHFUL = 0.01  # the weight of a key's own frame, against all frames'
_STRAY = np.radians(15)  # what any large joint may miss by, since those are judged too
_STRAY_WEIGHT = 0.1  # of a miss beyond that, against the important joints' RMS
_NUDGE = 1e-4  # radians, for the finite differences of the jacobian

_LONG_SECONDS = 6.0  # a longer repetition is a routine
_BUSY = np.radians(8.5)  # and so is one whose median joint is missed by more, as RMS
_TOO_ROUGH = np.radians([7, 11])  # as RMS, over the important joints and over all large ones
# in any frame, at any joint: a routine gets keys until it is within this
_ROUTINE_ERROR = np.radians(8)
_MOMENT = 1  # frames either side: a briefer miss is noise


def key_postures(angles: Array, important: list[str], most: int) -> tuple[Array, Array]:
    """Fit as few keys as follow `angles` well, with both ends. Returns frames and angles."""
    frames = np.unique(np.linspace(0, len(angles) - 1, _MOST_SAMPLES).round().astype(int))
    is_important = np.isin(joints.PARTS, important)
    fit = _KeyFit(frames, angles[frames], np.where(is_important, 1.0, _OTHER_JOINTS))
    tried = []
    for keys in fit.placements(most):
        keys = fit.shift_keys(keys, rotation.IDENTITY)
        turns = fit.fit_turns(keys)
        keys = fit.shift_keys(keys, rotation.relative(fit.turns[keys], turns))
        turns = fit.fit_turns(keys)
        misses = fit.misses(keys, turns)
        squares = (misses[:, is_important] ** 2).sum(axis=-1)
        # The other joints are judged too, so the demonstration must not stray far from its script.
        strayed = max(np.linalg.norm(misses[:, joints.IS_LARGE], axis=-1).max() - _STRAY, 0)
        tried.append((np.sqrt(squares.mean()) + _STRAY_WEIGHT * strayed, keys, turns))
        is_near = squares.mean(axis=0).max() < _NEAR_ENOUGH**2 and squares.max() < _NEVER_FURTHER**2
        if is_near and not strayed:
            del tried[:-1]
            break
    _, keys, turns = min(tried, key=lambda each: each[0] + _WORTH_A_KEY * len(each[1]))
    fitted, turn = joints.from_turns(turns), joints.COLUMNS["pelvis"][-1]
    fitted[:, turn] = angles[frames[keys], turn]  # which counts whole turns too
    return frames[keys], fitted


@dataclass(frozen=True, eq=False)
class _KeyFit:
    """The sampled frames of a demonstration, to which keys are fitted."""

    frames: Array
    angles: Array
    weights: Array
    """The weight of each part's error."""

    @cached_property
    def turns(self) -> Array:
        return joints.to_turns(self.angles)

    @cached_property
    def seen(self) -> Array:
        """The visibility of a miss about each axis, `(frames, parts, 3)`."""
        seen = np.ones((*self.turns.shape[:2], 3))
        last = [columns[-1] for columns in joints.COLUMNS.values()]
        seen[..., 2] = np.maximum(joints.visibility(self.angles)[:, last], _HIDDEN_TWIST)
        return seen

    def misses(self, keys: Array, turns: Array) -> Array:
        """Measure the errors of a coach who passes through `turns`, `(keys, ..., parts, 4)`.

        The result is `(..., frames, parts, 3)`.
        """
        coach = np.moveaxis(turns_between(self.frames[keys], turns, self.frames), 0, -3)
        return rotation.to_rotvec(rotation.relative(self.turns, coach)) * self.seen

    def placements(self, most: int) -> Iterator[Array]:
        """Yield the best two keys, the best three and so on, by dynamic programming."""
        spans = self._span_costs()
        totals = spans[0]
        origins: list[Array] = []
        for _ in range(min(most, len(spans)) - 1):
            keys = [len(spans) - 1]
            for origin in reversed(origins):
                keys.append(origin[keys[-1]])
            yield np.array([0, *reversed(keys)])
            ways = totals[:, None] + spans
            totals = ways.min(axis=0)
            origins.append(ways.argmin(axis=0))

    def _span_costs(self) -> Array:
        """Compute the squared error between keys at any two frames, with its best easing."""
        points = joints.features(self.angles) * np.sqrt(self.weights)[:, None]
        points = points.reshape(len(points), -1)
        gram, count = points @ points.T, len(points)
        costs = np.full((count, count), np.inf)
        for span in range(1, count):
            first = np.arange(count - span)[:, None]
            last, between, t = first + span, first + np.arange(span), np.arange(span) / span
            # From the first key: each frame's distance, and how far that takes it towards the last.
            away = gram[between, between] - 2 * gram[between, first] + gram[first, first]
            along = gram[between, last] - gram[between, first] - gram[first, last]
            along += gram[first, first]
            whole = gram[last, last] - 2 * gram[first, last] + gram[first, first]
            shares = np.array([t, smoothstep(t), t * t * (2 - t), t * (1 + t - t * t)])[:, None]
            errors = (away - 2 * shares * along + shares**2 * whole).sum(axis=-1)
            costs[first, last] = errors.min(axis=0)[:, None]
        return costs

    def shift_keys(self, keys: Array, changes: Array) -> Array:
        """Move each key to where the coach's true curve is best, its pose turned by `changes`."""

        def cost(keys: Array) -> float:
            misses = self.misses(keys, rotation.multiply(self.turns[keys], changes))
            return float((misses**2).sum(axis=(0, 2)) @ self.weights)

        least = cost(keys)
        for step in (3, -3, 1, -1):
            for key in range(1, len(keys) - 1):
                while True:
                    moved = keys + step * (np.arange(len(keys)) == key)
                    if np.diff(moved).min() < 1 or (found := cost(moved)) >= least:
                        break
                    keys, least = moved, found
        return keys

    def fit_turns(self, keys: Array) -> Array:
        """Fit the keys' rotations of least error, by Gauss-Newton for all joints at once."""
        count, parts = 3 * len(keys), len(joints.PARTS)
        stiffness = _FAITHFUL * len(self.frames)

        def turned(changes: Array) -> Array:
            """Turn the keys' poses by `(ways, parts, 3 · keys)` rotation vectors."""
            rotvecs = np.moveaxis(changes.reshape(len(changes), parts, -1, 3), 2, 0)
            return unit(rotation.multiply(self.turns[keys, None], rotation.from_rotvec(rotvecs)))

        def residuals(changes: Array) -> Array:
            misses = self.misses(keys, turned(changes)).swapaxes(1, 2)
            misses = misses.reshape(len(changes), parts, -1)
            return np.concatenate([misses, np.sqrt(stiffness) * changes], axis=-1)

        changes = np.zeros((parts, count))
        nudges = _NUDGE * np.eye(count + 1, count, -1)[:, None]
        for _ in range(2):
            found = residuals(changes + nudges)
            jacobian = (found[1:] - found[0]).swapaxes(0, 1) / _NUDGE
            normal = jacobian @ jacobian.swapaxes(1, 2)
            step = np.linalg.solve(normal, jacobian @ found[0, ..., None])
            # The curve's slopes have corners, so a whole step may be too long.
            ways = changes - np.array([0, 0.5, 1])[:, None, None] * step[..., 0]
            changes = ways[(residuals(ways) ** 2).sum(axis=-1).argmin(axis=0), np.arange(parts)]
        return turned(changes[None])[:, 0]


def refine_for_routine(
    angles: Array, rate: float, important: list[str], keys: Array, poses: Array
) -> tuple[Array, Array]:
    """Replace the few keys by as many as it takes, if they follow a routine too roughly.

    Returns the keys' frames and angles.
    """
    frames = np.arange(len(angles))
    misses = joints.errors(angles, angles_between(keys, poses, frames))
    is_important = np.isin(joints.PARTS, important)
    by_joint = np.sqrt((misses[:, is_important] ** 2).mean(axis=0))
    # A routine is long, or busy all over. A joint or two that stray are a sensor's doing.
    is_routine = len(angles) > _LONG_SECONDS * rate or np.median(by_joint) > _BUSY
    squares = [(misses[:, parts] ** 2).mean() for parts in (is_important, joints.IS_LARGE)]
    if not is_routine or (np.sqrt(squares) < _TOO_ROUGH).all():
        return keys, poses
    keys = frames[[0, -1]]
    while True:
        misses = joints.errors(angles, angles_between(keys, angles[keys], frames))
        worst = moving_average(misses, _MOMENT).max(axis=1)
        worst[keys] = 0
        span = np.searchsorted(keys[:-1], frames, side="right") - 1
        is_peak = worst == np.maximum.reduceat(worst, keys[:-1])[span]
        more = np.union1d(keys, frames[is_peak & (worst > _ROUTINE_ERROR)])
        if not len(keys) < len(more) <= MOST_POSTURES:
            return keys, angles[keys]
        keys = more
