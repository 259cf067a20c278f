"""A graph as its users think of it: states, and the ways between them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .model import RATE, Graph
from .survey import Survey


@dataclass(frozen=True)
class StateSummary:
    name: str
    variants: tuple[str, ...]
    seconds: float
    speed: float
    """The median speed over the ground, in m/s."""
    is_reachable: bool
    """Whether the main part of the graph leads to it."""
    can_leave: bool
    """Whether it leads to the main part of the graph."""


@dataclass(frozen=True)
class Link:
    """The transitions from one state to another."""

    source: str
    target: str
    count: int
    is_interpolated: bool
    """Whether all its transitions had to be made up."""


@dataclass(frozen=True)
class Overview:
    states: tuple[StateSummary, ...]
    links: tuple[Link, ...]
    """The links, including those from a state to itself."""
    left_out: dict[str, str]
    """The reason for each clip that was left out, by its name."""


def overview(graph: Graph) -> Overview:
    speeds, at_gates = abs(Survey.of(graph).velocity), graph.labels[graph.moves.gates]
    states = tuple(
        StateSummary(
            name,
            tuple(graph.variants[i].name for i in np.unique(graph.owners[graph.labels == label])),
            float((graph.labels == label).sum() / RATE),
            float(np.median(speeds[graph.labels == label])),
            bool(graph.is_reachable[at_gates == label].any()),
            bool(graph.can_return[at_gates == label].any()),
        )
        for label, name in enumerate(graph.states)
    )
    return Overview(states, _links(graph), graph.left_out)


def _links(graph: Graph) -> tuple[Link, ...]:
    """Count the transitions between states. A change of state within a clip counts as one."""
    changes = np.flatnonzero((np.diff(graph.labels) != 0) & (np.diff(graph.owners) == 0))
    ends = graph.labels[np.r_[graph.transitions, np.column_stack([changes, changes + 1])]]
    is_natural = np.r_[graph.distances <= graph.threshold, np.ones(len(changes))]
    pairs = ends @ [len(graph.states), 1]
    keys, index, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    natural = np.bincount(index, is_natural)
    sources, targets = np.divmod(keys, len(graph.states))
    return tuple(
        Link(graph.states[source], graph.states[target], int(count), not good)
        for source, target, count, good in zip(sources, targets, counts, natural, strict=True)
    )
