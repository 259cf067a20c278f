"""The list of labelled recordings that a recognizer is trained on."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from ... import files, limits
from ...arrays import Array
from ...errors import WindedError
from ...formats.tables import Row, is_missing, is_summary, parse_words, stated_unit, with_units
from ...formats.timestamps import SECONDS, unit_named
from ..placement import LIMBS, limb_named, words_in
from . import accelerations

_TITLES = {
    "subject": "subject person performer actor participant user",
    "rate": "rate hz fps frequency samplerate fs",
    "start": "start from begin onset",
    "end": "end to stop until offset",
    "label": "label class move action activity gesture state category motion",
    "file": "file path filename filepath recording csv folder",
}
_LAST_RESORTS = {"file": "take clip data source sample name", "label": "name type target y"}
_UNITS = {"rate": {"hz|fps|1/s|samples/s": 1.0, "khz": 1e3}, "start": SECONDS, "end": SECONDS}


@dataclass(frozen=True)
class IndexEntry:
    """One line of the index: a labelled recording, or a stretch of one."""

    line: int
    paths: tuple[Path | None, ...]
    """One recording, or a file or None for each limb."""
    label: str
    subject: str = ""
    rate: float | None = None
    start: float | None = None
    end: float | None = None


def read_index(path: files.StrPath) -> list[IndexEntry]:
    """Read an index, with or without a header. Its paths are relative to its folder."""
    file = files.readable(path, limits.MAX_TABLE_BYTES)
    rows = parse_words(file.read_bytes(), file.name)
    columns, titles, rows = _columns(rows, file)
    units = {role: _unit(role, titles[columns[role]], file) for role in _UNITS if role in columns}
    entries = [entry for row in rows if (entry := _entry(row, columns, units, file))]
    if not entries:
        raise WindedError(f"'{file.name}' lists no recordings; add lines such as jab1.csv,jab.")
    labels = {_label_key(entry.label): entry.label for entry in reversed(entries)}
    limits.check_training(len(entries), len(labels))
    return [replace(entry, label=labels[_label_key(entry.label)]) for entry in entries]


def _label_key(label: str) -> str:
    """Fold `Jab`, `jab.` and full-width `ｊａｂ` into one move, which keeps its first spelling."""
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def recordings_of(
    entries: Sequence[IndexEntry], rate: float | None = None
) -> Iterator[tuple[Array, float, list[str]]]:
    """Yield each entry's stretch, rate and warnings. `rate` is for files without times."""
    last = None
    for entry in entries:
        try:
            if (entry.paths, entry.rate) != last:  # a long take is often cut into many moves
                read = accelerations.read if len(entry.paths) == 1 else accelerations.read_limbs
                recording, own_rate, warnings = read(entry.paths, entry.rate or rate)
                last = entry.paths, entry.rate
            yield _stretch(recording, own_rate, entry), own_rate, warnings
        except WindedError as error:
            raise WindedError(f"Line {entry.line} of the index: {error}") from None


def _stretch(recording: Array, rate: float, entry: IndexEntry) -> Array:
    seconds = len(recording) / rate
    start, end = entry.start or 0, seconds if entry.end is None else entry.end
    if not start < min(end, seconds) or end > seconds + 1:
        raise WindedError(
            f"the recording lasts {seconds:.1f} s, and has no stretch from {start:g} to {end:g};"
            " give start and end in seconds from its beginning."
        )
    return recording[round(start * rate) : max(round(end * rate), round(start * rate) + 1)]


def _columns(rows: list[Row], file: Path) -> tuple[dict[str, int], list[str], list[Row]]:
    """Find what each column holds, and return that with the titles and the rows under them."""
    for index, (_, cells) in enumerate(rows[:10]):
        if any(_exists(_path(cell, file)) for cell in cells if re.search(r"\w[./\\]\w", cell)):
            break
        columns = _columns_by_title(cells)
        if "label" in columns and {"file", *LIMBS} & set(columns):
            body = [row for row in rows[index + 1 :] if row[1] != cells]
            if body and not any(_is_path(n, file) for n in _file_names(body[0], columns) if n):
                titles = with_units(cells, body[0][1])
                return columns, titles or cells, body[bool(titles) :]
            return columns, cells, body
    rows = rows[next((i for i, (_, cells) in enumerate(rows) if len(cells) > 1), 0) :]
    cells = rows[0][1] if rows else ["", ""]
    is_path = [bool(cell) and _is_path(cell, file) for cell in cells]
    if is_path[: len(LIMBS) + 1] == [True] * len(LIMBS) + [False]:
        order = [*LIMBS, "label", "subject"]
    elif is_path[:2] == [False, True]:
        order = ["label", "file", "subject"]
    elif len(cells) <= 3 and (is_path[0] or not rows):
        order = ["file", "label", "subject"]
    else:
        raise WindedError(
            f"The columns of '{file.name}' are not clear; begin it with the line file,label."
        )
    return {name: column for column, name in enumerate(order)}, [], rows


