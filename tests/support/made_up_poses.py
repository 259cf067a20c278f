"""Made-up motions of the plain body, for cases that no recording has."""

import numpy as np

from winded.core import kinematics, rotation
from winded.core.arrays import X, Z
from winded.core.body.motion import Motion
from winded.core.body.segments import KINDS, PARENTS, pair
from winded.core.fatigue.solve.kinetics import RATE, Kinetics
from winded.core.skeleton.dimensions import usual_soles


def posed(body, frames=60, floor=0.0, held_by=None, **bends):
    """Bend each kind of segment about X, by degrees: one number, or one for each frame.

    The lowest sole or joint stays on the `floor`, unless the body hangs from the joints `held_by`.
    """
    angles = np.column_stack([np.broadcast_to(bends.get(kind, 0), frames) for kind in KINDS])
    turns = kinematics.world_rotations(
        PARENTS, rotation.from_rotvec(np.radians(angles)[..., None] * X)
    )
    joints = Motion(RATE, np.zeros((frames, 3)), turns).joint_positions(body)
    feet = pair("foot")
    soles = joints[:, feet, None] + rotation.rotate(turns[:, feet, None], usual_soles(1.0))
    root = -joints[:, pair(held_by or "foot")].mean(axis=1)
    heights = np.hstack([joints[..., 2] - 0.05, soles[..., 2].reshape(frames, 4)]) + root[:, 2:]
    root += (floor - (heights.min() if held_by else heights.min(axis=1, keepdims=True))) * Z
    return Kinetics(body, Motion(RATE, root, turns), soles + root[:, None, None])
