"""Inverse dynamics → 3CC-λ → forward dynamics: from a fresh motion to how a tired one strays."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ... import rotation
from ...arrays import Array, cross
from ...body import ranges
from ...body.segments import ALL_JOINTS, ALL_REGIONS, KINDS, SEGMENTS, TIRING
from ...dynamics.forward import EXACT_TOLERANCE, forward_dynamics
from ...libraries import LibraryError
from ...progress import Job, part
from ..model import compartments, strength
from ..model.networks import Networks, shipped_networks
from ..pose import legs, load_posture, secondary_motion
from ..pose.sag import UPPER, Sag
from ..settings import Settings
from .conditions import LIMBS, Conditions
from .kinetics import RATE, Kinetics

_EASE_SECONDS = 0.05
# For each share of capacity lost, so 4° at a fatigue of 0.4. Newton's method leaves only a small
# part of its last correction.
_STANDARD_TOLERANCE = np.radians(10.0)
_TRUNK = ("pelvis", "spine", "chest", "head")
_LIMB_OF = [
    LIMBS.index("trunk" if kind in _TRUNK else f"arm.{name[-1]}")
    for name, kind in zip(SEGMENTS[:UPPER], KINDS, strict=False)
]


@dataclass(frozen=True)
class Outcome:
    """But for `sag`, its arrays are `(frames, joints)`: at the solver's rate, by `ALL_JOINTS`."""

    study: Kinetics
    sag: Sag
    """At the source's own frames, and within the joints' ranges."""
    torques: Array
    """Of the source and what it carries, `(frames, joints, 3)`."""
    effort: Array
    """As a share of a fresh joint's strength."""
    active: Array
    fatigued: Array
    capacity: Array
    exertion: Array
    """`(frames,)`, from 0 to 1: how short of breath."""
    lungs: Array
    """`(frames,)`, from -1 to 1: the breathing, whatever its depth."""
    floor: Array
    """`(frames,)`: the share that is fatigued whatever happens."""
    quality: str
    """What really ran."""
    warnings: list[str]


def tire(
    study: Kinetics,
    settings: Settings,
    conditions: Conditions | None = None,
    networks: Networks | None = None,
) -> Job[Outcome]:
    conditions, quality, warnings = conditions or Conditions(), settings.quality, []
    try:
        networks = None if quality == "exact" else networks or shipped_networks()
    except LibraryError as error:
        quality, networks = "exact", None
        warnings.append(f"Exact quality was used, as {error}")

    own = study.torques
    if networks:
        if networks not in study.estimates:
            estimating = networks.inverse_dynamics(study.body, study.smooth)
            study.estimates[networks] = yield from part(estimating, 0.0, 0.1)
        own = study.estimates[networks]
    torques = np.hstack([own + study.load_torques[0], study.support.torques])
    upper, lower = np.split(torques, [len(TIRING)], axis=1)
    strong = study.body.physique, settings.strength
    effort = np.hstack([strength.effort(upper, *strong), strength.leg_effort(lower, *strong)])

    if conditions.resting is not None:
        effort = effort * study.at_solver(1.0 - conditions.resting)[:, None]

    floor = np.full(len(effort), settings.fatigue)
    if conditions.floor is not None:
        floor = study.at_solver(conditions.floor)
    tiring = _compartments(effort, floor, settings, conditions, networks)
    active, fatigued = yield from part(tiring, 0.1, 0.2)
    weakness = fatigued * [settings.lambdas[joint] for joint in ALL_JOINTS]
    exertion = secondary_motion.exertion(
        effort, floor, settings.build_up, is_steady=bool(conditions.period)
    )
    lungs = secondary_motion.lungs(exertion, conditions.period)

    sag = Sag.none(len(study.source))
    if weakness.any():
        giving_way = _deviation(study, own, weakness[:, : len(TIRING)], quality, networks)
        deviation, unsolved = yield from part(giving_way, 0.2, 0.95)
        warnings += unsolved
        trunk = secondary_motion.slump(study.smooth, weakness, deviation, settings.slump)
        trunk += load_posture.posture(study, weakness)
        trunk += settings.breath * secondary_motion.breath(weakness, exertion, lungs)
        turns = secondary_motion.with_hanging_arms(study.smooth, trunk)
        strain = effort / (1 - fatigued).clip(1e-3)
        turns += settings.tremor * secondary_motion.tremor(
            weakness, strain, settings.seed, conditions.period
        )
        turns[:, TIRING] += deviation
        yield 0.96
        sag = _whole_body(study, turns, weakness, settings, conditions)
        yield 0.98
        sag = _at_source(study, sag)
        yield 1.0
    states = torques, effort, active, fatigued, 1 - weakness, exertion, lungs, floor
    return Outcome(study, sag, *states, quality, warnings)


