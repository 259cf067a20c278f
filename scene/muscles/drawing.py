"""The lines of one pose, chosen and coloured as the panel says."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object

from ...core.arrays import Array
from ...core.muscles.effort import effort
from ...core.muscles.tracing import Paths
from ...core.plot.scales import Scale
from ...core.skeleton import stance
from .. import memo
from ..properties.fatigue_panel import read_panel
from . import analysis, colours, poses, rigged
from .poses import RigPoses
from .rigged import Rigged

_RADIUS = 0.006  # in metres, of a line of `_FORCE` newtons
_FORCE = 700.0


@dataclass(frozen=True, eq=False)
class MuscleDrawing:
    rig: Rigged
    take: RigPoses
    paths: Paths
    shown: Array
    """The index of each line that is drawn. The fields below are for those alone."""
    counts: Array
    points: Array
    """In the armature's space."""
    colours: Array
    radii: Array
    scale: Scale


def of(armature: Object, depsgraph: Depsgraph) -> MuscleDrawing:
    """The same object for as long as nothing that it shows changes."""
    own, rig = armature.winded_muscles, rigged.current(armature)
    take = poses.as_posed(armature, depsgraph, rig.tracer.bones, rig.moving)
    hidden = frozenset(group.name for group in own.groups if not group.is_shown)
    choice = rig, hidden, own.search, own.editing
    shown = memo.remembered(armature, "shown", choice, lambda: _shown(*choice))
    arrays = [take.frames, take.poses.heads, take.poses.rotations, take.to_world]
    if placed := take.placements:
        arrays += [placed.centres, placed.axes, placed.radii]
    loads = None
    if own.colour in ("effort", "fatigue"):
        loads = analysis.read(armature, rig.muscles.names) or read_panel(armature)
    settings = own.colour, own.reference, own.thickness, loads
    key = choice, settings, [array.tobytes() for array in arrays]
    return memo.remembered(
        armature, depsgraph.mode, key, lambda: _drawn(rig, take, shown, *settings)
    )


def matches(search: str, name: str, group: str) -> bool:
    """Whether every word of `search` is in the name or the group. Commas part alternatives."""
    text, choices = f"{name} {group}".lower(), [c.split() for c in search.lower().split(",")]
    return not any(choices) or any(all(w in text for w in words) for words in choices if words)


def _shown(rig: Rigged, hidden: frozenset[str], search: str, editing: str) -> Array:
    return np.flatnonzero(
        [
            m.name == editing or (m.group not in hidden and matches(search, m.name, m.group))
            for m in rig.muscles.muscles
        ]
    )


def _drawn(
    rig: Rigged,
    take: RigPoses,
    shown: Array,
    colour: str,
    reference: str,
    thickness: float,
    loads: Any,
) -> MuscleDrawing:
    paths, size = rig.tracer.paths(take.poses, take.placements), take.to_armature[0]
    counts = np.diff(rig.tracer.starts)
    is_shown = np.isin(np.arange(len(counts)), shown)
    points = paths.points[0, np.repeat(is_shown, counts)] * size
    forces = np.array([muscle.force for muscle in rig.muscles.muscles])[shown]
    radii = np.clip((forces / _FORCE) ** 0.4, 0.45, 1.8) * _RADIUS / rig.muscles.binding.metres
    scale, values = _values(rig, take, paths, colour, reference, loads)
    tints = scale(np.nan_to_num(values[shown]))
    return MuscleDrawing(
        rig, take, paths, shown, counts[shown], points, tints, radii * size * thickness, scale
    )


def _values(
    rig: Rigged, take: RigPoses, paths: Paths, colour: str, reference: str, loads: Any
) -> tuple[Scale, Array]:
    """`loads` is the clip's analysis, or with none the panel's settings."""
    lengths = paths.lengths[0]
    if colour == "elongation":
        return colours.of_elongation(reference), rig.elongation(reference)(lengths)
    if isinstance(loads, analysis.MuscleShares):
        scale = colours.EFFORT if colour == "effort" else colours.FATIGUE
        return scale, loads.at(colour, take.frames[0])
    if colour == "effort":
        world, sign = take.in_world()
        up = sign * stance.AXES.get(loads.up_axis, stance.AXES["Z"])
        body = replace(loads.physique, height=rig.height)
        return colours.HOLDING, effort(rig.levers, world.poses, 1.0, body, world.placements, up)[0]
    return colours.UNKNOWN if colour == "fatigue" else colours.PLAIN, np.zeros_like(lengths)
