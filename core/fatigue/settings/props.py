"""Parsing of loads, pins, limbs' influences and objects into the form that `Settings` keeps.

That form is plain JSON, and can itself be given again.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ...errors import WindedError, unknown
from .values import checked_keyed, checked_range

HEAVIEST = 500.0  # kg; a heavier load is taken for a mistake
MOST_PROPS = 256  # loads, or pins, in one bake; beyond that, a few should be keyed instead
LIMBS = ("trunk", "arm.L", "arm.R", "leg.L", "leg.R")
# Whether a pin holds the left and the right hand.
HANDS = {"hand.L": (1, 0), "hand.R": (0, 1), "hands": (1, 1)}
SHARES = {"hand.L": (1, 0, 0), "hand.R": (0, 1, 0), "hands": (0.5, 0.5, 0), "back": (0, 0, 1)}
"""The share of a load's mass in the left hand, in the right hand and on the back."""

Entry = dict[str, Any]
"""One load or pin, as plain JSON."""

_LIMBS = {limb: (limb,) for limb in LIMBS} | {"arms": LIMBS[1:3], "legs": LIMBS[3:]}
_SPELLINGS = {"left": "hand.L", "right": "hand.R", "l": "hand.L", "r": "hand.R", "both": "hands"}
_FIELDS = {
    "load": ("at", "mass", "frames", "object"),
    "pin": ("hand", "target", "frames", "weight", "snap"),
}
_SYNONYMS = {
    "load": {"hand": "at", "where": "at", "kg": "mass", "frame_range": "frames"},
    "pin": {"at": "hand", "object": "target", "influence": "weight", "frame_range": "frames"},
}


def checked_loads(given: object) -> tuple[Entry, ...]:
    """Validate loads, and return each with its `at`, `mass`, `frames` and `object`."""
    loads = []
    for entry in _entries("load", given, "[{'mass': 15, 'at': 'hands'}]"):
        if "mass" not in entry:
            raise WindedError("A load needs a mass in kg, as in {'mass': 15, 'at': 'hands'}.")
        at = _match_name("place for a load", entry.get("at", "hands"), SHARES)
        mass = checked_keyed("A load's mass in kg", entry["mass"], HEAVIEST)
        held = _name_of("A load's object", entry.get("object"))
        loads.append({"at": at, "mass": mass, "frames": _frames("load", entry), "object": held})
    return tuple(loads)


def checked_pins(given: object) -> tuple[Entry, ...]:
    """Validate pins, and return each with its `hand`, `target`, `frames`, `weight` and `snap`."""
    pins = []
    for entry in _entries("pin", given, "['hand.R']"):
        if "hand" not in entry:
            raise WindedError("A pin needs a hand, as in {'hand': 'hand.R'}.")
        target, snap = _name_of("A pin's target", entry.get("target")), entry.get("snap", False)
        if snap not in (True, False):
            raise WindedError(f"A pin's snap must be true or false, not {snap!r}.")
        pins.append(
            {
                "hand": _match_name("hand to pin", entry["hand"], HANDS),
                "target": target,
                "frames": _frames("pin", entry),
                "weight": checked_keyed("A pin's weight", entry.get("weight", 1.0), 1.0),
                "snap": bool(snap),
            }
        )
    return tuple(pins)


def checked_look_at(given: object) -> str | None:
    """Validate the object to look at, and return its name. The word "none" stands for None."""
    if isinstance(given, str) and given.strip().lower() in ("", "none"):
        return None
    return _name_of("look_at", given)


def checked_environment(given: object) -> str | tuple[str, ...]:
    """Validate an environment, and return "auto", "none", or names of collections and objects.

    Text is split at its commas. The names in a list are taken whole, and an empty list is "none".
    """
    is_plain = isinstance(given, str) and not given.rstrip().endswith(("]", ")", "}"))
    items = given if is_plain else _parse_json(given)  # a name may start with a bracket
    if isinstance(items, str):
        if (word := items.strip().lower()) in ("auto", "none"):
            return word
        items = [name.strip() for name in items.split(",") if name.strip()] or [""]
    elif isinstance(items, Mapping) or not isinstance(items, Iterable):
        items = [items]
    wanted = "'auto', 'none', or collections and objects or their names"
    marks = ("matrix_world", "all_objects")  # an object's and a collection's
    names = [_name_of("environment", item, wanted, marks) for item in items]
    if None in names:
        raise WindedError(f"environment must be {wanted}, not {given!r}.")
    return tuple(dict.fromkeys(filter(None, names))) or "none"


CHECKS: dict[str, Callable[[object], object]] = {
    "loads": checked_loads,
    "pins": checked_pins,
    "look_at": checked_look_at,
    "environment": checked_environment,
}


