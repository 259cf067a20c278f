"""Figures, the goals that they are held to, and the ways of laying them out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path

Rows = list[list[str]]
"""The first is the header."""
Value = float | str
"""Text stands as it is, and is held to no goal."""


class Unavailable(Exception):
    """Something that a table needs is not on this machine."""


@dataclass(frozen=True)
class BenchRun:
    data: Path
    is_quick: bool
    """On a little of the input, to see that it works."""

    def needs(self, *parts: str) -> Path:
        if not (path := self.data.joinpath(*parts)).exists():
            raise Unavailable(f"{path} is missing")
        return path


@dataclass(frozen=True)
class BenchTable:
    title: str
    """The heading that it stands under in the page."""
    measure: Callable[[BenchRun], Rows]
    is_timed: bool = False
    minutes: float = 0.0
    """Roughly, if it is slow, so that the slowest can start first."""


@dataclass(frozen=True)
class Measure:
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
        """Of a `listing`."""
        return [self.name, self.cell(value), against, self.goal]


def listing(*rows: list[str]) -> Rows:
    return [["What", "Winded", "Against", "Goal"], *rows]


def by_case(corner: str, measures: Sequence[Measure], cases: Mapping[str, Iterable[Value]]) -> Rows:
    """A row for each case, and a last one of goals."""
    rows = [[corner, *(measure.name for measure in measures)]]
    for case, values in cases.items():
        rows.append([case, *(m.cell(value) for m, value in zip(measures, values, strict=True))])
    return [*rows, ["Goal", *(measure.goal for measure in measures)]]


def by_measure(
    corner: str, measures: Sequence[Measure], cases: Mapping[str, Iterable[Value]]
) -> Rows:
    """A column for each case, and a last one of goals."""
    return [list(row) for row in zip(*by_case(corner, measures, cases), strict=True)]


def markdown(rows: Rows) -> str:
    header, *body = rows
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *body))
