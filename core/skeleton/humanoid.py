"""A skeleton together with a bone map that has been checked against it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, angle_between, dot, norm, unit
from ..errors import WindedError, listing, unknown
from . import roles
from .mapping import anatomy, plausibility
from .mapping.detection import detect_roles
from .roles import ARM, LEG, BoneMap
from .skeleton import Poses, Skeleton


@dataclass(frozen=True, eq=False)
class Humanoid:
    """A rig that is known to be a biped, with the role of each of its main bones."""

    skeleton: Skeleton
    """The body's bones, parented as the body is: see `mapping.anatomy`."""
    roles: BoneMap

    @classmethod
    def of(cls, name: str, skeleton: Skeleton, bones: BoneMap | None = None) -> Humanoid:
        """Check the map `bones`, or detect one, and build the humanoid. Errors cite `name`."""
        bones = detect_roles(skeleton) if bones is None else bones
        _check_map(name, skeleton, bones)
        humanoid = cls(_arrangement(skeleton, bones), bones)
        if humanoid._stands_on_four_legs():
            raise WindedError(
                f"'{name}' is a quadruped, with a level trunk and forelimbs that reach the ground;"
                " Winded needs a humanoid."
            )
        return humanoid

    def map_warnings(self, name: str) -> list[str]:
        """Warn if the bone map does not fit the skeleton's geometry. The warning cites `name`."""
        return plausibility.map_warnings(name, self.skeleton, self.roles)

    def mirrored(self, parts: Collection[str] = (*ARM, *LEG)) -> Humanoid:
        """Swap the left and right roles of `parts`."""
        sided = roles.both_sides(*parts)
        swapped = {roles.other_side(r) if r in sided else r: b for r, b in self.roles.items()}
        return Humanoid(self.skeleton, roles.in_order(swapped))

    @cached_property
    def spine(self) -> list[str]:
        """The bones from the pelvis up to the neck, not counting either."""
        chain = self._chain("spine", "chest")
        carries_legs = self.skeleton.lineage(self.roles["thigh.L"])
        return [bone for bone in chain if bone not in carries_legs] or chain

    @cached_property
    def neck(self) -> list[str]:
        """The neck's bones and the head. It may be empty."""
        return self._chain("neck", "head")

    @cached_property
    def bones(self) -> tuple[str, ...]:
        """The bones that must be sampled to know the body's motion."""
        return tuple(dict.fromkeys([*self.roles.values(), *self.spine, *self.neck]))

    def rest(self) -> Poses:
        return self.skeleton.rest(self.bones)

    def joint(self, poses: Poses, role: str) -> Array:
        """Return a limb joint's positions. A missing hand or foot is the tip of the bone above."""
        if role in self.roles:
            return poses.head(self.roles[role])
        above = self.roles[role.replace("hand", "forearm").replace("foot", "shin")]
        return self.tip(poses, above)

    def tip(self, poses: Poses, bone: str) -> Array:
        """Return the positions of a bone's tail."""
        return poses.point(bone, self.skeleton.in_bone_frame(bone, self.skeleton.tail(bone)))

    def between(self, poses: Poses, part: str) -> Array:
        """Return the point midway between a part's left and right joints."""
        left, right = (self.joint(poses, role) for role in roles.both_sides(part))
        return (left + right) / 2

    def across(self, poses: Poses, part: str) -> Array:
        """Return the vector from a part's right joint to its left one."""
        left, right = (self.joint(poses, role) for role in roles.both_sides(part))
        return left - right

    def _chain(self, first: str, last: str) -> list[str]:
        ends = [self.roles[role] for role in (first, last) if role in self.roles]
        return (self.skeleton.path(ends[0], ends[-1]) or ends) if ends else []

    def _stands_on_four_legs(self) -> bool:
        rest = self.rest()
        hips, shoulders, feet, hands = (
            self.between(rest, part)[0] for part in ("thigh", "upper_arm", "foot", "hand")
        )
        trunk, leg, arm = shoulders - hips, hips - feet, shoulders - hands
        return bool(
            np.radians(55) < angle_between(trunk, leg) < np.radians(135)
            and abs(dot(unit(trunk), unit(self.across(rest, "thigh")[0]))) < 0.5
            and angle_between(arm, leg) < np.radians(40)
            and norm(arm) > 0.55 * norm(leg)
        )


def _check_map(name: str, skeleton: Skeleton, bones: BoneMap) -> None:
    role_of: dict[str, str] = {}
    for role, bone in bones.items():
        if role not in roles.ROLES:
            raise unknown("role", role, roles.ROLES)
        if bone not in skeleton.index:
            raise WindedError(
                f"'{name}' has no bone '{bone}' to be its {role}; correct the bone map, or detect"
                " it again."
            )
        if role_of.setdefault(bone, role) != role:
            raise WindedError(
                f"The bone '{bone}' is mapped as both {role_of[bone]} and {role}; give each role a"
                " bone of its own."
            )
    if lacking := roles.missing(bones):
        raise WindedError(
            f"'{name}' does not look like a humanoid, as no bone was found for {listing(lacking)};"
            " if it is one, fill those roles in its bone map."
        )


def _arrangement(skeleton: Skeleton, bones: BoneMap) -> Skeleton:
    """Return the least rearranged skeleton in which the spine carries the arms."""
    body = anatomy.deform_skeleton(skeleton)
    for candidate in (body, anatomy.reattach_loose_parts(body)):
        if all(bone in candidate.index for bone in bones.values()) and all(
            candidate.path(bones["spine"], bones[arm]) for arm in roles.both_sides("upper_arm")
        ):
            return candidate
    return skeleton
