"""Bringing a displaced rig's arms to their goals. Arrays are `(frames, 2, ...)`, left and right."""

from __future__ import annotations

import numpy as np

from ... import rotation
from ...arrays import TINY, Array, cross, dot, norm, unit
from ...body.segments import SIDES
from ...motion.displacement import Displacement
from ...skeleton.collision import CollisionProxy, out_of_body, out_of_floor
from ...skeleton.performance import Performance
from ...skeleton.roles import ARMS

_MOST_SHRUG, _MOST_SWIVEL = np.radians(20), np.radians(35)
_SHORT_LEVER = 0.025  # in statures


def hand_turns(performance: Performance, made: Displacement) -> Array:
    return np.stack([made.turns[_bones(performance, arm.joints)[-1]] for arm in ARMS], axis=1)


def shrugged(
    performance: Performance,
    made: Displacement,
    shape: CollisionProxy,
    goals: Array,
    lacking: Array,
) -> Displacement:
    """With each clavicle turned so that its shoulder is nearer the goal by what is `lacking`."""
    for side, arm in enumerate(ARMS):
        clavicle = performance.humanoid.roles.get(f"clavicle.{SIDES[side]}")
        if clavicle and lacking[:, side].any():
            pivot = made.point(clavicle, performance.poses.head(clavicle))
            shoulder = shape.shoulders[:, side]
            axis = cross(shoulder - pivot, unit(goals[:, side] - shoulder))
            shrug = _turn(axis * lacking[:, [side]], norm(axis), shape, _MOST_SHRUG)
            made = made.turned([clavicle, *_bones(performance, arm.joints)], shrug, pivot)
    return made


def placed(
    performance: Performance, made: Displacement, goals: Array, turns: Array
) -> Displacement:
    """With the wrists at `goals`, and the hands turned from the source's by `turns`."""
    for side, arm in enumerate(ARMS):
        made = made.reaching(performance, arm, goals[:, side])
        if hand := performance.humanoid.roles.get(arm.end):
            rest = rotation.multiply(turns[:, side], rotation.inverse(made.turns[hand]))
            made = made.turned([hand], rest, made.point(hand, performance.poses.head(hand)))
    return made


def cleared(
    performance: Performance, made: Displacement, fresh: CollisionProxy, amount: float
) -> Displacement:
    """With the elbows swung out of the body and the floor. The hands stay."""
    if not amount:
        return made
    tired = fresh.displaced(performance, made)
    push = out_of_body(fresh, tired, fresh.elbows, tired.elbows)
    push += out_of_floor(fresh, fresh.elbows, tired.elbows + push)[..., None] * fresh.up
    line = unit(tired.wrists - tired.shoulders)
    way = cross(line, tired.elbows - tired.shoulders)
    turns = _turn(amount * line * dot(push, way)[..., None], norm(way), fresh, _MOST_SWIVEL)
    for side, arm in enumerate(ARMS):
        bones = _bones(performance, (arm.upper, arm.lower))
        made = made.turned(bones, turns[:, side], tired.shoulders[:, side])
    return made


def _turn(moment: Array, lever: Array, shape: CollisionProxy, most: float) -> Array:
    """The turn that makes a push good. It fades where the `lever` is too short to help."""
    rotvec = moment / (lever**2 + (_SHORT_LEVER * shape.stature) ** 2)[..., None]
    angle = norm(rotvec)[..., None] + TINY
    return rotation.from_rotvec(rotvec * most * np.tanh(angle / most) / angle)


def _bones(performance: Performance, roles: tuple[str, ...]) -> list[str]:
    known = performance.humanoid.roles
    return [known[role] for role in roles if role in known]
