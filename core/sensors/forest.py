"""Extremely randomised trees, all grown together a level at a time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..progress import Job
from . import features

_ALONE = np.eye(4, dtype=bool)
TREES = np.repeat([*_ALONE, *~_ALONE, [True] * 4], [4] * 4 + [12] * 4 + [16], axis=0)
"""The sensors that each tree asks about. It votes only while all of those are heard."""
_EXAMPLES = 2500  # for each tree at most, which bounds its size and the training time
_TRIES = 10  # random splits at each node; few keep the trees unlike each other
_DEEPEST = 24  # levels, which bounds the time of a vote


@dataclass(frozen=True, eq=False)
class Forest:
    """The trees, as arrays over all their nodes. The roots come first. A leaf is its own child."""

    questions: Array
    thresholds: Array
    children: Array
    answers: Array

    def votes(self, vectors: Array, sensors: Array, labels: int) -> Array:
        """Count the share of the trees that vote for each label, as `(n, labels)`."""
        roots = np.flatnonzero((sensors | ~TREES).all(axis=1))
        rows = np.arange(len(vectors))[:, None]
        nodes = np.tile(roots, (len(vectors), 1))
        for _ in range(_DEEPEST):
            above = vectors[rows, self.questions[nodes]] > self.thresholds[nodes]
            nodes = self.children[nodes, above.view("u1")]
        cells = (rows * labels + self.answers[nodes]).ravel()
        return np.bincount(cells, minlength=rows.size * labels).reshape(-1, labels) / len(roots)


def grow(vectors: Array, labels: Array, random: Generator) -> Job[Forest]:
    """Grow the trees on `(n, features)` examples and their labels."""
    pools = np.array([np.argsort(~features.within(sensors), kind="stable") for sensors in TREES])
    pool_sizes = np.array([features.within(sensors).sum() for sensors in TREES])
    trees, kinds = np.arange(len(TREES)), labels.max() + 1
    rows = np.concatenate([random.permutation(len(labels))[:_EXAMPLES] for _ in TREES])
    nodes = np.repeat(trees, len(rows) // len(trees))
    levels, first = [], 0
    for depth in range(_DEEPEST + 1):
        yield depth / (_DEEPEST + 1)
        count = len(trees)
        tally = np.bincount(nodes * kinds + labels[rows], minlength=count * kinds)
        tally = tally.reshape(count, kinds)
        splits = (tally.sum(axis=1) > tally.max(axis=1)) & (depth < _DEEPEST)
        questions, thresholds = np.zeros(count, int), np.zeros(count, "f4")
        children = np.repeat(first + np.arange(count)[:, None], 2, axis=1)
        levels.append((questions, thresholds, children, tally.argmax(axis=1)))
        if not splits.any():
            break
        rows, nodes = rows[splits[nodes]], (np.cumsum(splits) - 1)[nodes[splits[nodes]]]
        trees, first = trees[splits], first + count
        tried = pools[trees, random.integers(pool_sizes[trees], size=(_TRIES, len(trees)))]
        asked, cuts = _best_splits(vectors, rows, labels[rows], nodes, tried, random)
        questions[splits], thresholds[splits] = asked, cuts
        children[splits] = first + np.arange(2 * len(trees)).reshape(-1, 2)
        nodes = 2 * nodes + (vectors[rows, asked[nodes]] > cuts[nodes])
        order = np.argsort(nodes, kind="stable")
        rows, nodes, trees = rows[order], nodes[order], np.repeat(trees, 2)
    return Forest(*map(np.concatenate, zip(*levels, strict=True)))


def _best_splits(
    vectors: Array, rows: Array, labels: Array, nodes: Array, tried: Array, random: Generator
) -> tuple[Array, Array]:
    """Cut each feature that is `tried` at random, and keep the purest split for each node."""
    count, kinds = tried.shape[1], labels.max() + 1
    firsts = np.searchsorted(nodes, np.arange(count))
    cells, offsets = 2 * nodes * kinds + labels, rows * vectors.shape[1]
    cuts, purities = [], []
    for asked in tried:
        values = vectors.take(offsets + asked[nodes])
        low, high = np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)
        cuts.append(low + (high - low) * (0.05 + 0.9 * random.random(count, "f4")))
        tally = np.bincount(cells + kinds * (values > cuts[-1][nodes]), minlength=2 * count * kinds)
        tally = tally.reshape(-1, kinds)
        purity = np.einsum("ij,ij->i", tally, tally) / np.maximum(np.einsum("ij->i", tally), 1)
        purities.append(purity[::2] + purity[1::2])
    best = np.argmax(purities, axis=0), np.arange(count)
    return tried[best], np.array(cuts)[best]
