"""What a motion is for, judged from the source: the things that a tired body keeps doing.

Each pair of constants runs from where a thing is not so to where it is.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ... import rotation, signals
from ...arrays import TINY, Array, Y, dot, norm, unit
from ...body.segments import ALL_JOINTS, ALL_REGIONS, INDEX, SIDES
from ...contact import hand_contacts
from ...contact.environment import Environment
from ...signals import eased
from ...skeleton.collision import CollisionProxy
from ...skeleton.take import Take
from .kinetics import RATE, Kinetics

_STRIDING = 0.7, 1.2  # m/s between the feet, on a grown person: from footwork to a slow walk
_GOING = 0.12, 0.3  # m/s over the ground, on a grown person
_ONE_LEADS = 0.75, 0.5  # of the gap between the feet: in lunges, one stays ahead
_LEANING = 0.9, 0.85  # the cosine of the trunk's lean
_BENT_DOWN = 0.8, 0.6  # the cosine of the trunk's lean
# In arm lengths, from the shoulder to the wrist.
_EXTENDED = 0.74, 0.86  # from a long guard to a reach
_THRUST = 0.045, 0.135  # beyond how the arm was held about then, as in a hook
_LIFTED = -0.62, -0.42  # the wrist's height: from an arm at ease to one held out
_LIFTED_IN_STRIDE = -0.25, -0.05  # the same in a run, whose arms swing higher
_RAISED = 0.33, 0.5  # from a high guard to a hand overhead
_WAVING = 0.5, 0.7  # out to the side of the head, with the wrist above the shoulder
_FAST = 3.8, 7.8  # a second: from a gesture to a swing or a throw
_READY = -0.86, -0.74  # the wrist's height, from a hand that hangs to one that is held
_OFF_THE_SIDE = 0.15, 0.3  # ahead or behind: a stout figure's idle arms only stand out sideways
_PUSHING = -0.45, -0.25  # the wrist's height, from a desk to a crate's side
_LIVELY = 0.3, 0.55  # rad/s, on average over the segments: from an idle to a step or a flinch
_STRIKE_SECONDS = 0.17  # either side, in which a hand keeps to its strike
_WATCHING_SECONDS = 0.7  # either side of an action, in which the eyes are on it
# In statures.
_TOGETHER = 0.15, 0.11  # between wrists that hold one weapon, however low
_PUMPING = 0.024, 0.034  # by which one wrist swings about the other, across the shoulders
_SEAT = 0.11, 0.085  # from between the hips to a surface under them
_BACKREST = 0.13, 0.105  # from the chest's axis to one beside or behind it
_SITTING = 0.7, 0.5  # the sine of a thigh's slope
_SETTLED = 0.2, 0.1  # statures a second
# The share of a joint's load that a support takes off it.
_BACKREST_RELIEF = 0.7  # the back still holds itself in line
_HAND_RELIEF = {"trunk": 0.2, "shoulder": 0.6, "elbow": 0.6, "wrist": 0.6}  # for each resting hand


@dataclass(frozen=True)
class Intent:
    """Weights from 0 to 1 over a motion's frames. Those of hands are `(frames, 2)`."""

    strikes: Array
    """Whether a hand has somewhere to be: in a strike, a throw, a reach, an aim or a wave."""
    supports: Array
    """Whether a hand is on something fixed."""
    resting: Array
    """Whether a hand rests on top of a surface in the scene."""
    grip: Array
    """Whether both hands hold one thing."""
    stride: Array
    """Whether the body walks or runs."""
    attention: Array
    """Whether there is something to look at."""
    seat: Array
    """Whether the hips are on a surface in the scene."""
    backrest: Array
    """Whether the trunk leans on a surface in the scene."""
    ignored: Array
    """Whether the user has said that there is no strike or support, and so no kick either."""

    @classmethod
    def none(cls, frames: int) -> Intent:
        return cls(*np.zeros((3, frames, 2)), *np.zeros((6, frames)))

    @classmethod
    def of(cls, take: Take, kinetics: Kinetics, surfaces: tuple[Array, ...] | None) -> Intent:
        """Judge a take, in the frame of its ground. `surfaces` are from `on_surfaces`."""
        shape, none = CollisionProxy.of(take), cls.none(len(take))
        touching, resting, seat, backrest = surfaces or (
            none.supports,
            none.resting,
            none.seat,
            none.seat,
        )
        travel = (
            signals.velocity(take.root, take.rate)
            - kinetics.support.contacts.belt / kinetics.body.physique.height * take.figure.stature
        )
        pace = norm(signals.local_mean(travel, round(take.rate / 3))) / take.figure.size
        stride = _stride(shape, take.rate) * eased(pace, _GOING)
        chest = kinetics.source.rotations[:, INDEX["chest"]]
        grip, strikes = (
            hand_contacts.holding(take, chest, stride * _pumping(shape, take.rate)),
            _strikes(shape, chest, stride, take.rate),
        )
        off_legs = np.interp(
            kinetics.source.times * RATE,
            np.arange(len(kinetics.smooth)),
            1 - kinetics.support.bearing,
        )
        thighs = unit(shape.hips - shape.knees)[..., 2].min(axis=1)
        is_seated = np.maximum(off_legs * eased(thighs, _SITTING), seat) * eased(
            _speed(take.root, take), _SETTLED
        )
        supports = np.maximum(hand_contacts.supported(take, is_seated, grip), touching)

        is_busy = np.maximum(strikes.max(axis=1), eased(pace, _GOING))
        attention = _attention(shape, kinetics, is_busy, supports)
        return cls(
            strikes, supports, resting, grip, stride, attention, seat, backrest, none.ignored
        )

    def without(self, ignored: Array) -> Intent:
        """Take the strikes and the supports away, by a share for each frame."""
        found = ("strikes", "supports", "resting", "seat", "backrest")
        kept = {name: (getattr(self, name).T * (1 - ignored)).T for name in found}
        return replace(self, ignored=ignored, **kept)

    def mapped(self, change: Callable[[Array], Array]) -> Intent:
        """Resample or cut every weight alike."""
        return Intent(*map(change, vars(self).values()))

    @property
    def relief(self) -> Array:
        """The share of each joint's load that supports take, `(frames, joints)` by `ALL_JOINTS`."""
        regions = np.array(ALL_REGIONS)
        by_hand = [
            [
                _HAND_RELIEF.get(r, 0) * (r == "trunk" or j.endswith(side))
                for j, r in zip(ALL_JOINTS, ALL_REGIONS, strict=True)
            ]
            for side in SIDES
        ]
        leant = np.outer(_BACKREST_RELIEF * self.backrest, regions == "trunk")
        seated = np.outer(self.seat, np.isin(regions, ("hip", "knee", "ankle")))
        return np.max([self.resting @ by_hand, leant, seated], axis=0)


