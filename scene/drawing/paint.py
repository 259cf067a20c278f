"""Drawing in the viewport with the GPU. Shaders exist only once Blender draws."""

from __future__ import annotations

from typing import Any

import blf
import bpy
import gpu
import numpy as np
from bpy.types import Object
from gpu_extras.batch import batch_for_shader

from ...core.arrays import Array, dot, norm, unit
from ...core.plot.scales import Scale, to_srgb

_RING = np.linspace(0, 2 * np.pi, 33)  # radians; 32 sides read as a circle
_BAR = 180, 10  # the legend's width and height, in pixels at an interface scale of 1
_LIGHT = unit(np.array([-0.35, 0.5, 0.8]))  # from above the viewer's left shoulder


def is_in_view(armature: Object) -> bool:
    """Tell whether the armature or its skin is visible, since animators often hide the bones."""
    space = bpy.context.space_data
    if armature.mode == "EDIT":
        return False
    return armature.visible_get(viewport=space) or any(
        item.type == "MESH" and item.visible_get(viewport=space) for item in armature.children
    )


def polylines(points: Array, counts: Array, colours: Array, width: float, *, through: bool) -> None:
    """Draw lines of `counts` points each, in linear `colours`. `through` skips the depth test."""
    if not len(counts):
        return
    firsts = np.delete(np.arange(len(points)), np.cumsum(counts) - 1)
    shader = gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR")
    content = {
        "pos": points.astype("f4")[(firsts[:, None] + [0, 1]).ravel()],
        "color": np.repeat(to_srgb(colours), 2 * (counts - 1), axis=0),
    }
    batch = batch_for_shader(shader, "LINES", content)
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width)
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE" if through else "LESS_EQUAL")
    batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def cages(centres: Array, shapes: Array, colour: tuple[float, ...], width: float) -> None:
    """Draw wireframe cylinders over everything else.

    Each of `shapes` `(n, 3, 3)` transforms the cylinder of radius 1 that runs from Z = -1 to 1.
    """
    ring = np.stack([np.cos(_RING), np.sin(_RING), np.ones_like(_RING)], axis=-1)
    rings = np.stack([ring, ring * [1, 1, -1]])
    for lines in (rings, rings[:, :-1:4].swapaxes(0, 1)):
        points = np.einsum("cij,lpj->clpi", shapes, lines) + centres[:, None, None]
        counts = np.full(len(centres) * len(lines), lines.shape[1])
        colours = np.tile(colour, (len(counts), 1))
        polylines(points.reshape(-1, 3), counts, colours, width, through=True)


