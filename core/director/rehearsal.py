"""The result of a co-simulation: the motion, and all that happened on the way."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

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
    """A simulated take. Its postures, constraints and scenes have an entry for each step."""

    postures: Posture
    rate: float
    constraints: Sequence[Mapping[str, Pin]]
    scenes: list[Scene]
    """The scene as each step left it."""
    events: list[StepEvent]
    warnings: list[str]

    def during(self, steps: slice) -> Rehearsal:
        """Cut out a stretch of steps, with no events or warnings."""
        constraints, scenes = self.constraints[steps], self.scenes[steps]
        return Rehearsal(self.postures[steps], self.rate, constraints, scenes, [], [])

    def tracks(self) -> dict[str, Place]:
        """Return the place at each step of every thing that moves.

        What is held rides on `postures`, even if those have been replaced.
        """
        steps = (pair for pair in pairwise(self.scenes) if pair[0] is not pair[1])
        changed = {thing.name for before, after in steps for thing in after.changed_since(before)}
        tracks = {}
        for name in (name for name in self.scenes[0] if name in changed):
            things = [scene[name] for scene in self.scenes]
            positions, turns = Place.stacked(thing.place for thing in things)
            for step, thing in enumerate(things):
                if thing.holder and thing.in_hand:
                    hand = Place.of(self.postures, thing.holder).at(step)
                    positions[step], turns[step] = hand.times(thing.in_hand)
            tracks[name] = Place(positions, rotation.continuous(turns))
        return tracks
