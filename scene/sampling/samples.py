"""An armature's state over some frames, and the two ways to read it.

Blender's own evaluation is right for any rig. Where bones follow nothing but their keys and their
parents, the F-curves and NumPy give the same several times faster.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from bpy.types import Object, PoseBone

from ...core import rotation
from ...core.arrays import TINY, Array
from ...core.progress import Job
from ...core.skeleton.channels import REST_VALUES, rotation_property, to_quaternions
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.mirroring import reflected
from ...core.skeleton.skeleton import Poses
from ..actions import keys
from ..actions.tracks import Track, bone_in, bone_path, is_setting
from ..rigs import axes_of, is_plain, orientations, read_matrices, volumes

_BLOCK_FRAMES = 16  # between chances to cancel
_BLOCK_NUMBERS = 50_000  # what stays in the processor's cache
_EVEN = 2e-3  # of a squared scale; files round theirs by less


@dataclass(frozen=True, eq=False)
class Mirror:
    """The negative scales that mirror a whole rig: its object's, and its root bone's."""

    signs: Array
    """The factors of the object's scale, 1 or -1, that leave it unmirrored."""
    root: str
    root_scale: Array

    def take_off(self, copy: Object) -> None:
        """Unmirror a copy of the rig, whatever its keys say."""
        copy.delta_scale = self.signs * copy.delta_scale
        for axis in np.flatnonzero(self.root_scale < 0).tolist():
            driver = copy.pose.bones[self.root].driver_add("scale", axis).driver
            driver.type, driver.expression = "SCRIPTED", f"{-self.root_scale[axis]:.9f}"

    def put_on(self, sample: Sample) -> Sample:
        """Mirror a sample of that copy, which holds the root, as a plain skeleton would be."""
        world, own = sample.world * np.r_[self.signs, 1], np.sign(self.root_scale)
        root = np.tile(np.eye(4), (len(world), 1, 1))
        root[:, :3] = sample.matrices[:, sample.bones.index(self.root)]
        mirrored = world @ np.linalg.pinv(sample.world) @ root * np.r_[own, 1]
        change = (mirrored @ np.linalg.pinv(root))[:, None, :3]
        matrices = change[..., :3] @ sample.matrices
        matrices[..., 3] += change[..., 3]
        scales = {b: s * own if b == self.root else s for b, s in sample.scales.items()}
        return Sample(sample.bones, matrices, world, sample.values, scales, self)


