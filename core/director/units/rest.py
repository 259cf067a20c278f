"""Catching breath: steps into a stable stance, a recovery there, and steps back."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Array, Z
from ...errors import unknown
from ...fatigue.gait.footing import Footing
from ...fatigue.recovery import rests
from ...fatigue.recovery.beats import Beats
from ...fatigue.recovery.braking import halted
from ...fatigue.recovery.performing import Performer, perform
from ...fatigue.recovery.rests import Rest
from ...fatigue.settings.recoveries import RECOVERIES, action_in, checked_way
from ...signals import smootherstep
from ...skeleton.body_fit import BodyFit
from ...skeleton.take import Take
from .. import joining
from ..handling.hand import HANDS
from ..posture import Posture
from ..scene import Scene
from ..unit import BUSY, LEGS, PLACE, Departure, State, Step, Unit, others_in
from .fatigue import Fatigue
from .mover import RAN_OUT, seconds_to

_USUAL_SECONDS, _SHORTEST_SECONDS = 8.0, 2.0
_STILL_SECONDS = 0.25  # before and after the steps, in which they blend from the standing pose
_CHANGING_SECONDS = 0.5  # in which a rest that is cut short goes over into its exit
_ENTRIES = 2.5  # the shortest rest that enters at its own pace, in entries


class CatchBreath(Unit):
    type, priority = "rest", 20
    keys = ("recovery",)
    takes_turns = keeps_time = True

    def initialise(self, scene: Scene) -> None:
        self._kind, self._own = checked_way(self.instruction.get("recovery", "auto")), None
        if (name := action_in(self._kind)) is not None:
            if name not in self.character.clips:
                raise unknown("recovery", name, RECOVERIES)
            self._kind, self._own = rests.OWN, self.character.clips[name]
        self.instruction.number("duration", None, _SHORTEST_SECONDS, 600)
        self._rest: Rest | None = None
        self._row, self._is_cut, self._may_run_out = 0, False, False

    def prerequisites(self, state: State) -> str | None:
        return BUSY if state.claims & {LEGS, PLACE, *HANDS} or len(state.course) > 1 else None

    def assign(self, state: State) -> None:
        self.claims, self._standing = frozenset({LEGS, *HANDS}), state.course[0]
        busy = {role for thing in state.scene.held for role in thing.hands}
        busy |= {pin.role for pin in state.constraints.values()}
        self._holding = np.array([float(role in busy) for role in HANDS])

    def step(self, state: State) -> Step:
        tiring = [unit for unit in others_in(state) if isinstance(unit, Fatigue)]
        course = None
        if self._rest is None:
            if state.stopping is not None:
                return Step(state.current, done=True)
            if not (state.elapsed or all(unit.has_begun for unit in tiring)):
                return Step(state.current)  # until its prior effort is known
            course = self._begin(state, tiring)
        elif state.stopping is not None and not self._is_cut:
            course, self._is_cut = self._cut_short(state), True
        for unit in tiring:
            share = self._shares[min(self._row, len(self._shares) - 1)]
            # With no hand to lay on the body, it rests as tired as it stands.
            is_posed = self._kind != "none" and not self._holding.all()
            unit.rest(float(share), rests.recovery_rates(self._kind), gives_way=is_posed)
        self._row += 1
        done = len(course or state.course) == 1
        warnings = [RAN_OUT] if done and self._may_run_out and state.stopping is None else []
        return Departure(state.current, done=done, course=course, warnings=warnings)

    def _begin(self, state: State, tiring: list[Fatigue]) -> Posture:
        if self._kind == "auto":
            spent = max((float(unit.online.weakness.mean()) for unit in tiring), default=0.0)
            # What it carries would meet its knees, or would have to go over its head.
            is_laden = bool(self._holding.any())
            self._kind = rests.chosen(
                spent,
                self.character.seed,
                round(state.time),
                may_bend=not self._holding.all(),
                is_armed=is_laden,
            )
        given, seconds = self.instruction, self.instruction.duration or _USUAL_SECONDS
        if given.end and not given.duration:
            seconds, self._may_run_out = seconds_to(given.end, state)
            seconds = max(seconds, _SHORTEST_SECONDS)
        self._stance, rest = self._stepped(seconds, state.scene)
        return self._performed(self._stance, rest)

    def _stepped(self, seconds: float, scene: Scene) -> tuple[Take, Rest]:
        """Step from the standing pose into the stance, stand, and step back."""
        rate, (standing, floor) = self.character.rate, joining.on_the_level(self._standing, scene)
        margin = max(round(_STILL_SECONDS * rate), 3)
        still = standing.repeated(2 * margin + 1).take(rate)
        footing = Footing.of(
            replace(still, root=still.root - floor * Z), *np.outer([0, 1], np.ones(len(still)))
        )
        rest = Rest(margin, margin, seconds - still.seconds, self._kind, is_timed=True)
        made = halted(footing, [rest], np.tile(self._holding, (len(still), 1)))
        take = replace(made.take, root=made.take.root + floor * Z)
        take, shares = joining.grounded(take, self._standing, scene)
        rows = np.interp(np.linspace(0, 1, len(take)), shares, np.arange(len(shares)))
        return take, made.rests[0].retimed(rows)

    def _performed(self, stance: Take, rest: Rest) -> Posture:
        character, self._rest = self.character, rest
        self._beats = Beats.of(rest, stance.rate, len(stance), character.seed)
        self._shares = np.zeros(len(stance))
        self._shares[self._beats.rows] = self._beats.body
        if rest.kind == "none":
            return Posture.of(stance)
        fit = BodyFit.of(Take.standing(character.figure), character.physique)
        holding = np.tile(self._holding, (len(stance), 1))
        performer = Performer(fit, character.skin, holding, own=self._own, seed=character.seed)
        return Posture.of(perform(stance, rest, performer))

    def _cut_short(self, state: State) -> Posture | None:
        """Lay a course that gets up as soon as it can, or `None` if this one does."""
        assert self._rest
        rest, row, rate, beats = self._rest, self._row, self.character.rate, self._beats
        soonest = max(
            row + (beats.entry + _CHANGING_SECONDS) * rate,
            rest.start + _ENTRIES * beats.entry * rate,
        )
        if (spared := int(rest.stop - soonest)) <= 0:
            return None
        middle = round(rest.start) + 1
        kept = np.r_[:middle, middle + spared : len(self._stance)]
        course = self._performed(self._stance[kept], rest._replace(stop=rest.stop - spared))[row:]
        shares: Array = smootherstep(np.arange(len(course)) / (_CHANGING_SECONDS * rate))
        return Posture.stacked(
            state.course[index].blended(course[index], share) if share < 1 else course[index]
            for index, share in enumerate(shares)
        )
