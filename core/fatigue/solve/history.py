"""How each joint fared through a clip: what the colours, the curves and the readouts show."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Array
from ...body.segments import ALL_JOINTS, ALL_REGIONS
from ...plot.charts import Panel, Series, line_chart
from ...plot.drawing import Drawing
from ...plot.style import INK, SERIES
from ..model import endurance
from ..settings import JOINT_NAMES
from .kinetics import RATE

if TYPE_CHECKING:
    from .analysis import Analysis

_FIRST_OF_EACH = [ALL_JOINTS.index(joint) for joint in JOINT_NAMES]
_REGIONS = tuple(dict.fromkeys(ALL_REGIONS))
_PARTS = {
    "arms and neck": ("neck", "shoulder", "elbow", "wrist"),
    "trunk and legs": ("trunk", "hip", "knee", "ankle"),
}


@dataclass(frozen=True, eq=False)
class History:
    """The joints' states, `(frames, joints)` by `JOINT_NAMES`. The trunk is as its worse half."""

    frames: Array
    """The action's frames, at the solver's rate."""
    load: Array
    """The effort, as a share of a fresh joint's strength."""
    fatigue: Array
    capacity: Array
    exertion: Array
    time_to_exhaustion: Array
    """Each joint's seconds from the clip's start, if it is repeated; inf for never."""
    bones: list[tuple[str, bool]]
    """The bone that each joint is on, and whether it is at the tip of that."""

    @classmethod
    def of(cls, analysis: Analysis, frames: Array, bones: list[tuple[str, bool]]) -> History:
        """Sum up an analysis, whose motion has these `frames`."""

        def worst(values: Array, choose: np.ufunc = np.maximum) -> Array:
            return choose.reduceat(values, _FIRST_OF_EACH, axis=-1)

        seconds = endurance.time_to_exhaustion(
            analysis.effort, RATE, ALL_REGIONS, float(analysis.floor[0]), analysis.fatigued[0]
        )
        return cls(
            analysis.kinetics.at_solver(frames),
            worst(analysis.effort),
            worst(analysis.fatigued),
            worst(analysis.capacity, np.minimum),
            analysis.exertion,
            worst(seconds, np.minimum),
            bones,
        )

    @property
    def times(self) -> Array:
        return np.arange(len(self.frames)) / RATE

    def capacity_at(self, frame: float) -> Array:
        return self.capacity[min(np.searchsorted(self.frames, frame), len(self.frames) - 1)]

    def chart(self, title: str) -> Drawing:
        def percent(
            values: Array, regions: tuple[str, ...], with_times: bool = False
        ) -> list[Series]:
            series = []
            for column, joint in enumerate(JOINT_NAMES):
                region, _, side = joint.partition(".")
                if region in regions:
                    name = f"{region.title()} {side}".strip()
                    if with_times:
                        name += f": {endurance.in_words(self.time_to_exhaustion[column])}"
                    colour = SERIES[_REGIONS.index(region)]
                    series.append(Series(name, 100 * values[:, column], colour, side == "R"))
            return series

        loads = [
            Panel(f"Load on the {part}, % of fresh strength", percent(self.load, regions), (0,))
            for part, regions in _PARTS.items()
        ]
        fatigue = percent(self.fatigue, _REGIONS, with_times=True)
        least = 100 * float(self.fatigue.min())
        panels = [
            Panel("Fatigue, %, and each joint's time to exhaustion", fatigue, (least, least + 5)),
            *loads,
            Panel("Exertion, %", [Series("Exertion", 100 * self.exertion, INK)], (0, 100)),
        ]
        return line_chart(title, self.frames, "Frame", panels)
