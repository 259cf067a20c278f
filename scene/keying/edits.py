"""Carrying an animator's edits of one result's curves into those of another.

An edit is the difference between a curve and its baseline: for a rotation, a turn about the bone's
own axes. It is put on the new curve at the frames that show the same moment.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from bpy.types import Action, FCurve, Object

from ...core import rotation
from ...core.arrays import Array, norm
from ...core.motion.frame_map import FrameMap
from ...core.skeleton import channels
from .. import compat
from ..actions import curves, keys
from ..actions.curves import CurveData, Place
from ..actions.tracks import Track, bone_in
from . import fitting
from .components import Component, is_cycles
from .key_writer import Sizes, tolerance_for

_TOLERANCE = 0.2  # degrees by which keys may miss an edit; several bakes still keep it within 1
_SPARSE = 0.7  # keys a frame; fewer were placed by someone, and are kept
_SPARING = 1.75  # times that tolerance, before a key is added to theirs
_UNCHANGED = 1e-6
_SKIPPING = 8.0  # old frames in one new frame, which is no change of pace but a rest that has gone


@dataclass(frozen=True)
class EditTransfer:
    """The edits of one action, on their way into another."""

    armature: Object
    baked: Mapping[Place, CurveData]
    edited: Track
    new: Track
    frames: FrameMap
    unkeyed: Mapping[str, Sequence[float]]
    """The values of channels where they have no curve."""
    sizes: Sizes
    scratch: FCurve
    """A curve of no action that plays, on which others are evaluated."""

    def carry(self, paths: Sequence[str]) -> Array:
        """Carry the edits of some channels. Return the old frames of those that have no place."""
        olds, news = ({(c.data_path, c.array_index): c for c in t.curves} for t in self._tracks)
        lost = [np.zeros(0)]
        for path in paths:
            every = sorted({i for each in (self.baked, olds, news) for p, i in each if p == path})
            parts = [
                Component(i, *(each.get((path, i)) for each in (self.baked, olds, news)))
                for i in every
            ]
            lost.append(self._carry_channel(path, parts))
        return np.unique(np.concatenate(lost))

    @property
    def _tracks(self) -> tuple[Track, Track]:
        return self.edited, self.new

    def _carry_channel(self, path: str, parts: list[Component]) -> Array:
        if self.frames.keeps_frames and all(part.is_baked_alike for part in parts):
            for part in parts:
                self._copy(path, part)
            return np.zeros(0)
        mode = self._rotation_mode(path)
        resting = self._resting(path, parts[-1].index + 1)
        if mode and any(part.baked or part.new for part in parts):
            by_index = {part.index: part for part in parts}
            parts = [by_index.get(i, Component(i, None, None, None)) for i in range(len(resting))]
        else:
            mode, parts = None, [part for part in parts if part.is_changed]
        at = self._frames_to_match(parts)
        old = np.unique(np.concatenate([np.zeros(0), *(s.old_frames for s in parts)]))
        skipped = old[self.frames.skips(old, _SKIPPING)]
        moments = np.r_[self.frames.back(at), skipped]
        before, after, fresh = (
            np.column_stack(
                [
                    self._values(c, when, resting[part.index])
                    for part, c in zip(parts, own, strict=True)
                ]
            )
            for own, when in zip(
                zip(*(part.compared() for part in parts), strict=True),
                (moments, moments, at),
                strict=True,
            )
        )
        tolerance = tolerance_for(path, _TOLERANCE, self.sizes)
        is_lost = abs(after - before)[len(at) :].max(axis=1) > tolerance
        before, after = before[: len(at)], after[: len(at)]
        wanted = _turned(fresh, before, after, mode) if mode else fresh + after - before
        for part, *columns in zip(parts, wanted.T, after.T, fresh.T, strict=True):
            self._key(path, part, at, columns, tolerance)
        return skipped[is_lost]

    def _frames_to_match(self, parts: list[Component]) -> Array:
        """List the new frames, with those of both actions' keys, so that no peak is missed."""
        found = [self.frames.new]
        for part in parts:
            found += [keys.frames(part.new)] if part.new else []
            for lap in range(self.frames.laps):
                own = part.old_frames
                found.append(self.frames.forward(own[self.frames.landing(own, lap)], lap))
        at = np.concatenate(found)
        return np.unique(np.r_[at, np.arange(np.ceil(at.min()), at.max())].astype("f4")).astype(
            float
        )

    def _values(self, curve: CurveData | None, at: Array, resting: float) -> Array:
        if curve is None or not curve.is_playing:
            return np.full(len(at), resting)
        curve.put_into(self.scratch)
        return keys.evaluate(self.scratch, at).astype(float)

    def _key(
        self, path: str, part: Component, at: Array, columns: list[Array], tolerance: float
    ) -> None:
        """Give one curve its wanted values. `columns` has those, the edited and the fresh ones."""
        wanted, edited, fresh = columns
        if part.is_dropped:
            self._drop(part)
            return
        is_moved = abs(wanted - fresh).max() > _UNCHANGED
        if not (is_moved or part.is_changed):
            return
        modifiers = part.modifiers(self.frames)
        curve = self.new.curve(path, part.index)
        keys.unsample(curve)
        if part.edited and (
            part.baked is None or part.baked.extrapolation != part.edited.extrapolation
        ):
            curve.extrapolation = part.edited.extrapolation
        curve.mute = False
        curves.set_modifiers(curve, [each for each in modifiers if is_cycles(each)])
        if part.edited and self._keeps_its_keys(part):
            points = fitting.moved(keys.read(part.edited), self.frames)
            # Between frames a bake's straight lines would ask for keys that no one needs.
            is_seen = np.isin(at, np.r_[self.frames.new, at.round()].astype("f4"))
            tolerances = np.where(is_seen, _SPARING * tolerance, np.inf)
            fitting.fit(curve, points, at, edited, wanted, tolerances)
        elif is_moved:
            points = keys.read(curve) if curve.keyframe_points else keys.sampled(at[:1], fresh[:1])
            fitting.fit(curve, points, at, fresh, wanted, tolerance)
        curves.set_modifiers(curve, modifiers)
        curve.update()

    def _keeps_its_keys(self, part: Component) -> bool:
        """Tell whether the new curve gets the animator's keys, in place of the bake's."""
        assert part.edited
        count = len(part.edited.keyframe_points)
        if not count or (part.baked and part.baked.has_keys_of(CurveData.of(part.edited))):
            return False
        is_sparse = count < _SPARSE * np.ptp(self.frames.span)
        return is_sparse or self.frames.keeps_frames or part.new is None

    def _copy(self, path: str, part: Component) -> None:
        """Copy an edited curve as it is."""
        if part.is_dropped:
            self._drop(part)
        elif part.edited and part.is_changed:
            curve, own = self.new.curve(path, part.index), CurveData.of(part.edited)
            own.put_into(curve)
            curve.mute = not own.is_playing
            if part.edited.keyframe_points:
                keys.write(curve, keys.read(part.edited))

    def _drop(self, part: Component) -> None:
        """Mute or delete a new curve, as its edited one was."""
        if part.new and part.edited:
            part.new.mute = True
        elif part.new:
            compat.remove_curve(self.new.action, self.new.slot, part.new)

    def _rotation_mode(self, path: str) -> str | None:
        """Return the mode of the rotation that a path holds, if it holds the one in use."""
        name = bone_in(path)
        owner = self.armature.pose.bones.get(name) if name else self.armature
        is_used = owner and path.rpartition(".")[2] == channels.rotation_property(
            owner.rotation_mode
        )
        return owner.rotation_mode if is_used else None

    def _resting(self, path: str, count: int) -> Sequence[float]:
        """Find the values that a channel has with no curve."""
        if values := self.unkeyed.get(path) or channels.REST_VALUES.get(path.rpartition(".")[2]):
            return values
        with suppress(ValueError, TypeError):
            return np.resize(np.array(self.armature.path_resolve(path), float), count).tolist()
        return [0.0] * count


