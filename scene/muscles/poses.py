"""Sample a rig's poses in the space of its muscles: the armature's, without the pose's scale."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...core import rotation
from ...core.arrays import TINY, Array
from ...core.motion.time_map import Timeline
from ...core.muscles.tracing import Placements
from ...core.progress import Job, part
from ...core.skeleton.skeleton import Poses
from ..actions.sources import Source, scene_rate
from ..rigs import orientations, read_matrices
from ..sampling.stage import staged
from . import empties
from .state import cylinders_of

_ONE_FRAME = 1e-3  # frames: an action that is no longer than this is a single pose


@dataclass(frozen=True, eq=False)
class RigPoses:
    """A rig's poses and moving cylinders at some scene frames, in the space of its muscles."""

    frames: Array
    rate: float
    poses: Poses
    to_armature: Array
    """The scale from this space to the armature's, `(frames,)`."""
    to_world: Array
    """The matrices from this space to the world, `(frames, 4, 4)`."""
    placements: Placements | None = None

    def in_world(self) -> tuple[RigPoses, float]:
        """Move and turn the poses with the object, unscaled. The sign is -1 if it is mirrored."""
        sizes = np.cbrt(np.linalg.det(self.to_world[:, :3, :3]))
        turns = orientations(self.to_world)[:, None]
        shifts = (self.to_world[:, :3, 3] / np.where(sizes == 0, 1.0, sizes)[:, None])[:, None]
        heads = rotation.rotate(turns, self.poses.heads) + shifts
        poses = Poses(self.poses.bones, heads, rotation.multiply(turns, self.poses.rotations))
        if placements := self.placements:
            centres = rotation.rotate(turns, placements.centres) + shifts
            axes = rotation.rotate(turns, placements.axes)
            placements = replace(placements, centres=centres, axes=axes)
        return replace(self, poses=poses, placements=placements), float(np.copysign(1, sizes[0]))


def as_posed(
    armature: Object, depsgraph: Depsgraph, bones: Sequence[str], moving: Sequence[str] = ()
) -> RigPoses:
    """Read the present frame from the evaluated armature, which alone is right during a render."""
    evaluated, scene = armature.evaluated_get(depsgraph), depsgraph.scene
    pose = evaluated.pose.bones
    matrices = read_matrices(pose, "matrix")[[pose.find(bone) for bone in bones]]
    frames = np.array([scene.frame_current_final])
    world = np.array([evaluated.matrix_world])
    posed = _rig_poses(frames, scene_rate(scene), bones, matrices[None], world)
    items = _empties(armature, moving)
    return _with_placements(posed, moving, [_matrices(items, depsgraph)])


def as_played(
    armature: Object,
    source: Source | None,
    bones: Sequence[str],
    moving: Sequence[str] = (),
    most_frames: int | None = None,
    rate: float | None = None,
) -> Job[RigPoses]:
    """Sample all of `source`, or the present pose if it is None.

    `moving` names the cylinders to sample too, and `rate` is that of `Source.timeline`.
    """
    if source is None:
        return as_posed(armature, bpy.context.evaluated_depsgraph_get(), bones, moving)
    timeline, items = _timeline(source, rate), _empties(armature, moving)
    step = len(timeline.frames) // most_frames + 1 if most_frames else 1
    frames, placed = timeline.frames[::step], []
    with staged(source, with_layers=True) as stage:
        sample = yield from part(stage.sample(frames, bones), 0.0, 0.5 if items else 1.0)
        for item in items:
            stage.scene.collection.objects.link(item)
        for index, frame in enumerate(frames if items else ()):
            stage.at(frame)
            placed.append(_matrices(items, stage.depsgraph))
            yield 0.5 + index / len(frames) / 2
    from_origin = sample.matrices - sample.world[:, None, :3] * [0, 0, 0, 1]
    matrices = np.linalg.pinv(sample.world[:, :3, :3])[:, None] @ from_origin
    posed = _rig_poses(frames, timeline.rate / step, bones, matrices, sample.world)
    return _with_placements(posed, moving, placed)


def _timeline(source: Source, rate: float | None) -> Timeline:
    """Return the source's timeline, even for a single pose, which cannot tire but is measured."""
    start, end = source.span()
    if end - start > _ONE_FRAME:
        return source.timeline(rate=rate)
    return Timeline(np.array([float(start)]), scene_rate(), False, False)


def _rig_poses(
    frames: Array, rate: float, bones: Sequence[str], matrices: Array, world: Array
) -> RigPoses:
    """Split the pose's scale off the bones' matrices, which are in the armature's space."""
    matrices = np.nan_to_num(matrices.astype(float))
    # The median, so that a scaled root counts, and a stretched limb does not.
    sizes = np.median(np.cbrt(np.abs(np.linalg.det(matrices[..., :3, :3]))), axis=1)
    heads = matrices[..., :3, 3] / np.maximum(sizes, TINY)[:, None, None]
    to_world = np.array(world, float)
    to_world[:, :3, :3] *= sizes[:, None, None]
    poses = Poses(tuple(bones), heads, orientations(matrices))
    return RigPoses(frames, rate, poses, sizes, to_world)


def _empties(armature: Object, names: Sequence[str]) -> list[Object]:
    items = cylinders_of(armature) if names else {}
    return [items[name] for name in names]


def _matrices(items: list[Object], depsgraph: Depsgraph) -> list[Array]:
    evaluated = (item.evaluated_get(depsgraph) for item in items)
    return [np.array(e.matrix_world) * [*[e.empty_display_size] * 3, 1] for e in evaluated]


def _with_placements(
    posed: RigPoses, names: Sequence[str], in_world: list[list[Array]]
) -> RigPoses:
    if not names:
        return posed
    own = np.linalg.pinv(posed.to_world)[:, None] @ np.nan_to_num(np.array(in_world))
    return replace(posed, placements=Placements(tuple(names), *empties.decompose(own)))
