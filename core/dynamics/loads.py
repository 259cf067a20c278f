"""Carried masses: a point in each hand, and one on the back.

`masses` are `(frames, 3)` kg. `levers` `(frames, 3, 3)` move the points from their usual places,
in the frames of the segments that carry them.
"""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Y, Z, cross, norm
from ..body.model import GRAVITY, Body
from ..body.motion import Motion
from ..body.segments import CARRIED, INDEX, TIRING, pair
from .impedance import weight_torques
from .inverse import in_parent_frames

PLACES = ("hand.L", "hand.R", "back")
CARRIERS = [*pair("hand"), INDEX["chest"]]

_BEHIND_THE_SPINE = 0.1  # statures, to the middle of a pack
# A joint stiffens with what it carries, by this power. At 1 a load would not show; at 0, 15 kg
# would open an elbow by 47°.
_STIFFENING = 0.92
_STIFFENING_LEVER = 0.1  # of a prop's lever, which counts in that: a long blade droops the more


def load_points(body: Body, motion: Motion, levers: Array | float = 0.0) -> Array:
    """Locate each of `PLACES` in the world, `(frames, 3, 3)`."""
    offsets = body.centres[CARRIERS] + np.outer(
        [0, 0, 1], _BEHIND_THE_SPINE * body.physique.height * Y
    )
    joints = motion.joint_positions(body)[:, CARRIERS]
    return joints + rotation.rotate(motion.rotations[:, CARRIERS], offsets + levers)


def load_torques(
    body: Body,
    motion: Motion,
    masses: Array,
    levers: Array | float = 0.0,
    *,
    is_static: bool = False,
) -> Array:
    """Find what the loads add to `inverse_dynamics`, or with `is_static` to `static_torques`."""
    points = load_points(body, motion, levers)
    moving = 0.0 if is_static else signals.second_derivative(signals.extend(points, 1), motion.rate)
    forces = masses[..., None] * (moving + GRAVITY * Z)
    arms = points[:, None] - motion.joint_positions(body)[:, :, None]
    world = (cross(arms, forces[:, None]) * CARRIED[:, CARRIERS, None]).sum(axis=2)
    return in_parent_frames(motion.rotations, world)


def felt_torques(
    body: Body,
    motion: Motion,
    masses: Array,
    levers: Array | float = 0.0,
    *,
    is_static: bool = False,
) -> Array:
    """Find the torques that bend an unladen joint as far as the load bends a stiffened one.

    So the law and its networks need not know of loads.
    """
    points = load_points(body, motion, _STIFFENING_LEVER * levers)
    arms = points[:, None] - motion.joint_positions(body)[:, TIRING, None]
    held_out = GRAVITY * (norm(arms) * CARRIED[TIRING][:, CARRIERS] * masses[:, None]).sum(axis=2)
    stiffer = (1 + held_out / weight_torques(body)) ** _STIFFENING
    return load_torques(body, motion, masses, levers, is_static=is_static) / stiffer[..., None]
