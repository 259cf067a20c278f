"""Converting moves and turns in the world to a bone's own channels, under any scale."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...core import rotation
from ...core.arrays import Array, cross, dot, packed, scaled
from ...core.skeleton import channels
from ...core.skeleton.controls import Control
from ..actions.tracks import bone_path
from ..rigs import is_plain, orientations
from ..sampling.samples import Sample
from ..temporary import setting

_EVEN = 1e-3  # files round their scales by less


def is_distorted(armature: Object, sample: Sample, controls: Sequence[Control]) -> bool:
    """Tell whether a scale makes the controls' channels turn otherwise than their poses."""
    if is_plain(armature):
        return sample.is_distorted(sample.bones)
    # The stretch of an IK chain is the rig's own doing, which its solver allows for.
    turning = [control.bone for control in controls if control.turns or control.swivels]
    own = np.array([sample.scales[bone] for bone in turning]).reshape(-1, 3)
    return not np.allclose(own, np.abs(own[:, :1]), rtol=_EVEN) or sample.is_distorted(turning[:1])


def in_location_space(armature: Object, sample: Sample, name: str, vectors: Array) -> Array:
    """Convert world `vectors` to changes of a bone's location channel."""
    bone = armature.data.bones[name]
    x, y, z = _parent_space(armature, sample, name).transpose(2, 0, 1).astype(float, order="C")
    # Cramer's rule, since NumPy's solver is slow on many small matrices.
    across, swept = cross(y, z), cross(x, vectors)
    volume = dot(x, across)
    is_flat = volume == 0
    in_parent = packed(dot(vectors, across), dot(z, swept), -dot(y, swept))
    moves = scaled(in_parent, 1 / (volume + is_flat))
    if bone.use_local_location:
        moves = moves @ np.linalg.inv(bone.matrix).T
    moves[is_flat] = vectors[is_flat]
    return moves


def location_in_world(armature: Object, sample: Sample, name: str) -> Array:
    """Find how far a bone's location channel moves it in the world, `(frames, 3)`."""
    bone, moves = armature.data.bones[name], sample.values[bone_path(name, "location")]
    if bone.use_connect:
        return np.zeros_like(moves)
    if bone.use_local_location:
        moves = moves @ np.array(bone.matrix).T
    return np.einsum("fij,fj->fi", _parent_space(armature, sample, name), moves)


def in_rotation_space(sample: Sample, name: str, turns: Array) -> Array:
    """Convert `turns` about the axes of a bone's pose to turns of its rotation channel.

    The two differ under a negative or an uneven scale. Under shear, only the Y axis is exact.
    """
    space = rotation.to_matrix(sample.poses.rotation(name)).swapaxes(1, 2) @ _unscaled(sample, name)
    return orientations(np.linalg.solve(space, rotation.to_matrix(turns) @ space))


def handedness(armature: Object, sample: Sample, name: str) -> Array:
    """Return -1 for the frames on which a bone's channels turn it the other way in the world."""
    return np.copysign(1.0, np.linalg.det(_parent_space(armature, sample, name)))


@contextmanager
def evenly_scaled(armature: Object) -> Iterator[None]:
    """Make each scale even and positive for the length of the block."""
    with ExitStack() as stack:
        for item in (armature, *armature.pose.bones):
            x, y, z = item.scale
            if y < 0 or max(abs(x - y), abs(z - y)) > _EVEN * y:
                stack.enter_context(setting(item, scale=Vector([abs(y) or 1.0] * 3)))
        yield


def as_solved(armature: Object, sample: Sample, name: str, values: Array) -> Array:
    """Turn a bone's rotation `values` so that they alone pose it as its constraints do."""
    space = _parent_space(armature, sample, name) @ np.array(armature.data.bones[name].matrix)
    solved = orientations(np.linalg.solve(_invertible(space), _unscaled(sample, name)))
    mode = armature.pose.bones[name].rotation_mode
    gap = rotation.relative(channels.to_quaternions(values, mode), solved)
    return channels.turned(values, mode, gap)


def _parent_space(armature: Object, sample: Sample, name: str) -> Array:
    if parent := armature.data.bones[name].parent:
        return sample.matrices[:, sample.bones.index(parent.name), :, :3]
    return sample.world[:, :3, :3]


def _unscaled(sample: Sample, name: str) -> Array:
    """Return a bone's world axes without the scale of its own channel."""
    scale = np.where(sample.scales[name] == 0, 1, sample.scales[name])
    return _invertible(sample.matrices[:, sample.bones.index(name), :, :3] / scale[:, None])


def _invertible(spaces: Array) -> Array:
    is_flat = np.linalg.det(spaces) == 0  # a bone that is hidden by scaling it to nothing
    return np.where(is_flat[:, None, None], np.eye(3), spaces)
