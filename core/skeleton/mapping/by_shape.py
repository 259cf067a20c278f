"""Find the limbs by the skeleton's shape: two matching pairs of long chains.

Only lengths and the hierarchy are trusted, because a rest pose can be anything.
"""

from __future__ import annotations

from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from ...arrays import TINY, Array, Y, cross, dot, norm, unit
from ..roles import ARM, LEG, BoneMap
from ..skeleton import Skeleton
from .bone_names import side_of

_LONGEST_BRANCHES = 16  # branches that are tried as limbs; bounds the search for pairs
_LONGEST_CHAIN = 12  # bones: room for a limb with twist bones; bounds the search for its joints
_WORST_FIT = 10.0  # a body with a greater misfit is not taken for a humanoid


class _LimbPair(NamedTuple):
    """Two sibling chains, read as both arms or both legs."""

    fork: str
    """The parent of both chains."""
    chains: tuple[list[str], ...]
    """The bones of each limb, from the trunk to the tip."""
    joints: Array
    """The indices, in either chain, of the upper bone, the lower bone and the hand or foot."""
    length: float
    misfit: float

    def bones(self, joint: int, shift: int = 0) -> list[str]:
        """Return each limb's bone `shift` places past a joint, or "" if its chain has ended."""
        at = self.joints[joint] + shift
        return [chain[at] if at < len(chain) else "" for chain in self.chains]


def find_limbs(skeleton: Skeleton) -> BoneMap:
    """Map the arms' and legs' roles, or none if no two pairs of chains look like a body."""
    options = [
        (misfit, legs, arms)
        for legs, arms in permutations(_matching_pairs(skeleton), 2)
        if (misfit := _body_misfit(skeleton, legs, arms)) < _WORST_FIT
    ]
    if not options:
        return {}
    _, legs, arms = min(options, key=lambda option: option[0])
    left = _left(skeleton, legs)
    arms, legs = (_left_first(skeleton, pair, left) for pair in (arms, legs))
    found = {"clavicle": [chain[0] if arms.joints[0] else "" for chain in arms.chains]}
    for joint in range(3):
        found |= {ARM[joint + 1]: arms.bones(joint), LEG[joint]: legs.bones(joint)}
    found["toe"] = legs.bones(2, 1)
    return {f"{p}.{s}": b[i] for i, s in enumerate("LR") for p, b in found.items() if b[i]}


def _matching_pairs(skeleton: Skeleton) -> list[_LimbPair]:
    """Read every two long branches that leave the same bone as a pair of limbs."""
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
    siblings = (p for p in combinations(longest, 2) if len(set(map(skeleton.parent, p))) == 1)
    return [pair for a, b in siblings if (pair := _as_pair(skeleton, chains[a], chains[b]))]


def _as_pair(skeleton: Skeleton, *chains: list[str]) -> _LimbPair | None:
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
    upper, lower = (middle - first).clip(TINY), (end - middle).clip(TINY)
    length, last_joint = upper + lower, along[:, [-2]]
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
    return _LimbPair(fork, chains, splits[best], length[:, best].mean(), misfits[best])


def _body_misfit(skeleton: Skeleton, legs: _LimbPair, arms: _LimbPair) -> float:
    """Score how unlike a humanoid these legs and arms are. An impossible layout scores infinity."""
    trunk = set(skeleton.lineage(arms.fork))
    limb_roots = {chain[0] for chain in (*legs.chains, *arms.chains)}
    # The hips may hang from a stub beside the spine, but the arms leave the spine above them.
    if limb_roots & trunk or len(limb_roots) < 4 or arms.fork in skeleton.lineage(legs.fork):
        return np.inf
    if legs.fork not in trunk and skeleton.parent(legs.fork) not in trunk:
        return np.inf
    size = max(float(norm(np.ptp(skeleton.heads, axis=0))), TINY)
    torso = _roots(skeleton, arms).mean(axis=0) - _roots(skeleton, legs).mean(axis=0)
    height = max(float(norm(torso)), TINY)
    return float(
        (np.log(arms.length / legs.length / 0.7) / 0.5) ** 2
        + (np.log(height / legs.length / 0.6) / 0.8) ** 2
        + max(0.5 - (legs.length + arms.length) / size, 0) * 10
        + 0.5 * (legs.misfit + arms.misfit)
        # Most rigs rest standing, and no chain of controls runs straight up to the trunk.
        + 3 * (1 - unit(torso) @ _upward(skeleton, legs) / legs.length)
    )


def _roots(skeleton: Skeleton, pair: _LimbPair) -> Array:
    """Return the positions of both shoulders or both hips."""
    return np.array([skeleton.head(bone) for bone in pair.bones(0)])


def _upward(skeleton: Skeleton, legs: _LimbPair) -> Array:
    """Return the vector from between the ankles to between the hips."""
    ends = zip(legs.bones(2), legs.chains, strict=True)
    ankles = [skeleton.head(foot) if foot else skeleton.tail(chain[-1]) for foot, chain in ends]
    return _roots(skeleton, legs).mean(axis=0) - np.mean(ankles, axis=0)


def _left(skeleton: Skeleton, legs: _LimbPair) -> Array:
    """Estimate the character's left from where its toes point, or else from Blender's -Y front."""
    forward = -0.05 * Y
    for foot, toe in zip(legs.bones(2), legs.bones(2, 1), strict=True):
        if foot:
            ball = skeleton.head(toe) if toe else skeleton.tail(foot)
            forward += unit(ball - skeleton.head(foot))
    return cross(_upward(skeleton, legs), forward)


def _left_first(skeleton: Skeleton, pair: _LimbPair, left: Array) -> _LimbPair:
    """Put the left limb first, going by the names if they have sides, or else by position."""
    named = [side_of(bone) for bone in pair.bones(0)]
    first, second = _roots(skeleton, pair)
    is_ordered = named[0] == "L" if set(named) == {"L", "R"} else dot(first - second, left) > 0
    return pair if is_ordered else pair._replace(chains=pair.chains[::-1])
