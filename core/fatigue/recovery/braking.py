"""Bringing any take to a stand and setting it off again, in steps that are made up.

Setting off is braking played backwards, so one plan serves for both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ... import rotation, signals
from ...arrays import Array, X, Y, Z, norm, unit
from ...contact.foot_lock import cancel_sliding, sole_slips
from ...contact.footsteps import SMALL_STEP, Footstep, Footsteps, Swing
from ...contact.limb_ik import measure_legs
from ...motion.root_motion import in_space
from ...motion.time_map import TimeMap
from ...motion.transitions import inertialize_anywhere
from ...skeleton.figure import Figure
from ...skeleton.take import Take
from ..gait.feet import Feet, between_plants
from ..gait.footing import Footing
from .halts import Halt, Ramp
from .plants import Plant, plants_of
from .rests import Rest

_RUNNING_STEP = Swing(0.12, 42, (0.16, 0.55, 0.92), (0.2, 0.16, 0.06), (55, 30, 2), -8, 0.07)
_JOGGING = 0.9, 3.0  # m/s: from a small step to a running one
_STANDING_HIPS = 0.99  # of their height on straight legs
_BOUNCE = 0.012  # for each m/s
_LEAN = 0.045  # radians for each m/s², back in braking and forward in setting off
_ARM_SWING = 0.9  # radians for each metre that the other side's foot is ahead
_LET_GO = 0.75  # of the way from a runner's carriage to standing at ease
_ARMS_OUT, _ELBOWS = np.radians([11, 22])
_CARRIAGE_SECONDS = 0.35  # either side, over which that is averaged
_JOIN_SECONDS = 0.2


class Halted(NamedTuple):
    """A take with its rests in it. Arrays are by its frames."""

    take: Take
    rows: Array
    """The source's fractional frame whose place each has."""
    path: Array
    moving: Array
    """The share of the source's speed that it has, from 0 to 1."""
    is_new: Array
    rests: list[Rest]


def halted(footing: Footing, rests: Sequence[Rest], holding: Array) -> Halted:
    """Put `rests` into a take. `holding` `(frames, 2)` weighs the arms that must not swing."""
    take, halts = footing.take, Halt.planned(footing, rests)
    pieces, placed, row, shift, count = [], [], 0, 0j, 0
    for halt in halts:
        pieces += [_Piece.of(footing, np.arange(row, halt.braking.row), shift)]
        pieces += [_Stand(footing, halt, holding).piece().shifted(shift)]
        count += len(pieces[-2].rows)
        start = count + halt.braking.frames
        placed.append(halt.rest._replace(start=start, stop=start + halt.frames))
        row, shift, count = halt.resumes, shift + halt.overrun, count + len(pieces[-1].rows)
    pieces.append(_Piece.of(footing, np.arange(row, len(take)), shift))
    whole = _Piece(*map(np.concatenate, zip(*pieces, strict=True)))

    cuts, radius = np.flatnonzero(np.diff(whole.is_new)) + 1, round(_JOIN_SECONDS * take.rate)

    def joined(signal: Array) -> Array:
        return inertialize_anywhere(signal, cuts, radius)

    rotations, turns = (
        unit(joined(rotation.continuous(own))) for own in (whole.rotations, whole.turns)
    )
    heights = Feet(whole.ankles, whole.turns, whole.planted).soles(take.figure)[..., 2].min(axis=2)
    feet = Feet(joined(whole.ankles), turns, whole.planted)
    lowest = between_plants(heights, feet.is_down)
    lifts = np.maximum(joined(heights - lowest), 0) * ~feet.is_down
    is_near = signals.widened(whole.is_new, 2 * radius)
    feet = feet.at_heights(np.where(is_near[:, None], lowest + lifts, heights), take.figure)
    slips, is_held = sole_slips(feet.pivots(take.figure), feet.planted)
    held = cancel_sliding(slips, is_held & is_near[1:, None], take.rate, ~is_near)
    take = replace(
        TimeMap(whole.rows).retime_take(take), root=joined(whole.root), rotations=rotations
    )
    _, legs, slack = measure_legs(take.figure, take.heads)
    spans = (norm(legs) + slack) * signals.widened(whole.is_new, radius)[:, None]
    take = feet._replace(ankles=feet.ankles + held).unfolded(take, spans).under(take)
    return Halted(take, whole.rows, whole.path, whole.moving, whole.is_new, placed)