def _turned(fresh: Array, before: Array, after: Array, mode: str) -> Array:
    """Turn a rotation channel's `fresh` values as the edit turned those `before` it."""
    turns = rotation.relative(*(channels.to_quaternions(each, mode) for each in (before, after)))
    turned = channels.turned(fresh, mode, turns)
    if mode == "QUATERNION":  # an edit that passes half a turn must not flip the sign
        turned = rotation.continuous(turned)
    is_still = norm(turns[:, 1:]) < _UNCHANGED
    # Frames that were not edited keep their very values, unless those lie on another branch.
    is_same = is_still & (abs(turned - fresh).max(axis=1) < 0.1)
    return np.where(is_same[:, None], fresh, turned)


def carry_markers(
    baked: Sequence[tuple[str, int]],
    edited: Sequence[tuple[str, int]],
    new: Action,
    frames: FrameMap,
) -> None:
    """Add and remove the markers that the animator did."""
    markers = new.pose_markers

    def places(frame: int) -> list[int]:
        at = np.array([float(frame)])
        laps = (lap for lap in range(frames.laps) if frames.landing(at, lap)[0])
        return [round(frames.forward(at, lap)[0]) for lap in laps]

    for name, frame in (each for each in baked if each not in edited):
        for place in places(frame):
            if same := [marker for marker in markers if marker.name == name]:
                markers.remove(min(same, key=lambda marker: abs(marker.frame - place)))
    for name, frame in (each for each in edited if each not in baked):
        for place in places(frame):
            markers.new(name).frame = place
