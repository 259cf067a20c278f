"""The analyse and sag stages for one moment at a time, as the director needs them.

It cannot look ahead, so the deviation is that at which `dynamics.law` would come to rest in the
present pose. The effects on top of that are the bake's own.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ... import rotation, signals
from ...arrays import Array, Z, cross, norm, unit
from ...body.model import GRAVITY, USUAL_LEG, Body
from ...body.motion import Motion
from ...body.segments import (
    ALL_JOINTS,
    ALL_REGIONS,
    CARRIED,
    FREE_AXES,
    LEG_SEGMENTS,
    PARENTS,
    TIRING,
    UPPER,
    pair,
)
from ...dynamics import inverse, loads
from ...dynamics.ground import LEG_PARENTS
from ...dynamics.impedance import springs, weight_torques
from ..model import compartments, strength
from ..pose import effects, legs, secondary_motion
from ..settings import Settings

_FATIGUE = np.array([compartments.RATES[region][0] for region in ALL_REGIONS])
_MIDFOOT = np.array([0, -0.03, -0.04])  # from the ankle, in statures
_LIFTED = 0.01  # in statures: a foot so much higher than the other bears a third as much
_SETTLING_ROUNDS = 4  # steps towards the balance, before the first frame


class MomentSag(NamedTuple):
    """The parts of one frame's sag that change slowly. Turns are as in `Sag.turns`."""

    turns: Array
    breath: Array
    """The turns at a full breath."""
    tremor: Array
    """The size of each joint's tremor, in radians."""
    shift: Array
    """The move of the pelvis, in the world."""


