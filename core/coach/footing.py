"""Standing the coach's posed body on the floor. Lengths are for a grown person."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import rotation, signals
from ..arrays import TINY, Array, Z, angle_between, cross, norm, unit
from ..contact.detection import Contacts
from ..contact.foot_lock import lock_feet, lock_headings
from ..contact.footsteps import Footsteps
from ..skeleton.collision import CollisionProxy
from ..skeleton.take import Take
from . import joints
from .posing import turned
from .script import ScriptPosture, through_keys

_STEP = 0.15  # m: feet that part by less only tell of other proportions or a sensor's errors
_HOP = 0.35  # m: the same, for feet that both move
_ONE_SIDED = 0.3  # of the further foot's move: if the other moves less, only one foot steps
_FLAT = np.radians(25)  # a foot that is pitched less was meant to lie flat
_TIPPED = np.radians(50)  # a foot that is pitched more is on its toes or its heel
_PIVOT = np.radians(75)  # a planted foot that turns further is meant to
_EASE_SECONDS = 0.1  # rounds the pelvis's path where the lowest part changes
_MOST_TILT = np.radians(6)  # feet that need more are not merely uneven


def lowest_point(take: Take) -> Array:
    """The height `(frames,)` of the soles, or of what a body kneels, leans or lies on."""
    return np.minimum(take.soles()[..., 2].min(axis=(1, 2)), CollisionProxy.of(take).lowest_limb())


def ground(take: Take, keys: Take, postures: Sequence[ScriptPosture], is_free: Array) -> Take:
    """Stand a take on the floor, starting at the origin and facing -Y, and lock its feet.

    `take` passes through `keys`, the poses of `postures`. The legs' angles place the pelvis.
    `is_free` tells, by side, the ankles that may give way to the floor.
    """
    size = take.figure.size
    stamps = np.array([posture.time for posture in postures])
    times = stamps[0] + np.arange(len(take)) / take.rate
    places = size * np.array([[p.place[0], -p.place[1], 0.0] for p in postures])
    is_down = Contacts.of_poses(keys, lowest_point(keys)).feet
    is_planted = np.array([posture.planted for posture in postures]) & is_down
    stays, steps = _find_steps(replace(keys, root=places), is_planted)
    position = np.interp(times, stamps, np.arange(len(stamps)))
    span = np.minimum(position.astype(int), len(stays) - 1)
    is_held = stays[span] | (np.isclose(position, span)[:, None] & stays[np.maximum(span - 1, 0)])
    is_held[0] = stays[0]

    is_flat = is_held & is_free & ~_is_pivoting(take, is_held)
    take = _flatten_feet(take, is_flat, through_keys(stamps, is_planted * 1.0, times) * is_free)
    radius = round(_EASE_SECONDS * take.rate / 2)
    take = _level_feet(take, signals.envelope(is_held.all(axis=1) * 1.0, 2 * radius))
    lift = size * through_keys(stamps, np.array([posture.lift for posture in postures]), times)
    root = _root_path(take, through_keys(stamps, places, times), stays[span[:-1]])
    root[:, 2] = lift - lowest_point(take)
    take = replace(take, root=signals.moving_average(root, radius))

    planted = np.dstack([is_flat, is_held])
    contacts = Contacts(planted, take.soles()[..., 2].min(axis=2))
    frames = np.rint((stamps - stamps[0]) * take.rate).astype(int).clip(max=len(take) - 1)
    spans = [(f, *frames[k : k + 2]) for k, f in np.argwhere(steps) if frames[k] < frames[k + 1]]
    return lock_feet(take, Footsteps.over(take, spans).lift_feet(contacts, take.rate))


def _find_steps(keys: Take, is_planted: Array) -> tuple[Array, Array]:
    """Find the feet that stay from each key to the next, and those that step: `(spans, 2)`."""
    is_on = is_planted[1:] & is_planted[:-1]
    moves = np.diff(keys.heads[:, keys.figure.pair("foot"), :2], axis=0) / keys.figure.size
    gone, parting = norm(moves), norm(moves[:, 0] - moves[:, 1])
    is_one_sided = gone.min(axis=1) < _ONE_SIDED * gone.max(axis=1)
    is_step = is_on.all(axis=1) & (parting > np.where(is_one_sided, _STEP, _HOP))
    steps = is_step[:, None] & (gone >= 0.8 * gone.max(axis=1, keepdims=True))
    return is_on & ~steps, steps


def _root_path(take: Take, places: Array, stays: Array) -> Array:
    """Carry the pelvis over the feet that stay. With none, it goes from place to place."""
    slips = np.diff(take.soles()[:, :, 1], axis=0) * stays[..., None]
    count = stays.sum(axis=1, keepdims=True)
    moves = np.where(count, -slips.sum(axis=1) / np.maximum(count, 1), np.diff(places, axis=0))
    return np.vstack([np.zeros(3), np.cumsum(moves, axis=0)])


def _is_pivoting(take: Take, is_held: Array) -> Array:
    """Find the stances `(frames, 2)` in which a foot clearly turns, and so stands on its ball."""
    is_pivoting = np.zeros_like(is_held)
    for side, foot in enumerate(take.figure.pair("foot")):
        heading = np.unwrap(joints.heading_of(take.world[:, foot]))
        for start, stop in zip(*signals.runs(is_held[:, side]), strict=True):
            is_pivoting[start:stop, side] = np.ptp(heading[start:stop]) > _PIVOT
    return is_pivoting


def _flatten_feet(take: Take, is_flat: Array, shares: Array) -> Take:
    """Lay each foot flat by its share `(frames, 2)`, unless it is clearly on its toes or heel."""
    feet = take.figure.pair("foot")
    turns = lock_headings(take.world[:, feet], is_flat, take.rate)
    flat = rotation.multiply(rotation.between(rotation.rotate(turns, Z), Z), turns)
    pitch = angle_between(rotation.unrotate(turns, Z) * [0, 1, 1], Z)
    turns = rotation.slerp(turns, flat, shares * signals.eased(pitch, (_TIPPED, _FLAT)))
    return turned(take, dict(zip(feet, turns.swapaxes(0, 1), strict=True)))


def _level_feet(take: Take, shares: Array) -> Take:
    """Tilt the pelvis and the legs, by a share for each frame, until the feet are equally low.

    Left to the foot lock's IK, a straight knee would bend by 18° to make up 1 cm.
    """
    feet, chest = take.figure.pair("foot"), take.figure.bone("chest")
    across = cross(Z, take.heads[:, feet[1]] - take.heads[:, feet[0]])
    slope = np.diff(take.soles()[..., 2].min(axis=2))[:, 0] / (norm(across) + TINY)
    angle = shares * _MOST_TILT * np.tanh(slope / _MOST_TILT)
    pelvis = rotation.multiply(
        rotation.from_rotvec(angle[:, None] * unit(across)), take.world[:, 0]
    )
    return turned(take, {0: pelvis} | {bone: take.world[:, bone] for bone in (*feet, chest)})
