"""The farm's template, run by Open Job Description's own tool, and the merging of reports."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import IS_THOROUGH

from winded.tools import build


def on_the_farm(**parameters):
    pytest.importorskip("openjd.cli")
    given = {"Program": sys.executable, "Launch": "-m", **parameters}
    options = [word for name, value in given.items() for word in ("-p", f"{name}={value}")]
    command = [sys.executable, "-m", "openjd", "run", build.ROOT / "farm.yaml", *options]
    return subprocess.run(command, capture_output=True, text=True)


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.bvh")}


def test_shards_give_the_outputs_and_the_report_of_one_run(library, run):
    clips = sorted(Path("clips").rglob("*.bvh"))
    for index in range(96 if IS_THOROUGH else 0):
        shutil.copy(clips[index % 3], clips[index % 3].with_name(f"take {index}.bvh"))
    Path("clips/broken.bvh").write_text("HIERARCHY")
    levels, shards = ("0.2,0.5", 4) if IS_THOROUGH else ("0.5", 2)
    farmed = on_the_farm(Clips="clips", Output="on farm", Shards=shards, Fatigue=levels)
    run(f"bake {library}/clips -o {library}/plain --fatigue {levels} --report plain.json", code=1)
    assert farmed.returncode == 1, farmed.stdout
    assert contents(Path("on farm")) == contents(Path("plain"))
    report = Path("on farm/report.json").read_text("utf-8").replace("on farm", "plain")
    assert json.loads(report) == json.loads(Path("plain.json").read_text("utf-8"))
    assert [json.loads(report)[key] for key in ("baked", "failed")] == [3 + 96 * IS_THOROUGH, 1]


def test_the_template_is_shipped():
    assert Path("farm.yaml") in build.shipped_files()


def report(name, shard, *inputs, **changes):
    outcomes = [{"input": each, "status": "baked"} for each in inputs]
    content = {"format": "winded-report", "version": 1, "shard": shard, "inputs": outcomes}
    Path(name).write_text(json.dumps(content | changes))


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ({"shard": [2, 3]}, "different numbers"),
        ({"shard": [1, 2]}, "no report of 2"),
        ({"inputs": [{"input": "b", "status": "baked"}]}, "Both"),
        ({"inputs": [3]}, "not a whole report"),
        ({"format": "winded-preset"}, "not a whole report"),
        ({"version": 2}, "newer"),
    ],
)
def test_reports_that_do_not_make_one_run_are_refused(library, run, second, words):
    report("1.json", [1, 2], "b")
    report("2.json", **{"shard": [2, 2]} | second)
    assert words in run("merge 1.json 2.json -o all.json", code=1).err
    assert not Path("all.json").exists()


def test_a_folder_of_reports_is_merged_again_beside_them(library, run):
    report("1.json", [1, 2], "more/a", "c")
    report("2.json", [2, 2], "b")
    for _ in range(2):
        run("merge . -o all.json")
    merged = json.loads(Path("all.json").read_text())
    assert [outcome["input"] for outcome in merged["inputs"]] == ["b", "c", "more/a"]
    assert "choose" in run("merge 1.json 2.json -o 2.json", code=2).err


def test_a_folder_with_no_reports_is_named(library, run):
    assert "'clips' holds no .json file" in run("merge clips -o report.json", code=1).err
