"""Choosing the graph's frames for recognised moves, in time with them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array, norm
from ..errors import WindedError
from ..graph.model import RATE, Graph
from ..graph.moves import HOLD, Tree
from ..graph.routing import Router
from ..graph.states import IDLE

_PREFERENCE = 12.0  # the cost of an act's least likely variant, on the scale of `routing`
_ASTIR = 0.15  # m/s of the fastest joint; sensors take anything slower for rest
_TEMPOS = (0.85, 1.25)  # the playback speeds within which an act keeps its weight


@dataclass(frozen=True)
class StateRequest:
    """A state to play, with weights by the names of its variants."""

    label: int
    arms: Mapping[str, float] = field(default_factory=dict)
    legs: Mapping[str, float] = field(default_factory=dict)


class Player:
    """A route through a graph, as `frames` that each have a tempo and the request they play for."""

    def __init__(self, graph: Graph, hurry: float = 1) -> None:
        """Begin at rest. More `hurry` takes shorter ways between states, and less smooth ones."""
        self.graph, self._router, self._hurry = graph, Router(graph, seed=0), hurry
        self.can_leave = [
            bool(np.isfinite(self._router.entrances(label))[graph.main].any())
            for label in range(len(graph.states))
        ]
        """Whether each state can be reached from all others, and left again."""
        self.rest = StateRequest(self._resting_state())
        self.request = self.rest
        self.tempos = np.zeros(0)
        self.requests: list[StateRequest] = []

    @property
    def frames(self) -> Array:
        return self._router.frames

    @property
    def seconds(self) -> float:
        return float((1 / self.tempos).sum() / RATE)

    def lasts(self, request: StateRequest) -> bool:
        return self._router.lasts(request.label)

    def play(
        self, request: StateRequest, start: float = 0, lasting: float | None = None
    ) -> int | None:
        """Go on as before, so as to reach `request` at `start` seconds or as soon after as can be.

        An act then plays through, in about `lasting` seconds. Returns the index in `frames` at
        which the state begins, or None if there is no way to it.
        """
        router = self._router
        if router.gate < 0:
            self.request = request if start <= 0 and self.lasts(request) else self.rest
            router.begin(self.request.label)
        way = self._way_to(request)
        if not np.isfinite(way.costs[router.gate]):
            return None
        leads = way.totals(router.moves.totals(self.graph.labels != request.label)) / RATE
        self._wait(start, leads)
        before, self.request = len(self.frames), request
        router.play(way.way(router.gate))
        if not self.lasts(request):
            router.stay(request.label, 0)
        coming = np.r_[self.frames[before:], router.moves.gates[router.gate]]
        is_own = self.graph.labels[coming] == request.label
        # A way from an act to itself begins with the end of the last one.
        first = before + int(np.flatnonzero(np.diff(is_own, prepend=False) & is_own).max(initial=0))
        self._note()
        if lasting and not self.lasts(request):
            self.tempos[first:] = _tempo(self.graph, self.frames[first:], lasting)
        return first

    def go_on(self, seconds: float) -> None:
        """Play on for `seconds` or just over: in the same state, or at rest after an act."""
        if self._router.gate < 0 or not self.lasts(self.request):
            if self.play(self.rest) is None:
                raise self._router.no_way(self.rest.label)
        else:
            self._router.stay(self.request.label, seconds)
            self._note()

    def take_back(self, first: int) -> None:
        """Drop what was to play after the index `first`, from the first chance to branch."""
        frames, gates = self.frames, self.graph.moves.gates
        for at in range(max(first, HOLD), len(frames)):
            request = self.requests[at]
            is_settled = (np.diff(frames[at - HOLD : at + 1]) == 1).all()
            if is_settled and self.lasts(request) and frames[at] in gates:
                self._router.gate = int(np.searchsorted(gates, frames[at]))
                self._keep(slice(at))
                self.request = request
                return

    def forget(self, count: int) -> None:
        """Drop the first `count` frames, which have been played."""
        self._keep(slice(count, None))

    def _wait(self, until: float, leads: Array) -> None:
        """Play on until it is time to leave. `leads` has each gate's seconds to the goal."""
        router = self._router
        while (spare := until - self.seconds - leads[router.gate]) > 0:
            gate, count, request = router.gate, len(self.frames), self.request
            self.go_on(spare / 3)
            if self.seconds + leads[router.gate] - until > spare:  # leaving then was nearer
                router.gate, self.request = gate, request
                self._keep(slice(count))
                return

    def _keep(self, kept: slice) -> None:
        self._router.frames = self.frames[kept]
        self.tempos, self.requests = self.tempos[kept], self.requests[kept]

    def _note(self) -> None:
        """Give the frames that were just added their tempo and request."""
        added = len(self.frames) - len(self.tempos)
        self.tempos = np.r_[self.tempos, np.ones(added)]
        self.requests += [self.request] * added

    def _way_to(self, request: StateRequest) -> Tree:
        router, graph = self._router, self.graph
        roots = router.entrances(request.label)
        if not self.lasts(request):
            arms, legs = request.arms, request.legs
            weights = np.array([arms.get(v.name, 0) + legs.get(v.name, 0) for v in graph.variants])
            shares = weights / (weights.max() or 1)
            roots = roots + _PREFERENCE * (1 - shares[graph.owners[graph.moves.gates]])
        return router.toward(roots, (self.request.label, request.label), self._hurry)

    def _resting_state(self) -> int:
        """Choose the idle, or else the slowest state that can go on."""
        router, states, pace = self._router, self.graph.states, self._router.survey.pace
        options = [n for n, is_open in enumerate(self.can_leave) if is_open and router.lasts(n)]
        if not options:
            raise WindedError(
                "No state of the graph can go on between the moves; add a clip that stands idle."
            )
        return min(options, key=lambda label: (states[label] != IDLE, abs(pace[label])))


def _tempo(graph: Graph, frames: Array, seconds: float) -> float:
    """Find the tempo at which an act moves for about `seconds`, not counting its still ends."""
    if len(frames) < 2 or not graph.contacts[frames].any(axis=(1, 2)).all():
        return 1.0  # a flight must keep gravity's time
    take = graph.take[frames]
    speeds = norm(np.diff(take.heads, axis=0)).max(axis=1) * RATE / take.figure.size
    astir = np.flatnonzero(speeds > _ASTIR)
    return float(np.clip(np.ptp(astir) / RATE / seconds, *_TEMPOS)) if len(astir) else 1.0
