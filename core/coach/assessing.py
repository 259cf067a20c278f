"""Assessing a performance against a script, and the scorecard that results."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..body.model import Physique
from ..errors import WindedError
from ..skeleton.take import Take
from . import hints, joints, judging, repetitions, scoring
from .joints import JOINTS
from .judging import Comparison
from .pattern import RATE, Pattern
from .repetitions import LEAST_EXTENT, Attempt
from .script import Script

_MOST_PAIRS = 2e8  # of a frame and a phase: an hour against a script of a minute


@dataclass(frozen=True, eq=False)
class ScoredRepetition:
    """One repetition that was found, with its score, grades and hints."""

    start: float
    """Seconds from the start of the performance, like `end`."""
    end: float
    score: float
    tempo: float
    """Its speed against the coach's."""
    joints: dict[str, float]
    """Each judged joint's grade at its worst moment."""
    postures: tuple[float | None, ...]
    """The mean grade of each key posture's important joints. `None` if it was not recorded."""
    hints: list[str]
    is_whole: bool
    is_mirrored: bool
    comparison: Comparison = field(repr=False)
    """The comparison with the coach, from `start` to `end`."""


@dataclass(frozen=True, eq=False)
class Scorecard:
    """The result of an assessment. Scores run from 0 to 1, and arrays are by the take's frames."""

    score: float
    repetitions: list[ScoredRepetition]
    """The repetitions that were found, whole and partial."""
    joints: dict[str, float]
    """The mean of each judged joint's grades over the repetitions."""
    hints: list[str]
    """Advice for the performer, the most important first."""
    tempo: float
    """The speed against the coach's."""
    is_mirrored: bool
    """Whether left and right were swapped, in most repetitions."""
    warnings: list[str]
    difficulty: str
    frame_scores: Array = field(repr=False)
    """Grades for `rules.COLOURS`, `(frames, JOINTS)`. 1 for what is not judged."""
    coach_times: Array = field(repr=False)
    """The time map: for each frame, the matching time in the script."""
    frame_mirrored: Array = field(repr=False)
    script: Script = field(repr=False)
    take: Take = field(repr=False)
    physique: Physique = field(repr=False)

    @property
    def count(self) -> int:
        """The number of whole repetitions."""
        return sum(repetition.is_whole for repetition in self.repetitions)

    @cached_property
    def endurance(self) -> dict[str, float]:
        """The repetitions that each joint could sustain; `math.inf` where there is no limit.

        It is for the repetition of the median length, and empty if there is none.
        """
        from .stamina import sustainable

        whole = [each for each in self.repetitions if each.is_whole] or self.repetitions
        if not whole:
            return {}
        usual = sorted(whole, key=lambda each: each.end - each.start)[len(whole) // 2]
        first, last = np.round(np.array([usual.start, usual.end]) * self.take.rate).astype(int)
        return sustainable(self.take[first : last + 1], self.physique)


def assess(
    script: Script,
    take: Take,
    difficulty: str = "normal",
    *,
    mirror: bool | None = None,
    physique: Physique | None = None,
) -> Scorecard:
    """Find the script's repetitions in `take`, and score each against the coach.

    `mirror` says whether left and right are swapped. By default each repetition may choose.
    """
    pattern = Pattern(script)
    angles = _angles(pattern, take)
    is_seated = judging.sits_unlike_coach(pattern, angles)
    slack = judging.slack_for(difficulty, without_legs=is_seated)
    attempts = repetitions.find(pattern, angles, mirror)
    grades = np.ones((len(angles), len(JOINTS)))
    times, sides = np.full(len(angles), script.times[0]), np.zeros(len(angles), bool)
    judged, corrections = [], []
    for attempt in attempts:
        time_map = np.interp(attempt.phases, np.arange(len(pattern.times)), pattern.times)
        frames = attempt.frames
        comparison = Comparison.of(pattern, angles[frames], time_map, attempt.is_mirrored, slack)
        grades[frames] = comparison.grades
        times[attempt.start :], sides[attempt.start :] = time_map[-1], attempt.is_mirrored
        times[frames] = time_map
        corrections.append(hints.for_joints(comparison))
        judged.append(_repetition(pattern, attempt, comparison, time_map, corrections[-1]))
    sides[: attempts[0].start] = attempts[0].is_mirrored

    shares = np.array([attempt.share for attempt in attempts])
    score = np.average([each.score for each in judged], weights=shares) * min(shares.sum(), 1)
    seen = judged if attempts[0].extent >= LEAST_EXTENT else []
    tempo = float(np.median([each.tempo for each in seen])) if seen else 0.0
    advice = [*map(str, hints.commonest(corrections)[: hints.MOST_HINTS])]
    nearest = np.round(np.arange(len(take)) * RATE / take.rate).astype(int).clip(0, len(angles) - 1)
    return Scorecard(
        score=float(score),
        repetitions=seen,
        joints={j: float(np.mean([each.joints[j] for each in judged])) for j in judged[0].joints},
        hints=advice + (hints.about_tempo(tempo) if seen else []),
        tempo=tempo,
        is_mirrored=2 * sum(each.is_mirrored for each in judged) > len(judged),
        warnings=_warnings(script, seen, is_seated),
        difficulty=difficulty.lower(),
        frame_scores=grades[nearest],
        coach_times=times[nearest],
        frame_mirrored=sides[nearest],
        script=script,
        take=take,
        physique=physique or Physique(),
    )


def _angles(pattern: Pattern, take: Take) -> Array:
    """Resample a take to the pattern's rate as joint angles, if it is of a usable length."""
    if take.seconds * RATE < 2:
        raise WindedError("The performance is too short to assess; give one whole repetition.")
    if take.seconds * RATE * len(pattern.times) > _MOST_PAIRS:
        longest = _MOST_PAIRS / RATE / len(pattern.times) / 60
        raise WindedError(
            f"The performance lasts {take.seconds / 60:.0f} minutes, and the limit for this script"
            f" is {longest:.0f}; assess it in parts."
        )
    return joints.angles_of(take.resampled(RATE))


def _repetition(
    pattern: Pattern,
    attempt: Attempt,
    comparison: Comparison,
    times: Array,
    corrections: list[hints.Hint],
) -> ScoredRepetition:
    """Score one attempt, whose frames match the script at `times`."""
    script = pattern.script.mirrored() if attempt.is_mirrored else pattern.script
    is_judged = np.isfinite(comparison.tolerances[0])
    postures: list[float | None] = []
    for posture in script.postures:
        gaps = np.abs(times - posture.time)
        asked = is_judged & np.isin(JOINTS, list(posture.important) or JOINTS)
        is_seen = asked.any() and (attempt.share == 1 or times[0] <= posture.time <= times[-1])
        postures.append(float(comparison.grades[gaps.argmin(), asked].mean()) if is_seen else None)
    worst = comparison.grades.min(axis=0)
    return ScoredRepetition(
        start=attempt.start / RATE,
        end=(attempt.frames.stop - 1) / RATE,
        score=scoring.score(attempt, comparison),
        tempo=attempt.tempo,
        joints={JOINTS[column]: float(worst[column]) for column in np.flatnonzero(is_judged)},
        postures=tuple(postures),
        hints=[*map(str, corrections[: hints.MOST_HINTS]), *hints.about_tempo(attempt.tempo)],
        is_whole=attempt.is_whole,
        is_mirrored=attempt.is_mirrored,
        comparison=comparison,
    )


def _warnings(script: Script, found: list[ScoredRepetition], is_seated: bool) -> list[str]:
    whole, mirrored = (sum(getattr(r, name) for r in found) for name in ("is_whole", "is_mirrored"))
    warnings = []
    if not found:
        warnings.append(f"No repetition of '{script.name}' was found in the performance.")
    elif whole < script.repetitions:
        warnings.append(f"Whole repetitions: {whole} of the {script.repetitions} in the script.")
    if whole < len(found):
        warnings.append(f"Partial repetitions, which are not counted: {len(found) - whole}.")
    if mirrored:
        which = "The exercise was" if mirrored == len(found) else f"{mirrored} of {len(found)} were"
        warnings.append(f"{which} done on the other side, and judged against the mirrored script.")
    if is_seated:
        warnings.append("One of coach and performer sits, so the legs were not judged.")
    return warnings
