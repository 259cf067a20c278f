"""A live skeleton over the VMC protocol, as an evenly sampled motion that grows with each poll.

A pose is `(BONES, 7)`: each bone's position and `wxyz` rotation in its parent's frame, in Blender's
axes. A bone that is not sent has no length and no rotation, so its children hang from its parent.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import hypot, isfinite, nan
from typing import Any

import numpy as np

from .. import rotation
from ..arrays import Array, unit
from . import osc
from .clock import LONGEST_STALL, Clock, Ticks
from .udp import LOOPBACK, Endpoint, MalformedError

PORT = 39539  # the protocol's usual one
RATE = 30.0  # poses a second in the result, whatever the sender's rate


def _limb(top: str, *parts: str) -> dict[str, str]:
    return {
        side + part: side + parts[index - 1] if index else top
        for side in ("Left", "Right")
        for index, part in enumerate(parts)
    }


_TRUNK = ("root", "Hips", "Spine", "Chest", "UpperChest", "Neck", "Head")
_PARENT_OF = {
    **dict(zip(_TRUNK, ("", *_TRUNK), strict=False)),
    **_limb("UpperChest", "Shoulder", "UpperArm", "LowerArm", "Hand"),
    **_limb("Hips", "UpperLeg", "LowerLeg", "Foot", "Toes"),
}
BONES = tuple(_PARENT_OF)
"""The bones, by Unity's names. Fingers, eyes and jaw are ignored."""
PARENTS = tuple(BONES.index(parent) if parent else -1 for parent in _PARENT_OF.values())

_ROOT, _BONE, _TIME = "/VMC/Ext/Root/Pos", "/VMC/Ext/Bone/Pos", "/VMC/Ext/T"
_INDEX = {name.lower(): index for index, name in enumerate(BONES)}
_FURTHEST = 1e4  # in the sender's units; a longer offset is a broken message
_QUIET_SECONDS = 0.1  # after which no more of a pose will come
_SILENT_SECONDS = 1.0  # a longer gap is a pause in sending, and is not interpolated


class VmcReceiver:
    """A receiver of poses at `host` and `port`. Time in which nothing is sent is left out."""

    def __init__(self, host: str = LOOPBACK, port: int = PORT) -> None:
        self._endpoint = Endpoint(host, port)
        self.port, self.counts = self._endpoint.port, self._endpoint.counts
        self._clock = Clock()
        self._pose = np.hstack([np.zeros((len(BONES), 3)), rotation.identity(len(BONES))])
        self._fresh: set[int] = set()
        self._usual: set[int] = set()
        self._whole: list[tuple[float, Array]] = []
        self._time = self._stamp = nan
        self._heard, self._ticks = -np.inf, Ticks(0.0, RATE)
        self._polled: float | None = None
        self._last: tuple[float, Array] | None = None

    @property
    def is_silent(self) -> bool:
        return self._polled is None or self._polled - self._heard > _SILENT_SECONDS

    def poll(self, now: float) -> Array:
        """Return the new poses up to `now`, in seconds, at `RATE`."""
        since = now if self._polled is None else min(self._polled, now)
        self._polled = now
        for packet in self._endpoint.poll():
            self._receive(packet, since, now)
        if now - self._heard > _QUIET_SECONDS:
            self._end_pose()
        if not self._whole:
            return np.empty((0, *self._pose.shape))
        stamps, poses = map(np.array, zip(*self._whole, strict=True))
        self._whole = []
        return self._resample(self._clock.timed(stamps, since, now), poses)

    def close(self) -> None:
        self._endpoint.close()

    def _receive(self, packet: bytes, since: float, now: float) -> None:
        try:
            time, bones, is_valid = _read(osc.decode(packet))
        except MalformedError:
            time, bones, is_valid = None, [], False
        self.counts.malformed += not is_valid
        is_news = time is not None and time != self._time
        is_stale = now - since > LONGEST_STALL
        if is_stale or (is_news and not self._clock.accept(time, None, since, now)):
            self.counts.late += is_valid
            return
        for bone, values in bones:
            # No message ends a pose. It is whole when a bone comes again, or all have come.
            if bone in self._fresh:
                self._end_pose()
            self._pose[bone], self._heard = values, now
            self._fresh.add(bone)
        if is_news and time is not None:
            self._time = self._stamp = time
        if self._usual and self._fresh >= self._usual:
            self._end_pose()

    def _end_pose(self) -> None:
        if self._fresh - {0}:
            self._whole.append((self._stamp, self._pose.copy()))
            self._usual |= self._fresh
            self._stamp = nan
        self._fresh = set()

    def _resample(self, times: Array, poses: Array) -> Array:
        if self._last and times[0] - self._last[0] < _SILENT_SECONDS:
            times, poses = np.r_[self._last[0], times], np.concatenate([self._last[1][None], poses])
        else:
            self._ticks = Ticks(times[0], RATE)
        times = np.maximum.accumulate(times)
        self._last = times[-1], poses[-1]
        wanted = self._ticks.until(times[-1])
        poses[..., 3:] = rotation.continuous(poses[..., 3:])
        time_map = np.interp(wanted, times, np.arange(len(times)))
        before, after = poses[time_map.astype(int)], poses[np.ceil(time_map).astype(int)]
        between = before + (after - before) * (time_map % 1)[:, None, None]
        between[..., 3:] = unit(between[..., 3:])
        return between


def _read(messages: list[osc.Message]) -> tuple[float | None, list[tuple[int, list[float]]], bool]:
    """Return the sender's time, the bones, and whether every message was well formed."""
    time, bones, is_valid = None, [], True
    for address, arguments, _ in messages:
        try:
            if address == _TIME:
                (time,) = _numbers(arguments, 1)
            elif address in (_ROOT, _BONE):
                if not (arguments and isinstance(arguments[0], str)):
                    raise MalformedError("no name")
                bone = 0 if address == _ROOT else _INDEX.get(arguments[0].lower())
                if bone is not None:
                    bones.append((bone, _from_unity(*_numbers(arguments[1:], 7))))
        except MalformedError:
            is_valid = False
    return time, bones, is_valid


def _numbers(arguments: Sequence[Any], count: int) -> Sequence[float]:
    numbers = arguments[:count]
    if len(numbers) < count or not all(type(n) in (int, float) and isfinite(n) for n in numbers):
        raise MalformedError("not numbers")
    return numbers


def _from_unity(*values: float) -> list[float]:
    """Convert a position and rotation from Unity: left-handed, with Y up, and facing +Z."""
    x, y, z, i, j, k, w = values
    length = hypot(i, j, k, w)
    if not 0.5 < length < 2 or hypot(x, y, z) > _FURTHEST:
        raise MalformedError("no place and rotation")
    return [-x, -z, y, w / length, i / length, k / length, -j / length]
