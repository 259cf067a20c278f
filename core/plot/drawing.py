"""A flat picture as a list of shapes and texts. Units are pixels, from the top left corner."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, arc_lengths, unit
from ..signals import interpolated
from .style import INK, PAPER, Colour

Anchor = Literal["start", "middle", "end"]


@dataclass(frozen=True)
class Pen:
    """A stroke style, with round caps and joins."""

    colour: Colour
    width: float = 1.0
    dash: float = 0.0
    """The length of each dash and of each gap, or 0 for a solid line."""


@dataclass(frozen=True, eq=False)
class Line:
    points: Array
    pen: Pen


@dataclass(frozen=True, eq=False)
class Area:
    points: Array
    colour: Colour


@dataclass(frozen=True)
class Text:
    """One line of text, with its baseline at `y`."""

    words: str
    x: float
    y: float
    size: float
    colour: Colour
    anchor: Anchor
    is_bold: bool


@dataclass
class Drawing:
    """A vector picture, in which later items cover earlier ones."""

    width: float
    height: float
    paper: Colour = PAPER
    items: list[Line | Area | Text] = field(default_factory=list)

    def line(self, points: ArrayLike, pen: Pen) -> None:
        self.items.append(Line(np.asarray(points, float), pen))

    def polygon(self, points: ArrayLike, fill: Colour | None, pen: Pen | None = None) -> None:
        corners = np.asarray(points, float)
        if fill:
            self.items.append(Area(corners, fill))
        if pen:
            self.line(np.vstack([corners, corners[0]]), pen)

    def circle(
        self, centre: ArrayLike, radius: float, fill: Colour | None, pen: Pen | None = None
    ) -> None:
        angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
        self.polygon(np.asarray(centre) + radius * directions(angles), fill, pen)

    def arrow(self, points: ArrayLike, pen: Pen) -> None:
        """Draw a line with an arrowhead, whose tip is the last point."""
        path, size = np.asarray(points, float), 6.5 + 1.7 * pen.width
        length = arc_lengths(path)[-1]
        self.line(subpath(path, 0, length - size - pen.width / 4), pen)
        back = size * unit(subpath(path, length - size, length)[0] - path[-1])
        side = 0.42 * back[::-1] * [1, -1]
        self.polygon(path[-1] + np.array([0 * back, back + side, back - side]), pen.colour)

    def text(
        self,
        words: str,
        x: float,
        y: float,
        size: float = 13,
        colour: Colour = INK,
        anchor: Anchor = "start",
        is_bold: bool = False,
    ) -> None:
        self.items.append(Text(_printable(words), x, y, size, colour, anchor, is_bold))


def directions(angles: Array) -> Array:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def bezier(*controls: ArrayLike) -> Array:
    """Sample a Bézier curve of any degree."""
    share, points = np.linspace(0, 1, 41)[:, None], np.array(controls, float)[:, None]
    while len(points) > 1:
        points = (1 - share) * points[:-1] + share * points[1:]
    return points[0]


def points_at(points: Array, along: Array) -> Array:
    return interpolated(along, arc_lengths(points), points)


def subpath(points: Array, start: float, stop: float) -> Array:
    """The part of a polyline between two distances along it."""
    known = arc_lengths(points)
    return points_at(points, np.r_[start, known[(known > start) & (known < stop)], stop])


def _printable(words: str) -> str:
    """Replace what XML forbids and fonts cannot draw, such as a file name's stray bytes."""
    composed = unicodedata.normalize("NFC", " ".join(words.split()))
    return "".join(
        "?" if unicodedata.category(letter) in ("Cc", "Cs") or letter in "\ufffe\uffff" else letter
        for letter in composed
    )
