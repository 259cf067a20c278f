"""Writing an armature and its motion to a file, whole or not at all."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path

import bpy
from bpy.types import Action, Object

from ...core import files, ledger, rotation
from ...core.errors import WindedError, listing, unknown
from ...core.formats import blend, gltf
from ...core.formats.bvh import write_bvh
from ...core.formats.fbx import FbxSpace
from ...core.progress import finish
from ...core.skeleton import stance
from .. import compat
from ..actions.sources import Source, metres_per_unit
from ..actions.tracks import Track
from ..director.record import moved_in
from ..muscles import baked_lines, baked_skin
from ..rigs import check_armature, is_plain
from ..sampling.stage import presented, staged
from ..temporary import setting, silence
from . import export_setup
from .armatures import read_clip
from .externals import linked_libraries
from .origins import origin_of

SUFFIXES = (".blend", ".bvh", ".fbx", ".glb", ".gltf")
TARGETS = ("unity", "unreal")


def check_request(path: files.StrPath, target: str | None) -> Path:
    """Return the absolute path, if Winded writes its format and `target` applies to that."""
    file = files.expanded(path).absolute()
    if file.suffix.lower() not in SUFFIXES:
        raise WindedError(
            f"'{file.name}' is not a kind of file that Winded writes; use {listing(SUFFIXES)}."
        )
    if target is not None and target not in TARGETS:
        raise unknown("target", target, TARGETS)
    if target and file.suffix.lower() in (".blend", ".bvh"):
        raise WindedError(
            f"A target applies to .fbx and glTF files, not to '{file.name}'; change either."
        )
    return file


def export_file(
    armature: Object,
    path: files.StrPath,
    actions: Sequence[Action | str | None] = (None,),
    *,
    target: str | None = None,
    animation_only: bool = False,
    among: ExitStack | None = None,
) -> None:
    """Export an armature, with each of `actions` as a take.

    None stands for whatever is playing, if anything is. A file `among` others takes its place
    only once that stack closes with no error.
    """
    file = check_request(path, target)
    check_armature(armature)
    suffix = file.suffix.lower()
    sources = [source for action in actions if (source := Source.as_it_plays(armature, action))]
    if suffix == ".blend":
        _write_blend(sources, file, among)
    elif suffix == ".bvh":
        if len(sources) != 1:
            raise WindedError(
                f"A BVH file holds exactly one action, and '{armature.name}' has {len(sources)}"
                " to write; choose one, or put {action} in the path for a file each."
            )
        _write_bvh(sources[0], file, among)
    else:
        props = moved_in(sources[0]) if len(sources) == 1 else []
        objects = export_setup.export_objects(armature, props, with_meshes=not animation_only)
        # Baked muscles fit one take, and are a second skeleton, which an engine's character lacks.
        is_baked = [source.name for source in sources] in ([], [baked_lines.baked_name(armature)])
        if is_baked and not (target or animation_only):
            objects += baked_lines.objects_of(armature)
        with ExitStack() as stack:
            # Beside props, the character must keep the size and the axes that it has in the scene.
            stack.enter_context(export_setup.selected_for_export(objects, as_imported=not props))
            stack.enter_context(baked_skin.for_export(armature, [s.name for s in sources]))
            if sources[1:]:
                stack.enter_context(export_setup.as_nla_strips(sources, is_fbx=suffix == ".fbx"))
            elif sources:
                stack.enter_context(export_setup.as_single_take(sources[0], objects))
            writer = _write_fbx if suffix == ".fbx" else _write_gltf
            with files.replacing(file, among) as scratch, reporting(file):
                writer(armature, scratch, len(sources), target)
                if suffix == ".gltf":
                    gltf.rename_parts(scratch, file)


def _write_blend(sources: list[Source], file: Path, among: ExitStack | None) -> None:
    """Save a copy of the open file, in the output's own folder so that relative paths hold."""
    if ledger.is_among(file, [Path(bpy.data.filepath)]):
        raise WindedError(f"'{file.name}' is the file that is open; export to another name.")
    ledger.check_no_input(file, linked_libraries())
    with ExitStack() as stack:
        if sources and sources[0].track != Track.playing(sources[0].armature.animation_data):
            stack.enter_context(presented(sources[0], with_meshes=True))
        stack.enter_context(setting(bpy.context.preferences.filepaths, save_version=0))
        partial = (among or stack).enter_context(files.arriving(file))
        with reporting(file):
            bpy.ops.wm.save_as_mainfile(filepath=str(partial), copy=True, compress=True)
            if not blend.is_whole(partial):  # Blender does not notice its last writes failing
                raise OSError("it was cut off")


