"""The files that a command reads and writes, so that it never writes over what it has read.

Many are only known once a file is open: its libraries and textures, or the clips that a script
names. `files` notes them as they pass.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from .errors import WindedError


class Ledger:
    """A context that records every file that is read or written while it is open."""

    open: ClassVar[list[Ledger]] = []

    def __init__(self, *, overwrite: bool = False) -> None:
        self.overwrite = overwrite
        self.read: set[Path] = set()
        self.written: set[Path] = set()

    def __enter__(self) -> Ledger:
        Ledger.open.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        Ledger.open.remove(self)


def note_read(paths: Iterable[Path]) -> None:
    absolute = [path.absolute() for path in paths]
    for ledger in Ledger.open:
        ledger.read.update(absolute)


def note_written(path: Path) -> None:
    for ledger in Ledger.open:
        ledger.written.add(path)


def all_read() -> set[Path]:
    return {path for ledger in Ledger.open for path in ledger.read}


def may_overwrite() -> bool:
    """Tell whether the command was given `--overwrite`."""
    return any(ledger.overwrite for ledger in Ledger.open)


def is_among(file: Path, others: Iterable[Path]) -> bool:
    """Tell whether a file is one of `others`, also through a link or in another letter case."""
    if not file.is_file():
        return False
    # Some network drives give all files one number, so the names must agree too.
    name = file.resolve().name.casefold()
    return any(
        other.is_file() and other.samefile(file) and other.resolve().name.casefold() == name
        for other in others
    )


def check_no_input(output: Path, others: Iterable[Path] = ()) -> None:
    """Refuse to write over a file that has been read, or over one of `others`."""
    if is_among(output, [*all_read(), *others]):
        raise input_error(output)


def input_error(output: Path | str) -> WindedError:
    return WindedError(
        f"'{output}' is one of the inputs, which are never overwritten; choose another output."
    )
