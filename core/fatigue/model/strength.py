"""Maximum voluntary torques of fresh joints, and effort as a share of them."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, norm
from ...body.model import Physique
from ...body.segments import AS_LEFT, FREE_AXES, LEG_REGIONS, LEG_SEGMENTS, REGIONS, TIRING

# A man's maximum voluntary torques in N·m, on the left side: (negative, positive) about X, Y and Z.
# Shoulder abduction and adduction, elbow, and wrist flexion and extension: Harbo 2012. Neck:
# Vasavada 2001. Trunk extension: Graves 1990. The rest are rough, for want of a measured source.
_MAXIMA = {
    "trunk": ((300, 150), (150, 150), (80, 80)),
    "neck": ((52, 30), (36, 36), (15, 15)),
    "shoulder": ((65, 80), (65, 84), (40, 40)),
    "elbow": ((52, 48), (52, 52), (10, 10)),
    "wrist": ((15, 15), (12, 26), (10, 10)),
}
_NEGATIVE, _POSITIVE = np.array([_MAXIMA[region] for region in REGIONS], float).transpose(2, 0, 1)
# An average woman's maxima, as shares of a man's.
_WOMANS_SHARE = {"trunk": 0.55, "neck": 0.53, "shoulder": 0.62, "elbow": 0.57, "wrist": 0.55}
# The height in metres and the mass in kg of the bodies that the maxima are for.
_MEASURED_ON = {"male": Physique(1.78, 80.0), "female": Physique(1.67, 62.0)}

# A leg that lands or pushes off gives far more than on a dynamometer, where an ankle's 125 N·m is
# less than it gives in a walk. So the extensors' figures are about those of a sprint or a jump.
_LEG_MAXIMA = {
    "hip": ((220, 330), (330, 180), (100, 100)),
    "knee": ((340, 170), (np.inf, np.inf), (np.inf, np.inf)),
    "ankle": ((70, 340), (150, 150), (np.inf, np.inf)),
}
_LEG_NEGATIVE, _LEG_POSITIVE = np.array([_LEG_MAXIMA[r] for r in LEG_REGIONS]).transpose(2, 0, 1)
_WOMANS_LEG_SHARE = 0.72  # of a man's maxima
# Of the maxima: what ligaments and slow fibres hold all day, as when one stands slouched on a hip.
_POSTURAL = np.array([0.15 if region == "hip" else 0.1 for region in LEG_REGIONS])


def body_effort(torques: Array, physique: Physique, strength: float) -> Array:
    """Express the torques of `ALL_JOINTS` as effort, by `effort` and `leg_effort`."""
    upper, legs = np.split(torques, [len(TIRING)], axis=1)
    return np.hstack([effort(upper, physique, strength), leg_effort(legs, physique, strength)])


def effort(torques: Array, physique: Physique, strength: float) -> Array:
    """Express each upper-body joint's torque as a share of its maximum in that direction.

    `torques` are `(frames, joints, 3)` in N·m, and the result is `(frames, joints)`.
    """
    shares = [_WOMANS_SHARE[region] if physique.sex == "female" else 1.0 for region in REGIONS]
    as_left = torques * AS_LEFT[TIRING] * FREE_AXES
    used = norm(as_left / np.where(as_left < 0, _NEGATIVE, _POSITIVE))
    return used / shares / (_size_factor(physique) * strength)


def leg_effort(torques: Array, physique: Physique, strength: float) -> Array:
    """Express the legs' torques `(frames, 6, 3)` as effort, beyond what mere standing takes."""
    share = _WOMANS_LEG_SHARE if physique.sex == "female" else 1.0
    as_left = torques * AS_LEFT[LEG_SEGMENTS]
    used = norm(as_left / np.where(as_left < 0, _LEG_NEGATIVE, _LEG_POSITIVE))
    used /= share * _size_factor(physique) * strength
    return np.maximum(used - _POSTURAL, 0) / (1 - _POSTURAL)


def _size_factor(physique: Physique) -> float:
    """Scale strength to a body's size, as a muscle's cross-section times its moment arm.

    Heavy and tall bodies gain less strength than they need.
    """
    reference = _MEASURED_ON[physique.sex]
    return (physique.mass / reference.mass) ** (2 / 3) * (physique.height / reference.height) ** 0.5
