"""The base of the units that move the whole body: they lay a course, and see it to its end."""

from __future__ import annotations

from math import inf

from .. import joining
from ..cues import Cue
from ..posture import Posture
from ..unit import BUSY, LEGS, PLACE, Departure, State, Step, Unit

_OPEN_SECONDS = 120.0  # of a course that ends on an event, whose time is not known

RAN_OUT = f"Its end had not come after {_OPEN_SECONDS:.0f} s; give it a duration."


def seconds_to(end: Cue, state: State) -> tuple[float, bool]:
    """Find the seconds of course to lay until an end, and whether they may run out before it."""
    left = end.time({}, {}) - state.time
    return (_OPEN_SECONDS, True) if left == inf else (left, False)


class Mover(Unit):
    takes_turns = keeps_time = True

    def course(self, state: State) -> tuple[Posture | None, list[str]]:
        """Lay the motion from `state.course[0]` to rest, or `None` to stay, with any warnings."""
        raise NotImplementedError

    def prerequisites(self, state: State) -> str | None:
        return BUSY if state.claims & {LEGS, PLACE} or len(state.course) > 1 else None

    def assign(self, state: State) -> None:
        self.claims, self._standing = frozenset({LEGS}), state.course[0]
        self._course, self._warnings = self.course(state)

    def abort(self, state: State) -> None:
        if self._course is None:
            rate, floor = self.character.rate, state.scene.ground or state.scene.floor
            self._course = joining.halted(state.course, self._standing, rate, floor)
        else:  # it has not set off
            self._course = None

    def step(self, state: State) -> Step:
        course, warnings, self._course, self._warnings = self._course, self._warnings, None, []
        done = len(course or state.course) == 1
        return Departure(state.current, done=done, course=course, warnings=warnings)
