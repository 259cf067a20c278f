"""Re-parent a rig's bones so that the hierarchy follows the body.

A hierarchy is built for animating, and need not follow the body: Rigify hangs its deforming limbs
from hidden bones, and game rigs often parent the feet, or everything, to the root.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import TINY, Array, dot, norm, unit
from ..skeleton import Skeleton
from .bone_names import part_of, side_of

_FEWEST_BONES = 10  # the required roles: fewer deforming bones cannot be the whole body
_LONGEST_LEAF = 0.3  # of the rig's size: a longer bone with no children has a made-up tail
_LONGEST_GIRDLE = 0.2  # of the rig's size
_TRUNK = ("pelvis", "spine", "neck", "head")
_SAME_PLACE = 1e-3  # of the rig's size
_IN_LINE = 0.97  # the cosine of the angle within which a bone points at a joint


def deform_skeleton(skeleton: Skeleton) -> Skeleton:
    """Keep only the deforming bones, each under its nearest deforming ancestor."""
    kept = [bone for bone, deforms in zip(skeleton.names, skeleton.deforms, strict=True) if deforms]
    # An exported Rigify rig has lost its flags, but kept its prefixes.
    if len(prefixed := [bone for bone in kept if bone.startswith("DEF-")]) >= _FEWEST_BONES:
        kept = prefixed
    if len(kept) < _FEWEST_BONES:
        return skeleton
    # A hidden bone stands for the deforming bone that lies in the same place.
    size = max(float(norm(np.ptp(skeleton.heads, axis=0))), TINY)
    keys = np.hstack(
        [(skeleton.heads / size).round(4), unit(skeleton.tails - skeleton.heads).round(2)]
    )
    key_of = dict(zip(skeleton.names, map(tuple, keys), strict=True))
    kept_at = {key_of[bone]: bone for bone in kept}
    stand_in = {bone: kept_at.get(key) for bone, key in key_of.items()} | {b: b for b in kept}
    parent_of: dict[str, str | None] = {}
    for bone in kept:
        above = (stand_in.get(ancestor) for ancestor in reversed(skeleton.lineage(bone)))
        parent_of[bone] = next((other for other in above if other not in (None, bone)), None)
    joined = skeleton.rearranged(parent_of)
    return joined if len(joined.names) == len(kept) else skeleton


def reattach_loose_parts(skeleton: Skeleton) -> Skeleton:
    """Parent each part that hangs from the root, or from nothing, to the bone that it touches."""
    roots = skeleton.children(None)
    holders: list[str] = []
    while len(roots) == 1 and skeleton.children(roots[0]):
        holders += roots
        roots = skeleton.children(roots[0])
    parts = {root: skeleton.subtree(root) for root in roots}
    main = _main_part(skeleton, parts)
    body = parts.pop(main)
    parent_of = {bone: skeleton.parent(bone) for bone in skeleton.names if bone not in holders}
    parent_of[main] = None
    loose = list(parts)
    heads = np.array([skeleton.head(bone) for bone in loose]).reshape(-1, 3)
    sides = np.array([side_of(bone) for bone in loose], object)
    is_trunk = np.array([part_of(bone) in _TRUNK for bone in loose], bool)
    # Twins are as far as each other from the first bone of the spine, whichever way the rig faces.
    ends = np.array([skeleton.head(main), skeleton.tail(main)])
    places = norm(heads[:, None] - ends) / max(float(norm(np.ptp(skeleton.heads, axis=0))), TINY)
    counts = np.array([len(parts[bone]) for bone in loose])
    trimmed = _with_likely_tails(skeleton, loose, heads)
    gaps, nearest = _nearest_bones(trimmed, heads, body)
    for _ in loose:
        closest = int(gaps.argmin())
        parent_of[loose[closest]] = nearest[closest]
        gaps[closest] = np.inf
        new_gaps, new_nearest = _nearest_bones(trimmed, heads, parts[loose[closest]])
        closer = (new_gaps < gaps) & np.isfinite(gaps)
        closer &= (counts != counts[closest]) | (norm(places - places[closest]) > _SAME_PLACE)
        if sides[closest]:  # nothing on one side carries the other side, or the trunk
            closer &= (sides == sides[closest]) | ((sides == "") & ~is_trunk)
        gaps[closer], nearest[closer] = new_gaps[closer], new_nearest[closer]
    return skeleton.rearranged(parent_of)


def _with_likely_tails(skeleton: Skeleton, loose: list[str], heads: Array) -> Skeleton:
    """End each overlong lone bone at the loose part that it points at, or else at its own head.

    glTF has no tails, and its importer makes a childless root as long as it is far from the origin.
    """
    size, tails = float(norm(np.ptp(skeleton.heads, axis=0))), skeleton.tails.copy()
    for bone in loose:
        head = skeleton.head(bone)
        span = skeleton.tail(bone) - head
        if not skeleton.children(bone) and norm(span) > _LONGEST_LEAF * size:
            away = norm(heads - head)
            is_ahead = (unit(heads - head) @ unit(span) > _IN_LINE) & (
                away < _LONGEST_GIRDLE * size
            )
            tails[skeleton.index[bone]] = (
                heads[is_ahead][away[is_ahead].argmin()] if is_ahead.any() else head
            )
    return replace(skeleton, tails=tails)


def _main_part(skeleton: Skeleton, parts: dict[str, list[str]]) -> str:
    """Choose the part with most of the bones, or else the one that starts nearest the middle."""
    largest = max(parts, key=lambda root: len(parts[root]))
    if 2 * len(parts[largest]) > len(skeleton.names):
        return largest
    middle = (skeleton.heads.min(axis=0) + skeleton.heads.max(axis=0)) / 2
    # Standing rigs are symmetric across X, so only the spine starts near the middle of that axis.
    return min(
        parts,
        key=lambda root: (
            round(float(norm((skeleton.head(root) - middle) * [10, 1, 1])), 5),
            -len(parts[root]),
        ),
    )


def _nearest_bones(skeleton: Skeleton, points: Array, bones: list[str]) -> tuple[Array, Array]:
    """Return each point's distance to the nearest of `bones`, and that bone's name."""
    rows = [skeleton.index[bone] for bone in bones]
    heads, spans = skeleton.heads[rows], skeleton.tails[rows] - skeleton.heads[rows]
    offsets = points[:, None] - heads
    along = np.clip(dot(offsets, spans) / np.maximum(dot(spans, spans), TINY), 0, 1)
    # Of two bones that meet at a point, the one that ends there carries it.
    gaps = norm(offsets - along[..., None] * spans) + 0.01 * (1 - along) * norm(spans)
    return gaps.min(axis=1), np.array(bones, object)[gaps.argmin(axis=1)]
