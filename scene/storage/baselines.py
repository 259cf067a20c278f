"""A result's baseline: its curves as they were baked, against which edits are told.

It is text on the action and no second action, so it is in no list and no export, and it goes
wherever the result is appended.
"""

from __future__ import annotations

import base64
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Action

from ...core.arrays import Array
from ...core.motion.frame_map import SourceClock
from .. import compat
from ..actions import curves
from ..actions.curves import CurveData, Place
from .notes import Note
from .records import companions_of, retimed_for

BASELINE = Note("winded_baseline", version=1)
OWN = ""
"""In place of a companion's owner, the result itself."""
_LEVEL = 1  # of zlib; higher ones take several times as long, for a few per cent
_WHOLE_NUMBERS = "interpolation", "easing"
_PAIRS = "co", "handle_left", "handle_right"


@dataclass(frozen=True, eq=False)
class Baseline:
    """All that an animator can polish in a result, at one time."""

    clock: SourceClock
    curves: dict[str, dict[Place, CurveData]]
    """Those of the result under `OWN`, and each companion's under the name of its owner."""
    markers: list[tuple[str, int]]
    frame_range: list[float] | None
    """The manual one, if it is on."""

    @classmethod
    def of(cls, result: Action, clock: SourceClock) -> Baseline:
        return cls(
            clock,
            {n: curves.read_all(compat.all_curves(a)) for n, a in actions_in(result).items()},
            [(marker.name, marker.frame) for marker in result.pose_markers],
            list(result.frame_range) if result.use_frame_range else None,
        )


def actions_in(result: Action) -> dict[str, Action]:
    """Name a result and its companions as `Baseline.curves` does."""
    return {retimed_for(copy): copy for copy in companions_of(result)} | {OWN: result}


def write_baseline(result: Action, baseline: Baseline) -> None:
    clock, listed, columns = baseline.clock, [], [np.zeros(0, "i4")]
    for owner, own in baseline.curves.items():
        for (path, index), curve in own.items():
            state = curve.extrapolation, curve.modifiers, curve.is_playing
            listed.append([owner, path, index, len(curve.frames), list(curve.points), *state])
            columns += [values.T.ravel().view("i4") for values in curve.points.values()]
    content = {
        "clock": _pack(np.array([clock.frames, clock.shown], "f4").ravel().view("i4")),
        "rests": clock.rests.tolist(),
        "period": clock.period,
        "markers": baseline.markers,
        "frame_range": baseline.frame_range,
        "curves": listed,
        "keys": _pack(np.concatenate(columns)),
    }
    BASELINE.write(result, content)


def baseline_of(result: Action) -> Baseline | None:
    """Read a result's baseline, or None if it is absent, damaged or from a newer Winded."""
    return BASELINE.read(result, _parse)


def _parse(**stored: Any) -> Baseline:
    words, start = _unpack(stored["keys"]), 0
    found: dict[str, dict[Place, CurveData]] = {OWN: {}}
    for owner, path, index, count, names, *state in stored["curves"]:
        points = {}
        for name in names:
            shape = (2, count) if name in _PAIRS else (count,)
            values = words[start : start + np.prod(shape)].reshape(shape)
            points[name] = (values if name in _WHOLE_NUMBERS else values.view("f4")).T
            start += values.size
        found.setdefault(owner, {})[path, index] = CurveData(points, *state)
    frames, shown = _unpack(stored["clock"]).view("f4").reshape(2, -1).astype(float)
    if len(frames) < 2 or start != len(words):
        raise ValueError(start)
    clock = SourceClock(
        frames, shown, np.reshape(stored["rests"], (-1, 2)), float(stored["period"])
    )
    markers = [(name, frame) for name, frame in stored["markers"]]
    return Baseline(clock, found, markers, stored["frame_range"])


def _pack(words: Array) -> str:
    """Compress 32-bit words without loss. Their differences, byte by byte, are mostly zeros."""
    steps = np.diff(words, prepend=np.int32(0)).astype("<i4")
    planes = steps.view("u1").reshape(-1, 4).T.copy()  # `tobytes` takes eight times as long
    packer = zlib.compressobj(_LEVEL, strategy=zlib.Z_RLE)
    return base64.b64encode(packer.compress(planes.data) + packer.flush()).decode()


def _unpack(text: str) -> Array:
    try:
        planes = np.frombuffer(zlib.decompress(base64.b64decode(text)), "u1").reshape(4, -1)
    except zlib.error as error:
        raise ValueError(error) from error
    return np.cumsum(planes.T.copy().view("<i4").ravel(), dtype="i4")
