"""Arms and legs, from their landmarks. Distances given as plain numbers are in statures."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, X, Y, Z, angle_between, cross, dot, norm, unit
from ..contact import limb_ik
from ..libraries import loading
from ..signals import smoothstep
from . import gaps
from .cloud import Cloud
from .trunk import BonePlacement, hip_offset

# The depth from a marker on the skin to the centre of its joint, in statures.
_SHOULDER_DEPTH = 0.034
_ELBOW_DEPTH = 0.022
_KNUCKLE_DEPTH = 0.014
_KNEE_DEPTH = 0.034
_ANKLE_DEPTH = 0.025

_FOOT_SLOPES = (0.15, 0.6)  # the least and the most that a flat foot's bone drops, for its length
_SLIGHT_BEND = np.radians(12)  # a straighter limb does not show its hinge's axis
_CLEAR_BEND = np.radians(28)  # the same for the first pass, which works on skin markers
_BEND_RAMP = np.radians(23)  # the further bend over which trust in that axis grows to 1
_ANKLE_TRUST = 5.0  # how many times more an ankle's position counts than a knee's
_KNUCKLE_REACH = 0.02  # statures: a hand marker this near the wrist tells no direction
_TWIST_SECONDS = 0.02  # the smoothing time of a hinge's axis, at a clear bend
_EASE = 0.002  # the weight of no twist at all, against 1 for a clear bend

# The direction in the middle of each limb's range, in the frame of the chest or the pelvis.
ARM_MIDRANGE = {"L": np.array([0.6, -0.6, -0.5]), "R": np.array([-0.6, -0.6, -0.5])}
LEG_MIDRANGE = -Z - 0.6 * Y

JointFinder = Callable[[Array], tuple[Array, Array]]
"""A function from the axis of a limb's hinge to its middle and its end joint."""


def place_arm(cloud: Cloud, side: str, chest: BonePlacement) -> list[BonePlacement]:
    """Place the upper arm, the forearm and the hand."""
    outward, size = (1 if side == "L" else -1) * cloud.stature, cloud.stature
    depth = 0.0 if cloud.has_centres else _SHOULDER_DEPTH * size
    shoulder = cloud[f"shoulder.{side}"] - chest.axis(Z) * depth
    outer, inner, thumb, little = cloud.on(side, "elbow elbow_inner wrist_thumb wrist_little")
    wrist = cloud.best((thumb + little) / 2, cloud[f"wrist.{side}"], little, thumb)

    def joints(hinge: Array) -> tuple[Array, Array]:
        return cloud.best((outer + inner) / 2, outer - hinge * _ELBOW_DEPTH * outward), wrist

    hint = 0.1 * unit(outer - inner) * np.sign(outward)
    upper, lower, _ = hinged_limb(cloud.rate, chest, ARM_MIDRANGE[side], shoulder, joints, -1, hint)
    return [upper, lower, BonePlacement(wrist, _hand(cloud, side, wrist, lower))]


def _hand(cloud: Cloud, side: str, wrist: Array, forearm: BonePlacement) -> Array:
    """Orient the hand: twist it by the wrist's markers, then swing it towards the hand's."""
    straight = forearm.axis(Z)
    back = cloud[f"wrist_little.{side}"] - cloud[f"wrist_thumb.{side}"]
    left = cloud.best(unit(cross(back, straight)), forearm.axis(X))
    along = wrist - cloud[f"hand.{side}"]
    trust = smoothstep(norm(along) / (_KNUCKLE_REACH * cloud.stature) - 1)[:, None]
    # The marker is on the back of the hand.
    along += left * _KNUCKLE_DEPTH * cloud.stature * (1 if side == "L" else -1)
    up = cloud.best(trust * unit(along) + (1 - trust) * straight, straight)
    return rotation.from_axes(up, swung_x(rotation.from_axes(straight, left), up))


def place_leg(cloud: Cloud, side: str, pelvis: BonePlacement) -> tuple[list[BonePlacement], Array]:
    """Place the thigh, shin and foot, and find the ball's rest offset from the ankle."""
    outward = (1 if side == "L" else -1) * cloud.stature
    knee, knee_inner, ankle, ankle_inner = cloud.on(side, "knee knee_inner ankle ankle_inner")
    heel, toe, inner, outer = cloud.on(side, "heel toe foot_inner foot_outer")
    ball = cloud.best(toe, (inner + outer) / 2, inner, outer)

    def joints(hinge: Array) -> tuple[Array, Array]:
        return (
            cloud.best((knee + knee_inner) / 2, knee - hinge * _KNEE_DEPTH * outward),
            cloud.best((ankle + ankle_inner) / 2, ankle - hinge * _ANKLE_DEPTH * outward),
        )

    # A straight knee faces much the way that its foot does.
    hint = cloud.best(
        0.1 * unit(knee - knee_inner) * np.sign(outward),
        0.02 * cross(unit(heel - ball), unit(knee - ankle)),
    )
    hip = pelvis.point(hip_offset(cloud, side))
    thigh, shin, end = hinged_limb(cloud.rate, pelvis, LEG_MIDRANGE, hip, joints, 1, hint)
    thigh, shin = _fit_leg_lengths(thigh, shin, end)
    rest = flat_foot(end, ball, cloud.stature)
    return [thigh, shin, BonePlacement(end, rotation.aimed(shin.turn, rest, ball - end))], rest


