"""The coordinates that the solver may change, and the jacobians of points and rotations."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ... import kinematics, rotation
from ...arrays import Array, X, cross, unit
from ...body.segments import SIDES
from ...skeleton.figure import Figure
from ..posture import Posture

WORLD = -1
"""The index that stands for the world in place of a bone."""
SHIFTS = 3
"""The number of coordinates that shift the root. They come first, and the others turn a bone."""


@dataclass(frozen=True, eq=False)
class Joints:
    """The solver's coordinates.

    Each turns one of `bones` about one of `axes`, which is fixed in one of `frames`. Elbows and
    knees have only their hinge, and a forearm its twist. Fingers and toes have nothing.
    """

    bones: Array
    frames: Array
    axes: Array
    moves: Array
    """A mask, `(bones + 1, coordinates)`, of what moves each bone. The last row is `WORLD`."""

    @classmethod
    def of(cls, figure: Figure) -> Joints:
        balls, rows = set(figure.lineage(figure.bone("head"))), []
        for side in SIDES:
            arm, leg = figure.limb(f"hand.{side}"), figure.limb(f"foot.{side}")
            for upper, lower, end in (arm, leg):
                balls |= {upper, end}
                rows.append((lower, upper, X))
            rows.append((arm[1], arm[1], unit(figure.standing[arm[2]] - figure.standing[arm[1]])))
            balls.add(figure.roles.get(f"clavicle.{side}", 0))
        turns = [(bone, figure.parents[bone], axis) for bone in sorted(balls) for axis in np.eye(3)]
        shifts = [(0, WORLD, axis) for axis in np.eye(3)]
        bones, frames, axes = map(np.array, zip(*shifts, *turns, *rows, strict=True))
        return cls(bones, frames, axes, np.vstack([figure.carried[bones].T, 0 * bones]))

    @cached_property
    def turning(self) -> Array:
        """The bones that have any coordinate."""
        return np.unique(self.bones)


@dataclass(frozen=True, eq=False)
class Linkage:
    """A run of postures, with jacobians whose last axis is the coordinates."""

    joints: Joints
    posture: Posture

    def __len__(self) -> int:
        return len(self.posture)

    @cached_property
    def world(self) -> Array:
        """The bones' rotations, with a last row for `WORLD`, as `heads` has too."""
        return np.concatenate([self.posture.world, rotation.identity(len(self), 1)], axis=1)

    @cached_property
    def heads(self) -> Array:
        return np.concatenate([self.posture.heads, np.zeros((len(self), 1, 3))], axis=1)

    @cached_property
    def spins(self) -> Array:
        """The coordinates' axes in the world, `(steps, coordinates, 3)`. Zero for the shifts."""
        spins = rotation.rotate(self.world[:, self.joints.frames], self.joints.axes)
        spins[:, :SHIFTS] = 0
        return spins

    @cached_property
    def _screws(self) -> Array:
        """Each coordinate's spin, and the velocity that it gives the origin.

        The shape is `(steps, 6, coordinates)`.
        """
        pivots = self.heads[:, self.joints.bones]
        pivots[:, self.joints.bones == 0] = self.posture.root[:, None]
        velocities = cross(pivots, self.spins)
        velocities[:, :SHIFTS] = np.eye(3)
        return np.concatenate([self.spins, velocities], axis=-1).swapaxes(1, 2).copy()

    def stepped(self, step: Array) -> Linkage:
        """Add a step of `(steps, coordinates)` to the postures."""
        joints, figure = self.joints, self.posture.figure
        turns = self.spins * step[..., None]
        turned = joints.bones == joints.turning[:, None]
        is_twist = joints.frames == joints.bones
        local = kinematics.local_rotations(figure.parents, self.posture.world)
        own = local[:, joints.turning]
        # A swing comes before the joint's rotation and a twist after, so that a hinge stays one.
        above = self.world[:, np.array(figure.parents)[joints.turning]]
        swings = rotation.unrotate(above, (turned & ~is_twist) @ turns)
        twists = rotation.unrotate(self.world[:, joints.turning], (turned & is_twist) @ turns)
        local[:, joints.turning] = rotation.multiply(
            rotation.from_rotvec(swings), own, rotation.from_rotvec(twists)
        )
        world = kinematics.world_rotations(figure.parents, unit(local))
        return Linkage(joints, Posture(figure, self.posture.root + step[:, :SHIFTS], world))

    def placed(self, bones: Array, own: Array) -> Array:
        """Transform `(steps, n, 3)` points from the frames of `bones` to the world."""
        return self.heads[:, bones] + rotation.rotate(self.world[:, bones], own)

    def seen_from(self, bones: Array, points: Array) -> Array:
        """Transform `(steps, n, 3)` points from the world to the frames of `bones`."""
        return rotation.unrotate(self.world[:, bones], points - self.heads[:, bones])

    def jacobian_along(self, points: Array, ways: Array, bones: Array, bases: Array) -> Array:
        """Differentiate points on `bones` along `ways`, which are fixed in `bases`.

        The result is `(steps, n, coordinates)`.
        """
        lines = np.concatenate([cross(points, ways), ways], axis=-1)
        return (lines @ self._screws) * (self.joints.moves[bones] - self.joints.moves[bases])

    def point_jacobian(self, points: Array, bones: Array, bases: Array) -> Array:
        """Differentiate `seen_from(bases, points)`, for points on `bones`.

        The result is `(steps, n · 3, coordinates)`.
        """
        ways = rotation.to_matrix(self.world[:, bases]).swapaxes(-1, -2).reshape(len(self), -1, 3)
        return self.jacobian_along(points.repeat(3, 1), ways, bones.repeat(3), bases.repeat(3))

    def turns(self, bones: Array, bases: Array) -> Array:
        """Return the rotations of `bones` relative to `bases`, as `(steps, n, 4)`."""
        return rotation.relative(self.world[:, bases], self.world[:, bones])

    def turn_jacobian(self, turns: Array, bones: Array, bases: Array) -> Array:
        """Differentiate twice `turns`, which may have any fixed rotation on their right.

        The result is `(steps, n, 4, coordinates)`.
        """
        # A spin ω in the world adds base⁻¹ · ω · base · turn / 2.
        axes = rotation.to_matrix(self.world[:, bases])
        pure = np.concatenate([np.zeros((*axes.shape[:-1], 1)), axes], axis=-1)
        rates = rotation.multiply(pure, turns[:, :, None]).swapaxes(-1, -2)
        jacobian = rates.reshape(len(self), -1, 3) @ self._screws[:, :3]
        moves = self.joints.moves[bones] - self.joints.moves[bases]
        return jacobian.reshape(len(self), len(bones), 4, -1) * moves[:, None]

    def turn_errors(self, bones: Array, bases: Array, wanted: Array) -> Array:
        """Return the rotations from `wanted` to the bones' `turns`, the short way round."""
        errors = rotation.multiply(self.turns(bones, bases), rotation.inverse(wanted))
        return errors * np.copysign(1, errors[..., :1])
