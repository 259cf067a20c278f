"""Stamps: what each output was made from, kept in a hidden `.winded` folder beside it.

Each output has a stamp of its own, so that machines which share a folder never write to one file.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import WindedError
from ..files import digest
from ..formats.documents import write_json
from ..ledger import Ledger, check_no_input

VERSION = 1


def recipe(*ingredients: object) -> str:
    """Hash all that decides an output's content. The ingredients must be JSON values."""
    return hashlib.sha256(json.dumps(ingredients, sort_keys=True).encode()).hexdigest()


def digests(paths: set[Path], folder: Path) -> dict[str, str]:
    """Hash files, keyed by their paths relative to `folder` so that all can move together."""
    return {_relative_path(path, folder): _digest(path) for path in sorted(paths)}


def is_our_output(file: Path) -> bool:
    return _stamp_path(file).is_file()


def current_outcome(output: Path, made_from: str, home: Path = Path()) -> dict[str, Any] | None:
    """Return an output's recorded outcome, if all that went in and came out is unchanged.

    `home` is the input's folder.
    """
    stamp = _read_stamp(output)
    known = _written_digests(output, stamp) | _recorded_digests(stamp, "read", home)
    is_current = stamp.get("recipe") == made_from and all(_digest(f) == known[f] for f in known)
    return stamp.get("outcome") if is_current else None


def check_replaceable(output: Path, *others: Path) -> None:
    """Refuse to replace a file that Winded did not write, or that has been edited since."""
    stamp = _read_stamp(output)
    written = _written_digests(output, stamp)
    for file in dict.fromkeys([output, *others, *written]):
        if file.is_file() and stamp.get("output") != "pending":
            known = written.get(file)
            if known != _digest(file):
                reason = "has been changed since Winded wrote it" if known else "already exists"
                raise WindedError(
                    f"'{file}' {reason}; add --overwrite to replace it, or choose another output."
                )


@contextmanager
def stamping(
    output: Path, made_from: str, outcome: dict[str, Any], read: Mapping[str, str] | None = None
) -> Iterator[None]:
    """Stamp `output`, and the files written with it, once the enclosed code has written them.

    The stamp is marked pending first, so that a run which is killed just after writing can be
    resumed. `read` holds the `digests` of the files that the input refers to.
    """
    check_no_input(output)
    before, place = _read_stamp(output), _stamp_path(output)
    write_json(place, {"version": VERSION, "output": "pending"})
    try:
        with Ledger() as meanwhile:
            yield
    except BaseException:
        if not meanwhile.written:
            with suppress(WindedError):  # on a full disk the mark stays, and the next run resumes
                write_json(place, before) if before else place.unlink()
        raise
    beside = digests(meanwhile.written - {output.absolute()}, output.parent)
    stamp = {"version": VERSION, "recipe": made_from, "output": digest(output), "outcome": outcome}
    write_json(place, stamp | {"read": read or {}, "beside": beside})


def _written_digests(output: Path, stamp: dict[str, Any]) -> dict[Path, Any]:
    return {output: stamp.get("output")} | _recorded_digests(stamp, "beside", output.parent)


def _recorded_digests(stamp: dict[str, Any], key: str, folder: Path) -> dict[Path, Any]:
    return {folder / relative: known for relative, known in stamp.get(key, {}).items()}


def _relative_path(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return str(path)


def _digest(file: Path) -> str:
    """Hash a file, or return "" for a missing one, whose return is a change too."""
    with suppress(OSError):
        if file.is_file():
            return digest(file)
    return ""


def _stamp_path(output: Path) -> Path:
    return output.parent / ".winded" / f"{output.name}.stamp"


def _read_stamp(output: Path) -> dict[str, Any]:
    try:
        stamp = json.loads(_stamp_path(output).read_bytes())
    except (OSError, ValueError):
        return {}
    return stamp if isinstance(stamp, dict) and stamp.get("version") == VERSION else {}
