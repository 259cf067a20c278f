"""Running Blender's FBX and glTF exporters on what is selected and playing."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Object

from ...core.errors import listing
from ...core.formats import gltf
from ...core.formats.contents import Contents, drop_extras, is_named
from ...core.formats.fbx import FbxSpace
from ...core.formats.fbx_edits import remove_idle_node
from ...core.formats.fbx_keying import restore_keying
from ...core.formats.gltf_takes import cut_takes
from .. import compat
from ..actions.sources import metres_per_unit, scene_rate
from ..rigs import is_plain
from . import export_setup, export_takes
from .export_takes import Takes
from .origins import contents_of, origin_of
from .stand_ins import standing_in

_OWN_PREFIX = "winded"  # of the custom properties that are Winded's records


@dataclass(frozen=True)
class ExportRequest:
    """What is to be written."""

    armature: Object
    objects: list[Object]
    takes: Takes
    target: str | None
    animation_only: bool


def write_fbx(export: ExportRequest, file: Path) -> list[str]:
    """Write an FBX file, and return warnings of what it lacks."""
    armature, target, objects = export.armature, export.target, export.objects
    origin, contents = origin_of(armature), contents_of(armature)
    # A clip must share the space of the character that it is for, so an FBX keeps its own.
    space = FbxSpace()
    if origin.suffix == ".fbx":
        space = FbxSpace(origin.up_axis, origin.forward_axis, origin.unit)
    # Unity wants bones of scale 1 in the file's unit, which a rig in centimetres has already.
    is_metric_rig = armature.matrix_world.median_scale * metres_per_unit() > 0.1
    is_in_metres = {"unity": is_metric_rig, "unreal": False}.get(target or "", space.unit == 1)
    with ExitStack() as stack:
        lead = armature
        if target == "unreal":
            # The exporter takes a scene with no unit system to be in metres.
            has_units = bpy.context.scene.unit_settings.system != "NONE"
            centimetre = 0.01 / (metres_per_unit() if has_units else 1.0)
            objects = stack.enter_context(standing_in(armature, objects, centimetre))
            lead = objects[0]
        stack.enter_context(_plain_properties(objects))
        stack.enter_context(export_takes.led_by(lead, export.takes))
        for rig in dict.fromkeys([armature, lead]):
            stack.enter_context(export_setup.rest_pose_outside_takes(rig))
        bpy.ops.export_scene.fbx(
            filepath=str(file),
            use_selection=True,
            add_leaf_bones=False,
            use_armature_deform_only=target == "unity" and not is_plain(armature),
            axis_up=space.up_axis,
            axis_forward=space.forward_axis,
            apply_scale_options="FBX_SCALE_ALL" if is_in_metres else "FBX_SCALE_NONE",
            mesh_smooth_type="FACE" if target == "unreal" else "OFF",
            use_tspace="TANGENT" in contents.attributes,
            use_custom_props=True,
            bake_anim=bool(export.takes.spans),
            bake_anim_use_nla_strips=bool(export.takes.strips),
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0.0,
            path_mode="COPY",
            embed_textures=True,
        )
    restore_keying(file, contents.joint_axes, is_cubic=contents.has_cubic_keys)
    warnings = _lost_shape_keys(export.objects)
    is_made_up = contents.lacks_armature_node and is_named(armature.name, "Armature")
    if is_made_up and target != "unreal" and not remove_idle_node(file, armature.name):
        warnings.append(
            f"The bones hang from a node '{armature.name}' that their source file lacked, since"
            " it moves, turns or scales them."
        )
    lost = {
        "copyright line": [contents.copyright] if contents.copyright else [],
        "glTF extensions": [] if export.animation_only else contents.names.get("extensions", []),
        "extras of": [*contents.extras, *contents.take_extras],
    }
    return warnings + _loss_warnings(lost)


def write_gltf(export: ExportRequest, file: Path) -> list[str]:
    """Write a glTF file, and return warnings of what it lacks."""
    armature, takes, contents = export.armature, export.takes, contents_of(export.armature)
    with ExitStack() as stack:
        if export.target == "unreal":
            stack.enter_context(standing_in(armature, export.objects, 1.0))
        stack.enter_context(_failing_on_lost_textures())
        compat.call(
            bpy.ops.export_scene.gltf,
            filepath=str(file),
            export_format="GLB" if file.suffix.lower() == ".glb" else "GLTF_SEPARATE",
            use_selection=True,
            use_active_scene=True,
            export_def_bones=export.target == "unity" and not is_plain(armature),
            export_extras=True,
            export_cameras=True,
            export_lights=True,
            export_attributes=True,
            export_tangents="TANGENT" in contents.attributes,
            export_all_influences="JOINTS_1" in contents.attributes,
            export_animations=bool(takes.spans),
            # The other modes write each stashed action, and miss what follows by a constraint.
            export_animation_mode="SCENE",
            export_anim_scene_split_object=False,
        )
    document, buffer = gltf.read_whole(file)
    buffer = cut_takes(document, buffer, takes.spans, scene_rate())
    drop_extras(document, _OWN_PREFIX, _settings_of_add_ons())
    contents.put_into(document, takes.source_names)
    gltf.write_whole(file, document, buffer)
    if export.animation_only:
        return []
    lost = contents.missing_from(Contents.of_gltf(document))
    if export.target:  # which asks for other nodes
        lost.pop("nodes", None)
    applied = export.objects if export.target == "unreal" else []
    return _lost_shape_keys(applied) + _loss_warnings(lost)


def _loss_warnings(lost: dict[str, list[str]]) -> list[str]:
    parts = [f"the {kind} {listing(map(repr, names), 6)}" for kind, names in lost.items() if names]
    return [f"The export lacks some of its source file: {'; '.join(parts)}."] if parts else []


def _lost_shape_keys(objects: list[Object]) -> list[str]:
    shaped = [item for item in objects if export_setup.shaping_modifiers(item)]
    if not (names := [f"'{item.name}'" for item in shaped if item.data.shape_keys]):
        return []
    return [
        f"The shape keys of {listing(names, 4)} were left out, since modifiers change the mesh;"
        " apply those, or turn them off."
    ]


def _settings_of_add_ons() -> set[str]:
    """Name the properties that add-ons have registered, which are not the character's own."""
    kinds = (getattr(bpy.types, k) for k in ("Object", "Mesh", "Material", "PoseBone", "Scene"))
    return {each.identifier for kind in kinds for each in kind.bl_rna.properties if each.is_runtime}


