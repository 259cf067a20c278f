"""The Windows zip with its own wheels, on Python for Windows under Wine."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from winded import api
from winded.tools import build

pytestmark = pytest.mark.packaging
PROGRAM = os.environ.get("WINDOWS_PYTHON")
NAME = "Müde 走"


def install(folder, *wheels):
    pip = [sys.executable, "-m", "pip", "install", "-qq", "--no-compile", "--no-deps"]
    windows = ["--only-binary=:all:", "--platform=win_amd64", "--python-version=3.11"]
    subprocess.run([*pip, *windows, "--target", folder, *wheels], check=True)


def python(folder, *arguments):
    """Run Python with `folder` first on its path. The output is redirected, so not UTF-8."""
    done = subprocess.run([PROGRAM, *arguments], cwd=folder, capture_output=True, timeout=600)
    said = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == 0 and "Traceback" not in said, said
    return done


def outputs(report):
    return [each for row in json.loads(report.read_bytes())["inputs"] for each in row["outputs"]]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    if not PROGRAM:
        pytest.skip("NO WINE: the Windows zip is NOT tested; set WINDOWS_PYTHON to what runs it")
    return zipfile.ZipFile(build.build("windows-x64", "3.11", tmp_path_factory.mktemp("zip")))


@pytest.fixture(scope="module")
def installed(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    archive.extractall(folder / "winded")
    install(folder, *folder.glob("winded/wheels/*.whl"))
    return folder


@pytest.fixture
def clip(archive, boxer, tmp_path):
    api.export_motion(boxer, tmp_path / "boxing.bvh")
    return tmp_path / "boxing.bvh"


def test_the_zips_own_wheels_load_on_blenders_runtime(installed):
    script = """
import bpy, os, ezc3d, onnxruntime, scipy.linalg
from winded.core.fatigue.model import runtime
from winded.scene.leaving import exit_at_once
modules = ezc3d, onnxruntime, scipy, runtime
print(runtime._runtime(), all(each.__file__.startswith(os.getcwd()) for each in modules))
exit_at_once(0)
"""
    assert python(installed, "-uc", script).stdout.startswith(b"(14, 29) True")


def test_the_windows_zip_bakes_with_the_networks(installed, clip):
    shutil.copy(clip, installed)
    python(installed, "-m", "winded", "bake", clip.name, "-o", "out.glb", "--report", "one.json")
    assert [each["quality"] for each in outputs(installed / "one.json")] == ["standard"]
    assert api.import_motion(installed / "out.glb").animation_data.action


def test_two_jobs_run_in_a_folder_with_a_non_ascii_name(installed, clip):
    (installed / NAME).mkdir()
    for stem in (NAME, "plain"):
        shutil.copy(clip, installed / NAME / f"{stem}.bvh")
    options = "-o", f"{NAME}/out", "--jobs", "2", "--report", "two.json"
    python(installed, "-m", "winded", "bake", NAME, *options)
    assert [each["quality"] for each in outputs(installed / "two.json")] == ["standard"] * 2
    made = sorted(file.name for file in (installed / NAME / "out").glob("*.bvh"))
    assert len(made) == 2 and made[0].startswith(NAME)


def test_inspect_prints_json(installed, clip):
    shutil.copy(clip, installed / f"{NAME}.bvh")
    done = python(installed, "-m", "winded", "inspect", f"{NAME}.bvh", "--json")
    assert json.loads(done.stdout)["armatures"][0]["name"] == NAME


def test_a_program_is_talked_to_without_threads(installed):
    script = """
import sys
from winded.core.director.programs.program import Program
echo = "import sys\\nfor line in sys.stdin: sys.stderr.write(line); print(line, end='', flush=True)"
program = Program([sys.executable, "-c", echo])
print(len(program.ask({"type": "step", "text": "x" * 100_000}, 120)["text"]))
program.close()
"""
    (installed / "talk.py").write_text(script)
    assert python(installed, "talk.py").stdout.strip() == b"100000"


def test_with_a_newer_onnxruntime_a_bake_finishes_and_warns(archive, clip, tmp_path):
    archive.extractall(tmp_path / "winded")
    install(tmp_path, "onnxruntime==1.32.0")
    done = python(tmp_path, "-m", "winded", "bake", clip.name, "-o", "x.bvh", "--report", "r.json")
    assert [each["quality"] for each in outputs(tmp_path / "r.json")] == ["exact"]
    assert b"onnxruntime 1.32.0 needs the C++ runtime 14.44" in done.stderr
    assert b"remove the other extension" in done.stderr
