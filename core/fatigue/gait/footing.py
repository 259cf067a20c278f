"""How a take meets the ground: its plants, its path, and where it walks or runs.

Lengths and speeds are for a grown person.
"""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from ... import rotation, signals
from ...arrays import Array, Z, norm
from ...contact.detection import Contacts, belt_velocity
from ...contact.foot_lock import sole_slips
from ...motion.root_motion import STRIDE_SECONDS, RootMotion, in_space, on_ground
from ...motion.time_map import TimeMap
from ...skeleton.take import Take

_SKIMMING = 0.035  # m: a sole this low may be planted, though a keyed foot slips
_SLIPPING = 0.33  # of the body's speed: a swinging foot is always faster
_FLICKER_SECONDS = 0.07  # either side: no foot lifts and lands again so soon
_GAIT = 0.15, 0.6  # of `Intent.stride`, which is low in a slow walk
_GOING = 0.12, 0.28  # m/s over the ground
_SUSTAINED_SECONDS = 0.8  # travel that outlasts this is no lunge
_FOOTFALLS = 2.0, 3.0  # within `_COUNTING_SECONDS` either side: from a lunge to side steps
_COUNTING_SECONDS = 2.5
_BEARING = 0.5, 0.9  # of the body's weight on its legs, over a stride
_RUNNING = 0.55, 0.45  # of a stride, for which a foot is down: from a walk to a run
_LEAP_SECONDS = 0.42  # a longer flight is a jump, and no running step
_LONGEST_STRIDE_SECONDS = 1.8  # an average over slower strides would cut every corner
_BOUND_SECONDS = 0.5  # the longest flight of a cartoon's run
_STANDSTILL = 0.1  # m/s, below which a path has no direction


@dataclass(frozen=True, eq=False)
class Footing:
    """A take over still ground, so that one which runs in place travels. All is by its frames."""

    take: Take
    planted: Array
    """Whether each heel and ball is planted, `(frames, 2, 2)`."""
    heights: Array
    """The height of each sole's lowest point, `(frames, 2)`."""
    floor: Array
    path: Array
    """The hips' way over the ground without the sway of each stride, as `x + iy`."""
    striding: Array
    """How far it walks, runs or side-steps, from 0 to 1."""

    @classmethod
    def of(
        cls,
        take: Take,
        stride: Array | None = None,
        bearing: Array | None = None,
        belt: Array | None = None,
    ) -> Footing:
        """Read a take, given its `Intent.stride`, its `Support.bearing` and its `Shot.belt`.

        Without the first two, it is taken to stride and to be on its legs throughout.
        """
        rate = take.rate
        stride, bearing = (np.ones(len(take)) if own is None else own for own in (stride, bearing))
        if belt is not None:
            take = take.with_root(take.root - signals.integral(belt) / rate)
        contacts = Contacts.find(take.soles(), np.zeros(len(take)), rate, take.figure.size)
        planted = _with_slipping(contacts, take)
        path = _without_sway(on_ground(take.root), stride_frames(planted.any(axis=2)), rate)
        striding = _striding(take, path, planted.any(axis=2), stride, bearing)
        return cls(
            take,
            planted,
            contacts.clearance + contacts.floor[:, None],
            contacts.floor,
            path,
            striding,
        )

    def __len__(self) -> int:
        return len(self.take)

    def __getitem__(self, rows: Array) -> Footing:
        return Footing(*(getattr(self, field.name)[rows] for field in fields(self)))

    def played(self, rows: Array) -> Footing:
        """Play it at another pace. Planted feet stay where they are."""
        time_map, every = TimeMap(rows), np.arange(len(self))
        floor, path, striding = (
            np.interp(rows, every, each) for each in (self.floor, self.path, self.striding)
        )
        planted = self.planted[np.rint(rows).astype(int)]
        return Footing(
            time_map.retime_take(self.take),
            planted,
            time_map.resample(self.heights),
            floor,
            path,
            striding,
        )

    def shifted(self, shift: Array) -> Footing:
        """Move each frame over the ground. Its feet then slide."""
        take = self.take.with_root(self.take.root + in_space(shift))
        return replace(self, take=take, path=self.path + shift)

    @property
    def feet(self) -> Array:
        """Whether each foot is planted, `(frames, 2)`."""
        return self.planted[..., 0] | self.planted[..., 1]

    @cached_property
    def running(self) -> Array:
        """How far the gait is a run, in which each foot is down for under half of the time."""
        duty = signals.local_mean(self.feet.mean(axis=1), round(self.take.rate / 2))
        return signals.eased(duty, _RUNNING)

    @cached_property
    def velocity(self) -> Array:
        return np.gradient(self.path) * self.take.rate

    @cached_property
    def onward(self) -> Array:
        """The direction of travel, `(frames, 3)`. It shrinks to nothing at a standstill."""
        still = _STANDSTILL * self.take.figure.size
        return in_space(self.velocity / np.hypot(abs(self.velocity), still))

    @cached_property
    def course(self) -> RootMotion:
        """The path, with the direction of travel as its heading."""
        return RootMotion(self.path, np.unwrap(np.angle(self.velocity)))

    @cached_property
    def facing(self) -> Array:
        """The turn about Z in which the pelvis faces, without its swing: `(frames, 4)`."""
        yaw = np.unwrap(rotation.yaw(self.take.rotations[:, 0]))
        return rotation.from_rotvec(
            np.outer(signals.trend(yaw, STRIDE_SECONDS * self.take.rate), Z)
        )

    @cached_property
    def underfoot(self) -> Array:
        """The height of what it walks on, from the lowest that each plant gets."""
        plants = sorted(
            ((start + stop) / 2, self.heights[start:stop, foot].min())
            for foot in range(2)
            for start, stop in zip(*self.stances(foot), strict=True)
        )
        return np.interp(np.arange(len(self)), *np.transpose(plants)) if plants else self.floor

    def stances(self, foot: int) -> tuple[Array, Array]:
        """Find the first frame of each of a foot's plants, and the frame after its last."""
        starts, stops = signals.runs(is_down := self.feet[:, foot])
        return starts[is_down[starts]], stops[is_down[starts]]

    def swings(self, foot: int) -> tuple[Array, Array]:
        """Find the last planted frame before each of a foot's steps, and the first after it."""
        starts, stops = self.stances(foot)
        return stops[:-1] - 1, starts[1:]


