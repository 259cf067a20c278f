"""The last step of a bake: from tired takes to keys, in actions that have no name yet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np
from bpy.types import Action

from ..core.arrays import Array
from ..core.errors import listing
from ..core.fatigue.loops.shared_poses import fading
from ..core.fatigue.pipeline import Outcome
from ..core.fatigue.settings import Settings
from ..core.fatigue.solve import keyed_dials
from ..core.progress import Job, in_turn, part
from ..scene.actions import companions, keys, nla
from ..scene.actions.sources import metres_per_unit
from ..scene.actions.tracks import Track
from ..scene.director.record import moved_in
from ..scene.keying import carriers, key_writer
from ..scene.keying.posing import Channels, Poser, sample_controls
from ..scene.sampling.stage import staged
from ..scene.storage import records
from ..scene.storage.records import BakeRecord
from ..scene.storage.timing import BakeTiming
from .analysis import Result
from .breathing import open_shape_keys, with_jaw
from .reading import Reading
from .replanning import follow_time_map, retimed_companions

REFERENCE_POSE_NOTE = (
    "The clip starts with a T-pose that is not part of the take; that is left as it is."
)
_SAME_VALUE = 0.03  # of a channel; a root that stands elsewhere, or faces another way, differs more
_ON_FRAME = 0.02  # frames; an end this near a whole frame is on it


@dataclass(frozen=True)
class _Solved:
    """An outcome as values for a rig's channels."""

    reading: Reading
    """Its base action is retimed, and has the new root motion."""
    changes: Channels
    """The controls' new values."""
    root_motion: tuple[Channels, Channels]
    """The old and the new values of the other channels that carry the body."""
    companions: list[Action]
    warnings: list[str]


def write(
    readings: Sequence[Reading],
    outcomes: Sequence[Outcome],
    settings: Settings,
    start: Array | None,
) -> Job[list[tuple[Result, BakeRecord]]]:
    """Key a set of outcomes into their readings' base actions, or into layers."""
    posing = in_turn([_pose(*pair, settings) for pair in zip(readings, outcomes, strict=True)])
    posed = yield from part(posing, 0.0, 0.75)
    readings, changes = [each.reading for each in posed], [each.changes for each in posed]
    written = []
    for index, (own, outcome) in enumerate(zip(posed, outcomes, strict=True)):
        if not settings.pins:
            own = replace(own, changes=_close_joins(index, readings, outcomes, changes))
        written.append(_key(own, outcome, settings, start))
        yield 0.75 + 0.25 * index / len(readings)
    return written


def _pose(reading: Reading, outcome: Outcome, settings: Settings) -> Job[_Solved]:
    """Find the controls' values for the tired take."""
    shot, frames = outcome.shot, outcome.shot.timeline.frames
    copies, warnings = retimed_companions(reading, shot, settings)
    data = reading.source.armature.data
    untimed = reading.sample.poses if shot.time_map else None
    old: Channels = {}
    new: Channels = {}
    with staged(reading.source) as stage, ExitStack() as stack:
        if data in copies:  # its drivers may pose the rig
            stack.enter_context(companions.playing({data: copies[data]}))
        if shot.time_map:
            reading = yield from part(follow_time_map(stage, reading, shot, settings), 0.0, 0.2)
        moved = None
        if shot.shift is not None and shot.shift.any():
            with nla.playing(stage.armature, reading.base, None):
                shifting = carriers.shifted(stage, reading.base, shot, reading.controls)
                old, new, behind = yield from part(shifting, 0.2, 0.25)
                warnings += behind
                if new:
                    _write(reading, outcome, settings, old, new, None)
                    sampling = sample_controls(stage, shot.humanoid, reading.controls, frames)
                    moved = yield from part(sampling, 0.25, 0.3)
        poser = Poser(stage, shot.humanoid, reading.controls, frames, reading.sample, untimed)
        goal = shot.rig_poses(outcome.take).only(reading.links)
        changes, misses = yield from part(poser.follow(goal, reading.base, moved), 0.3, 1.0)
        reading, changes = with_jaw(reading, changes, outcome, settings)
    warnings += open_shape_keys(reading, copies, outcome, settings)
    actions = [copy.action for copy in copies.values()]
    return _Solved(reading, changes, (old, new), actions, misses + warnings)


def _write(
    reading: Reading,
    outcome: Outcome,
    settings: Settings,
    old: Channels,
    new: Channels,
    layer: Track | None,
) -> None:
    frames, is_lap = outcome.shot.timeline.frames, bool(outcome.loop)
    key_writer.write_changes(
        reading.base, frames, old, new, settings, sizes=reading.sizes, is_lap=is_lap, layer=layer
    )


