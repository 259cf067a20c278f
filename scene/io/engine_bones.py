"""The one tree of bones that an engine gets of a rig."""

from __future__ import annotations

import re

from bpy.types import Bone, Object

from ...core.formats.contents import without_number
from ..rigs import is_plain
from .origins import origin_of

_MARKER = re.compile(r"ik_(hand|foot)_(root|gun|l|r)", re.IGNORECASE)
_LAYER = re.compile(r"^(DEF|ORG)[-_]")


def engine_tree(armature: Object) -> dict[str, str | None]:
    """Give each bone that is kept its parent. The one root comes first.

    A root that is no bone of the rig stands for the armature's object.
    """
    bones = list(armature.data.bones)
    kept = [bone for bone in bones if bone.use_deform or _MARKER.fullmatch(bone.name)]
    if is_plain(armature) or not kept:
        kept = bones
    root = _root(armature, kept)
    parents: dict[str, str | None] = {root: None}
    names = {bone.name for bone in kept}

    def is_under(name: str | None, bone: Bone) -> bool:
        return name is not None and (name == bone.name or is_under(parents.get(name), bone))

    for bone in (bone for bone in kept if bone.name != root):
        above = (b if b.name in names else _twin(b, kept) for b in bone.parent_recursive)
        free = (each.name for each in above if each and not is_under(each.name, bone))
        parents[bone.name] = next(free, root)
    return parents


def _root(armature: Object, kept: list[Bone]) -> str:
    """Name the root: the rig's own, or the node that an importer has made the object of."""
    tops = list(dict.fromkeys([bone, *bone.parent_recursive][-1].name for bone in kept))
    if own := [name for name in tops if name.casefold() == "root"]:
        return own[0]
    node = without_number(armature.name)
    is_node = origin_of(armature).suffix == ".fbx" and node.casefold() != "armature"
    if (is_node or node.casefold() == "root") and node not in armature.data.bones:
        return node
    if len(tops) == 1:
        return tops[0]
    name = "root"
    while name in armature.data.bones:
        name += "_"
    return name


def _twin(control: Bone, kept: list[Bone]) -> Bone | None:
    """Find the deforming bone that a control stands for, by its name or else by its place."""
    stem, near = _LAYER.sub("", control.name), 1e-3 * control.length
    named = (bone for bone in kept if _LAYER.sub("", bone.name) == stem)
    placed = (
        bone
        for bone in kept
        if (bone.head_local - control.head_local).length < near
        and (bone.tail_local - control.tail_local).length < near
    )
    return next(named, None) or next(placed, None)
