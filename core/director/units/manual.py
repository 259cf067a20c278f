"""The base of the units that work with the hands: reach out, do something, and come back."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, norm
from ...errors import WindedError
from ...signals import smootherstep, smoothstep
from ..changes import Change
from ..handling import carrying, hand, reach_poses, sweeps
from ..handling.grips import HandGoals
from ..handling.hand import HANDS
from ..obstacles import Obstacles
from ..pins import Pin
from ..posture import Posture
from ..scene import Scene, bounding_box
from ..unit import BUSY, LEGS, PLACE, State, Step, Unit

HAND_WORDS = {
    **dict.fromkeys(("left", "l", "hand.l"), HANDS[:1]),
    **dict.fromkeys(("right", "r", "hand.r"), HANDS[1:]),
    "auto": (),
}
_FURTHEST = 1.15  # metres on the ground, for a grown person: further off, no pose is searched for
_AROUND = 0.8  # metres round the body and the work, within which things are obstacles
_STANDS_FIRST = 0.3  # seconds between the last step and the hand's arrival
_LONGEST_SWEEP = 1.9  # seconds that the hands take to get there, at most
_FIRM = 0.3  # of the way, from where the hands keep to their plan whatever else moves the body
_MAY_LEAVE = 0.2  # of the way: once the hands are this nearly back, the body may walk on
_THROUGH = 0.025  # metres: an arm that cuts deeper is an error, and not just a warning


class ManualUnit(Unit):
    """A unit that reaches a target with the hands, works there, and returns.

    It raises `ready` when the hands arrive, and `stroke` when they have done their work.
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

    def hand_goals(self, state: State, standing: Posture, near: Obstacles) -> HandGoals:
        """List where the hands could go for its work."""
        raise NotImplementedError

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
        if remaining > _LONGEST_SWEEP:
            return "the body is still on its way"
        self.roles, standing = roles, state.course[-1]
        situation = (*standing.root, *roles, *self.works_at(state.scene), len(state.scene.held))
        if situation != self._searched:
            self._searched, self._found = situation, self._search(state, standing)
        if isinstance(self._found, str):
            return self._found
        return "it is too soon" if remaining > self._seconds - _STANDS_FIRST else None

    def assign(self, state: State) -> None:
        self.claims = frozenset({PLACE, *self.roles})
        self._closures = self.closures(state)
        self._plan(state, sweeps.SAMPLES * self._seconds, smootherstep(sweeps.SAMPLES))

    def step(self, state: State) -> Step:
        events: list[str] = []
        changes: list[Change] = []
        working = state.elapsed - self._seconds
        if working >= 0 and not self._has_arrived and state.stopping is None:
            self._has_arrived = True
            events.append("ready")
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
                self._plan(state, 0 * sweeps.SAMPLES, smootherstep(1 - sweeps.SAMPLES))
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
        return Step(posture, pins, changes, events, done, warnings=warnings)

    def free_hand(self, state: State, wanted: tuple[str, ...]) -> tuple[str, ...] | str:
        """Choose the hands, or say why they are not free.

        They are those `wanted`, or else the right hand, unless it is full or the work is to the
        left.
        """
        free = [role for role in HANDS[::-1] if not state.scene.in_hand(role)]
        if not set(wanted or free[:1] or HANDS) <= set(free):
            return f"'{state.scene.held[0].name}' is still in hand; put that down first"
        standing = state.course[-1]
        point, sides = self.works_at(state.scene), {"hand.L": 0.15, "hand.R": 0.0}

        def distance(role: str) -> float:
            shoulder = hand.shoulder(standing, role)
            return float(norm(point - shoulder)) + sides[role] * self.character.figure.size

        return wanted or (min(free, key=distance),)

    def _has_worked(self, state: State, working: float) -> bool:
        is_due = working >= self.work_seconds and not self._waits_for_cue
        return is_due or (self.is_lasting and state.stopping is not None)

    def _search(self, state: State, standing: Posture) -> reach_poses.ReachPose | str:
        """Find the reach pose and the time to get there, or say why there is none."""
        size, point = self.character.figure.reach, self.works_at(state.scene)
        away, height = norm((point - standing.root)[:2]), point[2] - state.scene.floor
        beyond = f"'{self.target}' is out of reach, {away:.2f} m away and {height:.2f} m up"
        if away > _FURTHEST * size:
            return f"{beyond}; walk to it first"
        box = bounding_box(np.array([point, standing.root]), _AROUND * size)
        box[:, 2] = state.scene.floor + size * np.array([0, 2.3])
        self._near = Obstacles.within(state.scene, box, [] if self.avoids_target else [self.target])
        standing = carrying.hold_all(standing, state.scene)
        goals = self.hand_goals(state, standing, self._near)
        found = reach_poses.find(standing, goals, self._near, state.scene.in_hand(self.roles[0]))
        if found == "":
            return f"{beyond}; move it, or walk nearer"
        if isinstance(found, str):
            return f"'{found}' is in the way to '{self.target}'; move one, or come from elsewhere"
        distance = max(norm(w.position - standing.position(r)) for r, w in found.wrists.items())
        seconds = 0.75 + 0.6 * distance / size + 0.35 * found.bend[0] + 0.8 * found.bend[1]
        self._seconds = min(float(seconds), _LONGEST_SWEEP)
        return found

    def _plan(self, state: State, times: Array, shares: Array) -> None:
        """Plan the sweep over the body's course, at `shares` of the way at `times` from now."""
        assert not isinstance(self._found, str)
        steps = np.minimum(np.rint(times * self.character.rate), len(state.course) - 1)
        base = carrying.hold_all(state.course[steps.astype(int)], state.scene)
        held = state.scene.in_hand(self.roles[0])
        self._sweep, depth, name = sweeps.plan(self._found, held, base, shares, self._near)
        if depth > _THROUGH * self.character.figure.size:
            raise WindedError(f"The arm has no way past '{name}' to '{self.target}'; move one.")
        grazing = f"The arm grazes '{name}' by {1000 * depth:.0f} mm; leave more room."
        self._warnings = [grazing] if name else []
        self._is_planned = True


def _pinned(posture: Posture, role: str, weight: float) -> Pin:
    return Pin(role, posture.position(role), posture.rotation(role), weight, posture.pole(role))
