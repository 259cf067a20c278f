"""Armatures from clips, and clips from armatures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from math import ceil
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, ArmatureEditBones, EditBone, Object

from ...core import kinematics, rotation
from ...core.arrays import Array, norm
from ...core.errors import WindedError
from ...core.motion.time_map import Timeline
from ...core.progress import Job
from ...core.skeleton import stance
from ...core.skeleton.clip import Clip
from ...core.skeleton.humanoid import Humanoid
from ..actions import keys, nla
from ..actions.sources import metres_per_unit, scene_rate, set_scene_rate
from ..actions.tracks import Track, bone_in, bone_path
from ..rigs import read_skeleton
from ..sampling.stage import Stage
from ..temporary import selecting, setting
from .origins import Origin, write_origin

FIRST_FRAME = 1  # where Blender's own importers start a clip
PROBE_FRAMES = 60  # poses enough to tell a clip's size and its up axis


def whole_frame(frame: float) -> int:
    """Round a clip's end up to a frame, unless it is past one only by a rate's rounding."""
    return ceil(frame - 0.02)


def add_clip(clip: Clip, file: Path, origin: Origin, adopt_rate: bool) -> Object:
    """Add an upright, human-sized armature that plays a file's clip.

    The clip's up axis is `origin.up_axis`, unless its poses show another.
    """
    to_upright = stance.to_upright(origin.up_axis)
    upright = clip.transformed(to_upright)
    with suppress(WindedError):  # what is no humanoid keeps its units
        humanoid = Humanoid.of(file.stem, upright.skeleton())
        poses = upright.poses(slice(None, None, max(len(clip) // PROBE_FRAMES, 1)))
        up = rotation.unrotate(to_upright, stance.AXES[stance.up_axis(humanoid, poses)])
        unit = stance.likely_unit(stance.stature(humanoid, poses))
        origin = replace(origin, up_axis=stance.nearest_axis(up), unit=unit)
    if adopt_rate:
        set_scene_rate(clip.rate)
    upright = clip.transformed(stance.to_upright(origin.up_axis), origin.unit)
    armature = build_armature(upright, file.stem)
    origin = replace(origin, suffix=file.suffix.lower(), rate=clip.rate)
    write_origin(armature, replace(origin, warnings=list(clip.warnings)))
    return armature


def build_armature(clip: Clip, name: str) -> Object:
    """Add an armature to the active collection, playing `clip` at its true size and speed."""
    skeleton = clip.skeleton()
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    armature.scale = (1 / metres_per_unit(),) * 3
    names = add_bones(armature, clip.names, clip.parents, skeleton.heads, skeleton.tails)
    active = bpy.context.collection
    (bpy.context.scene.collection if active.library else active).objects.link(armature)

    paths = {names[clip.names.index(joint)]: path for joint, path in clip.positions.items()}
    renamed = replace(clip, names=tuple(names), positions=paths)
    nla.play(nla.animation_data(armature), key_clip(armature, renamed, name))
    return armature


def add_bones(
    armature: Object, names: Sequence[str], parents: Sequence[int], heads: Array, tails: Array
) -> list[str]:
    """Give bones to an armature that is in no scene. Returns their names, which may be cut."""
    top = bpy.context.scene.collection
    top.objects.link(armature)
    with editing_bones(armature) as edit_bones:
        bones: list[EditBone] = []
        for name, parent, head, tail in zip(names, parents, heads, tails, strict=True):
            bone = edit_bones.new(name)
            bone.head, bone.tail, bone.parent = head, tail, bones[parent] if parent >= 0 else None
            bones.append(bone)
        kept = [bone.name for bone in bones]
    top.objects.unlink(armature)
    return kept


@contextmanager
def editing_bones(armature: Object) -> Iterator[ArmatureEditBones]:
    """Put an armature of the scene in Edit Mode for the length of the block."""
    with setting(armature, hide_viewport=False), selecting([armature]):
        bpy.ops.object.mode_set(mode="EDIT")
        try:
            yield armature.data.edit_bones
        finally:
            bpy.ops.object.mode_set(mode="OBJECT")


def free_moving_bones(armature: Object, actions: Sequence[Action]) -> None:
    """Disconnect a new armature's bones that the actions move.

    FBX's importer connects a bone at its parent's tail, and a connected bone ignores its location.
    """
    connected = {bone.name: bone.length for bone in armature.data.bones if bone.use_connect}
    tracks = filter(None, (Track.of(armature, action) for action in actions))
    moving = {
        name
        for curve in (curve for track in tracks for curve in track.curves)
        if curve.data_path.endswith(".location")
        and (name := bone_in(curve.data_path)) in connected
        and (np.abs(keys.read(curve, ["co"])["co"][:, 1]) > 1e-3 * connected[name]).any()
    }
    if moving:
        with editing_bones(armature) as edit_bones:
            for name in moving:
                edit_bones[name].use_connect = False


def key_clip(armature: Object, clip: Clip, name: str) -> Track:
    """Key a clip as a new action, on an armature that was built on the clip's skeleton."""
    built, track = read_skeleton(armature, np.eye(4)), Track.new(name, armature)
    frames = FIRST_FRAME + np.arange(len(clip)) * scene_rate() / clip.rate
    for joint, bone_name in enumerate(clip.names):
        rest = built.rotations[built.index[bone_name]]
        rotations = rotation.continuous(clip.rotations[:, joint])
        rotations[:, 1:] = rotation.unrotate(rest, rotations[:, 1:])
        track.key(bone_path(bone_name, "rotation_quaternion"), frames, rotations)
        if (path := clip.positions.get(bone_name)) is not None:
            locations = rotation.unrotate(rest, path - clip.offsets[joint])
            track.key(bone_path(bone_name, "location"), frames, locations)
    return track


def read_clip(stage: Stage, timeline: Timeline) -> Job[Clip]:
    """Sample what is playing as a clip in world space, with object motion in the root bones."""
    armature = stage.armature
    sample = yield from stage.sample(timeline.frames, armature.data.bones.keys())
    # The object's place is motion; only its turn and its scale belong to the rest pose.
    world = sample.world[0].copy()
    world[:3, 3] = 0.0
    skeleton, poses = read_skeleton(armature, world), sample.poses
    parents = np.array(skeleton.parents)
    from_rest = rotation.multiply(poses.rotations, rotation.inverse(skeleton.rotations))
    above = kinematics.parent_rotations(skeleton.parents, from_rest)

    def from_parents(heads: Array) -> Array:
        return heads - heads[..., parents, :] * (parents >= 0)[:, None]

    offsets = from_parents(skeleton.heads)
    paths = rotation.unrotate(above, from_parents(poses.heads))
    is_translated = norm(paths - offsets).max(axis=0) > 1e-4 * norm(np.ptp(skeleton.heads, axis=0))
    return Clip(
        skeleton.names,
        skeleton.parents,
        offsets,
        dict(zip(skeleton.names, skeleton.tails - skeleton.heads, strict=True)),
        timeline.rate,
        rotation.relative(above, from_rest),
        {skeleton.names[joint]: paths[:, joint] for joint in np.flatnonzero(is_translated)},
    )