def _compartments(
    effort: Array,
    floor: Array,
    settings: Settings,
    conditions: Conditions,
    networks: Networks | None,
) -> Job[tuple[Array, Array]]:
    """A loop cannot tire as it goes, so it holds the mean of what one lap would give."""
    lap = slice(max(round(conditions.period * RATE), 1) if conditions.period else None)
    active, fatigued = yield from compartments.shares(
        effort[lap],
        RATE,
        floor[lap],
        settings.prior_seconds,
        settings.build_up,
        networks.advance if networks else compartments.advance,
        ALL_REGIONS,
        conditions.start,
    )
    if conditions.period:
        worked = ((fatigued - floor[lap, None]) / (1 - floor[lap, None])).mean(axis=0)
        fatigued = floor[:, None] + np.outer(1 - floor, worked)
        active = np.minimum(np.resize(active, effort.shape), 1 - fatigued)
    return active, fatigued


def _deviation(
    study: Kinetics, torques: Array, weakness: Array, quality: str, networks: Networks | None
) -> Job[tuple[Array, list[str]]]:
    """The upper body's, by the law of `dynamics.law`. With it come warnings."""
    body, smooth, capacity, felt = study.body, study.smooth, 1 - weakness, study.load_torques[1]
    deviation = np.zeros_like(torques)
    if networks and weakness.any():
        guessing = networks.forward_dynamics(body, smooth, torques + felt, capacity)
        deviation = yield from part(guessing, 0.0, 0.15)
    if quality == "draft" or not weakness.any():
        return deviation, []
    tolerance = EXACT_TOLERANCE + bool(networks) * _STANDARD_TOLERANCE * weakness.mean()
    # The law only balances at δ = 0 with the torques of its own inverse dynamics.
    solving = forward_dynamics(
        body, smooth, study.torques, capacity, burden=felt, guess=deviation, tolerance=tolerance
    )
    solution = yield from part(solving, 0.15, 1.0)
    if not solution.unsolved.any():
        return solution.deviation, []
    return solution.deviation, [
        f"The source moves too violently to solve at {solution.unsolved.argmax() / RATE:.2f} s, so"
        " the sag was held there; check it for glitches."
    ]


def _whole_body(
    study: Kinetics, turns: Array, weakness: Array, settings: Settings, conditions: Conditions
) -> Sag:
    by_leg = settings.legs * weakness[:, len(TIRING) :].reshape(-1, 2, 3).mean(axis=2)
    if conditions.influence is not None:
        influence = study.at_solver(conditions.influence)
        turns, by_leg = turns * influence[:, _LIMB_OF, None], by_leg * influence[:, -2:]
    # Legs that are left alone must keep the pelvis where it is, and so must a seat.
    free = np.minimum(10 * by_leg.mean(axis=1), 1) * study.support.bearing
    tilt = turns[:, 0] * (1 - free[:, None])
    turns[:, 0] -= tilt
    turns[:, 1] += rotation.unrotate(study.smooth.rotations[:, 0], tilt)
    sag = replace(legs.give_way(study, by_leg), turns=turns)
    if settings.balance and free.any():
        return legs.balanced(study, sag, settings.balance * free)
    return sag


def _at_source(study: Kinetics, sag: Sag) -> Sag:
    """Within the joints' ranges, and still wherever the source is held still."""
    local, sag = study.source.local_rotations()[:, TIRING], sag.mapped(study.at_source)
    # A turn about a shaking axis would shake all that it carries.
    sag.turns[:] += cross(study.jitter, sag.turns)
    ease = round(_EASE_SECONDS * study.source.rate)
    sag.turns[:, TIRING] = ranges.keep_in_range(local, sag.turns[:, TIRING], ease)
    if study.holds.any():
        sag = sag.mapped(study.holds.steadied)
        sag.turns[:, TIRING] = ranges.keep_in_range(local, sag.turns[:, TIRING])
    return sag
