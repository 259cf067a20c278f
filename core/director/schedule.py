"""The scheduling of instructions: whose turn it is, and whether the run will ever end."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

from ..errors import WindedError
from .cues import Times
from .instructions import LONGEST_SECONDS
from .unit import Instruction, Unit

_PATIENCE = 1.0  # seconds in which nothing is under way, before a wait counts as endless
_LONGEST_UNIT = 300.0  # seconds, for one that sets no course and is given no end
_SHORTEST_TAKE = 3.0  # seconds, if all its instructions are open-ended

TAIL_SECONDS = 0.3
"""For which a take runs on after the last action, to settle."""


@dataclass(eq=False)
class Task:
    """An instruction with its unit, and how far it has got."""

    instruction: Instruction
    unit: Unit
    place: int
    """Its index among the run's tasks."""
    is_listed: bool
    """Whether the user gave it, as against a unit that runs in every take."""
    is_background: bool
    """Whether it lasts for as long as the others do."""
    started: float = inf
    aborted: float = inf
    is_over: bool = False
    refusal: str = ""
    """The reason that its unit last gave for not beginning."""

    @classmethod
    def of(cls, instruction: Instruction, unit: Unit, place: int, is_listed: bool) -> Task:
        is_told = instruction.end or instruction.duration
        return cls(instruction, unit, place, is_listed, unit.is_open_ended and not is_told)

    @property
    def is_waiting(self) -> bool:
        return self.started == inf

    @property
    def is_running(self) -> bool:
        return not (self.is_waiting or self.is_over)

    def error(self, problem: str) -> WindedError:
        return WindedError(f"Instruction '{self.instruction.id}': {problem}")


