"""The panel's list of clips, the graph that is kept with it, and whether the two still agree."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ...core import limits
from ...core.errors import WindedError
from ...core.graph.recipe import ClipSource, checked_threshold, file_digest, with_unique_names
from ...core.graph.storage import StoredGraph
from ..properties.rows import Rows
from ..rigs import check_editable
from ..sampling import figures
from ..storage import texts
from . import clips, record
from .properties import panel_of

_GLANCE_SECONDS = 2  # a file's digest is trusted for so long, since a panel redraws far more often


def read(armature: Object) -> list[ClipSource]:
    """Return the clips that are ticked in the panel."""
    return [read_row(row) for row in panel_of(armature).clips if row.use]


def name_of(row: Any) -> str:
    return row.action.name if row.action else row.name


def read_row(row: Any) -> ClipSource:
    """Read one row of the panel's list."""
    file = row.file and bpy.path.abspath(row.file, library=row.id_data.library)
    action = row.action.name if row.action else row.take
    trim = row.trim_start, row.trim_end
    return ClipSource(name_of(row), file, action, row.state, trim, row.mirror, row.cut).checked()


def add(armature: Object, new: Iterable[ClipSource]) -> int:
    """Add clips to the panel's list, and return how many were not in it yet."""
    panel = panel_of(armature)
    known = {_identity(read_row(row)) for row in panel.clips}
    fresh = [clip for clip in new if _identity(clip) not in known]
    limits.check_clips(len(panel.clips) + len(fresh))
    for clip in with_unique_names(fresh, map(name_of, panel.clips)):
        _fill(Rows(panel, "clips").add(), clip)
    return len(fresh)


def list_takes(armature: Object) -> int:
    """Replace the highlighted file by one row for each of its actions. Returns their number."""
    panel = panel_of(armature)
    index, whole = panel.clip_index, read_row(panel.clips[panel.clip_index])
    with figures.temporary_import(Path(whole.file)) as (_, actions):
        names = list(actions)
    if names[1:]:
        Rows(panel, "clips").remove(index)
        add(armature, [replace(whole, name=name, action=name) for name in names])
    return len(names)


def check_can_keep(armature: Object) -> None:
    check_editable(armature, "keep a graph")
    record.check_replaceable(panel_of(armature).graph)


def remove_graph(armature: Object) -> None:
    panel = panel_of(armature)
    old, panel.graph = panel.graph, None
    texts.discard(old)


def keep(armature: Object, stored: StoredGraph, *, with_clips: bool) -> None:
    """Store a graph as the armature's own. `with_clips` also makes its clips the panel's list."""
    check_can_keep(armature)
    panel = panel_of(armature)
    old, panel.graph = panel.graph, record.write(stored)
    texts.discard(old)
    panel.threshold = stored.recipe.threshold
    if with_clips:
        panel.clips.clear()
        panel.clip_index = 0
        for clip in stored.recipe.clips:
            _fill(panel.clips.add(), clips.located(clip))


def kept(armature: Object) -> StoredGraph:
    """Return the graph that the armature keeps."""
    if (text := panel_of(armature).graph) is None:
        raise WindedError(f"'{armature.name}' has no motion graph; build or load one.")
    return record.read(text)


def changes(armature: Object, *, is_glance: bool = False) -> list[str]:
    """Name what differs from when the armature's graph was built: clips, and `the threshold`."""
    panel, recipe = panel_of(armature), kept(armature).recipe

    moment = int(time.monotonic() / _GLANCE_SECONDS)

    digest_of = _recent_digests(moment) if is_glance else file_digest

    def now(row: Any) -> ClipSource:
        clip = read_row(row)
        if clip.file:
            return replace(clip, digest=digest_of(clip.file))
        return replace(clip, digest=clips.action_digest(row.action, is_glance=is_glance))

    names = recipe.differences(now(row) for row in panel.clips if row.use)
    return names + ["the threshold"] * (checked_threshold(panel.threshold) != recipe.threshold)


@lru_cache(maxsize=1)
def _recent_digests(moment: int) -> Callable[[str], str]:
    """Cache files' digests for one `moment`: they may be on a server, and redraws are frequent."""
    return cache(file_digest)


def _identity(clip: ClipSource) -> tuple[object, ...]:
    """Key a clip for finding repeats. A file with another trim counts as another clip."""
    return clip.file and Path(clip.file).resolve(), clip.action, clip.trim


def _fill(row: Any, clip: ClipSource) -> None:
    row.state, row.mirror, row.cut = clip.state, clip.mirror, clip.cut
    row.trim_start, row.trim_end = clip.trim
    row.action = None if clip.file else bpy.data.actions.get(clip.action)
    row.file, row.take = clip.file, "" if row.action else clip.action
    row.name = clip.name
