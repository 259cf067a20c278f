"""A skeleton that follows the segment poses of markerless capture.

Each segment's origin is the joint at its upper end, but for the trunk's and the head's. Which way
the segments' axes point is found from the body, so no maker's convention is assumed.
"""

from __future__ import annotations

from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from .. import rotation
from ..arrays import Array, X, Z, unit
from ..body.segments import SIDES
from ..skeleton.clip import Clip
from . import fitting, gaps, limbs, trunk
from .cloud import Cloud
from .fitting import FittedBone, FittedBones, usual_in
from .trunk import BonePlacement


class SegmentLabels(NamedTuple):
    """The landmark at a segment's origin, if any, and its labels, Theia3D's first."""

    joint: str
    labels: list[str]


_TABLE = (
    ("pelvis", "", "pelvis pelvis_shifted hips"),
    ("chest", "chest", "torso thorax trunk chest"),
    ("head", "", "head"),
    ("upper_arm.*", "shoulder.*", "*_uarm *_upper_arm *_humerus"),
    ("forearm.*", "elbow.*", "*_larm *_forearm *_lower_arm"),
    ("hand.*", "wrist.*", "*_hand"),
    ("thigh.*", "hip.*", "*_thigh *_femur"),
    ("shin.*", "knee.*", "*_shank *_shin *_tibia"),
    ("foot.*", "ankle.*", "*_foot"),
    ("toe.*", "toe.*", "*_toes *_toe"),
)
SEGMENTS = {
    bone.replace("*", side): SegmentLabels(
        joint.replace("*", side), labels.replace("*", side.lower()).split()
    )
    for bone, joint, labels in _TABLE
    for side in SIDES
}
_SIGNED = [
    np.eye(3)[list(p)] * s for p in permutations(range(3)) for s in product((1, -1), repeat=3)
]
_CONVENTIONS = rotation.from_matrix(np.array([m for m in _SIGNED if np.linalg.det(m) > 0]))
_LOWER_BONES = {"forearm": 0.146, "shin": 0.246}  # statures, where no hand or foot shows the length


def fit_segments(cloud: Cloud) -> tuple[Clip, slice]:
    """Fit a clip that rests in a T-pose, and return the frames that have the body in view.

    `cloud` is upright, and has the rotations of its segments.
    """
    rough = trunk.place_pelvis(cloud)
    axes = _axes(cloud, "pelvis", rough.turn)
    pelvis = BonePlacement(rough.joint, _turn(cloud, "pelvis", axes))
    bones = {"pelvis": FittedBone("", np.zeros(3), pelvis)}
    _add_trunk(bones, cloud, axes)
    for side in SIDES:
        _add_leg(bones, cloud, side, axes)
    return fitting.clip_in_view(bones, cloud)


def _axes(cloud: Cloud, bone: str, rough: Array) -> Array:
    """Find the quarter turns that best take a segment's axes onto a rough estimate of a bone's."""
    seen = rotation.relative(_turn(cloud, bone, rotation.IDENTITY), rough)
    return _CONVENTIONS[np.nansum((seen @ _CONVENTIONS.T) ** 2, axis=0).argmax()]


def _turn(cloud: Cloud, bone: str, axes: Array) -> Array:
    """A bone's world rotations, with short gaps bridged and NaN in long ones."""
    turns = cloud.turns.get(bone, np.full((cloud.frames, 4), np.nan)).copy()
    if (seen := gaps.is_seen(turns)).any():
        turns[seen] = rotation.continuous(turns[seen])
    return rotation.multiply(unit(gaps.fill_spline(turns, cloud.rate)), axes)


def _add_trunk(bones: FittedBones, cloud: Cloud, axes: Array) -> None:
    pelvis, shoulders = bones["pelvis"].placement, cloud.middle("shoulder")
    turn, waist = _turn(cloud, "chest", axes), pelvis.point(trunk.WAIST * cloud.stature)
    neck = shoulders + rotation.rotate(turn, trunk.NECK_FROM_CENTRES * cloud.stature)
    if not gaps.is_seen(neck - waist).any():
        return
    # Shoulders shrug, and get lost, while the ribs do neither.
    origin = cloud["chest"]
    neck = origin + rotation.rotate(turn, usual_in(turn, neck - origin))
    ribs: Array = neck - rotation.rotate(turn, trunk.CHEST * fitting.length(waist, neck) * Z)
    chest = BonePlacement(ribs, turn)
    spine = BonePlacement(waist, rotation.from_axes(ribs - waist, chest.axis(X) + pelvis.axis(X)))
    head = trunk.head_on_neck(cloud, chest, neck, _turn(cloud, "head", axes))
    fitting.add_trunk_bones(bones, (spine, chest, head), neck, cloud.stature)
    for side in SIDES:
        arm = _limb(cloud, side, ("upper_arm", "forearm", "hand"), axes)
        if arm[1].seen.any():
            fitting.add_shoulder_and_arm(bones, side, arm, cloud.stature)


def _add_leg(bones: FittedBones, cloud: Cloud, side: str, axes: Array) -> None:
    thigh, shin, foot = _limb(cloud, side, ("thigh", "shin", "foot"), axes)
    if not shin.seen.any():
        return
    pelvis, ball = bones["pelvis"].placement, cloud[f"toe.{side}"]
    rest = limbs.flat_foot(foot.joint, ball, cloud.stature)
    if np.isfinite(towards := usual_in(foot.turn, ball - foot.joint)).all():
        foot = BonePlacement(
            foot.joint, rotation.multiply(foot.turn, rotation.between(rest, towards))
        )
    hip = usual_in(pelvis.turn, thigh.joint - pelvis.joint)
    bones[f"thigh.{side}"] = FittedBone("pelvis", hip, thigh)
    fitting.add_leg_bones(bones, side, rest, (thigh, shin, foot), cloud.stature)
    toe = _turn(cloud, f"toe.{side}", axes)
    bends = rotation.relative(toe, foot.turn)
    if len(bends := bends[gaps.is_seen(bends)]):  # toes are straight for most of the time
        straight = unit(np.median(bends * np.sign(bends @ bends[0])[:, None], axis=0))
        bones[f"toe.{side}"].placement = BonePlacement(ball, rotation.multiply(toe, straight))


def _limb(cloud: Cloud, side: str, parts: tuple[str, ...], axes: Array) -> list[BonePlacement]:
    """Place a limb's three bones, each long one turned so that it points at the next joint."""
    joints = [cloud[SEGMENTS[f"{part}.{side}"].joint] for part in parts]
    placed, swing = [], rotation.IDENTITY
    for at, part in enumerate(parts):
        turn = _turn(cloud, f"{part}.{side}", axes)
        if at < 2 and np.isfinite(along := usual_in(turn, joints[at + 1] - joints[at])).all():
            swing = rotation.between(-Z, along)
        placed.append(BonePlacement(joints[at], rotation.multiply(turn, swing)))
        if at == 1 and not gaps.is_seen(joints[2]).any():
            joints[2] = placed[1].point(-_LOWER_BONES[part] * cloud.stature * Z)
    return placed
