"""Motion along a path, from the choice of its frames to their timing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import signals
from ..arrays import Array
from ..progress import Job, part
from .itinerary import TEMPOS, Itinerary, Timing
from .model import RATE, Graph
from .path_legs import distances_by_marks, play_itinerary
from .path_search import PathFollower, PathGoal
from .paths import GroundPath
from .requests import check_seconds
from .results import Generated, finish_take, stitch
from .routing import Router
from .steering import steer
from .stitching import Splice
from .turn_in_place import Placement, place_end

_STRIDES = (0.7, 1.15)  # the stride scales that legs can follow; tempo makes up the rest
_FREE_SPEED_COST = 0.3  # the weight of a clip's speed error, while any speed will do
_SET_SPEED_COST = 1.0  # the same, when a speed was asked for
_SHARPEST = 2.5  # rad/s of bending that still passes for a turn
_SHORTEST_STRIDE = 0.6  # of the clips' own; smaller steps get a warning
_LAPS = 3  # so that the middle one has a lap on each side to blend with
_STRAIGHTENING = round(1.5 * RATE)  # frames in which a slight turn is made up while walking
_LONGEST_DELAY = 1.1  # seconds, a walk's cycle: those who set off from standing do so out of step
_TOO_SHARP = "No clip turns as sharply as the path does"
_TOO_SHORT = "The way is too short for the clips' steps, so they were made smaller."


@dataclass(frozen=True)
class _Playback:
    """The graph's frames in the order of playing, and how far along a path each one is."""

    path: GroundPath
    frames: Array
    distances: Array
    span: tuple[float, float]
    """The fractional indices into `frames` at which the result begins and ends."""

    @classmethod
    def once(cls, path: GroundPath, frames: Array, distances: Array) -> _Playback:
        """Play to the end of the path, which may be in the middle of a move."""
        end = float(len(frames) - 1)
        if distances[-1] > path.length + 1e-6:
            end = float(np.interp(path.length, distances, np.arange(len(frames))))
        return cls(path, frames, distances, (0.0, end))

    @classmethod
    def looped(cls, path: GroundPath, frames: Array, distances: Array) -> _Playback:
        """Play the second of several laps, so that its ends are blended like its middle."""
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
        """Measure the mean speed over the graph's frames that are `is_travelling`, or else 0."""
        steps = np.diff(self.distances[self.own])[is_travelling[self.frames[self.own][:-1]]]
        return float(steps.mean() * RATE) if len(steps) else 0.0


