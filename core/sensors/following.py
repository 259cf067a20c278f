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
from ..graph.results import stitched
from ..graph.stitching import cuts_in
from ..motion.root_motion import RootMotion, moved
from ..skeleton.take import Take
from .playing import Player, StateRequest
from .reconstruction import cue_for
from .segments import DetectedMove
from .weighting import weighted

# In frames of the graph.
_BEHIND, _AHEAD, _LEFT = 20, 60, 24
_REACTION, _FADE = 3, 8
_HURRY = 4.0
_LONGEST_STEP, _LONGEST_STALL = 0.3, 1.5  # seconds: it keeps time in a slow viewport too
_LINGERING = 0.4  # seconds for which a gait that has ended waits for the next move


class LiveFollower:
    def __init__(self, graph: Graph, start: Placement, floor: float = 0) -> None:
        self.player = Player(graph, _HURRY)
        self._now = 0.0
        """A place among the player's frames, which are also those of the stretch."""
        self._stretch: tuple[Take, RootMotion] | None = None
        self._start, self._floor = start, floor
        self._last: float | None = None
        """When the last move that was heard of began."""
        self._wanted, self._patience = self.player.rest, np.inf
        self._acts: deque[StateRequest] = deque(maxlen=1)  # with more in line, it would fall behind
        self._plan()

    @property
    def state(self) -> str:
        graph = self.player.graph
        return graph.states[graph.labels[self.player.frames[int(self._now)]]]

    def hear(self, move: DetectedMove) -> None:
        """Of a move that has been decided or corrected, or has ended."""
        cue = cue_for(self.player, move)
        if move.start != self._last or move.end is None:
            self._last, self._patience = move.start, np.inf
            self._wanted = cue if cue and self.player.lasts(cue) else self.player.rest
            if cue and not self.player.lasts(cue):
                self._acts.append(cue)
        if move.end is not None:
            self._patience = _LINGERING

    def advance(self, seconds: float) -> Take:
        """The one pose that is due that much later."""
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
        player, soon = self.player, int(self._now) + _REACTION
        is_acting = any(not player.lasts(cue) for cue in player.cues[soon + _LEFT :])
        if is_acting or not (self._acts or self._wanted is not player.cue):
            return False
        player.take_back(soon)
        # What is left of an act is played out, whatever comes next.
        player.play(self._acts.popleft() if self._acts else self._wanted)
        return True

    def _plan(self) -> None:
        player, graph = self.player, self.player.graph
        while len(player.frames) < self._now + _AHEAD + _FADE:
            if not player.lasts(player.cue):
                player.play(self._wanted)
            player.go_on(_LEFT / RATE)
        cuts = cuts_in(player.frames)
        spent = _clear_of(cuts, int(self._now) - _BEHIND)
        stop = _clear_of(cuts, int(self._now) + _AHEAD)
        frames, cues = player.frames[spent:stop], player.cues[spent:stop]
        player.forget(spent)
        self._now -= spent

        reel, now = weighted(graph, frames, cues, stitched(graph, frames)), int(self._now)
        place, heading = self._start.ground, self._start.heading
        if self._stretch:
            old, travel = self._stretch[0][spent:], self._stretch[1][spent:]
            place, heading = travel.ground[now], travel.heading[now]
        turn = heading - reel.travel.heading[now]
        ground = place + (reel.travel.ground - reel.travel.ground[now]) * np.exp(1j * turn)
        laid = RootMotion(ground, reel.travel.heading + turn)
        take = moved(reel.planted(), reel.travel, laid)
        self._stretch = _faded_in(take, old, now) if self._stretch else take, laid


def _clear_of(cuts: Array, place: int) -> int:
    """At or before `place`: stitching needs three frames on each side of a cut."""
    while place > 0 and (abs(cuts - place) < 3).any():
        place -= 1
    return max(place, 0)


def _faded_in(new: Take, old: Take, now: int) -> Take:
    count = min(now + _FADE + 1, len(old), len(new))
    share = signals.smoothstep((np.arange(count) - now) / _FADE)[:, None]
    root, rotations = new.root.copy(), new.rotations.copy()
    root[:count] = old.root[:count] + share * (root[:count] - old.root[:count])
    rotations[:count] = rotation.slerp(old.rotations[:count], rotations[:count], share)
    return replace(new, root=root, rotations=rotations)
