"""A hand's own geometry. With no rotation its fingers point down, and its palm faces the body."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ... import rotation
from ...arrays import Array, X, Z, cross, norm, unit
from ...skeleton.figure import Figure
from ..posture import Posture
from ..scene import Place

HANDS = ("hand.L", "hand.R")
_ALONG, _BEFORE = 0.07, 0.025  # metres from the wrist to what a grown hand holds
_TO_KNUCKLES = 0.8
_FIST = {"thumb": (20, 25, 30)} | dict.fromkeys(("index", "middle", "ring", "little"), (65, 80, 50))


def leftward(role: str) -> float:
    return 1.0 if role.endswith(".L") else -1.0


def shoulder(posture: Posture, role: str) -> Array:
    """Where the arm of that hand begins."""
    return posture.position(role.replace("hand", "upper_arm"))


def palm(figure: Figure, role: str) -> Array:
    """In the hand's frame: the point that meets a grip."""
    knuckle, along = figure.roles.get(f"middle1{role[-2:]}"), _ALONG * figure.size
    if knuckle is not None:
        along = _TO_KNUCKLES * float(
            norm(figure.standing[knuckle] - figure.standing[figure.bone(role)])
        )
    return along * (_BEFORE / _ALONG * facing(role) - Z)


def facing(role: str) -> Array:
    """In the hand's frame: where its palm faces."""
    return -leftward(role) * X


def placed(figure: Figure, role: str, point: Array, fingers: Array, faces: Array) -> Place:
    """The wrist of a hand whose palm is at `point`."""
    fingers, faces = np.broadcast_arrays(fingers, faces)
    turn = rotation.from_axes(-fingers, -leftward(role) * faces)
    return Place(point - rotation.rotate(turn, palm(figure, role)), turn)


def curled(posture: Posture, role: str, closure: float, weight: float) -> Posture:
    """With any fingers that share of the way to `closure`, which is 0 when flat and 1 in a fist."""
    bones, bends = _fist(posture.figure, role)
    if not bones or weight <= 0:
        return posture
    fist = rotation.from_rotvec(closure * bends)
    wanted = rotation.multiply(posture.rotation(role)[..., None, :], fist)
    world = posture.world.copy()
    if weight < 1:
        wanted = rotation.slerp(world[..., bones, :], wanted, weight)
    world[..., bones, :] = wanted
    return replace(posture, world=world)


@lru_cache(maxsize=8)
def _fist(figure: Figure, role: str) -> tuple[list[int], Array]:
    """The knuckles, and their rotation vectors in the hand's frame."""
    bones, bends = [], []
    for digit, degrees in _FIST.items():
        names = (f"{digit}{number}{role[-2:]}" for number in (1, 2, 3))
        own = [figure.roles[name] for name in names if name in figure.roles]
        along = figure.offsets[own[1]] if len(own) > 1 else -Z
        bones += own
        bends += [
            angle * unit(cross(along, facing(role))) for angle in np.cumsum(degrees)[: len(own)]
        ]
    return bones, np.radians(bends)
