"""Filtering, checking and levelling the joints that a Kinect v2 reports."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import rotation, signals
from ..arrays import TINY, Array, Z, angle_between, cross, dot, norm, unit
from ..errors import WindedError, listing
from ..libraries import loading
from ..skeleton import stance
from . import gaps
from .fitting import length

SIDE_LETTERS = {"Left": "L", "Right": "R"}
JOINTS = (
    *("SpineBase", "SpineMid", "Neck", "Head"),
    *(part + side for side in SIDE_LETTERS for part in ("Shoulder", "Elbow", "Wrist", "Hand")),
    *(part + side for side in SIDE_LETTERS for part in ("Hip", "Knee", "Ankle", "Foot")),
    "SpineShoulder",
    *(part + side for side in SIDE_LETTERS for part in ("HandTip", "Thumb")),
)
_EXTREMITIES = ("Hand", "Thumb", "Foot")
CUTOFF = 4.0  # Hz: removes the jitter of tracked joints
GUESS_CUTOFF = 1.5  # Hz: inferred joints, hands and feet are noisier
_SPIKE_SECONDS = 0.07  # the radius of the median filter that removes outliers
_STATURE = 1.75 / 1.38  # stature over the length from an ankle to between the shoulders
_STRAIGHT = np.radians(25)  # a body that bends less than this is standing
_STEEPEST_CAMERA = np.radians(35)  # a greater tilt is the body's, and not the camera's
_OPENING_SECONDS = 0.3  # how long a sitting subject is taken to start upright
_SHAPES = 0.3, 3.0  # the least and the most that a limb measures, in trunks
_LOOSEST_BONE = 0.25  # how far its length usually is from its median, as a share of that

Joints = dict[str, Array]


@dataclass(frozen=True, eq=False)
class KinectRecording:
    """The raw joint positions of one Kinect recording."""

    name: str
    rate: float
    points: Array
    """Positions `(frames, JOINTS, 3)` in the camera's space and any unit, or NaN if lost."""
    is_inferred: Array
    """A mask `(frames, JOINTS)` of where the sensor only guessed."""
    warnings: tuple[str, ...] = ()


def filter_joints(recording: KinectRecording) -> Joints:
    """Remove gaps, spikes and jitter. Hands and feet that are mostly inferred stay unknown."""
    with loading("SciPy"):
        from scipy.ndimage import median_filter

    rate, joints = recording.rate, {}
    paths, guesses = recording.points.swapaxes(0, 1), recording.is_inferred.T
    for name, path, is_guess in zip(JOINTS, paths, guesses, strict=True):
        is_seen, is_extremity = gaps.is_seen(path), name.startswith(_EXTREMITIES)
        if is_extremity and (is_seen & ~is_guess).mean() < 0.5:
            joints[name] = np.full_like(path, np.nan)
            continue
        if not is_seen.any() or len(path) < 2:
            problem = "has only one frame" if is_seen.any() else f"never shows the joint {name}"
            raise WindedError(
                f"'{recording.name}' {problem}; record it again, with the whole body in view."
            )
        # A brief guess is worse than the way between the frames around it.
        tracked = gaps.fill_spline(np.where(is_guess[:, None], np.nan, path), rate)
        is_guess = ~gaps.is_seen(tracked)
        path = gaps.fill_linear(np.where(is_guess[:, None], path, tracked))
        path = median_filter(path, (2 * round(_SPIKE_SECONDS * rate) + 1, 1), mode="nearest")
        doubt = signals.envelope((is_guess | is_extremity).astype(float), round(rate / 8))[:, None]
        # Hands and feet are steadied against their limbs, so that they do not lag behind them.
        anchor = joints[_anchor(name)] if is_extremity else 0.0
        sharp, calm = (signals.low_pass(path - anchor, rate, c) for c in (CUTOFF, GUESS_CUTOFF))
        joints[name] = anchor + sharp + doubt * (calm - sharp)
    return joints


