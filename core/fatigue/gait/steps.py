"""Tired steps: where the feet go, and how long they stay.

Each change is a smooth offset from the source. The foot lock then holds every plant still.
Sizes are for a weakness of 1, and lengths for a grown person.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import rotation, signals
from ...arrays import Array, X, Z, norm, unit
from ...contact.foot_lock import cancel_sliding, sole_slips
from ...contact.limb_ik import measure_legs
from ...libraries import loading
from ...motion.time_map import TimeMap
from ...skeleton.body_fit import BodyFit
from ...skeleton.take import Take
from ..settings.dials import column
from . import pelvis
from .feet import Feet, between_plants, dodging
from .state import EASE_SECONDS, USUAL_SECONDS, TiredGait

_OUTWARD = np.array([1.0, -1.0])  # along the body's left, for each foot
_WIDENING = 0.043  # m for each foot; actors' steps are 5 to 11 cm wider
_SPLAY = np.radians(7)  # by which each foot turns out, and its knee with it
_LONGER_STANCE = 0.05, 0.17  # of a walker's and of a runner's time on the ground
_MOST_OF_SWING = 0.16  # that a longer stance takes from the swing on either side of it
_LOWER_LIFT = 0.8  # of the step's loss: a shorter step is a lower one
_SCUFFING = 0.45, 0.9  # the weakness from which some swings graze the floor, and most of all
_MOST_LOWERED = 0.7  # of a lift or of a step, so that something is left of it
_LONGEST_STANCE_SECONDS = 0.9  # a foot that is down for longer is standing
_FIRM = 0.15  # the weakness from which on the source's own sliding is gone too
_UNEVEN = 0.035, 0.018  # m, onward and outward: each plant's own error
# A limp, for a leg that is weaker than the other by 1.
_LIMP_STANCE = 0.24  # of the weak leg's time on the ground, which the sound one takes over
_LIMP_STEP = 0.07  # m by which the weak foot lands further on, and the sound one sooner
# Footwork that goes nowhere.
_SHRINKING = 0.55  # of the way from each plant to where that foot usually is
_IN_A_LUNGE = 0.06  # m: the most that a plant is drawn in under a strike
_FOLLOWING_SECONDS = 0.2  # in which the pelvis follows such feet
_LEAST_LEEWAY = 0.05
_ARRIVING_SECONDS = 0.8  # over which the last frame's place is made good


def tired_steps(gait: TiredGait, fit: BodyFit, goal: Array | None) -> tuple[Take, Feet]:
    """Pose the figure on its new steps. `goal` is where its hips must end, if it has to arrive."""
    take, feet = _with_longer_stances(gait, _shortened(gait))
    spans = norm(measure_legs(take.figure, take.heads)[1])
    shift, sway = pelvis.weave(gait), pelvis.moves(gait)
    if goal is not None:
        miss = (goal - take.root[-1] - shift[-1] - sway[-1]) * (1 - Z)
        left = np.arange(len(take))[::-1] / min(_ARRIVING_SECONDS * take.rate, len(take) - 1)
        shift = shift + np.outer((1 - signals.smoothstep(left)) * gait.shares.leeway, miss)
    placed = _locked(gait, feet, shift[:, None] + _placing(gait, feet) + _shrinking(gait, feet))
    moves = (placed.ankles - feet.ankles).mean(axis=1) * (1 - Z)
    following = signals.rounded(moves, gait.frames(_FOLLOWING_SECONDS))
    following *= (gait.shares.footwork * (1 - gait.shares.reaching))[:, None]
    world = rotation.multiply(fit.bone_turns(pelvis.trunk_turns(gait)), take.world)
    take = take.posed(world, take.root + shift + following + sway * (1 - Z))
    rise = placed.rise_over(take, spans, gait.frames(EASE_SECONDS))
    rise = rise * gait.footing.striding * gait.shares.leeway + sway[:, 2]
    take = take.with_root(take.root + np.outer(rise, Z))
    stepped = placed.under(take)
    if (dodges := dodging(stepped, gait.footing.take, placed.is_down)).any():
        placed = placed._replace(ankles=placed.ankles + dodges * gait.shares.leeway[:, None, None])
        stepped = placed.under(take)
    # Where nothing may change, even the IK's easing must not.
    source, shares = gait.footing.take, np.minimum(gait.shares.leeway / _LEAST_LEEWAY, 1)[:, None]
    root = source.root + shares * (stepped.root - source.root)
    rotations, held = stepped.rotations.copy(), shares[:, 0] < 1
    rotations[held] = rotation.slerp(source.rotations[held], rotations[held], shares[held])
    return replace(stepped, root=root, rotations=rotations), placed


def _shortened(gait: TiredGait) -> Feet:
    """Draw the feet in under the hips, lower and flatter, to keep up with the path."""
    loss = gait.shares.loss
    scuffing = signals.eased(gait.shares.weakness, _SCUFFING) * gait.waves[:, 2].clip(0, 1)
    lowering = np.minimum((_LOWER_LIFT + scuffing) * loss[:, None], _MOST_LOWERED)
    return Feet.shortened(gait.footing, loss, lowering)


def _with_longer_stances(gait: TiredGait, feet: Feet) -> tuple[Take, Feet]:
    """Play each leg by a time map of its own, on which it is down for longer or shorter."""
    take, stalls = gait.footing.take, gait.stumbles.stalls()
    rotations, turns = rotation.continuous(take.rotations), rotation.continuous(feet.turns)
    ankles, planted = feet.ankles.copy(), feet.planted.copy()
    for foot, thigh in enumerate(take.figure.pair("thigh")):
        rows, leg = _stance_rows(gait, foot) - stalls[:, foot], take.figure.below[thigh]
        time_map = TimeMap(rows.clip(0, len(take) - 1))
        rotations[:, leg] = unit(time_map.resample(rotations[:, leg]))
        turns[:, foot] = unit(time_map.resample(turns[:, foot]))
        ankles[:, foot] = time_map.resample(ankles[:, foot])
        planted[:, foot] = planted[np.rint(time_map.rows).astype(int), foot]
    if take.figure.has_toes:  # a flatter foot bends them less
        toes = take.figure.pair("toe")
        rotations[:, toes] = rotation.slerp(
            rotations[:, toes], rotation.IDENTITY, gait.shares.loss[:, None]
        )
    return replace(take, rotations=rotations), Feet(ankles, turns, planted)


def _stance_rows(gait: TiredGait, foot: int) -> Array:
    """Stretch each of a foot's stances about its middle, at the cost of its swings."""
    footing, frames = gait.footing, np.arange(len(gait.footing))
    starts, stops = footing.stances(foot)
    if len(starts) < 1 or footing.feet[:, foot].all():
        return frames * 1.0
    edges = np.r_[0, np.column_stack([starts, stops]).ravel() - 0.5, frames[-1]].clip(0, frames[-1])
    lengths = np.diff(edges)
    room = np.minimum(
        *(np.where(lengths[::2] > 0, lengths[::2], np.inf)[s] for s in np.s_[:-1, 1:])
    )
    down = np.minimum(lengths[1::2], _LONGEST_STANCE_SECONDS * footing.take.rate)
    down = np.maximum(down, np.median(down) * ((starts == 0) | (stops == len(frames))))
    middles = (starts + stops - 1) // 2
    is_running = footing.running[middles]
    stride = np.broadcast_to(gait.dials.stride, frames.shape)[middles]
    longer = np.interp(is_running, (0, 1), _LONGER_STANCE) * stride * gait.weak[middles]
    longer = longer - _LIMP_STANCE * _OUTWARD[foot] * gait.lame[middles]
    gains = np.clip(longer * down / 2, -down / 4, _MOST_OF_SWING * room)
    moved = edges + np.r_[0, np.column_stack([-gains, gains]).ravel(), 0]
    # An edge that is pushed off the take stays there, and one that is the take's own is none.
    is_inner = (edges > 0) & (edges < frames[-1]) & (moved > 1) & (moved < frames[-1] - 1)
    is_inner[[0, -1]] = True
    with loading("SciPy"):
        from scipy.interpolate import PchipInterpolator
    return PchipInterpolator(moved[is_inner], edges[is_inner])(frames)


