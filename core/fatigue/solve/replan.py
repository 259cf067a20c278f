"""The re-plan stage: from one take to another, before the sag. It repeats, rests and retimes.

Each step gives a `TimeMap`, which the shot keeps so that the action's other curves can follow.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import limits, rotation, signals
from ...arrays import Array
from ...contact.limb_ik import place_feet
from ...errors import WindedError
from ...motion.cycles import Cycle
from ...motion.time_map import Timeline, TimeMap
from ..gait import marks
from ..gait.footing import Footing
from ..gait.planning import replan_steps
from ..loops import seamless
from ..recovery.rests import Rest
from ..settings import Settings
from ..settings.dials import Dials, column
from . import cues, pace
from .analysis import Analysis
from .kinetics import RATE, Kinetics
from .shot import Shot

_ANY_DELAY = 0.2  # of a frame's time, added to all motion at a weakness of 1
_HARD_DELAY = 0.8  # of a frame's time, added on top of that to the hardest
_HALTING_SECONDS = 0.2  # a quicker stop reads as a freeze-frame
_AS_CALM = 0.05  # of the range of speeds, above the slowest


def longest(timeline: Timeline, settings: Settings) -> int:
    """Count the most frames that repeats and rests can make of a timeline."""
    rests, pause = _rests(settings, timeline.rate)
    if settings.repeat > 1:
        limits.check_repeats((len(timeline.frames) - 1) * settings.repeat + rests * pause)
    return len(timeline.frames) * settings.repeat + rests * pause


def repeat(shot: Shot, settings: Settings) -> tuple[Shot, list[str]]:
    """Repeat a cycle into one take, with rests in it. Warnings come with it."""
    if settings.repeat == 1:
        return shot, []
    if len(shot.lead_in) or not (shot.cycle.closes or settings.loop == "on"):
        raise WindedError(
            f"'{shot.name}' does not end as it starts, so it cannot be repeated; trim it to one"
            " cycle, or set Loop to On to repeat it with a jump."
        )
    cycle, (rests, pause) = shot.cycle, _rests(settings, shot.take.rate)
    rows, is_standing = np.arange((settings.repeat - 1) * cycle.frames + len(shot.take)) * 1.0, True
    stops = np.zeros(0, int)
    if rests and pause:
        row, is_standing = resting_row(shot.kinetics(), cycle)
        stops = row + cycle.frames * settings.rest_every * np.arange(1, rests + 1)
    recoveries = [
        Rest(float(row), float(row), pause / shot.take.rate, settings.rest_kind, is_timed=True)
        for row in stops
        if settings.recovery != "none"
    ]
    if recoveries and settings.legs:  # `halting` puts them in, once the steps have been planned
        repeated = _retimed(shot, TimeMap(rows, cycle), {}, is_cyclic=False)
        return replace(repeated, rests=(*recoveries, *repeated.rests)), []
    if len(stops):
        rows = with_rests(len(rows), stops, pause, shot.take.rate)
    resting = {cues.RESTING: (np.gradient(rows) < 0.5) * 1.0} if len(stops) else {}
    frozen = (
        f"'{shot.name}' never has both feet down, so its rests freeze it in mid-stride;"
        " choose a Recovery, which steps into a stand if Legs is above 0."
    )
    repeated = _retimed(shot, TimeMap(rows, cycle), resting, is_cyclic=False)
    starts = stops + pause * np.arange(len(stops))
    held = (r._replace(start=s, stop=s + pause) for r, s in zip(recoveries, starts, strict=False))
    return replace(repeated, rests=(*held, *repeated.rests)), [] if is_standing else [frozen]


def with_freedom(
    shot: Shot, loop: Cycle | None, analysis: Analysis, settings: Settings, *, is_joined: bool
) -> tuple[Shot, list[str]]:
    """Plan a shot's time and then its footsteps again, as far as `freedom` allows.

    A loop's `analysis` is of `Shot.played_on`. Warnings come with it.
    """
    kinetics, played = analysis.kinetics, shot.played_on if loop else shot
    dials = Dials.of(settings, played.cues).mapped(kinetics.at_solver)

    def own(signal: Array) -> Array:
        signal = signals.interpolated(kinetics.source.times, kinetics.smooth.times, signal)
        return seamless.lap(shot, signal) if loop else signal

    legs = own(column(dials.legs) * analysis.leg_weakness)
    if (influence := cues.influence(shot, settings)) is not None:
        legs *= influence[:, -2:]
    bearing = kinetics.at_source(kinetics.support.bearing)
    striding = kinetics.at_solver(
        Footing.of(played.aboard, played.intent.stride, bearing, played.belt).striding
    )
    bearing, delay, jumping = own(
        np.column_stack(
            [
                kinetics.support.bearing,
                pace.delays(analysis, striding, dials.timing),
                pace.jumps(kinetics, striding),
            ]
        )
    ).T
    found = {cues.WEAK_LEGS: legs, cues.BEARING: bearing}
    shot = replace(shot, judged=seamless.intent_of(shot, loop), cues={**shot.cues, **found})
    if settings.freedom == "full" and settings.timing:
        is_timed = np.arange(len(delay)) - marks.kept_time(shot, settings)
        if is_timed[0] < 0:
            delay *= signals.smoothstep(is_timed / (_HALTING_SECONDS * shot.take.rate)) * (not loop)
        shot = replace(shot, cues={**shot.cues, cues.AIRBORNE: jumping * (is_timed >= 0)})
        shot = _delayed(shot, loop, delay, settings)
        shot = replace(shot, cues={**shot.cues, cues.AIRBORNE: shot.cues[cues.AIRBORNE].round()})
    if not (settings.moves_legs and (legs.any() or settings.stumbles)):
        return shot, []
    return replan_steps(shot, loop and shot.cycle, settings, is_joined=is_joined)


def slow(shot: Shot, loop: Cycle | None, analysis: Analysis, settings: Settings) -> Shot:
    """Slow a shot where its work is hard. A loop's `analysis` is of `Shot.played_on`."""
    delay = settings.slowing * delays(analysis)
    rows = {cues.UNSLOWED: np.arange(len(shot.take)) * 1.0}
    shot = replace(shot, cues={**shot.cues, **rows})
    return _delayed(shot, loop, seamless.lap(shot, delay) if loop else delay, settings)


