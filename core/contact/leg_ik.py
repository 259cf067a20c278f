"""Putting a take's feet in other places."""

from __future__ import annotations

from dataclasses import replace

from .. import rotation
from ..arrays import Array, X, dot, norm, unit
from ..skeleton.take import Take
from . import limb_ik

_KNEE_FOLLOWS_FOOT = 0.5


def legs_of(take: Take) -> tuple[Array, Array, Array]:
    """By frame and side: the hip, the way from it to the ankle, and what a straight knee adds."""
    hips, knees, feet = (take.heads[:, take.figure.pair(p)] for p in ("thigh", "shin", "foot"))
    return hips, feet - hips, norm(knees - hips) + norm(feet - knees) - norm(feet - hips)


def with_feet(take: Take, ankles: Array, turns: Array) -> Take:
    """With ankles at `(frames, 2, 3)` and feet turned to `(frames, 2, 4)`, both in the world.

    Each frame stands alone. A goal out of reach is pointed at.
    """
    figure, world = take.figure, take.world
    thighs, shins, feet = (figure.pair(part) for part in ("thigh", "shin", "foot"))
    hips = take.heads[:, thighs]
    hinge = rotation.rotate(world[:, thighs], X)
    upper, lower = limb_ik.two_bone_ik(
        hips, take.heads[:, shins], take.heads[:, feet], ankles, hinge
    )

    line = unit(ankles - hips)
    foot_change = rotation.to_rotvec(rotation.multiply(turns, rotation.inverse(world[:, feet])))
    swivel = rotation.from_rotvec(line * _KNEE_FOLLOWS_FOOT * dot(foot_change, line)[..., None])
    upper, lower = rotation.multiply(swivel, upper), rotation.multiply(swivel, lower)

    rotations = take.rotations.copy()
    for bones, carrying, placed in (
        (thighs, rotation.IDENTITY, rotation.multiply(upper, world[:, thighs])),
        (shins, upper, rotation.multiply(lower, world[:, shins])),
        (feet, lower, turns),
    ):
        above = world[:, [figure.parents[bone] for bone in bones]]
        rotations[:, bones] = rotation.relative(rotation.multiply(carrying, above), placed)
    return replace(take, rotations=rotations)
