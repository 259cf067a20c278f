"""The demo character, and the demo that bakes it."""

from __future__ import annotations

from pathlib import Path

import bpy
from bpy.types import Object

from ..core.fatigue.settings import Settings
from ..core.progress import Job, part
from ..core.rig.boxer import boxing_clip
from ..core.rig.mannequin import mannequin
from ..scene.armatures import build_armature
from ..scene.exporting import export_file
from ..scene.importing import fit_scene_to, open_empty_file
from ..scene.meshes import add_skin
from ..scene.properties import write_panel
from ..scene.rigs import read_humanoid
from ..scene.sources import set_scene_rate
from ..scene.temporary import NewData, select
from .bake import bake
from .preview import render_preview

_SETTINGS = Settings(fatigue=0.5)


def add_demo_character() -> Object:
    """A skinned mannequin that boxes, at the 3D cursor, selected and ready to bake."""
    with NewData():
        armature = build_armature(boxing_clip(), "Boxer")
        armature.animation_data.action.name = "Boxing"
        humanoid = read_humanoid(armature)
        add_skin(armature, mannequin(humanoid, humanoid.rest()))
    armature.data.display_type, armature.show_in_front = "STICK", True
    armature.location = bpy.context.scene.cursor.location
    write_panel(armature, _SETTINGS)
    select([armature])
    return armature


def run_demo(folder: Path) -> Job[list[Path]]:
    """In a new file. Returns the files that it wrote."""
    blend, picture = folder / "winded_demo.blend", folder / "winded_demo.png"
    open_empty_file()
    set_scene_rate(boxing_clip().rate)
    armature = add_demo_character()
    (result,) = yield from part(bake(armature, [None], _SETTINGS), 0.0, 0.4)
    fit_scene_to(armature)
    export_file(armature, blend)
    yield from part(render_preview(armature, result.action, picture), 0.5, 1.0)
    return [blend, picture]
