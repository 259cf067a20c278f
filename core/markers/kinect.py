"""A skeleton of constant bone lengths that follows the joints that a Kinect v2 reports."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array, X, Z
from ..skeleton import stance
from ..skeleton.clip import Clip
from . import fitting, gaps, kinect_joints
from .fitting import SOLE, FittedBone, FittedBones, add_arm_bones, add_leg_bones
from .kinect_joints import CUTOFF, GUESS_CUTOFF, SIDE_LETTERS, Joints, KinectRecording, midpoint
from .limbs import ARM_MIDRANGE, LEG_MIDRANGE, flat_foot, hinged_limb, swung_x
from .trunk import BonePlacement

_HEAD = 0.11  # statures, from the Kinect's neck joint to the crown
_STEP_UP = 0.1  # statures: feet and pelvis that rise this far are in the air, and not just noisy
_FALLING = 7.0  # m/s²: near enough to gravity to count as free fall


def fit_skeleton(recording: KinectRecording) -> Clip:
    """Fit a clip to a Kinect's joints, Z up and in metres.

    It starts on the floor at the origin, and the camera looks along +Y.
    """
    joints = kinect_joints.filter_joints(recording)
    stature = kinect_joints.stature_of(joints, recording.name)
    scale = stance.likely_unit(stature)
    joints = kinect_joints.level_joints({n: p * scale for n, p in joints.items()}, recording.rate)
    stature *= scale

    pelvis = _frame(joints, "SpineBase", "SpineMid", "Hip")
    bones = {"pelvis": FittedBone("", np.zeros(3), BonePlacement(midpoint(joints, "Hip"), pelvis))}
    _add_trunk(bones, joints, stature)
    for side in SIDE_LETTERS:
        _add_arm(bones, joints, side, recording.rate, stature)
        _add_leg(bones, joints, side, recording.rate, stature)
    _even_legs(bones)
    bones["pelvis"].offset = fitting.hip_height(bones, stature) * Z
    clip = fitting.to_clip(bones, recording.rate, slice(0, len(pelvis)))

    warnings = (*recording.warnings, *kinect_joints.tracking_warnings(recording))
    return replace(clip, positions={"pelvis": _root_path(clip, joints, stature)}, warnings=warnings)


def _root_path(clip: Clip, joints: Joints, stature: float) -> Array:
    """Place the pelvis over the lower ankle, since the sensor's legs stretch and ours cannot."""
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
    return path - np.r_[path[0, :2], 0] - (floor[:, None] - SOLE * stature) * Z


def _floor(lowest: Array, pelvis: Array, rate: float, stature: float) -> Array:
    """Estimate the floor's height, which follows the lower foot except in jumps.

    The sensor's ankles slide up and down the shins, so the height is not constant.
    """
    height = lowest - np.median(lowest)
    is_falling = signals.second_derivative(signals.extend(pelvis, 1), rate) < -_FALLING
    is_high = np.minimum(height, pelvis - pelvis[0]) > _STEP_UP * stature
    is_clear = is_high | (is_falling & (height > SOLE * stature))
    is_aloft = signals.throughout(height > SOLE * stature / 2, is_clear)
    floor = gaps.fill_linear(np.where(is_aloft, np.nan, lowest)[:, None])[:, 0]
    return signals.low_pass(floor, rate, CUTOFF)


def _add_trunk(bones: FittedBones, joints: Joints, stature: float) -> None:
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


def _add_arm(bones: FittedBones, joints: Joints, side: str, rate: float, stature: float) -> None:
    shoulder, elbow, wrist, tip = (joints[p + side] for p in ("Shoulder", "Elbow", "Wrist", "Hand"))
    chest, letter = bones["chest"].placement, SIDE_LETTERS[side]
    collar = (7 * joints["SpineShoulder"] + shoulder) / 8
    usual = fitting.usual_in(chest.turn, shoulder - collar)
    shrug = rotation.aimed(chest.turn, usual, shoulder - collar)
    _attach(bones, f"clavicle.{letter}", "chest", BonePlacement(collar, shrug))

    reach = ARM_MIDRANGE[letter]
    upper, lower, _ = hinged_limb(rate, chest, reach, shoulder, lambda _: (elbow, wrist), -1, 0 * X)
    hand = BonePlacement(wrist, rotation.aimed(lower.turn, -Z, tip - wrist))
    add_arm_bones(bones, letter, usual, (upper, lower, hand), stature)


def _add_leg(bones: FittedBones, joints: Joints, side: str, rate: float, stature: float) -> None:
    hip, knee, ankle, ball = (joints[part + side] for part in ("Hip", "Knee", "Ankle", "Foot"))
    pelvis, letter = bones["pelvis"].placement, SIDE_LETTERS[side]
    hint = 0.05 * pelvis.axis(X)  # the sensor's knees wander, and its feet more
    thigh, shin, _ = hinged_limb(rate, pelvis, LEG_MIDRANGE, hip, lambda _: (knee, ankle), 1, hint)
    rest = flat_foot(ankle, ball, stature)
    foot = BonePlacement(ankle, rotation.aimed(shin.turn, rest, ball - ankle))
    _attach(bones, f"thigh.{letter}", "pelvis", thigh)
    add_leg_bones(bones, letter, rest, (thigh, shin, foot), stature)


def _even_legs(bones: FittedBones) -> None:
    """Average the legs, which differ by centimetres and would leave one foot in the air."""
    for part in ("thigh", "shin", "foot", "toe"):
        left, right = bones[f"{part}.L"], bones[f"{part}.R"]
        left.offset = (left.offset + right.offset * [-1, 1, 1]) / 2
        right.offset = left.offset * [-1, 1, 1]


def _attach(bones: FittedBones, name: str, parent: str, placement: BonePlacement) -> None:
    """Add a bone at its median offset from its parent."""
    carrier = bones[parent].placement
    offset = fitting.usual_in(carrier.turn, placement.joint - carrier.joint)
    bones[name] = FittedBone(parent, offset, placement)


def _frame(joints: Joints, below: str, above: str, across: str) -> Array:
    left = joints[across + "Left"] - joints[across + "Right"]
    return rotation.from_axes(joints[above] - joints[below], left)
