"""Play an armature out of sight, to read its poses.

It is evaluated in a scene of its own, so its meshes cost nothing, and the user's frame, caches
and viewport stay as they are.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from math import floor

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...core.arrays import Array
from ...core.errors import WindedError
from ...core.progress import Job
from ...core.skeleton.channels import REST_VALUES
from ..actions import companions, nla
from ..actions.sources import Source
from ..actions.tracks import Track, bone_in, is_setting
from ..rigs import is_plain
from ..storage import records
from ..temporary import keeping_pose, scratch_scene, setting
from . import samples
from .ik_chains import cyclic_chains
from .pruning import pruned
from .samples import Mirror, Sample
from .upstream import Upstream

# Pruning a rig costs as much as playing it for about a dozen frames.
_FEWEST_FRAMES = 24
_FEWEST_BONES = 100


@dataclass
class Stage:
    """An armature in a scratch scene, where it can be evaluated at any frame."""

    armature: Object
    scene: Scene
    may_prune: bool = False
    """Whether a copy of the armature may stay in the file between the steps of a job."""
    mirror: Mirror | None = None
    """What was taken off its armature, a copy, and so is put on its samples."""

    def at(self, frame: float) -> Object:
        """Go to `frame`, and return the evaluated armature."""
        for _ in range(self._evaluations):
            self.scene.frame_set(floor(frame), subframe=frame - floor(frame))
        return self.armature.evaluated_get(self.depsgraph)

    @cached_property
    def _evaluations(self) -> int:
        """How often a frame is evaluated: IK that is in a cycle needs a second time to catch up."""
        return 2 if self.armature.pose and cyclic_chains(self.armature) else 1

    def world_at(self, frame: float) -> Array:
        """Read the object's world matrix at `frame`."""
        # Evaluating copies the whole action, so a still rig is spared it.
        track = Track.playing(self.armature.animation_data)
        is_loose = self.armature.parent is None and samples.is_keys_alone(self.armature)
        if is_loose and track and all(bone_in(curve.data_path) for curve in track.curves):
            return np.array(self.armature.matrix_basis)
        return np.array(self.at(frame).matrix_world)

    @property
    def depsgraph(self) -> Depsgraph:
        return self.scene.view_layers[0].depsgraph

    @contextmanager
    def hosting(self, items: Iterable[Object]) -> Iterator[None]:
        """Have other objects evaluated with the armature, even hidden ones."""
        with ExitStack() as stack:
            present = set(self.scene.objects)
            for item in items:
                if item not in present:
                    self.scene.collection.objects.link(item)
                    stack.callback(self.scene.collection.objects.unlink, item)
                if item.hide_viewport and not item.library:
                    stack.enter_context(setting(item, hide_viewport=False))
            yield

    def sample(
        self,
        frames: Array,
        bones: Sequence[str],
        posed: Sequence[str] = (),
        paths: Sequence[str] = (),
    ) -> Job[Sample]:
        """Sample the matrices of `bones`, the location and rotation of `posed`, and `paths`."""
        if self.mirror:
            bones = list(dict.fromkeys([*bones, self.mirror.root]))
            evaluation = samples.by_evaluation(self.at, frames, bones, posed, paths)
            sample = self.mirror.put_on((yield from evaluation))
        elif paths or not samples.is_keys_alone(self.armature):
            with self.for_only([*bones, *posed], paths, len(frames)) as stage:
                sample = yield from samples.by_evaluation(stage.at, frames, bones, posed, paths)
        else:
            world = self.world_at(frames[0])
            sample = yield from samples.by_curves(self.armature, world, frames, bones, posed)
        if not np.isfinite(sample.matrices).all():
            frame, bone = np.argwhere(~np.isfinite(sample.matrices))[0, :2]
            raise WindedError(
                f"The bone '{bones[bone]}' has no valid pose at frame {frames[frame]:g};"
                " check its keys, drivers and constraints."
            )
        return sample

    @contextmanager
    def for_only(
        self, bones: Sequence[str], paths: Sequence[str], frames: int, mirror: Mirror | None = None
    ) -> Iterator[Stage]:
        """Give the quickest stage on which to read `bones` and `paths`: this, or a pruned rig's.

        With a `mirror` to take off, it is a pruned rig's if there can be one.
        """
        armature = self.armature
        pays = frames >= _FEWEST_FRAMES and len(armature.pose.bones) >= _FEWEST_BONES
        is_wanted = mirror or (self.may_prune and pays and not is_plain(armature))
        if not (is_wanted and (upstream := Upstream.of(armature, bones, paths))):
            yield self
            return
        with pruned(upstream) as copy, scratch_scene() as scene:
            if mirror:
                mirror.take_off(copy)
            scene.collection.objects.link(copy)
            yield Stage(copy, scene, mirror=mirror)

    @contextmanager
    def rehearsing(
        self, track: Track, bones: Sequence[str], frames: int, mirror: Mirror | None
    ) -> Iterator[tuple[Stage, Track]]:
        """Give a stage on which to read `bones`, and the scratch copy of `track` that it plays."""
        with ExitStack() as stack:
            with nla.playing(self.armature, track, None):
                stage = stack.enter_context(self.for_only(bones, (), frames, mirror))
            if stage is self:
                stack.callback((trial := track.copy()).discard)
                stack.enter_context(nla.playing(self.armature, trial, None))
            playing = Track.playing(stage.armature.animation_data)
            assert playing
            yield stage, playing

    def as_one_action(self, source: Source) -> Job[Track]:
        """Make a new action of what is playing: a copy, or the NLA stack flattened."""
        if source.track and not source.stack:
            return source.track.copy()
        frames = source.timeline().frames
        sample = yield from self.sample(frames, [], paths=animated_paths(source))
        flat = Track.new(".winded", self.armature)
        for path, values in sample.values.items():
            flat.key(path, frames, values)
        return flat


