"""Where to stop for a target, and which way to face there."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ... import rotation
from ...arrays import Array, X, Z, norm
from ...contact.environment import SPACING
from ...motion.root_motion import in_space, on_ground
from ...skeleton.collision import Spheres
from ..handling import carrying
from ..obstacles import Obstacles
from ..posture import Posture
from ..scene import Place, Scene, Thing
from .errands import Candidates, Errand, best_tried, heading_along
from .outlines import headroom
from .roadmap import NARROWEST, ShortestPaths

_BELLY = 0.33  # from the pelvis to furniture, for work at it
_TOES = 0.24  # the same, where the work is too far from there
_BESIDE = 0.45  # from the pelvis to furniture, for just standing by it
# Heights of the work, and the handiest distances on the ground from the pelvis to it. Low work
# needs room to stoop, and work overhead leaves little of the arm's length to go forward.
_EASIEST = (0.3, 0.7, 1.5, 2.0), (0.46, 0.45, 0.45, 0.3)
_FURTHEST = 0.8  # beyond this, the cost rises steeply
_MARKED = 0.3, 0.7  # an Empty this far from the work says where to stand for it
_NEAR_EMPTY = 1.2  # the next work counts as at a target that is an empty, within this
_NEAR_MESH = 0.5  # the same for a target that is a mesh
_SMALL = 0.7  # a smaller target is approached as work, and a larger one as furniture
_ONE_HANDED = 0.2  # the largest radius of a thing that is likely to be picked up in one hand
_PALM = 0.08  # from the wrist to the middle of such a thing
_RADII = np.r_[np.arange(0.26, 1, 0.04), np.arange(1, 2.6, 0.15)]  # of the rings of candidates
_DIRECTIONS = np.exp(2j * np.pi * np.arange(48) / 48)  # of the candidates on each ring
_WAY_COST = 0.7  # for each metre walked, against 1 for standing 0.2 from the handiest distance
_ASKEW_COST = 2.0  # for each squared radian from square to the furniture
_STAYING_GAIN = 0.6  # so that the body takes no step for a place that is barely better
_CRAMPED_COST = 10.0  # for a load that would touch something
_UNWALKED = 0.11  # a shorter way is not walked, so such a place is no better than staying
_TRIED = 160  # candidates that are checked for collisions, which is slow
_ARM = 0.04  # the radius of the line on which the arm must be free
_HAND = 0.15  # that line's end is not checked, as the hand has to come close
_SPARE = 0.03  # the gap that a load should keep
_STOOPED = 0.5  # of the shoulders' height: the lowest that the arm can start from


class StandingSpot(NamedTuple):
    """A place on the ground to stop at."""

    place: complex
    heading: float | None
    """The heading to end with, or `None` for that of the walk."""
    is_good: bool = True
    """Whether it serves. If not, a wider search may find a better one."""


@dataclass(frozen=True, eq=False)
class StopSearch:
    """The search for a standing spot among the places that `ways` lead to."""

    ways: ShortestPaths
    scene: Scene
    standing: Posture

    @property
    def size(self) -> float:
        return self.standing.figure.size

    def stop_for(self, target: Thing, errand: Errand | None) -> StandingSpot | None:
        """Choose where to stop for a target and any work there, or `None` if there is no way."""
        outlines, size = self.ways.roadmap.outlines, self.size
        place, own = complex(on_ground(target.centre)), outlines.owners == target.name
        is_free = not own.any() and self._is_free(place)
        is_reached = is_free and bool(np.isfinite(self.ways.cost_to(np.array([place]))[0]))
        if errand is not None:
            work = errand.points[0]
            away = _distance(target, work) / size
            if is_reached and not len(target.triangles) and _MARKED[0] < away < _MARKED[1]:
                return StandingSpot(place, float(heading_along(on_ground(work) - place)))
            is_near = away < (_NEAR_MESH if len(target.triangles) else _NEAR_EMPTY)
            if is_near and (stop := self.tried(errand) or self._before(work)):
                return stop
        if is_free:
            return StandingSpot(place, None) if is_reached else None
        is_small = np.ptp(target.bounds, axis=0).max() < _SMALL * size
        if own.any() and not is_small and (stop := self._beside(own)):
            return stop
        return self._before(target.centre, target.name)

    def tried(self, errand: Errand, longest: float = np.inf) -> StandingSpot | None:
        """Find a spot from which the work is known to succeed, on a way that costs `longest`."""
        if not (
            best := errand.trial
            and best_tried(errand, self._offers(errand, longest), self.standing)
        ):
            return None
        return StandingSpot(best[0], float(heading_along(on_ground(best[1]) - best[0])))

    def _offers(self, errand: Errand, longest: float) -> Iterator[Candidates]:
        """List places for each point of the work: with room to spare first, and then close up."""
        for room in (_BELLY, _TOES):
            for point in errand.points:
                found, is_hidden = self._candidates(point, "", room)
                is_new = self.ways.roadmap.outlines.clearance(found.places) < _BELLY * self.size
                kept = ~is_hidden & (is_new | (room == _BELLY))
                if kept.any():
                    kept &= self.ways.cost_to(found.places) <= longest
                yield Candidates(point, *(part[kept] for part in found[1:]))

    def _is_free(self, place: complex) -> bool:
        if self.ways.roadmap.outlines.clearance(place) < NARROWEST * self.size:
            return False
        box = headroom(np.array([place]), 0.1 * self.size, self.standing.figure, self.scene.floor)
        return not len(Obstacles.within(self.scene, box, spacing=0.1 * self.size).points)

    def _beside(self, own: Array) -> StandingSpot | None:
        """Find a spot that faces the nearest side of the outline whose points `own` marks."""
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
        """Find the likeliest spot from which to work at a point."""
        found, is_hidden = self._candidates(point, name, _BELLY)
        if not len(found.places):
            return None
        place, spot = found.places[0], on_ground(point)
        if is_hidden[0] and abs(place - spot) > _NEAR_EMPTY * self.standing.figure.reach:
            return None
        return StandingSpot(place, float(heading_along(spot - place)), not is_hidden[0])

    def _candidates(self, point: Array, name: str, room: float) -> tuple[Candidates, Array]:
        """Rank the places that keep `room` from things, and tell which have the work hidden."""
        size, outlines, spot = self.size, self.ways.roadmap.outlines, on_ground(point)
        places = np.r_[self.ways.start, spot + size * np.outer(_RADII, _DIRECTIONS).ravel()]
        edges = outlines.points[outlines.nearest(places)] - places
        is_here = np.arange(len(places)) == 0
        fits = abs(edges) >= size * np.where(is_here, min(NARROWEST, room), room)
        fits &= is_here | (abs(places - self.ways.start) > _UNWALKED * size)
        places, edges, is_here = places[fits], edges[fits], is_here[fits]

        reach = self.standing.figure.reach
        level = self.standing.underfoot
        grounds = outlines.levels.at(places) if outlines.levels else np.full(len(places), level)
        away, height = abs(spot - places) / reach, (point[2] - grounds) / reach
        easiest = np.interp(height, *_EASIEST)
        askew = np.angle(edges * (spot - places).conjugate()) * (abs(edges) < 0.6 * size)
        costs = ((away - easiest) / 0.2) ** 2 + 30 * np.maximum(away - _FURTHEST, 0)
        costs += _ASKEW_COST * np.minimum(askew**2, 1) - _STAYING_GAIN * is_here
        likely = costs.argsort()[: 4 * _TRIED]
        costs = costs[likely] + _WAY_COST * self.ways.cost_to(places[likely]) / size
        order = costs.argsort()[: min(_TRIED, np.isfinite(costs).sum())]
        places, grounds, costs = places[likely[order]], grounds[likely[order]], costs[order]
        if not len(order):
            return Candidates(point, places, costs, grounds), np.zeros(0, bool)
        is_hidden, cramping = self._hindrances(places, point, name)
        costs = costs + 100 * is_hidden + _CRAMPED_COST * cramping
        order = costs.argsort()
        return Candidates(point, places[order], costs[order], grounds[order]), is_hidden[order]

    def _hindrances(self, places: Array, point: Array, name: str) -> tuple[Array, Array]:
        """Tell for each place whether the arm's way is blocked, and how cramped a load is.

        The cramping runs from 0 to 1.
        """
        size, floor = self.size, self.scene.floor
        box = headroom(np.r_[places, on_ground(point)], 0.4 * size, self.standing.figure, floor)
        things = self.scene.values()
        handled = [t.name for t in things if t.name == name or norm(t.centre - point) < 1e-6]
        near = Obstacles.within(self.scene, box, handled, 2 * SPACING * size)

        # Stooping as the work's height asks, or further, to see under something.
        highest = self.standing.position("upper_arm.R")[2]
        lowest = floor + _STOOPED * (highest - floor)
        heights = np.clip(point[2] + size * np.array([0.7, 0.25]), lowest, highest)
        arms = in_space(places)[:, None] + heights[:, None] * Z - point
        shares = np.linspace(np.minimum(_HAND * size / norm(arms), 1), 1, 16, axis=-1)
        lines = Spheres(point + shares[..., None] * arms[:, :, None], np.full(16, _ARM * size))
        is_hidden = (near.gaps(lines, _SPARE * size).min(axis=2) < 0).all(axis=1)

        lacking = np.zeros(len(places))
        turns = heading_along(on_ground(point) - places) - rotation.yaw(self.standing.world[0])
        spins = rotation.from_rotvec(turns[:, None, None] * Z)
        for own in self._loads(handled):
            offsets = rotation.rotate(spins, own.centres - self.standing.root * (1 - Z))
            centres = in_space(places)[:, None] + offsets
            gaps = near.gaps(Spheres(centres, own.radii), _SPARE * size).min(axis=1)
            lacking = np.maximum(lacking, 1 - gaps / (_SPARE * size))
        return is_hidden, np.minimum(lacking, 1)

    def _loads(self, fetched: list[str]) -> list[Spheres]:
        """Return the spheres of what is in hand, or else of a small thing that soon may be."""
        laden = carrying.hold_all(self.standing, self.scene)
        loads = [carrying.load_spheres(laden, thing) for thing in self.scene.held]
        for thing in (self.scene[name] for name in fetched if not self.scene.held):
            radius = norm(np.ptp(thing.bounds, axis=0)) / 2
            if 0 < radius < _ONE_HANDED * self.size:
                grip = Place(-_PALM * self.size * Z, rotation.from_rotvec(np.pi / 2 * X))
                taken = replace(thing, holder="hand.R", in_hand=grip, up=Z)
                hand = Place.of(carrying.hold(self.standing, taken, 1.0), "hand.R")
                loads.append(Spheres(hand.point(grip.position)[None], radius[None]))
        return loads


def _distance(thing: Thing, point: Array) -> float:
    """Measure the distance on the ground from a point to a thing's box."""
    nearest = thing.place.point(np.clip(thing.place.inverse().point(point), *thing.bounds))
    return float(norm((nearest - point)[:2]))
