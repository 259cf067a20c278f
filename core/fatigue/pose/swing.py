"""Smaller swings of the arms, where they serve nothing, as in a walk or a run."""

from __future__ import annotations

import numpy as np

from ... import kinematics, rotation, signals
from ...arrays import Array, cross, dot, unit
from ...body.segments import ALL_JOINTS, INDEX, PARENTS, UPPER, pair
from ..solve.kinetics import RATE, Kinetics
from .sag import Sag

SWINGING = [*pair("upper_arm"), *pair("forearm"), INDEX["spine"], INDEX["chest"]]
SWING_SECONDS = 0.6
"""How long either side a swing's middle is averaged: a slow walk's whole cycle, in all."""
LOST = 0.44
"""The share of a hand's swing that is lost at a weakness of 1."""

_SHARES = -0.4, 0.7  # of the way to a swing's middle; gravity may have taken too much already
_SLIGHT = 0.01  # metres: a swing that is smaller is not worth correcting
_SHOULDERS = [ALL_JOINTS.index(f"shoulder.{side}") for side in "LR"]
_CARRYING_HANDS = kinematics.subtrees(PARENTS)[np.ix_(SWINGING, pair("hand"))]


def towards_middles(local: Array, middles: Array, shares: Array) -> Array:
    """Turn the `SWINGING` joints towards their middles, by `(frames, 2)` shares for the arms."""
    turns = np.zeros((len(local), UPPER, 3))
    back = rotation.turn_from(local, middles)
    shares = np.column_stack([shares, shares, *[shares.mean(axis=1)] * 2])
    turns[:, SWINGING] = back * shares[..., None]
    turns[:, pair("forearm"), 1:] = 0  # a hinge
    turns[:, SWINGING[4:], :2] = 0  # of the trunk, only the twist is the arms' swing
    return turns


def narrowed(kinetics: Kinetics, turns: Array, weakness: Array, idle: Array) -> Array:
    """Add to a sag's `turns` what makes the hands lose `LOST` of their swing, where `idle`.

    The sag has changed that swing already: a walker's arms fall inwards, and a runner's get longer.
    """
    source, joints, radius = kinetics.smooth, kinetics.smooth_joints, round(SWING_SECONDS * RATE)
    local = rotation.continuous(source.local_rotations().take(SWINGING, 1))
    middles, hands = unit(signals.local_mean(local, radius)), joints[:, pair("hand")]
    levers = hands[:, None] - joints[:, SWINGING, None]
    whole = Sag.about_world_axes(towards_middles(local, middles, np.ones_like(idle)), source)
    gains = np.einsum("fjhd,jh->fhd", cross(whole[:, SWINGING, None], levers), _CARRYING_HANDS)
    sagged = Sag(turns, 0 * source.root, 0 * hands).on_upper_body(source)
    moves = sagged.positions_of(kinetics.body, pair("hand")) - hands
    swings, moves, gains = (
        path - signals.local_mean(path, radius)
        for path in (hands - source.root[:, None], moves, gains)
    )
    # Least squares, over each swing, for the share of `whole` that does it.
    wanted = -LOST * weakness[:, _SHOULDERS, None] * swings - moves
    fit, size = (signals.local_mean(dot(each, gains), radius) for each in (wanted, gains))
    shares = np.clip(fit / (size + _SLIGHT**2), *_SHARES) * weakness[:, _SHOULDERS].any(axis=0)
    return turns + towards_middles(local, middles, idle * shares)
