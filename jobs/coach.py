"""Scripting an exercise, baking its coach, and assessing a performance."""

from __future__ import annotations

import os
from dataclasses import replace
from numbers import Real
from typing import TypeAlias

import bpy
from bpy.types import Action, Object

from ..core.coach import assessing, avatar, rules, storage, suggesting
from ..core.coach.assessing import Scorecard
from ..core.coach.script import Script
from ..core.errors import WindedError
from ..core.files import StrPath
from ..core.progress import Job, part
from ..scene.actions.sources import active_action, scene_rate
from ..scene.actions.tracks import find_action
from ..scene.arguments import full_path, wrong_kind
from ..scene.coach import editor, feedback
from ..scene.coach.properties import panel_of
from ..scene.keying.takes import KeyedMotion, check_new_motion, key_take, publish_take
from ..scene.rigs import check_armature
from ..scene.sampling import figures, single_poses
from ..scene.sampling.figures import NamedTake
from . import handles

GivenScript: TypeAlias = Script | handles.Exercise | StrPath | Object
GivenAction: TypeAlias = Action | str | None


def load(given: GivenScript) -> Script:
    """Return the script that `given` is, names or keeps."""
    if isinstance(given := handles.inner(given), Script):
        return given
    if isinstance(given, Object):
        return editor.kept(check_armature(given))
    if isinstance(given, str | os.PathLike):
        return storage.load(full_path(given))
    raise wrong_kind(given, "an exercise", "give a script, its file, or a rig with one")


def suggest(armature: Object, action: GivenAction = None) -> Job[Script]:
    reading = yield from _read(armature, action)
    return suggesting.suggest(reading.take, reading.name)


def suggest_and_keep(armature: Object, action: GivenAction = None) -> Job[Script]:
    """Suggest a script, and keep it on the armature for the panel."""
    editor.check_can_keep(armature)
    reading = yield from _read(armature, action)
    found = suggesting.suggest(reading.take, reading.name)
    editor.keep(armature, found, figures.frames_of(armature, action, reading.take)[0])
    return found


def mark(armature: Object) -> Job[None]:
    """Add the pose that is shown, keyed or not, to the armature's script as a key posture."""
    take = yield from single_poses.shown_pose(armature)
    start = panel_of(armature).start if panel_of(armature).postures else 0.0
    take = take[min(round(start * take.rate), len(take) - 1) :]
    posture = suggesting.posture_at(take, take.seconds)
    editor.mark(armature, bpy.context.scene.frame_current, posture)


def assess(
    given: GivenScript,
    armature: Object,
    action: GivenAction = None,
    difficulty: str = "normal",
    mirror: bool | None = None,
) -> Job[Scorecard]:
    exercise = load(given)
    rules.leniency(difficulty)  # before a long action is read in vain
    if mirror not in (None, True, False):
        raise WindedError(f"mirror must be True, False or None, not {mirror!r}.")
    reading = yield from _read(armature, action)
    return assessing.assess(exercise, reading.take, difficulty, mirror=mirror)


def assess_and_show(
    given: GivenScript, armature: Object, action: GivenAction, difficulty: str, mirror: bool | None
) -> Job[Scorecard]:
    """Assess a performance, and keep the result for the panel and the viewport."""
    exercise = load(given)
    reading = yield from _read(armature, action)
    found = assessing.assess(exercise, reading.take, difficulty, mirror=mirror)
    _ = found.endurance  # worked out now, and not while the panel is drawn
    frames = figures.frames_of(armature, action, reading.take)
    if not panel_of(armature).postures:
        editor.keep(armature, exercise, frames[0])
    panel_of(armature).difficulty = found.difficulty
    judged = find_action(action) if action else active_action(armature)
    feedback.keep(armature, found, reading.name, judged, frames)
    return found


def bake(
    script: GivenScript,
    armature: Object,
    repetitions: int = 1,
    mirror: bool = False,
    base: GivenAction = None,
    name: str | None = None,
) -> Job[KeyedMotion]:
    """Key the coach's performance of a script as a new action."""
    check_new_motion(armature, name=name)
    exercise, figure = load(script), figures.read_figure(armature)
    if not isinstance(base, str | Action | None):
        raise WindedError(f"The base must be 'seated', 'standing' or an action, not {base!r}.")
    if not isinstance(repetitions, Real):
        raise WindedError(f"Repetitions must be a whole number, not {repetitions!r}.")
    posture = base
    if base is not None and base not in avatar.BASES:
        reading = single_poses.first_pose(armature, find_action(base), figure)
        posture = yield from part(reading, 0.0, 0.1)
    take = avatar.perform(exercise, figure, scene_rate(), posture, repetitions, mirror)
    take = replace(take, root=take.root + figures.place_of(armature))
    draft = yield from part(key_take(armature, take, bpy.context.scene.frame_start), 0.1, 1.0)
    return publish_take(
        armature,
        draft,
        name or f"{exercise.name}_coach",
        markers=[(each.name, each.time - exercise.times[0]) for each in exercise.postures],
        recipe={"exercise": exercise.name, "repetitions": int(repetitions), "mirror": bool(mirror)},
    )


def _read(armature: Object, action: GivenAction) -> Job[NamedTake]:
    return part(figures.read_take(armature, action, scene_rate()), 0.0, 0.8)
