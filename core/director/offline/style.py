"""The cost of jerk, and the likeness to the units' motion that keeps smoothing within bounds."""

from __future__ import annotations

import numpy as np

from ... import rotation, signals
from ...arrays import Array, Z, dot, norm
from .least_squares import Residuals
from .linkage import WORLD, Linkage

# By part of the body: the shift in metres and the turn in degrees that cost 1, and the frequencies
# in Hz at which a shake of each is halved. A stride's rhythm lies below those. The legs count for
# little, or else their jerk at each footfall would be handed on to the trunk.
_TRUNK = (0.02, 2, 3.0, 3.0)  # the tightest, since all else rides on it
_ARM = (0.02, 5, 2.8, 2.2)  # freer to turn, and smoothed most
_LEG = (0.05, 10, 3.2, 3.2)  # the loosest
_LOOSEST = 2.5  # times those shifts and turns, while the body stands and reaches
_BRISK = 2.0  # m/s of a wrist, from which the move is a blow or a throw
_FLING = 0.15  # seconds around such a move that keep their snap
_HAND = 0.1  # metres from the wrist to a point that shows the hand's own swing


class Style:
    """The costs of likeness and jerk, on the joints' positions and rotations.

    Quaternions stand in for angles. `leeway` is 1 at the steps where likeness matters least, and
    otherwise 0.
    """

    def __init__(self, start: Linkage, rate: float, leeway: Array) -> None:
        figure, self.bones = start.posture.figure, start.joints.turning
        self.parents = np.array(figure.parents)[self.bones]
        self.carriers = np.r_[self.bones, figure.pair("hand")]
        self.points = np.zeros((len(self.carriers), 3))
        self.points[-2:] = -_HAND * figure.size * Z
        self.near = rotation.continuous(start.turns(self.bones, self.parents))

        in_arm, in_leg = (figure.carried[figure.pair(p)].any(0) for p in ("upper_arm", "thigh"))
        parts = np.array([_TRUNK, _ARM, _LEG])[in_arm + 2 * in_leg]
        shifts, turns = parts[self.carriers].repeat(3, axis=0), parts[self.bones].repeat(4, axis=0)
        self.scales = 1 / np.r_[figure.size * shifts[:, 0], np.radians(turns[:, 1])]
        cutoffs = np.minimum(np.r_[shifts[:, 2], turns[:, 3]] / rate, 0.25)
        self.stiffness = (2 * np.sin(np.pi * cutoffs)) ** -3
        self.firmness = (_briskness(start, rate) / (1 + (_LOOSEST - 1) * leeway))[:, None]
        self.first = self._values(start)
        self._last: tuple[Linkage, Array] | None = None

    def likeness(self, linkage: Linkage) -> Residuals:
        """Weigh the change from the start.

        Beyond a cost of 1 it grows with the fourth power, so that no joint strays far.
        """
        change = self._values(linkage) - self.first
        growth = np.sqrt(1 + change**2)
        rates = (self.firmness * (growth + change**2 / growth))[..., None]
        return Residuals(self.firmness * change * growth, lambda: rates * self._jacobian(linkage))

    def jerk(self, linkage: Linkage) -> Residuals:
        values, rates = self.stiffness * self._values(linkage), self.stiffness[:, None]
        return Residuals(values, lambda: rates * self._jacobian(linkage), of_jerk=True)

    def _turns(self, linkage: Linkage) -> Array:
        turns = linkage.turns(self.bones, self.parents)
        return turns * np.copysign(1, dot(turns, self.near))[..., None]

    def _values(self, linkage: Linkage) -> Array:
        parts = linkage.placed(self.carriers, self.points), 2 * self._turns(linkage)
        return np.hstack([part.reshape(len(linkage), -1) for part in parts]) * self.scales

    def _jacobian(self, linkage: Linkage) -> Array:
        if not self._last or self._last[0] is not linkage:
            points = linkage.placed(self.carriers, self.points)
            bases = np.full_like(self.carriers, WORLD)
            shifts = linkage.point_jacobian(points, self.carriers, bases)
            turns = linkage.turn_jacobian(self._turns(linkage), self.bones, self.parents)
            jacobian = np.hstack([shifts, turns.reshape(len(linkage), -1, turns.shape[-1])])
            self._last = linkage, jacobian * self.scales[:, None]
        return self._last[1]


def _briskness(start: Linkage, rate: float) -> Array:
    """Weigh each step by 1, and far more around a blow or a throw, whose snap is meant."""
    posture, radius = start.posture, max(round(_FLING * rate), 1)
    wrists = posture.heads[:, posture.figure.pair("hand")] - posture.root[:, None]
    speeds = norm(np.gradient(signals.moving_average(wrists, radius // 4), axis=0)).max(axis=1)
    briskness = np.maximum(speeds * rate / (_BRISK * posture.figure.size), 1)
    return signals.envelope(briskness, radius) ** 3
