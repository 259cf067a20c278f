"""Planning a batch: its inputs, their overrides, and the files that it will write."""

from __future__ import annotations

import glob
import os
import re
import string
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ..errors import WindedError, listing
from ..fatigue.settings import Settings
from ..files import expanded
from ..formats import kinect
from ..formats.documents import Document
from ..ledger import input_error
from .stamps import is_our_output

OVERRIDES = Document("settings file", "clips")
DEFAULT_NAME = "{stem}_{level}"
EACH = "{action}"
"""In a path, it stands for each action's name."""

_WRITTEN_AS = {".vrm": ".glb", ".c3d": ".fbx", ".trc": ".fbx"}
_WRITTEN_AS |= dict.fromkeys(kinect.SUFFIXES, ".bvh")
_NAME_FIELDS = ("stem", "level", "fatigue", "action")
_CLIP_OPTIONS = ("armature", "action", "bone_map", "marker_map", "preset")


@dataclass(frozen=True)
class Input:
    """A file to bake."""

    path: Path
    subfolder: Path = Path()
    """Its subfolder within the input folder, which is repeated in the output folder."""


@dataclass(frozen=True)
class Output:
    """A file to write, and the settings to bake it with."""

    path: str
    """The file's path. With `{action}` in it, each action gets a file of its own."""
    settings: dict[str, Any]


@dataclass(frozen=True)
class BakeTask:
    """The work on one input, in plain values that can be sent to a worker."""

    input: str
    outputs: list[Output]
    options: dict[str, Any] = field(default_factory=dict)


def find_inputs(given: Sequence[str], suffixes: Collection[str], output: Path) -> list[Input]:
    """Expand files, folder trees and patterns into inputs.

    A path that does not exist is kept, to fail in its turn.
    """
    found: dict[Path, Input] = {}
    for text in given:
        path, inputs = expanded(text), []
        if path.is_dir():
            inputs = list(_clips_in(path, suffixes, output))
        elif not path.exists() and glob.has_magic(text):
            matches = map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
            inputs = [Input(file) for file in matches if _is_clip(file, suffixes)]
        for each in inputs or [Input(path)]:
            found.setdefault(each.path.resolve(), each)
    return list(found.values())


def _clips_in(folder: Path, suffixes: Collection[str], output: Path) -> Iterator[Input]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            f for f in folders if f[0] != "." and Path(parent, f).resolve() != output.resolve()
        )
        for file in (Path(parent, name) for name in sorted(names) if name[0] != "."):
            if _is_clip(file, suffixes) and not is_our_output(file):
                yield Input(file, file.parent.relative_to(folder))


def _is_clip(file: Path, suffixes: Collection[str]) -> bool:
    """Tell a motion file from the notes and tables that lie beside it."""
    suffix = file.suffix.lower()
    return suffix in suffixes and (suffix not in kinect.SUFFIXES or kinect.is_recording(file))


