"""Playing a cycle many times over in one action, with each lap starting where the last ended."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core import rotation
from ...core.arrays import Array, norm
from ...core.fatigue.solve.shot import Shot
from ...core.motion.time_map import TimeMap
from ...core.progress import Job
from ...core.skeleton import channels
from ..actions import keys
from ..actions.tracks import Track, bone_in, bone_path
from ..rigs import orientations
from ..sampling.samples import Sample
from ..sampling.stage import Stage
from . import retiming
from .posing import Channels, in_location_space

_MOST = 0.6  # of a lap's travel or turn: whatever does this much of it carries the root motion
_SLIGHT = 1e-6  # of a unit or a radian; rounding


def repeat(stage: Stage, track: Track, shot: Shot, time_map: TimeMap) -> Job[None]:
    """Rewrite `track`, a copy of what the stage plays, with all of the time map's laps."""
    laps = replace(time_map, rows=np.arange(time_map.span) * 1.0)
    frames, take = shot.timeline.frames, shot.timeline.lengthened(laps.span)
    lap = yield from _sample_keyed(stage, track, frames)
    for path, curves in retiming.channels(track):
        values = laps.unrolled(np.column_stack([keys.evaluate(curve, frames) for curve in curves]))
        for curve, column in zip(curves, retiming.without_flips(path, values).T, strict=True):
            ends = slice(None) if np.ptp(column) else [0, -1]
            retiming.rekey(curve, take[ends], column[ends])
            for modifier in list(curve.modifiers):
                curve.modifiers.remove(modifier)
    for path, values in _root_motion(stage.armature, lap, shot, laps).items():
        for index, column in enumerate(values.T):
            track.curve(path, index).mute = False
            retiming.rekey(track.curve(path, index), take, column)
    _repeat_markers(track, take, shot.cycle.frames)


def _sample_keyed(stage: Stage, track: Track, frames: Array) -> Job[Sample]:
    """Sample every bone that has keys, and the object's own place if that has."""
    bones, animated = stage.armature.data.bones, track.bones()
    keyed = [bone.name for bone in bones if bone.name in animated]
    parents = [bones[name].parent.name for name in keyed if bones[name].parent]
    own = {curve.data_path for curve in track.curves if not bone_in(curve.data_path)}
    paths = ["location", channels.rotation_property(stage.armature.rotation_mode)]
    wanted = list(dict.fromkeys([*keyed, *parents]))
    return stage.sample(frames, wanted, keyed, paths if own & set(paths) else [])


def _root_motion(armature: Object, lap: Sample, shot: Shot, laps: TimeMap) -> Channels:
    """Carry on the channels that take the body along: the object's, a root's, or IK goals'."""
    cycle, world = shot.cycle, lap.world[:, :3]
    start, end = cycle.points(shot.take.root, cycle.frames + 1)[[0, -1]] / shot.scale

    def carries(moved: Array, turns: Array) -> bool:
        turned = rotation.angle(rotation.relative(turns[0], turns[-1]))
        is_along = moved > _MOST * norm(end - start) > _SLIGHT
        return bool(is_along or turned > _MOST * abs(cycle.turn) > _SLIGHT)

    def carried_on(places: Array, turns: Array, path: str, mode: str) -> tuple[Array, Channels]:
        """Return each frame's move in the world since the first lap, and the turned channel."""
        later, turned = shot.to_rig(*laps.retime_path(*shot.from_rig(places, turns)))
        own = rotation.relative(laps.unrolled(turns), turned)
        values = channels.turned(laps.unrolled(lap.values[path]), mode, own)
        return later - laps.unrolled(places), {
            path: retiming.without_flips(path, values)
        } if cycle.turn else {}

    turns, mode = orientations(world), armature.rotation_mode
    if "location" in lap.values and carries(norm(world[-1, :, 3] - world[0, :, 3]), turns):
        gap, values = carried_on(world[..., 3], turns, channels.rotation_property(mode), mode)
        if armature.parent:
            space = np.array(armature.parent.matrix_world @ armature.matrix_parent_inverse)
            gap = gap @ np.linalg.pinv(space[:3, :3]).T
        return values | {"location": laps.unrolled(lap.values["location"]) + gap}

    values, carriers, axes = {}, set[str](), np.repeat(np.eye(3)[:, None], len(world), axis=1)
    for rest in armature.data.bones:
        name, bone = rest.name, armature.pose.bones[rest.name]
        mode, place = bone.rotation_mode, bone_path(name, "location")
        if place not in lap.values or carriers & {above.name for above in bone.parent_recursive}:
            continue
        turn = bone_path(name, channels.rotation_property(mode))
        size = norm(lap.matrices[0, lap.bones.index(name), :, 1])
        moved = norm(lap.values[place][-1] - lap.values[place][0]) * size
        if carries(moved, channels.to_quaternions(lap.values[turn][[0, -1]], mode)):
            carriers.add(name)
            gap, turned = carried_on(lap.poses.head(name), lap.poses.rotation(name), turn, mode)
            values |= turned
            if not rest.use_connect:
                spaces = np.stack(
                    [in_location_space(armature, lap, name, a) for a in axes], axis=-1
                )
                step = np.einsum("fij,fj->fi", laps.unrolled(spaces), gap)
                values[place] = laps.unrolled(lap.values[place]) + step
    return values


def _repeat_markers(track: Track, take: Array, length: int) -> None:
    action, period = track.action, take[length] - take[0]
    markers = [(marker.name, marker.frame) for marker in action.pose_markers]
    for name, frame in markers:
        if take[0] <= frame <= take[length]:
            for later in np.arange(frame + period, take[-1] + 1e-3, period).round():
                if (name, later) not in markers:
                    action.pose_markers.new(name).frame = int(later)
    action.use_cyclic = False
    if action.use_frame_range:
        action.frame_range = take[0], take[-1]
