"""The comfort costs: load on the joints, stretch of the muscles, and joint limits."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from ... import kinematics, rotation, signals
from ...arrays import Array, Z, cross, norm
from ...body import ranges
from ...body.model import GRAVITY, Physique, build_body
from ...body.segments import INDEX, PARENTS, SEGMENTS, TIRING
from ...fatigue.model import strength
from ...motion.boxer import boxing_clip
from ...muscles import postures
from ...muscles.atlas import fit_atlas
from ...muscles.elongation import Elongation
from ...muscles.tracing import Tracer
from ...skeleton.figure import Figure
from ...skeleton.humanoid import Humanoid
from ..handling import grips
from ..handling.hand import HANDS
from ..rehearsal import Rehearsal
from .least_squares import Residuals
from .linkage import WORLD, Linkage

_USUAL_HEIGHT = 1.75  # metres: the height of a figure whose size is 1
_SKULL = 0.08  # metres from the head's joint to the middle of the skull, for a grown person
_JACOBIAN_RATE = 5.0  # Hz: finite differences are slow, so the frames between are interpolated
_NUDGE = 1e-5  # radians, for those finite differences
_STOP_MARGIN = np.radians(3)  # a joint is kept this far from its limit, unless it was nearer
_STOP_GIVE = np.radians(0.3)  # the excess over that which costs 1
_OTHERS = [c for c in postures.COORDINATES.values() if c.segment not in TIRING]
"""The legs' and the clavicles' angles, for which `ranges` has no limits."""


class Load:
    """The cost of the static torques on the trunk, head and arms, as shares of their strength."""

    def __init__(self, rehearsal: Rehearsal, physique: Physique, weights: Array) -> None:
        figure = rehearsal.postures.figure
        ends, firsts = _segment_bones(figure)
        places = figure.standing[firsts]
        skull = norm(figure.standing[ends] - places)[INDEX["head"]] + _SKULL * figure.size
        body = build_body(physique, places - places[list(PARENTS)], float(skull))
        self.bones = np.r_[ends, figure.pair("hand")]
        steps = len(rehearsal.scenes)
        self.masses = np.tile(np.r_[body.masses, 0, 0], (steps, 1))
        centres = places + body.centres - figure.standing[ends]
        self.centres = np.tile(np.vstack([centres, np.zeros((2, 3))]), (steps, 1, 1))
        for step, scene in enumerate(rehearsal.scenes):
            for thing in scene.held:
                assert thing.in_hand
                centre = thing.in_hand.point(thing.bounds.mean(axis=0))
                for role in thing.hands:
                    row = HANDS.index(role) - len(HANDS)
                    self.masses[step, row] += grips.mass_of(thing) / len(thing.hands)
                    # Two hands share a load as a force each, with no leverage on the wrists.
                    self.centres[step, row] = 0 if thing.off_hand else centre
        self.joints = firsts[TIRING]
        self.parents = np.array(figure.parents)[self.joints]
        self.gravity = GRAVITY * physique.height / (_USUAL_HEIGHT * figure.size)
        probes = np.vstack([-np.eye(3), np.eye(3)])[:, None].repeat(len(TIRING), axis=1)
        efforts = strength.effort(probes, physique, 1)
        self.falling, self.rising = efforts.reshape(2, 3, -1).swapaxes(-1, -2)
        self.weights = weights[:, None, None]

    def __call__(self, linkage: Linkage) -> Residuals:
        carried, joints, steps = linkage.posture.figure.carried, linkage.joints, len(linkage)
        carries, spins = carried[:, self.bones], linkage.spins
        weighted = self.masses[..., None] * linkage.placed(self.bones, self.centres)
        moments = carries @ weighted - (self.masses @ carries.T)[..., None] * linkage.posture.heads
        axes = rotation.to_matrix(linkage.world[:, self.parents]).swapaxes(-1, -2)
        own, lift = moments[:, self.joints, None], self.gravity * Z
        torques = (axes * cross(own, lift)).sum(axis=-1)
        scales = self.weights * np.where(torques < 0, self.falling, self.rising)

        def jacobian() -> Array:
            # A turn above a joint tilts gravity against it. One at or below it moves the masses.
            tilts = cross(cross(axes, own), lift).reshape(steps, -1, 3) @ spins.swapaxes(-1, -2)
            swings = cross(spins, moments[:, joints.bones])
            shifts = cross(lift, axes).reshape(steps, -1, 3) @ swings.swapaxes(-1, -2)
            is_above = joints.moves[self.parents].repeat(3, axis=0)
            is_below = carried[self.joints][:, joints.bones].repeat(3, axis=0)
            return (is_above * tilts + is_below * shifts) * scales.reshape(steps, -1, 1)

        return Residuals((scales * torques).reshape(steps, -1), jacobian)


class Excess:
    """The cost of measures of the segments' rotations that exceed what is allowed.

    `measure` takes `(steps, segments, 4)`, in the parents' frames. It is linearised about the
    start, a few times a second, which for a muscle line gives its moment arms.
    """

    def __init__(
        self, start: Linkage, rate: float, measure: Callable[[Array], Array], weights: Array
    ) -> None:
        self.bones, self.bases = segments_of(start.posture.figure)
        self.turns = start.turns(self.bones, self.bases)
        self.first = measure(self.turns)
        count = int(np.ceil((len(start) - 1) * min(_JACOBIAN_RATE / rate, 1))) + 1
        sampled = np.linspace(0, len(start) - 1, count).round().astype(int)
        nudges = _NUDGE * np.eye(3 * len(SEGMENTS)).reshape(-1, len(SEGMENTS), 3)
        nudged = rotation.multiply(rotation.from_rotvec(nudges), self.turns[sampled, None])
        after = measure(nudged.reshape(-1, len(SEGMENTS), 4)).reshape(count, len(nudges), -1)
        rates = (rotation.wrap(after - self.first[sampled, None]) / _NUDGE).swapaxes(-1, -2)
        shares = signals.interpolated(np.arange(len(start)), sampled, np.eye(count))
        self.rates = np.tensordot(shares, rates, 1)
        self.weights, self.allowed = weights, np.zeros(1)

    def __call__(self, linkage: Linkage) -> Residuals:
        errors, steps = linkage.turn_errors(self.bones, self.bases, self.turns), len(linkage)
        change = self.rates @ (2 * errors[..., 1:]).reshape(steps, -1, 1)
        excess = self.first + change[..., 0] - self.allowed

        def jacobian() -> Array:
            turns = linkage.turn_jacobian(errors, self.bones, self.bases)[:, :, 1:]
            rates = self.rates @ turns.reshape(steps, -1, turns.shape[-1])
            return rates * (self.weights * (excess >= 0))[..., None]

        return Residuals(self.weights * excess.clip(0), jacobian)


def stretch(start: Linkage, rate: float, weights: Array) -> Excess:
    """Build the cost of muscles that are longer than when standing."""
    return Excess(start, rate, elongations, weights[:, None])


def joint_limits(start: Linkage, rate: float) -> Excess:
    """Build the cost of joint limits. A joint already near a limit, or past it, goes no further."""
    excess = Excess(start, rate, past_limits, np.array(1 / _STOP_GIVE))
    excess.allowed = np.maximum(excess.first, -_STOP_MARGIN)
    return excess


def elongations(local: Array) -> Array:
    """Measure the atlas's muscle lines on an average body, as `(steps, lines)`.

    They are shares of the lines' standing lengths.
    """
    tracer, elongation = _atlas()
    world = kinematics.world_rotations(PARENTS, local)
    return elongation(tracer.lengths(postures.of_segments(tracer.muscles.binding, world)))


def past_limits(local: Array) -> Array:
    """Measure how far the joints are past their limits, as `(steps, limits)` in radians.

    It is negative within the range.
    """
    tiring = ranges.joint_angles(local[:, TIRING]).reshape(len(local), -1)
    others = rotation.to_swing_twist(local[:, [c.segment for c in _OTHERS]])
    angles = np.hstack([tiring, (others * [c.axis for c in _OTHERS]).sum(axis=-1)])
    lower = np.r_[ranges.LOWER.ravel(), [c.lower for c in _OTHERS]]
    upper = np.r_[ranges.UPPER.ravel(), [c.upper for c in _OTHERS]]
    return np.hstack([lower - angles, angles - upper])


@cache
def _atlas() -> tuple[Tracer, Elongation]:
    tracer = Tracer(fit_atlas(Humanoid.of("Boxer", boxing_clip().skeleton())))
    return tracer, Elongation.of(tracer)


def segments_of(figure: Figure) -> tuple[Array, Array]:
    """Return each segment's bone, and that of its parent."""
    bones = _segment_bones(figure)[0]
    return bones, np.r_[WORLD, bones[list(PARENTS[1:])]]


def _segment_bones(figure: Figure) -> tuple[Array, Array]:
    """Return the bone that turns as each segment does, and the one at its joint."""
    chest = figure.bone("chest")
    ends = [figure.roles.get(s, chest) if "clavicle" in s else figure.bone(s) for s in SEGMENTS]
    firsts = np.array(ends)
    firsts[INDEX["head"]] = figure.roles.get("neck", ends[INDEX["head"]])
    return np.array(ends), firsts
