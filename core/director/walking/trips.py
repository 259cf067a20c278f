"""A whole walk, from the pose that the body stands in to a stop, that touches nothing."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ... import rotation
from ...arrays import Array, Z
from ...errors import WindedError
from ...fatigue.recovery.rests import Rest
from ...graph import generating
from ...graph.generating import Generated, Placement
from ...graph.path_motion import is_about_the_path
from ...graph.paths import length_of, pairs
from ...graph.with_stamina import Tired
from ...motion.root_motion import FORWARD
from ...progress import finish
from ...skeleton.take import Take
from ...stamina.request import Stamina
from .. import joining
from ..posture import Posture
from ..scene import Scene
from ..standing import with_idle
from ..unit import Character
from . import dodging, routes
from .dodging import Approach, Corridor
from .planning import WalkPlan
from .roadmap import ROOMY

_THERE = 0.1  # a shorter way is not walked
_FACING = 0.25  # radians: nor is a smaller turn made
_SHUFFLED = 0.65  # a shorter way is stepped straight, without turning to face along it
_STEP_BACK = 0.3  # to get clear of furniture before turning
_SWERVES = 3  # tries at swerving round what a walk comes too near
_ENOUGH = 0.015  # the gap at which the first attempt is kept; later ones need only touch nothing
_GRAZE = -0.005  # a gap below this gets a warning


class _Try(NamedTuple):
    """The settings of one attempt at a walk."""

    room: float
    veers: bool
    """Whether it turns as it sets off and arrives, rather than on the spot."""
    steps_back: bool


# Each is more cautious than the one before.
_TRIES = (
    _Try(ROOMY, True, False),
    _Try(ROOMY + 0.15, False, False),
    _Try(ROOMY + 0.15, True, True),
    _Try(ROOMY + 0.3, False, True),
)


class Walked(NamedTuple):
    course: Posture | None
    """None if the body is there already."""
    warnings: list[str]
    rests: list[Rest]
    """Those that its stamina led to, by the course's frames."""


