"""Writing an armature and its motion to a file, whole or not at all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from math import ceil, floor
from pathlib import Path

import bpy
from bpy.types import Action, Object

from ..core import files, rotation
from ..core.errors import WindedError, listing, unknown
from ..core.formats.bvh import write_bvh
from ..core.progress import finish
from ..core.rig import stance
from . import compat, nla
from .armatures import read_clip
from .controls import is_plain
from .meshes import belongings
from .origins import is_import_holder, origin_of
from .rigs import check_armature
from .sources import Source, frame_rate_settings, scene_rate
from .stage import presented, staged
from .temporary import selecting, setting, silence
from .tracks import Track, all_strips, retime_action

SUFFIXES = (".blend", ".bvh", ".fbx", ".glb", ".gltf")
TARGETS = ("unity", "unreal")


def check_request(path: files.StrPath, target: str | None) -> Path:
    file = Path(path).expanduser().absolute()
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
) -> None:
    """With each of `actions` as a take. None stands for whatever is playing, if anything is."""
    file = check_request(path, target)
    check_armature(armature)
    suffix = file.suffix.lower()
    sources = [source for action in actions if (source := Source.as_it_plays(armature, action))]
    if suffix == ".blend":
        _write_blend(sources, file)
    elif suffix == ".bvh":
        if len(sources) != 1:
            raise WindedError(
                f"A BVH file holds exactly one action, and '{armature.name}' has {len(sources)} to write; choose one."
            )
        _write_bvh(sources[0], file)
    else:
        objects = _objects(armature, with_meshes=not animation_only)
        with ExitStack() as stack:
            stack.enter_context(_exposed(objects))
            if sources:
                stack.enter_context(
                    _as_takes(sources) if sources[1:] else _as_scene(sources[0], objects)
                )
            writer = _write_fbx if suffix == ".fbx" else _write_gltf
            with files.replacing(file) as scratch, _reporting(file):
                writer(armature, scratch, len(sources), target)


def _write_blend(sources: list[Source], file: Path) -> None:
    """The whole file. Blender renames it into place itself, and must know the place for its paths."""
    if bpy.data.filepath and file == Path(bpy.data.filepath):
        raise WindedError(f"'{file.name}' is the file that is open; export to another name.")
    with ExitStack() as stack:
        if sources and sources[0].track != Track.playing(sources[0].armature.animation_data):
            stack.enter_context(presented(sources[0]))
        stack.enter_context(setting(bpy.context.preferences.filepaths, save_version=0))
        with _reporting(file):
            file.parent.mkdir(parents=True, exist_ok=True)
            bpy.ops.wm.save_as_mainfile(filepath=str(file), copy=True, compress=True)


def _write_bvh(source: Source, file: Path) -> None:
    """In the axes, units and channel order of the BVH that it came from, or else Y up in centimetres."""
    origin = origin_of(source.armature)
    metres = bpy.context.scene.unit_settings.scale_length
    up_axis, unit = (
        (origin.up_axis, origin.unit) if origin.suffix == ".bvh" else ("Y", 0.01 / metres)
    )
    with staged(source, with_layers=True) as stage:
        clip = finish(read_clip(stage, source.timeline(rate=origin.rate)))
    clip = clip.transformed(rotation.inverse(stance.to_upright(up_axis)), 1 / unit)
    with (
        files.replacing(file) as scratch,
        scratch.open("w", encoding="utf-8", newline="\n") as stream,
    ):
        write_bvh(
            stream,
            clip.with_one_root(),
            {name: tuple(own) for name, own in origin.channels.items()},
        )


def _write_fbx(armature: Object, file: Path, takes: int, target: str | None) -> None:
    with ExitStack() as stack:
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
            # Unity reads the file's unit, and would otherwise show a scale of 100.
            apply_scale_options="FBX_SCALE_ALL" if target == "unity" else "FBX_SCALE_NONE",
            mesh_smooth_type="FACE" if target == "unreal" else "OFF",
            bake_anim=takes > 0,
            bake_anim_use_nla_strips=takes > 1,
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0.0,
            path_mode="COPY",
            embed_textures=True,
        )


def _write_gltf(armature: Object, file: Path, takes: int, target: str | None) -> None:
    compat.call(
        bpy.ops.export_scene.gltf,
        filepath=str(file),
        export_format="GLB" if file.suffix.lower() == ".glb" else "GLTF_SEPARATE",
        use_selection=True,
        use_active_scene=True,
        export_def_bones=bool(target) and not is_plain(armature),
        export_animations=takes > 0,
        export_animation_mode="NLA_TRACKS" if takes > 1 else "SCENE",
        export_anim_scene_split_object=False,
        export_anim_slide_to_zero=True,
    )


def _objects(armature: Object, *, with_meshes: bool) -> list[Object]:
    """The armature, what it hangs from, and what it carries or deforms."""
    objects = [armature]
    while objects[-1].parent:
        objects.append(objects[-1].parent)
    return objects + belongings(armature) if with_meshes else objects


@contextmanager
def _exposed(objects: list[Object]) -> Iterator[None]:
    """Selected even if hidden, and back in the size and the axes that they were imported with."""
    scene = bpy.context.scene
    with ExitStack() as stack:
        for holder in filter(is_import_holder, objects):
            stack.enter_context(setting(holder, scale=(1, 1, 1), rotation_quaternion=(1, 0, 0, 0)))
        objects = [item for item in objects if not is_import_holder(item)]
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
def _as_scene(source: Source, objects: list[Object]) -> Iterator[None]:
    """One take: the scene is named after it, spans it, and runs at the rate that it was recorded at."""
    scene, (start, end) = bpy.context.scene, source.span()
    rate = origin_of(source.armature).rate
    stretch = rate / scene_rate() if rate and not source.stack else 1.0
    with ExitStack() as stack:
        stack.enter_context(presented(source, with_layers=True))
        if rate and abs(stretch - 1) > 1e-5:
            stack.enter_context(setting(scene.render, **frame_rate_settings(rate)))
            shape_keys = [item.data.shape_keys for item in objects if item.type == "MESH"]
            for owner in [*objects, *filter(None, shape_keys)]:
                stack.enter_context(_retimed(owner.animation_data, start, stretch))
            end = start + (end - start) * stretch
        stack.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        stack.enter_context(setting(scene, name=source.name))
        stack.enter_context(_spanning(floor(start + 0.02), ceil(end - 0.02)))
        yield


@contextmanager
def _spanning(start: int, end: int) -> Iterator[None]:
    scene = bpy.context.scene
    before = scene.frame_start, scene.frame_end
    try:
        scene.frame_start, scene.frame_end = start, end
        yield
    finally:
        scene.frame_start, scene.frame_end = before


@contextmanager
def _retimed(data: bpy.types.AnimData | None, origin: float, stretch: float) -> Iterator[None]:
    original = Track.playing(data)
    if original is None:
        yield
        return
    copy = original.copy()
    try:
        retime_action(copy.action, origin, stretch)
        nla.play(data, copy)
        yield
    finally:
        nla.play(data, original)
        copy.discard()


@contextmanager
def _as_takes(sources: list[Source]) -> Iterator[None]:
    """Several takes: the exporters read them from NLA strips, so all other strips are muted."""
    armature = sources[0].armature
    with ExitStack() as stack:
        stack.enter_context(presented(replace(sources[0], track=None, stack=("REPLACE", 1.0))))
        for strip in all_strips(armature):
            stack.enter_context(setting(strip, mute=True))
        lanes = armature.animation_data.nla_tracks
        for source in sources:
            if source.track:
                nla.add_strip(armature, source.track, source.name, *source.span())
                stack.callback(lanes.remove, lanes[-1])
        yield


@contextmanager
def _reporting(file: Path) -> Iterator[None]:
    try:
        with silence():
            yield
    except (RuntimeError, OSError) as error:
        raise WindedError(
            f"Blender could not write '{file}' ({compat.failure(error)}); check the place, and the free space."
        ) from error
