"""Tired timing: how much longer each moment of a take needs.

A move that is stretched in time by 1/√RC needs only RC of its torque. That is what its weakest
joint asks for, and the kind of moment decides how much of it is taken. Arrays are at the solver's
rate.
"""

from __future__ import annotations

import numpy as np

from ... import rotation, signals
from ...arrays import Array, norm
from ...body.model import GRAVITY
from ...body.segments import ALL_SEGMENTS, TIRING, pair
from ..settings.dials import Dial
from .analysis import Analysis
from .kinetics import RATE, Kinetics

OBEYING = 0.15
"""The legs' weakness from which on a keyed flight is wholly brought to obey gravity."""

_LONGEST = 0.9  # the most that any joint asks for: slower still is slow motion
_TURNING = 0.15, 0.9  # rad/s: from a joint that is held to one that makes the move
# The shares of that time which are taken.
_STILL = 0.3
_MOVING = 0.7, 0.95  # by a light and by a hard move
_RECOVERY = 0.2  # more, after a strike
_BEAT = 0.9  # more again, once that has come to rest
_SNAP = 0.9  # less, in the strike itself
CADENCE = 0.14  # of a step's time at a weakness of 1: tired steps are short, and hardly slower

_STRIKING = 3.5, 6.0  # limb lengths a second, from a gesture to a blow
_WITHDRAWING = -1.5, 0.0  # the same, towards the body: a hand that comes back strikes nothing
_KICKING = 0.25, 0.4  # m above the other foot, on a grown person
_AFTERMATH = np.array([5.0])  # rad/s of the spring by which a strike is felt: for half a second
_FALLING = 0.25, 0.5  # of gravity: from lowering oneself to dropping
_DROPPING = 0.9, 1.4  # m/s downwards that a fall reaches, and a bounce does not
_LOWER_JUMP = 0.45  # of a jump's height at a weakness of 1
_LEAPING = 0.5, 1.2  # m/s over the ground: a leap needs its whole flight to get across
_FLIGHT_DELAYS = -0.45, 0.25  # the furthest that a keyed flight is retimed to suit gravity
_SHORTEST_JUMP = 0.15  # seconds


def delays(analysis: Analysis, striding: Array, timing: Dial) -> Array:
    """Find how much longer each frame takes, as a share. A lower jump takes less."""
    kinetics, intent, weakness = analysis.kinetics, analysis.intent, analysis.weakness
    asked = _LONGEST * np.tanh((analysis.capacity.clip(1e-3) ** -0.5 - 1) / _LONGEST)
    local = rotation.continuous(kinetics.smooth.local_rotations()[:, ALL_SEGMENTS])
    moving = signals.envelope(signals.eased(2 * norm(signals.velocity(local, RATE)), _TURNING), 3)
    hardness = signals.envelope(analysis.hardness, 6)
    taken = moving * np.interp(hardness, (0, 1), _MOVING)
    delay = np.maximum((asked * taken).max(axis=1), _STILL * asked.mean(axis=1))

    snap = snaps(kinetics, intent.strikes, striding).max(axis=1) * (1 - intent.ignored)
    after = signals.spring_response(np.r_[0, signals.widened(snap, 2)][:, None], RATE, _AFTERMATH)
    after = np.minimum(2 * after[1:, 0], 1)
    at_rest = 1 - signals.eased(signals.envelope(limb_speeds(kinetics)[0].max(axis=1), 1), (0.3, 2))
    delay += asked[:, : len(TIRING)].max(axis=1) * after * (_RECOVERY + _BEAT * at_rest)
    delay *= 1 - _SNAP * signals.envelope(snap, 2)

    legs, heights = weakness[:, len(TIRING) :].mean(axis=1), centre_heights(kinetics)
    falling = signals.eased(_fall(heights) / GRAVITY, _FALLING)
    falling *= signals.eased(signals.widened(-signals.velocity(heights, RATE), 6), _DROPPING)
    delay *= 1 - signals.envelope(falling, 2)
    delay = timing * signals.rounded(delay + striding * (CADENCE * legs - delay), 1)

    is_flying = jumps(kinetics, striding)
    if not is_flying.any():
        return delay
    in_flight = _flight_delays(kinetics, is_flying, legs * np.minimum(timing, 1))
    return delay + signals.envelope(is_flying * 1.0, 2) * (in_flight - delay)


