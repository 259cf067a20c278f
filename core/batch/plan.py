"""From a command's inputs and options to the list of files that it will write."""

from __future__ import annotations

import fnmatch
import glob
import os
import re
import string
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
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

_WRITTEN_AS = {".vrm": ".glb", ".c3d": ".fbx"} | dict.fromkeys(kinect.SUFFIXES, ".bvh")
_NAME_FIELDS = ("stem", "level", "fatigue", "action")
_CLIP_OPTIONS = ("armature", "action", "bone_map", "marker_map", "preset")


@dataclass(frozen=True)
class Input:
    path: Path
    subfolder: Path = Path()
    """Where it lies within the folder that was given. Its outputs lie likewise."""


@dataclass(frozen=True)
class Output:
    path: str
    """It may hold `{action}`, which makes one file of each action."""
    settings: dict[str, Any]


@dataclass(frozen=True)
class BakeTask:
    """All that is done with one input, in plain values that a worker can be sent."""

    input: str
    outputs: list[Output]
    options: dict[str, Any] = field(default_factory=dict)


def find_inputs(given: Sequence[str], suffixes: Collection[str], output: Path) -> list[Input]:
    """Files, folder trees and patterns. What does not exist is kept, to fail in its turn."""
    found: dict[Path, Input] = {}
    for text in given:
        path = expanded(text)
        if path.is_dir():
            inputs = [
                Input(file, file.parent.relative_to(path))
                for file in _clips_in(path, suffixes, output)
            ]
        elif not path.exists() and glob.has_magic(text):
            matches = map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
            inputs = [Input(file) for file in matches if _is_clip(file, suffixes)]
        else:
            inputs = [Input(path)]
        for each in inputs or [Input(path)]:
            found.setdefault(each.path.resolve(), each)
    return list(found.values())


def _clips_in(folder: Path, suffixes: Collection[str], output: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            f for f in folders if f[0] != "." and Path(parent, f).resolve() != output.resolve()
        )
        for file in (Path(parent, name) for name in sorted(names) if name[0] != "."):
            if _is_clip(file, suffixes) and not is_our_output(file):
                yield file


def _is_clip(file: Path, suffixes: Collection[str]) -> bool:
    """Most text beside clips is notes and tables."""
    suffix = file.suffix.lower()
    return suffix in suffixes and (suffix not in kinect.SUFFIXES or kinect.is_recording(file))


def overrides_for(clip: Input, overrides: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings and the options of every entry that matches the clip. Later entries win."""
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
                    options[option] = list(map(str, value)) if is_set else str(value)
                else:
                    settings[key] = value
    return settings, options


def matches(clip: Input, pattern: str) -> bool:
    """By its name, its stem or its path, in any case, with `*` and `?`."""
    names = (
        clip.path.name,
        clip.path.stem,
        (clip.subfolder / clip.path.name).as_posix(),
        clip.path.as_posix(),
    )
    wanted = _folded(pattern.strip().replace("\\", "/"))
    return any(name == wanted or fnmatch.fnmatchcase(name, wanted) for name in map(_folded, names))


def output_path(
    clip: Input, folder: Path, name: str, suffix: str | None, settings: Settings
) -> str:
    own = clip.path.suffix.lower()
    stem = name.format(
        stem=clip.path.stem,
        level=f"{round(100 * settings.fatigue, 2):g}",
        fatigue=f"{settings.fatigue:g}",
        action="{action}",
    )
    return str(folder / clip.subfolder / (stem + (suffix or _WRITTEN_AS.get(own, own))))


def check_name(template: str) -> None:
    try:
        fields = [parts[1:] for parts in string.Formatter().parse(template) if parts[1] is not None]
    except ValueError:
        fields = [("", "", None)]
    if any(name not in _NAME_FIELDS or spec or conversion for name, spec, conversion in fields):
        raise WindedError(
            f"The name '{template}' may only use {listing('{' + f + '}' for f in _NAME_FIELDS)}."
        )


def with_action(path: str, action: str) -> str:
    """An action's name is the user's text, and must not reach into other folders."""
    return path.replace("{action}", re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.+', "_", action))


def analysis_path(output: Path, suffix: str, action: str | None = None) -> Path:
    """`action` is given where the output holds several."""
    stem = with_action(f"{output.stem}_{{action}}", action) if action else output.stem
    return output.with_name(f"{stem}_analysis.{suffix}")


def check_collisions(tasks: Sequence[BakeTask], read: Iterable[Path], report: Path | None) -> None:
    """Refuse to write over an input or what is `read`, or to write one file twice.

    Case is ignored, as it is on the disks of Windows and macOS.
    """
    inputs = set(map(_place, [*read, *(Path(task.input) for task in tasks)]))
    planned = [(path, writer) for task in tasks for path, writer in _planned(task)]
    writers: dict[str, str] = {}
    for path, writer in planned + ([(report, "--report")] if report else []):
        if (place := _place(path)) in inputs:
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


def could_replace(task: BakeTask, paths: Collection[Path]) -> list[str]:
    """Those of the resolved `paths` that an output could be named as, by one of its actions."""
    patterns = [
        glob.escape(_place(Path(output.path))).replace("{action}", "*")
        for output in task.outputs
        if "{action}" in output.path
    ]
    return [
        str(path)
        for pattern in patterns
        for path in paths
        if fnmatch.fnmatchcase(_folded(str(path)), pattern)
    ]


def _planned(task: BakeTask) -> Iterator[tuple[Path, str]]:
    """Each file that is known to be written, and by what."""
    outputs = [Path(output.path) for output in task.outputs]
    yield from ((output, f"'{task.input}'") for output in outputs)
    if suffix := task.options.get("analysis"):
        for output in outputs:
            yield analysis_path(output, suffix), f"the analysis of '{output.name}'"
    if preview := task.options.get("preview"):
        yield Path(preview), f"the preview of '{task.input}'"


def _place(path: Path) -> str:
    return _folded(str(path.resolve()))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
