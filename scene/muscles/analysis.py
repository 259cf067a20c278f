"""Store each line's effort and fatigue through a clip in the .blend, for renders to read."""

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
    """The effort and fatigue of the named lines, between two scene frames."""

    names: tuple[str, ...]
    start: float
    end: float
    shares: Array
    """Values `(frames, quantities, lines)`, at even steps from `start` to `end`."""

    def at(self, quantity: str, frame: float) -> Array:
        """Interpolate each line's `effort` or `fatigue` at a scene frame."""
        last = len(self.shares) - 1
        place = float(np.interp(frame, [self.start, self.end], [0, last]))
        before, after = self.shares[[int(place), min(int(place) + 1, last)]]
        return (before + place % 1 * (after - before))[_QUANTITIES.index(quantity)]


def write(armature: Object, analysis: MuscleShares) -> None:
    own = armature.winded_muscles
    content: dict[str, object] = {"names": analysis.names, "span": [analysis.start, analysis.end]}
    content |= {"frames": len(analysis.shares), "shares": pack(analysis.shares)}
    own.analysis, own.analysed = json.dumps(content), active_action(armature)


def read(armature: Object, names: tuple[str, ...]) -> MuscleShares | None:
    """Return the stored analysis, if it is of these lines and of the action that is playing."""
    own = armature.winded_muscles
    text = own.analysis
    if not text or own.analysed != active_action(armature):
        return None
    found = memo.remembered(armature, "analysis", text, lambda: _parse(text))
    return found if found and found.names == names else None


def _parse(text: str) -> MuscleShares | None:
    try:
        content = json.loads(text)
        shape = content["frames"], len(_QUANTITIES), len(content["names"])
        start, end = map(float, content["span"])
        return MuscleShares(tuple(content["names"]), start, end, unpack(content["shares"], shape))
    except (KeyError, ValueError, TypeError):
        return None