def on_surfaces(take: Take, aboard: Take, environment: Environment) -> tuple[Array, ...]:
    """Find which hands touch a surface and rest on it, and whether there is a seat or a backrest.

    `aboard` is the take in the frame of its ground.
    """
    shape, stature = CollisionProxy.of(take), take.figure.stature
    chest = 0.75 * shape.shoulders.mean(axis=1) + 0.25 * take.root
    distances, normals = environment.nearest(np.stack([take.root, chest], axis=1))
    facing = rotation.rotate(take.world[:, take.figure.back[-1]], -Y)
    seat = eased(distances[:, 0] / stature, _SEAT) * eased(normals[:, 0, 2], (0.3, 0.6))
    backrest = eased(distances[:, 1] / stature, _BACKREST) * eased(
        dot(normals[:, 1], facing), (-0.5, -0.2)
    )
    is_settled, ease = eased(_speed(aboard.root, take), _SETTLED), round(take.rate / 6)
    leaning = (signals.rounded(each * is_settled, ease) for each in (seat, backrest))
    return *hand_contacts.touching(take, environment), *leaning


def _stride(shape: CollisionProxy, rate: float) -> Array:
    """Judge whether the feet pass each other as in a gait, on the spot or not."""
    forward = hand_contacts.facing(shape.hips)
    apart = dot(shape.ankles[:, 0] - shape.ankles[:, 1], forward) / shape.pose.figure.size
    signs = np.column_stack([np.abs(signals.velocity(apart, rate)), apart, np.abs(apart)])
    speed, lead, gap = signals.local_mean(signs, round(rate / 2)).T
    return eased(speed, _STRIDING) * eased(np.abs(lead) / (gap + TINY), _ONE_LEADS)


