"""The equation of a tired body that keeps trying to follow its source, and its linearisation.

    ID(q ⊕ δ) = τ − u − K δ − D δ̇ − stops(δ)

τ is the source's own torque, and u the part of it that the joints can no longer give. In the
braced law u = (1 − RC)·τ_static, and K and D grow with the dynamic load. In the paper's law
u = (1 − RC)·τ.

It is discretised by Newmark's method: the equation at a frame ties the deviation δ at that frame to
those before and after it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import kinematics, rotation
from ..arrays import Array, skew
from ..body.model import Body
from ..body.motion import Motion, deviate
from ..body.segments import CARRIED, FREE_AXES, PARENTS, TIRING, UPPER
from .impedance import springs
from .inverse import axes_and_forces, in_parent_frames, world_torques
from .stops import resistance, stops_around

# A γ above ½ damps the frame-to-frame ringing that light, heavily damped twists would keep up.
_GAMMA = 0.6
_BETA = (_GAMMA + 0.5) ** 2 / 4
# Weights of the previous, the current and the next frame.
_POSITION = (0.5 - _GAMMA + _BETA, 0.5 + _GAMMA - 2 * _BETA, _BETA)
_VELOCITY = (_GAMMA - 1, 1 - 2 * _GAMMA, _GAMMA)
_NEIGHBOURS = (slice(None, -2), slice(1, -1), slice(2, None))

# A degree of freedom is one free axis of one joint.
_DOF_JOINT, _DOF_AXIS = np.nonzero(FREE_AXES)
_DOF_SEGMENT = np.array(TIRING)[_DOF_JOINT]
_DOF_COLUMN = 3 * np.array(PARENTS)[_DOF_SEGMENT] + _DOF_AXIS
_SAME_JOINT = _DOF_JOINT[:, None] == _DOF_JOINT
_ROW, _COLUMN = np.nonzero(_SAME_JOINT)
_IS_DIAGONAL = _ROW == _COLUMN
_CARRIES = CARRIED[np.ix_(_DOF_SEGMENT, _DOF_SEGMENT)].astype(np.float32)
_CARRIED_BY_DOF = CARRIED[_DOF_SEGMENT, :UPPER].astype(np.float32)
_MOVED_AXES = slice(3, 3 * UPPER)  # all but the pelvis's
_MOVES = _CARRIED_BY_DOF.T.repeat(3, axis=0)[_MOVED_AXES, None].repeat(3, axis=1)


@dataclass(frozen=True)
class Law:
    """The equation over a run of frames. `root` and `local` have one more frame at each end."""

    body: Body
    rate: float
    root: Array
    local: Array
    """The source's local rotations, q, without the legs'."""
    drive: Array
    """The torques that the joints can still give, τ − u."""
    stiffness: Array
    damping: Array
    stops: Array

    @classmethod
    def following(cls, body: Body, source: Motion, drive: Array, bracing: Array) -> Law:
        local = source.local_rotations()[:, :UPPER]
        impedance = *springs(body, source[1:-1], bracing), stops_around(local[1:-1].take(TIRING, 1))
        return cls(body, source.rate, source.root, local, drive, *impedance)

    def window(self, start: int, stop: int) -> Law:
        own = (each[start:stop] for each in (self.drive, self.stiffness, self.damping, self.stops))
        wide = slice(start, stop + 2)
        return Law(self.body, self.rate, self.root[wide], self.local[wide], *own)

    def linearise(self, deviation: Array) -> tuple[Array, list[Array]]:
        """Find the unbalanced torques `(frames, dofs)` at a `deviation` as long as `local`.

        With them come their derivatives `(frames, dofs, dofs)` by the deviation at the previous,
        the current and the next frame.
        """
        rotations = kinematics.world_rotations(PARENTS[:UPPER], deviate(self.local, deviation))
        axes, forces = axes_and_forces(self.body, Motion(self.rate, self.root, rotations))
        needed = in_parent_frames(rotations[1:-1], world_torques(axes[1:-1], forces))

        stiffness, damping = self.stiffness[..., None], self.damping[..., None]
        position = _weighted(_POSITION, deviation)
        velocity = _weighted(_VELOCITY, deviation) * self.rate
        stop_torque, stop_jacobian = resistance(self.stops, position)
        residual = needed - self.drive + stiffness * (position + stop_torque) + damping * velocity

        # Derivatives only steer the search, so single precision is enough, and twice as fast.
        jacobians = self._body_jacobians(
            axes.astype(np.float32), forces.astype(np.float32), deviation
        )
        spring = self.stiffness[:, _DOF_JOINT[_ROW]] * (
            _within_joints(stop_jacobian) + _IS_DIAGONAL
        )
        damper = self.damping[:, _DOF_JOINT[_ROW]] * self.rate * _IS_DIAGONAL
        for jacobian, of_position, of_velocity in zip(jacobians, _POSITION, _VELOCITY, strict=True):
            jacobian[:, _ROW, _COLUMN] += of_position * spring + of_velocity * damper
        return residual[:, FREE_AXES], jacobians

    def _body_jacobians(self, axes: Array, forces: Array, deviation: Array) -> list[Array]:
        """Find the derivatives of ID(q ⊕ δ) alone."""
        frames, dofs = len(axes), len(_DOF_JOINT)
        hinges = axes.take(_DOF_COLUMN, axis=2)
        # How every moved axis travels when one degree of freedom turns: hinge × axis.
        crossers = skew(-axes[:, :, _MOVED_AXES].swapaxes(1, 2)).reshape(frames, -1, 3)
        travel = (crossers @ hinges).reshape(frames, -1, 3, dofs)
        travel *= _MOVES
        matrix = (self.body.mass_matrix[_MOVED_AXES, _MOVED_AXES] * self.rate**2).astype("f4")
        momentum = (matrix @ travel.reshape(frames, len(matrix), -1)).reshape(frames, -1, dofs)
        levers = travel.reshape(frames, -1, dofs).swapaxes(1, 2)
        # The mass matrix is symmetric, so a frame moves the next one as that moves it.
        coupling = levers[:-1] @ momentum[1:]
        own = _load_stiffness(axes[1:-1], forces, hinges[1:-1]) - 2 * (
            levers[1:-1] @ momentum[1:-1]
        )
        jacobians = coupling[:-1].swapaxes(1, 2), own, coupling[1:]

        turn = np.zeros((frames, dofs, dofs), np.float32)
        turn[:, _ROW, _COLUMN] = _within_joints(rotation.rotvec_jacobian(deviation))
        return [
            jacobian @ turn[near] for jacobian, near in zip(jacobians, _NEIGHBOURS, strict=True)
        ]


def _load_stiffness(axes: Array, forces: Array, hinges: Array) -> Array:
    """Find how the torques change when the levers turn under forces that stay as they are."""
    # With the frames last, NumPy's loops are long.
    levers, pulls, turns = (np.ascontiguousarray(x.T) for x in (axes, forces, hinges))
    by_segment = (UPPER, 3, 3, len(axes))
    outer = np.einsum("saif,sajf->sijf", levers.reshape(by_segment), pulls.reshape(by_segment))
    outer[:, range(3), range(3)] -= np.einsum("siif->sf", outer)[:, None]
    carried = (_CARRIED_BY_DOF @ outer.reshape(UPPER, -1)).reshape(-1, 3, 3, len(axes))
    change = np.ascontiguousarray(np.einsum("dijf,djf->dif", carried, turns).T)
    downward = (hinges.swapaxes(1, 2) @ change) * _CARRIES
    # A joint further up also turns the frame in which the torque is measured: that is a transpose.
    return downward + (downward * ~_SAME_JOINT).swapaxes(1, 2)


def _weighted(weights: tuple[float, float, float], deviation: Array) -> Array:
    before, now, after = weights
    return before * deviation[:-2] + now * deviation[1:-1] + after * deviation[2:]


def _within_joints(blocks: Array) -> Array:
    """Pick the entries of `(frames, joints, 3, 3)` blocks that belong at `_ROW, _COLUMN`."""
    return blocks[:, _DOF_JOINT[_ROW], _DOF_AXIS[_ROW], _DOF_AXIS[_COLUMN]]
