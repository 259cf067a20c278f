"""Reading the action or the pose asset that a user gives as the posture."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
from bpy.types import Action, Object

from ...core.arrays import Array
from ...core.fatigue.pose.own_posture import OwnPosture
from ...core.fatigue.solve.shot import Shot
from ...core.progress import finish
from ...core.rotation import IDENTITY
from ...core.skeleton.calibration import figure_bones, take_of
from ...core.skeleton.channels import REST_VALUES
from ...core.skeleton.skeleton import Poses
from ...core.skeleton.take import Take
from ..actions import keys
from ..actions.sources import Source, metres_per_unit
from ..actions.tracks import Track, bone_in
from ..display.slicing import in_slices
from ..rigs import read_humanoid
from . import figures
from .mirrors import sample_unmirrored

_GLANCES = 24  # frames of a longer action, whose mean is the pose


def with_own_posture(shot: Shot, armature: Object, action: Action) -> Shot:
    """Give a shot its `own_posture`. The action may be one of another rig in the file."""
    owner = figures.owner_of(armature, action)
    source = replace(Source.required(owner, action), stack=None)
    if owner == armature:
        figure, body, bones = shot.take.figure, shot.humanoid, shot.humanoid.bones
        upright = shot.from_rig_poses
    else:
        figure, body = figures.read_figure(owner), read_humanoid(owner)
        bones = figure_bones(body)
        upright = partial(Poses.transformed, turn=IDENTITY, scale=metres_per_unit())
    first, last = source.span()
    # Where there is motion, its first frame may be a T-pose.
    frames = np.linspace(first, last, min(round(last - first), _GLANCES) + 1)[-_GLANCES:]

    def pose_of(track: Track | None) -> Take:
        playing = replace(source, track=track)
        sampling = in_slices(playing, lambda stage: sample_unmirrored(stage, body, frames, bones))
        return take_of(figure, upright(finish(sampling).poses), shot.take.rate)

    posed, undone = pose_of(source.track), _at_rest(source, frames[:1])
    try:
        at_rest = pose_of(undone)
    finally:
        undone.discard()
    own = OwnPosture.of(posed, at_rest)
    idle = (
        f"The posture '{action.name}' does not differ from the rig's neutral stance; key the back,"
        " the head or the arms in it, on the controls that are in use."
    )
    return replace(shot, own_posture=own, warnings=(*shot.warnings, *[idle] * own.is_neutral))


def _at_rest(source: Source, frame: Array) -> Track:
    """Copy the source with the bones that it keys at rest. Its switches, such as IK/FK, stay."""
    assert source.track
    undone = source.track.copy()
    for curve in undone.curves:
        rest = REST_VALUES.get(curve.data_path.rpartition(".")[2], ())
        if bone_in(curve.data_path) and curve.array_index < len(rest):
            for modifier in list(curve.modifiers):
                curve.modifiers.remove(modifier)
            keys.write(curve, keys.sampled(frame, np.array([rest[curve.array_index]])))
    return undone
