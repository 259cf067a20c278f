"""The ground's heights along a path: its slopes, its stairs, and what is too steep to walk."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import signals
from ..arrays import Array, Z
from ..contact.ground import Ground
from ..errors import WindedError
from ..motion.root_motion import distances_along, in_space

HIGHEST_RISER = 0.5
STEEPEST = np.radians(45)

_SPACING = 0.02
_CRACK = 0.06  # either side: a narrower gap, as between planks, is stepped over
_HEADROOM = 1.2  # a surface that is lower overhead is in the way, and no ceiling
_WAIST = 0.9  # the height at which a wall stops a walker
_BASE = 0.3  # either side, over which a slope is measured
_LONG_BASE = 0.55  # the same for judging it, so that one high step is no cliff
_LEAST_RISER = 0.05


@dataclass(frozen=True, eq=False)
class Profile:
    """Evenly spaced points of a path, and the level that a walker gets to at each."""

    distances: Array
    points: Array
    levels: Array
    """NaN where there is no ground."""
    is_blocked: Array
    """Whether there is a wall, or ground that is higher than a step or hangs low overhead."""
    size: float

    @classmethod
    def along(cls, ground: Ground, path: Array, height: float, size: float) -> Profile:
        """Follow a path from the surface that is nearest to `height` at its start."""
        marks = distances_along(path)
        distances = np.linspace(0, marks[-1] + 1e-6, int(marks[-1] / (_SPACING * size)) + 2)
        points = np.interp(distances, marks, path)
        owners, heights = ground.hits(points)
        order = np.lexsort([heights, owners])
        stacks = np.split(heights[order], np.searchsorted(owners[order], np.arange(1, len(points))))
        levels, is_blocked = np.full(len(points), np.nan), np.zeros(len(points), bool)
        level, crack = None, round(_CRACK / _SPACING)
        for row, stack in enumerate(each.tolist() for each in stacks):
            if level is None and stack:
                level = min(stack, key=lambda own: abs(own - height))
            if level is not None:
                top = level + HIGHEST_RISER * size
                under = [own for own in stack if own <= top]
                over = stack[len(under) :]
                is_blocked[row] = bool(over) and (not under or over[0] < level + _HEADROOM * size)
                levels[row] = under[-1] if under else np.nan
                # What shows through a crack is not the level that is walked on.
                recent = levels[max(row - 2 * crack, 0) : row + 1]
                level = np.fmax.reduce(recent) if under else level
        rim = 2 * crack + 1  # or the ends would be closed up to height 0
        closed = np.pad(np.nan_to_num(levels, nan=-1e9), rim, "edge")
        closed = signals.closed(closed, crack)[rim:-rim]
        waists = in_space(points) + np.outer(closed + _WAIST * size, Z)
        is_blocked[1:] |= ground.walls_between(waists) & (closed[1:] > -1e9) & (closed[:-1] > -1e9)
        return cls(distances, points, np.where(closed > -1e9, closed, np.nan), is_blocked, size)

    def at(self, distances: Array) -> Array:
        return np.interp(distances, self.distances, self.levels)

    @cached_property
    def grades(self) -> Array:
        """The rise over the run, with the treads of stairs smoothed out."""
        return self._grades(_BASE)

    @cached_property
    def treads(self) -> Array:
        """The way from the last riser to the next. It is infinite where either is lacking."""
        is_rising = abs(np.diff(self.levels)) > _LEAST_RISER * self.size
        risers = self.distances[1:][is_rising & np.diff(is_rising, prepend=False)]
        gaps = np.diff(np.r_[-np.inf, risers, np.inf])
        return gaps[np.searchsorted(risers, self.distances)]

    @cached_property
    def is_too_steep(self) -> Array:
        is_sheer = abs(np.diff(self.levels, prepend=self.levels[0])) > HIGHEST_RISER * self.size
        is_steep = abs(self._grades(_LONG_BASE)) > np.tan(STEEPEST)
        return self.is_blocked | is_sheer | is_steep

    def check(self) -> None:
        """Refuse a path that cannot be walked, naming the first place where it cannot."""
        if not (is_bad := self.is_too_steep | np.isnan(self.levels)).any():
            return
        row = int(is_bad.argmax())
        point = self.points[row]
        place = f"at x {point.real:z.2f}, y {point.imag:z.2f}, {self.distances[row]:.1f} m along"
        if not self.is_too_steep[row]:
            raise WindedError(f"There is no ground {place}; extend the ground, or move the path.")
        raise WindedError(
            f"The ground is too steep {place}: this character takes slopes of up to"
            f" {np.degrees(STEEPEST):.0f}° and steps of up to {HIGHEST_RISER * self.size:.2f} m."
            " Lead the path round it, or add stairs."
        )

    def _grades(self, base: float) -> Array:
        if self.distances[-1] < base * self.size:
            return np.zeros(len(self.levels))
        rises = np.nan_to_num(np.gradient(self.levels, self.distances))
        return signals.local_mean(rises, round(base / _SPACING))
