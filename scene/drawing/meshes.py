"""Meshes from arrays, and arrays from meshes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix
from numpy.typing import ArrayLike

from ...core.arrays import Array
from ...core.skeleton.mannequin import Mannequin
from ..muscles.properties import is_baked_line, is_part


def build_mesh(name: str, vertices: Array, faces: Array) -> Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices.tolist(), [], faces.tolist())
    mesh.shade_smooth()
    return mesh


def add_skin(armature: Object, figure: Mannequin) -> Object:
    """Add `figure`, which is in the rest pose, as a mesh that the armature deforms."""
    name = f"{armature.name} Body"
    skin = bpy.data.objects.new(name, build_mesh(name, figure.vertices, figure.faces))
    for bone in np.unique(figure.bones):
        skin.vertex_groups.new(name=str(bone)).add(
            np.flatnonzero(figure.bones == bone).tolist(), 1.0, "REPLACE"
        )
    skin.parent = armature
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    armature.users_collection[0].objects.link(skin)
    return skin


def attached_objects(armature: Object) -> list[Object]:
    """List the meshes and empties that the armature carries or deforms, but no shape or muscle."""
    skinned = (item for item in bpy.context.scene.objects if _is_skin(item, armature))
    shapes = {bone.custom_shape for bone in armature.pose.bones}
    found = dict.fromkeys([*armature.children_recursive, *skinned])
    own = (item for item in found if not (is_part(item) or is_baked_line(item)))
    return [item for item in own if item.type in ("MESH", "EMPTY") and item not in shapes]


def skin_points(armature: Object) -> Array | None:
    """Return the vertices that the armature deforms, at rest and in the world; None if bare."""
    parts = [vertices for _, vertices in _skins(armature)]
    return np.concatenate(parts) if parts else None


def rendered_skin(armature: Object) -> Array | None:
    """Return the rest triangles `(n, 3, 3)` of the skin that renders show; None if none does."""
    shown = (skin for skin in _skins(armature) if skin[0].data.polygons and not skin[0].hide_render)
    parts = [vertices[faces_of(item.data)] for item, vertices in shown]
    return np.concatenate(parts) if parts else None


def _is_skin(item: Object, armature: Object) -> bool:
    return item.type == "MESH" and item.find_armature() == armature


def _skins(armature: Object) -> Iterator[tuple[Object, Array]]:
    """Yield each mesh object that the armature deforms, with its rest vertices in the world."""
    for item in skins_of(armature):
        world = armature.matrix_world @ matrix_on(armature, item)
        yield item, transform_points(vertices_of(item.data), world)


def skins_of(armature: Object) -> list[Object]:
    """List the mesh objects that the armature deforms."""
    return [i for i in attached_objects(armature) if _is_skin(i, armature) and i.data.vertices]


def matrix_on(armature: Object, item: Object) -> Matrix:
    """Return an object's matrix in the armature's space."""
    if item.parent == armature and item.parent_type == "OBJECT" and not item.constraints:
        # Blender does not keep a disabled object's matrix up to date.
        return item.matrix_parent_inverse @ item.matrix_basis
    return armature.matrix_world.inverted_safe() @ item.matrix_world


def skin_weights(item: Object, bones: Sequence[str], vertices: Array) -> Array:
    """Read some vertices' weights `(vertices, bones)`, from the groups with the bones' names."""
    columns, mesh = {name: column for column, name in enumerate(bones)}, item.data
    of_group = {group.index: columns.get(group.name, -1) for group in item.vertex_groups}
    distinct, order = np.unique(vertices, return_inverse=True)
    weights = np.zeros((len(distinct), len(bones) + 1), "f4")
    for row, vertex in zip(weights, distinct.tolist(), strict=True):
        for member in mesh.vertices[vertex].groups:
            row[of_group.get(member.group, -1)] = member.weight
    return weights[order, :-1]


def triangles(evaluated: Object) -> tuple[Array, Array]:
    """Return an evaluated mesh object's vertices in the world, and its triangles."""
    mesh = evaluated.data
    return transform_points(vertices_of(mesh), evaluated.matrix_world), faces_of(mesh)


def vertices_of(mesh: Mesh) -> Array:
    vertices = np.empty((len(mesh.vertices), 3), "f4")
    mesh.vertices.foreach_get("co", vertices.ravel())
    return vertices


def faces_of(mesh: Mesh) -> Array:
    """Return the vertex indices `(n, 3)` of a mesh's faces, as triangles."""
    faces = np.empty((len(mesh.loop_triangles), 3), "i4")
    mesh.loop_triangles.foreach_get("vertices", faces.ravel())
    return faces


def transform_points(points: Array, matrix: ArrayLike) -> Array:
    """Apply a 4×4 matrix to points `(n, 3)`."""
    rows = np.array(matrix)[:3]
    return points @ rows[:, :3].T + rows[:, 3]
