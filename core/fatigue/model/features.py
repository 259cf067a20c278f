"""What the ID and FD networks are shown, in training and in use.

Everything is seen from the body's own segments and has no unit, so heading, place, mass and size
need not be learned.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ... import rotation, signals
from ...arrays import Array, Z, norm
from ...body import ranges
from ...body.model import GRAVITY, Body
from ...body.motion import Motion
from ...body.segments import FREE_AXES, INDEX, TIRING
from ...dynamics.impedance import Impedance

_SHAPING = [INDEX[name] for name in ("chest", "head", "forearm.L", "hand.L", "forearm.R", "hand.R")]
_GIRDLES = [[INDEX[f"{part}.{side}"] for side in "LR"] for part in ("clavicle", "upper_arm")]
_FARTHEST_STOP = 0.7  # radians; a stop further off than this makes no difference


@dataclass(frozen=True)
class Features:
    """Of one smooth motion. Arrays are `(frames, joints, ...)`."""

    rate: float
    impedance: Impedance
    stiffness: Array
    build: Array
    """The body's proportions."""
    local: Array
    felt: Array
    """What an accelerometer at each joint would read, in g, on its segment's axes."""
    spin: Array
    spin_up: Array
    """Angular velocity and acceleration, on the segment's axes."""
    joint_acceleration: Array
    """The angular acceleration of each joint itself, in its parent's frame."""

    @classmethod
    def of(cls, body: Body, motion: Motion) -> Features:
        extended, rate, height = motion.extended(), motion.rate, body.physique.height
        world, local = extended.rotations[:, TIRING], extended.local_rotations()[:, TIRING]
        acceleration = signals.second_derivative(extended.joint_positions(body)[:, TIRING], rate)
        spin = rotation.to_rotvec(rotation.relative(world[:-1], world[1:])) * rate
        joint_spin = rotation.to_rotvec(rotation.multiply(local[1:], rotation.inverse(local[:-1])))
        impedance = Impedance.of(body)
        swing_seconds = np.sqrt(0.15 * height / GRAVITY)
        build: list[ArrayLike] = [
            norm(body.offsets[_SHAPING]) / height,
            body.offsets[_GIRDLES].sum(axis=0).ravel() / height,
            [
                float(norm(body.centres[INDEX["head"]])) / height,
                height,
                body.physique.sex == "female",
            ],
        ]
        return cls(
            rate,
            impedance,
            impedance.stiffness_in(motion),
            np.concatenate(build),
            local[1:-1],
            rotation.unrotate(world[1:-1], acceleration / GRAVITY + Z),
            (spin[1:] + spin[:-1]) / 2 * swing_seconds,
            np.diff(spin, axis=0) * rate * swing_seconds**2,
            np.diff(joint_spin, axis=0) * rate**2,
        )

    def for_inverse(self) -> dict[str, Array]:
        drive = _table(
            self.felt, self.spin_up, self.spin, self.spin * np.roll(self.spin, 1, -1), self.spin**2
        )
        return {"context": self._context(), "drive": drive}

    def torques_from(self, output: Array) -> Array:
        """The ID network answers on the segments' own axes, in weights."""
        own = output.reshape(len(output), -1, 3) * self.impedance.weight_torque[:, None]
        return rotation.rotate(self.local, own)

    def output_for(self, torques: Array) -> Array:
        return _table(
            rotation.unrotate(self.local, torques) / self.impedance.weight_torque[:, None]
        )

    def for_forward(self, torques: Array, capacity: Array) -> dict[str, Array]:
        """Every drive vanishes at full capacity, and with it the network's answer."""
        weakness, frequency = (1 - capacity)[..., None], self.impedance.frequency
        missing = -weakness * torques / self.stiffness[..., None]
        lag = -weakness * self.joint_acceleration / frequency[:, None] ** 2
        responses = [
            signals.spring_response(push, self.rate, pace * frequency)[:, FREE_AXES]
            for push, pace in ((missing, 0.5), (missing, 1.2), (lag, 0.6), (lag, 1.3))
        ]
        room = np.clip(
            ranges.room(ranges.joint_angles(self.local)), -_FARTHEST_STOP, _FARTHEST_STOP
        )
        context = self._context(*room[:, :, FREE_AXES], np.arcsinh(self.felt), self.spin)
        return {"context": context, "drive": _table(*responses, weakness)}

    def _context(self, *more: Array) -> Array:
        build = np.broadcast_to(self.build, (len(self.local), len(self.build)))
        return _table(rotation.to_matrix(self.local), build, *more)


def _table(*parts: Array) -> Array:
    return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1, dtype=np.float32)
