"""The commands. Most run in this process; those that need workers or a kill run as programs."""

import json
import os
import signal
import subprocess
import sys
import time

import bpy
import pytest
from folders import visible
from scenes import hands, playing

from winded import api, cli
from winded.core.batch import workers
from winded.core.batch.plan import BakeTask


def test_demo_writes_a_scene_a_picture_and_tasks(tmp_path, run, short_films):
    blend, picture, *tasks = run(f"demo -o {tmp_path}").out.split()
    assert tasks[-1].endswith(".mp4")
    run(f"direct {tasks[2]} {tasks[3]} -o {tmp_path}/drilled.blend")
    bpy.ops.wm.open_mainfile(filepath=blend)
    assert {"Boxing", "Boxing_tired", "Walk"} <= set(bpy.data.actions.keys())
    image = bpy.data.images.load(picture)
    red, blue = image.pixels[:][0::4], image.pixels[:][2::4]
    assert sum(r > b + 0.3 for r, b in zip(red, blue, strict=True)) > 0.03 * len(red)


def test_inspect_describes_a_file(library, run):
    facts = json.loads(run("inspect clips/jab.bvh --json").out)
    (armature,) = facts["armatures"]
    assert (facts["rate"], armature["bones"], armature["bone_map"]["hand.L"]) == (30, 21, "hand.L")
    assert armature["height"] == pytest.approx(1.72, abs=0.05)
    assert armature["actions"][0]["seconds"] == 1.3
    assert "forearm.L" in run("inspect clips/jab.bvh").out


def test_bake_equals_the_api(library, run, scene):
    armature = api.import_motion("clips/jab.bvh")
    given = {"fatigue": 0.4, "mass": 90, "lambdas": {"elbow.L": 0.5}}
    api.bake_fatigue(armature, prior_seconds=30, breath=2, **given)
    expected = hands(armature, range(1, 41))
    line = (
        "bake clips/jab.bvh -o out.blend --fatigue 0.4 --preset winded --set mass=90 --set"
        " lambdas.elbow.L=0.5 --preview see.png"
    )
    assert run(line).out == "out.blend\n"
    assert (library / "see.png").stat().st_size > 10_000
    bpy.ops.wm.open_mainfile(filepath=str(library / "out.blend"))
    assert hands(bpy.data.objects["jab"], range(1, 41)) == pytest.approx(expected, abs=1e-5)


