"""Tables of numbers, as spreadsheets, loggers and people write them."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from .. import files, limits
from ..arrays import Array
from ..errors import WindedError

METRES = {
    "m|met(er|re)s?": 1.0,
    "mm|millimet(er|re)s?": 0.001,
    "cm|centimet(er|re)s?": 0.01,
    "km|kilomet(er|re)s?": 1000.0,
    "in|inch(es)?": 0.0254,
    "ft|feet": 0.3048,
    "yd|yards?": 0.9144,
}

_SAMPLE_ROWS = 200  # enough to tell the separator and the numeric columns of a long table
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
_NO_CONTENT = ("sep=", '"sep=', "```")
_LOOKALIKES = str.maketrans("−–\u00a0\u202f“”，；\u200b\ufeff", '--  "",;  ')
_REMARK = re.compile(r"(?:^|\s)(?:#(?![A-Z/0]+[!?]|N/A)|//|^%)(.*)")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]],?")
_NUMBER = re.compile(r"[+-]?(?:\d[\d.,' ]*|[.,]\d+)(?:[eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:[.,' ]\d{3})+")
_SEPARATORS = {
    "\t": re.compile(r"(?<![,;|])\t(?![,;|])"),
    ";": re.compile(r";[^;]"),
    "|": re.compile(r"\|[^|]"),
    " ": re.compile(r"^(?!.*(?:[;|\t]|,\S*,|\D,|,\D))(?:.* )?\S*\d +[-+.]?\d[-+.,\deE]*(?: |$)"),
}
_UNIT = (
    rf"{'|'.join(METRES)}|[dµμu]m|mi|miles?|px|pixels?|°|deg|degrees?|rad|[mnµμu]?s|sec|seconds?"
    r"|min|minutes?|h|frames?|samples?|k?hz|fps|m?g|m?v|[µμu]t|lsb|counts|[\w°]+/s\W*[2²s]?"
)
_STATED_UNIT = re.compile(rf"[(\[]\s*(?:in (?P<any>[^)\]]+)|(?P<known>{_UNIT}))\s*[)\]]")
_SUMMARIES: dict[str, Callable[[Array], Any] | None] = {
    r"(grand )?(totals?|totale|totaal|sum|summe|somme|suma|gesamt\w*|合計)([ :].*)?": np.sum,
    r"mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|平均": np.mean,
    r"median": np.median,
    r"min(imum)?": np.min,
    r"max(imum)?": np.max,
    r"count|anzahl": len,
    r"sub-?total( .*)?|zwischensumme|std|std?\.? ?dev|standard deviation": None,
}
"""The function that each kind of summary row holds. A word with None is never a name."""
_SUMMARY = re.compile(rf"({'|'.join(_SUMMARIES)})[ :.]*", re.IGNORECASE)
_MOST_SUMMARIES = 5  # rows; a word on more is a name, such as a performer called Max

T = TypeVar("T")
Row = tuple[int, list[str]]
"""A line's number, and its cells."""


@dataclass(frozen=True)
class Table:
    """A table whose cells stay text until their column is read, so others may hold anything."""

    name: str
    header: tuple[str, ...]
    """The columns' titles, if any. A row of units is part of them, as in `x (in cm)`."""
    rows: list[Row]
    numeric: tuple[int, ...]
    """The columns that hold numbers."""
    decimal_mark: str

    def numbers(self, columns: Iterable[int], *, allow_gaps: bool = False) -> Array:
        """Parse columns as `(rows, columns)`. With `allow_gaps`, an empty cell is NaN."""
        return np.column_stack([self._column(column, allow_gaps) for column in columns])

    def title(self, column: int) -> str:
        return "".join(self.header[column : column + 1])

    def only(self, rows: list[Row]) -> Table:
        return replace(self, rows=rows)

    def _column(self, column: int, allow_gaps: bool) -> Array:
        values = np.empty(len(self.rows))
        for row, (line, cells) in enumerate(self.rows):
            cell = cells[column] if column < len(cells) else ""
            values[row] = value = _number(cell, self.decimal_mark)
            if not abs(value) < np.inf and not (allow_gaps and is_missing(cell)):
                raise WindedError(
                    f"Line {line} of '{self.name}' has {repr(cell[:40]) if cell else 'nothing'} in"
                    f" column {column + 1}, where a number belongs; correct or remove that line."
                )
        return values


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_summary(cell: str) -> bool:
    """Tell whether a cell is a word such as Total, which may also be a name."""
    return bool(_SUMMARY.fullmatch(cell))


