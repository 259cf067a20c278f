"""Select and colour the lines of one pose, as the panel says."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object

from ...core.arrays import Array
from ...core.muscles import effort
from ...core.muscles.tracing import Paths
from ...core.plot.scales import Scale
from ...core.progress import finish
from ...core.skeleton import stance
from .. import memo
from ..properties.fatigue_panel import read_panel
from . import analysis, poses, state
from .poses import RigPoses
from .record import RigMuscles

_RADIUS = 0.006  # metres, for a line of `_FORCE`: thin enough to tell neighbours apart
_FORCE = 700.0  # newtons: stronger lines are drawn thicker, and weaker ones thinner

# Linear RGB.
_BLUE, _FLESH, _RED = (0.02, 0.2, 0.9), (0.72, 0.4, 0.3), (0.8, 0.015, 0.01)
_SLATE, _AMBER, _VIOLET = (0.16, 0.26, 0.42), (0.95, 0.6, 0.03), (0.3, 0.01, 0.5)
_MUSCLE, _GREY = (0.55, 0.045, 0.035), (0.35, 0.35, 0.35)

PLAIN = Scale("", (), (_MUSCLE, _MUSCLE))
EFFORT = Scale("Effort", ("0", "25%", "50%"), (_SLATE, _AMBER, _RED), highest=0.5)
HOLDING = Scale("Effort to hold the pose", EFFORT.labels, EFFORT.stops, highest=EFFORT.highest)
FATIGUE = Scale("Fatigue", ("0", "50%", "100%"), (_FLESH, _RED, _VIOLET))
UNKNOWN = Scale("Fatigue: press Analyse Clip", (), (_GREY, _GREY))


@dataclass(frozen=True, eq=False)
class MuscleDrawing:
    """One pose's lines, ready for the overlay and the tubes."""

    rig: RigMuscles
    posed: RigPoses
    paths: Paths
    shown: Array
    """The index of each line that is drawn. The fields below are for those alone."""
    counts: Array
    """The number of points in each line."""
    points: Array
    """The lines' points, in the armature's space."""
    colours: Array
    radii: Array
    scale: Scale


def of(armature: Object, depsgraph: Depsgraph) -> MuscleDrawing:
    """Return the rig's drawing, which is the same object until something that it shows changes."""
    own, rig = armature.winded_muscles, state.current(armature)
    posed = poses.as_posed(armature, depsgraph, rig.tracer.bones, rig.moving)
    hidden = frozenset(group.name for group in own.groups if not group.is_shown)
    choice = rig, hidden, own.search, own.editing
    shown = memo.remembered(armature, "shown", choice, lambda: _shown(*choice))
    arrays = [posed.frames, posed.poses.heads, posed.poses.rotations, posed.to_world]
    if placed := posed.placements:
        arrays += [placed.centres, placed.axes, placed.radii]
    loads = None
    if own.colour in ("effort", "fatigue"):
        loads = analysis.read(armature, rig.muscles.names) or read_panel(armature)
    key = choice, own.colour, own.reference, own.thickness, loads, [a.tobytes() for a in arrays]
    return memo.remembered(
        armature, depsgraph.mode, key, lambda: _build(rig, posed, shown, own, loads)
    )


def matches(search: str, name: str, group: str) -> bool:
    """Test whether every word of `search` is in the name or group. Commas separate choices."""
    text, choices = f"{name} {group}".lower(), [c.split() for c in search.lower().split(",")]
    return not any(choices) or any(all(w in text for w in words) for words in choices if words)


def _shown(rig: RigMuscles, hidden: frozenset[str], search: str, editing: str) -> Array:
    def is_shown(name: str, group: str) -> bool:
        return name == editing or (group not in hidden and matches(search, name, group))

    return np.flatnonzero([is_shown(muscle.name, muscle.group) for muscle in rig.muscles.muscles])


def _build(rig: RigMuscles, posed: RigPoses, shown: Array, own: Any, loads: Any) -> MuscleDrawing:
    paths, size = rig.tracer.paths(posed.poses, posed.placements), posed.to_armature[0]
    counts = np.diff(rig.tracer.starts)
    is_shown = np.isin(np.arange(len(counts)), shown)
    points = paths.points[0, np.repeat(is_shown, counts)] * size
    forces = np.array([muscle.force for muscle in rig.muscles.muscles])[shown]
    radii = np.clip((forces / _FORCE) ** 0.4, 0.45, 1.8) * _RADIUS / rig.muscles.binding.metres
    scale, values = _values(rig, posed, paths.lengths[0], own, loads)
    tints, radii = scale(np.nan_to_num(values[shown])), radii * size * own.thickness
    return MuscleDrawing(rig, posed, paths, shown, counts[shown], points, tints, radii, scale)


def _values(
    rig: RigMuscles, posed: RigPoses, lengths: Array, own: Any, loads: Any
) -> tuple[Scale, Array]:
    """Return the colour scale that the panel asks for, and each line's value on it.

    `loads` is the clip's analysis or, if there is none, the fatigue panel's settings.
    """
    colour, reference = own.colour, own.reference
    if colour == "elongation":
        return elongation_scale(reference), rig.elongation(reference)(lengths)
    if isinstance(loads, analysis.MuscleShares):
        scale = EFFORT if colour == "effort" else FATIGUE
        return scale, loads.at(colour, posed.frames[0])
    if colour == "effort":
        world, sign = posed.in_world()
        up = sign * stance.AXES.get(loads.up_axis, stance.AXES["Z"])
        body = replace(loads.physique, height=rig.height)
        job = effort.solve(rig.solver, world.poses, 1.0, body, world.placements, up)
        return HOLDING, finish(job)[0]
    return UNKNOWN if colour == "fatigue" else PLAIN, np.zeros_like(lengths)


def elongation_scale(reference: str) -> Scale:
    stops = _BLUE, _FLESH, _RED
    if reference == "range":
        return Scale("Length over the joints' range", ("Shortest", "Longest"), stops)
    return Scale(f"Elongation against {reference}", ("-25%", "0", "+25%"), stops, -0.25, 0.25)
