"""Clips as users give them: reading them as `ClipSource`s, and tracking changes and moves."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import bpy
from bpy.types import Action, Depsgraph, Scene

from ...core import limits
from ...core.batch.plan import find_inputs
from ...core.errors import WindedError, listing, unknown
from ...core.files import StrPath
from ...core.graph.recipe import ClipSource, Recipe, file_digest, relocate
from ..arguments import full_path
from ..io import importing
from ..storage import panel_version, records

GivenClip: TypeAlias = StrPath | Action | Mapping[str, Any]
GENERATED = "generated"
_SETTINGS = ("clip", "action", "name", "state", "trim", "mirror", "cut")
_action_digests: dict[int, str] = {}


def clip_sources(given: GivenClip | Iterable[GivenClip]) -> list[ClipSource]:
    """Expand files, folders, patterns and actions into clips. An exact repeat counts once."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    each: Any = given if is_many else [given]
    found = list(dict.fromkeys(source for clip in each for source in _expand(clip)))
    limits.check_clips(len(found))
    return found


def _expand(clip: Any) -> Iterator[ClipSource]:
    if isinstance(clip, Mapping):
        yield from _with_settings(clip)
    elif isinstance(clip, Action):
        yield ClipSource(clip.name, action=clip.name)
    elif isinstance(clip, str) and clip in bpy.data.actions and not Path(clip).is_file():
        yield ClipSource(clip, action=clip)
    elif isinstance(clip, str | os.PathLike) and str(clip).strip():
        yield from _in_files(full_path(clip))
    else:
        raise WindedError(f"{clip!r} is not a clip; give files, folders or actions.")


def _in_files(path: str) -> Iterator[ClipSource]:
    for found in find_inputs([path], importing.SUFFIXES, Path(os.devnull)):
        if found.path.is_dir():
            raise WindedError(
                f"The folder '{path}' holds no clips; Winded reads {listing(importing.SUFFIXES)}."
            )
        yield ClipSource(found.path.stem, file=str(found.path.resolve()))


def _with_settings(settings: Mapping[str, Any]) -> Iterator[ClipSource]:
    for key in settings.keys() - _SETTINGS:
        raise unknown("clip setting", key, _SETTINGS)
    own = {key: value for key, value in settings.items() if value is not None}
    if "clip" not in own:
        raise WindedError("A clip's settings lack the clip; add its file or action as 'clip'.")
    for clip in _expand(own.pop("clip")):
        try:
            name = own.get("action", clip.name)
            yield ClipSource(**vars(clip) | {"name": name} | own).checked()
        except (TypeError, ValueError):
            raise WindedError(
                f"The settings of '{clip.name}' do not fit; give trim as (start, end) in seconds"
                " from 0 up, and names and states as text."
            ) from None


def stamped(clip: ClipSource) -> ClipSource:
    """Give a clip the digest of what it holds now."""
    if clip.file:
        return replace(clip, digest=file_digest(clip.file))
    return replace(clip, digest=action_digest(bpy.data.actions.get(clip.action)))


def located(clip: ClipSource) -> ClipSource:
    """Find a clip's action again by its keys, if it has been renamed."""
    if clip.file or not clip.digest or clip.action in bpy.data.actions:
        return clip
    names = (action.name for action in bpy.data.actions if action_digest(action) == clip.digest)
    return replace(clip, action=next(names, clip.action))


def changed(recipe: Recipe, *, with_missing: bool = True) -> list[str]:
    """Name the recipe's clips that now hold something else.

    A graph is often shared without its clips, so missing ones count only `with_missing`.
    """
    now = (stamped(located(clip) if with_missing else clip).digest for clip in recipe.clips)
    return [
        clip.name
        for clip, digest in zip(recipe.clips, now, strict=True)
        if digest != clip.digest and (digest or with_missing)
    ]


def is_generated(action: Action) -> bool:
    """Tell whether an action was generated from a graph."""
    return GENERATED in records.making_of(action).get("recipe", ())


def action_digest(action: Action | None, *, is_glance: bool = False) -> str:
    """Hash an action's keys and frame range.

    `is_glance` trusts the last answer until Blender reports an edit, which a script's may evade.
    """
    if action is None:
        return ""
    if not (is_glance and action.session_uid in _action_digests):
        span = f"{action.frame_start:g}-{action.frame_end:g}" if action.use_frame_range else ""
        _action_digests[action.session_uid] = records.fingerprint(action) + span
    return _action_digests[action.session_uid]


def forget_edited(scene: Scene, depsgraph: Depsgraph) -> None:
    """Drop the cached digests of the actions that Blender reports as edited."""
    if _action_digests and depsgraph.id_type_updated("ACTION"):
        for update in depsgraph.updates:
            _action_digests.pop(update.id.original.session_uid, None)


def forget_all(*_: object) -> None:
    _action_digests.clear()


def _before_saving(path: str, *_: object) -> None:
    for panel in _with_files():
        panel.folder = str(Path(path).parent)


def _after_loading(*_: object) -> None:
    """Mend the clips' paths if the .blend has moved.

    They are kept in full, since Save As would not mend relative ones.
    """
    forget_all()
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
    "depsgraph_update_post": forget_edited,
    "undo_post": forget_all,
    "redo_post": forget_all,
}
"""The handlers that keep the clips true as the .blend is saved, moved, edited and undone."""