def with_units(titles: list[str], below: list[str]) -> list[str] | None:
    """Add to the titles the units in the row below, or return None if it holds none.

    Units are known ones, bracketed words, or words that are repeated side by side.
    """
    units = [cell.strip("()[]-: ") for cell in below] + [""] * len(titles)
    given = [unit for unit in units if unit]
    likely = [u for i, u in enumerate(given) if u in given[i + 1 : i + 2] + given[i - 1 : i]]
    likely += [u for u in given if u not in likely and re.fullmatch(_UNIT, u.lower())]
    is_bracketed = all(_BRACKETED.fullmatch(cell) for cell in below if cell)
    is_units = 2 * len(likely) > len(given) or is_bracketed or not given
    if len(titles) < max(len(below), 2) or not is_units or any(map(_NUMBER.fullmatch, given)):
        return None
    return [f"{t} (in {u})" if u else t for t, u in zip(titles, units, strict=False)]


def stated_unit(title: str, sizes: Mapping[str, float], name: str) -> float | None:
    """Look up the size of the unit in a title's brackets, and refuse one not in `sizes`."""
    units = [match["any"] or match["known"] for match in _STATED_UNIT.finditer(title.lower())]
    found = {look_up(unit, sizes) for unit in units}
    if None in found or len(found) > 1:
        usual = ", ".join(spellings.partition("|")[0] for spellings in sizes)
        raise WindedError(
            f"'{name}' has '{title[:80]}', whose unit does not fit; convert it to one of {usual}."
        )
    return next(iter(found), None)


def look_up(word: str, values: Mapping[str, T]) -> T | None:
    """Return the value of the first key that matches the word as a regular expression."""
    return next((value for key, value in values.items() if re.fullmatch(key, word)), None)


def read_table(path: files.StrPath) -> Table:
    file = files.readable(path, limits.MAX_TABLE_BYTES)
    return parse_table(file.read_bytes(), file.name)


def parse_table(data: bytes, name: str) -> Table:
    """Parse a table of numbers: find its separator, header, units and decimal mark."""
    lines, remarks = _lines(_text(data, name))
    delimiter = _delimiter(lines)
    rows = list(_rows(lines, delimiter, name))
    numeric = _numeric_columns([cells for _, cells in _sample(rows)])
    first = next((i for i, (_, cells) in enumerate(rows) if _holds_data(cells, numeric)), None)
    if first is None:
        raise WindedError(f"'{name}' holds no rows of numbers; check the path.")
    above = list(_rows([r for r in remarks if r[0] < rows[first][0]][-2:], delimiter, name))
    titles = sorted(rows[:first] + above)
    if not (titles[1:] and with_units(titles[-2][1], titles[-1][1])):
        titles = rows[:first] or above[-1:]
    while first and _is_flawed_row(rows[max(first - 2, 0) : first], numeric):
        first, titles = first - 1, titles[:-1]
    body = [row for row in rows[first:] if all(row[1] != cells for _, cells in titles[-2:])]
    width = Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    header = _header([cells for _, cells in titles], numeric, width)
    # Too many cells are most often decimal commas, which would shift every column after them.
    _check_widths(body, max(len(header) or width, 1), name)
    if first and not header and 1 < len(cells := rows[first - 1][1]) < width:
        _check_widths(body, len(cells), name)
    table = Table(name, header, body, numeric, _decimal_mark(body, delimiter, name))
    return _without_summaries(table)


