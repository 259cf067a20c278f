"""The zips on bpy 4.2.0, which installs wheels whatever Python they are for."""

import json
import os

import pytest
from conftest import ROOT
from real_blender import run

from winded.core.libraries import zip_name
from winded.tools import build

pytestmark = pytest.mark.packaging


def seen_with(python, folder):
    if not (program := os.environ.get("OLDEST_BPY")):
        pytest.skip("NO bpy 4.2.0: the zip is NOT tested on it; set OLDEST_BPY to its Python")
    archive = build.build(build.this_platform(), python, folder)
    (folder / "profile").mkdir()
    profile = os.environ | {"BLENDER_USER_RESOURCES": str(folder / "profile")}
    run(program, ROOT / "tests/support/in_bare_bpy.py", archive, folder / "seen.json", env=profile)
    seen = json.loads((folder / "seen.json").read_text())
    assert (seen["version"], seen["had SciPy"]) == ([4, 2, 0], False)
    return seen


def test_the_zip_installs_and_bakes(tmp_path):
    seen = seen_with("3.11", tmp_path)
    assert seen.get("quality") == "standard", seen
    assert "Boxing_tired" in seen["actions"]


def test_the_other_pythons_zip_names_the_right_one(tmp_path):
    assert seen_with("3.13", tmp_path)["error"] == (
        "Error: SciPy cannot be loaded, since this zip of Winded is not for this Blender's Python"
        f" 3.11; install {zip_name(build.this_platform(), '3.11')} instead, and restart Blender."
    )
