"""The muscles' cross-sections in a pose, and the mesh that joins them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import TINY, Array, cross, dot, norm, scaled, unit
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
        self._frames = strands.tangents(strands.standing), build.across
        self._sheets = np.flatnonzero(build.spread)
        self._edged = own = self._sheets.repeat(2)
        """The station of each of the sheets' edges: its left one, and then its right."""
        places = build.neighbours[self._sheets].ravel()
        before = places.astype(int)
        self._neighbours, self._between = (before, strands.after[before]), places - before
        self._hems = np.where(places == own, 1, _SEAM) * np.tile([-1, 1], len(self._sheets))
        if skin:
            self._anchors = skin.anchors(np.arange(len(strands))), skin.anchors(own)
        stance = postures.neutral(binding, "standing")
        self._volumes = self.volumes(self._stretched(strands.tracer.paths(stance)))

    def at(self, poses: Poses, paths: Paths, *, is_draft: bool = False) -> Sections:
        """Shape the lines that were traced as `paths` in `poses`.

        A draft is quicker and has the same centres, but its sheets' edges may leave the skin.
        """
        sections = self._stretched(paths)
        if self.build.is_flesh:
            sections = self._swollen(sections)
        return self._confined(sections, self._skin, poses, is_draft) if self._skin else sections

    def volumes(self, sections: Sections) -> Array:
        """Measure the volume of each station's line, `(frames, stations)`."""
        left, right, outward = np.moveaxis(sections.axes, -2, 0)
        slabs = dot(cross(right - left, outward), self.strands.strides(sections.centres))
        return self.strands.totals(np.pi / 2 * np.abs(slabs))

    def _stretched(self, paths: Paths) -> Sections:
        """Lay the build's sections along the lines, and stretch sheets to their neighbours."""
        strands, build, own = self.strands, self.build, self._edged
        centres = strands.on(paths.points)
        if build.is_flesh:
            centres = strands.rounded(centres)
        carriers, tangents = strands.carriers(paths.parts)[..., :3], strands.tangents(centres)
        along, across = (np.einsum("fsij,sj->fsi", carriers, way) for way in self._frames)
        across = _transported(across, unit(along), tangents)
        centres = centres + build.lifts[:, None] * cross(tangents, across)
        right = across * build.widths[:, None]
        axes = np.empty((*centres.shape[:2], 3, 3))
        axes[:, :, 0], axes[:, :, 1] = -right, right

        near, far, here = (centres.take(rows, axis=1) for rows in (*self._neighbours, own))
        ways = near + self._between[:, None] * (far - near) - here
        edges = self._hems[:, None] * right.take(own, axis=1) + build.spread[own, None] * ways
        axes[:, self._sheets, :2] = edges.reshape(len(centres), -1, 2, 3)
        outward = unit(cross(tangents, axes[:, :, 1] - axes[:, :, 0] + right))
        axes[:, :, 2] = outward * build.heights[:, None]
        return Sections(centres, axes)

    def _swollen(self, sections: Sections) -> Sections:
        """Keep each belly's volume. A sheet's width is not its own, so it only thickens."""
        swell = np.clip(self._volumes / (self.volumes(sections) + TINY), *_SWELL)
        wider = np.where(self.build.spread > 0, 1.0, np.sqrt(swell))
        factors = np.stack([wider, wider, swell / wider], axis=-1)
        return Sections(sections.centres, sections.axes * factors[..., None])

    def _confined(
        self, sections: Sections, skin: Confinement, poses: Poses, is_draft: bool
    ) -> Sections:
        """Move the sections beneath the skin, and slim those that have no room there."""
        sheets, edged, (of_centres, of_edges) = self._sheets, self._edged, self._anchors
        moves, changes = np.empty_like(sections.centres), np.empty_like(sections.axes)
        for frame, skinning in enumerate(skin.enclosure.skinning(poses)):
            centres, axes = sections.centres[frame], sections.axes[frame]
            sizes = np.ascontiguousarray(norm(axes).T) + TINY
            heights = np.where(self.build.spread > 0, sizes[2], sizes.max(axis=0))
            margins = self._gap + heights + self.build.covers
            moves[frame], depths = skin.confine(of_centres, skinning, margins, centres, 0 * centres)
            room = np.clip((depths - self._gap / 2) / heights, _SLIMMEST, 1)
            changes[frame] = axes * (room - 1)[:, None, None]
            if len(sheets) and not is_draft:
                margins, spokes = (margins - heights / 2)[edged], axes[sheets, :2].reshape(-1, 3)
                edges, _ = skin.confine(of_edges, skinning, margins, centres[edged], spokes)
                changes[frame, sheets, :2] = (edges - moves[frame, edged]).reshape(-1, 2, 3)
        # Neighbours may have been sent to either side of a crease, which would crumple the flesh.
        changes = self.strands.rounded(changes.reshape(*moves.shape[:2], 9)).reshape(changes.shape)
        return Sections(sections.centres + self.strands.rounded(moves), sections.axes + changes)


def quads(counts: Array) -> Array:
    """Join the sections of lines with `counts` stations each, as corners `(faces, 4)`."""
    rings = np.delete(np.arange(counts.sum()), np.cumsum(counts) - 1)[:, None] * SIDES
    this, following = rings + np.arange(SIDES), rings + np.roll(np.arange(SIDES), -1)
    return np.stack([this, following, following + SIDES, this + SIDES], axis=-1).reshape(-1, 4)


def _transported(vectors: Array, old: Array, new: Array) -> Array:
    """Turn vectors that are square to the directions `old` the least way to be square to `new`."""
    halfway = old + new
    turned = vectors - scaled(halfway, 2 * dot(vectors, new) / (dot(halfway, halfway) + 0.05))
    return unit(turned - scaled(new, dot(turned, new)))
