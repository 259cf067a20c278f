"""A whole walk, from the pose that the body stands in to a stop, that touches nothing."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ... import rotation
from ...arrays import Array, Z
from ...graph import generating
from ...graph.generating import Placement
from ...graph.path_motion import is_about_the_path
from ...graph.paths import length_of, pairs
from ...motion.root_motion import FORWARD
from ...progress import finish
from ...skeleton.take import Take
from .. import joining
from ..posture import Posture
from ..scene import Scene
from ..standing import able_to_stand
from ..unit import Character
from . import dodging, routes
from .dodging import Brush, Corridor
from .planning import WalkPlan
from .roadmap import ROOMY

_THERE, _FACING = 0.1, 0.25  # metres and radians
_SHUFFLED = 0.65
_STEP_BACK = 0.3
_SWERVES = 3
_ENOUGH, _GRAZE = 0.015, -0.005


class _Try(NamedTuple):
    room: float
    veers: bool
    """Whether it turns as it sets off and arrives, rather than on the spot."""
    steps_back: bool


_TRIES = (
    _Try(ROOMY, True, False),
    _Try(ROOMY + 0.15, False, False),
    _Try(ROOMY + 0.15, True, True),
    _Try(ROOMY + 0.3, False, True),
)


@dataclass(frozen=True, eq=False)
class Trip:
    character: Character
    scene: Scene
    standing: Posture
    plan: WalkPlan
    heading: float | None
    speed: float | None
    duration: float | None
    gait: str | None

    def course(self) -> tuple[Posture | None, list[str]]:
        """`None` if it is there already. With any warnings."""
        size, here = self.character.figure.size, joining.place_of(self.standing)
        line = self.plan.line(ROOMY * size, size)
        turn = 0 if self.heading is None else rotation.wrap(self.heading - here.heading)[0]
        if length_of(line) < _THERE * size and abs(turn) < _FACING:
            return None, self.plan.warnings
        corridor = Corridor.along(line, self.plan.outlines, self.scene, self.standing)
        results: list[tuple[Take, Brush, list[str]]] = []
        for number, attempt in enumerate(_TRIES):
            if attempt.steps_back and results[-1][1].frame > 3 * self.character.rate:
                attempt = attempt._replace(steps_back=False)
            take, warnings = self._walked(attempt, self.character.seed + number)
            results.append((*self._dodged(take, corridor), warnings))
            if results[-1][1].gap > _ENOUGH * size * (number < 1):
                break
        take, brush, warnings = max(results, key=lambda result: result[1].gap)
        if brush.gap < _GRAZE * size:
            depth = max(round(-100 * brush.gap), 1)
            warnings.append(f"The walk grazes '{brush.name}' by {depth} cm; leave more room.")
        return Posture.of(take), [*self.plan.warnings, *warnings]

    def _dodged(self, take: Take, corridor: Corridor) -> tuple[Take, Brush]:
        floor, results = self.scene.floor, []
        for _ in range(_SWERVES + 1):
            joined = joining.starting_in(self.standing, take, floor)
            joined = joining.eased(joined, seconds=take.seconds if self.duration else None)
            results.append((joined, brush := corridor.brush(joined)))
            if brush.gap > dodging.SPARE / 2 * take.figure.size or len(results) > _SWERVES:
                break
            take = dodging.swerved(take, _lasting(brush.pushes, len(take)), floor)
        return max(results, key=lambda result: result[1].gap)

    def _walked(self, attempt: _Try, seed: int) -> tuple[Take, list[str]]:
        size, outlines, floor = self.character.figure.size, self.plan.outlines, self.scene.floor
        heading = float(joining.place_of(self.standing).heading[0])
        line, room = self.plan.line(attempt.room * size, size), attempt.room * size
        start, opening = line[0], None
        back = start - _STEP_BACK * size * FORWARD * np.exp(1j * heading)
        if attempt.steps_back and outlines.clearance(back) > outlines.clearance(start):
            opening = self._generated(np.array([start, back]), heading, heading, seed)[0]
            opening, start = joining.eased(opening), back
        line = line + (start - line[0]) * np.linspace(1, 0, len(line)) ** max(len(line) / 8, 1)
        if attempt.veers and not self.plan.legs[0][1]:
            line = routes.veering(line, heading - np.pi / 2, outlines, room, size)
        if attempt.veers and self.heading is not None and not self.plan.legs[-1][1]:
            line = routes.veering(line[::-1], self.heading + np.pi / 2, outlines, room, size)[::-1]
        seconds = self.duration and max(self.duration - (opening.seconds if opening else 0), 0.5)
        take, warnings = self._generated(line, heading, self.heading, seed, seconds)
        if opening:
            rest = joining.eased(take, falling=0, seconds=take.seconds)
            take = Take.joined(
                [opening[:-1], joining.starting_in(Posture.of(opening)[-1], rest, floor)]
            )
        return take, warnings

    def _generated(
        self,
        line: Array,
        heading: float,
        last: float | None,
        seed: int,
        seconds: float | None = None,
    ) -> tuple[Take, list[str]]:
        is_short = length_of(line) < _SHUFFLED * self.character.figure.size
        job = generating.go_to(
            able_to_stand(self.character.graph),
            Placement(pairs(line[0]), heading),
            pairs(line[-1]),
            rate=self.character.rate,
            speed=self.speed,
            duration=seconds,
            states=self.gait,
            seed=seed,
            heading=heading if is_short and last is None else last,
            via=None if is_short else pairs(line[1:-1]),
        )
        result = finish(job)
        take = replace(result.take, root=result.take.root + self.scene.floor * Z)
        # The way is not the user's, who can do nothing about its bends.
        is_own = any(is_own for _, is_own in self.plan.legs)
        warnings = [w for w in result.warnings if is_own or not is_about_the_path(w)]
        return (take if seconds else joining.trimmed(take)), warnings


def _lasting(pushes: Array, count: int) -> Array:
    """For the take as it was before it was joined and eased."""
    return pushes[np.linspace(0, len(pushes) - 1, count).round().astype(int)]
