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
from .connecting import connect
from .model import RATE, Graph
from .moves import SHORTEST, Variant
from .survey import Survey

_LONGEST = round(60 * RATE)  # frames of each variant, since DTW's cost is quadratic
_WARP_SPREAD = 3.0  # frames of smoothing, which take the stairs out of DTW's time map


def add_blend(graph: Graph, weights: Mapping[str, float]) -> Job[tuple[Graph, int]]:
    """Add a blend of variants as a state of its own. Returns the graph and the new label."""
    variants, shares = _checked(graph, weights)
    take, contacts = _blend(graph, variants, shares)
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
    return (yield from connect(larger, len(graph.variants))), len(graph.states)


def _blend(graph: Graph, variants: list[Variant], shares: Array) -> tuple[Take, Array]:
    """Blend what the variants have in common at their mean tempo, into a take and its contacts."""
    survey = Survey.of(graph)
    spans = [_main_stretch(graph, variant) for variant in variants]
    shortest = min(spans, key=len)
    time_maps = []
    for span in spans:
        matches = dtw(survey.features[shortest], survey.features[span])
        time_maps.append(signals.trend(matches.astype(float), _WARP_SPREAD).clip(0, len(span) - 1))
    clock = shares @ np.array(time_maps)
    ticks = clock[0] + np.arange(max(int(clock[-1] - clock[0]) + 1, SHORTEST))

    takes, steps, turns, contacts = [], [], [], []
    for span, time_map in zip(spans, time_maps, strict=True):
        frames = np.interp(ticks, clock, time_map)
        own = survey.root_motion[span]
        takes.append(centred(graph.take[span], own).at(frames / RATE, RATE))
        retimed = RootMotion(*(signals.resample(x, 1, frames) for x in (own.ground, own.heading)))
        steps.append(retimed.steps)
        turns.append(retimed.turns)
        contacts.append(graph.contacts[span[np.rint(frames).astype(int)]])

    def mean(values: list[Array]) -> Array:
        return np.tensordot(shares, values, axes=1)

    rotations = mixed_rotations(np.array([take.rotations for take in takes]), shares)
    take = replace(takes[0], root=mean([take.root for take in takes]), rotations=rotations)
    origin = RootMotion(np.zeros(len(take), complex), np.zeros(len(take)))
    return moved(take, origin, RootMotion.stepped(mean(steps), mean(turns))), mean(contacts) >= 0.5


def _usual_label(graph: Graph, variant: Variant) -> int:
    return int(np.bincount(graph.labels[variant.start : variant.stop]).argmax())


def _main_stretch(graph: Graph, variant: Variant) -> Array:
    """Return the frames of a variant's longest stretch in its usual state."""
    spans = graph.stretches(_usual_label(graph, variant))
    spans = spans[(spans[:, 0] >= variant.start) & (spans[:, 0] < variant.stop)]
    return np.arange(*spans[np.diff(spans).argmax()])[:_LONGEST]


def _checked(graph: Graph, weights: Mapping[str, float]) -> tuple[list[Variant], Array]:
    """Check the weights, and return the variants that have any with their shares."""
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
