"""The props in `Settings`, as arrays over frames."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...arrays import Array
from ...signals import smoothstep
from ..restore.pins import HandPin
from ..settings import Settings, props
from ..settings.values import Keyed, at_frames
from .conditions import LIMBS

_EASE_SECONDS = 0.25


@dataclass(frozen=True)
class Staging:
    """What the scene says of props, at `frames`."""

    frames: Array
    rate: float
    curves: Mapping[str, Array] = field(default_factory=dict)
    """The keys on the panel, by data path."""
    targets: Mapping[str, tuple[Array, Array]] = field(default_factory=dict)
    """The places and rotations of the objects that hands are pinned to, by name."""

    def __getitem__(self, rows: slice | Array) -> Staging:
        return replace(
            self,
            frames=self.frames[rows],
            curves={path: values[rows] for path, values in self.curves.items()},
            targets={name: (at[rows], turn[rows]) for name, (at, turn) in self.targets.items()},
        )

    def masses(self, settings: Settings) -> Array | None:
        """`(frames, 3)` kg, by `loads.PLACES`."""
        each = [
            np.outer(self._during(load, "mass", props.HEAVIEST), props.SHARES[load["at"]])
            for load in settings.loads
        ]
        return np.sum(each, axis=0) if each else None

    def influence(self, settings: Settings) -> Array | None:
        """`(frames, limbs)`, or None where all have their full share."""
        shares = np.column_stack([self._keyed(settings.influence[limb], 1.0) for limb in LIMBS])
        return None if (shares == 1).all() else shares

    def pins(self, settings: Settings) -> list[HandPin]:
        return [
            HandPin(
                side, self._during(pin, "weight", 1.0), self.targets.get(pin["target"]), pin["snap"]
            )
            for pin in settings.pins
            for side, is_pinned in enumerate(props.HANDS[pin["hand"]])
            if is_pinned
        ]

    def notes(self, settings: Settings) -> list[str]:
        """A warning for each load or pin whose frames the bake never gets to."""
        first, last = self.frames.min(), self.frames.max()
        return [
            f"A {kind} on frames {span[0]:g} to {span[1]:g} lies outside the baked frames,"
            f" {first:g} to {last:g}."
            for kind, entries in (("load", settings.loads), ("pin", settings.pins))
            for entry in entries
            if (span := entry["frames"]) and (span[1] < first or span[0] > last)
        ]

    def _keyed(self, value: Keyed, highest: float) -> Array:
        return np.clip(np.nan_to_num(at_frames(value, self.frames, self.curves)), 0, highest)

    def _during(self, entry: props.Entry, name: str, highest: float) -> Array:
        """In full on all of the entry's frames, and eased before and after them."""
        values = self._keyed(entry[name], highest)
        if entry["frames"] is None:
            return values
        outside = np.maximum(entry["frames"][0] - self.frames, self.frames - entry["frames"][1])
        step = np.abs(np.diff(self.frames[:2])).sum() or 1.0
        return values * smoothstep(1 - outside / (_EASE_SECONDS * self.rate * step))


def frames_named(settings: Settings) -> list[float]:
    """The last frame of each range, and of each value's keys."""
    entries = (*settings.loads, *settings.pins)
    values = [*settings.influence.values(), *(e.get("mass", e.get("weight")) for e in entries)]
    ends = [entry["frames"][1] for entry in entries if entry["frames"]]
    return ends + [value[-1][0] for value in values if isinstance(value, list)]
