"""The object that renders show: one curve for each line, thickened by Geometry Nodes."""

from __future__ import annotations

from math import pi
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Material, NodeTree, Object

from ...core.arrays import Array, norm
from ...core.muscles.shape.sections import SIDES
from .. import compat
from ..drawing import nodes
from .drawing import MuscleDrawing, paled
from .properties import MARK, is_part

COLOUR = "muscle_colour"
"""The attribute that materials read."""

_PALED = "muscle_surface"  # the colour with its tendons, which the mesh has as `COLOUR`
_AXES = ("muscle_left", "muscle_right", "muscle_outward")
_NODES = 2  # the version of the node group, which is its `MARK`; the first had True


def new_tubes(name: str) -> Object:
    """Create the curves object, with its material and its modifier."""
    item = bpy.data.objects.new(name, bpy.data.hair_curves.new(name))
    material = new_material(name)
    item.data.materials.append(material)
    modifier = item.modifiers.new("Tubes", "NODES")
    modifier.node_group = nodes.new_group(name)
    _build_nodes(modifier.node_group, material)
    item.hide_select = True
    return item


def fill(item: Object, drawn: MuscleDrawing) -> None:
    """Write a drawing's lines into the curves."""
    counts = drawn.counts
    sizes = np.empty(len(item.data.curves), "i4")
    item.data.curves.foreach_get("points_length", sizes)
    if not np.array_equal(sizes, counts):
        compat.clear_curves(item)
        if len(counts):
            item.data.add_curves(counts.tolist())
    if len(counts):
        colours = np.repeat(drawn.colours, counts, axis=0)
        _write(item.data, "position", "FLOAT_VECTOR", "vector", drawn.points)
        _write(item.data, "radius", "FLOAT", "value", norm(drawn.axes[:, 2]))
        _write(item.data, COLOUR, "FLOAT_COLOR", "color", colours)
        _write(item.data, _PALED, "FLOAT_COLOR", "color", paled(colours, drawn.paleness))
        for name, vectors in zip(_AXES, drawn.axes.swapaxes(0, 1), strict=True):
            _write(item.data, name, "FLOAT_VECTOR", "vector", vectors)
    item.data.update_tag()


def set_look(item: Object, in_renders: bool, in_viewport: bool, in_front: bool) -> None:
    item.hide_render, item.show_in_front = not in_renders, in_front
    for modifier in item.modifiers[:1]:
        modifier.show_viewport = in_viewport


def upgrade(item: Object) -> None:
    """Rebuild a node group of 0.1, which can only draw round lines."""
    for tree in (block for block in data_of(item) if isinstance(block, NodeTree)):
        if tree[MARK] < _NODES and not tree.library:
            _build_nodes(tree, next(iter(item.data.materials), None))


def data_of(item: Object) -> list[ID]:
    """List the data-blocks that `new_tubes` made, each before those that it uses."""
    trees = [modifier.node_group for modifier in item.modifiers if modifier.type == "NODES"]
    return [item.data, *(b for b in (*trees, *item.data.materials) if b and is_part(b))]


def _write(curves: Any, name: str, kind: str, field: str, values: Array) -> None:
    attribute = curves.attributes.get(name) or curves.attributes.new(name, kind, "POINT")
    attribute.data.foreach_set(field, np.ascontiguousarray(values, "f4").ravel())


def _build_nodes(tree: NodeTree, material: Material | None) -> None:
    """Fill a node group with nodes that sweep the curves into the mesh of `Sections.vertices`.

    A mesh renders alike in every engine, and Cycles blurs only what a modifier has made.
    """
    tree.nodes.clear()
    tree[MARK] = _NODES

    def node(kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        return next(iter(nodes.add(tree, kind, inputs, **settings).outputs), None)

    def math(operation: str, *operands: Any, kind: str = "ShaderNodeMath") -> Any:
        return node(kind, dict(enumerate(operands)), operation=operation)

    angle = math("MULTIPLY", math("MODULO", node("GeometryNodeInputIndex"), SIDES), 2 * pi / SIDES)
    cosine = math("COSINE", angle)
    left, right = (math("MAXIMUM", math("MULTIPLY", cosine, sign), 0) for sign in (-1, 1))
    offset = 0, 0, 0
    for name, share in zip(_AXES, (left, right, math("SINE", angle)), strict=True):
        axis = node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type="FLOAT_VECTOR")
        offset = math("MULTIPLY_ADD", axis, share, offset, kind="ShaderNodeVectorMath")
    lines = node("GeometryNodeCurveSplineType", {0: node("NodeGroupInput")}, spline_type="POLY")
    point = node("GeometryNodeCurvePrimitiveCircle", {"Resolution": SIDES, "Radius": 0})
    mesh = node("GeometryNodeCurveToMesh", {0: lines, 1: point})
    mesh = node("GeometryNodeSetPosition", {0: mesh, "Offset": offset})
    colour = node("GeometryNodeInputNamedAttribute", {"Name": _PALED}, data_type="FLOAT_COLOR")
    painting = {0: mesh, "Name": COLOUR, "Value": colour}
    mesh = node("GeometryNodeStoreNamedAttribute", painting, data_type="FLOAT_COLOR")
    node("NodeGroupOutput", {0: node("GeometryNodeSetMaterial", {0: mesh, "Material": material})})


def new_material(name: str, source: str = "ShaderNodeAttribute") -> Material:
    """Create the muscles' material, whose colour comes from a node of the kind `source`."""
    material = bpy.data.materials.new(name)
    material.diffuse_color, material[MARK] = (0.6, 0.06, 0.05, 1.0), True
    tree = compat.node_tree(material)
    surface = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    colour = tree.nodes.new(source)
    colour.name, colour.location = COLOUR, (-300, 280)
    if colour.type == "ATTRIBUTE":
        colour.attribute_name = COLOUR
    tree.links.new(colour.outputs[0], surface.inputs[0])
    return material
