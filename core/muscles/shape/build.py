"""How thick each station is drawn in the stance: as bellies, tendons and sheets, or as a thin line.

The figures were chosen by eye, against anatomical drawings. Only fans are known by their names. All
else follows from a line's force and its way past the joints, so any set of lines gets flesh.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from ... import signals
from ...arrays import TINY, Array, X, Z, cross, dot, norm, unit
from ...body.segments import SIDES
from .. import parts
from .strands import Strands


class Fan(NamedTuple):
    """A muscle of several lines, which are drawn as one sheet. Lengths are in metres."""

    thickness: float
    lift: float
    """How far its middle lies outward of its lines, which decides what covers what."""
    belly: tuple[float, float] = (0.0, 0.88)
    """The shares of the way between which it is flesh."""
    hem: float = 0.012
    """How far it reaches beyond its outermost lines."""
    bands: tuple[float, ...] = ()
    """The shares of the way at which tendon crosses it."""


FANS = {
    "Pectoralis major": Fan(0.026, 0.010, (-0.12, 0.92), 0.018),
    "Latissimus dorsi": Fan(0.014, 0.012, (0.1, 0.93), 0.016),
    "Trapezius": Fan(0.016, 0.016, (0.0, 0.97)),
    "Deltoid": Fan(0.024, 0.008, (-0.05, 0.97)),
    "Rectus abdominis": Fan(0.024, 0.008, (0.0, 1.08), 0.016, (0.42, 0.62, 0.81)),
    "External oblique": Fan(0.012, 0.005, (-0.1, 0.9), 0.02),
    "Internal oblique": Fan(0.007, -0.008, (0.0, 0.7)),
    "Serratus anterior": Fan(0.010, -0.002, (0.0, 1.0)),
    "Rhomboid": Fan(0.008, 0.0, (0.05, 1.0)),
    "Infraspinatus": Fan(0.016, 0.0, (0.0, 0.8)),
    "Subscapularis": Fan(0.012, -0.002, (0.0, 0.8)),
    "Gluteus maximus": Fan(0.040, 0.012, (-0.05, 0.9), 0.018),
    "Gluteus medius": Fan(0.022, 0.002, (-0.05, 0.85)),
    "Gluteus minimus": Fan(0.012, -0.002, (0.0, 0.85)),
    "Adductor magnus": Fan(0.030, 0.0, (0.0, 0.95)),
}

_FORCE = 700.0  # newtons, of a line with these two radii
_LINE_RADIUS, _BELLY_RADIUS = 0.006, 0.0155  # metres
_LINE_ENDS = 0.35  # of a thin line's radius
_TENDON = 0.24  # of the belly's radius
_FLATTENING = 1.2  # bellies are this much wider than round, and as much thinner
_STOUTEST = 0.13  # of a line's length: the radius of a short, strong muscle
_BELLY = 0.02, 0.93
# Metres before a joint at which a line that comes from afar has turned to tendon.
_TENDONS = {"forearm": 0.03, "hand": 0.06, "shin": 0.05, "foot": 0.11}
_COVER = 0.01  # metres
_OVERLAP = 0.72  # of the way to a sheet's next line: over half, so that the grooves are shallow


@dataclass(frozen=True, eq=False)
class Build:
    """Each station's cross-section in the stance, in the rig's units."""

    across: Array
    """The direction of its width, `(stations, 3)`. With the line's, that gives the outward one."""
    widths: Array
    """Half of its width, or the hem of a sheet."""
    heights: Array
    """Half of its thickness."""
    lifts: Array
    """How far outward of the line it lies."""
    covers: Array
    """The room that it leaves beneath the skin, for the muscles that lie over it."""
    paleness: Array
    """From 0 for flesh to 1 for tendon."""
    neighbours: Array
    """The places to its left and right in its sheet, as fractional stations; else its own."""
    spread: Array
    """The share of the way to those that it covers."""
    is_flesh: bool = True
    """Whether it has round bends, and keeps its volume."""


def thin_lines(strands: Strands, thickness: float = 1.0) -> Build:
    """Make round lines, thin enough to tell apart, and thicker the stronger they are."""
    radii = np.clip(_strengths(strands) ** 0.4, 0.45, 1.8) * _LINE_RADIUS * thickness
    radii *= _LINE_ENDS + (1 - _LINE_ENDS) * np.sin(np.pi * strands.along)
    radii /= strands.tracer.muscles.binding.metres
    none = np.zeros(len(strands))
    return Build(
        _across(strands), radii, radii, none, none, none, _alone(strands), none, is_flesh=False
    )


