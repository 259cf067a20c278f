"""Two-bone inverse kinematics, for arms and legs."""

from __future__ import annotations

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, angle_between, cross, dot, norm, unit
from ..signals import smoothstep

_STRAIGHTEST = 0.995  # of the limb's length: at full stretch the joint would snap
_SLIGHT_BEND, _CLEAR_BEND = 0.15, 0.4


def span(upper: Array | float, lower: Array | float, bend: Array) -> Array:
    """From root to end, for bones of these lengths that are bent by that much from straight."""
    return np.hypot(upper + lower * np.cos(bend), lower * np.sin(bend))


def solve_limb(
    root: Array, goal: Array, upper: float, lower: float, pole: Array
) -> tuple[Array, Array, Array]:
    """The directions of the two bones, and of the hinge between them, all `(frames, 3)`.

    The middle joint points along `pole`. A goal out of reach is pointed at.
    """
    line = unit(goal - root)
    shortest, longest = abs(upper - lower) + 1e-6, _STRAIGHTEST * (upper + lower)
    two_bone_ik = np.clip(norm(goal - root), shortest, longest)[:, None]
    hinge = unit(cross(pole, line))
    along = (two_bone_ik**2 + upper**2 - lower**2) / (2 * two_bone_ik)
    middle = along * line + np.sqrt(upper**2 - along**2) * cross(line, hinge)
    return middle / upper, (two_bone_ik * line - middle) / lower, hinge


def two_bone_ik(
    root: Array, middle: Array, end: Array, goal: Array, hinge: Array
) -> tuple[Array, Array]:
    """The least turns, in the world, that take a posed limb's end to `goal`: one for each bone.

    `hinge` is the axis about which the limb bends further, and decides where it is nearly straight.
    With the goal where the end is, nothing turns.
    """
    upper, lower = middle - root, end - middle
    normal = cross(unit(upper), unit(lower))
    # A clear bend tells its own plane, even where a recording bends the joint sideways.
    is_clear = smoothstep(angle_between(upper, lower) / _CLEAR_BEND - 1)
    trust = dot(normal, hinge) * (1 - is_clear) + is_clear
    axis = unit(normal * trust[..., None] + _SLIGHT_BEND**2 * hinge)
    along = dot(upper, axis) * dot(lower, axis)
    cosine: Array = dot(upper, lower) - along
    sine = dot(cross(upper, lower), axis)
    bend = np.arctan2(sine, cosine)
    wanted = (norm(goal - root) ** 2 - dot(upper, upper) - dot(lower, lower)) / 2 - along
    new_bend = np.arccos(np.clip(wanted / np.maximum(np.hypot(cosine, sine), TINY), -1, 1))
    # A joint that is locked past straight stays so, until it has to bend in earnest.
    new_bend += 2 * np.minimum(bend, 0) * (1 - smoothstep((new_bend + bend) / _SLIGHT_BEND))
    flex = rotation.from_rotvec(axis * (new_bend - bend)[..., None])
    swing = rotation.between(upper + rotation.rotate(flex, lower), goal - root)
    return swing, rotation.multiply(swing, flex)
