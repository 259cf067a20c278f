"""Each line's effort and fatigue through a clip, kept in the .blend for renders to read."""

from __future__ import annotations

import base64
import json
import zlib
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ..sources import active_action
from . import memo

_QUANTITIES = ("effort", "fatigue")
_STEPS = 255


@dataclass(frozen=True, eq=False)
class Analysis:
    names: tuple[str, ...]
    start: float
    end: float
    shares: Array
    """`(frames, quantities, lines)`, at even steps from `start` to `end`."""

    def at(self, quantity: str, frame: float) -> Array:
        last = len(self.shares) - 1
        place = float(np.interp(frame, [self.start, self.end], [0, last]))
        before, after = self.shares[[int(place), min(int(place) + 1, last)]]
        return (before + place % 1 * (after - before))[_QUANTITIES.index(quantity)]


def write(armature: Object, analysis: Analysis) -> None:
    packed = zlib.compress(np.rint(analysis.shares * _STEPS).astype("u1").tobytes())
    own = armature.winded_muscles
    own.analysis = json.dumps(
        {
            "names": analysis.names,
            "span": [analysis.start, analysis.end],
            "frames": len(analysis.shares),
            "shares": base64.b64encode(packed).decode(),
        }
    )
    own.analysed = active_action(armature)


def read(armature: Object, names: tuple[str, ...]) -> Analysis | None:
    """None unless it is of these lines, and of the action that is playing."""
    own = armature.winded_muscles
    text = own.analysis
    if not text or own.analysed != active_action(armature):
        return None
    found = memo.remembered(armature, "analysis", text, lambda: _parsed(text))
    return found if found and found.names == names else None


def _parsed(text: str) -> Analysis | None:
    try:
        content = json.loads(text)
        shape = content["frames"], len(_QUANTITIES), len(content["names"])
        steps = np.frombuffer(zlib.decompress(base64.b64decode(content["shares"])), "u1")
        start, end = map(float, content["span"])
        return Analysis(
            tuple(content["names"]), start, end, steps.reshape(shape) / np.float32(_STEPS)
        )
    except (KeyError, ValueError, TypeError, zlib.error):
        return None
