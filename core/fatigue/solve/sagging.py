"""The sag stage: forward dynamics and the effects of `pose` give how a weakened body strays."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import signals
from ...arrays import Array, cross
from ...body import ranges
from ...body.segments import KINDS, SEGMENTS, TIRING, UPPER
from ...dynamics.forward import EXACT_TOLERANCE, forward_dynamics
from ...progress import Job, part
from ..pose import effects, legs, secondary_motion, swing
from ..pose.own_posture import OwnPosture
from ..pose.sag import Sag
from ..pose.sway import sway_of
from ..settings import Settings
from ..settings.dials import Dials, column
from ..settings.props import LIMBS
from .analysis import Analysis
from .kinetics import RATE, Kinetics

_EASE_SECONDS = 0.05  # by which a joint slows ahead of its limit
# For each share of capacity lost, so 4° at a fatigue of 0.4. Newton's method leaves only a small
# part of its last correction.
_STANDARD_TOLERANCE = np.radians(10.0)
_MOSTLY = 0.6, 0.9  # of the time: a lone reach with both hands is no reason to stand up straight
_DANGLING = 0.9  # of the arms' fall, added in a gait: a spent runner stops pumping them
_TRUNK = ("pelvis", "spine", "chest", "head")
_LIMB_OF = [
    LIMBS.index("trunk" if kind in _TRUNK else f"arm.{name[-1]}")
    for name, kind in zip(SEGMENTS[:UPPER], KINDS, strict=False)
]


def sag_of(
    analysis: Analysis,
    settings: Settings,
    influence: Array | None = None,
    dials: Dials | None = None,
    own: OwnPosture | None = None,
) -> Job[tuple[Sag, list[str]]]:
    """Solve how the analysed body strays, at its motion's own frames. Warnings come with it.

    `influence` `(frames, limbs)` is how much of its fatigue each of `LIMBS` shows. It and the
    keyed `dials` are at those frames too. `own` is the user's own tired pose.
    """
    kinetics, weakness = analysis.kinetics, analysis.weakness
    if not weakness.any():
        return Sag.none(len(kinetics.source)), []
    deviation, warnings = yield from part(deviation_of(analysis, settings), 0.0, 0.95)
    dials = (dials or Dials.of(settings)).mapped(kinetics.at_solver)
    intent, unsteady = analysis.intent, dials.sway * weakness.mean(axis=1)
    leant = np.maximum(intent.backrest, intent.seat / 2) * settings.contacts
    swaying, shift = sway_of(
        kinetics, unsteady * (1 - leant), intent.stride, settings.seed, analysis.period
    )
    swaying = np.minimum(column(dials.slump), 1)[..., None] * swaying
    turns = _upper_body(analysis, deviation, swaying, settings, dials)
    if own:  # past the bound, since it is the animator's own
        turns += own.on(kinetics.smooth, weakness, deviation, dials.slump)
    yield 0.96
    sag = _whole_body(analysis, turns, shift, settings, dials, influence, own)
    yield 0.98
    weakest = np.maximum(dials.legs, 1) * weakness[:, len(TIRING) :].max(axis=1)
    return _at_source(kinetics, sag, weakest), warnings


def _upper_body(
    analysis: Analysis, deviation: Array, sway: Array, settings: Settings, dials: Dials
) -> Array:
    """Put the dynamics' `deviation` and every effect together, as `Sag.turns`."""
    kinetics, weakness, intent = analysis.kinetics, analysis.weakness, analysis.intent
    source = kinetics.smooth
    stirring = sway + column(dials.breath)[..., None] * secondary_motion.breath(
        weakness, analysis.exertion, analysis.lungs
    )
    # To aim, to work at a ceiling or to carry a box forbids a stoop.
    is_up = np.maximum(
        (intent.strikes * (1 - intent.supports)).min(axis=1), intent.grip * intent.stride
    )
    is_idle = ((1 - intent.grip) * (1 + _DANGLING * intent.stride))[:, None]
    is_idle = is_idle * (1 - settings.contacts * intent.supports)
    upright = signals.eased(signals.local_mean(is_up, round(RATE)), _MOSTLY)
    turns = effects.upper_body_turns(
        source,
        weakness,
        deviation,
        stirring,
        settings,
        dials.slump,
        loads=kinetics.load_shares,
        upright=upright,
        spent=1 - intent.attention,
        idle_arms=is_idle,
    )
    if settings.law == "braced" and intent.stride.any():  # the paper's law slows swings by itself
        idle = (intent.stride * (1 - intent.grip))[:, None] * (1 - intent.strikes)
        turns = swing.narrowed(kinetics, turns, weakness, idle)
    strain = analysis.effort / (1 - analysis.fatigued).clip(1e-3)
    tremor = secondary_motion.tremor(weakness, strain, settings.seed, analysis.period)
    return effects.bounded(source, turns, weakness, dials.slump) + settings.tremor * tremor


