"""A rig's shaper: its lines in the panel's style, bound to the skin that it has now."""

from __future__ import annotations

from functools import lru_cache

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.muscles.shape import build
from ...core.muscles.shape.depths import DepthField
from ...core.muscles.shape.enclosure import Confinement, Enclosure
from ...core.muscles.shape.sections import Shaper
from ...core.muscles.shape.strands import Strands
from ...core.muscles.skin import spread_over
from .. import memo
from ..drawing import meshes
from ..rigs import read_skeleton
from .properties import has_muscles
from .record import RigMuscles

_SAMPLES = 800  # of the skin's weights, about 5 cm apart
_PROBES = 64  # of a mesh's vertices, which show that it has been edited


def shaper_of(armature: Object, rig: RigMuscles) -> Shaper:
    """Return the shaper, which is the same object until the set, its style or the skin changes."""
    style, thickness, is_confined = "anatomy", 1.0, True
    if has_muscles(armature):
        own = armature.winded_muscles
        style, thickness, is_confined = own.style, own.thickness, own.stay_inside
    strands = memo.remembered(armature, "strands", rig, lambda: Strands(rig.tracer))
    skin = _confinement(armature, strands) if is_confined and len(strands) else None

    def make() -> Shaper:
        sizes = build.anatomy if style == "anatomy" else build.thin_lines
        return Shaper(strands, sizes(strands, thickness), skin)

    return memo.remembered(armature, "shaper", (strands, skin, style, thickness), make)


def _confinement(armature: Object, strands: Strands) -> Confinement | None:
    """Bind the stations to the meshes that render or, if the body is hidden, to all of them."""
    skins = [item for item in meshes.skins_of(armature) if item.data.polygons]
    rendered = [item for item in skins if not item.hide_render]

    def make() -> Confinement | None:
        found = _bind(armature, rendered, strands) if 0 < len(rendered) < len(skins) else None
        return found or (_bind(armature, skins, strands) if skins else None)

    return memo.remembered(armature, "skin", (strands, [*map(_signature, skins)]), make)


def _bind(armature: Object, items: list[Object], strands: Strands) -> Confinement | None:
    metres = strands.tracer.muscles.binding.metres
    if (skin := _enclosure(armature, items, metres)) is None:
        return None
    rest = read_skeleton(armature, np.eye(4)).rest(strands.tracer.bones)
    found = Confinement(skin, strands, strands.on(strands.tracer.paths(rest).points)[0])
    return found if found.is_body else None


def _signature(item: Object) -> object:
    """Describe a skin cheaply. One that is being edited or sculpted is read again afterwards."""
    if item.mode != "OBJECT":
        return item.mode
    vertices = item.data.vertices
    probes = [vertices[i].co[:] for i in range(0, len(vertices), len(vertices) // _PROBES + 1)]
    return len(vertices), len(item.modifiers), item.hide_render, probes, item.matrix_basis.copy()


@lru_cache(maxsize=4)  # not in `memo`, which every undo empties
def _depths(triangles: bytes, metres: float) -> DepthField:
    return DepthField.of(np.frombuffer(triangles).reshape(-1, 3, 3), metres)


def _enclosure(armature: Object, items: list[Object], metres: float) -> Enclosure | None:
    pieces = [(item, *piece) for item in items for piece in _pieces(armature, item)]
    triangles = np.concatenate([vertices[faces] for _, vertices, faces, _ in pieces])
    if not np.isfinite(triangles).all():
        return None
    chosen, shares = spread_over(triangles, _SAMPLES)
    bones, weights, first = armature.data.bones, [], 0
    for item, _, faces, is_mirrored in pieces:
        corners = faces[chosen[(first <= chosen) & (chosen < first + len(faces))] - first]
        names = [bpy.utils.flip_name(name) if is_mirrored else name for name in bones.keys()]  # noqa: SIM118
        own = meshes.skin_weights(item, names, corners.ravel())
        weights.append(own.reshape(-1, 3, len(bones)) * [bone.use_deform for bone in bones])
        first += len(faces)
    stacked = np.concatenate(weights)
    totals, used = stacked.sum(axis=2, keepdims=True), stacked.any(axis=(0, 1))
    if np.mean(kept := totals.all(axis=(1, 2))) < 0.5:  # as with envelopes
        return None
    rest = read_skeleton(armature, np.eye(4)).rest(np.array(bones.keys())[used].tolist())
    samples = triangles[chosen[kept]], shares[kept], stacked[kept][..., used] / totals[kept]
    return Enclosure(_depths(triangles.astype(float).tobytes(), metres), rest, *samples)


def _pieces(armature: Object, item: Object) -> list[tuple[Array, Array, bool]]:
    """List a skin's vertices at rest and its triangles; then those of a mirrored half, if any."""
    vertices, faces = meshes.vertices_of(item.data), meshes.faces_of(item.data)
    place = meshes.matrix_on(armature, item)
    pieces = [(meshes.transform_points(vertices, place), faces, False)]
    for mirror in [modifier for modifier in item.modifiers if modifier.type == "MIRROR"][:1]:
        flipped = vertices * np.where(mirror.use_axis, -1, 1)
        pieces.append((meshes.transform_points(flipped, place), faces, True))
    return pieces
