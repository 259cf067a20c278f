"""Every operator, in every situation, either works or explains itself and changes nothing."""

import re
import socket
from functools import partial

import bpy
import numpy as np
import pytest
from coach_scenes import key_exercise
from graph_scenes import polyline, write_clips
from scenes import new_armature
from synthetic_markers import walker, write_c3d

import winded
from winded.core.sensors import graph_training, training
from winded.core.sensors.reading import accelerations
from winded.jobs import live_sensors
from winded.jobs.demo import add_demo_character
from winded.scene import compat
from winded.scene.live import session
from winded.scene.sensors import live, record
from winded.scene.storage.presets import presets_folder
from winded.scene.temporary import select

ops = bpy.ops.winded
MUSCLE = "Soleus.L"
FOR_LIVE_INPUT = {
    "stop_live",
    "assign_sensor",
    "record_sensor_take",
    *(
        f"{verb}_{feed}"
        for verb in ("calibrate", "record", "key")
        for feed in ("sensors", "skeleton")
    ),
}
MAKE_A_CHARACTER = {"add_demo_character", "add_demo_exercise", "add_demo_task", "import_motion"}
TAKE_AWAY = {"clear_clips", "delete_muscle", "remove_graph", "remove_muscles", "remove_recognizer"}
TAKE_AWAY |= {"remove_baked_muscles"}
NEED_NO_CHARACTER = MAKE_A_CHARACTER | {"start_marker_map", "remove_preset"}


def arguments(folder):
    """Arguments for the operators that cannot work without any."""
    files = {
        "bone_map": "bones.json",
        "muscles": "muscles.json",
        "graph": "a.wgraph",
        "instructions": "instructions.json",
        "recognizer": "a.wrec",
        "exercise": "exercise.json",
    }
    paths = {f"load_{kind}": name for kind, name in files.items()}
    paths |= {f"save_{kind}": f"out/{name}" for kind, name in files.items()}
    paths |= {
        "import_motion": "clips/Walk.bvh",
        "add_clips": "clips/Walk to Idle.bvh",
        "start_marker_map": "walk.c3d",
        "export_motion": "out/a.bvh",
        "export_analysis": "out/analysis.csv",
        "export_graph_picture": "out/graph.svg",
        "export_assessment": "out/report.json",
        "measure_muscles": "out/lengths.csv",
        "virtual_sensors": "out/sensors.csv",
    }
    return {name: {"path": str(folder / path)} for name, path in paths.items()} | {
        "train_recognizer": {"recordings": str(folder / "index.csv")},
        "drive": {"recording": str(folder / "idle.csv")},
        "mirror_muscle": {"muscle": MUSCLE},
        "bake_muscles": {"lines": False, "bulge": 1, "muscles": MUSCLE},
        "retarget": {"source": "Partner"},
        "match_fatigue": {"reference": "Partner"},
        "copy_exercise": {"source": "Partner"},
        "apply_preset": {"preset": "Exhausted"},
        "remove_preset": {"preset": "Spare"},
        "add_graph_step": {"state": "walk"},
        "blend_graph_variant": {"variant": "Walk"},
        "new_muscle": {"origin": "thigh.L", "insertion": "shin.L"},
        "attach_muscle_stop": {"bone": "thigh.L"},
    }


