"""The body's collision proxy: the room that a posed figure takes.

It comes at two levels of detail, on the same joints. Five `capsules` keep a tired body's arms out
of its trunk and thighs. Chains of `Spheres` keep the whole body clear of a set and on the floor.
Nothing here looks beyond one frame.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, Y, Z, norm
from .figure import Figure

# In statures, for the capsules.
_RADII = np.array([0.058, 0.057, 0.057, 0.04, 0.04])  # the head, the trunk's halves, the thighs
LIMB_RADIUS = 0.02  # about a wrist's
_FINGERS = 0.08  # from the wrist to fingers that are half curled
CUSHION = 0.018  # a point is slowed over this distance, as a hard stop would pop
_ABOVE_SOLE = 0.045  # an ankle's height on a flat foot
_UNEVEN = 0.025  # what lies this near the floor may be lying on it
_STEPS = 3  # a point moves in this many, so that it does not tunnel through a thigh

# In metres on a grown person: the radii of the spheres along each part, from its upper joint.
_SPHERES = {
    "trunk": (0.13, 0.125, 0.13, 0.13),
    "upper_arm": (0.055, 0.05, 0.047, 0.045),
    "forearm": (0.043, 0.042, 0.038, 0.034, 0.03),
    "hand": (0.027, 0.025, 0.022),
    "thigh": (0.085, 0.08, 0.07, 0.065),
    "shin": (0.06, 0.058, 0.055, 0.048, 0.043),
    "foot": (0.045, 0.04, 0.035),
}


class Posed(Protocol):
    """A figure's bones in the world, with any leading axes: a `Take`, or a director's `Posture`."""

    @property
    def figure(self) -> Figure: ...
    @property
    def root(self) -> Array: ...
    @property
    def world(self) -> Array: ...
    @property
    def heads(self) -> Array: ...


class Spheres(NamedTuple):
    """Spheres with centres `(..., n, 3)` and radii `(n,)`. Adding two sets joins them."""

    centres: Array
    radii: Array

    def __add__(self, other: Any) -> Spheres:
        centres = np.concatenate([self.centres, other.centres], axis=-2)
        return Spheres(centres, np.r_[self.radii, other.radii])


def _joints(part: str) -> cached_property[Array]:
    return cached_property(lambda self: self.pose.heads.take(self.pose.figure.pair(part), axis=-2))


@dataclass(frozen=True)
class CollisionProxy:
    """A pose's joints, `(frames, 2, 3)` left and right, and the shapes that they carry."""

    pose: Posed

    shoulders, elbows, wrists = map(_joints, ("upper_arm", "forearm", "hand"))
    hips, knees, ankles = map(_joints, ("thigh", "shin", "foot"))

    @classmethod
    def of(cls, pose: Posed) -> CollisionProxy:
        return cls(pose)

    @property
    def stature(self) -> float:
        return self.pose.figure.stature

    @cached_property
    def head(self) -> Array:
        """The middle of the skull: `(frames, 1, 3)`."""
        return self.pose.figure.skull(self.pose.world, self.pose.heads)

    @cached_property
    def arm_lengths(self) -> tuple[Array, Array]:
        """The lengths of the upper arms and of the forearms, which a rig may stretch."""
        return norm(self.elbows - self.shoulders), norm(self.wrists - self.elbows)

    @cached_property
    def arm_spans(self) -> Array:
        """The distance from each shoulder to its wrist."""
        return norm(self.wrists - self.shoulders)

    @cached_property
    def fingers(self) -> Array:
        hands = self.pose.world[..., self.pose.figure.pair("hand"), :]
        return self.wrists + rotation.rotate(hands, -_FINGERS * self.stature * Z)

    @property
    def trunk(self) -> Array:
        """The points of the trunk and the head that can lie on the floor: `(frames, 5, 3)`."""
        return np.hstack([self.head, self.shoulders, self.hips])

    @cached_property
    def floor(self) -> Array:
        """The height of the lowest part, `(frames,)`. In the air that errs on the safe side."""
        limbs = np.hstack([self.elbows, self.wrists, self.fingers, self.knees])
        parts = (self.trunk, _RADII[0]), (limbs, LIMB_RADIUS), (self.ankles, _ABOVE_SOLE)
        return np.min([p[..., 2].min(axis=1) - r * self.stature for p, r in parts], axis=0)

    @cached_property
    def capsules(self) -> Array:
        """Both ends of each capsule: `(2, frames, 5, 3)`."""
        other_shoulders, other_hips = (each.take([1, 0], 1) for each in (self.shoulders, self.hips))
        ribs = 0.6 * self.shoulders + 0.25 * other_shoulders + 0.075 * (self.hips + other_hips)
        waist = 0.8 * self.hips + 0.2 * other_hips
        return np.array(
            [np.hstack([self.head, waist, self.hips]), np.hstack([self.head, ribs, self.knees])]
        )

    def arm_spheres(self, hand: str) -> Spheres:
        """Fill one arm with spheres, from the shoulder to the knuckles."""
        return self._limb(hand, ("upper_arm", "forearm", "hand"), -0.09 * self.pose.figure.size * Z)

    def leg_spheres(self) -> Spheres:
        """Fill both legs with spheres, from the hips to the toes."""
        toes = self.pose.figure.soles[:, 1] + 0.04 * self.pose.figure.size * (Z - Y)
        parts = "thigh", "shin", "foot"
        return self._limb("foot.L", parts, toes[0]) + self._limb("foot.R", parts, toes[1])

    def trunk_spheres(self) -> Spheres:
        """Fill the trunk and the head with spheres."""
        pose, size, bone = self.pose, self.pose.figure.size, [self.pose.figure.bone("head")]
        skull = rotation.rotate(pose.world[..., bone, :], size * (0.08 * Z - 0.02 * Y))
        head = Spheres(pose.heads[..., bone, :] + skull, np.array([0.115 * size]))
        return self._along("trunk", pose.root, self.shoulders.mean(axis=-2)) + head

    def spheres(self) -> Spheres:
        """Fill the whole body with spheres."""
        arms = self.arm_spheres("hand.L") + self.arm_spheres("hand.R")
        return self.trunk_spheres() + self.leg_spheres() + arms

    def lowest_limb(self) -> Array:
        """The height `(frames,)` of the lowest hip, knee, shoulder, elbow or wrist, with flesh."""
        figure, heights = self.pose.figure, self.pose.heads[..., 2]
        parts = "thigh", "shin", "upper_arm", "forearm", "hand"
        lows = [heights[:, figure.pair(p)] - _SPHERES[p][0] * figure.size for p in parts]
        return np.min(lows, axis=(0, 2))

    def _limb(self, end: str, parts: tuple[str, str, str], tip: Array) -> Spheres:
        bones = self.pose.figure.limb(end)
        joints = [self.pose.heads[..., bone, :] for bone in bones]
        joints.append(joints[2] + rotation.rotate(self.pose.world[..., bones[2], :], tip))
        upper, lower, last = map(self._along, parts, joints, joints[1:])
        return upper + lower + last

    def _along(self, part: str, start: Array, end: Array) -> Spheres:
        radii = self.pose.figure.size * np.array(_SPHERES[part])
        shares = np.linspace(0, 1, len(radii), endpoint=part in ("hand", "foot"))[:, None]
        return Spheres(start[..., None, :] + shares * (end - start)[..., None, :], radii)


