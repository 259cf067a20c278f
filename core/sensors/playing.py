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
_ASTIR = 0.15  # m/s
_TEMPOS = (0.85, 1.25)


@dataclass(frozen=True)
class StateRequest:
    """A state to play, with weights by the names of its variants."""

    label: int
    arms: Mapping[str, float] = field(default_factory=dict)
    legs: Mapping[str, float] = field(default_factory=dict)


class Player:
    """Builds up `frames`, each with a tempo, and with the cue that it plays for."""

    def __init__(self, graph: Graph, hurry: float = 1) -> None:
        """With more `hurry`, it takes shorter ways between states, and less smooth ones."""
        self.graph, self._router, self._hurry = graph, Router(graph, seed=0), hurry
        self.can_leave = [
            bool(np.isfinite(self._router.entrances(label))[graph.main].any())
            for label in range(len(graph.states))
        ]
        """By state: whether there is a way to it from all others, and a way on."""
        self.rest = StateRequest(self._resting_state())
        self.cue = self.rest
        self.tempos = np.zeros(0)
        self.cues: list[StateRequest] = []

    @property
    def frames(self) -> Array:
        return self._router.frames

    @property
    def seconds(self) -> float:
        return float((1 / self.tempos).sum() / RATE)

    def lasts(self, cue: StateRequest) -> bool:
        return self._router.lasts(cue.label)

    def play(self, cue: StateRequest, start: float = 0, lasting: float | None = None) -> int | None:
        """Go on as before, so as to reach `cue` at `start` seconds or as soon after as can be.

        An act then plays through, in about `lasting` seconds. Returns the place in `frames` at
        which the state begins, or nothing if there is no way to it.
        """
        router = self._router
        if router.gate < 0:
            self.cue = cue if start <= 0 and self.lasts(cue) else self.rest
            router.begin(self.cue.label)
        way = self._way_to(cue)
        if not np.isfinite(way.costs[router.gate]):
            return None
        leads = way.totals(router.moves.totals(self.graph.labels != cue.label)) / RATE
        self._wait(start, leads)
        before, self.cue = len(self.frames), cue
        router.play(way.way(router.gate))
        if not self.lasts(cue):
            router.stay(cue.label, 0)
        coming = np.r_[self.frames[before:], router.moves.gates[router.gate]]
        is_own = self.graph.labels[coming] == cue.label
        # A way from an act to itself begins with the end of the last one.
        first = before + int(np.flatnonzero(np.diff(is_own, prepend=False) & is_own).max(initial=0))
        self._note()
        if lasting and not self.lasts(cue):
            self.tempos[first:] = _tempo(self.graph, self.frames[first:], lasting)
        return first

    def go_on(self, seconds: float) -> None:
        """For that long or just over: in the same state, or after an act, at rest."""
        if self._router.gate < 0 or not self.lasts(self.cue):
            if self.play(self.rest) is None:
                raise self._router.no_way(self.rest.label)
        else:
            self._router.stay(self.cue.label, seconds)
            self._note()

    def take_back(self, place: int) -> None:
        """Drop what was to play after `place`, from the first chance there is to branch."""
        frames, gates = self.frames, self.graph.moves.gates
        for at in range(max(place, HOLD), len(frames)):
            cue = self.cues[at]
            is_settled = (np.diff(frames[at - HOLD : at + 1]) == 1).all()
            if is_settled and self.lasts(cue) and frames[at] in gates:
                self._router.gate = int(np.searchsorted(gates, frames[at]))
                self._keep(slice(at))
                self.cue = cue
                return

    def forget(self, count: int) -> None:
        """The first frames, which have been played."""
        self._keep(slice(count, None))

    def _wait(self, until: float, leads: Array) -> None:
        """`leads` is by gate: the seconds from there to what is waited for."""
        router = self._router
        while (spare := until - self.seconds - leads[router.gate]) > 0:
            gate, count, cue = router.gate, len(self.frames), self.cue
            self.go_on(spare / 3)
            if self.seconds + leads[router.gate] - until > spare:  # leaving then was nearer
                router.gate, self.cue = gate, cue
                self._keep(slice(count))
                return

    def _keep(self, kept: slice) -> None:
        self._router.frames = self.frames[kept]
        self.tempos, self.cues = self.tempos[kept], self.cues[kept]

    def _note(self) -> None:
        added = len(self.frames) - len(self.tempos)
        self.tempos = np.r_[self.tempos, np.ones(added)]
        self.cues += [self.cue] * added

    def _way_to(self, cue: StateRequest) -> Tree:
        router, graph = self._router, self.graph
        roots = router.entrances(cue.label)
        if not self.lasts(cue):
            weights = np.array(
                [cue.arms.get(v.name, 0) + cue.legs.get(v.name, 0) for v in graph.variants], float
            )
            shares = weights / (weights.max() or 1)
            roots = roots + _PREFERENCE * (1 - shares[graph.owners[graph.moves.gates]])
        return router.toward(roots, (self.cue.label, cue.label), self._hurry)

    def _resting_state(self) -> int:
        """Idle, or else the slowest that can go on."""
        states, pace = self.graph.states, self._router.survey.pace
        options = [
            n for n, is_open in enumerate(self.can_leave) if is_open and self.lasts(StateRequest(n))
        ]
        if not options:
            raise WindedError(
                "No state of the graph can go on between the moves; add a clip that stands idle."
            )
        return min(options, key=lambda label: (states[label] != IDLE, abs(pace[label])))


def _tempo(graph: Graph, frames: Array, seconds: float) -> float:
    """At which an act moves for about `seconds`. Sensors do not notice its still ends."""
    if len(frames) < 2 or not graph.contacts[frames].any(axis=(1, 2)).all():
        return 1.0  # a flight must keep gravity's time
    take = graph.take[frames]
    speeds = norm(np.diff(take.heads, axis=0)).max(axis=1) * RATE / take.figure.size
    astir = np.flatnonzero(speeds > _ASTIR)
    return float(np.clip(np.ptp(astir) / RATE / seconds, *_TEMPOS)) if len(astir) else 1.0
