"""The units that come with Winded, and those that users add.

`walk` and `clip` derive from `mover`, and those in `hands` from `manual`.
"""

from __future__ import annotations

from ..unit import Unit
from .carry import Carry
from .clip import PlayClip
from .fatigue import Fatigue
from .gaze import Gaze
from .hands import PickUp, PutDown, Reach, UseTool
from .idle import Breathe, Idle
from .process import Process
from .walk import Walk

BUILT_IN: tuple[type[Unit], ...] = (
    Idle,
    Walk,
    Reach,
    PickUp,
    PutDown,
    UseTool,
    Gaze,
    PlayClip,
    Fatigue,
    Process,
)
EVER_PRESENT: tuple[type[Unit], ...] = (Breathe, Carry)
"""They run throughout every take, untold."""

registered: dict[str, type[Unit]] = {unit.type: unit for unit in BUILT_IN}
