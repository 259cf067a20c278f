"""Posing a figure from joint angles: the reverse of `joints.angles_of`."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from .. import kinematics, rotation
from ..arrays import Array, Z
from ..motion.retargeting import with_arms_spread
from ..skeleton.figure import Figure
from ..skeleton.take import Take
from . import joints

_FOREARM_TWIST = 0.6  # of the hand's, so that the skin does not wring at the wrist


def at_rest(figure: Figure, frames: int, rate: float) -> Take:
    return Take(figure, rate, np.zeros((frames, 3)), rotation.identity(frames, len(figure.names)))


def posed(take: Take, angles: Array, parts: Collection[str] = joints.PARTS) -> Take:
    """Set `parts` to `angles`. All other bones go along with what carries them."""
    figure = take.figure
    spread = figure.arm_spread * ("shoulder.L" in parts or "shoulder.R" in parts)
    take = with_arms_spread(take, -spread)
    turns = dict(zip(joints.PARTS, joints.to_turns(angles).swapaxes(0, 1), strict=True))
    heading = joints.heading_of(take.world[:, 0])
    chest = figure.bone("chest")
    if "pelvis" in parts:
        tilt = angles * (np.arange(angles.shape[1]) != joints.COLUMNS["pelvis"][-1])
        heading = heading + angles[:, joints.COLUMNS["pelvis"][-1]]
        take = turned(take, {0: rotation.multiply(_about_z(heading), joints.to_turns(tilt)[:, -1])})
    if "trunk" in parts:
        hips = figure.lineage(figure.roles["thigh.L"])
        back = [bone for bone in figure.spine if bone not in hips]
        goal = rotation.multiply(_about_z(heading), turns["trunk"])
        take = turned(take, _spread_bend(back or [chest], take.world[:, 0], goal))

    wanted: dict[int, Array] = {}
    if "neck" in parts:
        neck = figure.lineage(figure.bone("head"))[len(figure.lineage(chest)) :]
        carrier = take.world[:, chest]
        wanted |= _spread_bend(neck, carrier, rotation.multiply(carrier, turns["neck"]))
    for limb in joints.LIMBS:
        if not set(limb).isdisjoint(parts):
            carrier = take.world[:, 0 if limb[0] in joints.LEG_JOINTS else chest]
            wanted |= _limb(figure, limb, carrier, [turns[joint] for joint in limb])
    return with_arms_spread(turned(take, wanted), spread)


def turned(take: Take, wanted: dict[int, Array]) -> Take:
    """Give some bones new rotations in the world. The others keep their local rotations."""
    parents, world = take.figure.parents, np.empty_like(take.rotations)
    for bone, parent in enumerate(parents):
        above = world[:, parent] if parent >= 0 else rotation.IDENTITY
        following = rotation.multiply(above, take.rotations[:, bone])
        world[:, bone] = wanted.get(bone, following)
    return replace(take, rotations=rotation.continuous(kinematics.local_rotations(parents, world)))


def _limb(
    figure: Figure, limb: tuple[str, ...], carrier: Array, turns: list[Array]
) -> dict[int, Array]:
    """Return the world rotations of a limb's three bones, from its joints' `turns`."""
    bones, leans = joints.bones_of(figure, limb)
    upper = rotation.multiply(carrier, turns[0])
    lower = rotation.multiply(upper, turns[1])
    end = rotation.multiply(lower, turns[2])
    if limb[0] not in joints.LEG_JOINTS:
        twist = np.unwrap(joints.heading_of(turns[2]))
        lower = rotation.multiply(lower, _about_z(_FOREARM_TWIST * twist))
    upper, lower = map(rotation.multiply, (upper, lower), rotation.inverse(leans))
    return dict(zip(bones, (upper, lower, end), strict=True))


def _spread_bend(column: list[int], start: Array, end: Array) -> dict[int, Array]:
    """Spread the bend from `start` to `end` evenly along a column of bones."""
    return {bone: rotation.slerp(start, end, n / len(column)) for n, bone in enumerate(column, 1)}


def _about_z(angles: Array) -> Array:
    return rotation.from_rotvec(angles[:, None] * Z)