def solid(vertices: Array, normals: Array, triangles: Array, colour: Array, pull: float) -> None:
    """Draw a lit surface, of which only the nearest layer shows even if `colour` is translucent.

    `pull` is a depth bias: the surface is hidden only by what would hide it that much nearer to the
    eye.
    """
    view = np.array(gpu.matrix.get_model_view_matrix())
    seen, facing = vertices @ view[:3, :3].T + view[:3, 3], unit(normals @ view[:3, :3].T)
    if gpu.matrix.get_projection_matrix()[3][3]:  # orthographic
        seen[:, 2] += pull
    else:
        seen *= max(1 - pull / max(-seen[:, 2].mean(), pull), 0.5)
    rim = (1 - np.abs(facing[:, 2:])) ** 2
    light = 0.2 + 0.8 * dot(facing, _LIGHT).clip(0)[:, None] ** 1.5 + 0.5 * rim
    shades = np.hstack([colour[:3] * light, colour[3] + (1 - colour[3]) * rim]).clip(0, 1)
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    content = {"pos": seen.astype("f4"), "color": to_srgb(shades)}
    batch = batch_for_shader(shader, "TRIS", content, indices=triangles.astype("i4"))
    with gpu.matrix.push_pop():
        gpu.matrix.load_identity()
        gpu.state.blend_set("ALPHA")
        gpu.state.depth_test_set("LESS_EQUAL")
        for is_depth_pass in (True, False):
            gpu.state.depth_mask_set(is_depth_pass)
            gpu.state.color_mask_set(*[not is_depth_pass] * 4)
            batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def decals(corners: Array, colours: Array, pull: float) -> None:
    """Draw unlit shapes that lie on a surface, each in one of the linear RGBA `colours`.

    `corners` is `(shapes, corners, 3)`, three to a triangle, and `pull` is as in `solid`.
    """
    if not len(corners):
        return
    view = np.array(gpu.matrix.get_model_view_matrix())
    seen = corners.reshape(-1, 3) @ view[:3, :3].T + view[:3, 3]
    if gpu.matrix.get_projection_matrix()[3][3]:  # orthographic
        seen[:, 2] += pull
    else:
        seen *= 1 - pull / np.maximum(norm(seen), 2 * pull)[:, None]
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    shades = np.repeat(to_srgb(colours), corners.shape[1], axis=0)
    batch = batch_for_shader(shader, "TRIS", {"pos": seen.astype("f4"), "color": shades})
    with gpu.matrix.push_pop():
        gpu.matrix.load_identity()
        gpu.state.blend_set("ALPHA")
        gpu.state.depth_test_set("LESS_EQUAL")
        gpu.state.depth_mask_set(False)
        batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def dots(centres: Array, colours: Array, radius: float) -> None:
    """Draw outlined discs over everything else. `radius` is in the world's units."""
    view = np.array(gpu.matrix.get_model_view_matrix())
    order = np.argsort(centres @ view[2, :3])
    rim = np.stack([np.cos(_RING), np.sin(_RING)], axis=-1) @ unit(view[:2, :3])
    fan = np.stack([0 * rim[1:], rim[:-1], rim[1:]], axis=1).reshape(-1, 3)
    points = centres[order, None, None] + radius * np.stack([1.25 * fan, fan])
    shades = np.stack([colours[order] * [0.03, 0.03, 0.03, 1], colours[order]], axis=1)
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    content = {
        "pos": points.reshape(-1, 3).astype("f4"),
        "color": np.repeat(to_srgb(shades.reshape(-1, 4)), len(fan), axis=0),
    }
    batch_for_shader(shader, "TRIS", content).draw(shader)


def ring(centre: Any, radius: float, colour: Array, width: float) -> None:
    """Draw a circle at a place in pixels, in a linear colour `(1, 4)`."""
    points = np.stack([np.cos(_RING), np.sin(_RING), 0 * _RING], axis=-1) * radius + [*centre, 0]
    polylines(points, np.array([len(points)]), colour, width, through=True)


def boxes(corners: Array, colours: Array) -> None:
    """Draw rectangles, each from its left, bottom, right and top in pixels, in linear colours."""
    points = corners[:, [0, 1, 2, 1, 2, 3, 0, 1, 2, 3, 0, 3]].reshape(-1, 2)
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    content = {
        "pos": np.pad(points, ((0, 0), (0, 1))).astype("f4"),
        "color": np.repeat(to_srgb(colours), 6, axis=0),
    }
    batch_for_shader(shader, "TRIS", content).draw(shader)


def legend(scale: Scale, left: float, bottom: float, size: float) -> None:
    """Draw a bar of the scale's colours under its title. `size` is the interface's scale."""
    width, height = _BAR[0] * size, _BAR[1] * size
    shares = np.linspace(0, 1, 33)
    corners = [(left + s * width, bottom + y, 0) for s in shares for y in (0, height)]
    colours = np.repeat(to_srgb(scale.ramp(shares)), 2, axis=0)
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners, "color": colours}).draw(shader)
    caption(scale.title, left, bottom + height + 6 * size, 11 * size)
    for share, label in zip(np.linspace(0, 1, len(scale.labels)), scale.labels, strict=True):
        x = left + share * (width - blf.dimensions(0, label)[0])
        caption(label, x, bottom - 14 * size, 11 * size)


def caption(text: str, x: float, y: float, points: float) -> None:
    """Draw white text with a shadow, at a place in pixels."""
    blf.size(0, points)
    blf.color(0, 1, 1, 1, 1)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 3, 0, 0, 0, 1)
    blf.position(0, x, y, 0)
    blf.draw(0, text)
    blf.disable(0, blf.SHADOW)
