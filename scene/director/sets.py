"""The demo's scenes, built as Blender objects."""

from __future__ import annotations

from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Collection, Material, Mesh, Object
from mathutils import Matrix, Quaternion

from ...core.arrays import Array, X
from ...core.demo.tasks import DemoScene
from ...core.director.scene import Place, Thing
from .. import compat
from ..actions.sources import metres_per_unit
from ..sampling.shapes import surfaces

_WOOD = (0.5, 0.29, 0.13)  # the colour of whatever has none below
# Linear RGB, by the things' names.
_COLOURS = {
    "Crate": (0.2, 0.27, 0.16),
    "Cube": (0.8, 0.07, 0.04),
    "Car": (0.06, 0.2, 0.5),
    "Tyre": (0.02, 0.02, 0.02),
    "Drill": (0.95, 0.55, 0.02),
}
_BEVELS = {"Car": 0.035, "Crate": 0.02, "Cube": 0.004}  # metres, so that edges catch the light
_FURTHEST = 40  # metres along X within which a free place is looked for


def free_place(task: DemoScene, wanted: Array) -> Array:
    """Return `wanted`, or the first place along X at which the set is free, in metres."""
    points = np.vstack([np.zeros(3), *(t.surface().reshape(-1, 3) for t in task.scene.values())])
    box = np.array([points.min(axis=0) + np.array([-1, -1, 0.05]), points.max(axis=0) + 1])
    depsgraph, objects = bpy.context.evaluated_depsgraph_get(), set(bpy.context.visible_objects)
    places = (wanted + metres * X for metres in range(0, _FURTHEST, 2))
    return next((p for p in places if not surfaces(depsgraph, objects, box + p)), wanted)


def build_set(task: DemoScene, title: str, origin: Array) -> list[dict[str, Any]]:
    """Build a set in a new collection, round `origin` in metres, and return its instructions."""
    collection = bpy.data.collections.new(title)
    bpy.context.scene.collection.children.link(collection)
    names = {}
    for thing in task.scene.values():
        place = Place(thing.position + origin, thing.place.rotation)
        item = _add(collection, thing.name, _mesh(thing) if len(thing.triangles) else None, place)
        if item.data:
            bevel = item.modifiers.new("Bevel", "BEVEL")
            bevel.width, bevel.segments = _BEVELS.get(thing.name, 0.008) / metres_per_unit(), 2
        if thing.mass is not None:
            item["mass"] = thing.mass
            item.id_properties_ui("mass").update(description="In kg, for the director", min=0)
        for kind, mark in thing.marks.items():
            _add(collection, f"{thing.name} {kind.capitalize()}", None, mark).parent = item
        names[thing.name] = item.name  # Blender numbers a name that is taken
    return [
        {key: names.get(v, v) if key in ("target", "object") else v for key, v in row.items()}
        for row in task.instructions
    ]


def _add(collection: Collection, name: str, mesh: Mesh | None, place: Place) -> Object:
    item, scale = bpy.data.objects.new(name, mesh), 1 / metres_per_unit()
    item.matrix_basis = Matrix.LocRotScale(place.position * scale, Quaternion(place.rotation), None)
    item.empty_display_size = 0.05 * scale
    collection.objects.link(item)
    return item


def _mesh(thing: Thing) -> Mesh:
    """Build a mesh of a thing's boxes. Those that a car stands on become wheels."""
    mesh, shape = bpy.data.meshes.new(thing.name), bmesh.new()
    for box in thing.triangles.reshape(-1, 36, 3) / metres_per_unit():
        corners, faces = np.unique(box, axis=0, return_inverse=True)
        if thing.name == "Car" and corners[:, 2].min() < 1e-6:
            _add_wheel(shape, corners)
            continue
        vertices = [shape.verts.new(corner) for corner in corners]
        for face in faces.reshape(-1, 3):
            shape.faces.new([vertices[index] for index in face])
    bmesh.ops.recalc_face_normals(shape, faces=shape.faces)
    bmesh.ops.dissolve_limit(shape, angle_limit=0.01, verts=shape.verts, edges=shape.edges)
    shape.to_mesh(mesh)
    shape.free()
    for name in (thing.name, "Tyre")[: 1 + (thing.name == "Car")]:
        mesh.materials.append(_material(name))
    return mesh


def _add_wheel(shape: Any, corners: Array) -> None:
    width, _, height = np.ptp(corners, axis=0)
    axle = Matrix.Translation(corners.mean(axis=0)) @ Matrix.Rotation(np.pi / 2, 4, "Y")
    size = {"radius1": height / 2, "radius2": height / 2, "depth": width}
    wheel = bmesh.ops.create_cone(shape, cap_ends=True, segments=32, matrix=axle, **size)
    for face in {face for vertex in wheel["verts"] for face in vertex.link_faces}:
        face.material_index = 1


def _material(name: str) -> Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*_COLOURS.get(name, _WOOD), 1)
    for node in compat.node_tree(material).nodes:
        if node.type == "BSDF_PRINCIPLED":
            node.inputs["Base Color"].default_value = material.diffuse_color
    return material
