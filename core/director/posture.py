"""A figure's pose, and the changes that units make to it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .. import kinematics, rotation
from ..arrays import TINY, Array, Z, cross, norm, unit
from ..contact import limb_ik
from ..skeleton.figure import Figure
from ..skeleton.take import Take

_USABLE_SLACK = 0.4  # of a bent leg's spare length: using more would snap the knee straight
_STEEP = 0.5  # the least sine of a leg's slope: sinking hardly shortens a flatter one


@dataclass(frozen=True, eq=False)
class Posture:
    """A figure's pose in the world, in metres and `wxyz`. Leading axes make it many poses.

    With no rotation anywhere the body faces -Y, with its left towards +X and its arms hanging.
    """

    figure: Figure
    root: Array
    """The point midway between the hips: `(..., 3)`."""
    world: Array
    """The bones' rotations in the world: `(..., bones, 4)`."""

    @classmethod
    def of(cls, take: Take) -> Posture:
        return cls(take.figure, take.root, take.world)

    @classmethod
    def stacked(cls, postures: Iterable[Posture]) -> Posture:
        first, *_ = postures = list(postures)
        roots, worlds = np.stack([p.root for p in postures]), np.stack([p.world for p in postures])
        return cls(first.figure, roots, worlds)

    def take(self, rate: float) -> Take:
        local = kinematics.local_rotations(self.figure.parents, self.world)
        return Take(self.figure, rate, self.root, rotation.continuous(local))

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, index: int | slice | Array) -> Posture:
        return Posture(self.figure, self.root[index], self.world[index])

    def repeated(self, *shape: int) -> Posture:
        """Broadcast the pose to these leading axes."""
        world = np.broadcast_to(self.world, (*shape, *self.world.shape[-2:]))
        return Posture(self.figure, np.broadcast_to(self.root, (*shape, 3)), world)

    @cached_property
    def heads(self) -> Array:
        """The positions of the bones' heads: `(..., bones, 3)`."""
        figure = self.figure
        links = rotation.rotate(self.world[..., [0, *figure.parents[1:]], :], figure.offsets)
        return self.root[..., None, :] + figure.carried.T @ links

    def position(self, role: str) -> Array:
        return self.heads[..., self.figure.bone(role), :]

    def rotation(self, role: str) -> Array:
        return self.world[..., self.figure.bone(role), :]

    def soles(self) -> Array:
        """Locate the points under the heels and the balls, `(..., left and right, 2, 3)`."""
        feet = self.figure.pair("foot")
        turned = rotation.rotate(self.world[..., feet, None, :], self.figure.soles)
        return self.heads[..., feet, None, :] + turned

    @property
    def underfoot(self) -> float:
        """The height of the ground that it stands on."""
        return float(self.soles()[..., 2].min(axis=-1).mean())

    def turned(self, role: str, turn: ArrayLike) -> Posture:
        """Turn a bone, and all that it carries, by a rotation vector in the world."""
        world, carried = self.world.copy(), self.figure.below[self.figure.bone(role)]
        spin = rotation.from_rotvec(np.asarray(turn, float))[..., None, :]
        world[..., carried, :] = rotation.multiply(spin, world[..., carried, :])
        return replace(self, world=world)

    def bent(self, turn: ArrayLike) -> Posture:
        """Turn the chest by a rotation vector in the world, spread along the spine."""
        spine = self.figure.spine
        shares = self.figure.carried[spine].mean(axis=0)
        turns = rotation.from_rotvec(np.asarray(turn)[..., None, :] * shares[:, None])
        return replace(self, world=rotation.multiply(turns, self.world))

    def moved(self, shift: ArrayLike, turn: ArrayLike = (0, 0, 0)) -> Posture:
        """Shift and turn the pelvis, over feet that stay as they are.

        It sinks further where a knee would snap straight.
        """
        figure, world = self.figure, self.turned("pelvis", turn).world
        legs = figure.carried[figure.pair("thigh")].any(axis=0)
        world[..., legs, :] = self.world[..., legs, :]
        moved = Posture(figure, self.root + shift, world)
        hips, spans, slack = limb_ik.measure_legs(figure, self.heads)
        ankles = hips + spans
        sink = _sink_for_reach(moved.heads[..., figure.pair("thigh"), :] - ankles, spans, slack)
        heads = moved.heads - sink[..., None, :]
        world = limb_ik.pose_limbs(figure, world, heads, limb_ik.FEET, ankles)
        return Posture(figure, moved.root - sink, world)

    def reaching(
        self,
        role: str,
        position: ArrayLike,
        turn: ArrayLike | None = None,
        pole: ArrayLike | None = None,
        pole_share: ArrayLike = 1.0,
    ) -> Posture:
        """Put a wrist or an ankle at `position`, or as near as it gets, and turn it to `turn`.

        The elbow or knee swivels `pole_share` of the way to pointing along `pole`.
        """
        goal = np.asarray(position)[..., None, :]
        turns, poles = (x if x is None else np.asarray(x)[..., None, :] for x in (turn, pole))
        share = np.asarray(pole_share)[..., None]
        pose = self.figure, self.world, self.heads
        return replace(self, world=limb_ik.pose_limbs(*pose, [role], goal, turns, poles, share))

    def pole(self, role: str) -> Array:
        """The direction of the elbow or knee above a hand or foot, even if it is straight."""
        upper, _, end = self.figure.limb(role)
        hinge = limb_ik.hinge_of(self.figure, self.world, role)
        return unit(cross(self.heads[..., end, :] - self.heads[..., upper, :], hinge))

    def blended(self, other: Posture, share: float, roles: Iterable[str] = ("pelvis",)) -> Posture:
        """Blend `share` of the way to `other`, in the joints of `roles` and all that they carry."""
        figure = self.figure
        shares = share * figure.carried[[self.figure.bone(role) for role in roles]].max(axis=0)
        shape = self.world.shape
        own, theirs = (
            kinematics.local_rotations(figure.parents, p.world.reshape(-1, *shape[-2:]))
            for p in (self, other)
        )
        world = kinematics.world_rotations(figure.parents, rotation.slerp(own, theirs, shares))
        root = self.root + shares[0] * (other.root - self.root)
        return Posture(figure, root, world.reshape(shape))


def _sink_for_reach(new: Array, old: Array, slack: Array) -> Array:
    """Find the drop `(..., 3)` at which legs that span `new` take up only some of their slack."""
    usable, longer = _USABLE_SLACK * slack + TINY, np.maximum(norm(new) - norm(old), 0)
    excess = longer - usable * np.tanh(longer / usable)
    return norm(excess / np.maximum(unit(new)[..., 2], _STEEP))[..., None] * Z
