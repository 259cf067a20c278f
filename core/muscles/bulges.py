"""Shape the bulges of the large muscles on any skin, and find how far each swells in a clip.

A bulge pushes the skin away from the middle of its limb, or of the trunk. It depends on a vertex's
place and skin weights alone, and never on normals or faces, so split seams stay closed.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, norm
from ..body.model import Physique
from ..body.segments import SIDES
from ..progress import finish
from ..skeleton.roles import both_sides
from ..skeleton.skeleton import Skeleton
from . import effort, parts, postures
from .model import Binding, MuscleSet
from .moments import MomentArmSolver

LIMBS = ("trunk", "arm.L", "arm.R", "leg.L", "leg.R")
"""The columns of a skin's shares."""


class Lobe(NamedTuple):
    """An oval mound on a part's skin, in the atlas's metres and in degrees round the part."""

    part: str
    height: float
    half_height: float
    angle: float
    """0 is the front, 90 the outside and 180 the back."""
    half_angle: float
    rise: float
    """At its middle, as a share of the skin's distance from the axis."""


@dataclass(frozen=True)
class Region:
    """A large muscle, as it shows on one side of the body or on both."""

    name: str
    lines: tuple[str, ...]
    """How the names of its lines in the atlas start."""
    shortening: float
    """The share of their length that they lose when fully contracted."""
    lobes: tuple[Lobe, ...]
    side: str = ""


def _sided(name: str, lines: str, shortening: float, *lobes: Lobe) -> list[Region]:
    starts = tuple(lines.split(", "))
    return [Region(f"{name}.{side}", starts, shortening, lobes, side) for side in SIDES]


# Placed by a language model from general anatomy, and adjusted against renders.
REGIONS = (
    *_sided("Biceps", "Biceps long, Biceps short, Brachialis", 0.22,
            Lobe("upper_arm", -0.168, 0.118, -5, 92, 0.39)),
    *_sided("Triceps", "Triceps", 0.08,
            Lobe("upper_arm", -0.150, 0.105, -160, 68, 0.30),
            Lobe("upper_arm", -0.135, 0.085, 130, 55, 0.24)),
    *_sided("Deltoid", "Deltoid", 0.15,
            Lobe("upper_arm", -0.045, 0.100, 90, 70, 0.22),
            Lobe("upper_arm", -0.025, 0.080, 15, 55, 0.16),
            Lobe("upper_arm", -0.025, 0.080, 165, 55, 0.14)),
    *_sided("Forearm", "Brachioradialis, Flexor carpi, Extensor carpi, Pronator teres", 0.12,
            Lobe("forearm", -0.070, 0.105, 35, 85, 0.24),
            Lobe("forearm", -0.085, 0.110, -100, 85, 0.18)),
    *_sided("Pectoral", "Pectoralis major", 0.22,
            Lobe("chest", -0.055, 0.095, 33, 40, 0.17)),
    *_sided("Latissimus", "Latissimus, Teres major", 0.15,
            Lobe("ribs", -0.165, 0.150, 118, 48, 0.15)),
    Region("Lower back", ("Iliocostalis", "Longissimus thor", "Longissimus lumb", "Multifidus"),
           0.10, (Lobe("waist", 0.215, 0.190, 160, 21, 0.15),)),
    Region("Abdomen", ("Rectus abdominis", "External oblique"), 0.18, (
        *(Lobe("waist", height, 0.052, 17, 19, 0.10) for height in (0.15, 0.225, 0.30)),
        Lobe("waist", 0.190, 0.110, 70, 30, 0.07))),
    *_sided("Glute", "Gluteus maximus", 0.10,
            Lobe("pelvis", 0.005, 0.120, 146, 38, 0.17)),
    *_sided("Quadriceps", "Rectus femoris, Vastus", 0.10,
            Lobe("thigh", -0.185, 0.165, 0, 52, 0.19),
            Lobe("thigh", -0.220, 0.175, 68, 58, 0.14),
            Lobe("thigh", -0.305, 0.095, -48, 50, 0.18)),
    *_sided("Hamstrings", "Biceps femoris, Semimembranosus, Semitendinosus", 0.18,
            Lobe("thigh", -0.215, 0.150, 180, 75, 0.19)),
    *_sided("Calf", "Gastrocnemius, Soleus", 0.10,
            Lobe("shin", -0.135, 0.140, -148, 65, 0.23),
            Lobe("shin", -0.120, 0.130, 142, 60, 0.18)),
)  # fmt: skip
BREATH = Region(
    "Breath",
    (),
    1.0,
    (Lobe("ribs", -0.130, 0.200, 0, 150, 0.12), Lobe("waist", 0.230, 0.130, 0, 70, 0.05)),
)

