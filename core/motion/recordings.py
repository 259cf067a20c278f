"""Converting clips on any skeletons to takes, and back.

Clips of one skeleton are calibrated together, so that the same bone pose is the same pose of the
figure in all of them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, norm, unit
from ..skeleton import stance
from ..skeleton.calibration import figure_bones, figure_of, take_of
from ..skeleton.clip import Clip
from ..skeleton.humanoid import Humanoid
from ..skeleton.skeleton import Poses, Skeleton
from ..skeleton.take import Take

RATE = 30.0  # Hz, the motion graph's own
_SAMPLE_FRAMES = 600  # enough to tell a skeleton's sides, up axis and unit, and quick
_OPENING_SECONDS = 0.25  # enough to tell a reference pose from the take that follows it
_SAME_SKELETON = 2e-3  # of its size: files of one skeleton differ by their rounding


@dataclass(frozen=True, eq=False)
class Recording:
    """A clip, reduced to what its take needs: the `figure_bones`, at the take's rate."""

    humanoid: Humanoid
    poses: Poses
    rate: float
    warnings: tuple[str, ...] = ()
    is_mirrored: bool = False
    """Whether bones' negative scales mirror it, so that the rig's own figure does not fit."""

    @classmethod
    def of(cls, humanoid: Humanoid, poses: Poses, rate: float, new_rate: float = RATE) -> Recording:
        """Reduce a rig's poses, dropping the T-pose that may stand before the take."""
        poses = poses[stance.reference_frames(humanoid, poses.only(humanoid.bones), rate) :]
        poses = poses.only(figure_bones(humanoid))
        heads = _resampled(poses.heads, rate, new_rate)
        turns = unit(_resampled(rotation.continuous(poses.rotations), rate, new_rate))
        return cls(humanoid, Poses(poses.bones, heads, turns), new_rate)

    @classmethod
    def of_clip(cls, clip: Clip, name: str, rate: float = RATE, up: str = "Y") -> Recording:
        """Map and reduce a file's clip. `up` is the axis that its format usually has upwards."""
        turn = stance.to_upright(up)
        opening = _part(clip, slice(int(_OPENING_SECONDS * clip.rate) + 9)).transformed(turn)
        humanoid = Humanoid.of(name, opening.skeleton())
        skipped = stance.reference_frames(humanoid, opening.poses().only(humanoid.bones), clip.rate)
        clip = _part(clip, slice(skipped, None))
        reduced = replace(
            clip,
            rotations=unit(_resampled(rotation.continuous(clip.rotations), clip.rate, rate)),
            positions={n: _resampled(path, clip.rate, rate) for n, path in clip.positions.items()},
        )
        poses = reduced.transformed(turn).poses()
        return cls(humanoid, poses.only(figure_bones(humanoid)), rate, clip.warnings)


def pooled_takes(recordings: Sequence[Recording]) -> list[Take]:
    """Make a take of each recording. Those of one skeleton share one figure."""
    pools: list[list[Recording]] = []
    for recording in recordings:
        pool = next((pool for pool in pools if _same_rig(pool[0], recording)), None)
        if pool is None:
            pools.append(pool := [])
        pool.append(recording)
    takes: dict[Recording, Take] = {}
    for pool in pools:
        takes |= zip(pool, _takes(pool), strict=True)
    return [takes[recording] for recording in recordings]


def clip_of(take: Take) -> Clip:
    """Convert a take to a clip, Z up and in metres, whose rest pose stands with arms hanging."""
    figure = take.figure
    offsets = figure.offsets.copy()
    offsets[0] += figure.hip_height * Z
    ends = {"head": 0.2 * Z, "hand": -0.15 * Z, "toe": np.array([0, -0.06, 0])}
    tips = {
        figure.names[bone]: ends[part] * figure.size
        for role, bone in figure.roles.items()
        if (part := role.partition(".")[0]) in ends
    }
    for foot, sole in zip(figure.pair("foot"), figure.soles, strict=True):
        tips[figure.names[foot]] = sole[1]
    path = {figure.names[0]: take.heads[:, 0]}
    return Clip(figure.names, figure.parents, offsets, tips, take.rate, take.rotations, path)


def _takes(pool: list[Recording]) -> list[Take]:
    humanoid, rate = pool[0].humanoid, pool[0].rate
    stride = -(-sum(len(recording.poses) for recording in pool) // _SAMPLE_FRAMES)
    sample = Poses.joined([recording.poses[::stride] for recording in pool])
    humanoid = stance.with_true_sides(humanoid, sample)
    turn = stance.to_upright(stance.up_axis(humanoid, sample))
    scale = stance.likely_unit(stance.stature(humanoid, sample))
    humanoid = replace(humanoid, skeleton=humanoid.skeleton.transformed(turn, scale))
    clips = [recording.poses.transformed(turn, scale) for recording in pool]
    figure = figure_of(humanoid, clips, rate)
    return [take_of(figure, poses, rate) for poses in clips]


def _same_rig(a: Recording, b: Recording) -> bool:
    first, second = a.humanoid.skeleton, b.humanoid.skeleton
    if (a.rate, a.humanoid.roles, first.names) != (b.rate, b.humanoid.roles, second.names):
        return False
    gap = norm(_shape(first) - _shape(second)).max()
    turn = rotation.angle(rotation.relative(first.rotations, second.rotations)).max()
    return bool(gap <= _SAME_SKELETON * norm(_shape(first)).max() and turn < _SAME_SKELETON)


def _shape(skeleton: Skeleton) -> Array:
    return skeleton.heads - skeleton.heads[0]


def _part(clip: Clip, frames: slice) -> Clip:
    positions = {name: path[frames] for name, path in clip.positions.items()}
    return replace(clip, rotations=clip.rotations[frames], positions=positions)


def _resampled(signal: Array, rate: float, new_rate: float) -> Array:
    step = rate / new_rate
    if abs(step - round(step)) < 1e-9 or len(signal) == 1:
        return signal[:: max(round(step), 1)]
    count = int((len(signal) - 1) / step + 1e-3) + 1
    return signals.resample(signal, rate, np.arange(count) / new_rate)
