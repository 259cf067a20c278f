"""The analyse stage: inverse dynamics and 3CC-λ give each joint's capacity over time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...body.segments import ALL_JOINTS, ALL_REGIONS, TIRING
from ...libraries import LibraryError
from ...progress import Job, part
from ..model import compartments, strength
from ..model.networks import Networks, shipped_networks
from ..pose import secondary_motion
from ..recovery.rests import Rest, recovery_rates
from ..settings import Settings
from .intent import Intent
from .kinetics import RATE, Kinetics

_HARD_EFFORT = 0.6  # of a joint's strength, from which on its work is the hardest


@dataclass(frozen=True)
class Analysis:
    """How a body's joints fare in a motion.

    Arrays are `(frames, joints)`, at the solver's rate and by `ALL_JOINTS`, unless they say more.
    """

    kinetics: Kinetics
    torques: Array
    """The torques of the motion and its loads, `(frames, joints, 3)` N·m."""
    effort: Array
    """The torque as a share of a fresh joint's strength."""
    active: Array
    fatigued: Array
    capacity: Array
    """The residual capacity RC = 1 − λ·M_F."""
    exertion: Array
    """How short of breath the body is, `(frames,)` from 0 to 1."""
    lungs: Array
    """The breathing, whatever its depth, `(frames,)` from -1 to 1."""
    floor: Array
    """The share that is fatigued whatever happens, `(frames,)`."""
    period: float | None
    """The seconds after which the motion repeats, if it is a loop."""
    intent: Intent
    """What the motion is for, at the solver's rate."""
    networks: Networks | None
    """The networks that ran. With none, the quality was exact."""
    warnings: list[str]

    @property
    def weakness(self) -> Array:
        return 1 - self.capacity

    @property
    def leg_weakness(self) -> Array:
        """The mean weakness of each leg's joints, `(frames, 2)`."""
        return self.weakness[:, len(TIRING) :].reshape(-1, 2, 3).mean(axis=2)

    @property
    def hardness(self) -> Array:
        """How hard each joint works, from 0 to 1, as far as that slows a move."""
        return np.minimum(self.effort / _HARD_EFFORT, 1)


def analyse(
    kinetics: Kinetics,
    settings: Settings,
    *,
    intent: Intent | None = None,
    floor: Array | None = None,
    start: Array | None = None,
    resting: Array | None = None,
    rests: Sequence[Rest] = (),
    period: float | None = None,
    networks: Networks | None = None,
) -> Job[Analysis]:
    """Tire a body's joints by the work that a motion asks of them.

    `intent`, a keyed `floor` of fatigue and the rests in `resting` are at the motion's own frames.
    `start` is the fatigued share of each joint that an earlier action left. Of the `rests` with a
    recovery, those that are still to be put in take their time between two frames.
    """
    warnings = []
    try:
        networks = None if settings.quality == "exact" else networks or shipped_networks()
    except LibraryError as error:
        networks, warnings = None, [f"Exact quality was used, as {error}"]

    # Beyond a draft, forward dynamics need the exact torques, so an estimate would save nothing.
    estimator = networks if settings.quality == "draft" else None
    upper = yield from part(_torques(kinetics, estimator), 0.0, 0.5)
    torques = np.hstack([upper + kinetics.load_torques, kinetics.support.torques])
    effort = strength.body_effort(torques, kinetics.body.physique, settings.strength)
    intent = intent.mapped(kinetics.at_solver) if intent else Intent.none(len(effort))
    effort *= 1 - settings.contacts * intent.relief
    if resting is not None:
        effort = effort * kinetics.at_solver(1 - resting)[:, None]

    floor = np.full(len(effort), settings.fatigue) if floor is None else kinetics.at_solver(floor)
    rows, is_own, rates = _with_rests(len(effort), rests, RATE / kinetics.source.rate)
    worked = effort[rows] * is_own[:, None]
    tiring = _compartments(worked, floor[rows], rates, settings, start, period, networks)
    active, fatigued = (each[is_own] for each in (yield from part(tiring, 0.5, 1.0)))
    capacity = 1 - fatigued * [settings.lambdas[joint] for joint in ALL_JOINTS]
    exertion = secondary_motion.exertion(effort, floor, settings.build_up, is_steady=bool(period))
    lungs = secondary_motion.lungs(exertion, period)
    states = torques, effort, active, fatigued, capacity, exertion, lungs, floor
    return Analysis(kinetics, *states, period, intent, networks, warnings)


def _torques(kinetics: Kinetics, networks: Networks | None) -> Job[Array]:
    """Find the upper body's torques: the network's estimate, or with none the exact ones."""
    if networks is None:
        return kinetics.torques
    if networks not in kinetics.estimates:
        estimating = networks.inverse_dynamics(kinetics.body, kinetics.smooth)
        kinetics.estimates[networks] = yield from estimating
    return kinetics.estimates[networks]


def _with_rests(count: int, rests: Sequence[Rest], scale: float) -> tuple[Array, Array, Array]:
    """Lay out the solver's rows with any rests that are due.

    With them come whether each is the motion's own, and how fast its joints recover.
    """
    repeats, rates = np.ones(count, int), np.ones((count, len(ALL_JOINTS)))
    for rest in rests:
        start, stop = (min(round(row * scale), count - 1) for row in (rest.start, rest.stop))
        rates[start : stop + 1] = recovery_rates(rest.kind)
        repeats[start] += round(rest.seconds * RATE) * rest.is_due
    rows = np.repeat(np.arange(count), repeats)
    return rows, np.diff(rows, prepend=-1) > 0, rates[rows]


def _compartments(
    effort: Array,
    floor: Array,
    rates: Array,
    settings: Settings,
    start: Array | None,
    period: float | None,
    networks: Networks | None,
) -> Job[tuple[Array, Array]]:
    """Run the 3CC model. A loop cannot tire as it goes, so it holds the mean of one lap."""
    lap = slice(max(round(period * RATE), 1) if period else None)
    step = networks.advance if networks else compartments.advance
    pace = settings.prior_seconds, settings.build_up
    active, fatigued = yield from compartments.shares(
        effort[lap], RATE, floor[lap], *pace, step, ALL_REGIONS, start, rates[lap]
    )
    if period:
        worked = ((fatigued - floor[lap, None]) / (1 - floor[lap, None])).mean(axis=0)
        fatigued = floor[:, None] + np.outer(1 - floor, worked)
        active = np.minimum(np.resize(active, effort.shape), 1 - fatigued)
    return active, fatigued
