"""Find the limbs by the skeleton's shape: two matching pairs of long chains.

Only lengths and the hierarchy are trusted, because a rest pose can be anything.
"""

from __future__ import annotations

from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from ...arrays import TINY, Array, Y, cross, dot, norm, unit
from ..roles import BoneMap
from ..skeleton import Skeleton
from .bone_names import meaning

_LONGEST_BRANCHES = 16
_LONGEST_CHAIN = 12
_WORST_FIT = 10.0


class _Limb(NamedTuple):
    chain: list[str]
    """From the trunk to the tip."""
    joints: tuple[int, ...]
    """Where in the chain the upper bone, the lower bone and the hand or foot start."""

    def bone(self, joint: int, shift: int = 0) -> str | None:
        at = self.joints[joint] + shift
        return self.chain[at] if 0 <= at < len(self.chain) else None


class _Pair(NamedTuple):
    fork: str
    limbs: tuple[_Limb, _Limb]
    length: float
    misfit: float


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
    """The longest branches that leave the same bone, two by two, read as limbs."""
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
    siblings = (
        pair for pair in combinations(longest, 2) if len(set(map(skeleton.parent, pair))) == 1
    )
    pairs = (_as_pair(skeleton, chains[a], chains[b]) for a, b in siblings)
    return [pair for pair in pairs if pair]


def _as_pair(skeleton: Skeleton, *chains: list[str]) -> _Pair | None:
    """Split both chains alike: a short girdle, two long bones of like length, a short end."""
    fork, count = skeleton.parent(chains[0][0]), min(map(len, chains))
    if fork is None or count < 2:
        return None
    points = np.array(
        [[*map(skeleton.head, c[:count]), skeleton.tail(c[count - 1])] for c in chains]
    )
    along = np.cumsum(norm(np.diff(points, axis=1, prepend=points[:, :1])), axis=1)
    splits = np.array(list(combinations(range(count + 1), 3)))
    first, middle, end = along[:, splits].transpose(2, 0, 1)
    upper, lower, last_joint = (
        (middle - first).clip(TINY),
        (end - middle).clip(TINY),
        along[:, [-2]],
    )
    length = upper + lower
    in_upper, in_lower = np.diff(splits).T - 1
    misfits = (
        (np.log(lower / upper / 0.87) / np.where(lower < upper, 0.45, 0.3)) ** 2
        + ((first / length - 0.45).clip(0) / 0.25) ** 2
        + (((last_joint - end) / length - 0.45).clip(0) / 0.25) ** 2
        # A shorter stretch must not win by fitting inside the true one.
        + 10 * (0.55 - length / np.maximum(last_joint, end).clip(TINY)).clip(0)
        + (np.log(length / length[::-1]) / 0.15) ** 2
    ).mean(axis=0)
    # Shoulders and hips are set apart; girdles may start together.
    apart = norm(points[0] - points[1])[splits[:, 0]] / length[0]
    misfits += 30 * (0.12 - apart).clip(0)
    # Twist bones come in both long bones or in neither, and most rigs have a hand or a foot.
    misfits += 1.0 * np.minimum(in_upper, in_lower) + 1.6 * abs(in_upper - in_lower)
    misfits += 2.0 * (splits[:, 2] == count)
    best = int(misfits.argmin())
    left, right = (_Limb(chain, tuple(splits[best])) for chain in chains)
    return _Pair(fork, (left, right), float(length[:, best].mean()), float(misfits[best]))


def _body_misfit(skeleton: Skeleton, legs: _Pair, arms: _Pair) -> float:
    trunk = set(skeleton.lineage(arms.fork))
    limb_roots = {limb.chain[0] for limb in (*legs.limbs, *arms.limbs)}
    # The hips may hang from a stub beside the spine, but the arms leave the spine above them.
    if limb_roots & trunk or len(limb_roots) < 4 or arms.fork in skeleton.lineage(legs.fork):
        return np.inf
    if legs.fork not in trunk and skeleton.parent(legs.fork) not in trunk:
        return np.inf
    size = max(float(norm(np.ptp(skeleton.heads, axis=0))), TINY)
    torso = _middle(skeleton, arms) - _middle(skeleton, legs)
    height = max(float(norm(torso)), TINY)
    return float(
        (np.log(arms.length / legs.length / 0.7) / 0.5) ** 2
        + (np.log(height / legs.length / 0.6) / 0.8) ** 2
        + max(0.5 - (legs.length + arms.length) / size, 0) * 10
        + 0.5 * (legs.misfit + arms.misfit)
        # Most rigs rest standing, and no chain of controls runs straight up to the trunk.
        + 3 * (1 - unit(torso) @ _upward(skeleton, legs) / legs.length)
    )


def _roots(skeleton: Skeleton, pair: _Pair) -> Array:
    return np.array([skeleton.head(limb.chain[limb.joints[0]]) for limb in pair.limbs])


def _middle(skeleton: Skeleton, pair: _Pair) -> Array:
    return _roots(skeleton, pair).mean(axis=0)


def _ankle(skeleton: Skeleton, leg: _Limb) -> Array:
    foot = leg.bone(2)
    return skeleton.head(foot) if foot else skeleton.tail(leg.chain[-1])


def _upward(skeleton: Skeleton, legs: _Pair) -> Array:
    return _middle(skeleton, legs) - np.mean([_ankle(skeleton, leg) for leg in legs.limbs], axis=0)


def _left(skeleton: Skeleton, legs: _Pair) -> Array:
    """Towards the character's left: by the way its toes point, or else as Blender has it."""
    forward = -0.05 * Y
    for leg in legs.limbs:
        if foot := leg.bone(2):
            toe = leg.bone(2, 1)
            forward += unit(
                (skeleton.head(toe) if toe else skeleton.tail(foot)) - skeleton.head(foot)
            )
    return cross(_upward(skeleton, legs), forward)


def _left_first(skeleton: Skeleton, pair: _Pair, left: Array) -> tuple[_Limb, ...]:
    named = [meaning(limb.chain[limb.joints[0]]).side for limb in pair.limbs]
    first, second = _roots(skeleton, pair)
    is_ordered = named[0] == "L" if set(named) == {"L", "R"} else dot(first - second, left) > 0
    return pair.limbs if is_ordered else pair.limbs[::-1]
