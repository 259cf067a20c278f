"""Inferring a sensor's unit from gravity, which is what a second's readings average to."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, norm
from ...errors import WindedError, listing
from ...signals import moving_average
from ..placement import ONE_G
from .columns import SensorTrack

_UNITS = (1.0, ONE_G, ONE_G / 1000)  # m/s², g and mg
_LEAST_GRAVITY = 0.35 * ONE_G  # m/s²; a smaller average has had gravity removed
_MOST_GRAVITY = 3 * ONE_G  # m/s²; a larger average is in another unit
_LEAST_STEADY_SHARE = 0.4  # of the readings' size; a smaller average is not mostly gravity
_LARGEST_READING = 1e6  # in any of the units; a larger value is no acceleration


def units_of(
    tracks: list[SensorTrack], readings: list[Array], rate: float, warnings: list[str]
) -> Array:
    """Return each track's unit in m/s². The tracks of one file share a unit.

    `readings` are the tracks' values without gaps.
    """
    for track, values in zip(tracks, readings, strict=True):
        if np.abs(values).max() > _LARGEST_READING:
            raise WindedError(
                f"'{track.name}' has a reading of {np.abs(values).max():.3g}, which is no"
                " acceleration; remove it, or check the columns."
            )
    averaged = [norm(moving_average(values, round(rate / 2))) for values in readings]
    steady = np.array([np.quantile(sizes, 0.75) for sizes in averaged])
    whole = np.array([np.median(norm(values)) for values in readings])
    names = np.array([track.name for track in tracks])
    evident = [
        t.unit or _evident_unit(t.name, steady[names == t.name], whole[names == t.name])
        for t in tracks
    ]
    # A swinging arm can cancel gravity for a whole take. The other sensors then tell its unit.
    usual = next(filter(None, evident), 1.0)
    units = np.array([unit or usual for unit in evident])
    steady, whole = steady * units, whole * units
    is_swung = (whole > 0.7 * ONE_G) & (steady > _LEAST_GRAVITY).any()
    lacking = ((steady < _LEAST_GRAVITY) & ~is_swung) | [track.lacks_gravity for track in tracks]
    if lacking.any():
        warnings.append(
            f"Gravity is missing from {_quoted(names[lacking])}, which hides how the limbs are"
            " held; record with it, as phyphox's 'Acceleration with g' does, and check the unit."
        )
    if (heavy := steady > 2 * _MOST_GRAVITY).any():
        warnings.append(
            f"Gravity comes to {steady.max():.0f} m/s² in {_quoted(names[heavy])}; check the unit"
            " in the columns' titles."
        )
    return units


def _evident_unit(name: str, steady: Array, whole: Array) -> float | None:
    """Find the unit in which a file's averaged readings are about 1 g, if they show one."""
    level = np.median(steady)
    unit = next((u for u in _UNITS if _LEAST_GRAVITY < level * u < _MOST_GRAVITY), None)
    if unit is None and level > _MOST_GRAVITY:
        raise WindedError(
            f"'{name}' reads about {level:.4g} at rest, which is neither g nor m/s²; convert it."
        )
    is_steady = level > _LEAST_STEADY_SHARE * np.median(whole)
    return unit if is_steady or unit == _UNITS[-1] else None


def _quoted(names: Array) -> str:
    return listing(f"'{name}'" for name in dict.fromkeys(names))
