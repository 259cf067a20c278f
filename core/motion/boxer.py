"""The demo character's eight seconds of shadow boxing."""

from __future__ import annotations

import numpy as np

from .. import euler, rotation
from ..arrays import Array, X, Y, Z
from ..signals import smoothstep
from ..skeleton.clip import Clip
from .puppet import LIMBS, MIRROR, RATE, Puppet

_SECONDS = 8  # a whole number of bounces and weaves, so that the clip loops
_PUNCHES = {"L": (0.8, 2.0, 2.5, 4.4, 5.9, 6.9), "R": (3.0, 4.85, 6.35)}  # when each lands, in s
_GUARD = {"L": (0.11, -0.36, 1.43), "R": (-0.09, -0.25, 1.42)}  # m: the fists before the chin
_TARGET = (0.0, -0.9, 1.47)  # m: an opponent's chin
_FEET = {"L": ((0.12, -0.24, 0.08), -0.35), "R": ((-0.17, 0.22, 0.08), -0.9)}  # place and heading


def boxing_clip() -> Clip:
    time = np.arange(round(_SECONDS * RATE) + 1) / RATE
    thrown = {side: _punch(time[:, None] - hits).sum(axis=1) for side, hits in _PUNCHES.items()}
    bounce, weave = np.sin(2 * np.pi * 1.5 * time), np.sin(2 * np.pi * 0.375 * time)
    sway = np.column_stack([0.035 * weave, -0.05 * (thrown["L"] + thrown["R"]), 0.014 * bounce])
    root = sway + 0.875 * Z
    twist = 0.05 * weave - 0.3 * thrown["L"] + 1.0 * thrown["R"]
    lean = 0.02 * bounce + 0.08 * (thrown["L"] + thrown["R"])
    world = {
        "pelvis": _facing(-0.6 + 0.45 * twist, 0.05),
        "spine": _facing(-0.55 + 0.7 * twist, 0.13 + lean / 2),
        "chest": _facing(-0.45 + twist, 0.2 + lean),
        "neck": _facing(-0.25 + 0.5 * twist, 0.25),
        "head": _facing(-0.1 + 0.15 * twist, 0.12),
    }
    puppet = Puppet(root, world)
    for side, mirror in MIRROR.items():
        clavicle, _, forearm, hand, _, _, foot, toe = (f"{part}.{side}" for part in LIMBS)
        out = thrown[side][:, None]
        world[clavicle] = rotation.multiply(
            world["chest"], _facing(-mirror[0] * (0.15 + 0.2 * thrown[side]), 0)
        )
        fist = (1 - out) * (sway + _GUARD[side]) + out * _TARGET
        elbow = mirror * X * (0.25 + 0.7 * out) - Z
        puppet.reach(hand, fist, elbow, -mirror[0] * Z)
        world[hand] = world[forearm]
        place, heading = _FEET[side]
        world[foot] = world[toe] = _facing(np.full(len(time), heading), 0)
        puppet.reach(foot, np.array(place), rotation.rotate(world[foot], -Y), X)
    return puppet.clip()


def _punch(since_landing: Array) -> Array:
    """A punch's extension, from 0 in the guard to 1 on the target: fast out, slower back."""
    return smoothstep(1 + since_landing / 0.2) * smoothstep(1 - since_landing / 0.3)


def _facing(heading: Array, lean: Array | float) -> Array:
    return euler.to_rotations(np.column_stack(np.broadcast_arrays(heading, lean)), "ZX")
