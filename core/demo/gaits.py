"""Walking and running: a plan from a list of strides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..contact.footsteps import SMALL_STEP, Footstep, Swing
from ..motion.puppet import RATE
from .plan import (
    OUTWARD,
    STANCE_WIDTH,
    STANDING,
    TOE_OUT,
    BodyAngles,
    Choreography,
    frame_times,
    keyed,
    through,
)

_WAIT_SECONDS = 0.45  # time to shift the weight before the first step
_SETTLE_SECONDS = 0.9  # time for the sway to die down after the last
_GLANCE_SECONDS = 0.3  # by which the head leads a turn


class Sway(NamedTuple):
    """The swing of each part to either side of its posture, in degrees."""

    hip_turn: float
    hip_drop: float
    chest_turn: float
    chest_nod: float
    arm: float
    elbow: float
    lead: float
    """The phase by which the arms turn back before a landing."""


class Gait(NamedTuple):
    """One step, from the other foot's landing to this one's."""

    seconds: float
    length: float
    width: float
    overlap: float
    """The seconds for which the other foot then stays down. If negative, it has left already."""
    swing: Swing
    posture: BodyAngles[tuple[float, ...]]
    sway: Sway
    turn: float = 0.0


# Lengths are in metres, and the gaits are tuned by eye.
HALT = Gait(
    seconds=16 / RATE,
    length=0.0,
    width=STANCE_WIDTH,
    overlap=0.16,
    swing=SMALL_STEP,
    posture=STANDING,
    sway=Sway(0, 0, 0, 0, 0, 0, 0),
)
WALK = Gait(
    seconds=16 / RATE,
    length=0.67,
    width=0.065,
    overlap=0.1,
    swing=Swing(0.33, 63, (0.22, 0.53, 0.83), (0.142, 0.078, 0.035), (66, 29, -2), -19, 0.13),
    posture=replace(
        STANDING,
        pelvis=(0, 3, 0),
        chest=(0, 2, 0),
        weight=(0, -0.035, 0),
        left_arm=(-8, 8, 10, 25),
        right_arm=(-8, 8, 10, 25),
    ),
    sway=Sway(5, 3, 4, 0.7, 17, 10, -10),
)
RUN = Gait(
    seconds=11 / RATE,
    length=1.1,
    width=0.045,
    overlap=-0.125,
    swing=Swing(0.2, 62, (0.15, 0.45, 0.795), (0.31, 0.34, 0.165), (92, 78, 22), -9, 0.07),
    posture=replace(
        STANDING,
        pelvis=(0, 9, 0),
        chest=(0, 9, 0),
        head=(0, 4, 0),
        left_arm=(-12, 13, 17, 99),
        right_arm=(-12, 13, 17, 99),
        weight=(0, -0.08, 0),
    ),
    sway=Sway(3, 3.5, 11, 1.5, 29, 11, 45),
)


def between(a: Any, b: Any, share: float) -> Any:
    """Blend two gaits, or any like parts of them."""
    if isinstance(a, BodyAngles):
        return BodyAngles(*between(tuple(vars(a).values()), tuple(vars(b).values()), share))
    if isinstance(a, tuple):
        mixed = (between(*pair, share) for pair in zip(a, b, strict=True))
        return getattr(a, "_make", tuple)(mixed)
    return a + share * (b - a)


# People change gait at about 2 m/s, from the one to the other.
BRISK = between(WALK, RUN, 0.15)._replace(seconds=14 / RATE, length=0.72, overlap=0.06)
JOG = between(WALK, RUN, 0.7)._replace(seconds=11 / RATE, length=0.76, overlap=-0.08)


def landing_times(gaits: Sequence[Gait]) -> list[float]:
    """Time each landing on a whole frame, so that a clip can be cut at any of them."""
    frames = np.cumsum([round(RATE * s) for s in (_WAIT_SECONDS, *(g.seconds for g in gaits))])
    return list(frames[1:] / RATE)


def stride_out(gaits: Sequence[Gait]) -> Choreography:
    """Plan the steps from standing, left foot first. The last step must be `HALT`."""
    lands = landing_times(gaits)
    time = frame_times(lands[-1] + _SETTLE_SECONDS)
    headings = np.cumsum([gait.turn for gait in gaits])
    passing = [land + gait.seconds / 2 for land, gait in zip(lands, gaits, strict=True)]
    heading, gaze = (through(passing, list(headings), time + s) for s in (0, _GLANCE_SECONDS))

    times, keys = [_WAIT_SECONDS - 0.1, *lands[:-1], lands[-1] + 0.3], [HALT, *gaits]
    posture = keyed(times, [gait.posture for gait in keys], time)
    posture.head[:, 0] += gaze - heading
    sway = Sway(*through(times, [gait.sway for gait in keys], time).T)
    # Half a cycle to a step, from 0 as the left foot lands.
    beats = [lands[0] - 2 * HALT.seconds, *lands, lands[-1] + 2 * HALT.seconds]
    phase = through(beats, list(np.pi * np.r_[-2, : len(lands), len(lands) + 1]), time)
    _add_sway(posture, sway, phase)
    return Choreography(time, _steps(gaits, lands, headings), heading, posture)


def _steps(gaits: Sequence[Gait], lands: list[float], headings: Array) -> list[Footstep]:
    steps = []
    middle, leaves = 0j, _WAIT_SECONDS + 0.06  # the ground is the complex plane
    for number, (gait, land, heading) in enumerate(zip(gaits, lands, headings, strict=True)):
        outward = OUTWARD[foot := number % 2]
        middle += -1j * gait.length * np.exp(1j * np.radians(heading - gait.turn / 2))
        place = middle + outward * gait.width * np.exp(1j * np.radians(heading))
        leaves = lands[number - 1] + gaits[number - 1].overlap if number else leaves
        toes = np.radians(heading + outward * TOE_OUT)
        steps.append(Footstep(foot, leaves, land, (place.real, place.imag), toes, gait.swing))
    return steps


def _add_sway(posture: BodyAngles[Array], sway: Sway, phase: Array) -> None:
    """Swing the hips with the legs, and the chest and arms against them."""
    early = phase + np.radians(sway.lead)
    posture.pelvis[:, 0] -= sway.hip_turn * np.cos(early)
    posture.pelvis[:, 2] -= sway.hip_drop * np.sin(phase + 0.5)
    posture.chest[:, 0] += sway.chest_turn * np.cos(early)
    posture.chest[:, 1] += sway.chest_nod * np.sin(2 * phase)
    posture.chest[:, 2] += 0.35 * sway.hip_drop * np.sin(phase + 0.3)
    posture.head[:, 0] += 0.15 * sway.chest_turn * np.cos(early - 0.4)
    posture.head[:, 1] += 0.6 * sway.chest_nod * np.sin(2 * phase - 0.8)
    for arm, sign in ((posture.left_arm, -1), (posture.right_arm, 1)):
        arm[:, 0] += sign * sway.arm * np.cos(early)
        arm[:, 2] += sign * 0.25 * sway.arm * np.cos(early)
        arm[:, 3] += sign * sway.elbow * np.cos(early - 0.5)  # the forearm trails
