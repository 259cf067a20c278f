"""Motion that is bound to no path: states one after another, as told or by chance."""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import Array
from ..errors import WindedError
from ..progress import Job, part
from .itinerary import missed_time
from .model import RATE, Graph
from .results import Generated, finish_take, stitch
from .routing import Router
from .states import DIE, IDLE, OTHER, PACES
from .steering import turn_heading
from .survey import Survey
from .turn_in_place import Placement
from .variety import Variety

_STAY = 3.0  # seconds in each lasting state, when no total is given
_SHORTEST_STAY = 0.5  # seconds; less does not read as the state
_WANDERING_STAY = (2.0, 7.0)  # seconds, drawn at random so that no rhythm shows
_AGAIN = 0.05  # the odds of the state just played, so that it seldom repeats
_LAST_RESORT = 1e-9  # the odds of dying, or of an unnamed state: only if there is nothing else
_MEANDER = 0.25  # rad/s at most, so that the bends stay gentle
_MEANDER_SECONDS = 2.0  # of one bend: a few strides
_LOOP_TEMPOS = (0.8, 1.25)  # the playback speeds by which a loop may be fitted to its seconds
_LOOP_MARGIN = 2 * RATE  # frames of laps on each side, so that the ends blend like the middle


def play(
    graph: Graph,
    labels: list[int],
    start: Placement,
    *,
    rate: float,
    seconds: float | None,
    seed: int,
    is_loop: bool,
) -> Job[Generated]:
    """Play the states in turn from `start`, or wander if there are no `labels`."""
    tempo = Variety(int(seed)).pace
    wanted, seconds = seconds, seconds and seconds * tempo  # in the clips' own time
    if labels:
        router = yield from part(_timed_sequence(graph, labels, seconds, seed, is_loop), 0, 0.7)
    else:
        router = yield from part(_wander(graph, seconds or 0, seed, is_loop), 0, 0.7)
    count = len(router.frames)
    margin = int(np.ceil(_LOOP_MARGIN / count)) if is_loop else 0
    frames = np.r_[np.tile(router.frames, 2 * margin + 1), graph.moves.gates[router.gate]]
    first, last = margin * count, (margin + 1) * count
    carriers = np.r_[np.tile(router.carriers, 2 * margin + 1), frames[-1]]
    is_fitted = wanted and is_loop and _LOOP_TEMPOS[0] <= router.seconds / wanted <= _LOOP_TEMPOS[1]
    tempo = router.seconds / wanted if wanted and is_fitted else tempo
    splice = stitch(graph, frames, carriers, tempo)
    yield 0.8

    root_motion = splice.root_motion
    bend = np.zeros(len(frames))
    if is_loop:  # so that it can be cycled with an offset
        turn = rotation.wrap(root_motion.heading[last] - root_motion.heading[first])
        bend = -turn * np.arange(len(frames)) / count
    elif not labels:
        bend = _meander(router, frames)
    bend += start.heading - root_motion.heading[first] - bend[first]
    splice = turn_heading(splice, bend, start.ground, first)

    span, length, warnings = (float(first), float(last)), router.seconds / tempo, []
    if wanted and not is_loop and (not labels or _can_trim(router, labels, wanted * tempo)):
        span, length = (0.0, wanted * tempo * RATE), wanted
    elif wanted and abs(length - wanted) > 0.5:
        warnings.append(missed_time(wanted, length))
    return finish_take(
        graph, frames, splice, span, length, rate, warnings, is_loop, frames != carriers
    )


def _can_trim(router: Router, labels: list[int], seconds: float) -> bool:
    """Tell whether the end can be cut off at `seconds` without losing a wanted state."""
    later = router.graph.labels[router.frames[int(seconds * RATE) - 1 :]]
    return len(labels) == 1 or len(set(later == labels[-1])) <= 1


