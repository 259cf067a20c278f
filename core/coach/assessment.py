"""What an assessment found."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..body.model import Physique
from ..skeleton.take import Take
from .judging import Comparison
from .script import Script


@dataclass(frozen=True, eq=False)
class ScoredRepetition:
    start: float
    """Seconds from the start of the performance, like `end`."""
    end: float
    score: float
    tempo: float
    """Its speed against the coach's."""
    joints: dict[str, float]
    """Each judged joint's grade at its worst moment."""
    postures: tuple[float | None, ...]
    """For each key posture, the mean grade of its important joints. None if it was not recorded."""
    hints: list[str]
    is_whole: bool
    is_mirrored: bool
    comparison: Comparison = field(repr=False)
    """From `start` to `end`."""


@dataclass(frozen=True, eq=False)
class Scorecard:
    """Scores run from 0 to 1. Arrays are by the take's frames."""

    score: float
    repetitions: list[ScoredRepetition]
    """Whole and partial ones."""
    joints: dict[str, float]
    """For each judged joint, the mean of its repetitions' grades."""
    hints: list[str]
    """The most important first."""
    tempo: float
    """The speed against the coach's."""
    is_mirrored: bool
    """Whether left and right were swapped, in most repetitions."""
    warnings: list[str]
    difficulty: str
    frame_scores: Array = field(repr=False)
    """`(frames, JOINTS)` grades, for `rules.COLOURS`. 1 for what is not judged."""
    coach_times: Array = field(repr=False)
    """For each frame, the time in the script that matches it."""
    frame_mirrored: Array = field(repr=False)
    script: Script = field(repr=False)
    take: Take = field(repr=False)
    physique: Physique = field(repr=False)

    @property
    def count(self) -> int:
        """Of whole repetitions."""
        return sum(repetition.is_whole for repetition in self.repetitions)

    @cached_property
    def endurance(self) -> dict[str, float]:
        """How many repetitions each joint could sustain; `math.inf` where there is no limit.

        It is for the repetition of the median length, and empty if there is none.
        """
        from .stamina import sustainable

        whole = [each for each in self.repetitions if each.is_whole] or self.repetitions
        if not whole:
            return {}
        usual = sorted(whole, key=lambda each: each.end - each.start)[len(whole) // 2]
        first, last = np.round(np.array([usual.start, usual.end]) * self.take.rate).astype(int)
        return sustainable(self.take[first : last + 1], self.physique)