@dataclass(eq=False)
class Schedule:
    """The tasks of one run, its clock, and the times of its events."""

    tasks: list[Task]
    rate: float
    foreseen: Times
    """The events of the run before, for cues that fall before their event."""
    happened: dict[tuple[str, str], float] = field(default_factory=dict)
    step: int = 0
    last_busy: float = 0.0
    _finished: int = 0
    """How many tasks are over, of those that the take waits for."""
    _astir: tuple[int, list[Task]] = (-1, [])
    """The last answer of `astir`, with the number of events that had happened by then."""

    @property
    def time(self) -> float:
        return self.step / self.rate

    @property
    def progress(self) -> float:
        return self._finished / (self._wanted + 1)

    @property
    def running(self) -> list[Task]:
        return [task for task in self.astir() if task.is_running]

    def astir(self) -> list[Task]:
        """List the tasks that run, or could start before the next event. A step needs no others."""
        if self._astir[0] != len(self.happened):
            first = next((task for task in self._queue if task.is_waiting), None)
            is_opening, awaited = self._is_opening, self._awaited[first] if first else set()

            def may_start(task: Task) -> bool:
                if cue := task.instruction.start:
                    return cue.time(self.happened, self.foreseen) < inf
                is_next = task is first or task.instruction.id in awaited
                return is_opening or is_next or not task.unit.takes_turns

            found = [t for t in self.tasks if t.is_running or (t.is_waiting and may_start(t))]
            self._astir = len(self.happened), found
        return self._astir[1]

    def in_order(self) -> Iterator[Task]:
        """Go through `astir`, with any later tasks that join it as earlier ones start."""
        place = -1
        while task := next((each for each in self.astir() if each.place > place), None):
            place = task.place
            yield task

    def end(self, task: Task) -> None:
        task.is_over = True
        self._finished += not task.is_background

    def is_called(self, task: Task) -> bool:
        """Tell whether a task is due to start, but for its unit's prerequisites."""
        if cue := task.instruction.start:
            return self._is_due(cue.time(self.happened, self.foreseen))
        if not task.unit.takes_turns:
            return True
        # At the very start, one that cannot begin lets the next go first: a walk may be its way.
        is_opening = self._is_opening
        return all(
            (is_opening and other.refusal) or task.instruction.id in self._awaited[other]
            for other in self._queue[: self._queue.index(task)]
            if other.is_waiting
        )

    def is_ended(self, task: Task) -> bool:
        """Tell whether a task's end cue or duration has come."""
        return self._is_due(self._end_of(task))

    def next_after(self, task: Task) -> Task | None:
        """Find the next task that takes turns: the first that waits for no other."""
        queue = [other for other in self._queue if other.is_waiting and other is not task]
        ids = {other.instruction.id for other in queue}
        return next((other for other in queue if not self._awaited[other] & ids), None)

    def is_finished(self, is_travelling: bool) -> bool:
        """Tell whether the run is over. Raise an error if it never would be."""
        if is_travelling or any(map(self._is_under_way, self.astir())):
            self.last_busy = self.time
        if self._finished == self._wanted and not self._left():
            is_all_background = all(task.is_background for task in self.tasks)
            end = _SHORTEST_TAKE if is_all_background else self.last_busy + TAIL_SECONDS
            return self.time >= end
        if self.time > self.last_busy + _PATIENCE:
            raise _stall(self._left())
        for task in (t for t in self.running if not (t.is_background or is_travelling)):
            is_timed = task.unit.is_open_ended or self._end_of(task) < inf
            since = min(task.aborted, inf if is_timed else task.started)
            if self.time > since + _LONGEST_UNIT:
                raise task.error(
                    f"its unit is not done after {_LONGEST_UNIT:.0f} s; give it a duration, and"
                    " have the unit say when it is."
                )
        if self.time > LONGEST_SECONDS:
            raise self._left()[0].error(
                f"the take has reached the limit of {LONGEST_SECONDS // 60} minutes; direct it in"
                " parts."
            )
        return False

    def _left(self) -> list[Task]:
        return [t for t in self.tasks if t.is_waiting or (t.is_running and not t.is_background)]

    @cached_property
    def _wanted(self) -> int:
        return sum(not task.is_background for task in self.tasks)

    @cached_property
    def _queue(self) -> list[Task]:
        return [task for task in self.tasks if task.unit.takes_turns]

    @property
    def _is_opening(self) -> bool:
        return all(task.is_waiting for task in self._queue)

    @cached_property
    def _awaited(self) -> dict[Task, set[str]]:
        """The ids that each task of the queue waits for, through its start or through theirs."""
        by_id = {t.instruction.id: t.instruction for t in self.tasks if t.is_listed}
        awaited: dict[Task, set[str]] = {task: set() for task in self._queue}
        for task, ids in awaited.items():
            pending = [task.instruction]
            while pending:
                cue = pending.pop().start
                fresh = {term.id for term in cue.terms()} - ids if cue else set()
                ids |= fresh
                pending += [by_id[name] for name in fresh]
        return awaited

    def _end_of(self, task: Task) -> float:
        cue, duration = task.instruction.end, task.instruction.duration
        by_cue = cue.time(self.happened, self.foreseen) if cue else inf
        return by_cue if task.unit.keeps_time else min(by_cue, task.started + (duration or inf))

    def _is_due(self, time: float) -> bool:
        return time <= self.time + 0.5 / self.rate

    def _is_under_way(self, task: Task) -> bool:
        """Tell whether a task will come to its start or its end by itself."""
        if task.is_running:
            return not task.unit.is_open_ended or self._end_of(task) < inf
        cue = task.instruction.start if task.is_waiting else None
        return bool(cue and self.time < cue.time(self.happened, self.foreseen) < inf)


def _stall(left: list[Task]) -> WindedError:
    """Explain why the run is stuck. A unit's refusal holds up the rest, so it is named first."""
    for task in (task for task in left if task.is_waiting and task.refusal):
        return task.error(f"it never starts: {task.refusal}.")
    for task in (task for task in left if task.is_waiting and task.instruction.start):
        return task.error(
            f"it never starts, as '{task.instruction.get('start')}' never comes; give what it"
            " waits for an end."
        )
    task = next((task for task in left if task.is_running), left[0])
    return task.error(
        f"it never ends, as '{task.instruction.get('end')}' never comes; give it another end."
    )
