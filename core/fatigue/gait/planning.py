"""Planning a shot's footsteps again, from its legs' own fatigue."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import rotation, signals
from ...arrays import Array
from ...motion.cycles import Cycle
from ...motion.root_motion import in_space
from ...motion.time_map import TimeMap
from ...skeleton.take import Take
from ..settings import Settings
from ..settings.dials import Dials
from ..solve import cues
from ..solve.shot import Shot
from . import marks, strides, stumbles
from .feet import Feet
from .footing import Footing
from .state import Shares, TiredGait
from .steps import tired_steps
from .stumbles import Stumbles

STEP_CUES = cues.AIRBORNE, cues.STUMBLES, cues.LURCHES, cues.FLAILS
"""The cues that new steps add to a shot."""

_SHORTENING = 0.4  # of a step at a weakness of 1; actors' steps are 14 to 37 % shorter
_SHORTEST = 0.55  # the most that a step loses, at any Stride
_LEEWAY_SECONDS = 0.3  # in which steps change back, ahead of a place that is kept
_LAPPING_SECONDS = 3.0  # played on either side of a loop's lap: longer than any filter remembers
_CLEAR = 0.015  # m on a grown person: feet that are higher are off the floor
_PLACE_KEPT = (
    "The character has a place to reach, so its steps are as long as they were; choose the freedom"
    " 'full', which adds strides."
)
_TIME_KEPT = "The character holds on to something, so its steps are as long as they were."


def replan_steps(
    shot: Shot, loop: Cycle | None, settings: Settings, *, is_joined: bool
) -> tuple[Shot, list[str]]:
    """Give a shot the steps of its `cues.WEAK_LEGS`. Warnings come with it.

    One that `is_joined` to other clips must end in the phase in which it did.
    """
    if loop is None:
        return _replanned(shot, None, settings, is_joined)
    if shot.belt is not None:  # a game moves a cycle at one speed
        shot = replace(shot, belt=0 * shot.belt + shot.belt[: loop.frames].mean(axis=0))
    laps = int(np.ceil(_LAPPING_SECONDS * shot.take.rate / loop.frames))
    played = shot.retimed(TimeMap(np.arange((2 * laps + 1) * loop.frames + 1) * 1.0, loop))
    played, warnings = _replanned(played, loop, settings, is_joined)
    return _middle_lap(shot, played, loop, laps), warnings


def step_loss(weakness: Array) -> Array:
    """Find the share by which a step is shorter on legs that are so weak."""
    return np.minimum(_SHORTENING * weakness, _SHORTEST)


def _replanned(
    shot: Shot, loop: Cycle | None, settings: Settings, is_joined: bool
) -> tuple[Shot, list[str]]:
    rate = shot.take.rate
    footing = Footing.of(shot.aboard, shot.intent.stride, shot.cues[cues.BEARING], shot.belt)
    is_kept = marks.kept_places(shot, footing, settings)
    easing = signals.envelope(is_kept * 1.0, round(_LEEWAY_SECONDS * rate))
    leeway = (1 - easing).round(6) * cues.shown(shot, settings)
    adds_strides = settings.freedom == "full" and not loop and shot.belt is None
    adds_strides &= shot.platform is None
    loss, warnings = _loss(shot, footing, leeway, settings, loop, adds_strides)

    goal = None
    if adds_strides and loss.any():
        gestures, goal = shot.intent.strikes.max(axis=1), footing.take.root[-1]
        route = strides.route(footing, loss, gestures, has_open_ends=not is_joined)
        shot, footing = _on_route(shot, route), strides.followed(footing, route)
        loss, leeway = route.loss, np.interp(route.places, np.arange(len(leeway)), leeway)
        lag = np.zeros(len(footing), complex)
    else:
        lag = strides.shortfall(footing.path, loss)
        footing = footing.shifted(-lag)

    asked, missed = _stumbling_frames(shot, footing, leeway, settings, loop)
    if len(asked):
        footing = footing.played(Stumbles.at(footing, asked, settings.seed).hurried())
    trips = Stumbles.at(footing, asked, settings.seed)
    shares = _shares(shot, footing, loss, leeway, loop)
    period = loop.frames / rate if loop else None
    gait = TiredGait(footing, shares, trips, settings, Dials.of(settings, shot.cues), period)
    take, feet = tired_steps(gait, shot.fit, goal)

    found = {cues.AIRBORNE: _airborne(footing, feet) * leeway}
    if trips.each:
        shown = leeway[:, None, None]
        found |= {cues.LURCHES: trips.lurches() * shown, cues.FLAILS: trips.flails() * shown}
        found[cues.STUMBLES] = trips.spans()
    root: Array = take.root + (shot.take.root - shot.aboard.root)
    if shot.belt is not None:  # it goes back on the spot, on a belt as slow as its steps are short
        belt = shot.belt * (1 - loss[:, None])
        shot, root, lag = replace(shot, belt=belt), root + signals.integral(belt) / rate, 0 * lag
    return _on_take(shot, replace(take, root=root), -in_space(lag), found), warnings + missed


def _loss(
    shot: Shot,
    footing: Footing,
    leeway: Array,
    settings: Settings,
    loop: Cycle | None,
    adds_strides: bool,
) -> tuple[Array, list[str]]:
    """Find the share by which each frame's step is shorter, and warn if few can be.

    No ground is lost before a place that must be reached, unless extra strides make it up.
    """
    stride = Dials.of(settings, shot.cues).stride
    weak = shot.cues[cues.WEAK_LEGS].mean(axis=1) * stride * footing.striding * leeway
    wanted, rows = step_loss(weak), np.arange(len(footing))
    is_due = (leeway == 0) & (shot.belt is None)
    is_due[0] = False
    if adds_strides:
        is_due = rows < marks.kept_time(shot, settings)
    if not is_due.any():
        return wanted, []
    loss = wanted * signals.smoothstep((rows - rows[is_due][-1]) / shot.take.rate) * (not loop)
    if loss.sum() >= wanted.sum() / 2:
        return loss, []
    return loss, [_TIME_KEPT if settings.freedom == "full" or loop else _PLACE_KEPT]


def _on_route(shot: Shot, route: strides.Route) -> Shot:
    """Retime a shot by its route's places. What its hands are for goes with the frames played."""
    time_map, radius = TimeMap(route.places), round(_LEEWAY_SECONDS * shot.take.rate)
    if time_map.keeps_pace:
        return shot
    intent = shot.intent.mapped(lambda own: strides.spliced(own, route.rows, radius).clip(0, 1))
    played = shot.time_map.rows[route.rows] if shot.time_map else route.rows * 1.0
    return replace(shot.retimed(time_map), judged=intent, played=played)