def overrides_for(clip: Input, overrides: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Merge the settings, and the options, of all entries that match a clip; later ones win."""
    settings = {}
    options: dict[str, Any] = {}
    for pattern, changes in overrides.items():
        if not isinstance(changes, dict):
            raise WindedError(
                f"The settings for '{pattern}' must be names and values in {{ }}, not {changes!r}."
            )
        if matches(clip, pattern):
            for key, value in changes.items():
                option = key.strip().lower().replace("-", "_")
                if option in _CLIP_OPTIONS:
                    is_set = option == "action" and isinstance(value, list)
                    options[option] = list(map(str, value)) if is_set else _text(value)
                else:
                    settings[key] = value
    return settings, options


def _text(value: object) -> str:
    """Spell an option's value. Null, like empty text, asks for none."""
    return "" if value is None else str(value)


def matches(clip: Input, pattern: str) -> bool:
    """Match a clip's name, stem or path against a pattern with `*` and `?`, in any case."""
    paths = clip.subfolder / clip.path.name, clip.path
    names = clip.path.name, clip.path.stem, *(path.as_posix() for path in paths)
    wanted = _fold_case(pattern.strip().replace("\\", "/"))
    return any(name == wanted or fnmatchcase(name, wanted) for name in map(_fold_case, names))


def output_path(
    clip: Input, folder: Path, name: str, suffix: str | None, settings: Settings
) -> str:
    """Fill in the name template for one input and level, leaving `{action}` as it is."""
    own = clip.path.suffix.lower()
    stem = name.format(
        stem=clip.path.stem,
        level=f"{round(100 * settings.fatigue, 2):g}",
        fatigue=f"{settings.fatigue:g}",
        action=EACH,
    )
    return str(folder / clip.subfolder / (stem + (suffix or _WRITTEN_AS.get(own, own))))


def check_name(template: str) -> None:
    """Refuse a name template with unknown fields."""
    try:
        fields = [parts[1:] for parts in string.Formatter().parse(template) if parts[1] is not None]
    except ValueError:
        fields = [("", "", None)]
    if any(name not in _NAME_FIELDS or spec or conversion for name, spec, conversion in fields):
        raise WindedError(
            f"The name '{template}' may only use {listing('{' + f + '}' for f in _NAME_FIELDS)}."
        )


def with_action(path: str, action: str) -> str:
    """Fill in `{action}`, made safe so that it cannot reach into other folders."""
    return path.replace(EACH, re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.+', "_", action))


def paths_by_action(path: str, actions: Iterable[str]) -> dict[str, str]:
    """Fill in `{action}` for each action, and refuse two that would share a file."""
    paths = {action: with_action(path, action) for action in actions}
    owners: dict[str, str] = {}
    for action, own in paths.items():
        if (other := owners.setdefault(_fold_case(own), action)) != action:
            raise WindedError(
                f"The actions '{other}' and '{action}' would get the same file name; rename one."
            )
    return paths


def analysis_path(output: Path, suffix: str, action: str | None = None) -> Path:
    """Name the analysis beside an output. Give `action` if the output holds several."""
    stem = with_action(f"{output.stem}_{{action}}", action) if action else output.stem
    return output.with_name(f"{stem}_analysis.{suffix}")


def check_collisions(tasks: Sequence[BakeTask], read: Iterable[Path], report: Path | None) -> None:
    """Refuse to write over an input or a file in `read`, or to write one file twice.

    Case is ignored, as it is on the disks of Windows and macOS.
    """
    inputs = set(map(_path_key, [*read, *(Path(task.input) for task in tasks)]))
    planned = [(path, writer) for task in tasks for path, writer in _planned_files(task)]
    writers: dict[str, str] = {}
    for path, writer in planned + ([(report, "--report")] if report else []):
        if (place := _path_key(path)) in inputs:
            raise input_error(path)
        if (first := writers.get(place)) is not None:
            both = "two levels of one file" if first == writer else f"{first} and {writer}"
            remedy = (
                "give a folder as the output and a --name with {stem} and {level}, or rename an"
                " input"
                if first[0] == writer[0] == "'"
                else "rename one"
            )
            raise WindedError(f"'{path}' would be written twice, by {both}; {remedy}.")
        writers[place] = writer


def paths_at_risk(task: BakeTask, paths: Collection[Path]) -> list[str]:
    """List the resolved `paths` that an output with `{action}` in its name could replace."""
    templates = (Path(output.path) for output in task.outputs if EACH in output.path)
    patterns = [glob.escape(_path_key(each)).replace(EACH, "*") for each in templates]
    return [str(p) for each in patterns for p in paths if fnmatchcase(_fold_case(str(p)), each)]


def _planned_files(task: BakeTask) -> Iterator[tuple[Path, str]]:
    """Yield each file that a task is known to write, with a description of its writer."""
    outputs = [Path(output.path) for output in task.outputs]
    yield from ((output, f"'{task.input}'") for output in outputs)
    if suffix := task.options.get("analysis"):
        for output in outputs:
            yield analysis_path(output, suffix), f"the analysis of '{output.name}'"
    if preview := task.options.get("preview"):
        yield Path(preview), f"the preview of '{task.input}'"


def _path_key(path: Path) -> str:
    return _fold_case(str(path.resolve()))


def _fold_case(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
