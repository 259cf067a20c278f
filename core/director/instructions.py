"""Reading and checking a list of instructions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..errors import WindedError, unknown
from ..fatigue.settings.values import checked_number
from .cues import Cue
from .unit import Instruction, Unit

MOST_INSTRUCTIONS = 1000  # in one take; a longer list is refused, to bound the time
LONGEST_SECONDS = 1800  # of a take, to bound the time and the memory
_COMMON = ("id", "type", "target", "start", "end", "duration")


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Make errors name the instruction, and turn any fault in its unit into such an error."""
    try:
        yield
    except WindedError as error:
        raise WindedError(f"Instruction '{name}': {error}") from None
    except Exception as error:
        raise WindedError(
            f"Instruction '{name}': its unit failed ({type(error).__name__}: {error}); check the"
            " instruction's values, and the unit's code."
        ) from error


def read_instructions(given: object, units: Mapping[str, type[Unit]]) -> list[Instruction]:
    """Read rows of keys and values as instructions, and check their ids and cues."""
    if isinstance(given, str | bytes) or not isinstance(given, Sequence) or not given:
        raise WindedError(
            "There must be a list of instructions, such as [{'type': 'walk', 'target': 'Table'}]."
        )
    if len(given) > MOST_INSTRUCTIONS:
        raise WindedError(
            f"There are {len(given):,} instructions, and the limit is {MOST_INSTRUCTIONS:,};"
            " direct them in parts."
        )
    rows = [_tidied(row, number) for number, row in enumerate(given, 1)]
    names, by_id = default_ids(rows), {}
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise WindedError(f"Two instructions have the id '{twice[0]}'; rename one.")
    for name, row in zip(names, rows, strict=True):
        with blaming(name):
            by_id[name] = _instruction(name, row, units)
    instructions = list(by_id.values())
    for instruction in instructions:
        with blaming(instruction.id):
            _check_cues(instruction, by_id)
    _check_for_circles(instructions)
    return instructions


def plain(word: object) -> str:
    """Normalise a word's spelling, so that `Pick Up` and `pick-up` are `pick_up`."""
    return re.sub(r"[\s-]+", "_", str(word).strip().lower())


def _tidied(row: object, number: int) -> dict[str, Any]:
    """Normalise a row's keys, and drop its empty values."""
    if not isinstance(row, Mapping):
        raise WindedError(
            f"Instruction {number} is {row!r}; give names and values, such as {{'type': 'idle'}}."
        )
    values = {plain(key): v.strip() if isinstance(v, str) else v for key, v in row.items()}
    return {k: v for k, v in values.items() if v is not None and not (isinstance(v, str) and not v)}


def default_ids(rows: list[dict[str, Any]]) -> list[str]:
    """Return each row's id. One with none is called after its type: `walk`, then `walk2`."""
    taken = Counter(str(row["id"]) for row in rows if "id" in row)
    names = []
    for number, row in enumerate(rows, 1):
        stem = plain(row.get("type", number))
        free = (f"{stem}{n if n > 1 else ''}" for n in range(1, 2 * len(rows) + 2))
        names.append(str(row["id"]) if "id" in row else next(n for n in free if n not in taken))
        taken[names[-1]] += 1
    return names


def _instruction(name: str, row: dict[str, Any], units: Mapping[str, type[Unit]]) -> Instruction:
    if "type" not in row:
        raise WindedError(f"It has no type; choose from {', '.join(units)}.")
    if (unit := units.get(plain(row["type"]))) is None:
        raise unknown("type", row["type"], units)
    if "*" not in unit.keys:
        for key in row.keys() - {*_COMMON, *unit.keys}:
            raise unknown(f"{unit.type} key", key, [*_COMMON, *unit.keys])
    start, end = (Cue.read(row[key]) if key in row else None for key in ("start", "end"))
    duration = row.get("duration")
    if duration is not None:
        duration = checked_number("duration", duration, 0.01, LONGEST_SECONDS)
    if not isinstance(target := row.get("target"), str | None):
        raise WindedError(f"Its target is {target!r}; give the name of an object.")
    return Instruction(name, unit, row, target, start, end, duration)


def _check_cues(instruction: Instruction, by_id: Mapping[str, Instruction]) -> None:
    for cue in filter(None, (instruction.start, instruction.end)):
        for term in (term for option in cue.options for term in option):
            if abs(term.offset) > LONGEST_SECONDS:
                raise WindedError(
                    f"'{cue.text}' is beyond the limit of {LONGEST_SECONDS:,} s; give seconds, not"
                    " frames."
                )
        for term in cue.terms():
            if term.id not in by_id:
                raise unknown("instruction", term.id, by_id)
            known = ("start", *by_id[term.id].unit.events, "end")
            if term.type not in known and "*" not in known:
                raise unknown(f"event of '{term.id}' called", term.type, known)


def _check_for_circles(instructions: list[Instruction]) -> None:
    waiting = {i.id: i.start for i in instructions if i.start}
    while free := [
        name
        for name, cue in waiting.items()
        if any(all(term.id not in waiting for term in option) for option in cue.options)
    ]:
        waiting = {name: cue for name, cue in waiting.items() if name not in free}
    if waiting:
        line = [next(iter(waiting))]
        while line.count(line[-1]) < 2:
            line.append(next(t.id for t in waiting[line[-1]].terms() if t.id in waiting))
        circle = line[line.index(line[-1]) :]
        raise WindedError(
            f"Instruction '{circle[0]}': its start is circular, since"
            f" {' waits for '.join(map(repr, circle))}; remove one of those starts."
        )
