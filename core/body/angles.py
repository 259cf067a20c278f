"""The 32 anatomical angles of the Fatigue-PINN paper, under OpenSim's names and signs."""

from __future__ import annotations

from .. import rotation
from ..arrays import Array
from .motion import Motion
from .segments import AS_LEFT, INDEX, SIDES

# Segment, the segment that it is measured against, the order of its turns, and each turn's name. A
# leading minus marks an angle that runs against the axis.
_TRUNK = (
    ("pelvis", "", "ZXY", ("pelvis_rotation", "-pelvis_tilt", "-pelvis_list")),
    ("chest", "pelvis", "XYZ", ("-lumbar_extension", "-lumbar_bending", "lumbar_rotation")),
)
_LIMBS = (
    ("upper_arm", "chest", "XYZ", ("-arm_flex", "arm_add", "-arm_rot")),
    ("forearm", "upper_arm", "XYZ", ("-elbow_flex",)),
    ("hand", "forearm", "ZXY", ("-pro_sup", "wrist_dev", "wrist_flex")),
    ("thigh", "pelvis", "XYZ", ("-hip_flexion", "hip_adduction", "-hip_rotation")),
    ("shin", "thigh", "XYZ", ("knee_angle",)),
    ("foot", "shin", "XYZ", ("-ankle_angle", "subtalar_angle")),
)


def anatomical_angles(motion: Motion) -> dict[str, Array]:
    """Each angle over time, in radians. The two sides share their signs."""
    angles = {}
    for side, rows in [("", _TRUNK), *((side, _LIMBS) for side in SIDES)]:
        for kind, base, order, names in rows:
            segment = _index(kind, side)
            turn = motion.rotations[:, segment]
            if base:
                turn = rotation.relative(motion.rotations[:, _index(base, side)], turn)
            turns = rotation.to_euler(turn * [1.0, *AS_LEFT[segment]], order)
            for name, values in zip(names, turns.T, strict=False):
                label = name.lstrip("-") + (f"_{side.lower()}" if side else "")
                angles[label] = -values if name.startswith("-") else values
    return angles


def _index(kind: str, side: str) -> int:
    return INDEX[kind] if kind in INDEX else INDEX[f"{kind}.{side}"]
