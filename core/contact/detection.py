"""Foot contact detection: which soles are planted, and where the floor is.

`soles` are `(frames, 2, 2, 3)`: under the heel and the ball of the left and the right foot.
`size` is the figure's against a grown person's, and scales every length and speed below.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from .. import signals
from ..arrays import Array, Z, norm, unit
from ..body.model import GRAVITY
from ..libraries import loading
from ..skeleton.take import Take
from .ground import Ground

_HIGHEST = 0.045  # m above the floor: real floors and fitted soles are this uneven
_FIRM = 0.012  # m: a foot above this may be in a small step, too low and slow to lose contact
_FIRM_SPEED = 0.3  # m/s: so may a foot that moves faster than this
_STILL = (0, 1.5, 3, 6), (0.22, 0.38, 0.8, 1.5)  # m/s by pace in m/s: a runner's foot squashes
_LEVEL = 0.15  # m²: footprints that spread less than this say little about a slope
_SLOWEST_BELT = 0.25  # m/s: slower feet are drifting, not walking in place
_BELT_AGREEMENT = 0.6  # of the belt's speed: feet that scatter more share no belt
_TREAD_SECONDS = 0.2  # a foot at the top of a jump or a kick is not still for so long
_STEEPEST_TREAD = np.sin(np.radians(35))  # a foot that rests more steeply stands on nothing
_GRAZING = 0.035  # m: a sole this near the floor may bear weight even as it slides
_AS_LOW = 0.015  # m: points this near the lowest share its load
_FLESH = 0.04  # m between a joint and what the body lies on
_LEAST_LIFT = 0.4  # of the body's weight: a greater upward force must come through a foot
_FALLING = 0.4 * GRAVITY  # m/s²: a body that falls more gently is held up, as a swimmer is
_POSED_DOWN = 0.08  # m: a pose from another body's angles misses the floor by this much
_AS_PLANTED = 0.01  # m: a foot this near its lowest counts as there
_STANDING = 0.05  # m: a foot that is higher is in mid-step


@dataclass(frozen=True, eq=False)
class Contacts:
    """The state of a motion's feet against the ground, frame by frame."""

    planted: Array
    """Whether each heel and ball is planted, on the floor or on a step: `(frames, 2, 2)`."""
    clearance: Array
    """The height of each foot's lowest point above the floor: `(frames, 2)`."""
    floor: Array = field(default_factory=lambda: np.zeros(1))
    """The floor's height: `(frames,)`, or `(1,)` if it is the same throughout."""
    belt: Array = field(default_factory=lambda: np.zeros(3))
    """The ground's velocity under a clip that moves in place."""

    @classmethod
    def of(cls, take: Take, floor: float | Ground = 0.0, *, firm: bool = False) -> Contacts:
        """Detect the contacts of a take on a level floor of known height, or on known ground.

        With `firm`, even a low, slow step counts as a loss of contact.
        """
        soles, size = take.soles(), take.figure.size
        under = floor.under(soles) if isinstance(floor, Ground) else np.full((1, 1, 1), floor)
        soles = soles - under[..., None] * Z
        clearance = soles[..., 2].min(axis=2)
        if firm:
            planted = norm(_velocity(soles[..., :2], take.rate)) <= _FIRM_SPEED * size
            planted &= (soles[..., 2] < _HIGHEST * size) & (clearance <= _FIRM * size)[..., None]
        else:
            planted = detect(soles, take.rate, size)
        return cls(planted, clearance, under.min(axis=(1, 2)))

    @classmethod
    def of_poses(cls, take: Take, floor: Array) -> Contacts:
        """Detect contacts by height alone, for frames that need not follow one another."""
        clearance = take.soles()[..., 2].min(axis=2) - floor[:, None]
        ankles, reach = take.heads[:, take.figure.pair("foot"), 2], _POSED_DOWN * take.figure.size
        is_down = clearance < reach
        # One long foot that is tipped does not lift the other.
        is_down |= is_down[:, ::-1] & (ankles < ankles[:, ::-1] + reach / 2)
        return cls(np.dstack([is_down, is_down]), clearance, floor)

    @classmethod
    def find(cls, soles: Array, lift: Array, rate: float, size: float) -> Contacts:
        """Detect the contacts and the ground of a clip that may run in place, climb or slide.

        `lift` `(frames,)` is the upward force that the body needs, in its own weights.
        """
        belt = belt_velocity(soles, rate, size)
        soles = soles - (np.arange(len(soles)) / rate)[:, None, None, None] * belt
        floor = floor_under(soles, rate, size)
        soles -= floor[:, None, None, None] * Z
        planted = detect(soles, rate, size) | _on_treads(soles, rate, size)
        is_unsupported = ~planted.any(axis=(1, 2)) & (lift > _LEAST_LIFT)
        planted |= _grazing(soles, size) & is_unsupported[:, None, None]
        return cls(planted, soles[..., 2].min(axis=2), floor, belt)

    def under_body(self, joints: Array, size: float) -> Contacts:
        """Put a still floor under all the `joints`, for a body that never stands on its feet."""
        heights = self.clearance + self.floor[:, None]
        lowest = np.minimum(joints[..., 2].min(axis=1) - _FLESH * size, heights.min(axis=1))
        floor = np.full(len(lowest), np.percentile(lowest, 15))
        return replace(self, clearance=heights - floor[:, None], floor=floor, belt=np.zeros(3))

    @property
    def feet(self) -> Array:
        """Whether each foot is planted, by its heel or its ball: `(frames, 2)`."""
        return self.planted[..., 0] | self.planted[..., 1]

    @property
    def is_grounded(self) -> Array:
        """Whether either foot is planted: `(frames,)`."""
        return self.planted.any(axis=(1, 2))

    def is_airborne(self, root: Array, rate: float) -> Array:
        """Find the frames in which a body on the path `root` is off the ground and falls freely."""
        is_free = ~self.is_grounded
        starts, stops = signals.runs(is_free)
        falls = -signals.second_derivative(signals.extend(root[:, 2], 1), rate)
        means = np.add.reduceat(falls, starts) / (stops - starts)
        return is_free & np.repeat(means > _FALLING, stops - starts)

    def double_support(self) -> tuple[Array, bool]:
        """Find the frames in which both feet are lowest, and whether both are down in them."""
        lifted = self.clearance.max(axis=1) - np.percentile(self.clearance, 10)
        return lifted < lifted.min() + _AS_PLANTED, bool(lifted.min() < _STANDING)


