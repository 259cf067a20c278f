"""Find the limbs by the skeleton's shape: two matching pairs of long chains.

Only lengths and the hierarchy are trusted, because a rest pose can be anything.
"""

from __future__ import annotations

from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from ..arrays import TINY, Array, Y, cross, dot, norm, unit
from .roles import BoneMap
from .skeleton import Skeleton
from .words import meaning

_LONGEST_BRANCHES = 16
_LONGEST_CHAIN = 12
_WORST_FIT = 6.0


class _Limb(NamedTuple):
    chain: list[str]
    """From the trunk to the tip."""
    joints: tuple[int, int, int]
    """Where in the chain the upper bone, the lower bone and the hand or foot start."""
    length: float
    misfit: float

    def bone(self, joint: int, shift: int = 0) -> str | None:
        at = self.joints[joint] + shift
        return self.chain[at] if 0 <= at < len(self.chain) else None


class _Pair(NamedTuple):
    fork: str
    limbs: tuple[_Limb, _Limb]

    @property
    def length(self) -> float:
        return min(limb.length for limb in self.limbs)


def find_limbs(skeleton: Skeleton) -> BoneMap:
    """The arms' and legs' roles, or none."""
    options = [
        (misfit, legs, arms)
        for legs, arms in permutations(_matching_pairs(skeleton), 2)
        if (misfit := _body_misfit(skeleton, legs, arms)) < _WORST_FIT
    ]
    if not options:
        return {}
    _, legs, arms = min(options, key=lambda option: option[0])
    left = _left(skeleton, legs)
    bones: dict[str, str | None] = {}
    for side, arm, leg in zip(
        "LR", _left_first(skeleton, arms, left), _left_first(skeleton, legs, left), strict=True
    ):
        bones[f"clavicle.{side}"] = arm.chain[0] if arm.joints[0] else None
        for joint, (of_arm, of_leg) in enumerate(
            [("upper_arm", "thigh"), ("forearm", "shin"), ("hand", "foot")]
        ):
            bones[f"{of_arm}.{side}"], bones[f"{of_leg}.{side}"] = arm.bone(joint), leg.bone(joint)
        bones[f"toe.{side}"] = leg.bone(2, 1)
    return {role: bone for role, bone in bones.items() if bone}


def _matching_pairs(skeleton: Skeleton) -> list[_Pair]:
    """Limb-like branches that leave the same bone and are alike in length and in bones."""
    reach: dict[str, float] = {}
    chains: dict[str, list[str]] = {}
    for bone in reversed(skeleton.names):
        onward = {
            child: float(norm(skeleton.head(child) - skeleton.head(bone))) + reach[child]
            for child in skeleton.children(bone)
        }
        farthest = max(onward, key=onward.__getitem__, default=None)
        reach[bone] = onward[farthest] if farthest else 0.0
        chains[bone] = [bone, *(chains[farthest] if farthest else ())][:_LONGEST_CHAIN]
    forked = [b for b in skeleton.names if len(skeleton.children(skeleton.parent(b))) > 1]
    longest = sorted(forked, key=reach.__getitem__, reverse=True)[:_LONGEST_BRANCHES]
    limbs = {bone: limb for bone in longest if (limb := _as_limb(skeleton, chains[bone]))}
    return [
        _Pair(fork, (limbs[a], limbs[b]))
        for a, b in combinations(limbs, 2)
        if (fork := skeleton.parent(a)) is not None
        and fork == skeleton.parent(b)
        and abs(np.log(limbs[a].length / limbs[b].length)) < 0.2
        and limbs[a].joints == limbs[b].joints
    ]


def _as_limb(skeleton: Skeleton, chain: list[str]) -> _Limb | None:
    """Split a chain into a short girdle, two long bones of like length, and a short end."""
    points = np.array([*map(skeleton.head, chain), skeleton.tail(chain[-1])])
    along = np.concatenate([[0.0], np.cumsum(norm(np.diff(points, axis=0)))])
    last_joint, best = along[-2], None
    for joints in combinations(range(len(points)), 3):
        first, middle, end = along[list(joints)]
        upper, lower = middle - first, end - middle
        if min(upper, lower) <= TINY:
            continue
        length = upper + lower
        misfit = (
            (np.log(lower / upper) / 0.3) ** 2
            + (max(first / length - 0.3, 0) / 0.25) ** 2
            + (max((last_joint - end) / length - 0.45, 0) / 0.25) ** 2
            # Most rigs have no bones inside a limb's long ones, and do have a hand or a foot.
            + 0.8 * (joints[2] - joints[0] - 2)
            + 2.0 * (joints[2] == len(chain))
            # A shorter stretch must not win by fitting inside the true one.
            + 2.0 * max(0.6 - length / max(last_joint, end), 0) / 0.2
        )
        if best is None or misfit < best.misfit:
            best = _Limb(chain, joints, length, misfit)
    return best


def _body_misfit(skeleton: Skeleton, legs: _Pair, arms: _Pair) -> float:
    trunk = set(skeleton.lineage(arms.fork))
    limb_roots = {limb.chain[0] for limb in (*legs.limbs, *arms.limbs)}
    # The hips may hang from a stub beside the spine, but the arms leave the spine above them.
    if limb_roots & trunk or len(limb_roots) < 4 or arms.fork in skeleton.lineage(legs.fork):
        return np.inf
    if legs.fork not in trunk and skeleton.parent(legs.fork) not in trunk:
        return np.inf
    size = norm(np.ptp(skeleton.heads, axis=0))
    height = max(float(norm(_middle(skeleton, arms) - _middle(skeleton, legs))), TINY)
    return float(
        (np.log(arms.length / legs.length / 0.7) / 0.5) ** 2
        + (np.log(height / legs.length / 0.6) / 0.8) ** 2
        + max(0.5 - (legs.length + arms.length) / size, 0) * 10
        + 0.25 * (legs.limbs[0].misfit + arms.limbs[0].misfit)
    )


def _roots(skeleton: Skeleton, pair: _Pair) -> Array:
    return np.array([skeleton.head(limb.chain[limb.joints[0]]) for limb in pair.limbs])


def _middle(skeleton: Skeleton, pair: _Pair) -> Array:
    return _roots(skeleton, pair).mean(axis=0)


def _left(skeleton: Skeleton, legs: _Pair) -> Array:
    """Towards the character's left: by the way its toes point, or else as Blender has it."""
    forward, up = -0.05 * Y, np.zeros(3)
    for leg in legs.limbs:
        foot = leg.bone(2)
        ankle = skeleton.head(foot) if foot else skeleton.tail(leg.chain[-1])
        up += unit(skeleton.head(leg.chain[leg.joints[0]]) - ankle)
        if foot:
            toe = leg.bone(2, 1)
            forward += unit((skeleton.head(toe) if toe else skeleton.tail(foot)) - ankle)
    return cross(up, forward)


def _left_first(skeleton: Skeleton, pair: _Pair, left: Array) -> tuple[_Limb, ...]:
    named = [meaning(limb.chain[limb.joints[0]]).side for limb in pair.limbs]
    first, second = _roots(skeleton, pair)
    is_ordered = named[0] == "L" if set(named) == {"L", "R"} else dot(first - second, left) > 0
    return pair.limbs if is_ordered else pair.limbs[::-1]
