"""Tiring a cycle so that it stays one: it is played on past its end, and a settled lap is taken."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Array
from ...motion.cycles import Cycle, is_meant_to_loop
from ...progress import Job
from ...signals import smoothstep
from ..pose.sag import Sag
from ..settings import Settings
from ..solve import chain, replan
from ..solve.chain import Outcome
from ..solve.conditions import Conditions
from ..solve.kinetics import RATE, Kinetics

_SETTLING_SECONDS, _FADING_SECONDS, _TRAILING_SECONDS = 1.0, 0.5, 0.7
_IRONED_FRAMES = 3
_HASTY = 2.0
_JUMPS = "The source does not end as it starts, so the loop keeps its jump."
_STEADY = (
    "The clip ends as it starts, so it holds one level of fatigue; to see it tire as it goes,"
    " repeat it or set Loop to Off."
)


@dataclass(frozen=True, eq=False)
class Loop:
    study: Kinetics
    cycle: Cycle

    @cached_property
    def played_on(self) -> Kinetics:
        study, cycle, count = self.study, self.cycle, len(self._rows)
        return replace(
            study,
            source=cycle.motion(study.source, count),
            soles=cycle.points(study.soles, count),
            masses=self._repeated(study.masses),
        )

    def is_meant(self, settings: Settings, conditions: Conditions, is_marked: bool) -> bool:
        """Whether to take it for a loop unasked. What is keyed to end otherwise is none."""
        keyed = conditions.floor, conditions.influence, self.study.masses
        if any(v is not None and not np.allclose(v[0], v[-1], atol=0.01) for v in keyed):
            return False
        source = self.study.source
        return self.cycle.closes and (is_marked or is_meant_to_loop(source, settings.build_up))

    def tire(self, settings: Settings, conditions: Conditions) -> Job[Outcome]:
        """Of `played_on`."""
        floor, influence = map(self._repeated, (conditions.floor, conditions.influence))
        period = self.cycle.frames / self.study.source.rate
        conditions = replace(conditions, floor=floor, influence=influence, period=period)
        return chain.tire(self.played_on, settings, conditions)

    def lap_of(self, outcome: Outcome, settings: Settings) -> Outcome:
        """From what `tire` gives, the same for the clip's own frames."""
        rate = self.study.source.rate
        frames = np.arange(len(self.study.smooth)) * rate / RATE
        rows = np.rint(self._settled(frames) * RATE / rate).astype(int)
        values = {field.name: getattr(outcome, field.name) for field in fields(outcome)}
        arrays: dict[str, Any] = {
            k: v[rows] for k, v in values.items() if isinstance(v, np.ndarray)
        }
        laps = np.arange(len(outcome.sag)) // self.cycle.frames
        sag = outcome.sag.turned(self.cycle.turns(-laps)).mapped(self.lap)
        sag = self._ironed(sag).turned(self.cycle.turns(laps[: len(sag)]))
        notes = [] if self.cycle.closes else [_JUMPS]
        notes += [_STEADY] if settings.loop == "auto" and settings.build_up > _HASTY else []
        warnings = outcome.warnings + notes
        return replace(outcome, study=self.study, sag=sag, warnings=warnings, **arrays)

    def delays(self, outcome: Outcome) -> Array:
        """As `pacing.delays`. The step from an open end to the start cannot be made longer."""
        delay = self.lap(replan.delays(outcome))
        if self.cycle.frames < len(delay):
            return delay
        rows = np.arange(len(delay))
        return delay * smoothstep((np.minimum(rows, rows[::-1]) - 1) / 3)

    def lap(self, signal: Array) -> Array:
        """From the frames of `played_on` to the clip's, such that it repeats exactly.

        The solver's frames need not fall alike in each lap, so the end of the lap that is taken
        fades into the frames that lead up to its start.
        """
        length, rows = self.cycle.frames, self._settled(np.arange(len(self.study.source)))
        fading = min(self._frames_in(_FADING_SECONDS), length)
        share = smoothstep((rows - self._first - length + fading + 1) / (fading + 1))
        earlier = signal[np.maximum(rows - length, 0)]
        return signal[rows] + ((earlier - signal[rows]).T * share).T

    def _ironed(self, sag: Sag) -> Sag:
        """Passing through the seam at a steady speed, so that it adds nothing to a jolt there."""
        length, holds = self.cycle.frames, self.study.holds
        if length < 2 * _IRONED_FRAMES or holds.last[0] > 0 or holds.first[-1] < len(sag) - 1:
            return sag
        rows = np.arange(len(sag))
        near = np.maximum(_IRONED_FRAMES - np.minimum(rows, length - rows), 0) ** 2
        bend = sag.turns[1, 1:] - 2 * sag.turns[0, 1:] + sag.turns[length - 1, 1:]
        turns = sag.turns.copy()
        turns[:, 1:] += np.multiply.outer(near / (2 * (near[0] - near[1])), bend)
        return replace(sag, turns=turns)

    def _settled(self, frames: Array) -> Array:
        return self._first + (frames - self._first) % self.cycle.frames

    @property
    def _first(self) -> int:
        return self._frames_in(_SETTLING_SECONDS) + self._frames_in(_FADING_SECONDS)

    @property
    def _rows(self) -> Array:
        count = self._first + self.cycle.frames + self._frames_in(_TRAILING_SECONDS) + 1
        return np.arange(count) % self.cycle.frames

    def _frames_in(self, seconds: float) -> int:
        return int(np.ceil(seconds * self.study.source.rate))

    def _repeated(self, values: Array | None) -> Array | None:
        return None if values is None else values[self._rows]
