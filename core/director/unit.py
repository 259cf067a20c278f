"""What a unit is, what it sees, and what it hands back: the paper's Motion Model Unit.

All of `Unit`, `State` and `Step` is public for good. Of `Character`, and of the postures, scenes,
things and instructions that they lead to, only what `docs/units.md` names is.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from ..arrays import Array
from ..body.model import Physique
from ..graph.model import Graph
from ..signals import smootherstep
from ..skeleton.figure import Figure
from ..skeleton.take import Take
from . import pins
from .changes import Change
from .pins import Pin
from .posture import Posture
from .scene import Scene

if TYPE_CHECKING:
    from .instructions import Instruction

LEGS, PLACE = "legs", "place"
"""Claims, besides the hands' roles: to move the body elsewhere, and to have it stay."""
EYES = "eyes"
"""The claim of a unit that aims the head, which later ones should then leave as it is."""
BUSY = "the body is busy; give the instruction before it an end"


@dataclass(frozen=True, eq=False)
class Character:
    """What holds for a whole run."""

    figure: Figure
    rate: float
    graph: Graph
    """On this figure, with its floor at height 0."""
    clips: Mapping[str, Take] = field(default_factory=dict)
    """Those that instructions name, on this figure and with their floor at height 0."""
    paths: Mapping[str, Array] = field(default_factory=dict)
    """`(n, 2)` ground points of the curves that instructions name."""
    physique: Physique = field(default_factory=Physique)
    seed: int = 0
    allows_programs: bool = False
    """Whether the user has agreed that instructions may start other programs."""
    presets: Path | None = None
    """The folder of the user's own fatigue presets."""


@dataclass(frozen=True, eq=False)
class State:
    time: float
    """Seconds since the take began."""
    elapsed: float
    """Seconds since this instruction did."""
    stopping: float | None
    """Seconds since it was aborted, if it has been."""
    initial: Posture
    """How the last step ended."""
    current: Posture
    """What the units before this one have made of this step."""
    constraints: Mapping[str, Pin]
    scene: Scene
    course: Posture
    """The whole body's motion from this step on, under all units. It stays in the last pose."""
    claims: frozenset[str]
    """Those of the other running units."""
    errand: Array | None = None
    """In `assign`: the point at which the next instruction that takes turns will work."""

    @cached_property
    def constrained(self) -> Posture:
        """`current`, with the constraints met."""
        return pins.solve(self.current, self.constraints.values())


@dataclass(frozen=True, eq=False)
class Step:
    posture: Posture
    constraints: Mapping[str, Pin | None] = field(default_factory=dict)
    """By name. One lasts, even beyond its unit, until that name is given `None`."""
    changes: Sequence[Change] = ()
    events: Sequence[str] = ()
    done: bool = False
    warnings: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Departure(Step):
    """How Winded's own units move the whole body."""

    course: Posture | None = None
    """A new `State.course`, from this step on."""


class Unit:
    """One is made for each instruction. Only `type` and `step` must be given."""

    type: ClassVar[str]
    priority: float = 50
    """Units run in rising order, each on the posture of the one before."""
    keys: ClassVar[tuple[str, ...]] = ()
    """What its instructions may hold, besides id, type, target, start, end and duration."""
    events: ClassVar[tuple[str, ...]] = ()
    """Those that it raises, besides start and end."""
    blend_seconds: float = 0.5
    takes_turns: bool = False
    """Whether, with no start given, it waits for earlier such instructions to begin."""
    keeps_time: bool = False
    """Whether it sees to its own duration, and is not to be aborted after it."""
    is_open_ended: bool = False
    """Whether it goes on until it is aborted, or until the take ends."""
    claims: frozenset[str] = frozenset()
    """What it is using now: `LEGS`, `PLACE`, `EYES`, `hand.L` or `hand.R`."""

    character: Character
    instruction: Instruction

    def initialise(self, scene: Scene) -> None:
        """Before the run, with `character` and `instruction` set: the time to refuse bad input."""

    def works_at(self, scene: Scene) -> Array | None:
        """The point that must be within reach, so that a walk before it stops in a good place."""
        return None

    def prerequisites(self, state: State) -> str | None:
        """Why it cannot begin yet, such as "the hand is not free". `None` if it can."""
        return None

    def assign(self, state: State) -> None:
        """Its instruction begins."""

    def step(self, state: State) -> Step:
        raise NotImplementedError("a unit needs a step method")

    def abort(self, state: State) -> None:
        """Its end has come. It is stepped on until it has blended out, and says that it is done."""

    def close(self) -> None:
        """After the run, however that ended."""

    def weight(self, state: State) -> float:
        """It eases from 0 to 1 after the start, and back after an abort."""
        rising = smootherstep(state.elapsed / self.blend_seconds)
        return float(rising * smootherstep(1 - (state.stopping or 0) / self.blend_seconds))

    def has_faded(self, state: State) -> bool:
        return (state.stopping or 0) >= self.blend_seconds
