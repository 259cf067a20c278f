"""What a motion graph can teach a recognizer: examples of its states, and their order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import signals
from ..arrays import Array
from ..errors import WindedError
from ..graph.model import RATE, Graph
from ..graph.states import IDLE, OTHER, guess_state, mirrored_state, parts
from ..graph.survey import Survey
from ..progress import Job, part
from . import training
from .recognizer import MoveClassifier
from .virtual import Straps, mirrored, sense

_SHORTEST, _LONGEST = round(0.6 * RATE), round(6 * RATE)
_SETTLING = round(0.8 * RATE)
_MOST_CLIPS = 10  # of a state
_EXAMPLES, _FEWEST_WEARINGS = 16, 2  # of a state, and of a clip
_TEMPOS, _NOISE = (0.87, 1.15), 0.15  # m/s²
_UNLINKED = 0.25  # the odds of a move that the graph can only reach through another state


class Example(NamedTuple):
    recording: Array
    """At the graph's rate."""
    label: str
    variant: str


def train(graph: Graph) -> Job[MoveClassifier]:
    """Its labels are the graph's states, and its variants the graph's."""
    recordings, labels, variants = zip(*(yield from part(examples(graph), 0, 0.1)), strict=True)
    return (
        yield from part(training.train(recordings, labels, rate=RATE, variants=variants), 0.1, 1)
    )


def examples(graph: Graph) -> Job[list[Example]]:
    """Each state's clips, with sensors worn in several ways, at several tempos, and mirrored."""
    random, found = np.random.default_rng(0), []
    for label, state in enumerate(graph.states):
        if state == OTHER or not graph.is_reachable[graph.labels[graph.moves.gates] == label].any():
            continue
        spans = _best_spans(graph, label)
        for start, stop in spans:
            variant = graph.variants[graph.owners[start]].name
            for wearing in range(max(_EXAMPLES // len(spans), _FEWEST_WEARINGS)):
                recording = _worn(graph, start, stop, random)
                if wearing % 2 and mirrored_state(state) == state:
                    recording = mirrored(recording)
                found.append(Example(recording, state, variant))
            yield label / len(graph.states)
    if len({example.label for example in found}) < 2:
        raise WindedError(
            "The graph has fewer than two states to tell apart; add clips of other moves, and build"
            " it again."
        )
    return found


def state_of(graph: Graph, label: str) -> int | None:
    """The state that a move's label names, as `Walking` names `walk`."""
    names = " to ".join(parts(str(label))), guess_state(str(label))
    return next((graph.states.index(name) for name in names if name in graph.states), None)


def prior(graph: Graph, labels: Sequence[str]) -> Array:
    """`(labels, labels)`: the odds of one move following another (equation 7)."""
    moves, count = graph.moves, len(graph.states)
    is_natural = moves.mismatch <= 1
    old, new = (graph.labels[moves.gates[end[is_natural]]] for end in (moves.source, moves.target))
    is_linked = np.eye(count + 1, dtype=bool)
    is_linked[old, new] = True
    is_linked[count] = is_linked[:, count] = True  # of a label with no state, nothing is known
    states = [count if (state := state_of(graph, label)) is None else state for label in labels]
    odds = np.where(is_linked[np.ix_(states, states)], 1.0, _UNLINKED)
    return odds / odds.sum(axis=1, keepdims=True)


def _best_spans(graph: Graph, label: int) -> Array:
    """The longest. An act is learnt whole, and a lasting state from the middle of its stretch."""
    spans = _as_sensed(graph, label)
    lengths = spans[:, 1] - spans[:, 0]
    chosen = np.argsort(-lengths, kind="stable")[:_MOST_CLIPS]
    chosen = chosen[lengths[chosen] >= _SHORTEST]
    excess = np.maximum(lengths[chosen] - _LONGEST, 0) * Survey.of(graph).is_lasting[label]
    return spans[chosen] + np.outer(excess // 2, [1, -1])


def _as_sensed(graph: Graph, label: int) -> Array:
    """A state's stretches. To a sensor, setting off and settling belong to the move."""
    spans, is_idle = graph.stretches(label), np.array(graph.states) == IDLE
    for span in spans:
        variant = graph.variants[graph.owners[span[0]]]
        for end, outside, outward in ((0, span[0] - 1, -1), (1, span[1], 1)):
            if variant.start <= outside < variant.stop:
                gain = -1 if is_idle[label] else int(is_idle[graph.labels[outside]])
                span[end] = np.clip(
                    span[end] + outward * gain * _SETTLING, variant.start, variant.stop
                )
    return spans


def _worn(graph: Graph, start: int, stop: int, random: np.random.Generator) -> Array:
    take = replace(graph.take[start:stop], rate=RATE * random.uniform(*_TEMPOS))
    times = np.arange(0, take.seconds, 1 / RATE)
    recording = signals.resample(sense(take, Straps.by_chance(random)), take.rate, times)
    return recording + random.normal(0, _NOISE, recording.shape)