def parse_words(data: bytes, name: str) -> list[Row]:
    """Parse the rows of a table of text, such as a list of files."""
    lines = [
        (number, line.strip(" "))
        for number, line in enumerate(_text(data, name).split("\n"), 1)
        if line.strip(" \t,;|\"'") and not line.lstrip().lower().startswith(("#", *_NO_CONTENT))
    ]
    for number, line in lines:
        if line.count('"') % 2 and re.search(r'(?:^|[,;\t|])"', line):
            raise WindedError(
                f"Line {number} of '{name}' leaves a quote open; keep each row on one line."
            )
    return list(_rows(lines, _delimiter(lines), name))


def _text(data: bytes, name: str) -> str:
    text = unicodedata.normalize("NFC", files.decode(data))
    if "\0" in text or data.startswith(b"PK\3\4") or (data and not text):
        raise WindedError(f"'{name}' is not a text file; save it as CSV.")
    limits.check_frames(f"'{name}'", text.count("\n") - 1)
    return text


def _lines(text: str) -> tuple[list[tuple[int, str]], list[tuple[int, str]]]:
    """Split text into numbered lines with content, and those that are only a remark."""
    lines, remarks = [], []
    for number, line in enumerate(text.translate(_LOOKALIKES).split("\n"), 1):
        if remark := _REMARK.search(line):
            line = line[: remark.start()]
        if line.strip(" \t,;|\"'") and not line.lower().startswith(_NO_CONTENT):
            bracketed = _BRACKETED.fullmatch(line.strip())
            lines.append((number, bracketed[1] if bracketed else line.strip(" ")))
        elif remark:
            remarks.append((number, remark[1].strip()))
    return lines, remarks


