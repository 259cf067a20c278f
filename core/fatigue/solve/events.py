"""What happens in a tired take, and how fast it goes: for sound, props and game engines."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ... import signals
from ...arrays import Array, norm
from ..gait.footing import Footing, belt_under
from . import cues, pace
from .analysis import Analysis
from .shot import Shot

_THROWN = 0.05  # of `pace.snaps`: a tired punch is slow
_FOLLOW_FRAMES = 3  # of the solver's, either side of a throw, within which it lands
_TOGETHER_FRAMES = 5  # limbs that land within so many make one strike


class BakeEvent(NamedTuple):
    """A `strike`, a `stumble`, the start of a `rest` or a `resume`, at a frame of the result."""

    type: str
    frame: float


def events_of(shot: Shot, analysis: Analysis) -> list[BakeEvent]:
    """List what happens in a shot, in order."""
    none = np.zeros(len(shot.take))
    resting = np.diff(shot.cues.get(cues.RESTING, none) > 0.5, prepend=False)
    stumbling = shot.cues.get(cues.STUMBLES, none)
    rows = {
        "strike": _strikes(analysis),
        "stumble": np.flatnonzero(np.diff(stumbling > 0.5, prepend=False))[::2],
        "rest": np.flatnonzero(resting)[::2],
        "resume": np.flatnonzero(resting)[1::2],
    }
    found = [BakeEvent(kind, float(shot.frames[row])) for kind in rows for row in rows[kind]]
    return sorted(set(found), key=lambda event: (event.frame, event.type))


def speed_of(shot: Shot) -> float:
    """Measure the mean speed over the ground at which no foot slides, in the take's metres."""
    take, cycle = shot.aboard, shot.cycle
    belt = belt_under(take) if shot.belt is None else shot.belt
    if belt is not None:
        return float(norm(belt).mean())
    if cycle.closes and not cycle.turn:
        return float(norm(cycle.shift[:2]) * take.rate / cycle.frames)
    path = Footing.of(take).path
    return float(abs(np.diff(path)).sum() / take.seconds)


def blows(analysis: Analysis) -> Array:
    """List each blow of a hand or a foot: its limb of four, its first, furthest and last row."""
    kinetics, intent = analysis.kinetics, analysis.intent
    snaps = pace.snaps(kinetics, intent.strikes * (1 - intent.supports), intent.stride)
    snaps *= kinetics.support.bearing[:, None]
    is_thrown, found = signals.widened(snaps > _THROWN, _FOLLOW_FRAMES), []
    for limb, reaches in enumerate(pace.limb_speeds(kinetics)[1].T):
        for start, stop in zip(*signals.runs(is_thrown[:, limb]), strict=True):
            furthest = start + reaches[start:stop].argmax()
            if is_thrown[start, limb] and intent.ignored[furthest] < 0.5:
                found.append((limb, start, furthest, stop - 1))
    return np.array(found, int).reshape(-1, 4)


def _strikes(analysis: Analysis) -> Array:
    """Find the rows on which a hand or a foot that was thrown has got furthest."""
    rows = np.sort(blows(analysis)[:, 2])
    rows = rows[np.diff(rows, prepend=-np.inf) > _TOGETHER_FRAMES]
    return analysis.kinetics.source_rows(rows)