@contextmanager
def staged(source: Source, *, with_layers: bool = False) -> Iterator[Stage]:
    """Play `source` on a stage. Winded's own NLA layers are muted, unless `with_layers`."""
    armature = source.armature
    with ExitStack() as stack:
        stack.enter_context(presented(source, with_layers=with_layers))
        scene = stack.enter_context(scratch_scene())
        scene.collection.objects.link(armature)
        yield Stage(armature, scene, may_prune=True)


@contextmanager
def presented(
    source: Source, *, with_layers: bool = False, with_meshes: bool = False
) -> Iterator[None]:
    """Make the armature play `source`, whatever state it is in, and afterwards put all back.

    Only `with_meshes` do their shape keys play what goes with it.
    """
    armature = source.armature
    with ExitStack() as stack:
        stack.enter_context(keeping_pose(armature))
        stack.enter_context(setting(armature, hide_viewport=False))
        stack.enter_context(setting(armature.data, pose_position="POSE"))
        for layer in [] if with_layers else nla.layers(armature):
            stack.enter_context(setting(layer, mute=True))
        clear_leftovers(armature, source.track)
        stack.enter_context(nla.playing(armature, source.track, source.stack))
        beside = companions.changes_for(armature, source.action, with_meshes=with_meshes)
        stack.enter_context(companions.playing(beside))
        yield


def clear_leftovers(armature: Object, coming: Track | None) -> None:
    """Reset what the playing action, or a result, left on channels that `coming` does not key."""
    playing = Track.playing(armature.animation_data)
    values: dict[str, Sequence[float]] = {}
    if playing and playing != coming:
        paths = {curve.data_path for curve in playing.curves if bone_in(curve.data_path)}
        values = {p: rest for p in paths if (rest := REST_VALUES.get(p.rpartition(".")[2]))}
        # Generated motion switches off the IK that is in a cycle.
        for chain in cyclic_chains(armature) if records.making_of(playing.action) else ():
            if chain.constraint.path_from_id("influence") in paths:
                chain.constraint.influence = 1.0
    for result in records.results_of(armature, coming.action if coming else None):
        values |= record.unkeyed if (record := records.record_of(result)) else {}
    for path, value in values.items():
        if bone := armature.pose.bones.get(bone_in(path)):
            setattr(bone, path.rpartition(".")[2], value)


def animated_paths(source: Source) -> list[str]:
    """List the data paths of the numbers that the source animates and the armature has."""
    layers = [
        t for strip in nla.layers(source.armature) if not strip.mute for t in nla.tracks_in(strip)
    ]
    curves = (curve for track in (*source.tracks, *layers) for curve in track.curves)
    paths = dict.fromkeys(curve.data_path for curve in curves if not is_setting(curve))
    return [path for path in paths if _is_numeric(source.armature, path)]


def _is_numeric(armature: Object, path: str) -> bool:
    try:
        return not isinstance(armature.path_resolve(path), str | set)
    except ValueError:
        return False


@contextmanager
def on_stage(armature: Object, objects: Collection[Object]) -> Iterator[Stage]:
    """Put objects in a scene of their own, in which even the hidden ones are evaluated."""
    with ExitStack() as stack:
        scene = stack.enter_context(scratch_scene())
        for item in set(objects):
            if not item.library:
                stack.enter_context(setting(item, hide_viewport=False))
            scene.collection.objects.link(item)
        yield Stage(armature, scene)
