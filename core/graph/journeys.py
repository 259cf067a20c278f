"""Motion along a path, from the choice of its frames to their timing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import signals
from ..arrays import Array
from ..progress import Job, part
from .following import Course, PathFollower
from .itinerary import Itinerary, Timing
from .model import RATE, Graph
from .paths import GroundPath
from .planning import plan, stretched
from .requests import check_seconds
from .results import Generated, finished, stitched
from .routing import Router
from .shuffling import Placement, arriving, leaving
from .steering import steered
from .stitching import Reel

_STRIDES = (0.7, 1.15)
_FREE_SPEED_COST, _SET_SPEED_COST = 0.3, 1.0
_SHARPEST = 2.5  # rad/s of bending that still passes for a turn
_SHORTEST_STRIDE = 0.6
_LAPS = 3
_TOO_SHARP = "No clip turns as sharply as the path does"
_TOO_SHORT = "The way is too short for the clips' steps, so they were made smaller."
_STRAIGHTENING = round(1.5 * RATE)  # frames in which a slight turn is made up while walking


@dataclass(frozen=True)
class _Layout:
    """The graph's frames in the order of playing, and how far along a path each one is."""

    path: GroundPath
    frames: Array
    distances: Array
    span: tuple[float, float]
    """The places among `frames` at which the result begins and ends."""

    @classmethod
    def once(cls, path: GroundPath, frames: Array, distances: Array) -> _Layout:
        """It ends with the path, which may be in the middle of a move."""
        end = float(len(frames) - 1)
        if distances[-1] > path.length + 1e-6:
            end = float(np.interp(path.length, distances, np.arange(len(frames))))
        return cls(path, frames, distances, (0.0, end))

    @classmethod
    def looped(cls, path: GroundPath, frames: Array, distances: Array) -> _Layout:
        """The second of several laps, so that its ends are blended like its middle."""
        laps = distances[:-1] + path.length * np.arange(_LAPS)[:, None]
        return cls(
            path.laps(_LAPS),
            np.r_[np.tile(frames[:-1], _LAPS), frames[-1]],
            np.r_[laps.ravel(), _LAPS * path.length],
            (len(frames) - 1.0, 2 * (len(frames) - 1.0)),
        )

    @property
    def own(self) -> slice:
        return slice(int(self.span[0]), int(self.span[1]) + 1)

    def speed(self, is_travelling: Array) -> float:
        """While it travels, which is told by frame of the graph. If it never does, 0."""
        steps = np.diff(self.distances[self.own])[is_travelling[self.frames[self.own][:-1]]]
        return float(steps.mean() * RATE) if len(steps) else 0.0


def travel(
    graph: Graph,
    path: GroundPath,
    itinerary: Itinerary,
    timing: Timing,
    *,
    seed: int,
    is_loop: bool = False,
    is_own_path: bool = False,
    ends: tuple[Placement, Placement] | None = None,
) -> Job[Generated]:
    """Choose the frames, lay them along the path, bend them onto it, and time them.

    A path of Winded's own making is round enough already. `ends` are where the figure stands.
    """
    router = Router(graph, seed)
    speed = timing.speed_over(path.length, itinerary.stops)
    course = _course(router, path, itinerary, speed, is_loop, is_own_path)
    cruise = float(course.speeds.mean()) * course.stride
    check_seconds(course.path.length / min(cruise, speed or cruise))

    follower = PathFollower(router, course)
    marks, shuffles = yield from part(plan(follower, itinerary, is_loop), 0, 0.8)
    gains, slips = follower.progress.gain, follower.progress.slip
    layout = (_Layout.looped if is_loop else _Layout.once)(
        course.path,
        np.r_[router.frames, graph.moves.gates[router.gate]],
        stretched(gains[router.frames], marks),
    )

    frames, span = layout.frames, layout.span
    plain = stitched(graph, frames)
    reel = steered(plain, layout.path, layout.distances, gains[frames[:-1]], slips[frames], cruise)
    yield 0.9
    own_speed = layout.speed(router.survey.is_travelling[graph.labels]) or cruise
    seconds, warnings = timing.nearest((span[1] - span[0]) / RATE, own_speed)
    if not is_own_path:
        warnings += _strained(plain, reel, layout, gains)
    if ends:
        reel = _between(reel, ends, shuffles)
    return finished(graph, frames, reel, span, seconds, timing.rate, warnings, is_loop)


def is_about_the_path(warning: str) -> bool:
    return warning.startswith((_TOO_SHARP, _TOO_SHORT))


def _course(
    router: Router,
    path: GroundPath,
    itinerary: Itinerary,
    speed: float | None,
    is_loop: bool,
    is_own_path: bool,
) -> Course:
    """A speed is met by the choice of clips first, and then by stride and tempo alike."""
    graph, survey = router.graph, router.survey
    starts = np.array([0, *(share for share, _ in itinerary.gaits[1:])], float)
    gaits = [label for _, label in itinerary.gaits]
    shares = np.diff(np.r_[starts, 1])
    usual = abs(survey.pace[gaits])
    wanted = usual * (speed * (shares / usual).sum() if speed else 1)
    ranges = [np.percentile(abs(survey.velocity[graph.labels == gait]), (25, 90)) for gait in gaits]
    speeds = np.clip(wanted, *np.transpose(ranges))
    stride = float(np.clip(np.sqrt(shares @ (wanted / speeds)), *_STRIDES))
    if not is_own_path:
        path = path.rounded(
            float(shares @ speeds) * stride, graph.take.figure.size, is_loop=is_loop
        )
    cost = _SET_SPEED_COST if speed else _FREE_SPEED_COST
    return Course(path, starts * path.length, gaits, speeds, cost, stride)


def _between(reel: Reel, ends: tuple[Placement, Placement], shuffles: dict[float, slice]) -> Reel:
    """Beginning and ending just so, by shuffling where there is time for it."""
    count = len(reel.take)
    slight = min(_STRAIGHTENING, count // 2)
    # What is turned after the last steps would leave the body twisted over its feet.
    lifted = [np.flatnonzero(~down) for down in reel.contacts.feet.T]
    last = max(min((int(up[-1]) for up in lifted if len(up)), default=count), slight)
    opening, ending = slice(0, slight), slice(last - slight, last)
    reel = leaving(reel, ends[0], shuffles.get(0, opening), is_stepping=0 in shuffles)
    return arriving(reel, ends[1], shuffles.get(1, ending), is_stepping=1 in shuffles)


def _strained(plain: Reel, bent: Reel, layout: _Layout, gains: Array) -> list[str]:
    warnings, distances, own = [], layout.distances, layout.own
    bending = abs(signals.trend(np.gradient(bent.travel.heading - plain.travel.heading), 3)[own])
    along = distances[own] - distances[own][0]
    if bending.max() * RATE > _SHARPEST:
        warnings.append(
            f"{_TOO_SHARP} at {along[bending.argmax()]:.1f} m, so the motion is bent hard there."
            " Widen the turn, go slower, or add a clip of such a turn."
        )
    if along[-1] < _SHORTEST_STRIDE * gains[layout.frames[own]].sum():
        warnings.append(_TOO_SHORT)
    return warnings
