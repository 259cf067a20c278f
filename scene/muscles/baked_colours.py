"""The baked lines' colours: a small texture, with a row for each frame, that the material scrolls.

Each line has two columns, for its flesh and for tendon, and its UVs lie between them.
"""

from __future__ import annotations

import bpy
import numpy as np
from bpy.types import Material, Mesh

from ...core.arrays import Array
from ...core.plot.scales import to_srgb
from ..actions import keys
from ..actions.tracks import Track
from . import tubes
from .drawing import TENDON, paled

_MOST_ROWS = 4096  # which any graphics card takes
_SCROLL = "Frame"


def new_material(name: str, colours: Array) -> Material:
    """Create the material, and pack the lines' `colours` `(frames, lines, 4)` into its image."""
    colours = colours[np.linspace(0, len(colours) - 1, _row_count(colours)).round().astype(int)]
    pixels = np.stack(np.broadcast_arrays(colours, np.array(TENDON)), axis=2).reshape(-1, 4)
    image = bpy.data.images.new(name, 2 * colours.shape[1], len(colours))
    image.pixels.foreach_set(to_srgb(pixels).ravel())
    image.pack()
    material = tubes.new_material(name, "ShaderNodeTexImage")
    nodes, links = material.node_tree.nodes, material.node_tree.links
    texture = nodes[tubes.COLOUR]
    texture.image, texture.extension = image, "EXTEND"
    place, scroll = nodes.new("ShaderNodeUVMap"), nodes.new("ShaderNodeMapping")
    scroll.name, scroll.location, place.location = _SCROLL, (-500, 280), (-700, 280)
    links.new(place.outputs[0], scroll.inputs[0])
    links.new(scroll.outputs[0], texture.inputs[0])
    return material


def key(track: Track, material: Material, frames: Array) -> None:
    """Scroll the texture from its first row to its last."""
    nodes = material.node_tree.nodes
    last_row = 1 - 1 / nodes[tubes.COLOUR].image.size[1]
    curve = track.curve(nodes[_SCROLL].inputs["Location"].path_from_id("default_value"), 1)
    keys.write(curve, keys.sampled(frames[[0, -1]], np.array([0, last_row])))


def paint(mesh: Mesh, colours: Array, lines: Array, paleness: Array) -> None:
    """Give a mesh's corners, which are on `lines`, their UVs and their clip's mean colour."""
    across = (2 * lines + 0.5 + paleness) / (2 * colours.shape[1])
    places = np.column_stack([across, np.full(len(lines), 0.5 / _row_count(colours))])
    mesh.uv_layers.new().data.foreach_set("uv", places.astype("f4").ravel())
    attribute = mesh.color_attributes.new(tubes.COLOUR, "BYTE_COLOR", "CORNER")
    mean = paled(colours.mean(axis=0)[lines], paleness)
    attribute.data.foreach_set("color", mean.astype("f4").ravel())
    mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = (
        tubes.COLOUR
    )


def _row_count(colours: Array) -> int:
    return min(len(colours), _MOST_ROWS)