def _timed_sequence(
    graph: Graph, labels: list[int], seconds: float | None, seed: int, is_loop: bool
) -> Job[Router]:
    """Route the states to fill `seconds`.

    Lasting states share what time the others leave. The last goes on until the time is up.
    """
    stay = _STAY
    router = yield from _sequence(graph, labels, stay, seed, is_loop)
    lasting = sum(map(router.lasts, labels))
    for _ in range(2 if seconds and lasting else 0):
        stay = max(stay + ((seconds or 0) - router.seconds) / lasting, _SHORTEST_STAY)
        router = yield from _sequence(graph, labels, stay, seed, is_loop)
    while seconds and not is_loop and router.seconds < seconds:
        before = len(router.frames)
        # A jump on the move has landed in a gait, which goes on.
        label = router.label_at(router.gate)
        if graph.can_return[router.gate]:
            router.enter(label)
        router.stay(label, seconds - router.seconds)
        if len(router.frames) == before:
            break
        yield 1
    return router


def _sequence(
    graph: Graph, labels: list[int], stay: float, seed: int, is_loop: bool
) -> Job[Router]:
    router = Router(graph, seed)
    following = [*labels[1:], labels[0 if is_loop else -1]]
    for done, (label, after) in enumerate(zip(labels, following, strict=True)):
        if _jump(router, label, after):
            if done == len(labels) - 1 and router.lasts(landed := router.label_at(router.gate)):
                router.stay(landed, _SHORTEST_STAY)
            continue
        spent = _enter(router, label, is_loop)
        is_last = done == len(labels) - 1 and not is_loop
        router.stay(label, max(stay - spent, _SHORTEST_STAY), is_last=is_last)
        if not (done or is_loop) and len(router.frames):
            router.lead_in()
        yield done / len(labels)
    if is_loop:
        router.close()
    return router


def _jump(router: Router, label: int, after: int) -> bool:
    """Play a state without losing speed, if it is a jump and the figure is on the move."""
    run_up = router.run_up(label, router.label_at(router.gate), after) if router.gate >= 0 else None
    if run_up:
        router.jump(run_up)
    return bool(run_up)


def _enter(router: Router, label: int, is_loop: bool) -> float:
    """Enter a state, and return the seconds of it that the way there has played already."""
    before = len(router.frames)
    router.enter(label, is_loop=is_loop)
    return float((router.graph.labels[router.frames[before:]] == label).sum() / RATE)


def _wander(graph: Graph, seconds: float, seed: int, is_loop: bool) -> Job[Router]:
    labels = np.unique(graph.labels[graph.moves.gates[graph.main]])
    if not len(labels):
        raise WindedError(
            "No clip leads back to itself or to another, so nothing can go on; add a clip that"
            " repeats, or raise the threshold."
        )
    router = Router(graph, seed)
    names = np.array(graph.states)[labels]
    odds = np.where(np.isin(names, PACES), len(labels) / 2 + 1, 1)
    odds[names == IDLE] /= 2
    odds[np.isin(names, (OTHER, DIE))] = _LAST_RESORT
    label = -1
    while router.seconds < seconds:
        chances = odds * np.where(labels == label, _AGAIN, 1)
        label = int(router.random.choice(labels, p=chances / chances.sum()))
        if _jump(router, label, label):
            continue
        spent = _enter(router, label, is_loop)
        stay = max(router.random.uniform(*_WANDERING_STAY) - spent, _SHORTEST_STAY)
        router.stay(label, min(stay, seconds - router.seconds))
        yield min(router.seconds / seconds, 1)
    if is_loop:
        router.close()
    return router


def _meander(router: Router, frames: Array) -> Array:
    """Make gentle random bends in the heading, or straight clips would make off for good."""
    noise = signals.trend(router.random.normal(size=len(frames)), _MEANDER_SECONDS * RATE / 2)
    noise *= np.sqrt(np.sqrt(np.pi) * _MEANDER_SECONDS * RATE)
    is_travelling = Survey.of(router.graph).is_travelling[router.graph.labels[frames]]
    share = 1 - signals.envelope(1.0 - is_travelling, round(RATE / 2))
    return np.cumsum(_MEANDER * np.tanh(noise) * share) / RATE