@dataclass(frozen=True, eq=False)
class Trip:
    """A planned walk, to be generated from the motion graph."""

    character: Character
    scene: Scene
    standing: Posture
    plan: WalkPlan
    heading: float | None
    speed: float | None = None
    duration: float | None = None
    gait: str | None = None
    stamina: Stamina | None = None

    def walked(self) -> Walked:
        """Generate the walk, trying again while it touches something."""
        size, here = self.character.figure.size, joining.place_of(self.standing)
        line = self.plan.line(ROOMY * size, size)
        turn = 0 if self.heading is None else rotation.wrap(self.heading - here.heading)[0]
        if length_of(line) < _THERE * size and abs(turn) < _FACING:
            return Walked(None, self.plan.warnings, [])
        corridor = Corridor.along(line, self.plan.outlines, self.scene, self.character.figure)
        results: list[tuple[Take, Approach, Generated]] = []
        for number, attempt in enumerate(_TRIES):
            if attempt.steps_back and results and results[-1][1].frame > 3 * self.character.rate:
                attempt = attempt._replace(steps_back=False)
            take, made = self._walk(attempt, self.character.seed + number)
            try:
                results.append((*self._dodge(take, corridor), made))
            except WindedError:  # it strayed onto steep ground, which a more cautious try may not
                if results or number < len(_TRIES) - 1:
                    continue
                raise
            if results[-1][1].gap > _ENOUGH * size * (number < 1):
                break
        take, nearest, made = max(results, key=lambda result: result[1].gap)
        # The way is not the user's, who can do nothing about its bends.
        is_own = any(is_own for _, is_own in self.plan.legs)
        warnings = [w for w in made.warnings if is_own or not is_about_the_path(w)]
        if nearest.gap < _GRAZE * size:
            depth = max(round(-100 * nearest.gap), 1)
            warnings.append(f"The walk grazes '{nearest.name}' by {depth} cm; leave more room.")
        take, rests = made.halted.recovered(take) if isinstance(made, Tired) else (take, [])
        return Walked(Posture.of(take), [*self.plan.warnings, *warnings], rests)

    @cached_property
    def _level(self) -> tuple[Posture, float]:
        return joining.on_the_level(self.standing, self.scene)

    def _dodge(self, take: Take, corridor: Corridor) -> tuple[Take, Approach]:
        """Join a take to the standing pose, and swerve it until it is clear."""
        (standing, floor), results = self._level, []
        for _ in range(_SWERVES + 1):
            joined = joining.starting_in(standing, take, floor)
            joined, shares = joining.grounded(joined, self.standing, self.scene)
            joined = joining.eased(joined, seconds=take.seconds if self.duration else None)
            results.append((joined, nearest := corridor.closest_approach(joined)))
            if nearest.gap > dodging.SPARE / 2 * take.figure.size or len(results) > _SWERVES:
                break
            # The pushes are by the frames of the joined take, which has been retimed.
            shares = np.interp(
                np.linspace(0, len(shares) - 1, len(take)), range(len(shares)), shares
            )
            frames = np.rint(shares * (len(nearest.pushes) - 1)).astype(int)
            take = dodging.swerve(take, nearest.pushes[frames], floor)
        return max(results, key=lambda result: result[1].gap)

    def _walk(self, attempt: _Try, seed: int) -> tuple[Take, Generated]:
        """Generate one attempt at the whole walk, with any step back at its start."""
        size, outlines, floor = self.character.figure.size, self.plan.outlines, self._level[1]
        heading = float(joining.place_of(self.standing).heading[0])
        line, room = self.plan.line(attempt.room * size, size), attempt.room * size
        start, opening = line[0], None
        back = start - _STEP_BACK * size * FORWARD * np.exp(1j * heading)
        if attempt.steps_back and outlines.clearance(back) > outlines.clearance(start):
            fresh = replace(self, stamina=None)
            opening = fresh._generate(np.array([start, back]), heading, heading, seed, None)[0]
            opening, start = joining.eased(opening), back
        line = line + (start - line[0]) * np.linspace(1, 0, len(line)) ** max(len(line) / 8, 1)
        if attempt.veers and not self.plan.legs[0][1]:
            line = routes.veer(line, heading - np.pi / 2, outlines, room, size)
        if attempt.veers and self.heading is not None and not self.plan.legs[-1][1]:
            line = routes.veer(line[::-1], self.heading + np.pi / 2, outlines, room, size)[::-1]
        seconds = self.duration and max(self.duration - (opening.seconds if opening else 0), 0.5)
        take, made = self._generate(line, heading, self.heading, seed, seconds)
        if opening:
            rest = joining.eased(take, falling=0, seconds=take.seconds)
            rest = joining.starting_in(Posture.of(opening)[-1], rest, floor)
            take = Take.joined([opening[:-1], rest])
        return take, made

    def _generate(
        self, line: Array, heading: float, last: float | None, seed: int, seconds: float | None
    ) -> tuple[Take, Generated]:
        """Generate motion along a line, from `heading` to the `last` heading."""
        is_short = length_of(line) < _SHUFFLED * self.character.figure.size
        job = generating.go_to(
            with_idle(self.character.graph),
            Placement(pairs(line[0]), heading),
            pairs(line[-1]),
            rate=self.character.rate,
            speed=self.speed,
            duration=seconds,
            states=self.gait,
            seed=seed,
            heading=heading if is_short and last is None else last,
            via=None if is_short else pairs(line[1:-1]),
            ground=self.scene.ground if self.stamina else None,
            height=self.scene.floor,
            stamina=self.stamina,
            stays_level=True,
        )
        result = finish(job)
        take = replace(result.take, root=result.take.root + self._level[1] * Z)
        return (take if seconds else joining.trimmed(take)), result
