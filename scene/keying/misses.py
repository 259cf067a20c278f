"""Warning of limbs that a rig could not put where they should be."""

from __future__ import annotations

from collections.abc import Mapping

from ...core.arrays import Array, cross, dot, norm
from ...core.skeleton import stance
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.roles import LEGS, Limb
from ...core.skeleton.skeleton import Poses

MISSED_DISTANCE = 0.006  # statures, about a centimetre: a wider gap shows, and is warned of
_WRONG_SIDE = 0.03  # statures: a joint that is nearer its place is on a nearly straight limb


def misses(
    humanoid: Humanoid,
    reached: Poses,
    goal: Poses,
    ends: Mapping[Limb, Array],
    frames: Array,
    is_scaled: bool,
) -> list[str]:
    """Name the limbs that miss their `ends`, or bend against `goal`. `is_scaled` blames scale."""
    warnings, stature = [], stance.stature(humanoid, goal)
    cause = (
        "An uneven or negative scale keeps it from there; apply or clear that scale."
        if is_scaled
        else "A constraint or a driver holds it; turn that off, or bake it to keys first."
    )
    for limb, end in ends.items():
        own, wanted = ([humanoid.joint(p, role) for role in limb.joints] for p in (reached, goal))
        gaps = norm(own[2] - end) / stature
        bends = (cross(middle - root, tip - middle) for root, middle, tip in (own, wanted))
        wrong = (dot(*bends) < 0) * norm(own[1] - wanted[1]) / stature
        if gaps.max() > MISSED_DISTANCE:
            bone = humanoid.roles.get(limb.end) or humanoid.roles[limb.lower]
            warnings.append(
                f"The {limb.name} could not follow: '{bone}' is off by {gaps.max():.0%} of"
                f" the body's height at frame {frames[gaps.argmax()]:g}. {cause}"
            )
        elif wrong.max() > _WRONG_SIDE:
            warnings.append(
                f"The {'knee' if limb in LEGS else 'elbow'} of the {limb.name} bends the wrong way"
                f" at frame {frames[wrong.argmax()]:g}; check its IK's pole and limits."
            )
    return warnings
