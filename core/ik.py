"""Two-bone inverse kinematics, for arms and legs."""

from __future__ import annotations

import numpy as np

from .arrays import Array, cross, norm, unit

_STRAIGHTEST = 0.995  # of the limb's length: at full stretch the joint would snap


def solve_limb(
    root: Array, goal: Array, upper: float, lower: float, pole: Array
) -> tuple[Array, Array, Array]:
    """The directions of the two bones, and of the hinge between them, all `(frames, 3)`.

    The middle joint points along `pole`. A goal out of reach is pointed at.
    """
    line = unit(goal - root)
    reach = np.clip(norm(goal - root), abs(upper - lower) + 1e-6, _STRAIGHTEST * (upper + lower))[
        :, None
    ]
    hinge = unit(cross(pole, line))
    along = (reach**2 + upper**2 - lower**2) / (2 * reach)
    middle = along * line + np.sqrt(upper**2 - along**2) * cross(line, hinge)
    return middle / upper, (reach * line - middle) / lower, hinge
