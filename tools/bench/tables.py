"""Figures, the goals that they are held to, and the ways of laying them out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path

Rows = list[list[str]]
"""A table's cells, with the header as the first row."""
Value = float | str
"""A measured number, or text that is shown as it is and held to no goal."""


class Unavailable(Exception):
    """An error for something that a table needs and this machine lacks."""


@dataclass(frozen=True)
class BenchRun:
    data: Path
    is_quick: bool
    """Whether to run on a little of the input, only to see that it works."""

    def needs(self, *parts: str) -> Path:
        if not (path := self.data.joinpath(*parts)).exists():
            raise Unavailable(f"{path} is missing")
        return path


@dataclass(frozen=True)
class BenchTable:
    title: str
    """The heading that the table stands under in the page."""
    measure: Callable[[BenchRun], Rows]
    is_timed: bool = False
    minutes: float = 0.0
    """The rough duration of a slow table, so that the slowest can start first."""


@dataclass(frozen=True)
class Measure:
    """A measured quantity, with its format and the bounds of its goal."""

    name: str
    unit: str = ""
    form: str = ".2f"
    least: float = -inf
    most: float = inf

    def cell(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        text = f"{value:z{self.form}}{self.unit}"
        is_missed = self.goal and not self.least <= value <= self.most
        return f"**{text}, missed**" if is_missed else text

    @property
    def goal(self) -> str:
        if self.least == -inf:
            return "" if self.most == inf else f"≤ {self.most:g}{self.unit}"
        lower = f"≥ {self.least:g}" if self.most == inf else f"{self.least:g} to {self.most:g}"
        return lower + self.unit

    def row(self, value: Value, against: str) -> list[str]:
        """Format a value as a row of a `listing`."""
        return [self.name, self.cell(value), against, self.goal]


def listing(*rows: list[str]) -> Rows:
    return [["What", "Winded", "Against", "Goal"], *rows]


def by_case(corner: str, measures: Sequence[Measure], cases: Mapping[str, Iterable[Value]]) -> Rows:
    """Lay out a row for each case, and a last row of goals."""
    rows = [[corner, *(measure.name for measure in measures)]]
    for case, values in cases.items():
        rows.append([case, *(m.cell(value) for m, value in zip(measures, values, strict=True))])
    return [*rows, ["Goal", *(measure.goal for measure in measures)]]


def by_measure(
    corner: str, measures: Sequence[Measure], cases: Mapping[str, Iterable[Value]]
) -> Rows:
    """Lay out a column for each case, and a last column of goals."""
    return [list(row) for row in zip(*by_case(corner, measures, cases), strict=True)]


def markdown(rows: Rows) -> str:
    header, *body = rows
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *body))
