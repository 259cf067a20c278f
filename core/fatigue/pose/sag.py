"""How a tired body strays from its source. It is all zeros for a fresh one, and it is linear."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ... import kinematics, rotation
from ...arrays import Array, X
from ...body.model import Body
from ...body.motion import Motion
from ...body.segments import PARENTS, UPPER, pair
from ...contact import limb_ik
from ...skeleton.body_fit import BodyFit
from ...skeleton.take import Take


@dataclass(frozen=True)
class Sag:
    turns: Array
    """Rotation vectors in the parents' frames, `(frames, UPPER, 3)`; the pelvis's in the world."""
    root: Array
    """The move of the pelvis in the world, `(frames, 3)` metres."""
    feet: Array
    """The moves of the feet, `(frames, 2, 3)`. They keep their rotation."""

    @classmethod
    def none(cls, frames: int) -> Sag:
        return cls(np.zeros((frames, UPPER, 3)), np.zeros((frames, 3)), np.zeros((frames, 2, 3)))

    @classmethod
    def of_turns(cls, turns: Array, take: Take) -> Sag:
        """Turn the upper body alone, given the turn of the `take`'s pelvis in its own frame."""
        return replace(cls.none(len(turns)), turns=turns).turned(take.world[:, 0])

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, frames: slice | Array) -> Sag:
        return self.mapped(lambda rows: rows[frames])

    def __add__(self, other: Sag) -> Sag:
        return Sag(self.turns + other.turns, self.root + other.root, self.feet + other.feet)

    def scaled(self, shares: Array) -> Sag:
        """Scale the offsets by a weight for each frame."""
        return self.mapped(lambda rows: rows * shares[:, None, None])

    def mapped(self, change: Callable[[Array], Array]) -> Sag:
        """Make `change` to all of it at once, as one `(frames, n, 3)` array."""
        rows = change(np.hstack([self.turns, self.root[:, None], self.feet]))
        return Sag(rows[:, :UPPER], rows[:, UPPER], rows[:, UPPER + 1 :])

    def turned(self, turns: Array) -> Sag:
        """Turn it with its source, frame by frame. Only the pelvis and feet know the world."""
        own = self.turns.copy()
        own[:, 0] = rotation.rotate(turns, own[:, 0])
        feet = rotation.rotate(turns[:, None], self.feet)
        return Sag(own, rotation.rotate(turns, self.root), feet)

    @staticmethod
    def about_world_axes(turns: Array, source: Motion) -> Array:
        """Express `turns` about the world's axes."""
        parents = kinematics.parent_rotations(PARENTS[:UPPER], source.rotations[:, :UPPER])
        return rotation.rotate(parents, turns)

    def on_take(self, take: Take, fit: BodyFit, source: Motion) -> Take:
        """Apply it to the take that `fit` reads as `source`, with the legs bent to their feet."""
        world = rotation.multiply(
            fit.bone_turns(self.about_world_axes(self.turns, source)), take.world
        )
        figure, root = take.figure, take.root + self.root / fit.scale
        legs = [bone for foot in limb_ik.FEET for bone in figure.limb(foot)]
        heads = np.zeros_like(take.heads)
        heads[:, legs] = take.heads_in(world, root, legs)
        goals = take.heads.take(figure.pair("foot"), 1) + self.feet / fit.scale
        return take.posed(limb_ik.pose_limbs(figure, world, heads, limb_ik.FEET, goals), root)

    def on_upper_body(self, source: Motion) -> Motion:
        """Apply it to the body's own motion, but for the legs, which only go with the hips."""
        world = source.rotations.copy()
        turns = kinematics.world_rotations(
            PARENTS[:UPPER], rotation.from_rotvec(self.about_world_axes(self.turns, source))
        )
        world[:, :UPPER] = rotation.multiply(turns, world[:, :UPPER])
        return Motion(source.rate, source.root + self.root, world)

    def on_body(self, body: Body, source: Motion) -> Motion:
        """Apply it to the body's own motion, with the legs bent to their feet."""
        tired = self.on_upper_body(source)
        thighs, shins, feet = map(pair, ("thigh", "shin", "foot"))
        joints = tired.positions_of(body, thighs + shins + feet)
        hips, knees, ankles = (joints.take([at, at + 1], 1) for at in (0, 2, 4))
        goals, world = source.joint_positions(body).take(feet, 1) + self.feet, tired.rotations
        bends = limb_ik.two_bone_ik(
            hips, knees, ankles, goals, rotation.rotate(world[:, thighs], X)
        )
        for segments, turn in zip((thighs, shins), bends, strict=True):
            world[:, segments] = rotation.multiply(turn, world[:, segments])
        return replace(tired, rotations=world)
