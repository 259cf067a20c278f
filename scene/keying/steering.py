"""Moving the goals of IK limbs' controls, where a limb does not simply follow them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core import rotation
from ...core.arrays import Array, angle_between, dot, norm, unit
from ...core.skeleton.controls import Control
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.roles import LEGS, Limb
from ...core.skeleton.skeleton import Poses
from .misses import MISSED_DISTANCE

CLOSE_DISTANCE = 1e-4  # statures; a smaller gap does not show
_IN_LINE = np.radians(5)  # an IK goal further off its arm's line is offset, not out of reach


@dataclass(frozen=True)
class Steering:
    """The poses that a rig's bones should have. Its methods change that `goal` in place."""

    humanoid: Humanoid
    controls: Sequence[Control]
    goal: Poses
    stature: float

    def keep_overreach(self, control: str, arm: Limb, source: Poses) -> None:
        """Keep an IK goal that is beyond a straight arm in line with it, until the elbow bends."""
        shoulder, wrist, new_shoulder, new_wrist = (
            self.humanoid.joint(poses, joint)
            for poses in (source, self.goal)
            for joint in (arm.upper, arm.end)
        )
        span, beyond = wrist - shoulder, source.head(control) - wrist
        is_beyond = (angle_between(span, beyond) < _IN_LINE) & (
            norm(beyond) > CLOSE_DISTANCE * self.stature
        )
        new_span = new_wrist - new_shoulder
        straight = np.clip(1 - (norm(span) - norm(new_span)) / (self._missed / 2), 0, 1)
        place = new_wrist + unit(new_span) * (straight * norm(beyond))[:, None]
        self.goal.head(control)[is_beyond] = place[is_beyond]

    def draw_in_feet(self, now: Poses) -> None:
        """Draw in an IK goal that is beyond a straight leg, or the knee would not bend at all.

        A foot's control need not be at its ankle, so only trying shows how far beyond it is.
        """
        goal, held = self.goal, {control.link for control in self.controls if control.holds}
        for control in self.controls:
            if (leg := control.reaches) and leg in LEGS and control.link not in held:
                hip, ankle = (self.humanoid.joint(now, joint) for joint in (leg.upper, leg.end))
                gap = self.humanoid.joint(goal, leg.end) - ankle
                is_placed = norm(now.head(control.bone) - goal.head(control.bone)) < norm(gap) / 4
                is_drawn_out = dot(gap, unit(hip - ankle)) > self._missed / 8
                goal.head(control.bone)[:] += gap * (is_placed & is_drawn_out)[:, None]

    def has_arrived(self, now: Poses) -> bool:
        """Tell whether every IK limb ends where it should."""
        return not any(self._is_off(now, limb).any() for limb in self._ik_limbs)

    def steer_by_fk(self, now: Poses) -> bool:
        """Turn the FK goals of limbs that miss, and return whether any frame needed that.

        A limb that is blended midway between differing IK and FK poses follows neither.
        """
        is_needed, bones = False, self.humanoid.roles
        in_fk = [control for control in self.controls if control.turns and not control.seeds]
        for limb in self._ik_limbs:
            joints, is_off = limb.joints, self._is_off(now, limb)
            reached, wanted = (
                np.array([self.humanoid.joint(p, j) for j in joints]) for p in (now, self.goal)
            )
            gaps = rotation.between(np.diff(reached, axis=0), np.diff(wanted, axis=0))
            for joint, gap in zip(joints, gaps, strict=False):
                for control in (c for c in in_fk if c.link == bones[joint]):
                    aim = self.goal.rotation(control.bone)
                    aim[is_off] = rotation.multiply(gap, aim)[is_off]
                    is_needed |= bool(is_off.any())
        return is_needed

    def swivel(self, limb: Limb, now: Poses) -> Array:
        """Measure the angle that an elbow or a knee must still swivel about its limb's line."""
        goal, roles = self.goal, self.humanoid.roles
        upper, lower = roles[limb.upper], roles[limb.lower]
        line = unit(self.humanoid.joint(goal, limb.end) - goal.head(upper))
        return dot(rotation.turn_from(now.rotation(lower), goal.rotation(lower)), line)

    @property
    def _missed(self) -> float:
        return MISSED_DISTANCE * self.stature

    @property
    def _ik_limbs(self) -> set[Limb]:
        return {control.reaches for control in self.controls if control.reaches}

    def _is_off(self, now: Poses, limb: Limb) -> Array:
        reached, wanted = (self.humanoid.joint(poses, limb.end) for poses in (now, self.goal))
        return norm(reached - wanted) > self._missed / 4