def belt_under(take: Take) -> Array | None:
    """Find the ground's velocity `(frames, 3)` under a take that moves in place, if it does.

    It is the mean of the plants', so that on the whole they slide neither way.
    """
    belt = np.tile(belt_velocity(take.soles(), take.rate, take.figure.size), (len(take), 1))
    if not belt.any():
        return None
    footing = Footing.of(take, belt=belt)
    slips, is_held = sole_slips(footing.take.soles(), footing.planted)
    return belt + slips[is_held].sum(axis=0) * take.rate / max(is_held.sum(), 1)


def stride_frames(is_down: Array) -> float:
    """Measure the usual stride of `(frames, 2)` feet. With less than one, it is infinite."""
    changes = np.diff(is_down * 1, axis=0)
    events = [np.flatnonzero(foot == way) for way in (1, -1) for foot in changes.T]
    gaps = np.concatenate([np.diff(each) for each in events])
    return float(np.median(gaps)) if len(gaps) else np.inf


def _without_sway(ground: Array, stride: float, rate: float) -> Array:
    """Average a path over whole strides, which go on alike beyond its ends."""
    if stride >= min(len(ground), _LONGEST_STRIDE_SECONDS * rate):
        return signals.trend(ground, STRIDE_SECONDS * rate)
    frames = round(stride)
    before = ground[:frames] - (ground[frames] - ground[0])
    after = ground[-frames:] + (ground[-1] - ground[-1 - frames])
    box = np.convolve(np.ones(frames), [1, 1] if frames % 2 == 0 else [1])
    means = np.convolve(np.r_[before, ground, after], box / box.sum(), "same")[frames:-frames]
    return signals.trend(means, STRIDE_SECONDS * rate / 2)


def _with_slipping(contacts: Contacts, take: Take) -> Array:
    """Add to the plants those soles that are low and much slower than the body, as games' are."""
    soles, rate = take.soles(), take.rate
    pace = abs(np.gradient(signals.trend(on_ground(take.root), STRIDE_SECONDS * rate)))[
        :, None, None
    ]
    is_slow = norm(np.gradient(soles[..., :2], axis=0)) < _SLIPPING * pace
    is_low = soles[..., 2] - contacts.floor[:, None, None] < _SKIMMING * take.figure.size
    planted = contacts.planted | (is_slow & is_low)
    is_gap = signals.closed(planted.any(axis=2), round(_FLICKER_SECONDS * rate))
    is_gap &= ~planted.any(axis=2)
    return planted | (is_gap[..., None] & is_low)


def _striding(take: Take, path: Array, feet: Array, stride: Array, bearing: Array) -> Array:
    rate, size = take.rate, take.figure.size
    pace, lasting = (
        abs(np.gradient(each)) * rate / size
        for each in (path, signals.trend(on_ground(take.root), _SUSTAINED_SECONDS * rate))
    )
    reach = round(_COUNTING_SECONDS * rate)
    landings = np.r_[0, (feet[1:] & ~feet[:-1]).sum(axis=1)]
    footfalls = np.convolve(landings, np.ones(2 * reach + 1))[reach:-reach]
    is_stepping = signals.eased(footfalls, _FOOTFALLS) * signals.eased(lasting, _GOING)
    radius = round(STRIDE_SECONDS * rate)
    weights = (
        np.maximum(signals.eased(stride, _GAIT), signals.rounded(is_stepping, radius)),
        signals.eased(pace, _GOING),
        signals.rounded(signals.eased(_kept_up(take), _GOING), radius // 2),
        signals.eased(signals.local_mean(bearing, radius), _BEARING),
        1 - signals.envelope(_leaps(~feet.any(axis=1), rate) * 1.0, radius),
    )
    return np.prod(weights, axis=0).clip(0, 1)


def _kept_up(take: Take) -> Array:
    """Measure the hips' speed without its brief bursts, such as a lunge or a boxer's shuffle."""
    ground = signals.trend(on_ground(take.root), STRIDE_SECONDS * take.rate / 3)
    pace, radius = abs(np.gradient(ground)) * take.rate, round(_SUSTAINED_SECONDS * take.rate)
    return signals.widened(-signals.widened(-pace, radius), radius) / take.figure.size


def _leaps(is_flying: Array, rate: float) -> Array:
    """Mark the long flights, unless they are the usual ones of a bounding run."""
    starts, stops = signals.runs(is_flying)
    lengths = (stops - starts)[is_flying[starts]]
    usual = min(float(np.median(lengths)), _BOUND_SECONDS * rate) if len(lengths) > 3 else 0.0
    return signals.lasting(is_flying, max(_LEAP_SECONDS * rate, 1.3 * usual))
