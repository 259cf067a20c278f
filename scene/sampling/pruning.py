"""A copy of a control rig that computes only the bones asked for, and so plays much faster.

Blender evaluates a whole armature for any one bone, and most of a full rig is face and fingers.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Object

from ..actions import keys, nla
from ..actions.tracks import Track, bone_in, bone_path
from ..temporary import read_channels
from .upstream import Upstream, drivers_of, is_bbone_path, owner_of


@contextmanager
def pruned(upstream: Upstream) -> Iterator[Object]:
    """Copy the armature as it plays now, for the block. Only `upstream` is posed rightly in it.

    It plays a copy of the action.
    """
    copy, data = made = [upstream.armature.copy(), upstream.armature.data.copy()]
    try:
        copy.data = data
        for bone in copy.pose.bones:
            if bone.custom_shape:  # each is an object that would be evaluated too
                bone.custom_shape = None
            if bone.name not in upstream.bones:
                for constraint in bone.constraints[:]:
                    bone.constraints.remove(constraint)
        _straighten(copy, upstream)
        _prune_drivers(copy, upstream)
        if playing := Track.playing(copy.animation_data):
            track = playing.copy()
            made.append(track.action)
            _prune_curves(copy, track, upstream)
            nla.play(copy.animation_data, track)
        yield copy
    finally:
        bpy.data.batch_remove(made)


def _straighten(copy: Object, upstream: Upstream) -> None:
    """Make plain bones of the B-Bones whose shape nothing reads."""
    bones = copy.data.bones
    segments = np.array([b.bbone_segments if b.name in upstream.curved else 1 for b in bones], "i4")
    bones.foreach_set("bbone_segments", segments)


def _prune_curves(copy: Object, track: Track, upstream: Upstream) -> None:
    """Mute the curves that cannot matter, and pose the copy once by those that hold still."""
    rows = {name: row for row, name in enumerate(copy.pose.bones.keys())}
    channels, is_alone = read_channels(copy), not copy.animation_data.use_nla
    for curve in track.curves:
        path = curve.data_path
        bone, name = bone_in(path), path.rpartition(".")[2]
        is_channel = bone in rows and name in channels and path == bone_path(bone, name)
        if not upstream.reads(path):
            curve.mute = True
        elif is_alone and is_channel and keys.is_playing(curve) and keys.is_flat(curve):
            index = curve.array_index
            channels[name][rows[bone], index : index + 1] = curve.evaluate(0)
            curve.mute = True
    for name, values in channels.items():
        copy.pose.bones.foreach_set(name, values.ravel())


def _prune_drivers(copy: Object, upstream: Upstream) -> None:
    """Remove the drivers that cannot matter, and have the others read the copy."""
    twins = {upstream.armature: copy, upstream.armature.data: copy.data}
    for curve in drivers_of(copy):
        path = curve.data_path
        is_idle = is_bbone_path(path) and owner_of(path) not in upstream.curved
        if is_idle or not upstream.reads(path):
            curve.id_data.animation_data.drivers.remove(curve)
            continue
        for target in (t for variable in curve.driver.variables for t in variable.targets):
            target.id = twins.get(target.id, target.id)