def _shares(shot: Shot, footing: Footing, loss: Array, leeway: Array, loop: Cycle | None) -> Shares:
    holds, radius = shot.kinetics().holds, round(_LEEWAY_SECONDS * shot.take.rate)
    is_bound = np.maximum(1 - shot.cues[cues.BEARING], holds.last > holds.first)
    footwork = (1 - signals.envelope(is_bound, radius)).clip(0) * (1 - footing.striding) * leeway
    # A clip that starts or ends standing has its feet where the clips that it joins have theirs.
    is_anchored, ends = (
        leeway == 0,
        np.arange(0, len(footing), loop.frames if loop else len(footing) - 1),
    )
    is_anchored[ends] |= (footing.striding[ends] < 0.05) & footing.feet[ends].all(axis=1)
    reaching = shot.intent.strikes.max(axis=1)
    return Shares(shot.cues[cues.WEAK_LEGS], loss, leeway, footwork, reaching, is_anchored)


def _stumbling_frames(
    shot: Shot, footing: Footing, leeway: Array, settings: Settings, loop: Cycle | None
) -> tuple[Array, list[str]]:
    """Find the rows on which a foot catches, and warn of frames on which none can."""
    rate, striding = shot.take.rate, footing.striding * leeway
    if settings.stumbles == "auto":
        weakness = shot.cues[cues.WEAK_LEGS].max(axis=1) * (loop is None)
        return stumbles.near_exhaustion(weakness, striding, rate, settings.seed), []
    found: list[float] = []
    warnings = []
    for frame in settings.stumbles:
        rows = cues.rows_showing(shot, float(frame))
        caught = Stumbles.at(footing, rows if loop else rows[:1], 0).each
        free = [stumble.frame for stumble in caught if leeway[round(stumble.frame)] > 0.5]
        found += free
        if not free:
            warnings.append(
                f"No foot is in a free stride near frame {frame:g}, so none catches there;"
                " choose a frame on which the character walks or runs."
            )
    return np.array(found), warnings


def _airborne(footing: Footing, feet: Feet) -> Array:
    """Mark the flights of a run."""
    figure = footing.take.figure
    clearance = feet.soles(figure)[..., 2].min(axis=(1, 2)) - footing.floor
    is_off = ~feet.planted.any(axis=(1, 2)) & (clearance > _CLEAR * figure.size)
    return is_off * (footing.striding > 0.5) * (footing.running > 0.5)


def carried_along(shot: Shot, take: Take, shift: Array) -> dict[str, tuple[Array, Array]]:
    """Move a shot's riders with its new take: with the hand that they are on, or by `shift`."""
    targets, hands = dict(shot.targets), take.figure.pair("hand")
    for name, place in shot.riders.items():
        places, turns = targets[name]
        if place < len(hands):
            hand = hands[place]
            change = rotation.multiply(
                take.world[:, hand], rotation.inverse(shot.take.world[:, hand])
            )
            places = take.heads[:, hand] + rotation.rotate(
                change, places - shot.take.heads[:, hand]
            )
            targets[name] = places, rotation.multiply(change, turns)
        else:
            targets[name] = places + shift, turns
    return targets


def _on_take(shot: Shot, take: Take, shift: Array, found: dict[str, Array]) -> Shot:
    targets = carried_along(shot, take, shift)
    found[cues.AIRBORNE] = np.maximum(found[cues.AIRBORNE], shot.cues.get(cues.AIRBORNE, 0))
    return replace(shot, take=take, targets=targets, shift=shift, cues={**shot.cues, **found})


def _middle_lap(shot: Shot, played: Shot, loop: Cycle, laps: int) -> Shot:
    """Cut the lap after `laps` out of a played loop, and put it where the loop starts."""
    rows = laps * loop.frames + np.arange(len(shot.take))
    take, back = played.take[rows], rotation.inverse(loop.turns(np.array(laps)))
    assert played.shift is not None
    start = played.shift[rows[0]]
    root = rotation.rotate(back, take.root - start - loop.shifts(np.array([laps]))[0])
    rotations = take.rotations.copy()
    rotations[:, 0] = rotation.multiply(back, rotations[:, 0])
    take, shift = replace(take, root=root, rotations=rotations), played.shift[rows] - start
    found = {name: cue[rows] for name, cue in played.cues.items() if name in STEP_CUES}
    shot = replace(shot, belt=None if played.belt is None else played.belt[rows])
    return _on_take(shot, take, rotation.rotate(back, shift), found)
