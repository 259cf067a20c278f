"""Store a bake's `History` on its action, to be shown long after the bake."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core import signals
from ...core.fatigue.settings import JOINT_NAMES
from ...core.fatigue.solve.history import History
from ...core.formats.shares import pack, unpack
from .. import memo
from ..actions import nla
from ..actions.sources import active_action
from ..storage.notes import Note
from . import previews

_HISTORY = Note("winded_history", version=1)
_MOST_LOAD = 2.0  # of a joint's strength: the top of the stored range
_FRAME_TOLERANCE = 0.05  # frames; evenly spaced ones are stored as their two ends


def write(result: Action, history: History) -> None:
    corners = signals.thinned(history.frames[:, None], _FRAME_TOLERANCE)
    shares = history.load / _MOST_LOAD, history.fatigue, history.capacity
    _HISTORY.write(
        result,
        {
            "bones": history.bones,
            "rows": corners.tolist(),
            "frames": history.frames[corners].tolist(),
            "exhaustion": [t if t < np.inf else None for t in history.time_to_exhaustion.tolist()],
            "exertion": pack(history.exertion),
            "shares": pack(np.stack(shares).swapaxes(1, 2)),  # along time, they compress well
        },
    )


def playing_result(armature: Object) -> Action | None:
    """Find the active action, or else the top layer's, if it has a history."""
    layers = [strip.action for strip in nla.layers(armature) if not strip.mute]
    action = active_action(armature) or (layers[-1] if layers else None)
    return action if _HISTORY.is_on(action) else None


def read(armature: Object) -> History | None:
    """Read the playing result's history. None also if it is damaged, or newer than this Winded."""
    if (result := playing_result(armature)) is None:
        return None
    text = result[_HISTORY.key]
    return memo.remembered(armature, "history", text, lambda: _HISTORY.read(result, _parse))


def on_show(armature: Object) -> History | None:
    """Get the preview's history while that is on, and else the result's."""
    preview = previews.of(armature)
    return preview.history if preview else read(armature)


def _parse(**stored: Any) -> History | None:
    count, joints = stored["rows"][-1] + 1, len(JOINT_NAMES)
    load, fatigue, capacity = unpack(stored["shares"], (3, joints, count)).swapaxes(1, 2)
    history = History(
        np.interp(np.arange(count), stored["rows"], stored["frames"]),
        load * _MOST_LOAD,
        fatigue,
        capacity,
        unpack(stored["exertion"], (count,)),
        np.array([np.inf if t is None else t for t in stored["exhaustion"]], float),
        [(str(bone), bool(is_tip)) for bone, is_tip in stored["bones"]],
    )
    return history if len(history.bones) == len(history.time_to_exhaustion) == joints else None
