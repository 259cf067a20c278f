"""Where a character and its target stand on the ground."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.errors import WindedError
from ...core.graph.generating import Placement
from ...core.skeleton import stance
from ..actions.sources import metres_per_unit
from ..arguments import find_object
from ..rigs import read_humanoid


def placement_of(armature: Object) -> Placement:
    """Place an armature at its origin, with the heading of its rest pose.

    Its current pose is ignored, since every result changes that.
    """
    humanoid = read_humanoid(armature)
    if not stance.rests_upright(humanoid):
        return Placement(read_place(armature), read_heading(armature))
    left = humanoid.across(humanoid.rest(), "thigh")[0]
    return Placement(read_place(armature), float(np.arctan2(left[1], left[0])))


def read_place(target: Any) -> Array:
    """Read x and y in metres from an object, its name, or a point."""
    if isinstance(target, str):
        target = find_object(target)
    if isinstance(target, Object):
        return np.array(target.matrix_world.translation.xy) * metres_per_unit()
    with suppress(TypeError, ValueError):
        point = np.array(target, float)
        if point.shape in ((2,), (3,)) and np.isfinite(point).all():
            return point[:2]
    raise WindedError(f"The target cannot be {target!r}; give an object, or (x, y) in metres.")


def read_heading(heading: Any) -> float:
    """Read a heading in radians about Z, from a number or from an object's rotation."""
    if isinstance(heading, Object):
        left = heading.matrix_world.col[0]
        return float(np.arctan2(left[1], left[0]))
    with suppress(TypeError, ValueError):
        if np.isfinite(float(heading)):
            return float(heading)
    raise WindedError(f"The heading cannot be {heading!r}; give an object, or radians about Z.")
