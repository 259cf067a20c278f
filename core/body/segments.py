"""The body's segments. Each turns about the joint that joins it to its parent.

With no rotation anywhere the body stands with its arms hanging and its palms in. It faces -Y and
has its left towards +X, as characters do in Blender.
"""

from __future__ import annotations

import numpy as np

from .. import kinematics

SIDES = ("L", "R")


def _limb(root: str, *parts: str) -> dict[str, str]:
    return {
        f"{part}.{side}": f"{parts[i - 1]}.{side}" if i else root
        for side in SIDES
        for i, part in enumerate(parts)
    }


_PARENT_OF = {
    "pelvis": "",
    "spine": "pelvis",
    "chest": "spine",
    "head": "chest",
    **_limb("chest", "clavicle", "upper_arm", "forearm", "hand"),
    **_limb("pelvis", "thigh", "shin", "foot"),
}

SEGMENTS = tuple(_PARENT_OF)
INDEX = {name: index for index, name in enumerate(SEGMENTS)}
PARENTS = tuple(INDEX.get(parent, -1) for parent in _PARENT_OF.values())
KINDS = tuple(name.partition(".")[0] for name in SEGMENTS)
"""Each segment's name without its side."""
CARRIED = kinematics.subtrees(PARENTS)
"""A matrix whose row for each segment holds 1 at that segment and at all that it carries."""

IS_RIGHT = np.array([name.endswith(".R") for name in SEGMENTS])
AS_LEFT = np.where(IS_RIGHT[:, None], [1.0, -1.0, -1.0], 1.0)
"""Factors that mirror each segment's angles and torques onto the left side, and back."""

JOINT_OF = {
    "spine": "trunk",
    "chest": "trunk",
    "head": "neck",
    "upper_arm": "shoulder",
    "forearm": "elbow",
    "hand": "wrist",
}
"""The joints that tire, by the kind of segment that they turn."""

TIRING = [index for index, kind in enumerate(KINDS) if kind in JOINT_OF]
"""The segments whose joints tire. Arrays with a `joints` axis follow this order."""

JOINTS = tuple(SEGMENTS[s].replace(KINDS[s], JOINT_OF[KINDS[s]]) for s in TIRING)
REGIONS = tuple(JOINT_OF[KINDS[s]] for s in TIRING)

FREE_AXES = np.array([[True, region != "elbow", region != "elbow"] for region in REGIONS])
"""The parent's axes about which each joint can give way, `(joints, 3)`. Elbows are hinges."""

LEG_JOINT_OF = {"thigh": "hip", "shin": "knee", "foot": "ankle"}
"""The legs' joints, which tire by another law since they stand on the ground."""

LEG_SEGMENTS = [index for index, kind in enumerate(KINDS) if kind in LEG_JOINT_OF]
LEG_JOINTS = tuple(SEGMENTS[s].replace(KINDS[s], LEG_JOINT_OF[KINDS[s]]) for s in LEG_SEGMENTS)
LEG_REGIONS = tuple(LEG_JOINT_OF[KINDS[s]] for s in LEG_SEGMENTS)

UPPER = len(SEGMENTS) - len(LEG_SEGMENTS)
"""The segments before this one are the pelvis and the upper body."""

ALL_SEGMENTS = TIRING + LEG_SEGMENTS
ALL_JOINTS = JOINTS + LEG_JOINTS
ALL_REGIONS = REGIONS + LEG_REGIONS


def pair(kind: str) -> list[int]:
    """The indices of the left and the right segment of a kind."""
    return [INDEX[f"{kind}.{side}"] for side in SIDES]
