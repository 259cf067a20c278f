"""The files of a graph's clips: whether they have changed, and where they have moved to."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from .. import files
from ..errors import WindedError
from ..formats.gltf import companions


def file_digest(path: str) -> str:
    """Hash a clip's file and its companion files, or return "" if one cannot be read.

    The bytes are read again only after the file has been written to.
    """
    try:
        digest, others = _contents(path, *_status(path))
        return digest + "".join(_contents(other, *_status(other))[0] for other in others)
    except (OSError, ValueError, WindedError):
        return ""


def relocate(file: str, old_folder: str, new_folder: Path) -> str:
    """Find a clip again after the file that names it has moved to `new_folder`.

    The same relative path is tried. If no file is there, the old path is kept.
    """
    return resolve_file(new_folder, relative_path(file, old_folder)) or file


def relative_path(file: str, folder: files.StrPath) -> str:
    """Return a file's path from `folder`, with forward slashes, which every system reads.

    It is empty for no file, or for one on another drive.
    """
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:
        return ""


def resolve_file(folder: Path, relative: str) -> str:
    """Resolve a relative path from `folder`, or return "" if no file is there."""
    with suppress(OSError, ValueError):
        if (file := (folder / relative).resolve()).is_file():
            return str(file)
    return ""


def _status(path: str) -> tuple[int, int, int]:
    status = Path(path).stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=16_384)
def _contents(path: str, *_: int) -> tuple[str, list[str]]:
    """Return a file's digest and its companion files. The other arguments key the cache."""
    file = files.readable(path)
    return files.digest(file), [*map(str, companions(file))]