_THICKEST = 2.5  # radii: what is thicker is clothing or armour, and rises no more than this would
_FADING = 6.0, 4.0  # radii: what is further off, such as a cape, stays where it is
_OWNED = 0.1, 0.8  # of a vertex's weights, on the limb
_MIDWAY = 0.3  # of a limb's length, on either side of its middle: clear of the joints
_HEAT_SPREAD = 1.25  # times a lobe's size, so that neighbours' colours meet
_SLACK = 0.02  # of a line's length or strength: less than this over its rest does not show
_HARD_EFFORT = 0.3  # over that at rest, at which the strain is three quarters shown
_SHORTENED, _STRAINED = 0.55, 0.75  # how far each swells a muscle by itself
_TWITCH_SECONDS = 0.04  # the flesh lags the effort, which flickers with the motion's noise


def lines_of(region: Region, muscles: MuscleSet) -> list[int]:
    ending = f".{region.side}" if region.side else ""
    names = enumerate(muscles.names)
    return [row for row, name in names if name.startswith(region.lines) and name.endswith(ending)]


def limb_of(binding: Binding, skeleton: Skeleton, bone: str, centre: Array) -> int:
    """Tell which of `LIMBS` a bone belongs to. `centre` is the middle of the skin that it moves."""
    for name in reversed(skeleton.lineage(bone)):
        if name in binding.bones and (limb := _limb(binding.bones[name].segment)):
            return limb
    if bone in binding.bones:
        return 0
    # A control rig's deforming bones need not hang from those of the bone map.
    gaps = {}
    for name in ("waist", *both_sides(*parts.LIMB_LENGTHS)):
        place, kind = _in_part(binding, skeleton, name, centre[None])[0], parts.kind_of(name)
        span = (0, parts.TRUNK_LENGTH) if name == "waist" else (-parts.LIMB_LENGTHS[kind], 0)
        gaps[name] = norm(place - np.clip(place[2], *span) * Z) / _radius(kind)
    return _limb(min(gaps, key=lambda name: gaps[name]))


def limb_middles(
    binding: Binding, skeleton: Skeleton, vertices: Array, shares: Array
) -> dict[str, Array]:
    """Find how far the middle of each limb's skin lies from its bone, in the atlas's metres.

    A bone that runs just under the skin would leave the muscle on that side nothing to swell by.
    The arguments are those of `shape`, for all of the character's meshes.
    """
    middles = {}
    # A person's shin bone does run under the skin, and the calf's lobes allow for that.
    for name in both_sides("upper_arm", "forearm", "thigh"):
        kind, own = parts.kind_of(name), vertices[shares[:, _limb(name)] > _OWNED[1]]
        places = _in_part(binding, skeleton, name, own)
        is_midway = np.abs(places[:, 2] / parts.LIMB_LENGTHS[kind] + 0.5) < _MIDWAY
        ring = places[is_midway & (norm(places[:, :2]) < _THICKEST * _radius(kind)), :2]
        # Only skin that goes round the bone tells of a limb.
        if (ring < 0).any(axis=0).all() and (ring > 0).any(axis=0).all():
            middles[name] = np.append(ring.min(axis=0) + ring.max(axis=0), 0) / 2
    return middles


def shape(
    region: Region,
    binding: Binding,
    skeleton: Skeleton,
    vertices: Array,
    shares: Array,
    middles: Mapping[str, Array],
) -> tuple[Array, Array]:
    """Find a region's full bulge `(vertices, 3)`, and how far each vertex is in it, from 0 to 1.

    `vertices` are in the skeleton's rest pose, and `shares` are their weights on each of `LIMBS`.
    `middles` are those of `limb_middles`.
    """
    moves, cover = np.zeros_like(vertices), np.zeros(len(vertices))
    for kind in dict.fromkeys(lobe.part for lobe in region.lobes):
        name = parts.sided(kind, region.side)
        # The buttocks are skinned to the thighs as much as to the pelvis.
        limbs = [0, 3, 4] if kind == "pelvis" else [_limb(name)]
        owned = signals.eased(shares[:, limbs].sum(axis=1), _OWNED)
        rows = np.flatnonzero(owned)
        places = _in_part(binding, skeleton, name, vertices[rows]) - middles.get(name, 0)
        lobes = [lobe for lobe in region.lobes if lobe.part == kind]
        gaps = np.array([_gap(lobe, places, region.side) for lobe in lobes])
        # Where lobes overlap, the higher counts for most, which leaves a groove between them.
        rises = np.array([[lobe.rise] for lobe in lobes]) * _mound(gaps)
        rise = (rises**3).sum(axis=0) ** (1 / 3)
        radii = norm(places[:, :2]) / _radius(kind)
        near = owned[rows] * signals.eased(radii, _FADING)
        rise *= near * _THICKEST / np.maximum(radii, _THICKEST)
        outward = places * (1, 1, 0) * _scale(binding, name)
        outward = rotation.rotate(parts.rest_turn(binding, skeleton, name), outward)
        moves[rows] += rise[:, None] * outward
        inside = signals.eased(gaps.min(axis=0), (_HEAT_SPREAD, 0.35))
        cover[rows] = np.maximum(cover[rows], near * inside)
    return moves, cover


