"""The pelvis, spine and head, from their landmarks.

With no rotation a bone stands as in `body.segments`: left is +X, back is +Y and up is +Z. Distances
given as plain numbers are in statures.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import rotation
from ..arrays import Array, X, Y, Z, cross, dot, norm, unit
from . import gaps
from .cloud import Cloud

# From midway between the front pelvis markers, in the plane that they make with the back ones.
_HIP = np.array([0.052, 0.029, -0.060])
_PELVIC_TILT = np.radians(8)  # how far that plane slopes down to the front in one who stands
WAIST = np.array([0.0, 0.0, 0.06])
"""The waist's offset from midway between the hips."""
_NECK_FROM_BACK = np.array([0.0, -0.035, -0.018])  # from the C7 marker to the base of the neck
_NECK_FROM_SHOULDERS = np.array([0.0, 0.0, 0.012])  # from midway between the shoulders
NECK_FROM_CENTRES = np.array([0.0, 0.0, 0.046])
"""The base of the neck's offset from midway between the centres of the shoulders."""
CHEST = 0.55
"""The chest's share of the way from the waist to the base of the neck."""
_NECK = 0.05  # the neck's length, where no markers on the head give it
_NOSE_LEAN = np.radians(48)  # from upright, of the line from the base of the neck to the nose
_THIGHS_SHARE = 0.3  # how much the thighs tilt a pelvis that has no markers, against the trunk's 1
_HEAD_SHAPE = {  # from the joint at the top of the neck
    "head_front.L": (0.034, -0.048, 0.050),
    "head_front.R": (-0.034, -0.048, 0.050),
    "head_back.L": (0.034, 0.038, 0.046),
    "head_back.R": (-0.034, 0.038, 0.046),
    "head_side.L": (0.048, -0.005, 0.030),
    "head_side.R": (-0.048, -0.005, 0.030),
    "forehead": (0.0, -0.062, 0.052),
    "head_rear": (0.0, 0.055, 0.046),
    "head_top": (0.0, 0.0, 0.098),
}


@dataclass(frozen=True, eq=False)
class BonePlacement:
    """A bone's joint position `(frames, 3)` and world rotation, with NaN where not known."""

    joint: Array
    turn: Array

    @property
    def seen(self) -> Array:
        return gaps.is_seen(self.joint) & gaps.is_seen(self.turn)

    def point(self, offset: Array) -> Array:
        return self.joint + rotation.rotate(self.turn, offset)

    def axis(self, axis: Array) -> Array:
        return rotation.rotate(self.turn, axis)


def hip_offset(cloud: Cloud, side: str) -> Array:
    """A hip's offset from the pelvis's joint, which lies midway between the hips."""
    half = gaps.typical(norm(cloud.across("hip"))) / 2
    return (half if cloud.has_centres else _HIP[0] * cloud.stature) * (X if side == "L" else -X)


def place_pelvis(cloud: Cloud) -> BonePlacement:
    if cloud.has_centres:
        return _pelvis_between_hips(cloud)
    front, left = cloud.middle("pelvis_front"), cloud.across("pelvis_front")
    singles = (cloud[name] for name in ("sacrum", "pelvis_back.L", "pelvis_back.R"))
    back = cloud.best(cloud.middle("pelvis_back"), *singles)
    plane = BonePlacement(front, rotation.from_axes(cross(left, back - front), left))
    return BonePlacement(
        plane.point(_HIP * [0, 1, 1] * cloud.stature),
        rotation.multiply(plane.turn, rotation.from_rotvec(-_PELVIC_TILT * X)),
    )


def _pelvis_between_hips(cloud: Cloud) -> BonePlacement:
    """Place a pelvis of which only the hips are known, tilted between the trunk and the thighs."""
    hips, left = cloud.middle("hip"), cloud.across("hip")
    above, below = unit(cloud.middle("shoulder") - hips), unit(hips - cloud.middle("knee"))
    up = cloud.best(above + _THIGHS_SHARE * below, above, below)
    return BonePlacement(hips, rotation.from_axes(cross(left, cross(up, left)), left))


