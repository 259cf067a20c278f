"""Handlers that keep the list of clips true as the .blend is saved, moved, edited and undone."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

from ...core.graph.clip_files import relocate
from ..storage import panel_version
from . import clips


def _before_saving(path: str, *_: object) -> None:
    for panel in _with_files():
        panel.folder = str(Path(path).parent)


def _after_loading(*_: object) -> None:
    """Mend the clips' paths if the .blend has moved.

    They are kept in full, since Save As would not mend relative ones.
    """
    clips.forget_all()
    folder = Path(bpy.data.filepath).parent
    for panel in _with_files():
        for row in panel.clips if panel.folder not in ("", str(folder)) else ():
            if not row.file.startswith("//"):
                name, row.file = row.name, relocate(row.file, panel.folder, folder)
                row.name = name


def _with_files() -> list[Any]:
    """List the editable panels that have a clip from a file."""
    rigs = (item for item in bpy.data.objects if item.is_property_set("winded_graph"))
    panels = (rig.winded_graph for rig in rigs if not (rig.library or panel_version.obstacle(rig)))
    return [panel for panel in panels if any(row.file for row in panel.clips)]


HANDLERS: dict[str, Callable[..., None]] = {
    "save_pre": _before_saving,
    "load_post": _after_loading,
    "depsgraph_update_post": clips.forget_edited,
    "undo_post": clips.forget_all,
    "redo_post": clips.forget_all,
}
