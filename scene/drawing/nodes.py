"""Building Geometry Nodes groups."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import NodeSocket, NodeTree

_COLUMN, _ROW, _ROWS = 200, -180, 4  # nodes are laid out in the order in which they are added


def new_group(name: str) -> NodeTree:
    """Create an empty group that a modifier can use."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    return tree


def add(tree: NodeTree, kind: str, inputs: Mapping[Any, Any] | None = None, **settings: Any) -> Any:
    """Add a node. Each of its `inputs`, by name or place, is a socket to link or a value."""
    column, row = divmod(len(tree.nodes), _ROWS)
    node = tree.nodes.new(kind)
    node.location = column * _COLUMN, row * _ROW
    for name, value in settings.items():
        setattr(node, name, value)
    for socket, value in (inputs or {}).items():
        if isinstance(value, NodeSocket):
            tree.links.new(value, node.inputs[socket])
        else:
            node.inputs[socket].default_value = value
    return node