def overrun(wanted: Array, room: Array, cushion: float) -> Array:
    """Find what to take off a `wanted` move so that it eases to a stop within `room`."""
    soft = np.clip(room, TINY, cushion)
    into = np.maximum(wanted - np.maximum(room, 0) + soft, 0)
    return into**2 / (into + soft)


def joined(pushes: Array) -> Array:
    """Combine the pushes `(..., n, 3)` that act on one thing. Equal ones do not add up."""
    sizes = norm(pushes)
    return pushes.sum(axis=-2) * (sizes.max(axis=-1) / (sizes.sum(axis=-1) + TINY))[..., None]


def out_of_floor(fresh: CollisionProxy, old: Array, new: Array, *, is_trunk: bool = False) -> Array:
    """Find how far `(frames, n)` to lift points that have gone from `old` to `new`.

    A point may stay as deep as the `fresh` pose has it.
    """
    margin = ((_RADII[0] if is_trunk else LIMB_RADIUS) + _UNEVEN) * fresh.stature
    room = old[..., 2] - fresh.floor[:, None] - margin
    return overrun((old - new)[..., 2], room, CUSHION * fresh.stature)


def out_of_body(fresh: CollisionProxy, tired: CollisionProxy, old: Array, new: Array) -> Array:
    """Find the pushes `(frames, n, 3)` for points that have gone from `old` to `new`."""
    return BodyClearance(fresh, old).pushes(tired, new)


