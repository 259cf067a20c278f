"""What a motion graph holds."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import signals
from ..arrays import Array
from ..skeleton.take import Take
from .moves import Moves, only
from .states import IDLE

RATE = 30.0


@dataclass(frozen=True)
class LibraryClip:
    """A clip of the library, on its way into a graph."""

    name: str
    take: Take
    """On any figure, and over any floor."""
    state: str = ""
    """Such as `walk`, or `walk to run`. If empty, it is guessed."""
    is_cut: bool = False
    """Whether it is a long take, to be cut into segments that each get a state."""


@dataclass(frozen=True)
class Variant:
    """A clip's frames in the graph."""

    name: str
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Graph:
    take: Take
    """All the variants end to end, at `RATE`, on a floor at height 0."""
    contacts: Array
    """`(frames, 2, 2)`: whether each of the figure's sole points is planted."""
    variants: tuple[Variant, ...]
    states: tuple[str, ...]
    labels: Array
    """`(frames,)`: an index into `states`."""
    transitions: Array
    """`(n, 2)`: a frame that was about to play, and one that may play in its place."""
    distances: Array
    """`(n,)`: how unlike those two are. Beyond `threshold`, the transition is interpolated."""
    threshold: float
    left_out: dict[str, str]
    """Why, by the clip's name."""

    @cached_property
    def owners(self) -> Array:
        """By frame: an index into `variants`."""
        return np.repeat(np.arange(len(self.variants)), [v.stop - v.start for v in self.variants])

    @cached_property
    def moves(self) -> Moves:
        return Moves.of(self.variants, self.transitions, self.distances / self.threshold)

    @cached_property
    def main(self) -> Array:
        """By gate: whether it is in the main part, where every gate leads to every other."""
        return self.moves.largest_cycle(np.isfinite(self.moves.mismatch))

    @cached_property
    def is_reachable(self) -> Array:
        """By gate, from the main part."""
        return np.isfinite(self.moves.tree(self.moves.cut_costs, only(self.main)).costs)

    @cached_property
    def can_return(self) -> Array:
        """By gate, to the main part."""
        tree = self.moves.tree(self.moves.cut_costs, only(self.main), is_inward=True)
        return np.isfinite(tree.costs)

    @property
    def can_stand(self) -> bool:
        """Whether it can stop, and go on again."""
        return IDLE in self.states and self.is_in_main(self.states.index(IDLE))

    def is_within(self, label: int) -> Array:
        """By move: whether it plays nothing but this state."""
        return self.moves.totals(self.labels != label) == 0

    def is_in_main(self, label: int) -> bool:
        return bool(self.main[self.labels[self.moves.gates] == label].any())

    def stretches(self, label: int) -> Array:
        """`(n, 2)`: where each unbroken run of a state's frames starts and stops."""
        starts, stops = signals.runs(np.where(self.labels == label, self.owners, -1))
        return np.column_stack([starts, stops])[self.labels[starts] == label]
