"""Detect whether a body is on its legs, or on a seat, its knees, its back, a bar or the water.

A clip does not show what is around it, so this goes by what legs alone could not do. In doubt they
do not bear: a pelvis that fails to sink is a smaller fault than one that sinks through a chair.

Each test gives a doubt that the legs bear, `(frames,)` from 0 to 1. Lengths and speeds are those of
a grown person. Over the span of a pair of constants, a doubt grows from none to certain.
"""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import Array, X, Z, cross, norm, unit
from ..body.motion import Motion
from ..body.segments import INDEX, pair
from ..contact.detection import Contacts, pitch
from ..signals import eased, lasting, throughout

_KNEES_DOWN = (0.13, 0.09)  # metres: a knee so low is knelt on
_TRUNK_DOWN = (0.22, 0.16)  # metres: a trunk so low lies or sits on the ground
_HANDS_DOWN = 0.12  # metres: a lower hand bears the body, if no foot does
_BEHIND_THE_FEET = (0.02, 0.07)  # metres: a centre of mass so far back would topple
_FAR_BEHIND = (0.1, 0.4)  # metres, with low hips and with any: a seat, however briefly seen
_LOW_HIPS = 0.7  # metres: lower hips squat or sit
_ALOFT = 0.1  # metres: what is higher is clear of the floor, or of the head
_SLOW = 0.45  # m/s: faster hips are only passing through a pose
_SETTLED = 0.15  # m/s: slower hips have not left their seat
_STILLER = 0.02  # m/s by which hands must be stiller than feet, to be what holds the body
_SITTING_SECONDS = 0.35  # a body may be behind its feet for less, and catch itself
_HOVERING_SECONDS = 0.5  # off the ground for longer without falling, it is held up
_DANGLING_SECONDS = 0.8  # a shorter spell on tiptoe, or with hands up, is only a reach
_LONGEST_FLIGHT_SECONDS = 1.2  # no jump lasts longer
_SHORTEST_STAND_SECONDS = 1.0  # a shorter lull between doubts is not worth sinking for
_STROKE_SECONDS = 2.0  # a swimmer's feet may seem planted for a part of each stroke
_EASE_SECONDS = 0.1  # a quicker change reads as a pop
# The cosine of the lean from the feet to the centre of mass, at which legs cannot hold it.
_TOPPLED = (np.cos(np.radians(50)), np.cos(np.radians(65)))
_POINTED = np.sin(np.radians(30))  # the sine of a foot's pitch: a steeper one is on nothing flat
_FALLING = 0.6  # of the body's weight: with less lift, nothing holds it up
# A seat may be straight behind the pelvis, or to either side of that.
_REARWARD = rotation.from_rotvec(np.radians([[-45], [0], [45]]) * Z)
_TRUNK = [INDEX[name] for name in ("pelvis", "chest", "head")]


def weight_on_legs(
    motion: Motion,
    joints: Array,
    centre: Array,
    soles: Array,
    lift: Array,
    size: float,
    contacts: Contacts,
) -> Array:
    """Estimate how far the legs bear the body, `(frames,)` from 0 to 1.

    `centre` is the centre of mass. `soles`, `lift` and `size` are as for `Contacts.find`.
    """
    rate, is_planted, lowest = motion.rate, contacts.is_grounded, soles[..., 2].min(axis=(1, 2))
    ground = np.where(is_planted, lowest, np.minimum(contacts.floor, lowest))
    heights = (joints[..., 2] - ground[:, None]) / size
    is_low, is_aloft = heights[:, 0] < _LOW_HIPS, lowest - contacts.floor > _ALOFT * size
    # A pose that only hangs shows no floor, so for hanging alone the scene's zero counts as one.
    may_hang = is_aloft | (np.abs(contacts.floor) > _ALOFT * size)
    feet = soles - centre[:, None, None]
    hip_speed, foot_speeds, hand_speeds = (
        norm(signals.velocity(points, rate) - contacts.belt) / size
        for points in (motion.root, soles, joints[:, pair("hand")])
    )
    doubts = (
        _lying(heights, feet, lift, is_planted, rate),
        _adrift(soles, lift, is_planted, is_low, rate),
        _sitting(motion, feet / size, hip_speed, is_low, is_aloft),
        _hanging(heights, foot_speeds, hand_speeds, may_hang, rate),
    )
    doubt = _close_gaps(np.max(doubts, axis=0), _SHORTEST_STAND_SECONDS * rate)
    return (1 - signals.envelope(doubt, round(_EASE_SECONDS * rate))).round(9)


