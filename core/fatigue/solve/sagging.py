"""The sag stage: forward dynamics and the effects of `pose` give how a weakened body strays."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Array, cross
from ...body import ranges
from ...body.segments import KINDS, SEGMENTS, TIRING, UPPER
from ...dynamics.forward import EXACT_TOLERANCE, forward_dynamics
from ...progress import Job, part
from ..pose import effects, legs, secondary_motion
from ..pose.sag import Sag
from ..settings import Settings
from ..settings.props import LIMBS
from .analysis import Analysis
from .kinetics import RATE, Kinetics

_EASE_SECONDS = 0.05  # by which a joint slows ahead of its limit
# For each share of capacity lost, so 4° at a fatigue of 0.4. Newton's method leaves only a small
# part of its last correction.
_STANDARD_TOLERANCE = np.radians(10.0)
_TRUNK = ("pelvis", "spine", "chest", "head")
_LIMB_OF = [
    LIMBS.index("trunk" if kind in _TRUNK else f"arm.{name[-1]}")
    for name, kind in zip(SEGMENTS[:UPPER], KINDS, strict=False)
]


def sag_of(
    analysis: Analysis, settings: Settings, influence: Array | None = None
) -> Job[tuple[Sag, list[str]]]:
    """Solve how the analysed body strays, at its motion's own frames. Warnings come with it.

    `influence` `(frames, limbs)` is how much of its fatigue each of `LIMBS` shows.
    """
    kinetics, weakness = analysis.kinetics, analysis.weakness
    if not weakness.any():
        return Sag.none(len(kinetics.source)), []
    deviation, warnings = yield from part(_deviation(analysis, settings), 0.0, 0.95)
    breath = secondary_motion.breath(weakness, analysis.exertion, analysis.lungs)
    turns = effects.upper_body_turns(
        kinetics.smooth, weakness, deviation, kinetics.load_shares, breath, settings
    )
    strain = analysis.effort / (1 - analysis.fatigued).clip(1e-3)
    tremor = secondary_motion.tremor(weakness, strain, settings.seed, analysis.period)
    yield 0.96
    sag = _whole_body(kinetics, turns + settings.tremor * tremor, weakness, settings, influence)
    yield 0.98
    return _at_source(kinetics, sag), warnings


def _deviation(analysis: Analysis, settings: Settings) -> Job[tuple[Array, list[str]]]:
    """Solve the upper body's deviation by `dynamics.law`, starting from the network's guess."""
    kinetics, networks = analysis.kinetics, analysis.networks
    body, smooth, weakness = kinetics.body, kinetics.smooth, analysis.weakness[:, : len(TIRING)]
    demand, bracing = kinetics.unbraced if settings.law == "paper" else kinetics.braced
    unmet, deviation = weakness[..., None] * demand, np.zeros_like(demand)
    if not weakness.any():
        return deviation, []
    if networks:
        deviation = yield from part(
            networks.forward_dynamics(body, smooth, unmet, bracing), 0, 0.15
        )
        if settings.quality == "draft":
            return deviation, []
    tolerance = EXACT_TOLERANCE + bool(networks) * _STANDARD_TOLERANCE * weakness.mean()
    # The law only balances at δ = 0 with the torques of its own inverse dynamics.
    solving = forward_dynamics(
        body, smooth, kinetics.torques, unmet, bracing, guess=deviation, tolerance=tolerance
    )
    deviation, unsolved = yield from part(solving, 0.15, 1.0)
    warning = (
        f"The source moves too violently to solve at {unsolved.argmax() / RATE:.2f} s, so the sag"
        " was held there; check it for glitches."
    )
    return deviation, [warning] if unsolved.any() else []


def _whole_body(
    kinetics: Kinetics, turns: Array, weakness: Array, settings: Settings, influence: Array | None
) -> Sag:
    """Add the legs to the upper body's `turns`, as far as they bear the body and may move."""
    by_leg = settings.legs * weakness[:, len(TIRING) :].reshape(-1, 2, 3).mean(axis=2)
    if influence is not None:
        influence = kinetics.at_solver(influence)
        turns, by_leg = turns * influence[:, _LIMB_OF, None], by_leg * influence[:, -2:]
    # Legs that are left alone must keep the pelvis where it is, and so must a seat.
    free = np.minimum(10 * by_leg.mean(axis=1), 1) * kinetics.support.bearing
    turns = effects.hold_pelvis(kinetics.smooth, turns, 1 - free)
    sag = replace(legs.give_way(kinetics, by_leg), turns=turns)
    if settings.balance and free.any():
        return legs.balanced(kinetics, sag, settings.balance * free)
    return sag


def _at_source(kinetics: Kinetics, sag: Sag) -> Sag:
    """Resample a sag to the source's frames, within the joints' ranges and still in its holds."""
    local, sag = kinetics.source.local_rotations()[:, TIRING], sag.mapped(kinetics.at_source)
    # A turn about a shaking axis would shake all that it carries.
    sag.turns[:] += cross(kinetics.jitter, sag.turns)
    ease = round(_EASE_SECONDS * kinetics.source.rate)
    sag.turns[:, TIRING] = ranges.keep_in_range(local, sag.turns[:, TIRING], ease)
    if kinetics.holds.any():
        sag = sag.mapped(kinetics.holds.steadied)
        sag.turns[:, TIRING] = ranges.keep_in_range(local, sag.turns[:, TIRING])
    return sag
