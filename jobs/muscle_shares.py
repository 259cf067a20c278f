"""Work out the lines' effort and fatigue, with the loads that the character holds."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from bpy.types import Action, Object

from ..core.arrays import Array
from ..core.fatigue.settings import RANGES, Settings
from ..core.fatigue.settings.values import at_frames
from ..core.muscles import effort
from ..core.progress import Job, part
from ..core.skeleton import stance
from ..scene.actions import keys
from ..scene.actions.sources import Source
from ..scene.display import histories
from ..scene.muscles.analysis import MuscleShares
from ..scene.muscles.poses import RigPoses
from ..scene.muscles.record import RigMuscles
from ..scene.properties.fatigue_panel import read_panel
from ..scene.rigs import read_humanoid
from ..scene.storage import records
from ..scene.storage.timing import timing_of


def result_in(source: Source | None) -> Action | None:
    """Find the result of a fatigue bake that `source` plays, as an action or as a layer."""
    if source is None:
        return None
    is_result = source.action and records.is_result(source.action)
    layer = histories.playing_result(source.armature) if source.stack else None
    return source.action if is_result else layer


def settings_for(armature: Object, source: Source | None) -> Settings:
    """Return the settings that baked `source`, or else the panel's, whose loads count in both."""
    panel = read_panel(armature) if armature.is_property_set("winded") else Settings()
    if (record := records.record_of(result_in(source))) is None:
        return panel
    baked = records.settings_in(record)
    return replace(baked, loads=baked.loads or panel.loads)


def shares_through(
    armature: Object, rig: RigMuscles, source: Source | None, posed: RigPoses, settings: Settings
) -> Job[MuscleShares]:
    """Work out each line's effort and fatigue in `posed`, which holds the humanoid's bones too."""
    skipped = stance.reference_frames(rig.humanoid(armature), posed.poses, posed.rate)
    frames = posed.frames[skipped:]
    world, sign = posed.in_world()
    axis = settings.up_axis
    if axis == "auto":
        sides = replace(world.poses, heads=sign * world.poses.heads)
        axis = stance.up_axis(read_humanoid(armature, rig.roles), sides)
    physique, up = replace(settings.physique, height=rig.height), sign * stance.AXES[axis]
    placed = world.placements and world.placements[skipped:]
    # Loads and dials are timed by the frames of the fresh motion, and the panel's keys by these.
    timed, curves = _source_frames(source, frames), source.setting_curves() if source else {}
    keyed = {path: keys.evaluate(curve, frames) for path, curve in curves.items()}
    step = float(np.ptp(posed.frames[:2])) or 1.0
    masses = effort.held_masses(settings.loads, timed, keyed, posed.rate * step)
    solving = effort.solve(
        rig.solver, world.poses[skipped:], posed.rate, physique, placed, up, masses
    )
    efforts = yield from part(solving, 0.0, 0.95)
    floor = at_frames(getattr(settings.fatigue, "pairs", settings.fatigue), timed, keyed)
    if source and (curve := source.fatigue_curve()):
        floor = keyed[curve.data_path]
    floor = np.clip(np.nan_to_num(floor), *RANGES["fatigue"])
    spent = effort.fatigue(
        rig.muscles, efforts, posed.rate, floor, settings.prior_seconds, settings.build_up
    )
    shares = np.stack([efforts, spent], axis=1)
    return MuscleShares(rig.muscles.names, float(frames[0]), float(frames[-1]), shares)


def at_all_frames(shares: MuscleShares, posed: RigPoses) -> Array:
    """Return the efforts and the fatigue `(2, frames, lines)`, also for any reference frames."""
    skipped = len(posed.frames) - len(shares.shares)
    return np.pad(shares.shares, [(skipped, 0), (0, 0), (0, 0)], mode="edge").swapaxes(0, 1)


def _source_frames(source: Source | None, frames: Array) -> Array:
    """Find the frames of the fresh motion that a result shows. Other motion shows its own."""
    if (timing := timing_of(result_in(source))) is None:
        return frames
    return np.interp(frames, timing.first_frame + np.arange(len(timing.time_map)), timing.time_map)
