"""Training a recognizer from a motion graph: examples of its states, and a prior on their order."""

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
from .virtual import Mounts, mirrored, sense

_SHORTEST = round(0.6 * RATE)  # frames; a shorter stretch is too little of a move to learn
_LONGEST = round(6 * RATE)  # frames of a lasting state, which only repeats itself after that
_SETTLING = round(0.8 * RATE)  # frames of setting off or settling, next to an idle
_MOST_CLIPS = 10  # of a state, which bounds the training time
_EXAMPLES = 16  # of a state, shared among its clips so that states are balanced
_FEWEST_MOUNTS = 2  # examples of a clip, so that one of them can be mirrored
_TEMPOS = (0.87, 1.15)  # no performer keeps the clip's own tempo
_NOISE = 0.15  # m/s², since real sensors are never as clean as virtual ones
_UNLINKED = 0.25  # the odds of a move that the graph can only reach through another state


class Example(NamedTuple):
    recording: Array
    """The samples, at the graph's rate."""
    label: str
    variant: str


def train(graph: Graph) -> Job[MoveClassifier]:
    """Train a recognizer whose labels and variants are the graph's states and variants."""
    recordings, labels, variants = zip(*(yield from part(examples(graph), 0, 0.1)), strict=True)
    job = training.train(recordings, labels, rate=RATE, variants=variants)
    return (yield from part(job, 0.1, 1))


def examples(graph: Graph) -> Job[list[Example]]:
    """Simulate sensors on each state's clips, with several mounts and tempos, and mirrored."""
    random, found = np.random.default_rng(0), []
    for label, state in enumerate(graph.states):
        if state == OTHER or not graph.is_reachable[graph.labels[graph.moves.gates] == label].any():
            continue
        spans = _best_spans(graph, label)
        for start, stop in spans:
            variant = graph.variants[graph.owners[start]].name
            for mount in range(max(_EXAMPLES // len(spans), _FEWEST_MOUNTS)):
                recording = _simulate(graph, start, stop, random)
                if mount % 2 and mirrored_state(state) == state:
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
    """Find the state that a move's label names, as `Walking` names `walk`."""
    names = " to ".join(parts(str(label))), guess_state(str(label))
    return next((graph.states.index(name) for name in names if name in graph.states), None)


def prior(graph: Graph, labels: Sequence[str]) -> Array:
    """Estimate the odds of one move following another, as `(labels, labels)` (equation 7)."""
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
    """Pick a state's longest stretches: an act whole, and a lasting state's middle."""
    spans = _sensed_stretches(graph, label)
    lengths = spans[:, 1] - spans[:, 0]
    chosen = np.argsort(-lengths, kind="stable")[:_MOST_CLIPS]
    chosen = chosen[lengths[chosen] >= _SHORTEST]
    excess = np.maximum(lengths[chosen] - _LONGEST, 0) * Survey.of(graph).is_lasting[label]
    return spans[chosen] + np.outer(excess // 2, [1, -1])


def _sensed_stretches(graph: Graph, label: int) -> Array:
    """Widen a state's stretches into the idles around them, or narrow an idle's.

    To a sensor, setting off and settling belong to the move.
    """
    spans, is_idle = graph.stretches(label), np.array(graph.states) == IDLE
    for span in spans:
        variant = graph.variants[graph.owners[span[0]]]
        for end, outside, outward in ((0, span[0] - 1, -1), (1, span[1], 1)):
            if variant.start <= outside < variant.stop:
                gain = -1 if is_idle[label] else int(is_idle[graph.labels[outside]])
                moved = span[end] + outward * gain * _SETTLING
                span[end] = np.clip(moved, variant.start, variant.stop)
    return spans


def _simulate(graph: Graph, start: int, stop: int, random: np.random.Generator) -> Array:
    """Simulate one recording of a stretch, with a random mount, tempo and noise."""
    take = replace(graph.take[start:stop], rate=RATE * random.uniform(*_TEMPOS))
    times = np.arange(0, take.seconds, 1 / RATE)
    recording = signals.resample(sense(take, Mounts.at_random(random)), take.rate, times)
    return recording + random.normal(0, _NOISE, recording.shape)
