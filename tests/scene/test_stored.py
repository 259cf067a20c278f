"""What any release stored opens whole. `store_formats.py` wrote the files in `stored/`."""

import json
import shutil
import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest
from conftest import ROOT
from graph_scenes import track_of
from made_up_moves import performed
from stored_panels import panel_values
from synthetic_markers import walker, write_c3d

from winded import api, cli
from winded.core.batch import stamps
from winded.jobs import demo
from winded.scene.display import histories
from winded.scene.storage import records
from winded.scene.storage.timing import timing_of
from winded.scene.temporary import select

ops = bpy.ops.winded


@pytest.fixture(
    params=sorted(each.name for each in (ROOT / "tests" / "stored").iterdir()), autouse=True
)
def stored(request, tmp_path, monkeypatch, addon):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests" / "stored" / request.param, tmp_path / "kept"))


def settings_of(action):
    return records.record_of(action).settings


def opens_a_preset(boxer):
    settings = settings_of(api.bake_fatigue(boxer, preset="preset.json", quality="draft").action)
    assert (settings["mass"], settings["lambdas"]["elbow.L"]) == (82, 0.5)
    assert (len(settings["loads"]), len(settings["pins"])) == (1, 1)


def opens_a_bone_map(boxer):
    ops.load_bone_map(path="bone-map.json")
    assert boxer.winded.bones.forearm_L == "forearm.L"


def opens_a_marker_map(boxer):
    markers = walker(20)[0]
    markers["M12"] = markers.pop("LKNE")
    imported = api.import_motion(write_c3d(Path("a.c3d"), markers), marker_map="marker-map.json")
    assert "shin.L" in imported.pose.bones


def opens_a_muscle_set(boxer):
    ops.load_muscles(path="muscle-set.json")
    has_two_triceps(boxer)


def has_two_triceps(armature):
    measured = api.measure_muscles(armature)
    assert sorted(measured.names) == ["Triceps long head.L", "Triceps long head.R"]
    assert 0.2 < measured.lengths.min() < measured.lengths.max() < 0.45


def opens_a_graph(boxer, source="graph.wgraph"):
    graph = api.load_graph(source)
    assert graph.states == {"walk": ["Walk"]}
    api.follow_path(boxer, graph, [(0, 0), (3, 0)])
    assert track_of(boxer)[-1, :2] == pytest.approx((3, 0), abs=0.15)


def opens_a_recognizer(boxer, source="recognizer.wrec"):
    recognizer = api.load_recognizer(source)
    assert [recognizer.classify(performed(move, 3)) for move in ("kick", "wave")] == [
        "kick",
        "wave",
    ]


def opens_an_exercise(boxer, source="exercise-script.json"):
    exercise = api.load_exercise(source)
    assert exercise.name == "Raise"
    api.bake_exercise(exercise, boxer)
    assert np.ptp(track_of(boxer, ["hand.L"])[:, 2]) == pytest.approx(0.54, abs=0.05)


def opens_a_director_script(boxer):
    bpy.data.objects.remove(boxer)
    done = api.direct(demo.add_demo_task("cube"), "director-script.json")
    assert list(done.prop_actions) == ["Cube"]
    assert {event.id for event in done.events} >= {"go", "take", "place", "look", "tire"}


def opens_a_settings_file(boxer):
    api.export_motion(boxer, "punch.bvh")
    call = "bake punch.bvh -o out.blend --quality draft --settings settings-file.json"
    if cli.main(call.split()):
        raise api.WindedError("The command failed, and has said why on stderr.")
    bpy.ops.wm.open_mainfile(filepath=str(Path("out.blend").absolute()))
    assert settings_of(bpy.data.actions["punch_tired"])["fatigue"] == 0.55


OPENERS = {
    "preset.json": opens_a_preset,
    "bone-map.json": opens_a_bone_map,
    "marker-map.json": opens_a_marker_map,
    "muscle-set.json": opens_a_muscle_set,
    "graph.wgraph": opens_a_graph,
    "recognizer.wrec": opens_a_recognizer,
    "exercise-script.json": opens_an_exercise,
    "director-script.json": opens_a_director_script,
    "settings-file.json": opens_a_settings_file,
}


