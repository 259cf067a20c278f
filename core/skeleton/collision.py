"""The room that a body takes, as a few capsules, and how to keep points out of it and the floor.

Nothing here looks beyond one frame. A point may stay as deep as the source has it.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, Z, dot, norm
from . import roles
from .take import Take

# In statures. The radii are of the head, the trunk's two halves and the thighs.
_RADII = np.array([0.058, 0.057, 0.057, 0.04, 0.04])
_LIMB_RADIUS = 0.02
_FINGERS = 0.08
CUSHION = 0.018  # the distance over which a point is slowed
_ABOVE_SOLE = 0.045
_UNEVEN = 0.025  # what lies this near the floor may be lying on it
_STEPS = 3


@dataclass(frozen=True)
class CollisionProxy:
    """A take's joints, `(frames, 2, 3)` left and right, which carry the capsules."""

    head: Array
    shoulders: Array
    elbows: Array
    wrists: Array
    fingers: Array
    hips: Array
    knees: Array
    ankles: Array
    stature: float

    @classmethod
    def of(cls, take: Take) -> CollisionProxy:
        figure = take.figure
        shoulders, elbows, wrists, *legs = (
            take.heads[:, figure.pair(part)] for part in (*roles.ARM[1:], *roles.LEG[:3])
        )
        palms = rotation.rotate(take.world[:, figure.pair("hand")], -_FINGERS * figure.stature * Z)
        head, (hips, knees, ankles) = figure.skull(take.world, take.heads), legs
        return cls(
            head, shoulders, elbows, wrists, wrists + palms, hips, knees, ankles, figure.stature
        )

    @property
    def trunk(self) -> Array:
        """`(frames, 5, 3)`: the parts of it that can lie on the floor."""
        return np.hstack([self.head, self.shoulders, self.hips])

    @cached_property
    def floor(self) -> Array:
        """`(frames,)`: the height of the lowest part. In the air that errs on the safe side."""
        limbs = np.hstack([self.elbows, self.wrists, self.fingers, self.knees])
        parts = (self.trunk, _RADII[0]), (limbs, _LIMB_RADIUS), (self.ankles, _ABOVE_SOLE)
        return np.min([p[..., 2].min(axis=1) - r * self.stature for p, r in parts], axis=0)

    @cached_property
    def capsules(self) -> Array:
        """`(2, frames, 5, 3)`: both ends of each."""
        chest = self.shoulders.mean(axis=1, keepdims=True)
        ribs = 0.35 * self.shoulders + 0.5 * chest + 0.15 * self.hips.mean(axis=1, keepdims=True)
        waist = 0.8 * self.hips + 0.2 * self.hips[:, ::-1]
        return np.array(
            [np.hstack([self.head, waist, self.hips]), np.hstack([self.head, ribs, self.knees])]
        )


def overrun(wanted: Array, room: Array, cushion: float) -> Array:
    """What to take off a `wanted` move so that it eases to a stop within `room`."""
    soft = np.clip(room, TINY, cushion)
    into = np.maximum(wanted - np.maximum(room, 0) + soft, 0)
    return into**2 / (into + soft)


def joined(pushes: Array) -> Array:
    """One push for the `(..., n, 3)` that act on one thing. Equal ones do not add up."""
    sizes = norm(pushes)
    return pushes.sum(axis=-2) * (sizes.max(axis=-1) / (sizes.sum(axis=-1) + TINY))[..., None]


def out_of_floor(fresh: CollisionProxy, old: Array, new: Array, *, is_trunk: bool = False) -> Array:
    """`(frames, n)`: how far to lift points that have gone from `old` to `new`."""
    margin = ((_RADII[0] if is_trunk else _LIMB_RADIUS) + _UNEVEN) * fresh.stature
    room = old[..., 2] - fresh.floor[:, None] - margin
    return overrun((old - new)[..., 2], room, CUSHION * fresh.stature)


def out_of_body(fresh: CollisionProxy, tired: CollisionProxy, old: Array, new: Array) -> Array:
    """`(frames, n, 3)`: how to push points that have gone from `old` to `new`.

    They get there in steps, and slide round what they meet, so none passes through a thigh.
    """
    first, last = fresh.capsules, tired.capsules
    start, _ = distances(first, old)
    room, cushion = start - girths(fresh), CUSHION * fresh.stature
    push = np.zeros_like(old)
    for share in np.arange(1, _STEPS + 1) / _STEPS:
        (bases, tips), points = first + share * (last - first), old + share * (new - old) + push
        distance, along = distances((bases, tips), points)
        depth = overrun(start - distance, room, cushion)
        # As in `joined`, but with no vector for each pair of a point and a capsule.
        weights = depth * (depth.max(axis=2) / (depth.sum(axis=2) + TINY))[..., None]
        weights /= distance + TINY
        nearest = weights @ bases + (weights * along) @ (tips - bases)
        push += weights.sum(axis=2)[..., None] * points - nearest
    return push


def girths(shape: CollisionProxy) -> Array:
    """How near a hand or an elbow may come to each capsule's axis."""
    return (_RADII + _LIMB_RADIUS) * shape.stature


def distances(capsules: Array | tuple[Array, Array], points: Array) -> tuple[Array, Array]:
    """`(frames, points, capsules)`: to each axis, and how far along it the nearest place is."""
    bases, tips = capsules
    axes = tips - bases
    lengths = dot(axes, axes)[:, None] + TINY
    ahead = points @ axes.swapaxes(1, 2) - dot(bases, axes)[:, None]
    along = np.clip(ahead / lengths, 0, 1)
    to_base = dot(points, points)[..., None] + dot(bases, bases)[:, None]
    to_base -= 2 * points @ bases.swapaxes(1, 2)
    return np.sqrt(np.maximum(to_base + along * (along * lengths - 2 * ahead), 0)), along
