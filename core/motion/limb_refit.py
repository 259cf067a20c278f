"""Aiming limbs again on a rig whose uneven scale changes its bones' lengths as they turn."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, cross, norm, unit
from ..contact.limb_ik import two_bone_ik
from ..skeleton.humanoid import Humanoid
from ..skeleton.roles import LEGS, Limb, both_sides
from ..skeleton.skeleton import Poses


def refit_limbs(
    humanoid: Humanoid,
    now: Poses,
    goal: Poses,
    ends: Mapping[Limb, Array],
    link_of: Mapping[str, str | None],
    tolerance: float,
) -> bool:
    """Change `goal` so that limbs as long as they are `now` reach their `ends`.

    The pelvis gives way to a leg that is too short. Returns whether any limb still missed.
    """
    is_off = {limb: norm(humanoid.joint(now, limb.end) - ends[limb]) > tolerance for limb in ends}
    sink = _sink(humanoid, now, {leg: ends[leg] for leg in LEGS if leg in ends}, tolerance)
    feet = {humanoid.roles.get(role) for role in both_sides("foot", "toe")}
    carried = {link for link in link_of.values() if link and link not in feet}
    goal.heads[:, _riding(goal, link_of, carried)] += sink[:, None]
    for limb, end in ends.items():
        bones = [humanoid.roles[role] for role in (limb.upper, limb.lower)]
        joints = [humanoid.joint(now, role) for role in limb.joints]
        upper, lower = (
            rotation.rotate(goal.rotation(bone), rotation.unrotate(now.rotation(bone), span))
            for bone, span in zip(bones, np.diff(joints, axis=0), strict=True)
        )
        root, rows = joints[0] + sink, is_off[limb] | sink.any(axis=1)
        hinge = rotation.rotate(goal.rotation(bones[0]), _hinge(goal, bones[0], upper, lower))
        turns = two_bone_ik(root, root + upper, root + upper + lower, end, hinge)
        heads = goal.head(bones[0]).copy(), root + rotation.rotate(turns[0], upper)
        for bone, turn, head in zip(bones, turns, heads, strict=True):
            at = np.ix_(rows, _riding(goal, link_of, {bone}))
            offsets = goal.heads[at] - goal.head(bone)[rows, None]
            goal.heads[at] = head[rows, None] + rotation.rotate(turn[rows, None], offsets)
            goal.rotations[at] = rotation.multiply(turn[rows, None], goal.rotations[at])
    return any(rows.any() for rows in is_off.values())


def _riding(poses: Poses, link_of: Mapping[str, str | None], links: Collection[str]) -> list[int]:
    return [column for column, bone in enumerate(poses.bones) if link_of.get(bone) in links]


def _hinge(poses: Poses, bone: str, upper: Array, lower: Array) -> Array:
    """Find the mean axis of a limb's bend, in the frame of its upper bone."""
    normals = rotation.unrotate(poses.rotation(bone), cross(unit(upper), unit(lower)))
    return unit(normals.mean(axis=0))


def _sink(humanoid: Humanoid, now: Poses, ends: Mapping[Limb, Array], tolerance: float) -> Array:
    """Find the move of the pelvis that brings the feet's `ends` within reach, `(frames, 3)`."""
    sink = np.zeros((len(now), 3))
    for leg, end in ends.items():
        joints: Sequence[Array] = [humanoid.joint(now, role) for role in leg.joints]
        line = end - joints[0] - sink
        short = norm(line) - norm(np.diff(joints, axis=0)).sum(axis=0)
        sink += line * (short * (short > tolerance) / np.maximum(norm(line), TINY))[:, None]
    return sink