def test_all_actions_go_into_one_file_or_one_file_each(boxer, tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    second = playing(boxer).copy().action
    second.name, second.use_fake_user = "../Second", True
    api.export_motion(boxer, "two.blend")
    for suffix in ("glb", "fbx"):
        run(f"bake two.blend -o two.{suffix} --all-actions --quality draft")
        takes = json.loads(run(f"inspect two.{suffix} --json").out)["armatures"][0]["actions"]
        assert sorted((take["name"].split("|")[-1], take["seconds"]) for take in takes) == [
            ("../Second_tired", 8),
            ("Boxing_tired", 8),
        ]
    run("bake two.blend -o each --all-actions --format bvh --quality draft")
    assert visible(tmp_path / "each") == ["two_30_Boxing.bvh", "two_30___Second.bvh"]


def test_a_lone_take_is_named_after_its_file(boxer, tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    boxer.animation_data.action.name = "mixamo.com"
    api.export_motion(boxer, "Jog.fbx", animation_only=True)
    run("bake Jog.fbx -o out --quality draft")
    assert b"Jog_tired\0\1AnimStack" in (tmp_path / "out" / "Jog_30.fbx").read_bytes()


def test_convert_writes_another_format(library, run):
    run("convert clips/jab.bvh -o jab.glb")
    assert (
        json.loads(run("inspect jab.glb --json").out)["armatures"][0]["actions"][0]["seconds"]
        == 1.3
    )
    assert "--overwrite" in run("convert clips/jab.bvh -o jab.glb", code=1).err


def test_a_c3d_file_bakes_and_keeps_its_force_plates(data, tmp_path, run):
    run(f"bake {data}/c3d/Qualisys.c3d -o {tmp_path}/out.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    assert len(api.read_force_plates(bpy.data.actions["Qualisys"])) == 2
    assert "Qualisys_tired" in bpy.data.actions


def test_a_batch_applies_levels_and_overrides_and_skips_a_bad_file(library, run):
    (library / "clips" / "broken.bvh").write_text("HIERARCHY\nROOT")
    (library / "own.json").write_text('{"HOOK": {"fatigue": 0.9, "quality": "exact"}, "gone*": {}}')
    output = run(
        "bake clips -o out --fatigue 0.2,0.5 --settings own.json --jobs 2 --report report.json",
        code=1,
    )
    made = ["cross_20.bvh", "cross_50.bvh", "jab_20.bvh", "jab_50.bvh", "more/hook_90.bvh"]
    assert visible(library / "out") == made
    assert sorted(output.out.split()) == [f"out/{name}" for name in made]
    assert "'gone*' in 'own.json' matches no input" in output.err
    report = json.loads((library / "report.json").read_text())
    assert (report["baked"], report["failed"]) == (3, 1)
    assert "cut off" in report["inputs"][0]["error"]
    assert report["inputs"][-1]["outputs"][0]["quality"] == "exact"


def test_null_in_an_override_takes_an_option_back(library, run):
    nulls = dict.fromkeys(["bone_map", "action", "preset"])
    entries = {"*": {"bone_map": "gone.json"}, "jab": nulls}
    (library / "own.json").write_text(json.dumps(entries))
    run("bake clips/jab.bvh -o out.bvh --settings own.json --quality draft")
    assert (library / "out.bvh").is_file()


def test_a_rerun_skips_only_what_is_unchanged(library, run, monkeypatch):
    line, output = "bake clips/jab.bvh -o out.bvh --quality draft", library / "out.bvh"
    assert ["skipped" in run(line).err for _ in range(2)] == [False, True]
    line += " --set mass=80"
    assert "skipped" not in run(line).err
    with (library / "clips" / "jab.bvh").open("a") as stream:
        stream.write("\n")
    assert "skipped" not in run(line).err
    monkeypatch.setattr("winded.jobs.commands.file_baking.version", lambda: "99")
    assert "skipped" not in run(line).err
    output.write_text("polished")
    assert "has been changed" in run(line, code=1).err
    assert output.read_text() == "polished"
    run(f"{line} --overwrite")
    assert output.read_text().startswith("HIERARCHY")


def test_shards_divide_the_files_between_runs(library, run):
    shares = [
        run(f"bake clips/**/*.bvh -o out --quality draft --shard {k}/4").out.split()
        for k in (1, 2, 3, 4)
    ]
    assert sorted(map(len, shares)) == [0, 1, 1, 1]
    assert visible(library / "out") == ["cross_30.bvh", "hook_30.bvh", "jab_30.bvh"]


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("bake missing.bvh -o out", 1, "does not exist"),
        ("bake nothing/*.fbx -o out", 1, "No file"),
        ("bake clips/jab.bvh -o out --action Nope", 1, "no action 'Nope'"),
        ("bake clips/jab.bvh -o out --armature Nope", 1, "no armature 'Nope'"),
        ("inspect clips", 1, "is a folder"),
        ("bake clips/jab.bvh", 2, "-o"),
        ("bake clips/jab.bvh -o out --fatigue 40", 2, "from 0 to 0.9"),
        ("bake clips/jab.bvh -o out --fatigue 0,4", 2, "write it as 0.4"),
        ("bake clips/jab.bvh -o out --set weight=3", 2, "no setting 'weight'"),
        ("bake clips/jab.bvh -o out --shard 0/2", 2, "K/N"),
        ("bake clips/jab.bvh -o out --name {stem.__class__}", 2, "may only use"),
        ("bake clips/jab.bvh -o out.obj", 2, "not a kind of file"),
        ("bake clips/jab.bvh -o clips/jab.bvh --overwrite", 2, "never overwritten"),
        ("bake clips -o out.glb", 2, "written twice"),
        ("bake clips -o out --fatigue 0.2,0.4 --name {stem}", 2, "written twice"),
    ],
)
def test_each_kind_of_failure_has_its_exit_code(library, run, line, code, words):
    before = visible(library)
    output = run(line, code)
    assert words in output.err
    assert (output.out, visible(library)) == ("", before)


def test_a_worker_that_crashes_loses_only_its_own_file():
    worker = """
import os, sys, pathlib
from winded.core.batch.workers import work
earlier = []
def run(task):
    if task.input == "b" or "c" in earlier:  # b is bad, and c spoils the process for d
        os._exit(139)
    earlier.append(task.input)
    return {"input": task.input, "status": "baked"}
work(pathlib.Path(sys.argv[1]), sys.argv[2], run)
"""
    outcomes = workers.run_in_workers(
        [BakeTask(name, []) for name in "abcd"], [sys.executable, "-c", worker], 1
    )
    assert {o["input"]: o["status"] for o in outcomes} == {
        "a": "baked",
        "b": "failed",
        "c": "baked",
        "d": "baked",
    }


def test_the_program_leaves_nothing_in_the_temporary_folder(library, tmp_path_factory):
    folder = tmp_path_factory.mktemp("temporary")
    subprocess.run(
        [sys.executable, "-m", "winded", "bake", "clips", "-o", "out", "--jobs", "2"],
        env=os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder)),
        check=True,
    )
    assert not list(folder.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_killed_halfway_and_rerun_gives_the_same_files(library, run):
    line = "bake clips --fatigue 0.1,0.3,0.5,0.7 -o"
    run(f"{line} whole")
    process = subprocess.Popen(
        [sys.executable, "-m", "winded", *line.split(), "out"],
        start_new_session=True,
        stderr=subprocess.DEVNULL,
    )
    while len(list(library.glob("out/*.bvh"))) < 5 and process.poll() is None:
        time.sleep(0.002)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert len(list(library.glob("out/**/[!.]*.bvh"))) < 12
    run(f"{line} out")
    assert visible(library / "out") == visible(library / "whole")
    for name in visible(library / "whole"):
        assert (library / "out" / name).read_bytes() == (library / "whole" / name).read_bytes()


@pytest.mark.parametrize(("command", "name"), [("convert", "out.bvh"), ("muscles", "out.csv")])
def test_an_output_in_the_home_folder_is_not_overwritten(
    boxer, tmp_path, monkeypatch, capsys, command, name
):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    api.export_motion(boxer, tmp_path / "in.bvh")
    (tmp_path / name).write_text("mine")
    assert cli.main([command, "~/in.bvh", "-o", f"~/{name}"]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert (tmp_path / name).read_text() == "mine"
