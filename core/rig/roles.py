"""The parts that a humanoid's bones can play."""

from __future__ import annotations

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


def missing(bones: BoneMap) -> list[str]:
    """The trunk is found from the limbs, so it is only missed once they are all there."""
    lacking = [role for role in REQUIRED if role not in bones]
    return [role for role in lacking if role not in TRUNK] or lacking


def other_side(role: str) -> str:
    part, dot, side = role.partition(".")
    return part + dot + {"L": "R", "R": "L", "": ""}[side]


def in_order(bones: BoneMap) -> BoneMap:
    return {role: bones[role] for role in ROLES if role in bones}
