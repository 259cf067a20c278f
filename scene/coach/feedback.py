"""What the coach has to show. It holds no Blender data, which undo would invalidate."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import bpy
import numpy as np
from bpy.types import Action, Depsgraph, Object, Scene

from ...core.arrays import Array
from ...core.coach import hints
from ...core.coach.pattern import RATE
from ...core.coach.script import Script
from ...core.errors import WindedError
from ..actions.sources import active_action
from ..display.previews import action_frame
from ..hooks import Hooks
from ..properties.rows import Rows
from ..storage import records
from . import editor, live
from .properties import panel_of

if TYPE_CHECKING:
    from ...core.coach.assessment import Scorecard, ScoredRepetition

_HINT_FRAMES = round(RATE)


@dataclass
class LastAssessment:
    assessment: Scorecard
    name: str
    """Of the performance."""
    action: int | None
    """Its `session_uid`. None for NLA strips alone."""
    frames: Array
    fingerprint: str | None
    is_edited: bool = False
    """Whether the action's keys are no longer those that were judged."""


@dataclass(frozen=True)
class Correction:
    script: Script
    coach_time: float
    is_mirrored: bool = False
    grades: Array | None = None
    """For each of `JOINTS`, if the performer has been judged."""
    caption: str = ""
    hint: str = ""


VERDICTS: dict[int, LastAssessment] = {}
"""By the armature's `session_uid`, which outlasts renaming and undo."""


def keep(
    armature: Object, found: Scorecard, name: str, action: Action | None, frames: Array
) -> None:
    uid, keys = (action.session_uid, records.fingerprint(action)) if action else (None, None)
    VERDICTS[armature.session_uid] = LastAssessment(found, name, uid, frames, keys)


def verdict_of(armature: Object) -> LastAssessment | None:
    return VERDICTS.get(armature.session_uid)


def is_current(armature: Object, verdict: LastAssessment) -> bool:
    """Whether it is for the action that plays, and for the script and difficulty as they are."""
    try:
        script = editor.kept(armature)
    except WindedError:
        return False
    playing, assessment = active_action(armature), verdict.assessment
    return (
        verdict.action == (playing and playing.session_uid)
        and not verdict.is_edited
        and assessment.difficulty == panel_of(armature).difficulty
        and editor.asks_the_same(script, assessment.script)
    )


def cue_for(armature: Object) -> Correction | None:
    """From live input, or else an assessment, or else the script that is being edited."""
    try:
        script = editor.kept(armature)
    except WindedError:
        return None
    if feed := live.running_on(armature):
        if (now := feed.feedback) is None or feed.receiver.is_silent:
            return Correction(script, 0.0, caption=script.name, hint=feed.prompt)
        caption = f"{script.name}: {now.count} of {script.repetitions}"
        hint = feed.prompt or now.hint
        return Correction(script, now.coach_time, now.is_mirrored, now.scores, caption, hint)
    frame, panel = action_frame(armature, bpy.context.scene), panel_of(armature)
    if (verdict := verdict_of(armature)) and is_current(armature, verdict):
        return _played(script, verdict, frame)
    row = Rows(panel, "postures").highlighted
    is_on_row = row and round(row.frame) == round(frame)
    return Correction(script, row.time if is_on_row else editor.time_at(panel, frame))


def _played(script: Script, verdict: LastAssessment, frame: float) -> Correction:
    found, index = verdict.assessment, int(np.abs(verdict.frames - frame).argmin())
    seconds = index / found.take.rate
    count = sum(each.is_whole and each.end <= seconds + 0.05 for each in found.repetitions)
    within = (_hint(r, seconds) for r in found.repetitions if r.start <= seconds <= r.end)
    return Correction(
        script,
        found.coach_times[index],
        bool(found.frame_mirrored[index]),
        found.frame_scores[index],
        f"{script.name}: {count} of {script.repetitions}",
        next(within, ""),
    )


def _hint(repetition: ScoredRepetition, seconds: float) -> str:
    """It is for a stretch of time, so that it can be read."""
    stretch = int((seconds - repetition.start) * RATE) // _HINT_FRAMES
    frames = slice(stretch * _HINT_FRAMES, (stretch + 1) * _HINT_FRAMES)
    is_within = frames.start < len(repetition.comparison.angles)
    faults = hints.corrections(repetition.comparison, frames) if is_within else []
    return str(next(iter([*faults, *hints.about_tempo(repetition.tempo)]), ""))


def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if not (VERDICTS and depsgraph.id_type_updated("ACTION")):
        return
    for action in (u.id.original for u in depsgraph.updates if isinstance(u.id, Action)):
        for verdict in (v for v in VERDICTS.values() if v.action == action.session_uid):
            verdict.is_edited = records.fingerprint(action) != verdict.fingerprint


def forget(*_: object) -> None:
    VERDICTS.clear()


HOOKS = Hooks(depsgraph_update_post=_after_update, load_pre=forget)
