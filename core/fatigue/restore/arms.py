"""Bringing tired arms to their goals. Arrays are `(frames, 2, ...)`, left and right."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import rotation
from ...arrays import TINY, Array, Z, cross, dot, norm, unit
from ...body.holds import Holds
from ...body.segments import SIDES
from ...contact import limb_ik
from ...contact.environment import Environment
from ...skeleton.collision import (
    CUSHION,
    LIMB_RADIUS,
    CollisionProxy,
    out_of_body,
    out_of_floor,
    overrun,
)
from ...skeleton.take import Take
from . import easing

_MOST_SHRUG = np.radians(20)  # a clavicle's range, each way
_MOST_SWIVEL = np.radians(35)  # further out, an elbow reads as a chicken wing
_SHORT_LEVER = 0.025  # statures; turning a shorter lever moves nothing to speak of
_SPARE_REACH = 0.8  # of what is left before an arm is straight: the last of it snaps the elbow
_MORE_BEND = np.radians(40)  # by which even a straight arm may bend and still look like it
_MOST_GIVE = np.radians(58)  # by which any elbow may bend further than the source's
_MOST_BEND = np.radians(150)  # where an elbow folds flat
_NOTHING = 1e-6  # statures; rounding


def span_at(arms: CollisionProxy, bend: Array) -> Array:
    """Measure from shoulder to wrist, with the elbows bent that far from straight."""
    return limb_ik.span(*arms.arm_lengths, bend)


def bend_at(arms: CollisionProxy, span: Array) -> Array:
    """Undo `span_at`."""
    upper, lower = arms.arm_lengths
    return np.arccos(np.clip((span**2 - upper**2 - lower**2) / (2 * upper * lower + TINY), -1, 1))


def overreach(fresh: CollisionProxy, tired: CollisionProxy, goals: Array, give: Array) -> Array:
    """Measure how far each wrist's goal is beyond easy reach, or, below 0, too near.

    Too near is where an elbow folds flat, or where an arm that was straight no longer looks it.
    `give` scales how much further an elbow may bend.
    """
    shortest, longest = (
        pick(fresh.arm_spans, tired.arm_spans) for pick in (np.minimum, np.maximum)
    )
    bend = bend_at(fresh, shortest)
    further = give * np.minimum(bend / 2 + _MORE_BEND, _MOST_GIVE)
    tightest = span_at(fresh, np.minimum(bend + further, _MOST_BEND))
    span, cushion = norm(goals - tired.shoulders), CUSHION * fresh.stature
    beyond = overrun(span - longest, _SPARE_REACH * (sum(fresh.arm_lengths) - longest), cushion)
    gap = beyond - overrun(shortest - span, shortest - tightest, cushion)
    return gap * (np.abs(gap) > _NOTHING * fresh.stature)


def shrug(take: Take, goals: Array, lacking: Array) -> Take:
    """Turn each clavicle so that its shoulder is nearer the goal by what is `lacking`."""
    if not lacking.any():
        return take
    figure, world = take.figure, take.world.copy()
    for side, arm in enumerate(figure.pair("upper_arm")):
        if clavicle := figure.roles.get(f"clavicle.{SIDES[side]}"):
            shoulder = take.heads[:, arm]
            axis = cross(shoulder - take.heads[:, clavicle], unit(goals[:, side] - shoulder))
            turn = _turn(axis * lacking[:, [side]], norm(axis), figure.stature, _MOST_SHRUG)
            carried = figure.below[clavicle]
            world[:, carried] = rotation.multiply(turn[:, None], world[:, carried])
    return take.posed(world)


def swivel_elbows(
    take: Take,
    fresh: CollisionProxy,
    environment: Environment | None,
    amount: float,
    holds: Holds,
    lap: int | None,
) -> Take:
    """Swing the elbows out of the body, the floor and the scene. The hands stay."""
    tired = CollisionProxy.of(take)
    push = out_of_body(fresh, tired, fresh.elbows, tired.elbows)
    push += out_of_floor(fresh, fresh.elbows, tired.elbows + push)[..., None] * Z
    if environment:
        push += environment.push_out(fresh.elbows, tired.elbows + push, LIMB_RADIUS * fresh.stature)
    line = unit(tired.wrists - tired.shoulders)
    way = cross(line, tired.elbows - tired.shoulders)
    turns = _turn(amount * line * dot(push, way)[..., None], norm(way), fresh.stature, _MOST_SWIVEL)
    angles = dot(rotation.to_rotvec(turns), line)[..., None]
    turns = rotation.from_rotvec(line * easing.ease_push(angles, holds, lap))
    world = take.world.copy()
    for bones in map(take.figure.pair, ("upper_arm", "forearm")):
        world[:, bones] = rotation.multiply(turns, world[:, bones])
    return take.posed(world)


def calm_wrists(take: Take, fresh: Take, shares: Array, holds: Holds, lap: int | None) -> Take:
    """Smooth what IK has added to each wrist's bend, by a share for each frame."""
    hands, rotations = take.figure.pair("hand"), take.rotations.copy()
    added = rotation.to_rotvec(rotation.relative(fresh.rotations[:, hands], rotations[:, hands]))
    added += shares[..., None] * (easing.round_off(added, holds, lap) - added)
    rotations[:, hands] = rotation.multiply(fresh.rotations[:, hands], rotation.from_rotvec(added))
    return replace(take, rotations=rotations)


def _turn(moment: Array, lever: Array, stature: float, most: float) -> Array:
    """Find the turn that makes a push good. It fades where the `lever` is too short to help."""
    rotvec = moment / (lever**2 + (_SHORT_LEVER * stature) ** 2)[..., None]
    angle = norm(rotvec)[..., None] + TINY
    return rotation.from_rotvec(rotvec * most * np.tanh(angle / most) / angle)


def throw_out(take: Take, turns: Array) -> Take:
    """Turn the upper arms by rotation vectors in the chest's frame, with all that they carry."""
    bones, rotations = take.figure.pair("upper_arm"), take.rotations.copy()
    in_world = rotation.rotate(take.world[:, [take.figure.bone("chest")]], turns)
    own = rotation.from_rotvec(rotation.unrotate(take.world[:, bones], in_world))
    rotations[:, bones] = rotation.multiply(rotations[:, bones], own)
    return replace(take, rotations=rotations)