@contextmanager
def _plain_properties(objects: list[Object]) -> Iterator[None]:
    """Hide Winded's records from FBX's exporter, and make floats of vectors, as it needs."""
    owners: list[Any] = [*objects, *(item.data for item in objects if item.data)]
    owners += [slot.material for item in objects for slot in item.material_slots if slot.material]
    for rig in (item for item in objects if item.pose):
        owners += [*rig.pose.bones, *rig.data.bones]
    with ExitStack() as stack:
        for owner in (each for each in dict.fromkeys(owners) if not each.id_data.library):
            for name, value in list(owner.items()):
                if name in owner.bl_rna.properties:
                    continue
                if name.startswith(_OWN_PREFIX) and isinstance(value, str | int | float | ID):
                    stack.callback(owner.__setitem__, name, value)
                    del owner[name]
                elif getattr(value, "typecode", "") in ("i", "b") and len(value) == 3:
                    whole, interface = value.to_list(), owner.id_properties_ui(name).as_dict()
                    stack.callback(_put_back, owner, name, whole, interface)
                    del owner[name]
                    owner[name] = list(map(float, whole))
        yield


def _put_back(owner: Any, name: str, value: list[int], interface: dict[str, Any]) -> None:
    del owner[name]
    owner[name] = value
    owner.id_properties_ui(name).update(**interface)


@contextmanager
def _failing_on_lost_textures() -> Iterator[None]:
    """Raise if the glTF exporter could not write a texture, which it only logs."""
    log, heard = logging.getLogger("glTFImporter_errors"), BufferingHandler(2**30)
    log.addHandler(heard)
    try:
        yield
    finally:
        log.removeHandler(heard)
    for message in (record.getMessage() for record in heard.buffer):
        # One with no data is missing, which the import has warned of.
        if message.startswith("Error while saving image") and "any image data" not in message:
            raise OSError("a texture could not be written")
