"""A new variant as a weighted sum of others, aligned in time (equations 8 and 9)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .. import signals
from ..arrays import Array
from ..errors import WindedError, unknown
from ..motion.dtw import dtw
from ..motion.root_motion import RootMotion, centred, moved
from ..motion.transitions import mixed_rotations
from ..progress import Job
from ..skeleton.take import Take
from .connecting import connected
from .model import RATE, Graph, Variant
from .moves import SHORTEST
from .survey import Survey

_LONGEST = round(60 * RATE)
_WARP_SPREAD = 3.0  # frames


def with_mixture(graph: Graph, weights: Mapping[str, float]) -> Job[tuple[Graph, int]]:
    """The graph with the mixture as a state of its own, and that state's label."""
    variants, shares = _checked(graph, weights)
    take, contacts = mixed(graph, variants, shares)
    state = graph.states[_usual_label(graph, variants[int(shares.argmax())])]
    name = " + ".join(f"{share:.0%} {v.name}" for v, share in zip(variants, shares, strict=True))
    start = len(graph.take)
    larger = replace(
        graph,
        take=Take.joined([graph.take, take]),
        contacts=np.concatenate([graph.contacts, contacts]),
        variants=(*graph.variants, Variant(name, start, start + len(take))),
        states=(*graph.states, f"{state}: {name}"),
        labels=np.r_[graph.labels, np.full(len(take), len(graph.states))],
    )
    return (yield from connected(larger, len(graph.variants))), len(graph.states)


def mixed(graph: Graph, variants: list[Variant], shares: Array) -> tuple[Take, Array]:
    """As much as the variants have in common, at their mean tempo, and its contacts."""
    survey = Survey.of(graph)
    spans = [_body(graph, variant) for variant in variants]
    shortest = min(spans, key=len)
    warps = []
    for span in spans:
        matches = dtw(survey.features[shortest], survey.features[span])
        warps.append(signals.trend(matches.astype(float), _WARP_SPREAD).clip(0, len(span) - 1))
    clock = shares @ np.array(warps)
    ticks = clock[0] + np.arange(max(int(clock[-1] - clock[0]) + 1, SHORTEST))

    takes, steps, turns, contacts = [], [], [], []
    for span, own_clock in zip(spans, warps, strict=True):
        frames = np.interp(ticks, clock, own_clock)
        travel = survey.travel[span]
        takes.append(centred(graph.take[span], travel).at(frames / RATE, RATE))
        travel = RootMotion(
            *(signals.resample(x, 1, frames) for x in (travel.ground, travel.heading))
        )
        steps.append(travel.steps)
        turns.append(travel.turns)
        contacts.append(graph.contacts[span[np.rint(frames).astype(int)]])

    def mean(values: list[Array]) -> Array:
        return np.tensordot(shares, values, axes=1)

    rotations = mixed_rotations(np.array([take.rotations for take in takes]), shares)
    take = replace(takes[0], root=mean([take.root for take in takes]), rotations=rotations)
    origin = RootMotion(np.zeros(len(take), complex), np.zeros(len(take)))
    return moved(take, origin, RootMotion.stepped(mean(steps), mean(turns))), mean(contacts) >= 0.5


def _usual_label(graph: Graph, variant: Variant) -> int:
    return int(np.bincount(graph.labels[variant.start : variant.stop]).argmax())


def _body(graph: Graph, variant: Variant) -> Array:
    """The frames of its longest stretch in its usual state."""
    spans = graph.stretches(_usual_label(graph, variant))
    spans = spans[(spans[:, 0] >= variant.start) & (spans[:, 0] < variant.stop)]
    return np.arange(*spans[np.diff(spans).argmax()])[:_LONGEST]


def _checked(graph: Graph, weights: Mapping[str, float]) -> tuple[list[Variant], Array]:
    by_name = {variant.name: variant for variant in graph.variants}
    for name, weight in weights.items():
        if name not in by_name:
            raise unknown("variant", name, by_name)
        if not (isinstance(weight, int | float | np.number) and 0 <= weight < np.inf):
            raise WindedError(f"The weight of '{name}' is {weight!r}; give a number from 0 up.")
    names = [name for name, weight in weights.items() if weight > 0]
    if not names:
        raise WindedError("No variant has any weight; give at least one a weight above 0.")
    shares = np.array([weights[name] for name in names], float)
    return [by_name[name] for name in names], shares / shares.sum()
