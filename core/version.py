"""Winded's version, which the extension's manifest holds."""

from __future__ import annotations

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def manifest() -> dict[str, Any]:
    """The extension's manifest. In a zip it also names the platform and the wheels."""
    return tomllib.loads((Path(__file__).parents[1] / "blender_manifest.toml").read_text("utf-8"))


def version() -> str:
    return manifest()["version"]
