"""Render a drawing as SVG."""

from __future__ import annotations

from html import escape

from ..arrays import Array
from .drawing import Area, Drawing, Line, Text
from .style import Colour

_FONTS = "Inter, 'Segoe UI', Helvetica, Arial, sans-serif"


def to_svg(drawing: Drawing) -> str:
    width, height = f"{drawing.width:.0f}", f"{drawing.height:.0f}"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="{_FONTS}"'
        ' stroke-linecap="round" stroke-linejoin="round">',
        f'<rect width="{width}" height="{height}" {_paint("fill", drawing.paper)}/>',
        *map(_element, drawing.items),
        "</svg>\n",
    ]
    return "\n".join(lines)


def _element(item: Line | Area | Text) -> str:
    if isinstance(item, Area):
        return f'<polygon points="{_points(item.points)}" {_paint("fill", item.colour)}/>'
    if isinstance(item, Line):
        dash = f' stroke-dasharray="{item.pen.dash:g}"' if item.pen.dash else ""
        return (
            f'<polyline points="{_points(item.points)}" fill="none"'
            f' {_paint("stroke", item.pen.colour)} stroke-width="{item.pen.width:.3g}"{dash}/>'
        )
    weight = ' font-weight="600"' if item.is_bold else ""
    return (
        f'<text x="{item.x:.1f}" y="{item.y:.1f}" font-size="{item.size:g}"{weight}'
        f' text-anchor="{item.anchor}" {_paint("fill", item.colour)}>{escape(item.words)}</text>'
    )


def _points(points: Array) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points.tolist())


def _paint(part: str, colour: Colour) -> str:
    opacity = f' {part}-opacity="{colour.opacity:.2g}"' if colour.opacity < 1 else ""
    return f'{part}="#{bytes(colour[:3]).hex()}"{opacity}'
