"""The co-simulator: it starts and ends instructions, steps their units, and merges the results."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from math import inf
from types import UnionType

import numpy as np

from ..arrays import Array
from ..errors import WindedError
from ..progress import Job, part
from . import pins
from .changes import Change, apply_change, move_held_things
from .checks import numbers
from .cues import Times
from .instructions import blaming
from .pins import Pin
from .posture import Posture
from .rehearsal import Rehearsal, StepEvent
from .scene import Scene
from .schedule import Schedule, Task
from .unit import Among, Character, Departure, Instruction, Outset, State, Step, Unit

_MOST_RUNS = 3  # for cues before their events to settle, since each run may move those events


def simulate(
    character: Character,
    scene: Scene,
    standing: Posture,
    instructions: Sequence[Instruction],
    ever_present: Sequence[type[Unit]] = (),
    animate: Callable[[Scene, int], Scene] | None = None,
) -> Job[Rehearsal]:
    """Run the instructions step by step, from the `standing` posture.

    `ever_present` units run throughout, with no instruction. `animate` moves things that have their
    own keys. A cue that falls before its event needs a run to find that event, and another to use
    it.
    """
    cues = [cue for i in instructions for cue in (i.start, i.end) if cue]
    early = {(t.id, t.type) for cue in cues for t in cue.terms() if t.offset < 0}
    unlisted = [Instruction(unit.type, unit, {}) for unit in ever_present]
    foreseen: Times = {}
    runs = _MOST_RUNS if early else 1
    for number in range(runs):
        with ExitStack() as closing:
            tasks = [
                Task.of(each, _unit(each, character, scene, closing), n, n < len(instructions))
                for n, each in enumerate([*instructions, *unlisted])
            ]
            schedule = Schedule(tasks, character.rate, foreseen)
            playing = _Run(schedule, scene, standing).play(animate)
            rehearsal = yield from part(playing, number / runs, (number + 1) / runs)
        if all(schedule.happened.get(event) == foreseen.get(event) for event in early):
            break
        foreseen = schedule.happened
    return rehearsal


def _unit(instruction: Instruction, character: Character, scene: Scene, closing: ExitStack) -> Unit:
    """Make and initialise an instruction's unit, which `closing` will close."""
    with blaming(instruction.id):
        unit = instruction.unit()
        closing.callback(blaming(instruction.id)(unit.close))
        unit.character, unit.instruction = character, instruction
        unit.initialise(scene)
        numbers("Its unit's priority", unit.priority)
    return unit


