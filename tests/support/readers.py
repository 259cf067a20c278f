"""Reading exports without Blender: glTF by three.js and Khronos's validator, and FBX by ufbx."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

PACKAGES = Path(sys.prefix, "readers")


def read(file, moments=9):
    """Describe a file, with each take sampled at `moments` even times from its start to its end."""
    here = Path(__file__).parent
    if file.suffix == ".fbx":
        if not find_spec("ufbx"):
            pytest.skip("ufbx is not installed; `make test` installs it")
        command = [sys.executable, here / "read_fbx.py"]
    else:
        if not (shutil.which("node") and (PACKAGES / "node_modules/three").is_dir()):
            pytest.skip("three.js and the glTF validator need Node.js, and then `make test`")
        command = ["node", here / "read_gltf.mjs", PACKAGES]
    done = subprocess.run([*command, file, str(moments)], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-2000:]
    return SimpleNamespace(**json.loads(done.stdout))


def places(seen, take, names):
    """Return the nodes' places `(moments, nodes, 3)` in a take, in metres and the file's axes."""
    return seen.unit * np.array([[now[n] for n in names] for now in seen.takes[take]["places"]])


def in_blender_axes(points):
    return points[..., [0, 2, 1]] * (1, -1, 1)


def peak_weight(seen, take):
    weights = [w for now in seen.takes[take]["weights"] for own in now.values() for w in own]
    return round(max(weights), 2)
