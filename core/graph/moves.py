"""A graph's frames and transitions as nodes and edges, and the cheapest ways through them.

Playing may only branch at every third frame, called a gate. A move goes from a gate to the next,
or by a transition to any frame and on to the first gate after the blend.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..libraries import loading

SPACING = 3  # frames from gate to gate; branching at every frame would triple the nodes
HOLD = 6  # frames that play after a transition before there can be another, so that it blends
SHORTEST = HOLD + SPACING + 1  # frames that a clip needs to be entered and left
_CUT_COST = 0.5  # of any transition, so that playing on is preferred
_MISMATCH_COST = 2.0  # for a pose distance of one threshold; it grows with the square


@dataclass(frozen=True)
class Variant:
    """A clip's range of frames in the graph."""

    name: str
    start: int
    stop: int


def gates_of(variants: Sequence[Variant]) -> Array:
    """List the gates' frames, counted from each clip's end so that it can be played out."""
    spans = (np.arange(v.stop - 1, v.start + SPACING - 1, -SPACING)[::-1] for v in variants)
    return np.concatenate(list(spans))


def landings_of(variants: Sequence[Variant]) -> Array:
    """List the frames that a transition may lead to."""
    return np.concatenate([np.arange(v.start, v.stop - HOLD) for v in variants])


@dataclass(frozen=True)
class Tree:
    """A shortest-path tree: from some root gates to all others, or from all others to them."""

    costs: Array
    moves: Array
    """The move that joins each gate to the tree, or -1."""
    parents: Array
    """The other end of each gate's move, or the gate itself."""
    is_inward: bool

    def way(self, gate: int) -> Array:
        """List the moves between `gate` and the root, in the order of playing."""
        moves = []
        while self.moves[gate] >= 0:
            moves.append(self.moves[gate])
            gate = self.parents[gate]
        return np.array(moves if self.is_inward else moves[::-1], int)

    def totals(self, by_move: Array) -> Array:
        """Sum a value for each move over each gate's way."""
        totals, above = np.where(self.moves >= 0, by_move[self.moves], 0.0), self.parents
        while (above != above[above]).any():
            totals, above = totals + totals[above], above[above]
        return totals


@dataclass(frozen=True, eq=False)
class Moves:
    """The graph's edges. Every array but `gates` has a row for each move."""

    gates: Array
    """The gates' frames. Everywhere else a gate is an index into this."""
    source: Array
    """The gate that each move leaves, in rising order."""
    target: Array
    entry: Array
    """The first frame that plays."""
    transition: Array
    """An index into the transitions, or -1 for playing on."""
    mismatch: Array
    """The transition's distance, in thresholds."""

    @classmethod
    def of(cls, variants: Sequence[Variant], transitions: Array, mismatches: Array) -> Moves:
        gates = gates_of(variants)
        playing = np.flatnonzero(np.diff(gates) == SPACING)
        source = np.r_[playing, np.searchsorted(gates, transitions[:, 0])]
        target = np.r_[playing + 1, np.searchsorted(gates, transitions[:, 1] + HOLD)]
        entry = np.r_[gates[playing], transitions[:, 1]]
        transition = np.r_[np.full(len(playing), -1), np.arange(len(transitions))]
        mismatch = np.r_[np.zeros(len(playing)), mismatches]
        order = np.argsort(mismatch, kind="stable")
        kept = order[np.unique((source * len(gates) + target)[order], return_index=True)[1]]
        return cls(gates, *(x[kept] for x in (source, target, entry, transition, mismatch)))

    @cached_property
    def first(self) -> Array:
        """The index of each gate's first move, and then the number of moves."""
        return np.searchsorted(self.source, np.arange(len(self.gates) + 1))

    @cached_property
    def cut_costs(self) -> Array:
        return (self.transition >= 0) * _CUT_COST + _MISMATCH_COST * self.mismatch**2

    def totals(self, by_frame: Array) -> Array:
        """Sum a value for each frame over the frames that each move plays."""
        sums = np.r_[0, np.cumsum(by_frame)]
        return sums[self.gates[self.target]] - sums[self.entry]

    def frames(self, moves: Array) -> Array:
        """List the frames that `moves` play, up to but without the last gate."""
        return _ranges(self.entry[moves], self.gates[self.target[moves]])

    def leaving(self, gates: Array) -> tuple[Array, Array]:
        """List all moves from `gates`, and for each the index in `gates` that it leaves."""
        starts, stops = self.first[gates], self.first[gates + 1]
        return _ranges(starts, stops), np.repeat(np.arange(len(gates)), stops - starts)

    def components(self, allowed: Array) -> Array:
        """Number each gate's strongly connected component, using only the `allowed` moves."""
        with loading("SciPy"):
            from scipy.sparse import csgraph, csr_array

        ends = self.source[allowed], self.target[allowed]
        matrix = csr_array((np.ones(len(ends[0])), ends), shape=(len(self.gates),) * 2)
        return np.asarray(csgraph.connected_components(matrix, connection="strong")[1])

    def largest_cycle(self, allowed: Array) -> Array:
        """Mask the gates of the largest part that can play for ever. There may be none."""
        components = self.components(allowed)
        sizes = np.bincount(components)
        return (components == sizes.argmax()) & (sizes.max() > 1)

    def tree(self, costs: Array, roots: Array, *, is_inward: bool = False) -> Tree:
        """Find the cheapest ways from the roots, or with `is_inward` to them (Dijkstra).

        `costs` has each move's cost, and `roots` each gate's cost of starting or ending there. An
        infinite cost bars it.
        """
        with loading("SciPy"):
            from scipy.sparse import csgraph, csr_array

        count, gates = len(self.gates), np.arange(len(self.gates))
        moves, rooted = np.flatnonzero(np.isfinite(costs)), gates[np.isfinite(roots)]
        near, far = (self.target, self.source) if is_inward else (self.source, self.target)
        # One more node leads to all the roots. Sparse matrices cannot hold a cost of nothing.
        tails = np.r_[near[moves], np.full(len(rooted), count)]
        ends = np.array([tails, np.r_[far[moves], rooted]])
        weights = np.r_[costs[moves], roots[rooted]] + 1e-9
        matrix = csr_array((weights, tuple(ends.astype(np.int32))), shape=(count + 1,) * 2)
        totals, parents = csgraph.dijkstra(matrix, indices=count, return_predecessors=True)
        parents = np.where((parents[:-1] < 0) | (parents[:-1] == count), gates, parents[:-1])
        keys = gates * count + parents if is_inward else parents * count + gates
        joining = np.searchsorted(self.source * count + self.target, keys)
        return Tree(totals[:-1], np.where(parents == gates, -1, joining), parents, is_inward)


def only(gates: Array) -> Array:
    """Turn a mask of gates into roots that cost nothing, with all others barred."""
    return np.where(gates, 0.0, np.inf)


def _ranges(starts: Array, stops: Array) -> Array:
    """Concatenate an `arange` for each start and stop."""
    counts = stops - starts
    return np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts)