def _close_joins(
    index: int,
    readings: Sequence[Reading],
    outcomes: Sequence[Outcome],
    changes: Sequence[Channels],
) -> Channels:
    """Ease a clip's changes into those of the clips that it joins.

    Their sags agree already, but contacts and a rig's constraints are solved clip by clip.
    """

    twins = [{frame: (other, row) for frame, other, row in each.joins} for each in outcomes]
    shot, closed = outcomes[index].shot, dict(changes[index])
    for joined, (other, row) in twins[index].items():
        while row in twins[other]:  # that frame may itself follow another
            other, row = twins[other][row]
        row += len(outcomes[other].shot.lead_in)
        frame, count = joined + len(shot.lead_in), len(shot.timeline.frames)
        for path in closed.keys() & changes[other].keys():
            # An open loop's second join is the frame after its last, which is its first.
            (old, new), (other_old, other_new) = (
                (readings[clip].sample.values[path][at], changes[clip][path][at])
                for clip, at in ((index, frame % count), (other, row))
            )
            sign = np.sign(other_old @ old) if path.endswith("quaternion") else 1
            if np.allclose(sign * other_old, old, atol=_SAME_VALUE):
                gap = sign * (other_new - other_old) - (new - old)
                closed[path] = closed[path] + np.outer(fading(count, frame, shot.take.rate), gap)
    return closed


def _key(
    posed: _Solved, outcome: Outcome, settings: Settings, start: Array | None
) -> tuple[Result, BakeRecord]:
    """Key one outcome's changes, and make its result and the record to store with it."""
    reading, changes = posed.reading, posed.changes
    source, base, sample = reading.source, reading.base, reading.sample
    keyed = Counter(curve.data_path for curve in base.curves if not curve.mute)
    before = {path: sample.values[path][0].tolist() for path in changes}
    unkeyed = {path: values for path, values in before.items() if keyed[path] < len(values)}

    is_layer = settings.output == "layer"
    track = Track.new(".winded", source.armature) if is_layer else base
    _write(reading, outcome, settings, sample.values, changes, track if is_layer else None)
    if is_layer:
        _write(reading, outcome, settings, *posed.root_motion, track)
        base.discard()
    records.write_companions(track.action, posed.companions)
    for path, curve in () if is_layer else source.setting_curves().items():
        keys.write(track.curve(path, 0), keys.read(curve))

    quality = settings.quality if outcome.analysis.networks else "exact"
    warnings = _notes(reading, settings) + outcome.warnings + posed.warnings
    result = Result(
        track.action, warnings, quality, _outcome=outcome, _timing=_timing(reading, outcome)
    )
    result._keep(track, settings)
    stored = replace(keyed_dials.as_keys(reading.shot, settings), quality=quality).as_dict()
    record = BakeRecord(source.armature.name, source.name, stored, is_layer, source.stack, unkeyed)
    return result, records.with_fatigue(record, start, outcome.analysis.fatigued[-1])


def _timing(reading: Reading, outcome: Outcome) -> BakeTiming:
    """Express an outcome's speed in the scene's metres, and its times in whole frames."""
    shot, (start, end) = outcome.shot, reading.source.span()
    old, new = reading.shot.timeline, shot.timeline.frames
    end += new[-1] - old.frames[-1]
    first = ceil(start - _ON_FRAME)
    frames = np.arange(first, max(floor(end + _ON_FRAME), first) + 1.0)
    shown = shot.time_map.after(len(shot.lead_in)).shown(frames, old) if shot.time_map else frames
    events = [event._replace(frame=round(event.frame)) for event in outcome.events]
    return BakeTiming(outcome.speed * metres_per_unit(), first, shown, events)


def _notes(reading: Reading, settings: Settings) -> list[str]:
    """List the warnings that come from the source and its scene, not from the solve."""
    shot = reading.shot
    notes = [REFERENCE_POSE_NOTE] if len(shot.lead_in) else []
    notes += shot.humanoid.map_warnings(reading.source.armature.name)
    if settings.slowing and any(pin["target"] for pin in settings.pins):
        notes.append("Slowing retimes the character alone, so a pinned hand lags a moving object.")
    if not settings.pins and (props := moved_in(reading.source)):
        notes.append(
            f"The tired hands leave {listing((prop.name for prop in props), 3)} behind; pin them,"
            " or direct again with a fatigue instruction."
        )
    if settings.up_axis == "auto" and shot.up_axis != "Z":
        notes.append(
            f"The rig stands along {shot.up_axis}, so that was taken as up;"
            " set Up to Z if it is lying down."
        )
    return notes
