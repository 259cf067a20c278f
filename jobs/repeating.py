"""A cycle, repeated into one take with rests in it. That take is then tired like any other."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..core import limits, rotation
from ..core.arrays import Array, norm
from ..core.errors import WindedError
from ..core.fatigue.settings import Settings
from ..core.fatigue.solve import replan
from ..core.fatigue.solve.kinetics import Kinetics
from ..core.motion.cycles import Cycle
from ..core.progress import Job
from ..core.skeleton import channels, stance
from ..core.skeleton.humanoid import Humanoid
from ..core.skeleton.performance import Performance
from ..scene.actions.sources import Source, Timeline
from ..scene.actions.tracks import Track, bone_in
from ..scene.keying import laps, retiming
from ..scene.sampling.stage import Stage


def repeat(
    stage: Stage, source: Source, humanoid: Humanoid, base: Track, settings: Settings
) -> Job[tuple[Timeline, list[str]]]:
    """Make `base`, a copy of the source, into the take. Returns its timeline, and warnings."""
    timeline, armature = source.timeline(), source.armature
    frames, rate = timeline.frames, timeline.rate
    rests = (settings.repeat - 1) // settings.rest_every if settings.rest_every else 0
    pause = round(settings.rest_seconds * rate)
    limits.check_repeats((len(frames) - 1) * settings.repeat + rests * pause)

    bones = armature.data.bones
    keyed = [bone.name for bone in bones if bone.name in base.bones()]
    parents = [bones[name].parent.name for name in keyed if bones[name].parent]
    own = [c.data_path for c in base.curves if not bone_in(c.data_path)]
    paths = ["location", channels.rotation_property(armature.rotation_mode)]
    paths = paths if set(own) & set(paths) else []
    wanted = list(dict.fromkeys([*humanoid.bones, *keyed, *parents]))
    lap = yield from stage.sample(frames, wanted, keyed, paths)
    performance = Performance.of(humanoid, lap.poses, rate, settings.physique, settings.up_axis)
    cycle, warnings = Cycle.of(performance.motion), []
    if performance.skipped or not (cycle.closes or settings.loop == "on"):
        raise WindedError(
            f"'{source.name}' does not end as it starts, so it cannot be repeated; trim it to one"
            " cycle, or set Loop to On to repeat it with a jump."
        )
    count = (settings.repeat - 1) * cycle.frames + len(frames)
    take = laps.repeat(base, armature, frames, lap, _laps(performance, cycle, count))
    places, resting = np.arange(count) * 1.0, None
    if rests and pause:
        row, is_standing = replan.resting_row(Kinetics.of(performance), cycle)
        stops = row + cycle.frames * settings.rest_every * np.arange(1, rests + 1)
        places = replan.with_rests(count, stops, pause, rate)
        take, resting = retiming.resample(base, take, places), np.gradient(places) < 0.5
        if not is_standing:
            warnings.append(
                f"'{source.name}' never has both feet down, so its rests freeze it in mid-stride;"
                " bake an idle after it instead."
            )
    shown = frames[0] + (frames[1] - frames[0]) * (places % cycle.frames)
    return replace(timeline, frames=take, cycle_frames=shown, resting=resting), warnings


def _laps(performance: Performance, cycle: Cycle, count: int) -> laps.Laps:
    """From the motion's axes and metres to the rig's world."""
    numbers: Array = np.arange(count) // cycle.frames
    upright = stance.to_upright(performance.up_axis)
    turns = rotation.multiply(rotation.inverse(upright), cycle.turns(numbers), upright)
    start, end = cycle.points(performance.motion.root, cycle.frames + 1)[[0, -1]]
    travel = float(norm(end - start)) / performance.scale
    return laps.Laps(cycle.frames, turns, performance.in_rig(cycle.shifts(numbers)), travel)
