"""Streams spliced from separate takes, since neither public set records a change of move."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from winded.core.arrays import Array, norm
from winded.core.sensors.recognizer import MoveClassifier
from winded.core.sensors.stream import DetectedMove, Stream
from winded.core.signals import smoothstep

from .imu_data import RATE, Labelled

POSTURES = ("sit", "stand", "lie on back", "lie on side", "stand in lift")
TOLERANCE = 0.4
_PUSH = 2
_ASTIR, _PAUSES, _EASE = 1.0, (0.6, 1.0), 5


@dataclass(frozen=True, eq=False)
class Spliced:
    samples: Array
    labels: list[str]
    spans: Array
    """`(moves, 2)`, in seconds."""

    def matches(self, moves: Sequence[DetectedMove]) -> Array:
        """`(reported, true, 2)`: whether their starts agree, and whether their ends do."""
        found = np.array([(move.start, move.end) for move in moves]).reshape(-1, 1, 2)
        return abs(found - self.spans) <= TOLERANCE + 1e-9

    def covering(self, moves: Sequence[DetectedMove]) -> list[DetectedMove | None]:
        """For each true move, the reported one that overlaps it the most."""
        found = np.array([(move.start, move.end) for move in moves] + [(0, 0)])
        overlaps = np.minimum(found[:, 1], self.spans[:, 1:]) - np.maximum(
            found[:, 0], self.spans[:, :1]
        )
        return [moves[row.argmax()] if row.max() > 0 else None for row in overlaps]


def announced(
    recognizer: MoveClassifier, samples: Array, prior: Array | None = None
) -> Iterator[DetectedMove]:
    """A few samples at a time, as from a timer."""
    stream = Stream(recognizer, RATE, prior)
    for first in range(0, len(samples), _PUSH):
        yield from stream.push(samples[first : first + _PUSH])
    yield from stream.flush()


def live(
    recognizer: MoveClassifier, samples: Array, prior: Array | None = None
) -> tuple[list[DetectedMove], list[DetectedMove]]:
    """A stream's moves as they were first announced, and as they stood in the end."""
    news = list(announced(recognizer, samples, prior))
    firsts = {move.start: move for move in reversed(news)}
    ended = [move for move in news if move.end is not None]
    return [replace(firsts[move.start], end=move.end) for move in ended], ended


def motion_in(samples: Array) -> tuple[int, int]:
    """From when a sensor first strays 1 m/s² from its opening value, and likewise at the end."""

    def lead(signal: Array) -> int:
        strayed = norm(signal - np.median(signal[:3], axis=0)).max(axis=1) > _ASTIR
        return int((strayed[:-1] & strayed[1:]).argmax())

    return lead(samples), len(samples) - lead(samples[::-1])


def rests_of(takes: Sequence[Labelled]) -> list[Array]:
    """A subject's real sway and sensor noise, as five rests of a second, about zero.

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
    takes: Sequence[Labelled], rests: Sequence[Array], random: np.random.Generator
) -> Spliced:
    """Each take cut to its motion, with a pause after it, or with none if there are no `rests`.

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
    return Spliced(np.concatenate(pieces), [take.label for take in takes], np.array(spans) / RATE)


def tour(
    takes: Sequence[Labelled], labels: Sequence[str], random: np.random.Generator, count: int
) -> tuple[list[Labelled], Array]:
    """A walk on a random graph in which three moves may follow each, and that graph."""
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
