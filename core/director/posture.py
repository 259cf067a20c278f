"""A figure's pose, and the changes that units make to it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .. import kinematics, rotation
from ..arrays import TINY, Array, X, Z, cross, dot, norm, unit
from ..contact import limb_ik
from ..skeleton.figure import Figure
from ..skeleton.take import Take

_USABLE_SLACK, _STEEP = 0.4, 0.5
_FOREARM_TWIST = 0.8  # the share of a hand's slight twist that its forearm makes


@dataclass(frozen=True, eq=False)
class Posture:
    """Metres and `wxyz`, in the world. With leading axes it is many poses, all changed at once.

    With no rotation anywhere the body faces -Y, with its left towards +X and its arms hanging.
    """

    figure: Figure
    root: Array
    """`(..., 3)`: the point midway between the hips."""
    world: Array
    """`(..., bones, 4)`"""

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
        """Broadcast to these leading axes."""
        world = np.broadcast_to(self.world, (*shape, *self.world.shape[-2:]))
        return Posture(self.figure, np.broadcast_to(self.root, (*shape, 3)), world)

    @cached_property
    def heads(self) -> Array:
        """`(..., bones, 3)`"""
        figure = self.figure
        links = rotation.rotate(self.world[..., [0, *figure.parents[1:]], :], figure.offsets)
        return self.root[..., None, :] + figure.carried.T @ links

    def position(self, role: str) -> Array:
        return self.heads[..., self.figure.bone(role), :]

    def rotation(self, role: str) -> Array:
        return self.world[..., self.figure.bone(role), :]

    def turned(self, role: str, turn: ArrayLike) -> Posture:
        """With a bone and all that it carries turned by a rotation vector in the world."""
        world, carried = self.world.copy(), self.figure.below[self.figure.bone(role)]
        spin = rotation.from_rotvec(np.asarray(turn, float))[..., None, :]
        world[..., carried, :] = rotation.multiply(spin, world[..., carried, :])
        return replace(self, world=world)

    def bent(self, turn: ArrayLike) -> Posture:
        """With the chest turned by a rotation vector in the world, spread along the spine."""
        spine = self.figure.spine
        shares = self.figure.carried[spine].mean(axis=0)
        turns = rotation.from_rotvec(np.asarray(turn)[..., None, :] * shares[:, None])
        return replace(self, world=rotation.multiply(turns, self.world))

    def moved(self, shift: ArrayLike, turn: ArrayLike = (0, 0, 0)) -> Posture:
        """With the pelvis shifted and turned, over feet that stay as they are.

        It sinks further where a knee would snap straight.
        """
        moved = replace(self.turned("pelvis", turn), root=self.root + shift)
        thighs, shins, feet = (self.figure.pair(part) for part in ("thigh", "shin", "foot"))
        hips, knees, ankles = (self.heads[..., bones, :] for bones in (thighs, shins, feet))
        carried = moved.heads[..., thighs, :] - hips
        sink = _sink_for_reach(hips, knees, ankles, carried)
        carried = carried - sink[..., None, :]
        hinges = rotation.rotate(self.world[..., thighs, :], X)
        turns = limb_ik.two_bone_ik(
            hips + carried, knees + carried, ankles + carried, ankles, hinges
        )
        world = moved.world.copy()
        for side in range(2):
            for bones, turned in zip((thighs, shins), turns, strict=True):
                leg = self.figure.below[bones[side]]
                world[..., leg, :] = rotation.multiply(
                    turned[..., side, None, :], self.world[..., leg, :]
                )
            foot = self.figure.below[feet[side]]
            world[..., foot, :] = self.world[..., foot, :]
        return Posture(self.figure, moved.root - sink, world)

    def reaching(
        self,
        role: str,
        position: ArrayLike,
        turn: ArrayLike | None = None,
        pole: ArrayLike | None = None,
        pole_share: ArrayLike = 1.0,
    ) -> Posture:
        """With a wrist or an ankle at `position`, or as near as it gets, and turned to `turn`.

        The elbow or knee swings that share of the way to pointing along `pole`.
        """
        upper, lower, end = self.figure.limb(role)
        root, middle, tip = (self.heads[..., bone, :] for bone in (upper, lower, end))
        is_arm = role.startswith("hand")
        hinge = rotation.rotate(self.world[..., upper, :], -X if is_arm else X)
        turns = limb_ik.two_bone_ik(root, middle, tip, np.asarray(position), hinge)
        if pole is not None:
            line = unit(np.asarray(position) - root)
            now, wanted = rotation.rotate(turns[0], hinge), cross(pole, line)
            angle = np.arctan2(dot(cross(now, wanted), line), dot(now, wanted)) * pole_share
            swivel = rotation.from_rotvec(line * angle[..., None])
            turns = rotation.multiply(swivel, turns[0]), rotation.multiply(swivel, turns[1])
        last = turns[1] if is_arm else rotation.identity(*turns[1].shape[:-1])
        if turn is not None:
            last = rotation.multiply(np.asarray(turn), rotation.inverse(self.world[..., end, :]))
            if is_arm:
                turns = turns[0], _twisted(turns[1], last, unit(tip - middle))
        world = self.world.copy()
        for bone, change in zip((upper, lower, end), (*turns, last), strict=True):
            below = self.figure.below[bone]
            world[..., below, :] = rotation.multiply(
                change[..., None, :], self.world[..., below, :]
            )
        return replace(self, world=world)

    def pole(self, role: str) -> Array:
        """Where the elbow or knee above a hand or foot points, even if it is straight."""
        upper, _, end = self.figure.limb(role)
        hinge = rotation.rotate(self.world[..., upper, :], -X if role.startswith("hand") else X)
        return unit(cross(self.heads[..., end, :] - self.heads[..., upper, :], hinge))

    def blended(self, other: Posture, share: float, roles: Iterable[str] = ("pelvis",)) -> Posture:
        """That share of the way to `other`, in the joints of `roles` and all that they carry."""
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


def _sink_for_reach(hips: Array, knees: Array, ankles: Array, carried: Array) -> Array:
    """`(..., 3)`: so that legs whose hips are `carried` take up only some of their slack."""
    span = norm(hips - ankles)
    new: Array = hips + carried - ankles
    usable = _USABLE_SLACK * (norm(hips - knees) + norm(knees - ankles) - span) + TINY
    longer = np.maximum(norm(new) - span, 0)
    excess = longer - usable * np.tanh(longer / usable)
    return norm(excess / np.maximum(unit(new)[..., 2], _STEEP))[..., None] * Z


def _twisted(forearm: Array, hand: Array, along: Array) -> Array:
    """The forearm's change, with some of the twist that the hand's has beyond it."""
    beyond = rotation.relative(forearm, hand)
    twist = rotation.wrap(2 * np.arctan2(dot(beyond[..., 1:], along), beyond[..., 0]))
    # The sine keeps it continuous where the hand has turned half round.
    eased = _FOREARM_TWIST * np.sin(twist)
    return rotation.multiply(forearm, rotation.from_rotvec(along * eased[..., None]))
