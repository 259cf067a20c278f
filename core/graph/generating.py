"""All that can be asked of a graph. The floor is at height 0."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..errors import WindedError
from ..progress import Job, part
from . import go_to_target, journeys, requests, sequences
from .itinerary import Itinerary, Timing
from .model import Graph
from .paths import GroundPath, length_of
from .requests import Wishes
from .results import Generated
from .shuffling import Placement

__all__ = ["Generated", "Placement", "follow", "go_to", "perform"]

_WANDER_SECONDS = 10.0


def follow(
    graph: Graph,
    points: Array,
    *,
    rate: float,
    speed: float | None = None,
    duration: float | None = None,
    states: Wishes = None,
    seed: int = 0,
    loop: bool = False,
) -> Job[Generated]:
    """It begins and ends in its stride, unless `states` has it stand there."""
    timing = _checked(rate, speed, duration, seed)
    size = graph.take.figure.size
    path = GroundPath.through(requests.ground_points(points, "The path", 2), size)
    if loop and not path.is_closed(size):
        raise WindedError(
            "A loop needs a path that ends where it begins; close it, or do not loop."
        )
    graph, labels, shares = yield from part(requests.resolved(graph, states), 0, 0.1)
    itinerary = Itinerary.of(graph, labels, shares, timing.speed_over(path.length))
    job = journeys.travel(graph, path, itinerary, timing, seed=seed, is_loop=loop)
    return (yield from part(job, 0.1, 1))


def go_to(
    graph: Graph,
    start: Placement,
    target: Array,
    *,
    rate: float,
    speed: float | None = None,
    duration: float | None = None,
    states: Wishes = None,
    seed: int = 0,
    heading: float | None = None,
    via: Array | None = None,
) -> Job[Generated]:
    """From standing to standing, through any `(n, 2)` points `via`, and then facing `heading`."""
    timing = _checked(rate, speed, duration, seed)
    points = np.r_[
        start.ground,
        requests.ground_points(via, "The way", 1) if via is not None and len(via) else [],
        requests.ground_points(target, "The target", 1)[0],
    ]
    graph, labels, shares = yield from part(requests.resolved(graph, states), 0, 0.1)
    itinerary = Itinerary.of(graph, labels, shares, timing.speed_over(length_of(points)))
    job = go_to_target.run(graph, points, start.heading, heading, itinerary, timing, seed)
    return (yield from part(job, 0.1, 1))


def perform(
    graph: Graph,
    start: Placement,
    *,
    rate: float,
    states: Wishes = None,
    seconds: float | None = None,
    seed: int = 0,
    loop: bool = False,
) -> Job[Generated]:
    """Play `states` in turn. Without any, wander."""
    requests.check_positive("number of seconds", seconds)
    requests.check_seconds(seconds or 0)
    requests.check_seed(seed)
    graph, labels, _ = yield from part(requests.resolved(graph, states), 0, 0.1)
    seconds = seconds or (None if labels else _WANDER_SECONDS)
    place = start.ground, start.heading
    job = sequences.play(graph, labels, *place, rate=rate, seconds=seconds, seed=seed, is_loop=loop)
    return (yield from part(job, 0.1, 1))


def _checked(rate: float, speed: float | None, duration: float | None, seed: int) -> Timing:
    if speed is not None and duration is not None:
        raise WindedError("Both a speed and a duration were given; give one of them.")
    requests.check_positive("speed", speed)
    requests.check_positive("duration", duration)
    requests.check_seconds(duration or 0)
    requests.check_seed(seed)
    return Timing(rate, speed, duration)
