"""The foot lock, which removes foot sliding: planted feet stay still and on the floor."""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import TINY, Array, Z, norm, unit
from ..libraries import loading
from ..skeleton.take import Take
from .detection import Contacts
from .limb_ik import measure_legs, place_feet

_GRIP = 1e6  # how much more a planted foot minds sliding than a free one minds its correction
_EASE_SECONDS = 0.12  # a correction that bends faster reads as a pop
_RETURN_SECONDS = 0.25  # a freed foot is back on its own path within about a swing
_SINK_SECONDS = 0.2  # the pelvis is heavy, so it gives way more slowly than a foot
_LIFT_SECONDS = 0.1  # short enough to fit in a swing
_STRAIGHTENING = (0.02, 0.2), (0.1, 0.6)  # by a leg's slack, the share used: a straight knee snaps
_SWING_CLEARANCE = (0.5, 2.0), (0.0, 0.03)  # m/s and metres: a fast foot must not scuff
_DEEPEST_SINK = 0.2  # of the hip's height above the ankle: any more would be a crouch


def lock_feet(take: Take, contacts: Contacts) -> Take:
    """Hold the planted sole points still, and each foot at its clearance above the floor.

    A foot makes up for what it was held back by while it is in the air. The pelvis sinks where
    a leg would be too short.
    """
    figure, rate = take.figure, take.rate
    feet = figure.pair("foot")
    ankles = take.heads[:, feet]
    turns = lock_headings(take.world[:, feet], contacts.planted.all(axis=2), rate)

    soles = ankles[:, :, None] + rotation.rotate(turns[:, :, None], figure.soles)
    ankles = ankles + cancel_sliding(*sole_slips(soles, contacts.planted), rate)

    is_planted = contacts.feet
    clearance = _remove_hover(contacts.clearance, is_planted, rate)
    speed = norm(np.gradient(soles[:, :, 1, :2], axis=0)) * rate / figure.size
    lacking = np.maximum(figure.size * np.interp(speed, *_SWING_CLEARANCE) - clearance, 0)
    lift = signals.moving_average(lacking, max(round(rate / 30), 1)) * ~is_planted
    ankles[..., 2] += contacts.floor[:, None] + clearance + lift - soles[..., 2].min(axis=2)
    return place_feet(*keep_in_reach(take, ankles, is_planted), turns)


def lock_headings(turns: Array, is_flat: Array, rate: float) -> Array:
    """Stop the feet's world rotations `(frames, 2, 4)` from spinning about Z while flat."""
    spin = rotation.turn_from(turns[:-1], turns[1:]) * Z
    unspin = cancel_sliding(spin, is_flat[1:] & is_flat[:-1], rate)
    return rotation.multiply(rotation.from_rotvec(unspin), turns)


def sole_slips(soles: Array, planted: Array) -> tuple[Array, Array]:
    """Measure each foot's move over the ground to the next frame, and say if it is planted then."""
    is_held = planted[1:] & planted[:-1]
    heel, ball = np.moveaxis(np.diff(soles, axis=0) * [1, 1, 0], 2, 0)
    slips = np.where(is_held[..., 1:], ball, heel)  # a foot that rolls off does so on its ball
    return slips, is_held.any(axis=2)


def cancel_sliding(
    steps: Array, is_held: Array, rate: float, is_fixed: Array | bool = False
) -> Array:
    """Solve for the least, smoothest offsets `(frames, 2, 3)` that remove sliding in contact.

    `steps` are each foot's moves from frame to frame, and `is_held` marks those to cancel. Frames
    that are `is_fixed` get no offset.
    """
    with loading("SciPy"):
        from scipy.linalg import solveh_banded

    count = len(steps) + 1
    bending = np.full(max(count - 2, 0), (_EASE_SECONDS * rate) ** 2)
    offsets = np.zeros((count, 2, 3))
    for foot in range(2):
        grip = _GRIP * is_held[:, foot]
        bands = np.zeros((3, count))
        bands[0] = 1 / (_RETURN_SECONDS * rate) ** 2 + _GRIP * is_fixed
        signals.add_squares(bands, grip, (-1, 1))
        signals.add_squares(bands, bending, (1, -2, 1))
        pull = np.pad(grip[:, None] * steps[:, foot], [(1, 1), (0, 0)])
        offsets[:, foot] = solveh_banded(bands, np.diff(pull, axis=0), lower=True)
    return offsets


def _remove_hover(clearance: Array, is_planted: Array, rate: float) -> Array:
    """Smoothly bring the clearance to about zero where a foot is planted, and never below."""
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


def keep_in_reach(take: Take, ankles: Array, is_planted: Array) -> tuple[Take, Array]:
    """Change a take and its ankles' goals so that no knee has to snap straight.

    A foot in the air comes nearer to its hip. For a planted one, the pelvis comes down.
    """
    hips, legs, slack = measure_legs(take.figure, take.heads)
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
    return take.with_root(take.root - np.outer(sink, Z)), ankles
