"""The feet's ways from one foothold to the next, over whatever lies between."""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, arc_lengths, dot, norm, unit
from ..contact.ground import Ground
from ..fatigue.gait.feet import Feet, over_swings
from ..motion.root_motion import on_ground
from ..skeleton.figure import Figure
from ..skeleton.take import Take
from .footholds import Footholds, outline
from .profile import HIGHEST_RISER

_FULL_STAIR = 0.15  # a rise from which on a swing is wholly that of stairs
_LEVEL = 0.1, 0.03  # rad: from a foothold on a slope to a tread
_LIFT_FIRST = 0.8  # how much a climbing foot lingers as it lifts, and a descending one hurries
_CLEARANCE = 0.025  # that a swing keeps, if it had as much on the level
_BETWEEN_FRAMES = 0.45  # of the way to the next frame and the last, which must be clear too
_WAITS = 2
_USUAL_RISE = 0.34  # of a swing over two stairs; a higher one is quicker
_QUICKEST_LIFT = 22.0  # m over the square of the seconds to the nearest plant


def moves_onto(
    holds: Footholds, feet: Feet, levels: Array, running: Array, size: float
) -> tuple[Array, Array]:
    """Find how each ankle moves from the level floor onto the ground, and how its foot tilts.

    Both are `(frames, 2, 3)`. Beyond its first and last plants a foot follows the `levels`.
    """
    moves, tilts = np.zeros((2, *feet.ankles.shape))
    for foot, start, stop, centre, move, tilt in zip(*holds, strict=True):
        ankles = feet.ankles[start:stop, foot] - centre
        turned = rotation.rotate(rotation.from_rotvec(tilt), ankles)
        moves[start:stop, foot], tilts[start:stop, foot] = move + turned - ankles, tilt
    for foot, is_down in enumerate(feet.is_down.T):
        if not is_down.any():
            moves[:, foot] = np.outer(levels, Z)
            continue
        before, after, elapsed = signals.around(is_down)
        ankles, own = feet.ankles[:, foot] * (1 - Z), moves[:, foot]
        # By the way made, so that a foot keeps to a slope; by time if it hardly moves.
        way = arc_lengths(ankles)
        made = way - way[before] + _CLEARANCE * size * signals.smoothstep(elapsed)
        share = (made / (way[after] - way[before] + _CLEARANCE * size) * (after > before))[:, None]
        change, turns = own[after] - own[before], tilts[:, foot]
        is_level = signals.eased(np.maximum(norm(turns[before]), norm(turns[after])), _LEVEL)
        climb = (np.clip(change[:, 2] / (_FULL_STAIR * size), -1, 1) * is_level)[:, None]
        climb *= 1 - running[:, None]  # a runner's feet go with the hips
        swing = (ankles[after] - ankles[before] + change) * (1 - Z)
        own[:] = own[before] + change * (share + climb * share * (1 - share) * Z)
        own -= _LIFT_FIRST * climb * share * (1 - share) * (1 - share * (climb > 0)) * swing
        own[:, 2] += (levels - levels[before]) * (after == before)
        turns[:] = turns[before] + (turns[after] - turns[before]) * share
    return moves, tilts


def cleared(feet: Feet, level: Feet, take: Take, spans: Array, ground: Ground) -> Feet:
    """Lift a take's swinging feet over the ground, on legs that fold little beyond `spans`.

    `level` are the same feet on the level floor. A foot that could not rise in time, as at a riser,
    waits for it. One that could not sink in time gets over its foothold sooner.
    """
    figure, rate = take.figure, take.rate
    frames, is_down = np.arange(len(feet.ankles))[:, None], feet.is_down
    before, after, _ = np.transpose([signals.around(own) for own in is_down.T], (1, 2, 0))
    before, after = before.astype(int), after.astype(int)
    leaves, lands = (feet.ankles[rows, [0, 1]] for rows in (before, after))
    onward, is_leaving = unit((lands - leaves) * (1 - Z)), 2 * frames < before + after
    highest = np.maximum(abs(lands - leaves)[..., 2] / _USUAL_RISE, figure.size)
    most = _QUICKEST_LIFT * highest * (np.minimum(frames - before, after - frames) / rate) ** 2
    most[before == after] = np.inf
    unfolded = feet.unfolded(take, spans)
    feet, most = unfolded, most + (feet.ankles - unfolded.ankles)[..., 2].clip(0)
    needed = _needed(feet, level, ground, figure)
    for _ in range(_WAITS):
        gone, left = (
            dot(way, onward).clip(0) for way in (feet.ankles - leaves, lands - feet.ankles)
        )
        back = over_swings(gone * (needed > most) * is_leaving, is_down, rate)
        on = over_swings(left * (needed > most) * ~is_leaving, is_down, rate)
        feet = feet._replace(ankles=feet.ankles + (on - back)[..., None] * onward)
        needed = _needed(feet, level, ground, figure)
    return feet.raised(over_swings(np.minimum(needed, most), is_down, rate))


def _needed(feet: Feet, level: Feet, ground: Ground, figure: Figure) -> Array:
    """Find the least lifts `(frames, 2)` with which swinging feet are clear of the ground."""
    points, flat = (
        own.ankles[:, :, None] + rotation.rotate(own.turns[:, :, None], outline(figure))
        for own in (feet, level)
    )
    places, steps = on_ground(points), np.diff(on_ground(points), axis=0) * _BETWEEN_FRAMES
    none = np.zeros_like(places[:1])
    swept = places + np.stack([0 * places, np.vstack([steps, none]), -np.vstack([none, steps])])
    under = np.fmax.reduce(ground.heights(swept, points[..., 2] + HIGHEST_RISER * figure.size))
    wanted = under + np.minimum(flat[..., 2], _CLEARANCE * figure.size)
    return np.nan_to_num(wanted - points[..., 2]).max(axis=2).clip(0) * ~feet.is_down
