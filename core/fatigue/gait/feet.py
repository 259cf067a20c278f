"""Both feet as goals for IK, and keeping the legs out of each other."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ... import rotation, signals
from ...arrays import TINY, Array, Z, dot, norm, unit
from ...contact.foot_lock import keep_in_reach
from ...contact.limb_ik import measure_legs, place_feet
from ...libraries import loading
from ...skeleton.collision import CollisionProxy
from ...skeleton.figure import Figure
from ...skeleton.take import Take
from .footing import Footing

_BELOW_THE_HIP = 3  # the first of a leg's spheres that can be moved out of the other's way
_LEVERAGE = 1.6  # a knee moves less than its ankle
_DODGE_SECONDS = 0.1  # either side, in which a foot swerves
_LIFT_SECONDS = 0.08  # in which a lift dies away
_FOLDED = 0.62  # of a leg's length: a leg that is straighter may fold as it likes
_FOLDING = 0.95  # of the span that a tighter one has on the level
_PEAKS = 6  # the most that a swing is fitted over
_HELD = 1e8


class Feet(NamedTuple):
    """Both feet in the world, `(frames, 2, ...)`."""

    ankles: Array
    turns: Array
    planted: Array
    """Whether each heel and ball is planted."""

    @classmethod
    def shortened(cls, footing: Footing, loss: Array, lowering: Array) -> Feet:
        """Draw a take's feet in under its hips and flatten them, as its steps lose that share.

        Their swings lose the `(frames, 1 or 2)` share `lowering` of their lift.
        """
        take, onward, loss = footing.take, footing.onward[:, None], loss[:, None]
        bones = take.figure.pair("foot")
        ankles, turns = take.heads[:, bones], take.world[:, bones]
        ahead = dot(measure_legs(take.figure, take.heads)[1], onward)
        level = rotation.from_rotvec(rotation.yaw(turns)[..., None] * Z)
        is_upright = signals.eased(rotation.rotate(turns, Z)[..., 2], (-0.9, -0.3))
        turns = rotation.slerp(turns, level, loss.clip(0) * is_upright)
        feet = cls(ankles - (loss * ahead)[..., None] * onward, turns, footing.planted)
        lift = np.maximum(footing.heights - between_plants(footing.heights, footing.feet), 0)
        return feet.at_heights(footing.heights - lowering * lift, take.figure)

    @property
    def is_down(self) -> Array:
        return self.planted.any(axis=2)

    def soles(self, figure: Figure) -> Array:
        return self.ankles[:, :, None] + rotation.rotate(self.turns[:, :, None], figure.soles)

    def pivots(self, figure: Figure) -> Array:
        """Find the points that a planted foot rolls about: its heel, and its toes' joint if any."""
        points = figure.soles.copy()
        if figure.has_toes:  # they lie still while the sole under their joint bends
            points[:, 1, 2] = figure.offsets[figure.pair("toe"), 2]
        return self.ankles[:, :, None] + rotation.rotate(self.turns[:, :, None], points)

    def at_heights(self, heights: Array, figure: Figure) -> Feet:
        """Raise or lower the feet, so that their lowest points have these heights."""
        return self.raised(heights - self.soles(figure)[..., 2].min(axis=2))

    def raised(self, lifts: Array) -> Feet:
        return self._replace(ankles=self.ankles + lifts[..., None] * Z)

    def rise_over(self, take: Take, spans: Array, radius: int) -> Array:
        """Find the smooth rise of a take's pelvis that gives its planted legs those `spans`."""
        legs = take.heads[:, take.figure.pair("thigh")] - self.ankles
        heights = np.sqrt(np.maximum(spans**2 - norm(legs[..., :2]) ** 2, spans**2 / 4))
        rise = np.where(self.is_down, heights - legs[..., 2], np.inf).min(axis=1)
        rise = between_plants(rise[:, None], self.is_down.any(axis=1, keepdims=True))[:, 0]
        return signals.rounded(np.nan_to_num(rise, posinf=0), radius)

    def unfolded(self, take: Take, spans: Array) -> Feet:
        """Lower the swinging feet, so that a take's legs fold little beyond those `spans`.

        The knee of a leg that is folded tight whips round as the foot passes under the hip.
        """
        legs = take.heads[:, take.figure.pair("thigh")] - self.ankles
        least = _FOLDING * np.minimum(spans, _FOLDED * spans.max())
        needed = np.sqrt(np.maximum(least**2 - norm(legs[..., :2]) ** 2, 0)) - legs[..., 2].clip(0)
        return self.raised(-over_swings(needed.clip(0) * ~self.is_down, self.is_down, take.rate))

    def under(self, take: Take) -> Take:
        """Bend a take's legs to these feet."""
        return place_feet(*keep_in_reach(take, self.ankles, self.is_down), self.turns)


