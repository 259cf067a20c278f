"""Replace poles and IK goals, which are often named as the joints that they steer."""

from __future__ import annotations

import numpy as np

from ...arrays import TINY, norm
from ..skeleton import Skeleton
from .bone_names import part_of

_CLEARLY_BETTER = 0.15  # the misfit by which another bone must beat the one with the right name
_LOOSE = 0.2  # the misfit of not hanging from the limb
_SAME_JOINT = 0.15  # of the lower bone's length: a goal is this near the joint that it steers


def true_middle(
    skeleton: Skeleton, upper: str, lower: str, end: str | None, namesakes: list[str]
) -> str:
    """Return the forearm or shin: `lower`, unless another bone clearly joins `upper` to `end`."""
    if skeleton.path(upper, lower) and (end is None or skeleton.path(lower, end)):
        return lower
    between = skeleton.path(upper, end)[1:-1] if end else []
    beyond = skeleton.subtree(end) if end else []
    near = between or [*skeleton.subtree(upper)[1:], *namesakes]
    rivals = [bone for bone in near if bone not in beyond and part_of(bone) != "helper"]
    if not rivals:
        return lower

    def misfit(bone: str) -> float:
        return _misfit(skeleton, upper, bone, end)

    best = min(rivals, key=misfit)
    return best if between or misfit(best) + _CLEARLY_BETTER < misfit(lower) else lower


def true_end(skeleton: Skeleton, lower: str, end: str) -> str:
    """Return the hand or foot: `end`, unless it is a bare goal and the limb goes on without it."""
    if skeleton.path(lower, end) or skeleton.children(end):
        return end
    reach = _SAME_JOINT * norm(skeleton.head(end) - skeleton.head(lower))
    for bone in skeleton.subtree(lower)[1:]:
        is_there = norm(skeleton.head(bone) - skeleton.head(end)) < reach
        if is_there and skeleton.children(bone) and part_of(bone) != "helper":
            return bone
    return end


def _misfit(skeleton: Skeleton, upper: str, bone: str, end: str | None) -> float:
    """Score how badly a bone starts midway along a limb and leads on to its end."""
    root, joint = skeleton.head(upper), skeleton.head(bone)
    rows = [skeleton.index[below] for below in skeleton.subtree(bone)]
    onward = np.vstack([skeleton.heads[rows], skeleton.tails[rows]])
    tip = skeleton.head(end) if end else skeleton.tail(bone)
    first, second, span = norm(np.array([joint - root, tip - joint, tip - root])) + TINY
    detour, gap = (first + second) / span - 1, norm(onward - tip).min() / span
    loose = 0 if skeleton.path(upper, bone) else _LOOSE
    return float(detour + gap + abs(np.log(first / second)) / 2 + loose)