def _sample(items: list[tuple[int, T]]) -> list[tuple[int, T]]:
    return items[:: len(items) // _SAMPLE_ROWS + 1]


def _delimiter(lines: list[tuple[int, str]]) -> str:
    """Find the separator on most lines. Beside another, a comma between digits is decimal."""
    uses = dict.fromkeys([*_SEPARATORS, ","], 0)
    for _, line in _sample(lines):
        line = re.sub(r'"[^"]*"', "0", line).strip()
        marks = [mark for mark, use in _SEPARATORS.items() if use.search(line)]
        for mark in marks + [","] * bool(re.search(r"(?<!\d),|,(?!\d)" if marks else ",", line)):
            uses[mark] += 1
    return max(uses, key=uses.__getitem__) if any(uses.values()) else " "


def _rows(lines: list[tuple[int, str]], delimiter: str, name: str) -> Iterator[Row]:
    for number, line in lines:
        line = line.replace("\t", " ") if delimiter == " " else line
        try:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            raise WindedError(f"Line {number} of '{name}' is too long; save it as CSV.") from None
        cells = [cell.strip().strip("'") for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells


def _numeric_columns(rows: list[list[str]]) -> tuple[int, ...]:
    found = Counter(i for cells in rows for i, cell in enumerate(cells) if _NUMBER.fullmatch(cell))
    return tuple(sorted(i for i, count in found.items() if 2 * count > max(found.values())))


def _holds_data(cells: list[str], numeric: tuple[int, ...]) -> bool:
    given = [cells[i] for i in numeric if i < len(cells) and not is_missing(cells[i])]
    return 2 * len(given) > len(numeric) and all(map(_NUMBER.fullmatch, given))


def _is_mistyped(cells: list[str], numeric: tuple[int, ...]) -> bool:
    """Tell whether a line begins a numeric column with a digit, and so is no title."""
    return any(re.match(r"[-+.]?\d", cells[i]) for i in numeric if i < len(cells))


def _is_flawed_row(rows: list[Row], numeric: tuple[int, ...]) -> bool:
    """Tell whether the last row is data with gaps or errors. Dashes under titles are units."""
    above, cells = rows[0][1], rows[-1][1]
    if set(cells) <= {"-", ""} and not (
        all(map(is_missing, above)) or _is_mistyped(above, numeric)
    ):
        return False
    return _is_mistyped(cells, numeric) or (len(cells) > 1 and all(map(is_missing, cells)))


def _header(titles: list[list[str]], numeric: tuple[int, ...], width: int) -> tuple[str, ...]:
    """Join the last lines that span the table, since units often have a line of their own."""
    if titles[1:] and (both := with_units(*titles[-2:])) and len(both) > numeric[-1]:
        return _header([*titles[:-2], both], numeric, width)
    spanning: list[list[str]] = []
    for cells in reversed(titles[-2:]):
        if len(cells) <= numeric[-1] or _is_mistyped(cells, numeric):
            break
        spanning.insert(0, cells + [""] * (width - len(cells)))
    if spanning[1:] and any(len(cell.partition(" (in ")[0]) > 8 for cell in spanning[1]):
        spanning.pop(0)
    return tuple(" ".join(parts).strip() for parts in zip(*spanning, strict=False))


def _without_summaries(table: Table) -> Table:
    """Drop rows such as Total that end the table and add up; refuse those that do only one."""
    named = {n: c for n, cells in table.rows for c in cells if c[:1].isalpha() and is_summary(c)}
    uses = Counter(named.values())
    named = {line: cell for line, cell in named.items() if uses[cell] <= _MOST_SUMMARIES}
    rest = table.only([row for row in table.rows if row[0] not in named])
    skipped = set()
    for line, cells in (row for row in table.rows if row[0] in named and rest.rows):
        adds_up = _adds_up(named[line], cells, rest)
        if adds_up != (line > rest.rows[-1][0]):
            raise WindedError(
                f"Line {line} of '{table.name}' is called '{named[line][:40]}', and may sum up the"
                " others; remove it, or give it another name."
            )
        skipped |= {line} if adds_up else set()
    return table.only([row for row in table.rows if row[0] not in skipped])


def _adds_up(word: str, cells: list[str], rest: Table) -> bool:
    """Tell whether a row's numbers are the summary of `rest` that its word names."""
    summary = look_up(word.lower().rstrip(" :."), _SUMMARIES)
    for column, cell in enumerate(cells):
        if summary and np.isfinite(value := _number(cell, rest.decimal_mark)):
            others = [_number("".join(c[column:][:1]), rest.decimal_mark) for _, c in rest.rows]
            known = np.array(others)[np.isfinite(others)]
            if len(known) and not np.isclose(value, summary(known), 0.005, 0.005):
                return False
    return True


def _check_widths(rows: list[Row], width: int, name: str) -> None:
    for line, cells in rows:
        if any(map(_NUMBER.fullmatch, cells[width:])):
            raise WindedError(
                f"Line {line} of '{name}' has {len(cells)} values, where {width} are expected;"
                " correct it, and with decimal commas put semicolons between the values."
            )


def _decimal_mark(rows: list[Row], delimiter: str, name: str) -> str:
    """Find the decimal mark from the first number that, unlike 1,234, reads only one way."""
    cells = ((line, cell) for line, row in rows for cell in row if _NUMBER.fullmatch(cell))
    marked = ((line, cell) for line, cell in cells if "," in cell or "." in cell)
    doubtful = []
    for line, cell in islice(marked, 10_000):
        mark = max(".,", key=cell.rfind)
        if cell.count(mark) > 1:
            continue
        if not _THOUSANDS.fullmatch(cell) or len(set(cell) & set(".,")) == 2:
            return mark
        doubtful += [(line, cell)] if mark == "," else []
    if doubtful and delimiter != ";":
        raise WindedError(
            f"Line {doubtful[0][0]} of '{name}' has '{doubtful[0][1]}', whose comma may mark"
            " decimals or thousands; save it with decimal points and no thousands separators."
        )
    return "," if doubtful else "."


def _number(cell: str, decimal_mark: str) -> float:
    """Parse a number, or return NaN."""
    if not _NUMBER.fullmatch(cell):
        return np.nan
    whole, _, fraction = cell.partition(decimal_mark)
    if _THOUSANDS.fullmatch(whole):
        cell = re.sub(r"[.,' ]", "", whole) + "." + fraction
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan
