"""Playing a cycle many times over in one action, with each lap starting where the last ended."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core import rotation
from ...core.arrays import Array, norm
from ...core.skeleton import channels
from ..actions import keys
from ..actions.tracks import Track, bone_path
from ..rigs import orientations
from ..sampling.samples import Sample
from . import retiming
from .posing import in_location_space

_MOST = 0.6  # of a lap's travel or turn: whatever does this much of it carries the body
_SLIGHT = 1e-6


@dataclass(frozen=True)
class Laps:
    length: int
    """The frames of one lap."""
    turns: Array
    shifts: Array
    """For each frame of the take: its lap's point `x` goes to `turn · x + shift`, in the world."""
    travel: float
    """How far one lap takes the body."""

    @property
    def rows(self) -> Array:
        return np.arange(len(self.turns)) % self.length

    @property
    def turn(self) -> float:
        return float(rotation.angle(self.turns[self.length]))


def repeat(track: Track, armature: Object, frames: Array, lap: Sample, laps: Laps) -> Array:
    """Rewrite `track`, and return its new frames. `lap` has every keyed bone as posed."""
    take = retiming.frames_like(frames, len(laps.rows))
    for path, curves in retiming.channels(track):
        values = np.column_stack([keys.evaluate(curve, frames) for curve in curves])[laps.rows]
        if path.endswith("rotation_quaternion") and len(curves) == 4:
            values = rotation.continuous(values)
        elif path.endswith("rotation_euler"):
            values = np.unwrap(values, discont=1.5 * np.pi, axis=0)
        for curve, column in zip(curves, values.T, strict=True):
            ends = slice(None) if np.ptp(column) else [0, -1]
            retiming.rekey(curve, take[ends], column[ends])
            for modifier in list(curve.modifiers):
                curve.modifiers.remove(modifier)
    for path, values in _carried(armature, lap, laps).items():
        for index, column in enumerate(values.T):
            track.curve(path, index).mute = False
            retiming.rekey(track.curve(path, index), take, column)
    _repeat_marks(track, take, laps.length)
    return take


def _carried(armature: Object, lap: Sample, laps: Laps) -> dict[str, Array]:
    """The channels of whatever takes the body along: the object, a root, or hips and IK goals."""
    ends = lap.world[[0, -1], :3]
    moved = norm(ends[1, :, 3] - ends[0, :, 3])
    if "location" in lap.values and _carries(laps, moved, orientations(ends)):
        return _carried_object(armature, lap, laps)
    values: dict[str, Array] = {}
    carriers: set[str] = set()
    for rest in armature.data.bones:
        bone = armature.pose.bones[rest.name]
        mode, place = bone.rotation_mode, bone_path(bone.name, "location")
        if place not in lap.values or carriers & {above.name for above in bone.parent_recursive}:
            continue
        turn = bone_path(bone.name, channels.rotation_property(mode))
        size = norm(lap.matrices[0, lap.bones.index(bone.name), :, 1])
        moved = norm(lap.values[place][-1] - lap.values[place][0]) * size
        if not _carries(laps, moved, channels.to_quaternions(lap.values[turn][[0, -1]], mode)):
            continue
        carriers.add(bone.name)
        gap, own = _gaps(laps, lap.poses.head(bone.name), lap.poses.rotation(bone.name))
        if not rest.use_connect:
            spaces = np.stack(
                [in_location_space(armature, lap, bone.name, axis) for axis in _axes(lap)], axis=-1
            )
            step = np.einsum("fij,fj->fi", spaces[laps.rows], gap)
            values[place] = lap.values[place][laps.rows] + step
        if laps.turn:
            values[turn] = _turned(lap.values[turn][laps.rows], mode, own)
    return values


def _axes(lap: Sample) -> Array:
    return np.repeat(np.eye(3)[:, None], len(lap.world), axis=1)


def _carries(laps: Laps, moved: Array, ends: Array) -> bool:
    turned = rotation.angle(rotation.relative(*ends))
    return bool(moved > _MOST * laps.travel > _SLIGHT or turned > _MOST * laps.turn > _SLIGHT)


def _gaps(laps: Laps, heads: Array, turned: Array) -> tuple[Array, Array]:
    """From its place in the first lap: the move in the world, and the turn about its own axes."""
    heads, turned = heads[laps.rows], turned[laps.rows]
    own = rotation.relative(turned, rotation.multiply(laps.turns, turned))
    return rotation.rotate(laps.turns, heads) + laps.shifts - heads, own


def _turned(values: Array, mode: str, own: Array) -> Array:
    values = channels.turned(values, mode, own)
    return rotation.continuous(values) if mode == "QUATERNION" else values


def _carried_object(armature: Object, lap: Sample, laps: Laps) -> dict[str, Array]:
    mode, world = armature.rotation_mode, lap.world[:, :3]
    gap, own = _gaps(laps, world[..., 3], orientations(world))
    if armature.parent:
        space = np.array(armature.parent.matrix_world @ armature.matrix_parent_inverse)
        gap = gap @ np.linalg.pinv(space[:3, :3]).T
    turn = channels.rotation_property(mode)
    values = {"location": lap.values["location"][laps.rows] + gap}
    return values | ({turn: _turned(lap.values[turn][laps.rows], mode, own)} if laps.turn else {})


def _repeat_marks(track: Track, take: Array, length: int) -> None:
    action, period = track.action, take[length] - take[0]
    marks = [(marker.name, marker.frame) for marker in action.pose_markers]
    for name, frame in marks:
        if take[0] <= frame <= take[length]:
            for later in np.arange(frame + period, take[-1] + 1e-3, period).round():
                if (name, later) not in marks:
                    action.pose_markers.new(name).frame = int(later)
    action.use_cyclic = False
    if action.use_frame_range:
        action.frame_range = take[0], take[-1]
