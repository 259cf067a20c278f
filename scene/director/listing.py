"""The panel's instructions.

A row keeps its values as JSON, of which its fields are views, so a script loses nothing on its way
through the panel. Objects and actions are pointers, which outlast renaming.
"""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import isfinite
from typing import Any

import bpy

from ...core.director.instructions import MOST_INSTRUCTIONS, default_ids, plain
from ...core.errors import WindedError
from ...core.formats.documents import parse_json
from .fields import FIELDS, POINTERS, keys_of, shown_for


def stored(row: Any) -> dict[str, Any]:
    """Return a row's values, or none if its JSON is damaged."""
    with suppress(ValueError, TypeError):
        return dict(json.loads(row.stored))
    return {}


def put(row: Any, key: str, value: Any) -> None:
    """Set one of a row's values. An empty value takes the key out."""
    values = stored(row) | {key: value}
    row.stored = json.dumps({k: v for k, v in values.items() if k != key or v not in ("", None)})


def text_of(row: Any, key: str) -> str:
    value = stored(row).get(key, "")
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def type_in(row: Any, key: str, text: str) -> None:
    """Store the text that was typed into a field, as a number where the field takes one."""
    value: Any = text.strip()
    if FIELDS[key].kind == "number":
        with suppress(ValueError):
            if isfinite(number := float(value)):
                value = int(number) if number.is_integer() else number
    put(row, key, value)


def set_type(row: Any, kind: str) -> None:
    """Change a row's type, and drop the values that only its earlier type took."""
    old = stored(row).get("type", "")
    lost = {*keys_of(old), *shown_for(old)} - {*keys_of(kind), *shown_for(kind)} if old else set()
    for key in lost:
        put(row, key, None)
        if key in POINTERS:
            setattr(row, key, None)
    put(row, "type", kind)


def extra_text(row: Any) -> str:
    """Write the values that have no field as JSON, without its braces."""
    return row.mistyped or json.dumps(_extra(row), ensure_ascii=False)[1:-1]


def type_in_extra(row: Any, text: str) -> None:
    """Store typed extra values. What cannot be read stays in the field, to be corrected."""
    whole = text if text.lstrip().startswith("{") else f"{{{text}}}"
    try:
        given = dict(parse_json(whole, "Extra"))  # type: ignore[call-overload]
    except WindedError:
        row.mistyped = text
        return
    kept = {key: value for key, value in stored(row).items() if key not in _extra(row)}
    row.mistyped = ""
    _fill(row, kept | given)


def instruction(row: Any) -> dict[str, Any]:
    """Return a row as an instruction, with its objects and actions by name."""
    values = stored(row) | {key: item.name for key in POINTERS if (item := getattr(row, key))}
    order = ["id", "type", *POINTERS]
    return {key: values[key] for key in order if key in values} | values


def names(panel: Any) -> list[str]:
    return default_ids([stored(row) for row in panel.instructions])


def read(panel: Any) -> list[dict[str, Any]]:
    """Return all rows as instructions, or raise an error for one that is mistyped."""
    for name, row in zip(names(panel), panel.instructions, strict=True):
        if row.mistyped:
            raise WindedError(
                f"Instruction '{name}': its extra values cannot be read; write them as"
                ' "key": value, with commas between.'
            )
    return [instruction(row) for row in panel.instructions]


def write(panel: Any, rows: Sequence[Any]) -> None:
    """Replace the list with `rows`. They may name what this file lacks, such as another's unit."""
    if len(rows) > MOST_INSTRUCTIONS or not all(isinstance(row, Mapping) for row in rows):
        raise WindedError(
            f"A script must list up to {MOST_INSTRUCTIONS:,} instructions, each in {{ }}; correct"
            " it."
        )
    panel.instructions.clear()
    panel.instruction_index = 0
    for values in rows:
        _fill(panel.instructions.add(), values)


def commands(panel: Any) -> list[str]:
    """List the commands of the programs that the panel's instructions would start."""
    rows = (stored(row) for row in panel.instructions)
    given = (row.get("command") for row in rows if plain(row.get("type")) == "process")
    return [shlex.join(map(str, c)) if isinstance(c, list) else str(c) for c in given if c]


def _fill(row: Any, given: Mapping[str, Any]) -> None:
    """Store values in a row, as pointers where the file has what they name."""
    values = {plain(key): value for key, value in given.items()}
    for key in set(POINTERS) & set(shown_for(values.get("type", ""))):
        name, kind = values.get(key), FIELDS[key].kind
        among = bpy.data.actions if kind == "action" else bpy.context.scene.objects
        item = among.get(name) if isinstance(name, str) else None
        if item and (kind != "curve" or item.type == "CURVE"):
            setattr(row, key, item)
            del values[key]
    row.stored = json.dumps(values)


def _extra(row: Any) -> dict[str, Any]:
    values = stored(row)
    shown = {"type", *shown_for(values.get("type", ""))} - set(POINTERS)
    return {key: value for key, value in values.items() if key not in shown}
