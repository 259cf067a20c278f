"""The roles that a humanoid's bones can play, such as `forearm.L`."""

from __future__ import annotations

from typing import NamedTuple

from ..body.segments import SIDES

BoneMap = dict[str, str]
"""The name of the bone that plays each role."""

TRUNK = ("pelvis", "spine", "chest", "neck", "head")
ARM = ("clavicle", "upper_arm", "forearm", "hand")
LEG = ("thigh", "shin", "foot", "toe")


def both_sides(*parts: str) -> tuple[str, ...]:
    """List the left roles of `parts`, then the right ones."""
    return tuple(f"{part}.{side}" for side in SIDES for part in parts)


ROLES = (*TRUNK, *both_sides(*ARM), *both_sides(*LEG))
REQUIRED = ("pelvis", "spine", *both_sides("upper_arm", "forearm"), *both_sides("thigh", "shin"))


class Limb(NamedTuple):
    """The roles of two bones that meet in a hinge, and of the one at their end."""

    name: str
    upper: str
    lower: str
    end: str

    @property
    def joints(self) -> tuple[str, str, str]:
        return self.upper, self.lower, self.end


def _limbs(kind: str, *parts: str) -> tuple[Limb, ...]:
    return tuple(
        Limb(f"{word} {kind}", *(f"{part}.{side}" for part in parts))
        for side, word in zip(SIDES, ("left", "right"), strict=True)
    )


ARMS, LEGS = _limbs("arm", *ARM[1:]), _limbs("leg", *LEG[:3])


def missing(bones: BoneMap) -> list[str]:
    """List the required roles that a map lacks.

    The trunk is found from the limbs, so it is only listed once they are all there.
    """
    lacking = [role for role in REQUIRED if role not in bones]
    return [role for role in lacking if role not in TRUNK] or lacking


def other_side(role: str) -> str:
    part, dot, side = role.partition(".")
    return part + dot + {"L": "R", "R": "L", "": ""}[side]


def in_order(bones: BoneMap) -> BoneMap:
    """Sort a map into the order of `ROLES`."""
    return {role: bones[role] for role in ROLES if role in bones}
