"""Cutting a continuous signal into moves, and naming each as early as is safe."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import TINY, Array
from ..errors import WindedError
from ..progress import Job, finish
from . import recordings
from .ensemble import WindowEvidence
from .pauses import PauseFinder, change_near
from .recognizer import UNKNOWN, MoveClassifier, variant_weights
from .recordings import HOP, LONGEST, RATE, WINDOW

_REMEMBERED = 24  # windows, within which a change of move is looked for
_CONVINCING = 6  # windows that must agree on a change, so that one odd window makes none
_CONVINCING_AT_END = 4  # the same where the signal breaks off, as no more will come
_TAKEN_OVER = 0.8  # the probability at which a known move ends an unknown one
_GIVEN_UP = 0.003  # the probability under which a known move has ended
_LONG_ENOUGH = 2 * WINDOW  # samples; so long a stretch is more than the next move's opening
_OFF_THE_GRAPH = 0.05  # of the prior is spread over all moves: a performer may do as they like

_SURE = 0.9  # the probability at which a move is announced early, since corrections show
_DOUBTING = 3 * RATE  # samples before a move may be called unknown
_DEADLINE = 5 * RATE  # samples before it must be called, however unsure
_PLAUSIBLE = 0.03  # the probability that lets a paused move carry on: low, so as not to split it
_SHORTEST = 8  # samples; less is a twitch, and no move
_MARGIN = 2  # samples of the rest around a move that are judged with it, to keep its onset


@dataclass(frozen=True)
class DetectedMove:
    """A move that was recognised, with its variants' weights for the arms and for the legs.

    Times are in seconds from the stream's start. `end` is None while the move goes on.
    """

    start: float
    decided: float
    end: float | None
    label: str
    probability: float
    arms: dict[str, float]
    legs: dict[str, float]


@dataclass(frozen=True, eq=False)
class Verdict:
    """The odds of each label on some evidence, and the label chosen."""

    evidence: WindowEvidence
    odds: Array
    label: int | None
    """The likeliest label, or None for a move that is like none that was shown."""

    @classmethod
    def of(cls, evidence: WindowEvidence, log_prior: Array | float) -> Verdict:
        odds = evidence.odds(log_prior)
        return cls(evidence, odds, evidence.likeliest(odds))

    @property
    def probability(self) -> float:
        return float(self.odds.max())

    def stands_apart(self, rival: int, length: int) -> bool:
        """Tell whether this was a move of its own, and not the opening of the `rival` after it."""
        if self.label is None:
            return length >= _LONG_ENOUGH and self.odds.argmax() != rival
        if self.label == rival:
            return False
        return length >= _LONG_ENOUGH or (self.odds[rival] < _GIVEN_UP and length >= WINDOW // 2)


@dataclass(eq=False)
class Segment:
    """A stretch of a stream, in samples, with all its evidence and its latest windows."""

    start: int
    still: bool
    stop: int = 0
    move: DetectedMove | None = None
    label: int | None = None
    evidence: WindowEvidence | None = None
    verdict: Verdict | None = None
    """The verdict on all of it, once it has stopped."""
    _windows: list[tuple[int, WindowEvidence]] = field(default_factory=list)

    def add(self, now: int, evidence: WindowEvidence) -> None:
        self.evidence = self.evidence + evidence if self.evidence else evidence
        self._windows = [*self._windows, (now - WINDOW // 2, evidence)][-_REMEMBERED:]

    def turning_point(self, convincing: int = _CONVINCING) -> int | None:
        """Find where another move took over, if the latest windows leave no doubt that one has."""
        if self.still or len(self._windows) <= convincing:
            return None
        middles, windows = zip(*self._windows, strict=True)
        latest = sum(windows[1 - convincing :], windows[-convincing])
        earlier = sum(window.scores for window in windows[:-convincing])
        own = self.label if self.move else int(np.argmax(earlier))
        odds = latest.odds()
        rival = int(odds.argmax())
        if own is None:
            has_changed = odds[rival] > _TAKEN_OVER and not latest.is_unlike(rival)
            leads = [0.5 - window.is_unlike(rival) for window in windows]
        elif latest.is_unlike(rival):
            leads = [window.is_unlike(own) - 0.5 for window in windows]
            has_changed = bool(self.move) and rival != own and min(leads[-convincing:]) > 0
        else:
            has_changed = odds[own] < _GIVEN_UP
            leads = [window.scores[rival] - window.scores[own] for window in windows]
        if not has_changed:
            return None
        first = min(int(np.argmin(np.cumsum(leads))) + 1, len(windows) - 2)
        return int(middles[first - 1] + middles[first]) // 2

    def split_off(self, start: int) -> Segment:
        """Make a segment from `start` on, of the windows wholly in it, or else the last."""
        rest = Segment(start, still=False)
        inside = [pair for pair in self._windows if pair[0] - WINDOW // 2 >= start]
        for middle, evidence in inside or [self._windows[-1]]:
            rest.add(middle + WINDOW // 2, evidence)
        return rest

    def forget_before(self, index: int) -> None:
        rest = self.split_off(index)
        self.evidence, self._windows = rest.evidence, rest._windows


def _log_priors(prior: ArrayLike | None, labels: int) -> Array:
    """Turn transition odds into log priors: a row for each label before, and a last for none."""
    try:
        odds = np.ones((labels, labels)) if prior is None else np.array(prior, float)
    except (TypeError, ValueError):
        odds = np.empty(0)
    if odds.shape != (labels, labels) or not (np.isfinite(odds) & (odds >= 0)).all():
        raise WindedError(
            f"The prior does not fit the recognizer; give {labels} by {labels} odds, none negative."
        )
    odds = np.vstack([odds, np.ones(labels)]) + TINY
    return np.log(odds / odds.sum(axis=1, keepdims=True) + _OFF_THE_GRAPH / labels)


class Stream:
    """An online recognizer, which cuts a signal into moves as its samples come.

    `prior[a, b]` is the odds of label `b` following label `a`, such as a graph's transitions give.
    """

    def __init__(
        self, recognizer: MoveClassifier, rate: float, prior: ArrayLike | None = None
    ) -> None:
        self._recognizer, self._rate = recognizer, recordings.checked_rate(rate)
        self._priors = _log_priors(prior, len(recognizer.labels))
        self._resampler, self._pauses = recordings.Resampler(self._rate), PauseFinder()
        self._samples: deque[Array] = deque(maxlen=2 * LONGEST)
        self._now = 0
        self._current = Segment(0, still=True)
        self._paused: Segment | None = None
        self._previous: int | None = None
        self._updates: list[DetectedMove] = []
        self.guess: tuple[str, float] = (UNKNOWN, 0.0)

    def push(self, samples: ArrayLike) -> list[DetectedMove]:
        """Take samples, and return the moves that they decide, correct or end.

        A move is known by its `start`.
        """
        checked = recordings.checked(samples, self._rate, "The signal")
        return self._consume(self._resampler.push(checked))

    def flush(self) -> list[DetectedMove]:
        """End the move that is under way, as the signal has ended."""
        moves = self._consume(self._resampler.flush())
        if (turn := self._current.turning_point(_CONVINCING_AT_END)) is not None:
            self._split(turn)
        self._end_current(self._now)
        self._close_paused()
        self._current, self._pauses.moving = Segment(self._now, still=True), False
        return moves + self._consume(np.empty((0, 4, 3)))

    def _consume(self, samples: Array) -> list[DetectedMove]:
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
                self._score_window()
        updates, self._updates = self._updates, []
        return updates

    def _between(self, start: int, stop: int) -> Array:
        first = self._now - len(self._samples)
        return np.array([self._samples[n - first] for n in range(max(start, first), stop)])

    def _prior(self, segment: Segment) -> Array:
        prior = self._priors[-1 if self._previous is None else self._previous]
        return np.where(self._recognizer.still, prior, -1e3) if segment.still else prior

    def _latest(self) -> WindowEvidence | None:
        return self._recognizer.ensemble.weigh(self._between(self._now - WINDOW, self._now))

    def _score_window(self) -> None:
        """Score the latest window, and act on it."""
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
            self._split(turn)
        if not self._current.move or turn is not None:
            self._consider(self._current)

    def _consider(self, segment: Segment) -> None:
        """Announce the segment's move if it is sure enough, or overdue."""
        age = self._now - segment.start
        assert segment.evidence
        if age >= _DEADLINE and not segment.still:
            verdict = self._judge_whole(segment, self._now)
        else:
            verdict = Verdict.of(segment.evidence, self._prior(segment))
        if not verdict:
            return
        self.guess = self._named(verdict)
        sure = verdict.label is not None and verdict.probability >= _SURE
        # Waiting longer teaches little about a posture, or about something strange.
        overdue = age >= (_DOUBTING if segment.still or verdict.label is None else _DEADLINE)
        if (sure or overdue) and (move := self._decide(segment, verdict)):
            self._updates.append(move)

    def _named(self, verdict: Verdict) -> tuple[str, float]:
        label = UNKNOWN if verdict.label is None else self._recognizer.labels[verdict.label]
        return label, verdict.probability

    def _decide(self, segment: Segment, verdict: Verdict) -> DetectedMove | None:
        """Record a verdict as the segment's move. Rest is none, unless it is a known posture."""
        if verdict.label is None and segment.still:
            return None
        weights: list[dict[str, float]] = [{}, {}]
        if verdict.label is not None:
            weights = variant_weights(self._recognizer, verdict.label, verdict.evidence)
        self.guess, segment.label = self._named(verdict), verdict.label
        start, decided = segment.start / RATE, self._now / RATE
        segment.move = DetectedMove(start, decided, None, *self.guess, *weights)
        return segment.move

    def _judge_whole(self, segment: Segment, stop: int) -> Verdict | None:
        """Judge a segment from its start to `stop`, unless it is too short or silent."""
        margin, ensemble = 0 if segment.still else _MARGIN, self._recognizer.ensemble
        start = max(segment.start - margin, stop - LONGEST)
        samples = self._between(start, min(stop + margin, self._now))
        if stop - segment.start < _SHORTEST or not (evidence := ensemble.weigh(samples)):
            return None
        return Verdict.of(evidence, self._prior(segment) + ensemble.weigh_whole(samples))

    def _split(self, index: int) -> None:
        """Split the segment where another move took over, or reopen it if it was mistaken."""
        ended = self._current
        first = max(index - 2 * WINDOW, ended.start, self._now - len(self._samples))
        around = self._between(first, min(index + 2 * WINDOW, self._now))
        index = first + change_near(around, index - first)
        self._current = ended.split_off(index)
        ended.stop, ended.verdict = index, self._judge_whole(ended, index)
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
        segment.stop, segment.verdict = stop, self._judge_whole(segment, stop)
        if segment.still:
            self._close_paused()

    def _resumable(self, index: int) -> Array:
        """Mask the labels by which the paused move could carry on at `index`."""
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
        """Announce a segment's end. Seen whole, it may turn out to be another move."""
        if segment.verdict and (not segment.move or segment.verdict.label != segment.label):
            self._decide(segment, segment.verdict)
        if segment.move:
            self._updates.append(replace(segment.move, end=segment.stop / RATE))
            self._previous = segment.label


def moves_in(
    recognizer: MoveClassifier, recording: ArrayLike, rate: float, prior: ArrayLike | None = None
) -> list[DetectedMove]:
    """Find every move of a recording, each as it was known when it had ended."""
    samples = recordings.prepared(recording, recordings.checked_rate(rate))
    return finish(find_moves(recognizer, samples, prior))


def find_moves(
    recognizer: MoveClassifier, samples: Array, prior: ArrayLike | None = None
) -> Job[list[DetectedMove]]:
    """Do as `moves_in`, a second at a time, with samples that have been `prepared`."""
    stream, updates, block = Stream(recognizer, RATE, prior), [], round(RATE)
    for start in range(0, len(samples), block):
        updates += stream.push(samples[start : start + block])
        yield start / len(samples)
    return [move for move in updates + stream.flush() if move.end is not None]
