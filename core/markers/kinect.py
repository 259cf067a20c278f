"""A skeleton of constant bone lengths that follows the joints that a Kinect v2 reports."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array, X, Y, Z
from ..skeleton import stance
from ..skeleton.clip import Clip
from . import gaps
from .fitting import FittedBone, hip_height, length, to_clip
from .limbs import flat_foot, hinged_limb, swung_x
from .sighting import (
    CUTOFF,
    GUESS_CUTOFF,
    SIDE_LETTERS,
    Joints,
    Sighting,
    between,
    doubts,
    levelled,
    stature_of,
    steadied,
)
from .trunk import BonePlacement

_HEAD, _HAND, _TOES, _SOLE, _STEP_UP = 0.11, 0.06, 0.035, 0.02, 0.1  # in statures
_FALLING = 7.0  # m/s²


def fit_skeleton(sighting: Sighting) -> Clip:
    """Z up and in metres. It starts on the floor at the origin, and the camera looks along +Y."""
    joints = steadied(sighting)
    stature = stature_of(joints, sighting.name)
    scale = stance.likely_unit(stature)
    joints = levelled({name: path * scale for name, path in joints.items()}, sighting.rate)
    stature *= scale

    pelvis = _frame(joints, "SpineBase", "SpineMid", "Hip")
    bones = {"pelvis": FittedBone("", np.zeros(3), BonePlacement(between(joints, "Hip"), pelvis))}
    _add_trunk(bones, joints, stature)
    for side in SIDE_LETTERS:
        _add_arm(bones, joints, side, sighting.rate, stature)
        _add_leg(bones, joints, side, sighting.rate, stature)
    _even_legs(bones)
    bones["pelvis"].offset = hip_height(bones, stature) * Z
    clip = to_clip(bones, sighting.rate, slice(0, len(pelvis)))

    path = _path(clip, joints, stature)
    return replace(
        clip, positions={"pelvis": path}, warnings=(*sighting.warnings, *doubts(sighting))
    )


def _path(clip: Clip, joints: Joints, stature: float) -> Array:
    """The pelvis's, over the lower ankle: the sensor's legs stretch, and the skeleton's cannot."""
    poses = clip.poses()
    seen = np.stack([joints["Ankle" + side] for side in SIDE_LETTERS], axis=1)
    fitted, balls = (
        np.stack([poses.head(f"{part}.{side}") for side in SIDE_LETTERS.values()], axis=1)
        for part in ("foot", "toe")
    )
    weights = np.exp((seen[..., 2:].min(axis=1, keepdims=True) - seen[..., 2:]) / (0.05 * stature))
    shift = ((seen - fitted) * weights).sum(axis=1) / weights.sum(axis=1)
    path, lowest = clip.positions["pelvis"], balls[..., 2].min(axis=1)
    floor = np.full(len(path), np.median(lowest))
    # A pelvis that stays still is to be trusted more than the feet.
    if np.ptp(path[:, 2]) > min(np.ptp(lowest), _STEP_UP * stature / 2):
        path = path + signals.low_pass(shift, clip.rate, GUESS_CUTOFF) * [1, 1, 0]
        floor = _floor(lowest, path[:, 2], clip.rate, stature)
    return path - np.r_[path[0, :2], 0] - (floor[:, None] - _SOLE * stature) * Z


def _floor(lowest: Array, pelvis: Array, rate: float, stature: float) -> Array:
    """Under the lower foot, but for jumps: the sensor's ankles slide up and down the shins."""
    height = lowest - np.median(lowest)
    is_falling = signals.second_derivative(signals.extend(pelvis, 1), rate) < -_FALLING
    is_high = np.minimum(height, pelvis - pelvis[0]) > _STEP_UP * stature
    is_clear = is_high | (is_falling & (height > _SOLE * stature))
    is_aloft = signals.throughout(height > _SOLE * stature / 2, is_clear)
    floor = gaps.joined(np.where(is_aloft, np.nan, lowest)[:, None])[:, 0]
    return signals.low_pass(floor, rate, CUTOFF)


