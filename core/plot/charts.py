"""Line charts: panels stacked over one horizontal axis."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..signals import runs
from . import lettering
from .drawing import Drawing, Pen
from .style import MUTED, RULE, SERIES, Colour

# The layout, in pixels.
_WIDTH = 960
_LEFT = 84  # the plots' left edge, which leaves room for the axis labels
_RIGHT = 750  # their right edge, which leaves room for the legend
_MARGIN = 32  # round the page
_PLOT_HEIGHT = 170  # at least: a long legend makes a plot taller
_HEADING = 52  # above each plot, for its title
_ROW = 19  # of the legend


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    values: Array
    """One value for each position on the horizontal axis. NaN leaves a gap."""
    colour: Colour | None = None
    """The line's colour. By default, series of one name share a colour in every panel."""
    is_dashed: bool = False


@dataclass(frozen=True)
class Panel:
    title: str
    """The title, including the unit."""
    series: Sequence[Series]
    includes: tuple[float, ...] = ()
    """Values that the axis must include, whatever the series hold."""


def line_chart(title: str, x: Array, x_label: str, panels: Sequence[Panel]) -> Drawing:
    """Draw panels of series, stacked over one axis of increasing `x`."""
    drawing = Drawing(_WIDTH, 0)
    heading = lettering.shortened(title, 20, _WIDTH - 2 * _MARGIN)
    drawing.text(heading, _MARGIN, 46, 20, is_bold=True)
    span = _span(x)
    marks = ticks(*span, 8)
    marks = marks[(marks >= span[0]) & (marks <= span[1])]
    across, grid = (np.interp(values, span, (_LEFT, _RIGHT)) for values in (x, marks))
    names = dict.fromkeys(series.name for panel in panels for series in panel.series)
    colours = {name: SERIES[index % len(SERIES)] for index, name in enumerate(names)}
    bottom = 50.0
    for panel in panels:
        top = bottom + _HEADING
        bottom = top + max(_PLOT_HEIGHT, _ROW * len(panel.series))
        for at in grid:
            drawing.line([(at, top), (at, bottom)], Pen(RULE.faded(0.5)))
        _draw_panel(drawing, panel, across, (bottom, top), colours)
    for at, label in zip(grid, _labels(marks), strict=True):
        drawing.text(label, at, bottom + 20, 12, MUTED, "middle")
    drawing.text(x_label, (_LEFT + _RIGHT) / 2, bottom + 42, 13, MUTED, "middle")
    drawing.height = bottom + 42 + _MARGIN
    return drawing


def ticks(low: float, high: float, about: int) -> Array:
    """Choose evenly spaced round numbers, from `low` or below to `high` or above."""
    rough = (high - low) / about
    steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    step = steps[np.abs(np.log(steps / rough)).argmin()]
    return step * np.arange(np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9) + 1)


def _draw_panel(
    drawing: Drawing,
    panel: Panel,
    across: Array,
    edges: tuple[float, float],
    colours: dict[str, Colour],
) -> None:
    bottom, top = edges
    heading = lettering.shortened(panel.title, 14, _RIGHT - _LEFT)
    drawing.text(heading, _LEFT, top - 13, 14, is_bold=True)
    marks = ticks(*_span(np.concatenate([panel.includes, *(s.values for s in panel.series)])), 4)
    heights = np.linspace(bottom, top, len(marks))
    for mark, height, label in zip(marks, heights, _labels(marks), strict=True):
        drawing.line([(_LEFT, height), (_RIGHT, height)], Pen(RULE if mark else MUTED))
        drawing.text(label, _LEFT - 10, height + 4, 12, MUTED, "end")
    for row, series in enumerate(panel.series):
        pen = Pen(series.colour or colours[series.name], 1.8, 5 * series.is_dashed)
        points = np.column_stack([across, np.interp(series.values, marks, heights)])
        is_known = np.isfinite(series.values)
        for start, stop in zip(*runs(is_known), strict=True):
            if is_known[start:stop].any():
                drawing.line(_envelope(points[start:stop]), pen)
        y = top + 6 + _ROW * row
        drawing.line([(_RIGHT + 20, y), (_RIGHT + 45, y)], pen)
        drawing.text(lettering.shortened(series.name, 12, 140), _RIGHT + 54, y + 4, 12)


def _span(values: Array) -> tuple[float, float]:
    """The range of the values, widened if need be so that a constant has an axis too."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    if high - low > 1e-9 * max(abs(low), 1e-3):
        return low, high
    return low, low + max(abs(low), 1.0)


def _labels(marks: Array) -> list[str]:
    return [f"{mark + 0.0:,.10g}".replace("-", "−") for mark in marks]


def _envelope(points: Array) -> Array:
    """Decimate a line to its ends and each pixel column's extremes, so no peak is lost."""
    column = np.floor(points[:, 0])
    order, (starts, stops) = np.lexsort((points[:, 1], column)), runs(column)
    kept = np.unique(np.r_[0, order[starts], order[stops - 1], len(points) - 1])
    return points[kept if len(kept) > 1 else [0, 0]]
