"""Where to stop for a target, and which way to face there."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ... import rotation
from ...arrays import Array, X, Z, norm
from ...graph.paths import pairs
from ...motion.root_motion import FORWARD, in_space, on_ground
from ...rotation import yaw
from .. import obstacles
from ..handling import carrying
from ..obstacles import Obstacles, Spheres
from ..posture import Posture
from ..scene import Place, Scene, Thing
from .outlines import headroom
from .roadmap import NARROWEST, Ways

_BELLY, _BESIDE = 0.33, 0.45  # from the pelvis to furniture: for work, and for none
_EASIEST, _EASIEST_LOW, _FURTHEST = 0.45, 0.5, 0.8
_MARKED = 0.3, 0.7  # an Empty this far from the work says where to stand for it
_NEAR_EMPTY, _NEAR_MESH = 1.2, 0.5
_SMALL, _ONE_HANDED, _PALM = 0.7, 0.2, 0.08
_RADII = np.r_[np.arange(0.3, 1, 0.04), np.arange(1, 2.6, 0.15)]
_BEARINGS = np.exp(2j * np.pi * np.arange(48) / 48)
_WAY_COST, _ASKEW_COST, _STAYING_GAIN = 0.7, 2.0, 0.6
_CRAMPED_COST = 10.0
_TRIED = 160
_ARM, _HAND, _SPARE = 0.04, 0.15, 0.03
_STOOPED = 0.5  # of the shoulders' height


class StandingSpot(NamedTuple):
    place: complex
    heading: float | None
    """`None` for as it comes."""
    is_good: bool = True
    """If not, a wider search may find a better one."""


def heading_along(direction: Array | complex) -> Array:
    return np.asarray(np.angle(direction / FORWARD))


@dataclass(frozen=True, eq=False)
class Search:
    ways: Ways
    scene: Scene
    standing: Posture

    @property
    def size(self) -> float:
        return self.standing.figure.size

    def stop_for(self, target: Thing, errand: Array | None) -> StandingSpot | None:
        """`None` if there is no way."""
        outlines, size = self.ways.roadmap.outlines, self.size
        place, own = complex(on_ground(target.centre)), outlines.owners == target.name
        is_free = not own.any() and self._is_free(place)
        is_reached = is_free and bool(np.isfinite(self.ways.cost_to(np.array([place]))[0]))
        if errand is not None:
            away = _distance(target, errand) / size
            if is_reached and not len(target.triangles) and _MARKED[0] < away < _MARKED[1]:
                return StandingSpot(place, float(heading_along(on_ground(errand) - place)))
            is_near = away < (_NEAR_MESH if len(target.triangles) else _NEAR_EMPTY)
            if is_near and (stop := self._before(errand)):
                return stop
        if is_free:
            return StandingSpot(place, None) if is_reached else None
        if own.any() and not self._is_small(target) and (stop := self._beside(own)):
            return stop
        return self._before(target.centre, target.name)

    def _is_free(self, place: complex) -> bool:
        if self.ways.roadmap.outlines.clearance(place) < NARROWEST * self.size:
            return False
        column = pairs(place) + 0.1 * self.size * np.array([[-1], [1]])
        box = np.c_[column, headroom(self.standing.figure, self.scene.floor)]
        return not len(Obstacles.within(self.scene, box, spacing=0.1 * self.size).points)

    def _is_small(self, thing: Thing) -> bool:
        return bool(np.ptp(thing.bounds, axis=0).max() < _SMALL * self.size)

    def _beside(self, own: Array) -> StandingSpot | None:
        """Facing the nearest side of the thing whose outline that is."""
        outlines = self.ways.roadmap.outlines
        places = np.r_[self.ways.start, self.ways.roadmap.nodes]
        nearest = outlines.nearest(places)
        places, sides = places[own[nearest]], outlines.points[nearest[own[nearest]]]
        if not len(places):
            return None
        loads = self._loads([])
        reach = [(norm((s.centres - self.standing.root)[:, :2]) + s.radii).max() for s in loads]
        gap = max([_BESIDE * self.size, *np.add(reach, 2 * _SPARE * self.size)])
        wanted = sides + gap * np.exp(1j * np.angle(places - sides))
        places = np.where(outlines.clearance(wanted) > _BELLY * self.size, wanted, places)
        costs = self.ways.cost_to(places) + 4 * abs(abs(places - sides) - gap)
        costs += abs(places - self.ways.start)  # which is exact where the roadmap is coarse
        best = costs.argmin()
        heading = float(heading_along(sides[best] - places[best]))
        return StandingSpot(places[best], heading) if np.isfinite(costs[best]) else None

    def _before(self, point: Array, name: str = "") -> StandingSpot | None:
        """The best place from which to work at a point."""
        size, outlines, spot = self.size, self.ways.roadmap.outlines, on_ground(point)
        places = np.r_[self.ways.start, spot + size * np.outer(_RADII, _BEARINGS).ravel()]
        edges = outlines.points[outlines.nearest(places)] - places
        is_here = np.arange(len(places)) == 0
        fits = abs(edges) >= size * np.where(is_here, NARROWEST, _BELLY)
        places, edges, is_here = places[fits], edges[fits], is_here[fits]

        reach = self.standing.figure.reach
        away, height = abs(spot - places) / reach, (point[2] - self.scene.floor) / reach
        easiest = np.interp(height, (0.3, 0.7), (_EASIEST_LOW, _EASIEST))
        askew = np.angle(edges * (spot - places).conjugate()) * (abs(edges) < 0.6 * size)
        costs = ((away - easiest) / 0.2) ** 2 + 30 * np.maximum(away - _FURTHEST, 0)
        costs += _ASKEW_COST * np.minimum(askew**2, 1) - _STAYING_GAIN * is_here
        likely = costs.argsort()[: 4 * _TRIED]
        costs = costs[likely] + _WAY_COST * self.ways.cost_to(places[likely]) / size
        order = costs.argsort()[: min(_TRIED, np.isfinite(costs).sum())]
        if not len(order):
            return None
        places, costs = places[likely[order]], costs[order]
        is_hidden, cramping = self._hindrances(places, point, name)
        best = np.argmin(costs + 100 * is_hidden + _CRAMPED_COST * cramping)
        if is_hidden[best] and abs(places[best] - spot) > _NEAR_EMPTY * reach:
            return None
        return StandingSpot(
            places[best], float(heading_along(spot - places[best])), not is_hidden[best]
        )

    def _hindrances(self, places: Array, point: Array, name: str) -> tuple[Array, Array]:
        """By place: whether the arm has no straight way, and how cramped a load is, to 1."""
        size, floor = self.size, self.scene.floor
        ground = pairs(np.r_[places, on_ground(point)])
        box = np.c_[
            [ground.min(axis=0) - 0.4 * size, ground.max(axis=0) + 0.4 * size],
            headroom(self.standing.figure, floor),
        ]
        handled = [
            thing.name
            for thing in self.scene.values()
            if thing.name == name or norm(thing.centre - point) < 1e-6
        ]
        near = Obstacles.within(self.scene, box, handled, 2 * obstacles.SPACING * size)

        # Stooping as the work's height asks, or further, to see under something.
        highest = self.standing.position("upper_arm.R")[2]
        lowest = floor + _STOOPED * (highest - floor)
        heights = np.clip(point[2] + size * np.array([0.7, 0.25]), lowest, highest)
        arms = in_space(places)[:, None] + heights[:, None] * Z - point
        shares = np.linspace(np.minimum(_HAND * size / norm(arms), 1), 1, 16, axis=-1)
        lines = Spheres(point + shares[..., None] * arms[:, :, None], np.full(16, _ARM * size))
        is_hidden = (near.gaps(lines, _SPARE * size).min(axis=2) < 0).all(axis=1)

        lacking = np.zeros(len(places))
        turns = heading_along(on_ground(point) - places) - yaw(self.standing.world[0])
        for own in self._loads(handled):
            centres = in_space(places)[:, None] + rotation.rotate(
                rotation.from_rotvec(turns[:, None, None] * Z),
                own.centres - self.standing.root * (1 - Z),
            )
            gaps = near.gaps(Spheres(centres, own.radii), _SPARE * size).min(axis=1)
            lacking = np.maximum(lacking, 1 - gaps / (_SPARE * size))
        return is_hidden, np.minimum(lacking, 1)

    def _loads(self, fetched: list[str]) -> list[Spheres]:
        """The room of what is in hand, or else about that of a small thing that soon may be."""
        laden = carrying.carrying(self.standing, self.scene)
        loads = [carrying.load(laden, thing) for thing in self.scene.held]
        for thing in (self.scene[name] for name in fetched if not self.scene.held):
            radius = norm(np.ptp(thing.bounds, axis=0)) / 2
            if 0 < radius < _ONE_HANDED * self.size:
                grip = Place(-_PALM * self.size * Z, rotation.from_rotvec(np.pi / 2 * X))
                taken = replace(thing, holder="hand.R", in_hand=grip, up=Z)
                hand = Place.of(carrying.holding(self.standing, taken, 1.0), "hand.R")
                loads.append(Spheres(hand.point(grip.position)[None], radius[None]))
        return loads


def _distance(thing: Thing, point: Array) -> float:
    """On the ground, from a point to the thing's box."""
    nearest = thing.place.point(np.clip(thing.place.inverse().point(point), *thing.bounds))
    return float(norm((nearest - point)[:2]))
