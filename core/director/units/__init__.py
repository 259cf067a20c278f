"""The units that come with Winded, and those that users add.

`walk` and `clip` move the whole body, and derive from `mover`. `hands` has reach, pick_up, put_down
and use_tool, which derive from `manual`, and `carry` holds things between those. `idle`, `gaze`,
`fatigue` and `process` are the instructions of those names.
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

BUILT_IN = (Idle, Walk, Reach, PickUp, PutDown, UseTool, Gaze, PlayClip, Fatigue, Process)
EVER_PRESENT = (Breathe, Carry)
"""The units that run throughout every take, with no instruction."""

registered: dict[str, type[Unit]] = {unit.type: unit for unit in BUILT_IN}
