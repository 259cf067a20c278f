"""The scenes that bakes are timed in. Each function imports bpy, so it needs its own process."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from winded.core.formats.bvh import write_bvh

from .tables import BenchRun
from .timing import long_clip


def plain_rig(run: BenchRun, frames: int) -> Any:
    """Add the boxer as Winded imports him, with quaternion keys."""
    clip = long_clip(run, frames)

    import bpy

    from winded.scene.io.armatures import build_armature

    bpy.context.scene.render.fps = 30
    return build_armature(clip, "Clip")


def euler_rig(run: BenchRun, frames: int) -> Any:
    """Add the boxer by Blender's own BVH importer, with Euler keys."""
    clip = long_clip(run, frames)

    import bpy

    from winded.scene.temporary import silence

    bpy.context.scene.render.fps = 30
    with TemporaryDirectory() as folder, silence():
        file = Path(folder, "Clip.bvh")
        with file.open("w", encoding="utf-8") as stream:
            write_bvh(stream, clip, {})
        bpy.ops.import_anim.bvh(filepath=str(file), axis_forward="Y", axis_up="Z")
    return bpy.context.object


def save_rigify(run: BenchRun, frames: int, file: Path) -> None:
    """Save a file in which the boxer's motion is keyed on a full Rigify rig, named `rig`."""
    boxer = plain_rig(run, frames)

    import bpy

    from winded import api
    from winded.scene.temporary import silence

    with silence():
        bpy.ops.preferences.addon_enable(module="rigify")
        bpy.ops.object.armature_human_metarig_add()
        bpy.ops.pose.rigify_generate()
        bpy.ops.object.mode_set(mode="OBJECT")
        api.retarget(boxer, bpy.data.objects["rig"], boxer.animation_data.action)
        for spare in (boxer, bpy.data.objects["metarig"]):
            bpy.data.objects.remove(spare)
        bpy.ops.wm.save_as_mainfile(filepath=str(file))


def open_rigify(file: Path) -> Any:
    import bpy

    from winded.scene.temporary import silence

    with silence():
        bpy.ops.wm.open_mainfile(filepath=str(file), use_scripts=False)
    return bpy.data.objects["rig"]
