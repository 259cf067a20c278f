"""Playing an itinerary's legs and stops in turn, and how far along the path that gets."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..progress import Job, part
from .following import PathFollower
from .itinerary import Itinerary, Stop
from .model import RATE
from .routing import Router


class Mark(NamedTuple):
    """So many frames have played when the figure is so far along the path."""

    played: int
    distance: float


def plan(
    follower: PathFollower, itinerary: Itinerary, is_loop: bool
) -> Job[tuple[list[Mark], dict[float, slice]]]:
    """Have the router play each leg and each stop. Also gives the shuffles' frames, by share."""
    router, course, stops = follower.router, follower.course, itinerary.stops
    length, at, marks, shuffles = course.path.length, 0.0, [Mark(0, 0.0)], {}

    def covered(since: int) -> float:
        return float(follower.progress.gain[router.frames[since:]].sum()) * course.stride

    if is_loop:
        opens_standing = stops and stops[0].share == 0
        router.begin(stops[0].label if opens_standing else course.gaits[0], is_loop=True)
    for stop in stops:
        if (goal := stop.share * length) > at:
            finish = router.toward(router.entrances(stop.label), [course.gait_at(goal), stop.label])
            yield from part(follower.follow(at, goal, finish), at / length, stop.share)
            marks.append(Mark(len(router.frames), goal))
            at = goal
        else:
            router.enter(stop.label)
        played = len(router.frames)
        steps = pause(router, stop, is_last=stop is stops[-1] and stop.share == 1 and not is_loop)
        if stop.shuffle:
            shuffles[stop.share] = steps
        at += covered(played)

    if at < length and not is_loop:  # it ends in its stride, wherever that takes it
        yield from part(follower.follow(at, length, None), at / length, 1)
        end = marks[-1].distance + covered(marks[-1].played)
        return [*marks, Mark(len(router.frames), end)], shuffles
    if at < length:
        wanted = [*course.gaits, router.label_at(router.first_gate)]
        finish = router.toward(router.beginning, wanted)
        yield from part(follower.follow(at, length, finish), at / length, 1)
    elif is_loop:
        router.close()
    # The last stop's own steps count too.
    marks = [mark for mark in marks if mark.distance < length]
    return [*marks, Mark(len(router.frames), length)], shuffles


def pause(router: Router, stop: Stop, *, is_last: bool) -> slice:
    """Play a stop, and give the places of the frames that its shuffle takes."""
    if stop.shuffle:
        router.settle(stop.label)
    # The first steps need a moment of standing before them, as the last do after them.
    first = max(len(router.frames), round((stop.seconds - stop.shuffle) / 2 * RATE))
    router.stay(stop.label, stop.seconds, is_last=is_last)
    if is_last:
        router.settle(stop.label)
    return slice(first, first + round(stop.shuffle * RATE))


def stretched(gains: Array, marks: list[Mark]) -> Array:
    """By frame: the distance along the path, with the strides scaled to meet each mark."""
    covered = np.r_[0, np.cumsum(gains)]
    played, distances = zip(*marks, strict=True)
    return np.interp(covered, covered[list(played)], distances)
