"""Frame rates as files store them."""

from __future__ import annotations


def usual_rate(rate: float) -> float:
    """Files round their times: 0.0083333 s a frame means 120 fps, and 0.033367 s means 29.97."""
    nearest = min((round(rate), round(rate * 1.001) / 1.001), key=lambda usual: abs(usual - rate))
    return float(nearest) if abs(nearest - rate) < 5e-4 * rate else rate