@pytest.mark.parametrize("file", OPENERS)
def test_every_stored_file_opens(boxer, file):
    OPENERS[file](boxer)


def newer(content):
    return json.dumps((header := json.loads(content)) | {"version": header["version"] + 100})


@pytest.mark.parametrize("file", OPENERS)
def test_a_newer_version_is_refused(boxer, file, capfd):
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as old:
            members = {name: old.read(name) for name in old.namelist()}
        with zipfile.ZipFile(file, "w") as new:
            for name, content in members.items():
                new.writestr(name, newer(content) if name.endswith(".json") else content)
    else:
        Path(file).write_text(newer(Path(file).read_text()))
    with pytest.raises((api.WindedError, RuntimeError)) as refusal:
        OPENERS[file](boxer)
    assert "update Winded" in str(refusal.value) + capfd.readouterr().err


def test_a_stamp_still_knows_its_output():
    assert stamps.current_outcome(Path("output.txt"), "a recipe") == {"quality": "standard"}


def test_a_blend_file_opens_with_every_feature():
    bpy.ops.wm.open_mainfile(filepath=str(Path("everything.blend").absolute()))
    for name, values in json.loads(Path("panels.json").read_text()).items():
        assert values.items() <= panel_values(bpy.data.objects[name]).items()
    boxer, actions = bpy.data.objects["Boxer"], bpy.data.actions
    select([boxer])

    assert settings_of(actions["Tired"])["sex"] == "female"
    record = records.record_of(actions["Tired"])
    assert records.settings_in(record).law == record.settings.get("law", "paper")
    assert histories.on_show(boxer).fatigue.min() >= 0.5
    assert boxer.winded_muscles.analysed == actions["Tired"]
    has_two_triceps(boxer)
    ops.switch_result(tired=False)
    assert boxer.animation_data.action == actions["Punch"]
    (plate,) = api.read_force_plates(actions["Plates"])
    assert plate.force[0] == pytest.approx((0, 0, 600))

    # Results are still known for Winded's own and unedited, so they are replaced.
    count = len(actions)
    ops.bake_fatigue(name="Tired")
    ops.follow_path(name="Walked")
    assert len(actions) == count
    assert api.load_graph(boxer).changed_clips() == []

    opens_a_graph(boxer, boxer)
    opens_an_exercise(boxer, boxer)
    opens_a_recognizer(boxer, boxer)
    ops.remove_recognizer()
    ops.train_from_takes()
    opens_a_recognizer(boxer, boxer)

    select([bpy.data.objects["Carrier"]])
    assert bpy.context.scene.timeline_markers
    ops.reset_direction()
    assert not bpy.context.scene.timeline_markers
    assert (
        bpy.data.objects["Cube"].animation_data is None
        or not bpy.data.objects["Cube"].animation_data.action
    )


def test_what_was_first_stored_by_the_second_release_opens(boxer):
    if not Path("report.json").exists():
        pytest.skip("0.1 had none of these")
    assert cli.main(["merge", "report.json", "-o", "merged.json"]) == 0
    ops.load_muscles(path="muscle-set.json")
    still = api.measure_muscles(boxer).lengths
    ops.load_muscles(path="sliding-muscles.json")
    assert np.abs(api.measure_muscles(boxer).lengths - still).max() > 0.01

    bpy.ops.wm.open_mainfile(filepath=str(Path("everything.blend").absolute()))
    boxer, count = bpy.data.objects["Boxer"], len(bpy.data.actions)
    assert timing_of(bpy.data.actions["Trudge"]).time_map[-1] > 20
    api.bake_fatigue(boxer, "Walk", name="Trudge", freedom="full", keep_edits=True)
    assert len(bpy.data.actions) == count
    assert "Muscle Biceps.L" in bpy.data.objects["Boxer Body"].data.shape_keys.key_blocks
    api.remove_baked_muscles(boxer)
    assert bpy.data.objects["Boxer Body"].data.shape_keys is None
    assert not [
        item for item in bpy.data.objects if "Baked" in item.name or "Readouts" in item.name
    ]
