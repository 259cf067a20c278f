"""What the scene says of pins and loads: the keys on them, and the objects that hands ride on."""

from __future__ import annotations

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.errors import WindedError
from ...core.fatigue.settings import Settings
from ...core.fatigue.solve.shot import Staging, frames_named
from ...core.progress import Job
from ..actions import keys
from ..actions.sources import Source, Timeline
from ..arguments import find_object
from ..properties.prop_lists import PATH
from ..rigs import orientations
from ..temporary import setting
from .stage import Stage

_BLOCK_FRAMES = 256


def read_staging(
    stage: Stage, source: Source, timeline: Timeline, settings: Settings
) -> Job[Staging]:
    own = {path: curve for path, curve in source.setting_curves().items() if path.startswith(PATH)}
    ends = [curve.range()[1] for curve in own.values()]
    frames = timeline.key_times(max([*ends, *frames_named(settings)], default=-np.inf))
    curves = {path: keys.evaluate(curve, frames) for path, curve in own.items()}
    names = dict.fromkeys(pin["target"] for pin in settings.pins if pin["target"])
    targets = {}
    for name in names:
        blocks = []
        for start in range(0, len(timeline.frames), _BLOCK_FRAMES):
            blocks.append(_path(stage, find_object(name), timeline.frames[start:][:_BLOCK_FRAMES]))
            yield 1.0
        places, turns = map(np.concatenate, zip(*blocks, strict=True))
        targets[name] = places, turns
    return Staging(frames, timeline.rate, curves, targets)


def _path(stage: Stage, target: Object, frames: Array) -> tuple[Array, Array]:
    """As it moves while the source plays, so a prop may hang from the character itself."""
    is_guest = target not in stage.scene.objects.values()
    if is_guest:
        stage.scene.collection.objects.link(target)
    matrices = np.empty((len(frames), 4, 4))
    try:
        with setting(target, hide_viewport=False):
            for index, frame in enumerate(frames):
                stage.at(frame)
                matrices[index] = target.evaluated_get(stage.depsgraph).matrix_world
    finally:
        if is_guest:
            stage.scene.collection.objects.unlink(target)
    if not np.isfinite(matrices).all():
        raise WindedError(f"'{target.name}' has no valid place to pin a hand to; check its keys.")
    return matrices[:, :3, 3], orientations(matrices[:, None, :3])[:, 0]
