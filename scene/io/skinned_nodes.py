"""Rejoining the skinned meshes that glTF's importer splits into an empty and a mesh.

It does so to any whose morph targets are animated, and gives the name and the extras to the empty.
"""

from __future__ import annotations

from collections.abc import Sequence

import bpy
from bpy.types import Object

from ...core.formats.contents import is_named


def rejoin(nodes: Sequence[tuple[str, str]], objects: Sequence[Object]) -> None:
    """Put new meshes in the place of their empties. `nodes` pairs node and mesh names."""
    in_order = sorted(objects, key=lambda item: item.session_uid)
    empties = [item for item in in_order if item.type == "EMPTY"]
    skins = [item for item in in_order if item.type == "MESH" and item.find_armature()]
    split = []
    for node, mesh in nodes:
        if (empty := _claim(empties, node)) is None:
            _claim(skins, node)
        else:
            split.append((empty, mesh))
    for empty, mesh in split:
        skin = _claim(skins, mesh)
        if skin and not (empty.children or empty.animation_data):
            name = empty.name
            for key, value in empty.items():
                skin[key] = value
            bpy.data.objects.remove(empty)
            skin.name = name


def _claim(items: list[Object], name: str) -> Object | None:
    """Take the object of that name out of the list, or else the first that Blender has renamed."""
    named = (item for item in items if is_named(item.name, name))
    if found := max(named, key=lambda item: item.name == name, default=None):
        items.remove(found)
    return found
