"""Constraints on hands and feet, and the real-time solver that meets them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from numbers import Real

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, cross, dot, norm, unit
from ..errors import WindedError
from .checks import numbers, quaternion
from .posture import Posture

_EASY_REACH = 0.97  # of the arm's length, where the trunk begins to help
_MOST_HELP = 0.5  # radians that the trunk bends for that, at most


@dataclass(frozen=True, eq=False)
class Pin:
    """An IK goal for a wrist or an ankle, held whatever other units do until it is removed."""

    role: str
    position: Array
    rotation: Array | None = None
    weight: float = 1.0
    """The share of the way to the goal, from 0 to 1."""
    pole: Array | None = None
    """The direction in the world in which the elbow or knee should point."""
    parent: str | None = None
    """The role in whose frame `position` and `rotation` are, in place of the world's."""

    def __post_init__(self) -> None:
        """Check and convert the values, which may be tuples or Blender's vectors too."""
        keep = partial(object.__setattr__, self)
        keep("position", numbers("A pin's position", self.position, 3))
        if self.rotation is not None:
            keep("rotation", quaternion("A pin's rotation", self.rotation))
        if self.pole is not None:
            keep("pole", numbers("A pin's pole", self.pole, 3))
        if not (isinstance(self.weight, Real) and -TINY <= self.weight <= 1 + TINY):
            raise WindedError(f"A pin's weight must be from 0 to 1, not {self.weight!r}.")


def goal_of(pin: Pin, posture: Posture) -> tuple[Array, Array | None]:
    """Return a pin's position and rotation in the world, at full weight."""
    if pin.parent is None:
        return pin.position, pin.rotation
    base = posture.rotation(pin.parent)
    position = posture.position(pin.parent) + rotation.rotate(base, pin.position)
    return position, None if pin.rotation is None else rotation.multiply(base, pin.rotation)


def firmness(pins: Iterable[Pin]) -> float:
    """Return the greatest weight with which a hand is pinned in the world.

    The path of such a hand was planned for the trunk as it is, so others should leave that alone.
    """
    weights = (pin.weight for pin in pins if pin.role.startswith("hand") and not pin.parent)
    return min(max(weights, default=0.0), 1.0)


def solve(posture: Posture, pins: Iterable[Pin]) -> Posture:
    """Meet the pins by two-bone IK, bending the trunk where an arm is too short."""
    pins = [pin for pin in pins if pin.weight > 0]
    free, riding = [pin for pin in pins if not pin.parent], [pin for pin in pins if pin.parent]
    goals = [_blended_goal(posture, pin) for pin in free]
    for pin, (position, _) in zip(free, goals, strict=True):
        if pin.role.startswith("hand"):
            posture = _lean_into_reach(posture, pin.role, position)
    for pin, goal in zip(free, goals, strict=True):
        posture = posture.reaching(pin.role, *goal, pin.pole, pin.weight)
    for pin in riding:
        posture = posture.reaching(pin.role, *_blended_goal(posture, pin), pin.pole, pin.weight)
    return posture


def _blended_goal(posture: Posture, pin: Pin) -> tuple[Array, Array | None]:
    """Blend from where the limb is to its pin's goal, by the pin's weight."""
    position, turn = goal_of(pin, posture)
    if pin.weight >= 1:
        return position, turn
    now = posture.position(pin.role)
    if turn is not None:
        turn = rotation.slerp(posture.rotation(pin.role), turn, pin.weight)
    return now + pin.weight * (position - now), turn


def _lean_into_reach(posture: Posture, role: str, goal: Array) -> Posture:
    """Bend the trunk towards a goal that the arm cannot reach with ease."""
    shoulder, elbow, wrist = (posture.heads[bone] for bone in posture.figure.limb(role))
    length = float(norm(elbow - shoulder) + norm(wrist - elbow))
    easy = max(_EASY_REACH * length, float(norm(wrist - shoulder)))
    lacking = float(norm(goal - shoulder)) - easy
    if lacking <= 0:
        return posture
    lacking *= np.tanh(lacking / ((1 - _EASY_REACH) * length))  # so that it begins gently
    lever = shoulder - posture.heads[posture.figure.spine].mean(axis=0)
    axis = cross(lever, unit(goal - shoulder))
    angle = lacking * norm(axis) / (dot(axis, axis) + 0.05 * dot(lever, lever) + TINY)
    return posture.bent(unit(axis) * _MOST_HELP * np.tanh(angle / _MOST_HELP))