def snaps(kinetics: Kinetics, strikes: Array, stride: Array) -> Array:
    """Judge whether each hand and foot is being thrown at something, `(frames, 4)` from 0 to 1."""
    speeds, reaches = limb_speeds(kinetics)
    extending = signals.velocity(reaches, RATE)
    above = np.subtract(*kinetics.support.contacts.clearance.T) / kinetics.body.size
    kicking = signals.eased(np.outer(above, [1, -1]), _KICKING) * (stride[:, None] < 0.1)
    is_thrown = signals.eased(speeds, _STRIKING) * signals.eased(extending, _WITHDRAWING)
    return is_thrown * np.hstack([strikes, kicking])


def jumps(kinetics: Kinetics, stride: Array) -> Array:
    """Mark the frames in which the body flies between two stances, other than in a run."""
    contacts, heights = kinetics.support.contacts, centre_heights(kinetics)
    is_airborne = contacts.is_airborne(kinetics.smooth.root, RATE)
    is_airborne &= ~signals.throughout(
        is_airborne, np.isin(np.arange(len(heights)), (0, len(heights) - 1))
    )
    is_airborne &= stride < 0.5
    # Toes still push as the ball leaves the floor, and so the flight is where the body falls.
    is_falling = signals.closed(is_airborne & (_fall(heights) > _FALLING[1] * GRAVITY), round(RATE))
    return signals.lasting(is_airborne & is_falling, _SHORTEST_JUMP * RATE)


def centre_heights(kinetics: Kinetics) -> Array:
    return kinetics.smooth.centre_of_mass(kinetics.body)[:, 2]


def _fall(heights: Array) -> Array:
    return -signals.second_derivative(signals.extend(heights, 1), RATE)


def limb_speeds(kinetics: Kinetics) -> tuple[Array, Array]:
    """Measure how fast each hand and foot goes, and how far it reaches, in its limb's lengths."""
    joints = kinetics.smooth_joints
    ends, roots = (
        [*pair(arm), *pair(leg)] for arm, leg in (("hand", "foot"), ("upper_arm", "thigh"))
    )
    middles = [*pair("forearm"), *pair("shin")]
    lengths = norm(kinetics.body.offsets[ends]) + norm(kinetics.body.offsets[middles])
    paths = (joints[:, ends] - kinetics.smooth.root[:, None]) / lengths[:, None]
    reaches = norm(joints[:, ends] - joints[:, roots]) / lengths
    return norm(signals.velocity(paths, RATE)), reaches


def _flight_delays(kinetics: Kinetics, is_flying: Array, weakness: Array) -> Array:
    """Give each jump the time that gravity needs for it once it is lower, and fill the gaps."""
    heights, root = centre_heights(kinetics), kinetics.smooth.root
    starts, stops = signals.runs(is_flying)
    leaves, lands = starts[is_flying[starts]] - 1, stops[is_flying[starts]]
    peaks = np.maximum.reduceat(heights, np.column_stack([leaves, lands]).ravel())[::2]
    drops = np.maximum(peaks - heights[[leaves, lands],], 0)
    seconds = (lands - leaves) / RATE
    speeds = norm(
        (root[lands] - root[leaves])[:, :2] / seconds[:, None] - kinetics.support.contacts.belt[:2]
    )
    lost = (
        _LOWER_JUMP * weakness[leaves] * (1 - signals.eased(speeds, _LEAPING)) * drops.min(axis=0)
    )
    needed = np.sqrt(2 * (drops - lost) / GRAVITY).sum(axis=0)
    delay = np.clip(needed / seconds - 1, *_FLIGHT_DELAYS) * np.minimum(
        weakness[leaves] / OBEYING, 1
    )
    return np.interp(
        np.arange(len(heights)), np.column_stack([leaves, lands]).ravel(), delay.repeat(2)
    )
