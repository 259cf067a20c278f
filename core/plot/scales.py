"""Colour maps: colours that stand for values."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array


@dataclass(frozen=True)
class Scale:
    """A colour map, with the title and labels of its legend."""

    title: str
    labels: tuple[str, ...]
    stops: tuple[tuple[float, float, float], ...]
    """Linear RGB colours, at even steps from `lowest` to `highest`."""
    lowest: float = 0.0
    highest: float = 1.0

    def __call__(self, values: Array) -> Array:
        return self.ramp((values - self.lowest) / (self.highest - self.lowest))

    def ramp(self, shares: Array) -> Array:
        """Map shares from 0 to 1 onto opaque colours `(n, 4)`."""
        steps = np.linspace(0, 1, len(self.stops))
        channels = [np.interp(shares, steps, channel) for channel in zip(*self.stops, strict=True)]
        return np.stack([*channels, np.ones(len(shares))], axis=-1)


def to_srgb(colours: Array) -> Array:
    """Convert linear colours `(n, 4)` to sRGB, as images and the built-in shaders take them."""
    linear = colours[:, :3]
    curved = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.hstack([curved, colours[:, 3:]]).astype("f4")
