"""A skeleton of constant bone lengths that follows a person's landmarks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from .. import rotation
from ..arrays import Array, X, Y, Z, norm
from ..body.segments import SIDES
from ..skeleton.clip import Clip
from . import gaps, limbs, trunk
from .cloud import Cloud
from .trunk import BonePlacement

# Lengths that no landmark gives, in statures.
_HEAD = 0.09  # from the top of the neck to the crown
_HAND = 0.06  # from the wrist to the hand bone's tip
_TOES = 0.035  # from the ball of the foot to the toe bone's tip
_COLLAR = 0.012  # from the base of the neck, out and down to the clavicle's joint
SOLE = 0.02  # from the ball of the foot down to the floor
_IN_VIEW = 0.6  # of the best frame's share of bones seen: a clip's ends are trimmed to this


@dataclass
class FittedBone:
    parent: str
    offset: Array
    """The joint's offset from its parent's, in the parent's frame."""
    placement: BonePlacement
    tip: Array | None = None
    rest: Array = field(default_factory=rotation.identity)
    """The placement's rotation in the rest pose."""


FittedBones = dict[str, FittedBone]


def fit_skeleton(cloud: Cloud) -> tuple[Clip, slice]:
    """Fit a clip that rests in a T-pose, and return the frames that have the body in view.

    `cloud` is upright, and has a pelvis. Parts whose landmarks are never seen are left out.
    """
    pelvis = trunk.place_pelvis(cloud)
    bones = {"pelvis": FittedBone("", np.zeros(3), pelvis)}
    _add_trunk(bones, cloud)
    for side in SIDES:
        leg, ball = limbs.place_leg(cloud, side, pelvis)
        if leg[1].seen.any():
            bones[f"thigh.{side}"] = FittedBone("pelvis", trunk.hip_offset(cloud, side), leg[0])
            add_leg_bones(bones, side, ball, leg, cloud.stature)
    return clip_in_view(bones, cloud)


def clip_in_view(bones: FittedBones, cloud: Cloud) -> tuple[Clip, slice]:
    """Build a clip of the frames that have the body in view, and return those too."""
    pelvis = bones["pelvis"].placement
    seen = np.mean([bone.placement.seen for bone in bones.values()], axis=0) * pelvis.seen
    in_view = np.flatnonzero(seen >= _IN_VIEW * seen.max())
    frames = slice(int(in_view[0]), int(in_view[-1]) + 1)
    bones["pelvis"].offset = hip_height(bones, cloud.stature) * Z
    return to_clip(bones, cloud.rate, frames), frames


def _add_trunk(bones: FittedBones, cloud: Cloud) -> None:
    spine, chest, neck = trunk.place_spine(cloud, bones["pelvis"].placement)
    if not chest.seen.any():
        return
    head = trunk.place_head(cloud)
    if not head.seen.any():
        head = trunk.place_head_by_nose(cloud, chest, neck)
    add_trunk_bones(bones, (spine, chest, head), neck, cloud.stature)
    for side in SIDES:
        arm = limbs.place_arm(cloud, side, chest)
        if arm[1].seen.any():
            add_shoulder_and_arm(bones, side, arm, cloud.stature)


def add_trunk_bones(
    bones: FittedBones, placed: Sequence[BonePlacement], neck: Array, stature: float
) -> None:
    """Add a spine and a chest, and a neck and head if the head is ever seen."""
    spine, chest, head = placed
    spine_length, chest_length = length(spine.joint, chest.joint), length(chest.joint, neck)
    bones["spine"] = FittedBone("pelvis", trunk.WAIST * stature, spine)
    bones["chest"] = FittedBone("spine", spine_length * Z, chest, chest_length * Z)
    turn = rotation.from_axes(head.joint - neck, chest.axis(X) + 0.9 * head.axis(X))
    if gaps.is_seen(turn).any():
        bones["neck"] = FittedBone("chest", chest_length * Z, BonePlacement(neck, turn))
        crown = _HEAD * stature * Z
        bones["head"] = FittedBone("neck", length(neck, head.joint) * Z, head, crown)


