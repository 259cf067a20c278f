"""Where tired hands go: to their marks, together, and clear of body, floor and scene.

Arrays are `(frames, 2, ...)`, left and right, in the take's world. Constants are in statures.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ... import rotation, signals
from ...arrays import Array, Z, angle_between, dot, norm, unit
from ...body.holds import Holds
from ...contact.environment import Environment
from ...signals import smoothstep
from ...skeleton.collision import (
    LIMB_RADIUS,
    BodyClearance,
    CollisionProxy,
    joined,
    out_of_body,
    out_of_floor,
)
from ..pose import load_posture
from ..pose.sag import Sag
from ..settings import Settings
from ..settings.dials import Dials, column
from ..solve import held_things
from ..solve.analysis import Analysis
from ..solve.intent import Intent
from ..solve.shot import Shot
from . import easing, pins
from .arms import bend_at, overreach, span_at

_BENT = np.radians(100)  # an elbow that is bent so far no longer snaps as its reach changes
_FOLDED = np.radians([90, 115])  # an elbow, from where a hook lands to a guard
_PASSES = 2  # a push out of the body may take a hand out of reach, and the other way round
_WIDE = 0.2  # hands this far apart keep what they hold level
_LOW = 0.1  # a hand at this height cannot give way downwards
_PLAY = 0.012, 0.001  # how far a free and a pinned wrist may stray to spare the elbow
_HELD = 0.8  # how firm a hand that holds something is, against a pinned one
_FULL_GIVE = 0.7  # the weakness at which an elbow over a support gives all that it may
_STRIKE_GIVE = 0.25  # of that, in a strike: a punch that bends more has crumpled
_SHORT = 0.17  # times (1 − aim) / aim, the furthest that a strike misses: 10 cm at the default
_LEAST_SLACK = 0.02  # of 1 − aim
_FIRM_MISS = 0.064  # a strike that may miss by no more is as firm as a pin
_UNLESS_TOLD = 8  # under a heavy load or in a jump, hands keep `aim` to this power of their aim
_SLIGHT = 0.002  # a miss that is not worth a whole slump
_LEAST_SHARE = 1e-3  # of a sag; to give back less is not worth a pass
_ASIDE = 0.03  # the furthest that a prop pushes its hand from the body: a shield may brush it
_LONG_PROP = 0.2  # from the wrist: nearer parts of a prop keep out of the body as the hand does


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
    tightness: Array
    """The inverse of how far each may fall from its place in a strike; 0 for any distance."""
    give: Array
    """How freely each elbow may bend further than the source's, from 0 to 1."""
    props: list[Array]
    """The outline of what each hand holds, `(frames, n, 3)`."""
    environment: Environment | None
    contacts: float
    holds: Holds
    lap: int | None
    """The frames after which it repeats, if it is a loop."""

    @classmethod
    def of(
        cls,
        shot: Shot,
        analysis: Analysis,
        intent: Intent,
        sag: Sag,
        settings: Settings,
        dials: Dials,
    ) -> Wrists:
        holds, contacts, aim = analysis.kinetics.holds, settings.contacts, dials.aim
        if settings.freedom == "full":  # a hand that takes its time gets further
            aim = aim ** (1 / (1 + dials.timing))
        told, firm, aim = column(aim**_UNLESS_TOLD), column(aim**2), column(aim)
        intent = intent.mapped(lambda weights: easing.steady_weights(weights, holds))
        strikes, supports = intent.strikes, contacts * intent.supports
        if (loads := analysis.kinetics.load_shares) is not None:  # a heavy thing falls short
            heavy = load_posture.in_both_hands(loads)
            strikes = strikes * (1 - (1 - told) * analysis.kinetics.at_source(heavy)[:, None]).clip(
                0, 1
            )
        # In the air, a hand's mark is as much lower as the jump is.
        is_aloft = analysis.kinetics.at_source(
            signals.rounded(1.0 - analysis.kinetics.support.contacts.is_grounded, 2)
        )
        falls = (is_aloft * sag.root[:, 2] / shot.fit.scale)[:, None] * (1 - supports) * (1 - told)
        is_told = np.full_like(intent.grip, settings.grip == "on")
        weakness = analysis.kinetics.at_source(analysis.weakness.max(axis=1, keepdims=True))
        give = np.clip(weakness / _FULL_GIVE, bool(settings.pins), 1)
        # The tighter a strike, the later it takes hold, or its first hint would snatch the hand.
        taking_hold = strikes ** (1 + 2 * told)
        return cls(
            CollisionProxy.of(shot.take),
            *pins.anchors_of(shot, settings, np.maximum(supports, firm * strikes), falls),
            grip=(intent.grip if settings.grip == "auto" else is_told)[:, None],
            tightness=taking_hold * aim / (_SHORT * np.maximum(1 - aim, _LEAST_SLACK)),
            give=give * (1 - (1 - _STRIKE_GIVE) * strikes * (1 - supports)),
            props=held_things.outlines(shot),
            environment=shot.environment if contacts else None,
            contacts=contacts,
            holds=holds,
            lap=shot.cycle.frames if analysis.period else None,
        )

    @property
    def firmness(self) -> Array:
        """How firm each hand is: anchored or striking, or holding one thing with a hand that is."""
        own = np.maximum(self.weights, np.minimum(self.tightness * _FIRM_MISS, 1))
        return np.maximum(own, self.grip * own[:, ::-1])

    @property
    def play(self) -> Array:
        """How free each hand is to give way a little, to spare its elbow or its wrist a jerk."""
        return (1 - self.weights**4) * (1 - self.grip * self.firmness)

    def goals(self, tired: CollisionProxy, turns: Array) -> tuple[Array, Array]:
        """Find the wrists' places, and the hands' `turns` from the source's, once all is heeded."""
        fresh, goals = self.fresh, tired.wrists
        if self.weights.any():
            misses = (1 - self.weights[..., None]) * (goals - self.places)
            beyond = (self.tightness * norm(misses) / fresh.stature)[..., None]
            kept = 1 / (1 + beyond**4) ** 0.25
            goals = self._unfolded(tired, self.places + kept * misses)
            turns = rotation.slerp(turns, self.turns, 1 - (1 - self.weights) * kept[..., 0])
        if self.grip.any():
            goals, turns = self._together(goals, turns)
        palms = rotation.rotate(turns, fresh.fingers - fresh.wrists)
        for _ in range(_PASSES):
            if self.contacts:
                goals = self._pushed(goals, self._off_the_body(tired, goals, palms))
            beyond = np.maximum(overreach(fresh, tired, goals, self.give), 0) * (1 - self.firmness)
            goals = self._pushed(goals, unit(tired.shoulders - goals) * beyond[..., None])
        old, new = np.hstack([fresh.wrists, fresh.fingers]), np.hstack([goals, goals + palms])
        lift = self.contacts * out_of_floor(fresh, old, new).reshape(-1, 2, 2, 1).max(axis=1)
        if lift.any():
            goals = self._eased_along(goals, lift * Z)
        if self.environment:
            new = np.hstack([goals, goals + palms])
            pushes = self.environment.push_out(old, new, LIMB_RADIUS * fresh.stature)
            push = self.contacts * joined(pushes.reshape(-1, 2, 2, 3).swapaxes(1, 2))
            goals = self._eased_along(goals, push)
        if self.contacts and self._sides_with_props:
            return self._clearing_props(tired, goals, turns)
        return goals, turns

    def share_for(self, needs: Array, gains: Array) -> Array:
        """Find how much of a change that brings `(frames, n)` `gains` meets all the `needs`."""
        gains = np.maximum(gains, 0)
        shares = (needs * gains / (gains**2 + (_SLIGHT * self.fresh.stature) ** 2)).max(axis=1)
        if shares.max() <= _LEAST_SHARE:
            return np.zeros_like(shares)
        return easing.ease_share(shares, self.holds, self.lap)

    def lacking(self, tired: CollisionProxy, goals: Array) -> Array:
        """Measure the `overreach` of those hands that cannot give way."""
        height = (goals[..., 2] - self.fresh.floor[:, None]) / self.fresh.stature
        is_low = self.contacts * smoothstep(3 - 2 * height / _LOW)
        return overreach(self.fresh, tired, goals, self.give) * np.maximum(self.firmness, is_low)

    def without_pops(self, tired: CollisionProxy, goals: Array) -> Array:
        """Bring the goals into easy reach, smoothly: near straight, a hair of it jerks an elbow."""
        beyond = overreach(self.fresh, tired, goals, self.give) * self.play
        goals = goals + unit(tired.shoulders - goals) * beyond[..., None]
        arms, reach = self.fresh, goals - tired.shoulders
        bend = bend_at(arms, norm(reach))
        fresh, free = (bend_at(arms, s.arm_spans) for s in (self.fresh, tired))
        own = free + self.weights * (fresh - free)
        gap = span_at(
            arms, np.maximum(own + easing.round_off(bend - own, self.holds, self.lap), 0)
        ) - span_at(arms, bend)
        firmness = np.maximum(1 - self.play, _HELD * self.grip)
        most = self.fresh.stature * np.interp(firmness, (0, 1), _PLAY)
        straight = 1 - smoothstep(2 * bend / _BENT)
        return goals + unit(reach) * (straight * most * np.tanh(gap / most))[..., None]

    def off_the_floor(self, goals: Array, turns: Array) -> Array:
        """Lift the hands by as much as what they hold is deeper in the floor than the source's."""
        lift = np.zeros_like(goals)
        for side in self._sides_with_props:
            depths = out_of_floor(self.fresh, self.props[side], self._prop(goals, turns, side))
            lift[:, side, 2] = self.contacts * depths.max(axis=1)
        return self._eased_along(goals, lift) if lift.any() else goals

    def _unfolded(self, tired: CollisionProxy, goals: Array) -> Array:
        """Keep an elbow as open as it sagged while the source's is folded, as in a guard.

        So a dropped guard strikes from where it is, and does not first come up again.
        """
        fresh, reach = self.fresh, goals - tired.shoulders
        is_folded = signals.eased(bend_at(fresh, fresh.arm_spans), _FOLDED)
        lacking = np.maximum(tired.arm_spans - norm(reach), 0)
        opening = lacking * easing.round_off(is_folded, self.holds, self.lap)
        return goals + unit(reach) * (opening * self.play)[..., None]

    def _together(self, goals: Array, turns: Array) -> tuple[Array, Array]:
        """Give both hands one rigid move, which an anchored one leads."""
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

    def _clearing_props(
        self, tired: CollisionProxy, goals: Array, turns: Array
    ) -> tuple[Array, Array]:
        """Keep what the hands hold out of floor, body and scene: by the wrists, then by the arms.

        So a blade droops until its tip touches.
        """
        shares = np.zeros_like(self.weights)
        for side in self._sides_with_props:
            new, pushes = self._prop_pushes(tired, goals, turns, side)
            level = self.props[side] + (goals - self.fresh.wrists)[:, [side]]
            back = np.tile(level - new, (pushes.shape[1] // new.shape[1], 1))
            shares[:, side] = self.share_for(norm(pushes), dot(back, unit(pushes)))
        shares = np.maximum(shares, self.grip * shares[:, ::-1])
        shares = easing.ease_share(shares, self.holds, self.lap) * (1 - self.weights**4)
        turns = rotation.from_rotvec(rotation.to_rotvec(turns) * (1 - shares[..., None]))
        push = np.zeros_like(goals)
        for side in self._sides_with_props:
            push[:, side] = joined(self._prop_pushes(tired, goals, turns, side)[1])
        return self._eased_along(goals, push), turns

    @property
    def _sides_with_props(self) -> list[int]:
        return [side for side, outline in enumerate(self.props) if outline.size]

    def _prop(self, goals: Array, turns: Array, side: int) -> Array:
        levers = self.props[side] - self.fresh.wrists[:, [side]]
        return goals[:, [side]] + rotation.rotate(turns[:, [side]], levers)

    def _prop_pushes(
        self, tired: CollisionProxy, goals: Array, turns: Array, side: int
    ) -> tuple[Array, Array]:
        """Place one hand's prop, and find each obstacle's push on each point of its outline."""
        fresh, old, new = self.fresh, self.props[side], self._prop(goals, turns, side)
        levers = old - fresh.wrists[:, [side]]
        is_far = signals.eased(norm(levers) / fresh.stature, (_LONG_PROP, 1.5 * _LONG_PROP))
        pushes = [out_of_floor(fresh, old, new)[..., None] * Z]
        aside = out_of_body(fresh, tired, old, new) * is_far[..., None]
        pushes.append(aside / np.maximum(norm(aside) / (_ASIDE * fresh.stature), 1)[..., None])
        if self.environment:
            pushes.append(self.environment.push_out(old, new, 0.0))
        return new, self.contacts * np.hstack(pushes)

    def _eased_along(self, goals: Array, push: Array) -> Array:
        """Push the goals as `_pushed` does, with the push eased over time."""
        return self._pushed(goals, easing.ease_push(push, self.holds, self.lap))

    def _pushed(self, goals: Array, push: Array) -> Array:
        """Push the goals, unless they are anchored. Hands that hold one thing go together."""
        if self.grip.any():
            push = push + self.grip[..., None] * (joined(push)[:, None] - push)
        return (
            goals
            + (1 - np.maximum(self.weights, self.grip * self.weights[:, ::-1]) ** 4)[..., None]
            * push
        )

    @cached_property
    def _arms(self) -> BodyClearance:
        fresh = self.fresh
        return BodyClearance(fresh, np.hstack([fresh.wrists, fresh.fingers, fresh.elbows]))

    def _off_the_body(self, tired: CollisionProxy, goals: Array, palms: Array) -> Array:
        """Find a push for each hand, which sets in before it would touch."""
        line = unit(goals - tired.shoulders)
        bend = angle_between(tired.elbows - tired.shoulders, tired.wrists - tired.elbows)
        straight = 1 - smoothstep(bend / _BENT)[..., None]
        new = np.hstack([goals, goals + palms, tired.elbows + (goals - tired.wrists) / 2])
        pushes = self._arms.pushes(tired, new).reshape(-1, 3, 2, 3)
        # A straight arm swings aside whole: it cannot swivel, and to shorten it would snap it.
        pushes[:, 2] *= 2 * straight
        push = joined(pushes.swapaxes(1, 2))
        push -= straight * line * dot(push, line)[..., None]
        return self.contacts * easing.ease_push(push, self.holds, self.lap)
