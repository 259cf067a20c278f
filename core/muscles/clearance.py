"""Give the atlas room to move on proportions that it was not drawn for."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import TINY, Array, dot, norm
from . import postures
from .model import Muscle, MuscleSet, Point
from .tracing import Tracer

_STEPS = 17
_CORNERS = 128  # poses with every joint at one end of its range or the other
_ROOM = 0.95  # of the distance to the nearest stop, the most that a radius may be
_SHARPEST = 0.0004  # metres: how much a span's change may itself change from degree to degree


def cleared(muscles: MuscleSet) -> MuscleSet:
    return _with_slimmer_cylinders(_without_folds(muscles))


def _without_folds(muscles: MuscleSet) -> MuscleSet:
    """Drop the points on the way that another point of their line can run into, folding it."""
    tracer, binding = Tracer(muscles), muscles.binding
    sweeps = postures.sweeps(binding, _STEPS)
    points = tracer.points(postures.one_at_a_time(binding, sweeps))
    spans = np.diff(points, axis=1).reshape(*sweeps.shape, -1, 3)
    starts, moves = spans[:, :-1], np.diff(spans, axis=1)
    squares = dot(moves, moves) + TINY**2
    nearest = norm(starts + np.clip(-dot(starts, moves) / squares, 0, 1)[..., None] * moves)
    degrees = np.degrees(np.diff(sweeps))[..., None]
    sharpness = (squares / degrees**2 / (nearest + TINY)).max(axis=(0, 1)) * binding.metres
    firsts = np.cumsum([len(muscle.points) for muscle in muscles.muscles])[:-1]
    by_line = np.split(np.append(sharpness, 0.0), firsts)
    return replace(muscles, muscles=tuple(map(_unfolded, muscles.muscles, by_line)))


def _unfolded(muscle: Muscle, sharpness: Array) -> Muscle:
    """`sharpness` is that of the span after each point, and means nothing after the last."""
    stops = [i for i, stop in enumerate(muscle.path) if isinstance(stop, Point)]
    gone = set()
    for span in np.flatnonzero(sharpness[:-1] > _SHARPEST):
        before, after = stops[span : span + 2]
        if after == before + 1:
            gone.add(before if before else after)
    kept = (stop for i, stop in enumerate(muscle.path) if i not in gone - {stops[-1]})
    return replace(muscle, path=tuple(kept))


def _with_slimmer_cylinders(muscles: MuscleSet) -> MuscleSet:
    tracer, binding = Tracer(muscles), muscles.binding
    lower, upper = postures.sweeps(binding, 2).T
    shares = np.random.default_rng(0).integers(0, 2, (_CORNERS, len(lower)))
    shares = np.vstack([shares, (shares + shares[::-1]) / 2])
    solved = tracer.passages(postures.posed_by_rows(binding, lower + shares * (upper - lower)))
    radii = np.array([cylinder.radius for cylinder in muscles.cylinders])
    for run, passages in zip(tracer.runs, solved, strict=True):
        for cylinders, passage in zip(run.cylinders, passages, strict=True):
            distances = (passage.clearance + passage.obstacle.radius).min(axis=1)
            np.minimum.at(radii, cylinders, _ROOM * distances)
    slimmer = (replace(c, radius=float(r)) for c, r in zip(muscles.cylinders, radii, strict=True))
    return replace(muscles, cylinders=tuple(slimmer))
