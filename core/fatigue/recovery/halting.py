"""Putting a shot's rests into it, and performing them once it has sagged."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import signals
from ...arrays import Array
from ...motion.root_motion import in_space
from ...motion.time_map import TimeMap
from ...skeleton.take import Take
from ..gait.footing import Footing, belt_under
from ..gait.planning import STEP_CUES, carried_along
from ..restore import pins
from ..settings import Settings
from ..settings.dials import Dials
from ..solve import cues
from ..solve.analysis import Analysis
from ..solve.shot import Shot
from . import rests
from .braking import halted
from .performing import Performer, perform


def with_kinds(shot: Shot, analysis: Analysis, settings: Settings) -> Shot:
    """Choose the way of each rest that is on `auto`, by how spent the body is as it comes to it."""
    spent = analysis.kinetics.at_source(analysis.weakness.mean(axis=1))
    decided = []
    for count, rest in enumerate(shot.rests):
        most = float(
            spent[max(round(rest.start - shot.take.rate), 0) : round(rest.start) + 1].max()
        )
        kind = rests.chosen(
            most, settings.seed, count, may_bend=bool(settings.legs), is_armed=bool(_fists(shot))
        )
        decided.append(rest._replace(kind=kind) if rest.kind == "auto" else rest)
    return replace(shot, rests=tuple(decided))


def with_halts(shot: Shot, settings: Settings) -> Shot:
    """Bring a shot to a stand at each of its rests, and set it off again."""
    belt = belt_under(shot.aboard) if shot.belt is None else shot.belt
    bearing = shot.kinetics().at_source(shot.kinetics().support.bearing)
    footing = Footing.of(shot.aboard, shot.intent.stride, bearing, belt)
    made = halted(footing, shot.rests, _holding(shot, settings))
    time_map = TimeMap(made.rows)
    later = replace(shot, judged=shot.intent, rests=()).retimed(time_map)

    gained = in_space(made.path - np.interp(made.rows, np.arange(len(footing)), footing.path))
    # From still ground back onto the platform, or onto the spot.
    root = made.take.root + time_map.resample(shot.take.root - footing.take.root)
    if belt is not None:
        root, gained = root - gained, 0 * gained
        later = replace(later, belt=time_map.resample(belt) * made.moving[:, None])
    take = replace(made.take, root=root)

    resting, own = np.zeros(len(take)), signals.smoothstep(2 * made.moving - 1)
    for rest in made.rests:
        resting[rest.rows] = 1
    found = {
        name: (later.cues[name].T * ~made.is_new).T for name in STEP_CUES if name in later.cues
    }
    intent = later.intent
    intent = replace(
        intent, stride=intent.stride * made.moving, strikes=intent.strikes * own[:, None]
    )
    return replace(
        later,
        take=take,
        targets=carried_along(later, take, gained),
        shift=gained + (0 if later.shift is None else later.shift),
        cues={**later.cues, **found, cues.RESTING: resting, cues.HALTING: made.is_new * 1.0},
        judged=intent,
        rests=tuple(made.rests),
        timeline=replace(later.timeline, is_cyclic=False),
    )


def recovering(shot: Shot, tired: Take, settings: Settings) -> Take:
    """Perform each of a shot's rests on its tired take."""
    supports = settings.contacts * shot.intent.supports
    anchored = pins.anchors_of(shot, settings, supports, 0 * supports)[0]
    performer = Performer(
        shot.fit,
        shot.skin,
        _holding(shot, settings),
        _fists(shot),
        anchored,
        shot.own_recovery,
        Dials.of(settings, shot.cues).breath,
        settings.seed,
        bool(settings.legs),
    )
    for rest in shot.rests:
        tired = tired if rest.kind == "none" else perform(tired, rest, performer)
    return tired


def _holding(shot: Shot, settings: Settings) -> Array:
    """Weigh how far each hand holds a load, or one thing with the other, `(frames, 2)`."""
    grip = (
        shot.intent.grip
        if settings.grip == "auto"
        else np.full(len(shot.take), settings.grip == "on")
    )
    holding = np.outer(grip, np.ones(2))
    masses = cues.masses(shot, settings)
    return holding if masses is None else np.maximum(holding, masses[:, :2] > 0)


def _fists(shot: Shot) -> list[int]:
    """List the sides whose hands have an object on them."""
    return [side for side in range(2) if side in shot.riders.values()]
