"""A drawing as antialiased pixels, and those as a PNG file.

Everything becomes edges `(n, 2, 2)` of closed outlines, filled by the non-zero winding rule.
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Array, arc_lengths
from . import lettering
from .drawing import Area, Drawing, Line, Pen, Text, directions, points_at

Typeface = Callable[[str], Sequence[Array]]
"""A function from a line of text to its outlines, in ems, with Y up from the baseline."""

_SCANLINES = 5  # in each row of pixels; along a row the coverage is exact
_MOST_PIXELS = 12e6  # bounds the canvas's memory
_BOLD_EMS = 0.04  # how far overlaid copies of a glyph spread, to imitate a bold font
_HALF_TURN = np.linspace(-np.pi / 2, np.pi / 2, 6)
_ANCHORS = {"start": 0.0, "middle": 0.5, "end": 1.0}


def to_pixels(drawing: Drawing, typeface: Typeface, scale: float = 2.0) -> Array:
    """Rasterise a drawing as RGBA bytes `(rows, columns, 4)`, from the top.

    A very large drawing gets a smaller scale.
    """
    scale = min(scale, np.sqrt(_MOST_PIXELS / (drawing.width * drawing.height)))
    rows, columns = round(drawing.height * scale), round(drawing.width * scale)
    canvas = np.tile(np.array([*drawing.paper[:3], 255], "u1"), (rows * columns, 1))
    for item in drawing.items:
        if isinstance(item, Area):
            layers, colour = [_edges(item.points)], item.colour
        elif isinstance(item, Line):
            layers, colour = [_stroke(item.points, item.pen)], item.pen.colour
        else:
            layers, colour = _letters(item, typeface), item.colour
        for edges in layers:
            pixels, cover = _coverage(edges * scale, rows, columns)
            under = canvas[pixels, :3]
            change = (np.array(colour[:3]) - under) * (colour.opacity * cover)[:, None]
            canvas[pixels, :3] = np.rint(under + change)
    return canvas.reshape(rows, columns, 4)


def to_png(pixels: Array) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    rows, columns, _ = pixels.shape
    unfiltered = np.pad(pixels.reshape(rows, -1), [(0, 0), (1, 0)])
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", columns, rows, 8, 6, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(unfiltered.tobytes()))
        + chunk(b"IEND", b"")
    )


def _edges(outlines: Array) -> Array:
    return np.stack([outlines, np.roll(outlines, -1, axis=-2)], axis=-2).reshape(-1, 2, 2)


def _stroke(points: Array, pen: Pen) -> Array:
    """Outline a stroke as a capsule round each segment. All wind alike, so they merge."""
    starts, stops = points[:-1], points[1:]
    if pen.dash:
        known = arc_lengths(points)
        cuts = np.union1d(known, np.arange(0, known[-1], pen.dash))
        is_inked = (cuts[:-1] + cuts[1:]) / 2 % (2 * pen.dash) < pen.dash
        starts, stops = (points_at(points, ends[is_inked]) for ends in (cuts[:-1], cuts[1:]))
    across, down = (stops - starts).T
    cap = pen.width / 2 * directions(np.arctan2(down, across)[:, None] + _HALF_TURN)
    return _edges(np.concatenate([stops[:, None] + cap, starts[:, None] - cap], axis=1))


def _letters(text: Text, typeface: Typeface) -> list[Array]:
    outlines = typeface(text.words)
    if not outlines:
        return []
    edges = np.concatenate([_edges(outline) for outline in outlines]) * [text.size, -text.size]
    # The layout left room for the estimate, so a wider font is condensed to it.
    drawn = edges[..., 0].max()
    width = min(drawn, lettering.width(text.words, text.size))
    edges = edges * [width / drawn, 1] + [text.x - _ANCHORS[text.anchor] * width, text.y]
    if not text.is_bold:
        return [edges]
    shifts = _BOLD_EMS * text.size * np.array([[-0.5, 0], [0.5, 0], [0, -0.4]])
    return [np.concatenate([edges + shift for shift in shifts])]


def _coverage(edges: Array, rows: int, columns: int) -> tuple[Array, Array]:
    """The flat indices of the pixels that the outlines touch, and the share of each covered."""
    x, y = edges[..., 0], edges[..., 1] * _SCANLINES - 0.5
    lines = np.clip(np.ceil(y), 0, rows * _SCANLINES).astype(int)
    edge, line = _ranges(lines.min(axis=1), np.ptp(lines, axis=1))
    rise = y[edge, 1] - y[edge, 0]
    at = x[edge, 0] + (line - y[edge, 0]) / rise * (x[edge, 1] - x[edge, 0])
    order = np.lexsort((at, line))
    # Every scanline ends outside, so one running sum serves them all; so too for the rows below.
    is_inside = np.cumsum(np.sign(rise[order])) != 0
    step = np.diff(is_inside.astype(int), prepend=0) / _SCANLINES
    column, part = np.divmod(np.clip(at[order], 0, columns), 1)
    pixel = line[order] // _SCANLINES * columns + column.astype(int)
    changes, which = np.unique(np.r_[pixel, pixel + 1], return_inverse=True)
    cover = np.cumsum(np.bincount(which, np.r_[step * (1 - part), step * part]))[:-1]
    run, pixels = _ranges(changes[:-1], np.diff(changes) * (cover > 1e-6))
    return pixels, cover[run]


def _ranges(starts: Array, counts: Array) -> tuple[Array, Array]:
    """Concatenate integer ranges, and return each number's range and the numbers."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(counts) + counts)[owner]
