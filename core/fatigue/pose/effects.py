"""Where the effects of fatigue on the upper body are put together. Add a new one here.

The bake calls this with a whole clip, and the director with one moment.
"""

from __future__ import annotations

from ... import rotation
from ...arrays import Array
from ...body.motion import Motion
from ...body.segments import TIRING
from ..settings import Settings
from . import load_posture, secondary_motion


def upper_body_turns(
    source: Motion,
    weakness: Array,
    deviation: Array,
    loads: Array | None,
    breath: Array,
    settings: Settings,
) -> Array:
    """Add slump, the posture under loads and breath to the dynamics' `deviation`, as `Sag.turns`.

    `weakness` is `(frames, joints)` by `ALL_JOINTS`, and `loads` are shares of the body's mass.
    """
    trunk = secondary_motion.slump(source, weakness, deviation, settings.slump)
    if loads is not None:
        trunk += load_posture.under(loads, source, weakness)
    turns = secondary_motion.with_hanging_arms(source, trunk + settings.breath * breath)
    turns[:, TIRING] += deviation
    return turns


def hold_pelvis(source: Motion, turns: Array, shares: Array) -> Array:
    """Hand a share of the pelvis's turn, for each frame, on to the spine."""
    tilt, turns = turns[:, 0] * shares[:, None], turns.copy()
    turns[:, 0] -= tilt
    turns[:, 1] += rotation.unrotate(source.rotations[:, 0], tilt)
    return turns
