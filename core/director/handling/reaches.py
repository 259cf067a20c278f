"""A whole reach, as planned for a standing body: where it works, in what pose, and for how long."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Array, norm
from ...signals import smootherstep
from ..obstacles import Obstacles
from ..posture import Posture
from ..scene import Scene, Thing, bounding_box
from . import carrying, sweeps
from .grips import HandGoals
from .reach_poses import PoseSearch, ReachPose

LONGEST_SWEEP = 1.9
"""Seconds that the hands take to get there, at most."""

_THROUGH = 0.025  # metres, for a grown person: an arm that cuts deeper is an error, not a warning
_FURTHEST = 1.15  # metres on the ground, likewise: further off, no pose is searched for
_STEPS_AWAY = 1.5  # further off than this, it takes a walk to get there
_GRAZING = 2.0  # the strain of an arm that grazes something
_AROUND = 0.8  # metres round the body and the work, within which things are obstacles
_ABOVE = 2.5  # metres over the ground, for a grown person: nothing higher is touched
_STANDS_FIRST = 0.3  # seconds between the last step and the hand's arrival
_STEPS_BENT = 0.1  # metres, for a grown person: the deepest squat in which the feet still step


class Station(NamedTuple):
    """A standing body, the point at which its hands are to work, and what is around them."""

    scene: Scene
    standing: Posture
    roles: tuple[str, ...]
    point: Array
    near: Obstacles


class Prospect(NamedTuple):
    """How some work would go from one place."""

    strain: float
    """0 if it is easy, and infinite if it cannot be done."""
    is_too_far: bool = False


class Way(NamedTuple):
    """The hands' sweep, with what it grazes, if anything, and by how many metres."""

    sweep: sweeps.Sweep
    grazed: str
    depth: float
    strain: float
    """0 if it is clear, and infinite if it goes right through something."""


@dataclass(frozen=True, eq=False)
class PlannedReach:
    """A reach pose, with the obstacles that it was found among and the time to get there."""

    pose: ReachPose
    near: Obstacles
    seconds: float

    @classmethod
    def timed(cls, pose: ReachPose, near: Obstacles, standing: Posture) -> PlannedReach:
        distance = max(norm(w.position - standing.position(r)) for r, w in pose.wrists.items())
        bending = 0.35 * pose.bend.lean + 0.8 * pose.bend.squat + 0.3 * pose.bend.heels
        seconds = 0.75 + 0.6 * distance / standing.figure.reach + bending
        return cls(pose, near, min(float(seconds), LONGEST_SWEEP))

    @property
    def overlap(self) -> float:
        """Seconds by which it may begin before the last step ends.

        The feet are still before the body sinks far or the heels rise.
        """
        bend, times = self.pose.bend, np.linspace(0, 1, 50)
        partial = bend.partly(smootherstep(times))
        may_step = (partial.squat <= _STEPS_BENT) & (partial.heels == 0)
        return min(float(times[may_step][-1]) * self.seconds, self.seconds - _STANDS_FIRST)

    def way_out(
        self, course: Posture, rate: float, delay: float, scene: Scene, thing: Thing | None
    ) -> Way:
        """Plan the hands' way there, which begins `delay` seconds into the body's `course`."""
        steps = np.minimum(np.rint((delay + sweeps.SAMPLES * self.seconds) * rate), len(course) - 1)
        return self._way(course[steps.astype(int)], smootherstep(sweeps.SAMPLES), scene, thing)

    def way_back(self, standing: Posture, scene: Scene, thing: Thing | None) -> Way:
        """Plan the hands' return to a body that stands."""
        base = standing.repeated(len(sweeps.SAMPLES))
        return self._way(base, smootherstep(1 - sweeps.SAMPLES), scene, thing)

    def _way(self, base: Posture, shares: Array, scene: Scene, thing: Thing | None) -> Way:
        base = carrying.hold_all(base, scene)
        sweep, depth, grazed = sweeps.plan(self.pose, thing, base, shares, self.near)
        is_through = depth > _THROUGH * base.figure.size
        return Way(sweep, grazed, depth, np.inf if is_through else _GRAZING * bool(grazed))


@dataclass(frozen=True, eq=False)
class Work:
    """What a hand unit has to do, in a form that can be planned from any place."""

    scene: Scene
    target: str
    roles: tuple[str, ...]
    points: list[Array]
    """Where it could be done, the best first."""
    goals: Callable[[Station], HandGoals]
    thing: Thing | None
    """What the hands take or hold."""
    avoids_target: bool
    braces: bool
    """Whether the other hand is free to rest on a knee."""
    head_skin: tuple[float, float, float] | None

    def plan(self, standing: Posture) -> PlannedReach | str:
        """Plan the reach to the first point that is easy, or else the easiest, or say why not."""
        found: list[PlannedReach] = []
        blockers: list[str] = []
        for point in self.points:
            if isinstance(reach := self._reach(standing, point), str):
                blockers += filter(None, [reach])
            elif not reach.pose.strain:
                return reach
            else:
                found.append(reach)
        if found:
            return min(found, key=lambda reach: reach.pose.strain)
        if blockers:
            remedy = "move one, or come from elsewhere"
            return f"'{blockers[0]}' is in the way to '{self.target}'; {remedy}"
        point = min(self.points, key=lambda point: _away(standing, point))
        away, height = _away(standing, point), point[2] - standing.underfoot
        remedy = (
            "move it, or what keeps the body from it"
            if self.is_steps_from(standing)
            else "walk to it first"
        )
        return f"'{self.target}' is out of reach, {away:.2f} m away and {height:.2f} m up; {remedy}"

    def prospect(self, standing: Posture, point: Array) -> Prospect:
        """Try the pose and the hands' way to it, at one point."""
        if isinstance(reach := self._reach(standing, point), str):
            return Prospect(np.inf, not reach)
        way = reach.way_out(standing.repeated(1), 1, 0, self.scene, self.thing)
        return Prospect(reach.pose.strain + way.strain, reach.pose.is_stretched)

    def is_steps_from(self, standing: Posture) -> bool:
        """Tell whether it is no more than a few steps away."""
        return min(_away(standing, p) for p in self.points) <= _STEPS_AWAY * standing.figure.reach

    def _reach(self, standing: Posture, point: Array) -> PlannedReach | str:
        """Plan the reach to a point, or name what is in the way: nothing, if it is too far."""
        size, ground = standing.figure.reach, standing.underfoot
        if _away(standing, point) > _FURTHEST * size:
            return ""
        box = bounding_box(np.array([point, standing.root]), _AROUND * size)
        box[:, 2] = min(ground, point[2]), ground + _ABOVE * size
        near = Obstacles.within(self.scene, box, [] if self.avoids_target else [self.target])
        standing = carrying.hold_all(standing, self.scene)
        goals = self.goals(Station(self.scene, standing, self.roles, point, near))
        pose = PoseSearch(standing, goals, near, self.thing, self.braces, self.head_skin).find()
        return pose if isinstance(pose, str) else PlannedReach.timed(pose, near, standing)


def _away(standing: Posture, point: Array) -> float:
    return float(norm((point - standing.root)[:2]))