def _add_trunk(bones: dict[str, FittedBone], joints: Joints, stature: float) -> None:
    pelvis = bones["pelvis"].placement
    chest = _frame(joints, "SpineMid", "SpineShoulder", "Shoulder")
    waist = (2 * joints["SpineBase"] + joints["SpineMid"]) / 3
    crown = joints["Head"] - joints["Neck"]
    head = rotation.from_axes(crown, swung_x(chest, crown))
    for name, parent, joint, turn in (
        ("spine", "pelvis", waist, rotation.slerp(pelvis.turn, chest, 0.25)),
        ("chest", "spine", joints["SpineMid"], chest),
        ("neck", "chest", joints["SpineShoulder"], rotation.slerp(chest, head, 0.5)),
        ("head", "neck", joints["Neck"], head),
    ):
        _attach(bones, name, parent, BonePlacement(joint, turn))
    bones["head"].tip = _HEAD * stature * Z


def _add_arm(
    bones: dict[str, FittedBone], joints: Joints, side: str, rate: float, size: float
) -> None:
    shoulder, elbow, wrist, tip = (
        joints[part + side] for part in ("Shoulder", "Elbow", "Wrist", "Hand")
    )
    chest, outward = bones["chest"].placement, 1 if side == "Left" else -1
    names = [
        f"{part}.{SIDE_LETTERS[side]}" for part in ("clavicle", "upper_arm", "forearm", "hand")
    ]
    collar = (7 * joints["SpineShoulder"] + shoulder) / 8
    usual = np.median(rotation.unrotate(chest.turn, shoulder - collar), axis=0)
    shrug = rotation.aimed(chest.turn, usual, shoulder - collar)
    _attach(bones, names[0], "chest", BonePlacement(collar, shrug))

    reach = np.array([0.6 * outward, -0.6, -0.5])
    upper, lower, _ = hinged_limb(rate, chest, reach, shoulder, lambda _: (elbow, wrist), -1, 0 * X)
    hand = rotation.aimed(lower.turn, -Z, tip - wrist)
    spread = rotation.from_rotvec(-outward * np.pi / 2 * Y)
    bones[names[1]] = FittedBone(names[0], usual, upper, None, spread)
    bones[names[2]] = FittedBone(names[1], -length(shoulder, elbow) * Z, lower, None, spread)
    bones[names[3]] = FittedBone(
        names[2], -length(elbow, wrist) * Z, BonePlacement(wrist, hand), -_HAND * size * Z, spread
    )


def _add_leg(
    bones: dict[str, FittedBone], joints: Joints, side: str, rate: float, size: float
) -> None:
    hip, knee, ankle, ball = (joints[part + side] for part in ("Hip", "Knee", "Ankle", "Foot"))
    names = [f"{part}.{SIDE_LETTERS[side]}" for part in ("thigh", "shin", "foot", "toe")]
    pelvis = bones["pelvis"].placement
    clue = 0.05 * pelvis.axis(X)  # the sensor's knees wander, and its feet more
    thigh, shin, _ = hinged_limb(rate, pelvis, -Z - 0.6 * Y, hip, lambda _: (knee, ankle), 1, clue)
    rest = flat_foot(ankle, ball, size)
    foot = rotation.aimed(shin.turn, rest, ball - ankle)
    _attach(bones, names[0], "pelvis", thigh)
    bones[names[1]] = FittedBone(names[0], -length(hip, knee) * Z, shin)
    bones[names[2]] = FittedBone(names[1], -length(knee, ankle) * Z, BonePlacement(ankle, foot))
    bones[names[3]] = FittedBone(names[2], rest, BonePlacement(ball, foot), -_TOES * size * Y)


def _even_legs(bones: dict[str, FittedBone]) -> None:
    """The sensor's legs differ by centimetres, which would leave one foot in the air."""
    for part in ("thigh", "shin", "foot", "toe"):
        left, right = bones[f"{part}.L"], bones[f"{part}.R"]
        left.offset = (left.offset + right.offset * [-1, 1, 1]) / 2
        right.offset = left.offset * [-1, 1, 1]


def _attach(bones: dict[str, FittedBone], name: str, parent: str, placement: BonePlacement) -> None:
    """Where it usually is on its parent."""
    carrier = bones[parent].placement
    offsets = rotation.unrotate(carrier.turn, placement.joint - carrier.joint)
    bones[name] = FittedBone(parent, np.median(offsets, axis=0), placement)


def _frame(joints: Joints, below: str, above: str, across: str) -> Array:
    left = joints[across + "Left"] - joints[across + "Right"]
    return rotation.from_axes(joints[above] - joints[below], left)
