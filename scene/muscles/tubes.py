"""The object that renders show: one curve for each line, thickened by Geometry Nodes."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Material, NodeTree, Object

from ...core.arrays import Array
from .. import compat
from .properties import MARK, is_part

COLOUR = "muscle_colour"
"""The attribute that materials read."""

_SIDES = 8  # of the profile: enough to look round when it is shaded smooth
_CUTS = 3  # per segment, so that a line of two points has a middle to swell
_TENDON = 0.35  # of the belly's radius: thin, but still visible at the ends


def new_tubes(name: str) -> Object:
    """Create the curves object, with its material and its modifier."""
    item = bpy.data.objects.new(name, bpy.data.hair_curves.new(name))
    material = _material(name)
    item.data.materials.append(material)
    modifier = item.modifiers.new("Tubes", "NODES")
    modifier.node_group = _tube_nodes(name, material)
    material[MARK] = modifier.node_group[MARK] = True
    item.hide_select = True
    return item


def fill(item: Object, points: Array, counts: Array, colours: Array, radii: Array) -> None:
    """Write lines of `counts` points each, in the object's space, with linear `colours`."""
    sizes = np.empty(len(item.data.curves), "i4")
    item.data.curves.foreach_get("points_length", sizes)
    if not np.array_equal(sizes, counts):
        compat.clear_curves(item)
        if len(counts):
            item.data.add_curves(counts.tolist())
    if len(counts):
        _write(item.data, "position", "FLOAT_VECTOR", "vector", points)
        _write(item.data, "radius", "FLOAT", "value", np.repeat(radii, counts))
        _write(item.data, COLOUR, "FLOAT_COLOR", "color", np.repeat(colours, counts, axis=0))
    item.data.update_tag()


def set_look(item: Object, in_renders: bool, in_viewport: bool, in_front: bool) -> None:
    item.hide_render, item.show_in_front = not in_renders, in_front
    for modifier in item.modifiers[:1]:
        modifier.show_viewport = in_viewport


def data_of(item: Object) -> list[ID]:
    """List the data-blocks that `new_tubes` made, each before those that it uses."""
    trees = [modifier.node_group for modifier in item.modifiers if modifier.type == "NODES"]
    return [item.data, *(b for b in (*trees, *item.data.materials) if b and is_part(b))]


def _write(curves: Any, name: str, kind: str, field: str, values: Array) -> None:
    attribute = curves.attributes.get(name) or curves.attributes.new(name, kind, "POINT")
    attribute.data.foreach_set(field, np.ascontiguousarray(values, "f4").ravel())


def _tube_nodes(name: str, material: Material) -> NodeTree:
    """Build the node group that sweeps the curves into a mesh.

    A mesh renders alike in every engine, and Cycles blurs only what a modifier has made.
    """
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for end in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=end, socket_type="NodeSocketGeometry")
    kinds = ("CurveSplineType", "SubdivideCurve", "SetCurveRadius", "CurveToMesh", "SetMaterial")
    chain = [
        tree.nodes.new(kind)
        for kind in ("NodeGroupInput", *(f"GeometryNode{k}" for k in kinds), "NodeGroupOutput")
    ]
    for place, node in enumerate(chain):
        node.location.x = 200 * place
        if place:
            tree.links.new(chain[place - 1].outputs[0], node.inputs[0])
    _, straight, divide, taper, sweep, paint, _ = chain
    divide.inputs[1].default_value = _CUTS
    tree.links.new(_belly(tree), taper.inputs[2])
    straight.spline_type, paint.inputs[2].default_value = "POLY", material
    profile = tree.nodes.new("GeometryNodeCurvePrimitiveCircle")
    profile.location, profile.inputs[0].default_value = (600, -180), _SIDES
    tree.links.new(profile.outputs[0], sweep.inputs[1])
    compat.sweep_by_radius(tree, sweep)
    return tree


def _belly(tree: NodeTree) -> Any:
    """Add nodes for a radius that is full mid-line and thin at the tendons; return their output."""
    along, radius = (tree.nodes.new(f"GeometryNode{k}") for k in ("SplineParameter", "InputRadius"))
    along.location, radius.location, value = (-400, -200), (0, -420), along.outputs[0]
    steps = ("MULTIPLY", np.pi), ("SINE",), ("MULTIPLY_ADD", 1 - _TENDON, _TENDON), ("MULTIPLY",)
    for place, (operation, *numbers) in enumerate(steps):
        node = tree.nodes.new("ShaderNodeMath")
        node.operation, node.location = operation, (200 * place - 200, -200)
        for socket, number in zip(node.inputs[1:], numbers, strict=False):
            socket.default_value = number
        tree.links.new(value, node.inputs[0])
        value = node.outputs[0]
    tree.links.new(radius.outputs[0], node.inputs[1])
    return value


def _material(name: str) -> Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (0.6, 0.06, 0.05, 1.0)
    tree = compat.node_tree(material)
    surface = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    colour = tree.nodes.new("ShaderNodeAttribute")
    colour.attribute_name, colour.location = COLOUR, (-240, 280)
    tree.links.new(colour.outputs[0], surface.inputs[0])
    return material
