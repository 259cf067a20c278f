"""Each line's effort and fatigue through a clip, kept in the .blend for renders to read."""

from __future__ import annotations

import json
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.formats.shares import pack, unpack
from .. import memo
from ..actions.sources import active_action

_QUANTITIES = ("effort", "fatigue")


@dataclass(frozen=True, eq=False)
class MuscleShares:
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


def write(armature: Object, analysis: MuscleShares) -> None:
    own = armature.winded_muscles
    own.analysis = json.dumps(
        {
            "names": analysis.names,
            "span": [analysis.start, analysis.end],
            "frames": len(analysis.shares),
            "shares": pack(analysis.shares),
        }
    )
    own.analysed = active_action(armature)


def read(armature: Object, names: tuple[str, ...]) -> MuscleShares | None:
    """None unless it is of these lines, and of the action that is playing."""
    own = armature.winded_muscles
    text = own.analysis
    if not text or own.analysed != active_action(armature):
        return None
    found = memo.remembered(armature, "analysis", text, lambda: _parsed(text))
    return found if found and found.names == names else None


def _parsed(text: str) -> MuscleShares | None:
    try:
        content = json.loads(text)
        shape = content["frames"], len(_QUANTITIES), len(content["names"])
        start, end = map(float, content["span"])
        return MuscleShares(tuple(content["names"]), start, end, unpack(content["shares"], shape))
    except (KeyError, ValueError, TypeError):
        return None
