"""Things, pins, changes and events, in the form that the protocol of `docs/units.md` gives them."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from ...errors import WindedError, unknown
from ..changes import Attach, Change, Detach, Move
from ..pins import Pin, goal_of
from ..posture import Posture
from ..scene import Thing
from .answers import Answer, checked
from .stand_in import ProgramSpace, StandIn

_CHANGES = {
    "attach": ("role", "both_hands", "mass"),
    "detach": (),
    "move": ("position", "rotation"),
}


def write_thing(thing: Thing, space: ProgramSpace) -> dict[str, Any]:
    return {
        "position": space.point(thing.position),
        "rotation": space.turn(thing.rotation),
        "centre": space.point(thing.centre),
        "bounds": np.sort(space.point(thing.bounds), axis=0).tolist(),
        "marks": {name: space.point(mark.position) for name, mark in thing.marks.items()},
        "mass": thing.mass,
        "hands": thing.hands,
    }


def write_pin(pin: Pin, posture: Posture, space: ProgramSpace) -> dict[str, Any]:
    position = space.point(goal_of(pin, posture)[0])
    return {"role": pin.role, "position": position, "weight": float(pin.weight)}


def read_pin(given: object, stand_in: StandIn) -> Pin | None:
    if given is None:
        return None
    pin = Answer("pin", given, ("role", "position", "rotation", "weight", "pole"))
    role, space = checked("'role'", pin["role"], str), stand_in.space
    stand_in.figure.limb(role)
    return Pin(
        role,
        space.our_point(pin.numbers("position", 3)),
        stand_in.our_rotation(role, pin.rotation("rotation")) if "rotation" in pin else None,
        pin.number("weight", 1.0),
        space.axes @ pin.numbers("pole", 3) if "pole" in pin else None,
    )


def read_change(given: object, space: ProgramSpace) -> Change:
    if (kind := str(checked("A change", given, dict).get("type"))) not in _CHANGES:
        raise unknown("type of change", kind[:60], _CHANGES)
    change = Answer(f"{kind} change", given, ("type", "thing", *_CHANGES[kind]))
    thing = checked("'thing'", change["thing"], str)
    if kind == "detach":
        return Detach(thing)
    if kind == "move":
        turn = space.our_turn(change.rotation("rotation")) if "rotation" in change else None
        return Move(thing, space.our_point(change.numbers("position", 3)), turn)
    role, both_hands = change["role"], change.get("both_hands", bool)
    return Attach(thing, role, both_hands, change.number("mass", None))


def read_event(word: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w{0,39}", word) or word.lower() in ("start", "end"):
        raise WindedError(
            f"An event must be one word, other than start and end, not {word[:60]!r}."
        )
    return word.lower()
