"""The fused hidden Markov model: arms and legs as two streams, each leading the other in turn.

Each move has a chain of states for the arms and one for the legs. A chain is learnt from its own
stream, and each of its states then also learns what the other stream does meanwhile.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import TINY, Array

STATES = 6  # hidden states of each chain: the phases of one move
CUES = 7  # the numbers that `observe` makes of each sensor
_FRAME = 4  # samples in one observation, so that tilt and shake can be told apart
_ROUNDS = 5  # of Baum-Welch, which bounds the training time
_MOST_EXAMPLES = 300  # windows for each chain, likewise
# A floor under each cue's variance, so that no state collapses onto a few examples.
_LEAST_VARIANCE = np.tile([0.5, 0.5, 0.5, 0.1, 0.1, 0.1, 0.1], 4)
_STREAMS = np.repeat(np.eye(2, dtype=bool), 2 * CUES, axis=1)


def observe(windows: Array) -> Array:
    """Measure each sensor's tilt, its change and its shake, as `(n, frames, 4 · CUES)`."""
    frames = windows.reshape(len(windows), -1, _FRAME, 4, 3).astype("f4")
    tilt = frames.mean(axis=2)
    shake = ((frames - tilt[:, :, None]) ** 2).sum(axis=(2, 4)) / _FRAME
    cues = [tilt[:, 1:], np.arcsinh(np.diff(tilt, axis=1)), np.log(shake[:, 1:, :, None] + 0.003)]
    return np.concatenate(cues, axis=-1).reshape(len(windows), -1, 4 * CUES)


@dataclass(frozen=True, eq=False)
class FusedModel:
    """Two chains for each label, as arrays `(labels, 2, STATES, ...)` with the arms' first."""

    starts: Array
    steps: Array
    means: Array
    variances: Array

    @classmethod
    def fit(cls, observed: Array, labels: Array, random: np.random.Generator) -> FusedModel:
        chains = [
            _fit_chain(random.permutation(observed[labels == label])[:_MOST_EXAMPLES], own, random)
            for label in range(labels.max() + 1)
            for own in _STREAMS
        ]
        parts = (np.array(part, "f4") for part in zip(*chains, strict=True))
        return cls(*(part.reshape(-1, 2, *part.shape[1:]) for part in parts))

    def scores(self, observed: Array, sensors: Array) -> Array:
        """Compute `(n, labels)` mean log-likelihoods of a cue, without those of lost sensors."""
        known = np.repeat(sensors, CUES)
        emitted = _log_densities(*(x[..., known] for x in (observed, self.means, self.variances)))
        led = _forward(emitted, self.starts, self.steps)[1]
        shake = np.where(known, np.exp(observed / 2), 0)[..., CUES - 1 :: CUES]
        activity = shake.sum(axis=1).reshape(-1, 1, 2, 2).sum(axis=-1) + TINY
        led += np.log(activity / activity.sum(axis=-1, keepdims=True))
        return np.logaddexp(led[..., 0], led[..., 1]) / (known.sum() * observed.shape[1])


def _log_densities(observed: Array, means: Array, variances: Array) -> Array:
    """Evaluate `(n, frames, cues)` under Gaussians `(..., cues)`, as `(n, frames, ...)`."""
    shape = (*observed.shape[:2], *means.shape[:-1])
    observed, means, variances = (x.reshape(-1, x.shape[-1]) for x in (observed, means, variances))
    squares = observed**2 @ (1 / variances).T - 2 * observed @ (means / variances).T
    constant = (means**2 / variances + np.log(2 * np.pi * variances)).sum(axis=-1)
    return -(squares + constant).reshape(shape).astype(float) / 2


def _forward(emitted: Array, starts: Array, steps: Array) -> tuple[Array, Array]:
    """Run the forward algorithm: each frame's state beliefs, and each sequence's log-likelihood."""
    peaks = emitted.max(axis=-1, keepdims=True)
    beliefs, total = np.exp(emitted - peaks), peaks.sum(axis=1)
    expected = starts
    for belief in beliefs.swapaxes(0, 1):
        belief *= expected
        chance = belief.sum(axis=-1, keepdims=True)
        belief /= chance
        total += np.log(chance)
        expected = np.einsum("...i,...ij->...j", belief, steps)
    return beliefs, total[..., 0]


def _fit_chain(observed: Array, own: Array, random: np.random.Generator) -> tuple[Array, ...]:
    """Fit a chain by Baum-Welch on its `own` cues. The other cues' Gaussians follow its states."""
    frames = observed.reshape(-1, observed.shape[-1]).astype(float)
    starts, steps = np.full(STATES, 1 / STATES), np.full((STATES, STATES), 1 / STATES)
    means = frames[random.choice(len(frames), STATES)]
    variances = np.tile(frames.var(axis=0) + _LEAST_VARIANCE, (STATES, 1))
    for _ in range(_ROUNDS):
        emitted = _log_densities(observed[..., own], means[:, own], variances[:, own])
        beliefs = _forward(emitted, starts, steps)[0]
        passages = np.ones_like(steps)
        for frame in range(beliefs.shape[1] - 2, -1, -1):
            surprise = beliefs[:, frame + 1] / (beliefs[:, frame] @ steps)
            passages += steps * (beliefs[:, frame].T @ surprise)
            beliefs[:, frame] *= surprise @ steps.T
        shares = beliefs.reshape(-1, STATES).T + TINY
        starts = (shares.sum(axis=1) + 1) / (len(frames) + STATES)
        steps = passages / passages.sum(axis=1, keepdims=True)
        shares /= shares.sum(axis=1, keepdims=True)
        means = shares @ frames
        variances = shares @ frames**2 - means**2 + _LEAST_VARIANCE
    return starts, steps, means, variances
