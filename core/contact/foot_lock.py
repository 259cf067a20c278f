"""Foot locking: keeping planted feet still and on the floor, whatever was done to the body."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import rotation, signals
from ..arrays import TINY, Array, Z, norm, unit
from ..libraries import loading
from ..skeleton.take import Take
from .leg_ik import legs_of, with_feet

_GRIP = 1e6  # how much more a planted foot minds sliding than a free one minds its correction
_EASE_SECONDS = 0.12
_RETURN_SECONDS = 0.25
_SINK_SECONDS = 0.2
_LIFT_SECONDS = 0.1
# A knee that is straightened snaps. By the leg's slack: the share of it that may be taken up.
_STRAIGHTENING = (0.02, 0.2), (0.1, 0.6)
_SWING_CLEARANCE = (0.5, 2.0), (0.0, 0.03)  # m/s and metres: a fast foot must not scuff
_DEEPEST_SINK = 0.2  # of the hip's height above the ankle


def lock_feet(take: Take, contacts: Array, clearance: Array) -> Take:
    """With `contacts` still, and each foot's lowest point `(frames, 2)` above the floor.

    A foot makes up for what it was held back by while it is in the air. The pelvis sinks where
    a leg would be too short.
    """
    figure, rate = take.figure, take.rate
    feet = figure.pair("foot")
    ankles, turns = take.heads[:, feet], take.world[:, feet]
    is_held = contacts[1:] & contacts[:-1]

    spin = rotation.to_rotvec(rotation.multiply(turns[1:], rotation.inverse(turns[:-1]))) * Z
    turns = rotation.multiply(rotation.from_rotvec(_undone(spin, is_held.all(axis=2), rate)), turns)

    soles = ankles[:, :, None] + rotation.rotate(turns[:, :, None], figure.soles)
    heel, ball = np.moveaxis(np.diff(soles, axis=0) * [1, 1, 0], 2, 0)
    slip = np.where(is_held[..., 1:], ball, heel)  # a foot that rolls off does so on its ball
    ankles = ankles + _undone(slip, is_held.any(axis=2), rate)

    is_planted = contacts.any(axis=2)
    clearance = _grounded(clearance, is_planted, rate)
    speed = norm(np.gradient(soles[:, :, 1, :2], axis=0)) * rate / figure.size
    lacking = np.maximum(figure.size * np.interp(speed, *_SWING_CLEARANCE) - clearance, 0)
    lift = signals.moving_average(lacking, max(round(rate / 30), 1)) * ~is_planted
    ankles[..., 2] += clearance + lift - soles[..., 2].min(axis=2)
    return with_feet(*without_snapping(take, ankles, is_planted), turns)


def clearance_of(take: Take) -> Array:
    """`(frames, 2)`: the height of each foot's lowest point."""
    return take.soles()[..., 2].min(axis=2)


def _undone(steps: Array, is_held: Array, rate: float) -> Array:
    """The least, smoothest `(frames, 2, 3)` that cancels each foot's `steps` where it is held."""
    with loading("SciPy"):
        from scipy.linalg import solveh_banded

    count = len(steps) + 1
    bending = np.full(max(count - 2, 0), (_EASE_SECONDS * rate) ** 2)
    offsets = np.zeros((count, 2, 3))
    for foot in range(2):
        grip = _GRIP * is_held[:, foot]
        bands = np.zeros((3, count))
        bands[0] = 1 / (_RETURN_SECONDS * rate) ** 2
        signals.add_squares(bands, grip, (-1, 1))
        signals.add_squares(bands, bending, (1, -2, 1))
        pull = np.pad(grip[:, None] * steps[:, foot], [(1, 1), (0, 0)])
        offsets[:, foot] = solveh_banded(bands, np.diff(pull, axis=0), lower=True)
    return offsets


def _grounded(clearance: Array, is_planted: Array, rate: float) -> Array:
    """Changed smoothly, to be about nothing where the foot is planted, and nowhere less."""
    frames, radius = np.arange(len(clearance)), max(round(_LIFT_SECONDS * rate), 1)
    hover = np.zeros_like(clearance)
    for foot, known in enumerate(is_planted.T):
        if known.any():
            hover[:, foot] = np.interp(frames, frames[known], clearance[known, foot])
    hover = signals.rounded(hover, radius)
    # Lowered all through its swing, a foot would scuff.
    hover = np.minimum(hover, hover * signals.envelope(is_planted.astype(float), radius))
    clearance = clearance - hover
    return clearance + signals.envelope(np.maximum(-clearance, 0), radius)


def without_snapping(take: Take, ankles: Array, is_planted: Array) -> tuple[Take, Array]:
    """A foot in the air comes nearer to its hip. For a planted one, the pelvis comes down."""
    hips, legs, slack = legs_of(take)
    length = norm(legs) + slack
    longest = length - slack * (1 - np.interp(slack / length, *_STRAIGHTENING))

    radius = max(round(_LIFT_SECONDS * take.rate), 1)
    freedom = 1 - signals.envelope(is_planted.astype(float), radius)
    excess = signals.envelope(np.maximum(norm(hips - ankles) - longest, 0), radius)
    ankles = ankles + unit(hips - ankles) * (freedom * excess)[..., None]

    span = hips - ankles
    highest = np.sqrt(np.maximum(longest**2 - norm(span[..., :2]) ** 2, TINY))
    deepest = _DEEPEST_SINK * np.maximum(span[..., 2], 0)
    needed = np.clip(span[..., 2] - highest, 0, deepest).max(axis=1)
    sink = signals.envelope(needed, round(_SINK_SECONDS * take.rate))
    return replace(take, root=take.root - np.outer(sink, Z)), ankles