@dataclass(frozen=True, eq=False)
class Sample:
    """Some bones' matrices and channel values, over frames."""

    bones: tuple[str, ...]
    matrices: Array
    """The bones' world matrices, `(frames, bones, 3, 4)`."""
    world: Array
    """The object's world matrix, `(frames, 4, 4)`."""
    values: dict[str, Array]
    """Channel values `(frames, n)` by data path: after the NLA and drivers, before constraints."""
    scales: dict[str, Array] = field(default_factory=dict)
    """The scale channels `(frames, 3)` of the bones whose values it has."""
    mirror: Mirror | None = None
    """The negative scales that were taken off while Blender evaluated it."""

    @cached_property
    def poses(self) -> Poses:
        blocks = np.array_split(self.matrices, -(-self.matrices.size // _BLOCK_NUMBERS) or 1)
        rotations = np.concatenate([orientations(block) for block in blocks if len(block)])
        return Poses(self.bones, self.matrices[..., 3].astype(float), rotations)

    def is_distorted(self, bones: Sequence[str]) -> bool:
        """Tell whether any of `bones` ever has an uneven scale, or a negative one of its own."""
        if any((self.scales[bone] < 0).any() for bone in bones if bone in self.scales):
            return True
        uneven = is_uneven(self.matrices).any(axis=0)
        return any(uneven[self.bones.index(bone)] for bone in bones)

    @cached_property
    def handedness(self) -> Array:
        """For each frame and bone: -1 if it is mirrored, 0 if it is flat, and else 1."""
        return _handedness(self.matrices)

    def rest_of(self, humanoid: Humanoid) -> Humanoid:
        """Mirror the rest pose wherever the bones' scales do, or else return `humanoid` itself."""
        is_mirrored = self.handedness.sum(axis=0) * _handedness(self.world[0]) < 0
        if not is_mirrored.any():
            return humanoid
        return reflected(humanoid, dict(zip(self.bones, is_mirrored.tolist(), strict=True)))

    def evening(self, bones: Sequence[str]) -> Array | None:
        """Find the matrix that undoes an uneven scale which `bones`, or else the object, keep.

        One that turns with the body, or changes, has none.
        """
        columns = [self.bones.index(bone) for bone in bones]
        if not (is_uneven(self.matrices[0, columns[0]]) or is_uneven(self.world[0])):
            return None
        for matrices in (self.matrices[:, columns, :, :3], self.world[:, None, :3, :3]):
            squares = matrices.astype(float) @ matrices.swapaxes(-1, -2)
            squares /= np.einsum("...ii", squares)[..., None, None] + TINY
            sizes, axes = np.linalg.eigh(squares[0, 0])
            if sizes[0] > _EVEN and np.allclose(squares, squares[0, 0], atol=_EVEN / 10):
                return axes / np.sqrt(3 * sizes) @ axes.T if is_uneven(matrices[0, 0]) else None
        return None

    def is_mirrored(self, bone: str) -> bool:
        """Tell whether a bone is mirrored in the world throughout."""
        return bool((self.handedness[:, self.bones.index(bone)] < 0).all())

    def mapped(self, matrix: Array) -> Sample:
        """Map the world by a matrix `(3, 3)`."""
        world = np.concatenate([matrix @ self.world[:, :3], self.world[:, 3:]], axis=1)
        return replace(self, matrices=matrix @ self.matrices, world=world)

    def held(self, count: int) -> Sample:
        """Hold the first frame for `count` frames."""

        def repeated(array: Array) -> Array:
            return np.broadcast_to(array[:1], (count, *array.shape[1:]))

        values = {path: repeated(value) for path, value in self.values.items()}
        scales = {bone: repeated(scale) for bone, scale in self.scales.items()}
        return Sample(self.bones, repeated(self.matrices), repeated(self.world), values, scales)


def is_uneven(matrices: Array) -> Array:
    """Tell for each matrix whether it has an uneven scale, or any shear."""
    x, y, z = axes_of(matrices)
    size = (y * y).sum(axis=0)
    gaps = [(a * a).sum(axis=0) - size for a in (x, z)]
    gaps += [(a * b).sum(axis=0) for a, b in ((x, y), (y, z), (z, x))]
    return np.asarray((np.abs(gaps) > _EVEN * size).any(axis=0))


def _handedness(matrices: Array) -> Array:
    return np.sign(volumes(*axes_of(matrices)))


def by_evaluation(
    evaluated_at: Callable[[float], Object],
    frames: Array,
    bones: Sequence[str],
    posed: Sequence[str],
    paths: Sequence[str],
) -> Job[Sample]:
    """Sample any rig, as `Stage.sample` does, by having Blender evaluate each frame."""
    evaluated = evaluated_at(frames[0])
    pose = evaluated.pose.bones
    rows, posed_rows = [pose.find(bone) for bone in bones], [pose.find(bone) for bone in posed]
    own = [_placing_channels(pose[bone]) for bone in posed]
    buffers = {
        name: np.empty((len(pose), len(REST_VALUES[name])), "f4")
        for pair in own
        for name in (*pair, "scale")
    }
    channels = {
        name: np.empty((len(frames), len(posed), b.shape[1]), "f4") for name, b in buffers.items()
    }
    matrices, world = np.empty((len(frames), len(bones), 3, 4), "f4"), np.empty((len(frames), 4, 4))
    others: dict[str, list[Array]] = {path: [] for path in paths}
    for index, frame in enumerate(frames):
        evaluated = evaluated_at(frame) if index else evaluated
        world[index], pose = evaluated.matrix_world, evaluated.pose.bones
        matrices[index] = world[index, :3] @ read_matrices(pose, "matrix")[rows]
        for name, buffer in buffers.items():
            pose.foreach_get(name, buffer.ravel())
            channels[name][index] = buffer[posed_rows]
        for path, found in others.items():
            found.append(np.array(evaluated.path_resolve(path), "f4", ndmin=1))
        if index % _BLOCK_FRAMES == 0:
            yield index / len(frames)
    values = {path: np.array(found) for path, found in others.items()}
    for column, (bone, names) in enumerate(zip(posed, own, strict=True)):
        values |= {bone_path(bone, name): channels[name][:, column].astype(float) for name in names}
    scales = {bone: channels["scale"][:, column] for column, bone in enumerate(posed)}
    return Sample(tuple(bones), matrices, world, values, scales)


def is_keys_alone(armature: Object) -> bool:
    """Test whether one action alone moves the bones, and nothing moves the object."""
    data, track = armature.animation_data, Track.playing(armature.animation_data)
    if (
        track is None
        or data.use_nla
        or data.drivers
        or armature.data.animation_data
        or not is_plain(armature)
    ):
        return False
    if any(
        bone.inherit_scale != "FULL" or not bone.use_local_location for bone in armature.data.bones
    ):
        return False
    item = armature
    while item:
        if (
            item.constraints
            or item.rigid_body
            or item.parent_type != "OBJECT"
            or (item != armature and item.animation_data)
        ):
            return False
        item = item.parent
    return all(
        curve.data_path.rpartition(".")[2] in REST_VALUES
        if bone_in(curve.data_path)
        else is_setting(curve) or keys.is_flat(curve)
        for curve in track.curves
    )


def by_curves(
    armature: Object, world: Array, frames: Array, bones: Sequence[str], posed: Sequence[str]
) -> Job[Sample]:
    """Sample a rig that `is_keys_alone`, by forward kinematics on its F-curves."""
    track = Track.playing(armature.animation_data)
    curves = {
        (c.data_path, c.array_index): c
        for c in (track.curves if track else ())
        if keys.is_playing(c)
    }

    def channel(bone: PoseBone, name: str) -> Array:
        path, unkeyed = bone_path(bone.name, name), getattr(bone, name)[:]
        values = np.empty((len(frames), len(unkeyed)))
        for index, value in enumerate(unkeyed):
            curve = curves.get((path, index))
            values[:, index] = keys.evaluate(curve, frames) if curve else value
        return values

    pose = armature.pose.bones
    needed = {above.name for bone in bones for above in (pose[bone], *pose[bone].parent_recursive)}
    placed: dict[str, Array] = {}
    values: dict[str, Array] = {}
    scales: dict[str, Array] = {}
    rests, basis = _rests_on_parents(armature), np.tile(np.eye(4, dtype="f4"), (len(frames), 1, 1))
    for bone in (pose[name] for name in rests if name in needed):
        names = _placing_channels(bone)
        location, turn, scale = (channel(bone, name) for name in (*names, "scale"))
        axes = rotation.to_matrix(to_quaternions(turn, bone.rotation_mode))
        basis[:, :3, :3] = axes if (scale == 1).all() else axes * scale[:, None]
        basis[:, :3, 3] = 0.0 if bone.bone.use_connect else location
        above = placed[bone.parent.name] if bone.parent else world[:3].astype("f4")
        placed[bone.name] = (above.reshape(-1, 4) @ rests[bone.name]).reshape(above.shape) @ basis
        if bone.name in posed:
            values[bone_path(bone.name, names[0])] = location
            values[bone_path(bone.name, names[1])] = turn
            scales[bone.name] = scale
        yield len(placed) / len(needed)
    matrices = np.stack([placed[bone] for bone in bones], axis=1)
    world = np.broadcast_to(world, (len(frames), 4, 4))
    return Sample(tuple(bones), matrices, world, values, scales)


def _rests_on_parents(armature: Object) -> dict[str, Array]:
    """Read each bone's rest matrix in the space of its parent, parents first."""
    bones = armature.data.bones
    rows = {bone.name: row for row, bone in enumerate(bones)}
    rests = np.concatenate([read_matrices(bones, "matrix_local"), [np.eye(4)]])
    above = rests[[rows[bone.parent.name] if bone.parent else -1 for bone in bones]]
    return dict(zip(rows, np.linalg.solve(above, rests[:-1]).astype("f4"), strict=True))


def _placing_channels(bone: PoseBone) -> tuple[str, str]:
    return "location", rotation_property(bone.rotation_mode)