@pytest.fixture(scope="module")
def port():
    """A local port that was free a moment ago. No operator may listen at any other."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, port):
    """A folder with `bare.blend`, and `full.blend`, whose Boxer has all that operators need."""
    folder = tmp_path_factory.mktemp("operators")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BLENDER_USER_RESOURCES", str(folder))
        patch.setattr(live_sensors, "_COUNTDOWN", 0)
        patch.setattr(live_sensors, "_CALIBRATING", (0.02,) * 3)
        patch.setattr(graph_training, "_EXAMPLES", 2)
        patch.setattr(training, "train", partial(training.train, validate=False))  # for speed
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        winded.register()
        rig = set_the_scene(port)
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "bare.blend"))
        equip(rig, folder)
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "full.blend"))
        yield folder
        session.stop()
        vars(live.performer).update(vars(live.SensorWearer()))


def set_the_scene(port):
    scene = bpy.context.scene
    scene.render.fps = 30
    rig = add_demo_character(with_clips=False)
    rig.children[0].name, rig.winded.quality = "Skin", "draft"
    key_exercise(rig, "Raise", speed=2)
    bpy.data.actions.remove(bpy.data.actions["Boxing"])
    scene.collection.objects.link(partner := rig.copy())
    scene.collection.objects.link(still := rig.copy())
    partner.name, still.name = "Partner", "Still"
    still.animation_data_clear()
    crane = new_armature({"arm": (None, np.eye(4), 1)}, "Crane")
    crane.pose.bones[0].keyframe_insert("location", frame=1)
    crane.pose.bones[0].keyframe_insert("location", frame=20)
    for item in (rig, partner, still, crane):
        item.winded_sensors.port = item.winded_coach.port = port
    bpy.ops.mesh.primitive_cube_add(location=(9, 9, 0))
    bpy.ops.object.empty_add()
    return rig


def equip(rig, folder):
    (folder / "out").mkdir()
    write_clips(folder / "clips", ("Idle", "Idle to Walk", "Walk", "Walk to Idle"))
    write_c3d(folder / "walk.c3d", walker(20)[0])
    select([bpy.data.objects["Partner"]])
    ops.script_exercise()
    select([rig])
    for name in ("Idle", "Idle to Walk", "Walk"):
        ops.add_clips(path=str(folder / "clips" / f"{name}.bvh"))
    ops.build_graph()
    ops.add_graph_step(state="walk")
    rig.winded_graph.path, rig.winded_graph.seconds = polyline([(0, 0), (0, -1.5)]), 1
    ops.add_instruction(type="idle")
    rig.winded_director.instructions[0].duration = "0.5"
    ops.direct()
    rig.animation_data.action = bpy.data.actions["Raise"]
    rng = np.random.default_rng(0)
    for label, shaking in (("idle", 0.05), ("walk", 3)):
        samples = rng.normal((0, 0, 9.81), shaking, (45, 4, 3))
        record.add_take(rig, label, samples, live.RATE)
        accelerations.write(folder / f"{label}.csv", samples, live.RATE)
    (folder / "index.csv").write_text("file,label\nidle.csv,idle\nwalk.csv,walk\n")
    for name in (
        "train_from_takes",
        "map_rig",
        "add_load",
        "add_pin",
        "script_exercise",
        "add_muscles",
        "bake_fatigue",
    ):
        getattr(ops, name)()
    ops.bake_muscles(lines=False, muscles=MUSCLE)
    compat.selection_holder(rig.pose.bones["hand.R"]).select = True
    ops.edit_muscle(muscle=MUSCLE)
    for name, given in arguments(folder).items():
        if name.startswith("load_"):
            getattr(ops, name.replace("load", "save"))(**given)


def values(group):
    for described in (p for p in group.bl_rna.properties if p.is_runtime):
        value = getattr(group, described.identifier)
        if described.type == "COLLECTION":
            yield [list(values(row)) for row in value]
        elif isinstance(value, bpy.types.PropertyGroup):
            yield list(values(value))
        elif isinstance(value, bpy.types.ID):
            yield value.name
        else:
            yield value[:] if getattr(described, "is_array", False) else value


def snapshot():
    """The scene's state by name, so that it can be compared across an undo."""
    scene, active = bpy.context.scene, bpy.context.view_layer.objects.active
    kinds = "objects", "scenes", "armatures", "meshes", "curves", "texts", "images", "collections"
    state = {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}
    for action in bpy.data.actions:
        state[action.name, "keys"] = sum(len(c.keyframe_points) for c in compat.all_curves(action))
    for item in scene.objects:
        playing = item.animation_data and item.animation_data.action
        state[item.name, "state"] = item.mode, item.select_get(), playing and playing.name
        if item.type == "ARMATURE":
            state[item.name, "panels"] = list(values(item))
    timing = scene.frame_current, scene.frame_start, scene.frame_end, scene.timeline_markers.keys()
    return state | {"timing": timing, "active": active and active.name}


def refusal(name, given, port):
    """The operator's error message, if it does not finish."""
    if name.startswith("start_s"):
        rigs = (item for item in bpy.data.objects if item.type == "ARMATURE")
        places = {(p.host, p.port) for r in rigs for p in (r.winded_sensors, r.winded_coach)}
        assert places == {("127.0.0.1", port)}
    try:
        assert getattr(ops, name)(**given) == {"FINISHED"}, name
    except RuntimeError as error:
        said = re.sub(r"^(Error: |Operator \S+poll\(\) )", "", str(error)).strip()
        assert re.fullmatch(r"[A-Z'].* .*", said), f"{name}: {error}"
        assert not re.search("context is incorrect|Traceback|Python", said), f"{name}: {error}"
        return said
    return ""


def play_for(name):
    """Play the action that an operator needs, and return whether it changed.

    Only a directed take can be reset.
    """
    action = bpy.data.actions.get("Boxer_directed" if name == "reset_direction" else "Raise")
    data = bpy.data.objects["Boxer"].animation_data
    was, data.action = data.action, action
    return was != action


