"""The legs under a reach: heels that rise, knees that part or bear a hand, and the balance."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ... import rotation
from ...arrays import Array, X, angle_between, norm, unit
from ...body.model import Physique
from ...contact import limb_ik
from ...fatigue.recovery.hands import PalmSpot
from ...fatigue.recovery.skin import Skin
from ...signals import smoothstep
from ...skeleton.body_fit import BodyFit
from ...skeleton.figure import Figure
from ...skeleton.take import Take
from ..posture import Posture
from ..scene import Place
from . import hand


def raise_heels(posture: Posture, angle: Array) -> Posture:
    """Roll both feet onto their balls by `(..., 1)` radians, and let the body ride up on them.

    Toes stay as they lie. A foot that has none rolls onto its tip.
    """
    figure, feet = posture.figure, posture.figure.pair("foot")
    lying = posture.world[..., feet, :]
    rolled = rotation.multiply(lying, rotation.from_rotvec(angle[..., None] * X))
    pivots = figure.soles[:, 1]
    if figure.has_toes:
        pivots = figure.standing[figure.pair("toe")] - figure.standing[feet]
    shifts = rotation.rotate(lying, pivots) - rotation.rotate(rolled, pivots)
    lift, ankles = shifts.mean(axis=-2), posture.heads[..., feet, :] + shifts
    heads = posture.heads + lift[..., None, :]
    world = limb_ik.pose_limbs(figure, posture.world, heads, limb_ik.FEET, ankles, rolled)
    toes = figure.carried[figure.pair("toe") if figure.has_toes else []].any(axis=0)
    world[..., toes, :] = posture.world[..., toes, :]
    return Posture(figure, posture.root + lift, world)


def part_knees(posture: Posture, angle: Array) -> Posture:
    """Swivel each knee outward by `(..., 1)` radians, between a hip and a foot that stay."""
    figure, turned = posture.figure, posture
    for side, outward in (("L", 1), ("R", -1)):
        line = unit(posture.position(f"thigh.{side}") - posture.position(f"foot.{side}"))
        turned = turned.turned(f"thigh.{side}", outward * angle * line)
    feet = figure.carried[figure.pair("foot")].any(axis=0)
    return replace(posture, world=np.where(feet[:, None], posture.world, turned.world))


def ankle_bends(posture: Posture) -> Array:
    """Measure how far each shin leans over its foot, `(..., 2)` radians."""
    knees, feet = posture.figure.pair("shin"), posture.figure.pair("foot")
    shins = posture.heads[..., knees, :] - posture.heads[..., feet, :]
    own = rotation.unrotate(posture.world[..., feet, :], shins)
    return np.arctan2(-own[..., 1], own[..., 2])


def knee_bends(posture: Posture) -> Array:
    """Measure how far each knee is from straight, `(..., 2)` radians."""
    parts = "thigh", "shin", "foot"
    hips, knees, ankles = (posture.heads[..., posture.figure.pair(part), :] for part in parts)
    return angle_between(knees - hips, ankles - knees)


def centre_of_mass(postures: Posture) -> Array:
    """Locate the centre of mass of each of a row of postures, `(n, 3)`."""
    fit = _fit(postures.figure)
    joints = fit.scale * fit.joints(postures)
    return fit.body.centre_of_mass(postures.world[:, fit.bones], joints) / fit.scale


@lru_cache(maxsize=8)
def _fit(figure: Figure) -> BodyFit:
    return BodyFit.of(Take.standing(figure), Physique())


def brace_on_knee(posture: Posture, role: str, share: Array) -> Posture:
    """Take an idle hand a share of the way to rest on its thigh, just above the knee."""
    figure, spot = posture.figure, PalmSpot.on_thigh(posture.figure, hand.HANDS.index(role))
    thigh = Place.of(posture, spot.role)
    goal = thigh.times(Place(*spot.hand(figure, Skin())))
    along = rotation.rotate(thigh.rotation, unit(spot.start))
    outward = rotation.rotate(thigh.rotation, hand.leftward(role) * X)
    now, weight = Place.of(posture, role), smoothstep(share)
    # Round the outside of the thigh, and not through it.
    detour = weight * (1 - weight) * norm(goal.position - now.position)[..., None] * outward
    position = now.position + weight * (goal.position - now.position) + 0.6 * detour
    # The elbow bends evenly, even while the knee is still beyond the arm.
    shoulder = hand.shoulder(posture, role)
    first, last = (norm(place.position - shoulder)[..., None] for place in (now, goal))
    last = last / (1 + (last / (0.92 * figure.arm_length)) ** 8) ** (1 / 8)
    position = shoulder + (first + weight * (last - first)) * unit(position - shoulder)
    turn = rotation.slerp(now.rotation, goal.rotation, weight[..., 0])
    return posture.reaching(role, position, turn, outward - 0.7 * along, weight[..., 0])
