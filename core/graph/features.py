"""Frames as vectors whose distance says how badly a cut between them would show."""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import Array
from ..motion.root_motion import RootMotion, in_space, on_ground
from ..skeleton.take import Take

# About how far, in metres, a radian at each joint moves what the eye follows.
_LIMBS = {"thigh": 0.3, "shin": 0.2, "foot": 0.1, "upper_arm": 0.16, "forearm": 0.1, "hand": 0.02}
_TRUNK = {"pelvis": 0.25, "spine": 0.15, "chest": 0.3, "head": 0.1}
_FEET = 0.6
# A speed counts as the distance that it covers in this many seconds.
_ROOT_SECONDS, _FEET_SECONDS, _HANDS_SECONDS, _TURN_SECONDS = 0.15, 0.07, 0.035, 0.05
_CONTACT = 0.1


def features(take: Take, travel: RootMotion, contacts: Array) -> Array:
    """`(frames, n)`, whatever the take's place, heading and size."""
    figure, heads = take.figure, take.heads
    facing = np.exp(-1j * travel.heading)[:, None]

    def as_seen(vectors: Array) -> Array:
        return (in_space(on_ground(vectors) * facing) + vectors * [0, 0, 1]) / figure.size

    def velocity(points: Array) -> Array:
        return as_seen(np.gradient(points, axis=0)) * take.rate

    place, root = in_space(travel.ground)[:, None], take.root[:, None]
    feet, hands = (heads[:, figure.pair(part)] for part in ("foot", "hand"))
    support = signals.moving_average(contacts.any(axis=2).astype(float), 1)
    columns = (
        _rotations(take, travel),
        as_seen(root - place),
        as_seen(feet - place) * _FEET,
        velocity(root) * _ROOT_SECONDS,
        velocity(feet) * _FEET_SECONDS,
        velocity(hands - root) * _HANDS_SECONDS,
        np.gradient(travel.heading) * take.rate * _TURN_SECONDS,
        support * _CONTACT,
    )
    return np.hstack([column.reshape(len(take), -1) for column in columns], dtype=np.float32)


def bearing(vectors: Array) -> Array:
    """The columns that say how the body is held, as against where it is in its stride."""
    return vectors[:, : 3 * (2 * len(_LIMBS) + len(_TRUNK) + 1)]


def _rotations(take: Take, travel: RootMotion) -> Array:
    """Two of these differ by the sine of half the angle between them, as in equation 10."""
    figure = take.figure
    limbs = [bone for part in _LIMBS for bone in figure.pair(part)]
    trunk = [figure.roles.get(part, figure.roles["spine"]) for part in _TRUNK]
    heading = rotation.from_rotvec(travel.heading[:, None, None] * [0.0, 0.0, 1.0])
    turns = np.hstack([take.rotations[:, limbs], rotation.relative(heading, take.world[:, trunk])])
    levers = np.r_[np.repeat(list(_LIMBS.values()), 2), list(_TRUNK.values())]
    return 2 * turns[..., 1:] * np.copysign(levers, turns[..., 0])[..., None]
