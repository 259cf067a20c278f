"""A recording's unit, up axis and handedness. What a file declares is checked against the body."""

from __future__ import annotations

import math
from numbers import Real

import numpy as np

from ..arrays import TINY, Array, Y, Z, dot, unit
from ..errors import WindedError, unknown
from ..skeleton import stance
from . import gaps
from .cloud import Cloud
from .trunk import place_pelvis

UNITS = {"mm": 0.001, "m": 1.0, "cm": 0.01, "in": 0.0254, "dm": 0.1, "ft": 0.3048}
"""Each unit's length in metres, the likeliest first."""
_HUMAN_HEIGHTS = (0.7, 2.5)  # metres: a unit that gives another height is in doubt
_NEAR_FLOOR = 0.25  # metres: a lowest marker this near zero shows where the floor is
_CLEAR_LEAD = 0.08  # metres, summed over the parts that lie ahead of the body
_SPELLINGS = {"mil": "mm", "met": "m", "cen": "cm", "inc": "in", "fee": "ft", "foo": "ft"}


def choose_unit(cloud: Cloud, declared: str, given: float | None) -> tuple[float, list[str]]:
    """Choose the file's unit in metres, with a warning if it is in doubt."""
    if given is not None:
        if not (isinstance(given, Real) and 1e-9 < given < 1e9):
            raise WindedError(
                f"The unit must be a positive length in metres, not {given!r}; use 0.001 for mm."
            )
        height = cloud.stature * given
        doubt = f"A unit of {given:g} m makes the person about {height:.3g} m tall; check it."
        return float(given), [] if _is_human(height) else [doubt]
    name = declared.lower()
    stated = UNITS.get(_SPELLINGS.get(name[:3], name), math.nan)
    if _is_human(cloud.stature * stated):
        return stated, []
    fitting = (size for size in UNITS.values() if _is_human(cloud.stature * size))
    size = next(fitting, stance.likely_unit(cloud.stature))
    doubt = (
        f"The file's unit, {declared}, would make the person {cloud.stature * stated:.3g} m tall"
        if stated > TINY
        else "The file names no known unit"
    )
    return size, [
        f"{doubt}, so a unit was taken as {size:g} m, for a height of about"
        f" {cloud.stature * size:.2f} m; give the unit if that is wrong."
    ]


def choose_up_axis(cloud: Cloud, declared: str, given: str) -> str:
    """Choose the axis along which the body stands, unless it lies on a likely axis's floor.

    `cloud` is in metres. Files declare their screen's axes, which often are not the room's.
    """
    if (name := str(given).strip().upper().lstrip("+")) != "AUTO":
        if name not in stance.AXES:
            raise unknown("up axis", given, ["auto", *stance.AXES])
        return name
    lengthwise = _lengthwise(cloud)
    standing = stance.nearest_axis(np.nan_to_num(lengthwise).sum(axis=0))
    likely = [axis for axis in (declared.upper().lstrip("+"), "Z", "Y") if axis in stance.AXES]
    if standing in ("Z", likely[0]):  # perhaps on a step, or a treadmill
        return standing
    floors = (axis for axis in (standing, *likely) if _has_floor(cloud, axis))
    return next(floors, standing)


def is_mirrored(cloud: Cloud) -> bool:
    """Whether left-handed axes, or labels on the wrong sides, turn the pelvis upside down."""
    if cloud.turns:  # rotations cannot be mirrored
        return False
    if cloud.has_centres:  # which cannot turn it over, but make toes, knees and nose point back
        leads = [cloud["nose"] - cloud.middle("shoulder")]
        for side in "LR":
            hip, knee, ankle, toe, tip = cloud.on(side, "hip knee ankle toe foot_inner")
            leads += [knee - (hip + ankle) / 2, toe - ankle, tip - ankle]
        back = place_pelvis(cloud).axis(Y)
        return bool(np.nansum([gaps.typical(dot(lead, back)) for lead in leads]) > _CLEAR_LEAD)
    return gaps.typical(dot(place_pelvis(cloud).axis(Z), _lengthwise(cloud))) < -0.3


def _is_human(height: float) -> bool:
    return _HUMAN_HEIGHTS[0] <= height <= _HUMAN_HEIGHTS[1]


def _lengthwise(cloud: Cloud) -> Array:
    """The direction from the feet to the head, in each frame."""
    waist = cloud.middle("hip" if cloud.has_centres else "pelvis_front")
    tops = ("neck_back", "shoulder.L", "shoulder.R")
    parts = [cloud[name] - waist for name in tops] + [waist - cloud[f"ankle.{s}"] for s in "LR"]
    total = np.nansum(parts, axis=0)
    return np.where(total.any(axis=1, keepdims=True), unit(total), np.nan)


def _has_floor(cloud: Cloud, axis: str) -> bool:
    """Whether the body's lowest marker stays about at zero."""
    heights = np.array([path @ stance.AXES[axis] for path in cloud.paths.values()])
    return gaps.typical(np.abs(np.fmin.reduce(heights))) < _NEAR_FLOOR
