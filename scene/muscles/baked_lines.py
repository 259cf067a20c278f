"""Baked lines: meshes with shape keys, on a small armature of their own, which need no Winded.

The armature has a bone for each part of the body. The rig's own bones would not do: it has none for
a scapula or a kneecap, and Bendy Bones deform differently once exported. The armature follows the
rig by a constraint, since FBX cannot hold one as the child of another.
"""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import ID, Action, Object

from ...core.arrays import Array, Y
from ...core.muscles.parts import PARTS
from ...core.muscles.shape.bone_tree import BoneTree
from ...core.muscles.shape.morphs import Morphs
from ...core.muscles.shape.sections import SIDES, Shaper, quads
from .. import compat
from ..actions import keys, nla
from ..actions.tracks import Track, bone_path
from ..drawing.meshes import build_mesh
from ..io.armatures import add_bones
from ..storage.notes import Note
from . import baked_colours, objects
from .properties import BAKED, MARK, baked_for, has_muscles

_NOTE = Note(BAKED, version=1)
_ROOT = "Muscles"
_BONE_LENGTH = 0.02  # metres: short enough to stay inside the body
_BONE_SLACK = 5e-6  # metres, and parts of a quaternion, by which the bones' keys may stray


@dataclass(frozen=True, eq=False)
class BakedMesh:
    """One mesh of the baked lines."""

    name: str
    stations: Array
    morphs: Morphs


@dataclass(frozen=True, eq=False)
class BakedLines:
    """A rig's lines through a clip, ready to be written."""

    shaper: Shaper
    frames: Array
    sizes: Array
    """The scale of the whole pose at each frame."""
    bones: BoneTree
    pieces: list[BakedMesh]
    colours: Array
    """Each line's linear colour, `(frames, lines, 4)`."""


def objects_of(armature: Object) -> list[Object]:
    """List the baked lines' armature and its meshes, or nothing."""
    rigs = (i for i in bpy.data.objects if i.type == "ARMATURE" and baked_for(i) == armature)
    return [item for rig in rigs for item in (rig, *filter(_NOTE.is_on, rig.children))]


def baked_name(armature: Object) -> str:
    """Name the motion that the lines were baked from, or return ""."""
    rig = next(iter(objects_of(armature)), None)
    return _NOTE.read(rig, lambda motion, **_: str(motion)) or ""


def check_not_newer(armature: Object) -> None:
    _NOTE.check_not_newer(next(iter(objects_of(armature)), None))


def write(armature: Object, baked: BakedLines, motion: str, *, laps: set[str]) -> list[Object]:
    """Create the objects in place of any earlier ones, and stop the live lines from rendering.

    `laps` holds the modes of the source's Cycles modifiers, if it has any.
    """
    remove(armature)
    rig, bones = _new_rig(armature, baked)
    action = bpy.data.actions.new(f"Baked Muscles of {motion}")
    _key_bones(_play_new(rig, action), bones, baked)
    material = baked_colours.new_material(rig.name, baked.colours)
    baked_colours.key(_play_new(material.node_tree, action), material, baked.frames)
    made = [rig]
    for piece in baked.pieces:
        made.append(item := _new_mesh(rig, bones, baked, piece, armature.name))
        objects.link_beside(armature, item)
        item.data.materials.append(material)
        if piece.morphs.keys:
            _add_morphs(item, piece.morphs, baked.frames, action)
    for track in _tracks(made) if laps else ():
        for curve in track.curves:
            cycles = curve.modifiers.new("CYCLES")
            if "REPEAT_OFFSET" in laps and curve.data_path.endswith("location"):
                cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"
    own = armature.winded_muscles if has_muscles(armature) else None
    for item in made:
        _NOTE.write(item, {"motion": motion, "was_rendered": bool(own and own.use_render)})
    if own:
        own.use_render = own.show_tubes = False
    return made


def remove(armature: Object) -> None:
    """Delete the objects and the data that only they use, and let the live lines render again."""
    if not (items := objects_of(armature)):
        return
    if has_muscles(armature) and _NOTE.read(items[0], lambda was_rendered, **_: was_rendered):
        armature.winded_muscles.use_render = True
    materials = [m for item in items[1:] for m in item.data.materials if m and _is_own(m)]
    images = [
        node.image for m in materials for node in m.node_tree.nodes if node.type == "TEX_IMAGE"
    ]
    actions = [track.action for track in _tracks(items)]
    objects.delete(armature, items, [*(item.data for item in items), *materials, *images, *actions])


