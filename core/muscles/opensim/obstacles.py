"""Find how a model's lines pass its wrap objects.

OpenSim chooses a span and a side anew in each pose, and a `Wrap` keeps both. So the model is tried
in many poses, and the usual choice is kept. Points on the way stand in for the other shapes.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ... import rotation
from ...arrays import TINY, Array, cross, dot, norm, unit
from ..frames import transform_points
from .reading import ModelLine, ModelPoint, WrapShape, WrapUse
from .scaling import StandingModel
from .sliding import swept_range

_POSES = 96
_LONG_ARC = 0.6  # radians: a longer way over a ball takes two points, and twice that takes three


class WrapFinder:
    """The model in poses that go from neutral out to the ends of its ranges."""

    def __init__(self, standing: StandingModel) -> None:
        random, reach = np.random.default_rng(0), np.linspace(0, 1, _POSES)
        given = {
            name: value + reach * (random.uniform(*swept_range(standing, name), _POSES) - value)
            for name, value in standing.neutral.items()
        }
        given = given or {"": reach}
        self._values = standing.linkage.completed(given)
        self._frames = standing.linkage.pose(given)
        self._weights = (1 - reach) ** 2 / ((1 - reach) ** 2).sum()

    def with_stand_ins(self, line: ModelLine, use: WrapUse) -> ModelLine:
        """Add points where the line lies on a ball or goes through a torus, in the neutral pose."""
        shape, spans = use.shape, _spans(line, use)
        places = self._in_shape(line, shape)[:, 0]
        if shape.kind == "torus" and spans:
            span = min(spans, key=lambda i: float(norm(_nearest(places[i], places[i + 1])[0])))
            return _inserted(line, span, shape, np.zeros((1, 3)))
        if shape.kind in ("sphere", "ellipsoid") and shape.radii.min() > TINY:
            for span in spans:
                if len(found := _over_ball(*places[span : span + 2] / shape.radii)):
                    return _inserted(line, span, shape, found * shape.radii)
        return line

    def wrap(self, line: ModelLine, use: WrapUse) -> tuple[int, float, int, float] | None:
        """Return a cylinder's span, how far along that it lies, and its side and usual angle."""
        if not (spans := _spans(line, use)):
            return None
        shape, radius = use.shape, use.shape.radii[0]
        places = self._in_shape(line, shape)
        starts, ends = (places[np.add(spans, step)] * [1, 1, 0] for step in (0, 1))
        nearest, shares = _nearest(starts, ends)
        heights = places[spans, :, 2] + shares * np.diff(places[..., 2], axis=0)[spans]
        is_outside = np.minimum(norm(starts), norm(ends)) > radius
        is_abreast = is_outside & (shares > 0) & (shares < 1)
        beyond = np.maximum(np.abs(heights) - shape.length / 2, 0)
        gaps = np.hypot(np.maximum(norm(nearest) - radius, 0), beyond)
        # A span that rides on the cylinder's own body, clear of it, can never come to touch it.
        rigid = [{p.body for p in line.points[i : i + 2]} == {shape.body} for i in spans]
        touches = (is_abreast & (gaps == 0)).mean(axis=1)
        best = np.lexsort((gaps.mean(axis=1), ~is_abreast.any(axis=1), rigid, -touches))[0]
        start, end = starts[best], ends[best]
        angles = np.arctan2(cross(start, end)[:, 2], dot(start, end))
        votes = np.sign(angles)
        if shape.quadrant[:2].any():
            votes = cross(shape.quadrant, unit(end - start))[:, 2]
        side = 1 if self._weights @ votes >= 0 else -1
        # An angle just below zero is a line that runs free, not one that goes all the way round.
        angles = np.pi / 2 + 0.75 + rotation.wrap(side * angles - np.pi / 2 - 0.75)
        middle = float(self._weights @ angles)
        return spans[best], float(self._weights @ shares[best]), side, middle

    def _in_shape(self, line: ModelLine, shape: WrapShape) -> Array:
        """Return the line's points in the shape's frame, `(points, poses, 3)`."""
        places = np.array([point.at(self._values, self._frames) for point in line.points])
        return transform_points(np.linalg.inv(self._frames[shape.body] @ shape.matrix), places)


def _spans(line: ModelLine, use: WrapUse) -> list[int]:
    """List the spans that may wrap, by their first points."""
    ends = pairwise(point.number for point in line.points)
    return [i for i, (first, last) in enumerate(ends) if last > use.first and first < use.last]


def _nearest(start: Array, end: Array) -> tuple[Array, Array]:
    """Return the point of a span that is nearest to the origin, and how far along it is."""
    along = end - start
    share = np.clip(-dot(start, along) / (dot(along, along) + TINY**2), 0, 1)
    return start + share[..., None] * along, share


def _over_ball(start: Array, end: Array) -> Array:
    """Return points on the shortest way over the unit sphere: none if the span is clear of it."""
    if min(norm(start), norm(end)) <= 1 or not TINY < norm(_nearest(start, end)[0]) < 1:
        return np.empty((0, 3))
    outward, normal = unit(start), cross(start, end)
    first = np.arccos(1 / norm(start))
    arc = np.arctan2(norm(normal), dot(start, end)) - np.arccos(1 / norm(end)) - first
    count = min(int(arc / _LONG_ARC) + 1, 3)
    angles = first + arc * (np.arange(count)[:, None] + 0.5) / count
    return np.cos(angles) * outward + np.sin(angles) * cross(unit(normal), outward)


def _inserted(line: ModelLine, span: int, shape: WrapShape, places: Array) -> ModelLine:
    before, after = line.points[: span + 1], line.points[span + 1 :]
    numbers = np.linspace(before[-1].number, after[0].number, len(places) + 2)[1:-1]
    added = (
        ModelPoint(shape.body, place, number, frame=shape.matrix)
        for place, number in zip(places, numbers, strict=True)
    )
    return replace(line, points=(*before, *added, *after))
