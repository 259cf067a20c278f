"""What a bake is told beyond its settings: keyed values, and the clip's place in time."""

from __future__ import annotations

from dataclasses import dataclass

from ...arrays import Array

LIMBS = ("trunk", "arm.L", "arm.R", "leg.L", "leg.R")


@dataclass(frozen=True)
class Conditions:
    """Arrays over frames are at the source's."""

    floor: Array | None = None
    """`(frames,)`: the fatigue, in place of the one value in the settings."""
    influence: Array | None = None
    """`(frames, limbs)`, from 0 to 1: how much of its fatigue each of `LIMBS` shows."""
    start: Array | None = None
    """By `ALL_JOINTS`: the fatigued share that an earlier action left."""
    resting: Array | None = None
    """`(frames,)`: whether it is a rest, in which joints recover whatever pose they hold."""
    period: float | None = None
    """The seconds after which the source repeats, if the result is to do the same."""
