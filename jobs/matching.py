"""Find the settings that make an armature's fresh clip move like a tired reference."""

from __future__ import annotations

import os
from pathlib import Path

import bpy
from bpy.types import Action, Object

from ..core.errors import WindedError, listing, unknown
from ..core.fatigue.matching import search
from ..core.fatigue.matching.pairing import Pair
from ..core.fatigue.matching.report import Match
from ..core.fatigue.settings import Settings
from ..core.fatigue.solve.shot import Shot
from ..core.files import StrPath, expanded
from ..core.progress import Job, finish, part
from ..core.skeleton import stance
from ..scene.actions.sources import Source
from ..scene.rigs import check_armature, read_humanoid
from ..scene.sampling import figures
from ..scene.sampling.mirrors import sample_unmirrored
from ..scene.sampling.shots import bare_shot
from ..scene.sampling.stage import staged

_Shots = tuple[Shot, Shot | None]


def match(
    armature: Object,
    reference: Object | Action | StrPath,
    action: Action | str | None = None,
    *,
    reference_action: str | None = None,
    base: Settings | None = None,
) -> Job[Match]:
    """Match `action`, or the source of what is playing, to a reference. The scene is not changed.

    `reference_action` chooses among a file's or an armature's actions, and `base` gives the
    settings that are not searched.
    """
    base, source = base or Settings(), Source.of(check_armature(armature), action)
    reference = _found(reference)
    shot = yield from part(_read(source, base), 0.0, 0.05)
    if isinstance(reference, Path):
        tired, standing = _read_file(reference, reference_action)
    else:
        is_action = isinstance(reference, Action)
        rig = figures.owner_of(armature, reference) if is_action else check_armature(reference)
        reading = _read_reference(rig, reference if is_action else reference_action)
        tired, standing = yield from part(reading, 0.05, 0.1)
    yield 0.1
    return (yield from part(search.match(Pair.of(shot, tired, base, standing), base), 0.1, 1.0))


def _found(reference: object) -> Object | Action | Path:
    """Take a name for an action's, then for an object's, and else for a file's."""
    if isinstance(reference, Object | Action):
        return reference
    if not (reference and isinstance(reference, str | os.PathLike)):
        raise WindedError(
            f"The reference must be a tired clip's file, action or armature, not {reference!r}."
        )
    if isinstance(reference, str):
        if named := bpy.data.actions.get(reference) or bpy.data.objects.get(reference):
            return named
        if not Path(reference).suffix:
            raise unknown("action", reference, bpy.data.actions.keys())
    return expanded(reference)


def _read(source: Source, settings: Settings) -> Job[Shot]:
    """Read the body's motion alone, since a match is to hold in any scene."""
    timeline = source.timeline()
    with staged(source, with_layers=source.stack is not None) as stage:
        humanoid = read_humanoid(source.armature, None, stage.world_at(timeline.frames[0]))
        sample = yield from sample_unmirrored(stage, humanoid, timeline.frames, humanoid.bones)
    return bare_shot(source.name, humanoid, sample, timeline, settings)


def _read_reference(rig: Object, action: Action | str | None) -> Job[_Shots]:
    """Read a clip as it plays, and its source if only that can show how the rig stands."""
    playing = Source.required(rig, action)
    shot = yield from _read(playing, Settings())
    if stance.rests_standing(shot.humanoid):
        return shot, None
    try:
        source = Source.of(rig, action)
    except WindedError:  # it has been deleted
        return shot, None
    if source.name == playing.name:
        return shot, None
    return shot, (yield from part(_read(source, Settings()), 1, 1))


def _read_file(file: Path, wanted: str | None) -> _Shots:
    with figures.temporary_import(file) as (rig, actions):
        if wanted and wanted not in actions:
            raise unknown("action", wanted, actions)
        if not wanted and len(actions) > 1:
            # What Winded exports or saves has its result beside the source.
            tired = [name for name in actions if "tired" in name.lower()]
            if len(tired) != 1:
                raise WindedError(
                    f"'{file.name}' holds several actions ({listing(actions)}); name the tired one,"
                    " or import the file and give that action."
                )
            wanted = tired[0]
        return finish(_read_reference(rig, actions[wanted or next(iter(actions))]))
