"""Turning the frames that were chosen into finished motion."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array
from ..signals import smoothstep
from ..skeleton.take import Take
from .leaps import fly
from .model import Graph
from .moves import HOLD
from .stitching import Splice, cuts_in
from .survey import Survey
from .transition_smoothing import play_smoothly

_LONGEST_BLEND = 12  # frames each way; a stride's offset does not fit the next one
_FORCED = 2.0  # thresholds; a poorer transition shows, so it gets a warning


@dataclass(frozen=True)
class Generated:
    """Motion made from a graph."""

    take: Take
    markers: list[tuple[float, str]]
    """The time of each transition in seconds, and what plays from there."""
    warnings: list[str]
    is_loop: bool
    """Whether the last frame's pose is the first's."""
    sources: Array
    """The frame of the graph that each frame was made from."""
    events: Sequence[tuple[float, str]] = field(default=(), kw_only=True)
    """The time of each `rest`, `resume` and `stumble` of a body that has stamina."""

    def retimed(self, take: Take, rows: Array) -> Generated:
        """Give it a take that plays its fractional `rows`, with markers that follow them.

        Where a stride is played twice, its markers come the first time.
        """
        times, furthest = np.arange(len(take)) / take.rate, np.maximum.accumulate(rows)
        markers = [
            (float(np.interp(time * take.rate, furthest, times)), title)
            for time, title in self.markers
        ]
        sources = self.sources[np.rint(rows).astype(int).clip(0, len(self.sources) - 1)]
        return replace(self, take=take, markers=markers, sources=sources)


def stitch(graph: Graph, frames: Array, carriers: Array | None = None, tempo: float = 1) -> Splice:
    """Join the graph's `frames`, blending each cut for longer the poorer its match is.

    Frames that differ from their `carriers` are the flights of leaps, to be played at `tempo`.
    """
    carriers, cuts = frames if carriers is None else carriers, cuts_in(frames)
    radii = np.minimum(HOLD * (1 + _mismatches(graph, frames)), _LONGEST_BLEND).round().astype(int)
    is_flying = frames != carriers
    radii[is_flying[cuts - 1] | is_flying[cuts]] = 0
    splice = Splice.stitch(graph.take, Survey.of(graph).root_motion, graph.contacts, frames, radii)
    return fly(graph, splice, frames, carriers, tempo)


def finish_take(
    graph: Graph,
    frames: Array,
    splice: Splice,
    span: tuple[float, float],
    seconds: float,
    rate: float,
    warnings: list[str],
    is_loop: bool,
    is_flying: Array | bool = False,
) -> Generated:
    """Retime the `span` of `frames` to `seconds`, lock the feet, and add markers and warnings.

    The duration is rounded to whole frames. `is_flying` masks the flights of leaps in `frames`.
    """
    count = max(round(seconds * rate), 1)
    step = (span[1] - span[0]) / count
    # What lies beyond the span is planted too, so that a loop's ends are like its middle.
    before, after = int(span[0] / step), int((len(frames) - 1 - span[1]) / step)
    time_map = span[0] + step * np.arange(-before, count + after + 1)
    own = slice(before, before + count + 1)
    is_leap = signals.widened(np.broadcast_to(is_flying, len(frames)), 1)
    take = play_smoothly(graph, frames, splice, time_map, rate, is_leap)
    take = _close_loop(take, own) if is_loop else take[own]

    markers, forced = [], {}
    for cut, mismatch in zip(cuts_in(frames), _mismatches(graph, frames), strict=True):
        if span[0] < cut <= span[1]:
            old, new = (graph.states[graph.labels[frames[at]]] for at in (cut - 1, cut))
            variant = graph.variants[graph.owners[frames[cut]]].name
            title = new if new.lower().endswith(variant.lower()) else f"{new}: {variant}"
            markers.append((float((cut - span[0]) / step / rate), title))
            if mismatch > _FORCED and not is_leap[cut]:
                forced[old, new] = _interpolation_warning(old, new)
    sources = frames[np.rint(time_map[own]).astype(int)]
    return Generated(take, markers, [*warnings, *forced.values()], is_loop, sources)


def _close_loop(laps: Take, own: slice) -> Take:
    """Cut one lap out, crossfading its end into that of the lap before so that it has no seam."""
    take, earlier = laps[own], laps[: own.start + 1]
    count = min(round(laps.rate / 4), len(take), len(earlier))
    share = smoothstep(np.linspace(0, 1, count))
    root, rotations = take.root.copy(), take.rotations.copy()
    end = slice(-count, None)
    rotations[end] = rotation.slerp(rotations[end], earlier.rotations[end], share[:, None])
    root[end, 2] += share * (earlier.root[end, 2] - root[end, 2])
    return replace(take, root=root, rotations=rotations)


def _mismatches(graph: Graph, frames: Array) -> Array:
    """Measure the pose distance across each cut, in thresholds."""
    vectors, cuts = Survey.of(graph).features, cuts_in(frames)
    differences = vectors[frames[cuts - 1] + 1] - vectors[frames[cuts]]
    return np.linalg.norm(differences, axis=1) / graph.threshold


def _interpolation_warning(old: str, new: str) -> str:
    if old == new:
        return f"No clip of '{old}' repeats well, so it was interpolated; add a longer one."
    return (
        f"No clip goes from '{old}' to '{new}', so the change was interpolated; add one that does."
    )
