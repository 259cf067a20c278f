"""Where hands must be, whatever fatigue does."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ... import rotation
from ...arrays import TINY, Array, norm
from ...motion.displacement import Displacement
from ...skeleton import roles
from ...skeleton.performance import Performance

_MISSED = 0.005  # metres


@dataclass(frozen=True)
class HandPin:
    side: int
    weight: Array
    """`(frames,)`, from 0 to 1."""
    target: tuple[Array, Array] | None = None
    """An object's places and rotations in the rig's world. With none, the hand keeps its path."""
    snaps: bool = False
    """Whether the wrist goes to the object's origin, and not only along with it."""

    def path(self, performance: Performance) -> tuple[Array, Array]:
        """The wrist's places, and the hand's turns from the source's.

        The hand takes hold of a target as the source has it when the weight first peaks.
        """
        humanoid, poses, arm = performance.humanoid, performance.poses, roles.ARMS[self.side]
        wrist = humanoid.joint(poses, arm.end)
        if self.target is None:
            return wrist, rotation.identity(len(wrist))
        hand = poses.rotation(humanoid.roles.get(arm.end) or humanoid.roles[arm.lower])
        (places, turns), grasp = self.target, self.weight.argmax()
        since = rotation.multiply(turns, rotation.inverse(turns[grasp]))
        offset = (wrist[grasp] - places[grasp]) * (not self.snaps)
        turn = rotation.multiply(since, hand[grasp], rotation.inverse(hand))
        return places + rotation.rotate(since, offset), turn


@dataclass(frozen=True)
class Anchors:
    """`(frames, 2, ...)`, for the left and the right hand."""

    weights: Array
    places: Array
    turns: Array

    @classmethod
    def of(cls, performance: Performance, pins: Iterable[HandPin]) -> Anchors:
        """Where pins of one hand overlap, the later lies over the earlier."""
        frames = len(performance.poses)
        made = cls(np.zeros((frames, 2)), np.zeros((frames, 2, 3)), rotation.identity(frames, 2))
        for pin in (pin for pin in pins if pin.weight.any()):
            weights, places, turns = (
                a[:, pin.side] for a in (made.weights, made.places, made.turns)
            )
            place, turn = pin.path(performance)
            share = pin.weight / (pin.weight + weights * (1 - pin.weight) + TINY)
            share[weights == 0] = 1
            places += share[:, None] * (place - places)
            turns[:] = rotation.slerp(turns, turn, share)
            weights[:] = np.minimum(weights + pin.weight, 1)
        return made


def misses(
    performance: Performance, displacement: Displacement, pins: Sequence[HandPin], frames: Array
) -> list[str]:
    """A warning for each pinned hand that could not get to its place."""
    humanoid, anchors, warnings = performance.humanoid, Anchors.of(performance, pins), []
    for side in sorted({pin.side for pin in pins}):
        arm = roles.ARMS[side]
        wrist = humanoid.joint(performance.poses, arm.end)
        gaps = norm(displacement.point(humanoid.roles[arm.lower], wrist) - anchors.places[:, side])
        gaps *= performance.scale * (anchors.weights[:, side] == 1)
        if gaps.max() > _MISSED:
            warnings.append(
                f"The {arm.name} falls {100 * gaps.max():.1f} cm short of its pin at frame"
                f" {frames[gaps.argmax()]:g}; bring the target nearer, or end the pin sooner."
            )
    return warnings
