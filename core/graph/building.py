"""From a library of clips to a graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import limits, rotation
from ..arrays import Array, Z, norm
from ..contact import detection
from ..errors import WindedError, listing
from ..motion.retargeting import retarget, same_figure
from ..motion.root_motion import RootMotion
from ..progress import Job, part
from ..skeleton.figure import Figure
from ..skeleton.take import Take
from .connecting import connected
from .labels import label, told_states
from .model import RATE, Graph, LibraryClip, Variant
from .moves import SHORTEST
from .states import is_act
from .stitching import Reel
from .survey import SLOWEST_GAIT

THRESHOLD = 0.22
"""About how far, in metres on a grown person, two frames may differ: see `features`."""

_LONGEST_CYCLE = round(2.5 * RATE)
_LAPS = 3
_LOWEST_HIPS = 0.24


def build(figure: Figure, entries: Sequence[LibraryClip], threshold: float = 1.0) -> Job[Graph]:
    """`threshold` is a multiple of the usual one, which `recipe.checked_threshold` has passed."""
    if not entries:
        raise WindedError("There are no clips to build a graph from; add some.")
    limits.check_library(sum(entry.take.seconds for entry in entries))

    variants: list[Variant] = []
    takes, planted, labels, left_out = [], [], [], {}
    for done, entry in enumerate(entries):
        take = entry.take.resampled(RATE) if len(entry.take) > 1 else entry.take
        if len(take) < SHORTEST:
            left_out[entry.name] = f"It is shorter than {SHORTEST / RATE:.1f} s."
            continue
        take = retarget(on_the_floor(take), figure)
        if not any(map(is_act, told_states(entry))):
            take = _repeated(take)
        start = variants[-1].stop if variants else 0
        variants.append(Variant(entry.name, start, start + len(take)))
        takes.append(take[:])  # without the positions that it has cached
        planted.append(_contacts(take))
        labels.append(label(entry, take, RootMotion.of(take, planted[-1]), planted[-1]))
        yield 0.3 * done / len(entries)
    if not variants:
        raise WindedError(
            f"Every clip is shorter than {SHORTEST / RATE:.1f} s ({listing(left_out)}); add longer"
            " ones."
        )

    states, numbers = np.unique(np.concatenate(labels).astype(str), return_inverse=True)
    graph = Graph(
        take=Take.joined(takes),
        contacts=np.concatenate(planted),
        variants=tuple(variants),
        states=tuple(states.tolist()),
        labels=numbers,
        transitions=np.zeros((0, 2), int),
        distances=np.zeros(0),
        threshold=THRESHOLD * threshold,
        left_out={},
    )
    del takes
    graph = yield from part(connected(graph), 0.3, 1)
    return replace(graph, left_out=left_out | _unconnected(graph))


def on_figure(graph: Graph, figure: Figure) -> Graph:
    """The same graph, played by another character."""
    if same_figure(graph.take.figure, figure):
        return graph
    takes = [retarget(graph.take[v.start : v.stop], figure)[:] for v in graph.variants]
    return replace(graph, take=Take.joined(takes))


def _contacts(take: Take) -> Array:
    """The feet of someone who lies or sits on the floor bear nothing, and are not held."""
    is_up = take.root[:, 2] > _LOWEST_HIPS * take.figure.size
    return detection.Contacts.of(take).planted & is_up[:, None, None]


def on_the_floor(take: Take) -> Take:
    """Levelled, and travelling if it walked in place."""
    soles, rate, size = take.soles(), take.rate, take.figure.size
    travelled = -np.outer(np.arange(len(take)) / rate, detection.belt_velocity(soles, rate, size))
    floor = detection.floor_under(soles + travelled[:, None, None], rate, size)
    return replace(take, root=take.root + travelled - np.outer(floor, Z))


def _repeated(take: Take) -> Take:
    """A gait's seamless cycle several times over, so that it can be entered and left anywhere."""
    speed = norm(take.root[-1] - take.root[0]) / take.seconds / take.figure.size
    if len(take) > _LONGEST_CYCLE or speed < SLOWEST_GAIT:
        return take
    planted = _contacts(take)
    travel = RootMotion.of(take, planted)
    joints = take.rotations[:, 1:]
    step = np.median(norm(rotation.angle(rotation.relative(joints[:-1], joints[1:]))))
    gap = norm(rotation.angle(rotation.relative(joints[-1], joints[0])))
    is_stepping = (~planted.any(axis=2)).mean() > 0.3
    if gap > 1.6 * step or not is_stepping:
        return take
    if gap > 0.4 * step:  # the cycle's closing frame was left off
        take = take.at(np.arange(len(take) + 1) / RATE, RATE)
        planted = _contacts(take)
        travel = RootMotion.of(take, planted)
    frames = np.r_[np.tile(np.arange(len(take) - 1), _LAPS), 0, 1, 2]
    # Measured on one cycle, the heading would swing with the hips.
    heading = np.full(len(take), travel.heading.mean())
    radii = np.full(_LAPS, 2)
    return Reel.stitched(take, RootMotion(travel.ground, heading), planted, frames, radii).take


def _unconnected(graph: Graph) -> dict[str, str]:
    owners, reasons = graph.owners[graph.moves.gates], {}
    for number, variant in enumerate(graph.variants):
        own = owners == number
        if graph.main[own].any():
            continue
        if graph.is_reachable[own].any():
            reasons[variant.name] = "It is a dead end: no other clip is like where it leads."
        elif graph.can_return[own].any():
            reasons[variant.name] = "Nothing leads to it: no other clip is like how it begins."
        else:
            reasons[variant.name] = "No part of it is like any part of the connected clips."
    return reasons
