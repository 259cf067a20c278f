"""Tired legs. They stand on the ground, so they give way by where the pelvis and the feet go.

Lengths are for a weakness of 1, and in statures unless they say otherwise.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import signals
from ...arrays import TINY, Array, Z, angle_between, cross, dot, norm, unit
from ...body.model import GRAVITY
from ...body.segments import pair
from ...contact import limb_ik
from ...signals import smoothstep
from ..solve.kinetics import RATE, Kinetics
from ..solve.shot import Shot
from . import effects, load_posture
from .sag import Sag

# Of a leg's length, at no weakness and at `_BUCKLED`. A straight knee bends by the square root of
# this, so a slight fatigue must sink it very little.
_SINK = 0.035, 0.125
_BUCKLED = 0.7  # the weakness from which on a leg sinks in proportion
_SPARED = 0.62  # of that sinking: short steps on knees so bent would read as sneaking
_RISE = 0.12  # of a leg's length: a squat's knee goes from 120° to about 104° (Hooper 2013)
_SQUATTING = 0.76, 0.5  # of a leg's length, from hip to ankle: from a crouch to a deep squat
_SUNK_ALREADY = 0.74, 0.93  # the same: knees that are bent further give no more
_LANDING = 0.7, 0.1  # weights caught beyond the body's own; landings get stiffer, not deeper
_PUSHING_OFF = 0.4  # m/s upwards, from which on a leg no longer catches anything
_LANDING_FRAMES = 3  # either side: the knees are deepest just after the force peaks
_LOST_LIFT = 0.9  # of the height of a step or a jump
_CLIMB = 0.015  # of the body's height: feet whose levels differ by less are on one floor
_BEYOND = 2.5  # times the step up to the other foot: a whole stride's rise, and some to spare
_MOST_LOST = 0.7  # of that height, so that a foot still clears the floor
USABLE_SLACK = 0.8  # of a leg's bend; the last of it would snap the knee
_FOLDED_PLAY = 0.25  # of a leg's span; more would swing a folded leg about
_SAFE_CLEARANCE = 0.012  # which a swinging foot keeps, about a sole's thickness
_SOFT_CLEARANCE = 0.02  # over which its loss of height fades in
_LIFTED = 0.06  # a foot this high goes along with the pelvis
_TOES = 0.4  # beyond the ball, in lengths from heel to ball
_STANDING = 0.25, 0.6  # m/s: from shifting one's weight to walking
_SWING_SHARE = 0.3  # of a bone's whole turn, which a leg may swing by: its knee's bend adds to it
_BOUND_SECONDS = 0.15  # either side, in which that bound sets in
_LEANING_IN = 0.24  # of the way to hands that push: tired arms give, and the weight does the work
_TRAVELLED = 0.6  # m on a grown person: about a step
_NEAR_ENOUGH = 0.035  # m from where the source ends
_ARRIVING_SECONDS = 3.0  # from the end: over the first half of these, a pelvis is brought so near
_LEGS_FOLLOW = 0.87  # the centre of mass moves by this share of what the pelvis does


def give_way(kinetics: Kinetics, weakness: Array, stepping: Array | float = 0.0) -> Sag:
    """Lower the pelvis and the swinging feet, for the `(frames, 2)` weakness of each leg.

    Legs that are `stepping` shorter have found another way to spare themselves, and sink less.
    """
    weakness = weakness * kinetics.support.bearing[:, None]
    lost = np.minimum(_LOST_LIFT * weakness, _MOST_LOST)

    sag = Sag.none(len(weakness))
    length, slack = _slack(kinetics)
    # It is the straighter leg that stands: a runner folds the other.
    stretch, mean = 1 - slack.min(axis=1) / length, weakness.mean(axis=1)
    stretch[~kinetics.support.contacts.is_grounded] = 1  # legs that are tucked up do not squat
    sink = length * sinking(mean, stretch, kinetics.load_shares, _landing(kinetics))
    sink *= 1 - _SPARED * stepping
    sink = np.maximum(signals.rounded(sink, 2), -USABLE_SLACK * slack.min(axis=1))
    fall = lost.mean(axis=1) * _rise_in_flight(kinetics)
    sag.root[:, 2] = -sink - fall
    # A foot that hung lower than this would snap a long leg straight, or swing a folded one about.
    play = np.minimum(USABLE_SLACK * slack, _FOLDED_PLAY * (length - slack) ** 2 / length)
    allowed = (fall + sink.clip(0) / 2)[:, None] + play + TINY
    sag.feet[..., 2] = -allowed * np.tanh(lost * _spare_clearance(kinetics) / allowed)
    return sag


def sinking(
    weakness: Array, stretch: Array, loads: Array | None, landing: Array | float = 0.0
) -> Array:
    """Find how far the pelvis sinks, in leg lengths, on legs at that share of their length.

    Straight legs give, and a squat gets shallower. `landing` says where it lands from a jump.
    """
    soft = (
        np.interp(weakness, (0, _BUCKLED), _SINK)
        * signals.eased(stretch, _SUNK_ALREADY)
        * (1 + load_posture.buckling(loads, weakness))
    )
    return weakness * (soft * (1 - landing) - _RISE * signals.eased(stretch, _SQUATTING))


def righting(strayed: Array, speed: Array) -> Array:
    """Find the move of the pelvis that brings back a centre of mass, if the body is standing."""
    standing = 1 - signals.eased(speed, _STANDING)
    return -strayed * (1 - Z) * standing[..., None] / _LEGS_FOLLOW


def lean_on_hands(kinetics: Kinetics, weights: Array) -> Array:
    """Find the move of the pelvis towards the hands that prop it, by `(frames, 2)` weights."""
    joints = kinetics.smooth_joints
    arms = (joints[:, pair("hand")] - joints[:, pair("upper_arm")]) * (1 - Z)
    return signals.rounded(_LEANING_IN * (weights[..., None] * arms).mean(axis=1), 8)


def balanced(kinetics: Kinetics, sag: Sag, shares: Array, shifts: Array, propped: Array) -> Sag:
    """Move the pelvis by `shares` of `shifts`, and of what keeps the body's mass over its feet.

    One that is `propped` on a hand need not balance. One that travels catches itself with its next
    step, and keeps its path.
    """
    body, source, support = kinetics.body, kinetics.smooth, kinetics.support
    fresh, tired = (each.centre_of_mass(body) for each in (source, sag.on_body(body, source)))
    velocity = signals.velocity(source.root, RATE) - support.contacts.belt
    speed = norm(signals.moving_average(velocity[:, :2], round(RATE / 2)))
    shift = righting(tired - fresh, speed) * (support.bearing * (1 - propped))[:, None]
    shift = shares[:, None] * (signals.rounded(shift, 8) + shifts)

    lifted = smoothstep(_spare_clearance(kinetics) / (_LIFTED * body.physique.height))
    up_the_legs = unit(_spans(kinetics))
    pull = np.maximum(dot(shift[:, None], up_the_legs), 0) * (1 - lifted)
    room = USABLE_SLACK * _slack(kinetics)[1] - sag.root[:, 2:] * up_the_legs[..., 2].clip(0) / 2
    overreach = signals.envelope((pull / (room + TINY)).max(axis=1), 4)
    shift /= (1 + overreach[:, None] ** 4) ** 0.25
    return Sag(sag.turns, sag.root + shift, sag.feet + lifted[..., None] * shift[:, None])


def arriving(shot: Shot, sag: Sag) -> Sag:
    """Keep the pelvis of a take that has travelled over its last place, however it stoops there."""
    take = shot.take
    if np.ptp(take.root[:, :2], axis=0).max() < _TRAVELLED * take.figure.size:
        return sag
    left = np.arange(len(sag))[::-1] / min(_ARRIVING_SECONDS * take.rate, len(sag) - 1)
    strayed = sag.root * (1 - Z)
    excess = 1 - min(_NEAR_ENOUGH * shot.fit.scale / (float(norm(strayed[-1])) + TINY), 1)
    return replace(sag, root=sag.root - excess * strayed * (1 - smoothstep(2 * left - 1))[:, None])


def bounded(kinetics: Kinetics, sag: Sag, weakness: Array) -> Sag:
    """Scale the moves of the pelvis and the feet down where a leg would turn too far for them.

    A straight knee, or a cartoon's stubby leg, turns a long way for a small move. `sag` and the
    legs' `(frames,)` weakness are at the source's frames.
    """
    source, body = kinetics.source, kinetics.body
    joints, thighs = source.joint_positions(body), pair("thigh")
    spans = joints[:, thighs] - joints[:, pair("foot")]
    tilt = cross(sag.turns[:, :1], joints[:, thighs] - source.root[:, None])
    moves = sag.root[:, None] + tilt - sag.feet
    bones = norm(body.offsets[pair("shin")]), norm(body.offsets[pair("foot")])
    most = effects.most_turn(weakness)[:, None]
    bend = angle_between(
        joints[:, pair("shin")] - joints[:, thighs],
        joints[:, pair("foot")] - joints[:, pair("shin")],
    )
    room = limb_ik.span(*bones, bend) - limb_ik.span(*bones, np.minimum(bend + most, np.pi))
    folding = (norm(spans) - norm(spans + moves)) / (room + TINY)
    excess = np.maximum(folding, angle_between(spans, spans + moves) / (_SWING_SHARE * most))
    kept = effects.share_within(excess.max(axis=1), round(_BOUND_SECONDS * source.rate))
    return replace(sag.scaled(kept), turns=effects.hold_pelvis(source, sag.turns, 1 - kept))


def _landing(kinetics: Kinetics) -> Array:
    """Judge whether both legs catch more than the body's weight, as it lands from a jump."""
    weights = kinetics.support.forces[..., 2] / (kinetics.body.physique.mass * GRAVITY)
    rising = np.gradient(signals.extend(kinetics.smooth.root[:, 2], 1))[1:-1] * RATE
    caught = (2 * weights.min(axis=1) - 1) * smoothstep(1 - rising / _PUSHING_OFF)
    return signals.envelope(1 - signals.eased(caught, _LANDING), _LANDING_FRAMES)