def dodging(take: Take, source: Take, is_down: Array) -> Array:
    """Find the swerves `(frames, 2, 3)` that take each swinging foot's leg round the other.

    The legs may brush as closely as they do in the `source`.
    """
    gaps, aside = _gaps(take)
    depth = np.maximum(min(_gaps(source)[0].min(), 0) - gaps, 0)
    radius = max(round(_DODGE_SECONDS * take.rate), 1)
    away = unit(signals.rounded(aside * depth[:, None], radius))
    push = _LEVERAGE * signals.envelope(depth, radius)[:, None] * away
    is_free = 1 - signals.envelope(is_down * 1.0, max(radius // 2, 1))
    return np.stack([push, -push], axis=1) * is_free[..., None]


def _gaps(take: Take) -> tuple[Array, Array]:
    """Measure the least gap between the legs' flesh, and its level direction, right to left."""
    centres, radii = CollisionProxy.of(take).leg_spheres()
    left, right = (own[:, _BELOW_THE_HIP:] for own in np.split(centres, 2, axis=1))
    radii, frames = radii[_BELOW_THE_HIP : len(radii) // 2], np.arange(len(take))
    # With the frames last, NumPy's loops are long.
    others, gaps = right.T.copy(), np.empty((len(radii), len(radii), len(take)))
    for sphere, radius in enumerate(radii):
        spans = left[:, sphere].T.copy()[:, None] - others
        gaps[sphere] = np.sqrt(np.einsum("dsf,dsf->sf", spans, spans)) - (radius + radii[:, None])
    own, other = np.divmod(gaps.reshape(-1, len(take)).argmin(axis=0), len(radii))
    return gaps[own, other, frames], unit((left[frames, own] - right[frames, other]) * (1 - Z))


def between_plants(values: Array, is_down: Array) -> Array:
    """Ease each foot's `(frames, feet, ...)` values through the air, from plant to plant."""
    filled = values.copy()
    for foot in np.flatnonzero(is_down.any(axis=0)):
        before, after, share = signals.around(is_down[:, foot])
        first, last = values[before, foot], values[after, foot]
        filled[:, foot] = first + ((last - first).T * signals.smoothstep(share)).T
    return filled


def over_swings(needed: Array, is_down: Array, rate: float) -> Array:
    """Bend a spline over each foot's `needed`, and hold it at 0 wherever the foot is down."""
    if needed.ndim > 1:
        return np.column_stack(
            [over_swings(*own, rate) for own in zip(needed.T, is_down.T, strict=True)]
        )
    with loading("SciPy"):
        from scipy.linalg import solveh_banded

    lift, is_held = np.zeros(len(needed)), is_down.copy()
    starts, stops = signals.runs(is_down)
    for _ in range(_PEAKS):
        short = needed - lift
        worst = np.repeat(np.maximum.reduceat(short, starts), stops - starts)
        if worst.max() < 1e-4:
            break
        is_held |= (short == worst) & (short > TINY)
        bands = np.zeros((3, len(needed)))
        bands[0] = 1 + _HELD * is_held
        signals.add_squares(
            bands, np.full(len(needed) - 2, (_LIFT_SECONDS * rate) ** 4), (1, -2, 1)
        )
        lift = solveh_banded(bands, _HELD * is_held * needed, lower=True)
    return np.maximum(lift, needed)
