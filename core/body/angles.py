"""The 32 anatomical angles of the Fatigue-PINN paper, under OpenSim's names and signs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import euler, rotation
from ..arrays import Array, dot
from .motion import Motion
from .segments import AS_LEFT, INDEX, SIDES

# Segment, the segment that it is measured against, its Euler order, and each angle's name. A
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
    return {each.label: each.angles for each in _joint_angles(motion)}


def anatomical_moments(motion: Motion, torques: Array) -> dict[str, Array]:
    """The torque that works on each angle, from `(frames, segments, 3)` in the world.

    They are OpenSim's generalised forces. The pelvis has none: nothing turns it against the world.
    """
    return {a.label: dot(torques[:, a.joint], a.axes) for a in _joint_angles(motion) if a.joint}


class _JointAngle(NamedTuple):
    label: str
    angles: Array
    axes: Array
    """The axis of the angle on each frame, in the world."""
    joint: int
    """The segment whose joint bears it."""


def _joint_angles(motion: Motion) -> Iterator[_JointAngle]:
    for side, rows in [("", _TRUNK), *((side, _LIMBS) for side in SIDES)]:
        for kind, base, order, names in rows:
            segment = _index(kind, side)
            frame = motion.rotations[:, _index(base, side)] if base else rotation.IDENTITY
            turn = rotation.relative(frame, motion.rotations[:, segment])
            turns = euler.of_rotations(turn * [1.0, *AS_LEFT[segment]], order)
            joint = INDEX["spine"] if kind == "chest" else segment
            for name, letter, values in zip(names, order, turns.T, strict=False):
                label = name.lstrip("-") + (f"_{side.lower()}" if side else "")
                sign = -1 if name[0] == "-" else 1
                axis = np.diag(AS_LEFT[segment])["XYZ".index(letter)]
                yield _JointAngle(label, sign * values, sign * rotation.rotate(frame, axis), joint)
                frame = rotation.multiply(frame, rotation.from_rotvec(values[:, None] * axis))


def _index(kind: str, side: str) -> int:
    return INDEX[kind] if kind in INDEX else INDEX[f"{kind}.{side}"]
