"""Exporting several actions at once: as the takes of one file, or to a file each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from bpy.types import Action, Object

from ...core import files
from ...core.batch.plan import EACH, paths_by_action
from ...core.errors import WindedError, listing
from ...core.formats.contents import without_number
from ..actions.sources import Source, active_action, bakeable_actions
from ..actions.tracks import find_action
from ..rigs import check_armature
from ..storage import records
from .exporting import check_request, export_file


def latest_results(armature: Object, *, only_chosen: bool) -> tuple[dict[str, Action], list[str]]:
    """Gather the results of the rig's actions by name, with a warning if some have none.

    Of the numbered versions of a name, the one that is playing counts, or else the newest.
    """
    sources = [a for a in bakeable_actions(armature) if not only_chosen or a.winded_chosen]
    if not sources:
        remedy = "tick one in the list of Chosen" if only_chosen else "import a clip"
        raise WindedError(f"There is no action to export for '{armature.name}'; {remedy}.")
    found: dict[str, Action] = {}
    unbaked, playing = [], active_action(armature)
    for source in sources:
        own = [each for each in records.results_of(armature, source) if not _is_layer(each)]
        own.sort(key=lambda each: each == playing)
        # A number that tells two sources' results apart stays.
        named = {without_number(each.name): each for each in own}
        found |= {each.name if name in found else name: each for name, each in named.items()}
        unbaked += [] if own else [f"'{source.name}'"]
    if not found:
        raise WindedError(
            f"There is no result of {listing(unbaked, 3)} to export; bake with Output on Action."
        )
    note = f"There is no baked action of {listing(unbaked, 3)}, so nothing was exported for it."
    return found, [note] if unbaked and only_chosen else []


def by_name(actions: Sequence[Action | str]) -> dict[str, Action]:
    if not all(isinstance(action, Action | str) for action in actions):
        raise WindedError("The list of actions must hold actions or their names, and nothing else.")
    return {action.name: action for action in map(find_action, actions)}


def for_each(path: files.StrPath) -> Path:
    """Turn a file's path into one that names a file for each action, unless it does already."""
    file = Path(path)
    return file if EACH in str(file) else file.with_name(f"{file.stem}_{EACH}{file.suffix}")


def export_set(
    armature: Object,
    path: files.StrPath,
    actions: Mapping[str, Action],
    *,
    target: str | None = None,
    animation_only: bool = False,
) -> tuple[list[Path], list[str]]:
    """Export actions to one file or, if `path` holds `EACH`, to a file each.

    It returns the files and the warnings. No file is replaced until all have been written.
    """
    pattern = check_request(path, target)
    check_armature(armature)
    if not actions:
        raise WindedError("The list of actions is empty; name at least one.")
    for action in actions.values():
        if _is_layer(action):
            raise WindedError(
                f"'{action.name}' is a layer, which plays only over its source; export it alone"
                " while it plays, or bake with Output on Action."
            )
        Source.required(armature, action)
    planned = {pattern: list(actions.values())}
    if EACH in str(pattern):
        paths = paths_by_action(str(pattern), actions)
        planned = {Path(paths[name]): [action] for name, action in actions.items()}
    warnings = []
    with ExitStack() as arrivals:
        for file, own in planned.items():
            warnings += export_file(
                armature, file, own, target=target, animation_only=animation_only, among=arrivals
            )
    return list(planned), list(dict.fromkeys(warnings))


def _is_layer(action: Action) -> bool:
    record = records.record_of(action)
    return record is not None and record.is_layer
