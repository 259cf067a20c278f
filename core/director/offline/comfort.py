"""What a posture asks of the body: load on its joints, stretch of its muscles, and their range."""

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
from .linkage import WORLD, Linkage
from .squares import Squares

_USUAL_HEIGHT, _SKULL = 1.75, 0.08  # metres, for a grown person
_SLOPES_RATE, _NUDGE = 5.0, 1e-5  # Hz, radians
_STOP_MARGIN, _STOP_GIVE = np.radians(3), np.radians(0.3)
_OTHERS = [c for c in postures.COORDINATES.values() if c.segment not in TIRING]
"""The legs' and the clavicles' angles, for which `ranges` has no limits."""


class Load:
    """The torques that hold the trunk, head and arms still, as shares of their strength."""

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
                    self.centres[step, row] = 0 if thing.helper else centre
        self.joints = firsts[TIRING]
        self.parents = np.array(figure.parents)[self.joints]
        self.gravity = GRAVITY * physique.height / (_USUAL_HEIGHT * figure.size)
        probes = np.vstack([-np.eye(3), np.eye(3)])[:, None].repeat(len(TIRING), axis=1)
        self.falling, self.rising = (
            strength.effort(probes, physique, 1).reshape(2, 3, -1).swapaxes(-1, -2)
        )
        self.weights = weights[:, None, None]

    def __call__(self, linkage: Linkage) -> Squares:
        carried, joints, steps = linkage.posture.figure.carried, linkage.joints, len(linkage)
        carries = carried[:, self.bones]
        weighted = self.masses[..., None] * linkage.placed(self.bones, self.centres)
        moments = carries @ weighted - (self.masses @ carries.T)[..., None] * linkage.posture.heads
        axes = rotation.to_matrix(linkage.world[:, self.parents]).swapaxes(-1, -2)
        own, lift = moments[:, self.joints, None], self.gravity * Z
        torques = (axes * cross(own, lift)).sum(axis=-1)
        scales = self.weights * np.where(torques < 0, self.falling, self.rising)

        def slopes() -> Array:
            # A turn above a joint tilts gravity against it. One at or below it moves the masses.
            tilts = cross(cross(axes, own), lift).reshape(steps, -1, 3) @ linkage.spins.swapaxes(
                -1, -2
            )
            swings = cross(linkage.spins, moments[:, joints.bones])
            shifts = cross(lift, axes).reshape(steps, -1, 3) @ swings.swapaxes(-1, -2)
            is_above = joints.moves[self.parents].repeat(3, axis=0)
            is_below = carried[self.joints][:, joints.bones].repeat(3, axis=0)
            return (is_above * tilts + is_below * shifts) * scales.reshape(steps, -1, 1)

        return Squares((scales * torques).reshape(steps, -1), slopes)


class Excess:
    """How far measures of the segments' rotations are above zero, to first order from the start.

    `measure` takes `(steps, segments, 4)`, in the parents' frames. It is differentiated a few times
    a second, which for a muscle line gives its moment arms.
    """

    def __init__(
        self, start: Linkage, rate: float, measure: Callable[[Array], Array], weights: Array
    ) -> None:
        self.bones, self.bases = segments_of(start.posture.figure)
        self.turns = start.turns(self.bones, self.bases)
        self.first = measure(self.turns)
        count = int(np.ceil((len(start) - 1) * min(_SLOPES_RATE / rate, 1))) + 1
        sampled = np.linspace(0, len(start) - 1, count).round().astype(int)
        nudges = _NUDGE * np.eye(3 * len(SEGMENTS)).reshape(-1, len(SEGMENTS), 3)
        nudged = rotation.multiply(rotation.from_rotvec(nudges), self.turns[sampled, None])
        after = measure(nudged.reshape(-1, len(SEGMENTS), 4)).reshape(count, len(nudges), -1)
        rates = (rotation.wrap(after - self.first[sampled, None]) / _NUDGE).swapaxes(-1, -2)
        shares = signals.interpolated(np.arange(len(start)), sampled, np.eye(count))
        self.rates = np.tensordot(shares, rates, 1)
        self.weights, self.allowed = weights, np.zeros(1)

    def __call__(self, linkage: Linkage) -> Squares:
        strays, steps = linkage.strays(self.bones, self.bases, self.turns), len(linkage)
        change = self.rates @ (2 * strays[..., 1:]).reshape(steps, -1, 1)
        excess = self.first + change[..., 0] - self.allowed

        def slopes() -> Array:
            turns = linkage.turn_slopes(strays, self.bones, self.bases)[:, :, 1:]
            rates = self.rates @ turns.reshape(steps, -1, turns.shape[-1])
            return rates * (self.weights * (excess >= 0))[..., None]

        return Squares(self.weights * excess.clip(0), slopes)


def stretch(start: Linkage, rate: float, weights: Array) -> Excess:
    return Excess(start, rate, elongations, weights[:, None])


def stops(start: Linkage, rate: float) -> Excess:
    """A joint that is already near a limit, or past it, goes no further."""
    excess = Excess(start, rate, past_limits, np.array(1 / _STOP_GIVE))
    excess.allowed = np.maximum(excess.first, -_STOP_MARGIN)
    return excess


def elongations(local: Array) -> Array:
    """`(steps, lines)`: of the atlas on an average body, as shares of their standing lengths."""
    tracer, elongation = _atlas()
    world = kinematics.world_rotations(PARENTS, local)
    return elongation(tracer.lengths(postures.of_segments(tracer.muscles.binding, world)))


def past_limits(local: Array) -> Array:
    """`(steps, limits)`, in radians. Negative within the range."""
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
    """Each segment's bone, and that of its parent."""
    bones = _segment_bones(figure)[0]
    return bones, np.r_[WORLD, bones[list(PARENTS[1:])]]


def _segment_bones(figure: Figure) -> tuple[Array, Array]:
    """The bone that turns as each segment does, and the one at whose head its joint is."""
    chest = figure.bone("chest")
    ends = np.array(
        [figure.bone(s) if "clavicle" not in s else figure.roles.get(s, chest) for s in SEGMENTS]
    )
    firsts = ends.copy()
    firsts[INDEX["head"]] = figure.roles.get("neck", ends[INDEX["head"]])
    return ends, firsts
