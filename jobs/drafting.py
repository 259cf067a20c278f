"""The last steps of a bake: from a solve to keys, in an action that has no name yet."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..core.arrays import Array, norm
from ..core.errors import listing
from ..core.fatigue.settings import Settings
from ..core.fatigue.solve import replan
from ..core.progress import Job, in_turn, part
from ..core.skeleton import stance
from ..core.skeleton.performance import Performance
from ..scene.actions import keys
from ..scene.actions.sources import Source
from ..scene.actions.tracks import Track
from ..scene.director.record import moved_in
from ..scene.keying import retiming
from ..scene.keying.key_writer import KeyWriter
from ..scene.keying.posing import Change, Poser
from ..scene.sampling.stage import staged
from ..scene.storage import records
from ..scene.storage.records import BakeRecord
from . import tiring
from .analysis import Findings
from .joining import with_closed_joins
from .reading import Reading

REFERENCE_POSE_NOTE = (
    "The clip starts with a T-pose that is not part of the take; that is left as it is."
)


@dataclass(frozen=True)
class TiredDraft:
    source: Source
    track: Track
    span: tuple[float, float]
    record: BakeRecord
    warnings: list[str]
    findings: Findings


def draft_level(
    readings: list[Reading], settings: Settings, start: Array | None, is_last: bool
) -> Job[list[TiredDraft]]:
    """One for each reading. The last level takes their base actions, and the others copies."""
    solving = tiring.solve_set([reading.sampled for reading in readings], settings, start)
    solved = yield from part(solving, 0.0, 0.6)
    posing = in_turn([_posed(*pair) for pair in zip(readings, solved, strict=True)])
    changes, misses = zip(*(yield from part(posing, 0.6, 0.9)), strict=True)
    if not settings.pins:
        changes = tuple(with_closed_joins(solved, changes))
    drafts = []
    for index, reading in enumerate(readings):
        own = reading if is_last else replace(reading, base=reading.base.copy())
        draft = _draft(own, solved[index], changes[index], settings, start)
        drafts.append(replace(draft, warnings=draft.warnings + misses[index]))
        yield 0.9 + 0.1 * index / len(readings)
    return drafts


def _posed(reading: Reading, solved: tiring.Solved) -> Job[tuple[dict[str, Change], list[str]]]:
    humanoid, frames = reading.sampled.humanoid, reading.sampled.timeline.frames
    with staged(reading.source) as stage:
        poser = Poser(stage, humanoid, reading.controls, frames, reading.sample)
        return (yield from poser.follow(solved.displacement, reading.base))


def _draft(
    reading: Reading,
    solved: tiring.Solved,
    changes: dict[str, Change],
    settings: Settings,
    start: Array | None,
) -> TiredDraft:
    source, base, sample, sampled = reading.source, reading.base, reading.sample, reading.sampled
    frames, humanoid, outcome = sampled.timeline.frames, sampled.humanoid, solved.outcome
    is_layer = settings.output == "layer"
    own_stature = stance.stature(humanoid, sample.poses) / float(norm(sample.world[0, :3, 2]))
    writer = KeyWriter(
        base, frames, settings.keys, settings.tolerance, own_stature, is_lap=solved.is_loop
    )
    unkeyed = _unkeyed(base, changes)
    track = _written(source, base, changes, writer, is_layer=is_layer)
    for path, curve in () if is_layer else source.setting_curves().items():
        keys.write(track.curve(path, 0), keys.read(curve))
    if solved.delay is not None:
        sampled = _slowed(track, reading, replan.slowed(solved.delay), settings)
    findings = Findings.of(source.name, sampled, solved)
    findings.keep(track, settings)
    stored = replace(settings, quality=outcome.quality).as_dict()
    record = BakeRecord(source.armature.name, source.name, stored, is_layer, source.stack, unkeyed)
    record = records.with_fatigue(record, start, outcome.fatigued[-1])
    notes = _notes(source, solved.performance, settings)
    warnings = [*reading.warnings, *notes, *outcome.warnings]
    return TiredDraft(source, track, (frames[0], frames[-1]), record, warnings, findings)


def _slowed(track: Track, reading: Reading, places: Array, settings: Settings) -> tiring.Sampled:
    """Retime `track`. Returns the sample, with its frames where they now lie."""
    timeline = reading.sampled.timeline
    if len(places) == len(timeline.frames):
        return reading.sampled
    if settings.keys == "all" and not (timeline.cuts_start or timeline.cuts_end):
        retiming.resample(track, timeline.frames, places)
    else:
        retiming.move_keys(track, timeline.frames, places)
    frames = retiming.moved(timeline.frames, timeline.frames, places)
    return replace(reading.sampled, timeline=replace(timeline, frames=frames))


def _unkeyed(base: Track, changes: dict[str, Change]) -> dict[str, list[float]]:
    keyed = [curve.data_path for curve in base.curves if not curve.mute]
    return {
        path: c.old[0].tolist() for path, c in changes.items() if keyed.count(path) < c.old.shape[1]
    }


def _written(
    source: Source, base: Track, changes: dict[str, Change], writer: KeyWriter, *, is_layer: bool
) -> Track:
    if not is_layer:
        for path, change in changes.items():
            writer.replace(base, path, change)
        return base
    layer = Track.new(".winded", source.armature)
    for path, change in changes.items():
        writer.add(layer, path, change)
    base.discard()
    return layer


def _notes(source: Source, performance: Performance, settings: Settings) -> list[str]:
    notes = []
    if performance.skipped:
        notes.append(REFERENCE_POSE_NOTE)
    if settings.slowing and any(pin["target"] for pin in settings.pins):
        notes.append("Slowing retimes the character alone, so a pinned hand lags a moving object.")
    if not settings.pins and (props := moved_in(source)):
        notes.append(
            f"The tired hands leave {listing((prop.name for prop in props), 3)} behind; pin them,"
            " or direct again with a fatigue instruction."
        )
    if settings.up_axis == "auto" and performance.up_axis != "Z":
        notes.append(
            f"The rig stands along {performance.up_axis}, so that was taken as up;"
            " set Up to Z if it is lying down."
        )
    return notes
