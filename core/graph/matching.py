"""Pose matching: a feature vector for each frame, and a search for the nearest frames."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import rotation, signals
from ..arrays import Array, dot, norm
from ..motion.root_motion import RootMotion, in_space, on_ground
from ..progress import Job
from ..skeleton.take import Take
from .moves import HOLD

# Lever arms: about how far, in metres, a radian at each joint moves what the eye follows.
_LIMBS = {"thigh": 0.3, "shin": 0.2, "foot": 0.1, "upper_arm": 0.16, "forearm": 0.1, "hand": 0.02}
_TRUNK = {"pelvis": 0.25, "spine": 0.15, "chest": 0.3, "head": 0.1}
_FEET = 0.6  # the weight of the feet's positions, against 1 for the hips'
# A velocity counts as the distance that it covers in this many seconds.
_SECONDS = {"root": 0.15, "feet": 0.07, "hands": 0.035, "turn": 0.05}
_CONTACT = 0.1  # metres that a planted foot counts for, against a lifted one

_WINDOW = 16  # frames; of a window, only the best match for a gate is of any use
_NEAREST = 12  # windows for each gate, which bounds the number of candidates
_NEIGHBOURS = 9  # frames either side of a gate: playing on gets there
_BLOCK_NUMBERS = 2_000_000  # distances computed at a time, to bound memory
_FAR = 1e6  # the squared distance of a barred pair


def features(take: Take, root_motion: RootMotion, contacts: Array) -> Array:
    """Describe each frame by a vector, so that distance tells how badly a cut would show.

    The result is `(frames, n)`, and does not depend on the take's position, heading or size.
    """
    figure, heads = take.figure, take.heads
    facing = np.exp(-1j * root_motion.heading)[:, None]

    def in_root_space(vectors: Array) -> Array:
        return (in_space(on_ground(vectors) * facing) + vectors * [0, 0, 1]) / figure.size

    def velocity(points: Array) -> Array:
        return in_root_space(np.gradient(points, axis=0)) * take.rate

    place, root = in_space(root_motion.ground)[:, None], take.root[:, None]
    feet, hands = (heads[:, figure.pair(part)] for part in ("foot", "hand"))
    support = signals.moving_average(contacts.any(axis=2).astype(float), 1)
    columns = (
        _rotations(take, root_motion),
        in_root_space(root - place),
        in_root_space(feet - place) * _FEET,
        velocity(root) * _SECONDS["root"],
        velocity(feet) * _SECONDS["feet"],
        velocity(hands - root) * _SECONDS["hands"],
        np.gradient(root_motion.heading) * take.rate * _SECONDS["turn"],
        support * _CONTACT,
    )
    return np.hstack([column.reshape(len(take), -1) for column in columns], dtype=np.float32)


def posture_features(vectors: Array) -> Array:
    """Select the features of the body's posture, without those of its phase in the stride."""
    return vectors[:, : 3 * (2 * len(_LIMBS) + len(_TRUNK) + 1)]


def _rotations(take: Take, root_motion: RootMotion) -> Array:
    """Weigh each joint's rotation by its lever arm.

    Two results differ by the sine of half the angle between them, as in equation 10.
    """
    figure = take.figure
    limbs = [bone for part in _LIMBS for bone in figure.pair(part)]
    trunk = [figure.roles.get(part, figure.roles["spine"]) for part in _TRUNK]
    heading = rotation.from_rotvec(root_motion.heading[:, None, None] * [0.0, 0.0, 1.0])
    turns = np.hstack([take.rotations[:, limbs], rotation.relative(heading, take.world[:, trunk])])
    levers = np.r_[np.repeat(list(_LIMBS.values()), 2), list(_TRUNK.values())]
    return 2 * turns[..., 1:] * np.copysign(levers, turns[..., 0])[..., None]


