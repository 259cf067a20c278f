"""Where tired hands go: to their pins, together, and clear of the body and the floor.

Arrays are `(frames, 2, ...)`, left and right, in the take's world. Constants are in statures.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ... import rotation
from ...arrays import Array, Z, angle_between, dot, norm, unit
from ...body.holds import Holds
from ...body.segments import INDEX
from ...contact import hand_contacts
from ...signals import smoothstep
from ...skeleton.collision import CollisionProxy, joined, out_of_body, out_of_floor
from ..settings import Settings
from ..solve.kinetics import Kinetics
from ..solve.shot import Shot
from . import easing, pins
from .arms import bend_at, overreach, span_at

_BENT = np.radians(100)
_PASSES = 2
_WIDE = 0.2  # hands this far apart keep what they hold level
_LOW = 0.1  # a hand at this height cannot give way downwards
_PLAY = 0.012, 0.001  # how far a free and a pinned wrist may stray to spare the elbow
_HELD = 0.8  # how firm a hand that holds something is, against a pinned one


@dataclass(frozen=True)
class Wrists:
    """What holds a shot's wrists back from following the sag."""

    fresh: CollisionProxy
    weights: Array
    """How firmly each is anchored, by a pin or a support, from 0 to 1."""
    places: Array
    turns: Array
    """Each anchored hand's turn from the source's."""
    grip: Array
    """Whether the two hold one thing, `(frames, 1)`."""
    contacts: float
    holds: Holds

    @classmethod
    def of(cls, shot: Shot, kinetics: Kinetics, settings: Settings, *, is_loop: bool) -> Wrists:
        take, fresh = shot.take, CollisionProxy.of(shot.take)
        grip = np.full(len(take), float(settings.grip == "on"))
        if settings.grip == "auto":
            grip = hand_contacts.holding(take, fresh, kinetics.source.rotations[:, INDEX["chest"]])
        found = np.column_stack([grip, settings.contacts * hand_contacts.bearing(take, fresh)])
        found = easing.ease_weights(found, kinetics.holds, is_loop=is_loop)
        anchors = pins.anchors_of(shot, settings, found[:, 1:])
        return cls(fresh, *anchors, found[:, :1], settings.contacts, kinetics.holds)

    @property
    def firmness(self) -> Array:
        """Of hands that are anchored, or that hold one thing with a hand that is."""
        return np.maximum(self.weights, self.grip * self.weights[:, ::-1])

    def goals(self, tired: CollisionProxy, turns: Array) -> tuple[Array, Array]:
        """The wrists' places, and the hands' `turns` from the source's, once all is heeded."""
        fresh, goals = self.fresh, tired.wrists
        if self.weights.any():
            goals = goals + self.weights[..., None] * (self.places - goals)
            turns = rotation.slerp(turns, self.turns, self.weights)
        if self.grip.any():
            goals, turns = self._together(goals, turns)
        palms = rotation.rotate(turns, fresh.fingers - fresh.wrists)
        for _ in range(_PASSES):
            if self.contacts:
                goals = self._pushed(goals, self._off_the_body(tired, goals, palms))
            beyond = np.maximum(overreach(fresh, tired, goals), 0)
            goals = self._pushed(goals, unit(tired.shoulders - goals) * beyond[..., None])
        old, new = np.hstack([fresh.wrists, fresh.fingers]), np.hstack([goals, goals + palms])
        lift = self.contacts * out_of_floor(fresh, old, new).reshape(-1, 2, 2, 1).max(axis=1)
        if lift.any():
            goals = self._pushed(goals, easing.ease_push(lift * Z, self.holds))
        return goals, turns

    def lacking(self, tired: CollisionProxy, goals: Array) -> Array:
        """The `overreach` of those hands that cannot give way."""
        height = (goals[..., 2] - self.fresh.floor[:, None]) / self.fresh.stature
        is_low = self.contacts * smoothstep(3 - 2 * height / _LOW)
        return overreach(self.fresh, tired, goals) * np.maximum(self.firmness, is_low)

    def without_pops(self, tired: CollisionProxy, goals: Array) -> Array:
        """Near straight, a hair's change of reach jerks the elbow. So that change is smoothed."""
        arms, reach = self.fresh, goals - tired.shoulders
        bend = bend_at(arms, norm(reach))
        fresh, free = (bend_at(arms, norm(s.wrists - s.shoulders)) for s in (self.fresh, tired))
        own = free + self.weights * (fresh - free)
        gap = span_at(
            arms, np.maximum(own + easing.round_off(bend - own, self.holds), 0)
        ) - span_at(arms, bend)
        firmness = np.maximum(self.firmness, _HELD * self.grip)
        most = self.fresh.stature * np.interp(firmness, (0, 1), _PLAY)
        straight = 1 - smoothstep(2 * bend / _BENT)
        return goals + unit(reach) * (straight * most * np.tanh(gap / most))[..., None]

    def _together(self, goals: Array, turns: Array) -> tuple[Array, Array]:
        """One rigid move for both hands, which an anchored one leads."""
        wrists, pinned = self.fresh.wrists, self.weights
        lead = (1 + pinned - pinned[:, ::-1]) / 2
        old, new = ((lead[..., None] * p).sum(axis=1, keepdims=True) for p in (wrists, goals))
        rotvec = rotation.to_rotvec(rotation.slerp(turns[:, 0], turns[:, 1], lead[:, 1]))
        line = wrists[:, 0] - wrists[:, 1]
        tilt = rotvec - unit(line) * dot(rotvec, unit(line))[:, None]
        is_level = smoothstep(2 * norm(line) / (_WIDE * self.fresh.stature) - 1)
        rotvec -= tilt * (is_level * (1 - pinned.max(axis=1)))[:, None]
        # A hand lets go only as its own pin comes near its full weight.
        turn, follows = rotation.from_rotvec(rotvec)[:, None], self.grip * (1 - pinned**4)
        held = new + rotation.rotate(turn, wrists - old)
        return goals + follows[..., None] * (held - goals), rotation.slerp(turns, turn, follows)

    def _pushed(self, goals: Array, push: Array) -> Array:
        """Hands that hold one thing take a push together."""
        if self.grip.any():
            push = push + self.grip[..., None] * (joined(push)[:, None] - push)
        return goals + (1 - self.firmness[..., None]) * push

    def _off_the_body(self, tired: CollisionProxy, goals: Array, palms: Array) -> Array:
        """A push for each hand, which sets in before it would touch."""
        fresh, line = self.fresh, unit(goals - tired.shoulders)
        bend = angle_between(tired.elbows - tired.shoulders, tired.wrists - tired.elbows)
        straight = 1 - smoothstep(bend / _BENT)[..., None]
        old = np.hstack([fresh.wrists, fresh.fingers, fresh.elbows])
        new = np.hstack([goals, goals + palms, tired.elbows + (goals - tired.wrists) / 2])
        pushes = out_of_body(fresh, tired, old, new).reshape(-1, 3, 2, 3)
        # A straight arm swings aside whole: it cannot swivel, and to shorten it would snap it.
        pushes[:, 2] *= 2 * straight
        push = joined(pushes.swapaxes(1, 2))
        push -= straight * line * dot(push, line)[..., None]
        return self.contacts * easing.ease_push(push, self.holds)
