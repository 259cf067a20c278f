"""Writing an armature and its motion to a file, whole or not at all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
from bpy.types import Action, Object

from ...core import files, ledger, rotation
from ...core.errors import WindedError, listing, unknown
from ...core.formats import blend, gltf
from ...core.formats.bvh import write_bvh
from ...core.progress import finish
from ...core.skeleton import stance
from .. import compat
from ..actions.sources import Source, metres_per_unit
from ..actions.tracks import Track
from ..director.record import moved_in
from ..muscles import baked_lines, baked_skin
from ..rigs import check_armature
from ..sampling.stage import presented, staged
from ..temporary import keeping_frame, setting, silence
from . import export_setup, export_takes
from .armatures import read_clip
from .export_writers import ExportRequest, write_fbx, write_gltf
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
            f"A target applies to .fbx and glTF files, not to '{file.name}'; choose one of those"
            " formats, or no target."
        )
    return file


def export_file(
    armature: Object,
    path: files.StrPath,
    actions: Sequence[Action | str | None] = (None,),
    *,
    target: str | None = None,
    animation_only: bool = False,
    whole_scene: bool = False,
    among: ExitStack | None = None,
) -> list[str]:
    """Export an armature, with each of `actions` as a take. Returns warnings of what is lost.

    None stands for whatever is playing, if anything is. A file `among` others takes its place
    only once that stack closes with no error. `whole_scene` adds the objects that the armature
    does not carry.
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
        return _write_scene(armature, sources, file, target, animation_only, whole_scene, among)
    return []


def _write_scene(
    armature: Object,
    sources: list[Source],
    file: Path,
    target: str | None,
    animation_only: bool,
    whole_scene: bool,
    among: ExitStack | None,
) -> list[str]:
    """Write an FBX or a glTF file, and return the warnings."""
    props = moved_in(sources[0]) if len(sources) == 1 else []
    objects, warnings = export_setup.export_objects(
        armature, props, with_meshes=not animation_only, whole_scene=whole_scene
    )
    # Baked muscles fit one take, and are a second skeleton, which an engine's character lacks.
    is_baked = [source.name for source in sources] in ([], [baked_lines.baked_name(armature)])
    if is_baked and not (target or animation_only):
        objects += baked_lines.objects_of(armature)
    with ExitStack() as stack:
        stack.enter_context(keeping_frame())
        # The exporters step through the scene's frames, which Time Stretching parts from the keys'.
        stack.enter_context(setting(bpy.context.scene.render, frame_map_old=100, frame_map_new=100))
        # Beside props, the character must keep the size and the axes that it has in the scene.
        stack.enter_context(export_setup.selected_for_export(objects, as_imported=not props))
        stack.enter_context(baked_skin.for_export(armature, [s.name for s in sources]))
        takes = stack.enter_context(export_takes.playing(sources, objects))
        written = [item for item in objects if item.select_get()]
        export = ExportRequest(armature, written, takes, target, animation_only)
        with files.replacing(file, among) as scratch, reporting(file):
            lacking = (write_fbx if file.suffix.lower() == ".fbx" else write_gltf)(export, scratch)
            if file.suffix.lower() == ".gltf":
                gltf.rename_parts(scratch, file)
    return warnings + takes.warnings + lacking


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
