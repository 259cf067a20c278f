"""Decide which bone plays which role."""

from __future__ import annotations

import numpy as np

from ...arrays import norm
from .. import roles
from ..roles import BoneMap
from ..skeleton import Skeleton
from . import anatomy, by_name, by_shape, plausibility
from .bone_names import part_of, side_of


def detect_roles(skeleton: Skeleton) -> BoneMap:
    """Detect the fullest bone map, by names or else by shape. It may lack required roles."""
    if not skeleton.names:
        return {}
    body = anatomy.deform_skeleton(skeleton)
    mended = anatomy.reattach_loose_parts(body)
    attempts = (
        (by_name.find_limbs, body),
        (by_name.find_limbs, mended),
        (by_shape.find_limbs, body),
        (by_shape.find_limbs, mended),
        (by_name.find_limbs, skeleton),
    )
    best: BoneMap = {}
    best_rank = _rank(skeleton, best)
    for find_limbs, bones in attempts:
        limbs = find_limbs(bones)
        found = limbs | _find_trunk(bones, limbs)
        if len(set(found.values())) == len(found) and (rank := _rank(bones, found)) > best_rank:
            best, best_rank = found, rank
        if best_rank[:3] == (0, True, 4):
            break
    return roles.in_order(best)


def _rank(skeleton: Skeleton, bones: BoneMap) -> tuple[int, bool, int, bool]:
    """Rank a map by its required roles, its plausibility, and its hands and feet. Higher wins."""
    ends = sum(role in bones for role in roles.both_sides("hand", "foot"))
    lacking = sum(role not in bones for role in roles.REQUIRED)
    is_sound = not plausibility.faults(skeleton, bones, proportions=False)
    return -lacking, is_sound, ends, bool(bones)


def _find_trunk(skeleton: Skeleton, limbs: BoneMap) -> BoneMap:
    """Map the trunk, which joins the legs to the arms, and the neck and head above it."""
    if any(role not in limbs for role in roles.both_sides("thigh", "upper_arm")):
        return {}
    arms = [limbs[role] for role in roles.both_sides("upper_arm")]
    legs = [limbs[role] for role in roles.both_sides("thigh")]
    chest, pelvis = skeleton.common_ancestor(*arms), skeleton.common_ancestor(*arms, *legs)
    if chest is None or pelvis is None:
        return {}
    above = skeleton.parent(pelvis)
    if above and part_of(pelvis) == "spine" and part_of(above) == "pelvis":
        pelvis = above  # 3ds Max hangs the thighs from the first spine bone
    spine = skeleton.path(pelvis, chest)[1:]
    while len(spine) > 1 and part_of(spine[-1]) == "neck":
        spine.pop()  # and the clavicles from the neck
    if not spine:
        return {"pelvis": pelvis}
    trunk = {"pelvis": pelvis, "spine": spine[0]} | ({"chest": spine[-1]} if spine[1:] else {})
    return trunk | _find_head(skeleton, spine[-1], limbs)


def _find_head(skeleton: Skeleton, chest: str, limbs: BoneMap) -> BoneMap:
    arms = {
        bone
        for role, limb in limbs.items()
        if "clavicle" in role or "arm" in role
        for bone in skeleton.subtree(limb)
    }
    free = [b for b in skeleton.subtree(chest)[1:] if b not in arms and not side_of(b)]
    named = [bone for bone in free if part_of(bone) == "head"]
    head = named[0] if named else _head_by_shape(skeleton, chest, free, limbs)
    if head is None:
        return {}
    neck = skeleton.path(chest, head)[1:-1]
    if not neck and part_of(head) == "neck":
        return {"neck": head}
    return {"head": head} | ({"neck": neck[0]} if neck else {})


def _head_by_shape(skeleton: Skeleton, chest: str, free: list[str], limbs: BoneMap) -> str | None:
    """Follow the most upward branch until it forks into a face, or only the skull's top is left."""
    pairs = roles.both_sides("thigh"), roles.both_sides("upper_arm")
    hips, shoulders = np.mean([[skeleton.head(limbs[r]) for r in pair] for pair in pairs], axis=1)
    up, candidates = shoulders - hips, set(free)

    def height(bone: str) -> float:
        rows = [skeleton.index[below] for below in skeleton.subtree(bone)]
        return float(np.max(skeleton.tails[rows] @ up))

    chain = [chest]
    while onward := [child for child in skeleton.children(chain[-1]) if child in candidates]:
        if len(chain) > 1 and len(skeleton.children(chain[-1])) > 1:
            break
        chain.append(max(onward, key=height))
    chain = [bone for bone in chain[1:] if part_of(bone) != "helper"]
    if len(chain) > 2 and not skeleton.children(chain[-1]):
        steps = norm(np.diff([skeleton.head(bone) for bone in chain], axis=0))
        if steps[-1] > 1.2 * steps[:-1].max():
            chain.pop()
    parts = [part_of(bone) for bone in chain]
    last = max((at for at, part in enumerate(parts) if part == "spine"), default=0)
    if last and "neck" not in parts[last:-1]:
        return chain[last]  # Rigify's head is the last of its "spine" bones, and carries a face
    return chain[-1] if chain else None
