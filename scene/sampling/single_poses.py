"""Reading single poses of an armature as takes, relative to where it stands."""

from __future__ import annotations

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.errors import WindedError
from ...core.motion.recordings import RATE
from ...core.progress import Job
from ...core.rotation import IDENTITY
from ...core.skeleton.calibration import figure_bones, take_of
from ...core.skeleton.figure import Figure
from ...core.skeleton.skeleton import Poses
from ...core.skeleton.take import Take
from ..actions.sources import Source, metres_per_unit
from ..rigs import read_humanoid
from ..temporary import keeping_pose
from . import figures, samples
from .stage import staged

_HELD_FRAMES = 5  # a take needs a few frames, so the pose is repeated


def first_pose(armature: Object, action: Action, figure: Figure) -> Job[Take]:
    """Read an action's first pose as a take. The action may hold no more than that."""
    source = Source.required(armature, action)
    with staged(source) as stage:
        sample = yield from stage.sample(np.array(source.span()[:1]), _bones(armature))
    return take_of(figure, _from_place(armature, sample.poses), RATE)


def shown_pose(armature: Object) -> Job[Take]:
    """Read the pose that is shown, keyed or not, as the last frames of a take.

    Any motion that plays comes before it, and is calibrated with it, so that their angles can be
    compared.
    """
    evaluated = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
    sampling = samples.by_evaluation(lambda _: evaluated, np.ones(1), _bones(armature), (), ())
    poses = _from_place(armature, (yield from sampling).poses[np.zeros(_HELD_FRAMES, int)])
    if _has_motion(armature):
        with keeping_pose(armature):
            return (yield from figures.read_take(armature, None, RATE, then=poses)).take
    return take_of(figures.read_figure(armature), poses, RATE)


def _has_motion(armature: Object) -> bool:
    try:
        Source.required(armature, None).timeline()
    except WindedError:
        return False
    return True


def _bones(armature: Object) -> tuple[str, ...]:
    return figure_bones(read_humanoid(armature))


def _from_place(armature: Object, poses: Poses) -> Poses:
    poses = poses.transformed(IDENTITY, metres_per_unit())
    return replace(poses, heads=poses.heads - figures.place_of(armature))
