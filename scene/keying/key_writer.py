"""Turning changed channel values into keys."""

from __future__ import annotations

import numpy as np
from bpy.types import FCurve

from ...core import rotation, signals
from ...core.arrays import Array, norm, unit
from ..actions import keys
from ..actions.tracks import Track, is_setting

_PATTERN = ("co", "interpolation", "type")


class KeyWriter:
    """Writes the way that the `keys` setting asks: `all`, `source` or `reduced`."""

    def __init__(
        self,
        source: Track,
        frames: Array,
        mode: str,
        tolerance: float,
        stature: float,
        *,
        is_lap: bool = False,
    ) -> None:
        """`tolerance` is in degrees, and `stature` in the armature's own units.

        `is_lap` says that the frames are one lap of a cycle, which Cycles modifiers may repeat.
        """
        self._frames, self._mode = frames, mode
        self._cycles = is_lap and any(map(keys.cycling, source.curves))
        self._angle, self._distance = np.radians(tolerance), np.radians(tolerance) * 0.3 * stature
        self._curves = {(curve.data_path, curve.array_index): curve for curve in source.curves}
        self._poses = self._key_poses() if mode == "source" else None

    def replace(self, result: Track, path: str, old: Array, new: Array) -> None:
        """Write the new values into `result`, which is a copy of the source."""
        if self._mode == "source":
            for index, (before, after) in enumerate(zip(old.T, new.T, strict=True)):
                curve = result.curve(path, index)
                if len(curve.keyframe_points) < 2 or curve.mute:
                    self._write(curve, self._at_keys(path, index, before))
                keys.shift(curve, *self._lapped(after - before))
                self._keep_cycling(curve)
            return
        values = rotation.continuous(new) if path.endswith("quaternion") else new
        for index, new_keys in enumerate(self._dense(path, values)):
            curve = result.curve(path, index)
            # The samples already hold what the modifiers add; only a cycle has more to do.
            for modifier in [m for m in curve.modifiers if m.type != "CYCLES"]:
                curve.modifiers.remove(modifier)
            if curve.mute or self._cycles:
                self._write(curve, new_keys)
            else:
                keys.splice(curve, new_keys)
            self._keep_cycling(curve)

    def _keep_cycling(self, curve: FCurve) -> None:
        if self._cycles and not curve.modifiers:
            curve.modifiers.new("CYCLES")
            curve.update()

    def _lapped(self, change: Array) -> tuple[Array, Array]:
        """Frames and changes, with a lap more on each side for keys that are staggered."""
        frames = self._frames
        if not self._cycles:
            return frames, change
        laps = np.array([[-1], [0], [1]]) * (frames[-1] - frames[0])
        return (frames[:-1] + laps).ravel(), np.tile(change[:-1], 3)

    def add(self, layer: Track, path: str, old: Array, new: Array) -> None:
        """Write what a Combine strip must hold to turn the old values into the new."""
        if path.endswith("quaternion"):
            values = rotation.relative(unit(old), new)
            values = values * np.copysign(1, values[:, :1])
        else:
            values = new - old
        if self._mode == "source":
            columns = [self._at_keys(path, index, column) for index, column in enumerate(values.T)]
        else:
            columns = self._dense(path, values)
        for index, new_keys in enumerate(columns):
            self._write(layer.curve(path, index), new_keys)

    @staticmethod
    def _write(curve: FCurve, new_keys: keys.Keys) -> None:
        curve.mute = False
        keys.write(curve, new_keys)

    def _dense(self, path: str, values: Array) -> list[keys.Keys]:
        old = self._curves.get((path, 0)) or self._fullest()
        is_stepped = old is not None and keys.is_stepped(old)
        rows: slice | Array = slice(None)
        if self._mode == "reduced":
            allowed = {"location": self._distance, "rotation_quaternion": self._angle / 2}
            tolerance = allowed.get(path.rpartition(".")[2], self._angle / np.sqrt(2))
            moves = np.concatenate([[True], norm(np.diff(values, axis=0)) > tolerance / 100])
            moves[-1] = True
            rows = np.flatnonzero(moves) if is_stepped else signals.thinned(values, tolerance)
        interpolation = keys.CONSTANT if is_stepped else keys.LINEAR
        return [
            keys.sampled(self._frames[rows], column[rows], interpolation) for column in values.T
        ]

    def _at_keys(self, path: str, index: int, values: Array) -> keys.Keys:
        """Keys with the times and types of the source's curve, or of its key poses."""
        old = self._curves.get((path, index))
        pattern = keys.read(old, _PATTERN) if old and len(old.keyframe_points) > 1 else self._poses
        if pattern is None:
            return keys.sampled(self._frames, values)
        at = pattern["co"][:, 0]
        return pattern | {"co": np.column_stack([at, np.interp(at, self._frames, values)])}

    def _fullest(self) -> FCurve | None:
        return max(
            self._curves.values(), key=lambda curve: len(curve.keyframe_points), default=None
        )

    def _key_poses(self) -> keys.Keys | None:
        """Every frame at which any curve has a key, for channels with no keys of their own."""
        curves = sorted(self._curves.values(), key=lambda curve: -len(curve.keyframe_points))
        parts = [keys.read(curve, _PATTERN) for curve in curves if not is_setting(curve)]
        joined = {name: np.concatenate([part[name] for part in parts]) for name in _PATTERN}
        first = np.unique(joined["co"][:, 0], return_index=True)[1]
        return {name: values[first] for name, values in joined.items()} if len(first) > 1 else None
