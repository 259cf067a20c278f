"""What a humanoid's poses say about the whole: its size, which way is up, and its true left."""

from __future__ import annotations

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, Z, angle_between, cross, dot, norm, unit
from ..body.segments import SIDES
from .humanoid import Humanoid
from .roles import ARM, LEGS
from .skeleton import Poses

AXES = {
    sign + name: float(sign + "1") * axis
    for name, axis in zip("XYZ", np.eye(3), strict=True)
    for sign in ("", "-")
}

PAST_STRAIGHT = np.radians(20)
"""How far real and recorded knees and elbows can bend the wrong way."""

# Of a person's height, the share from the ankle to the head's joint, or to the shoulders.
_ANKLE_TO_HEAD, _ANKLE_TO_SHOULDERS = 0.87, 0.78
_USUAL_UNITS = (1.0, 0.01, 0.001, 0.0254, 0.056444, 0.1, 0.3048)  # 0.056444 m is CMU's
_USUAL_HEIGHT = 1.75
_REFERENCE_SECONDS = 0.055


def stature(humanoid: Humanoid, poses: Poses) -> float:
    """How tall a person with these bones would stand, in the rig's units."""

    def length(*points: Array) -> float:
        return float(np.median(norm(np.diff(points, axis=0)).sum(axis=0)))

    legs = [
        length(*(humanoid.joint(poses, f"{p}.{s}") for p in ("thigh", "shin", "foot")))
        for s in SIDES
    ]
    trunk = [humanoid.between(poses, "thigh"), *map(poses.head, humanoid.spine)]
    if "head" in humanoid.roles:
        return (sum(legs) / 2 + length(*trunk, *map(poses.head, humanoid.neck))) / _ANKLE_TO_HEAD
    return (
        sum(legs) / 2 + length(*trunk, humanoid.between(poses, "upper_arm"))
    ) / _ANKLE_TO_SHOULDERS


def likely_unit(height: float) -> float:
    """The usual unit that makes a person of `height` units human-sized, or else any that does."""
    if 0.9 <= height <= 2.4 or height <= TINY:
        return 1.0
    fitting = (size for size in _USUAL_UNITS if 1.4 <= size * height <= 2.1)
    return next(fitting, _USUAL_HEIGHT / height)


def rests_standing(humanoid: Humanoid) -> bool:
    """Whether the rest pose has the trunk in line with the legs."""
    rest = humanoid.rest()
    feet, hips, shoulders = (humanoid.between(rest, p)[0] for p in ("foot", "thigh", "upper_arm"))
    return bool(angle_between(hips - feet, shoulders - hips) < np.radians(20))


def rests_upright(humanoid: Humanoid) -> bool:
    """Whether it rests standing along Z on legs that are under it, and so on flat feet."""
    rest = humanoid.rest()
    legs = [humanoid.joint(rest, leg.upper) - humanoid.joint(rest, leg.end) for leg in LEGS]
    return rests_standing(humanoid) and bool(angle_between(legs, Z).max() < np.radians(15))


def up_axis(humanoid: Humanoid, poses: Poses) -> str:
    """Z, unless the body keeps to another axis both at rest and through most of the clip.

    A character who lies down still rests upright, which tells it from a rig that is turned over.
    """

    def heading(frames: Poses, top: str) -> Array:
        return unit(humanoid.between(frames, top) - humanoid.between(frames, "foot"))

    at_rest, moving = heading(humanoid.rest(), "thigh")[0], heading(poses, "upper_arm")
    name = nearest_axis(at_rest)
    return name if np.mean(moving @ AXES[name] > np.cos(np.radians(40))) > 0.6 else "Z"


def nearest_axis(direction: Array) -> str:
    return max(AXES, key=lambda name: float(direction @ AXES[name]))


def to_upright(axis: str) -> Array:
    """The turn that brings `axis` onto Z."""
    return rotation.between(AXES[axis], Z)


def uncrossed(humanoid: Humanoid, poses: Poses) -> Humanoid:
    """Swap the arms if the left one is over the right leg, which an odd rest pose cannot show."""
    shoulders, hips = (unit(humanoid.across(poses, part)) for part in ("upper_arm", "thigh"))
    return humanoid.mirrored(ARM) if dot(shoulders, hips).mean() < -0.5 else humanoid


def with_true_sides(humanoid: Humanoid, poses: Poses) -> Humanoid:
    """`uncrossed`, and with left and right swapped if its knees would bend backwards."""
    humanoid = uncrossed(humanoid, poses)
    left, evidence = unit(humanoid.across(poses, "thigh")), 0.0
    for side in SIDES:
        hip, knee, ankle = (humanoid.joint(poses, f"{p}.{side}") for p in ("thigh", "shin", "foot"))
        bend = dot(cross(unit(hip - knee), unit(knee - ankle)), left)
        evidence += np.mean(bend * (np.abs(bend) > np.sin(PAST_STRAIGHT)))
        if (toe := humanoid.roles.get(f"toe.{side}")) is not None:
            evidence += dot(cross(unit(knee - ankle), unit(poses.head(toe) - ankle)), left).mean()
    return humanoid.mirrored() if evidence < -0.2 else humanoid


def reference_frames(humanoid: Humanoid, poses: Poses, rate: float) -> int:
    """How many leading frames belong to a T-pose that was put before the take, as in CMU's clips.

    It is one frame, unless resampling has smeared the jump out of it over a few.
    """
    longest = max(int(_REFERENCE_SECONDS * rate), 1)
    if len(poses) < longest + 3 or not _is_t_pose(humanoid, poses[:1]):
        return 0
    turns = poses.rotations[: longest + 8]
    steps = rotation.angle(rotation.relative(turns[:-1], turns[1:])).mean(axis=1)
    is_sudden = steps[:longest] > max(4 * float(np.median(steps[longest:])), np.radians(1))
    count = int(np.cumprod(is_sudden).sum())
    return count if steps[:count].sum() > np.radians(8) else 0


def _is_t_pose(humanoid: Humanoid, pose: Poses) -> bool:
    joints = [f"{part}.R" for part in ("hand", "forearm", "upper_arm")]
    joints += [f"{part}.L" for part in ("upper_arm", "forearm", "hand")]
    bones = np.diff([humanoid.joint(pose, joint)[0] for joint in joints], axis=0)
    return bool(angle_between(bones, bones.sum(axis=0)).max() < np.radians(25))