def delays(analysis: Analysis) -> Array:
    """Find how much longer each of the source's frames takes, as a share, at a Slowing of 1."""
    kinetics, weakness = analysis.kinetics, analysis.weakness
    strained = weakness * analysis.hardness
    hardest = np.sort(strained, axis=1)[:, -3:].mean(axis=1)
    delay = _ANY_DELAY * weakness.mean(axis=1) + _HARD_DELAY * signals.envelope(hardest, 3)
    is_airborne = kinetics.support.contacts.is_airborne(kinetics.smooth.root, RATE)
    delay *= 1 - signals.envelope(is_airborne * 1.0, 2)
    return np.interp(kinetics.source.times, kinetics.smooth.times, delay).clip(0)


def slowed(delay: Array) -> TimeMap:
    """Make the time map that adds `delay` to each frame, and a whole number of frames in all."""
    added = np.r_[0, np.cumsum(delay[1:] + delay[:-1]) / 2]
    rows, extra = np.arange(len(delay)), round(added[-1])
    # Rounding is shared out among the frames that are delayed, so that a flight keeps its time.
    slack = np.r_[0, np.cumsum(np.maximum(delay[1:] + delay[:-1], 0) / 2)]
    slack = slack if slack[-1] >= abs(extra - added[-1]) > 0 else rows
    later = rows + added + slack * (extra - added[-1]) / slack[-1]
    later = rows if not extra and delay.min() >= 0 else later
    return TimeMap(np.interp(np.arange(len(delay) + extra), later, rows))


def resting_row(kinetics: Kinetics, cycle: Cycle) -> tuple[int, bool]:
    """Choose a lap's calmest frame among the best planted, and say whether both feet are down."""
    turns = kinetics.smooth.rotations
    speed = rotation.angle(rotation.relative(turns[:-1], turns[1:])).mean(axis=1)
    is_down, is_standing = kinetics.support.contacts.double_support()
    speed = np.r_[speed, speed[0]]  # the last frame of a lap is the first of the next
    first = np.argmax(is_down & (speed <= speed[is_down].min() + _AS_CALM * np.ptp(speed)))
    return round(first * kinetics.source.rate / RATE) % cycle.frames, is_standing


def with_rests(count: int, stops: Array, length: int, rate: float) -> Array:
    """Play `count` rows, easing to a halt of `length` frames at each of `stops`."""
    steps = np.insert(np.ones(count - 1), np.repeat(stops, length), 0)
    rows = np.r_[0, np.cumsum(steps)]
    radius = int(min(round(_HALTING_SECONDS * rate), stops[0], count - 1 - stops[-1]))
    margin = radius + 1
    return signals.moving_average(signals.extend(rows, margin), radius)[margin:-margin].round(6)


def _delayed(shot: Shot, loop: Cycle | None, delay: Array, settings: Settings) -> Shot:
    if loop and loop.frames == len(delay):  # the step from an open end to the start is no longer
        rows = np.arange(len(delay))
        delay = delay * signals.smoothstep((np.minimum(rows, rows[::-1]) - 1) / 3)
    time_map = slowed(delay * cues.shown(shot, settings))
    if time_map.keeps_pace:
        return shot
    later = _retimed(shot, time_map, {}, is_cyclic=bool(loop))
    if not settings.moves_legs or shot.kinetics().holds.is_stepping.any():
        return later
    # In-betweens of the legs' angles would let planted feet wander.
    feet = shot.take.figure.pair("foot")
    ankles, turns = time_map.retime_path(shot.take.heads[:, feet], shot.take.world[:, feet])
    return replace(later, take=place_feet(later.take, ankles, turns))


def _retimed(
    shot: Shot, time_map: TimeMap, more_cues: dict[str, Array], *, is_cyclic: bool
) -> Shot:
    shot = shot.retimed(time_map)
    timeline = replace(shot.timeline, is_cyclic=is_cyclic)
    return replace(shot, timeline=timeline, cues={**shot.cues, **more_cues})


def _rests(settings: Settings, rate: float) -> tuple[int, int]:
    """Count the rests, and the frames of each."""
    rests = (settings.repeat - 1) // settings.rest_every if settings.rest_every else 0
    return rests, round(settings.rest_seconds * rate)
