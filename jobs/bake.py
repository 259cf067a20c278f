"""Bake fatigue onto an armature's actions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bpy.types import Action, Object

from ..core.errors import WindedError
from ..core.fatigue.settings import Settings
from ..core.progress import Job, in_turn, part
from ..scene.actions.sources import Source
from ..scene.actions.tracks import find_action
from ..scene.arguments import check_name
from ..scene.keying import results
from ..scene.rigs import GivenBoneMap, check_armature
from ..scene.storage import records
from ..scene.temporary import rollback_on_error
from .analysis import Analysed
from .drafting import TiredDraft, draft_level
from .reading import read


@dataclass(frozen=True)
class Result(Analysed):
    """What a bake made."""

    action: Action
    warnings: list[str]
    quality: str
    """What really ran: `exact` if the networks could not."""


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
    """All of `actions`, at all of `levels`, or none. The first result is left playing."""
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
        readings = yield from part(
            in_turn(
                [read(s, settings, bone_map, use_keyed_fatigue and not levels) for s in sources]
            ),
            0.0,
            0.5 / len(variants),
        )
        drafting = in_turn(
            [draft_level(readings, each, start, each is variants[-1]) for each in variants]
        )
        drafts = yield from part(drafting, 0.5 / len(variants), 1.0)
    # By action, and then by level.
    ordered = [draft for same in zip(*drafts, strict=True) for draft in same]
    return _publish(ordered, name, with_levels=bool(levels))


def _check_timing(settings: Settings, levels: int) -> None:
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


def _publish(drafts: list[TiredDraft], name: str | None, *, with_levels: bool) -> list[Result]:
    levels = (draft.record.settings["fatigue"] if with_levels else None for draft in drafts)
    names = [
        results.name_for(draft.source.name, name, level)
        for draft, level in zip(drafts, levels, strict=True)
    ]
    made = []
    for draft, title in zip(drafts, names, strict=True):
        # Once a layer's source has been pushed down onto a stack, it is a part of that stack.
        source = (
            replace(draft.source, track=None)
            if draft.record.is_layer and draft.source.stack
            else draft.source
        )
        warnings = draft.warnings + results.publish(source, draft.track, draft.record, title)
        quality = draft.record.settings["quality"]
        made.append(Result(draft.track.action, warnings, quality, _findings=draft.findings))
    records.write_warnings([(result.action, result.warnings) for result in made])
    first = drafts[0]
    if first.record.is_layer:
        results.show_layer(first.source, first.track, first.span)
    else:
        results.show(first.source.armature, first.track.action)
    return made
