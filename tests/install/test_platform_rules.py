"""What is shipped keeps the rules of Blender's Extensions Platform."""

import ast
import re
import tomllib

import pytest
from conftest import ROOT

from winded.tools import build

FORBIDDEN = re.compile(
    r"(threading|_thread|queue|concurrent|multiprocessing|asyncio|sys\.(modules|path|meta_path)"
    r"|importlib\.util\.LazyLoader|eval|exec)(\..*)?"
)
LIBRARIES = {"scipy", "onnxruntime", "ezc3d"}


def names(node):
    """The dotted names that a node imports or mentions."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [] if node.level else [f"{node.module}.{alias.name}" for alias in node.names]
    if isinstance(node, ast.Call):
        return [node.func.id] if isinstance(node.func, ast.Name) else []
    is_of_sys = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "sys"
    return [f"sys.{node.attr}"] if is_of_sys else []


def faults(source):
    """Find forbidden names, and libraries that are imported outside `loading`."""
    nodes = list(ast.walk(ast.parse(source)))
    guarded = {
        inner
        for node in nodes
        if isinstance(node, ast.With) and ast.unparse(node.items[0]).startswith("loading(")
        for inner in ast.walk(node)
    }
    return [
        name
        for node in nodes
        for name in names(node)
        if FORBIDDEN.fullmatch(name) or (name.split(".")[0] in LIBRARIES and node not in guarded)
    ]


def test_the_shipped_code_keeps_the_rules():
    files = [file for file in build.shipped_files() if file.suffix == ".py"]
    found = {str(file): faults((ROOT / file).read_text("utf-8")) for file in files}
    assert len(found) > 100
    assert {file: each for file, each in found.items() if each} == {}


@pytest.mark.parametrize(
    "source",
    [
        "import threading",
        "def f():\n    from concurrent.futures import ThreadPoolExecutor",
        "sys.modules['a'] = b",
        "from sys import modules",
        "sys.path.append(folder)",
        "eval(text)",
        "def f():\n    from scipy import fft",
    ],
)
def test_a_breach_of_the_rules_is_detected(source):
    assert faults(source)


def test_the_credits_are_shipped_and_agree_with_the_manifest():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
    notice = (ROOT / "NOTICE.md").read_text("utf-8")
    assert {"NOTICE.md", "LICENSE-Apache-2.0.txt"} <= set(map(str, build.shipped_files()))
    named = re.findall(r"GPL-3.0-or-later|MIT\b|Apache-2.0|CC-BY-\d.0", notice)
    assert {f"SPDX:{name}" for name in named} == set(manifest["license"])
    for holder in ("Stanford", "Uhlrich", "Reinbolt", "Belli", "mjhmilla", "cmu", "ACCAD", "RSAIT"):
        assert holder in notice and holder in "".join(manifest["copyright"]), holder
