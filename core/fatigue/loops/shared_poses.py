"""Clips that start or end in one pose must tire into one pose, or a game cannot join them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ... import kinematics, rotation
from ...arrays import Array, Z
from ...body.segments import PARENTS
from ...motion.cycles import Cycle, pose_gap
from ...signals import smoothstep
from ...skeleton import stance
from ...skeleton.performance import Performance
from ..pose.sag import UPPER, Sag

_SAME_POSE, _NEAR_POSE = np.radians([1.0, 5.0])  # over all bones, as a root mean square
_EASE_SECONDS = 0.4


@dataclass(frozen=True, eq=False)
class TiredClip:
    performance: Performance
    sag: Sag
    cycle: Cycle | None
    """If it is to stay a loop."""


@dataclass(frozen=True, eq=False)
class _End:
    """Each clip has its own fit to the body, so ends are compared in the terms of the rig."""

    clip: TiredClip
    frame: int

    @cached_property
    def pose(self) -> Array:
        performance = self.clip.performance
        bones = sorted(performance.humanoid.bones)
        rotations = performance.poses[self._rows].only(bones).rotations[0]
        return rotation.multiply(stance.to_upright(performance.up_axis), rotations)

    def gap(self, other: _End) -> float:
        return pose_gap(self.pose, other.pose)[1]

    def sag_facing(self, other: _End) -> Array:
        """`(n, 3)` in the world, as `other` faces, with lengths in the rig's units."""
        sag = self.clip.sag[self._rows]
        lengths = np.vstack([sag.root, sag.feet[0]]) / self.clip.performance.scale
        rows = np.vstack([rotation.rotate(self._parents, sag.turns[0]), lengths])
        return rotation.rotate(self._turn_to(other), rows)

    def as_sag(self, rows: Array, other: _End) -> Sag:
        """The reverse of `sag_facing`."""
        rows = rotation.unrotate(self._turn_to(other), rows)
        lengths = rows[None, UPPER:] * self.clip.performance.scale
        turns = rotation.unrotate(self._parents, rows[:UPPER])
        return Sag(turns[None], lengths[:, 0], lengths[:, 1:])

    def _turn_to(self, other: _End) -> Array:
        return rotation.from_rotvec(pose_gap(self.pose, other.pose)[0] * Z)

    @property
    def _rows(self) -> slice:
        return slice(self.frame, self.frame + 1)

    @property
    def _parents(self) -> Array:
        rotations = self.clip.performance.motion.rotations[self._rows]
        return kinematics.parent_rotations(PARENTS, rotations)[0, :UPPER]


class Join(NamedTuple):
    """A clip's frame that has the very pose of another frame, in its own clip or another."""

    frame: int
    other: int
    other_frame: int


def joined(clips: Sequence[TiredClip]) -> list[tuple[Sag, list[Join]]]:
    """The clips' sags, eased near their ends to agree wherever the sources did.

    The calmest clip that has a pose says how it tires, so an idle is left as it is.
    """
    sags = {clip: clip.sag for clip in clips}
    joins: dict[TiredClip, list[Join]] = {clip: [] for clip in clips}
    for leader, *others in _groups(clips):
        if all(end.clip is leader.clip for end in others):
            continue
        own = np.array([end.sag_facing(leader) for end in (leader, *others)])
        shared = own[0].copy()
        shared[-2:] = own[:, -2:].max(axis=0)  # a foot that any of them plants stays planted
        for end, rows in zip((leader, *others), own, strict=True):
            sags[end.clip] = _eased(sags[end.clip], end, end.as_sag(shared - rows, leader))
        for index, end in enumerate(others):
            twin = next((e for e in (leader, *others[:index]) if end.gap(e) < _SAME_POSE), None)
            if twin:
                frames = [0, end.clip.cycle.frames] if end.clip.cycle else [end.frame]
                joins[end.clip] += [Join(f, clips.index(twin.clip), twin.frame) for f in frames]
    return [(sags[clip], joins[clip]) for clip in clips]


def _unrest(clip: TiredClip) -> tuple[bool, float]:
    motion = clip.performance.motion
    steps = rotation.angle(rotation.relative(motion.rotations[:-1], motion.rotations[1:]))
    return clip.cycle is None, float(steps.mean() * motion.rate)


def _groups(clips: Sequence[TiredClip]) -> list[list[_End]]:
    """Each with its leader first. Ends in one pose have one nearest leader, so none are parted."""
    ends = [
        _End(clip, frame)
        for clip in sorted(clips, key=_unrest)
        for frame in ([0] if clip.cycle else [0, len(clip.sag) - 1])
    ]
    groups: dict[_End, list[_End]] = {}
    for end in ends:
        if all(end.gap(leader) > _NEAR_POSE for leader in groups):
            groups[end] = []
    for end in ends:
        groups[min(groups, key=end.gap)].append(end)
    return list(groups.values())


def fading(count: int, frame: int, rate: float) -> Array:
    """`(count,)`: from 1 at `frame` to 0, with no jolt at either end."""
    return 1 - smoothstep(abs(np.arange(count) - frame) / min(_EASE_SECONDS * rate, count - 1))


def _eased(sag: Sag, end: _End, change: Sag) -> Sag:
    """With all of `change` at `end`, fading with no jolt. A loop has it at both of its ends."""
    cycle, rate = end.clip.cycle, end.clip.performance.motion.rate
    places = [(end.frame, change)]
    if cycle:
        places.append((cycle.frames, change.turned(cycle.turns(np.ones(1)))))
    for frame, offset in places:
        sag += offset.scaled(fading(len(sag), frame, rate))
    # Straight legs cannot lift the pelvis, and planted feet must not rise.
    ceiling = [np.inf, np.inf, 0]
    return replace(sag, root=np.minimum(sag.root, ceiling), feet=np.minimum(sag.feet, ceiling))