def swung_x(frames: Array, up: Array) -> Array:
    """The X axis of `frames`, once their Z axis has swung the shortest way onto `up`."""
    return rotation.rotate(rotation.aimed(frames, Z, up), X)


def hinged_limb(
    rate: float,
    base: BonePlacement,
    reach: Array,
    root: Array,
    joints: JointFinder,
    bends: int,
    hint: Array,
) -> tuple[BonePlacement, BonePlacement, Array]:
    """Place the two bones of a hinged limb, and return them with its end joint.

    Twist is measured from a limb that swung out from `reach`, the middle of its range, since that
    measure fails only in the opposite direction. `hint` lies along the hinge, and is as long as it
    is trusted. Knees bend about +X and elbows about -X.
    """
    midway = rotation.multiply(base.turn, rotation.between(-Z, reach))
    hinge = np.zeros_like(root)
    # The joints lie along the hinge from their markers, and also decide it. At first only deep
    # bends count, because markers on the skin make a straight limb look bent sideways.
    for least in (_CLEAR_BEND, _SLIGHT_BEND, _SLIGHT_BEND):
        middle, end = joints(hinge)
        up, lower_up = unit(root - middle), unit(middle - end)
        untwisted = rotation.from_axes(up, swung_x(midway, up))
        trust = smoothstep((angle_between(up, lower_up) - least) / _BEND_RAMP)
        bend = bends * unit(cross(up, lower_up)) * trust[:, None] ** 2
        votes = (np.nan_to_num(rotation.unrotate(untwisted, v)) * [1, 1, 0] for v in (bend, hint))
        hinge = rotation.rotate(untwisted, _smooth_directions(sum(votes, _EASE * X), rate))
    upper = rotation.from_axes(up, hinge)
    lower = rotation.from_axes(lower_up, hinge)
    return BonePlacement(root, upper), BonePlacement(middle, lower), end


def _fit_leg_lengths(
    thigh: BonePlacement, shin: BonePlacement, ankle: Array
) -> tuple[BonePlacement, BonePlacement]:
    """Bend a leg of constant bone lengths to fit both its knee and its ankle.

    Skin slides most at the knee, and a leg that only copied its angle would let a planted foot
    drift. Reach alone would make the knee snap, as it hardly changes near straight.
    """
    hip, reach = thigh.joint, norm(ankle - thigh.joint)
    upper, lower = gaps.typical(norm(shin.joint - hip)), gaps.typical(norm(ankle - shin.joint))
    frame = rotation.from_axes(hip - ankle, thigh.axis(X))
    marked = np.arctan2(-dot(shin.axis(Z), thigh.axis(Y)), dot(shin.axis(Z), thigh.axis(Z)))
    bend, hold = marked, ((upper + lower) / 4 / _ANKLE_TRUST) ** 2 + TINY
    for _ in range(3):  # Gauss-Newton
        span = limb_ik.span(upper, lower, bend) + TINY
        jacobian = -upper * lower * np.sin(bend) / span
        bend = bend + (jacobian * (reach - span) + hold * (marked - bend)) / (jacobian**2 + hold)
    lift = np.arctan2(lower * np.sin(bend), upper + lower * np.cos(bend))
    above, below = (
        rotation.multiply(frame, rotation.from_rotvec(angle[:, None] * X))
        for angle in (-lift, bend - lift)
    )
    # With no ankle in view the thigh still shows.
    above = np.where(gaps.is_seen(above)[:, None], above, thigh.turn)
    return BonePlacement(hip, above), BonePlacement(shin.joint, below)


def _smooth_directions(votes: Array, rate: float) -> Array:
    """Smooth weighted directions, following long `votes` closely and bridging short ones."""
    with loading("SciPy"):
        from scipy.linalg import solve_banded

    stiffness = (_TWIST_SECONDS * rate) ** 2
    bands = np.full((3, len(votes)), -stiffness)
    bands[1] = norm(votes) + _EASE + 2 * stiffness
    bands[1, 0] -= stiffness
    bands[1, -1] -= stiffness
    return unit(solve_banded((1, 1), bands, votes))


def flat_foot(ankle: Array, ball: Array, stature: float) -> Array:
    """Find the ball's offset from the ankle in a flat foot: both ends at their lowest."""
    seen = gaps.is_seen(ball - ankle)
    if not seen.any():
        return np.array([0.0, -0.075, -0.025]) * stature
    length = gaps.typical(norm(ball - ankle))
    drop = np.percentile(ankle[seen, 2], 15) - np.percentile(ball[seen, 2], 15)
    slope = np.clip(drop / max(length, 1e-6), *_FOOT_SLOPES)
    return length * np.array([0.0, -np.sqrt(1 - slope**2), -slope])
