"""A skeleton of constant bone lengths that follows a person's landmarks."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from .. import rotation
from ..arrays import Array, X, Y, Z, norm
from ..body.segments import SIDES
from ..skeleton.clip import Clip
from . import gaps, limbs, trunk
from .cloud import Cloud
from .trunk import BonePlacement

# In statures.
_HEAD, _HAND, _TOES, _COLLAR = 0.09, 0.06, 0.035, 0.012
_ARM_SPREAD = np.radians(90)


@dataclass
class FittedBone:
    parent: str
    offset: Array
    """From the parent's joint, in the parent's frame."""
    placement: BonePlacement
    tip: Array | None = None
    rest: Array = field(default_factory=rotation.identity)
    """The placement's rotation in the rest pose."""


def fit_skeleton(cloud: Cloud) -> tuple[Clip, slice]:
    """A clip that rests in a T-pose, and the frames that it covers: those with the body in view.

    `cloud` is upright, and has a pelvis. Parts whose landmarks are never seen are left out.
    """
    pelvis = trunk.place_pelvis(cloud)
    bones = {"pelvis": FittedBone("", np.zeros(3), pelvis)}
    _add_trunk(bones, cloud)
    for side in SIDES:
        _add_leg(bones, cloud, side)
    seen = np.mean([bone.placement.seen for bone in bones.values()], axis=0) * pelvis.seen
    in_view = np.flatnonzero(seen >= 0.6 * seen.max())
    frames = slice(int(in_view[0]), int(in_view[-1]) + 1)
    bones["pelvis"].offset = hip_height(bones, cloud.stature) * Z
    return to_clip(bones, cloud.rate, frames), frames


def _add_trunk(bones: dict[str, FittedBone], cloud: Cloud) -> None:
    spine, chest, neck = trunk.place_spine(cloud, bones["pelvis"].placement)
    if not chest.seen.any():
        return
    chest_length = length(chest.joint, neck)
    bones["spine"] = FittedBone("pelvis", trunk.WAIST * cloud.stature, spine)
    bones["chest"] = FittedBone(
        "spine", length(spine.joint, chest.joint) * Z, chest, chest_length * Z
    )
    head = trunk.place_head(cloud)
    turn = rotation.from_axes(head.joint - neck, chest.axis(X) + 0.9 * head.axis(X))
    if gaps.is_seen(turn).any():
        bones["neck"] = FittedBone("chest", chest_length * Z, BonePlacement(neck, turn))
        bones["head"] = FittedBone(
            "neck", length(neck, head.joint) * Z, head, _HEAD * cloud.stature * Z
        )
    for side in SIDES:
        _add_arm(bones, cloud, side, chest_length)


def _add_arm(bones: dict[str, FittedBone], cloud: Cloud, side: str, chest_length: float) -> None:
    chest, outward = bones["chest"].placement, 1 if side == "L" else -1
    upper, lower, hand = limbs.place_arm(cloud, side, chest)
    if not lower.seen.any():
        return
    collar = chest_length * Z + (outward * X - Z) * _COLLAR * cloud.stature
    reach = upper.joint - chest.point(collar)
    usual = np.array([gaps.typical(part) for part in rotation.unrotate(chest.turn, reach).T])
    turn = rotation.aimed(chest.turn, usual, reach)
    spread = rotation.from_rotvec(-outward * _ARM_SPREAD * Y)
    names = [f"{part}.{side}" for part in ("clavicle", "upper_arm", "forearm", "hand")]
    bones[names[0]] = FittedBone("chest", collar, BonePlacement(chest.point(collar), turn))
    bones[names[1]] = FittedBone(names[0], usual, upper, None, spread)
    bones[names[2]] = FittedBone(
        names[1], -length(upper.joint, lower.joint) * Z, lower, None, spread
    )
    bones[names[3]] = FittedBone(
        names[2], -length(lower.joint, hand.joint) * Z, hand, -_HAND * cloud.stature * Z, spread
    )


def _add_leg(bones: dict[str, FittedBone], cloud: Cloud, side: str) -> None:
    (thigh, shin, foot), ball = limbs.place_leg(cloud, side, bones["pelvis"].placement)
    if not shin.seen.any():
        return
    names = [f"{part}.{side}" for part in ("thigh", "shin", "foot", "toe")]
    bones[names[0]] = FittedBone("pelvis", trunk.hip_offset(cloud, side), thigh)
    bones[names[1]] = FittedBone(names[0], -length(thigh.joint, shin.joint) * Z, shin)
    bones[names[2]] = FittedBone(names[1], -length(shin.joint, foot.joint) * Z, foot)
    bones[names[3]] = FittedBone(names[2], ball, foot, -_TOES * cloud.stature * Y)


def length(start: Array, end: Array) -> float:
    return gaps.typical(norm(end - start))


def hip_height(bones: dict[str, FittedBone], stature: float) -> float:
    """That at which the rest pose stands on the floor."""
    legs = [
        -sum(bones[f"{part}.{side}"].offset[2] for part in ("shin", "foot", "toe"))
        for side in SIDES
        if f"toe.{side}" in bones
    ]
    return max(legs, default=0.5 * stature) + 0.02 * stature


def to_clip(bones: dict[str, FittedBone], rate: float, frames: slice) -> Clip:
    """Across a gap a bone turns from one known angle with its parent to the next."""
    names = tuple(bones)
    world = {"": rotation.identity(frames.stop - frames.start)}
    rests = {"": rotation.IDENTITY} | {name: bone.rest for name, bone in bones.items()}
    local = []
    for name, bone in bones.items():
        turn = rotation.multiply(bone.placement.turn[frames], rotation.inverse(bone.rest))
        local.append(gaps.joined_turns(rotation.relative(world[bone.parent], turn)))
        world[name] = rotation.multiply(world[bone.parent], local[-1])
    return Clip(
        names,
        tuple(names.index(bone.parent) if bone.parent else -1 for bone in bones.values()),
        np.array([rotation.rotate(rests[bone.parent], bone.offset) for bone in bones.values()]),
        {n: rotation.rotate(b.rest, b.tip) for n, b in bones.items() if b.tip is not None},
        rate,
        rotation.continuous(np.stack(local, axis=1)),
        {"pelvis": gaps.joined(bones["pelvis"].placement.joint[frames])},
    )
