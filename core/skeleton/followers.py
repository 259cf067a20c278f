"""Followers: bones outside the body that mirror a hand or a foot, told by how they move."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from .. import rotation
from ..arrays import Array, norm
from . import roles, stance
from .humanoid import Humanoid
from .skeleton import Poses

# In statures.
_ON_JOINT = 0.015  # a bone that is mostly no further from a joint marks it
_OVERREACH = 0.06  # what it may stray at other times, as an IK goal beyond a straight limb does
_HELD = 0.25  # a bone that is further from a joint is not carried by it
_RIGID = 0.004  # what a carried bone may stray, as compressed keys make it
_STILL = 0.001  # a bone that moves less on its parent shows nothing of what carries it

_CLEARLY = 4  # times as far must a carried bone stray from its parent, and from the trunk
_MOSTLY = 0.7  # of the frames
_SAME_TURN = np.radians(5)  # a bone that strays further keeps its own rotation


def find(
    humanoid: Humanoid, poses: Poses, parents: Mapping[str, str | None]
) -> dict[str, tuple[str, bool]]:
    """Map each follower among `parents` to its hand, foot or toe, and whether it turns with it."""
    ends, size = _ends(humanoid), stance.stature(humanoid, poses)
    trunk = [humanoid.roles["pelvis"], humanoid.spine[-1], *humanoid.neck[-1:]]
    if not ends:
        return {}
    own, bases = poses.only(parents), poses.only([*ends, *trunk])
    above = poses.only(parent or bone for bone, parent in parents.items())
    on_parent = rotation.unrotate(above.rotations, own.heads - above.heads)
    is_root = np.array([parent is None for parent in parents.values()])
    on_parent[:, is_root] = own.heads[:, is_root]
    # Each bone as each base sees it, `(frames, bones, bases, 3)`.
    spans = own.heads[:, :, None] - bases.heads[:, None]
    offsets = np.concatenate(
        [rotation.unrotate(bases.rotations[:, None], spans), on_parent[:, :, None]], axis=2
    )
    strays, count = norm(offsets - np.median(offsets, axis=0)) / size, len(ends)
    spread = np.quantile(strays, _MOSTLY, axis=0)
    distance = np.quantile(norm(spans[:, :, :count]), _MOSTLY, axis=0) / size
    loose = spread[:, count:].min(axis=1, keepdims=True)
    is_rigid = (loose > _STILL) & (spread[:, :count] < np.minimum(_RIGID, loose / _CLEARLY))
    fits = (distance < _ON_JOINT) | (is_rigid & (distance < _HELD))
    fits &= strays[:, :, :count].max(axis=0) < _OVERREACH
    nearest = np.where(fits, distance, np.inf).argmin(axis=1)
    turns = rotation.relative(bases.rotations[:, nearest], own.rotations)
    is_turning = rotation.angle(rotation.relative(turns[:1], turns)).max(axis=0) < _SAME_TURN
    return {
        own.bones[row]: (ends[nearest[row]], bool(is_turning[row]))
        for row in np.flatnonzero(fits.any(axis=1))
    }


def near_joints(humanoid: Humanoid, poses: Poses, bones: Sequence[str]) -> list[str]:
    """Pick the `bones` that keep so near a hand, a foot or a toe that they could mark it."""
    spans = poses.only(bones).heads[:, :, None] - poses.only(_ends(humanoid)).heads[:, None]
    is_near = norm(spans).max(axis=0) < (_ON_JOINT + _OVERREACH) * stance.stature(humanoid, poses)
    return [bones[row] for row in np.flatnonzero(is_near.any(axis=1))]


def attach(goal: Poses, source: Poses, bone: str, end: str) -> None:
    """Put a follower of `goal` where it sits on its `end` in `source`, which has other frames."""
    offsets, turns = _seen_from(source, end, bone)
    turn = rotation.mean(turns, np.ones(len(turns)))
    goal.head(bone)[:] = goal.point(end, np.median(offsets, axis=0))
    goal.rotation(bone)[:] = rotation.multiply(goal.rotation(end), turn)


def _ends(humanoid: Humanoid) -> list[str]:
    return [*filter(None, map(humanoid.roles.get, roles.both_sides("hand", "foot", "toe")))]


def _seen_from(poses: Poses, base: str, bone: str) -> tuple[Array, Array]:
    frames, offsets = poses.rotation(base), poses.head(bone) - poses.head(base)
    return rotation.unrotate(frames, offsets), rotation.relative(frames, poses.rotation(bone))
