"""A move that is being recognised, and one that has been."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import TINY, Array
from ..errors import WindedError
from .experts import WindowEvidence
from .recordings import WINDOW

_REMEMBERED, _CONVINCING = 24, 6
_TAKEN_OVER, _GIVEN_UP = 0.8, 0.003
_LONG_ENOUGH = 2 * WINDOW
_OFF_THE_GRAPH = 0.05
"""The share of the prior that is spread over all moves: a performer may do as they like."""


@dataclass(frozen=True)
class DetectedMove:
    """Times are in seconds from the stream's start. `end` is None while the move goes on."""

    start: float
    decided: float
    end: float | None
    label: str
    probability: float
    arms: dict[str, float]
    legs: dict[str, float]


@dataclass(frozen=True, eq=False)
class Verdict:
    evidence: WindowEvidence
    odds: Array
    label: int | None
    """None for a move that is like none that was shown."""

    @classmethod
    def of(cls, evidence: WindowEvidence, log_prior: Array | float) -> Verdict:
        odds = evidence.odds(log_prior)
        return cls(evidence, odds, evidence.likeliest(odds))

    @property
    def probability(self) -> float:
        return float(self.odds.max())

    def stands_apart(self, rival: int, length: int) -> bool:
        """Whether this was a move of its own, rather than the opening of the rival that follows."""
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
    """On all of it, once it has stopped."""
    _windows: deque[tuple[int, WindowEvidence]] = field(
        default_factory=lambda: deque(maxlen=_REMEMBERED)
    )

    def add(self, now: int, evidence: WindowEvidence) -> None:
        self.evidence = self.evidence + evidence if self.evidence else evidence
        self._windows.append((now - WINDOW // 2, evidence))

    def turning_point(self) -> int | None:
        """Where another move took over, if the latest windows leave no doubt that one has."""
        if self.still or len(self._windows) <= _CONVINCING:
            return None
        middles, windows = zip(*self._windows, strict=True)
        latest = sum(windows[1 - _CONVINCING :], windows[-_CONVINCING])
        own = (
            self.label
            if self.move
            else int(np.argmax(sum(w.scores for w in windows[:-_CONVINCING])))
        )
        odds = latest.odds()
        rival = int(odds.argmax())
        if own is None:
            turned = odds[rival] > _TAKEN_OVER and not latest.is_unlike(rival)
            leads = [0.5 - window.is_unlike(rival) for window in windows]
        elif latest.is_unlike(rival):
            leads = [window.is_unlike(own) - 0.5 for window in windows]
            turned = bool(self.move) and rival != own and min(leads[-_CONVINCING:]) > 0
        else:
            turned = odds[own] < _GIVEN_UP
            leads = [window.scores[rival] - window.scores[own] for window in windows]
        if not turned:
            return None
        first = min(int(np.argmin(np.cumsum(leads))) + 1, len(windows) - 2)
        return int(middles[first - 1] + middles[first]) // 2

    def split_off(self, start: int) -> Segment:
        """What follows `start`, with the windows that lie wholly in it, or else the last."""
        rest = Segment(start, still=False)
        inside = [pair for pair in self._windows if pair[0] - WINDOW // 2 >= start]
        for middle, evidence in inside or [self._windows[-1]]:
            rest.add(middle + WINDOW // 2, evidence)
        return rest

    def forget_before(self, index: int) -> None:
        rest = self.split_off(index)
        self.evidence, self._windows = rest.evidence, rest._windows


def log_priors(prior: ArrayLike | None, labels: int) -> Array:
    """A row for each label that came before, and a last for when none did."""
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
