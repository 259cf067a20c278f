"""How the body brings its shoulders to the work: it leans, squats, twists and stretches."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Z, cross, unit
from ...signals import eased, smoothstep
from ...skeleton.roles import other_side
from ..posture import Posture
from . import hand, legs

# Lengths are in metres, for a grown person.
_LEANS = np.radians([0, 10, 20, 30, 42, 55, 70, 85])
_UPRIGHT_LEANS = np.radians([0, 5, 10, 16, 22, 30, 42])  # for work above the shoulders
_SQUATS = 0, 0.08, 0.2, 0.34, 0.48
_DEEP_SQUATS = 0, 0.08, 0.2, 0.34, 0.42, 0.5, 0.58  # for work below the knees
_DEEP = 0.3  # in a deeper squat the knees part, and the heels may rise
_TWISTS = np.radians([0, 18, 34])
_TIPTOES = np.radians([0, 22, 42])
_SPREADS = np.radians([8, 28])  # of the knees, in a squat that brings the trunk down between them
_HANGS = 0.8, 0.1
_SWING = 0.6  # how far a shoulder comes forward, against the trunk's twist
_SHRUG = np.radians(26)  # the most that a clavicle turns towards the work
_HIPS_BACK = 0.11  # under a trunk that leans level, before the balance is reckoned
_TALLER = 0.015  # by which knees that do not squat straighten, as the shoulders stretch
_SIDE_BEND = np.radians(9)  # of the trunk, which lifts one shoulder to work overhead
_LOOK_UP = np.radians(25)  # of the head, likewise
_MOST_ANKLE = np.radians(33)  # a shin that leans further over its foot lifts the heel
_MOST_HEEL = np.radians(42)
_MOST_KNEE = np.radians(152)
_HEELS_RISE = 0.35, 1.0  # the shares of the way between which they do
_OVER_FLAT = 0.4, 0.95  # where the weight may be, from the heels at 0 to the balls at 1
_OVER_BALLS = 0.85, 1.1  # the same, once the heels are well up
_WELL_UP = np.radians(15)
_FOLLOWS_HIPS = 0.8  # the share of the pelvis's shift that the centre of mass makes
_ARM_MASS = 0.022  # the share of the body's mass that goes along with a wrist
_BODY_MASS = 75.0  # kg
_LADEN_BACK = 9.0  # kg in the hands at which a lean costs double, so that the legs do the lifting


class Bend(NamedTuple):
    """The body's bend under a reach. With arrays for its fields, it is many bends."""

    lean: Array
    """Radians by which the trunk leans forward."""
    squat: Array
    """Metres by which the hips sink, for a grown person."""
    twist: Array
    """Radians by which the trunk brings the working shoulder forward."""
    heels: Array
    """Radians by which the heels rise."""
    spread: Array
    """Radians by which the knees part."""
    shrug: Array
    """How far the shoulders go towards the work, from 0 to 1."""
    setback: Array
    """Metres by which the hips go further back, for balance."""
    brace: Array
    """How far an idle hand has gone to rest on its knee, from 0 to 1."""
    hang: Array
    """How far an idle arm hangs free of the leaning trunk, from 0 to 1."""

    def at(self, index: Array | int) -> Bend:
        return Bend(*(part[index] for part in self))

    def partly(self, share: Array) -> Bend:
        """Return the bend at a share of the way from standing."""
        bend = Bend(*(share * part for part in self))
        heels = self.heels * eased(share, _HEELS_RISE)
        return bend._replace(heels=heels, hang=self.hang + 0 * share)

    def cost(self, mass: float) -> Array:
        """Rate the discomfort, with `mass` kg in the hands. Squatting costs most."""
        trunk = 2.2 * (1 + mass / _LADEN_BACK) * self.lean**2 + self.twist**2
        lower = 8 * self.squat**2 + 7 * self.squat + 2 * self.heels * (self.squat == 0)
        return trunk + lower + 0.5 * self.spread - 0.15 * self.hang