def _pumping(shape: CollisionProxy, rate: float) -> Array:
    """Judge whether the hands pass each other, as a jogger's do however close they are held."""
    forward = hand_contacts.facing(shape.shoulders)
    lead = dot(shape.wrists[:, 0] - shape.wrists[:, 1], forward) / shape.stature
    swing = lead - signals.local_mean(lead, round(rate / 2))
    return eased(np.sqrt(signals.local_mean(swing**2, round(rate / 2)).clip(0)), _PUMPING)


def _strikes(shape: CollisionProxy, chest: Array, stride: Array, rate: float) -> Array:
    """Find where each hand is held out, thrust, raised or swung, other than by a gait."""
    arm, is_afoot = shape.pose.figure.arm_length, stride[:, None]
    reaches = (shape.wrists - shape.shoulders) / arm
    own, extension = rotation.unrotate(chest[:, None], reaches), norm(reaches)
    # Who bends down to a thing holds the arm out from the chest, though it hangs in the world.
    is_bent = eased(hand_contacts.uprightness(shape), _BENT_DOWN)
    height = reaches[..., 2] + is_bent * np.maximum(own[..., 2] - reaches[..., 2], 0)
    is_lifted = eased(height, _LIFTED) * (1 - is_afoot)
    is_lifted += (
        eased(reaches[..., 2], _LIFTED_IN_STRIDE) * eased(-own[..., 1], (0, 0.3)) * is_afoot
    )
    thrust = eased(extension - signals.local_mean(extension, round(rate)), _THRUST)
    is_out = np.maximum(eased(extension, _EXTENDED), thrust * (1 - is_afoot)) * is_lifted

    across = unit(shape.shoulders[:, :1] - shape.shoulders[:, 1:])
    aside = np.abs(dot(shape.wrists - shape.shoulders.mean(axis=1, keepdims=True), across)) / arm
    is_waving = eased(aside, _WAVING) * eased(reaches[..., 2], (-0.05, 0.1))
    speed = signals.moving_average(norm(signals.velocity(reaches, rate)), round(rate / 30))
    clues = is_out, eased(reaches[..., 2], _RAISED), is_waving, eased(speed / (1 + is_afoot), _FAST)
    return signals.envelope(np.max(clues, axis=0), round(_STRIKE_SECONDS * rate)).clip(0, 1)


def _attention(shape: CollisionProxy, kinetics: Kinetics, is_busy: Array, supports: Array) -> Array:
    """Judge whether there is something to look at: in any action, or with a hand at the ready."""
    rate = kinetics.source.rate
    heights = (shape.wrists - shape.shoulders)[..., 2] / shape.pose.figure.arm_length
    is_ready = eased(heights, _READY) * eased(np.abs(hand_contacts.ahead(shape)), _OFF_THE_SIDE)
    is_ready = np.maximum(
        is_ready.T,
        eased(norm(np.subtract(*shape.wrists.swapaxes(0, 1))) / shape.stature, _TOGETHER),
    ).T
    turning = 2 * norm(signals.velocity(rotation.continuous(kinetics.source.rotations), rate))
    is_lively = eased(signals.moving_average(turning.mean(axis=1), round(rate / 10)), _LIVELY)
    is_watching = np.max([is_busy, is_lively, (is_ready * (1 - supports)).max(axis=1)], axis=0)
    # Who pushes with both arms lets the head hang between them.
    is_pushing = (
        eased(hand_contacts.uprightness(shape), _LEANING) * eased(heights, _PUSHING) * supports
    )
    is_watching *= 1 - is_pushing.min(axis=1)
    return signals.envelope(is_watching, round(_WATCHING_SECONDS * rate)).clip(0, 1)


def _speed(points: Array, take: Take) -> Array:
    velocity = signals.moving_average(signals.velocity(points, take.rate), round(take.rate / 6))
    return norm(velocity) / take.figure.stature
