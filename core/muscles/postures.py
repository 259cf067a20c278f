"""Pose any bound rig by anatomical angles."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import kinematics, rotation
from ..arrays import Array
from ..body.segments import AS_LEFT, INDEX, KINDS, PARENTS, SEGMENTS
from ..errors import unknown
from ..skeleton.skeleton import Poses
from .model import Binding


class Coordinate(NamedTuple):
    """One anatomical joint angle, with its range in radians."""

    name: str
    segment: int
    axis: Array
    """The axis in the parent's frame; for a wrist, in the hand's."""
    lower: float
    upper: float


# Name, axis on the left side, and range in degrees: after Soucie 2011, Boone 1979, Troke 2005 and
# Wolan-Nieroda 2020, with the ankle's under body weight. The clavicle's are rough.
_COORDINATES = {
    "spine": (
        ("lumbar_flexion", "+X", -25, 50),
        ("lumbar_bending", "-Y", -25, 25),
        ("lumbar_rotation", "+Z", -10, 10),
    ),
    "chest": (
        ("thoracic_flexion", "+X", -15, 30),
        ("thoracic_bending", "-Y", -20, 20),
        ("thoracic_rotation", "+Z", -30, 30),
    ),
    "head": (
        ("neck_flexion", "+X", -70, 56),
        ("neck_bending", "-Y", -49, 49),
        ("neck_rotation", "+Z", -74, 74),
    ),
    "clavicle": (("girdle_elevation", "-Y", -10, 35), ("girdle_protraction", "-Z", -25, 25)),
    "upper_arm": (
        ("shoulder_flexion", "-X", -60, 172),
        ("shoulder_abduction", "-Y", -20, 180),
        ("shoulder_rotation", "-Z", -90, 90),
    ),
    "forearm": (("elbow_flexion", "-X", -5, 150),),
    "hand": (
        ("wrist_deviation", "+X", -25, 40),
        ("wrist_flexion", "+Y", -70, 80),
        ("pronation", "-Z", -90, 82),
    ),
    "thigh": (
        ("hip_flexion", "-X", -30, 134),
        ("hip_adduction", "+Y", -50, 30),
        ("hip_rotation", "-Z", -44, 44),
    ),
    "shin": (("knee_flexion", "+X", -5, 142),),
    "foot": (("ankle_dorsiflexion", "-X", -62, 39), ("ankle_inversion", "+Y", -19, 36)),
}
COORDINATES = {
    name + segment[len(kind) :]: Coordinate(
        name + segment[len(kind) :],
        index,
        float(axis[0] + "1") * np.eye(3)["XYZ".index(axis[1])] * AS_LEFT[index],
        *np.radians(limits),
    )
    for index, (segment, kind) in enumerate(zip(SEGMENTS, KINDS, strict=True))
    for name, axis, *limits in _COORDINATES.get(kind, ())
}
"""Every joint angle by name, such as `knee_flexion.L`.

A limb's positive rotation is inward, and the trunk's positive bending is to the right.
"""

# Degrees. Sitting is the relaxed posture of weightlessness (NASA-STD-3000), as in Sharma 2015.
NEUTRAL = {
    "standing": {},
    "sitting": {
        "neck_flexion": 24,
        "shoulder_flexion": 36,
        "shoulder_abduction": 37,
        "elbow_flexion": 58,
        "hip_flexion": 52,
        "hip_adduction": -12,
        "knee_flexion": 47,
        "ankle_dorsiflexion": -21,
    },
    "lying": {
        "shoulder_abduction": 15,
        "elbow_flexion": 10,
        "pronation": 30,
        "hip_adduction": -5,
        "hip_rotation": -15,
        "knee_flexion": 5,
        "ankle_dorsiflexion": -25,
    },
}

_IS_HAND = np.array([[kind == "hand"] for kind in KINDS])


def neutral(binding: Binding, name: str) -> Poses:
    """Pose the rig in one of the `NEUTRAL` postures."""
    return pose(binding, {key: np.radians(value) for key, value in NEUTRAL[name].items()})


def pose(binding: Binding, angles: Mapping[str, ArrayLike]) -> Poses:
    """Pose every bone by joint angles in radians, each one number or one for each frame.

    A name with no side sets both sides.
    """
    turns = np.zeros((max(map(np.size, angles.values()), default=1), len(SEGMENTS), 3))
    movable = {coordinate.name for coordinate in coordinates_of(binding)}
    for name, values in angles.items():
        meant = [c for c in COORDINATES.values() if name in (c.name, c.name.partition(".")[0])]
        if not meant:
            raise unknown("joint angle", name, COORDINATES)
        for coordinate in (c for c in meant if c.name in movable):
            turns[:, coordinate.segment] += np.reshape(values, (-1, 1)) * coordinate.axis
    # The forearm twists before the wrist swings.
    twist_first = rotation.inverse(rotation.from_swing_twist(-turns))
    local = np.where(_IS_HAND, twist_first, rotation.from_swing_twist(turns))
    return of_segments(binding, kinematics.world_rotations(PARENTS, local))


def coordinates_of(binding: Binding) -> list[Coordinate]:
    """List the joint angles that the rig has a bone to turn."""
    turning = {INDEX[bone.segment] for bone in binding.bones.values()}
    return [coordinate for coordinate in COORDINATES.values() if coordinate.segment in turning]


def sweeps(binding: Binding, steps: int) -> Array:
    """Return even steps through the range of each of `coordinates_of`, `(coordinates, steps)`."""
    return np.array([np.linspace(c.lower, c.upper, steps) for c in coordinates_of(binding)])


def one_at_a_time(binding: Binding, angles: Array) -> Poses:
    """Pose the rig by each row of `sweeps` in turn, with the other joints at zero."""
    count = len(angles)
    return pose_by_rows(binding, (angles[:, :, None] * np.eye(count)[:, None]).reshape(-1, count))


def pose_by_rows(binding: Binding, angles: Array) -> Poses:
    """Pose the rig by angles `(frames, coordinates)`, in the order of `coordinates_of`."""
    names = (coordinate.name for coordinate in coordinates_of(binding))
    return pose(binding, dict(zip(names, angles.T, strict=True)))


def joint_offsets(binding: Binding) -> Array:
    """Return each joint's position in its parent's frame."""
    joints = np.array([binding.joints[name] for name in SEGMENTS])
    return joints - joints[np.maximum(PARENTS, 0)]


def of_segments(binding: Binding, world: Array) -> Poses:
    """Pose every bone by the segments' world rotations."""
    bones = binding.bones.values()
    rows = [INDEX[bone.segment] for bone in bones]
    joints = kinematics.world_positions(PARENTS, world, joint_offsets(binding))
    offsets = np.array([np.subtract(bone.head, binding.joints[bone.segment]) for bone in bones])
    heads = joints[:, rows] + rotation.rotate(world[:, rows], offsets)
    turns = rotation.multiply(world[:, rows], np.array([bone.rotation for bone in bones]))
    return Poses(tuple(binding.bones), heads, turns)
