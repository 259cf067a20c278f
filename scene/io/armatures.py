"""Armatures from clips, and clips from armatures."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ...core import kinematics, rotation
from ...core.arrays import Array, norm
from ...core.errors import WindedError
from ...core.progress import Job
from ...core.skeleton import stance
from ...core.skeleton.clip import Clip
from ...core.skeleton.humanoid import Humanoid
from ..actions import nla
from ..actions.sources import Timeline, metres_per_unit, scene_rate, set_scene_rate
from ..actions.tracks import Track, bone_path
from ..rigs import read_skeleton
from ..sampling.stage import Stage
from ..temporary import selecting
from .origins import Origin, write_origin

FIRST_FRAME = 1
GLANCES = 60  # poses enough to tell a clip's size and its up axis


def add_clip(clip: Clip, file: Path, origin: Origin, adopt_rate: bool) -> Object:
    """An armature for a clip whose up axis is `origin.up_axis`, unless its poses say otherwise."""
    upright = clip.transformed(stance.to_upright(origin.up_axis))
    with suppress(WindedError):  # what is no humanoid keeps its units
        humanoid = Humanoid.of(file.stem, upright.skeleton())
        poses = upright.poses(slice(None, None, max(len(clip) // GLANCES, 1)))
        up = rotation.unrotate(
            stance.to_upright(origin.up_axis), stance.AXES[stance.up_axis(humanoid, poses)]
        )
        origin = replace(
            origin,
            up_axis=stance.nearest_axis(up),
            unit=stance.likely_unit(stance.stature(humanoid, poses)),
        )
    if adopt_rate:
        set_scene_rate(clip.rate)
    armature = build_armature(
        clip.transformed(stance.to_upright(origin.up_axis), origin.unit), file.stem
    )
    write_origin(
        armature,
        replace(origin, suffix=file.suffix.lower(), rate=clip.rate, warnings=list(clip.warnings)),
    )
    return armature


def build_armature(clip: Clip, name: str) -> Object:
    """A new armature in the active collection, playing `clip` at its true size and speed."""
    skeleton = clip.skeleton()
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    armature.scale = (1 / metres_per_unit(),) * 3
    bpy.context.scene.collection.objects.link(armature)
    with selecting([armature]):
        bpy.ops.object.mode_set(mode="EDIT")
        bones: list[bpy.types.EditBone] = []
        for title, parent, head, tail in zip(
            clip.names, clip.parents, skeleton.heads, skeleton.tails, strict=True
        ):
            bone = armature.data.edit_bones.new(title)
            bone.head, bone.tail, bone.parent = head, tail, bones[parent] if parent >= 0 else None
            bones.append(bone)
        names = [bone.name for bone in bones]  # Blender shortens long ones
        bpy.ops.object.mode_set(mode="OBJECT")
    if (
        bpy.context.collection != bpy.context.scene.collection
        and not bpy.context.collection.library
    ):
        bpy.context.collection.objects.link(armature)
        bpy.context.scene.collection.objects.unlink(armature)

    paths = {names[clip.names.index(joint)]: path for joint, path in clip.positions.items()}
    renamed = replace(clip, names=tuple(names), positions=paths)
    nla.play(nla.animation_data(armature), key_clip(armature, renamed, name))
    return armature


def key_clip(armature: Object, clip: Clip, name: str) -> Track:
    """A new action for an armature that was built on the skeleton of `clip`."""
    built, track = read_skeleton(armature, np.eye(4)), Track.new(name, armature)
    frames = FIRST_FRAME + np.arange(len(clip)) * scene_rate() / clip.rate
    for joint, bone_name in enumerate(clip.names):
        rest, turns = (
            built.rotations[built.index[bone_name]],
            rotation.continuous(clip.rotations[:, joint]),
        )
        turns[:, 1:] = rotation.unrotate(rest, turns[:, 1:])
        track.key(bone_path(bone_name, "rotation_quaternion"), frames, turns)
        if (path := clip.positions.get(bone_name)) is not None:
            track.key(
                bone_path(bone_name, "location"),
                frames,
                rotation.unrotate(rest, path - clip.offsets[joint]),
            )
    return track


def read_clip(stage: Stage, timeline: Timeline) -> Job[Clip]:
    """What is playing, in the world, with the object's own motion in the root bones."""
    armature = stage.armature
    sample = yield from stage.sample(timeline.frames, armature.data.bones.keys())
    # The object's place is motion; only its turn and its scale belong to the rest pose.
    world = sample.world[0].copy()
    world[:3, 3] = 0.0
    skeleton, poses = read_skeleton(armature, world), sample.poses
    parents = np.array(skeleton.parents)
    turns = rotation.multiply(poses.rotations, rotation.inverse(skeleton.rotations))
    above = kinematics.parent_rotations(skeleton.parents, turns)

    def from_parents(heads: Array) -> Array:
        return heads - heads[..., parents, :] * (parents >= 0)[:, None]

    offsets, paths = (
        from_parents(skeleton.heads),
        rotation.unrotate(above, from_parents(poses.heads)),
    )
    travels = norm(paths - offsets).max(axis=0) > 1e-4 * norm(np.ptp(skeleton.heads, axis=0))
    return Clip(
        skeleton.names,
        skeleton.parents,
        offsets,
        dict(zip(skeleton.names, skeleton.tails - skeleton.heads, strict=True)),
        timeline.rate,
        rotation.relative(above, turns),
        {skeleton.names[joint]: paths[:, joint] for joint in np.flatnonzero(travels)},
    )
