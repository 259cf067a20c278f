"""The channels that carry an action's root motion: the object's, a root bone's, or IK goals'."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.arrays import Array, norm
from ...core.fatigue.solve.shot import Shot
from ...core.progress import Job
from ...core.skeleton import channels
from ...core.skeleton.controls import Control
from ..actions import keys
from ..actions.tracks import Track, bone_in, bone_path
from ..rigs import orientations
from ..sampling.samples import Sample
from ..sampling.stage import Stage
from .posing import Channels
from .spaces import in_location_space

_MOST = 0.6  # of the body's travel or turn: whatever does this much of it carries the root motion
_SLIGHT = 1e-6  # of a unit or a radian; rounding
_UNSEEN = 0.05  # m by which hips may fall behind their root, as they do in any stride


@dataclass(frozen=True, eq=False)
class Carrier:
    """The object, or a bone, whose own keys take the body along. Arrays are by frames."""

    bone: str
    """Empty for the object."""
    mode: str
    """Its rotation mode."""
    places: Array
    turns: Array
    """Its places and rotations in the world."""
    spaces: Array | None
    """What turns a move in the world into one of its location, `(frames, 3, 3)`, if it can move."""

    @property
    def location(self) -> str:
        return _path(self.bone, "location")

    @property
    def rotation(self) -> str:
        return _path(self.bone, channels.rotation_property(self.mode))


def does_most(own: float, whole: float) -> bool:
    """Tell whether a channel does enough of the body's travel, or of its turn, to carry it."""
    return bool(own > _MOST * whole > _SLIGHT)


def sample_keyed(stage: Stage, keyed_paths: Collection[str], frames: Array) -> Job[Sample]:
    """Sample the bones that `keyed_paths` lead through, and the object's place if it is one."""
    bones, animated = stage.armature.data.bones, set(map(bone_in, keyed_paths))
    keyed = [bone.name for bone in bones if bone.name in animated]
    parents = [bones[name].parent.name for name in keyed if bones[name].parent]
    own = ["location", channels.rotation_property(stage.armature.rotation_mode)]
    wanted = list(dict.fromkeys([*keyed, *parents]))
    return stage.sample(frames, wanted, keyed, own if set(own) & set(keyed_paths) else [])


def find_carriers(
    armature: Object, sample: Sample, rows: list[int], carries: Callable[[float, Array], bool]
) -> list[Carrier]:
    """Find the topmost of the sampled channels that carry the body from one of `rows` to the other.

    `carries` is asked with how far a channel moves in the world, and with its two rotations.
    """
    world, count = sample.world[:, :3], len(sample.world)
    places, turns = world[..., 3], orientations(world)
    if "location" in sample.values and carries(_distance(places[rows]), turns[rows]):
        space = np.eye(3)
        if armature.parent:
            space = np.array(armature.parent.matrix_world @ armature.matrix_parent_inverse)[:3, :3]
        spaces = np.broadcast_to(np.linalg.pinv(space), (count, 3, 3))
        return [Carrier("", armature.rotation_mode, places, turns, spaces)]

    found: dict[str, Carrier] = {}
    axes = np.repeat(np.eye(3)[:, None], count, axis=1)
    for rest in armature.data.bones:
        name, mode = rest.name, armature.pose.bones[rest.name].rotation_mode
        location = sample.values.get(bone_path(name, "location"))
        if location is None or found.keys() & {above.name for above in rest.parent_recursive}:
            continue
        turn = sample.values[bone_path(name, channels.rotation_property(mode))]
        size = float(norm(sample.matrices[rows[0], sample.bones.index(name), :, 1]))
        if carries(_distance(location[rows]) * size, channels.to_quaternions(turn[rows], mode)):
            spaces = np.stack([in_location_space(armature, sample, name, a) for a in axes], axis=-1)
            poses = sample.poses.head(name), sample.poses.rotation(name)
            found[name] = Carrier(name, mode, *poses, None if rest.use_connect else spaces)
    return list(found.values())


def shifted(
    stage: Stage, track: Track, shot: Shot, controls: Sequence[Control]
) -> Job[tuple[Channels, Channels, list[str]]]:
    """Move the root motion of `track`, which the stage plays, by `Shot.shift`.

    It returns the carriers' old and new locations, and warnings. Controls are left to the `Poser`.
    """
    assert shot.shift is not None
    lead_in, path = len(shot.lead_in), (shot.take.root - shot.shift)[:, :2] / shot.scale
    # A path may come back to its start, so channels are compared where it is furthest from there.
    furthest = int(norm(path - path[0]).argmax())
    moving = {
        (curve.data_path, curve.array_index)
        for curve in track.curves
        if curve.data_path.endswith("location")
        and keys.is_playing(curve)
        and not keys.is_flat(curve)
    }
    bones = {bone_path(control.bone, "location") for control in controls[:1]}
    sample = yield from sample_keyed(stage, bones | {p for p, _ in moving}, shot.timeline.frames)
    carriers = find_carriers(
        stage.armature,
        sample,
        [lead_in, lead_in + furthest],
        lambda moved, _: does_most(moved, _distance(path[[0, furthest]])),
    )
    shift = shot.to_rig(np.pad(shot.shift, ((lead_in, 0), (0, 0))), shot.take.rotations[0, 0])[0]
    posed = {control.bone for control in controls if control.travels}
    old, new = {}, {}
    for carrier in carriers:
        if carrier.spaces is not None and carrier.bone not in posed:
            # A root that runs along one axis stays on it, and leaves the rest to the hips.
            is_moving = [(carrier.location, axis) in moving for axis in range(3)]
            step = np.einsum("fij,fj->fi", carrier.spaces, shift) * is_moving
            old[carrier.location] = sample.values[carrier.location].astype(float)
            new[carrier.location] = old[carrier.location] + step
    behind = (
        f"No keys on the location of '{stage.armature.name}' or of its bones carry it along, so its"
        " shorter steps leave it behind what does; bake that path or parent to keys first."
    )
    return old, new, [behind] if not carriers and norm(shot.shift).max() > _UNSEEN else []


def _path(bone: str, attribute: str) -> str:
    return bone_path(bone, attribute) if bone else attribute


def _distance(ends: Array) -> float:
    return float(norm(ends[1] - ends[0]))
