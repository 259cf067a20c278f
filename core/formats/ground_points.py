"""A path as a table of points on the ground."""

from __future__ import annotations

import re

from .. import files
from ..arrays import Array
from ..errors import WindedError, listing
from .tables import METRES, Table, look_up, read_table, stated_unit


def read_ground_points(path: files.StrPath) -> Array:
    """Read a path, `(points, 2)` in metres, from the columns x and y or else the first two."""
    table = read_table(path)
    columns = _named_columns(table) or _first_columns(table)
    return table.numbers(columns) * [_unit(table, column) for column in columns]


def _named_columns(table: Table) -> list[int] | None:
    def named(axis: str) -> list[int]:
        return [i for i, title in enumerate(table.header) if axis in _words(title)]

    x, y, z = map(named, "xyz")
    if len(x) > 1 or len(y) > 1:
        titles = listing(table.header[i] for i in x + y)
        raise WindedError(f"'{table.name}' has several x or y columns ({titles}); keep one pair.")
    if x and y and z and _is_constant(table, y) and not _is_constant(table, z):
        raise WindedError(
            f"In '{table.name}' z changes and y does not, as if Y were up; give the ground as x"
            " and y, as Blender does."
        )
    return x + y if x and y else None


def _first_columns(table: Table) -> list[int]:
    """Choose x and y without titles. A third column must be constant, or one may be a time."""
    columns = list(table.numeric)
    if len(columns) == 2 or (len(columns) == 3 and _is_constant(table, columns[2:])):
        return columns[:2]
    raise WindedError(
        f"'{table.name}' has {len(columns)} column{'s' * (len(columns) != 1)} of numbers, and a"
        " path has two; give each point as x,y on a line, or head those columns x and y."
    )


def _is_constant(table: Table, columns: list[int]) -> bool:
    values = table.numbers(columns, allow_gaps=True)
    return not (abs(values - values[0]) > 1e-6).any()


def _unit(table: Table, column: int) -> float:
    named = (look_up(word, METRES) for word in reversed(_words(table.title(column))))
    return stated_unit(table.title(column), METRES, table.name) or next(filter(None, named), 1.0)


def _words(title: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", title)]
