"""The chain of `fatigue.chain`, for one moment at a time.

The sag is that at which the law of `dynamics.law` would come to rest in the present pose.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ... import rotation, signals
from ...arrays import Array, Z, cross, norm, unit
from ...body.model import GRAVITY, Body
from ...body.motion import Motion
from ...body.segments import ALL_JOINTS, ALL_REGIONS, FREE_AXES, LEG_SEGMENTS, PARENTS, TIRING, pair
from ...dynamics import inverse, loads
from ...dynamics.impedance import Impedance
from ..model import compartments, strength
from ..pose import legs, load_posture, secondary_motion
from ..pose.sag import UPPER
from ..settings import Settings

_FATIGUE, _RECOVERY, _RESTED = np.transpose([compartments.RATES[r] for r in ALL_REGIONS])
_ABOVE_LEGS = [PARENTS[segment] for segment in LEG_SEGMENTS]
_MIDFOOT = np.array([0, -0.03, -0.04])  # from the ankle, in statures
_LIFTED = 0.01  # in statures: a foot so much higher than the other bears a third as much
_SETTLING_ROUNDS = 4


class Bearing(NamedTuple):
    """All that changes slowly. Turns are one frame of `Sag.turns`."""

    turns: Array
    breath: Array
    """The turns at a full breath."""
    tremor: Array
    """`(joints,)` radians."""
    shift: Array
    """Of the pelvis, in the world."""


class OnlineFatigue:
    def __init__(self, body: Body, settings: Settings):
        self.body, self.settings = body, settings
        self.exertion = np.array([min(1.5 * settings.fatigue, 1.0)])
        self._mass, self._impedance = inverse.MassModel.of(body), Impedance.of(body)
        self._lambdas = np.array([settings.lambdas[joint] for joint in ALL_JOINTS])
        self._active, self._worked = np.zeros((2, len(ALL_JOINTS)))
        self._deviation = np.zeros((1, *FREE_AXES.shape))

    @property
    def fatigued(self) -> Array:
        """M_F, by `ALL_JOINTS`."""
        return self.settings.fatigue + (1 - self.settings.fatigue) * self._worked

    def begin(self, recent: Motion, masses: Array) -> Bearing:
        """As if it had been in that pose for the settings' `prior_seconds`."""
        self._tire(
            self._effort(recent, masses, self._torques(recent)[0]), self.settings.prior_seconds, 1
        )
        return [self.after(0, recent, masses) for _ in range(_SETTLING_ROUNDS)][-1]

    def after(self, seconds: float, recent: Motion, masses: Array) -> Bearing:
        """`recent` are the last three frames, and `masses` `(1, 3)` kg at `loads.PLACES`."""
        settings, now = self.settings, recent[2:]
        moving, fresh, sagged = self._torques(recent)
        effort = self._effort(recent, masses, moving)
        self._tire(effort, seconds, settings.build_up)
        goal = float(secondary_motion.hardness(effort.mean()))
        self.exertion[0] = secondary_motion.winded(
            self.exertion[0], goal, settings.build_up, seconds
        )
        weakness = (self.fatigued * self._lambdas)[None]

        needed = fresh + loads.felt_torques(self.body, now, masses) if masses.any() else fresh
        unmet = weakness[:, : len(TIRING), None] * needed + sagged - fresh
        # One step towards the balance each time is enough, as the pose changes little in between.
        stiffness = self._impedance.stiffness_in(now)[..., None]
        slope = (self._impedance.stiffness + self._impedance.bracing)[:, None]
        self._deviation -= FREE_AXES * (unmet + stiffness * self._deviation) / slope

        trunk = secondary_motion.slump(now, weakness, self._deviation, settings.slump)
        if masses.any():
            trunk += load_posture.under(masses / self.body.physique.mass, now, weakness)
        breath = settings.breath * secondary_motion.breath(weakness, self.exertion, np.ones(1))
        turns, breath = secondary_motion.with_hanging_arms(
            recent[np.array([2, 2])], np.vstack([trunk, breath])
        )
        turns[TIRING] += self._deviation[0]
        if not settings.moves_legs:
            turns[1] += rotation.unrotate(now.rotations[0, 0], turns[0])
            turns[0] = 0
        tremor = secondary_motion.tremor_sizes(weakness, effort / (1 - self.fatigued).clip(1e-3))[0]
        return Bearing(
            turns, breath, settings.tremor * tremor, self._shift(recent, turns, weakness, masses)
        )

    def _torques(self, recent: Motion) -> Array:
        """While moving, held still, and held still as it sags."""
        rotations = np.vstack([recent.rotations, recent[2:].deviated(self._deviation).rotations])
        axes = inverse.to_axes(rotation.to_matrix(rotations))
        accelerations = (
            np.multiply.outer([1, 0, 0], signals.second_derivative(path[:3], recent.rate)[0])
            for path in (axes, recent.root)
        )
        world = inverse.world_torques(axes[1:], self._mass.forces(*accelerations))
        return inverse.in_parent_frames(rotations[1:], world)[:, None]

    def _effort(self, recent: Motion, masses: Array, torques: Array) -> Array:
        now, physique = recent[2:], self.body.physique
        if masses.any():
            torques = torques + loads.load_torques(self.body, now, masses)
        # The ground pushes from under the lower foot towards the hips.
        joints = now.joint_positions(self.body)[0]
        feet = pair("foot")
        soles = joints[feet] + rotation.rotate(now.rotations[0, feet], physique.height * _MIDFOOT)
        borne = np.exp((soles[:, 2].min() - soles[:, 2]) / (_LIFTED * physique.height))
        weights = GRAVITY * (physique.mass + masses.sum()) * borne / borne.sum()
        forces = np.repeat(unit(now.root - soles) * weights[:, None], 3, axis=0)
        held = cross(joints[LEG_SEGMENTS] - np.repeat(soles, 3, axis=0), forces)
        lower = rotation.unrotate(now.rotations[:, _ABOVE_LEGS], held)
        strong = physique, self.settings.strength
        return np.hstack([strength.effort(torques, *strong), strength.leg_effort(lower, *strong)])

    def _tire(self, effort: Array, seconds: float, pace: float) -> None:
        is_resting = effort[0] < compartments.REST_LOAD
        load = np.where(is_resting, 0, np.minimum(effort[0] / (1 - self.settings.fatigue), 1))
        recovery = pace * _RECOVERY * np.where(is_resting, _RESTED, 1)
        self._active, self._worked = compartments.advance(
            self._active, self._worked, load, pace * _FATIGUE, recovery, seconds
        )

    def _shift(self, recent: Motion, turns: Array, weakness: Array, masses: Array) -> Array:
        if not self.settings.moves_legs:
            return np.zeros(3)
        body, rotations = self.body, recent.rotations[2]
        shins, feet = (body.offsets[pair(part)] for part in ("shin", "foot"))
        spans = rotation.rotate(rotations[[pair("thigh"), pair("shin")],], np.array([shins, feet]))
        stretch = (norm(spans.sum(axis=0)) / (norm(shins) + norm(feet))).max()
        weak = self.settings.legs * weakness[0, len(TIRING) :]
        sink = body.physique.height * legs.sinking(weak, stretch)
        laden = np.minimum(masses.sum() / body.physique.mass, 1)
        sink *= 1 + load_posture.buckling_under(laden, weak.mean())

        turns = np.vstack([turns[0], rotation.rotate(rotations[list(PARENTS[1:UPPER])], turns[1:])])
        moments = rotation.rotate(rotations, self._mass.first_moments.reshape(-1, 3))
        carried = inverse.CARRIED[:UPPER, :UPPER] @ moments[:UPPER]
        strayed = cross(turns, carried).sum(axis=0) / body.physique.mass
        speed = norm(recent.root[2, :2] - recent.root[1, :2]) * recent.rate
        return self.settings.balance * legs.righting(strayed, speed) - sink * Z
