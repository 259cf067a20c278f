"""A confusion matrix as a picture."""

from __future__ import annotations

import numpy as np

from ..plot import lettering
from ..plot.drawing import Drawing, Pen
from ..plot.style import BLUE, INK, MUTED, PAPER, RED, RULE
from .recognizer import MoveClassifier

_CELL, _MARGIN, _TOP, _SIZE, _WIDEST = 40, 28, 118, 13, 220  # pixels
_KEY = "Rows: the move made. Columns: what it was taken for, in %."
_HELD_OUT = "Each take was left out of the training that it was scored by."
_SEEN = "It was trained on these takes: for a fair score, give two of each move."


def draw(recognizer: MoveClassifier) -> Drawing:
    labels, counts = recognizer.labels, recognizer.confusion
    names = [lettering.shortened(f"{x}  {n}", _SIZE, _WIDEST) for n, x in enumerate(labels, 1)]
    left = _MARGIN + max(lettering.width(name, _SIZE) for name in names) + 12
    rows, columns = counts.shape
    drawing = Drawing(max(left + columns * _CELL + _MARGIN, 520), _TOP + rows * _CELL + _MARGIN)
    right = np.trace(counts) / max(counts.sum(), 1)
    headline = f"{right:.0%} of {counts.sum():,.0f} takes recognised"
    drawing.text(headline, _MARGIN, 42, 19, is_bold=True)
    drawing.text(_KEY, _MARGIN, 64, 12, MUTED)
    drawing.text(_HELD_OUT if recognizer.cross_validated else _SEEN, _MARGIN, 81, 12, MUTED)
    for column in range(columns):
        title = str(column + 1) if column < rows else "?"
        drawing.text(title, left + (column + 0.5) * _CELL, _TOP - 10, anchor="middle")
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    square = _CELL * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    for (row, column), share in np.ndenumerate(shares):
        x, y = left + column * _CELL, _TOP + row * _CELL
        fill = (BLUE if row == column else RED).faded(0.1 + 0.9 * share) if share else None
        drawing.polygon(square + np.array([x, y]), fill, Pen(RULE))
        if share:
            ink = PAPER if share > 0.6 else INK
            drawing.text(f"{100 * share:.0f}", x + _CELL / 2, y + 25, _SIZE, ink, "middle")
    for row, name in enumerate(names):
        drawing.text(name, left - 12, _TOP + row * _CELL + 25, _SIZE, anchor="end")
    return drawing