class _Run:
    """One pass over the instructions."""

    def __init__(self, schedule: Schedule, scene: Scene, standing: Posture):
        self.schedule, self.scene = schedule, scene
        self.posture, self.course = standing, Posture.stacked([standing])
        self.constraints: dict[str, Pin] = {}
        self.events: list[StepEvent] = []
        self.warnings: list[str] = []

    def play(self, animate: Callable[[Scene, int], Scene] | None) -> Job[Rehearsal]:
        schedule, postures, constraints, scenes = self.schedule, [], [], []
        while True:
            self.scene = animate(self.scene, schedule.step) if animate else self.scene
            self._start_and_abort()
            self._step_units()
            postures.append(self.posture)
            constraints.append(self.constraints)
            scenes.append(self.scene)
            is_travelling = len(self.course) > 1
            if schedule.is_finished(is_travelling):
                break
            schedule.step += 1
            self.course = self.course[1:] if is_travelling else self.course
            yield schedule.progress
        for task in schedule.running:
            self._raise(task, "end")
        merged, warnings = Posture.stacked(postures), list(dict.fromkeys(self.warnings))
        return Rehearsal(merged, schedule.rate, constraints, scenes, self.events, warnings)

    def _start_and_abort(self) -> None:
        schedule = self.schedule
        for task in schedule.in_order():
            if task.is_waiting and schedule.is_called(task):
                self._try_to_start(task)
            if task.is_running and task.aborted == inf and schedule.is_ended(task):
                task.aborted = schedule.time
                with blaming(task.instruction.id):
                    task.unit.abort(self._state(task, self.course[0]))

    def _try_to_start(self, task: Task) -> None:
        with blaming(task.instruction.id):
            task.refusal = task.unit.prerequisites(self._state(task, self.course[0])) or ""
        if task.refusal:
            return
        errand = None
        if following := self.schedule.next_after(task) if task.unit.takes_turns else None:
            with blaming(following.instruction.id):
                errand = following.unit.works_at(self.scene)
        task.started = self.schedule.time
        with blaming(task.instruction.id):
            state = self._state(task, self.course[0], errand)
            task.unit.assign(Outset(**vars(state), following=following.unit if following else None))
        self._raise(task, "start")

    def _step_units(self) -> None:
        posture: Posture = self.course[0]
        changes: list[tuple[Task, Change]] = []
        for task in sorted(self.schedule.running, key=lambda t: (t.unit.priority, t.started)):
            with blaming(task.instruction.id):
                step = _checked(task.unit.step(self._state(task, posture)), posture)
            posture = step.posture
            if isinstance(step, Departure) and step.course:
                self.course, self.scene = step.course, self.scene.stood_on(step.course[-1])
            if step.constraints:
                merged = {**self.constraints, **step.constraints}
                self.constraints = {name: pin for name, pin in merged.items() if pin}
            changes += [(task, change) for change in step.changes]
            self.warnings += [f"Instruction '{task.instruction.id}': {w}" for w in step.warnings]
            if step.done:
                self.schedule.end(task)
            for event in (*step.events, *["end"] * bool(step.done)):
                self._raise(task, event)
        self.posture = pins.solve(posture, self.constraints.values())
        self.scene = move_held_things(self.scene, self.posture)
        for task, change in changes:
            with blaming(task.instruction.id):
                self.scene = apply_change(self.scene, change, self.posture)

    def _state(self, task: Task, posture: Posture, errand: Array | None = None) -> State:
        others = [other.unit for other in self.schedule.running if other is not task]
        return Among(
            self.schedule.time,
            max(self.schedule.time - task.started, 0),
            self.schedule.time - task.aborted if task.aborted < inf else None,
            self.posture,
            posture,
            self.constraints,
            self.scene,
            self.course,
            frozenset().union(*(unit.claims for unit in others)),
            errand,
            others,
        )

    def _raise(self, task: Task, event: str) -> None:
        if task.is_listed:
            self.schedule.happened.setdefault((task.instruction.id, event), self.schedule.time)
            self.events.append(StepEvent(task.instruction.id, event, self.schedule.step))


def _checked(step: object, given: Posture) -> Step:
    """Return a unit's step, or raise an error that says what is wrong with it."""
    if not isinstance(step, Step) or not isinstance(step.posture, Posture):
        raise WindedError("Its unit's step must return a Step that holds a posture.")
    posture = step.posture
    if posture is not given and not (
        posture.world.shape == given.world.shape
        and np.isfinite(posture.world.sum() + posture.root.sum())
    ):
        raise WindedError(
            "Its unit made a posture that is not one pose of finite numbers; mend it."
        )
    for pin in filter(None, step.constraints.values()):
        if not isinstance(pin, Pin):
            raise WindedError(f"Its step's constraints hold {pin!r}; give a Pin, or None.")
        given.figure.limb(pin.role)
        if pin.parent is not None:
            given.figure.bone(pin.parent)
    _check_list("changes", step.changes, Change, "Attach, Detach or Move")
    _check_list("events", step.events, str, "words")
    _check_list("warnings", step.warnings, str, "sentences")
    return step


def _check_list(name: str, given: object, kind: type | UnionType, wanted: str) -> None:
    if not (isinstance(given, list | tuple) and all(isinstance(item, kind) for item in given)):
        raise WindedError(f"Its step's {name} are {reprlib.repr(given)}; give a list of {wanted}.")
