"""Reading a mirrored control rig as the mirror image of the unmirrored one.

Blender's constraints do not mirror: under a negative scale they turn Rigify's head over. Such a
pose is not what was animated, and would tire as a contortion.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core import rotation
from ...core.arrays import Array, norm
from ...core.progress import Job, finish, part
from ...core.skeleton import stance
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.links import whole_body
from ...core.skeleton.skeleton import Poses
from ..rigs import is_plain
from .samples import Mirror, Sample
from .stage import Stage

_SAME_PLACE = 1e-3  # statures
_CONTORTED = 1.0  # radians, over all joints: a bone that is turned over adds three times that


def sample_unmirrored(
    stage: Stage, humanoid: Humanoid, frames: Array, bones: Sequence[str], posed: Sequence[str] = ()
) -> Job[Sample]:
    """Sample the body as `Stage.sample` does, but without what a mirror does to constraints.

    A rig that mirrors well, or whose keys make up for the mirror, is read as it plays.
    """
    played = yield from stage.sample(frames, bones, posed)
    pelvis = humanoid.roles["pelvis"]
    if not played.is_mirrored(pelvis) or is_plain(stage.armature):
        return played
    with stage.for_only(bones, (), len(frames), _mirror_of(stage, pelvis, frames[0])) as own:
        sampling = part(own.sample(frames, bones, posed), 1.0, 1.0)
        image = (yield from sampling) if stage.may_prune else finish(sampling)
    gain = _contortion(humanoid, played.poses) - _contortion(humanoid, image.poses)
    return image if gain > _CONTORTED and _ends_agree(humanoid, played, image) else played


def _mirror_of(stage: Stage, pelvis: str, frame: float) -> Mirror:
    """Read the scales of the object, and of the topmost bone above the pelvis."""
    armature = stage.at(frame)
    bone = armature.pose.bones[pelvis]
    root = [bone, *bone.parent_recursive][-1]
    signs = np.ones(3)
    signs[np.argmin(armature.scale)] = -1 if armature.matrix_world.is_negative else 1
    return Mirror(signs, root.name, np.array(root.scale))


def _contortion(humanoid: Humanoid, poses: Poses) -> float:
    """Sum the mean angles of the body's joints from their rest pose."""
    links = {link: above for link, above in whole_body(humanoid).items() if above}
    rest, now = (
        rotation.relative(each.only(links.values()).rotations, each.only(links).rotations)
        for each in (humanoid.rest(), poses)
    )
    return float(rotation.angle(rotation.relative(rest, now)).mean(axis=0).sum())


def _ends_agree(humanoid: Humanoid, played: Sample, image: Sample) -> bool:
    """Tell whether the pelvis and the limbs' ends are where they play, so that keys will fit."""
    roles, ends = humanoid.roles, [humanoid.roles["pelvis"]]
    for side in "LR":
        for limb in (("hand", "forearm"), ("toe", "foot", "shin")):
            ends.append(next(roles[role] for p in limb if (role := f"{p}.{side}") in roles))
    gaps = norm(played.poses.only(ends).heads - image.poses.only(ends).heads)
    return bool(gaps.max() < _SAME_PLACE * stance.stature(humanoid, played.poses))
