"""Frame rates as files store them."""

from __future__ import annotations


def usual_rate(rate: float) -> float:
    """Snap a rate from rounded times to a whole or NTSC one: 0.033367 s a frame is 29.97 fps."""
    nearest = min((round(rate), round(rate * 1.001) / 1.001), key=lambda usual: abs(usual - rate))
    return float(nearest) if abs(nearest - rate) < 5e-4 * rate else rate
