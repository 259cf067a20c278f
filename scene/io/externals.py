"""The open file's dependencies, and warnings of those that are missing or cannot run."""

from __future__ import annotations

import glob
import math
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import bpy
from bpy.types import ID, Driver

from ...core.errors import listing

_TILE = re.compile("<UDIM>|<UVTILE>")
_KINDS_WITH_FILES = (bpy.types.Image, bpy.types.CacheFile)
# All that Blender lets a driver name while scripts are not run.
_SAFE_NAMES = {
    *dir(math),
    *("abs", "all", "any", "bool", "float", "int", "len", "max", "min", "round", "sum"),
    *("clamp", "frame", "lerp", "self", "smoothstep"),
}


def all_data() -> list[ID]:
    """List every data-block of the open file."""
    kinds = (each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION")
    return [item for kind in kinds if kind != "all_ids" for item in getattr(bpy.data, kind)]


def external_files() -> set[Path]:
    """List the libraries, also indirect ones, and the textures and caches, found or not."""
    named = Counter(map(_absolute, bpy.utils.blend_paths(absolute=True)))
    # Appended data remembers its file, and needs it no more.
    appended = (item.library_weak_reference for item in all_data() if not item.library)
    named -= Counter(_absolute(reference.filepath) for reference in appended if reference)
    return {file for path in named for file in _tiles(path)} | linked_libraries()


def linked_libraries() -> set[Path]:
    """List the library files that some data is linked from."""
    used = {item.library for item in all_data()}
    return {_absolute(each.filepath) for each in used if each and not each.packed_file}


def evaluation_warnings(data: Collection[ID], *, runs_scripts: bool = False) -> list[str]:
    """Warn of missing libraries and files, and of drivers and scripts that cannot run."""
    lost = [item for item in data if item.is_missing]
    warnings = [
        f"The library '{library.filepath}' is missing or lacks"
        f" {listing(repr(item.name) for item in lost if item.library == library)}, so that was"
        " left out; restore it, or relocate it in the Outliner."
        for library in dict.fromkeys(item.library for item in lost)
        if library
    ]
    if missing := dict.fromkeys(_missing_files(data)):
        warnings.append(
            f"Files that it uses are missing, and were left out: {listing(missing)};"
            " restore them, or pack them into it."
        )
    if failing := dict.fromkeys(_failing_drivers(data, runs_scripts)):
        warnings.append(
            f"Drivers could not be evaluated, so their motion is missing: {listing(failing, 6)}."
            " They are broken, or need Python scripts, which were not run; bake them to keys."
        )
    scripts = [item for item in data if isinstance(item, bpy.types.Text) and item.use_module]
    # Most only draw a rig's panel.
    handlers = [repr(text.name) for text in scripts if "handlers" in text.as_string()]
    if handlers and not runs_scripts:
        warnings.append(
            f"Scripts with handlers were not run, so what they move is missing:"
            f" {listing(handlers)}; bake that to keys."
        )
    return warnings


def _missing_files(data: Collection[ID]) -> Iterator[str]:
    for item in data:
        if isinstance(item, _KINDS_WITH_FILES) and item.users and item.filepath:
            is_packed = getattr(item, "packed_file", None)
            is_generated = getattr(item, "source", "") in ("GENERATED", "VIEWER")
            tiles = _tiles(_absolute(item.filepath, item.library))
            if not (is_packed or is_generated or any(map(os.path.exists, tiles))):
                yield f"'{item.filepath}'"


def _failing_drivers(data: Collection[ID], runs_scripts: bool) -> Iterator[str]:
    for item in data:
        for owner in (item, getattr(item, "node_tree", None)):
            animation = getattr(owner, "animation_data", None)
            for curve in animation.drivers if animation else ():
                # Blender marks only those that it has tried, which a hidden object's are not.
                is_barred = not runs_scripts and _needs_scripts(curve.driver)
                if not curve.mute and (is_barred or not curve.driver.is_valid):
                    yield f"{curve.data_path} of '{item.name}'"


def _needs_scripts(driver: Driver) -> bool:
    """Tell whether Blender refuses a driver's expression while scripts are not run."""
    if driver.type != "SCRIPTED" or driver.is_simple_expression or not driver.expression:
        return False
    try:
        names = compile(driver.expression.strip(), "driver", "eval").co_names
    except (SyntaxError, ValueError):
        return True
    return bool(set(names) - _SAFE_NAMES - {variable.name for variable in driver.variables})


def _absolute(path: str, library: ID | None = None) -> Path:
    return Path(os.path.normpath(bpy.path.abspath(path, library=library).replace("\\", os.sep)))


def _tiles(path: Path) -> list[Path]:
    """List the files of a tiled texture, or else the path itself."""
    if not _TILE.search(path.name):
        return [path]
    return sorted(path.parent.glob(_TILE.sub("*", glob.escape(path.name))))
