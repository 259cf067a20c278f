"""Step synthesis: footsteps, and the feet's way through them.

A foot comes down on its heel, lies flat, rolls over its ball and swings. `Footsteps.track` makes
that motion from nothing. `Footsteps.lift_feet` lays small steps over a take that is already
animated, and leaves the rest to the foot lock. Lengths are for a grown person.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .. import euler, rotation, signals
from ..arrays import Array, Y, norm
from ..libraries import loading
from ..signals import smoothstep
from ..skeleton.take import Take
from .detection import Contacts

STEP_SECONDS = 0.4  # a small step, at an unhurried cadence

_STEP_HEIGHT = 0.04  # m: a small step only has to clear the floor
_FURTHEST = 0.14  # m: a foot that is left further behind the body steps after it
_SETTLED_SECONDS = 0.15  # a foot that is about to lift anyway is left to do so
_LOADING_SECONDS = 0.09  # a landing foot takes the weight quickly
_UNLOADING_SECONDS = 0.16  # a leaving foot gives it up more slowly, as it pushes off
_TOE_DROOP = 750  # degrees for each metre under the ball, which keeps the tips off the floor
_INSTANT = 1e-4  # seconds: the step of a finite difference

Triple = tuple[float, float, float]


class Swing(NamedTuple):
    """The style of one step. Pitches are in degrees, toes down, as they are tuned by eye.

    Each triple holds the values at the quarters of the foot's time in the air.
    """

    roll_seconds: float
    """The time from the heel's rising to the toe's leaving."""
    push: float
    """The foot's pitch as it leaves."""
    progress: Triple
    """The share of the way that it has come."""
    heights: Triple
    """The ankle's rise above its height on a flat foot, in metres."""
    pitches: Triple
    strike: float
    """The pitch as it lands: negative on the heel."""
    settle_seconds: float
    """The time from landing until it is flat."""


SMALL_STEP = Swing(0.24, 26, (0.19, 0.57, 0.9), (0.07, 0.052, 0.018), (29, 15, 2), -3, 0.12)
"""A low step that lands almost flat, as in coming to a halt."""


class Footstep(NamedTuple):
    """One step of the left (0) or right (1) foot, which `leaves` and `lands` at those seconds."""

    foot: int
    leaves: float
    lands: float
    place: tuple[float, float]
    """The point of the ground under the ankle, once the foot is flat."""
    heading: float
    swing: Swing = SMALL_STEP


class FootTrack(NamedTuple):
    """One foot's motion in the world, with a row for each frame."""

    ankle: Array
    turn: Array
    toe_turn: Array
    ahead: Array
    """The direction in which it points, over the ground."""
    is_down: Array
    load: Array
    """The weight that it can bear: from 0 in the air to 1."""
    pressure: Array
    """Its centre of pressure on the ground."""


@dataclass(frozen=True, eq=False)
class Footsteps:
    """The steps of both feet, each foot's in order, on a floor at height 0."""

    steps: Sequence[Footstep]
    places: Array
    """The feet's places before their first steps: `(2, 2)`."""
    headings: Array
    """The feet's headings before their first steps."""
    soles: Array
    """The points that each foot rolls over, from its ankle, like `Figure.soles`."""
    size: float = 1.0

    @classmethod
    def over(cls, take: Take, spans: Iterable[tuple[int, int, int]]) -> Footsteps:
        """Plan steps that land where the take has its feet, from `(foot, leaves, lands)` frames."""
        feet = take.figure.pair("foot")
        places, headings = take.heads[:, feet, :2], rotation.yaw(take.world[:, feet])
        steps = [
            Footstep(f, first / take.rate, last / take.rate, (*places[last, f],), headings[last, f])
            for f, first, last in spans
        ]
        return cls(steps, places[0], headings[0], take.figure.soles, take.figure.size)

    @classmethod
    def in_turn(cls, take: Take, span: slice, feet: Iterable[int]) -> Footsteps:
        """Plan small steps by `feet`, one after another, for as many as fit in `span`."""
        frames = step_frames(take.rate)
        starts = range(span.start, span.stop - frames + 1, frames)
        return cls.over(take, [(f, s, s + frames - 1) for f, s in zip(feet, starts, strict=False)])

    @classmethod
    def catching_up(cls, take: Take, contacts: Contacts) -> Footsteps:
        """Plan small steps for a figure whose body is carried off from over its planted feet."""
        frames, is_planted, spans = step_frames(take.rate), contacts.feet, []
        balls = take.soles()[:, :, 1, :2] / take.figure.size
        for foot in range(2):
            # By frame: whether the other foot would bear the weight for a step from there.
            down = np.r_[0, np.cumsum(is_planted[:, 1 - foot])]
            is_borne = down[frames:] - down[:-frames] == frames
            for start, stop in zip(*signals.runs(is_planted[:, foot]), strict=True):
                last = stop - frames - round(_SETTLED_SECONDS * take.rate)
                while is_planted[start, foot] and start < last:
                    drift = norm(balls[start + frames : last + frames, foot] - balls[start, foot])
                    due = np.flatnonzero((drift > _FURTHEST) & is_borne[start:last])
                    if not len(due):
                        break
                    start += due[0] + frames
                    spans.append((foot, start - frames, start - 1))
                    is_planted[start - frames : start, foot] = False
        return cls.over(take, spans)

    def progress(self, time: Array) -> Array:
        """Count the steps that each foot has made by each time, with fractions: `(frames, 2)`."""
        counts = np.zeros((len(time), 2))
        for step in self.steps:
            counts[:, step.foot] += np.clip((time - step.leaves) / (step.lands - step.leaves), 0, 1)
        return counts

    def arcs(self, time: Array) -> Array:
        """The height to which small steps lift each foot: `(frames, 2)`."""
        return _STEP_HEIGHT * self.size * np.sin(np.pi * (self.progress(time) % 1)) ** 2

    def lift_feet(self, contacts: Contacts, rate: float) -> Contacts:
        """Release and raise each foot during its steps, so that `lock_feet` carries them out."""
        arcs = self.arcs(np.arange(len(contacts.planted)) / rate)
        planted = contacts.planted & (arcs == 0)[..., None]
        return replace(contacts, planted=planted, clearance=contacts.clearance + arcs)

    def track(self, foot: int, time: Array, heel: Array | float = 0.0) -> FootTrack:
        """Move one foot through its steps. As it stands, its heel is raised by `heel` degrees."""
        steps = [step for step in self.steps if step.foot == foot]
        stances = _Stances(self, foot, steps)
        index = np.searchsorted(stances.lands, time + _INSTANT) - 1
        state = stances.state(index, time, heel)
        for before, step in enumerate(steps):
            aloft = (index == before) & (time > step.leaves)
            state[aloft] = stances.swing(before, step, time[aloft])
        since, until = time - stances.lands[index], stances.leaves[index] - time
        load = np.clip(np.minimum(since / _LOADING_SECONDS, until / _UNLOADING_SECONDS), 0, 1)
        # Metres ahead of the ankle: the pressure runs from the heel to the toes as the foot rolls.
        along = (
            0.045
            + 0.003 * stances.strike[index].clip(max=0) * smoothstep(1 - since / 0.25)
            + 0.0017 * stances.push[index] * smoothstep(1.1 - until / 0.4)
        )
        ankle, heading, pitch = state[:, :3], state[:, 3], state[:, 4]
        turn, ball = _turn(heading, pitch), self.soles[foot, 1]
        clearance = (ankle + rotation.rotate(turn, ball) - ball)[:, 2] - stances.ankle_height
        toe_turn = _turn(heading, np.minimum(pitch, _TOE_DROOP * clearance / self.size))
        ahead = rotation.rotate(_turn(heading, 0 * heading), -Y)
        pressure = stances.places[index] + self.size * along[:, None] * ahead[:, :2]
        return FootTrack(ankle, turn, toe_turn, ahead, until > -_INSTANT, load, pressure)


