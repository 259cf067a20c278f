"""Bake fatigue onto an armature's actions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bpy.types import Action, Object

from ..core.arrays import Array
from ..core.errors import WindedError
from ..core.fatigue import pipeline
from ..core.fatigue.settings import Settings
from ..core.progress import Job, in_turn, part
from ..scene.actions.sources import Source
from ..scene.actions.tracks import Track, find_action
from ..scene.arguments import check_name
from ..scene.keying import results
from ..scene.rigs import GivenBoneMap, check_armature
from ..scene.storage import records
from ..scene.storage.records import BakeRecord
from ..scene.temporary import rollback_on_error
from .analysis import Result
from .reading import Reading, read
from .writing import write


def bake(
    armature: Object,
    actions: Sequence[Action | str | None],
    settings: Settings,
    *,
    name: str | None = None,
    bone_map: GivenBoneMap = None,
    use_keyed_fatigue: bool = False,
    levels: Sequence[float] = (),
    after: Action | str | None = None,
) -> Job[list[Result]]:
    """Bake all of `actions` at all of `levels`, or none. The first result is left playing."""
    check_armature(armature)
    if not actions:
        raise WindedError("The list of actions is empty; name at least one.")
    _check_timing(settings, len(levels))
    variants = [replace(settings, fatigue=level) for level in levels] or [settings]
    is_layer = settings.output == "layer"
    if is_layer and len(actions) > 1:
        raise WindedError(
            "A layer lies over one action; bake one at a time, or choose Action as the output."
        )
    check_name(name)
    sources = [Source.of(armature, action) for action in actions]
    for source in sources:
        results.check_can_show(source, as_layer=is_layer)
    start = None if after is None else records.fatigue_left_by(find_action(after))
    with rollback_on_error():
        is_keyed, share = use_keyed_fatigue and not levels, 0.5 / len(variants)
        reading = in_turn([read(source, settings, bone_map, is_keyed) for source in sources])
        readings = yield from part(reading, 0.0, share)
        baking = in_turn([_bake_at(readings, v, start, v is variants[-1]) for v in variants])
        by_level = yield from part(baking, share, 1.0)
    by_action = zip(sources, zip(*by_level, strict=True), strict=True)
    written = [(source, result, record) for source, own in by_action for result, record in own]
    return _publish(written, name, with_levels=bool(levels))


def _bake_at(
    readings: list[Reading], settings: Settings, start: Array | None, is_last: bool
) -> Job[list[tuple[Result, BakeRecord]]]:
    """Tire and key one level. The last takes the readings' base actions, and the others copies."""
    outcomes = yield from part(pipeline.tire([r.shot for r in readings], settings, start), 0.0, 0.6)
    own = readings if is_last else [replace(each, base=each.base.copy()) for each in readings]
    return (yield from part(write(own, outcomes, settings, start), 0.6, 1.0))


def _check_timing(settings: Settings, levels: int) -> None:
    """Refuse repeats, slowing and levels where they cannot go together."""
    changes_length = settings.repeat > 1 or settings.slowing
    if settings.output == "layer" and (changes_length or levels > 1):
        raise WindedError(
            "A layer lies over its source frame for frame, so it cannot be repeated, slowed or"
            " baked at several levels; choose Action as the output."
        )
    if settings.repeat > 1 and settings.frame_range:
        raise WindedError(
            "Repeat takes the whole action, not a frame range; turn the range off, and give the"
            " action a manual range of one cycle."
        )
    if settings.slowing and levels > 1:
        raise WindedError(
            "Slowing would give each level its own length, and they could not be blended; set it"
            " to 0, or bake them one at a time."
        )


def _publish(
    written: list[tuple[Source, Result, BakeRecord]], name: str | None, *, with_levels: bool
) -> list[Result]:
    """Name the results, put them in the place of earlier ones, and play the first."""
    titles = [
        results.name_for(source.name, name, record.settings["fatigue"] if with_levels else None)
        for source, _, record in written
    ]
    tracks = [Track.of(source.armature, result.action) for source, result, _ in written]
    for (source, result, record), track, title in zip(written, tracks, titles, strict=True):
        assert track
        # Once a layer's source has been pushed down onto a stack, it is a part of that stack.
        origin = replace(source, track=None) if record.is_layer and source.stack else source
        result.warnings.extend(results.publish(origin, track, record, title))
    records.write_warnings([(result.action, result.warnings) for _, result, _ in written])
    source, first, record = written[0]
    if record.is_layer and tracks[0]:
        results.show_layer(source, tracks[0], tuple(first._outcome.shot.timeline.frames[[0, -1]]))
    else:
        results.show(source.armature, first.action)
    return [result for _, result, _ in written]
