"""What the coach has to show. It holds no Blender data, which undo would invalidate."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Action, Depsgraph, Object, Scene

from ...core.arrays import Array
from ...core.coach import hints
from ...core.coach.assessing import Scorecard, ScoredRepetition
from ...core.coach.pattern import RATE
from ...core.coach.script import Script
from ..actions.sources import active_action
from ..display.previews import action_frame
from ..hooks import Hooks
from ..properties.rows import Rows
from ..storage import records
from . import editor, live
from .properties import panel_of

_HINT_FRAMES = round(RATE)  # a second, which is long enough to read


@dataclass
class LastAssessment:
    """An armature's latest assessment, with what tells whether it still applies."""

    assessment: Scorecard
    name: str
    """The performance's name."""
    action: int | None
    """The `session_uid` of its action. `None` for NLA strips alone."""
    frames: Array
    fingerprint: str | None
    is_edited: bool = False
    """Whether the action's keys are no longer those that were judged."""


@dataclass(frozen=True)
class CoachCue:
    """The coach's pose, the grades and the words to draw at one moment."""

    script: Script
    coach_time: float
    is_mirrored: bool = False
    grades: Array | None = None
    """A grade for each of `JOINTS`, if the performer has been judged."""
    caption: str = ""
    hint: str = ""


ASSESSMENTS: dict[int, LastAssessment] = {}
"""The last assessments, by the armature's `session_uid`, which outlasts renaming and undo."""


def keep(
    armature: Object, found: Scorecard, name: str, action: Action | None, frames: Array
) -> None:
    uid, keys = (action.session_uid, records.fingerprint(action)) if action else (None, None)
    ASSESSMENTS[armature.session_uid] = LastAssessment(found, name, uid, frames, keys)


def last_assessment(armature: Object) -> LastAssessment | None:
    return ASSESSMENTS.get(armature.session_uid)


def is_current(armature: Object, last: LastAssessment) -> bool:
    """Tell whether an assessment is of the action, script and difficulty as they now are."""
    script = editor.kept_if_readable(armature)
    playing, assessment = active_action(armature), last.assessment
    return (
        script is not None
        and last.action == (playing and playing.session_uid)
        and not last.is_edited
        and assessment.difficulty == panel_of(armature).difficulty
        and editor.asks_the_same(script, assessment.script)
    )


def cue_for(armature: Object) -> CoachCue | None:
    """Choose what to draw: from live input, or else an assessment, or else the edited script."""
    if (script := editor.kept_if_readable(armature)) is None:
        return None
    if feed := live.running_on(armature):
        if (now := feed.feedback) is None or feed.receiver.is_silent:
            return CoachCue(script, 0.0, caption=script.name, hint=feed.prompt)
        caption = f"{script.name}: {now.count} of {script.repetitions}"
        hint = feed.prompt or now.hint
        return CoachCue(script, now.coach_time, now.is_mirrored, now.scores, caption, hint)
    frame, panel = action_frame(armature, bpy.context.scene), panel_of(armature)
    if (last := last_assessment(armature)) and is_current(armature, last):
        return _played(script, last, frame)
    row = Rows(panel, "postures").highlighted
    is_on_row = row and round(row.frame) == round(frame)
    return CoachCue(script, row.time if is_on_row else editor.time_at(panel, frame))


def _played(script: Script, last: LastAssessment, frame: float) -> CoachCue:
    """Look up what an assessment found at a frame."""
    found, index = last.assessment, int(np.abs(last.frames - frame).argmin())
    seconds = index / found.take.rate
    count = sum(each.is_whole and each.end <= seconds + 0.05 for each in found.repetitions)
    within = (_hint(r, seconds) for r in found.repetitions if r.start <= seconds <= r.end)
    caption, grades = f"{script.name}: {count} of {script.repetitions}", found.frame_scores[index]
    time, is_mirrored = found.coach_times[index], bool(found.frame_mirrored[index])
    return CoachCue(script, time, is_mirrored, grades, caption, next(within, ""))


def _hint(repetition: ScoredRepetition, seconds: float) -> str:
    """Choose a hint for the stretch of time around `seconds`, so that it stays to be read."""
    stretch = int((seconds - repetition.start) * RATE) // _HINT_FRAMES
    frames = slice(stretch * _HINT_FRAMES, (stretch + 1) * _HINT_FRAMES)
    is_within = frames.start < len(repetition.comparison.angles)
    faults = hints.for_joints(repetition.comparison, frames) if is_within else []
    return str(next(iter([*faults, *hints.about_tempo(repetition.tempo)]), ""))


def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if not (ASSESSMENTS and depsgraph.id_type_updated("ACTION")):
        return
    for action in (u.id.original for u in depsgraph.updates if isinstance(u.id, Action)):
        for last in (v for v in ASSESSMENTS.values() if v.action == action.session_uid):
            last.is_edited = records.fingerprint(action) != last.fingerprint


def forget(*_: object) -> None:
    ASSESSMENTS.clear()


HOOKS = Hooks(depsgraph_update_post=_after_update, load_pre=forget)
