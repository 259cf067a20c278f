"""Bringing files into the scene: upright, human-sized and at their true duration."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import floor
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core import files, ledger
from ...core.errors import WindedError, listing
from ...core.formats import kinect, marker_files
from ...core.formats.bvh import read_bvh
from ...core.formats.fbx import check_fbx, read_fbx_contents, read_space
from ...core.formats.gltf import check_gltf, parts, read_contents, skinned_nodes
from ...core.formats.rates import usual_rate
from ...core.progress import finish
from ...core.skeleton import stance
from .. import compat
from ..actions.sources import Source, metres_per_unit, scene_rate, set_scene_rate
from ..actions.tracks import all_strips, retime_action
from ..muscles.properties import is_baked_line
from ..rigs import check_armature, read_humanoid
from ..sampling.stage import staged
from ..temporary import (
    NewData,
    rollback_on_error,
    select,
    selecting,
    setting,
    silence,
    watch_new_data,
)
from . import c3d, externals
from .armatures import FIRST_FRAME, PROBE_FRAMES, add_clip, free_moving_bones, whole_frame
from .fbx_import import import_fbx
from .origins import Origin, origin_of, write_contents, write_origin
from .skinned_nodes import rejoin


def import_file(
    path: files.StrPath, *, adopt_rate: bool = False, **c3d_options: Any
) -> list[Object]:
    """Import a file, and return its armatures, the likeliest character first.

    `adopt_rate` gives the scene the file's rate.
    """
    file = files.readable(path).absolute()  # Blender has its own idea of the working folder
    reader = _READERS.get(file.suffix.lower())
    if reader is None:
        raise WindedError(
            f"'{file.name}' is not a kind of file that Winded reads; use {listing(SUFFIXES)}."
        )
    options = c3d_options if file.suffix.lower() in marker_files.SUFFIXES else {}
    known = {item.session_uid for item in externals.all_data()}
    with rollback_on_error() as new, selecting([]):
        reader(file, adopt_rate, **options)
        ledger.note_read([*parts(file), *externals.external_files()])
        armatures = _ranked_armatures(new("objects"))
        if not armatures:
            raise WindedError(f"'{file.name}' holds no armature; export it with its skeleton.")
        for armature in armatures:
            check_armature(armature)
    brought = [item for item in externals.all_data() if item.session_uid not in known]
    runs_scripts = bpy.context.preferences.filepaths.use_scripts_auto_execute
    if lacking := externals.evaluation_warnings(brought, runs_scripts=runs_scripts):
        for armature in armatures:
            origin = origin_of(armature)
            write_origin(armature, replace(origin, warnings=origin.warnings + lacking))
    if bpy.context.mode == "OBJECT":
        select([armatures[0]])
    return armatures


def open_file(path: files.StrPath, marker_map: files.StrPath | None = None) -> list[Object]:
    """Replace the open file with this one, at its own rate. No script in it is run."""
    file = files.readable(path).absolute()
    if file.suffix.lower() != ".blend":
        open_empty_file()
        armatures = import_file(file, adopt_rate=True, marker_map=marker_map)
        fit_scene_to(armatures[0])
        return armatures
    options = {"filepath": str(file), "load_ui": False, "use_scripts": False}
    _run_importer(file, partial(bpy.ops.wm.open_mainfile, **options))
    ledger.note_read(externals.external_files())
    if bpy.context.mode not in ("OBJECT", "POSE"):
        bpy.ops.object.mode_set(mode="OBJECT")
    if armatures := _ranked_armatures(list(bpy.context.scene.objects)):
        return armatures
    raise WindedError(f"'{file.name}' holds no armature in its scene; save it with one.")


def is_exchange_file(path: files.StrPath) -> bool:
    """Tell whether a file is one asset, all of whose objects belong in a copy of it."""
    return _READERS.get(Path(path).suffix.lower()) in (_read_fbx, _read_gltf)


def opening_warnings(armature: Object | None = None) -> list[str]:
    """List what the file from `open_file` lacks, and what its reader said of an armature."""
    is_blend = ledger.is_among(Path(bpy.data.filepath), ledger.all_read())
    lacking = externals.evaluation_warnings(externals.all_data()) if is_blend else []
    return list(dict.fromkeys([*(origin_of(armature).warnings if armature else ()), *lacking]))


def fit_scene_to(armature: Object) -> None:
    """Make the scene's frame range that of what the armature plays."""
    if source := Source.as_it_plays(armature):
        start, end = source.span()
        bpy.context.scene.frame_start, bpy.context.scene.frame_end = floor(start), whole_frame(end)


def open_empty_file() -> None:
    # Not read_factory_settings, which would disable the extension and delete its wheels.
    with silence():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def _ranked_armatures(objects: list[Object]) -> list[Object]:
    """List the armatures among `objects`: animated ones first, then by number of bones."""
    armatures = [item for item in objects if item.type == "ARMATURE" and not is_baked_line(item)]
    return sorted(armatures, key=lambda item: (not is_animated(item), -len(item.data.bones)))


def is_animated(armature: Object) -> bool:
    data = armature.animation_data
    return bool(data and (data.action or all_strips(armature)))


def _read_bvh(file: Path, adopt_rate: bool) -> None:
    bvh = read_bvh(file)
    channels = {name: list(own) for name, own in zip(bvh.clip.names, bvh.channels, strict=True)}
    add_clip(bvh.clip, file, Origin(channels=channels), adopt_rate)


def _read_kinect(file: Path, adopt_rate: bool) -> None:
    add_clip(kinect.read_kinect(file), file, Origin(up_axis="Z"), adopt_rate)


