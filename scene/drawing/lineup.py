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
from ..temporary import scratch_data
from .meshes import build_mesh

Colour = tuple[float, float, float]

_WIDTH_PIXELS = 1600  # the height follows from the figures
_PNG_END = b"IEND\xaeB`\x82"
_PAPER = 0.92, 0.91, 0.89  # linear RGB of the background
_INK = 0.08, 0.08, 0.09  # linear RGB of the captions
_LIGHT = unit(np.array([-0.45, -0.6, 0.65]))  # from above the viewer's left shoulder


@dataclass(frozen=True)
class PosedMesh:
    """One figure in the row, about 1 unit tall and seen from -Y."""

    vertices: Array
    faces: Array
    colour: Colour
    caption: str
    gap: float
    """The space to leave after it."""


def render_row(figures: Sequence[PosedMesh], path: files.StrPath) -> None:
    """Render the figures from left to right, each over its caption, to a PNG file."""
    with scratch_data():
        scene = bpy.data.scenes.new(".winded")
        floor = min(figure.vertices[:, 2].min() for figure in figures)
        top = max(figure.vertices[:, 2].max() for figure in figures)
        cursor, letters = 0.0, 0.012 * sum(np.ptp(s.vertices[:, 0]) + s.gap for s in figures)
        for figure in figures:
            left, right = figure.vertices[:, 0].min(), figure.vertices[:, 0].max()
            width = max(right - left, 7 * letters)
            mesh = build_mesh(".winded", figure.vertices, figure.faces)
            location = cursor + (width - left - right) / 2, 0, 0
            _add_object(scene, mesh, figure.colour, location, shaded=True)
            text = bpy.data.curves.new(".winded", "FONT")
            text.body, text.size, text.align_x = figure.caption, letters, "CENTER"
            location = cursor + width / 2, 0, floor - 2 * letters
            _add_object(scene, text, _INK, location).rotation_euler.x = pi / 2
            cursor += width + figure.gap
        _set_up_render(
            scene, -0.12, cursor - figures[-1].gap + 0.12, floor - 4 * letters, top + 0.08
        )
        with files.replacing(path) as scratch, reporting(Path(path)):
            scene.render.filepath = str(scratch.with_name("picture.png"))  # a # would mean a frame
            bpy.ops.render.render(scene=scene.name, write_still=True)
            scratch.with_name("picture.png").replace(scratch)
            if not scratch.read_bytes().endswith(_PNG_END):  # a full disk can go unnoticed
                raise OSError("it was cut off")


def is_rendered_row(file: Path) -> bool:
    """Tell whether `render_row` made a file, by the scene's name that Blender notes in it."""
    return file.is_file() and b"tEXtScene\0.winded" in file.read_bytes()


def _add_object(
    scene: Scene, data: Any, colour: Colour, location: Sequence[float], shaded: bool = False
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


def _set_up_render(scene: Scene, left: float, right: float, bottom: float, top: float) -> None:
    """Give the scene a camera that frames these bounds, a background, and render settings."""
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
    render.resolution_x = _WIDTH_PIXELS
    render.resolution_y = round(_WIDTH_PIXELS * (top - bottom) / (right - left))
    render.engine, render.dither_intensity, render.image_settings.color_mode = "CYCLES", 0.0, "RGB"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 8, False, 0
    scene.view_settings.view_transform = "Standard"
