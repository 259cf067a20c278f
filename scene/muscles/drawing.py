"""Select and colour the lines of one pose, as the panel says."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object

from ...core.arrays import Array
from ...core.muscles import effort
from ...core.muscles.shape.sections import Shaper
from ...core.muscles.tracing import Paths
from ...core.plot.scales import Scale
from ...core.progress import finish
from ...core.skeleton import stance
from .. import memo
from ..properties.fatigue_panel import read_panel
from . import analysis, poses, shaping, state
from .poses import RigPoses
from .properties import has_muscles
from .record import RigMuscles

# Linear RGB.
_BLUE, _FLESH, _RED = (0.02, 0.2, 0.9), (0.72, 0.4, 0.3), (0.8, 0.015, 0.01)
_SLATE, _AMBER, _VIOLET = (0.16, 0.26, 0.42), (0.95, 0.6, 0.03), (0.3, 0.01, 0.5)
_MUSCLE, _GREY = (0.55, 0.045, 0.035), (0.35, 0.35, 0.35)
TENDON = (0.8, 0.76, 0.68, 1.0)

PLAIN = Scale("", (), (_MUSCLE, _MUSCLE))
EFFORT = Scale("Effort", ("0", "25%", "50%"), (_SLATE, _AMBER, _RED), highest=0.5)
HOLDING = Scale("Effort to hold the pose", EFFORT.labels, EFFORT.stops, highest=EFFORT.highest)
FATIGUE = Scale("Fatigue", ("0", "50%", "100%"), (_FLESH, _RED, _VIOLET))
UNKNOWN = Scale("Fatigue: press Analyse Clip", (), (_GREY, _GREY))


@dataclass(frozen=True, eq=False)
class MuscleDrawing:
    """One pose's lines, ready for the overlay and the tubes."""

    rig: RigMuscles
    shaper: Shaper
    posed: RigPoses
    paths: Paths
    shown: Array
    """The index of each line that is drawn. The fields below are for those alone."""
    counts: Array
    """The number of points in each line."""
    points: Array
    """The lines' stations, in the armature's space."""
    axes: Array
    """Each station's `Sections.axes`, likewise."""
    paleness: Array
    """How far each station has turned to tendon."""
    colours: Array
    """Each line's colour."""
    scale: Scale
    is_draft: bool
    """Whether the axes are those of a draft, as nothing shows them: see `Shaper.at`."""

    def finished(self) -> MuscleDrawing:
        """Return the drawing with the axes that tubes show."""
        axes = self.shaper.at(self.posed.poses, self.paths).axes[0] * self.posed.to_armature[0]
        return replace(
            self, axes=axes[np.isin(self.shaper.strands.lines, self.shown)], is_draft=False
        )


def of(armature: Object, depsgraph: Depsgraph) -> MuscleDrawing:
    """Return the rig's drawing, which is the same object until something that it shows changes."""
    own, rig = armature.winded_muscles, state.current(armature)
    shaper, shown = shaping.shaper_of(armature, rig), shown_lines(armature, rig)
    posed = poses.as_posed(armature, depsgraph, shaper.bones, rig.moving)
    arrays = [posed.frames, posed.poses.heads, posed.poses.rotations, posed.to_world]
    if placed := posed.placements:
        arrays += [placed.centres, placed.axes, placed.radii]
    loads = None
    if own.colour in ("effort", "fatigue"):
        loads = analysis.read(armature, rig.muscles.names) or read_panel(armature)
    is_draft = depsgraph.mode != "RENDER" and not own.show_tubes
    look = own.colour, own.reference, loads, is_draft
    key = rig, shaper, look, [array.tobytes() for array in (shown, *arrays)]
    return memo.remembered(
        armature, depsgraph.mode, key, lambda: _build(rig, shaper, posed, shown, *look)
    )


def shown_lines(armature: Object, rig: RigMuscles) -> Array:
    """Return the index of each line that the panel's groups and search choose."""
    if not has_muscles(armature):
        return np.arange(len(rig.muscles.muscles))
    own = armature.winded_muscles
    hidden = frozenset(group.name for group in own.groups if not group.is_shown)
    choice = rig, hidden, own.search, own.editing
    return memo.remembered(armature, "shown", choice, lambda: _shown(*choice))


def matches(search: str, name: str, group: str) -> bool:
    """Test whether every word of `search` is in the name or group. Commas separate choices."""
    text, choices = f"{name} {group}".lower(), [c.split() for c in search.lower().split(",")]
    return not any(choices) or any(all(w in text for w in words) for words in choices if words)


def _shown(rig: RigMuscles, hidden: frozenset[str], search: str, editing: str) -> Array:
    def is_shown(name: str, group: str) -> bool:
        return name == editing or (group not in hidden and matches(search, name, group))

    return np.flatnonzero([is_shown(muscle.name, muscle.group) for muscle in rig.muscles.muscles])


def _build(
    rig: RigMuscles,
    shaper: Shaper,
    posed: RigPoses,
    shown: Array,
    colour: str,
    reference: str,
    loads: Any,
    is_draft: bool,
) -> MuscleDrawing:
    paths, size = rig.tracer.paths(posed.poses, posed.placements), posed.to_armature[0]
    sections = shaper.at(posed.poses, paths, is_draft=is_draft)
    stations = np.flatnonzero(np.isin(shaper.strands.lines, shown))
    scale, values = colour_values(rig, posed, paths.lengths, colour, reference, loads)
    return MuscleDrawing(
        rig,
        shaper,
        posed,
        paths,
        shown,
        shaper.strands.counts[shown],
        sections.centres[0].take(stations, axis=0) * size,
        sections.axes[0].take(stations, axis=0) * size,
        shaper.build.paleness[stations],
        scale(values[0, shown]),
        scale,
        is_draft,
    )


def colour_values(
    rig: RigMuscles, posed: RigPoses, lengths: Array, colour: str, reference: str, loads: Any
) -> tuple[Scale, Array]:
    """Return the scale for a choice of colour, and the lines' values on it, `(frames, lines)`.

    `loads` is the clip's analysis or, if there is none, the fatigue panel's settings.
    """
    scale, values = UNKNOWN if colour == "fatigue" else PLAIN, np.zeros_like(lengths)
    if colour == "elongation":
        scale, values = elongation_scale(reference), rig.elongation(reference)(lengths)
    elif isinstance(loads, analysis.MuscleShares) and colour != "plain":
        scale = EFFORT if colour == "effort" else FATIGUE
        values = np.array([loads.at(colour, frame) for frame in posed.frames])
    elif colour == "effort":
        world, sign = posed.in_world()
        up = sign * stance.AXES.get(loads.up_axis, stance.AXES["Z"])
        body = replace(loads.physique, height=rig.height)
        job = effort.solve(rig.solver, world.poses, 1.0, body, world.placements, up)
        scale, values = HOLDING, finish(job)
    return scale, np.nan_to_num(values)


def paled(colours: Array, paleness: Array) -> Array:
    """Mix each station's colour with that of tendon."""
    return colours + paleness[..., None] * (TENDON - colours)


def elongation_scale(reference: str) -> Scale:
    stops = _BLUE, _FLESH, _RED
    if reference == "range":
        return Scale("Length over the joints' range", ("Shortest", "Longest"), stops)
    return Scale(f"Elongation against {reference}", ("-25%", "0", "+25%"), stops, -0.25, 0.25)