def _lying(heights: Array, feet: Array, lift: Array, is_planted: Array, rate: float) -> Array:
    """Detect another part on the ground, or a body that is beside its feet and does not fall.

    `heights` are the joints' above the ground, and `feet` the soles from the centre of mass.
    """
    knees, trunk, hands = (
        heights[:, joints].min(axis=1) for joints in (pair("shin"), _TRUNK, pair("hand"))
    )
    uprightness = unit(-feet.mean(axis=2))[..., 2].max(axis=1)
    is_held_up = signals.moving_average(lift, round(_EASE_SECONDS * rate)) > _FALLING
    doubts = (
        eased(knees, _KNEES_DOWN),
        eased(trunk, _TRUNK_DOWN),
        (hands < _HANDS_DOWN) & ~is_planted,
        eased(uprightness, _TOPPLED) * is_held_up,
    )
    return np.max(doubts, axis=0)


def _adrift(soles: Array, lift: Array, is_planted: Array, is_low: Array, rate: float) -> Array:
    """Detect a body off the ground for longer than a jump, or afloat on pointed feet."""
    is_pointed = (pitch(soles).min(axis=1) > _POINTED) & ~is_low
    is_held_up = lift > _FALLING
    is_adrift = (
        lasting(~is_planted, round(_LONGEST_FLIGHT_SECONDS * rate))
        | lasting(~is_planted & is_held_up, round(_HOVERING_SECONDS * rate))
        | lasting(is_pointed & is_held_up, round(_DANGLING_SECONDS * rate))
    )
    return _close_gaps(is_adrift * 1.0, _STROKE_SECONDS * rate)


def _sitting(motion: Motion, feet: Array, speed: Array, is_low: Array, is_aloft: Array) -> Array:
    """Detect a seat: without one, a body that stays behind its feet would fall.

    A squat keeps over them. `feet` are the soles from the centre of mass, and `speed` the hips'.
    """
    frames = round(_SITTING_SECONDS * motion.rate)
    ahead = unit(cross(rotation.rotate(motion.rotations[:, 0], X), Z))
    reaches = rotation.rotate(_REARWARD, ahead[:, None]) @ feet.reshape(-1, 4, 3).swapaxes(1, 2)
    distance = reaches.min(axis=2).max(axis=1)
    behind = eased(distance, _BEHIND_THE_FEET)
    stays = (behind > 0) & (speed < _SLOW)
    # A clip that sits down may end as it arrives, and one that gets up may leave at once.
    is_far = distance > np.where(is_low, *_FAR_BEHIND)
    at_ends = np.zeros(len(speed), bool)
    at_ends[[0, -1]] = True
    doubt = behind * (lasting(stays, frames) | throughout(behind > 0, at_ends & is_far))
    is_perched = lasting(is_low & is_aloft & (speed < _SLOW), frames)
    # Sitters lean forward and tuck their feet in, but their hips stay where they are.
    return np.maximum(doubt, is_perched | throughout(is_low & (speed < _SETTLED), doubt == 1))


def _hanging(
    heights: Array, foot_speeds: Array, hand_speeds: Array, is_aloft: Array, rate: float
) -> Array:
    """Detect raised hands that are stiller than the feet, since what holds a body keeps still."""
    hands = heights[:, pair("hand")].min(axis=1)
    is_raised = hands > heights[:, INDEX["chest"]]
    is_overhead = hands > heights[:, INDEX["head"]] + _ALOFT
    lead = foot_speeds.min(axis=(1, 2)) - hand_speeds.max(axis=1)
    lead = signals.moving_average(lead, round(_SITTING_SECONDS * rate))
    margin = np.where(is_aloft & is_overhead, -_STILLER, _STILLER)
    return lasting(is_raised & (lead > margin), round(_DANGLING_SECONDS * rate))


def _close_gaps(doubt: Array, frames: float) -> Array:
    """Carry a doubt over lulls that are shorter than `frames`."""
    return signals.closed(doubt, round(frames / 2))
