"""Checking what is asked of a graph, and putting it in the graph's own terms."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from .. import limits
from ..arrays import Array
from ..errors import WindedError, unknown
from ..progress import Job
from .mixing import add_blend
from .model import Graph
from .states import guess_state, parts

StateSpec = str | Mapping[str, float]
"""A state's name, or the weights of variants to mix."""
StateSpecs = StateSpec | Sequence[StateSpec | tuple[float, StateSpec]] | None

_MOST_STATES = 1000  # in one request, since each is a search of its own
_BEGINNING = re.compile(r"(.*?)\s*@\s*(\d*\.?\d+)\s*(%?)")


def resolve_states(
    graph: Graph, specs: StateSpecs
) -> Job[tuple[Graph, list[int], list[float | None]]]:
    """Look the states up, and add any blends of variants to the graph.

    Returns the graph, each state's label, and its share of the path if one was given.
    """
    if specs is None:
        specs = []
    if isinstance(specs, str | Mapping):
        specs = [specs]
    if not isinstance(specs, Sequence) or len(specs) > _MOST_STATES:
        raise WindedError(f"The states must be a name, or a list of up to {_MOST_STATES:,} names.")
    labels: list[int] = []
    shares: list[float | None] = []
    mixtures: dict[str, int] = {}
    for item in specs:
        share, spec = item if isinstance(item, tuple | list) and len(item) == 2 else (None, item)
        if share is not None and not (isinstance(share, Real) and 0 <= float(share) <= 1):
            raise WindedError(f"A state begins at {share!r} of the path; give a share from 0 to 1.")
        if isinstance(spec, Mapping) and repr(spec) not in mixtures:
            graph, mixtures[repr(spec)] = yield from add_blend(graph, spec)
        labels.append(mixtures[repr(spec)] if isinstance(spec, Mapping) else _label(graph, spec))
        shares.append(share)
    return graph, labels, shares


def read_states(text: str) -> list[Any] | None:
    """Parse typed states: `idle,walk,run`, or `walk,run@60%`, which gives `(share, state)`s."""
    names = [name.strip() for name in re.split("[,;]", text) if name.strip()]
    marked = [_BEGINNING.fullmatch(name) for name in names]
    if not any(marked):
        return names or None
    if not all(marked[1:]):
        raise WindedError(f"In '{text}', give every state after the first its @, as in run@60%.")
    return [
        (float(mark[2]) / (100 if mark[3] else 1), mark[1]) if mark else (0.0, name)
        for name, mark in zip(names, marked, strict=True)
    ]


def ground_points(points: object, what: str, least: int) -> Array:
    """Check that there are `least` points, and return them as complex numbers without heights."""
    try:
        array = np.array(points, float, ndmin=2)
    except (TypeError, ValueError):
        array = np.zeros((0, 0))
    if array.ndim != 2 or array.shape[1] not in (2, 3) or len(array) < least:
        count = "two or more points" if least > 1 else "a point"
        raise WindedError(f"{what} must be {count} on the ground, as x and y in metres.")
    if not np.isfinite(array).all():
        raise WindedError(f"{what} holds a value that is not a finite number; correct it.")
    return array[:, 0] + 1j * array[:, 1]


def check_positive(name: str, value: object) -> None:
    if value is not None and not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise WindedError(f"The {name} is {value!r}; give a number above 0.")


def check_seconds(seconds: float) -> None:
    if seconds > limits.MAX_GENERATED_SECONDS:
        raise WindedError(
            f"The motion would last {seconds / 60:,.0f} minutes, and the limit is"
            f" {limits.MAX_GENERATED_SECONDS // 60}; generate it in parts."
        )


def check_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise WindedError(f"The seed is {seed!r}; give a whole number from 0 up.")


def _label(graph: Graph, spec: object) -> int:
    """Find a state's label by its name. `Stand` finds `idle`, as it would in a clip's name."""
    if isinstance(spec, str):
        for name in (" to ".join(parts(spec)), guess_state(spec) if spec.isalpha() else ""):
            if name in graph.states:
                return graph.states.index(name)
    raise unknown("state", spec, graph.states)
