"""Work out the baked lines: a mesh for each group and side, its morphs, and the colours."""

from __future__ import annotations

import numpy as np
from bpy.types import Object

from ..core.arrays import Array
from ..core.errors import WindedError
from ..core.muscles.shape import morphs
from ..core.muscles.shape.bone_tree import BoneTree
from ..core.progress import Job, part
from ..scene.actions.sources import metres_per_unit
from ..scene.muscles import drawing, shaping
from ..scene.muscles.analysis import MuscleShares
from ..scene.muscles.baked_lines import BakedLines, BakedMesh
from ..scene.muscles.poses import RigPoses
from ..scene.muscles.properties import has_muscles
from ..scene.muscles.record import RigMuscles

MOST_FRAMES = 20_000  # each takes 0.14 MB while it is baked
_TOLERANCE = 0.0019  # metres from the live lines, which leaves some of 2 mm for the bones' keys
_LARGEST = 3.0  # times a person's size: up to this, the tolerance is in the scene's metres


def needs_shares(armature: Object) -> bool:
    return _colour(armature)[0] in ("effort", "fatigue")


def solve(
    armature: Object, rig: RigMuscles, posed: RigPoses, shares: MuscleShares | None
) -> Job[BakedLines]:
    """Fit the lines that the panel shows. `posed` holds the bones of the rig's shaper."""
    shaper, shown = shaping.shaper_of(armature, rig), drawing.shown_lines(armature, rig)
    if not len(shown):
        raise WindedError("No line is shown, so none can be baked; clear Search, or show a group.")
    if len(posed.frames) > MOST_FRAMES:
        raise WindedError(
            f"The clip has {len(posed.frames):,} frames, and lines are baked for at most"
            f" {MOST_FRAMES:,}; shorten it, or lower the scene's frame rate."
        )
    motion = yield from part(morphs.unskin(shaper, posed.poses, posed.placements), 0.0, 0.7)
    metres = rig.muscles.binding.metres
    in_scene = np.cbrt(np.abs(np.linalg.det(posed.to_world[:, :3, :3]))).max() * metres_per_unit()
    tolerance = _TOLERANCE / np.clip(in_scene, metres, _LARGEST * metres)
    groups, pieces = _grouped(rig, shown), []
    for done, (name, lines) in enumerate(groups.items()):
        stations = np.flatnonzero(np.isin(shaper.strands.lines, lines))
        pieces.append(
            BakedMesh(name, stations, morphs.fit(motion.sections[:, stations], tolerance))
        )
        yield 0.7 + 0.3 * done / len(groups)
    scale, values = drawing.colour_values(rig, posed, motion.lengths, *_colour(armature), shares)
    colours = scale(values.ravel()).reshape(*values.shape, 4)
    bones = BoneTree.of(shaper.strands, motion.parts)
    return BakedLines(shaper, posed.frames, posed.to_armature, bones, pieces, colours)


def _colour(armature: Object) -> tuple[str, str]:
    if not has_muscles(armature):
        return "plain", ""
    return armature.winded_muscles.colour, armature.winded_muscles.reference


def _grouped(rig: RigMuscles, lines: Array) -> dict[str, list[int]]:
    """Sort lines by group and side. Lines that move alike need the fewest morphs."""
    groups: dict[str, list[int]] = {}
    for line in lines.tolist():
        muscle = rig.muscles.muscles[line]
        side = muscle.name[-2:] if muscle.name.endswith((".L", ".R")) else ""
        groups.setdefault(muscle.group + side, []).append(line)
    return groups