def rest_state(
    solver: MomentArmSolver, skeleton: Skeleton, physique: Physique
) -> tuple[Array, Array]:
    """Find each line's least length and most effort, at rest and when standing at ease."""
    tracer = solver.tracer
    standing = postures.neutral(tracer.muscles.binding, "standing")
    resting = skeleton.rest(tracer.bones)
    # A rest pose stands along one of the rig's axes, though its pelvis may be tilted.
    tilted = tracer.frames.at(resting)[0, parts.PARTS.index("pelvis"), :3, 2]
    axis = np.sign(tilted) * np.eye(3)[np.abs(tilted).argmax()]
    held = (standing, Z), (resting, tilted), (resting, axis)
    efforts = [finish(effort.solve(solver, pose, 1.0, physique, up=up))[0] for pose, up in held]
    return np.minimum(*map(tracer.lengths, (standing, resting)))[0], np.max(efforts, axis=0)


def swelling(
    muscles: MuscleSet, lengths: Array, efforts: Array, rest: tuple[Array, Array], rate: float
) -> Array:
    """Find how far each of `REGIONS` swells, `(frames, regions)` from 0 to 1, and 0 at `rest`."""
    shortened = _excess(muscles, 1 - lengths / rest[0]) - _SLACK
    shortened = np.clip(shortened / [region.shortening for region in REGIONS], 0, 1)
    strain = _excess(muscles, efforts - rest[1])
    strain = signals.rounded(strain, round(_TWITCH_SECONDS * rate)) - _SLACK
    strained = np.tanh(strain.clip(0) / _HARD_EFFORT)
    return 1 - (1 - _SHORTENED * shortened) * (1 - _STRAINED * strained)


def by_region(muscles: MuscleSet, values: Array) -> Array:
    """Average `(frames, lines)` over the lines of each of `REGIONS`, by their strength."""
    weights = np.zeros((len(muscles.names), len(REGIONS)))
    for column, region in enumerate(REGIONS):
        rows = lines_of(region, muscles)
        weights[rows, column] = [muscles.muscles[row].force for row in rows]
    return values @ (weights / weights.sum(axis=0))


def _excess(muscles: MuscleSet, values: Array) -> Array:
    """Take each region's root mean square over 0, so that slack lines hide no working ones."""
    return np.sqrt(by_region(muscles, values.clip(0) ** 2))


def _limb(name: str) -> int:
    """Return the column of `LIMBS` for a part or a segment."""
    kind, _, side = name.partition(".")
    if kind in ("upper_arm", "forearm", "hand"):
        return LIMBS.index(f"arm.{side}")
    return LIMBS.index(f"leg.{side}") if kind in ("thigh", "shin", "foot") else 0


def _scale(binding: Binding, name: str) -> Sequence[float]:
    part = binding.parts[name]
    return (part.inner, *part.scale[1:]) if name in parts.TRUNK else part.scale


def _radius(kind: str) -> float:
    return parts.LIMB_RADII.get(kind, parts.TRUNK_RADIUS)


def _in_part(binding: Binding, skeleton: Skeleton, name: str, points: Array) -> Array:
    """Convert points at rest to a part's atlas coordinates."""
    return parts.from_rest(binding, skeleton, name, points) / _scale(binding, name)


def _gap(lobe: Lobe, places: Array, side: str) -> Array:
    """Measure how far points are from a lobe's middle. Its edge is at 1."""
    x, y, z = places.T
    angles = np.degrees(np.arctan2({"L": x, "R": -x}.get(side, np.abs(x)), -y))
    around = (angles - lobe.angle + 180) % 360 - 180
    return np.hypot(around / lobe.half_angle, (z - lobe.height) / lobe.half_height)


def _mound(gaps: Array) -> Array:
    """Round off a belly, which meets the skin about it with no crease."""
    return np.clip(1 - gaps**2.5, 0, 1) ** 2
