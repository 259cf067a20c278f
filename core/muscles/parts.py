"""The body parts in which the atlas is drawn, and conversion between its coordinates and a rig's.

Atlas coordinates are metres on a body 1.70 m tall, with the axes of the stance. Those of the pelvis
and the waist start between the hips; those of the ribs, chest and girdle between the shoulders; and
the rest at the part's own joint.
"""

from __future__ import annotations

import numpy as np

from .. import rotation
from ..arrays import Array
from ..skeleton.roles import both_sides
from ..skeleton.skeleton import Skeleton
from .model import Binding, PathPoint, vector

# The atlas's body, in metres. These are fixed by `atlas.txt`, not tuned.
HEIGHT = 1.70
HALF_HIPS, HALF_SHOULDERS, TRUNK_LENGTH, NECK_LENGTH = 0.077, 0.170, 0.500, 0.115
NECK_BASE = 0.050  # above the shoulders
LIMB_LENGTHS = {"upper_arm": 0.285, "forearm": 0.250, "thigh": 0.410, "shin": 0.400}
CHAINS = (("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot"))
LEVELS = {"waist": 0.36, "ribs": 0.62}  # of the way from the hips to the shoulders
WAIST_AND_RIBS = np.array([[1, LEVELS["waist"], 0], [1, LEVELS["ribs"], 1]])
"""Their origins, as shares of that way along each axis."""
LIMB_RADII = {"upper_arm": 0.044, "forearm": 0.034, "thigh": 0.070, "shin": 0.046}  # of the skin
TRUNK_RADIUS = 0.13
LONG = (*LIMB_LENGTHS, "radius")
STUBBIEST = 1.3
"""The most that a limb's girth may be scaled beyond its length, for its joints to bend."""

TRUNK = ("pelvis", "waist", "ribs", "chest", "neck", "head")
LIMBS = (
    *("clavicle", "scapula", "shoulder", "upper_arm", "forearm", "radius", "hand"),
    *("hip", "thigh", "kneecap", "shin", "foot"),
)
PARTS = (*TRUNK, *both_sides(*LIMBS))

_HALF_WIDTHS = dict.fromkeys(("pelvis", "waist"), HALF_HIPS)
_HALF_WIDTHS |= dict.fromkeys(("ribs", "chest", "clavicle", "scapula"), HALF_SHOULDERS)


def kind_of(part: str) -> str:
    return part.partition(".")[0]


def sided(kind: str, side: str) -> str:
    """Name a part. Only those of the limbs have a side."""
    return f"{kind}.{side}" if kind in LIMBS else kind


def in_stance(binding: Binding, point: PathPoint) -> Array:
    """Return a point's position in the stance."""
    bone = binding.bone(point.bone)
    return bone.head + rotation.rotate(np.array(bone.rotation), point.offset)


def on_bone(binding: Binding, name: str, place: Array, part: str = "") -> PathPoint:
    """Convert a position in the stance to a point on the bone `name`."""
    bone = binding.bone(name)
    offset = rotation.unrotate(np.array(bone.rotation), place - bone.head)
    return PathPoint(name, vector(offset), part)


def rest_turn(binding: Binding, skeleton: Skeleton, name: str) -> Array:
    """Return a part's rotation from the stance to the skeleton's rest pose."""
    bone = binding.parts[name].bone
    standing = np.array(binding.bones[bone].rotation)
    return rotation.multiply(skeleton.rotations[skeleton.index[bone]], rotation.inverse(standing))


def from_rest(binding: Binding, skeleton: Skeleton, name: str, points: Array) -> Array:
    """Carry points from the rest pose into the stance with a part, as offsets from its origin."""
    part = binding.parts[name]
    turn, head = rest_turn(binding, skeleton, name), skeleton.head(part.bone)
    return rotation.unrotate(turn, points - head) + binding.bones[part.bone].head - part.origin


def from_atlas(binding: Binding, name: str, place: Array) -> Array:
    """Convert a position from a part's atlas coordinates to the stance.

    Wide hips or shoulders stretch what is between them, not what is beyond.
    """
    part, half = binding.parts[name], _HALF_WIDTHS.get(kind_of(name), 0.0)
    sized = place * part.scale
    sized[0] += np.clip(place[0], -half, half) * (part.inner - part.scale[0])
    return part.origin + sized


def to_atlas(binding: Binding, name: str, place: Array) -> Array:
    """Convert a position from the stance to a part's atlas coordinates."""
    part, half = binding.parts[name], _HALF_WIDTHS.get(kind_of(name), 0.0)
    sized = place - part.origin
    sized[0] -= np.clip(sized[0] / part.inner, -half, half) * (part.inner - part.scale[0])
    return sized / part.scale


def girth(binding: Binding, name: str) -> float:
    """Return the part's scale for round things, such as a cylinder's radius."""
    return min(binding.parts[name].scale[:2])
