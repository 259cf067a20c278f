"""Whether a body is on its legs, or on a seat, its knees, its back, a bar or the water.

A clip does not show what is around it, so this goes by what legs alone could not do. In doubt they
do not bear: a pelvis that fails to sink is a smaller fault than one that sinks through a chair.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import rotation, signals
from ..arrays import Array, X, Z, cross, norm, unit
from ..body.motion import Motion
from ..body.segments import INDEX, pair
from ..contact.detection import Contacts, pitch
from ..libraries import loading
from ..signals import eased, lasting, throughout

# Metres, on a grown person. Over a pair's span, a doubt grows from none to certain.
_KNEES_DOWN, _TRUNK_DOWN, _HANDS_DOWN = (0.13, 0.09), (0.22, 0.16), 0.12
_BEHIND_THE_FEET = (0.02, 0.07)
_FAR_BEHIND = 0.1, 0.4  # with low hips, and with any
_LOW_HIPS, _ALOFT = 0.7, 0.1
# m/s
_SLOW, _SETTLED, _STILLER = 0.45, 0.15, 0.02
# Seconds
_SITTING, _HOVERING, _DANGLING, _LONGEST_FLIGHT = 0.35, 0.5, 0.8, 1.2
_SHORTEST_STAND, _STROKE, _EASE = 1.0, 2.0, 0.1

_TOPPLED = (np.cos(np.radians(50)), np.cos(np.radians(65)))  # from the feet to the centre of mass
_POINTED = np.sin(np.radians(30))
_REARWARD = rotation.from_rotvec(np.radians([[-45], [0], [45]]) * Z)
_FALLING = 0.6  # of the body's weight
_TRUNK = [INDEX[name] for name in ("pelvis", "chest", "head")]


@dataclass(frozen=True)
class Evidence:
    """Its methods each give one doubt that the legs bear: `(frames,)`, from 0 to 1."""

    motion: Motion
    joints: Array
    centre: Array
    """Of the body's mass."""
    soles: Array
    lift: Array
    """As for `Contacts.find`, like `size`."""
    size: float
    contacts: Contacts

    def bearing(self) -> Array:
        doubts = self._is_down(), self._is_adrift(), self._sits(), self._hangs()
        doubt = self._bridged(np.max(doubts, axis=0), _SHORTEST_STAND)
        return (1 - signals.envelope(doubt, self._frames(_EASE))).round(9)

    def _is_down(self) -> Array:
        """Something else is on the ground, or the body lies beside its feet and does not fall."""
        knees, trunk, hands = (
            self._heights[:, joints].min(axis=1) for joints in (pair("shin"), _TRUNK, pair("hand"))
        )
        uprightness = unit(self.centre[:, None] - self.soles.mean(axis=2))[..., 2].max(axis=1)
        is_held_up = signals.moving_average(self.lift, self._frames(_EASE)) > _FALLING
        doubts = (
            eased(knees, _KNEES_DOWN),
            eased(trunk, _TRUNK_DOWN),
            (hands < _HANDS_DOWN) & ~self._is_planted,
            eased(uprightness, _TOPPLED) * is_held_up,
        )
        return np.max(doubts, axis=0)

    def _is_adrift(self) -> Array:
        """Off the ground for longer than a jump, or afloat on feet that find nothing flat."""
        is_pointed = (pitch(self.soles).min(axis=1) > _POINTED) & ~self._is_low
        is_held_up = self.lift > _FALLING
        is_adrift = (
            lasting(~self._is_planted, self._frames(_LONGEST_FLIGHT))
            | lasting(~self._is_planted & is_held_up, self._frames(_HOVERING))
            | lasting(is_pointed & is_held_up, self._frames(_DANGLING))
        )
        return self._bridged(is_adrift * 1.0, _STROKE)

    def _sits(self) -> Array:
        """A body that stays behind its feet would fall. A squat keeps over them."""
        ahead = unit(cross(rotation.rotate(self.motion.rotations[:, 0], X), Z))
        feet = self.soles.reshape(-1, 4, 3) - self.centre[:, None]
        reaches = rotation.rotate(_REARWARD, ahead[:, None]) @ feet.swapaxes(1, 2)
        distance = reaches.min(axis=2).max(axis=1) / self.size
        behind = eased(distance, _BEHIND_THE_FEET)
        speed, is_low = self._speed(self.motion.root), self._is_low
        stays = (behind > 0) & (speed < _SLOW)
        # A clip that sits down may end as it arrives, and one that gets up may leave at once.
        is_far = distance > np.where(is_low, *_FAR_BEHIND)
        at_ends = np.zeros(len(speed), bool)
        at_ends[[0, -1]] = True
        is_cut_short = throughout(behind > 0, at_ends & is_far)
        doubt = behind * (lasting(stays, self._frames(_SITTING)) | is_cut_short)
        is_perched = lasting(is_low & self._is_aloft & (speed < _SLOW), self._frames(_SITTING))
        # Sitters lean forward and tuck their feet in, but their hips stay where they are.
        return np.maximum(doubt, is_perched | throughout(is_low & (speed < _SETTLED), doubt == 1))

    def _hangs(self) -> Array:
        """What holds a body up keeps still, and here that is its raised hands."""
        hands = self.joints[:, pair("hand")]
        is_raised = hands[..., 2].min(axis=1) > self.joints[:, INDEX["chest"], 2]
        is_overhead = (
            hands[..., 2].min(axis=1) > self.joints[:, INDEX["head"], 2] + _ALOFT * self.size
        )
        feet = self._speed(self.soles).min(axis=(1, 2))
        lead = signals.moving_average(feet - self._speed(hands).max(axis=1), self._frames(_SITTING))
        # A pose that only hangs shows no floor, so here alone the scene's zero counts as one.
        is_aloft = self._is_aloft | (np.abs(self.contacts.floor) > _ALOFT * self.size)
        margin = np.where(is_aloft & is_overhead, -_STILLER, _STILLER)
        return lasting(is_raised & (lead > margin), self._frames(_DANGLING))

    @cached_property
    def _is_planted(self) -> Array:
        return self.contacts.is_grounded

    @cached_property
    def _is_low(self) -> Array:
        return self._heights[:, 0] < _LOW_HIPS

    @cached_property
    def _lowest(self) -> Array:
        return self.soles[..., 2].min(axis=(1, 2))

    @cached_property
    def _is_aloft(self) -> Array:
        return self._lowest - self.contacts.floor > _ALOFT * self.size

    @cached_property
    def _heights(self) -> Array:
        """Of the joints, above what the feet stand on."""
        floor = np.minimum(self.contacts.floor, self._lowest)
        ground = np.where(self._is_planted, self._lowest, floor)
        return (self.joints[..., 2] - ground[:, None]) / self.size

    def _speed(self, points: Array) -> Array:
        return norm(signals.velocity(points, self.motion.rate) - self.contacts.belt) / self.size

    def _bridged(self, doubt: Array, seconds: float) -> Array:
        """Carried over lulls shorter than `seconds`."""
        with loading("SciPy"):
            from scipy.ndimage import grey_closing

        span = 2 * self._frames(seconds / 2) + 1
        return grey_closing(np.pad(doubt, span), span)[span:-span]

    def _frames(self, seconds: float) -> int:
        return round(seconds * self.motion.rate)
