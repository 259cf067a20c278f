"""Print as JSON what ufbx plays of an FBX file. Arguments: the file, and the moments to sample."""

import json
import os
import sys

import numpy as np
import ufbx

_KEPT = []


def kept(scene):
    """Hold on to a scene's elements, since the binding hands out ones that it has freed."""
    _KEPT.append((scene, list(scene.elements) * 200))
    return scene


def place(node):
    return list(node.node_to_world.c3)


def play(scene, stack, moments):
    # A take may declare a longer span than it has keys for. Blender's importer reads the keys'.
    values = [value for layer in stack.layers for value in layer.anim_values]
    curves = [curve for value in values for curve in value.curves if curve]
    start, end = min(c.min_time for c in curves), max(c.max_time for c in curves)
    take = {"seconds": end - start, "places": [], "weights": []}
    for time in np.linspace(start, end, moments):
        now = kept(scene.evaluate(stack.anim, float(time)))
        take["places"].append({node.name: place(node) for node in now.nodes if not node.is_root})
        take["weights"].append({each.name: [each.weight] for each in now.blend_channels})
    return take


def skin_gap(scene):
    """Measure how far skinning moves any mesh's origin or axes in the file's own pose."""
    gaps = [0.0]
    for node in (node for node in scene.nodes if node.mesh):
        for cluster in (c for skin in node.mesh.skin_deformers for c in skin.clusters):
            gaps.append(
                np.abs(np.subtract(cluster.geometry_to_world, node.geometry_to_world)).max()
            )
    return float(max(gaps))


def extent(node):
    points = np.array([list(vertex) for vertex in node.mesh.vertices])
    matrix = np.array(node.geometry_to_world)
    world = points @ matrix[:3] + matrix[3]
    return [world.min(axis=0).tolist(), world.max(axis=0).tolist()]


def describe(scene, moments):
    nodes = [node for node in scene.nodes if not node.is_root]
    return {
        "parents": {node.name: node.parent.name or None for node in nodes},
        "joints": [node.name for node in nodes if node.bone],
        "scales": {node.name: list(node.local_transform.scale) for node in nodes},
        "properties": {
            node.name: {
                each.name: each.value_str or each.value_int
                for each in node.props.props
                if each.flags & ufbx.PropFlags.USER_DEFINED
            }
            for node in nodes
        },
        "meshes": sorted(mesh.name for mesh in scene.meshes),
        "materials": sorted(material.name for material in scene.materials),
        "morph_targets": sorted(channel.name for channel in scene.blend_channels),
        "unit": scene.settings.unit_meters,
        "takes": {stack.name: play(scene, stack, moments) for stack in scene.anim_stacks},
        "errors": [],
        "document": {
            "skin_gap": skin_gap(scene),
            "extents": {
                node.name: extent(node) for node in nodes if node.mesh and node.mesh.num_vertices
            },
        },
    }


if __name__ == "__main__":
    print(json.dumps(describe(kept(ufbx.load_file(sys.argv[1])), int(sys.argv[2]))), flush=True)
    os._exit(0)
