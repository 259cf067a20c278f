"""A state's variants, weighted by how like them the arms and the legs moved (equations 8, 9).

The variant that plays keeps the time and the contacts. The others are aligned to it, and each
pulls the pose its own way by its weight.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, norm
from ..graph.model import RATE, Graph
from ..graph.stitching import Reel, cuts_in
from ..graph.survey import Survey
from ..motion.dtw import dtw
from ..motion.root_motion import RootMotion
from .playing import StateRequest

_MOST_VARIANTS = 3
_PIECE = round(RATE / 2)  # of a lasting state: a short variant has this much at any phase
_LONGEST = round(10 * RATE)
_SMOOTHING = 2  # frames
# In thresholds. The mean of a left and a right hook is no punch, so unlike motion is not mixed.
_LIKE, _UNLIKE = 3.0, 5.0


def weighted(graph: Graph, frames: Array, cues: Sequence[StateRequest], reel: Reel) -> Reel:
    """The `reel` of `frames`, each of which plays for one of `cues`."""
    take, survey = graph.take, Survey.of(graph)
    is_leg = take.figure.carried[take.figure.pair("thigh")].any(axis=0)
    turns = np.zeros((len(frames), len(is_leg), 3))
    strides, rise = np.zeros(len(frames), complex), np.zeros(len(frames))
    for piece, cue in _pieces(graph, frames, cues):
        own, arms, legs = frames[piece], _shares(cue.arms), _shares(cue.legs)
        for name in sorted({*arms, *legs}):
            other, trust = _aligned(graph, own, cue.label, name)
            above, below = trust * arms.get(name, 0), trust * legs.get(name, 0)
            gaps = rotation.to_rotvec(rotation.relative(take.rotations[own], take.rotations[other]))
            turns[piece] += gaps * np.where(is_leg, below, above)[:, None]
            rise[piece] += below * (take.root[other, 2] - take.root[own, 2])
            strides[piece] += below * _longer_strides(survey, own, other)
    turns[:, 0] = 0  # the pelvis holds the heading

    rotations = rotation.multiply(reel.take.rotations, rotation.from_rotvec(_smooth(turns)))
    root = reel.take.root + np.outer(_smooth(rise), Z)
    reel = replace(reel, take=replace(reel.take, root=root, rotations=rotations))
    travel = reel.travel
    gains = (_smooth(strides.real) + 1j * _smooth(strides.imag)) * np.exp(1j * travel.heading)
    return reel.along(RootMotion(travel.ground + np.cumsum(gains), travel.heading))


def _pieces(
    graph: Graph, frames: Array, cues: Sequence[StateRequest]
) -> Iterator[tuple[slice, StateRequest]]:
    """Unbroken runs of the state that was asked for."""
    is_asked = graph.labels[frames] == [cue.label for cue in cues]
    runs = signals.runs(np.where(is_asked, [id(cue) for cue in cues], 0))[0]
    starts = np.union1d(runs, cuts_in(frames))
    for start, stop in zip(starts, [*starts[1:], len(frames)], strict=True):
        cue = cues[start]
        if is_asked[start] and (cue.arms or cue.legs):
            step = _PIECE if Survey.of(graph).is_lasting[cue.label] else _LONGEST
            yield from ((slice(at, min(at + step, stop)), cue) for at in range(start, stop, step))


def _shares(weights: Mapping[str, float]) -> dict[str, float]:
    best = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_VARIANTS]
    total = sum(weights[name] for name in best)
    return {name: weights[name] / total for name in best if weights[name] > 0}


def _aligned(graph: Graph, own: Array, label: int, name: str) -> tuple[Array, float]:
    """The variant's frames that match `own`, and from 0 to 1, how well."""
    variant = next((variant for variant in graph.variants if variant.name == name), None)
    if variant is None or variant.start <= own[0] < variant.stop:
        return own, 0.0
    span = variant.start + np.flatnonzero(graph.labels[variant.start : variant.stop] == label)
    if 2 * len(span) <= len(own) + 1:
        return own, 0.0
    features, span = Survey.of(graph).features, span[:_LONGEST]
    other = span[dtw(features[own], features[span])]
    distance = norm(features[own] - features[other]).mean() / graph.threshold
    return other, float(np.interp(distance, (_LIKE, _UNLIKE), (1, 0)))


def _longer_strides(survey: Survey, own: Array, other: Array) -> Array:
    """By frame, at the tempo of `own`. They lead the same way, whichever way the other turns."""
    tempo = np.clip((other[-1] - other[0]) / (len(own) - 1), 0.5, 2) if len(own) > 1 else 1
    velocity = survey.velocity[own]
    gain: Array = abs(survey.velocity[other]) * tempo - abs(velocity)
    return gain * np.exp(1j * np.angle(velocity)) * np.minimum(abs(velocity), 1) / RATE


def _smooth(signal: Array) -> Array:
    return signals.rounded(signal, _SMOOTHING)