class OnlineFatigue:
    """A body's fatigue, stepped along with its motion."""

    def __init__(self, body: Body, settings: Settings):
        self.body, self.settings = body, settings
        self.exertion = np.array([secondary_motion.starting_exertion(settings.fatigue)])
        self._lambdas = np.array([settings.lambdas[joint] for joint in ALL_JOINTS])
        self._active, self._worked = np.zeros((2, len(ALL_JOINTS)))
        self._deviation = np.zeros((1, *FREE_AXES.shape))

    @property
    def fatigued(self) -> Array:
        """The fatigued share M_F, by `ALL_JOINTS`."""
        return self.settings.fatigue + (1 - self.settings.fatigue) * self._worked

    @property
    def weakness(self) -> Array:
        """The share of each joint's strength that is lost, as one frame."""
        return (self.fatigued * self._lambdas)[None]

    def begin(self, recent: Motion, masses: Array) -> MomentSag:
        """Start as if the body had held this pose for the settings' `prior_seconds`."""
        self._tire(
            self._effort(recent, masses, self._torques(recent)[0]), self.settings.prior_seconds, 1
        )
        return [self.after(0, recent, masses) for _ in range(_SETTLING_ROUNDS)][-1]

    def after(
        self,
        seconds: float,
        recent: Motion,
        masses: Array,
        resting: float = 0.0,
        recovering: Array | float = 1.0,
    ) -> MomentSag:
        """Step on, given the last three frames and the `(1, 3)` kg at `loads.PLACES`.

        As far as it is `resting`, its pose costs nothing. `recovering` multiplies each rate R.
        """
        settings, now = self.settings, recent[2:]
        moving, fresh, sagged = self._torques(recent)
        effort = self._effort(recent, masses, moving) * (1 - resting)
        self._tire(effort, seconds, settings.build_up, recovering)
        goal = float(secondary_motion.hardness(effort.mean()))
        self.exertion[0] = secondary_motion.winded(
            self.exertion[0], goal, settings.build_up, seconds
        )
        weakness = self.weakness

        felt = loads.felt_torques(self.body, now, masses, is_static=True) if masses.any() else 0.0
        unmet = weakness[:, : len(TIRING), None] * (fresh + felt) + sagged - fresh
        # One step towards the balance each time is enough, as the pose changes little in between.
        stiffness = springs(self.body, now, norm(moving - fresh))[0][..., None]
        slope = stiffness + weight_torques(self.body)[:, None] / 2
        self._deviation -= FREE_AXES * (unmet + stiffness * self._deviation) / slope

        # The same moment twice over: between breaths, and with full lungs.
        twice = np.zeros(2, int)
        source, weak, deviation = now[twice], weakness[twice], self._deviation[twice]
        laden = masses[twice] / self.body.physique.mass
        breath = secondary_motion.breath(weak, self.exertion, np.arange(2))
        both = effects.upper_body_turns(
            source, weak, deviation, settings.breath * breath, settings, settings.slump, loads=laden
        )
        both = effects.bounded(source, both, weak, settings.slump)
        turns, full = effects.hold_pelvis(source, both, np.full(2, 1.0 - settings.moves_legs))
        tremor = secondary_motion.tremor_sizes(weakness, effort / (1 - self.fatigued).clip(1e-3))[0]
        return MomentSag(
            turns,
            full - turns,
            settings.tremor * tremor,
            self._shift(recent, turns, weakness, masses),
        )

    def _torques(self, recent: Motion) -> Array:
        """Find the torques while moving, held still, and held still as it sags."""
        rotations = np.vstack([recent.rotations, recent[2:].deviated(self._deviation).rotations])
        axes = inverse.to_axes(rotation.to_matrix(rotations))
        accelerations = (
            np.multiply.outer([1, 0, 0], signals.second_derivative(path[:3], recent.rate)[0])
            for path in (axes, recent.root)
        )
        world = inverse.world_torques(axes[1:], inverse.axis_forces(self.body, *accelerations))
        return inverse.in_parent_frames(rotations[1:], world)[:, None]

    def _effort(self, recent: Motion, masses: Array, torques: Array) -> Array:
        now, physique = recent[2:], self.body.physique
        if masses.any():
            torques = torques + loads.load_torques(self.body, now, masses, is_static=True)
        # The ground pushes from under the lower foot towards the hips.
        joints = now.joint_positions(self.body)[0]
        feet = pair("foot")
        soles = joints[feet] + rotation.rotate(now.rotations[0, feet], physique.height * _MIDFOOT)
        borne = np.exp((soles[:, 2].min() - soles[:, 2]) / (_LIFTED * physique.height))
        weights = GRAVITY * (physique.mass + masses.sum()) * borne / borne.sum()
        forces = np.repeat(unit(now.root - soles) * weights[:, None], 3, axis=0)
        held = cross(joints[LEG_SEGMENTS] - np.repeat(soles, 3, axis=0), forces)
        lower = rotation.unrotate(now.rotations[:, LEG_PARENTS], held)
        return strength.body_effort(np.hstack([torques, lower]), physique, self.settings.strength)

    def _tire(
        self, effort: Array, seconds: float, pace: float, recovering: Array | float = 1.0
    ) -> None:
        load, recovery = compartments.demand(effort[0], self.settings.fatigue, ALL_REGIONS)
        self._active, self._worked = compartments.advance(
            self._active, self._worked, load, pace * _FATIGUE, pace * recovering * recovery, seconds
        )

    def _shift(self, recent: Motion, turns: Array, weakness: Array, masses: Array) -> Array:
        if not self.settings.moves_legs:
            return np.zeros(3)
        body, rotations = self.body, recent.rotations[2]
        shins, feet = (body.offsets[pair(part)] for part in ("shin", "foot"))
        spans = rotation.rotate(rotations[[pair("thigh"), pair("shin")],], np.array([shins, feet]))
        stretch = (norm(spans.sum(axis=0)) / (norm(shins) + norm(feet))).max()
        weak = self.settings.legs * weakness[0, len(TIRING) :]
        sink = (
            USUAL_LEG * body.size * legs.sinking(weak.mean(), stretch, masses / body.physique.mass)
        )

        turns = np.vstack([turns[0], rotation.rotate(rotations[list(PARENTS[1:UPPER])], turns[1:])])
        moments = rotation.rotate(rotations, body.first_moments.reshape(-1, 3))
        carried = CARRIED[:UPPER, :UPPER] @ moments[:UPPER]
        strayed = cross(turns, carried).sum(axis=0) / body.physique.mass
        speed = norm(recent.root[2, :2] - recent.root[1, :2]) * recent.rate
        return self.settings.balance * legs.righting(strayed, speed) - sink * Z
