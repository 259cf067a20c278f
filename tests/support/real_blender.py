"""A real Blender, whose profile holds the zip and nothing else."""

import json
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
import pythonosc
from conftest import DATA

from winded.tools import build

_NO_SPLASH = (
    "import bpy; bpy.context.preferences.view.show_splash = False; bpy.ops.wm.save_userpref()"
)


def run(*command, code=0, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr
    return done


class RealBlender:
    """A callable that takes Blender's arguments, and runs it in `home` beside batch.py."""

    def __init__(self, program, home, python=None):
        self.program, self.home = Path(shutil.which(program)).absolute(), home
        (home / "profile").mkdir()
        said = self("-b", "--python-expr", "import sys; print('Python', sys.version)").stdout
        self.python = re.search(r"^Python (3\.\d+)", said, re.MULTILINE)[1]
        self.archive = build.build(build.this_platform(), python or self.python, home)
        zipfile.ZipFile(self.archive).extract("batch.py", home)
        assert "install-file" in self("-b", "-P", "batch.py", "--", "demo", code=2).stderr
        self("--command", "extension", "install-file", "-r", "user_default", "-e", self.archive)
        self("-b", "--python-expr", _NO_SPLASH)

    def __call__(self, *arguments, code=0):
        profile = {
            "REAL_BLENDER_HOME": str(self.home),
            "BLENDER_USER_RESOURCES": str(self.home / "profile"),
            "REAL_BLENDER_BIND": str(DATA if DATA.is_dir() else self.home),
        }
        return run(self.program, *arguments, code=code, cwd=self.home, env=os.environ | profile)

    def in_window(self, scenario, folder):
        """Play a scenario of `in_window.py`, which can click and type, and return what it saw."""
        if self.program.name != "real-blender":
            pytest.skip("this Blender has no virtual screen")
        scripts = self.home / "scripts"
        if not scripts.exists():
            shutil.copytree(Path(__file__).parent, scripts)
            shutil.copytree(Path(pythonosc.__file__).parent, scripts / "pythonosc")
        window = "--xvfb", "--enable-event-simulate", "-p", 0, 0, 1600, 1000
        self(*window, "-P", scripts / "in_window.py", "--", scenario, folder)
        seen = json.loads((folder / "seen.json").read_text())
        assert "error" not in seen, seen["error"]
        return seen
