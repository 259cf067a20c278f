"""Write one small file of each stored format.

    python tests/support/store_formats.py tests/stored/NAME

Run it on the oldest Blender for each release, into a new folder. The folders that are
there stand for what users have kept, and are never written again.
"""

import json
import os
import sys
from dataclasses import replace
from pathlib import Path

import bpy
from coach_scenes import key_exercise
from graph_scenes import polyline
from made_up_moves import performed
from stored_panels import panel_values
from synthetic_markers import walker, write_c3d

import winded
from winded import api
from winded.core.batch import reports, stamps
from winded.core.batch.plan import OVERRIDES
from winded.core.fatigue.settings import presets
from winded.core.formats.marker_maps import MARKER_MAP
from winded.core.muscles import edits, storage
from winded.core.muscles.model import Slide
from winded.jobs import demo
from winded.scene.muscles import objects, state
from winded.scene.properties.fatigue_panel import read_panel
from winded.scene.sensors import record

ops = bpy.ops.winded


def tired(armature):
    panel = armature.winded
    panel.mass, panel.sex, panel.readouts, panel.lambdas.elbow_L = 82, "female", "body", 0.5
    panel.props.loads.add().at = "back"
    panel.props.pins.add().hand = "hand.L"
    ops.map_rig()
    ops.save_bone_map(path="bone-map.json")
    api.bake_fatigue(armature, "Walk", name="Trudge", fatigue=0.5, freedom="full")
    ops.bake_fatigue(action="Punch", name="Tired")
    presets.save_preset("preset", read_panel(armature), Path())


def muscles(armature):
    api.add_muscles(armature)
    whole = state.current(armature).muscles
    others = [each.name for each in whole.muscles if not each.name.startswith("Triceps long")]
    objects.change(armature, edits.without_muscles(whole, others))
    armature.winded_muscles.colour = "effort"
    ops.analyse_muscles()
    ops.save_muscles(path="muscle-set.json")
    api.bake_muscles(armature, bulge=1, readouts=True)
    triceps = state.current(armature).muscles
    first, *rest = triceps.muscles
    slide = Slide("elbow_flexion.L", 0.0, 2.0, ((0.0, 0.0, 0.0), (0.0, 0.0, 0.05)))
    first = replace(first, path=(replace(first.path[0], slide=slide), *first.path[1:]))
    storage.save(replace(triceps, muscles=(first, *rest)), "sliding-muscles.json")


def graph(armature):
    built = api.build_graph(armature, ["Walk"])
    built.save("graph.wgraph")
    built.store(armature)
    armature.winded_graph.path = polyline([(0, 0), (0, -2)])
    ops.follow_path(name="Walked")


def sensors(armature):
    takes = {move: performed(move, 0) for move in ("wave", "kick")}
    api.train_recognizer(takes.values(), takes, rate=50).save("recognizer.wrec")
    ops.load_recognizer(path="recognizer.wrec")
    for move, take in takes.items():
        record.add_take(armature, move, take, 50)
    armature.winded_sensors.protocol = "dsu"


def coach(armature):
    key_exercise(armature, "Raise", speed=2).use_fake_user = True
    ops.script_exercise()
    ops.save_exercise(path="exercise-script.json")
    armature.winded_coach.difficulty = "easy"


def director():
    demo.add_demo_task("cube").name = "Carrier"
    ops.save_instructions(path="director-script.json")
    rows = bpy.context.object.winded_director.instructions
    while len(rows) > 2:  # a short take keeps the file small
        rows.remove(2)
    ops.direct(name="Carried")


def markers():
    file = write_c3d(Path("Plates.c3d"), walker(20)[0], plate=(1, [0] * 3, [0, 0, -600, 0, 0, 0]))
    api.import_motion(file)
    file.unlink()
    MARKER_MAP.write("marker-map.json", {"knee.L": "M12"})


def batch():
    OVERRIDES.write("settings-file.json", {"punch*": {"fatigue": 0.55, "lambdas": {"wrist": 0.4}}})
    reports.write("report.json", [{"input": "punch.bvh", "status": "baked"}])
    with stamps.stamping(Path("output.txt"), "a recipe", {"quality": "standard"}):
        Path("output.txt").write_text("Any baked file.")


def main(folder):
    folder.mkdir(parents=True)
    os.chdir(folder)
    winded.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    armature = demo.add_demo_character()
    for feature in (graph, sensors, coach, tired, muscles):
        feature(armature)
    director()
    markers()
    batch()
    for action in bpy.data.actions[:]:
        if "winded_demo_clip" in action and action.name not in ("Walk", "Punch", "Tired", "Trudge"):
            bpy.data.actions.remove(action)
    panels = {name: panel_values(bpy.data.objects[name]) for name in ("Boxer", "Carrier")}
    Path("panels.json").write_text(json.dumps(panels, sort_keys=True) + "\n")
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("everything.blend").absolute()), compress=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    os._exit(0)