def generate(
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

    `is_own_path` says that Winded planned the path, so it needs no rounding and gets no warnings.
    `ends` are where the figure stands before and after.
    """
    router = Router(graph, seed)
    if not timing.duration:
        itinerary = itinerary.delayed(_LONGEST_DELAY * router.variety.phase)
    passing = itinerary.jumps_in_passing(graph)
    speed = timing.speed_over(path.length, [x for x in itinerary.stops if x not in passing])
    goal = _path_goal(router, path, itinerary, speed, is_loop, is_own_path)
    cruise = float(goal.speeds.mean()) * goal.stride
    check_seconds(goal.path.length / min(cruise, speed or cruise))

    follower = PathFollower(router, goal)
    # A leap's frames are counted before the tempo is known, so that it lasts about as long at any.
    expected = float(np.clip((speed or cruise) / cruise, *TEMPOS))
    playing = play_itinerary(follower, itinerary, is_loop, expected)
    marks, shuffles = yield from part(playing, 0, 0.8)
    gains, slips = follower.progress.gain, follower.progress.slip
    lay_out = _Playback.looped if is_loop else _Playback.once
    last = graph.moves.gates[router.gate]
    distances = distances_by_marks(gains[router.carriers], marks)
    # The playback is of the carriers, since a leap covers the ground as they do.
    playback = lay_out(goal.path, np.r_[router.carriers, last], distances)
    frames = lay_out(goal.path, np.r_[router.frames, last], distances).frames

    carriers, distances, span = playback.frames, playback.distances, playback.span
    own_speed = playback.speed(router.survey.is_travelling[graph.labels]) or cruise
    seconds, warnings = timing.nearest((span[1] - span[0]) / RATE, own_speed)
    seconds /= 1 if speed else router.variety.pace
    plain = stitch(graph, frames, carriers, (span[1] - span[0]) / RATE / seconds)
    splice = steer(plain, playback.path, distances, gains[carriers[:-1]], slips[carriers], cruise)
    yield 0.9
    if not is_own_path:
        warnings += _strain_warnings(plain, splice, playback, gains)
    if ends:
        splice = _place_ends(splice, ends, shuffles)
    rate, is_flying = timing.rate, frames != carriers
    return finish_take(graph, frames, splice, span, seconds, rate, warnings, is_loop, is_flying)


def is_about_the_path(warning: str) -> bool:
    """Tell whether a warning blames the path's shape, and not the clips."""
    return warning.startswith((_TOO_SHARP, _TOO_SHORT))


def _path_goal(
    router: Router,
    path: GroundPath,
    itinerary: Itinerary,
    speed: float | None,
    is_loop: bool,
    is_own_path: bool,
) -> PathGoal:
    """Meet the speed by the choice of clips first, and then by stride and tempo alike."""
    graph, survey = router.graph, router.survey
    starts = np.array([0, *(share for share, _ in itinerary.gaits[1:])], float)
    gaits = [label for _, label in itinerary.gaits]
    shares = np.diff(np.r_[starts, 1])
    usual = abs(survey.pace[gaits])
    wanted = usual * (speed * (shares / usual).sum() if speed else 1)
    plain = ((graph.labels == gait) & ~survey.is_busy for gait in gaits)
    ranges = [np.percentile(abs(survey.velocity[frames]), (25, 90)) for frames in plain]
    speeds = np.clip(wanted, *np.transpose(ranges))
    stride = float(np.clip(np.sqrt(shares @ (wanted / speeds)), *_STRIDES))
    stride *= 1 if speed else router.variety.pace
    if not is_own_path:
        size = graph.take.figure.size
        path = path.rounded(float(shares @ speeds) * stride, size, is_loop=is_loop)
    cost = _SET_SPEED_COST if speed else _FREE_SPEED_COST
    return PathGoal(path, starts * path.length, gaits, speeds, cost, stride)


def _place_ends(
    splice: Splice, ends: tuple[Placement, Placement], shuffles: dict[float, slice]
) -> Splice:
    """Meet the start and end placements, by turning in place where there is time for it."""
    count = len(splice.take)
    slight = min(_STRAIGHTENING, count // 2)
    # What is turned after the last steps would leave the body twisted over its feet.
    lifted = [np.flatnonzero(~down) for down in splice.contacts.feet.T]
    last = max(min((int(up[-1]) for up in lifted if len(up)), default=count), slight)
    opening, ending = slice(0, slight), slice(last - slight, last)
    splice = place_end(splice, ends[0], 0, shuffles.get(0, opening), is_stepping=0 in shuffles)
    return place_end(splice, ends[1], -1, shuffles.get(1, ending), is_stepping=1 in shuffles)


def _strain_warnings(plain: Splice, bent: Splice, playback: _Playback, gains: Array) -> list[str]:
    """Warn where the path bends the clips too hard, or shortens their steps too much."""
    warnings, distances, own = [], playback.distances, playback.own
    bend = bent.root_motion.heading - plain.root_motion.heading
    bending = abs(signals.trend(np.gradient(bend), 3)[own])
    along = distances[own] - distances[own][0]
    if bending.max() * RATE > _SHARPEST:
        warnings.append(
            f"{_TOO_SHARP} at {along[bending.argmax()]:.1f} m, so the motion is bent hard there."
            " Widen the turn, go slower, or add a clip of such a turn."
        )
    if along[-1] < _SHORTEST_STRIDE * gains[playback.frames[own]].sum():
        warnings.append(_TOO_SHORT)
    return warnings
