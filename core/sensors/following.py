"""Following a performer as they move: the pose for now, from the moves decided so far.

A short stretch is made at a time, from a little before now. Each is laid where the last one is,
and fades in over it, so a new move can cut into what was planned.
"""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from math import ceil

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z
from ..graph.generating import Placement
from ..graph.model import RATE, Graph
from ..graph.results import stitch
from ..graph.stitching import cuts_in
from ..motion.root_motion import RootMotion, moved
from ..skeleton.take import Take
from .playing import Player, StateRequest
from .reconstruction import request_for
from .stream import DetectedMove
from .weighting import blend_variants

# In frames of the graph.
_BEHIND = 20  # of the past are stitched again, so that blends and foot locks have a lead-in
_AHEAD = 60  # are planned at a time, so that planning is seldom needed
_LEFT = 24  # remain when it plans again, since a stretch's end lacks its look-ahead
_REACTION = 3  # play on before a new move can cut in, so that the cut is not in the past
_FADE = 8  # of crossfade from the old stretch; a shorter one reads as a pop

_HURRY = 4.0  # see `Player`: live, a quick answer matters more than a smooth one
_LONGEST_STEP = 0.3  # seconds; a slow viewport's frame is split, so as not to outrun the plan
_LONGEST_STALL = 1.5  # seconds that are caught up at most, so that a freeze causes no more
_LINGERING = 0.4  # seconds for which a gait that has ended waits for the next move


class LiveFollower:
    """A live character: `notify` tells it of moves, and `advance` gives its poses."""

    def __init__(self, graph: Graph, start: Placement, floor: float = 0) -> None:
        self.player = Player(graph, _HURRY)
        self._now = 0.0
        """A fractional index into the player's frames, which are also those of the stretch."""
        self._stretch: tuple[Take, RootMotion] | None = None
        self._start, self._floor = start, floor
        self._last: float | None = None
        """The start of the last move that was notified."""
        self._wanted, self._patience = self.player.rest, np.inf
        self._acts: deque[StateRequest] = deque(maxlen=1)  # with more in line, it would fall behind
        self._plan()

    @property
    def state(self) -> str:
        graph = self.player.graph
        return graph.states[graph.labels[self.player.frames[int(self._now)]]]

    def notify(self, move: DetectedMove) -> None:
        """Take note of a move that has been decided or corrected, or has ended."""
        request = request_for(self.player, move)
        if move.start != self._last or move.end is None:
            self._last, self._patience = move.start, np.inf
            self._wanted = request if request and self.player.lasts(request) else self.player.rest
            if request and not self.player.lasts(request):
                self._acts.append(request)
        if move.end is not None:
            self._patience = _LINGERING

    def advance(self, seconds: float) -> Take:
        """Move on by `seconds`, and return the pose that is then due, as a take of one frame."""
        seconds = min(seconds, _LONGEST_STALL)
        steps = max(ceil(seconds / _LONGEST_STEP), 1)
        for _ in range(steps):
            self._step(seconds / steps)
        assert self._stretch
        first = int(self._now)
        pose = self._stretch[0][first : first + 2].at(np.array([self._now - first]) / RATE, RATE)
        return replace(pose, root=pose.root + self._floor * Z)

    def _step(self, seconds: float) -> None:
        assert self._stretch
        self._now += seconds * RATE
        self._patience -= seconds
        if self._patience < 0:
            self._wanted, self._patience = self.player.rest, np.inf
        if self._change_course() or len(self._stretch[0]) - self._now < _LEFT:
            self._plan()

    def _change_course(self) -> bool:
        """Branch to the wanted state if that is due and possible, and tell whether it did."""
        player, soon = self.player, int(self._now) + _REACTION
        is_acting = any(not player.lasts(request) for request in player.requests[soon + _LEFT :])
        if is_acting or not (self._acts or self._wanted is not player.request):
            return False
        player.take_back(soon)
        # What is left of an act is played out, whatever comes next.
        player.play(self._acts.popleft() if self._acts else self._wanted)
        return True

    def _plan(self) -> None:
        """Make the next stretch, align it with the last one, and crossfade into it."""
        player, graph = self.player, self.player.graph
        while len(player.frames) < self._now + _AHEAD + _FADE:
            if not player.lasts(player.request):
                player.play(self._wanted)
            player.go_on(_LEFT / RATE)
        cuts = cuts_in(player.frames)
        spent = _clear_of(cuts, int(self._now) - _BEHIND)
        stop = _clear_of(cuts, int(self._now) + _AHEAD)
        frames, requests = player.frames[spent:stop], player.requests[spent:stop]
        player.forget(spent)
        self._now -= spent

        splice, now = blend_variants(graph, frames, requests, stitch(graph, frames)), int(self._now)
        place, heading = self._start.ground, self._start.heading
        if self._stretch:
            old, root_motion = self._stretch[0][spent:], self._stretch[1][spent:]
            place, heading = root_motion.ground[now], root_motion.heading[now]
        own = splice.root_motion
        turn = heading - own.heading[now]
        ground = place + (own.ground - own.ground[now]) * np.exp(1j * turn)
        laid = RootMotion(ground, own.heading + turn)
        take = moved(splice.foot_locked(), own, laid)
        self._stretch = _crossfade(take, old, now) if self._stretch else take, laid


def _clear_of(cuts: Array, index: int) -> int:
    """Find the last index up to `index` that is three frames from any cut, as stitching needs."""
    while index > 0 and (abs(cuts - index) < 3).any():
        index -= 1
    return max(index, 0)


def _crossfade(new: Take, old: Take, now: int) -> Take:
    count = min(now + _FADE + 1, len(old), len(new))
    share = signals.smoothstep((np.arange(count) - now) / _FADE)[:, None]
    root, rotations = new.root.copy(), new.rotations.copy()
    root[:count] = old.root[:count] + share * (root[:count] - old.root[:count])
    rotations[:count] = rotation.slerp(old.rotations[:count], rotations[:count], share)
    return replace(new, root=root, rotations=rotations)
