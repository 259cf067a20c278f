"""The heat map: the skin's attributes `muscle_effort` and `muscle_fatigue`, which follow the clip.

Each vertex stores its three nearest regions and their weights. A Geometry Nodes modifier mixes
those regions' values, which drivers bring from the readouts.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Modifier, NodeTree, Object

from ...core.arrays import Array
from ..drawing import nodes
from ..storage.notes import Note
from . import baked_readouts
from .baked_readouts import property_name

QUANTITIES = ("effort", "fatigue")

_NOTE = Note("winded_muscle_heat", version=1)
_REGIONS, _WEIGHTS = "winded_heat_regions", "winded_heat_weights"


def modifier_of(item: Object) -> Modifier | None:
    return next(
        (m for m in item.modifiers if m.type == "NODES" and _NOTE.is_on(m.node_group)), None
    )


def new_tree(name: str, holder: Object, regions: Sequence[str]) -> NodeTree:
    """Build the node group that turns the regions' readouts into the two attributes."""
    tree = nodes.new_group(name)
    _NOTE.write(tree, {})
    node = partial(nodes.add, tree)

    def components(attribute: str) -> Any:
        kind = "GeometryNodeInputNamedAttribute"
        read = node(kind, {"Name": attribute}, data_type="FLOAT_VECTOR")
        return node("ShaderNodeSeparateXYZ", {0: read.outputs[0]}).outputs

    values = [node("ShaderNodeCombineXYZ", label=region) for region in regions]
    for region, value in zip(regions, values, strict=True):
        for socket, quantity in zip(value.inputs, QUANTITIES, strict=False):
            curve = socket.driver_add("default_value")
            baked_readouts.drive(curve, holder, property_name(region, f"skin {quantity}"))
    total: dict[int, Any] = {}
    pairs = zip(components(_REGIONS), components(_WEIGHTS), strict=True)
    for index, weight in pairs:
        switch = node("GeometryNodeIndexSwitch", {0: index}, data_type="VECTOR")
        while len(switch.index_switch_items) < len(values):
            switch.index_switch_items.new()
        for socket, value in zip(switch.inputs[1:], values, strict=False):
            tree.links.new(value.outputs[0], socket)
        terms = {0: switch.outputs[0], 1: weight, **total}
        total = {2: node("ShaderNodeVectorMath", terms, operation="MULTIPLY_ADD").outputs[0]}
    mixed = node("ShaderNodeSeparateXYZ", {0: total[2]}).outputs
    geometry = node("NodeGroupInput").outputs[0]
    for column, quantity in enumerate(QUANTITIES):
        given = {"Geometry": geometry, "Name": f"muscle_{quantity}", "Value": mixed[column]}
        geometry = node("GeometryNodeStoreNamedAttribute", given).outputs[0]
    node("NodeGroupOutput", {0: geometry})
    return tree


def add(items: Sequence[Object], cover: Array, tree: NodeTree) -> None:
    """Give objects that share one mesh the heat map. `cover` is `(vertices, regions)`."""
    nearest = np.argsort(-cover, axis=1)[:, :3]
    weights = np.take_along_axis(cover, nearest, axis=1)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    for name, values in ((_REGIONS, nearest), (_WEIGHTS, weights)):
        attribute = items[0].data.attributes.new(name, "FLOAT_VECTOR", "POINT")
        attribute.data.foreach_set("vector", values.astype("f4").ravel())
    for item in items:
        stack, active = item.modifiers, item.modifiers.active
        # Before any that makes new vertices, which would blend the regions' numbers.
        place = next((i for i, m in enumerate(stack) if m.type != "ARMATURE"), len(stack))
        place = max([place, *(i + 1 for i, m in enumerate(stack) if m.type == "MULTIRES")])
        modifier = stack.new("Muscle Heat", "NODES")
        modifier.node_group = tree
        if (now := stack.find(modifier.name)) > place:
            stack.move(now, place)
        stack.active = active


def remove_modifiers(items: Sequence[Object]) -> None:
    for item in items:
        if modifier := modifier_of(item):
            tree = modifier.node_group
            item.modifiers.remove(modifier)
            if not tree.users:
                bpy.data.node_groups.remove(tree)


def remove_attributes(mesh: Mesh) -> None:
    for name in (_REGIONS, _WEIGHTS):
        if attribute := mesh.attributes.get(name):
            mesh.attributes.remove(attribute)