def _is_own(material: ID) -> bool:
    return MARK in material


def _tracks(items: list[Object]) -> list[Track]:
    """List what animates the baked objects, their shape keys and their material."""
    meshes = [item.data for item in items[1:]]
    trees = [m.node_tree for mesh in meshes for m in mesh.materials if m and _is_own(m)]
    owners = dict.fromkeys([items[0], *(mesh.shape_keys for mesh in meshes), *trees])
    return [track for owner in owners if owner and (track := Track.playing(owner.animation_data))]


def _play_new(owner: ID, action: Action) -> Track:
    """Give `owner` its share of the action, so that exporters write one take."""
    track = Track(*compat.share_of(action, owner))
    nla.play(nla.animation_data(owner), track)
    return track


def _new_rig(armature: Object, baked: BakedLines) -> tuple[Object, dict[int, str]]:
    """Create the armature. Also return the name of each carrying part's bone, by its row."""
    tracer, tree, name = baked.shaper.strands.tracer, baked.bones, f"{armature.name} Baked Muscles"
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    rig.matrix_world, rig.data.display_type = armature.matrix_world, "WIRE"
    rig.constraints.new("COPY_TRANSFORMS").target = armature
    titles, heads = [*PARTS, *tracer.bones], np.vstack([np.zeros(3), tree.heads])
    names = [_ROOT, *(f"muscle {titles[row]}" for row in tree.rows)]
    tails = heads + _BONE_LENGTH / tracer.muscles.binding.metres * Y
    names = add_bones(rig, names, [-1, *(parent + 1 for parent in tree.parents)], heads, tails)
    objects.link_beside(armature, rig)
    return rig, dict(zip(tree.rows, names[1:], strict=True))


def _key_bones(track: Track, bones: dict[int, str], baked: BakedLines) -> None:
    """Key the parts' motion. Their bones rest along Y, so their axes are the armature's."""
    tree, metres = baked.bones, baked.shaper.strands.tracer.muscles.binding.metres
    channels = [(_ROOT, "scale", np.tile(baked.sizes[:, None], 3), 1e-6)]
    for column, bone in enumerate(bones.values()):
        channels.append((bone, "location", tree.shifts[:, column], _BONE_SLACK / metres))
        channels.append((bone, "rotation_quaternion", tree.turns[:, column], _BONE_SLACK))
    for bone, attribute, values, slack in channels:
        for index, own in enumerate(values.T):
            curve = track.curve(bone_path(bone, attribute), index)
            keys.write(curve, keys.thinned(baked.frames, own, slack))


def _new_mesh(
    rig: Object, bones: dict[int, str], baked: BakedLines, piece: BakedMesh, prefix: str
) -> Object:
    strands, name = baked.shaper.strands, f"{prefix} {piece.name}"
    lines = strands.lines[piece.stations]
    faces = quads(strands.counts[np.unique(lines)])
    item = bpy.data.objects.new(name, build_mesh(name, piece.morphs.basis, faces))
    at_corners = piece.stations[faces.ravel() // SIDES]
    paleness = baked.shaper.build.paleness[at_corners]
    baked_colours.paint(item.data, baked.colours, strands.lines[at_corners], paleness)
    rows, weights = strands.rows[piece.stations], strands.weights[piece.stations]
    groups = {row: item.vertex_groups.new(name=bones[row]) for row in np.unique(rows).tolist()}
    for station, side in np.argwhere(weights > 0).tolist():
        ring = range(station * SIDES, (station + 1) * SIDES)
        groups[rows[station, side]].add(ring, weights[station, side], "ADD")
    item.parent, item.modifiers.new("Armature", "ARMATURE").object = rig, rig
    return item


def _add_morphs(item: Object, morphs: Morphs, frames: Array, action: Action) -> None:
    item.shape_key_add(name="Basis")
    item.data.shape_keys.name = item.name
    track = _play_new(item.data.shape_keys, action)
    for index, (offsets, at) in enumerate(zip(morphs.offsets, morphs.keys, strict=True)):
        block = item.shape_key_add(name=f"Morph {index + 1}", from_mix=False)
        block.data.foreach_set("co", (morphs.basis + offsets).astype("f4").ravel())
        points = keys.sampled(frames[at], morphs.weights[at, index])
        keys.write(track.curve(block.path_from_id("value"), 0), points)
