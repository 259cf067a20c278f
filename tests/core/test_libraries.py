"""A library that cannot load gives one sentence, wherever it was needed."""

import json
import os
import platform
import struct
import subprocess
import sys

import bpy
import pytest
from synthetic_markers import walker, write_c3d

from winded import api
from winded.core import libraries
from winded.core.fatigue.model import runtime

SENTENCE = "SciPy cannot be loaded (Symbol not found); install it again with pip."
SCRIPT = """
import json, os, sys
import bpy, winded
from winded import api

bpy.ops.wm.open_mainfile(filepath=os.path.abspath("tired.blend"))
winded.register()
rig, before, said = bpy.data.objects["Boxer"], bpy.data.actions.keys(), []
bpy.context.view_layer.objects.active = rig
bpy.context.scene.frame_set(7)  # the muscles' handler has nobody to raise an error to
for call in (
    lambda: bpy.ops.winded.bake_fatigue("INVOKE_DEFAULT"),
    bpy.ops.winded.add_demo_character,
    lambda: api.bake_fatigue(rig),
    lambda: api.measure_muscles(rig),
    lambda: api.build_graph(rig, [rig.animation_data.action]),
    lambda: api.script_exercise(rig),
):
    try:
        call()
        said.append("nothing")
    except (RuntimeError, api.WindedError) as error:
        said.append(str(error).removeprefix("Error: ").strip())
assert bpy.data.actions.keys() == before
with open("said.json", "w") as file:
    json.dump(said, file)
os._exit(0)
"""


@pytest.fixture
def without_scipy(boxer, tmp_path):
    """Runs Python in a folder whose SciPy fails, as a wheel for another system does."""
    api.add_muscles(boxer)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "tired.blend"), copy=True)
    (tmp_path / "scipy.py").write_text("raise OSError('Symbol not found\\nand much more')")
    (tmp_path / "script.py").write_text(SCRIPT)

    def python(*arguments):
        profile = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path)}
        options = {"cwd": tmp_path, "env": profile, "text": True, "timeout": 300}
        return subprocess.run([sys.executable, *arguments], capture_output=True, **options)

    return python


def test_operators_and_the_api_report_a_missing_library(without_scipy, tmp_path):
    done = without_scipy("script.py")
    assert "Traceback" not in done.stdout + done.stderr, done.stderr
    assert json.loads((tmp_path / "said.json").read_text()) == [SENTENCE] * 6


def test_a_command_reports_a_missing_library_once(without_scipy):
    done = without_scipy("-m", "winded", "bake", "tired.blend", "-o", "out", "--jobs", "2")
    assert (done.returncode, done.stderr) == (1, f"winded: error: {SENTENCE}\n")


def test_c3d_files_need_ezc3d(scene, tmp_path, monkeypatch):
    write_c3d(tmp_path / "gait.c3d", walker(20)[0])
    monkeypatch.setitem(sys.modules, "ezc3d", None)
    with pytest.raises(api.WindedError, match=r"^ezc3d, .* cannot be loaded .*; install it again"):
        api.import_motion(tmp_path / "gait.c3d")


def test_an_older_macos_is_named(monkeypatch):
    monkeypatch.setattr(platform, "mac_ver", lambda: ("11.7.1", ("", "", ""), "arm64"))
    words = "^SciPy cannot be loaded on macOS 11.7.1; update to macOS 13 or later.$"
    with pytest.raises(api.WindedError, match=words), libraries.loading("SciPy"):
        raise ImportError("Symbol not found")


@pytest.mark.parametrize(
    ("release", "compiler", "loaded", "clashes"),
    [
        ("1.20.1", 40, 29, False),
        ("1.23.2", 40, 29, True),
        ("1.32.0", 44, 29, True),
        ("1.32.0", 44, 44, False),
        ("2.0.0", 50, 44, True),
    ],
)
def test_onnxruntime_needs_a_runtime_as_new_as_its_compiler(
    tmp_path, release, compiler, loaded, clashes
):
    (tmp_path / "__init__.py").write_text(f'__version__ = "{release}"')
    (tmp_path / "capi").mkdir()
    header = struct.pack("<60xI4s22xBB", 64, b"PE", 14, compiler)
    (tmp_path / "capi" / "state.pyd").write_bytes(header)
    reason = runtime.clash_of(tmp_path, (14, loaded))
    assert (f"{release} needs the C++ runtime 14.{compiler} " in reason) if clashes else not reason
