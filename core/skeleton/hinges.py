"""The planes in which elbows and knees bend. Knees bend about +X, and elbows about -X."""

from __future__ import annotations

import numpy as np

from .. import rotation
from ..arrays import Array, X, Z, angle_between, components, cross, dot
from ..signals import smoothstep
from .stance import PAST_STRAIGHT


def bend_normal(frames: Array, up: Array, lower_up: Array, bends: int | Array) -> Array:
    """Find the axis of a limb's bend, as long as the bend's sine, from its bones' directions.

    `frames` are roughly the upper bone's, with Z along `up`. A slight bend against their X is a
    joint that is locked past straight, and not one that is turned round.
    """
    normal = bends * cross(up, lower_up)
    is_against = dot(normal, rotation.rotate(frames, X)) < 0
    is_locked = is_against & (angle_between(up, lower_up) < PAST_STRAIGHT)
    return np.where(is_locked[..., None], -normal, normal)


def knee_normal(frames: Array, up: Array, lower_up: Array) -> Array:
    """Find a moving knee's `bend_normal`, once the thigh's `frames` are calibrated.

    A thigh twists little, so a slight bend off its axis is a bow leg, or noise.
    """
    normal, axis = cross(up, lower_up), rotation.rotate(frames, X)
    is_clear = smoothstep(angle_between(up, lower_up) / PAST_STRAIGHT - 1)[..., None]
    return is_clear * normal + (1 - is_clear) * np.abs(dot(normal, axis))[..., None] * axis


def hinged(frames: Array, lower_up: Array, normal: Array) -> tuple[Array, Array]:
    """Make the frames of a limb's two bones, such that the joint between them is a pure hinge.

    The upper one's `frames` have Z along it.
    """
    upper = turned_to_bend(frames, normal)
    return upper, rotation.aimed(upper, Z, lower_up)


def turned_to_bend(frames: Array, normal: Array) -> Array:
    """Twist `frames` about Z until X is the normal of the limb's bend, wherever that is clear.

    An upper bone need not twist with its joint: Rigify's leaves that to the bones below it.
    """
    x, y, _ = components(rotation.unrotate(frames, normal))
    return rotation.multiply(frames, rotation.from_rotvec(twist_to_bend(x, y)[..., None] * Z))


def twist_to_bend(x: Array, y: Array) -> Array:
    """Find the twist that brings X onto a bend's normal `(x, y, 0)`. It fades where unclear."""
    twist = np.arctan2(y, x)
    is_bent = smoothstep(np.hypot(x, y) / 0.3 - 0.5)
    return twist * is_bent * smoothstep(4 - np.abs(twist) / 0.7)
