"""Playing an armature out of sight, to read its poses.

It is evaluated in a scene of its own, so its meshes cost nothing, and the user's frame, caches
and viewport stay as they are.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from math import floor

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ..core.arrays import Array
from ..core.errors import WindedError
from ..core.progress import Job
from ..core.rig.channels import REST_VALUES, rotation_property
from ..core.rig.skeleton import Poses
from . import nla, records
from .rigs import orientations, read_matrices
from .sources import Source
from .temporary import keeping_pose, scratch_scene, setting
from .tracks import Track, bone_in, bone_path, is_setting

_BLOCK_FRAMES = 128


@dataclass(frozen=True, eq=False)
class Sample:
    bones: tuple[str, ...]
    matrices: Array
    """`(frames, bones, 3, 4)`, in the world."""
    world: Array
    """`(frames, 4, 4)`: the object's own."""
    values: dict[str, Array]
    """`(frames, n)` by data path, after the NLA and drivers, and before constraints."""

    @cached_property
    def poses(self) -> Poses:
        return Poses(self.bones, self.matrices[..., 3].astype(float), orientations(self.matrices))


@dataclass(frozen=True)
class Stage:
    armature: Object
    scene: Scene

    def at(self, frame: float) -> Object:
        """The evaluated armature."""
        self.scene.frame_set(floor(frame), subframe=frame - floor(frame))
        return self.armature.evaluated_get(self.depsgraph)

    @property
    def depsgraph(self) -> Depsgraph:
        return self.scene.view_layers[0].depsgraph

    def sample(
        self,
        frames: Array,
        bones: Sequence[str],
        posed: Sequence[str] = (),
        paths: Sequence[str] = (),
    ) -> Job[Sample]:
        """The matrices of `bones`, the location and rotation of those `posed`, and other `paths`."""
        pose = self.armature.pose.bones
        rows, posed_rows = [pose.find(bone) for bone in bones], [pose.find(bone) for bone in posed]
        own = [("location", rotation_property(pose[bone].rotation_mode)) for bone in posed]
        buffers = {
            name: np.empty((len(pose), len(REST_VALUES[name])), "f4")
            for pair in own
            for name in pair
        }
        channels = {
            name: np.empty((len(frames), len(posed), b.shape[1]), "f4")
            for name, b in buffers.items()
        }
        matrices, world = (
            np.empty((len(frames), len(bones), 3, 4), "f4"),
            np.empty((len(frames), 4, 4)),
        )
        others: dict[str, list[Array]] = {path: [] for path in paths}
        for index, frame in enumerate(frames):
            evaluated = self.at(frame)
            world[index], posed_bones = evaluated.matrix_world, evaluated.pose.bones
            matrices[index] = world[index, :3] @ read_matrices(posed_bones, "matrix")[rows]
            for name, buffer in buffers.items():
                posed_bones.foreach_get(name, buffer.ravel())
                channels[name][index] = buffer[posed_rows]
            for path, found in others.items():
                found.append(np.array(evaluated.path_resolve(path), "f4", ndmin=1))
            if index % _BLOCK_FRAMES == 0:
                yield index / len(frames)
        if len(broken := np.argwhere(~np.isfinite(matrices))):
            raise WindedError(
                f"The bone '{bones[broken[0, 1]]}' has no valid pose at frame {frames[broken[0, 0]]:g};"
                " check its keys, drivers and constraints."
            )
        values = {path: np.array(found) for path, found in others.items()}
        for column, (bone, names) in enumerate(zip(posed, own, strict=True)):
            values |= {
                bone_path(bone, name): channels[name][:, column].astype(float) for name in names
            }
        return Sample(tuple(bones), matrices, world, values)


@contextmanager
def staged(source: Source, *, with_layers: bool = False) -> Iterator[Stage]:
    armature = source.armature
    with ExitStack() as stack:
        stack.enter_context(presented(source, with_layers=with_layers))
        scene = stack.enter_context(scratch_scene())
        scene.collection.objects.link(armature)
        yield Stage(armature, scene)


@contextmanager
def presented(source: Source, *, with_layers: bool = False) -> Iterator[None]:
    """Make the armature play `source`, whatever state it is in, and afterwards put all back."""
    armature = source.armature
    with ExitStack() as stack:
        stack.enter_context(keeping_pose(armature))
        stack.enter_context(setting(armature, hide_viewport=False))
        stack.enter_context(setting(armature.data, pose_position="POSE"))
        for layer in [] if with_layers else nla.layers(armature):
            stack.enter_context(setting(layer, mute=True))
        clear_leftovers(armature, source.track)
        stack.enter_context(nla.playing(armature, source.track, source.stack))
        yield


def clear_leftovers(armature: Object, coming: Track | None) -> None:
    """Reset what the playing action, or a result, has left on channels that `coming` has no keys on."""
    playing = Track.playing(armature.animation_data)
    values: dict[str, Sequence[float]] = {}
    if playing and playing != coming:
        paths = {curve.data_path for curve in playing.curves if bone_in(curve.data_path)}
        values = {p: rest for p in paths if (rest := REST_VALUES.get(p.rpartition(".")[2]))}
    for result in records.results_of(armature, coming.action if coming else None):
        values |= record.unkeyed if (record := records.record_of(result)) else {}
    for path, value in values.items():
        if bone := armature.pose.bones.get(bone_in(path)):
            setattr(bone, path.rpartition(".")[2], value)


def animated_paths(source: Source) -> list[str]:
    """The numbers that the source animates, and that this armature has."""
    paths = dict.fromkeys(
        c.data_path for track in source.tracks for c in track.curves if not is_setting(c)
    )
    return [path for path in paths if _is_numeric(source.armature, path)]


def _is_numeric(armature: Object, path: str) -> bool:
    try:
        return not isinstance(armature.path_resolve(path), str | set)
    except ValueError:
        return False
