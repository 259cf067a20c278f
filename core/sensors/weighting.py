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
from ..graph.stitching import Splice, cuts_in
from ..graph.survey import Survey
from ..motion.dtw import dtw
from ..motion.root_motion import RootMotion
from .playing import StateRequest

_MOST_VARIANTS = 3  # for the arms or the legs, since each needs a DTW
_PIECE = round(RATE / 2)  # frames of a lasting state: a short variant has this much at any phase
_LONGEST = round(10 * RATE)  # frames aligned at once, since DTW's cost is quadratic
_SMOOTHING = 2  # frames each way, which hide the joins between pieces
# The mean of a left and a right hook is no punch, so unlike motion is not mixed.
_LIKENESS = (3.0, 5.0)  # thresholds of pose distance, over which a variant's weight fades to 0


def blend_variants(
    graph: Graph, frames: Array, requests: Sequence[StateRequest], splice: Splice
) -> Splice:
    """Blend other variants into the splice of `frames`, by the weights of each frame's request."""
    take, survey = graph.take, Survey.of(graph)
    is_leg = take.figure.carried[take.figure.pair("thigh")].any(axis=0)
    turns = np.zeros((len(frames), len(is_leg), 3))
    strides, rise = np.zeros(len(frames), complex), np.zeros(len(frames))
    for piece, request in _pieces(graph, frames, requests):
        own, arms, legs = frames[piece], _shares(request.arms), _shares(request.legs)
        for name in sorted({*arms, *legs}):
            other, trust = _aligned(graph, own, request.label, name)
            above, below = trust * arms.get(name, 0), trust * legs.get(name, 0)
            gaps = rotation.to_rotvec(rotation.relative(take.rotations[own], take.rotations[other]))
            turns[piece] += gaps * np.where(is_leg, below, above)[:, None]
            rise[piece] += below * (take.root[other, 2] - take.root[own, 2])
            strides[piece] += below * _longer_strides(survey, own, other)
    turns[:, 0] = 0  # the pelvis holds the heading

    rotations = rotation.multiply(splice.take.rotations, rotation.from_rotvec(_smooth(turns)))
    root = splice.take.root + np.outer(_smooth(rise), Z)
    splice = replace(splice, take=replace(splice.take, root=root, rotations=rotations))
    root_motion = splice.root_motion
    gains = (_smooth(strides.real) + 1j * _smooth(strides.imag)) * np.exp(1j * root_motion.heading)
    return splice.along(RootMotion(root_motion.ground + np.cumsum(gains), root_motion.heading))


def _pieces(
    graph: Graph, frames: Array, requests: Sequence[StateRequest]
) -> Iterator[tuple[slice, StateRequest]]:
    """Yield unbroken runs of the state that was asked for, each with its request."""
    is_asked = graph.labels[frames] == [request.label for request in requests]
    runs = signals.runs(np.where(is_asked, [id(request) for request in requests], 0))[0]
    starts = np.union1d(runs, cuts_in(frames))
    for start, stop in zip(starts, [*starts[1:], len(frames)], strict=True):
        request = requests[start]
        if is_asked[start] and (request.arms or request.legs):
            step = _PIECE if Survey.of(graph).is_lasting[request.label] else _LONGEST
            for at in range(start, stop, step):
                yield slice(at, min(at + step, stop)), request


def _shares(weights: Mapping[str, float]) -> dict[str, float]:
    """Keep the heaviest few weights, and scale them to a sum of 1."""
    best = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_VARIANTS]
    total = sum(weights[name] for name in best)
    return {name: weights[name] / total for name in best if weights[name] > 0}


def _aligned(graph: Graph, own: Array, label: int, name: str) -> tuple[Array, float]:
    """Match a variant's frames to `own` by DTW, and rate the match from 0 to 1."""
    variant = next((variant for variant in graph.variants if variant.name == name), None)
    if variant is None or variant.start <= own[0] < variant.stop:
        return own, 0.0
    span = variant.start + np.flatnonzero(graph.labels[variant.start : variant.stop] == label)
    if 2 * len(span) <= len(own) + 1:
        return own, 0.0
    features, span = Survey.of(graph).features, span[:_LONGEST]
    other = span[dtw(features[own], features[span])]
    distance = norm(features[own] - features[other]).mean() / graph.threshold
    return other, float(np.interp(distance, _LIKENESS, (1, 0)))


def _longer_strides(survey: Survey, own: Array, other: Array) -> Array:
    """Find how much further `other` steps in each frame, at the tempo of `own`.

    The gain is along the course of `own`, whichever way the other turns.
    """
    tempo = np.clip((other[-1] - other[0]) / (len(own) - 1), 0.5, 2) if len(own) > 1 else 1
    velocity = survey.velocity[own]
    gain: Array = abs(survey.velocity[other]) * tempo - abs(velocity)
    return gain * np.exp(1j * np.angle(velocity)) * np.minimum(abs(velocity), 1) / RATE


def _smooth(signal: Array) -> Array:
    return signals.rounded(signal, _SMOOTHING)
