"""Making the body's sag on a figure's own bones."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import rotation
from ...arrays import Array
from ...body.segments import KINDS, PARENTS, pair
from ...fatigue.pose.sag import UPPER
from ...skeleton.embodiment import Embodiment
from ..posture import Posture

# Large turns do not add up, so those along an arm are made one after another.
_STAGES = (
    ("pelvis", "spine", "chest", "head", "clavicle"),
    ("upper_arm",),
    ("forearm",),
    ("hand",),
)
_IN_STAGE = np.array([[kind in stage for kind in KINDS[:UPPER]] for stage in _STAGES])
_LEAST_PLAY = np.radians(0.5)


class Sagging:
    def __init__(self, embodiment: Embodiment):
        self._bones = embodiment.bones
        self._shares = embodiment.shares[:, :UPPER] * _IN_STAGE[:, None]

    def in_world(self, posture: Posture, turns: Array) -> Array:
        """One frame's `Sag.turns`, with no elbow opened past straight."""
        segments, elbows = posture.world[self._bones], pair("forearm")
        bend = rotation.relative(segments[pair("upper_arm")], segments[elbows])
        room = np.maximum(-rotation.to_rotvec(bend)[:, 0], 0) + _LEAST_PLAY
        turns, opening = turns.copy(), turns[elbows, 0]
        turns[elbows, 0] = np.where(opening > 0, room * np.tanh(opening / room), opening)
        turns[1:] = rotation.rotate(segments[list(PARENTS[1:UPPER])], turns[1:])
        return turns

    def turned(self, posture: Posture, turns: Array, freedom: Array) -> Posture:
        """By `turns` in the world, of which each bone makes the share that is its `freedom`."""
        stages = rotation.from_rotvec(freedom[:, None] * (self._shares @ turns))
        return replace(posture, world=rotation.multiply(*stages, posture.world))
