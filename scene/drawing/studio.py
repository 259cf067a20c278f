"""A scratch scene in which figures are rendered, seen from -Y.

Cycles draws it with unlit materials: that takes a few samples, and no GPU or display.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import pi
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object, Scene

from ...core.arrays import unit
from .. import compat

Colour = tuple[float, float, float]

_PAPER = 0.92, 0.91, 0.89  # linear RGB of the background
_INK = 0.08, 0.08, 0.09  # linear RGB of the captions
_LIGHT = unit(np.array([-0.45, -0.6, 0.65]))  # from above the viewer's left shoulder


def add_object(
    scene: Scene, data: Any, colour: Colour, location: Sequence[float], shaded: bool = False
) -> Object:
    item = bpy.data.objects.new(".winded", data)
    item.location = location
    data.materials.append(_material(colour, shaded))
    scene.collection.objects.link(item)
    return item


def add_caption(scene: Scene, words: str, size: float, across: float, up: float) -> None:
    text = bpy.data.curves.new(".winded", "FONT")
    text.body, text.size, text.align_x = words, size, "CENTER"
    add_object(scene, text, _INK, (across, 0, up)).rotation_euler.x = pi / 2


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


def set_up(scene: Scene, left: float, right: float, bottom: float, top: float, width: int) -> None:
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
    render.resolution_x = width
    render.resolution_y = 2 * round(width * (top - bottom) / (right - left) / 2)  # even, for video
    render.engine, render.dither_intensity, render.image_settings.color_mode = "CYCLES", 0.0, "RGB"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 8, False, 0
    scene.view_settings.view_transform = "Standard"
