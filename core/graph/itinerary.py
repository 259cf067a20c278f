"""The gaits, the stops and the timing that are wanted along a path."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import WindedError, listing
from ..motion.root_motion import FORWARD
from .model import Graph
from .states import PACES, WALK, is_airborne, kind
from .survey import Survey

TEMPOS = (0.5, 1.5)  # the playback speeds within which a clip still looks natural
_PAUSE = 1.0  # seconds of a stop on the way, so that it reads as one
_END_PAUSE = 0.5  # seconds of a stop at either end, where it only frames the motion
_SETTING_OFF = 0.8  # seconds that slowing down and setting off add to each stop

_TOO_FAR_RETIMED, _NEAREST_TIME = "The clips cannot go that", "The nearest that the clips come to"


@dataclass(frozen=True)
class Stop:
    """A state that goes nowhere: the figure stops for it."""

    share: float
    """The share of the path at which it comes."""
    label: int
    seconds: float
    """Its duration. An act ignores this, and plays through."""
    shuffle: float = 0.0
    """The seconds of it in which the figure takes small steps, to turn on the spot."""


@dataclass
class Itinerary:
    """The gaits and stops along a path, in order."""

    gaits: list[tuple[float, int]] = field(default_factory=list)
    """The share of the path at which each gait begins, and its label."""
    stops: list[Stop] = field(default_factory=list)

    @classmethod
    def of(
        cls, graph: Graph, labels: list[int], shares: list[float | None], speed: float | None
    ) -> Itinerary:
        """Sort the states into gaits and stops.

        Without shares, the gaits divide the path evenly, and stops come between them.
        """
        is_gait = Survey.of(graph).is_travelling[labels]
        if None in shares:
            evenly = (np.cumsum(is_gait) - is_gait) / max(is_gait.sum(), 1)
            if not is_gait.any():
                evenly = np.linspace(1, 0, len(labels))[::-1]
            shares = [evenly[i] if given is None else given for i, given in enumerate(shares)]
        itinerary = cls()
        for index in np.argsort(np.array(shares, float), kind="stable"):
            share, label = float(shares[index] or 0), labels[index]
            if is_gait[index]:
                itinerary.gaits.append((share, label))
            else:
                pause = _PAUSE if 0 < share < 1 else _END_PAUSE
                itinerary.stops.append(Stop(share, label, pause))
        itinerary.gaits = itinerary.gaits or [(0.0, _gait_for(graph, speed))]
        return itinerary

    def jumps_in_passing(self, graph: Graph) -> list[Stop]:
        """List the jumps that need no stop: those on the way, at which nothing else stops."""
        jumps = [x for x in self.stops if is_airborne(kind(graph.states[x.label]))]
        taken = {0, 1, *(stop.share for stop in self.stops if stop not in jumps)}
        return [stop for stop in jumps if stop.share not in taken]

    def delayed(self, seconds: float) -> Itinerary:
        """Lengthen the stop at the start, if there is one."""
        stops = [replace(x, seconds=x.seconds + seconds * (x.share == 0)) for x in self.stops[:1]]
        return Itinerary(self.gaits, stops + self.stops[1:])

    def stand_at_both_ends(self, idle: int, leaving: float, arriving: float) -> None:
        """Add idles at both ends, with `leaving` and `arriving` seconds of turning in place."""
        before = [stop for stop in self.stops if stop.share == 0]
        between = [stop for stop in self.stops if 0 < stop.share < 1]
        after = [stop for stop in self.stops if stop.share == 1]
        if leaving:
            before.append(Stop(0.0, idle, leaving + _END_PAUSE / 2, leaving))
        if arriving:
            after.insert(0, Stop(1.0, idle, arriving + _END_PAUSE, arriving))
        if not after or after[-1].label != idle:
            after.append(Stop(1.0, idle, _END_PAUSE))
        self.stops = [*(before or [Stop(0.0, idle, _END_PAUSE)]), *between, *after]


@dataclass(frozen=True)
class Timing:
    """The result's frame rate, and a speed or a duration. With neither, clips keep their pace."""

    rate: float
    speed: float | None
    duration: float | None

    def speed_over(self, length: float, stops: Sequence[Stop] = ()) -> float | None:
        """Return the speed that is wanted over `length` metres, allowing for the stops."""
        if not self.duration:
            return self.speed
        standing = sum(stop.seconds + _SETTING_OFF for stop in stops)
        return length / max(self.duration - standing, self.duration / 2)

    def nearest(self, seconds: float, own_speed: float) -> tuple[float, list[str]]:
        """Find the possible duration nearest to the wish, for a motion of `seconds`.

        A warning comes with it if the clips cannot be retimed so far.
        """
        tempo = seconds / self.duration if self.duration else (self.speed or own_speed) / own_speed
        possible = float(np.clip(tempo, *TEMPOS))
        if abs(possible / tempo - 1) < 0.01:
            return seconds / tempo, []
        word, other = ("fast", "faster") if tempo > 1 else ("slowly", "slower")
        return seconds / possible, [
            f"{_TOO_FAR_RETIMED} {word}: the result takes {seconds / possible:.1f} s, at"
            f" {own_speed * possible:.2f} m/s. Choose a {other} state, or add a {other} clip."
        ]


def missed_time(wanted: float, seconds: float) -> str:
    """Word the warning for a result that lasts other `seconds` than were `wanted`."""
    return f"{_NEAREST_TIME} {wanted:g} s is {seconds:.1f} s."


def is_about_the_time(warning: str) -> bool:
    """Tell whether a warning says that the clips could not be retimed as far as was asked."""
    return warning.startswith((_TOO_FAR_RETIMED, _NEAREST_TIME))


def _gait_for(graph: Graph, speed: float | None) -> int:
    """Choose the walk, unless another of the usual paces is nearer to `speed`."""
    survey = Survey.of(graph)
    options = np.flatnonzero(survey.is_travelling)
    if not len(options):
        raise WindedError(
            f"No state of the graph travels ({listing(graph.states)}); add a clip that walks or"
            " runs."
        )
    ranks = [
        (
            not graph.is_in_main(label),
            graph.states[label] not in PACES,
            abs(np.angle(survey.pace[label] / FORWARD)) > 1,
            abs(np.log(abs(survey.pace[label]) / speed)) if speed else graph.states[label] != WALK,
            abs(survey.pace[label]),
        )
        for label in options
    ]
    return int(options[ranks.index(min(ranks))])
