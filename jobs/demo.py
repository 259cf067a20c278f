"""The demo character, and the demo that bakes it."""

from __future__ import annotations

from dataclasses import replace
from math import ceil
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object

from ..core.demo import chase, tasks
from ..core.demo.clips import demo_clips, demo_exercise
from ..core.director.scripts import write_script
from ..core.fatigue.settings import Settings
from ..core.motion.boxer import boxing_clip
from ..core.progress import Job, finish, part
from ..core.skeleton.clip import Clip
from ..core.skeleton.mannequin import mannequin
from ..scene.actions.sources import metres_per_unit, scene_rate, set_scene_rate
from ..scene.director import listing
from ..scene.director.fields import DEMO_TASKS
from ..scene.director.properties import panel_of
from ..scene.director.sets import build_set, free_place
from ..scene.drawing.meshes import add_skin, build_mesh
from ..scene.graph.clips import clip_sources
from ..scene.io.armatures import build_armature, key_clip
from ..scene.io.exporting import export_file
from ..scene.io.importing import fit_scene_to, open_empty_file
from ..scene.keying import results
from ..scene.properties.fatigue_panel import write_panel
from ..scene.rigs import read_humanoid
from ..scene.storage.records import is_result
from ..scene.temporary import rollback_on_error, select
from . import graph
from .bake import bake
from .before_after import render_before_after
from .coach import suggest_and_keep
from .film import render_side_by_side
from .graph_motion import follow_path

_SETTINGS = Settings(fatigue=0.5)  # more tired than the default, so that it shows at a glance
_FILM_SECONDS = 6.0  # which take a minute of one core to render
_MARK = "winded_demo_clip"
_CAMERA = (6.0, -3.0, 0.6), np.radians([85, 0, 63.4])  # from the hips, and looking at them
_MAKERS = {"cube": tasks.cube_task, "drill": tasks.drill_task}


def add_demo_character(with_clips: bool = True) -> Object:
    """Add a skinned mannequin that boxes, at the 3D cursor, selected and ready to bake."""
    with rollback_on_error():
        armature = build_armature(boxing_clip(), "Boxer")
        armature.animation_data.action.name = "Boxing"
        humanoid = read_humanoid(armature)
        add_skin(armature, mannequin(humanoid, humanoid.rest()))
        if with_clips:
            add_demo_clips(armature)
    armature.data.display_type, armature.show_in_front = "STICK", True
    armature.location = bpy.context.scene.cursor.location
    write_panel(armature, _SETTINGS)
    select([armature])
    return armature


def add_demo_clips(armature: Object) -> list[Action]:
    """Add the actions that the demo character builds a motion graph from, and assign none.

    Those that the file already has at this frame rate are reused.
    """
    return _keyed(armature, demo_clips())


def add_demo_exercise() -> Object:
    """Add a demo character that has the script of a squat, and plays a faulty attempt at it."""
    with rollback_on_error():
        armature = add_demo_character(with_clips=False)
        armature.name = "Pupil"
        shown, attempt = _keyed(armature, demo_exercise())
        finish(suggest_and_keep(armature, shown))
        results.show(armature, attempt)
    scene = bpy.context.scene
    scene.frame_end = max(scene.frame_end, ceil(attempt.frame_range[1]))
    return armature


def _keyed(armature: Object, clips: dict[str, Clip]) -> list[Action]:
    # A bake's result is a copy of its source, and so bears its mark too.
    own = (each for each in bpy.data.actions if not (each.library or is_result(each)))
    present = {action.get(_MARK): action for action in own}
    actions = []
    with rollback_on_error():
        for name, clip in clips.items():
            mark = f"{name} at {scene_rate():g} fps"
            action = present.get(mark) or key_clip(armature, clip, name).action
            action[_MARK], action.use_fake_user = mark, True
            actions.append(action)
    return actions


def add_demo_task(key: str) -> Object:
    """Add a demo character with a set and instructions, in the first free place from the cursor."""
    task, scale = _MAKERS[key](), metres_per_unit()
    place = free_place(task, np.array(bpy.context.scene.cursor.location) * scale)
    with rollback_on_error():
        armature = add_demo_character(with_clips=False)
        armature.location = place / scale
        listing.write(panel_of(armature), build_set(task, DEMO_TASKS[key][0], place))
    return armature


def demo_files(folder: Path) -> list[Path]:
    """List the demo's files: the boxer's scene and picture, each task's two, and the rest."""
    names = [f"{key}_task.{suffix}" for key in DEMO_TASKS for suffix in ("blend", "json")]
    names = ["winded_demo.blend", "winded_demo.png", *names, "chase.blend", "winded_demo.mp4"]
    return [folder / name for name in names]


def run_demo(folder: Path) -> Job[None]:
    """Write the `demo_files`, starting from an empty Blender file."""
    blend, picture, *others, chased, film = demo_files(folder)
    open_empty_file()
    set_scene_rate(boxing_clip().rate)
    armature = add_demo_character()
    settings = replace(_SETTINGS, freedom="full")
    write_panel(armature, settings)
    (result,) = yield from part(bake(armature, [None], settings), 0.0, 0.2)
    fit_scene_to(armature)
    export_file(armature, blend)
    yield from part(render_before_after(armature, result, picture), 0.2, 0.3)
    yield from part(render_side_by_side(armature, result, film, None, _FILM_SECONDS), 0.3, 0.8)
    yield from part(_write_chase(chased), 0.8, 1.0)
    for task in zip(DEMO_TASKS, others[::2], others[1::2], strict=True):
        _write_task(*task)


def _write_chase(blend: Path) -> Job[None]:
    open_empty_file()
    set_scene_rate(boxing_clip().rate)
    armature, (vertices, quads) = add_demo_character(with_clips=False), chase.hill()
    hill = bpy.data.objects.new("Hill", build_mesh("Hill", vertices, quads))
    bpy.context.scene.collection.objects.link(hill)
    wanted = clip_sources(add_demo_clips(armature))
    source = yield from part(graph.build(armature, wanted, 1.0), 0.0, 0.2)
    request = {"states": "run", "ground": hill, "stamina": chase.STAMINA, "name": "Chase"}
    motion = yield from part(follow_path(armature, source, chase.path(), **request), 0.2, 1.0)
    fit_scene_to(armature)
    for event in motion.events:
        bpy.context.scene.timeline_markers.new(event.type, frame=round(event.frame))
    _add_following_camera(armature)
    export_file(armature, blend)


def _add_following_camera(armature: Object) -> None:
    """Give the scene a camera that keeps beside the character's hips."""
    scene = bpy.context.scene
    scene.camera = camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.location, camera.rotation_euler = _CAMERA
    follows = camera.constraints.new("COPY_LOCATION")
    follows.target, follows.subtarget = armature, read_humanoid(armature).roles["pelvis"]
    follows.use_offset = True
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.rotation_euler = 4, np.radians([45, 0, 40])
    scene.collection.objects.link(sun)


def _write_task(key: str, blend: Path, script: Path) -> None:
    open_empty_file()
    set_scene_rate(boxing_clip().rate)
    armature = add_demo_task(key)
    export_file(armature, blend)
    write_script(script, listing.read(panel_of(armature)))
