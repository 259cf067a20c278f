"""An exercise script: one repetition as key postures, and the interpolation between them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .. import rotation
from ..arrays import Array, unit
from ..errors import WindedError, unknown
from ..libraries import loading
from ..skeleton.roles import other_side
from . import joints

TOLERANCE = np.radians(10)  # of an important joint, unless the script gives another
# Limits that bound the time and the memory that a script can ask for.
MOST_POSTURES = 1000
LONGEST_SECONDS = 3600.0
MOST_REPETITIONS = 1000


@dataclass(frozen=True, eq=False)
class ScriptPosture:
    """A key posture. Its lengths are metres on a grown person."""

    name: str
    time: float
    """Seconds from the start of the repetition."""
    angles: Array
    """The values of all `joints.ANGLES`, in radians."""
    important: dict[str, float] = field(default_factory=dict)
    """The joints that are judged here, each with the error that still counts as right."""
    planted: tuple[bool, bool] = (True, True)
    """Whether the left and the right foot are on the floor."""
    lift: float = 0.0
    """The height of the whole body above the floor."""
    place: tuple[float, float] = (0.0, 0.0)
    """The pelvis's travel to the left and forward. Planted feet overrule it."""

    def mirrored(self) -> ScriptPosture:
        return replace(
            self,
            angles=joints.mirrored(self.angles),
            important={other_side(joint): limit for joint, limit in self.important.items()},
            planted=self.planted[::-1],
            place=(-self.place[0], self.place[1]),
        )


@dataclass(frozen=True, eq=False)
class Script:
    """One repetition of an exercise."""

    name: str
    postures: tuple[ScriptPosture, ...]
    """The key postures, in the order of their times."""
    repetitions: int = 1
    """The number of repetitions that the demonstration had."""
    start: float = 0.0
    """The seconds into the demonstration at which this repetition began."""

    def __post_init__(self) -> None:
        if not 2 <= len(self.postures) <= MOST_POSTURES:
            raise WindedError(
                f"An exercise needs from 2 to {MOST_POSTURES} key postures, and '{self.name}' has"
                f" {len(self.postures)}; give at least its start and its end."
            )
        for before, after in zip(self.postures, self.postures[1:], strict=False):
            if not after.time > before.time:
                raise WindedError(
                    f"The posture '{after.name}' at {after.time:g} s does not come after"
                    f" '{before.name}' at {before.time:g} s; give it a later time."
                )
        for joint in {joint for posture in self.postures for joint in posture.important}:
            if joint not in joints.JOINTS:
                raise unknown("joint", joint, joints.JOINTS)

    @cached_property
    def times(self) -> Array:
        return np.array([posture.time for posture in self.postures])

    @cached_property
    def angles(self) -> Array:
        """The key postures' angles, `(postures, angles)`."""
        return np.array([posture.angles for posture in self.postures])

    @property
    def seconds(self) -> float:
        return float(self.times[-1] - self.times[0])

    @property
    def important(self) -> tuple[str, ...]:
        """The joints that are important in any posture."""
        return tuple(j for j in joints.JOINTS if any(j in p.important for p in self.postures))

    def angles_at(self, times: ArrayLike) -> Array:
        """Interpolate the coach's `(times, angles)`, holding the first and the last posture."""
        return angles_between(self.times, self.angles, np.asarray(times, float))

    def mirrored(self) -> Script:
        return replace(self, postures=tuple(posture.mirrored() for posture in self.postures))


def angles_between(keys: Array, angles: Array, times: Array) -> Array:
    """Interpolate joint angles that are given at the times `keys`."""
    between = joints.from_turns(turns_between(keys, joints.to_turns(angles), times))
    pelvis = joints.COLUMNS["pelvis"]  # it may turn right round
    between[..., pelvis] = through_keys(keys, angles[:, pelvis], times)
    return between


def turns_between(keys: Array, turns: Array, times: Array) -> Array:
    """Interpolate rotations, the shortest way from each key to the next."""
    return unit(through_keys(keys, rotation.continuous(turns), times))


def through_keys(keys: Array, values: Array, times: Array) -> Array:
    """Interpolate `values` by a smooth curve that never overshoots, and rests at both ends."""
    with loading("SciPy"):
        from scipy.interpolate import PchipInterpolator

    held = np.concatenate([values[:1], values, values[-1:]])
    with np.errstate(over="ignore"):
        curve = PchipInterpolator(np.r_[keys[0] - 1, keys, keys[-1] + 1], held)
    return curve(np.clip(times, keys[0], keys[-1]))