def _placing(gait: TiredGait, feet: Feet) -> Array:
    """Find how far each foot would rather be from its place, `(frames, 2, 3)`."""
    stride, sway, weak = column(gait.dials.stride), column(gait.dials.sway), gait.weak[:, None]
    uneven = (sway * weak)[..., None] * _UNEVEN * gait.waves[:, :2].swapaxes(1, 2)
    own = gait.stumbles.feet()[0] * gait.shares.leeway[:, None, None]
    onward = uneven[..., 0] + _LIMP_STEP * np.outer(gait.lame, _OUTWARD) + own[..., 0]
    outward = uneven[..., 1] + _WIDENING * gait.settings.step_width * stride * weak + own[..., 1]
    moves = onward[..., None] * gait.footing.onward[:, None] + own[..., 2:] * Z
    moves += (outward * _OUTWARD)[..., None] * gait.left[:, None]

    return gait.size * moves


def _shrinking(gait: TiredGait, feet: Feet) -> Array:
    """Draw the plants of footwork towards where each foot usually is, but little in a lunge."""
    shares = gait.shares
    plants = between_plants(feet.ankles * (1 - Z), feet.is_down)
    usual = signals.local_mean(plants, gait.frames(USUAL_SECONDS))
    drawn = _SHRINKING * gait.dials.stride * shares.weakness.mean(axis=1) * shares.footwork
    moves = np.minimum(drawn, _MOST_LOWERED)[:, None, None] * (usual - plants)
    excess = shares.reaching[:, None] * norm(moves) / (_IN_A_LUNGE * gait.size)
    return moves / np.hypot(1, excess)[..., None]


def _locked(gait: TiredGait, feet: Feet, moves: Array) -> Feet:
    """Move the feet by about `moves`, such that they slide no more than they did."""
    figure, rate = gait.footing.take.figure, gait.footing.take.rate
    pitches = gait.stumbles.feet()[1] * gait.shares.leeway[:, None]
    tipped = rotation.multiply(feet.turns, rotation.from_rotvec(pitches[..., None] * X))
    splay = _SPLAY * column(gait.dials.stride) * np.outer(gait.weak, _OUTWARD)
    tipped = rotation.multiply(rotation.from_rotvec(splay[..., None] * Z), tipped)
    is_anchored = gait.shares.is_anchored
    moves = (
        moves * (1 - signals.envelope(is_anchored * 1.0, gait.frames(EASE_SECONDS)))[:, None, None]
    )
    heights = feet.soles(figure)[..., 2].min(axis=2) + moves[..., 2]
    moved = Feet(feet.ankles + moves, tipped, feet.planted).at_heights(heights, figure)
    (before, is_held), (after, _) = (sole_slips(f.pivots(figure), f.planted) for f in (feet, moved))
    kept = 1 - np.minimum(gait.weak / _FIRM, 1)[1:, None, None]
    held = cancel_sliding(after - kept * before, is_held, rate, is_anchored)
    return moved._replace(ankles=moved.ankles + held)
