"""Reflecting a rest pose to match bones that a negative scale mirrors."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .. import rotation
from ..arrays import cross, norm, unit
from .humanoid import Humanoid
from .roles import ARMS

_ALONG = 0.3  # the sine below which an arm points too nearly forward to give a plane


def reflected(humanoid: Humanoid, is_mirrored: Mapping[str, bool]) -> Humanoid:
    """Reflect each part that is mirrored against its parent, as calibration needs its rest pose.

    The part keeps its direction and its front. Bones not in `is_mirrored` are as their parents.
    """
    skeleton, rest = humanoid.skeleton, humanoid.rest()
    heads, tails, turns = skeleton.heads.copy(), skeleton.tails.copy(), skeleton.rotations.copy()
    left = unit(humanoid.across(rest, "thigh")[0])
    ahead = unit(
        cross(left, (humanoid.between(rest, "upper_arm") - humanoid.between(rest, "thigh"))[0])
    )
    arms = {humanoid.roles[arm.upper] for arm in ARMS}
    state: dict[str | None, bool] = {None: False}
    for index, bone in enumerate(skeleton.names):
        above = state[skeleton.parent(bone)]
        state[bone] = is_mirrored.get(bone, above)
        if state[bone] == above:
            continue
        rows, normal = [skeleton.index[name] for name in skeleton.subtree(bone)], left
        if arms.intersection(skeleton.lineage(bone)) or len(arms & {*skeleton.subtree(bone)}) == 1:
            across = cross(unit(tails[rows].mean(axis=0) - heads[index]), ahead)
            normal = unit(across) if norm(across) > _ALONG else left
        origin = heads[index].copy()
        for points in (heads, tails):
            points[rows] -= 2 * np.outer((points[rows] - origin) @ normal, normal)
        # A mirrored frame is read as its negative, and a reflection's negative is a half turn.
        turns[rows] = rotation.multiply(np.array([0.0, *normal]), turns[rows])
    return replace(humanoid, skeleton=replace(skeleton, heads=heads, tails=tails, rotations=turns))
