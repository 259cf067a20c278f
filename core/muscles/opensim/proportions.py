"""Measure a standing model's parts, as `binding` measures a rig's.

Its points can then reach the rig through the atlas's coordinates, as those of any other set do.
What a partial model does not show is taken to be as on the rig.
"""

from __future__ import annotations

import numpy as np

from ...arrays import Array, Z
from ...body.segments import SIDES
from ...errors import WindedError
from ...skeleton.roles import both_sides
from .. import parts
from ..model import Binding, Part, vector

RIDES_ON = {"radius": "forearm", "shoulder": "upper_arm", "hip": "thigh", "kneecap": "thigh"}
SHORTEST = 0.02  # metres: joints that are nearer than this measure nothing
_LIKELY = 1.15  # a rig's proportion that is further than this from the usual is no model's
_SIZES = 0.2, 3.0  # of an adult's
_ACROMION = 0.03  # metres above the shoulder's centre


def size_of(lengths: dict[str, float], binding: Binding, name: str) -> float:
    """Return the model's size against the atlas's. On a rig like it, girths are unchanged."""
    if not lengths:
        return 1.0
    usual = np.array([parts.LIMB_LENGTHS[parts.kind_of(part)] for part in lengths])
    size = sum(lengths.values()) / usual.sum()
    if not _SIZES[0] < size < _SIZES[1]:
        raise WindedError(
            f"The limbs of '{name}' are {size:.3g} times as long as a person's; give a human"
            " model, in metres."
        )
    on_rig = np.average([binding.parts[part].scale[2] for part in lengths], weights=usual)
    return size / _likely(binding, on_rig)


def limb_parts(lengths: dict[str, float], binding: Binding, size: float) -> dict[str, Part]:
    """Scale the limbs' parts, each of which hangs from an origin of its own."""
    found = {}
    for part in both_sides(*parts.LIMBS[2:]):
        kind, origin, long = parts.kind_of(part), np.zeros(3), size
        carrier = part.replace(kind, RIDES_ON.get(kind, kind))
        if kind in parts.LONG:
            long *= _likely(binding, binding.parts[part].scale[2])
            if carrier in lengths:
                long = lengths[carrier] / parts.LIMB_LENGTHS[parts.kind_of(carrier)]
        elif kind == "kneecap":
            origin = -Z * lengths.get(carrier, size * parts.LIMB_LENGTHS["thigh"])
        found[part] = Part("", vector(origin), (size, size, long), size)
    return found


def trunk_parts(joints: dict[str, Array], binding: Binding, size: float) -> dict[str, Part]:
    """Place and scale the parts of the trunk, the girdle and the neck."""
    hips, shoulders = pair(joints, "thigh"), pair(joints, "upper_arm")
    tall = size * _likely(binding, binding.parts["chest"].scale[2])
    if not shoulders and (blades := pair(joints, "scapula")):
        shoulders = blades[0] - _ACROMION * size * Z, blades[1]
    rise = parts.TRUNK_LENGTH * tall * Z
    if shoulders:
        top = shoulders[0]
    elif hips or "pelvis" in joints:
        top = (hips[0] if hips else joints["pelvis"] * [0, 1, 1]) + rise
    else:
        top = joints.get("neck", rise) * [0, 1, 1] - parts.NECK_BASE * tall * Z
    low = hips[0] if hips else top - rise
    tall = max((top - low)[2] / parts.TRUNK_LENGTH, size / 2)
    narrow = hips[1] / parts.HALF_HIPS if hips else size
    broad = size * _likely(binding, binding.parts["chest"].inner)
    broad = shoulders[1] / parts.HALF_SHOULDERS if shoulders else broad
    scale = size, size, tall
    waist, ribs = map(vector, low + (top - low) * parts.WAIST_AND_RIBS)
    girdle = "chest", *both_sides("clavicle", "scapula")
    return {
        "pelvis": Part("", vector(low), scale, narrow),
        "waist": Part("", waist, scale, (narrow + broad) / 2),
        "ribs": Part("", ribs, scale, broad),
        **dict.fromkeys(girdle, Part("", vector(top), scale, broad)),
        **_neck_parts(joints, top + parts.NECK_BASE * tall * Z, size),
    }


def pair(joints: dict[str, Array], kind: str) -> tuple[Array, float] | None:
    """Return the middle between a pair of joints, and half their distance. One may be missing."""
    found = np.array([joints[part] for side in SIDES if (part := f"{kind}.{side}") in joints])
    if not len(found):
        return None
    middle = found.mean(axis=0) * [len(found) - 1, 1, 1]
    half = abs(found[0, 0] - middle[0])
    return (middle, half) if half > SHORTEST else None


def _neck_parts(joints: dict[str, Array], base: Array, size: float) -> dict[str, Part]:
    skull = joints.get("head", base + parts.NECK_LENGTH * size * Z)
    long = max((skull - base)[2] / parts.NECK_LENGTH, size / 2)
    origin = vector([*(base[:2] + skull[:2]) / 2, base[2]])
    return {
        "neck": Part("", origin, (size, size, long), size),
        "head": Part("", vector(skull), (size, size, size), size),
    }


def _likely(binding: Binding, scale: float) -> float:
    """Return one of the rig's scales against its stature, kept to what a person might have."""
    return float(np.clip(scale / binding.parts["head"].scale[0], 1 / _LIKELY, _LIKELY))
