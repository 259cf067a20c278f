"""Flights that obey gravity, whatever has been done to their timing and to the pose."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import signals
from ...arrays import Array, Z, norm, unit
from ...body.model import GRAVITY
from ...body.motion import Motion
from ...contact.limb_ik import measure_legs
from ...libraries import loading
from ...skeleton.take import Take
from ..solve import cues
from ..solve.kinetics import Kinetics
from ..solve.pace import OBEYING
from ..solve.shot import Shot
from .legs import USABLE_SLACK
from .sag import Sag

_YIELD_SECONDS = 0.07  # a correction fades out within a few of these, in the push and the landing
_FREE = 0.02  # how much a body in the air minds a correction, against one on its legs
_LAW = 3e3  # how much more a flight minds gravity than a stance minds a jolt
_LIFTED = 0.12  # m on a grown person: a foot this high goes along with the pelvis
_PULL_SECONDS = 0.06  # in which a foot is pulled up
_SINK_SECONDS = 0.4  # so slow a sinking hardly bends a flight
_HIGHER = 0.09  # m on a grown person: the most by which a floaty flight is made higher
_PASSES = 3  # the centre of mass lags a pelvis whose feet stay, which each pass mends


def ballistic(shot: Shot, sag: Sag, lap: int | None) -> Sag:
    """Raise or lower a sag's pelvis so that the centre of mass falls at g in `cues.AIRBORNE`.

    `lap` is the number of frames after which a loop repeats.
    """
    flying = shot.cues.get(cues.AIRBORNE, np.zeros(1))
    if not flying.any():
        return sag
    fit, rate, count = shot.fit, shot.take.rate, len(sag)
    margin = round(rate) if lap else 0
    rows = np.arange(-margin, count + margin) % (lap or count)
    source = Kinetics.of(fit, shot.take).source
    lifted = _lifted(shot.take, flying, rows)[margin : margin + count]

    def floating(motion: Motion) -> Array:
        """Measure by how much less than gravity's pull the centre of mass falls on each frame."""
        heights = motion.centre_of_mass(fit.body)[:, 2]
        climbs = np.diff(heights, append=heights[0 if lap else -1])
        return climbs[rows] - climbs[rows - 1] + fit.scale * GRAVITY / rate**2

    obeyed = flying * np.minimum(shot.cues[cues.WEAK_LEGS].mean(axis=1) / OBEYING, 1)
    obeyed = obeyed[rows] * _within_reason(floating(source), flying[rows] > 0, fit.body.size)
    lacking = floating(sag.on_body(fit.body, source))
    excused = (1 - obeyed) * lacking
    for attempt in range(_PASSES):
        excess = (floating(sag.on_body(fit.body, source)) if attempt else lacking) - excused
        rise = _least_rise(excess, flying[rows] > 0, rate)[margin : margin + count]
        feet = np.maximum(rise[:, None] * lifted, 0)
        sag = _in_reach(shot, sag + _moves(rise, feet[..., None] * Z), lifted, rows, margin)
    return sag


def _within_reason(floating: Array, is_flying: Array, size: float) -> Array:
    """Find the share of gravity that each flight can obey without becoming a leap."""
    starts, stops = signals.runs(is_flying)
    higher = np.add.reduceat(floating, starts) * (stops - starts) / 8
    return np.repeat(1 / np.maximum(higher / (_HIGHER * size), 1), stops - starts)


def _lifted(take: Take, flying: Array, rows: Array) -> Array:
    """Weigh how far each foot is off the floor on `rows`, so that it can go with the pelvis."""
    heights, grounded = take.soles()[..., 2].min(axis=2), np.flatnonzero(flying == 0)
    floor = np.interp(np.arange(len(take)), grounded, heights[grounded].min(axis=1))
    low = 1 - signals.smoothstep((heights - floor[:, None]) / (_LIFTED * take.figure.size))
    return (1 - signals.envelope(low[rows], round(_PULL_SECONDS * take.rate))).clip(0)


def _in_reach(shot: Shot, sag: Sag, lifted: Array, rows: Array, margin: int) -> Sag:
    """Pull in the feet in the air, and ease the pelvis down to the others, lest a knee lock."""
    take, scale = shot.take, shot.fit.scale
    _, legs, slack = measure_legs(take.figure, take.heads)
    longest = scale * (norm(legs) + USABLE_SLACK * slack)
    spans = scale * legs + sag.feet - sag.root[:, None]
    excess, up_the_leg = np.maximum(norm(spans) - longest, 0), -unit(spans)
    too_high = excess * (1 - lifted) / np.maximum(up_the_leg[..., 2], 0.5)
    feet, root = (
        signals.envelope(each[rows], round(seconds * take.rate))[margin : margin + len(sag)]
        for each, seconds in (
            (excess, _PULL_SECONDS),
            (too_high.max(axis=1), _SINK_SECONDS),
        )
    )
    return sag + _moves(-root, (feet * lifted)[..., None] * up_the_leg)


def _moves(rise: Array, feet: Array) -> Sag:
    return replace(Sag.none(len(rise)), root=np.outer(rise, Z), feet=feet)


def _least_rise(excess: Array, is_flying: Array, rate: float) -> Array:
    """Solve for the least, smoothest offset whose second differences cancel `excess` in flight."""
    with loading("SciPy"):
        from scipy.linalg import solveh_banded

    bending = (_YIELD_SECONDS * rate) ** 4
    law = bending * _LAW * is_flying[1:-1]
    bands = np.zeros((3, len(excess)))
    bands[0] = np.where(is_flying, _FREE, 1)
    signals.add_squares(bands, bending + law, (1, -2, 1))
    pull = np.convolve(-law * excess[1:-1], (1, -2, 1))
    return solveh_banded(bands, pull, lower=True)
