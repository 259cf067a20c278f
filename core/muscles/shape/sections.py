"""The muscles' cross-sections in a pose, and the mesh that joins them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import TINY, Array, cross, dot, norm, unit
from ...skeleton.skeleton import Poses
from .. import postures
from ..tracing import Paths
from .build import Build
from .enclosure import Confinement
from .strands import Strands

SIDES = 6
"""The corners of a cross-section."""

_ANGLES = np.arange(SIDES) * 2 * np.pi / SIDES
_PROFILE = np.column_stack([*np.maximum([-np.cos(_ANGLES), np.cos(_ANGLES)], 0), np.sin(_ANGLES)])
_SKIN = 0.008  # metres between the flesh and the surface
_SEAM = 0.3  # of a hem: what a sheet keeps of it between two lines, for where they meet
_SLIMMEST = 0.4  # of its size, for a section that has no room
_SWELL = 0.5, 2.0  # the least and the most of its area that a cross-section has


@dataclass(frozen=True, eq=False)
class Sections:
    """Each station's cross-section: two half ellipses, side by side."""

    centres: Array
    """Positions, `(frames, stations, 3)`."""
    axes: Array
    """Vectors from there to the left, to the right and outward, `(frames, stations, 3, 3)`."""

    def vertices(self) -> Array:
        """Return the sections' corners, `(frames, stations, SIDES, 3)`."""
        return self.centres[:, :, None] + _PROFILE @ self.axes


class Shaper:
    """Shapes a set's lines in any pose, within the skin if there is one."""

    def __init__(self, strands: Strands, build: Build, skin: Confinement | None = None) -> None:
        self.strands, self.build, self._skin = strands, build, skin
        binding = strands.tracer.muscles.binding
        self.bones = tuple(
            dict.fromkeys([*strands.tracer.bones, *(skin.enclosure.bones if skin else ())])
        )
        """The bones that poses must hold."""
        self._gap = _SKIN / binding.metres
        self._frames = np.stack([strands.tangents(strands.standing), build.across], axis=-1)
        self._sheets = np.flatnonzero(build.spread)
        stance = postures.neutral(binding, "standing")
        self._volumes = self.volumes(self._stretched(stance, strands.tracer.paths(stance)))

    def at(self, poses: Poses, paths: Paths) -> Sections:
        """Shape the lines that were traced as `paths` in `poses`."""
        sections = self._stretched(poses, paths)
        if self.build.is_flesh:
            sections = self._swollen(sections)
        return self._confined(sections, self._skin, poses) if self._skin else sections

    def volumes(self, sections: Sections) -> Array:
        """Measure the volume of each station's line, `(frames, stations)`."""
        left, right, outward = np.moveaxis(sections.axes, -2, 0)
        slabs = dot(cross(right - left, outward), self.strands.strides(sections.centres))
        return self.strands.totals(np.pi / 2 * np.abs(slabs))

    def _stretched(self, poses: Poses, paths: Paths) -> Sections:
        """Lay the build's sections along the lines, and stretch sheets to their neighbours."""
        strands, build, own = self.strands, self.build, self._sheets
        centres = strands.on(paths.points)
        if build.is_flesh:
            centres = strands.rounded(centres)
        carried = strands.carriers(strands.tracer.frames.at(poses))[..., :3] @ self._frames
        tangents = strands.tangents(centres)
        across = _transported(carried[..., 1], unit(carried[..., 0]), tangents)
        centres = centres + build.lifts[:, None] * cross(tangents, across)
        right = across * build.widths[:, None]
        edges = np.stack([-right, right], axis=2)

        places = build.neighbours[own]
        before = places.astype(int)
        near, far = centres[:, before], centres[:, strands.after[before]]
        ways = near + (places - before)[..., None] * (far - near) - centres[:, own, None]
        hems = edges[:, own] * np.where(places == own[:, None], 1, _SEAM)[..., None]
        edges[:, own] = hems + build.spread[own, None, None] * ways
        outward = unit(cross(tangents, edges[:, :, 1] - edges[:, :, 0] + right))
        outward = outward[:, :, None] * build.heights[:, None, None]
        return Sections(centres, np.concatenate([edges, outward], axis=2))

    def _swollen(self, sections: Sections) -> Sections:
        """Keep each belly's volume. A sheet's width is not its own, so it only thickens."""
        swell = np.clip(self._volumes / (self.volumes(sections) + TINY), *_SWELL)
        wider = np.where(self.build.spread > 0, 1.0, np.sqrt(swell))
        factors = np.stack([wider, wider, swell / wider], axis=-1)
        return Sections(sections.centres, sections.axes * factors[..., None])

    def _confined(self, sections: Sections, skin: Confinement, poses: Poses) -> Sections:
        """Move the sections beneath the skin, and slim those that have no room there."""
        own, skinning = self._sheets, skin.enclosure.skinning(poses)
        sizes = norm(sections.axes) + TINY
        heights = np.where(self.build.spread > 0, sizes[..., 2], sizes.max(axis=-1))
        margins = self._gap + heights + self.build.covers
        centres, depths = skin.confine(sections.centres, skinning, margins)
        axes = (
            sections.axes
            * np.clip((depths - self._gap / 2) / heights, _SLIMMEST, 1)[..., None, None]
        )
        for side in (0, 1) if len(own) else ():
            edges = sections.centres[:, own] + sections.axes[:, own, side]
            edges, _ = skin.confine(edges, skinning, (margins - heights / 2)[:, own], own)
            axes[:, own, side] = edges - centres[:, own]
        # Neighbours may have been sent to either side of a crease, which would crumple the flesh.
        rounded = self.strands.rounded
        moves, changes = centres - sections.centres, (axes - sections.axes).swapaxes(1, 2)
        return Sections(
            sections.centres + rounded(moves), sections.axes + rounded(changes).swapaxes(1, 2)
        )


def quads(counts: Array) -> Array:
    """Join the sections of lines with `counts` stations each, as corners `(faces, 4)`."""
    rings = np.delete(np.arange(counts.sum()), np.cumsum(counts) - 1)[:, None] * SIDES
    this, following = rings + np.arange(SIDES), rings + np.roll(np.arange(SIDES), -1)
    return np.stack([this, following, following + SIDES, this + SIDES], axis=-1).reshape(-1, 4)


def _transported(vectors: Array, old: Array, new: Array) -> Array:
    """Turn vectors that are square to the directions `old` the least way to be square to `new`."""
    halfway = old + new
    turned = vectors - (2 * dot(vectors, new) / (dot(halfway, halfway) + 0.05))[..., None] * halfway
    return unit(turned - dot(turned, new)[..., None] * new)
