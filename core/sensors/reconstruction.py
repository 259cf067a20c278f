"""Recognised moves as one take, which keeps time with the recording."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from .. import signals
from ..errors import listing
from ..graph.generating import Generated, Placement
from ..graph.model import RATE, Graph
from ..graph.requests import check_seconds
from ..graph.results import stitch
from ..graph.states import IDLE
from ..graph.steering import turn_heading
from ..graph.transition_smoothing import play_smoothly
from ..progress import Job
from .graph_training import state_of
from .playing import Player, StateRequest
from .recognizer import UNKNOWN
from .stream import DetectedMove
from .weighting import blend_variants

_SHORTEST_PAUSE = 0.6  # seconds: over a shorter one, the last move goes on
_LATE = 1.5  # seconds behind the performer, which is enough to warn of
_EASING = 6  # frames each way over which the tempo changes, so that it does not jump


def reconstruct(
    graph: Graph, moves: Sequence[DetectedMove], seconds: float, start: Placement, rate: float
) -> Job[Generated]:
    """Play the moves on a graph, as one take with a marker at each.

    It lasts `seconds`, or until its last act is over.
    """
    check_seconds(seconds)
    player = Player(graph)
    warnings = unplayable_warnings(player, {move.label for move in moves} - {UNKNOWN})
    playable = [(move, request) for move in moves if (request := request_for(player, move))]
    if not playable:
        warnings.append("No move was recognised, so it only idles; check the sensors' order.")
    begun: list[tuple[int, DetectedMove]] = []
    for index, (move, request) in enumerate(playable):
        end = seconds if move.end is None else move.end
        if (first := player.play(request, move.start, end - move.start)) is not None:
            begun.append((first, move))
        following = playable[index + 1][0].start if index + 1 < len(playable) else seconds
        if player.lasts(request) and following - end > _SHORTEST_PAUSE:
            player.play(player.rest, end)
        yield 0.5 * index / len(playable)
    length = seconds if player.lasts(player.request) else max(seconds, player.seconds)
    if begun:
        length = max(length, (1 / player.tempos[: begun[-1][0]]).sum() / RATE + _SHORTEST_PAUSE)
    while player.seconds < length + 1:  # the feet are planted with an eye to what follows
        player.go_on(length + 1 - player.seconds)

    frames = player.frames
    splice = blend_variants(graph, frames, player.requests, stitch(graph, frames))
    yield 0.7
    bend = np.full(len(frames), start.heading - splice.root_motion.heading[0])
    splice = turn_heading(splice, bend, start.ground, 0)
    clock = np.r_[0, np.cumsum(signals.moving_average(1 / player.tempos[:-1], _EASING))] / RATE
    time_map = np.interp(np.arange(0, clock[-1], 1 / rate), clock, np.arange(len(clock)))
    count = max(round(length * rate), 1) + 1
    take = play_smoothly(graph, frames, splice, time_map, rate)[:count]

    markers = [(float(clock[first]), str(move.label)) for first, move in begun]
    if (lag := max((clock[first] - move.start for first, move in begun), default=0)) > _LATE:
        warnings.append(
            f"The character falls up to {lag:.1f} s behind, as its clips take longer than the moves"
            " did; trim the clips, or pause longer between moves."
        )
    return Generated(take, markers, warnings, False, frames[np.rint(time_map[:count]).astype(int)])


def request_for(player: Player, move: DetectedMove) -> StateRequest | None:
    """Turn a move into a state to play, or None if it is to be taken as a pause."""
    label = None if move.label == UNKNOWN else state_of(player.graph, move.label)
    if label is None or not player.can_leave[label]:
        return None
    return StateRequest(label, move.arms, move.legs)


def unplayable_warnings(player: Player, labels: Iterable[str]) -> list[str]:
    """Warn of the labels that the graph cannot play, and of a missing idle."""
    graph, warnings = player.graph, []
    rest = graph.states[player.rest.label]
    states = {label: state_of(graph, label) for label in sorted(labels, key=str)}
    if missing := [label for label, state in states.items() if state is None]:
        warnings.append(
            f"The graph has no state for {listing(missing)}, so '{rest}' plays instead; give a clip"
            f" that state, or label the takes with one of {listing(graph.states)}."
        )
    if stuck := [name for name, n in states.items() if n is not None and not player.can_leave[n]]:
        warnings.append(
            f"The graph has no way into and out of {listing(stuck)}, so '{rest}' plays instead; add"
            " a clip that joins it to the others, or raise the threshold."
        )
    if rest != IDLE:
        warnings.append(f"Pauses play '{rest}'; add a clip that stands idle.")
    return warnings
