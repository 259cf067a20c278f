"""The recognizer's baselines: the paper's discrete fused HMM, and a Gaussian HMM."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from winded.core.arrays import Array, norm

_STATES = 5  # hidden states for each move
_SYMBOLS = 64  # k-means codes for the arms, and as many for the legs
_ROUNDS = 6  # of Baum-Welch
_FIRST_TRANSITIONS = 0.8 * np.eye(_STATES) + 0.2 / _STATES  # states tend to last
_ADDED_VARIANCE = 0.04 * 9.81**2
"""A variance floor in (m/s²)², without which the Gaussian HMM does far worse on new people."""

Scorer = Callable[[Sequence[Array]], Array]
"""A function from takes to log-likelihoods `(labels, takes)`."""


def gaussian(groups: Sequence[Sequence[Array]]) -> Scorer:
    """Train a diagonal Gaussian HMM on all twelve axes, for each group of takes."""
    chains = [_gaussian_chain(*_padded([t.reshape(-1, 12) for t in group])) for group in groups]

    def score(takes: Sequence[Array]) -> Array:
        signal, is_real = _padded([take.reshape(-1, 12) for take in takes])
        return np.array([_forward(emit(signal), is_real, moves)[1] for emit, moves in chains])

    return score


def fused(groups: Sequence[Sequence[Array]]) -> Scorer:
    """Train a fused HMM on k-means symbols of the arms and legs, for each group of takes.

    Arms and legs lead in turn, weighted by their accumulated RMS.
    """
    frames = np.concatenate([take for group in groups for take in group]).reshape(-1, 2, 6)
    books = [kmeans2(frames[::3, part], _SYMBOLS, minit="points", seed=0)[0] for part in (0, 1)]

    def symbols(takes: Sequence[Array]) -> tuple[Array, Array]:
        halves = [take.reshape(-1, 2, 6) for take in takes]
        return _padded([np.stack([vq(h[:, n], books[n])[0] for n in (0, 1)], -1) for h in halves])

    chains = [[_fused_chain(*symbols(group), lead) for lead in (0, 1)] for group in groups]

    def score(takes: Sequence[Array]) -> Array:
        seen, is_real = symbols(takes)
        rms = np.array([norm(np.diff(t.reshape(-1, 2, 6), axis=0)).sum(axis=0) for t in takes])
        led = np.array([[_forward(e(seen), is_real, s)[1] for e, s in pair] for pair in chains])
        return np.logaddexp.reduce(led + np.log(rms.T / rms.sum(axis=1)), axis=1)

    return score


def _padded(takes: Sequence[Array]) -> tuple[Array, Array]:
    """Pad takes into `(time, takes, channels)`, with a mask of the real samples."""
    times = np.arange(max(map(len, takes)))
    signal = np.stack([take[np.minimum(times, len(take) - 1)] for take in takes], axis=1)
    return signal, times[:, None] < [len(take) for take in takes]


def _forward(emitted: Array, is_real: Array, transitions: Array) -> tuple[Array, Array]:
    """Run the forward algorithm, and return the state beliefs and each take's log-likelihood."""
    emitted = emitted * is_real[..., None]
    peaks = emitted.max(axis=-1, keepdims=True)
    beliefs, chances = np.exp(emitted - peaks), np.empty_like(peaks)
    expected = np.full(_STATES, 1 / _STATES)
    for belief, chance in zip(beliefs, chances, strict=True):
        belief *= expected
        chance[:] = belief.sum(axis=-1, keepdims=True)
        belief /= chance
        expected = belief @ transitions
    return beliefs, (np.log(chances) + peaks).sum(axis=(0, 2))


def _baum_welch(emitted: Array, is_real: Array, transitions: Array) -> tuple[Array, Array]:
    """Run one round, and return each real sample's state posteriors and the new transitions."""
    beliefs, counts = _forward(emitted, is_real, transitions)[0], np.full_like(transitions, 0.01)
    for time in range(len(beliefs) - 2, -1, -1):
        surprise = beliefs[time + 1] / (beliefs[time] @ transitions)
        counts += transitions * (beliefs[time].T @ (surprise * is_real[time + 1, :, None]))
        beliefs[time] *= surprise @ transitions.T
    return beliefs[is_real] + 1e-12, counts / counts.sum(axis=1, keepdims=True)


def _gaussian_chain(signal: Array, is_real: Array) -> tuple[Callable[[Array], Array], Array]:
    frames, transitions = signal[is_real], _FIRST_TRANSITIONS
    means = kmeans2(frames, _STATES, minit="++", seed=0)[0]
    variances = np.tile(frames.var(axis=0) + _ADDED_VARIANCE, (_STATES, 1))

    def emit(signal: Array) -> Array:
        squares = signal**2 @ (1 / variances).T - 2 * signal @ (means / variances).T
        return -(squares + (means**2 / variances + np.log(variances)).sum(axis=1)) / 2

    for _ in range(_ROUNDS):
        shares, transitions = _baum_welch(emit(signal), is_real, transitions)
        shares /= shares.sum(axis=0)
        means = shares.T @ frames
        variances = shares.T @ frames**2 - means**2 + _ADDED_VARIANCE
    return emit, transitions


def _fused_chain(seen: Array, is_real: Array, lead: int) -> tuple[Callable[[Array], Array], Array]:
    def table(symbols: Array, shares: Array) -> Array:
        counts = np.eye(_SYMBOLS)[symbols[is_real]].T @ shares + 0.1
        return np.log(counts / counts.sum(axis=0))

    own, transitions = seen[..., lead], _FIRST_TRANSITIONS
    shares = np.random.default_rng(0).dirichlet(np.ones(_STATES), _SYMBOLS)[own[is_real]]
    for _ in range(_ROUNDS):
        shares, transitions = _baum_welch(table(own, shares)[own], is_real, transitions)
    mine = table(own, shares)
    coupled = table(seen[..., 1 - lead], np.eye(_STATES)[shares.argmax(axis=1)])
    return lambda seen: mine[seen[..., lead]] + coupled[seen[..., 1 - lead]], transitions