def place_spine(cloud: Cloud, pelvis: BonePlacement) -> tuple[BonePlacement, BonePlacement, Array]:
    """Place the spine and the chest, and find the base of the neck."""
    waist, size = pelvis.point(WAIST * cloud.stature), cloud.stature
    top = cloud.best(cloud.between("neck_back", "neck_front"), cloud.middle("shoulder"))
    top = cloud.best(top, cloud["neck_back"], cloud["neck_front"])
    left = _chest_left(cloud, top - waist, pelvis.axis(X))
    rough = rotation.from_axes(top - waist, left)
    lift = NECK_FROM_CENTRES if cloud.has_centres else _NECK_FROM_SHOULDERS
    neck = cloud.best(
        cloud.between("neck_back", "neck_front"),
        cloud["neck_back"] + rotation.rotate(rough, _NECK_FROM_BACK * size),
        cloud.middle("shoulder") + rotation.rotate(rough, lift * size),
        cloud["neck_front"] - rotation.rotate(rough, _NECK_FROM_BACK * size),
    )
    straight = unit(neck - waist)
    up = unit(cloud.best(_chest_up(cloud, neck, left, straight), straight))
    ribs = neck - up * gaps.typical(norm(neck - waist)) * CHEST
    spine = rotation.from_axes(ribs - waist, unit(left) + pelvis.axis(X))
    return BonePlacement(waist, spine), BonePlacement(ribs, rotation.from_axes(up, left)), neck


def place_head(cloud: Cloud) -> BonePlacement:
    """Place the head by fitting a standard shape to its three or more best-seen markers."""
    counts = {name: gaps.is_seen(cloud[name]).sum() for name in _HEAD_SHAPE}
    third = sorted(counts.values())[-3]
    names = [name for name, count in counts.items() if count >= 0.9 * third]
    points = np.stack([cloud[name] for name in names], axis=1)
    seen = gaps.is_seen(points).all(axis=1)
    shape = np.array([_HEAD_SHAPE[name] for name in names]) * cloud.stature
    placed = np.full((cloud.frames, 3, 3), np.nan)
    placed[seen] = gaps.rigid_fit(shape, points[seen], np.array([0 * X, Z, X]))
    joint, above, beside = placed.swapaxes(0, 1)
    return BonePlacement(joint, rotation.from_axes(above - joint, beside - joint))


def place_head_by_nose(cloud: Cloud, chest: BonePlacement, neck: Array) -> BonePlacement:
    """Place a head that has too few markers, turning it to its nose and rolling it by its ears."""
    ahead = cloud["nose"] - neck
    left = cloud.best(unit(cloud.across("head_side")), unit(cross(chest.axis(Z), ahead)))
    turn = rotation.multiply(rotation.from_axes(ahead, left), rotation.from_rotvec(-_NOSE_LEAN * X))
    return head_on_neck(cloud, chest, neck, turn)


def head_on_neck(cloud: Cloud, chest: BonePlacement, neck: Array, turn: Array) -> BonePlacement:
    """Place a head of known rotation on a neck that bends half as far."""
    up = unit(chest.axis(Z) + rotation.rotate(turn, Z))
    return BonePlacement(neck + up * _NECK * cloud.stature, turn)


def _chest_left(cloud: Cloud, up: Array, pelvis_left: Array) -> Array:
    """Estimate the chest's left axis, preferring ribs and spine to the mobile shoulders."""
    high, low = (cloud[f"{level}_back"] - cloud[f"{level}_front"] for level in ("neck", "chest"))
    both, upper, lower = (unit(cross(back, up)) for back in (high + low, high, low))
    shoulders = unit(cloud.across("shoulder"))
    return cloud.best(both, unit(upper + shoulders), shoulders, lower, upper, pelvis_left)


def _chest_up(cloud: Cloud, neck: Array, left: Array, straight: Array) -> Array:
    """Estimate the chest's up axis from its markers, less their usual lean from `straight`."""
    ribs = cloud.best(
        cloud.between("chest_back", "chest_front"), cloud["chest_back"], cloud["chest_front"]
    )
    frame = rotation.from_axes(neck - ribs, left)
    seen = rotation.unrotate(frame, straight)
    lean = gaps.typical(np.arctan2(dot(seen, Y), dot(seen, Z)))
    return rotation.rotate(frame, np.cos(lean) * Z + np.sin(lean) * Y)