@dataclass(frozen=True, eq=False)
class Bending:
    """What a body bends for: the working hands, and where their work is."""

    roles: list[str]
    work: Array
    """The work's place, from the root of the standing body."""
    ahead: Array
    """The level direction in which the body leans."""

    @classmethod
    def towards(cls, standing: Posture, point: Array, roles: list[str]) -> Bending:
        """Lean between where the body faces and where the point is."""
        work = point - standing.root
        return cls(
            roles, work, unit(0.15 * standing.figure.size * facing(standing) + work * (1 - Z))
        )

    def height(self, standing: Posture) -> float:
        """Return the work's height above the standing shoulders, in arm's lengths."""
        shoulders = np.mean([hand.shoulder(standing, role) for role in self.roles], axis=0)
        return float((self.work + standing.root - shoulders)[2]) / standing.figure.arm_length

    def is_low(self, standing: Posture) -> bool:
        """Tell whether the work is down by the knees, or lower."""
        return bool(self.work[2] < -0.4 * standing.figure.hip_height)

    def options(self, standing: Posture, mass: float, *, strains: bool, braces: bool) -> Bend:
        """List the balanced bends that suit the work's height, with `mass` kg in the hands.

        A body that `strains` also goes on tiptoe, and puts its shoulders into it at any height.
        `braces` says that an idle hand is free to rest on a knee.
        """
        is_one = len(self.roles) == 1
        above = self.height(standing)
        is_low = self.is_low(standing)
        rows = product(
            _UPRIGHT_LEANS if above > 0 else _LEANS,
            _DEEP_SQUATS if is_low else _SQUATS[: 2 if above > 0 else None],
            _TWISTS if is_one else _TWISTS[::2],
            _TIPTOES if strains and not is_low else [0],
            _SPREADS if is_low else [0],
        )
        lean, squat, twist, heels, spread = np.array(list(rows)).T
        is_deep, none = squat > _DEEP, 0 * lean
        shrug = none + (1 if strains else np.clip(above + 0.2, 0.6 * is_low, 1))
        brace = 1.0 * (braces & is_one & is_deep & (lean > 0.6))
        # Hips that went back would cost a stretching body its height.
        setback = -_HIPS_BACK * standing.figure.size * np.sin(lean) * (above > 0)
        bends = Bend(
            lean, squat, twist, heels, spread * is_deep, shrug, setback, brace, none + _HANGS[0]
        )
        bends = bends.at(((squat == 0) | (heels == 0)) & (is_deep | (spread <= _SPREADS[0])))
        bends = self._balanced(standing, bends, mass)
        if not is_one:
            return bends
        tucked = bends._replace(hang=0 * bends.hang + _HANGS[1]).at(bends.brace == 0)
        return Bend(*map(np.concatenate, zip(bends, tucked, strict=True)))

    def pose(self, posture: Posture, bend: Bend) -> Posture:
        """Bend the body, over feet whose balls stay where they are."""
        bend = Bend(*(np.asarray(part)[..., None] for part in bend))
        work = posture.root + self.work
        posture = self._bend_trunk(posture, bend)
        if bend.spread.any():
            posture = legs.part_knees(posture, bend.spread)
        if bend.shrug.any():
            posture = self._stretch(posture, bend.shrug, work)
        if len(self.roles) == 1:
            idle = other_side(self.roles[0])
            hanging = -bend.hang * bend.lean * cross(Z, self.ahead)
            posture = posture.turned(idle.replace("hand", "upper_arm"), hanging)
            if bend.brace.any():
                posture = legs.brace_on_knee(posture, idle, bend.brace)
        return posture

    def _bend_trunk(self, posture: Posture, bend: Bend) -> Posture:
        """Lean, squat and twist, with the hips going back. The fields have a last axis of 1."""
        size, axis, lean = posture.figure.size, cross(Z, self.ahead), bend.lean
        if bend.heels.any():
            posture = legs.raise_heels(posture, bend.heels)
        for role in self.roles:
            if (clavicle := role.replace("hand", "clavicle")) in posture.figure.roles:
                posture = posture.turned(clavicle, -hand.leftward(role) * _SWING * bend.twist * Z)
        twist = -sum(map(hand.leftward, self.roles)) * bend.twist * Z
        back = size * (_HIPS_BACK * np.sin(lean) + 0.3 * bend.squat) + bend.setback
        down = size * (
            bend.squat + 0.04 * np.sin(lean) ** 2 - _TALLER * bend.shrug * (bend.squat == 0)
        )
        posture = posture.moved(-back * self.ahead - down * Z, 0.5 * lean * axis + 0.25 * twist)
        posture = posture.bent(0.5 * lean * axis + 0.75 * twist)
        if "head" in posture.figure.roles:
            posture = posture.turned("head", -0.2 * lean * axis - 0.7 * twist)
        return posture

    def _stretch(self, posture: Posture, shrug: Array, work: Array) -> Posture:
        """Send the shoulders towards the work, and look up to it if it is overhead."""
        ways = {role: unit(work - hand.shoulder(posture, role)) for role in self.roles}
        raised = shrug * smoothstep(np.mean(list(ways.values()), axis=0)[..., 2:])
        for role, way in ways.items():
            if (clavicle := role.replace("hand", "clavicle")) in posture.figure.roles:
                along = unit(hand.shoulder(posture, role) - posture.position(clavicle))
                posture = posture.turned(clavicle, _SHRUG * shrug * cross(along, way))
        aside = _SIDE_BEND * raised * sum(map(hand.leftward, self.roles)) * self.ahead
        if "head" in posture.figure.roles:
            posture = posture.turned("head", -_LOOK_UP * raised * cross(Z, self.ahead) - aside / 2)
        return posture.bent(aside)

    def _balanced(self, standing: Posture, bends: Bend, mass: float) -> Bend:
        """Shift the hips until the weight is over the feet, and lift heels that cannot stay down.

        Bends that would fold a knee too far are dropped.
        """
        along, bodies = standing.soles() @ self.ahead, standing.repeated(len(bends.lean))
        heel, length, work = along.min(), np.ptp(along), (standing.root + self.work) @ self.ahead
        usual = (legs.centre_of_mass(standing.repeated(1))[0] @ self.ahead - heel) / length
        flat = min(_OVER_FLAT[0], usual), max(_OVER_FLAT[1], usual)
        # Half the load, as the same pose serves with it and without.
        load = mass / 2 / (_BODY_MASS * standing.figure.reach**3)
        may_rise = (bends.squat > _DEEP) & self.is_low(standing)
        for _ in range(3):
            bent = self._bend_trunk(bodies, Bend(*(part[:, None] for part in bends)))
            centre: Array = legs.centre_of_mass(bent) @ self.ahead
            for role in self.roles:
                centre = centre + _ARM_MASS * (work - bent.position(role) @ self.ahead)
            share = ((centre + load * work) / (1 + load) - heel) / length
            lacking = legs.ankle_bends(bent).max(axis=1) - _MOST_ANKLE
            heels = np.clip(bends.heels + lacking * may_rise, 0, _MOST_HEEL)
            limits = (
                np.interp(heels, (0, _WELL_UP), ends)
                for ends in zip(flat, _OVER_BALLS, strict=True)
            )
            beyond = (share - np.clip(share, *limits)) * length
            bends = bends._replace(heels=heels, setback=bends.setback + beyond / _FOLLOWS_HIPS)
        return bends.at(legs.knee_bends(bent).max(axis=1) < _MOST_KNEE)


def facing(standing: Posture) -> Array:
    """Return the level direction in which the hips face."""
    return unit(cross(standing.position("thigh.L") - standing.position("thigh.R"), Z))