def step_frames(rate: float) -> int:
    """The number of frames that a small step takes."""
    return max(round(STEP_SECONDS * rate), 3)


class _Stances:
    """One foot's times on the ground: one before its first step, and one after each."""

    def __init__(self, plan: Footsteps, foot: int, steps: Sequence[Footstep]) -> None:
        self.soles, self.size = plan.soles[foot], plan.size
        self.ankle_height = -self.soles[0, 2]
        self.places = np.array([plan.places[foot], *(step.place for step in steps)])
        self.headings = np.unwrap([plan.headings[foot], *(step.heading for step in steps)])
        arrivals = [(s.lands, s.swing.strike, s.swing.settle_seconds) for s in steps]
        departures = [(s.leaves, s.swing.push, s.swing.roll_seconds) for s in steps]
        self.lands, self.strike, self.settle = np.transpose([(-np.inf, 0, 1), *arrivals])
        self.leaves, self.push, self.roll = np.transpose([*departures, (np.inf, 0, 1)])

    def state(self, index: Array, time: Array, heel: Array | float = 0.0) -> Array:
        """Roll the foot on the ground. Each row is the ankle's place, the heading and the pitch."""
        settling = np.clip(1 - (time - self.lands[index]) / self.settle[index], 0, 1)
        rolling = np.clip(1 - (self.leaves[index] - time) / self.roll[index], 0, 1)
        strike = self.strike[index]
        # A heel waits for the weight; a foot that lands on its ball gives way at once.
        landing = strike * np.where(strike < 0, smoothstep(settling), settling**2)
        pitch, heading = landing + self.push[index] * rolling**2.7 + heel, self.headings[index]
        pivot = np.where(pitch[:, None] < 0, *self.soles)
        flat, pitched = (rotation.rotate(_turn(heading, p), pivot) for p in (0 * pitch, pitch))
        ankle = np.column_stack([self.places[index], np.full(len(time), self.ankle_height)])
        return np.column_stack([ankle + flat - pitched, heading, pitch])

    def swing(self, before: int, step: Footstep, time: Array) -> Array:
        """Swing the foot from stance `before` into the next, with no jolt. Rows are `state`'s."""
        with loading("SciPy"):
            from scipy.interpolate import CubicSpline

        times = np.array([step.leaves - _INSTANT, step.leaves, step.lands, step.lands + _INSTANT])
        earlier, start, end, later = self.state(before + np.array([0, 0, 1, 1]), times)
        keys = start + np.array([0, *step.swing.progress, 1])[:, None] * (end - start)
        keys[1:-1, 2] = self.ankle_height + self.size * np.array(step.swing.heights)
        keys[1:-1, 4] = step.swing.pitches
        velocities = (1, (start - earlier) / _INSTANT), (1, (later - end) / _INSTANT)
        return CubicSpline(np.linspace(step.leaves, step.lands, 5), keys, bc_type=velocities)(time)


def _turn(heading: Array, pitch: Array) -> Array:
    return euler.to_rotations(np.column_stack([heading, np.radians(pitch)]), "ZX")
