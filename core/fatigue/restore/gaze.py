"""Keeping the eyes on the source's line, or on an object, as the trunk gives."""

from __future__ import annotations

import numpy as np

from ... import rotation, signals
from ...arrays import TINY, Array, X, Y, Z, angle_between, cross, norm, unit
from ...skeleton.take import Take
from ..settings.dials import Dial

_NECK_SHARE = 0.35  # of the turn, made at the base of the neck: the head juts out and tips up
_RANGE = np.radians(92)  # of a head on its chest: a neck's own, and some for the eyes
_CUSHION = np.radians(10)  # over which it eases into that limit
_BEHIND = np.radians([170, 125])  # from the chest's front: what is further round is let go of
_ONLY_IF_TOLD = 8  # with nothing to look at, the eyes keep `gaze` to this power of their line
_DROP = np.radians(45)  # at a Head Drop and a weakness of 1
_LOOKING = 0.0, 0.25  # of keyed Gaze, over which the eyes come round to an object
_PASSES = 2  # a head that turns also moves, which changes the way to a near object


def kept_share(gaze: Dial, attention: Array | float) -> Array | float:
    """Find how much of the eyeline is kept, for how far there is something to look at."""
    idle = gaze**_ONLY_IF_TOLD
    return idle + (gaze - idle) * attention


def looking(gaze: Dial) -> Dial:
    """Find how far the eyes keep to an object: wholly, but where keys take Gaze down to 0."""
    highest = np.max(gaze)
    return signals.eased(np.asarray(gaze / highest), _LOOKING) if highest else 0.0


def keep_eyeline(tired: Take, fresh: Take, shares: Array) -> Take:
    """Face the head back along the source's line, by a share for each frame. It may still loll."""
    if not (tired.figure.neck and shares.any()):
        return tired
    head, own = (take.world[:, take.figure.neck[-1]] for take in (tired, fresh))
    facing = rotation.slerp(
        rotation.aimed(head, -Y, rotation.rotate(own, -Y)), own, shares**_ONLY_IF_TOLD
    )
    return _turn_head(tired, fresh, rotation.slerp(head, facing, shares))


def drop_head(tired: Take, fresh: Take, amounts: Array) -> Take:
    """Nod the head down by an amount for each frame, or back by one below 0."""
    if not (tired.figure.neck and amounts.any()):
        return tired
    nods = rotation.from_rotvec(np.outer(_DROP * amounts, X))
    return _turn_head(tired, fresh, rotation.multiply(tired.world[:, tired.figure.neck[-1]], nods))


def look_at(tired: Take, fresh: Take, places: Array, shares: Array) -> Take:
    """Face the head towards `(frames, 3)` places, by a share for each frame."""
    figure, start = tired.figure, tired.world[:, tired.figure.bone("head")]
    for _ in range(_PASSES if figure.neck else 0):
        way = unit(places - figure.skull(tired.world, tired.heads)[:, 0])
        ahead = rotation.rotate(tired.world[:, figure.back[-1]], -Y)
        # A head cannot follow a thing round its back, and must not flip as that passes behind.
        is_seen = signals.rounded(
            signals.eased(angle_between(way, ahead), _BEHIND), round(tired.rate / 8)
        )
        # Turned first about the vertical, so that looking aside does not roll it.
        level = unit(cross(Z, rotation.rotate(start, -Y)))
        turned = rotation.multiply(rotation.between(level, cross(Z, way) + TINY * level), start)
        tired = _turn_head(
            tired, fresh, rotation.slerp(start, rotation.aimed(turned, -Y, way), shares * is_seen)
        )
    return tired


def _turn_head(tired: Take, fresh: Take, wanted: Array) -> Take:
    """Give the head the `wanted` rotations, as far as the neck's range allows."""
    figure, world = tired.figure, tired.world.copy()
    # A neck bone that carries the arms, as in 3ds Max, belongs to the chest.
    neck = [bone for bone in figure.neck if not figure.carried[bone, figure.roles["hand.L"]]]
    chest, head = figure.back[-1], figure.neck[-1]
    bend = rotation.to_rotvec(rotation.relative(world[:, chest], wanted))
    own = rotation.angle(rotation.relative(fresh.world[:, chest], fresh.world[:, head]))
    excess = np.maximum(norm(bend) - np.maximum(own, _RANGE - _CUSHION), 0)
    bend *= (1 - (excess - _CUSHION * np.tanh(excess / _CUSHION)) / (norm(bend) + TINY))[:, None]
    reached = rotation.multiply(world[:, chest], rotation.from_rotvec(bend))
    turn = rotation.turn_from(world[:, head], reached)
    shares = np.linspace(1, _NECK_SHARE, len(neck))[::-1, None]
    world[:, neck] = rotation.multiply(rotation.from_rotvec(shares * turn[:, None]), world[:, neck])
    return tired.posed(world)
