"""Check a bone map against the skeleton's geometry.

Lengths and the hierarchy are checked on every rig, and places only on one that rests standing. The
bounds are wide enough for cartoons.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ...arrays import TINY, Array, angle_between, dot, norm, unit
from ...errors import listing
from .. import roles
from ..roles import ARMS, LEGS, BoneMap, Limb
from ..skeleton import Skeleton

_UNEVEN_BONES = 2.8  # the most that one long bone of a limb measures, in lengths of the other
_UNEVEN_SIDES = 1.6  # the same for a bone and its twin on the other side
_LOOSE_BEND = np.radians(50)  # a joint that is bent further, and hangs elsewhere, is a pole
_STANDING = np.radians(30)  # the most that legs lean from the trunk in a standing rest pose
_OFF_CENTRE = 0.3  # of the shoulders' width: a trunk bone that lies further aside is not one


def map_warnings(name: str, skeleton: Skeleton, bones: BoneMap) -> list[str]:
    """Describe what is implausible in a map, as one warning or none."""
    if found := faults(skeleton, bones):
        return [
            f"The bone map of '{name}' looks wrong: {listing(found, 3)}; check those bones in"
            " Bone Map, or give a bone map file."
        ]
    return []


def faults(skeleton: Skeleton, bones: BoneMap, *, proportions: bool = True) -> list[str]:
    """List the ways in which a map does not fit a body. An incomplete map has none.

    Without `proportions`, only the faults of layout count, which no style of character explains.
    """
    if roles.missing(bones) or not all(bone in skeleton.index for bone in bones.values()):
        return []
    mapped = _Mapped(skeleton, bones)
    found = [fault for limb in (*ARMS, *LEGS) for fault in mapped.limb_faults(limb)]
    found += mapped.branch_faults()
    if proportions:
        found += [*mapped.length_faults(), *mapped.twin_faults(), *mapped.place_faults()]
    return found


class _Mapped:
    """A skeleton's joints, by role."""

    def __init__(self, skeleton: Skeleton, bones: BoneMap) -> None:
        self.skeleton, self.bones = skeleton, bones
        self.at = {role: skeleton.head(bone) for role, bone in bones.items()}
        self.above = {role: set(skeleton.lineage(bone)[:-1]) for role, bone in bones.items()}

    def cite(self, role: str) -> str:
        return f"{role} ('{self.bones[role]}')"

    def carries(self, upper: str, lower: str) -> bool:
        return self.bones.get(upper) in self.above.get(lower, ())

    def lengths(self, limb: Limb) -> Array:
        """The lengths of a limb's long bones, or of the upper one if it has no hand or foot."""
        return norm(np.diff([self.at[role] for role in limb.joints if role in self.at], axis=0))

    def limb_faults(self, limb: Limb) -> Iterator[str]:
        upper, lower, end = limb.joints
        if swapped := [(a, b) for a, b in combinations(limb.joints, 2) if self.carries(b, a)]:
            yield f"{self.cite(swapped[0][0])} hangs from {self.cite(swapped[0][1])}"
        elif self._is_beside(limb):
            yield f"{self.cite(lower)} is not on the way from {upper} to {end}"

    def length_faults(self) -> Iterator[str]:
        for limb in (*ARMS, *LEGS):
            lengths = self.lengths(limb)
            if lengths.max() > _UNEVEN_BONES * lengths.min() + TINY:
                yield f"{self.cite(limb.lower)} is far from the middle of the {limb.name}"

    def _is_beside(self, limb: Limb) -> bool:
        """Whether the elbow or knee is off the limb's chain, and stands out from it as a pole."""
        upper, lower, end = limb.joints
        if end not in self.at or (self.carries(upper, lower) and self.carries(lower, end)):
            return False
        if self.carries(upper, end) and self.skeleton.parent(self.bones[end]) != self.bones[upper]:
            return True
        first, second = np.diff([self.at[role] for role in limb.joints], axis=0)
        gap = norm(self.skeleton.tail(self.bones[lower]) - self.at[end])
        return bool(angle_between(first, second) > _LOOSE_BEND and gap > 0.5 * norm(second))

    def branch_faults(self) -> Iterator[str]:
        """Find limbs that carry another limb, or the trunk."""
        limbs = (*ARMS, *LEGS)
        for limb in limbs:
            others = (role for other in limbs if other != limb for role in other.joints)
            for role in (*roles.TRUNK, *others):
                if self.carries(limb.upper, role):
                    yield f"{self.cite(role)} hangs from the {limb.name}"
                    break

    def twin_faults(self) -> Iterator[str]:
        for left, right in (ARMS, LEGS):
            pairs = zip(left.joints, self.lengths(left), self.lengths(right), strict=False)
            for role, *both in pairs:
                if max(both) > _UNEVEN_SIDES * min(both) + TINY:
                    twin = self.cite(roles.other_side(role))
                    yield f"{self.cite(role)} and {twin} differ much in length"
                    break

    def place_faults(self) -> Iterator[str]:
        hips, knees, shoulders = (
            np.array([self.at[role] for role in roles.both_sides(part)])
            for part in ("thigh", "shin", "upper_arm")
        )
        low, high = hips.mean(axis=0), shoulders.mean(axis=0)
        if "head" in self.at and norm(self.at["head"] - low) < 0.7 * norm(self.at["head"] - high):
            yield f"{self.cite('head')} is nearer the hips than the shoulders"
        wide, narrow = shoulders[0] - shoulders[1], hips[0] - hips[1]
        if angle_between(high - low, hips - knees).max() > _STANDING or norm(wide) < TINY:
            return
        if dot(unit(wide), unit(narrow)) < -0.7:
            yield f"{self.cite('upper_arm.L')} and {self.cite('thigh.L')} are on opposite sides"
        for role in ("chest", "neck", "head"):
            aside = abs(dot(self.at.get(role, high) - high, unit(wide)))
            if aside > _OFF_CENTRE * norm(wide):
                yield f"{self.cite(role)} is not in the middle of the body"
