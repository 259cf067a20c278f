"""Where a posed armature's joints are, for the overlays that mark them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.errors import WindedError
from ...core.skeleton.ghost import joint_bones
from .. import memo
from ..properties.fatigue_panel import stored_bone_map
from ..rigs import read_humanoid


def joint_places(armature: Object, bones: Sequence[tuple[str, bool]]) -> Array:
    """Locate the joints of `joint_bones` in the world. NaN for a bone that has been renamed."""
    pose, places = armature.pose.bones, np.full((len(bones), 3), np.nan)
    for row, (name, is_tip) in enumerate(bones):
        if bone := pose.get(name):
            places[row] = armature.matrix_world @ (bone.tail if is_tip else bone.head)
    return places


def mapped_joint_places(armature: Object) -> Array | None:
    """Locate the `JOINT_NAMES` by the rig's bone map, or return None if it is no humanoid."""

    def detect() -> list[tuple[str, bool]] | None:
        with suppress(WindedError):  # which a bake reports
            return joint_bones(read_humanoid(armature))
        return None

    key = armature.data.bones.keys(), stored_bone_map(armature)
    bones = memo.remembered(armature, "joint bones", key, detect)
    return joint_places(armature, bones) if bones else None