def anatomy(strands: Strands, thickness: float = 1.0) -> Build:
    """Make bellies between pale tendons, and join the lines of each fan into a sheet."""
    across, girths, lines = _across(strands), _girths(strands) * thickness, strands.lines
    radii = _BELLY_RADIUS * _strengths(strands) ** 0.36 * girths
    radii = np.minimum(radii, _STOUTEST * thickness * strands.lengths[lines])
    fullness = _fullness(strands.along, _BELLY[0], _belly_ends(strands)[lines])
    radii *= _TENDON + (1 - _TENDON) * fullness
    widths, heights = radii * _FLATTENING, radii / _FLATTENING
    lifts = -heights * _is_on_trunk(strands)  # where the sheets lie over all else
    neighbours, spread = _alone(strands), 0 * radii
    for (name, fan), side in product(FANS.items(), SIDES):
        if len(members := _members(strands, across, name, side)) < 2:
            continue
        own = np.concatenate(members)
        along, size = strands.along[own], girths[own]
        fullness[own] = _fullness(along, *fan.belly) ** 0.7 * _between_bands(along, fan.bands)
        heights[own] = fan.thickness / 2 * size * (0.12 + 0.88 * fullness[own])
        widths[own] = fan.hem * size * (0.4 + 0.6 * _fullness(along, *fan.belly))
        lifts[own] = fan.lift * size * (1 - signals.eased(along, (0.7, 1.0)) * (fan.belly[1] < 1))
        spread[own] = _OVERLAP
        for left, right in pairwise(members):
            neighbours[right, 0] = np.interp(strands.along[right], strands.along[left], left)
            neighbours[left, 1] = np.interp(strands.along[left], strands.along[right], right)
    paleness = 1 - signals.eased(fullness, (0.1, 0.45))
    covers = _COVER * girths * (lifts < 0)
    return Build(across, widths, heights, lifts, covers, paleness, neighbours, spread)


def _alone(strands: Strands) -> Array:
    return np.arange(len(strands), dtype=float)[:, None].repeat(2, axis=1)


def _fullness(along: Array, start: Array | float, end: Array | float) -> Array:
    """Shape a belly, from 0 at `start` and `end` to 1 between them."""
    share = np.clip((along - start) / (end - start), 0, 1)
    return (4 * share * (1 - share)) ** 0.8


def _between_bands(along: Array, bands: tuple[float, ...]) -> Array:
    """Return 0 at the station of each line that is nearest to a band, and 1 elsewhere."""
    gaps = np.abs(along[:, None] - bands).min(axis=1, initial=1)
    is_nearest = (gaps <= np.roll(gaps, 1)) & (gaps < np.roll(gaps, -1)) & (gaps < 0.1)
    return 1.0 - 0.75 * is_nearest


def _belly_ends(strands: Strands) -> Array:
    """Find where each line comes up to an elbow, a wrist, a knee or an ankle."""
    binding, ends = strands.tracer.muscles.binding, np.full(len(strands.counts), _BELLY[1])
    for (kind, reach), side in product(_TENDONS.items(), SIDES):
        gaps = norm(strands.standing - binding.joints[f"{kind}.{side}"])
        gaps /= reach * parts.girth(binding, f"{kind}.{side}")
        is_tendon = (gaps < 1) & (gaps[strands.firsts] > 1.5)[strands.lines]
        is_tendon &= _is_on(strands, kind, side)
        np.minimum.at(ends, strands.lines[is_tendon], np.maximum(strands.along[is_tendon], 0.3))
    return ends


def _is_on(strands: Strands, kind: str, side: str) -> Array:
    """Tell which stations are of a line that reaches the segment `kind`."""
    return strands.totals((strands.segments == f"{kind}.{side}").any(axis=1) * 1) > 0


def _members(strands: Strands, across: Array, name: str, side: str) -> list[Array]:
    """List the stations of each line of a fan, from its left to its right."""
    names = strands.tracer.names
    lines = [i for i, own in enumerate(names) if own.startswith(name) and own.endswith(f".{side}")]
    members = [np.flatnonzero(strands.lines == line) for line in lines]
    halves = [own[: len(own) // 2 + 1] for own in members]
    rightward = sum(across[half].mean(axis=0) for half in halves)
    places = [strands.standing[half].mean(axis=0) @ rightward for half in halves]
    return [members[index] for index in np.argsort(places)]


def _across(strands: Strands) -> Array:
    """Find the direction across each line that lies along the body's surface."""
    binding, segments = strands.tracer.muscles.binding, strands.segments
    chest = np.array(binding.parts["chest"].origin)
    # The top of the axis that each segment's lines lie round.
    tops = np.array([binding.joints[name] for name in segments.ravel()]).reshape(-1, 2, 3)
    tops[_of_trunk(segments)] = chest * (1, 1, 0.85)
    tops[segments == "head"] = binding.parts["head"].origin
    away = strands.standing[:, None] - tops
    away -= Z * np.minimum(away[..., 2:], 0) + X * away * 0.5 * _of_trunk(segments)[..., None]
    outward = np.einsum("sk,skd->sd", strands.weights, unit(away))
    tangents = strands.tangents(strands.standing)
    across = cross(outward, tangents) + 1e-3 * (X + Z)
    for _ in range(3):  # where a line runs outward, its neighbours decide
        across = (across + across[strands.before] + across[strands.after]) / 3
    return unit(across - dot(across, tangents)[:, None] * tangents)


def _of_trunk(segments: Array) -> Array:
    return np.isin(segments, ("pelvis", "spine", "chest", "clavicle.L", "clavicle.R"))


def _is_on_trunk(strands: Strands) -> Array:
    """Tell which stations are of a line that never leaves the trunk."""
    return strands.totals(~_of_trunk(strands.segments).all(axis=1) * 1) == 0


def _strengths(strands: Strands) -> Array:
    forces = np.array([muscle.force for muscle in strands.tracer.muscles.muscles])
    return forces[strands.lines] / _FORCE + TINY


def _girths(strands: Strands) -> Array:
    """Return the rig's units for a metre of the atlas's girth, along each line."""
    binding = strands.tracer.muscles.binding
    girths = np.array([parts.girth(binding, point.part or "pelvis") for point in strands.points])
    return strands.totals(girths[strands.between[:, 0]]) / strands.counts[strands.lines]
