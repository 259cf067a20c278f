"""How much torque a fresh joint can give."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, norm
from ..body.model import Physique
from ..body.segments import AS_LEFT, FREE_AXES, REGIONS, TIRING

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
_WOMANS_SHARE = {"trunk": 0.55, "neck": 0.53, "shoulder": 0.62, "elbow": 0.57, "wrist": 0.55}
_MEASURED_ON = {"male": Physique(1.78, 80.0), "female": Physique(1.67, 62.0)}


def effort(torques: Array, physique: Physique, strength: float) -> Array:
    """Each joint's torque `(frames, joints, 3)` as a share of the most that it has that way."""
    reference = _MEASURED_ON[physique.sex]
    # A muscle's cross-section times its lever: heavier and taller bodies gain less than they need.
    size = (physique.mass / reference.mass) ** (2 / 3) * (physique.height / reference.height) ** 0.5
    shares = [_WOMANS_SHARE[region] if physique.sex == "female" else 1.0 for region in REGIONS]
    as_left = torques * AS_LEFT[TIRING] * FREE_AXES
    return norm(as_left / np.where(as_left < 0, _NEGATIVE, _POSITIVE)) / shares / (size * strength)