class BodyClearance:
    """How far points `(frames, n, 3)` are from a fresh pose's capsules. They may stay as deep."""

    def __init__(self, fresh: CollisionProxy, points: Array) -> None:
        self._capsules, self._points = _frames_last(fresh.capsules), _frames_last(points)
        self._distances = _lengths(_from_axes(self._capsules, self._points)[0])
        self._room, self._cushion = (
            self._distances - girths(fresh)[:, None],
            CUSHION * fresh.stature,
        )

    def pushes(self, tired: CollisionProxy, new: Array) -> Array:
        """Find the pushes for the points, now that they have gone to `new`.

        They get there in steps, and slide round what they meet, so none passes through a thigh.
        """
        first, old = self._capsules, self._points
        change, way = _frames_last(tired.capsules) - first, _frames_last(new) - old
        push = np.zeros_like(old)
        for share in np.arange(1, _STEPS + 1) / _STEPS:
            away, _ = _from_axes(first + share * change, old + share * way + push)
            distance = _lengths(away)
            depth = overrun(self._distances - distance, self._room, self._cushion)
            depth *= (depth.max(axis=1) / (depth.sum(axis=1) + TINY))[:, None]  # as `joined`
            push += np.einsum("dpcf,pcf->dpf", away, depth / (distance + TINY))
        return np.ascontiguousarray(push.T)


def girths(shape: CollisionProxy) -> Array:
    """The least distance of a hand or an elbow from each capsule's axis."""
    return (_RADII + LIMB_RADIUS) * shape.stature


def distances(capsules: Array | tuple[Array, Array], points: Array) -> tuple[Array, Array]:
    """Measure each point's distance to each capsule's axis, and how far along that it is nearest.

    Both are `(frames, points, capsules)`.
    """
    away, along = _from_axes(_frames_last(np.asarray(capsules)), _frames_last(points))
    return np.moveaxis(_lengths(away), -1, 0), np.moveaxis(along, -1, 0)


def _frames_last(vectors: Array) -> Array:
    """Lay `(..., frames, n, 3)` out as `(..., 3, n, frames)`, where NumPy's loops are longest."""
    return np.ascontiguousarray(vectors.swapaxes(-1, -3))


def _from_axes(capsules: Array, points: Array) -> tuple[Array, Array]:
    """Find the ways `(3, points, capsules, frames)` from the axes, and their starts on those."""
    bases, axes = capsules[0], capsules[1] - capsules[0]
    away = points[:, :, None] - bases[:, None]
    along = np.einsum("dpcf,dcf->pcf", away, axes / ((axes * axes).sum(axis=0) + TINY)).clip(0, 1)
    away -= along * axes[:, None]
    return away, along


def _lengths(ways: Array) -> Array:
    return np.sqrt(np.einsum("dpcf,dpcf->pcf", ways, ways))
