"""Fatigue as keyed custom properties of the armature, for drivers. They need no Winded to play."""

from __future__ import annotations

import numpy as np
from bpy.types import Object

from ...core import signals
from ...core.arrays import Array
from ...core.fatigue.settings import JOINT_NAMES
from ...core.fatigue.solve.history import History
from ..actions import keys
from ..actions.tracks import Track

_TOLERANCE = 0.002  # of the range from 0 to 1; a closer fit only adds keys
_OF_BODY = {
    "winded_fatigue": "The mean of the joints' fatigue",
    "winded_exertion": "How short of breath the character is",
    "winded_breath": "How full the lungs are",
}
_OF_JOINTS = {f"winded_fatigue_{joint}": "This joint's fatigue" for joint in JOINT_NAMES}
_TIPS = _OF_BODY | _OF_JOINTS


def key(result: Track, history: History, lungs: Array, *, with_joints: bool) -> None:
    """Key the body's readouts into `result`, and each joint's too if `with_joints`."""
    values = [history.fatigue.mean(axis=1), history.exertion, (lungs + 1) / 2]
    values += list(history.fatigue.T) if with_joints else []
    is_cyclic = any(m.type == "CYCLES" for curve in result.curves for m in curve.modifiers)
    for name, column in zip(_TIPS, values, strict=False):
        rows = signals.thinned(np.column_stack([column]), _TOLERANCE)
        curve = result.curve(_path(name), 0)
        keys.write(curve, keys.sampled(history.frames[rows], column[rows]))
        if is_cyclic and not curve.modifiers:
            curve.modifiers.new("CYCLES")


def prepare(armature: Object, result: Track) -> None:
    """Give the armature the properties that `result` keys."""
    paths = {curve.data_path for curve in result.curves}
    for name, tip in _TIPS.items():
        if _path(name) in paths and not isinstance(armature.get(name), float):
            armature[name] = 0.0
            armature.id_properties_ui(name).update(min=0.0, max=1.0, default=0.0, description=tip)
            armature.property_overridable_library_set(_path(name), True)


def clear(armature: Object) -> None:
    """Zero the readouts, since a fresh action keys none and would keep the last values."""
    for name in _TIPS:
        if isinstance(armature.get(name), float):
            armature[name] = 0.0


def _path(name: str) -> str:
    return f'["{name}"]'
