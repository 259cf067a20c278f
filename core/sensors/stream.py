"""Cutting a continuous signal into moves, and naming each as early as is safe."""

from __future__ import annotations

from collections import deque
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from . import recordings
from .experts import WindowEvidence
from .pauses import PauseFinder, change_near
from .recognizer import UNKNOWN, MoveClassifier, variant_weights
from .recordings import HOP, LONGEST, RATE, WINDOW
from .segments import DetectedMove, Segment, Verdict, log_priors

__all__ = ["DetectedMove", "Stream", "moves_in"]

_SURE = 0.9
_DOUBTING, _DEADLINE = 3 * RATE, 5 * RATE
"""In samples: how long before a move may be called unknown, and before it must be called."""
_PLAUSIBLE = 0.03
_SHORTEST, _MARGIN = 8, 2
"""In samples: the least that is a move, and how much of the rest around it is judged with it."""


class Stream:
    """`prior[a, b]` is the odds of label `b` following label `a`, such as a graph's transitions."""

    def __init__(
        self, recognizer: MoveClassifier, rate: float, prior: ArrayLike | None = None
    ) -> None:
        self._recognizer, self._rate = recognizer, recordings.checked_rate(rate)
        self._priors = log_priors(prior, len(recognizer.labels))
        self._resampler, self._pauses = recordings.Resampler(self._rate), PauseFinder()
        self._samples: deque[Array] = deque(maxlen=2 * LONGEST)
        self._now = 0
        self._current = Segment(0, still=True)
        self._paused: Segment | None = None
        self._previous: int | None = None
        self._news: list[DetectedMove] = []
        self.guess: tuple[str, float] = (UNKNOWN, 0.0)

    def push(self, samples: ArrayLike) -> list[DetectedMove]:
        """The moves that these samples decide, correct or end. A move is known by its `start`."""
        checked = recordings.checked(samples, self._rate, "The signal")
        return self._take(self._resampler.push(checked))

    def flush(self) -> list[DetectedMove]:
        """End the move that is under way, as the signal has ended."""
        moves = self._take(self._resampler.flush())
        self._end_current(self._now)
        self._close_paused()
        self._current, self._pauses.moving = Segment(self._now, still=True), False
        return moves + self._take(np.empty((0, 4, 3)))

    def _take(self, samples: Array) -> list[DetectedMove]:
        for sample in samples:
            self._samples.append(sample)
            self._now += 1
            if (change := self._pauses.push(sample)) is not None:
                change = max(change, self._current.start)
                self._end_current(change)
                self._current = Segment(change, still=not self._pauses.moving)
            if self._paused and self._current.still and not self._resumable(self._now).any():
                self._close_paused()
            due = self._now - self._current.start - WINDOW
            if due >= 0 and due % HOP == 0:
                self._look()
        news, self._news = self._news, []
        return news

    def _between(self, start: int, stop: int) -> Array:
        first = self._now - len(self._samples)
        return np.array([self._samples[n - first] for n in range(max(start, first), stop)])

    def _prior(self, segment: Segment) -> Array:
        prior = self._priors[-1 if self._previous is None else self._previous]
        return np.where(self._recognizer.still, prior, -1e3) if segment.still else prior

    def _latest(self) -> WindowEvidence | None:
        return self._recognizer.experts.weigh(self._between(self._now - WINDOW, self._now))

    def _look(self) -> None:
        if self._current.still and (self._paused or not self._recognizer.still.any()):
            self.guess = self.guess if self._paused else (UNKNOWN, 0.0)
            return
        evidence = self._latest()
        if evidence is None:
            return
        self._resume_or_close(evidence)
        segment = self._current
        segment.add(self._now, evidence)
        turn = segment.turning_point()
        if turn is not None:
            self._turn(turn)
        if not self._current.move or turn is not None:
            self._consider(self._current)

    def _consider(self, segment: Segment) -> None:
        age = self._now - segment.start
        assert segment.evidence
        if age >= _DEADLINE and not segment.still:
            verdict = self._on_the_whole(segment, self._now)
        else:
            verdict = Verdict.of(segment.evidence, self._prior(segment))
        if not verdict:
            return
        self.guess = self._named(verdict)
        sure = verdict.label is not None and verdict.probability >= _SURE
        # Waiting longer teaches little about a posture, or about something strange.
        overdue = age >= (_DOUBTING if segment.still or verdict.label is None else _DEADLINE)
        if (sure or overdue) and (move := self._decide(segment, verdict)):
            self._news.append(move)

    def _named(self, verdict: Verdict) -> tuple[str, float]:
        label = UNKNOWN if verdict.label is None else self._recognizer.labels[verdict.label]
        return label, verdict.probability

    def _decide(self, segment: Segment, verdict: Verdict) -> DetectedMove | None:
        """Mere rest is no move, unless it is a posture that was shown."""
        if verdict.label is None and segment.still:
            return None
        arms: dict[str, float] = {}
        legs: dict[str, float] = {}
        if verdict.label is not None:
            arms, legs = variant_weights(self._recognizer, verdict.label, verdict.evidence)
        self.guess, segment.label = self._named(verdict), verdict.label
        segment.move = DetectedMove(
            segment.start / RATE, self._now / RATE, None, *self.guess, arms, legs
        )
        return segment.move

    def _on_the_whole(self, segment: Segment, stop: int) -> Verdict | None:
        margin, experts = 0 if segment.still else _MARGIN, self._recognizer.experts
        start = max(segment.start - margin, stop - LONGEST)
        samples = self._between(start, min(stop + margin, self._now))
        if stop - segment.start < _SHORTEST or not (evidence := experts.weigh(samples)):
            return None
        return Verdict.of(evidence, self._prior(segment) + experts.weigh_whole(samples))

    def _turn(self, index: int) -> None:
        """Another move has taken over with no pause, or this one was mistaken from its start."""
        ended = self._current
        first = max(index - 2 * WINDOW, ended.start, self._now - len(self._samples))
        around = self._between(first, min(index + 2 * WINDOW, self._now))
        index = first + change_near(around, index - first)
        self._current = ended.split_off(index)
        ended.stop, ended.verdict = index, self._on_the_whole(ended, index)
        assert self._current.evidence
        rival = int(self._current.evidence.odds().argmax())
        if ended.verdict and ended.verdict.stands_apart(rival, index - ended.start):
            self._close(ended)
        else:
            self._current = ended
            ended.move = ended.label = None
            ended.forget_before(index)

    def _end_current(self, stop: int) -> None:
        if self._current.still and not self._current.move:
            return
        if self._paused and not self._current.evidence:
            self._resume_or_close(self._latest())
        segment = self._paused = self._current
        segment.stop, segment.verdict = stop, self._on_the_whole(segment, stop)
        if segment.still:
            self._close_paused()

    def _resumable(self, index: int) -> Array:
        """The labels by which the paused move could carry on at `index`."""
        assert self._paused
        patient = self._recognizer.patience * RATE >= index - self._paused.stop
        odds = self._paused.verdict.odds if self._paused.verdict else 0.0
        return patient & (odds > _PLAUSIBLE)

    def _resume_or_close(self, evidence: WindowEvidence | None) -> None:
        if self._paused and evidence:
            odds = evidence.odds() @ self._resumable(self._current.start)
            if odds > _PLAUSIBLE:
                self._current, self._paused = self._paused, None
        self._close_paused()

    def _close_paused(self) -> None:
        if self._paused:
            self._close(self._paused)
            self._paused = None

    def _close(self, segment: Segment) -> None:
        """Seen whole, a move may turn out to be another than was announced."""
        if segment.verdict and (not segment.move or segment.verdict.label != segment.label):
            self._decide(segment, segment.verdict)
        if segment.move:
            self._news.append(replace(segment.move, end=segment.stop / RATE))
            self._previous = segment.label


def moves_in(
    recognizer: MoveClassifier, recording: ArrayLike, rate: float, prior: ArrayLike | None = None
) -> list[DetectedMove]:
    """Every move of a recording, each as it was known when it had ended."""
    stream = Stream(recognizer, RATE, prior)
    samples = recordings.prepared(recording, recordings.checked_rate(rate))
    return [move for move in stream.push(samples) + stream.flush() if move.end is not None]
