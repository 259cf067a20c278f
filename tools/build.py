"""Build a zip for each platform and each of Blender's Python versions, with its wheels."""

from __future__ import annotations

import argparse
import importlib.util
import json
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from winded.core.libraries import OLDEST_MACOS, zip_name

ROOT = Path(__file__).resolve().parents[1]
_SHIPPED = (".py", ".onnx", ".md", ".txt", ".yaml")

# A zip holds one Python's wheels, since Blender 4.2.0 installs them whatever their tags say.
# SciPy 1.15 is the last that imports on the NumPy of Blender 4.2.
_SCIPY = {"3.11": "scipy==1.15.3", "3.13": "scipy==1.18.1"}
# onnxruntime runs with NumPy alone, so the packages that it declares are left out.
_ONNXRUNTIME = {
    "linux-x64": "onnxruntime==1.32.0",
    "windows-x64": "onnxruntime==1.20.1",  # loads on the C++ runtime of Blender 4.2 to 5.0
    "macos-arm64": "onnxruntime==1.23.2",
    "macos-x64": "onnxruntime==1.23.2",  # the last for Intel Macs
}
_TAGS = {
    "linux-x64": [f"manylinux{v}_x86_64" for v in ("_2_28", "_2_27", "_2_26", "_2_24", "2014")],
    "windows-x64": ["win_amd64"],
    "macos-arm64": [f"macosx_{OLDEST_MACOS}_0_arm64"],
    "macos-x64": [f"macosx_{OLDEST_MACOS}_0_x86_64"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = ", ".join(_TAGS)
    parser.add_argument("platforms", nargs="*", metavar="PLATFORM", help=f"{known} (default: all)")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    for name in options.platforms or _TAGS:
        if name not in _TAGS:
            parser.error(f"there is no platform '{name}'; choose from {known}")
        for python in _SCIPY:
            print(build(name, python, options.output))


def build(name: str, python: str, output: Path) -> Path:
    """Build and validate the zip for a platform, and a Python such as `3.11`."""
    manifest = (ROOT / "blender_manifest.toml").read_text("utf-8")
    archive = output / zip_name(name, python)
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch)
        for file in shipped_files():
            (stage / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / file, stage / file)
        _download_wheels(name, python, stage / "wheels")
        wheels = sorted(f"./wheels/{wheel.name}" for wheel in stage.glob("wheels/*.whl"))
        additions = f"platforms = {json.dumps([name])}\nwheels = {json.dumps(wheels, indent=2)}\n"
        (stage / "blender_manifest.toml").write_text(additions + manifest, "utf-8")
        _blender_ext("build", "--source-dir", str(stage), "--output-filepath", str(archive))
    _blender_ext("validate", str(archive))
    return archive


def shipped_files() -> list[Path]:
    """List the pip package's files, so that one list in pyproject.toml decides for both."""
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    folders = [ROOT.joinpath(*package.split(".")[1:]) for package in setup["packages"]]
    files = [file for folder in folders for file in folder.iterdir() if file.suffix in _SHIPPED]
    return [file.relative_to(ROOT) for file in (*files, ROOT / "LICENSE")]


def _download_wheels(name: str, python: str, folder: Path) -> None:
    command = [sys.executable, "-m", "pip", "download", "-qq", "--no-deps", "--only-binary=:all:"]
    command += ["--dest", str(folder), "--python-version", python]
    command += [f"--platform={tag}" for tag in _TAGS[name]]
    subprocess.run([*command, _SCIPY[python], _ONNXRUNTIME[name], "ezc3d==1.7.2"], check=True)


def _blender_ext(*arguments: str) -> None:
    """Run Blender's own extension tool, which the bpy module carries."""
    spec = importlib.util.find_spec("bpy")
    if spec is None or spec.origin is None:
        sys.exit("The bpy module is needed to build; run `make setup`.")
    tool = next(Path(spec.origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
    done = subprocess.run([sys.executable, str(tool), *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


def this_platform() -> str:
    """Name this machine's platform as Blender does, such as `linux-x64`."""
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    return f"{system}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"


if __name__ == "__main__":
    main()
