"""The parts that a humanoid's bones can play."""

from __future__ import annotations

from typing import NamedTuple

from ..body.segments import SIDES

BoneMap = dict[str, str]
"""Role to bone name."""

TRUNK = ("pelvis", "spine", "chest", "neck", "head")
ARM = ("clavicle", "upper_arm", "forearm", "hand")
LEG = ("thigh", "shin", "foot", "toe")


def both_sides(*parts: str) -> tuple[str, ...]:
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
    """The trunk is found from the limbs, so it is only missed once they are all there."""
    lacking = [role for role in REQUIRED if role not in bones]
    return [role for role in lacking if role not in TRUNK] or lacking


def other_side(role: str) -> str:
    part, dot, side = role.partition(".")
    return part + dot + {"L": "R", "R": "L", "": ""}[side]


def in_order(bones: BoneMap) -> BoneMap:
    return {role: bones[role] for role in ROLES if role in bones}