def _read_gltf(file: Path, adopt_rate: bool) -> None:
    rate, new = check_gltf(file) or scene_rate(), watch_new_data()
    # The importer multiplies by the frame rate's base, where it should divide.
    with setting(bpy.context.scene.render, fps=(whole_rate := max(round(rate), 1)), fps_base=1.0):
        options = {"filepath": str(file), "disable_bone_shape": True, "import_scene_extras": False}
        _run_importer(file, lambda: compat.call(bpy.ops.import_scene.gltf, **options))
    rejoin(skinned_nodes(file), new("objects"))
    armatures, contents = _ranked_armatures(new("objects")), read_contents(file)
    for action in new("actions") if armatures else ():
        action.name = compat.gltf_take_name(action, armatures[0])
    for armature in armatures:
        write_contents(armature, contents)
    _finish_import(file, new, Origin(file.suffix.lower(), rate), whole_rate, 0, adopt_rate)


def _read_fbx(file: Path, adopt_rate: bool) -> None:
    check_fbx(file)
    scene, new = bpy.context.scene, watch_new_data()
    importers = compat.fbx_importers()
    # The importers overwrite the scene's rate with the file's.
    with setting(scene.render, fps=scene.render.fps, fps_base=scene.render.fps_base):
        for importer in importers:
            try:
                _run_importer(file, partial(import_fbx, importer, file))
                break
            except WindedError:
                bpy.data.batch_remove(new())
                if importer is importers[-1]:
                    raise
        rate = usual_rate(scene_rate())
    contents = read_fbx_contents(file)
    for armature in _ranked_armatures(new("objects")):
        free_moving_bones(armature, new("actions"))
        write_contents(armature, contents)
    origin = Origin(".fbx", rate, *read_space(file))
    _finish_import(file, new, origin, rate, FIRST_FRAME, adopt_rate)


def _read_blend(file: Path, adopt_rate: bool) -> None:
    """Append a .blend's armatures and their meshes, unchanged but for their timing."""
    new = watch_new_data()

    def append() -> set[str]:
        with bpy.data.libraries.load(str(file)) as (inside, wanted):
            wanted.scenes, wanted.actions = inside.scenes[:1], inside.actions
        return {"FINISHED"}

    _run_importer(file, append)
    scenes = new("scenes")
    rate = usual_rate(scene_rate(scenes[0])) if scenes else scene_rate()
    for scene in scenes:
        for collection in scene.collection.children:
            bpy.context.scene.collection.children.link(collection)
        for item in scene.collection.objects:
            bpy.context.scene.collection.objects.link(item)
    bpy.data.batch_remove(scenes)
    _finish_import(file, new, Origin(".blend", rate), rate, FIRST_FRAME, adopt_rate)


def _run_importer(file: Path, importer: Callable[[], set[str]]) -> None:
    try:
        with silence():
            if "FINISHED" in importer():
                return
        reason = ""
    except (RuntimeError, OSError) as error:
        reason = f" ({compat.failure(error)})"
    raise WindedError(
        f"Blender cannot read '{file.name}'{reason}; it may be cut off or too new for this Blender,"
        " so export or copy it again."
    )


def _finish_import(
    file: Path, new: NewData, origin: Origin, keyed_rate: float, first_frame: int, adopt_rate: bool
) -> None:
    """Retime, rename and stand up what a Blender importer has keyed at `keyed_rate`."""
    if adopt_rate and origin.rate:
        set_scene_rate(origin.rate)
    if abs((stretch := scene_rate() / keyed_rate) - 1) > 1e-6:
        for action in new("actions"):
            retime_action(action, stretch, first_frame, first_frame)
        for strip in (s for item in new("objects") for s in all_strips(item) if s.action):
            start = first_frame + (strip.frame_start - first_frame) * stretch
            strip.action_frame_start, strip.action_frame_end = strip.action.frame_range
            strip.frame_start_ui = start
    for action in new("actions"):
        if "mixamo.com" in action.name:  # as every one of Mixamo's takes is called
            action.name = file.stem
    bpy.context.view_layer.update()
    armatures = _ranked_armatures(new("objects"))
    for armature in armatures:
        write_origin(armature, origin)
    with suppress(WindedError):  # what is no humanoid stays as it came
        if armatures:
            _stand_up(armatures[0], [item for item in new("objects") if not item.parent], origin)


def _stand_up(armature: Object, roots: list[Object], origin: Origin) -> None:
    """Parent the roots to an empty that turns and scales them, if needed. The rig stays as is."""
    humanoid = read_humanoid(armature)
    poses = humanoid.rest()
    with suppress(WindedError), staged(source := Source.of(armature)) as stage:
        frames = np.linspace(*source.span(), PROBE_FRAMES)
        poses = finish(stage.sample(frames, humanoid.bones)).poses
    up_axis = stance.up_axis(humanoid, poses)
    unit = stance.likely_unit(stance.stature(humanoid, poses) * metres_per_unit())
    if (up_axis, unit) == ("Z", 1.0):
        return
    holder = bpy.data.objects.new(f"{armature.name} Holder", None)
    bpy.context.scene.collection.objects.link(holder)
    write_origin(holder, replace(origin, up_axis=up_axis, unit=unit))
    holder.rotation_mode, holder.rotation_quaternion = "QUATERNION", stance.to_upright(up_axis)
    holder.scale = (unit,) * 3
    for root in roots:
        root.parent = holder
    bpy.context.view_layer.update()


_READERS: dict[str, Callable[..., object]] = {
    ".bvh": _read_bvh,
    **dict.fromkeys(marker_files.SUFFIXES, c3d.import_c3d),
    ".fbx": _read_fbx,
    ".glb": _read_gltf,
    ".gltf": _read_gltf,
    ".vrm": _read_gltf,
    ".blend": _read_blend,
    **dict.fromkeys(kinect.SUFFIXES, _read_kinect),
}
SUFFIXES = tuple(_READERS)
