"""Rendering a row of figures to a PNG file.

Cycles draws it with unlit materials: that takes a few samples, and no GPU or display.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import pi
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object, Scene

from ...core import files
from ...core.arrays import Array, unit
from .. import compat
from ..io.exporting import reporting
from ..temporary import NewData
from .meshes import build_mesh

Colour = tuple[float, float, float]

_WIDTH_PIXELS = 1600
_PNG_END = b"IEND\xaeB`\x82"
_PAPER, _INK = (0.92, 0.91, 0.89), (0.08, 0.08, 0.09)
_LIGHT = unit(np.array([-0.45, -0.6, 0.65]))


@dataclass(frozen=True)
class Statue:
    """Seen from -Y, and about 1 tall."""

    vertices: Array
    faces: Array
    colour: Colour
    caption: str
    gap: float
    """The space to leave after it."""


def render_row(statues: Sequence[Statue], path: files.StrPath) -> None:
    made = NewData()
    try:
        scene = bpy.data.scenes.new(".winded")
        floor = min(statue.vertices[:, 2].min() for statue in statues)
        top = max(statue.vertices[:, 2].max() for statue in statues)
        cursor, letters = 0.0, 0.012 * sum(np.ptp(s.vertices[:, 0]) + s.gap for s in statues)
        for statue in statues:
            left, right = statue.vertices[:, 0].min(), statue.vertices[:, 0].max()
            width = max(right - left, 7 * letters)
            mesh = build_mesh(".winded", statue.vertices, statue.faces)
            _place(
                scene, mesh, statue.colour, (cursor + (width - left - right) / 2, 0, 0), shaded=True
            )
            text = bpy.data.curves.new(".winded", "FONT")
            text.body, text.size, text.align_x = statue.caption, letters, "CENTER"
            _place(
                scene, text, _INK, (cursor + width / 2, 0, floor - 2 * letters)
            ).rotation_euler.x = pi / 2
            cursor += width + statue.gap
        _frame(scene, -0.12, cursor - statues[-1].gap + 0.12, floor - 4 * letters, top + 0.08)
        with files.replacing(path) as scratch, reporting(Path(path)):
            scene.render.filepath = str(scratch.with_name("picture.png"))  # a # would mean a frame
            bpy.ops.render.render(scene=scene.name, write_still=True)
            scratch.with_name("picture.png").replace(scratch)
            if not scratch.read_bytes().endswith(_PNG_END):  # a full disk can go unnoticed
                raise OSError("it was cut off")
    finally:
        made.remove()


def is_rendered_row(file: Path) -> bool:
    """Whether `render_row` made it. Blender notes the scene's name in a picture."""
    return file.is_file() and b"tEXtScene\0.winded" in file.read_bytes()


def _place(
    scene: Scene,
    data: Any,
    colour: Colour,
    location: tuple[float, float, float],
    shaded: bool = False,
) -> Object:
    item = bpy.data.objects.new(".winded", data)
    item.location = location
    data.materials.append(_material(colour, shaded))
    scene.collection.objects.link(item)
    return item


def _material(colour: Colour, shaded: bool) -> Material:
    material = bpy.data.materials.new(".winded")
    material.cycles.emission_sampling = "NONE"
    tree = compat.node_tree(material)
    tree.nodes.clear()
    kinds = ("NewGeometry", "VectorMath", "MapRange", "Emission", "OutputMaterial")
    geometry, facing, brightness, emission, output = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in kinds
    )
    emission.inputs[0].default_value = (*colour, 1.0)
    tree.links.new(emission.outputs[0], output.inputs[0])
    if shaded:
        facing.operation, facing.inputs[1].default_value = "DOT_PRODUCT", _LIGHT
        brightness.inputs[1].default_value, brightness.inputs[3].default_value = -0.3, 0.12
        tree.links.new(geometry.outputs["Normal"], facing.inputs[0])
        tree.links.new(facing.outputs["Value"], brightness.inputs[0])
        tree.links.new(brightness.outputs[0], emission.inputs[1])
    return material


def _frame(scene: Scene, left: float, right: float, bottom: float, top: float) -> None:
    camera = bpy.data.cameras.new(".winded")
    camera.type, camera.ortho_scale, camera.sensor_fit = "ORTHO", right - left, "HORIZONTAL"
    scene.camera = bpy.data.objects.new(".winded", camera)
    scene.camera.location = (left + right) / 2, -20, (bottom + top) / 2
    scene.camera.rotation_euler.x = pi / 2
    scene.collection.objects.link(scene.camera)
    scene.world = bpy.data.worlds.new(".winded")
    background = next(
        node for node in compat.node_tree(scene.world).nodes if node.type == "BACKGROUND"
    )
    background.inputs[0].default_value = (*_PAPER, 1.0)
    render = scene.render
    render.resolution_x, render.resolution_y = (
        _WIDTH_PIXELS,
        round(_WIDTH_PIXELS * (top - bottom) / (right - left)),
    )
    render.engine, render.dither_intensity, render.image_settings.color_mode = "CYCLES", 0.0, "RGB"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 8, False, 0
    scene.view_settings.view_transform = "Standard"