def _slack(kinetics: Kinetics) -> tuple[float, Array]:
    """Measure a leg's length, and how much further each could reach, `(frames, 2)`."""
    lengths = norm(kinetics.body.offsets[pair("shin")]) + norm(kinetics.body.offsets[pair("foot")])
    return float(lengths.mean()), np.maximum(lengths - norm(_spans(kinetics)), 0)


def _spans(kinetics: Kinetics) -> Array:
    """Find the vector from each ankle to its hip."""
    return kinetics.smooth_joints[:, pair("thigh")] - kinetics.smooth_joints[:, pair("foot")]


def _rise_in_flight(kinetics: Kinetics) -> Array:
    """Measure the pelvis above the higher of where it took off and where it lands."""
    heights = kinetics.smooth.root[:, 2]
    rise = np.maximum(heights - _level(heights, kinetics.support.contacts.is_grounded), 0)
    return signals.moving_average(signals.moving_average(rise, 2), 1)


def _spare_clearance(kinetics: Kinetics) -> Array:
    """Find how much lower each foot could swing, and still clear what it steps on."""
    heels, balls = np.moveaxis(kinetics.smooth_soles[..., 2], 2, 0)
    lowest = np.minimum(np.minimum(heels, balls), balls + _TOES * (balls - heels))
    is_planted, height = kinetics.support.contacts.feet, kinetics.body.physique.height
    resting = np.minimum(heels, balls)
    levels = np.column_stack([_level(resting[:, foot], is_planted[:, foot]) for foot in range(2)])
    # A swing that the take cuts off lands unseen: on a climb, beyond the other foot.
    counts = np.cumsum(is_planted, axis=0)
    is_cut_off = ~is_planted & ((counts == 0) | (counts == counts[-1])) & (counts[-1] > 0).all()
    levels += is_cut_off * _BEYOND * np.maximum(levels[:, ::-1] - levels - _CLIMB * height, 0)
    spare = np.maximum(lowest - levels - _SAFE_CLEARANCE * height, 0)
    return spare**2 / (spare + _SOFT_CLEARANCE * height)


def _level(heights: Array, is_known: Array) -> Array:
    """Fill the gaps between known `heights` with the higher of the last and the next."""
    if not is_known.any():
        return heights
    before, after, _ = signals.around(is_known)
    return np.maximum(heights[before], heights[after])
