"""What the commands share. Results go to stdout, and all else to stderr."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bpy.types import Action, Object

from ...core import files, ledger
from ...core.batch import stamps
from ...core.errors import UsageError, WindedError, listing, unknown
from ...core.files import StrPath
from ...scene.drawing.lineup import is_rendered_row
from ...scene.io.exporting import export_file
from ...scene.io.importing import is_animated, open_file
from ...scene.rigs import read_humanoid


def tell(message: str) -> None:
    """Print progress to stderr."""
    print(message, file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    """Print each distinct warning to stderr."""
    for warning in dict.fromkeys(warnings):
        tell(f"warning: {warning}")


def done(result: object, warnings: Iterable[str] = ()) -> int:
    """Print a command's warnings and its result, and return the exit code 0."""
    warn(warnings)
    print(result)
    return 0


@contextmanager
def checking_usage() -> Iterator[None]:
    """Report what fails within as a wrong call, which exits with 2."""
    try:
        yield
    except WindedError as error:
        raise UsageError(str(error)) from None


def check_output(output: StrPath, inputs: Iterable[StrPath | None], *, overwrite: bool) -> None:
    """Refuse an output that is an input, or that exists and may not be overwritten."""
    file = files.expanded(output)
    ledger.check_no_input(file, map(files.expanded, filter(None, inputs)))
    if file.exists() and not overwrite:
        raise WindedError(
            f"'{file}' already exists; add --overwrite to replace it, or choose another output."
        )


def is_unstamped_picture(file: Path) -> bool:
    """Tell whether a file is a picture that release 0.1 rendered, which gave those no stamp."""
    is_picture = file.suffix.lower() == ".png"
    return is_picture and not stamps.is_our_output(file) and is_rendered_row(file)


def export(armature: Object, actions: Sequence[Action | str | None], options: Namespace) -> None:
    """Write the actions to the command's output, as `--target` and `--animation-only` ask."""
    style = {"target": options.target, "animation_only": options.animation_only}
    warn(export_file(armature, options.output, actions, **style))


def open_character(path: StrPath, name: str | None, marker_map: StrPath | None = None) -> Object:
    """Open a file, and return its named armature, or the only one that could be meant."""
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
