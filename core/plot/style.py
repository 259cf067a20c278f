"""The colours that all pictures share."""

from __future__ import annotations

from typing import NamedTuple


class Colour(NamedTuple):
    """An sRGB colour, with channels from 0 to 255."""

    red: int
    green: int
    blue: int
    opacity: float = 1.0

    def faded(self, opacity: float) -> Colour:
        return self._replace(opacity=opacity)


PAPER = Colour(251, 250, 248)
INK = Colour(32, 35, 42)
MUTED = Colour(104, 109, 120)
RULE = Colour(224, 223, 220)

BLUE = Colour(43, 108, 190)
ORANGE = Colour(224, 138, 20)
TEAL = Colour(20, 148, 136)
RED = Colour(206, 56, 62)
PURPLE = Colour(129, 92, 196)
GREEN = Colour(104, 152, 48)
PINK = Colour(200, 96, 164)
SLATE = Colour(88, 108, 132)
SERIES = (BLUE, ORANGE, TEAL, RED, PURPLE, GREEN, PINK, SLATE)
