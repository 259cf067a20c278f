"""Look-at: turning the head, the neck and a little of the chest towards a thing."""

from __future__ import annotations

from dataclasses import replace
from math import atan2, hypot, radians, tau

import numpy as np

from ... import rotation
from ...arrays import TINY, Array, Z
from .. import pins
from ..scene import Place, Scene
from ..springs import Spring
from ..unit import EYES, State, Step, Unit

_SIDEWAYS = np.radians(85)  # the neck's soft limit, from the chest
_UP = np.radians(50)  # likewise
_DOWN = np.radians(58)  # likewise
_HYSTERESIS = radians(25)  # how far past straight behind a target goes before the head swaps sides
_FASTEST = radians(220)  # a second, so that a target that jumps does not snap the head round
_SPRING = 16.0  # rad/s: the head trails its goal by an eighth of a second
_CHEST = 0.15  # its share of the turn about the vertical
_NECK = 0.45  # its share of the rest, of which the head makes the remainder
_EYES = 0.08  # metres above the head's joint
_OVERHEAD = 0.25  # the sine of the angle from straight up or down, within which no side is right


class Gaze(Unit):
    """The look-at unit.

    It turns on from wherever the head is, so a later one takes over from an earlier one.
    """

    type, priority, is_open_ended = "gaze", 60, True
    keys = ("weight",)
    blend_seconds = 0.7

    def initialise(self, scene: Scene) -> None:
        self.target = scene[self.instruction.needs_target()].name
        self.share = self.instruction.number("weight", 1.0, 0, 1)
        figure, rate = self.character.figure, self.character.rate
        *neck, head = figure.lineage(figure.bone("head"))[len(figure.spine) :]
        self._of_chest = figure.carried[figure.spine].mean(axis=0)[:, None]
        self._of_head = np.zeros_like(self._of_chest)
        if neck:
            bending = figure.carried[neck[1:] or [head]].mean(axis=0)
            self._of_head[:, 0] = _NECK * bending + (1 - _NECK) * figure.carried[head]
        self._spring, self._freedom = Spring(_SPRING, rate), Spring(_SPRING, rate)
        self._yaw = 0.0
        self._goal: Array | None = None

    def step(self, state: State) -> Step:
        posture, weight = state.current, self.share * self.weight(state)
        is_looking = self.share >= 0.5 and state.stopping is None
        self.claims = frozenset([EYES] if is_looking else [])
        goal = self._angles(state)
        if self._goal is not None:
            most = _FASTEST / self.character.rate
            goal = self._goal + np.clip(goal - self._goal, -most, most)
        self._goal = goal
        yaw, pitch = self._spring.follow(goal)
        looking = rotation.from_rotvec(np.array([[0, 0, yaw], [pitch, 0, 0]]))
        back = rotation.inverse(posture.rotation("head"))
        whole = rotation.multiply(posture.rotation("chest"), *looking, back)
        turn = weight * rotation.to_rotvec(whole)
        # About the vertical alone, so that what is carried stays upright.
        freedom = self._freedom.follow(1 - pins.firmness(state.constraints.values()))
        chest = _CHEST * freedom * turn * Z
        remainder = rotation.multiply(*rotation.from_rotvec(np.array([-chest, turn])))
        above = rotation.to_rotvec(remainder)
        turns = rotation.from_rotvec(np.array([self._of_chest * chest, self._of_head * above]))
        world = rotation.multiply(*turns, posture.world)
        return Step(replace(posture, world=world), done=self.has_faded(state))

    def _angles(self, state: State) -> Array:
        """Return the target's yaw to the left and pitch down from the chest, within the limits."""
        # The scene is as the last step left it, so the eyes must be too.
        eyes = Place.of(state.initial, "head").point(_EYES * self.character.figure.size * Z)
        sight = state.scene[self.target].centre - eyes
        left, back, up = rotation.unrotate(state.current.rotation("chest"), sight)
        yaw, level = atan2(left, -back), hypot(left, back)
        if yaw * self._yaw < 0 and abs(self._yaw) > tau / 4:
            yaw -= np.sign(yaw) * tau * (abs(yaw) > tau / 2 - _HYSTERESIS)
        self._yaw = yaw
        clarity = min(level / (_OVERHEAD * hypot(level, up) + TINY), 1)
        angles = np.array([clarity * yaw, atan2(-up, level)])
        return angles / (1 + (angles / [_SIDEWAYS, _UP if up > 0 else _DOWN]) ** 8) ** (1 / 8)
