"""Putting a take that was made on a level floor onto ground of any shape."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, cross, norm, unit
from ..contact.foot_lock import cancel_sliding, sole_slips
from ..contact.ground import Ground
from ..contact.limb_ik import measure_legs
from ..errors import WindedError
from ..fatigue.gait import strides
from ..fatigue.gait.feet import Feet
from ..fatigue.gait.footing import Footing
from ..motion.root_motion import distances_along
from ..skeleton.take import Take
from . import swings
from .footholds import Footholds
from .pacing import route_over
from .profile import Profile

_LEAN = 0.12, 0.42  # of the slope's angle: backwards on the way down, and forwards on the way up
_HEAD_UP = 0.7  # of the lean uphill, which the neck takes back
_WATCHING = 0.4  # of the slope's angle, by which the head looks down on the way down
_FOLLOWING_SECONDS = 0.15  # in which the pelvis follows the feet
_MOST_RISE = 0.04  # of the pelvis over shorter steps
_LOWER_LIFT = 0.9  # of a step's loss: the ground gives it lift enough
_STRAIGHTEST = 0.965  # of a leg's length on uneven ground, where a straighter knee would snap
_UNEVEN = 0.005, 0.03  # between the feet's heights: from level to uneven ground
_CALMER = 0.7  # of a step's loss, which the arms' swing loses too
_SWING_SECONDS = 0.5
_CLOSED = 0.01  # between the ends of a loop
_FEWEST_FRAMES = 8  # that the filters need


class OverGround(NamedTuple):
    take: Take
    rows: Array
    """The level take's frame whose pose each frame has. They jump back at an extra stride."""
    places: Array
    """Its fractional frame whose place each has. They never fall."""


def walk_over(take: Take, ground: Ground, height: float, *, is_loop: bool = False) -> OverGround:
    """Put a take from a floor at 0 onto the ground, from the surface that is nearest to `height`.

    It keeps its path and its cadence, so slopes and stairs add steps, and frames.
    """
    count, size = len(take), take.figure.size
    if count < _FEWEST_FRAMES:
        held = walk_over(take[np.arange(_FEWEST_FRAMES).clip(max=count - 1)], ground, height)
        return OverGround(held.take[:count], held.rows[:count], held.places[:count])
    if is_loop and norm(take.root[-1] - take.root[0]) > _CLOSED * size:
        raise WindedError("A loop on ground must end where it begins; follow a closed curve.")
    footing = Footing.of(take)
    profile = Profile.along(ground, footing.path, height, size)
    profile.check()
    route = route_over(footing, profile)
    distances = np.interp(route.places, np.arange(count), distances_along(footing.path))
    footing = strides.followed(footing, route) if route.loss.any() else footing

    # A loop's middle lap has a lap on each side, so that its ends are placed alike.
    lap = len(footing) - 1
    rows = np.arange(3 * lap + 1) % lap if is_loop else np.arange(lap + 1)
    loss = signals.rounded(route.loss[rows], round(_FOLLOWING_SECONDS * take.rate))
    placed = _placed(footing[rows], loss, ground, profile, distances[rows])
    return OverGround(placed[lap : 2 * lap + 1] if is_loop else placed, route.rows, route.places)


def _placed(
    footing: Footing, loss: Array, ground: Ground, profile: Profile, distances: Array
) -> Take:
    """Put the feet on their footholds, and the body over the feet."""
    figure, take = footing.take.figure, _with_calmer_arms(footing.take, loss)
    level = Feet.shortened(footing, loss, _LOWER_LIFT * loss.clip(0)[:, None])
    held = cancel_sliding(*sole_slips(level.pivots(figure), level.planted), take.rate)
    level = level._replace(ankles=level.ankles + held)

    radius = round(_FOLLOWING_SECONDS * take.rate)
    levels = _smoothed(profile.at(distances), radius)
    holds = Footholds.of(footing, level, ground, profile, distances)
    moves, tilts = swings.moves_onto(holds, level, levels, footing.running, figure.size)
    turns = rotation.multiply(rotation.from_rotvec(tilts), level.turns)
    feet = Feet(level.ankles + moves, turns, level.planted)

    spans = norm(measure_legs(figure, take.heads)[1])
    grades = signals.rounded(np.interp(distances, profile.distances, profile.grades), radius)
    take = take.posed(
        _leant(take, footing, grades), take.root + _smoothed(moves.mean(axis=1), radius)
    )
    take = _raised(take, np.minimum(feet.rise_over(take, spans, radius), _MOST_RISE * figure.size))
    uneven = signals.eased(np.ptp(moves[..., 2], axis=1) / figure.size, _UNEVEN)
    take = _raised(take, -_softening(take, feet) * signals.envelope(uneven, 2 * radius))
    return swings.cleared(feet, level, take, spans, ground).under(take)


def _with_calmer_arms(take: Take, loss: Array) -> Take:
    """Swing the arms less as the steps get shorter."""
    arms, rotations = take.figure.pair("upper_arm"), rotation.continuous(take.rotations)
    middles = unit(signals.local_mean(rotations[:, arms], round(_SWING_SECONDS * take.rate)))
    rotations[:, arms] = rotation.slerp(
        rotations[:, arms], middles, _CALMER * loss.clip(0)[:, None]
    )
    return replace(take, rotations=rotations)


def _raised(take: Take, rise: Array) -> Take:
    return take.with_root(take.root + np.outer(rise, Z))


def _softening(take: Take, feet: Feet) -> Array:
    """Find how far the pelvis must sink to keep a little bend in each leg that is near a plant."""
    hips, legs, slack = measure_legs(take.figure, take.heads)
    spans, longest = hips - feet.ankles, _STRAIGHTEST * (norm(legs) + slack)
    highest = np.sqrt(np.maximum(longest**2 - norm(spans[..., :2]) ** 2, longest**2 / 2))
    is_near = signals.widened(feet.is_down, 1)
    needed = ((spans[..., 2] - highest) * is_near).max(axis=1).clip(0)
    return signals.envelope(needed, round(_FOLLOWING_SECONDS * take.rate))


def _leant(take: Take, footing: Footing, grades: Array) -> Array:
    """Lean the trunk into a climb and back from a descent. Returns the bones' world rotations."""
    figure = take.figure
    up, down = np.arctan(grades).clip(0), -np.arctan(grades).clip(max=0)
    trunk = figure.carried[figure.back[:2]].mean(axis=0)
    head = figure.carried[figure.neck].sum(axis=0) / max(len(figure.neck), 1)
    angles = np.outer(_LEAN[1] * up, trunk - _HEAD_UP * head)
    angles += np.outer(down, _WATCHING * head - _LEAN[0] * trunk)
    axes = cross(Z, footing.onward) * footing.striding[:, None]
    return rotation.multiply(rotation.from_rotvec(angles[..., None] * axes[:, None]), take.world)


def _smoothed(signal: Array, radius: int) -> Array:
    """Round a signal off, such that a steady climb goes on through its ends."""
    margin = min(2 * radius, len(signal) - 1)
    return signals.rounded(signals.extend(signal, margin), radius)[margin:-margin]
