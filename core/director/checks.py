"""Validation of the points and rotations that units hand back, from Python or from a program."""

from __future__ import annotations

import reprlib
from typing import Any

import numpy as np

from ..arrays import Array, norm
from ..errors import WindedError

_LARGEST = 1e9  # a number beyond this is a fault, like an infinite one


def numbers(name: str, given: Any, *shape: int) -> Array:
    """Return `given` as finite floats of that shape, or raise an error that calls it `name`."""
    try:
        array = np.array(given)
    except ValueError:
        array = np.array(None)
    if array.dtype.kind not in "iuf" or array.shape != shape or not (abs(array) < _LARGEST).all():
        wanted = f"{' × '.join(map(str, shape))} finite numbers" if shape else "a finite number"
        raise WindedError(f"{name} must be {wanted}, not {reprlib.repr(given)}.")
    return array.astype(float, copy=False)


def quaternion(name: str, given: object) -> Array:
    """Return `given` normalised, or raise an error unless it is nearly a unit quaternion."""
    turn = numbers(name, given, 4)
    if not 0.9 < (length := norm(turn)) < 1.1:
        raise WindedError(f"{name} must be a quaternion of length 1, not {reprlib.repr(given)}.")
    return turn / length
