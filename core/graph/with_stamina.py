"""Generated motion that tires as it goes.

The motion is first made fresh, which shows what the way asks of the body. If a run then falls back
to a walk, it is made again with those gaits. It is tired and halted on the level, put on any
ground, and given its recoveries last.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .. import signals
from ..arrays import Array
from ..contact.ground import Ground
from ..errors import WindedError
from ..fatigue.gait.footing import Footing
from ..motion.root_motion import distances_along
from ..motion.time_map import TimeMap
from ..progress import Job, part
from ..skeleton.take import Take
from ..stamina import pacing, tiring
from ..stamina.request import Stamina
from ..terrain.profile import Profile
from .itinerary import TEMPOS, Itinerary, Stop
from .model import Graph
from .over_ground import placed
from .requests import check_seconds
from .results import Generated
from .states import WALK
from .survey import Survey

REST, RESUME, STUMBLE = "rest", "resume", "stumble"

_MOMENT = 0.2  # seconds between the reserve's steps
_RUNNING = 1.6, 2.2  # m/s of a gait's usual pace: from a walk to a run
_EASE_SECONDS = 0.5

Maker = Callable[[Itinerary, float | None], Job[Generated]]
"""Generates motion on the level, by an itinerary and at any speed."""


@dataclass(frozen=True)
class Tired(Generated):
    """Tired motion on the level, which only stands in its rests."""

    halted: tiring.Standstills

    def finished(self, ground: Ground | None, height: float) -> Generated:
        """Put it on any ground, and perform and mark its recoveries."""
        # As markers, the stumbles follow the strides that the ground adds.
        made: Generated = replace(self, markers=[*self.markers, *self.events])
        made = placed(made, ground, height) if ground else made
        markers, events = made.markers[: len(self.markers)], made.markers[len(self.markers) :]
        take, rests = self.halted.recovered(made.take)
        events += [(rest.start / take.rate, REST) for rest in rests]
        events += [(rest.stop / take.rate, RESUME) for rest in rests]
        return Generated(take, markers, made.warnings, False, made.sources, events=sorted(events))


def check_open_ended(duration: float | None, loop: bool) -> None:
    if duration is not None:
        raise WindedError(
            "With stamina, the time follows from how the character tires; leave out the duration,"
            " and give the speed at which it sets out."
        )
    if loop:
        raise WindedError(
            "A character with stamina ends more tired than it began, so it cannot loop; leave out"
            " one of them, or bake fatigue onto a loop."
        )


def tired_along(
    graph: Graph,
    make: Maker,
    itinerary: Itinerary,
    speed: float | None,
    stamina: Stamina,
    ground: Ground | None,
    height: float,
    fresh: Generated | None = None,
) -> Job[Tired]:
    """Make motion that tires. The `ground` only gives its slopes. `fresh` saves making that."""
    made = fresh or (yield from part(make(replace(itinerary), speed), 0.0, 0.15))
    course = _course(graph, made, ground, height)
    plan, shares = pacing.pace(course, stamina), _shares(course.distances)
    check_seconds(made.take.seconds + sum(pause.seconds for pause in plan.pauses))
    if plan.is_walking.any():
        slower = _with_walks(itinerary, shares, plan.is_walking, graph.states.index(WALK))
        # The gaits that were asked for keep their speed, whatever the mean becomes.
        mean = speed and speed * _mean_pace(graph, slower) / _mean_pace(graph, itinerary)
        made = yield from part(make(slower, mean), 0.15, 0.3)
        if speed:
            made = _at_a_walks_pace(graph, made, shares, plan.is_walking)
    moments = np.linspace(0, len(shares) - 1, len(made.take))
    if plan.is_walking.any():
        own = _shares(distances_along(path_of(made.take)))
        moments = np.interp(own, shares, np.arange(len(shares)))
    fatigue = np.interp(moments, np.arange(len(shares)), plan.fatigue)
    rests = [(int(np.searchsorted(moments, x.moment)), x.seconds) for x in plan.pauses]
    halted = yield from part(tiring.tired(made.take, fatigue, rests, stamina), 0.3, 1.0)

    made = made.retimed(halted.take, halted.places)
    events, rate = halted.outcome.events, made.take.rate
    stumbles = [(event.frame / rate, STUMBLE) for event in events if event.type == STUMBLE]
    warnings = [*made.warnings, *halted.outcome.warnings]
    return Tired(made.take, made.markers, warnings, False, made.sources, halted, events=stumbles)


def itinerary_of(graph: Graph, made: Generated) -> Itinerary:
    """Read the gaits and the stops of motion that had no path, by the shares of its own."""
    labels, shares = graph.labels[made.sources], _shares(distances_along(path_of(made.take)))
    itinerary, is_gait = Itinerary(), Survey.of(graph).is_travelling
    for start, stop in zip(*signals.runs(labels), strict=True):
        label, share = int(labels[start]), 1.0 if stop == len(labels) else float(shares[start])
        if is_gait[label]:
            itinerary.gaits.append((float(shares[start]), label))
        else:
            itinerary.stops.append(Stop(share, label, (stop - start) / made.take.rate))
    return itinerary


def cut_short(made: Generated, seconds: float) -> Generated:
    own = slice(round(seconds * made.take.rate) + 1)
    markers, events = ([x for x in each if x[0] <= seconds] for each in (made.markers, made.events))
    sources = made.sources[own]
    return replace(made, take=made.take[own], markers=markers, sources=sources, events=events)


def path_of(take: Take) -> Array:
    return Footing.of(take).path


def _course(graph: Graph, made: Generated, ground: Ground | None, height: float) -> pacing.Course:
    """Measure what fresh motion asks of the body."""
    survey, take, size = Survey.of(graph), made.take, made.take.figure.size
    path, count = path_of(take), max(round(take.seconds / _MOMENT), 1)
    rows = np.linspace(0, len(take) - 1, count + 1)
    distances = np.interp(rows, np.arange(len(take)), distances_along(path))
    grades = np.zeros(len(rows))
    if ground:
        profile = Profile.along(ground, path, height, size)
        grades = np.interp(distances, profile.distances, profile.grades)
    labels, paces = graph.labels[made.sources[np.rint(rows).astype(int)]], abs(survey.pace) / size
    running, walk = signals.eased(paces, _RUNNING) * survey.is_travelling, None
    if WALK in graph.states:
        label = graph.states.index(WALK)
        running[label] = 0
        walk = paces[label] if survey.is_travelling[label] and graph.is_in_main(label) else None
    is_free = survey.is_travelling[labels]
    return pacing.Course(
        take.seconds / count, distances / size, running[labels], grades, is_free, walk
    )


def _shares(distances: Array) -> Array:
    """Turn distances into shares of the way that rise throughout, even where it stands."""
    rising = distances + 1e-6 * np.arange(len(distances))
    return rising / rising[-1]


def _with_walks(itinerary: Itinerary, shares: Array, is_walking: Array, walk: int) -> Itinerary:
    """Put the walk in place of an itinerary's gaits, wherever the body only walks."""
    starts = np.array([0, *(share for share, _ in itinerary.gaits[1:])])
    changes = np.union1d(starts, shares[signals.runs(is_walking)[0]])
    asked = np.array([label for _, label in itinerary.gaits])
    labels = np.where(
        is_walking[np.searchsorted(shares, changes, "right") - 1],
        walk,
        asked[np.searchsorted(starts, changes, "right") - 1],
    )
    gaits = [(float(changes[at]), int(labels[at])) for at in signals.runs(labels)[0]]
    return Itinerary(gaits, itinerary.stops)


def _mean_pace(graph: Graph, itinerary: Itinerary) -> float:
    shares = np.diff([0, *(share for share, _ in itinerary.gaits[1:]), 1])
    paces = abs(Survey.of(graph).pace[[label for _, label in itinerary.gaits]])
    return float(1 / (shares / paces).sum())


def _at_a_walks_pace(graph: Graph, made: Generated, shares: Array, is_walking: Array) -> Generated:
    """Take a given speed's haste out of the walks that a run falls back to."""
    take, walk = made.take, graph.states.index(WALK)
    distances = distances_along(path_of(take))
    is_own = np.interp(_shares(distances), shares, is_walking) > 0.5
    is_own &= graph.labels[made.sources] == walk
    if not is_own.any():
        return made
    haste = np.median(np.gradient(distances)[is_own]) * take.rate / abs(Survey.of(graph).pace[walk])
    weights = signals.rounded(is_own * 1.0, round(_EASE_SECONDS * take.rate))
    times = signals.integral(1 + weights * (np.clip(haste, *TEMPOS) - 1))
    rows = np.interp(np.linspace(0, times[-1], round(times[-1]) + 1), times, np.arange(len(take)))
    return made.retimed(TimeMap(rows).retime_take(take), rows)