def deviation_of(analysis: Analysis, settings: Settings) -> Job[tuple[Array, list[str]]]:
    """Solve the upper body's deviation by `dynamics.law`, starting from the network's guess."""
    kinetics, networks = analysis.kinetics, analysis.networks
    body, smooth, weakness = kinetics.body, kinetics.smooth, analysis.weakness[:, : len(TIRING)]
    demand, bracing = kinetics.unbraced if settings.law == "paper" else kinetics.braced
    borne = 1 - settings.contacts * analysis.intent.relief[:, : len(TIRING)]
    unmet, deviation = (weakness * borne)[..., None] * demand, np.zeros_like(demand)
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
    analysis: Analysis,
    turns: Array,
    sway: Array,
    settings: Settings,
    dials: Dials,
    influence: Array | None,
    own: OwnPosture | None,
) -> Sag:
    """Add the legs to the upper body's `turns`, as far as they bear the body and may move."""
    kinetics, intent = analysis.kinetics, analysis.intent
    by_leg = column(dials.legs) * analysis.leg_weakness
    by_leg *= 1 - settings.contacts * intent.seat[:, None]
    if influence is not None:
        influence = kinetics.at_solver(influence)
        turns, by_leg = turns * influence[:, _LIMB_OF, None], by_leg * influence[:, -2:]
    # Legs that are left alone must keep the pelvis where it is, and so must a seat.
    free = np.minimum(10 * by_leg.mean(axis=1), 1) * kinetics.support.bearing
    turns = effects.hold_pelvis(kinetics.smooth, turns, 1 - free)
    stepping = intent.stride * np.minimum(dials.stride, 1) * (settings.freedom != "pose")
    sag = replace(legs.give_way(kinetics, by_leg, stepping), turns=turns)
    if own:  # its bent knees take the place of those that give
        lowered = own.sinking(kinetics.smooth, by_leg.mean(axis=1), dials.slump)
        lowered *= kinetics.body.physique.height * kinetics.support.bearing
        sag.root[:, 2] -= np.maximum(
            lowered - signals.local_mean(-sag.root[:, 2], round(RATE)).clip(0), 0
        )
    if settings.balance and free.any():
        # A back that is against a wall has nowhere to go.
        shares = settings.balance * free * (1 - settings.contacts * intent.backrest)
        propped = settings.contacts * intent.supports
        return legs.balanced(
            kinetics,
            sag,
            shares,
            np.minimum(column(dials.legs), 1) * sway
            + legs.lean_on_hands(kinetics, propped * by_leg),
            propped.max(axis=1),
        )
    return sag


def _at_source(kinetics: Kinetics, sag: Sag, leg_weakness: Array) -> Sag:
    """Resample a sag to the source's frames, within the joints' ranges and still in its holds."""
    local, sag = kinetics.source.local_rotations().take(TIRING, 1), sag.mapped(kinetics.at_source)
    sag = legs.bounded(kinetics, sag, kinetics.at_source(leg_weakness).clip(0))
    # A turn about a shaking axis would shake all that it carries.
    sag.turns[:] += cross(kinetics.jitter, sag.turns)
    ease = round(_EASE_SECONDS * kinetics.source.rate)
    sag.turns[:, TIRING] = ranges.keep_in_range(local, sag.turns[:, TIRING], ease)
    if kinetics.holds.any():
        sag = sag.mapped(kinetics.holds.steadied)
        sag.turns[:, TIRING] = ranges.keep_in_range(local, sag.turns[:, TIRING])
    return sag
