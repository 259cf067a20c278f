"""What a graph is built from: its clips, their settings and digests, and where their files are."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from math import inf
from pathlib import Path
from typing import Any, TypeVar

from .. import files
from ..errors import WindedError
from ..formats.gltf import companions
from ..skeleton.take import Take
from .model import LibraryClip

THRESHOLDS = (0.1, 10.0)  # the least and the most that users may multiply the default by


@dataclass(frozen=True)
class ClipSource:
    """Where a clip comes from: a file, an action of the open file, or one action of a file."""

    name: str
    file: str = ""
    action: str = ""
    state: str = ""
    trim: tuple[float, float] = (0.0, 0.0)
    """The seconds at which it starts and ends. An end of 0 is the clip's own."""
    mirror: bool = False
    """Whether a mirror image is added."""
    cut: bool = False
    digest: str = ""
    """A hash of the file's bytes or the action's keys. It is empty if the clip was missing."""

    def checked(self) -> ClipSource:
        """Normalise the settings. Raises `TypeError` or `ValueError` if they do not fit."""
        start, end = (float(seconds or 0) for seconds in self.trim or (0, 0))
        texts = self.name, self.file, self.action, self.state, self.digest
        if not all(isinstance(text, str) for text in texts):
            raise TypeError("names and states are text")
        if isinstance(self.trim, str) or not (0 <= start < inf and end >= 0):
            raise ValueError("trim is a start and an end in seconds, from 0 up")
        trim = round(start, 4), round(end, 4) if end < inf else 0.0
        state = " ".join(self.state.split())
        return replace(self, state=state, trim=trim, mirror=bool(self.mirror), cut=bool(self.cut))

    @property
    def signature(self) -> tuple[object, ...]:
        """The values that the graph depends on, which moving or renaming a clip leaves alone."""
        part = self.action if self.file else ""
        return self.digest, part, self.state, self.trim, self.mirror, self.cut

    def trimmed(self, take: Take) -> Take:
        start, end = self.trim
        part = take[round(start * take.rate) : round(end * take.rate) + 1 if end else None]
        if len(part) < 2:
            raise WindedError(f"Its trim leaves nothing of its {take.seconds:.1f} s; widen it.")
        return part


Named = TypeVar("Named", ClipSource, LibraryClip)


@dataclass(frozen=True)
class Recipe:
    """The clips and the threshold that a graph was built with."""

    clips: tuple[ClipSource, ...]
    threshold: float = 1.0
    """The transition threshold, as a multiple of the default."""

    def differences(self, now: Iterable[ClipSource]) -> list[str]:
        """Name the clips that have been changed, added or removed."""
        now = list(now)
        old, new = ({clip.signature for clip in clips} for clips in (self.clips, now))
        names = [clip.name for clip in now if clip.signature not in old]
        names += [clip.name for clip in self.clips if clip.signature not in new]
        return list(dict.fromkeys(names))


def checked_threshold(threshold: Any) -> float:
    with suppress(TypeError, ValueError):
        if THRESHOLDS[0] - 1e-6 <= float(threshold) <= THRESHOLDS[1]:
            return round(float(threshold), 4)
    raise WindedError(
        f"The threshold cannot be {threshold!r}; give a number from {THRESHOLDS[0]:g} to"
        f" {THRESHOLDS[1]:g}, where 1 is the default."
    )


def with_unique_names(items: Iterable[Named], taken: Iterable[str] = ()) -> list[Named]:
    """Number the names that repeat, since variants and warnings refer to clips by name."""
    used, apart = set(taken), []
    for item in items:
        names = (f"{item.name} ({number})" if number > 1 else item.name for number in count(1))
        apart.append(replace(item, name=next(name for name in names if name not in used)))
        used.add(apart[-1].name)
    return apart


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
