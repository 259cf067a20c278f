"""Nudging a rig's bones to see what follows, and remembering the controls that this showed."""

from __future__ import annotations

import hashlib

import numpy as np

from ...core import rotation
from ...core.arrays import X, Y, Z, norm, unit
from ...core.progress import finish
from ...core.skeleton import channels, stance
from ...core.skeleton.controls import Control, Influence
from ...core.skeleton.humanoid import Humanoid
from .. import memo
from ..actions import nla
from ..actions.tracks import Track, bone_in, bone_path
from ..sampling.samples import Sample
from ..sampling.signature import signature
from ..sampling.stage import Stage
from ..sampling.upstream import Upstream

_NUDGE_ANGLE = 0.05  # radians; small enough for the rig to answer linearly
_NUDGE_SHARE = 0.005  # of the stature; as small, for a move


def known_controls(upstream: Upstream | None) -> dict[bytes, list[Control]]:
    """Give the controls that were found on the rig as it is built now, by their pose's digest."""
    data = upstream.armature.data.animation_data if upstream else None
    # Edits of whatever else moves the rig could not be told.
    if upstream is None or (data and (data.action or data.nla_tracks)):
        return {}
    return memo.remembered(upstream.armature, "controls", signature(upstream), dict)


def digest_of(still: Sample, *plain: object) -> bytes:
    """Hash a pose, and plain data."""
    digest = hashlib.sha256(repr((still.bones, list(still.values), plain)).encode())
    for values in (still.matrices, *still.values.values(), *still.scales.values()):
        digest.update((values + 0.0).tobytes())  # the sum makes -0.0 plain
    return digest.digest()


def nudge(
    stage: Stage, humanoid: Humanoid, candidates: list[str], paths: list[str], still: Sample
) -> list[Influence]:
    """Play the `still` pose over and over, each time with one candidate turned or moved."""
    armature, bones = stage.armature, still.bones
    count = 4 * len(candidates) + 1  # the last frame is left as it is
    played = {*paths, *(path for path in still.values if bone_in(path) in candidates)}
    values = {p: np.repeat(v, count, axis=0) for p, v in still.values.items() if p in played}
    for path in (path for path in values if path.rpartition(".")[2] == "scale"):
        values[path][:] = np.abs(values[path][:, 1:2])
    reach = _NUDGE_SHARE * stance.stature(humanoid, still.poses)
    turns = rotation.from_rotvec(_NUDGE_ANGLE * np.array([X, Y, Z]))
    for index, bone in enumerate(candidates):
        mode, rows = armature.pose.bones[bone].rotation_mode, slice(4 * index, 4 * index + 3)
        path = bone_path(bone, channels.rotation_property(mode))
        values[path][rows] = channels.turned(values[path][rows], mode, turns)
        scale = norm(still.matrices[0, bones.index(bone), :, 1]) or 1.0
        values[bone_path(bone, "location")][rows.stop] += (
            reach / scale * unit(np.array([1.0, 0.6, 0.8]))
        )
    trial = Track.new(".winded", armature)
    try:
        for path, rows_of_values in values.items():
            held = 1 if (rows_of_values == rows_of_values[0]).all() else count
            trial.key(path, np.arange(held), rows_of_values[:held])
        with nla.playing(armature, trial, None):
            nudged = finish(stage.sample(np.arange(count), bones))
    finally:
        trial.discard()
    return Influence.measure(candidates, nudged.poses[-1:], nudged.poses, _NUDGE_ANGLE, reach)
