"""What each output was made from, kept in a hidden `.winded` folder beside it.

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
    return hashlib.sha256(json.dumps(ingredients, sort_keys=True).encode()).hexdigest()


def digests(paths: set[Path], folder: Path) -> dict[str, str]:
    """By the way to each from `folder`, so that all can be moved together."""
    return {_way(path, folder): _digest(path) for path in sorted(paths)}


def is_our_output(file: Path) -> bool:
    return _stamp_path(file).is_file()


def current_outcome(output: Path, made_from: str, home: Path = Path()) -> dict[str, Any] | None:
    """What was reported when `output` was written, if all that went in and came out is unchanged.

    `home` is the input's folder.
    """
    stamp = _read(output)
    is_current = stamp.get("recipe") == made_from and all(
        _digest(file) == known
        for file, known in (_written(output, stamp) | _found(stamp, "read", home)).items()
    )
    return stamp.get("outcome") if is_current else None


def check_replaceable(output: Path, *others: Path) -> None:
    """Refuse if Winded did not write one of these, or if what it wrote has been changed since."""
    stamp = _read(output)
    written = _written(output, stamp)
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
    """Claim `output` first, so that a run which is killed just after writing it can be resumed.

    The stamp also covers what else is written meanwhile. `read` are the `digests` of the files
    that the input led to.
    """
    check_no_input(output)
    before, place = _read(output), _stamp_path(output)
    write_json(place, {"version": VERSION, "output": "pending"})
    try:
        with Ledger() as meanwhile:
            yield
    except BaseException:
        if not meanwhile.written:
            _restore(place, before)
        raise
    beside = digests(meanwhile.written - {output.absolute()}, output.parent)
    stamp = {"version": VERSION, "recipe": made_from, "output": digest(output), "outcome": outcome}
    write_json(place, stamp | {"read": read or {}, "beside": beside})


def _restore(place: Path, stamp: dict[str, Any]) -> None:
    if stamp:
        with suppress(WindedError):  # on a full disk the claim stays, and the next run resumes
            write_json(place, stamp)
    else:
        place.unlink()


def _written(output: Path, stamp: dict[str, Any]) -> dict[Path, Any]:
    return {output: stamp.get("output")} | _found(stamp, "beside", output.parent)


def _found(stamp: dict[str, Any], key: str, folder: Path) -> dict[Path, Any]:
    return {folder / way: known for way, known in stamp.get(key, {}).items()}


def _way(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return str(path)


def _digest(file: Path) -> str:
    """Empty for one that is missing, whose return is a change too."""
    with suppress(OSError):
        if file.is_file():
            return digest(file)
    return ""


def _stamp_path(output: Path) -> Path:
    return output.parent / ".winded" / f"{output.name}.stamp"


def _read(output: Path) -> dict[str, Any]:
    try:
        stamp = json.loads(_stamp_path(output).read_bytes())
    except (OSError, ValueError):
        return {}
    return stamp if isinstance(stamp, dict) and stamp.get("version") == VERSION else {}
