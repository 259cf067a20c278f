"""Playing a cycle many times over in one action, with each lap starting where the last ended."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core import rotation
from ...core.arrays import Array, norm
from ...core.fatigue.solve.shot import Shot
from ...core.motion.time_map import Timeline, TimeMap
from ...core.progress import Job
from ...core.skeleton import channels
from ..actions import keys
from ..actions.tracks import Track
from ..sampling.samples import Sample
from ..sampling.stage import Stage
from . import retiming
from .carriers import does_most, find_carriers, sample_keyed
from .posing import Channels


def repeat(stage: Stage, track: Track, shot: Shot, time_map: TimeMap) -> Job[None]:
    """Rewrite `track`, a copy of what the stage plays, with all of the time map's laps."""
    laps = replace(time_map, rows=np.arange(time_map.span) * 1.0)
    keyed = {curve.data_path for curve in track.curves}
    lap = yield from sample_keyed(stage, keyed, shot.timeline.frames)
    repeat_curves(track, shot.timeline, time_map)
    for path, values in _root_motion(stage.armature, lap, shot, laps).items():
        retiming.rekey_channel(track, path, shot.timeline.lengthened(laps.span), values)


def repeat_curves(track: Track, timeline: Timeline, time_map: TimeMap) -> None:
    """Repeat a track's curves and markers as they are, for all of the time map's laps."""
    assert time_map.cycle
    take = timeline.lengthened(time_map.span)
    for path, curves in retiming.channels(track):
        lap = np.column_stack([keys.evaluate(curve, timeline.frames) for curve in curves])
        values = retiming.without_flips(path, time_map.unrolled(lap))
        for curve, column in zip(curves, values.T, strict=True):
            ends = slice(None) if np.ptp(column) else [0, -1]
            retiming.rekey(curve, take[ends], column[ends])
            for modifier in list(curve.modifiers):
                curve.modifiers.remove(modifier)
    _repeat_markers(track, take, time_map.cycle.frames)


def _root_motion(armature: Object, lap: Sample, shot: Shot, laps: TimeMap) -> Channels:
    """Carry on the channels that take the body along."""
    cycle = shot.cycle
    start, end = cycle.points(shot.take.root, cycle.frames + 1)[[0, -1]] / shot.scale

    def carries(moved: float, turns: Array) -> bool:
        turned = float(rotation.angle(rotation.relative(*turns)))
        return does_most(moved, float(norm(end - start))) or does_most(turned, abs(cycle.turn))

    values = {}
    for carrier in find_carriers(armature, lap, [0, -1], carries):
        places, turns = shot.to_rig(
            *laps.retime_path(*shot.from_rig(carrier.places, carrier.turns))
        )
        if cycle.turn:
            own = rotation.relative(laps.unrolled(carrier.turns), turns)
            turned = channels.turned(laps.unrolled(lap.values[carrier.rotation]), carrier.mode, own)
            values[carrier.rotation] = retiming.without_flips(carrier.rotation, turned)
        if carrier.spaces is not None:
            gap = places - laps.unrolled(carrier.places)
            step = np.einsum("fij,fj->fi", laps.unrolled(carrier.spaces), gap)
            values[carrier.location] = laps.unrolled(lap.values[carrier.location]) + step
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
