"""Easing for units, which cannot see what comes next."""

from __future__ import annotations

from math import exp

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array


class Spring:
    """A critically damped spring, on which even a goal that jumps makes no step in velocity.

    It starts settled on its first goal, and trails a moving one by `2 / frequency` seconds.
    """

    def __init__(self, frequency: float, rate: float):
        self._pace, self._decay = frequency / rate, exp(-frequency / rate)
        self._state: tuple[Array, Array] | None = None

    def follow(self, goal: ArrayLike) -> Array:
        """Advance one step towards `goal`, and return the new value."""
        goal = np.array(goal, float)
        value, speed = self._state or (goal, 0 * goal)
        gap = value - goal
        drift = speed + self._pace * gap
        self._state = goal + (gap + drift) * self._decay, (speed - self._pace * drift) * self._decay
        return self._state[0]
