"""Followers: bones outside the body that mirror a hand or a foot, told by how they move."""

from __future__ import annotations

from collections.abc import Mapping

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
    names = (humanoid.roles.get(role) for role in roles.both_sides("hand", "foot", "toe"))
    ends, size, found = list(filter(None, names)), stance.stature(humanoid, poses), {}
    trunk = [humanoid.roles["pelvis"], humanoid.spine[-1], *humanoid.neck[-1:]]
    for bone, parent in parents.items():
        own = _seen_from(poses, parent, bone)[0] if parent else poses.head(bone)
        loose = min(map(_spread, [own, *(_seen_from(poses, other, bone)[0] for other in trunk)]))
        allowed = min(_RIGID * size, loose / _CLEARLY) if loose > _STILL * size else 0.0
        fitting = []
        for end in ends:
            offsets, turns = _seen_from(poses, end, bone)
            distance = np.quantile(norm(offsets), _MOSTLY) / size
            strays = norm(offsets - np.median(offsets, axis=0))
            is_carried = distance < _HELD and np.quantile(strays, _MOSTLY) < allowed
            if strays.max() < _OVERREACH * size and (distance < _ON_JOINT or is_carried):
                is_turning = rotation.angle(rotation.relative(turns[0], turns)).max() < _SAME_TURN
                fitting.append((distance, end, bool(is_turning)))
        if fitting:
            found[bone] = min(fitting)[1:]
    return found


def attach(goal: Poses, source: Poses, bone: str, end: str) -> None:
    """Put a follower of `goal` where it sits on its `end` in `source`, which has other frames."""
    offsets, turns = _seen_from(source, end, bone)
    turn = rotation.mean(turns, np.ones(len(turns)))
    goal.head(bone)[:] = goal.point(end, np.median(offsets, axis=0))
    goal.rotation(bone)[:] = rotation.multiply(goal.rotation(end), turn)


def _seen_from(poses: Poses, base: str, bone: str) -> tuple[Array, Array]:
    frames, offsets = poses.rotation(base), poses.head(bone) - poses.head(base)
    return rotation.unrotate(frames, offsets), rotation.relative(frames, poses.rotation(bone))


def _spread(points: Array) -> float:
    """Measure how far points are from their middle, on most frames."""
    return float(np.quantile(norm(points - np.median(points, axis=0)), _MOSTLY))
