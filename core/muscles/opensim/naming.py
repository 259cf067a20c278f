"""Give a model's lines names with sides, and the groups and regions of the atlas."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from ...arrays import Array, norm
from .. import parts
from ..atlas import ATLAS, read_atlas
from ..model import Binding, Muscle, MuscleSet, PathPoint
from ..postures import pose
from ..tracing import Tracer
from .anatomy import side_in

_MIDLINE = 0.001  # metres: what lies nearer than this to it has no side
_SAMPLES = 7  # places along each line, by which lines are compared
_OTHER_ENDS = 2.0  # a line between other parts counts as this many times as far away


def sided_name(
    name: str, binding: Binding, points: Sequence[PathPoint], taken: Collection[str]
) -> str:
    """Turn `soleus_r` into `soleus.R`. The side is where the points are, whatever the name says."""
    rest, stated = side_in(name)
    sides = {point.part[-1] for point in points if "." in point.part}
    places = [parts.to_atlas(binding, p.part, parts.in_stance(binding, p)) for p in points]
    aside = np.mean(places, axis=0)[0]
    if len(sides) == 1:
        side = sides.pop()
    else:
        side = stated or ("" if abs(aside) < _MIDLINE else "L" if aside > 0 else "R")
    stem, suffix = (rest if stated == side else name) or "Unnamed", side and f".{side}"
    names = (f"{stem} {number}{suffix}" if number > 1 else stem + suffix for number in count(1))
    return next(name for name in names if name not in taken)


def grouped(binding: Binding, lines: Sequence[Muscle]) -> tuple[Muscle, ...]:
    """Give each line the group and the region of the atlas's line that runs nearest to it."""
    atlas = read_atlas(binding, ATLAS.read_text("utf-8")).muscles
    known, ends, found = _courses(binding, atlas), np.array([*map(_ends, atlas)]), []
    for line, course in zip(lines, _courses(binding, lines), strict=True):
        gaps = np.minimum(*(norm(known - way).sum(axis=1) for way in (course, course[::-1])))
        like = atlas[np.where(ends == _ends(line), gaps, _OTHER_ENDS * gaps).argmin()]
        found.append(replace(line, group=like.group, region=like.region))
    return tuple(found)


def _ends(line: Muscle) -> str:
    """Name the two parts that a line joins, with the whole trunk as one."""
    ends = (line.points[end].part for end in (0, -1))
    return " ".join(sorted("trunk" if part in parts.TRUNK else part for part in ends))


def _courses(binding: Binding, lines: Sequence[Muscle]) -> Array:
    """Return places at even steps along each line in the stance, `(lines, _SAMPLES, 3)`."""
    straight = tuple(replace(line, path=tuple(line.points)) for line in lines)
    tracer = Tracer(MuscleSet(binding, straight, ()))
    courses = []
    for points in np.split(tracer.points(pose(binding, {}))[0], tracer.starts[1:-1]):
        along = np.append(0.0, norm(np.diff(points, axis=0)).cumsum())
        steps = np.linspace(0, along[-1], _SAMPLES)
        courses.append([np.interp(steps, along, axis) for axis in points.T])
    return np.swapaxes(courses, 1, 2)
