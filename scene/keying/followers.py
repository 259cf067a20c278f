"""Finding the bones that are keyed to move with a hand or a foot, such as `ik_hand_gun`."""

from __future__ import annotations

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.progress import Job, part
from ...core.skeleton import followers
from ...core.skeleton.channels import REST_VALUES
from ...core.skeleton.controls import Control
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.links import Links
from ...core.skeleton.roles import both_sides
from ..actions import keys
from ..actions.tracks import Track, bone_in
from ..rigs import is_plain
from ..sampling.constraints import dependencies
from ..sampling.stage import Stage

_MOST_FRAMES = 32  # what keeps to a hand on so many, spread over a clip, does so on all


def with_followers(
    stage: Stage,
    track: Track,
    humanoid: Humanoid,
    frames: Array,
    links: Links,
    controls: list[Control],
) -> Job[list[Control]]:
    """Add a control for each bone that mirrors a hand or a foot while the stage plays `track`."""
    bones = stage.armature.data.bones
    loose = _loose_bones(stage.armature, humanoid, track)
    if loose and not is_plain(stage.armature):
        loose = yield from _likely(stage, track, humanoid, frames, loose)
    if not loose:
        return controls
    parents = {name: bones[name].parent.name if bones[name].parent else None for name in loose}
    wanted = dict.fromkeys([*humanoid.bones, *loose, *filter(None, parents.values())])
    rows = np.linspace(0, len(frames) - 1, min(len(frames), _MOST_FRAMES)).round().astype(int)
    sample = yield from stage.sample(frames[rows], list(wanted))
    found = {control.bone: control for control in controls}
    for name, (end, turns) in followers.find(humanoid, sample.poses, parents).items():
        # One on a limb that stays must stay too, even if its parent follows another.
        link = end if end in links else None
        if link or any(above.name in found for above in bones[name].parent_recursive):
            found[name] = Control(name, link, turns, not bones[name].use_connect, follows=True)
    return list(found.values())


def _likely(
    stage: Stage, track: Track, humanoid: Humanoid, frames: Array, loose: list[str]
) -> Job[list[str]]:
    """Leave out the bones whose keys hold still away from the joints, as a face's often do.

    A glance shows that, while playing a control rig for every frame that `find` needs is slow.
    """
    own = (curve for curve in track.curves if bone_in(curve.data_path) in loose)
    moving = {bone_in(curve.data_path) for curve in own if not keys.is_flat(curve)}
    glances = frames[[0, len(frames) // 2, -1]]
    sample = yield from part(stage.sample(glances, [*humanoid.bones, *loose]), 0.0, 0.0)
    near = followers.near_joints(humanoid, sample.poses, loose)
    return [bone for bone in loose if bone in moving or bone in near]


def _loose_bones(armature: Object, humanoid: Humanoid, track: Track) -> list[str]:
    """List the keyed bones that neither move the body nor hang from its limbs or its head."""
    roles = [*both_sides("upper_arm", "thigh", "hand", "foot"), "head"]
    tops = {humanoid.roles.get(role) for role in roles}
    paths = {curve.data_path for curve in track.curves}
    placing = (path for path in paths if path.rpartition(".")[2] in REST_VALUES)
    keyed, loose = set(map(bone_in, placing)) - {*humanoid.bones}, []
    for bone in (armature.pose.bones[b.name] for b in armature.data.bones if b.name in keyed):
        if not bone.constraints and tops.isdisjoint(b.name for b in bone.parent_recursive):
            loose.append(bone.name)
    used = dependencies(armature, humanoid.bones) if loose else set()
    return [name for name in loose if name not in used]
