"""Director scripts: lists of instructions as JSON files."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..files import StrPath, expanded
from ..formats.documents import Document
from .instructions import plain

SCRIPT = Document("director script", "instructions")
FILE_KEYS = ("clip", "path")
"""The keys whose values may name a file."""


def read_script(path: StrPath) -> list[Any]:
    """Read a script's rows as they are written. `read_instructions` checks what they say."""
    return SCRIPT.read_list(path)


def write_script(path: StrPath, rows: Sequence[Mapping[str, Any]]) -> None:
    """Write a script, with relative paths to files in its folder, so they can move with it."""
    folder = expanded(path).absolute().parent

    def from_folder(name: str) -> str:
        file = Path(name)
        return file.relative_to(folder).as_posix() if file.is_relative_to(folder) else name

    SCRIPT.write(path, [_with_files(from_folder, row) for row in rows])


def with_files_from(folder: Path, row: Any) -> Any:
    """Resolve a row's relative paths against the script's folder, where the files exist."""

    def located(name: str) -> str:
        file = folder / name.strip().replace("\\", "/")
        return str(file.absolute()) if len(name) < 256 and file.is_file() else name

    return _with_files(located, row) if isinstance(row, Mapping) else row


def _with_files(renamed: Callable[[str], str], row: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: renamed(value) if plain(key) in FILE_KEYS and isinstance(value, str) else value
        for key, value in row.items()
    }