def _write_bvh(source: Source, file: Path, among: ExitStack | None) -> None:
    """Write a BVH in the axes, unit and channel order that it came in, or else Y up in cm."""
    origin = origin_of(source.armature)
    up_axis, unit = (origin.up_axis, origin.unit) if origin.suffix == ".bvh" else ("Y", 0.01)
    with staged(source, with_layers=True) as stage:
        clip = finish(read_clip(stage, source.timeline(rate=origin.rate)))
    clip = clip.transformed(rotation.inverse(stance.to_upright(up_axis)), metres_per_unit() / unit)
    channels = {name: tuple(own) for name, own in origin.channels.items()}
    with (
        files.replacing(file, among) as scratch,
        scratch.open("w", encoding="utf-8", newline="\n") as out,
    ):
        write_bvh(out, clip.with_one_root(), channels)


def _write_fbx(armature: Object, file: Path, take_count: int, target: str | None) -> None:
    origin = origin_of(armature)
    # A clip must share the space of the character that it is for, so an FBX keeps its own.
    space = FbxSpace()
    if origin.suffix == ".fbx":
        space = FbxSpace(origin.up_axis, origin.forward_axis, origin.unit)
    # Unity wants bones of scale 1 in the file's unit, which a rig in centimetres has already.
    is_metric_rig = armature.matrix_world.median_scale * metres_per_unit() > 0.1
    is_in_metres = {"unity": is_metric_rig, "unreal": False}.get(target or "", space.unit == 1)
    with ExitStack() as stack:
        stack.enter_context(export_setup.rest_pose_outside_takes(armature))
        if target == "unreal":
            # Unreal makes a root bone of the armature's object, unless it has this very name.
            if (namesake := bpy.data.objects.get("Armature")) not in (None, armature):
                stack.enter_context(setting(namesake, name="Armature (other)"))
            stack.enter_context(setting(armature, name="Armature"))
        bpy.ops.export_scene.fbx(
            filepath=str(file),
            use_selection=True,
            add_leaf_bones=False,
            use_armature_deform_only=bool(target) and not is_plain(armature),
            axis_up=space.up_axis,
            axis_forward=space.forward_axis,
            apply_scale_options="FBX_SCALE_ALL" if is_in_metres else "FBX_SCALE_NONE",
            mesh_smooth_type="FACE" if target == "unreal" else "OFF",
            bake_anim=take_count > 0,
            bake_anim_use_nla_strips=take_count > 1,
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0.0,
            path_mode="COPY",
            embed_textures=True,
        )


def _write_gltf(armature: Object, file: Path, take_count: int, target: str | None) -> None:
    with _failing_on_lost_textures():
        compat.call(
            bpy.ops.export_scene.gltf,
            filepath=str(file),
            export_format="GLB" if file.suffix.lower() == ".glb" else "GLTF_SEPARATE",
            use_selection=True,
            use_active_scene=True,
            export_def_bones=bool(target) and not is_plain(armature),
            export_animations=take_count > 0,
            export_animation_mode="NLA_TRACKS" if take_count > 1 else "SCENE",
            export_anim_scene_split_object=False,
            export_anim_slide_to_zero=True,
        )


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


@contextmanager
def reporting(file: Path) -> Iterator[None]:
    """Silence one of Blender's writers, and turn its failure into a `WindedError`."""
    try:
        with silence():
            yield
    except (RuntimeError, OSError) as error:
        raise WindedError(
            f"Blender could not write '{file}' ({compat.failure(error)});"
            " check the place, and the free space."
        ) from error
