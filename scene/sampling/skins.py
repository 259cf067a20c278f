"""Reading the skin that a character's hands rest on."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.arrays import Array
from ...core.fatigue.recovery.skin import Skin
from ...core.skeleton.figure import Figure
from ...core.skeleton.skeleton import Skeleton
from ..actions.sources import metres_per_unit
from ..drawing.meshes import attached_objects, faces_of, skin_weights, transform_points, vertices_of
from ..rigs import read_humanoid


def skin_of(armature: Object, figure: Figure) -> Skin:
    """Read the skin for a figure that is at the character's size in the scene."""
    skeleton = read_humanoid(armature, None).skeleton
    return read_skin(armature, skeleton, armature.matrix_world, figure, metres_per_unit())


def read_skin(
    armature: Object,
    skeleton: Skeleton,
    world: Matrix,
    figure: Figure,
    scale: float = 1.0,
    posed: Object | None = None,
) -> Skin:
    """Read the meshes that renders show on the armature, at rest, for its figure.

    `skeleton` is at rest under the matrix `world`, and `scale` is the figure's metres in its units.
    Fingers are as they are on `posed`, an evaluated copy of the armature.
    """
    parts: dict[str, list[Array]] = defaultdict(list)
    to_armature = armature.matrix_world.inverted_safe()
    for item in attached_objects(armature):
        if item.type != "MESH" or item.hide_render or not item.data.polygons:
            continue
        place, faces = to_armature @ item.matrix_world, faces_of(item.data)
        if item.find_armature() == armature:
            owners = _strongest_bones(item, armature)[faces[:, 0]]
        elif item.parent == armature and (bone := armature.pose.bones.get(item.parent_bone)):
            place = bone.bone.matrix_local @ bone.matrix.inverted_safe() @ place
            owners = np.full(len(faces), "" if _is_held(bone.name, skeleton, figure) else bone.name)
        else:
            continue
        triangles = transform_points(vertices_of(item.data), place)[faces]
        for name in set(owners.tolist()) & skeleton.index.keys():
            held = _as_posed(posed or armature, name, skeleton, figure)
            parts[name].append(transform_points(triangles[owners == name], np.array(world) @ held))
    return Skin.of(figure, skeleton, {name: np.vstack(own) for name, own in parts.items()}, scale)


def _strongest_bones(item: Object, armature: Object) -> Array:
    """Name the bone that has the most of each vertex, or "" where none has any."""
    bones = [b.name for b in armature.data.bones if b.use_deform and b.name in item.vertex_groups]
    weights = skin_weights(item, ["", *bones], np.arange(len(item.data.vertices)))
    return np.array(["", *bones])[weights.argmax(axis=1)]


def _as_posed(armature: Object, name: str, skeleton: Skeleton, figure: Figure) -> Array:
    """Find how a finger that the figure lacks is posed on its hand. All else is at rest."""
    hands = {figure.names[index] for index in figure.pair("hand")} & {*skeleton.lineage(name)}
    if name in figure.names or not hands:
        return np.eye(4)
    bones = (armature.pose.bones[own] for own in (hands.pop(), name))
    hand, finger = (bone.matrix @ bone.bone.matrix_local.inverted_safe() for bone in bones)
    return np.array(hand.inverted_safe() @ finger)


def _is_held(bone: str, skeleton: Skeleton, figure: Figure) -> bool:
    """Tell whether what hangs from a bone is in a hand, or on a forearm as a shield is."""
    forearms = {figure.names[index] for index in figure.pair("forearm")}
    return bone not in skeleton.index or bool(forearms & {*skeleton.lineage(bone)})
