"""Reading the action that a user gives as a recovery, onto a shot's figure."""

from __future__ import annotations

import difflib
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.errors import WindedError, listing
from ...core.fatigue.settings.recoveries import WAYS, action_in
from ...core.fatigue.solve.shot import Shot
from ...core.graph.building import on_the_floor
from ...core.motion.retargeting import retarget
from ...core.progress import Job
from ...core.skeleton import stance
from ...core.skeleton.calibration import take_of
from ...core.skeleton.take import Take
from ..actions.sources import Source
from ..actions.tracks import find_action
from ..display.slicing import in_slices
from . import figures
from .mirrors import sample_unmirrored


def find_way(way: str, setting: str = "recovery") -> Action | None:
    """Find the action that the recovery or the posture names, or None for one of Winded's own."""
    if (name := action_in(way, setting)) is None:
        return None
    try:
        return find_action(name)
    except WindedError:
        close = difflib.get_close_matches(name, [*WAYS[setting], *bpy.data.actions.keys()], n=1)
        hint = f"did you mean '{close[0]}'? Choose" if close else "choose"
        raise WindedError(
            f"There is no {setting} or action '{name}'; {hint} from {listing(WAYS[setting])}, or"
            " name an action."
        ) from None


def with_own_recovery(shot: Shot, armature: Object, action: Action) -> Job[Shot]:
    """Give a shot its `own_recovery`. An action of another rig in the file is retargeted."""
    owner = figures.owner_of(armature, action)
    source = replace(Source.required(owner, action), stack=None)
    if owner == armature:
        return replace(shot, own_recovery=(yield from _on_its_rig(shot, source)))
    (found,) = yield from figures.read_takes(armature, [action], rate=shot.take.rate)
    return replace(shot, own_recovery=retarget(on_the_floor(found.take), shot.take.figure))


def _on_its_rig(shot: Shot, source: Source) -> Job[Take]:
    """Read an action just as the shot's take was, so that both share one calibration."""
    (first, last), rate = source.span(), shot.take.rate
    is_pose = last - first < 1
    frames = np.full(2, first) if is_pose else source.timeline(rate=rate).frames
    frames = np.linspace(frames[0], frames[-1], len(frames))  # with no short step at the end
    body, bones = shot.humanoid, shot.humanoid.bones
    sample = yield from in_slices(source, lambda own: sample_unmirrored(own, body, frames, bones))
    poses = sample.poses[
        0 if is_pose else stance.reference_frames(shot.humanoid, sample.poses, rate) :
    ]
    return take_of(shot.take.figure, shot.from_rig_poses(poses), rate)