def sweep(folder, port, file, active, mode="OBJECT", given=None, must_work=()):
    """Call the operators, or only those in `given`, and return each refusal's message."""

    def enter(name):
        item = bpy.data.objects.get(active or "")
        if bpy.context.object != item or (item and item.mode != mode):
            if bpy.context.mode != "OBJECT":
                bpy.ops.object.mode_set(mode="OBJECT")
            select([item] if item else [])
            if mode != "OBJECT":
                bpy.ops.object.mode_set(mode=mode)
        play_for(name)
        if name == "export_assessment" and ops.assess_exercise.poll() and file == "full.blend":
            ops.assess_exercise()  # which no file keeps
        if name == "remove_preset":
            presets_folder().mkdir(parents=True, exist_ok=True)
            (presets_folder() / "Spare.json").write_text("{}")

    assert len(dir(ops)) > 90
    assert presets_folder().is_relative_to(folder)
    refused, given = {}, given or {name: {} for name in dir(ops)} | arguments(folder)
    bpy.ops.wm.open_mainfile(filepath=str(folder / file))
    for name, keywords in given.items():
        enter(name)
        may_refuse = getattr(ops, name).poll() and name not in must_work
        before = snapshot() if may_refuse else None
        if said := refusal(name, keywords, port):
            refused[name] = said
            assert name not in must_work, f"{name}: {said}"
            assert before is None or snapshot() == before, name
        elif name in MAKE_A_CHARACTER | TAKE_AWAY:
            bpy.ops.wm.open_mainfile(filepath=str(folder / file))
        session.stop()
    return refused


def worked(refused):
    return set(dir(ops)) - set(refused)


@pytest.mark.parametrize("active", [None, "Cube", "Empty"])
def test_every_operator_copes_with_no_character(folder, port, active):
    refused = sweep(folder, port, "bare.blend", active)
    assert worked(refused) == NEED_NO_CHARACTER
    assert set(refused.values()) == {"Select the character's armature", "Live input is off"}


@pytest.mark.parametrize("mode", ["EDIT", "WEIGHT_PAINT"])
def test_every_operator_copes_with_the_modes_of_an_unskinned_mesh(folder, port, mode):
    refused = sweep(folder, port, "bare.blend", "Cube", mode)
    assert worked(refused) == NEED_NO_CHARACTER - MAKE_A_CHARACTER


def test_every_operator_copes_with_a_non_humanoid_armature(folder, port):
    refused = sweep(folder, port, "bare.blend", "Crane")
    assert {"bake_fatigue", "add_muscles", "retarget", "script_exercise"} <= set(refused)


def test_every_operator_copes_with_a_character_without_an_action(folder, port):
    refused = sweep(folder, port, "bare.blend", "Still")
    assert "has no action" in refused["bake_fatigue"]


def test_every_operator_copes_with_no_arguments(folder, port):
    """A refusal also goes back to the mode that it had to leave."""
    given = {name: {} for name in arguments(folder)}
    refused = sweep(folder, port, "full.blend", "Skin", "EDIT", given)
    assert "No file was named" in refused["export_motion"]


@pytest.mark.parametrize(
    ("active", "mode"), [("Boxer", "POSE"), ("Skin", "EDIT"), ("Skin", "WEIGHT_PAINT")]
)
def test_all_of_a_characters_operators_work_in_other_modes(folder, port, active, mode):
    wanted = set(dir(ops)) - FOR_LIVE_INPUT - MAKE_A_CHARACTER
    assert worked(sweep(folder, port, "full.blend", active, mode, must_work=wanted)) == wanted


def test_every_operator_copes_with_armature_edit_mode(folder, port):
    refused = sweep(folder, port, "full.blend", "Boxer", "EDIT")
    assert worked(refused) == NEED_NO_CHARACTER - MAKE_A_CHARACTER
    assert set(refused.values()) == {
        "Leave Edit Mode",
        "Switch to Object Mode",
        "Live input is off",
    }


@pytest.mark.skipif(
    bpy.app.version < (5, 0),
    reason="with or without Winded, bpy 4.5 crashes now and then in a long run of undos",
)
def test_every_operator_works_after_an_undo_and_can_be_undone(folder, port):
    bpy.ops.wm.open_mainfile(filepath=str(folder / "full.blend"))
    given, before = arguments(folder), None
    for name in ["map_rig", *sorted(set(dir(ops)) - FOR_LIVE_INPUT - {"remove_preset"})]:
        if play_for(name) or before is None:
            bpy.ops.ed.undo_push()
            before = snapshot()
        assert refusal(name, given.get(name, {}), port) == "", name
        session.stop()
        if "UNDO" in getattr(ops, name).bl_options:
            bpy.ops.ed.undo_push()
            bpy.ops.ed.undo()
        assert snapshot() == before, name


@pytest.mark.parametrize("start", ["start_sensors", "start_skeleton"])
def test_every_operator_copes_with_silent_live_input(folder, port, start):
    bpy.ops.wm.open_mainfile(filepath=str(folder / "full.blend"))
    said = {}
    for name in sorted(FOR_LIVE_INPUT | {"start_sensors", "start_skeleton", "assess_exercise"}):
        assert session.feed() or refusal(start, {}, port) == ""
        said[name] = refusal(name, {}, port)
    assert (said["stop_live"], said["assess_exercise"]) == ("", "Stop live input first")