class _Piece(NamedTuple):
    root: Array
    rotations: Array
    ankles: Array
    turns: Array
    planted: Array
    rows: Array
    path: Array
    moving: Array
    is_new: Array

    @classmethod
    def of(cls, footing: Footing, rows: Array, shift: complex) -> _Piece:
        take, feet = footing.take, footing.take.figure.pair("foot")
        own = take.root, take.rotations, take.heads[:, feet], take.world[:, feet], footing.planted
        root, rotations, ankles, turns, planted = (each[rows] for each in own)
        rest = rows * 1.0, footing.path[rows], np.ones(len(rows)), np.zeros(len(rows), bool)
        return cls(root, rotations, ankles, turns, planted, *rest).shifted(shift)

    def shifted(self, shift: complex) -> _Piece:
        move = in_space(np.array(shift))
        return self._replace(
            root=self.root + move, ankles=self.ankles + move, path=self.path + shift
        )


@dataclass(frozen=True, eq=False)
class _Stand:
    """The frames of one halt: from the first of its braking to the last of its setting off."""

    footing: Footing
    halt: Halt
    holding: Array

    def piece(self) -> _Piece:
        halt, figure, rate = self.halt, self.footing.take.figure, self.footing.take.rate
        steps = self._footsteps()
        tracks = [steps.track(foot, halt.times) for foot in range(2)]
        ankles, turns, toes, _, is_down = (
            np.stack(own, axis=1) for own in list(zip(*tracks, strict=True))[:5]
        )
        floors = np.column_stack([self._floor(plants) for plants in self._plants])
        ankles = ankles + floors[..., None] * Z
        soles = Feet(ankles, turns, is_down).soles(figure)[..., 2]
        planted = is_down[..., None] & (soles < soles.min(axis=2, keepdims=True) + 1e-3)

        bearing = signals.rounded(np.sum([track.load for track in tracks], axis=0).clip(max=1), 1)
        bounce = _BOUNCE * np.minimum(abs(halt.speeds), 4) * (1 - 2 * bearing + 0.4)
        hips = floors.mean(axis=1) + self._eased(self._hips, _STANDING_HIPS * figure.hip_height)
        root = in_space(halt.path) + np.outer(hips + bounce, Z)
        ahead = rotation.unrotate(self._facing[:, None], ankles - root[:, None]) @ -Y
        rotations = self._upper_body(ahead / figure.size, np.gradient(halt.speeds) * rate)
        if figure.has_toes:
            rotations[:, figure.pair("toe")] = rotation.relative(turns, toes)
        is_new = np.ones(len(root), bool)
        return _Piece(
            root, rotations, ankles, turns, planted, halt.rows, halt.path, halt.moving, is_new
        )

    def _footsteps(self) -> Footsteps:
        halt, figure, steps = self.halt, self.footing.take.figure, []
        for foot, plants in enumerate(self._plants):
            for last, plant in pairwise(plants):
                speed = np.interp((last.leaves + plant.lands) / 2, halt.times, halt.speeds)
                share = float(signals.eased(speed / figure.size, _JOGGING))
                styles: Iterable[Any] = zip(SMALL_STEP, _RUNNING_STEP, strict=True)
                mixed = (np.add(a, share * np.subtract(b, a)) for a, b in styles)
                place = plant.place.real, plant.place.imag
                steps.append(
                    Footstep(foot, last.leaves, plant.lands, place, plant.heading, Swing(*mixed))
                )
        places, headings = zip(
            *((own[0].place, own[0].heading) for own in self._plants), strict=True
        )
        return Footsteps(
            steps, in_space(np.array(places))[:, :2], np.array(headings), figure.soles, figure.size
        )

    def _floor(self, plants: list[Plant]) -> Array:
        times = np.clip([(plant.lands, plant.leaves) for plant in plants], -1e6, 1e6).ravel()
        return np.interp(self.halt.times, times, np.repeat([plant.floor for plant in plants], 2))

    def _upper_body(self, ahead: Array, accelerations: Array) -> Array:
        """Ease from the take's carriage to standing, with arms that swing against the feet."""
        take, halt = self.footing.take, self.halt
        figure, (first, last) = take.figure, (self._carriage(ramp) for ramp in halt.ramps)
        rotations = rotation.slerp(first, last, halt.passing[:, None])
        travelling = [
            signals.eased(np.array(ramp.speed / figure.size), (0.3, 1.0)) for ramp in halt.ramps
        ]
        at_ease = _LET_GO * np.interp(halt.passing, (0, 1), travelling) * (1 - halt.moving)
        arms = figure.pair("upper_arm")
        free = 1 - self.holding[halt.braking.row : halt.resumes + 1].max(axis=0)
        is_loose = 1 - (1 - free) @ figure.carried[arms]
        is_loose[np.concatenate([figure.below[hand][1:] for hand in figure.pair("hand")])] = 0
        rotations = rotation.slerp(rotations, _standing(figure), np.outer(at_ease, is_loose))
        # The legs' own bend tells their IK which way the knees go.
        for part, angle in (("thigh", -0.25), ("shin", 0.5), ("foot", -0.25)):
            rotations[:, figure.pair(part)] = rotation.from_rotvec(angle * X)

        swings = (
            _ARM_SWING
            * signals.rounded(ahead - ahead[:, ::-1], 1)
            / 2
            * free
            * halt.moving[:, None] ** 0.5
        )
        rotations[:, arms] = rotation.multiply(
            rotation.from_rotvec(swings[..., None] * X), rotations[:, arms]
        )
        onward = rotation.unrotate(self._facing, in_space(halt.onward))
        lean = rotation.from_rotvec(np.cross(Z, onward) * (_LEAN * accelerations)[:, None])
        rotations[:, 0] = rotation.multiply(self._facing, lean, rotations[:, 0])
        return rotations

    def _carriage(self, ramp: Ramp) -> Array:
        """Average the take's pose round a cut, with its pelvis facing forward."""
        take, rows = self.footing.take, self._around(ramp)
        rotations = take.rotations[rows].copy()
        heading = rotation.from_rotvec(np.outer(rotation.yaw(rotations[:, 0]), Z))
        rotations[:, 0] = rotation.relative(heading, rotations[:, 0])
        return unit(rotation.continuous(rotations).mean(axis=0))

    def _hips(self, ramp: Ramp) -> float:
        rows = self._around(ramp)
        return float((self.footing.take.root[rows, 2] - self.footing.underfoot[rows]).mean())

    def _eased(self, of_ramp: Callable[[Ramp], float], standing: float) -> Array:
        """Go from the braking's value to that of standing, and on to the setting off's."""
        own = np.interp(self.halt.passing, (0, 1), [of_ramp(ramp) for ramp in self.halt.ramps])
        return standing + (own - standing) * self.halt.moving

    def _around(self, ramp: Ramp) -> slice:
        radius = round(_CARRIAGE_SECONDS * self.footing.take.rate) * bool(ramp.length)
        return slice(max(ramp.row - radius, 0), ramp.row + radius + 1)

    @cached_property
    def _plants(self) -> list[list[Plant]]:
        return plants_of(self.halt)

    @cached_property
    def _facing(self) -> Array:
        return rotation.from_rotvec(np.outer(self.halt.headings, Z))


def _standing(figure: Figure) -> Array:
    """Stand at ease, with the arms clear of the thighs."""
    turns = np.zeros((len(figure.names), 3))
    turns[figure.pair("upper_arm")] = np.outer([-1, 1], (_ARMS_OUT + figure.arm_spread) * Y)
    turns[figure.pair("forearm")] = -_ELBOWS * X
    return rotation.from_rotvec(turns)
