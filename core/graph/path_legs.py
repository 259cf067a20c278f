"""Playing an itinerary: the legs of a path, and the stops and jumps between them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..progress import Job, part
from .itinerary import Itinerary, Stop
from .model import RATE
from .path_search import PathFollower
from .routing import Router


class Mark(NamedTuple):
    """A number of frames played, and the distance along the path that they must reach."""

    played: int
    distance: float


def play_itinerary(
    follower: PathFollower, itinerary: Itinerary, is_loop: bool, tempo: float
) -> Job[tuple[list[Mark], dict[float, slice]]]:
    """Have the router play each leg and each stop.

    Returns the marks, and the frames of each turn in place by its share of the path.
    """
    router, goal, stops = follower.router, follower.goal, itinerary.stops
    length, at, marks, shuffles = goal.path.length, 0.0, [Mark(0, 0.0)], {}

    def covered(since: int) -> float:
        return float(follower.progress.gain[router.carriers[since:]].sum()) * goal.stride

    if is_loop:
        opens_standing = stops and stops[0].share == 0
        router.begin(stops[0].label if opens_standing else goal.gaits[0], is_loop=True)
    passing = itinerary.jumps_in_passing(router.graph)
    for stop in stops:
        distance = stop.share * length
        if stop in passing and (yield from _jump_at(follower, stop, at, marks, tempo)):
            at = marks[-1].distance + covered(marks[-1].played)
            continue
        if distance > at:
            wanted = [goal.gait_at(distance), stop.label]
            finish = router.toward(router.entrances(stop.label), wanted)
            yield from part(follower.follow(at, distance, finish), at / length, stop.share)
            marks.append(Mark(len(router.frames), distance))
            at = distance
        else:
            router.enter(stop.label)
        played = len(router.frames)
        is_last = stop is stops[-1] and stop.share == 1 and not is_loop
        steps = play_stop(router, stop, is_last=is_last)
        if stop.shuffle:
            shuffles[stop.share] = steps
        at += covered(played)

    if at < length and not is_loop:  # it ends in its stride, wherever that takes it
        yield from part(follower.follow(at, length, None), at / length, 1)
        end = marks[-1].distance + covered(marks[-1].played)
        return [*marks, Mark(len(router.frames), end)], shuffles
    if at < length:
        wanted = [*goal.gaits, router.label_at(router.first_gate)]
        finish = router.toward(router.beginning, wanted)
        yield from part(follower.follow(at, length, finish), at / length, 1)
    elif is_loop:
        router.close()
    # The last stop's own steps count too.
    marks = [mark for mark in marks if mark.distance < length]
    return [*marks, Mark(len(router.frames), length)], shuffles


def _jump_at(
    follower: PathFollower, stop: Stop, at: float, marks: list[Mark], tempo: float
) -> Job[bool]:
    """Go on from `at` metres and jump over a stop's place, if the clips and the path allow it."""
    router, goal = follower.router, follower.goal
    distance = stop.share * goal.path.length
    gait, after = goal.gait_at(distance - 1e-6), goal.gait_at(distance)
    # A trial shows at what speed the figure comes.
    before = router.gate, router.frames
    if distance > at:
        yield from part(follower.follow(at, distance, None), at / goal.path.length, stop.share)
    run_up = router.run_up(stop.label, gait, after, tempo)
    router.gate, router.frames = before
    if not run_up:
        return False
    rising, falling = np.array(run_up.reach(router.graph, follower.progress.gain)) * goal.stride
    if not rising < distance < goal.path.length - falling:
        return False
    has_room = distance - rising > at
    if has_room:
        leg = follower.follow(at, distance - rising, router.toward(run_up.roots, [gait]))
        yield from part(leg, stop.share, stop.share)
    top = router.jump(run_up)
    if has_room:
        marks.append(Mark(top, distance))
    return True


def play_stop(router: Router, stop: Stop, *, is_last: bool) -> slice:
    """Play a stop, and return the slice of the router's frames in which it turns in place."""
    if stop.shuffle:
        router.settle(stop.label)
    # The first steps need a moment of standing before them, as the last do after them.
    first = max(len(router.frames), round((stop.seconds - stop.shuffle) / 2 * RATE))
    router.stay(stop.label, stop.seconds, is_last=is_last)
    if is_last:
        router.settle(stop.label)
    return slice(first, first + round(stop.shuffle * RATE))


def distances_by_marks(gains: Array, marks: list[Mark]) -> Array:
    """Give each frame its distance along the path, scaling the strides to meet each mark."""
    covered = np.r_[0, np.cumsum(gains)]
    played, distances = zip(*marks, strict=True)
    return np.interp(covered, covered[list(played)], distances)
