"""A resting pose as it is held: fitted to the figure, balanced, and alive."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ... import rotation, signals
from ...arrays import Array, X, Y, Z, norm
from ...body.segments import INDEX
from ...contact.limb_ik import HANDS, pose_limbs
from ...skeleton.body_fit import BodyFit
from ...skeleton.take import Take
from ..pose import secondary_motion
from ..settings.dials import Dial, column
from .hands import HandRests
from .poses import POSES, RestPose, about, turns_of
from .rests import KNEEL
from .stance import Stance

HEAVE = 0.6  # of a full breath, at its deepest
_SHIFT = 0.03  # of the pelvis, from foot to foot
_ROLL = np.radians(3)  # of the pelvis with that, which the trunk takes back
_LOOKING_ROUND = np.radians(14)
_BUSY_BOW = 0.45  # of a bow, for which no hand is free to prop it
_BOW = about(X, pelvis=0.6, spine=0.25, chest=0.15)
_LEAST_BOW = np.radians(-32)  # that the trunk may add, so that long arms fit
_TOP_HEAVY = 0.3, 0.85  # the legs' length over the height above them: from a cartoon to a person
_DEEPEST = np.radians([30, 88])  # that each bows
_STIFF = 0.4  # of a person's nods and breath, which so great a head makes as much of
_ARMS_AT_MOST = 0.97  # of their length, at the top of a breath
_SLACK_ARMS = 0.91  # the same between breaths, where they prop nothing
_BOW_SECONDS = 0.12
_FITTINGS = 6


@dataclass(frozen=True, eq=False)
class Holding:
    """A stance's pose on every one of its frames, but for the arms."""

    stance: Stance
    fit: BodyFit
    free: Array
    """Whether each hand has nothing else to do."""
    fists: Sequence[int]

    def take(self, breath: Dial) -> Take:
        beats, (hips, turns) = self.stance.beats, self._fitted
        heave = secondary_motion.breath(
            beats.depth[:, None], np.ones(len(beats.depth)), beats.swell
        )
        nod = np.radians(self._pose.lift) * about(X, chest=0.12, head=0.88)
        stirring = column(breath)[..., None] * HEAVE * heave + np.multiply.outer(beats.lift, nod)
        stirring += np.multiply.outer(beats.shifts * _ROLL, about(Y, pelvis=-1, spine=1.4))
        stirring += np.multiply.outer(beats.glance * _LOOKING_ROUND, about(Z, head=1))
        turns = turns + self._supple * stirring
        aside = _SHIFT * self.fit.figure.size * beats.shifts * (0.4 if self._is_kneeling else 1)
        hips = hips + np.outer(aside, X)
        for _ in range(2 * bool(self._pose.propped)):  # it rises no further than its arms let it
            short = self._bow_for(self._posed(hips, turns), self.hand_rests, _ARMS_AT_MOST)
            turns += np.multiply.outer(self._smoothed(short.clip(0, -_LEAST_BOW / 2)), _BOW)
        return self._posed(hips, turns)

    @cached_property
    def hand_rests(self) -> HandRests:
        held = self._posed(*(own[None] for own in self._fitted))
        return HandRests.of(self.stance, held, self.fists).settled(
            held, self.stance.skin, max(self._pose.propped, _SLACK_ARMS), self.fists
        )

    @cached_property
    def _fitted(self) -> tuple[Array, Array]:
        """The hips' place and the turns at which it balances, and its arms prop it."""
        stance, fit, pose = self.stance, self.fit, self._pose
        figure, turns, bow = fit.figure, turns_of(pose), 0.0
        turns[:3] *= 1 if self.free.any() else _BUSY_BOW
        turns[INDEX["head"]] *= self._supple
        most = np.interp(self._legginess, _TOP_HEAVY, _DEEPEST) - turns[:3, 0].sum()
        hips = stance.kneeling[0] if self._is_kneeling else pose.height * figure.hip_height * Z
        for _ in range(_FITTINGS):
            take = self._posed(hips[None], (turns + bow * _BOW)[None])
            rests = HandRests.of(stance, take, self.fists)
            bow += self._bow_for(take, rests, pose.propped)[0] * bool(pose.propped)
            bow = min(max(bow, _LEAST_BOW), most)
            goals = rests.on(take)[0]
            motion = fit.motion(
                take.posed(pose_limbs(figure, take.world, take.heads, HANDS, goals))
            )
            centre = motion.centre_of_mass(fit.body)
            centre = (take.root + (centre - motion.root) / fit.scale)[0]
            hips = hips - self._strayed(centre, take.soles()[0].mean(axis=1))
        return hips, turns + bow * _BOW

    def _strayed(self, centre: Array, feet: Array) -> Array:
        """Find how far a centre of mass is from between the feet. On a knee, only sideways."""
        own = rotation.unrotate(self.stance.facing, centre - feet)
        if not self._is_kneeling:
            return own.mean(axis=0) * (1 - Z)
        return np.interp(0, *own[own[:, 1].argsort()].T[[1, 0]]) * X

    def _posed(self, hips: Array, turns: Array) -> Take:
        rows = np.full(len(hips), self.stance.beats.middle)
        return self.stance.posed(hips, self.fit.bone_turns(turns), rows)

    def _bow_for(self, take: Take, rests: HandRests, stretch: float) -> Array:
        """Find the further bow at which the longer reach is that share of an arm."""
        figure, arms = take.figure, take.figure.pair("upper_arm")
        excess = norm(rests.on(take)[0] - take.heads[:, arms]) - stretch * figure.arm_length
        trunk = norm(figure.standing[arms].mean(axis=0))
        return excess[:, self.free].max(axis=1) / trunk if self.free.any() else np.zeros(len(take))

    def _smoothed(self, needed: Array) -> Array:
        """Cover what the held frames need with a smooth curve, which loops if they do."""
        beats = self.stance.beats
        count, rows = max(beats.held.stop - 1 - beats.held.start, 1), np.arange(len(needed))
        rows -= beats.held.start
        rows = rows % count if beats.rest.is_steady else rows.clip(0, count)
        return signals.envelope(needed[beats.held][rows], round(_BOW_SECONDS * beats.rate))

    @property
    def _pose(self) -> RestPose:
        return POSES[self.stance.beats.rest.kind]

    @property
    def _is_kneeling(self) -> bool:
        return self.stance.beats.rest.kind == KNEEL

    @cached_property
    def _legginess(self) -> float:
        """The hips' height over that of all above them, the skin of the head included."""
        figure = self.fit.figure
        crown = self.stance.skin.points.get("head", np.zeros((1, 3)))[:, 2].max()
        above = max(
            figure.standing[figure.bone("head"), 2] + crown, figure.stature - figure.hip_height
        )
        return figure.hip_height / above

    @property
    def _supple(self) -> float:
        return float(np.interp(self._legginess, _TOP_HEAVY, (_STIFF, 1)))
