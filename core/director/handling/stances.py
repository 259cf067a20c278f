"""The posture in which the hands get somewhere: the most comfortable one that touches nothing."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from ... import rotation
from ...arrays import Array, Z, angle_between, cross, norm, unit
from ...skeleton.roles import other_side
from .. import obstacles
from ..obstacles import Obstacles, Spheres
from ..posture import Posture
from ..scene import Place, Thing
from . import carrying, hand
from .grips import Options

MARGIN = 0.04
"""Metres to keep from things where there is room, since other units move the body too."""
GRAZE = 0.004

# Lean, squat in metres, twist, and how far an idle arm hangs free of the leaning trunk.
_BENDS = np.array(
    [
        (np.radians(lean), squat, np.radians(twist), hang)
        for lean, squat, twist, hang in product(
            (0, 10, 20, 30, 42, 55, 70, 85), (0, 0.08, 0.2, 0.34, 0.48), (0, 18, 34), (0.8, 0.1)
        )
    ]
)
_BEND_COSTS = _BENDS**2 @ [2.2, 8, 1.0, 0] + _BENDS @ [0, 7, 0, -0.15]
_POLES = np.array([(0.35, 0.6, 1), (1, 0.6, 0.6), (1, 0.4, -0.1)])  # outward, back and down
_POLE_COSTS = np.array([0, 0.08, 0.4])
_STRETCH = 0.36, 0.87, 0.96  # of the arm's length: the least, the easiest and the most
_SHRUG = 0.6  # how far a shoulder comes forward, against the trunk's twist
_TRIED = 90, 900


@dataclass(frozen=True, eq=False)
class Stance:
    wrists: dict[str, Place]
    poles: dict[str, Array]
    bend: Array
    ahead: Array
    anchor: Array
    """The root of the standing body that it was found for."""


def bent(posture: Posture, bend: Array, ahead: Array, roles: list[str]) -> Posture:
    """Leaning and squatting towards `ahead`, with the hips going back for balance."""
    lean, squat, twist, hang = (bend[..., [k]] for k in range(4))
    size, axis = posture.figure.size, cross(Z, ahead)
    for role in roles:
        if (clavicle := role.replace("hand", "clavicle")) in posture.figure.roles:
            posture = posture.turned(clavicle, -hand.leftward(role) * _SHRUG * twist * Z)
    twist = -sum(map(hand.leftward, roles)) * twist * Z
    back, down = 0.11 * np.sin(lean) + 0.3 * squat, squat + 0.04 * np.sin(lean) * np.sin(lean)
    posture = posture.moved(-size * (back * ahead + down * Z), 0.5 * lean * axis + 0.25 * twist)
    posture = posture.bent(0.5 * lean * axis + 0.75 * twist)
    if "head" in posture.figure.roles:
        posture = posture.turned("head", -0.2 * lean * axis - 0.7 * twist)
    if len(roles) == 1:
        idle = other_side(roles[0]).replace("hand", "upper_arm")
        posture = posture.turned(idle, -hang * lean * axis)
    return posture


def find(standing: Posture, options: Options, near: Obstacles, held: Thing | None) -> Stance | str:
    """Or else what is in the way. That is empty if the hands simply cannot get there."""
    roles, length = list(options.wrists), standing.figure.arm_length
    middle = np.mean([wrist.position for wrist in options.wrists.values()], axis=(0, 1))
    ahead = _ahead(standing, middle)
    bodies = bent(standing.repeated(len(_BENDS)), _BENDS, ahead, roles)

    costs = _BEND_COSTS[:, None, None] + options.costs[:, None] + _POLE_COSTS
    costs += 1e3 * _knocks(standing, ahead, roles, near)[:, None, None]
    for role, wrists in options.wrists.items():
        shoulders = hand.shoulder(bodies, role)
        stretch = norm(wrists.position - shoulders[:, None])[..., None] / length
        costs = costs + 25 * np.maximum(stretch - _STRETCH[1], 0) ** 2
        costs[((stretch < _STRETCH[0]) | (stretch > _STRETCH[2]))[..., 0]] = np.inf
    order = np.argsort(costs, axis=None)[: min(np.isfinite(costs).sum(), _TRIED[1])]
    if not len(order):
        return ""

    which, option, pole = np.unravel_index(order, costs.shape)
    tried, costs = bodies[which], costs.ravel()[order]
    left, poles = cross(Z, ahead), {}
    for role, wrists in options.wrists.items():
        poles[role] = unit(_POLES @ [hand.leftward(role) * left, -ahead, -Z])[pole]
        tried = tried.reaching(role, wrists.position[option], wrists.rotation[option], poles[role])
        costs = costs + _wrist_strain(tried, role)

    ranked = np.argsort(costs)
    for chosen in (ranked[: _TRIED[0]], ranked):
        spheres, wanted = _room(tried[chosen], held)
        gaps = near.gaps(spheres, MARGIN)
        depths = np.maximum(-gaps - GRAZE, 0).max(axis=1)
        crowding = np.maximum(wanted - gaps, 0).max(axis=1) / MARGIN
        best = np.argmin(costs[chosen] + 1.5 * crowding**2 + 1e4 * depths)
        if not depths[best]:
            at = chosen[best]
            goals = {r: Place(*(p[option[at]] for p in w)) for r, w in options.wrists.items()}
            aims = {role: each[at] for role, each in poles.items()}
            return Stance(goals, aims, _BENDS[which[at]], ahead, standing.root)
    return near.nearest_to(Spheres(spheres.centres[best], spheres.radii))


def _knocks(standing: Posture, ahead: Array, roles: list[str], near: Obstacles) -> Array:
    """For each bend: how deep the head or the trunk cuts into something on its way down."""
    partial = _BENDS[:, None] * np.linspace(0.2, 1, 5)[:, None]
    sinking = bent(standing.repeated(*partial.shape[:2]), partial, ahead, roles)
    return np.maximum(-near.gaps(obstacles.trunk(sinking), 0), 0).max(axis=(1, 2))


def _ahead(standing: Posture, point: Array) -> Array:
    """Level, and between where the body faces and where the point is."""
    facing = cross(standing.position("thigh.L") - standing.position("thigh.R"), Z)
    return unit(0.15 * standing.figure.size * unit(facing) + (point - standing.root) * (1 - Z))


def _wrist_strain(posture: Posture, role: str) -> Array:
    upper, lower, end = posture.figure.limb(role)
    forearm = posture.heads[..., end, :] - posture.heads[..., lower, :]
    turn = posture.rotation(role)
    bend = angle_between(rotation.rotate(turn, -Z), forearm)
    # At ease the palm faces along the elbow's hinge, or is turned down from there.
    inward = rotation.rotate(posture.world[..., upper, :], hand.facing(role))
    twist = angle_between(rotation.rotate(turn, hand.facing(role)), inward)
    return 0.7 * bend**2 + 8 * np.maximum(bend - 1.1, 0) ** 2 + 3 * np.maximum(twist - 1.5, 0) ** 2


def _room(posture: Posture, held: Thing | None) -> tuple[Spheres, Array]:
    """With the gap that each sphere should keep: hands, feet and props have to come close."""
    spheres = obstacles.trunk(posture) + obstacles.legs(posture)
    for role in hand.HANDS:
        spheres += obstacles.arm(posture, role)
    wanted = np.where(spheres.radii > 0.036 * posture.figure.size, MARGIN, 0)
    if held:
        load = carrying.load(posture, held)
        return spheres + Spheres(load.centres, load.radii / 2), np.r_[wanted, 0 * load.radii]
    return spheres, wanted