def stature_of(joints: Joints, name: str) -> float:
    """Estimate the person's height, refusing joints that do not form a body."""

    def span(*chain: str) -> float:
        lengths = norm(np.diff([joints[joint] for joint in chain], axis=0))
        usual = np.median(lengths, axis=1, keepdims=True)
        is_rigid = np.median(abs(lengths - usual), axis=1) < _LOOSEST_BONE * usual[:, 0]
        return float(usual.sum()) if is_rigid.all() else np.nan

    trunk = span("SpineBase", "SpineMid", "SpineShoulder")
    arms, legs = (
        np.array([span(*(part + side for part in parts)) for side in SIDE_LETTERS])
        for parts in (("Shoulder", "Elbow", "Wrist"), ("Hip", "Knee", "Ankle"))
    )
    shares = np.r_[arms, legs] / (trunk + TINY)
    across = [length(joints[p + "Left"], joints[p + "Right"]) for p in ("Hip", "Shoulder")]
    if not ((shares > _SHAPES[0]) & (shares < _SHAPES[1])).all() or max(across) > 1.5 * trunk:
        raise WindedError(
            f"The numbers in '{name}' do not form a body; give x, y and z of each joint in turn, in"
            " the Kinect's order from SpineBase to ThumbRight, or name the columns."
        )
    return _STATURE * (trunk + float(legs.mean()))


def level_joints(joints: Joints, rate: float) -> Joints:
    """Turn the joints Z up and remove the camera's pitch, judging by the body.

    No file records the floor.
    """
    hips, knees, ankles = (midpoint(joints, part) for part in ("Hip", "Knee", "Ankle"))
    trunk = joints["SpineShoulder"] - hips
    bends = [angle_between(trunk, hips - ankles)] + [
        angle_between(joints["Hip" + s] - joints["Knee" + s], knees - ankles) for s in SIDE_LETTERS
    ]
    is_standing = np.max(bends, axis=0) < _STRAIGHT
    if is_standing.any():
        up = np.median(unit(trunk + hips - ankles)[is_standing], axis=0)
    else:  # one who sits is taken to start upright
        up = np.median(unit(trunk[: round(_OPENING_SECONDS * rate) + 1]), axis=0)
    axis = min(("Y", "-Y", "Z"), key=lambda name: float(angle_between(up, stance.AXES[name])))
    is_upright = angle_between(up, stance.AXES[axis]) < _STEEPEST_CAMERA
    turn = stance.to_upright(axis if is_upright else "Y")
    if is_upright:
        turn = rotation.multiply(rotation.between(rotation.rotate(turn, up) * [0, 1, 1], Z), turn)
    joints = {name: rotation.rotate(turn, path) for name, path in joints.items()}
    if _is_mirrored(joints):
        joints = {name: path * [1, -1, 1] for name, path in joints.items()}
    # Sources differ on which way their depth runs.
    left = (joints["HipLeft"] - joints["HipRight"])[0]
    return joints if left[0] >= 0 else {name: p * [-1, -1, 1] for name, p in joints.items()}


def midpoint(joints: Joints, part: str) -> Array:
    return (joints[part + "Left"] + joints[part + "Right"]) / 2


def tracking_warnings(recording: KinectRecording) -> list[str]:
    """Warn of the joints that the sensor often lost."""
    shares = (recording.is_inferred | ~gaps.is_seen(recording.points)).mean(axis=0)
    guessed = [
        name
        for name, share in zip(JOINTS, shares, strict=True)
        if share > 0.25 and not name.startswith(_EXTREMITIES)
    ]
    warning = f"The sensor often lost {listing(guessed)}, so their motion is partly a guess."
    return [warning] if guessed else []


def _anchor(extremity: str) -> str:
    side = "Left" if extremity.endswith("Left") else "Right"
    return ("Ankle" if extremity.startswith("Foot") else "Wrist") + side


def _is_mirrored(joints: Joints) -> bool:
    """Whether the axes are left-handed, so that knees, toes and hands would all point back."""
    left, hips = joints["HipLeft"] - joints["HipRight"], midpoint(joints, "Hip")
    ahead = unit(cross(left, joints["SpineMid"] - joints["SpineBase"]))
    knees, ankles, feet, wrists = (midpoint(joints, p) for p in ("Knee", "Ankle", "Foot", "Wrist"))
    leads = knees - (hips + ankles) / 2, feet - ankles, (wrists - hips) / 4
    return bool(sum(np.nan_to_num(dot(lead, ahead).mean()) for lead in leads) < -0.03)
