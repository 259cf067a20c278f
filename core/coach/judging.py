"""How far each joint is from the coach's, against what it is allowed."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import signals
from ..arrays import Array
from ..skeleton.roles import other_side
from . import joints, rules
from .joints import IS_END, IS_LEG, JOINTS
from .pattern import RATE, Pattern

_OTHER_SIDE = [JOINTS.index(other_side(joint)) for joint in JOINTS]
_OF_JOINT = np.equal.outer(joints.PART_OF, np.arange(len(JOINTS))).astype(float)
# for joints that a posture does not mark as important
_USUAL_TOLERANCES = np.radians([15 if joint == "neck" else 12 for joint in JOINTS])
_HIPS, _KNEES = ([joints.COLUMNS[f"{kind}.{side}"][0] for side in "LR"] for kind in ("hip", "knee"))
# from this error of an elbow or knee to twice it, its end stops being judged
_WRONG_HINGE = np.radians(10)
_CALM_STEP = np.radians(5)  # from frame to frame: an error that jumps further is flicker
# hips or knees that differ by more mean that one sits and the other stands
_SITTING = np.radians(40)
_LEGS_AT_WORK = np.radians(25)  # a hip or knee that turns further is part of the exercise
_MOMENT = round(0.1 * RATE)  # frames either side: a briefer error is the camera's


@dataclass(frozen=True, eq=False)
class Comparison:
    """A performer's angles beside the coach's.

    Arrays are by frame, and then by the performer's own `JOINTS` or `ANGLES`.
    """

    angles: Array
    wanted: Array
    tolerances: Array
    """The error that counts as right. It is infinite for a joint that is not judged."""
    slack: Array
    """The factor on the script's tolerances, by joint alone."""

    @classmethod
    def of(
        cls, pattern: Pattern, angles: Array, times: Array, is_mirrored: bool, slack: Array
    ) -> Comparison:
        """Compare each frame of `angles` with the coach at the same entry of `times`."""
        script = pattern.script
        wanted = script.angles_at(times)
        unmarked = _USUAL_TOLERANCES + IS_END * pattern.movement  # which may be the camera's noise
        at_keys = [
            [posture.important.get(joint, usual) for posture in script.postures]
            for joint, usual in zip(JOINTS, unmarked, strict=True)
        ]
        tolerances = signals.interpolated(times, script.times, np.transpose(at_keys))
        if is_mirrored:
            wanted, tolerances = joints.mirrored(wanted), tolerances[:, _OTHER_SIDE]
        return cls(angles, wanted, np.maximum(tolerances, 1e-3) * slack, slack)

    @cached_property
    def corrections(self) -> Array:
        """The amount by which each angle has to grow, as far as it can be seen."""
        needed = signals.moving_average(self._differences, _MOMENT)
        for _, hinge, end in joints.LIMBS:
            # An end is measured from the plane of its limb, which a wrong hinge may have turned.
            off = np.abs(needed[:, joints.COLUMNS[hinge]]).max()
            needed[:, joints.COLUMNS[end]] *= signals.smoothstep(2 - off / _WRONG_HINGE)
        return needed

    @cached_property
    def errors(self) -> Array:
        return by_joint(self.corrections)

    @cached_property
    def excess(self) -> Array:
        """The errors, in tolerances. A joint that flickers, as a hidden one does, is given more."""
        steps = by_joint(np.diff(self._differences, axis=0, prepend=self._differences[:1]))
        flicker = np.maximum(np.percentile(steps, 90, axis=0) - _CALM_STEP, 0)
        return self.errors / (self.tolerances + flicker)

    @cached_property
    def grades(self) -> Array:
        return rules.grade(self.excess)

    @cached_property
    def _differences(self) -> Array:
        seen = np.minimum(joints.visibility(self.angles), joints.visibility(self.wanted))
        return joints.difference(self.angles, self.wanted) * seen


def by_joint(angles: Array) -> Array:
    """Return the size of each joint's angles together."""
    return np.sqrt(angles**2 @ _OF_JOINT)


def sits_unlike_coach(pattern: Pattern, angles: Array) -> bool:
    """Tell whether one sits and the other stands, in an exercise not for the legs."""
    if pattern.movement[IS_LEG & ~IS_END].max() > _LEGS_AT_WORK:
        return False
    gaps = np.abs(np.median(angles, axis=0) - np.median(pattern.angles, axis=0))
    return bool(max(gaps[_HIPS].min(), gaps[_KNEES].min()) > _SITTING)


def slack_for(difficulty: str, *, without_legs: bool) -> Array:
    """Return each joint's factor on its tolerance, which is infinite for legs left out."""
    return np.where(IS_LEG & without_legs, np.inf, rules.leniency(difficulty))