def checked_influence(given: object) -> Entry:
    """Validate influences by limb, and expand `arms` and `legs` to both sides."""
    given = _parse_json(given)
    if not isinstance(given, Mapping):
        raise WindedError(
            f"influence must map limbs to numbers, as in {{'arm.R': 0.2}}, not {given!r}."
        )
    influence: Entry = {}
    # One side wins over both sides, whichever comes first.
    for name in sorted(given, key=lambda name: len(_LIMBS[_match_name("limb", name, _LIMBS)]) == 1):
        value = checked_keyed(f"The influence of {name}", _parse_json(given[name]), 1.0)
        influence |= dict.fromkeys(_LIMBS[_match_name("limb", name, _LIMBS)], value)
    return influence


def _entries(kind: str, given: object, example: str) -> list[Entry]:
    """Parse loads or pins from a list, from text, from one entry, or from a mapping by place."""
    given, fields = _parse_json(given), _FIELDS[kind]
    if isinstance(given, Mapping):
        is_one = any(key in fields or key in _SYNONYMS[kind] for key in given)
        given = [given] if is_one else list(given.items())
    elif isinstance(given, str):
        words = [word.strip() for word in re.split(r";|,(?!\d)", given)]
        given = [re.split("[:=]", word) for word in words if word.lower() not in ("", "none")]
    elif _is_pair(given):
        given = [given]
    if not isinstance(given, Sequence | set | frozenset | None):
        raise WindedError(f"{kind}s must be a list, such as {example}, not {given!r}.")
    if len(given or ()) > MOST_PROPS:
        raise WindedError(f"A bake takes {MOST_PROPS} {kind}s at most; key a few instead.")
    return [_entry(kind, item, example) for item in given or ()]


def _entry(kind: str, item: object, example: str) -> Entry:
    """Parse one load or pin from a mapping, a word, or its fields in order."""
    fields = _FIELDS[kind]
    if isinstance(item, Mapping):
        entry = {_SYNONYMS[kind].get(key, str(key)): value for key, value in item.items()}
        if strange := [key for key in entry if key not in fields]:
            raise unknown(f"{kind} option", strange[0], fields)
        return entry
    parts = [item] if isinstance(item, str) else item
    if not isinstance(parts, Sequence) or not 0 < len(parts) <= len(fields):
        raise WindedError(f"{item!r} is not a {kind}; write {kind}s as in {example}.")
    if kind == "load" and isinstance(parts[0], int | float) and len(parts) > 1:
        parts = [parts[1], parts[0], *parts[2:]]
    if len(parts) == 2 and isinstance(parts[1], Mapping) and set(parts[1]) & set(fields):
        return _entry(kind, {fields[0]: parts[0], **parts[1]}, example)
    if kind == "pin" and len(parts) == 2 and isinstance(parts[1], int | float | Mapping):
        return {"hand": parts[0], "weight": parts[1]}
    if kind == "pin" and len(parts) == 2 and isinstance(parts[1], list | tuple):
        return {"hand": parts[0], "frames": parts[1]}
    return dict(zip(fields, parts, strict=False))


def _is_pair(given: object) -> bool:
    """Tell whether two items make one entry, as `("hand.R", 5)` does."""
    return (
        isinstance(given, tuple | list)
        and len(given) == 2
        and any(isinstance(part, str) for part in given)
        and not all(isinstance(part, str | Mapping | tuple | list) for part in given)
    )


def _parse_json(given: object) -> object:
    """Parse text from a command line that holds JSON, perhaps with Python's quotes and brackets.

    Anything else is returned as it is.
    """
    if not (isinstance(given, str) and given.lstrip().startswith(("[", "{", "("))):
        return given
    for text in (given, given.translate(str.maketrans("'()", '"[]'))):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    raise WindedError(f"'{given[:60]}' is not valid JSON; check its quotes and brackets.")


def _match_name(kind: str, name: object, choices: Mapping[str, Any]) -> str:
    """Find the choice that `name` spells: `hand_r`, `right hand` and `RightHand` are `hand.R`."""

    def plain(text: object) -> str:
        letters = re.sub(r"[\s._-]", "", str(text).lower())
        return re.sub(r"^(l)eft(.+)|^(r)ight(.+)|^both(.+)", r"\2\1\4\3\5", letters)

    known = {plain(choice): choice for choice in choices}
    known |= {word: choice for word, choice in _SPELLINGS.items() if choice in choices}
    if plain(name) not in known:
        raise unknown(kind, name, choices)
    return known[plain(name)]


def _name_of(
    setting: str,
    given: object,
    wanted: str = "an object or its name",
    marks: tuple[str, ...] = ("matrix_world",),
) -> str | None:
    """Return a name as it is, or the name of Blender's data that has an attribute in `marks`."""
    if given is None or isinstance(given, str):
        return given or None
    try:
        if any(hasattr(given, mark) for mark in marks):
            return str(given.name)  # type: ignore[attr-defined]
    except ReferenceError:
        raise WindedError(f"{setting} has been deleted; choose another object.") from None
    raise WindedError(f"{setting} must be {wanted}, not {given!r}.")


def _frames(kind: str, entry: Entry) -> list[float] | None:
    frames = checked_range(entry.get("frames"), f"A {kind}'s frames", is_instant_allowed=True)
    return list(frames) if frames else None
