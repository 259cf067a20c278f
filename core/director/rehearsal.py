"""What a co-simulation leaves: the motion, and all that happened on the way."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .. import rotation
from .pins import Pin
from .posture import Posture
from .scene import Place, Scene


class StepEvent(NamedTuple):
    id: str
    type: str
    step: int


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """Its lists have an entry for each step."""

    postures: Posture
    rate: float
    constraints: Sequence[Mapping[str, Pin]]
    scenes: list[Scene]
    """As each step left it."""
    events: list[StepEvent]
    warnings: list[str]

    def during(self, steps: slice) -> Rehearsal:
        """A stretch of it, with no events."""
        constraints, scenes = self.constraints[steps], self.scenes[steps]
        return Rehearsal(self.postures[steps], self.rate, constraints, scenes, [], [])

    def tracks(self) -> dict[str, Place]:
        """Of the things that move. What is held rides on `postures`, even if those are replaced."""
        first, tracks = self.scenes[0], {}
        changed = {
            thing.name
            for before, after in pairwise(self.scenes)
            if before is not after
            for thing in after.changed_since(before)
        }
        for name in (name for name in first if name in changed):
            things = [scene[name] for scene in self.scenes]
            positions, turns = (
                np.array(part) for part in zip(*(t.place for t in things), strict=True)
            )
            for step, thing in enumerate(things):
                if thing.holder and thing.in_hand:
                    bone = self.postures.figure.bone(thing.holder)
                    hand = Place(self.postures.heads[step, bone], self.postures.world[step, bone])
                    positions[step], turns[step] = hand.times(thing.in_hand)
            tracks[name] = Place(positions, rotation.continuous(turns))
        return tracks