def add_shoulder_and_arm(
    bones: FittedBones, side: str, arm: Sequence[BonePlacement], stature: float
) -> None:
    """Add a clavicle that points at the shoulder, and the arm below it."""
    chest, outward = bones["chest"].placement, 1 if side == "L" else -1
    collar = bones["chest"].tip + (outward * X - Z) * _COLLAR * stature
    start = chest.point(collar)
    reach = arm[0].joint - start
    usual = usual_in(chest.turn, reach)
    turn = rotation.aimed(chest.turn, usual, reach)
    bones[f"clavicle.{side}"] = FittedBone("chest", collar, BonePlacement(start, turn))
    add_arm_bones(bones, side, usual, arm, stature)


def add_arm_bones(
    bones: FittedBones, side: str, shoulder: Array, arm: Sequence[BonePlacement], stature: float
) -> None:
    """Add an upper arm, forearm and hand that rest in a T-pose, at `shoulder` on the clavicle."""
    upper, lower, hand = arm
    rest = rotation.from_rotvec((-1 if side == "L" else 1) * np.pi / 2 * Y)
    elbow, wrist = (-length(a.joint, b.joint) * Z for a, b in pairwise(arm))
    bones[f"upper_arm.{side}"] = FittedBone(f"clavicle.{side}", shoulder, upper, None, rest)
    bones[f"forearm.{side}"] = FittedBone(f"upper_arm.{side}", elbow, lower, None, rest)
    bones[f"hand.{side}"] = FittedBone(f"forearm.{side}", wrist, hand, -_HAND * stature * Z, rest)


def add_leg_bones(
    bones: FittedBones, side: str, ball: Array, leg: Sequence[BonePlacement], stature: float
) -> None:
    """Add a shin, foot and toe below the thigh. `ball` is the toe's offset from the ankle."""
    _, shin, foot = leg
    knee, ankle = (-length(a.joint, b.joint) * Z for a, b in pairwise(leg))
    bones[f"shin.{side}"] = FittedBone(f"thigh.{side}", knee, shin)
    bones[f"foot.{side}"] = FittedBone(f"shin.{side}", ankle, foot)
    bones[f"toe.{side}"] = FittedBone(f"foot.{side}", ball, foot, -_TOES * stature * Y)


def length(start: Array, end: Array) -> float:
    """The median distance between two paths."""
    return gaps.typical(norm(end - start))


def usual_in(turn: Array, vectors: Array) -> Array:
    """The median of world vectors in a bone's frame."""
    return np.array([gaps.typical(part) for part in rotation.unrotate(turn, vectors).T])


def hip_height(bones: FittedBones, stature: float) -> float:
    """The hips' height at which the rest pose stands on the floor."""
    legs = [
        -sum(bones[f"{part}.{side}"].offset[2] for part in ("shin", "foot", "toe"))
        for side in SIDES
        if f"toe.{side}" in bones
    ]
    return max(legs, default=0.5 * stature) + SOLE * stature


def to_clip(bones: FittedBones, rate: float, frames: slice) -> Clip:
    """Build a clip from fitted bones, interpolating local rotations across gaps."""
    names = tuple(bones)
    world = {"": rotation.identity(frames.stop - frames.start)}
    rests = {"": rotation.IDENTITY} | {name: bone.rest for name, bone in bones.items()}
    local = []
    for name, bone in bones.items():
        turn = rotation.multiply(bone.placement.turn[frames], rotation.inverse(bone.rest))
        local.append(gaps.fill_slerp(rotation.relative(world[bone.parent], turn)))
        world[name] = rotation.multiply(world[bone.parent], local[-1])
    return Clip(
        names,
        tuple(names.index(bone.parent) if bone.parent else -1 for bone in bones.values()),
        np.array([rotation.rotate(rests[bone.parent], bone.offset) for bone in bones.values()]),
        {n: rotation.rotate(b.rest, b.tip) for n, b in bones.items() if b.tip is not None},
        rate,
        rotation.continuous(np.stack(local, axis=1)),
        {"pelvis": gaps.fill_linear(bones["pelvis"].placement.joint[frames])},
    )
