"""What is measured of a clip. All are means over it, so two clips need share no frame.

Angles are in degrees, and lengths in centimetres on a grown person.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ... import rotation, signals
from ...arrays import TINY, Array, X, Y, Z, angle_between, cross, dot, norm, unit
from ...body.segments import INDEX, pair
from ...motion.cycles import Cycle
from ...motion.root_motion import in_space
from ...motion.time_map import TimeMap
from ...skeleton.body_fit import BodyFit
from ...skeleton.take import Take
from ..gait.footing import Footing, belt_under
from ..pose.swing import SWING_SECONDS

_LOOP_SECONDS = 4.0  # for which a loop is played, so that no filter sees only its ends
_STRIDING = 0.5  # of `Footing.striding`
_PASSING = 0.25  # of the feet's usual gap: nearer than this, neither leads
_LONGEST_STEP = 1.5  # seconds
_TURNING = np.radians(45)
_BREATH_SECONDS = 0.3, 2.0  # either side: a breath is between these
_BREATH_RATES = np.arange(12, 45, 0.1)  # a minute
_COUNTING_SECONDS = 6.0  # over longer, the rate drifts
_FURTHEST = 0.1  # the share of a clip in which a hand is at its furthest


class Yardstick(NamedTuple):
    label: str
    unit: str
    tolerance: float
    """The miss that nobody would see."""
    is_main: bool = False
    """Whether it is pursued even when it is far off. The others may be a performer's habits."""


MEASURES = {
    "step_length": Yardstick("Step length", "cm", 1.0, True),
    "cadence": Yardstick("Cadence", "/min", 1.0, True),
    "step_width": Yardstick("Step width", "cm", 1.0, True),
    "tempo": Yardstick("Tempo", "/min", 1.0, True),
    "lean": Yardstick("Lean", "°", 1.0, True),
    "head_pitch": Yardstick("Head pitch", "°", 1.0, True),
    "hip_height": Yardstick("Hip height", "cm", 0.5, True),
    "back": Yardstick("Back's curve", "°", 3.0),
    "neck": Yardstick("Neck's bend", "°", 4.0),
    "shrug": Yardstick("Shoulders up", "°", 1.5),
    "hunch": Yardstick("Shoulders forward", "°", 1.5),
    "arm.L": Yardstick("Left arm's lift", "°", 2.0),
    "arm.R": Yardstick("Right arm's lift", "°", 2.0),
    "elbow.L": Yardstick("Left elbow", "°", 2.0),
    "elbow.R": Yardstick("Right elbow", "°", 2.0),
    "wrist": Yardstick("Wrists' droop", "°", 2.0),
    "swing.L": Yardstick("Left arm's swing", "cm", 0.7),
    "swing.R": Yardstick("Right arm's swing", "cm", 0.7),
    "reach": Yardstick("Highest reach", "cm", 1.5),
    "footwork": Yardstick("Footwork", "cm", 0.5),
    "limp": Yardstick("Limp", "cm", 0.25),
    "uneven": Yardstick("Left foot's lead", "cm", 0.7),
    "hip_sway": Yardstick("Hips' sway", "cm", 0.25),
    "trunk_sway": Yardstick("Trunk's sway", "°", 0.4),
    "head_sway": Yardstick("Head's sway", "°", 0.6),
    "breath": Yardstick("Breath", "°", 0.25),
    "breath_rate": Yardstick("Breaths", "/min", 0.5),
}
"""Each measure, by its name. A clip has those that suit it."""


