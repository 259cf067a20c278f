"""Arrays of values from 0 to 1 as short text, to be kept in a .blend. Each value takes a byte."""

from __future__ import annotations

import base64
import zlib

import numpy as np

from ..arrays import Array

_STEPS = 255  # what one byte holds


def pack(shares: Array) -> str:
    """Quantize, compress and encode values from 0 to 1."""
    steps = np.rint(shares.clip(0, 1) * _STEPS).astype("u1")
    return base64.b64encode(zlib.compress(steps.tobytes())).decode()


def unpack(text: str, shape: tuple[int, ...]) -> Array:
    """Decode packed values. Raise `ValueError` for anything but an array of that shape."""
    try:
        steps = np.frombuffer(zlib.decompress(base64.b64decode(text)), "u1")
    except zlib.error as error:
        raise ValueError(error) from None
    return steps.reshape(shape) / np.float32(_STEPS)
