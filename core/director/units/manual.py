"""The base of the units that work with the hands: reach out, do something, and come back."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Array, norm
from ...errors import WindedError
from ...signals import smootherstep, smoothstep
from ..changes import Change
from ..handling import hand
from ..handling.grips import HandGoals
from ..handling.hand import HANDS
from ..handling.reaches import LONGEST_SWEEP, PlannedReach, Prospect, Station, Way, Work
from ..pins import Pin
from ..posture import Posture
from ..scene import Scene, Thing
from ..unit import BUSY, LEGS, PLACE, Departure, Outset, State, Step, Unit
from ..walking.errands import Errand
from ..walking.stepping import step_closer

HAND_WORDS = {
    **dict.fromkeys(("left", "l", "hand.l"), HANDS[:1]),
    **dict.fromkeys(("right", "r", "hand.r"), HANDS[1:]),
    "auto": (),
}
_FIRM = 0.3  # of the way, from where the hands keep to their plan whatever else moves the body
_MAY_LEAVE = 0.2  # of the way: once the hands are this nearly back, the body may walk on
_WORTH_A_STEP = 1.0  # the strain that a step to a better place must save
_MISSED = 0.03  # metres by which a target may move during a reach, with no warning
_TOO_SOON = "it is too soon"


class ManualUnit(Unit):
    """A unit that reaches a target with the hands, works there, and returns.

    It steps closer first if it has to. It raises `ready` when the hands arrive, and `stroke` when
    they have done their work.
    """

    events = ("ready", "stroke")
    takes_turns = keeps_time = True
    blend_seconds = 0.9
    work_seconds = 0.3
    is_lasting = False
    """Whether its work lasts for its instruction's duration, or until its end."""
    avoids_target = False
    """Whether the target is an obstacle. One that is gripped or worked on is none."""

    def hands(self, state: State) -> tuple[str, ...] | str:
        """Return the hands that it will use, or why it has none."""
        raise NotImplementedError

    def hand_goals(self, at: Station) -> HandGoals:
        """List where the hands could go for its work."""
        raise NotImplementedError

    def work_points(self, scene: Scene) -> list[Array]:
        """List where its work could be done, the best first."""
        return [self.works_at(scene)]

    def thing(self, scene: Scene) -> Thing | None:
        """Return what it takes or holds, if anything."""
        return None

    def finish(self, state: State) -> list[Change]:
        """Return the changes that its work makes to the scene."""
        return []

    def closures(self, state: State) -> tuple[float, float] | None:
        """Return the fingers' closure before and after its work, or `None` to leave them."""
        return None

    def initialise(self, scene: Scene) -> None:
        given = self.instruction
        self.target = scene[given.needs_target()].name
        self.work_seconds = (self.is_lasting and given.duration) or self.work_seconds
        self._waits_for_cue = bool(self.is_lasting and given.end and not given.duration)
        self._searched: tuple[object, ...] = ()
        self._found: PlannedReach | str = ""
        self._was_asked = self._waits_to_stand = False
        self._stepped_from: tuple[object, ...] = ()
        self._steps: Posture | None = None
        self._delay = 0.0
        self._worked: float | None = None
        self._has_arrived = False
        self._warnings: list[str] = []

    def works_at(self, scene: Scene) -> Array:
        return scene[self.target].centre

    def prerequisites(self, state: State) -> str | None:
        if isinstance(roles := self.hands(state), str):
            return roles
        remaining = (len(state.course) - 1) / self.character.rate
        if state.claims & {PLACE, *roles} or (LEGS in state.claims and not remaining):
            return BUSY
        if remaining > LONGEST_SWEEP:
            return "the body is still on its way"
        self.roles, standing, work = roles, state.course[-1], self._work(state, roles)
        situation = (*standing.root, *roles, *work.points[0], len(state.scene.held))
        if situation != self._searched:
            self._searched, self._found = situation, work.plan(standing)
        # It waits a step before it uses the legs, as a walk that is just beginning may be its way.
        found, was_asked, self._was_asked = self._found, self._was_asked, True
        if isinstance(found, str):
            return None if was_asked and self._step_closer(state, work, np.inf) else found
        if found.pose.strain > _WORTH_A_STEP and not remaining:
            if not was_asked:
                return _TOO_SOON
            if self._step_closer(state, work, found.pose.strain):
                return None
        if remaining > (0 if self._waits_to_stand else found.overlap):
            return _TOO_SOON
        self._way = self._sweep_out(state.scene, found, state.course, 0)
        if self._way.grazed and remaining:
            self._waits_to_stand = True
            return _TOO_SOON
        if self._way.grazed:
            self._step_closer(state, work, found.pose.strain + self._way.strain)
        return None

    def errand(self, state: State) -> Errand:
        """Describe its work to a walk, which can then try it from where it might stop."""

        def trial(standing: Posture, point: Array) -> Prospect:
            there = replace(state, course=standing.repeated(1), claims=frozenset())
            if isinstance(roles := self.hands(there), str):
                return Prospect(0.0)  # no place would help
            return self._work(there, roles).prospect(standing, point)

        return Errand(self.work_points(state.scene), trial)

    def assign(self, state: State) -> None:
        assert not isinstance(self._found, str)
        self._reach, self._seconds = self._found, self._found.seconds
        self._thing, self._closures = self.thing(state.scene), self.closures(state)
        self.claims = frozenset({PLACE, *self.roles})
        self._aimed_at = state.scene[self.target].centre
        self._follow(self._way)

    def step(self, state: State) -> Step:
        events: list[str] = []
        changes: list[Change] = []
        state = replace(state, elapsed=state.elapsed - self._delay)
        working = state.elapsed - self._seconds
        if working >= 0 and not self._has_arrived and state.stopping is None:
            self._has_arrived = True
            events.append("ready")
            self._warn_if_missed(state.scene)
        if self._worked is None:
            share = smootherstep(state.elapsed / self._seconds)
            if self._has_arrived and self._has_worked(state, working):
                self._worked, changes, self._is_planned = state.elapsed, self.finish(state), False
                events.append("stroke")
            elif not self._has_arrived:
                share *= smootherstep(1 - (state.stopping or 0) / self.blend_seconds)
            done = not self._has_arrived and self.has_faded(state)
        else:
            if not self._is_planned:
                thing = self._thing and state.scene[self._thing.name]
                self._follow(self._reach.way_back(state.course[0], state.scene, thing))
            share = smootherstep(1 - (state.elapsed - self._worked) / self._seconds)
            if share < _MAY_LEAVE:
                self.claims = frozenset(self.roles)
            done = bool(share <= 0)
        self.is_open_ended = self._has_arrived and self._worked is None and self._waits_for_cue

        posture = self._sweep.pose(state.current, share)
        if self._closures:
            closure = np.interp(smootherstep(working / self.work_seconds), (0, 1), self._closures)
            grip = float(closure), float(smoothstep(2 * share))
            for role in self.roles:
                posture = hand.curl_fingers(posture, role, *grip)
        firmness = float(smootherstep(share / _FIRM))
        pins = {
            f"{self.instruction.id}:{role}": None if done else _pinned(posture, role, firmness)
            for role in self.roles
        }
        warnings, self._warnings = self._warnings, []
        steps, self._steps = self._steps, None
        return Departure(posture, pins, changes, events, done, warnings, steps)

    def free_hand(self, state: State, wanted: tuple[str, ...]) -> tuple[str, ...] | str:
        """Choose the hands, or say why they are not free.

        They are those `wanted`, or else the right hand, unless it is full or the work is to the
        left.
        """
        free = [role for role in HANDS[::-1] if not state.scene.in_hand(role)]
        if not set(wanted or free[:1] or HANDS) <= set(free):
            thing = next(t for t in state.scene.held if {*t.hands} & {*(wanted or HANDS)})
            return f"'{thing.name}' is still in hand; put that down first"
        standing = state.course[-1]
        point, sides = self.works_at(state.scene), {"hand.L": 0.15, "hand.R": 0.0}

        def distance(role: str) -> float:
            shoulder = hand.shoulder(standing, role)
            return float(norm(point - shoulder)) + sides[role] * self.character.figure.size

        return wanted or (min(free, key=distance),)

    def _warn_if_missed(self, scene: Scene) -> None:
        if (moved := norm(scene[self.target].centre - self._aimed_at)) > _MISSED:
            self._warnings.append(
                f"'{self.target}' moves by {100 * moved:.0f} cm while the hand goes to it, so the"
                " hand misses; have it stop before the instruction starts."
            )

    def _has_worked(self, state: State, working: float) -> bool:
        is_due = working >= self.work_seconds and not self._waits_for_cue
        return is_due or (self.is_lasting and state.stopping is not None)

    def _work(self, state: State, roles: tuple[str, ...]) -> Work:
        scene, others = state.scene, set(HANDS) - set(roles)
        braces = not any(scene.in_hand(role) or role in state.claims for role in others)
        points, thing = self.work_points(scene), self.thing(scene)
        return Work(
            scene,
            self.target,
            roles,
            points,
            self.hand_goals,
            thing,
            self.avoids_target,
            braces,
            self.character.figure.head_skin,
        )

    def _step_closer(self, state: State, work: Work, strain: float) -> bool:
        """Plan a few steps to where the work has less `strain`, and tell whether there are any."""
        standing, is_busy = state.course[0], len(state.course) > 1 or state.claims & {*HANDS}
        if is_busy or self._stepped_from == self._searched or not work.is_steps_from(standing):
            return False
        self._stepped_from = self._searched
        steps, warnings = step_closer(self.character, state.scene, standing, self.errand(state))
        if steps is None or isinstance(roles := self.hands(replace(state, course=steps)), str):
            return False
        if isinstance(found := self._work(state, roles).plan(steps[-1]), str):
            return False
        delay = max((len(steps) - 1) / self.character.rate - found.overlap, 0)
        way = self._sweep_out(state.scene, found, steps, delay)
        if way.grazed:
            delay = (len(steps) - 1) / self.character.rate
            way = self._sweep_out(state.scene, found, steps, delay)
        if found.pose.strain + way.strain >= strain - _WORTH_A_STEP:
            return False
        self.roles, self._found, self._way = roles, found, way
        self._steps, self._delay, self._warnings = steps, delay, warnings
        return True

    def _sweep_out(self, scene: Scene, reach: PlannedReach, course: Posture, delay: float) -> Way:
        return reach.way_out(course, self.character.rate, delay, scene, self.thing(scene))

    def _follow(self, way: Way) -> None:
        """Take up a planned way, or raise an error if it goes through something."""
        if way.strain == np.inf:
            raise WindedError(
                f"The arm has no way past '{way.grazed}' to '{self.target}'; move one."
            )
        if way.grazed:
            depth = f"{1000 * way.depth:.0f} mm"
            self._warnings += [f"The arm grazes '{way.grazed}' by {depth}; leave more room."]
        self._sweep, self._is_planned = way.sweep, True


def errand_of(state: State) -> Errand | None:
    """Return the work that a unit which begins in `state` is followed by, if any."""
    if isinstance(state, Outset) and isinstance(state.following, ManualUnit):
        return state.following.errand(state)
    return None if state.errand is None else Errand([state.errand])


def _pinned(posture: Posture, role: str, weight: float) -> Pin:
    return Pin(role, posture.position(role), posture.rotation(role), weight, posture.pole(role))
