"""What the ID and FD networks are shown, in training and in use.

Everything is seen from the body's own segments and has no unit, so heading, place, mass and size
need not be learned. Motions are smooth, and each input is a `(frames, columns)` table.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ... import rotation, signals
from ...arrays import Array, Z, norm
from ...body import ranges
from ...body.model import GRAVITY, Body
from ...body.motion import Motion
from ...body.segments import FREE_AXES, INDEX, TIRING
from ...dynamics import impedance

_SHAPING = [INDEX[name] for name in ("chest", "head", "forearm.L", "hand.L", "forearm.R", "hand.R")]
_GIRDLES = [[INDEX[f"{part}.{side}"] for side in "LR"] for part in ("clavicle", "upper_arm")]
_FARTHEST_STOP = 0.7  # radians; a stop further off than this makes no difference
_PACES = (0.35, 0.7, 1.5)  # of a joint's natural frequency: from a hanging limb to a braced one


def for_inverse(body: Body, motion: Motion) -> dict[str, Array]:
    """Make the ID network's inputs. Torque is linear in each column of its drive."""
    local, felt, spin, spin_up = _kinematics(body, motion)
    drive = _table(felt, spin_up, spin, spin * np.roll(spin, 1, -1), spin**2)
    return {"context": _context(body, local), "drive": drive}


def torques_from(output: Array, body: Body, motion: Motion) -> Array:
    """Convert the ID network's answer, which is in weights on the segments' own axes, to N·m."""
    own = output.reshape(len(output), -1, 3) * impedance.weight_torques(body)[:, None]
    return rotation.rotate(motion.local_rotations().take(TIRING, 1), own)


def output_for(torques: Array, body: Body, motion: Motion) -> Array:
    """Undo `torques_from`."""
    own = rotation.unrotate(motion.local_rotations().take(TIRING, 1), torques)
    return _table(own / impedance.weight_torques(body)[:, None])


def for_forward(body: Body, motion: Motion, unmet: Array, bracing: Array) -> dict[str, Array]:
    """Make the FD network's inputs. With nothing `unmet`, its drive and its answer vanish."""
    local, felt, spin, _ = _kinematics(body, motion)
    missing = -unmet / impedance.springs(body, motion, bracing)[0][..., None]
    frequencies = impedance.natural_frequencies(body)
    responses = [signals.spring_response(missing, motion.rate, p * frequencies) for p in _PACES]
    room = np.clip(ranges.room(ranges.joint_angles(local)), -_FARTHEST_STOP, _FARTHEST_STOP)
    braced = np.log1p(bracing / impedance.weight_torques(body))
    context = _context(
        body, local, *room[:, :, FREE_AXES], np.arcsinh(felt.astype("f4")), spin, braced
    )
    return {
        "context": context,
        "drive": _table(*np.tanh(np.array(responses, "f4"))[:, :, FREE_AXES]),
    }


def _kinematics(body: Body, motion: Motion) -> tuple[Array, Array, Array, Array]:
    """Measure the joints' local rotations, and three vectors on their segments' own axes.

    These are what an accelerometer would read, in g, and the angular velocity and acceleration.
    """
    extended, rate = motion.extended(), motion.rate
    world = extended.rotations.take(TIRING, 1)
    acceleration = signals.second_derivative(extended.joint_positions(body).take(TIRING, 1), rate)
    spin = rotation.to_rotvec(rotation.relative(world[:-1], world[1:])) * rate
    swing_seconds = np.sqrt(0.15 * body.physique.height / GRAVITY)
    return (
        motion.local_rotations().take(TIRING, 1),
        rotation.unrotate(world[1:-1], acceleration / GRAVITY + Z),
        (spin[1:] + spin[:-1]) / 2 * swing_seconds,
        np.diff(spin, axis=0) * rate * swing_seconds**2,
    )


def _context(body: Body, local: Array, *more: Array) -> Array:
    """Tabulate the pose and the body's proportions, and `more` after them."""
    height = body.physique.height
    build: list[ArrayLike] = [
        norm(body.offsets[_SHAPING]) / height,
        body.offsets[_GIRDLES].sum(axis=0).ravel() / height,
        [float(norm(body.centres[INDEX["head"]])) / height, height, body.physique.sex == "female"],
    ]
    return _table(rotation.to_matrix(local), np.tile(np.concatenate(build), (len(local), 1)), *more)


def _table(*parts: Array) -> Array:
    return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1, dtype=np.float32)
