"""A picture of a graph.

The states stand on a ring, with their labels outside it and the transitions within, so that no
arrow crosses a state or a word however many there are.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, arc_lengths, norm, unit
from ..errors import listing
from ..plot import lettering, style
from ..plot.drawing import Anchor, Drawing, Pen, bezier, subpath
from ..plot.style import INK, MUTED, PAPER, RULE, Colour
from .overview import Link, Overview, StateSummary

_MARGIN, _HEADER, _LABEL, _LOOP = 36, 104, 250, 40  # pixels
_MOST_REASONS = 40  # rows about clips that were left out, to bound the picture's height
_MOST_NAMES = 30  # clips named in one such row
# Red and orange are kept for trouble.
_COLOURS = (style.BLUE, style.TEAL, style.PURPLE, style.GREEN, style.SLATE, style.PINK)
# By whether a state can be reached, and whether it can be left.
_TROUBLES = {
    (False, True): ("cannot be reached", style.RED),
    (True, False): ("cannot be left", style.ORANGE),
    (False, False): ("cannot be reached or left", style.RED),
}


@dataclass(frozen=True, eq=False)
class _Node:
    state: StateSummary
    place: Array
    side: int
    """The side of the ring: -1 for the left, and 1 for the right."""
    radius: float
    colour: Colour
    has_loop: bool


def draw(overview: Overview) -> Drawing:
    rows = (len(overview.states) + 1) // 2
    height = rows * max(58, 185 - 15 * rows)
    radii = np.array([max(0.46 * height, 170), height / 2])
    centre = np.array([_MARGIN + _LABEL + _LOOP + 24 + radii[0], _HEADER + radii[1]])
    drawing = Drawing(2 * centre[0], 0)
    drawing.text("Motion graph", _MARGIN, 52, 22, is_bold=True)
    drawing.text(_summary(overview), _MARGIN, 76, 13, MUTED)
    nodes = _nodes(overview, centre, radii)
    most = max((link.count for link in overview.links), default=1)
    # In a crowd the lesser links fade, and leave the main ways to be seen.
    faintest = float(np.clip(25 / max(len(overview.links), 1), 0.24, 0.8))
    for link in sorted(overview.links, key=lambda link: link.count):
        source, target = nodes[link.source], nodes[link.target]
        weight = _weight(link.count, most)
        opacity = 0.9 if source is target else faintest + (0.9 - faintest) * weight**2
        pen = _pen(source.colour.faded(opacity), weight, link.is_interpolated)
        drawing.arrow(_loop(source) if source is target else _chord(source, target, centre), pen)
    for node in nodes.values():
        _draw_state(drawing, node)
    bottom = _draw_legend(drawing, _HEADER + height + 16, most)
    drawing.height = _draw_left_out(drawing, bottom, overview.left_out) + _MARGIN
    return drawing


def _summary(overview: Overview) -> str:
    states = overview.states
    parts = [
        _counted(len(states), "state"),
        _counted(len({name for state in states for name in state.variants}), "clip"),
        _counted(sum(link.count for link in overview.links), "transition"),
        f"{sum(state.seconds for state in states):,.1f} s of motion",
    ]
    return " · ".join(parts)


def _nodes(overview: Overview, centre: Array, radii: Array) -> dict[str, _Node]:
    """Place the states down the ring's left and up its right, in rows of even height."""
    states = _in_ring_order(overview.states, overview.links)
    longest = max((state.seconds for state in states), default=0.0) or 1.0
    largest, half = (26 if len(states) <= 12 else 19), (len(states) + 1) // 2
    looping = {link.source for link in overview.links if link.source == link.target}
    nodes = {}
    for index, state in enumerate(states):
        side, row, rows = (-1, index, half) if index < half else (1, index - half, len(states) // 2)
        down = side * (1 - (2 * row + 1) / rows)
        across = side * np.sqrt(1 - down**2) * (len(states) > 1)
        radius = 10 + (largest - 10) * np.sqrt(state.seconds / longest)
        colour = _trouble(state)[1] or _COLOURS[index % len(_COLOURS)]
        place = centre + radii * [across, down]
        nodes[state.name] = _Node(state, place, side, radius, colour, state.name in looping)
    return nodes


def _in_ring_order(states: Sequence[StateSummary], links: Sequence[Link]) -> list[StateSummary]:
    """Order the states by inserting each where its links are shortest, the best linked first."""
    index = {state.name: number for number, state in enumerate(states)}
    ties = np.zeros((len(states), len(states)))
    for link in links:
        ties[index[link.source], index[link.target]] = np.log1p(link.count)
    ties += ties.T
    ring: list[int] = []
    waiting = np.argsort(-ties.sum(axis=1), kind="stable").tolist()
    while waiting:
        new = waiting.pop(int(ties[np.ix_(waiting, ring)].sum(axis=1).argmax()))
        gaps = np.arange(len(ring) + 1)[:, None] - 0.5 - np.arange(len(ring))
        lengths = np.abs(np.sin(np.pi * gaps / max(len(ring), 1))) @ ties[new, ring]
        ring.insert(len(ring) - int(lengths.round(9)[::-1].argmin()), new)
    return [states[number] for number in ring]


def _chord(source: _Node, target: _Node, centre: Array) -> Array:
    """Curve a link inwards to clear the states between, and aside to clear the way back."""
    middle, span = (source.place + target.place) / 2, target.place - source.place
    inwards = centre - middle
    bow = unit(inwards) * min(0.45 * norm(inwards), 0.2 * norm(span))
    aside = unit(span)[::-1] * [1, -1] * (13 + 0.07 * norm(span))
    path = bezier(source.place, middle + bow + aside, target.place)
    return subpath(path, source.radius + 4, arc_lengths(path)[-1] - target.radius - 4)


def _loop(node: _Node) -> Array:
    rim, far = node.radius + 3, node.radius + 1.15 * _LOOP
    controls = np.array([(0.87 * rim, -0.5 * rim), (far, -34), (far, 34), (0.87 * rim, 0.5 * rim)])
    return bezier(*(node.place + controls * [node.side, 1]))


def _draw_state(drawing: Drawing, node: _Node) -> None:
    state = node.state
    _draw_disc(drawing, node.place, node.radius, node.colour, state.is_reachable, state.can_leave)
    trouble, warning = _trouble(state)
    facts = f"{_counted(len(state.variants), 'variant')} · {state.seconds:,.1f} s"
    gap = _LOOP + 2 if node.has_loop else 14
    x, y = node.place + np.array([node.side * (node.radius + gap), -10])
    anchor: Anchor = "end" if node.side < 0 else "start"
    drawing.text(lettering.shortened(state.name, 15, _LABEL), x, y, 15, INK, anchor, is_bold=True)
    drawing.text(f"{facts} · {state.speed:.1f} m/s", x, y + 16, 12, INK, anchor)
    lists = (listing(state.variants, most) for most in range(6, 0, -1))
    variants = next((names for names in lists if lettering.width(names, 11) <= _LABEL), None)
    variants = variants or lettering.shortened(listing(state.variants, 1), 11, _LABEL)
    drawing.text(trouble or variants, x, y + 31, 11, warning or MUTED, anchor, bool(trouble))


def _draw_disc(
    drawing: Drawing,
    place: Array,
    radius: float,
    colour: Colour,
    is_reachable: bool,
    can_leave: bool,
) -> None:
    """Draw a state's disc. Trouble shows in its shape too, for the colour-blind."""
    if is_reachable and can_leave:
        drawing.circle(place, radius, colour)
        return
    drawing.circle(place, radius - 1, PAPER, Pen(colour, 2))
    for stroke in [(1.3, 0)] if is_reachable else [(1, 1), (1, -1)]:
        reach = 0.34 * radius * np.array(stroke)
        drawing.line([place - reach, place + reach], Pen(colour, 2.4))


def _draw_legend(drawing: Drawing, top: float, most: int) -> float:
    """Draw the legend, and return the height at which it ends."""
    drawing.line([(_MARGIN, top), (drawing.width - _MARGIN, top)], Pen(RULE))
    columns, y = _MARGIN + 290 * np.arange(3), top + 28
    discs = [
        ("state: the larger, the more motion", style.BLUE, True, True),
        (*_TROUBLES[False, True], False, True),
        (*_TROUBLES[True, False], True, False),
    ]
    for x, (words, colour, is_reachable, can_leave) in zip(columns, discs, strict=True):
        _draw_disc(drawing, np.array([x + 21, y]), 9, colour, is_reachable, can_leave)
        drawing.text(words, x + 54, y + 4, 12, MUTED)
    arrows = [(1, False), (most, False), (1, True)] if most > 1 else [(1, False), (1, True)]
    y += 27
    for x, (count, is_interpolated) in zip(columns, arrows, strict=False):
        drawing.arrow([(x, y), (x + 42, y)], _pen(MUTED, _weight(count, most), is_interpolated))
        words = "interpolated transitions" if is_interpolated else _counted(count, "transition")
        drawing.text(words, x + 54, y + 4, 12, MUTED)
    return y


def _draw_left_out(drawing: Drawing, top: float, left_out: dict[str, str]) -> float:
    """List the clips that were left out by reason, and return the height at which they end."""
    if not left_out:
        return top
    clips: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        clips.setdefault(reason, []).append(name)
    drawing.line([(_MARGIN, top + 28), (drawing.width - _MARGIN, top + 28)], Pen(RULE))
    y, split = top + 60, 0.36 * drawing.width
    drawing.text(f"{_counted(len(left_out), 'clip')} left out", _MARGIN, y, 15, is_bold=True)
    for reason, names in list(clips.items())[:_MOST_REASONS]:
        left = lettering.wrapped(listing(names, _MOST_NAMES), 12, split - _MARGIN - 24)
        right = lettering.wrapped(reason, 12, drawing.width - _MARGIN - split)
        for x, lines, colour in ((_MARGIN, left, INK), (split, right, MUTED)):
            for row, line in enumerate(lines):
                drawing.text(line, x, y + 24 + 17 * row, 12, colour)
        y += 7 + 17 * max(len(left), len(right))
    if rest := sum(map(len, list(clips.values())[_MOST_REASONS:])):
        y += 24
        drawing.text(f"and {rest:,} more", _MARGIN, y, 12, MUTED)
    return y


def _trouble(state: StateSummary) -> tuple[str, Colour | None]:
    return _TROUBLES.get((state.is_reachable, state.can_leave), ("", None))


def _weight(count: int, most: int) -> float:
    """Scale a count of transitions to between 0 and 1, by its logarithm: there may be thousands."""
    return float(np.log(max(count, 1)) / np.log(max(most, 8)))


def _pen(colour: Colour, weight: float, is_interpolated: bool) -> Pen:
    width = 1.2 + 2.6 * weight
    return Pen(colour, width, (3.5 + width) * is_interpolated)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