@dataclass(frozen=True)
class Matcher:
    """A nearest-neighbour search among a graph's frames, a block at a time."""

    features: Array
    variants: Array
    """Each frame's variant, as `labels` has its state."""
    labels: Array

    def distances(self, pairs: Array) -> Array:
        """Measure the pose distance within each of `(n, 2)` pairs of frames."""
        blocks = np.array_split(pairs, len(pairs) // 50_000 + 1)
        gaps = (self.features[block[:, 0]] - self.features[block[:, 1]] for block in blocks)
        return np.concatenate([norm(gap) for gap in gaps])

    def nearest(self, frames: Array, among: Array) -> Array:
        """Pair each of a few frames with its best match, as `(n, 2)`."""
        others = self.features[among]
        best = [(x, among[norm(others - self.features[x]).argmin()]) for x in frames if len(among)]
        return np.array(best, int).reshape(-1, 2)

    def match(self, sources: Array, targets: Array) -> Job[Array]:
        """Find candidate transitions from `sources` to `targets`, as `(n, 2)` frames.

        Each source gets its nearest targets, and its nearest in each state. Each window of targets
        gets its nearest source in another clip, so that nothing popular hides it.
        """
        if not (len(sources) and len(targets)):
            return np.zeros((0, 2), int)
        windows = self._windows(targets)
        count, frames = windows.shape[1], windows.ravel()
        columns = np.full(len(self.features), -1)
        columns[frames[frames >= 0]] = np.flatnonzero(frames >= 0)
        # |a - b|² as one product, with the squares as two more features.
        squares = dot(self.features, self.features)
        ones = np.ones_like(squares)
        right = np.column_stack([-2 * self.features[frames], ones[frames], squares[frames]])
        right[frames < 0, -1] = _FAR
        starts, stops = signals.runs(self.labels[windows[0]])

        pairs, arrivals, least = [], np.zeros((count, 2), int), np.full(count, _FAR / 2)
        size = max(_BLOCK_NUMBERS // len(frames), 64)
        for start in range(0, len(sources), size):
            block = sources[start : start + size]
            rows = np.arange(len(block))[:, None]
            squared = np.column_stack([self.features[block], squares[block], ones[block]]) @ right.T
            self._bar_neighbours(squared, block, columns)
            squared = squared.reshape(len(block), _WINDOW, count)
            best = squared.min(axis=1)

            nearest = np.argpartition(best, min(_NEAREST, count) - 1, axis=1)[:, :_NEAREST]
            by_state = [a + best[:, a:b].argmin(axis=1) for a, b in zip(starts, stops, strict=True)]
            chosen = np.column_stack([nearest, *by_state])
            found = windows[squared[rows, :, chosen].argmin(axis=-1), chosen]
            is_found = best[rows, chosen] < _FAR / 2
            pairs.append(np.column_stack([block[is_found.nonzero()[0]], found[is_found]]))

            best[self.variants[block, None] == self.variants[windows[0]]] = _FAR
            better = np.flatnonzero(best.min(axis=0) < least)
            row = best[:, better].argmin(axis=0)
            least[better] = best[row, better]
            found = windows[squared[row, :, better].argmin(axis=-1), better]
            arrivals[better] = np.column_stack([block[row], found])
            yield start / len(sources)
        return np.concatenate([*pairs, arrivals[least < _FAR / 2]])

    def _windows(self, targets: Array) -> Array:
        """Group the targets into windows of consecutive frames, in order of state.

        The result is `(_WINDOW, n)`, padded with -1. A stretch begins with a short window, so that
        there is a way to play all of it.
        """
        is_new = (np.diff(targets) != 1) | (np.diff(self.labels[targets]) != 0)
        starts, stops = signals.runs(np.cumsum(np.r_[0, is_new]))
        place = np.arange(len(targets)) - np.repeat(starts, stops - starts)
        slots = np.where(place < HOLD, place, (place - HOLD) % _WINDOW)
        windows = np.full((_WINDOW, (slots == 0).sum()), -1)
        windows[slots, np.cumsum(slots == 0) - 1] = targets
        return windows[:, np.argsort(self.labels[windows[0]], kind="stable")]

    def _bar_neighbours(self, squared: Array, block: Array, columns: Array) -> None:
        near = (block[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)).clip(0, len(columns) - 1)
        is_barred = (columns[near] >= 0) & (self.variants[near] == self.variants[block, None])
        squared[is_barred.nonzero()[0], columns[near[is_barred]]] = _FAR