def detect(soles: Array, rate: float, size: float = 1.0) -> Array:
    """Find the sole points `(frames, 2, 2)` that are planted on a floor at height 0."""
    with loading("SciPy"):
        from scipy.ndimage import median_filter

    is_planted = is_still(soles, rate, size) & (soles[..., 2] < _HIGHEST * size)
    return median_filter(is_planted, (2 * round(rate / 30) + 1, 1, 1), mode="nearest")


def is_still(soles: Array, rate: float, size: float = 1.0) -> Array:
    """Find the sole points `(frames, 2, 2)` that are at rest, at any height."""
    middle = _velocity(soles.mean(axis=(1, 2)), rate)
    pace = norm(signals.moving_average(middle, round(rate / 4)))
    # A frame is still if the step to it or from it is: a runner's foot is down for only a few.
    steps = norm(np.diff(soles, axis=0, prepend=soles[1:2], append=soles[-2:-1])) * rate
    speed = np.minimum(steps[1:], steps[:-1]) if len(soles) > 1 else np.zeros(soles.shape[:-1])
    return speed < size * np.interp(pace / size, *_STILL)[:, None, None]


def floor_under(soles: Array, rate: float, size: float = 1.0) -> Array:
    """Estimate the floor's height at each frame. Steps and stools stand above it.

    It may slope a little, as a capture volume often does: by 7 cm over one of CMU's walks.
    """
    places = soles.mean(axis=2)[..., :2] - soles[..., :2].mean(axis=(0, 1, 2))
    terms = np.concatenate([np.ones((len(soles), 2, 1)), places / size], axis=-1)
    heights, is_resting = soles[..., 2].min(axis=2), is_still(soles, rate, size).any(axis=2)
    plane = np.array([np.percentile(heights.min(axis=1), 15), 0, 0])
    for tolerance in np.array([2, 1.5, 1]) * _HIGHEST * size:
        is_on = is_resting & (abs(heights - terms @ plane) < tolerance)
        if is_on.any():
            level = np.diag([0, _LEVEL, _LEVEL]) * is_on.sum()
            rows = terms[is_on]
            plane = np.linalg.solve(rows.T @ rows + level, rows.T @ heights[is_on])
    return terms.mean(axis=1) @ plane


def belt_velocity(soles: Array, rate: float, size: float = 1.0) -> Array:
    """Estimate the ground's velocity under a clip that walks in place. It is zero for others."""
    points = soles.reshape(len(soles), -1, 3)
    frames, lowest = np.arange(len(points)), points[..., 2].argmin(axis=1)
    heights = points[frames, lowest, 2]
    above = heights - np.percentile(heights, 10)
    # A walker always has a foot down, even if hand-keyed heels dig in and flat feet hover.
    is_walking = np.percentile(above, 90) < np.ptp(soles[..., 2].min(axis=2)) / 5
    is_down = above <= (2 if is_walking else 0.5) * _HIGHEST * size
    velocity = _velocity(points, rate)[frames, lowest][is_down] * [1, 1, 0]
    belt = np.median(velocity, axis=0)
    is_steady = np.median(norm(velocity - belt)) < _BELT_AGREEMENT * norm(belt)
    drift = norm(points[-1].mean(axis=0) - points[0].mean(axis=0)) * rate / len(points)
    is_in_place = norm(belt) > max(_SLOWEST_BELT * size, float(drift))
    return belt if is_steady and is_in_place else np.zeros(3)


def pitch(soles: Array) -> Array:
    """The sine of the angle by which each foot points down: `(frames, 2)`."""
    return unit(soles[:, :, 0] - soles[:, :, 1])[..., 2]


def _on_treads(soles: Array, rate: float, size: float) -> Array:
    """Find the points that stand above the floor: those of a foot that rests about level."""
    still, is_level = is_still(soles, rate, size), np.abs(pitch(soles)) < _STEEPEST_TREAD
    treads = np.zeros(soles.shape[:2], bool)
    for foot in range(2):
        rests = signals.lasting(still[:, foot].any(axis=1), _TREAD_SECONDS * rate)
        treads[:, foot] = signals.throughout(rests, is_level[:, foot])
    # A heel may hang over the edge, but one that is lifted bears nothing.
    is_down = soles[..., 2] < soles[..., 2].min(axis=2, keepdims=True) + 3 * _AS_LOW * size
    is_above = np.abs(soles[..., 2]).min(axis=2) > _GRAZING * size
    return still & is_down & (treads & is_above)[..., None]


def _grazing(soles: Array, size: float) -> Array:
    """Find the lowest points, if they are at the floor: keyed feet slide, and dancers' pivot."""
    heights = soles[..., 2] / size
    lowest = heights.min(axis=(1, 2), keepdims=True)
    return (heights < lowest + _AS_LOW) & (np.abs(lowest) < _GRAZING)


def _velocity(points: Array, rate: float) -> Array:
    return np.gradient(points, axis=0) * rate if len(points) > 1 else np.zeros_like(points)
