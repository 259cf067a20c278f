"""What the commands share. Results go to stdout, and all else to stderr."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bpy.types import Object

from ...core import files
from ...core.errors import UsageError, WindedError, listing, unknown
from ...core.files import StrPath
from ...scene.io.importing import is_animated, open_file
from ...scene.rigs import read_humanoid


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in dict.fromkeys(warnings):
        tell(f"warning: {warning}")


def done(result: object, warnings: Iterable[str] = ()) -> int:
    warn(warnings)
    print(result)
    return 0


@contextmanager
def checking_usage() -> Iterator[None]:
    """What fails in here is a wrong call, whatever the inputs hold."""
    try:
        yield
    except WindedError as error:
        raise UsageError(str(error)) from None


def check_output(output: StrPath, inputs: Iterable[StrPath | None], *, overwrite: bool) -> None:
    sources = map(files.expanded, filter(None, inputs))
    files.check_new_output(files.expanded(output), sources, overwrite=overwrite)


def open_character(path: StrPath, name: str | None, marker_map: StrPath | None = None) -> Object:
    """In place of the open file: its named armature, or the only one that could be meant."""
    armatures = open_file(path, marker_map)
    by_name = {armature.name: armature for armature in armatures}
    if name:
        if name not in by_name:
            raise unknown("armature", name, by_name)
        return by_name[name]
    likely = list(filter(is_animated, armatures)) or armatures
    humanoids = list(filter(_is_humanoid, likely)) if likely[1:] else likely
    if humanoids[1:]:
        raise WindedError(
            f"There are several characters ({listing(a.name for a in humanoids)});"
            " choose one with --armature."
        )
    return (humanoids or likely)[0]


def _is_humanoid(armature: Object) -> bool:
    try:
        read_humanoid(armature)
    except WindedError:
        return False
    return True
