"""Linear discriminant analysis with shrinkage, on the features and on random blends of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from . import features

SUBSETS = (np.arange(1, 16)[:, None] >> np.arange(4) & 1).astype(bool)
"""Every choice of sensors that may be left."""
BLENDS = 600  # random nonlinear features, which let a linear model draw curved boundaries
BLENDED = 4  # features in each
_SHRINKAGE = 0.6  # added to each variance, since few takes give a poor covariance


@dataclass(frozen=True, eq=False)
class Discriminant:
    """A classifier with weights for each of `SUBSETS`, as if trained on those sensors alone."""

    picks: Array
    mixes: Array
    biases: Array
    weights: Array
    offsets: Array

    @classmethod
    def fit(cls, vectors: Array, labels: Array, random: np.random.Generator) -> Discriminant:
        # A blend draws on two sensors at most, so that many outlive the loss of one.
        pools = [np.flatnonzero(features.within(pair)) for pair in SUBSETS[SUBSETS.sum(1) <= 2]]
        picks = np.array([random.choice(pools[n % len(pools)], BLENDED) for n in range(BLENDS)])
        mixes = random.standard_normal(picks.shape, "f4")
        biases = 1.4 * random.standard_normal(BLENDS, "f4")
        inputs = _expanded(vectors, picks, mixes, biases)
        means = np.array([inputs[labels == n].mean(axis=0) for n in range(labels.max() + 1)])
        inputs -= means[labels]
        scatter = inputs.T @ inputs / len(inputs) + _SHRINKAGE * np.eye(means.shape[1], dtype="f4")
        weights = np.zeros((len(SUBSETS), *means.T.shape), "f4")
        for subset, sensors in zip(weights, SUBSETS, strict=True):
            plain = features.within(sensors)
            left = np.r_[plain, plain[picks].all(axis=1)]
            subset[left] = np.linalg.solve(scatter[left][:, left], means.T[left])
        return cls(picks, mixes, biases, weights, -(weights * means.T).sum(axis=1) / 2)

    def scores(self, vectors: Array, sensors: Array) -> Array:
        """Compute `(n, labels)` log-likelihoods, up to a constant, from these `sensors` alone."""
        subset = sensors @ [1, 2, 4, 8] - 1
        inputs = _expanded(np.nan_to_num(vectors), self.picks, self.mixes, self.biases)
        return inputs @ self.weights[subset] + self.offsets[subset]


def _expanded(vectors: Array, picks: Array, mixes: Array, biases: Array) -> Array:
    blends = biases + sum(vectors[:, picks[:, n]] * mixes[:, n] for n in range(BLENDED))
    return np.hstack([vectors / 2, np.tanh(blends)])
