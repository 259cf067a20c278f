"""Tiring as it goes, and the sooner for what it carries."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from math import tau

import numpy as np

from ...arrays import Array
from ...body.segments import TIRING
from ...fatigue.pose import secondary_motion
from ...fatigue.pose.sag import UPPER
from ...fatigue.settings import Settings
from ...fatigue.settings.presets import read_preset
from ...fatigue.solve.online import Bearing, OnlineFatigue
from ...skeleton.embodiment import Embodiment
from .. import pins
from ..handling.hand import HANDS
from ..posture import Posture
from ..scene import Scene
from ..springs import Spring
from ..tiring import holding
from ..tiring.sagging import Sagging
from ..unit import EYES, PLACE, State, Step, Unit

_SETTINGS = ("fatigue", "build_up", "prior_seconds", "strength", "lambdas")
_DIALS = ("legs", "balance", "slump", "breath", "tremor", "seed")
_UPDATE_SECONDS = 0.3
_SPRING = 7.0  # rad/s
_FORESIGHT = 1.0  # seconds
_LETTING_DOWN = 0.8  # of a laden hand's sag, a second
# How much gives way: of the trunk's sag to a pinned hand, of the head's to a gaze, and of a hand's
# to what it keeps upright.
_TO_PINS, _TO_GAZE, _TO_THINGS = 0.9, 0.85, 0.95


class Fatigue(Unit):
    type, priority, is_open_ended = "fatigue", 70, True
    keys = ("preset", *_SETTINGS, *_DIALS)
    blend_seconds = 1.0

    def initialise(self, scene: Scene) -> None:
        character, given = self.character, self.instruction.values
        settings = Settings(seed=character.seed)
        if "preset" in given:
            settings = settings.updated(read_preset(str(given["preset"]), character.presets))
        self.settings = settings.updated({k: given[k] for k in (*_SETTINGS, *_DIALS) if k in given})
        figure = character.figure
        self.embodiment = Embodiment.of(figure, character.physique)
        self.sagging = Sagging(self.embodiment)
        self.weariness = OnlineFatigue(self.embodiment.body, self.settings)
        neck = figure.lineage(figure.bone("head"))[len(figure.spine) + 1 :]
        self._steadied = np.vstack(
            [
                _TO_GAZE * figure.carried[neck].sum(axis=0) / max(len(neck), 1),
                _TO_THINGS * figure.carried[figure.pair("hand")],
            ]
        )
        self._span = max(round(_UPDATE_SECONDS * character.rate), 1)
        self._spring, self._yielding = (Spring(_SPRING, character.rate) for _ in range(2))
        self._recent: deque[Posture] = deque(maxlen=3)
        self._steps, self._phase, self._propped = 0, 0.0, np.zeros(2)
        self._from = self._to = np.empty(0)

    def step(self, state: State) -> Step:
        bearing, held = self._bearing(state), state.scene.held
        in_hand = [any(role in thing.hands for thing in held) for role in HANDS]
        paired = [any(thing.off_hand and thing.holder == role for thing in held) for role in HANDS]
        # A hand is claimed before it is pinned, which leaves time to straighten up.
        is_claimed = PLACE in state.claims and state.claims & {*HANDS}
        firmness = 1.0 if is_claimed else pins.firmness(state.constraints.values())
        eased = self._yielding.follow(
            np.array([paired, self._propped, in_hand, [EYES in state.claims, firmness]])
        )
        looking, firmness = eased[3]
        weight = self.weight(state) * (1 - _TO_PINS * firmness)
        turns = bearing.turns + secondary_motion.swell_at(np.array(self._phase)) * bearing.breath
        turns[TIRING] += bearing.tremor[:, None] * self._waves[self._steps % self._span]
        self._phase += tau * self._breaths / self.character.rate
        self._steps += 1

        turns = self.sagging.in_world(state.current, weight * turns)
        freedom = 1 - np.array([looking, *eased[2]]) @ self._steadied
        posture = self.sagging.turned(state.current, turns, freedom)
        if bearing.shift.any():
            posture = posture.moved(weight * bearing.shift / self.embodiment.scale)
        posture = holding.settled(state.current, posture, *eased[:2])
        return Step(posture, done=self.has_faded(state))

    def weight(self, state: State) -> float:
        """One who is tired from the start of the take is so in its first pose."""
        if state.time == state.elapsed:
            state = replace(state, elapsed=self.blend_seconds)
        return super().weight(state)

    def _bearing(self, state: State) -> Bearing:
        """Worked out a few times a second, and eased from each to the next."""
        rate, within = self.character.rate, self._steps % self._span
        self._recent.extend([state.current] * (1 if self._steps else 3))
        if not within:
            moving, masses = Posture.stacked(self._recent), holding.masses(state.scene)
            recent = self.embodiment.motion(rate, moving.root, moving.world)
            needed = holding.propping(state, round(_FORESIGHT * rate) + 1)
            self._propped = np.maximum(needed, self._propped - _LETTING_DOWN * self._span / rate)
            if self._steps:
                self._from = self._to
                self._to = _packed(self.weariness.after(self._span / rate, recent, masses))
            else:
                self._from = self._to = _packed(self.weariness.begin(recent, masses))
            times = state.time + np.arange(self._span) / rate
            self._waves = secondary_motion.tremor_waves(times, self.settings.seed)
            self._breaths = float(secondary_motion.breaths_a_second(self.weariness.exertion)[0])
        share = (within + 1) / self._span
        return _unpacked(self._spring.follow(self._from + share * (self._to - self._from)))


def _packed(bearing: Bearing) -> Array:
    return np.concatenate([part.ravel() for part in bearing])


def _unpacked(numbers: Array) -> Bearing:
    turns, breath = numbers[: 6 * UPPER].reshape(2, UPPER, 3)
    return Bearing(turns, breath, numbers[6 * UPPER : -3], numbers[-3:])
