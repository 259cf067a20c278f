"""The demo boxer as a take, and helpers to level and compare takes."""

from dataclasses import replace
from functools import cache

import numpy as np
from recorded_takes import takes_of

from winded.core import rotation
from winded.core.arrays import Y, Z
from winded.core.contact import detection
from winded.core.motion.boxer import boxing_clip


@cache
def boxing():
    return takes_of([boxing_clip().transformed(rotation.between(Z, Y))], ["Boxer"])[0][:90]


def levelled(take):
    floor = detection.floor_under(take.soles(), take.rate, take.figure.size)
    return replace(take, root=take.root - floor[:, None] * Z)


def turn_between(a, b):
    return np.degrees(rotation.angle(rotation.relative(a, b)))
