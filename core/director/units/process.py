"""A unit that is another program, with a skeleton of its own."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...arrays import Array, Z
from ...errors import WindedError, unknown
from ...skeleton.clip import Clip
from ..programs import messages
from ..programs.answers import Answer
from ..programs.program import Program
from ..scene import Scene
from ..unit import State, Step, Unit

PROTOCOL = 1  # the version of the protocol in `docs/units.md`
_TIMEOUT = 10.0  # seconds for each answer, unless the instruction says otherwise
_LONGEST_TIMEOUT = 3600.0  # seconds that it may say, so that no wait is endless
_POSTURES = ("current", "initial", "constrained")  # those of `State` that a program may ask for
_DECLARED = ("protocol", "skeleton", "priority", "postures", "is_open_ended", "takes_turns")
_STEPPED = ("posture", "constraints", "changes", "events", "done", "claims", "warnings")


class Process(Unit):
    type, keys, events = "process", ("*",), ("*",)
    _program: Program | None = None

    def initialise(self, scene: Scene) -> None:
        instruction, character = self.instruction, self.character
        command = _command(instruction.get("command"))
        if not character.allows_programs:
            raise WindedError(
                f"It would start the program '{shlex.join(command)}'; if you trust that, allow it"
                " with allow_programs=True, --allow-programs, or Allow Programs in the panel."
            )
        self.target = instruction.target and scene[instruction.target].name
        self.timeout = instruction.number("timeout", _TIMEOUT, 0.01, _LONGEST_TIMEOUT)
        patience = instruction.number("start_timeout", 3 * self.timeout, 0.01, _LONGEST_TIMEOUT)
        self._known = Scene({})
        self._program = Program(command)
        request = {
            "type": "initialise",
            "protocol": PROTOCOL,
            "rate": character.rate,
            "seed": character.seed,
            "instruction": {**instruction.values, "id": instruction.id},
        }
        with self._asking(request, patience) as given:
            if type(spoken := given.get("protocol")) is int and spoken > PROTOCOL:
                raise WindedError(
                    f"It speaks protocol {spoken}, and this Winded only {PROTOCOL}; update Winded."
                )
            if spoken != PROTOCOL:
                raise WindedError(f"Its 'protocol' must be {PROTOCOL}, which this Winded speaks.")
            answer = Answer("answer", given, _DECLARED)
            self.stand_in = messages.StandIn.of(answer["skeleton"], character.figure)
            self.priority = answer.number("priority", self.priority)
            self.is_open_ended = answer.get("is_open_ended", bool)
            self.takes_turns = answer.get("takes_turns", bool)
            wanted = answer.words("postures") if "postures" in answer else list(_POSTURES)
            for name in set(wanted) - set(_POSTURES):
                raise unknown("posture", name, _POSTURES)
            self._postures = list(dict.fromkeys(["current", *wanted]))

    def works_at(self, scene: Scene) -> Array | None:
        return scene[self.target].centre if self.target else None

    def prerequisites(self, state: State) -> str | None:
        with self._asking(self._request("prerequisites", state)[0], self.timeout) as given:
            return Answer("answer", given, ("reason",)).get("reason", str) or None

    def assign(self, state: State) -> None:
        self._tell("assign", state)

    def abort(self, state: State) -> None:
        self._tell("abort", state)

    def step(self, state: State) -> Step:
        request, sent = self._request("step", state)
        with self._asking(request, self.timeout) as given:
            answer = Answer("answer", given, _STEPPED)
            stand_in, posture = self.stand_in, state.current
            if "posture" in answer:
                posture = stand_in.read_posture(posture, sent, answer["posture"])
            if "claims" in answer:
                self.claims = frozenset(answer.words("claims"))
            pins = answer.get("constraints", dict)
            return Step(
                posture,
                {name: messages.read_pin(pin, stand_in) for name, pin in pins.items()},
                [messages.read_change(c, stand_in.space) for c in answer.get("changes", list)],
                [messages.read_event(word) for word in answer.words("events")],
                answer.get("done", bool),
                warnings=answer.words("warnings"),
            )

    def close(self) -> None:
        if self._program:
            self._program.close()

    def _tell(self, kind: str, state: State) -> None:
        """Send a request whose answer must be empty."""
        with self._asking(self._request(kind, state)[0], self.timeout) as given:
            for key in (key for key, value in given.items() if value is not None):
                raise WindedError(f"The answer has '{key[:60]}'; send nothing but its 'n'.")

    @contextmanager
    def _asking(self, request: dict[str, Any], seconds: float) -> Iterator[dict[str, Any]]:
        """Yield the answer to a request, and blame the program for any error in reading it."""
        assert self._program
        answer = self._program.ask(request, seconds)
        try:
            yield answer
        except WindedError as error:
            problem = f"answered '{request['type']}' wrongly. {str(error).rstrip('.')}"
            raise self._program.failure(problem) from None

    def _request(self, kind: str, state: State) -> tuple[dict[str, Any], Clip]:
        """Write the state as a request. Returns it, with its postures on the program's skeleton."""
        space, pins = self.stand_in.space, state.constraints.items()
        sent = self.stand_in.retarget([getattr(state, name) for name in self._postures])
        things, self._known = state.scene.changed_since(self._known), state.scene
        request = {
            "type": kind,
            "time": state.time,
            "elapsed": state.elapsed,
            "stopping": state.stopping,
            "weight": self.weight(state),
            "has_faded": self.has_faded(state),
            **dict(zip(self._postures, self.stand_in.write_postures(sent), strict=True)),
            "constraints": {n: messages.write_pin(pin, state.current, space) for n, pin in pins},
            "scene": {thing.name: messages.write_thing(thing, space) for thing in things},
            "claims": sorted(state.claims),
            "metre": space.metre,
            "floor": space.point(state.scene.floor * Z),
        }
        return request, sent


def _command(given: object) -> list[str]:
    """Read a command as its words. Text is split at spaces outside quotes, with no shell."""
    if isinstance(given, str):
        words = shlex.shlex(given, posix=True)
        words.whitespace_split, words.commenters, words.escape = True, "", ""
        try:
            given = list(words)
        except ValueError:
            raise WindedError("Its command has a quote that is never closed; close it.") from None
    parts = [given] if isinstance(given, os.PathLike) else given
    if not (
        isinstance(parts, list | tuple)
        and parts
        and all(isinstance(part, str | os.PathLike | int | float) for part in parts)
    ):
        raise WindedError("It needs a command: a program and its arguments, such as ['unit.py'].")
    return [str(part) for part in parts]
