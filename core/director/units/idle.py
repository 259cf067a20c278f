"""Standing: the breath and sway that never stop, and the instruction to wait."""

from __future__ import annotations

import numpy as np

from ... import rotation
from ...arrays import X, Y, Z
from ...signals import smootherstep
from ..handling.hand import HANDS
from ..scene import Scene
from ..unit import BUSY, LEGS, PLACE, State, Step, Unit

_PERIODS = np.array([4.1, 6.7, 5.3])  # seconds: of breath, and of sway to the side and ahead
_BREATH = np.radians(0.8)  # the chest's tilt with each breath
_SWAY = (0.007, 0.005)  # metres to the side and ahead
_SINK = 0.002  # metres, which leaves straight legs the length to sway
_WAIT = 2.0  # seconds, for an idle with no duration and no end


class Breathe(Unit):
    """The unit that breathes and sways while the body stands. It runs in every take."""

    type, priority, is_open_ended = "breathe", 0, True
    blend_seconds = 1.0

    def initialise(self, scene: Scene) -> None:
        self._phases = np.random.default_rng(self.character.seed).uniform(0, 2 * np.pi, 3)
        self._share = self._eased = 0.0

    def step(self, state: State) -> Step:
        pace = 1 / (self.blend_seconds * self.character.rate)
        self._share = min(max(self._share + (pace if len(state.course) == 1 else -pace), 0), 1)
        # The lag rounds the corner where a fade turns back halfway.
        self._eased += min(8 * pace, 1) * (float(smootherstep(self._share)) - self._eased)
        if self._eased < 1e-4:
            return Step(state.current)
        posture = state.current
        waves = self._eased * np.sin(2 * np.pi * state.time / _PERIODS + self._phases)
        left, back = rotation.rotate(posture.world[0], np.array([X, Y])) * (1 - Z)
        shift = (waves[1:] * _SWAY) @ [left, back] - self._eased * _SINK * Z
        return Step(posture.moved(posture.figure.size * shift).bent(_BREATH * waves[0] * left))


class Idle(Unit):
    type, priority = "idle", 0
    takes_turns = keeps_time = True

    def initialise(self, scene: Scene) -> None:
        given = self.instruction
        self.is_open_ended = bool(given.end and not given.duration)
        self._seconds = given.duration or (np.inf if given.end else _WAIT)

    def prerequisites(self, state: State) -> str | None:
        return BUSY if state.claims & {LEGS, PLACE, *HANDS} else None

    def assign(self, state: State) -> None:
        self.claims = frozenset({PLACE})

    def step(self, state: State) -> Step:
        is_over = state.elapsed + 0.5 / self.character.rate >= self._seconds
        return Step(state.current, done=is_over or state.stopping is not None)
