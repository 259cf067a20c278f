"""Finding a rig's controls: the bones to key so that the body moves.

On a plain skeleton those are the body's own bones. On a rig with constraints they are found by
trial: nudge each candidate, and see what follows. That needs no knowledge of any kind of rig.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile

import numpy as np
from bpy.types import Object, PoseBone

from ...core.arrays import Array
from ...core.progress import Job, finish
from ...core.skeleton import channels
from ...core.skeleton.controls import Control, choose_controls, with_ankle_holds, with_hinges
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.links import Links, riders, upper_body
from ...core.skeleton.roles import ARMS, LEGS
from ..actions import keys
from ..actions.sources import Source
from ..rigs import is_plain
from ..sampling.constraints import dependencies
from ..sampling.samples import is_uneven
from ..sampling.stage import Stage, animated_paths
from ..sampling.upstream import Upstream, drivers_of
from .ik_limbs import MECHANISM_PREFIXES, with_seeds
from .nudging import digest_of, known_controls, nudge
from .spaces import evenly_scaled

_NEAR_SHARE = 0.15  # of a limb's length; a bone this near a hand or foot can be its IK handle
_MOST_STATES = 8  # frames to try the rig's switches at; each nudges every candidate


def body_controls(armature: Object, humanoid: Humanoid, links: Links) -> list[Control]:
    """List a plain skeleton's controls, parents first.

    They are the body's bones that would not inherit their move from a parent.
    """
    link_of = riders(humanoid, links)
    if (pelvis := humanoid.roles["pelvis"]) in links:
        line = [armature.pose.bones[pelvis], *armature.pose.bones[pelvis].parent_recursive]
        # A pelvis that is fixed to its parent moves with the nearest bone that is free to.
        fixed = len(list(takewhile(lambda bone: not _can_translate(bone), line)))
        link_of |= {bone.name: pelvis for bone in line[: fixed + 1]}
    inherited: dict[str, str | None] = {}
    controls = []
    for bone in armature.data.bones:
        from_parent = inherited[bone.parent.name] if bone.parent else None
        inherited[bone.name] = link_of.get(bone.name, from_parent)
        if inherited[bone.name] != from_parent:
            is_root = bone.parent is None and inherited[bone.name] == pelvis
            travels = is_root or _can_translate(armature.pose.bones[bone.name])
            controls.append(Control(bone.name, inherited[bone.name], travels=travels))
    return controls


def find_controls(
    stage: Stage, source: Source, humanoid: Humanoid, frames: Array, links: Links | None = None
) -> Job[list[Control]]:
    """Find the controls that are in charge on any of `frames`, parents first.

    A limb that switches between IK and FK has both sets. They are for the upper body, unless other
    `links` are given. What the nudges of a pose showed is kept until the rig is edited.
    """
    armature, links = stage.armature, links or upper_body(humanoid)
    if is_plain(armature):
        return body_controls(armature, humanoid, links)
    candidates = _candidates(armature, links)
    keyed = {bone for track in source.tracks for bone in track.bones()}
    bones = tuple(dict.fromkeys([*humanoid.bones, *links, *candidates]))
    upstream = Upstream.of(armature, bones)
    paths = [path for path in animated_paths(source) if not upstream or upstream.reads(path)]
    states = [len(frames) // 2]
    if switches := _switches(source, paths):
        values = (yield from stage.sample(frames, [], paths=switches)).values.values()
        states += [
            int(pick(v[:, 0])) for v in values if np.ptp(v) for pick in (np.argmin, np.argmax)
        ]
    found: dict[str, Control] = {}
    preference = {b: (not b.startswith(MECHANISM_PREFIXES), b in keyed) for b in candidates}
    known = known_controls(upstream)
    # Blender's IK misses its goal in an object that is squashed, and by more as a knee bends.
    is_squashed = bool(is_uneven(stage.world_at(frames[0])))
    for frame in frames[list(dict.fromkeys(states))[:_MOST_STATES]]:
        # In a squashed or mirrored rig no bone seems to turn quite as its control does.
        with evenly_scaled(armature):
            posed = sorted(upstream.bones) if upstream else candidates
            still = finish(stage.sample(np.array([frame]), bones, posed, paths))
            question = digest_of(still, humanoid.roles, links, preference, is_squashed)
            if question not in known:
                influences = nudge(stage, humanoid, candidates, paths, still)
                chosen = choose_controls(humanoid, links, influences, preference)
                if is_squashed:
                    chosen = with_ankle_holds(humanoid, chosen, influences)
                known[question] = with_hinges(chosen, influences)
        found |= {control.bone: control for control in known[question]}
        yield 1.0
    found = with_seeds(armature, humanoid, found)
    return [
        replace(
            found[bone.name],
            travels=found[bone.name].travels and _can_translate(armature.pose.bones[bone.name]),
        )
        for bone in armature.data.bones
        if bone.name in found
    ]


def with_idle_goals(armature: Object, humanoid: Humanoid, controls: list[Control]) -> list[Control]:
    """Add the IK targets of limbs that are in FK, as controls that ride on their hands and feet.

    Left behind, a target makes Blender's solver strain on every frame, and is no use to switch to.
    """
    bones, found = armature.data.bones, {control.bone: control for control in controls}
    busy = {b.name for name in found for b in (bones[name], *bones[name].parent_recursive)}
    solvers = (c for bone in armature.pose.bones for c in bone.constraints if c.type == "IK")
    targets = [bones[c.subtarget] for c in solvers if c.target == armature and c.subtarget in bones]
    for limb in {*ARMS, *LEGS} - {control.reaches for control in controls}:
        if (end := humanoid.roles.get(limb.end)) is None:
            continue
        place = bones[end].head_local
        near = _NEAR_SHARE * (place - bones[humanoid.roles[limb.upper]].head_local).length
        for target in (t for t in targets if (t.head_local - place).length < near / 4):
            line = [bone for bone in (target, *target.parent_recursive) if bone.name not in busy]
            handles = [
                bone.name
                for bone in line
                if not bone.name.startswith(MECHANISM_PREFIXES)
                and (bone.head_local - place).length < near
            ]
            found |= {bone: Control(bone, end) for bone in handles[-1:]}
    return [found[bone.name] for bone in bones if bone.name in found]


def _can_translate(bone: PoseBone) -> bool:
    return not (bone.bone.use_connect or all(bone.lock_location))


def _candidates(armature: Object, links: Links) -> list[str]:
    """List the bones that could be the links' controls, parents first."""
    pose, reached = armature.pose.bones, dependencies(armature, links)
    names = (bone.name for bone in armature.data.bones)
    ordered = [name for name in names if name in reached and not _is_overridden(pose[name])]
    return [bone for bone in ordered if not bone.startswith(("MCH-", "ORG-", "VIS_"))] or ordered


def _is_overridden(bone: PoseBone) -> bool:
    """Tell whether a deforming bone copies its whole pose from another, whatever its keys say."""
    return bone.name.startswith("DEF-") and any(
        constraint.type == "COPY_TRANSFORMS"
        and constraint.mix_mode == "REPLACE"
        and constraint.subtarget
        and constraint.enabled
        and constraint.influence == 1
        for constraint in bone.constraints
    )


def _switches(source: Source, paths: list[str]) -> list[str]:
    """Pick the paths that place no bone and may change during the clip, as IK to FK does."""
    switches = [path for path in paths if path.rpartition(".")[2] not in channels.REST_VALUES]
    if source.stack or not source.track:
        return switches
    own = (curve for curve in source.track.curves if curve.data_path in switches)
    changing = {curve.data_path for curve in own if not keys.is_flat(curve)}
    changing |= {curve.data_path for curve in drivers_of(source.armature)}
    return [path for path in switches if path in changing]
