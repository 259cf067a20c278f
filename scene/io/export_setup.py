"""Arranging the scene for Blender's exporters, which write what is selected and playing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import Modifier, Object, Scene

from ...core.errors import listing
from ..drawing.meshes import attached_objects
from ..muscles.properties import is_baked_line, is_part
from ..sampling.surroundings import bone_shapes, carrier_of
from ..temporary import keeping_frame, selecting, setting
from .origins import is_import_holder

_PARKING_FRAME = -500_000  # where no take is
_WRITTEN = ("MESH", "EMPTY", "CAMERA", "LIGHT", "CURVE", "SURFACE", "FONT", "META")


def export_objects(
    armature: Object, props: Sequence[Object] = (), *, with_meshes: bool, whole_scene: bool = False
) -> tuple[list[Object], list[str]]:
    """List the armature and its props, their parents, and what they carry or deform.

    A warning names what had to be left out. `whole_scene` asks for the scene's other objects too.
    """
    wanted, refused = [armature, *props], list[Object]()
    if with_meshes:
        shapes = bone_shapes()
        wanted += attached_objects(armature)
        wanted += [child for prop in props for child in prop.children_recursive]
        for item in bpy.context.scene.objects:
            if item in wanted or item in shapes or is_part(item) or is_baked_line(item):
                continue
            if whole_scene or carrier_of(item, armature) is not None:
                is_own = _rig_of(item) in (None, armature)
                (wanted if is_own and item.type in _WRITTEN else refused).append(item)
    objects = []
    for item in wanted:
        objects.append(item)
        while objects[-1].parent:
            objects.append(objects[-1].parent)
    names = [f"'{item.name}'" for item in refused if item not in objects]
    warning = (
        f"The export lacks {listing(names, 6)}: it holds one armature, with meshes, empties,"
        " cameras and lights."
    )
    return list(dict.fromkeys(objects)), [warning] if names else []


def _rig_of(item: Object) -> Object | None:
    """Find the nearest armature that deforms an object, or that it hangs from."""
    if item.type == "ARMATURE":
        return item
    return item.find_armature() or (_rig_of(item.parent) if item.parent else None)


def shaping_modifiers(item: Object) -> list[Modifier]:
    """List a mesh's modifiers that are on, other than its armature."""
    modifiers = item.modifiers if item.type == "MESH" else ()
    return [each for each in modifiers if each.type != "ARMATURE" and each.show_viewport]


@contextmanager
def selected_for_export(objects: list[Object], *, as_imported: bool) -> Iterator[None]:
    """Select the objects even if hidden. `as_imported` restores their file's size and axes."""
    scene = bpy.context.scene
    with ExitStack() as stack:
        holders = list(filter(is_import_holder, objects)) if as_imported else []
        for holder in holders:
            stack.enter_context(setting(holder, scale=(1, 1, 1), rotation_quaternion=(1, 0, 0, 0)))
        objects = [item for item in objects if item not in holders]
        for item in objects:
            if item.name not in scene.collection.objects:
                scene.collection.objects.link(item)
                stack.callback(scene.collection.objects.unlink, item)
            stack.enter_context(setting(item, hide_viewport=False, hide_select=False))
        bpy.context.view_layer.update()
        for item in [item for item in objects if item.hide_get()]:
            item.hide_set(False)
            stack.callback(item.hide_set, True)
        stack.enter_context(selecting(objects))
        yield


@contextmanager
def rest_pose_outside_takes(armature: Object) -> Iterator[None]:
    """Hold the rest pose, except while an exporter steps through a take.

    An FBX file with no skin has no bind pose but the one that the rig is in when it is written.
    """
    scene = bpy.context.scene

    def choose_pose(scene: Scene, *_: object) -> None:
        wanted = "REST" if scene.frame_current == _PARKING_FRAME else "POSE"
        if armature.data.pose_position != wanted:
            armature.data.pose_position = wanted

    with ExitStack() as stack:
        stack.enter_context(keeping_frame())
        stack.enter_context(setting(armature.data, pose_position="POSE"))
        bpy.app.handlers.frame_change_pre.append(choose_pose)
        stack.callback(bpy.app.handlers.frame_change_pre.remove, choose_pose)
        scene.frame_set(_PARKING_FRAME)
        yield
