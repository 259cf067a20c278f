"""Streams spliced from separate takes, since neither public set records a change of move."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from winded.core.arrays import Array, norm
from winded.core.sensors.recognizer import MoveClassifier
from winded.core.sensors.stream import DetectedMove, Stream
from winded.core.signals import smoothstep

from .datasets import RATE, LabelledTake

POSTURES = ("sit", "stand", "lie on back", "lie on side", "stand in lift")
TOLERANCE = 0.4  # seconds: a reported boundary this near the true one counts as found
_PUSH = 2  # samples pushed at once, as a timer would
_ONSET = 1.0  # m/s²: a sensor that strays this far from rest is moving
_PAUSES = (0.6, 1.0)  # seconds: the shortest and the longest pause between moves
_EASE = 5  # samples of crossfade from one move into the next


@dataclass(frozen=True, eq=False)
class SplicedStream:
    samples: Array
    labels: list[str]
    spans: Array
    """Each move's start and end `(moves, 2)`, in seconds."""

    def matches(self, moves: Sequence[DetectedMove]) -> Array:
        """Test whether the starts, and the ends, of moves agree: `(reported, true, 2)`."""
        found = np.array([(move.start, move.end) for move in moves]).reshape(-1, 1, 2)
        return abs(found - self.spans) <= TOLERANCE + 1e-9

    def covering(self, moves: Sequence[DetectedMove]) -> list[DetectedMove | None]:
        """Find the reported move that overlaps each true move the most."""
        found = np.array([(move.start, move.end) for move in moves] + [(0, 0)])
        starts, ends = self.spans.T[..., None]
        overlaps = np.minimum(found[:, 1], ends) - np.maximum(found[:, 0], starts)
        return [moves[row.argmax()] if row.max() > 0 else None for row in overlaps]


def announced(
    recognizer: MoveClassifier, samples: Array, prior: Array | None = None
) -> Iterator[DetectedMove]:
    """Stream the samples a few at a time, as a timer would, and yield each announcement."""
    stream = Stream(recognizer, RATE, prior)
    for first in range(0, len(samples), _PUSH):
        yield from stream.push(samples[first : first + _PUSH])
    yield from stream.flush()


def live(
    recognizer: MoveClassifier, samples: Array, prior: Array | None = None
) -> tuple[list[DetectedMove], list[DetectedMove]]:
    """Stream the samples, and return the moves as first announced and as they ended."""
    news = list(announced(recognizer, samples, prior))
    firsts = {move.start: move for move in reversed(news)}
    ended = [move for move in news if move.end is not None]
    return [replace(firsts[move.start], end=move.end) for move in ended], ended


def motion_in(samples: Array) -> tuple[int, int]:
    """Find the first and last samples at which a sensor is `_ONSET` away from rest."""

    def lead(signal: Array) -> int:
        strayed = norm(signal - np.median(signal[:3], axis=0)).max(axis=1) > _ONSET
        return int((strayed[:-1] & strayed[1:]).argmax())

    return lead(samples), len(samples) - lead(samples[::-1])


def rests_of(takes: Sequence[LabelledTake]) -> list[Array]:
    """Extract five zero-mean rests of a second, with a subject's real sway and sensor noise.

    They are of standing, if that was recorded. MHAD's takes never rest for long, so each is the
    quietest half second of a take, played forward and back.
    """
    rests = []
    for take in [take for take in takes if take.label == "stand"] or takes:
        halves = np.lib.stride_tricks.sliding_window_view(take.samples, round(RATE + 1) // 2, 0)
        quietest = halves[halves.var(axis=-1).sum(axis=(1, 2)).argmin()].transpose(2, 0, 1)
        rests.append(np.concatenate([quietest, quietest[::-1]]) - quietest.mean(axis=0))
    return sorted(rests, key=np.var)[:5]


def splice(
    takes: Sequence[LabelledTake], rests: Sequence[Array], random: np.random.Generator
) -> SplicedStream:
    """Join takes, each cut to its motion and followed by a pause if there are `rests`.

    A pause holds the posture that the move ended in. The next move eases out of it in 0.2 s.
    """
    pieces: list[Array] = []
    spans, clock, posture = [], 0, None
    for take in takes:
        start, stop = (0, None) if take.label in POSTURES else motion_in(take.samples)
        motion = take.samples[start:stop].copy()
        if posture is not None:
            share = smoothstep(np.arange(1, _EASE + 1) / (_EASE + 1))[:, None, None]
            motion[:_EASE] = posture + share * (motion[:_EASE] - posture)
        pieces.append(motion)
        spans.append((clock, clock + len(motion)))
        posture = motion[-1]
        if rests:
            posture = np.median(take.samples[-2 * _EASE :], axis=0)
            rest = rests[random.integers(len(rests))][: round(random.uniform(*_PAUSES) * RATE)]
            pieces.append(posture + rest)
        clock = sum(map(len, pieces))
    return SplicedStream(
        np.concatenate(pieces), [take.label for take in takes], np.array(spans) / RATE
    )


def tour(
    takes: Sequence[LabelledTake], labels: Sequence[str], random: np.random.Generator, count: int
) -> tuple[list[LabelledTake], Array]:
    """Draw a random graph in which three moves may follow each, and return a walk on it too."""
    shown = [n for n, label in enumerate(labels) if any(take.label == label for take in takes)]
    graph = np.zeros((len(labels), len(labels)))
    ring = random.permutation(shown)
    for leap in (1, 2, 5):
        graph[ring, np.roll(ring, -leap)] = 1
    walk, state = [], ring[0]
    for _ in range(count):
        own = [take for take in takes if take.label == labels[state]]
        walk.append(own[random.integers(len(own))])
        state = random.choice(np.flatnonzero(graph[state]))
    return walk, graph
