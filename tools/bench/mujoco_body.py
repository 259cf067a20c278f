"""Winded's body in MuJoCo: the independent engine for tests and benchmarks."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np

from winded.core import rotation
from winded.core.arrays import Array
from winded.core.body.model import GRAVITY, Body
from winded.core.body.segments import PARENTS, SEGMENTS

_NEARLY_MASSLESS = '<inertial pos="0 0 0" mass="1e-9" diaginertia="1e-12 1e-12 1e-12"/>'


def model_of(
    body: Body,
    joint_options: str = "",
    outer_joints: dict[int, str] | None = None,
    options: str = "",
) -> Any:
    """Build a MuJoCo model with a free pelvis and a ball at every other joint.

    An outer joint comes before its ball.
    """

    def element(segment: int) -> str:
        kind = "ball" if segment else "free"
        inner = (
            f'<joint name="{SEGMENTS[segment]}" type="{kind}" {joint_options}/>'
            f'<inertial pos="{_words(body.centres[segment])}" mass="{body.masses[segment]}"'
            f' diaginertia="{_words(body.inertias[segment])}"/>'
            + "".join(element(s) for s, parent in enumerate(PARENTS) if parent == segment)
        )
        if outer := (outer_joints or {}).get(segment):
            inner = f"{outer}{_NEARLY_MASSLESS}<body>{inner}</body>"
        return f'<body pos="{_words(body.offsets[segment])}">{inner}</body>'

    option = f'<option gravity="0 0 -{GRAVITY}" {options}/>'
    return mujoco.MjModel.from_xml_string(
        f"<mujoco>{option}<worldbody>{element(0)}</worldbody></mujoco>"
    )


def states(root: Array, local: Array, rate: float) -> tuple[Array, Array, Array]:
    """MuJoCo's positions, velocities and accelerations, at all but the first and last frame."""
    spins = rotation.to_rotvec(rotation.relative(local[:-1], local[1:])).reshape(len(root) - 1, -1)
    steps = np.hstack([np.diff(root, axis=0), spins]) * rate
    positions = np.hstack([root, local.reshape(len(root), -1)])
    return positions[1:-1], (steps[1:] + steps[:-1]) / 2, np.diff(steps, axis=0) * rate


def inverse(model: Any, positions: Array, velocities: Array, accelerations: Array) -> Array:
    """Each segment's joint torque `(frames, segments, 3)`, on its own axes."""
    data, forces = mujoco.MjData(model), np.empty_like(velocities)
    for frame in range(len(positions)):
        data.qpos, data.qvel, data.qacc = positions[frame], velocities[frame], accelerations[frame]
        mujoco.mj_inverse(model, data)
        forces[frame] = data.qfrc_inverse
    return forces[:, 3:].reshape(len(forces), -1, 3)


def _words(values: Array) -> str:
    return " ".join(map(str, values.tolist()))