def _columns_by_title(cells: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for titles in (_TITLES, _LAST_RESORTS):
        # A title of one word goes first: `label` before `label_id`.
        for column, cell in sorted(enumerate(cells), key=lambda pair: len(words_in(pair[1]))):
            words = {form for word in words_in(cell) for form in (word, word.removesuffix("s"))}
            roles = [role for role, names in titles.items() if words & {*names.split()}]
            if (limb := limb_named(cell)) is not None:
                roles = [LIMBS[limb]]
            elif "file" in roles and "label" in roles and titles is _TITLES:
                roles = ["label" if words & {"label", "class"} else "file"]
            free = [role for role in roles if role not in columns]
            if free and column not in columns.values():
                columns[free[0]] = column
    return columns


def _unit(role: str, title: str, file: Path) -> float:
    return stated_unit(title, _UNITS[role], file.name) or unit_named(words_in(title)) or 1.0


def _file_names(row: Row, columns: dict[str, int]) -> list[str]:
    """List a row's one file name, or its file name for each limb."""
    given = {role: cell for role, at in columns.items() for cell in row[1][at : at + 1]}
    by_limb = ["" if is_missing(given.get(limb, "")) else given[limb] for limb in LIMBS]
    return by_limb if any(by_limb) else [given.get("file", "")]


def _entry(
    row: Row, columns: dict[str, int], units: dict[str, float], file: Path
) -> IndexEntry | None:
    """Parse a row, or return None for a summary. A move that is called Total has a file."""
    line, cells = row
    given = {role: cells[column] for role, column in columns.items() if column < len(cells)}
    where, names = f"Line {line} of '{file.name}'", _file_names(row, columns)
    if any(map(is_summary, cells)) and not any(
        _is_path(name, file) or (name[0].isalpha() and not is_summary(name))
        for name in filter(None, names)
    ):
        return None
    if not (any(names) and given.get("label")):
        raise WindedError(f"{where} lacks its file or its label; write it as jab1.csv,jab.")

    def number(role: str) -> float | None:
        if is_missing(cell := given.get(role, "")):
            return None
        match = re.fullmatch(r"\+?(\d*[.,]?\d+(?:e[+-]?\d+)?) ?(?:s|hz)?", cell.lower())
        value = float(match[1].replace(",", ".")) if match else inf
        if value == inf or (role == "rate" and not value):
            unit = "samples a second" if role == "rate" else "seconds"
            raise WindedError(f"{where} has '{cell[:40]}' as its {role}; give it in {unit}.")
        return value if cell[-1].isalpha() else value * units[role]

    paths = tuple(_path(name, file) if name else None for name in names)
    label, subject = (" ".join(given.get(role, "").split()) for role in ("label", "subject"))
    rate, start, end = map(number, ("rate", "start", "end"))
    return IndexEntry(line, paths, label, subject.casefold(), rate, start, end)


def _is_path(cell: str, index: Path) -> bool:
    return bool(re.search(r"[/\\]|\.[a-zA-Z]{3}$", cell)) or _exists(_path(cell, index))


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (unlike Path's, it bears names that are too long)


def _path(cell: str, index: Path) -> Path:
    """Resolve the file that a cell names, even if its accents are decomposed, as on macOS."""
    path = index.parent / files.expanded(cell.replace("\\", "/"))
    if cell.isascii() or _exists(path):
        return path
    found = Path()
    for part in path.parts:
        if not _exists(found / part):
            with suppress(OSError, ValueError):
                names = {unicodedata.normalize("NFC", p.name): p.name for p in found.iterdir()}
                part = names.get(part, part)
        found /= part
    return found
