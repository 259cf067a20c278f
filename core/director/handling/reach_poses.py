"""The pose in which the hands reach a goal: the most comfortable one that touches nothing."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from ... import rotation
from ...arrays import Array, Z, angle_between, cross, norm, unit
from ...skeleton.collision import CollisionProxy, Spheres
from ...skeleton.roles import other_side
from ..obstacles import Obstacles
from ..posture import Posture
from ..scene import Place, Thing
from . import carrying, hand
from .grips import HandGoals

MARGIN = 0.04
"""Metres to keep from things where there is room, since other units move the body too."""
GRAZE = 0.004  # metres of overlap that count as no collision

# The bends that are tried are all combinations of these four.
_LEANS = np.radians([0, 10, 20, 30, 42, 55, 70, 85])  # of the trunk, forward
_SQUATS = 0, 0.08, 0.2, 0.34, 0.48  # metres, for a grown person
_TWISTS = np.radians([0, 18, 34])  # of the trunk, bringing the working shoulder forward
_HANGS = 0.8, 0.1  # how far an idle arm hangs free of the leaning trunk
_BENDS = np.array(list(product(_LEANS, _SQUATS, _TWISTS, _HANGS)))
_BEND_COSTS = _BENDS**2 @ [2.2, 8, 1.0, 0] + _BENDS @ [0, 7, 0, -0.15]  # squatting costs most
_POLES = np.array([(0.35, 0.6, 1), (1, 0.6, 0.6), (1, 0.4, -0.1)])  # elbows: outward, back, down
_POLE_COSTS = np.array([0, 0.08, 0.4])  # a raised elbow is less comfortable
_STRETCH = 0.36, 0.87, 0.96  # of the arm's length: the least, the easiest and the most
_SHRUG = 0.6  # how far a shoulder comes forward, against the trunk's twist
_TRIED = 90, 900  # candidates that are checked for collisions: at first, and at most


@dataclass(frozen=True, eq=False)
class ReachPose:
    """A pose that reaches a goal: the wrists' places, the elbows' poles, and the trunk's bend."""

    wrists: dict[str, Place]
    poles: dict[str, Array]
    bend: Array
    """Lean, squat, twist and hang, as in `_BENDS`."""
    ahead: Array
    """The level direction in which the body leans."""
    anchor: Array
    """The root of the standing body that it was found for."""


def bend_body(posture: Posture, bend: Array, ahead: Array, roles: list[str]) -> Posture:
    """Lean, squat and twist the body towards `ahead`, with the hips going back for balance."""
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


def find(
    standing: Posture, goals: HandGoals, near: Obstacles, held: Thing | None
) -> ReachPose | str:
    """Find the cheapest pose that reaches one of `goals` and touches nothing.

    Failing that, it returns the name of what is in the way, which is empty if the goals are simply
    out of reach.
    """
    roles, length = list(goals.wrists), standing.figure.arm_length
    middle = np.mean([wrist.position for wrist in goals.wrists.values()], axis=(0, 1))
    ahead = _ahead(standing, middle)
    bodies = bend_body(standing.repeated(len(_BENDS)), _BENDS, ahead, roles)

    costs = _BEND_COSTS[:, None, None] + goals.costs[:, None] + _POLE_COSTS
    costs += 1e3 * _bend_collisions(standing, ahead, roles, near)[:, None, None]
    for role, wrists in goals.wrists.items():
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
    for role, wrists in goals.wrists.items():
        poles[role] = unit(_POLES @ [hand.leftward(role) * left, -ahead, -Z])[pole]
        tried = tried.reaching(role, *wrists.at(option), poles[role])
        costs = costs + _wrist_strain(tried, role)

    ranked = np.argsort(costs)
    for chosen in (ranked[: _TRIED[0]], ranked):
        spheres, wanted = _body_spheres(tried[chosen], held)
        gaps = near.gaps(spheres, MARGIN)
        depths = np.maximum(-gaps - GRAZE, 0).max(axis=1)
        crowding = np.maximum(wanted - gaps, 0).max(axis=1) / MARGIN
        best = np.argmin(costs[chosen] + 1.5 * crowding**2 + 1e4 * depths)
        if not depths[best]:
            at = chosen[best]
            reached = {role: each.at(option[at]) for role, each in goals.wrists.items()}
            aims = {role: each[at] for role, each in poles.items()}
            return ReachPose(reached, aims, _BENDS[which[at]], ahead, standing.root)
    return near.nearest_to(Spheres(spheres.centres[best], spheres.radii))


def _bend_collisions(standing: Posture, ahead: Array, roles: list[str], near: Obstacles) -> Array:
    """Measure, for each bend, how deep the head or trunk cuts into something on its way down."""
    partial = _BENDS[:, None] * np.linspace(0.2, 1, 5)[:, None]
    sinking = bend_body(standing.repeated(*partial.shape[:2]), partial, ahead, roles)
    return np.maximum(-near.gaps(CollisionProxy.of(sinking).trunk_spheres(), 0), 0).max(axis=(1, 2))


def _ahead(standing: Posture, point: Array) -> Array:
    """Return a level direction between where the body faces and where the point is."""
    facing = cross(standing.position("thigh.L") - standing.position("thigh.R"), Z)
    return unit(0.15 * standing.figure.size * unit(facing) + (point - standing.root) * (1 - Z))


def _wrist_strain(posture: Posture, role: str) -> Array:
    """Return the cost of a wrist's bend and twist."""
    upper, lower, end = posture.figure.limb(role)
    forearm = posture.heads[..., end, :] - posture.heads[..., lower, :]
    turn = posture.rotation(role)
    bend = angle_between(rotation.rotate(turn, -Z), forearm)
    # At ease the palm faces along the elbow's hinge, or is turned down from there.
    inward = rotation.rotate(posture.world[..., upper, :], hand.facing(role))
    twist = angle_between(rotation.rotate(turn, hand.facing(role)), inward)
    return 0.7 * bend**2 + 8 * np.maximum(bend - 1.1, 0) ** 2 + 3 * np.maximum(twist - 1.5, 0) ** 2


def _body_spheres(posture: Posture, held: Thing | None) -> tuple[Spheres, Array]:
    """Return the body's collision spheres, and the gap that each should keep.

    Hands, feet and props need none, since they have to come close.
    """
    proxy = CollisionProxy.of(posture)
    spheres = proxy.trunk_spheres() + proxy.leg_spheres()
    for role in hand.HANDS:
        spheres += proxy.arm_spheres(role)
    wanted = np.where(spheres.radii > 0.036 * posture.figure.size, MARGIN, 0)
    if held:
        load = carrying.load_spheres(posture, held)
        return spheres + Spheres(load.centres, load.radii / 2), np.r_[wanted, 0 * load.radii]
    return spheres, wanted
