"""How a tired body strays from its source. It is all zeros for a fresh one, and it is linear."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ... import kinematics, rotation
from ...arrays import Array, X
from ...body.model import Body
from ...body.motion import Motion
from ...body.segments import LEG_SEGMENTS, PARENTS, SEGMENTS, pair
from ...contact import limb_ik

UPPER = len(SEGMENTS) - len(LEG_SEGMENTS)
"""The segments before this one are the pelvis and the upper body."""


@dataclass(frozen=True)
class Sag:
    turns: Array
    """`(frames, UPPER, 3)` rotation vectors, in the parents' frames. The pelvis's is the world."""
    root: Array
    """`(frames, 3)` metres in the world, like `feet`."""
    feet: Array
    """`(frames, 2, 3)`. Feet keep their rotation, and the legs bend to reach them."""

    @classmethod
    def none(cls, frames: int) -> Sag:
        return cls(np.zeros((frames, UPPER, 3)), np.zeros((frames, 3)), np.zeros((frames, 2, 3)))

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, frames: slice | Array) -> Sag:
        return self.mapped(lambda rows: rows[frames])

    def __add__(self, other: Sag) -> Sag:
        return Sag(self.turns + other.turns, self.root + other.root, self.feet + other.feet)

    def scaled(self, shares: Array) -> Sag:
        """By `(frames,)`."""
        return self.mapped(lambda rows: rows * shares[:, None, None])

    def mapped(self, change: Callable[[Array], Array]) -> Sag:
        """With `change` made to all of it at once, as `(frames, n, 3)`."""
        rows = change(np.hstack([self.turns, self.root[:, None], self.feet]))
        return Sag(rows[:, :UPPER], rows[:, UPPER], rows[:, UPPER + 1 :])

    def turned(self, turns: Array) -> Sag:
        """For a source turned by `(frames, 4)`. Only the pelvis and the feet know the world."""
        own = self.turns.copy()
        own[:, 0] = rotation.rotate(turns, own[:, 0])
        feet = rotation.rotate(turns[:, None], self.feet)
        return Sag(own, rotation.rotate(turns, self.root), feet)

    def upper_body(self, source: Motion) -> Motion:
        """`source` with the turns made and the root moved. Its legs are not to be trusted."""
        local = source.local_rotations()
        local[:, :UPPER] = rotation.multiply(rotation.from_rotvec(self.turns), local[:, :UPPER])
        rotations = kinematics.world_rotations(PARENTS, local)
        rotations[:, UPPER:] = source.rotations[:, UPPER:]
        return Motion(source.rate, source.root + self.root, rotations)

    def applied(self, body: Body, source: Motion) -> Motion:
        tired = self.upper_body(source)
        thighs, shins, feet = map(pair, ("thigh", "shin", "foot"))
        joints = tired.joint_positions(body)
        goals = source.joint_positions(body)[:, feet] + self.feet
        hinges = rotation.rotate(source.rotations[:, thighs], X)
        turns = limb_ik.two_bone_ik(
            joints[:, thighs], joints[:, shins], joints[:, feet], goals, hinges
        )
        for segments, turn in zip((thighs, shins), turns, strict=True):
            tired.rotations[:, segments] = rotation.multiply(turn, source.rotations[:, segments])
        return tired
