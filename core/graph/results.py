"""Turning the frames that were chosen into finished motion."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import rotation
from ..arrays import Array
from ..signals import smoothstep
from ..skeleton.take import Take
from .model import Graph
from .moves import HOLD
from .stitching import Reel, cuts_in
from .survey import Survey
from .transition_smoothing import calmly_played

_LONGEST_BLEND = 12  # frames each way; a stride's offset does not fit the next one
_FORCED = 2.0  # thresholds


@dataclass(frozen=True)
class Generated:
    take: Take
    markers: list[tuple[float, str]]
    """At the transitions: seconds, and what plays from there."""
    warnings: list[str]
    is_loop: bool
    """Whether the last frame's pose is the first's."""
    sources: Array
    """By frame: the frame of the graph that it was made from."""


def stitched(graph: Graph, frames: Array) -> Reel:
    radii = np.minimum(HOLD * (1 + _mismatches(graph, frames)), _LONGEST_BLEND).round().astype(int)
    return Reel.stitched(graph.take, Survey.of(graph).travel, graph.contacts, frames, radii)


def finished(
    graph: Graph,
    frames: Array,
    reel: Reel,
    span: tuple[float, float],
    seconds: float,
    rate: float,
    warnings: list[str],
    is_loop: bool,
) -> Generated:
    """With the `span` of `frames` played in `seconds`, to the nearest frame."""
    count = max(round(seconds * rate), 1)
    step = (span[1] - span[0]) / count
    # What lies beyond the span is planted too, so that a loop's ends are like its middle.
    before, after = int(span[0] / step), int((len(frames) - 1 - span[1]) / step)
    places = span[0] + step * np.arange(-before, count + after + 1)
    own = slice(before, before + count + 1)
    take = calmly_played(graph, frames, reel, places, rate)
    take = _closed(take, own) if is_loop else take[own]

    markers, forced = [], {}
    for cut, mismatch in zip(cuts_in(frames), _mismatches(graph, frames), strict=True):
        if span[0] < cut <= span[1]:
            old, new = (graph.states[graph.labels[frames[at]]] for at in (cut - 1, cut))
            variant = graph.variants[graph.owners[frames[cut]]].name
            markers.append((float((cut - span[0]) / step / rate), _marker(new, variant)))
            if mismatch > _FORCED:
                forced[old, new] = _forced(old, new)
    sources = frames[np.rint(places[own]).astype(int)]
    return Generated(take, markers, [*warnings, *forced.values()], is_loop, sources)


def _closed(laps: Take, own: slice) -> Take:
    """Laps can differ by a hair. This one ends as the one before it does, so it has no seam."""
    take, earlier = laps[own], laps[: own.start + 1]
    count = min(round(laps.rate / 4), len(take), len(earlier))
    share = smoothstep(np.linspace(0, 1, count))
    root, rotations = take.root.copy(), take.rotations.copy()
    rotations[-count:] = rotation.slerp(
        rotations[-count:], earlier.rotations[-count:], share[:, None]
    )
    root[-count:, 2] += share * (earlier.root[-count:, 2] - root[-count:, 2])
    return replace(take, root=root, rotations=rotations)


def _mismatches(graph: Graph, frames: Array) -> Array:
    vectors, cuts = Survey.of(graph).features, cuts_in(frames)
    differences = vectors[frames[cuts - 1] + 1] - vectors[frames[cuts]]
    return np.linalg.norm(differences, axis=1) / graph.threshold


def _marker(state: str, variant: str) -> str:
    return state if state.lower().endswith(variant.lower()) else f"{state}: {variant}"


def _forced(old: str, new: str) -> str:
    if old == new:
        return f"No clip of '{old}' repeats well, so it was interpolated; add a longer one."
    return (
        f"No clip goes from '{old}' to '{new}', so the change was interpolated; add one that does."
    )
