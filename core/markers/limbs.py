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

# From a marker on the skin to the middle of the joint.
_SHOULDER_DEPTH, _ELBOW_DEPTH, _KNUCKLE_DEPTH = 0.034, 0.022, 0.014
_KNEE_DEPTH, _ANKLE_DEPTH = 0.034, 0.025
_FOOT_SLOPES = (0.15, 0.6)  # the least and the most that a flat foot's bone drops, for its length
_SLIGHT_BEND, _CLEAR_BEND, _BEND_RAMP = np.radians([12, 28, 23])
_ANKLE_TRUST = 5.0  # how many times more an ankle's place counts than a knee's
_KNUCKLE_REACH = 0.02  # a hand marker this near the wrist tells no direction
_TWIST_SECONDS = 0.02
_EASE = 0.002  # the weight of no twist at all, against 1 for a clear bend

Joints = Callable[[Array], tuple[Array, Array]]
"""The middle and the end joint of a limb, given the axis of its hinge."""


def place_arm(cloud: Cloud, side: str, chest: BonePlacement) -> list[BonePlacement]:
    """The upper arm, the forearm and the hand."""
    outward, size = (1 if side == "L" else -1) * cloud.stature, cloud.stature
    shoulder = cloud[f"shoulder.{side}"] - chest.axis(Z) * _SHOULDER_DEPTH * size
    outer, inner, thumb, little = (
        cloud[f"{name}.{side}"] for name in ("elbow", "elbow_inner", "wrist_thumb", "wrist_little")
    )
    wrist = cloud.best((thumb + little) / 2, cloud[f"wrist.{side}"], little, thumb)

    def joints(hinge: Array) -> tuple[Array, Array]:
        return cloud.best((outer + inner) / 2, outer - hinge * _ELBOW_DEPTH * outward), wrist

    reach = np.array([0.6 * np.sign(outward), -0.6, -0.5])
    clue = 0.1 * unit(outer - inner) * np.sign(outward)
    upper, lower, _ = hinged_limb(cloud.rate, chest, reach, shoulder, joints, -1, clue)
    return [upper, lower, BonePlacement(wrist, _hand(cloud, side, wrist, lower))]


def _hand(cloud: Cloud, side: str, wrist: Array, forearm: BonePlacement) -> Array:
    """Turned about the forearm by the wrist's markers, then swung towards the hand's."""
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
    """The thigh, the shin and the foot; and the ball of the foot from the ankle, at rest."""
    outward = (1 if side == "L" else -1) * cloud.stature
    knee, knee_inner, ankle, ankle_inner, heel, toe, inner, outer = (
        cloud[f"{name}.{side}"]
        for name in (
            *("knee", "knee_inner", "ankle", "ankle_inner"),
            *("heel", "toe", "foot_inner", "foot_outer"),
        )
    )
    ball = cloud.best(toe, (inner + outer) / 2, inner, outer)

    def joints(hinge: Array) -> tuple[Array, Array]:
        return (
            cloud.best((knee + knee_inner) / 2, knee - hinge * _KNEE_DEPTH * outward),
            cloud.best((ankle + ankle_inner) / 2, ankle - hinge * _ANKLE_DEPTH * outward),
        )

    # A straight knee faces much the way that its foot does.
    clue = cloud.best(
        0.1 * unit(knee - knee_inner) * np.sign(outward),
        0.02 * cross(unit(heel - ball), unit(knee - ankle)),
    )
    hip = pelvis.point(hip_offset(cloud, side))
    thigh, shin, end = hinged_limb(cloud.rate, pelvis, -Z - 0.6 * Y, hip, joints, 1, clue)
    thigh, shin = _reaching(thigh, shin, end)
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
    joints: Joints,
    bends: int,
    clue: Array,
) -> tuple[BonePlacement, BonePlacement, Array]:
    """The two bones of a hinged limb, and its end.

    Twist is measured from a limb that swung out from `reach`, the middle of its range, since that
    measure fails only in the opposite direction. `clue` lies along the hinge, and is as long as it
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
        votes = (np.nan_to_num(rotation.unrotate(untwisted, v)) * [1, 1, 0] for v in (bend, clue))
        hinge = rotation.rotate(untwisted, _steadied(sum(votes, _EASE * X), rate))
    upper = rotation.from_axes(up, hinge)
    lower = rotation.from_axes(lower_up, hinge)
    return BonePlacement(root, upper), BonePlacement(middle, lower), end


def _reaching(
    thigh: BonePlacement, shin: BonePlacement, ankle: Array
) -> tuple[BonePlacement, BonePlacement]:
    """A leg of constant lengths, bent to suit both its knee and its ankle.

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
        slope = -upper * lower * np.sin(bend) / span
        bend = bend + (slope * (reach - span) + hold * (marked - bend)) / (slope**2 + hold)
    lift = np.arctan2(lower * np.sin(bend), upper + lower * np.cos(bend))
    above, below = (
        rotation.multiply(frame, rotation.from_rotvec(angle[:, None] * X))
        for angle in (-lift, bend - lift)
    )
    # With no ankle in view the thigh still shows.
    above = np.where(gaps.is_seen(above)[:, None], above, thigh.turn)
    return BonePlacement(hip, above), BonePlacement(shin.joint, below)


def _steadied(votes: Array, rate: float) -> Array:
    """Directions that follow long votes closely, and turn smoothly through the short ones."""
    with loading("SciPy"):
        from scipy.linalg import solve_banded

    stiffness = (_TWIST_SECONDS * rate) ** 2
    bands = np.full((3, len(votes)), -stiffness)
    bands[1] = norm(votes) + _EASE + 2 * stiffness
    bands[1, 0] -= stiffness
    bands[1, -1] -= stiffness
    return unit(solve_banded((1, 1), bands, votes))


def flat_foot(ankle: Array, ball: Array, stature: float) -> Array:
    """A foot is flat when both its ends are at their lowest."""
    seen = gaps.is_seen(ball - ankle)
    if not seen.any():
        return np.array([0.0, -0.075, -0.025]) * stature
    length = gaps.typical(norm(ball - ankle))
    drop = np.percentile(ankle[seen, 2], 15) - np.percentile(ball[seen, 2], 15)
    slope = np.clip(drop / max(length, 1e-6), *_FOOT_SLOPES)
    return length * np.array([0.0, -np.sqrt(1 - slope**2), -slope])
