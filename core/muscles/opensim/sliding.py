"""Put a model's points on a rig. Those that move, or come and go, are given a `Slide`.

A point's coordinate is swept, and its place is tabulated against the rig's joint angle that turns
most with it. Outside its range, a conditional point lies on the line between its neighbours.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Array, norm
from .. import parts, postures
from ..frames import PartFrames, joint_angles, transform_points
from ..model import PathPoint, Slide, vector
from .reading import ModelLine, ModelPoint
from .scaling import StandingModel

_STEPS = 33  # a knee's table has one every 4°
_WIDEST = 2.6  # radians from neutral: short of half a turn, where an angle would jump
_LEAST_TURN = 0.1  # radians: a coordinate that turns the rig less cannot be read from it
_LEAST_SHIFT = 1e-4  # metres
_PARKED = 0.1  # of the way to the far neighbour: the nearer, the less other joints bend the line


class CoordinateSweep(NamedTuple):
    """Poses of the model at even steps of one of the rig's angles."""

    angle: str
    angles: Array
    values: dict[str, Array]
    frames: dict[str, Array]


class PointPlacer:
    """Puts points on the rig, and notes in `held` the lines whose points it could not move."""

    def __init__(self, standing: StandingModel) -> None:
        self.standing, self.linkage = standing, standing.linkage
        self.held: dict[str, None] = {}
        self._values = self.linkage.completed(standing.neutral)
        self._sweeps: dict[str, CoordinateSweep | None] = {}
        self._frames = PartFrames(standing.binding, ())

    def neutral_place(self, point: ModelPoint) -> Array:
        return point.at(self._values, self.standing.frames)[0]

    def without_idle_points(self, line: ModelLine) -> ModelLine:
        """Drop the conditional points that would never count on the rig."""

        def counts(point: ModelPoint) -> bool:
            sweep = self._sweep(point.driver) if point.condition else None
            if point.condition and not sweep:
                self.held[line.name] = None
            return bool(point.counts(sweep.values if sweep else self._values).any())

        between = filter(counts, line.points[1:-1])
        first, last = (replace(line.points[end], condition=None) for end in (0, -1))
        return replace(line, points=(first, *between, last))

    def fixed(self, part: str, place: Array) -> PathPoint:
        """Put a place in the model's neutral pose on one of the rig's parts."""
        binding = self.standing.binding
        standing = self.standing.on_rig(part, place)
        return parts.on_bone(binding, binding.parts[part].bone, standing, part)

    def point(self, line: ModelLine, index: int) -> PathPoint:
        standing, point = self.standing, line.points[index]
        place = self.neutral_place(point)
        part = standing.part_at(point.body, place)
        knee = standing.hinges.get(f"shin.{part[-1]}", "")
        driver = self.linkage.leader(point.driver)
        if part.startswith("kneecap") and not driver:
            own = self.linkage.joints[point.body].coordinates
            driver = knee if knee in map(self.linkage.leader, own) else ""
        if not (sweep := self._sweep(driver)):
            if driver:
                self.held[line.name] = None
            return self.fixed(part, place)
        # A moving point on the shin stands for the kneecap, whose way over the femur matters.
        is_kneecap = part.startswith("kneecap") or (part.startswith("shin") and bool(point.moves))
        is_kneecap = is_kneecap and driver == knee
        part = f"kneecap.{part[-1]}" if is_kneecap else part
        body = standing.bodies[f"thigh.{part[-1]}"] if is_kneecap else point.body
        to_neutral = standing.frames[body] @ np.linalg.inv(sweep.frames[body])
        places = transform_points(to_neutral, _places(line, index, sweep))
        places = np.array([standing.on_rig(part, each) for each in places])
        if is_kneecap:
            moved = self._frames.at(postures.pose(standing.binding, {sweep.angle: sweep.angles}))
            places = transform_points(np.linalg.inv(moved[:, parts.PARTS.index(part)]), places)
        return self._sliding(part, sweep, places)

    def _sliding(self, part: str, sweep: CoordinateSweep, places: Array) -> PathPoint:
        binding, base = self.standing.binding, places[np.abs(sweep.angles).argmin()]
        point = parts.on_bone(binding, binding.parts[part].bone, base, part)
        if norm(places - base).max() * binding.metres < _LEAST_SHIFT:
            return point
        first, last = map(float, sweep.angles[[0, -1]])
        shifts = tuple(map(vector, places - base))
        return replace(point, slide=Slide(sweep.angle, first, last, shifts))

    def _sweep(self, coordinate: str) -> CoordinateSweep | None:
        coordinate = self.linkage.leader(coordinate)
        if coordinate and coordinate not in self._sweeps:
            self._sweeps[coordinate] = self._new_sweep(coordinate)
        return self._sweeps.get(coordinate)

    def _new_sweep(self, coordinate: str) -> CoordinateSweep | None:
        neutral = self.standing.neutral
        values = np.linspace(*swept_range(self.standing, coordinate), _STEPS)
        turns = self.standing.turns(self.linkage.pose(neutral | {coordinate: values}))
        names = [each.name for each in postures.coordinates_of(self.standing.binding)]
        angles = joint_angles(turns, names)
        steps = np.diff(angles, axis=0)
        is_steady = (steps > 0).all(axis=0) | (steps < 0).all(axis=0)
        reach = np.ptp(angles, axis=0) * is_steady
        best = int(reach.argmax())
        if reach[best] < _LEAST_TURN:
            return None
        order = angles[:, best].argsort()
        even = np.linspace(angles[order[0], best], angles[order[-1], best], _STEPS)
        given = neutral | {coordinate: np.interp(even, angles[order, best], values[order])}
        posed = self.linkage.completed(given), self.linkage.pose(given)
        return CoordinateSweep(names[best], even, *posed)


def swept_range(standing: StandingModel, coordinate: str) -> tuple[float, float]:
    """Return the part of a coordinate's range that a person might use."""
    neutral = standing.neutral[coordinate]
    limits = standing.linkage.coordinates[coordinate][1:]
    return max(limits[0], neutral - _WIDEST), min(limits[1], neutral + _WIDEST)


def _places(line: ModelLine, index: int, sweep: CoordinateSweep) -> Array:
    """Return a point's places through a sweep, on the straight line where it does not count."""
    places = np.array([point.at(sweep.values, sweep.frames) for point in line.points])
    counts = np.array([point.counts(sweep.values) for point in line.points])
    if counts[index].all():
        return places[index]
    before = index - 1 - counts[index - 1 :: -1].argmax(axis=0)
    after = index + 1 + counts[index + 1 :].argmax(axis=0)
    share = _PARKED * (index - before) / (after - before - 1)
    # It waits by a neighbour on its own body, or else by one that only this joint moves.
    body = line.points[index].body
    seen = transform_points(np.linalg.inv(sweep.frames[body]), places)
    is_driven = np.ptp(seen, axis=1).max(axis=1) > _LEAST_SHIFT
    trust = np.where([point.body == body for point in line.points], 2, is_driven)
    is_with_next = trust[after] > trust[before]
    share = np.where(is_with_next, 1 - _PARKED * (after - index) / (after - before - 1), share)
    start, end = (places[rows, np.arange(len(share))] for rows in (before, after))
    return np.where(counts[index, :, None], places[index], start + share[:, None] * (end - start))
