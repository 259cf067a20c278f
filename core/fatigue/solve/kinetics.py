"""What a motion asks of a body: its torques, its contacts and the ground's forces."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ... import rotation, signals
from ...arrays import Array, norm, unit
from ...body.cuts import without_cuts
from ...body.holds import Holds
from ...body.model import Body
from ...body.motion import Motion
from ...body.segments import PARENTS, UPPER, pair
from ...dynamics import loads
from ...dynamics.ground import Support, support_of
from ...dynamics.impedance import bracing_for, bracing_in_extremes
from ...dynamics.inverse import inverse_dynamics, static_torques
from ...skeleton.body_fit import BodyFit
from ...skeleton.take import Take

RATE = 30.0
"""The solver's rate, in Hz. The deviation is smooth, and resamples to any rate."""
CUTOFF = 7.0
"""The frequency in Hz above which a motion is noise to the dynamics."""

_PARENTS = [0, *PARENTS[1:UPPER]]
_MOST_JITTER = np.radians(3)  # a wider gap to the smooth motion is a cut, and no jitter
_KNOWN: WeakKeyDictionary[Take, Kinetics] = WeakKeyDictionary()


def prepared(source: Motion, holds: Holds | None = None) -> Motion:
    """Smooth a source for the dynamics, which could not follow its cuts and steps."""
    return without_cuts((holds or Holds.of(source)).splined(source)).smoothed(CUTOFF, RATE)


@dataclass(frozen=True, eq=False)
class Kinetics:
    """Cached analysis of a motion that does not depend on the settings.

    Its fields are at the source's frames, and what it works out is at the solver's.
    """

    body: Body
    source: Motion
    soles: Array
    """The points under the heel and the ball of each foot, `(frames, 2, 2, 3)`."""
    masses: Array | None = None
    """The loads at each of `loads.PLACES`, `(frames, 3)` kg."""
    levers: Array | None = None
    """How far each load's centre is from its usual place, `(frames, 3, 3)`: see `loads`."""

    @classmethod
    def of(cls, fit: BodyFit, take: Take) -> Kinetics:
        """Read a take. The answer is kept with it, for any other shot of that take."""
        known = _KNOWN.get(take)
        if known is None or known.body is not fit.body:
            known = _KNOWN[take] = cls(fit.body, fit.motion(take), fit.scale * take.soles())
        return known

    @cached_property
    def holds(self) -> Holds:
        return Holds.of(self.source)

    @cached_property
    def smooth(self) -> Motion:
        return prepared(self.source, self.holds)

    @property
    def smooth_joints(self) -> Array:
        return self.smooth.joint_positions(self.body)

    @cached_property
    def smooth_soles(self) -> Array:
        """The soles of the smooth feet, which are spared the source's cuts and steps."""
        feet = pair("foot")
        some = slice(None, None, max(len(self.source) // 50, 1))
        source = self.source[some]
        levers = self.soles[some] - source.positions_of(self.body, feet)[:, :, None]
        offsets = rotation.unrotate(source.rotations[:, feet, None], levers).mean(axis=0)
        turned = rotation.rotate(self.smooth.rotations[:, feet, None], offsets)
        return self.smooth_joints[:, feet, None] + turned

    @cached_property
    def support(self) -> Support:
        return support_of(
            self.body, self.smooth, self.smooth_soles, self._loads[0] if self._loads else None
        )

    @cached_property
    def torques(self) -> Array:
        """The upper body's exact inverse dynamics, without loads."""
        return inverse_dynamics(self.body, self.smooth)

    @cached_property
    def estimates(self) -> dict[object, Array]:
        """The estimates of `torques`, by the networks that made them."""
        return {}

    @cached_property
    def load_torques(self) -> Array | float:
        """What the loads add to `torques`."""
        return loads.load_torques(self.body, self.smooth, *self._loads) if self._loads else 0.0

    @cached_property
    def braced(self) -> tuple[Array, Array]:
        """The braced law's terms: the torques that fall short, and the stiffness that is gained."""
        torques = static_torques(self.body, self.smooth)
        if self._loads:
            torques += loads.felt_torques(self.body, self.smooth, *self._loads, is_static=True)
        return torques, bracing_for(self.body, self.smooth)

    @cached_property
    def unbraced(self) -> tuple[Array, Array]:
        """The same for the paper's law, in which all of the torque falls short."""
        felt = loads.felt_torques(self.body, self.smooth, *self._loads) if self._loads else 0.0
        return self.torques + felt, bracing_in_extremes(self.body, self.braced[1])

    @property
    def load_shares(self) -> Array | None:
        """The loads, as shares of the body's mass."""
        return self._loads[0] / self.body.physique.mass if self._loads else None

    @cached_property
    def jitter(self) -> Array:
        """The small turns from each joint's own frame to its smooth one, `(frames, UPPER, 3)`.

        They are zero at a cut, and at the elbows, whose hinges must keep to their own frames.
        """
        smooth = unit(self.at_source(self.smooth.rotations.take(_PARENTS, 1)))
        turns = rotation.to_rotvec(
            rotation.relative(self.source.rotations.take(_PARENTS, 1), smooth)
        )
        turns[:, [0, *pair("forearm")]] = 0
        return turns * signals.smoothstep(2 - norm(turns) / _MOST_JITTER)[..., None]

    def at_solver(self, signal: Array) -> Array:
        """Resample from the source's frames, along straight lines so that nothing overshoots."""
        if self.source.rate == RATE and len(signal) == len(self.smooth):
            return signal * 1.0
        places = np.minimum(self.smooth.times * self.source.rate, len(signal) - 1)
        before = places.astype(int)
        step = signal[np.minimum(before + 1, len(signal) - 1)] - signal[before]
        return signal[before] + (step.T * (places - before)).T

    def at_source(self, signal: Array) -> Array:
        return signals.resample(signal, RATE, self.source.times)

    def source_rows(self, rows: Array) -> Array:
        """Find the source's frames nearest to the solver's `rows`, whose last may lie past them."""
        return np.rint(rows * self.source.rate / RATE).astype(int).clip(0, len(self.source) - 1)

    @cached_property
    def _loads(self) -> tuple[Array, Array | float] | None:
        """The masses and their levers at the solver's frames, if anything is carried."""
        if self.masses is None or not self.masses.any():
            return None
        return self.at_solver(self.masses), 0.0 if self.levers is None else self.at_solver(
            self.levers
        )
