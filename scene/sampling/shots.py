"""Reading a shot: a rig's poses, the keys on the panel, and the objects that hands ride on."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.errors import WindedError
from ...core.fatigue.settings import RANGES, Settings
from ...core.fatigue.solve import cues, replan
from ...core.fatigue.solve.shot import Shot
from ...core.motion.time_map import Timeline
from ...core.progress import Job
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.skeleton import Poses
from ..actions import keys
from ..actions.sources import Source
from ..arguments import find_object
from ..properties.prop_lists import PATH
from ..rigs import orientations
from .stage import Stage

_BLOCK_FRAMES = 256  # between chances to cancel
_PAST_THE_LAP = 1.5  # frames; an open cycle's last key may lie one frame after its end


def read_shot(
    stage: Stage,
    source: Source,
    humanoid: Humanoid,
    poses: Poses,
    timeline: Timeline,
    settings: Settings,
    use_keyed_fatigue: bool,
) -> Job[Shot]:
    """Make a shot of sampled poses, with whatever else the scene says about them."""
    longest = replan.longest(timeline, settings)
    shot = Shot.of(source.name, humanoid, poses, timeline, settings)
    running_on = timeline.lengthened(longest) if settings.repeat > 1 else shot.frames

    def frames_for(*last_keys: float) -> Array:
        """Keys within a repeated cycle repeat with it, and those beyond it run on."""
        is_beyond = max(last_keys, default=-np.inf) > shot.frames[-1] + _PAST_THE_LAP
        return running_on if is_beyond else shot.frames

    own = {path: curve for path, curve in source.setting_curves().items() if path.startswith(PATH)}
    frames = frames_for(*(curve.range()[1] for curve in own.values()), *cues.last_frames(settings))
    keyed = {cues.KEY_FRAMES: frames} | {path: keys.evaluate(c, frames) for path, c in own.items()}
    if use_keyed_fatigue and (curve := source.fatigue_curve()):
        fatigue = keys.evaluate(curve, frames_for(curve.range()[1]))
        keyed[cues.FATIGUE] = np.clip(np.nan_to_num(fatigue), *RANGES["fatigue"])

    targets = {}
    for name in dict.fromkeys(pin["target"] for pin in settings.pins if pin["target"]):
        target = find_object(name)
        frames = shot.frames if _rides_on(target, source.armature) else running_on
        targets[name] = shot.from_rig(*(yield from _path(stage, target, frames)))
    return replace(shot, cues=keyed, targets=targets)


def _rides_on(item: Object, armature: Object) -> bool:
    """Tell whether an object hangs from the character, by its parents or by a constraint."""
    held = [getattr(c, "target", None) for c in item.constraints]
    held += [each.target for c in item.constraints for each in getattr(c, "targets", ())]
    return armature in (item, *held) or bool(item.parent and _rides_on(item.parent, armature))


def _path(stage: Stage, target: Object, frames: Array) -> Job[tuple[Array, Array]]:
    """Sample an object's places and rotations while the source plays."""
    matrices = np.empty((len(frames), 4, 4))
    for start in range(0, len(frames), _BLOCK_FRAMES):
        with stage.hosting([target]):
            for index, frame in enumerate(frames[start:][:_BLOCK_FRAMES], start):
                stage.at(frame)
                matrices[index] = target.evaluated_get(stage.depsgraph).matrix_world
        yield 1.0
    if not np.isfinite(matrices).all():
        raise WindedError(f"'{target.name}' has no valid place to pin a hand to; check its keys.")
    return matrices[:, :3, 3], orientations(matrices[:, None, :3])[:, 0]