@dataclass(frozen=True, eq=False)
class Movement:
    """A take over still ground, to be measured."""

    footing: Footing
    fit: BodyFit

    @classmethod
    def of(cls, take: Take, fit: BodyFit, loop: Cycle | None) -> Movement:
        if loop:
            laps = int(np.ceil(_LOOP_SECONDS * take.rate / loop.frames))
            take = TimeMap(np.arange(laps * loop.frames + 1.0), loop).retime_take(take)
        return cls(Footing.of(take, belt=belt_under(take)), fit)

    @cached_property
    def _passings(self) -> Array:
        """The rows on which the feet pass each other, between frames."""
        lead = self._lead
        usual = np.sqrt(np.average(lead**2, weights=self.footing.striding + TINY))
        clear = np.flatnonzero(abs(lead) > _PASSING * usual)
        turns = np.flatnonzero(np.diff(lead[clear] > 0))
        before, after = clear[turns], clear[turns + 1]
        return before + (after - before) * lead[before] / (lead[before] - lead[after])

    @cached_property
    def strides(self) -> Array:
        """The passings `(strides, 3)` at each stride's start, middle and end. They overlap."""
        footing, rows = self.footing, self._passings
        strides = np.column_stack([rows[:-2], rows[1:-1], rows[2:]])
        if len(rows) == 2:  # a lone step has to do
            strides = np.array([[rows[0], rows.mean(), rows[1]]])
        is_brisk = np.diff(strides).max(axis=1) < _LONGEST_STEP * footing.take.rate
        return strides[is_brisk & (footing.striding[strides.astype(int)] > _STRIDING).all(axis=1)]

    @cached_property
    def bearing(self) -> float:
        """The angle from where the body faces to where it goes."""
        way = rotation.unrotate(self.footing.facing, self.footing.onward).mean(axis=0)
        return float(np.arctan2(abs(way[0]), -way[1]))

    def measures(self, *, as_gait: bool) -> dict[str, float]:
        """Measure a gait over its whole strides, or anything else over all of its frames."""
        rows = np.arange(len(self.footing))
        weights = np.ones(len(rows))
        found = {}
        if as_gait and len(self.strides):
            starts, _, stops = self.strides.T[..., None]
            weights = (np.minimum(rows - starts, stops - rows) + 0.5).clip(0, 1).sum(axis=0)
            found = self._gait(weights)
        elif not as_gait:
            found = self._action()
        found |= {
            name: float(np.average(own, weights=weights)) for name, own in self._posture.items()
        }
        sizes = self._stirring(as_gait)
        found |= {name: _size(own, weights) for name, own in sizes.items()}
        found["breath_rate"] = self._breath_rate()
        return {name: float(found[name]) for name in MEASURES if name in found}

    @cached_property
    def _joints(self) -> Array:
        return self.fit.joints(self.footing.take) * 100 / self.fit.figure.size

    @cached_property
    def _turns(self) -> Array:
        return self.fit.motion(self.footing.take).rotations

    @cached_property
    def _lead(self) -> Array:
        """How far the left foot is ahead of the right, about their usual gap."""
        lead = dot(np.subtract(*self._joints[:, pair("foot")].swapaxes(0, 1)), self.footing.onward)
        is_sideways = abs(np.cos(self.bearing)) < 0.5
        return lead - is_sideways * signals.trend(lead, self.footing.take.rate)

    def _faced(self, vectors: Array) -> Array:
        facing = self.footing.facing
        return rotation.unrotate(facing if vectors.ndim == 2 else facing[:, None], vectors)

    def _gait(self, weights: Array) -> dict[str, float]:
        footing, size = self.footing, self.fit.figure.size
        is_lone = len(self._passings) == 2
        seconds = np.ptp(self.strides, axis=1).mean() / footing.take.rate / (1 if is_lone else 2)
        speed = np.average(abs(footing.velocity), weights=weights) * 100 / size
        across = unit(cross(Z, footing.onward))
        across *= np.sign(dot(across, rotation.rotate(footing.facing, X)))[:, None]
        feet = footing.take.soles().mean(axis=2) - in_space(footing.path)[:, None]
        is_down = weights[:, None] * (footing.feet + 1e-6)
        aside = (dot(feet, across[:, None]) * is_down).sum(axis=0) / is_down.sum(axis=0)
        hips = (self._hip_height[:, None] * is_down).sum(axis=0) / is_down.sum(axis=0)
        found = {"step_length": speed * seconds, "cadence": 60 / seconds}
        if abs(np.cos(self.bearing)) > 0.5:
            found["step_width"] = np.subtract(*aside) * 100 / size
        sides = {"limp": np.subtract(*hips), "uneven": np.average(self._lead, weights=weights)}
        # Whoever walks round a bend is lopsided, and has no limp.
        is_turning = np.ptp(footing.course.heading[weights > 0]) > _TURNING
        return found if is_lone or is_turning else found | sides

    def _action(self) -> dict[str, float]:
        """Measure what is no gait. Its tempo is that of a swing with its speed and its range."""
        rate, joints = self.footing.take.rate, self._joints
        ends = joints[:, [*pair("hand"), *pair("forearm"), *pair("foot")]]
        ends = signals.rounded(self._faced(ends - joints[:, :1]), round(rate / 30))
        travel = norm(np.diff(ends, axis=0)).sum(axis=1).mean() * rate
        extent = np.sqrt(ends.var(axis=0).sum(axis=1)).sum()
        hands = (joints[:, pair("hand"), 2] - joints[:, :1, 2]).max(axis=1) + self._hip_height
        feet = joints[:, pair("foot"), :2]
        shifts = norm(feet - signals.local_mean(feet, round(rate)))
        return {
            "tempo": 60 * travel / (2 * np.pi * extent + TINY),
            "reach": np.sort(hands)[-int(np.ceil(_FURTHEST * len(hands))) :].mean(),
            "footwork": shifts.mean(),
        }

    @cached_property
    def liveliness(self) -> float:
        """The hands' and feet's mean speed about the hips, in cm/s."""
        ends = self._joints[:, [*pair("hand"), *pair("foot")]] - self._joints[:, :1]
        return float(norm(np.diff(ends, axis=0)).mean() * self.footing.take.rate)

    @cached_property
    def _hip_height(self) -> Array:
        return self._joints[:, 0, 2] - self.footing.underfoot * 100 / self.fit.figure.size

    @cached_property
    def _trunk(self) -> Array:
        return unit(self._faced(self._joints[:, INDEX["head"]] - self._joints[:, 0]))

    @cached_property
    def _face(self) -> Array:
        return rotation.rotate(self.footing.take.world[:, self.fit.bones[INDEX["head"]]], -Y)

    @cached_property
    def _girdles(self) -> Array:
        """How far the shoulders are up and forward on the chest, `(frames, 2)`."""
        spans = self._joints[:, pair("upper_arm")] - self._joints[:, pair("clavicle")]
        spans = rotation.unrotate(self._turns[:, [INDEX["chest"]]], unit(spans))
        return np.degrees(np.arcsin(spans[..., [2, 1]].clip(-1, 1))).mean(axis=1) * [1, -1]

    @cached_property
    def _posture(self) -> dict[str, Array]:
        """Measure the pose on each frame. Forward and down are positive."""
        turns = self._turns
        pelvis, chest, neck = (
            _pitch(self._faced(rotation.rotate(turns[:, INDEX[name]], Z)))
            for name in ("pelvis", "chest", "head")
        )
        upper, lower, hand = (
            rotation.rotate(turns[:, pair(part)], -Z) for part in ("upper_arm", "forearm", "hand")
        )
        lifts, elbows = np.degrees([angle_between(upper, -Z), angle_between(upper, lower)])
        return {
            "lean": _pitch(self._trunk),
            "head_pitch": np.degrees(angle_between(self._face, Z)) - 90,
            "hip_height": self._hip_height,
            "back": chest - pelvis,
            "neck": neck - chest,
            "shrug": self._girdles[:, 0],
            "hunch": self._girdles[:, 1],
            "wrist": np.degrees(angle_between(hand, Z) - angle_between(lower, Z)).mean(axis=1),
            **dict(
                zip(("arm.L", "arm.R", "elbow.L", "elbow.R"), (*lifts.T, *elbows.T), strict=True)
            ),
        }

    @cached_property
    def _heave(self) -> Array:
        has_girdles = "clavicle.L" in self.fit.figure.roles
        return self._girdles[:, 0] if has_girdles else self._posture["back"]

    def _breath_rate(self) -> float:
        """Find the breaths a minute whose wave best fits the start of the chest's heave."""
        rate = self.footing.take.rate
        heave = self._heave[: round(_COUNTING_SECONDS * rate)]
        phases = 2 * np.pi * np.outer(_BREATH_RATES / 60, np.arange(len(heave)) / rate)
        waves = np.stack([np.sin(phases), np.cos(phases), np.ones_like(phases)], axis=-1)
        fitted = (waves @ (np.linalg.pinv(waves) @ heave)[..., None])[..., 0]
        return float(_BREATH_RATES[norm(fitted - heave).argmin()])

    def _stirring(self, as_gait: bool) -> dict[str, Array]:
        """Find the moves whose size is measured, about their means."""
        footing, joints, rate = self.footing, self._joints, self.footing.take.rate
        heave = signals.local_mean(self._heave, round(_BREATH_SECONDS[0] * rate))
        middle = in_space(footing.path) * 100 / self.fit.figure.size
        middle = middle if as_gait else joints[:, pair("foot")].mean(axis=1)
        found = {
            "hip_sway": self._faced(joints[:, 0] - middle)[:, 0],
            "trunk_sway": np.degrees(np.arcsin(self._trunk[:, 0].clip(-1, 1))),
            "head_sway": np.degrees(self._faced(self._face)),
            "breath": heave - signals.local_mean(heave, round(_BREATH_SECONDS[1] * rate)),
        }
        if as_gait:
            hands = self._faced(joints[:, pair("hand")] - joints[:, :1])
            swings = hands - signals.local_mean(hands, round(SWING_SECONDS * rate))
            found |= {"swing.L": swings[:, 0], "swing.R": swings[:, 1]}
        return found


def _pitch(up: Array) -> Array:
    return np.degrees(np.arctan2(-up[:, 1], up[:, 2]))


def _size(values: Array, weights: Array) -> float:
    """Measure the root mean square about the mean."""
    values = values.reshape(len(values), -1)
    strays = values - np.average(values, axis=0, weights=weights)
    return float(np.sqrt(np.average((strays**2).sum(axis=1), weights=weights)))
